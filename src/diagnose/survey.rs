//! Finds what touches in a model, and which of its contacts and joints hold.

use std::collections::HashSet;

use super::REFERENCE;
use super::measures::{Kind, Spot, measure, short};
use super::subject::{Examination, quoted};
use crate::input::{Diagnostic, Result, limits};
use crate::results::{Status, Table};
use crate::scene::JointKind;

/// The most contacts and joints that are measured. Each takes up to ten columns.
const MOST_SPOTS: usize = limits::COLUMNS / 10 - 1;
/// Below this per cent of μ·N, friction is inside any pyramid that an engine puts in the cone's place.
pub(super) const CLEARLY_INSIDE: f64 = 70.0;

/// From what most needs the reader's attention to what least does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    /// A contact that slips under Coulomb's law too.
    TooWeak,
    /// It slips on the engine, and that law holds it.
    Creeps,
    Holds,
    /// A joint that turns or slides under that law too, or a contact that does not last.
    Moves,
}

pub(super) struct Finding {
    pub spot: Spot,
    pub verdict: Verdict,
    /// On the engine.
    pub speed: f64,
    pub coefficient: f64,
}

pub(super) struct Survey {
    /// By verdict, and then from the fastest on.
    pub findings: Vec<Finding>,
    /// Why the reference has no result, if it has none.
    pub no_reference: Option<String>,
}

impl Survey {
    pub fn of(subject: &Examination<'_>) -> Result<Self> {
        let scene = &subject.scene;
        let named = (0..scene.bodies.len())
            .filter(|&body| scene.model_body(body).is_none_or(|own| own.name.is_some()));
        let contact = |bodies: &[usize]| {
            Kind::Contact(
                bodies.iter().map(|&own| (own, scene.bodies[own].name.to_string())).collect(),
            )
        };
        let touched = touching(subject, named.map(|body| contact(&[body])).collect())?;
        let bodies = Vec::from_iter(touched.iter().filter_map(|own| match own {
            Kind::Contact(bodies) => Some(bodies[0].0),
            Kind::Joint { .. } => None,
        }));
        let pairs =
            bodies.iter().enumerate().flat_map(|(n, &b)| bodies[..n].iter().map(move |&a| [a, b]));
        let pairs = pairs.filter(|pair| pair.iter().any(|&body| !scene.bodies[body].fixed));
        let mut kinds = touching(subject, pairs.map(|pair| contact(&pair)).collect())?;
        for (index, joint) in scene
            .joints
            .iter()
            .enumerate()
            .filter(|own| own.1.friction > 0.0 && own.1.kind.has_axis())
        {
            let (name, turns) = (joint.name.to_string(), joint.kind == JointKind::Hinge);
            let is_named = scene.model_joint(index).is_some_and(|own| own.name.is_some());
            kinds.extend(is_named.then_some(Kind::Joint { name, turns, friction: joint.friction }));
        }
        if kinds.len() > MOST_SPOTS {
            let message = format!(
                "this model has {} contacts and joints with friction, and at most {MOST_SPOTS} are diagnosed",
                kinds.len()
            );
            return Err(Diagnostic::error(message).hint("diagnose a part of it"));
        }
        Self::measure(subject, name_all(subject, kinds))
    }

    fn measure(subject: &Examination<'_>, spots: Vec<Spot>) -> Result<Self> {
        let measures = spots.iter().map(|spot| spot.measures() + &spot.coefficient());
        let outcome = subject.run(
            &String::from_iter(spots.iter().map(Spot::table)),
            &format!("[measure]\n{}{}", ended(subject), String::from_iter(measures)),
        )?;
        let table = &outcome.runs[0].table;
        let (own, reference) = (result_row(subject, table)?, row_of(table, REFERENCE));
        let no_reference =
            (table.status(reference) != Status::Ok).then(|| table.note(reference).to_string());
        let finding = |spot: Spot| {
            let number = |row: usize, what: &str| {
                table.column(&spot.column(what)).and_then(|own| own.number(row))
            };
            let slips =
                |row| number(row, "speed").is_some_and(|speed| speed > subject.question.tolerance);
            let lasts = |row| number(row, "touch").is_none_or(|share| share > 0.9);
            // Without the reference, a slip well inside the limit is one that Coulomb's law forbids.
            let is_inside = number(own, "share").is_some_and(|share| share < CLEARLY_INSIDE);
            let (gives, holds) = match no_reference {
                None => (slips(reference), lasts(reference) || lasts(own) && is_inside),
                Some(_) => (slips(own) && !is_inside, lasts(own) || is_inside),
            };
            let verdict = match (gives, slips(own)) {
                (true, _) if spot.is_contact() => Verdict::TooWeak,
                (false, true) if holds => Verdict::Creeps,
                (false, false) if lasts(own) => Verdict::Holds,
                _ => Verdict::Moves,
            };
            let coefficient =
                number(own, "mu").filter(|&mu| mu > 0.0).or(number(reference, "mu")).unwrap_or(0.0);
            Finding { verdict, speed: number(own, "speed").unwrap_or(0.0), coefficient, spot }
        };
        let mut findings = Vec::from_iter(spots.into_iter().map(finding));
        disregard_the_dropped(subject, &mut findings);
        findings.sort_by(|a, b| a.verdict.cmp(&b.verdict).then(b.speed.total_cmp(&a.speed)));
        Ok(Self { findings, no_reference })
    }

    pub fn spots(&self, verdict: Verdict) -> Vec<&Spot> {
        self.findings.iter().filter(|own| own.verdict == verdict).map(|own| &own.spot).collect()
    }
}

/// A body that slides out of a grip goes its own way on each engine, so no setting is sought for it.
fn disregard_the_dropped(subject: &Examination<'_>, findings: &mut [Finding]) {
    let free = |own: &Finding| match &own.spot.kind {
        Kind::Contact(bodies) => {
            bodies.iter().map(|own| own.0).filter(|&own| !subject.scene.bodies[own].fixed).collect()
        }
        Kind::Joint { .. } => Vec::new(),
    };
    let dropped: HashSet<usize> =
        findings.iter().filter(|own| own.verdict == Verdict::TooWeak).flat_map(free).collect();
    for own in findings.iter_mut().filter(|own| own.verdict == Verdict::Creeps) {
        if free(own).iter().any(|body| dropped.contains(body)) {
            own.verdict = Verdict::Moves;
        }
    }
}

/// Those of these contacts that bear a load at some time, on either engine.
fn touching(subject: &Examination<'_>, kinds: Vec<Kind>) -> Result<Vec<Kind>> {
    let mut found = Vec::new();
    for kinds in kinds.chunks(limits::COLUMNS / 2) {
        let spots = name_all(subject, kinds.to_vec());
        let ever = |spot: &Spot| {
            Some(measure(&spot.column("ever"), &spot.touching()?, r#"reduce = "max""#))
        };
        let measures = String::from_iter(spots.iter().filter_map(ever));
        let outcome = subject.run(
            &String::from_iter(spots.iter().map(Spot::table)),
            &format!("[measure]\n{measures}"),
        )?;
        let table = &outcome.runs[0].table;
        result_row(subject, table)?;
        let touched = |spot: &Spot| {
            table
                .column(&spot.column("ever"))
                .is_some_and(|own| (0..table.rows()).any(|row| own.number(row) == Some(1.0)))
        };
        found.extend(spots.into_iter().filter(touched).map(|spot| spot.kind));
    }
    Ok(found)
}

/// A measure that needs the whole run, so that the engines are tried even if nothing else is measured.
pub(super) fn ended(subject: &Examination<'_>) -> String {
    measure("height", &format!("{}.z", subject.scene.bodies[0].name), "")
}

/// Names each after its bodies or its joint.
fn name_all(subject: &Examination<'_>, kinds: Vec<Kind>) -> Vec<Spot> {
    let mut taken = HashSet::from([subject.name.clone()]);
    let spot = |kind: Kind| {
        let mut name = match &kind {
            Kind::Contact(bodies) if bodies.len() == 2 => {
                format!("{}_on_{}", short(&bodies[0].1), short(&bodies[1].1))
            }
            Kind::Contact(bodies) => format!("on_{}", short(&bodies[0].1)),
            Kind::Joint { name, .. } => format!("joint_{}", short(name)),
        };
        while !crate::formula::is_name(&name) || !taken.insert(name.clone()) {
            name.insert(0, '_');
        }
        Spot { name, kind }
    };
    kinds.into_iter().map(spot).collect()
}

fn row_of(table: &Table, engine: &str) -> usize {
    (0..table.rows()).find(|&row| table.engine(row) == engine).unwrap_or(0)
}

/// The examinee's row. Without a result there, nothing can be diagnosed.
fn result_row(subject: &Examination<'_>, table: &Table) -> Result<usize> {
    let engine = subject.engine.name();
    match row_of(table, engine) {
        row if table.status(row) == Status::Ok => Ok(row),
        row => {
            let (file, why) = (quoted(&subject.path), table.note(row));
            let error = Diagnostic::error(format!("{engine} cannot run {file}: {why}"));
            Err(match table.status(row) {
                Status::Unsupported => error.hint("diagnose a copy of the file without that"),
                _ => error,
            })
        }
    }
}
