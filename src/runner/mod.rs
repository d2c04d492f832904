//! Running a study: from its runs to tables, verdicts and recorded motion.
//!
//! `pipeline` is the outline. Each run goes one way through these stages, and each module imports
//! only from those above it:
//!
//! | module | job |
//! |---|---|
//! | `plan` | lists the rows, one for each engine, case and world, and puts the measures in order |
//! | `simulate` | takes rows from the `cache`, or steps them in batches and reads each `signal` |
//! | `store` | holds the columns while they fill, and ends as the run's table |
//! | `cost` | times cases, one at a time |
//! | `measure` | fills the store: from simulations, formulas, costs and other rows |
//! | `find` | measures trial rows, to give each planned row the value that it searches for |
//! | `fit` | does the same for the values with which the rows together best match their data |
//! | `record` | once the table is judged: the trace, and curves, replays and native models of a few rows |
//!
//! A shard is a `job` that plans only its own rows, and stops once their simulations are cached.

mod cache;
mod cost;
mod engines;
mod faults;
mod find;
mod fit;
mod job;
mod measure;
mod pipeline;
mod plan;
mod preflight;
mod progress;
pub(crate) mod provenance;
mod record;
mod row_result;
mod shards;
mod signal;
mod simulate;
mod store;
mod worlds;

use std::sync::Arc;

pub use cache::Cache;
pub use preflight::workload::Workload;
pub use progress::Progress;
pub(crate) use {engines::guarded, simulate::Batch, worlds::Worlds};

use crate::engine::{Cancel, Engine, Entry};
use crate::input::Diagnostic;
use crate::notebook::Study;
use crate::results::{Outcome, Shard, Tally};
use engines::SelectedEngine;
use job::{JobMode, StudyJob};
use preflight::{memory, trace, workload};

/// Runs studies on a set of engines, on rayon's current thread pool.
pub struct Runner {
    entries: Vec<Entry>,
    engines: Vec<SelectedEngine>,
    cache: Option<Arc<Cache>>,
    progress: Arc<dyn Progress>,
    /// The number of shards whose work it renders.
    gathers: Option<usize>,
    every_model: bool,
}

impl Runner {
    /// A runner for these engines. The rows of one that is not on this machine are skipped.
    pub fn new(engines: impl IntoIterator<Item = Arc<dyn Engine>>) -> Self {
        Self::of_entries(engines.into_iter().map(Entry::new).collect())
    }

    /// The same for engines of a registry, which may have known failures.
    pub(crate) fn of_entries(entries: Vec<Entry>) -> Self {
        let engines = entries.iter().map(SelectedEngine::new).collect();
        let progress = Arc::new(progress::Silent);
        Self { entries, engines, cache: None, progress, gathers: None, every_model: false }
    }

    pub(crate) fn with_cache(self, cache: Option<Arc<Cache>>) -> Self {
        Self { cache, ..self }
    }

    pub(crate) fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress, ..self }
    }

    /// Makes it take what this many shards have handed over.
    pub(crate) fn gathering(self, gathers: Option<usize>) -> Self {
        Self { gathers, ..self }
    }

    /// Makes it ask for the native model of every row.
    pub(crate) fn with_every_model(self, every_model: bool) -> Self {
        Self { every_model, ..self }
    }

    /// Simulates every run of a study, and judges its checks.
    ///
    /// Only a fault in the study is an error. An engine that crashes, or a world that diverges,
    /// fails its own rows.
    pub fn run(&self, study: &Study) -> Result<Outcome, Diagnostic> {
        self.run_until(study, None)
    }

    /// The same, unless it is cancelled. Whatever it then returns means nothing, and the cache gets
    /// only the batches that came to their end.
    pub(crate) fn run_until(
        &self,
        study: &Study,
        cancel: Option<&Cancel>,
    ) -> Result<Outcome, Diagnostic> {
        self.check_memory(study, 1)?;
        let job = StudyJob { cancel, ..self.job(study, JobMode::Whole { gathers: self.gathers }) };
        pipeline::run_study(&job, self.every_model)
    }

    /// Refuses a study of which one of so many shards would not fit in memory.
    pub(crate) fn check_memory(&self, study: &Study, shards: usize) -> Result<(), Diagnostic> {
        study.runs.iter().try_for_each(|run| trace::check(run, &self.engines))?;
        memory::check(study, &self.engines, shards)
    }

    /// Checks every row of a study against these engines, and counts its work.
    pub(crate) fn survey(&self, study: &Study) -> Result<Vec<Workload>, Diagnostic> {
        study.runs.iter().map(|run| workload::of(run, &self.engines, self.every_model)).collect()
    }

    /// Computes one shard of a study into the cache.
    pub(crate) fn run_shard(&self, study: &Study, shard: Shard) -> Result<Tally, Diagnostic> {
        let job = self.job(study, JobMode::Shard(shard));
        if let Some(shards) = job.shards() {
            shards.begin(shard);
        }
        pipeline::tally_study(&job)
    }

    /// Looks for the work of all of a study's shards in the cache, and computes nothing.
    pub(crate) fn audit_shards(&self, study: &Study, shards: usize) -> Result<Tally, Diagnostic> {
        let job = self.job(study, JobMode::Audit { shards });
        let mut tally = pipeline::tally_study(&job)?;
        let mismatches = job.shards().map(|own| own.mismatches(&tally.lost));
        tally.mismatches = mismatches.unwrap_or_default();
        Ok(tally)
    }

    /// Once a study's shards are rendered: drops what they handed over.
    pub(crate) fn finish_gathering(&self, study: &Study) {
        let job = self.job(study, JobMode::Whole { gathers: self.gathers });
        if let Some((shards, count)) = job.shards().zip(self.gathers) {
            shards.finish(count);
        }
    }

    fn job<'a>(&'a self, study: &'a Study, mode: JobMode) -> StudyJob<'a> {
        let (cache, progress) = (self.cache.as_deref(), &*self.progress);
        let Self { engines, entries, .. } = self;
        let (tally, cache_contents) = Default::default();
        StudyJob {
            study,
            engines,
            entries,
            cache,
            progress,
            cancel: None,
            mode,
            tally,
            cache_contents,
        }
    }
}
