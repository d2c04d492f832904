//! The index: every study in the folder by every engine. It needs only summary.json.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::engine::Capabilities;
use crate::report::ReportError;
use crate::report::grid::tally;
use crate::report::html::address;
use crate::report::plot::engine_hex;
use crate::report::prose::markdown::text_with_maths;
use crate::report::template::{self, Layout, PAGE_SCRIPT};
use crate::results::summary::{CheckSummary, EngineRows, StudySummary};
use crate::results::{Counts, Summary, Verdict};
use crate::units::Shown;

/// More failures than this would push the matrix off the screen, which shows them all anyway.
const LISTED_FAILURES: usize = 4;

#[derive(Serialize)]
struct EngineColumn<'a> {
    name: &'a str,
    colour: String,
    remark: &'static str,
    detail: String,
}

#[derive(Default, Serialize)]
struct MatrixCell {
    /// Empty if the study did not run on this engine.
    verdict: &'static str,
    text: String,
    /// What that error was allowed to be.
    allowed: String,
    counts: String,
    /// The engine's rows without a result, whether or not a check looks at them.
    missing: String,
    detail: String,
}

pub(crate) fn index_page(summary: &Summary) -> Result<String, ReportError> {
    let studies = &summary.studies;
    let engines = engines(studies);
    let failures: Vec<Value> = studies.iter().flat_map(failures).collect();
    let checks = || studies.iter().flat_map(|study| &study.checks);
    let view = json!({
        "studies": studies.len(),
        "grouped": studies.iter().any(|study| study.topic.is_some()),
        "topics": topics(studies, &engines),
        "failures": failures[..failures.len().min(LISTED_FAILURES)],
        "more_failures": failures.len().saturating_sub(LISTED_FAILURES),
        "judged": checks().any(|check| check.counts.pass > 0),
        "missing": EngineRows::without_results(studies.iter().flat_map(StudySummary::rows)),
        "known": checks().any(|check| check.verdict == Verdict::Known),
        "parity": engines.iter().filter(|engine| Capabilities::of_stored(engine.name).built_in).count() > 1,
        "engines": engines,
    });
    let layout = Layout { title: "Stiction", modules: PAGE_SCRIPT, ..Layout::default() };
    layout.around(&template::render("index.html", &view)?)
}

/// Ours first, then the others by name.
fn engines(studies: &[StudySummary]) -> Vec<EngineColumn<'_>> {
    let provenances = || studies.iter().map(|study| &study.provenance);
    let names = provenances().flat_map(|p| p.engines.keys().chain(p.missing.keys()));
    // Ours come first.
    let names: BTreeSet<_> =
        names.map(|name| (!Capabilities::of_stored(name).built_in, name)).collect();
    let column = |(_, name): (bool, _)| {
        let name: &String = name;
        let infos = || provenances().filter_map(|p| p.engines.get(name));
        let (remark, detail) = match infos().find(|info| info.software_device).or(infos().next()) {
            Some(info) if info.software_device => (
                "software adapter",
                format!(
                    "{}, a software GPU adapter: its results count, its times do not.",
                    info.device
                ),
            ),
            Some(info) => {
                ("", [info.version.as_str(), &info.device].join(", ").trim_end_matches(", ").into())
            }
            None => {
                let advice = provenances().find_map(|p| p.missing.get(name));
                ("not on this machine", advice.cloned().unwrap_or_default())
            }
        };
        EngineColumn { name, colour: engine_hex(name), remark, detail }
    };
    names.into_iter().map(column).collect()
}

fn topics(studies: &[StudySummary], engines: &[EngineColumn<'_>]) -> Vec<Value> {
    let mut sorted: Vec<&StudySummary> = studies.iter().collect();
    let order = |study: &StudySummary| study.order.unwrap_or(i64::MAX);
    let first_of =
        |topic: &Option<String>| studies.iter().filter(|s| s.topic == *topic).map(order).min();
    sorted.sort_by_cached_key(|&study| {
        (study.topic.is_none(), first_of(&study.topic), &study.topic, order(study))
    });
    let unnamed =
        if studies.iter().any(|study| study.topic.is_some()) { "Other studies" } else { "" };
    let topic = |group: &[&StudySummary]| {
        let rows: Vec<Value> = group.iter().map(|study| study_row(study, engines)).collect();
        json!({ "name": group[0].topic.as_deref().unwrap_or(unnamed), "studies": rows })
    };
    sorted.chunk_by(|a, b| a.topic == b.topic).map(topic).collect()
}

fn page_of(study: &StudySummary) -> String {
    format!("{}/index.html", address(&study.name))
}

fn study_row(study: &StudySummary, engines: &[EngineColumn<'_>]) -> Value {
    let overrides = study.provenance.overrides.iter().map(|argument| format!("-P {argument}"));
    let stale = (!study.stale.is_empty()).then(|| format!("{} stale", study.stale.len()));
    json!({
        "href": page_of(study),
        "title": text_with_maths(&study.title),
        "summary": study.summary,
        "remark": overrides.chain(stale).collect::<Vec<_>>().join(" "),
        "cells": engines.iter().map(|engine| matrix_cell(study, engine.name)).collect::<Vec<_>>(),
    })
}

fn matrix_cell(study: &StudySummary, engine: &str) -> MatrixCell {
    let checks = || study.checks.iter().filter(|check| check.engine == engine);
    let rows = || study.rows().filter(|own| own.engine == engine);
    let missing = EngineRows::without_results(rows());
    let Some(verdict) = checks().map(|check| check.verdict).max_by_key(|own| own.gravity()) else {
        let ran = study.checks.is_empty() || rows().next().is_some();
        if ran && study.provenance.engines.contains_key(engine) {
            return MatrixCell {
                verdict: "unchecked",
                text: "no check".into(),
                missing: missing.unwrap_or_default(),
                ..MatrixCell::default()
            };
        }
        return MatrixCell::default();
    };
    let mut counts: Counts = checks().map(|check| check.counts).sum();
    counts.unsupported = if missing.is_some() { 0 } else { counts.unsupported };
    // Errors in different units compare only as shares of their tolerances.
    let share = |check: &CheckSummary| {
        let (error, tolerance) =
            (check.worst_row_error.unwrap_or(0.0), check.tolerance.unwrap_or(0.0));
        if error > 0.0 && tolerance > 0.0 { error / tolerance } else { 0.0 }
    };
    let telling =
        |check: &CheckSummary| (worst_error(check).is_some(), !check.timed && !check.parity);
    let worst = checks()
        .filter(|check| check.verdict == verdict)
        .max_by(|a, b| telling(a).cmp(&telling(b)).then(share(a).total_cmp(&share(b))));
    let error = worst.and_then(worst_error);
    let detail = worst.map(|check| format!("{}: {}", check.name, finding(check)));
    MatrixCell {
        verdict: verdict.as_str(),
        allowed: worst.filter(|_| error.is_some()).and_then(allowed).unwrap_or_default(),
        text: error.unwrap_or_else(|| verdict.as_str().into()),
        counts: match counts.fail {
            1.. if verdict != Verdict::Fail => format!("{} (a share may fail)", tally(&counts)),
            _ => tally(&counts),
        },
        missing: missing.unwrap_or_default(),
        detail: detail.unwrap_or_default(),
    }
}

/// A check that passes by its `share` has none: its worst row says nothing of the verdict.
fn worst_error(check: &CheckSummary) -> Option<String> {
    let by_share = check.verdict != Verdict::Fail && check.counts.fail > 0;
    check
        .worst_row_error
        .filter(|_| !by_share)
        .map(|error| Shown::new(&check.unit, check.in_degrees).quantity(error, 2))
}

fn allowed(check: &CheckSummary) -> Option<String> {
    let tolerance = check.tolerance.filter(|&tolerance| tolerance > 0.0)?;
    Some(Shown::new(&check.unit, check.in_degrees).quantity(tolerance, 2))
}

fn finding(check: &CheckSummary) -> String {
    match (worst_error(check), allowed(check)) {
        (Some(error), Some(allowed)) => format!("{error}, where {allowed} is allowed"),
        (Some(error), None) => format!("off by {error}"),
        (None, _) => check.reason.clone().unwrap_or_else(|| check.verdict.as_str().into()),
    }
}

/// One line for each check that fails on any engine, and each run with rows that have no result.
fn failures(study: &StudySummary) -> Vec<Value> {
    let failed: Vec<&CheckSummary> =
        study.checks.iter().filter(|check| check.verdict == Verdict::Fail).collect();
    let checks = failed.chunk_by(|a, b| (&a.name, &a.run) == (&b.name, &b.run)).map(|group| {
        let engines: Vec<&str> = group.iter().map(|check| check.engine.as_str()).collect();
        format!("“{}” on {} ({})", group[0].name, engines.join(", "), finding(group[0]))
    });
    let runs = study.runs.iter().filter(|run| run.errors > 0).map(|run| {
        format!("{} of {} rows of run {} ended in an error", run.errors, run.rows, run.name)
    });
    let failure =
        |what: String| json!({ "href": page_of(study), "study": study.name, "what": what });
    checks.chain(runs).map(failure).collect()
}
