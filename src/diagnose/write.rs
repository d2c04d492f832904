//! The study that a diagnosis leaves, and its findings as plain text.

use serde_json::{Value, json};
use tera::{Context, Tera};

use super::cures::Cures;
use super::measures::{Kind, Spot, greatest, measure, short, speed};
use super::subject::{Examination, quoted};
use super::survey::{CLEARLY_INSIDE, Finding, Survey, Verdict, ended};
use super::{REFERENCE, rule};
use crate::Study;
use crate::input::{Diagnostic, Result, sha256};
use crate::notebook::Block;
use crate::report::inline_text;
use crate::results::Outcome;

const TEMPLATE: &str = include_str!("study.md");
/// The first screen has room for this many contacts, and this many joints.
const SHOWN: [usize; 2] = [4, 3];
/// Starts the front matter, whose one line has the digest of all that follows.
const OPENING: &str = "---\nunedited: ";

/// Whether a file is a diagnosis to which nobody has added, so that another may take its place.
pub(crate) fn is_unedited(text: &str) -> bool {
    let parts = text.strip_prefix(OPENING).and_then(|rest| rest.split_once("\n---\n"));
    parts.is_some_and(|(digest, body)| sha256(body.as_bytes()).get(..16) == Some(digest))
}

/// Text that Markdown shows as it is.
pub(super) fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        _ if c.is_control() => " ".into(),
        _ if "\\`*_{}[]<>&#|$~!".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

pub(super) fn study(
    subject: &Examination<'_>,
    survey: &Survey,
    cures: Option<&Cures>,
) -> Result<String> {
    let [weak, creeping, holding] =
        [Verdict::TooWeak, Verdict::Creeps, Verdict::Holds].map(|own| survey.spots(own));
    let watched = [&creeping, &weak, &holding]
        .into_iter()
        .find(|own| !own.is_empty())
        .cloned()
        .unwrap_or_default();
    let (contacts, joints): (Vec<&Finding>, Vec<_>) =
        survey.findings.iter().partition(|own| own.spot.is_contact());
    let rows = |findings: &[&Finding]| {
        Vec::from_iter(findings.iter().map(|own| row(subject, survey, own)))
    };
    let (first_contacts, more_contacts) = contacts.split_at(SHOWN[0].min(contacts.len()));
    let (first_joints, more_joints) = joints.split_at(SHOWN[1].min(joints.len()));
    let group = |spots: &[&Spot]| {
        Some(json!({ "first": spots.first()?.name, "place": escaped(&place(spots[0])) }))
    };
    let groups = [("held", &[&creeping[..], &holding].concat()), ("sliding", &weak)];
    let groups = groups.into_iter().filter(|own| !own.1.is_empty());
    let groups = groups.map(|(name, spots)| measure(name, &fastest(spots), r#"unit = "m/s""#));
    let measures =
        survey.findings.iter().map(|own| own.spot.measures() + &own.spot.coefficient() + "\n");
    let measures =
        if survey.findings.is_empty() { ended(subject) } else { measures.chain(groups).collect() };
    let all = || survey.findings.iter().map(|own| &own.spot);
    let (engine, step) = (subject.engine.name(), subject.scene.dt);
    let file = subject.path.rsplit('/').next().unwrap_or_default();
    let view = json!({
        "file": escaped(file),
        "engine": engine,
        "reference": survey.no_reference.is_none().then_some(REFERENCE),
        "no_reference": survey.no_reference.as_deref().map(escaped),
        "engines": Vec::from_iter([Some(engine), survey.no_reference.is_none().then_some(REFERENCE)].into_iter().flatten().map(quoted)).join(", "),
        "has_floor": subject.floor.is_some(),
        "weak": group(&weak),
        "creeping": group(&creeping),
        "holding": group(&holding),
        "contacts": rows(first_contacts),
        "slips": ([rows(first_contacts), rows(first_joints)].concat()),
        "more_contacts": rows(more_contacts),
        "more_slips": ([rows(more_contacts), rows(more_joints)].concat()),
        "cells": subject.cells(&String::from_iter(all().map(Spot::table))).trim_end(),
        "measures": measures.trim_end(),
        "steps": ([1.0, 2.0, 4.0].map(|parts| json!({ "parts": parts as u8, "dt": format!("{:?}", step / parts) }))),
        "watched": (!watched.is_empty()).then(|| speed("slip", &watched).trim_end().to_owned()),
        "cures": cures.map(|own| json!({ "tried": own.tried, "run": own.run.trim_end(), "place": own.place })),
    });
    let body =
        Context::from_serialize(&view).and_then(|context| Tera::one_off(TEMPLATE, &context, false));
    let body =
        body.map_err(|error| Diagnostic::error(format!("cannot write the study: {error}")))?;
    Ok(format!("{OPENING}{}\n---\n{body}", &sha256(body.as_bytes())[..16]))
}

fn fastest(spots: &[&Spot]) -> String {
    greatest(spots.iter().map(|spot| spot.column("speed")))
}

/// Completes "the slip of …".
fn place(spot: &Spot) -> String {
    match &spot.kind {
        Kind::Contact(bodies) => {
            Vec::from_iter(bodies.iter().rev().map(|own| short(&own.1))).join(" on ")
        }
        Kind::Joint { name, .. } => format!("the joint {}", short(name)),
    }
}

/// A line of the tables, whose verdict is a formula.
fn row(
    subject: &Examination<'_>,
    survey: &Survey,
    Finding { spot, coefficient, verdict, .. }: &Finding,
) -> Value {
    let on = |engine: &str, what: &str| {
        format!("max(if(engine == '{engine}', {}, 0))", spot.column(what))
    };
    let engine = subject.engine.name();
    let slips = format!("{} > tolerance", on(engine, "speed"));
    let (gives, word) = match survey.no_reference {
        None => (
            format!("{} > tolerance", on(REFERENCE, "speed")),
            if spot.is_contact() { "too weak" } else { "moves on both" },
        ),
        Some(_) => (
            format!("{slips} and {} >= {CLEARLY_INSIDE}", on(engine, "share")),
            "slides at its limit",
        ),
    };
    let (slipping, still) = if *verdict == Verdict::Moves && spot.is_contact() {
        ("slips in passing", "touches in passing")
    } else {
        ("creeps", "holds")
    };
    let rule = match &spot.kind {
        Kind::Contact(bodies) => rule::of(subject, [bodies[0].0, bodies[1].0], *coefficient),
        Kind::Joint { .. } => String::new(),
    };
    let verdict = format!("if({gives}, '{word}', if({slips}, '{slipping}', '{still}'))");
    json!({ "name": spot.name, "place": escaped(&place(spot)), "rule": rule, "verdict": verdict })
}

/// The study's block quotes above its first cell, with their values.
pub(crate) fn findings(study: &Study, outcome: &Outcome) -> Vec<String> {
    let prose = study.blocks.iter().map_while(|block| match block {
        Block::Prose(prose) => Some(prose),
        Block::Cell(_) => None,
    });
    let mut found = Vec::new();
    for prose in prose {
        for line in
            prose.markdown.lines().filter_map(|line| line.trim_end_matches('\\').strip_prefix("> "))
        {
            let plain = |event| match event {
                pulldown_cmark::Event::Code(code) => {
                    prose.inline(&code).map_or(code.to_string(), |own| inline_text(own, outcome))
                }
                pulldown_cmark::Event::Text(text) => text.to_string(),
                _ => String::new(),
            };
            found.push(pulldown_cmark::Parser::new(line).map(plain).collect());
        }
    }
    found
}
