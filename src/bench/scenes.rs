//! The benchmark's scenes, which are the studies in `studies/`, and how each is timed.
//!
//! A scene is a run, in which no two worlds are alike. Its measure `error` is the accuracy reached,
//! and the name of its check says what that is.

use std::sync::Arc;

use super::contender::Contender;
use crate::engine::{Engine, EngineError};
use crate::input::Diagnostic;
use crate::notebook::Study;
use crate::results::Status;
use crate::runner::{Runner, Worlds};
use crate::statistics;

/// The error is the worst of this many worlds, the same for every engine.
const JUDGED: usize = 8;

pub struct Workload {
    /// The name in `--scene`, and of the run.
    pub name: &'static str,
    study: &'static str,
    /// Steps that are not timed, in which contacts close and caches fill.
    pub(super) settle: usize,
    /// The steps after which a run is over, and starts again if a round needs more.
    pub(super) life: usize,
    /// The cost of a step does not change after settling, so any stretch of steps may be timed.
    pub(super) steady: bool,
    /// One world is large enough to be spread over cores, and many would not fit.
    pub(super) large: bool,
}

const CLOTH: &str = include_str!("studies/cloth.md");

/// Every scene, in the order of the report.
pub static WORKLOADS: [Workload; 11] = [
    steady("stack", include_str!("studies/stack.md"), 2400),
    steady("slope", include_str!("studies/slope.md"), 2400),
    steady("ball", include_str!("studies/ball.md"), 2400),
    passing("heap", include_str!("studies/heap.md"), 240),
    Workload { large: true, steady: false, ..steady("wall", include_str!("studies/wall.md"), 480) },
    Workload { large: true, ..passing("bin", include_str!("studies/bin.md"), 480) },
    steady("chain", include_str!("studies/chain.md"), 2400),
    steady("gripper", include_str!("studies/gripper.md"), 2400),
    steady("jelly", include_str!("studies/jelly.md"), 2000),
    Workload { large: true, ..steady("cloth-50", CLOTH, 2000) },
    Workload { large: true, ..steady("cloth", CLOTH, 2000) },
];

const fn steady(name: &'static str, study: &'static str, life: usize) -> Workload {
    Workload { name, study, settle: 120, life, steady: true, large: false }
}

/// A scene whose cost changes as it runs, so that each round times all of it.
const fn passing(name: &'static str, study: &'static str, life: usize) -> Workload {
    Workload { settle: 1, steady: false, ..steady(name, study, life) }
}

/// What a report says of a scene.
#[derive(Clone)]
pub(super) struct Description {
    pub scene: String,
    pub error: String,
    pub unit: String,
}

impl Workload {
    /// Its study, with only its own run left and so many worlds in that, and the run's index.
    fn load(&self, worlds: usize) -> Result<(Study, usize), Diagnostic> {
        let picks = [format!("run={}", self.name), format!("worlds={worlds}")];
        let study = Study::embedded(&format!("{}.md", self.name), self.study, &picks)?;
        let run = study.runs.iter().position(|run| run.name == self.name);
        Ok((study, run.expect("each scene is a run of its study")))
    }

    pub(super) fn describe(&self) -> Result<Description, Diagnostic> {
        let (study, run) = self.load(1)?;
        let checks = study.checks.iter().filter(|check| check.run == run);
        let (error, unit) =
            checks.map(|own| (&*own.name, study.runs[run].unit(&own.value))).unzip();
        Ok(Description { error, unit, scene: study.summary.clone() })
    }

    /// A world is the same whatever the count.
    pub(super) fn worlds(&self, count: usize) -> Result<Worlds, Diagnostic> {
        let (study, run) = self.load(count)?;
        Worlds::of_run(&study.runs[run], count)
    }

    /// The worst error of the first few worlds, or why the contender gives none.
    pub(super) fn error(
        &self,
        contender: &Contender,
    ) -> Result<Result<f64, EngineError>, Diagnostic> {
        let judged = if self.large { 1 } else { JUDGED };
        let (study, run) = self.load(contender.pack().unwrap_or(judged))?;
        let outcome = Runner::new([Arc::new(contender.clone()) as Arc<dyn Engine>]).run(&study)?;
        let table = &outcome.runs[run].table;
        let error =
            |row| match (table.status(row), table.column("error").and_then(|e| e.number(row))) {
                (Status::Ok, Some(error)) => Ok(error),
                (Status::Unsupported, _) => {
                    Err(EngineError::Unsupported(table.note(row).to_string()))
                }
                _ => Err(EngineError::Failed(table.note(row).to_string())),
            };
        let errors: Result<Vec<f64>, _> = (0..table.rows()).map(error).collect();
        Ok(errors.map(|all| statistics::greatest(&all[..judged]).unwrap_or(f64::NAN)))
    }
}
