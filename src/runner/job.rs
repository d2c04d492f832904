//! What all stages share while they work on one study.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::cache::{Cache, Contents};
use super::engines::{SelectedEngine, guarded};
use super::progress::Progress;
use super::shards::Shards;
use crate::engine::{Cancel, EngineError, Entry};
use crate::input::Diagnostic;
use crate::notebook::{Rows, Run, Study};
use crate::results::{Shard, Tally};

/// Which rows a job simulates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JobMode {
    /// All that the cache lacks. A run that gathers so many shards also takes what they hand over.
    Whole { gathers: Option<usize> },
    /// Those of one shard, into the cache. What needs other rows or a quiet machine is left out.
    Shard(Shard),
    /// None: it only looks whether the cache holds the work of all `shards`.
    Audit { shards: usize },
}

impl JobMode {
    pub fn shards(self) -> Option<usize> {
        match self {
            Self::Whole { .. } => None,
            Self::Shard(shard) => Some(shard.count),
            Self::Audit { shards } => Some(shards),
        }
    }
}

pub(super) struct StudyJob<'a> {
    pub study: &'a Study,
    pub engines: &'a [SelectedEngine],
    /// The same engines, with their known failures.
    pub entries: &'a [Entry],
    pub cache: Option<&'a Cache>,
    pub progress: &'a dyn Progress,
    pub cancel: Option<&'a Cancel>,
    pub mode: JobMode,
    pub tally: Mutex<Tally>,
    /// For the runs with a `fit`.
    pub cache_contents: Mutex<Contents>,
}

impl<'a> StudyJob<'a> {
    pub fn shards(&self) -> Option<Shards<'a>> {
        self.cache.map(|cache| Shards { cache, study: self.study, engines: self.engines })
    }

    /// The shard that computes a row of an engine's sweep. Rows that are fitted together share one.
    pub fn shard_of(
        &self,
        run: &Run,
        engine: &str,
        sweep: &Rows,
        row: usize,
        count: usize,
    ) -> Shard {
        let row = if run.fit.is_some() { sweep.first_of_fit(row) } else { row };
        Shard::of(row, &[&self.study.name, &run.name, engine], count)
    }

    /// Fails once the job is cancelled. Every loop that may take long asks.
    pub fn go_on(&self) -> Result<(), Diagnostic> {
        match self.cancel.is_some_and(Cancel::is_set) {
            true => Err(Diagnostic::error("the run was abandoned")),
            false => Ok(()),
        }
    }

    /// Calls into an engine, which may panic, or stop waiting once the job is cancelled.
    pub fn call<T>(&self, call: impl FnOnce() -> Result<T, EngineError>) -> Result<T, EngineError> {
        self.go_on().map_err(|error| EngineError::Failed(error.message().into()))?;
        Cancel::over(self.cancel, || guarded(call))
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells that a search has come to another round.
    pub fn round(&self, run: &str, label: &str) {
        self.progress.round(&format!("{} › {run} {label}", self.study.name));
    }

    /// Starts a new stretch of the progress bar.
    pub fn begin(&self, run: &str, label: &str, work: u64) {
        self.progress.begin(format!("{} › {run} {label}", self.study.name).trim_end(), work);
    }
}
