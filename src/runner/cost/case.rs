//! One case being timed, a round at a time.

use std::time::Duration;

use crate::engine::{Engine, EngineError};
use crate::formula::EMPTY;
use crate::results::noise;
use crate::runner::plan::reads::is_step_time;
use crate::runner::row_result::RowResult;
use crate::runner::simulate::Batch;
use crate::runner::worlds::Worlds;
use crate::statistics;

pub(super) const ROUNDS: usize = 9;
/// A case whose whole duration would take longer than this is timed over a part of it.
const BUDGET: Duration = Duration::from_millis(500);

pub(super) struct CaseTimer<'a> {
    /// A case's worlds are one batch, unless random draws make them differ in kind.
    batches: Vec<Batch<'a>>,
    step: usize,
    /// The time of a step in the last round, s.
    latest: f64,
}

impl<'a> CaseTimer<'a> {
    pub fn start(engine: &dyn Engine, worlds: &'a [Worlds]) -> Result<Self, EngineError> {
        let batches = worlds.iter().map(|worlds| Batch::start_unrecorded(engine, worlds));
        let mut timer = Self { batches: batches.collect::<Result<_, _>>()?, step: 0, latest: 0.0 };
        // Warms up: the first step may compile code, and the next tell how many fit in a round.
        timer.advance(1)?;
        timer.advance(1)?;
        timer.round(ROUNDS + 1)?;
        timer.batches.iter_mut().for_each(|batch| batch.stopwatch.reset());
        Ok(timer)
    }

    /// Takes an even share of the steps that are left, or as many as the budget allows.
    pub fn round(&mut self, rounds_left: usize) -> Result<(), EngineError> {
        let left = self.batches[0].worlds.steps.saturating_sub(self.step);
        let affordable = BUDGET.as_secs_f64() / ROUNDS as f64 / self.latest;
        self.advance((left / rounds_left).min(affordable as usize).max(1))
    }

    fn advance(&mut self, steps: usize) -> Result<(), EngineError> {
        (self.step, self.latest) = (self.step + steps, 0.0);
        for batch in &mut self.batches {
            batch.skip_to(self.step)?;
            self.latest += batch.stopwatch.lap();
        }
        Ok(())
    }

    pub fn finish(self) -> Result<CaseCost, EngineError> {
        let round = |n: usize| self.batches.iter().map(|batch| batch.stopwatch.rounds[n]).sum();
        let (step_time, spread) = statistics::median_and_spread((0..ROUNDS).map(round).collect());
        let reached = self.step as f64 * self.batches[0].worlds.scenes[0].dt;
        let bytes = self.batches.iter().map(|batch| batch.simulation.solver_bytes()).sum();
        let mut results = Vec::new();
        for batch in self.batches {
            let rows = batch.worlds.rows.iter().copied();
            results.extend(rows.zip(batch.finish(std::iter::repeat_with(Vec::new))?));
        }
        Ok(CaseCost { step_time, spread, reached, bytes, results })
    }
}

pub(super) struct CaseCost {
    /// The median of the rounds, s.
    step_time: f64,
    /// Their interquartile range, as a share of the median.
    pub spread: f64,
    /// The simulated time that was reached, s.
    reached: f64,
    bytes: Option<u64>,
    /// Each of its rows, and how that world ended.
    pub results: Vec<(usize, RowResult)>,
}

impl CaseCost {
    /// The value of a `cost.*` signal, and what to note of it.
    pub fn signal(&self, name: &str) -> (f64, String) {
        if is_step_time(name) {
            return (self.step_time, noise::note(self.reached, self.spread));
        }
        match self.bytes {
            Some(bytes) => (bytes as f64, String::new()),
            None => (EMPTY, "the engine does not tell its memory".into()),
        }
    }
}
