//! Random scenes, judged by what must hold in any of them.
//!
//! | module | job |
//! |---|---|
//! | `generate` | draws the scene with a given seed and number |
//! | `assemble` | gives it hulls, parts, a terrain and joints |
//! | `invariant` | what must hold, within which bounds, and how a violation reads |
//! | `judge` | watches one world's samples for violations |
//! | `study` | writes a scene and its violations as an ordinary study |

mod assemble;
mod generate;
mod invariant;
mod judge;
pub mod study;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rayon::prelude::*;

pub use self::generate::Trial;
pub use self::invariant::Violation;
use self::judge::{Judge, Motion};
use crate::engine::{Chunk, Engine, EngineError, Plan, Probe, Samples, WorldStatus, refusal};
use crate::input::Diagnostic;
use crate::runner::{Progress, guarded};
use crate::scene::Scene;

/// The steps in one request to the engine.
const CHUNK_STEPS: usize = 128;

/// How one scene went.
pub struct Finding {
    pub number: u64,
    /// Whether its step resolves its bodies. If not, no engine can be blamed for a violation.
    pub resolved: bool,
    /// Its violations, or why the engine refused it.
    pub outcome: Result<Vec<Violation>, String>,
}

impl Finding {
    fn new(trial: &Trial, outcome: Result<Vec<Violation>, String>) -> Self {
        Self { number: trial.number, resolved: trial.is_resolved(), outcome }
    }
}

/// Runs the scenes that `draw` gives for these numbers, on rayon's current thread pool.
pub fn run(
    engine: &dyn Engine,
    draw: &(dyn Fn(u64) -> Result<Trial, Diagnostic> + Sync),
    numbers: Range<u64>,
    progress: &dyn Progress,
) -> Result<Vec<Finding>, Diagnostic> {
    progress.begin(engine.name(), numbers.end - numbers.start);
    let numbers: Vec<u64> = numbers.collect();
    let families = numbers.chunk_by(|a, b| a / generate::FAMILY == b / generate::FAMILY);
    let run_family = |numbers: &[u64]| {
        let (mut trials, mut findings) = (Vec::new(), Vec::new());
        for &number in numbers {
            let trial = draw(number)?;
            match guarded(|| Ok(refusal(engine, &trial.scene, &plan(&trial)))) {
                Ok(Some(why)) => findings.push(Finding::new(&trial, Err(why))),
                _ => trials.push(trial),
            }
        }
        let size = |first: &Trial| guarded(|| Ok(engine.batch_size(&first.scene))).ok();
        let size = trials.first().and_then(size).unwrap_or(1).max(1);
        let alike = trials.chunk_by(|one, other| one.scene.structure() == other.scene.structure());
        findings.extend(
            alike.flat_map(|trials| trials.chunks(size)).flat_map(|batch| examine(engine, batch)),
        );
        progress.advance(numbers.len() as u64);
        Ok(findings)
    };
    let findings: Result<Vec<Vec<Finding>>, Diagnostic> =
        families.par_bridge().map(run_family).collect();
    let mut findings = Vec::from_iter(findings?.into_iter().flatten());
    findings.sort_by_key(|finding| finding.number);
    Ok(findings)
}

/// A finding for each of some trials of one family.
fn examine(engine: &dyn Engine, trials: &[Trial]) -> Vec<Finding> {
    let outcomes = guarded(|| simulate(engine, trials)).unwrap_or_else(|error| {
        let outcome = match error {
            EngineError::Unsupported(why) => Err(why),
            error => Ok(vec![Violation::unfinished(error.to_string())]),
        };
        vec![outcome; trials.len()]
    });
    trials.iter().zip(outcomes).map(|(trial, outcome)| Finding::new(trial, outcome)).collect()
}

/// Records each free body's [`Motion`].
fn plan(trial: &Trial) -> Plan {
    let kinds = [Probe::Position, Probe::Orientation, Probe::Velocity, Probe::Spin];
    let probes = trial.free().flat_map(|body| kinds.map(|probe| probe(body))).collect();
    Plan { probes, ..Plan::default() }
}

fn simulate(
    engine: &dyn Engine,
    trials: &[Trial],
) -> Result<Vec<Result<Vec<Violation>, String>>, EngineError> {
    let (bodies, steps, plan) = (trials[0].free(), trials[0].steps, plan(&trials[0]));
    let scenes: Vec<Scene> = trials.iter().map(|trial| trial.scene.clone()).collect();
    let mut simulation = engine.start(&scenes, &plan)?;
    let mut judges: Vec<Judge<'_>> = trials.iter().map(Judge::new).collect();
    let (mut samples, mut motions) = (Samples::default(), Vec::new());
    for first in (0..steps).step_by(CHUNK_STEPS) {
        let after: Vec<usize> = (1..=CHUNK_STEPS.min(steps - first)).collect();
        simulation.advance(&Chunk::new(after.len(), &plan.probes, &after), &mut samples)?;
        for (world, judge) in judges.iter_mut().enumerate() {
            for sample in 0..after.len() {
                let mut components = 0..;
                let mut next = || samples.get(components.next().unwrap_or(0), sample, world);
                motions.clear();
                motions.extend(bodies.clone().map(|_| Motion::read(&mut next)));
                judge.see(&motions);
            }
        }
    }
    let statuses = simulation.status()?;
    if statuses.len() != trials.len() {
        return Err(EngineError::Failed("the engine gave no status for some worlds".into()));
    }
    let outcome = |(judge, status): (Judge<'_>, WorldStatus)| match status {
        WorldStatus::Ok => Ok(judge.finish()),
        WorldStatus::Unsupported(why) => Err(why),
        WorldStatus::Failed(why) => Ok(vec![Violation::unfinished(why)]),
    };
    Ok(judges.into_iter().zip(statuses).map(outcome).collect())
}
