//! Tells an adapter's author what is wrong with it.
//!
//! The trials are the studies in `studies/`: seeded scenes with answers in closed form. Their
//! tolerances admit any consistent integrator and soft contacts, since a trial judges the
//! translation, where other studies judge the engine.
//!
//! Each case of each run is one trial. It claims what its `label` says, or else the heading above
//! it, and the block quote above it gives the usual cause of a wrong answer.

mod examinee;
mod explain;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::examinee::Examinee;
use crate::engine::Engine;
use crate::input::Diagnostic;
use crate::notebook::{Block, CellKind, Study};
use crate::results::{Status, Table};
use crate::runner::Runner;

const STUDIES: [(&str, &str); 5] = [
    ("flight.md", include_str!("studies/flight.md")),
    ("contact.md", include_str!("studies/contact.md")),
    ("inputs.md", include_str!("studies/inputs.md")),
    ("shapes.md", include_str!("studies/shapes.md")),
    ("joints.md", include_str!("studies/joints.md")),
];

/// A request ends after this step, so that the next has to go on from the middle of a run.
const CUTS: &[usize] = &[80];
/// This run is made twice: whole, and in requests that end after these steps. Some take no step.
const REPEATED: (&str, &[usize]) = ("repeat", &[0, 1, 1, 100]);

/// What one trial found.
pub struct Finding {
    /// What should hold.
    pub claim: String,
    /// The usual cause of a wrong answer.
    pub hint: String,
    pub outcome: Result<(), Fault>,
}

/// Why a trial did not pass.
#[derive(Debug)]
pub enum Fault {
    /// The engine has said that it lacks a feature, which is no failure.
    Unsupported(String),
    /// The adapter crashed, hung or broke the protocol, so the claim was never put to the test.
    Broken(String),
    /// A world diverged, or was not read back as it was sent.
    World(String),
    /// The engine ran, and its answer is wrong.
    Wrong(String),
}

/// Runs the trials one by one, and shows `done` what each has found.
pub fn run(
    engine: &Arc<dyn Engine>,
    seed: u64,
    done: impl FnMut(Finding),
) -> Result<(), Diagnostic> {
    run_studies(&STUDIES, engine, seed, done)
}

fn run_studies(
    studies: &[(&str, &str)],
    engine: &Arc<dyn Engine>,
    seed: u64,
    mut done: impl FnMut(Finding),
) -> Result<(), Diagnostic> {
    for &(name, text) in studies {
        let whole = Study::embedded(name, text, &[])?;
        let (mut heading, mut hint) = (String::new(), "");
        for block in &whole.blocks {
            match block {
                Block::Prose(prose) => {
                    let last =
                        |mark| prose.markdown.lines().rev().find_map(|l| l.strip_prefix(mark));
                    heading =
                        last("## ").map_or(heading, |own| own[..1].to_lowercase() + &own[1..]);
                    hint = last("> ").unwrap_or(hint);
                }
                Block::Cell(cell) => {
                    let CellKind::Run(index) = cell.kind else { continue };
                    let run = &whole.runs[index];
                    for case in 0..run.grid.rows(true, "")?.cases() {
                        let picks = [
                            format!("run={}", run.name),
                            format!("case={case}"),
                            format!("seed={seed}"),
                        ];
                        let (label, outcome) =
                            trial(engine, &Study::embedded(name, text, &picks)?, index)?;
                        let claim = label.unwrap_or_else(|| heading.clone());
                        done(Finding { claim, hint: hint.into(), outcome });
                    }
                }
            }
        }
    }
    Ok(())
}

/// The label and the outcome of the one case that is left of a run.
fn trial(
    engine: &Arc<dyn Engine>,
    study: &Study,
    run: usize,
) -> Result<(Option<String>, Result<(), Fault>), Diagnostic> {
    let attempt = |cuts| {
        let examinee = Arc::new(Examinee::new(engine.clone(), cuts));
        let outcome = Runner::new([examinee.clone() as Arc<dyn Engine>]).run(study)?;
        Ok::<_, Diagnostic>((examinee, outcome))
    };
    let is_repeated = study.runs[run].name == REPEATED.0;
    let (examinee, outcome) = attempt(if is_repeated { &[] } else { CUTS })?;
    let table = &outcome.runs[run].table;
    let label = table.column("label").and_then(|labels| labels.text(0)).map(|own| own.to_string());
    let mut fault = trouble(table, &examinee).or_else(|| {
        let mut checks = study.checks.iter().zip(outcome.checks()).filter(|own| own.0.run == run);
        checks.find_map(|(check, own)| explain::failure(check, own, table)).map(Fault::Wrong)
    });
    if is_repeated && fault.is_none() {
        let (again, outcome) = attempt(REPEATED.1)?;
        fault = trouble(&outcome.runs[run].table, &again).or_else(|| {
            let differ = again.log().samples != examinee.log().samples;
            differ.then(|| Fault::Wrong("the two runs gave different samples".into()))
        });
    }
    Ok((label, fault.map_or(Ok(()), Err)))
}

/// Why a row has no result, if one has none.
fn trouble(table: &Table, examinee: &Examinee) -> Option<Fault> {
    let row = (0..table.rows()).find(|&row| table.status(row) != Status::Ok)?;
    let why = table.note(row).to_string();
    Some(match table.status(row) {
        Status::Unsupported => Fault::Unsupported(why),
        Status::Error if examinee.log().finished => Fault::World(why),
        _ => Fault::Broken(why),
    })
}
