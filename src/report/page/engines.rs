//! The head of a study's page: each engine's verdict, and what the names and the verdicts mean.

use serde_json::{Value, json};

use super::check_link;
use crate::report::glossary;
use crate::report::grid::tally;
use crate::report::plot::engine_hex;
use crate::results::{Counts, Outcome, Verdict};

/// The verdicts that do not explain themselves.
const EXPLAINED: [Verdict; 3] = [Verdict::Known, Verdict::Unsupported, Verdict::Skipped];

pub(super) fn view(outcome: &Outcome) -> Value {
    let made = &outcome.provenance;
    let (missing, present): (Vec<&String>, Vec<&String>) =
        outcome.engines.iter().partition(|name| made.missing.contains_key(*name));
    let found = || outcome.checks.iter().flat_map(|check| &check.engines);
    let shown = || found().filter(|own| !made.missing.contains_key(&own.engine));
    let appears = |verdict: &&Verdict| {
        shown().any(|own| {
            own.verdict == **verdict || own.rows.iter().any(|row| row.verdict == **verdict)
        })
    };
    let term = |verdict: &Verdict| json!({ "name": verdict.as_str(), "meaning": glossary::verdict(*verdict) });
    json!({
        "present": present.iter().map(|name| engine(outcome, name)).collect::<Vec<_>>(),
        "missing": missing,
        "verdicts": EXPLAINED.iter().filter(appears).map(term).collect::<Vec<_>>(),
    })
}

/// An engine that ran. Its verdict on the whole study links to the first check that has it.
fn engine(outcome: &Outcome, name: &str) -> Value {
    let checks = outcome.checks.iter().enumerate();
    let own: Vec<_> = checks
        .filter_map(|(index, check)| {
            Some((index, check.engines.iter().find(|e| e.engine == name)?))
        })
        .collect();
    let gravest = own.iter().rev().max_by_key(|(_, found)| found.verdict.gravity());
    let info = outcome.provenance.engines.get(name);
    json!({
        "name": name,
        "meaning": glossary::any_engine(name, info),
        "colour": engine_hex(name),
        "software": info.is_some_and(|info| info.software_device),
        "verdict": gravest.map_or("", |(_, found)| found.verdict.as_str()),
        "counts": tally(&own.iter().map(|(_, found)| found.counts).sum::<Counts>()),
        "href": gravest.map(|(index, _)| check_link(index + 1)),
    })
}
