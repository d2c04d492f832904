//! One entry of the index: what one engine did in one study.

use serde::Serialize;

use super::page_of;
use crate::report::grid::tally;
use crate::report::page::check_link;
use crate::report::rows::joined;
use crate::results::summary::{CheckSummary, EngineRows, StudySummary};
use crate::results::{Counts, Verdict};
use crate::units::Shown;

#[derive(Default, Serialize)]
pub(super) struct Entry {
    /// Empty if the study did not run on this engine.
    verdict: &'static str,
    /// A check fails, or a row is in error.
    pub fails: bool,
    /// The worst error, or else the verdict.
    text: String,
    /// What that error was allowed to be.
    allowed: String,
    counts: String,
    /// The engine's rows without a result, whether or not a check looks at them.
    missing: String,
    /// All of that as a sentence, with the check's name.
    detail: String,
    href: String,
}

impl Entry {
    pub fn new(study: &StudySummary, engine: &str) -> Self {
        if !study.provenance.engines.contains_key(engine) {
            return Self::default();
        }
        let checks = || study.checks.iter().filter(|check| check.engine == engine);
        let rows = || study.rows().filter(|own| own.engine == engine);
        let missing = EngineRows::without_results(rows()).unwrap_or_default();
        let has_errors = rows().any(|own| own.errors > 0);
        let Some(worst) = worst_of(checks()) else {
            if !study.checks.is_empty() && rows().next().is_none() {
                return Self::default();
            }
            return Self {
                verdict: "unchecked",
                fails: has_errors,
                text: "no check".into(),
                detail: joined([format!("{engine}: no check"), missing.clone()]),
                missing,
                href: page_of(study),
                ..Self::default()
            };
        };
        let mut counts: Counts = checks().map(|check| check.counts).sum();
        counts.unsupported = if missing.is_empty() { counts.unsupported } else { 0 };
        let counts = match counts.fail {
            1.. if worst.verdict != Verdict::Fail => {
                format!("{} (a share may fail)", tally(&counts))
            }
            _ => tally(&counts),
        };
        let (verdict, error) = (worst.verdict.as_str(), worst_error(worst));
        let rows = joined([counts.clone(), missing.clone()]);
        Self {
            verdict,
            fails: has_errors || worst.verdict == Verdict::Fail,
            allowed: error.as_ref().and(allowed(worst)).unwrap_or_default(),
            text: error.unwrap_or_else(|| verdict.into()),
            detail: format!("{engine}: {verdict}\n{}: {}\n{rows}", worst.name, finding(worst)),
            counts,
            missing,
            href: link_to(study, worst),
        }
    }

    /// An error with its tolerance, if it shows both.
    pub fn example(&self) -> Option<[&str; 3]> {
        (!self.allowed.is_empty() && self.text != "0").then_some([
            self.verdict,
            &self.text,
            &self.allowed,
        ])
    }
}

/// The check that speaks for all: of those with the gravest verdict, the farthest from its answer.
pub(super) fn worst_of<'a>(
    checks: impl Iterator<Item = &'a CheckSummary>,
) -> Option<&'a CheckSummary> {
    // Errors in different units compare only as shares of their tolerances.
    let share = |check: &CheckSummary| {
        let (error, tolerance) =
            (check.worst_row_error.unwrap_or(0.0), check.tolerance.unwrap_or(0.0));
        if error > 0.0 && tolerance > 0.0 { error / tolerance } else { 0.0 }
    };
    let telling = |check: &CheckSummary| {
        (check.verdict.gravity(), worst_error(check).is_some(), !check.timed && !check.parity)
    };
    checks.max_by(|a, b| telling(a).cmp(&telling(b)).then(share(a).total_cmp(&share(b))))
}

pub(super) fn link_to(study: &StudySummary, check: &CheckSummary) -> String {
    let place = (check.number > 0).then(|| check_link(check.number));
    page_of(study) + &place.unwrap_or_default()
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

pub(super) fn finding(check: &CheckSummary) -> String {
    match (worst_error(check), allowed(check)) {
        (Some(error), Some(allowed)) => format!("{error}, where {allowed} is allowed"),
        (Some(error), None) => format!("off by {error}"),
        (None, _) => check.reason.clone().unwrap_or_else(|| check.verdict.as_str().into()),
    }
}
