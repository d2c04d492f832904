//! Which steps of a scene are timed, a round at a time, for one contender.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::contender::Contender;
use super::scenes::Workload;
use crate::engine::{EngineError, WorldStatus};
use crate::runner::{Batch, Worlds};
use crate::stopwatch::Stopwatch;

/// A round goes on until it has timed this much.
const ROUND: Duration = Duration::from_millis(40);
/// The fewest steps in one call. Fewer would time the call, and a batch's way into the cache.
const STRETCH: usize = 16;

pub(super) struct Rounds<'a> {
    contender: &'a Contender,
    workload: &'a Workload,
    pub worlds: &'a Worlds,
    /// The simulation under way, past its settling.
    batch: Option<Batch<'a>>,
    /// It goes on from one simulation to the next.
    pub stopwatch: Stopwatch,
    /// The engine's own counts, over the timed steps.
    pub counters: BTreeMap<&'static str, u64>,
    pub solver_bytes: Option<u64>,
}

impl<'a> Rounds<'a> {
    pub fn new(contender: &'a Contender, workload: &'a Workload, worlds: &'a Worlds) -> Self {
        let (batch, stopwatch, counters, solver_bytes) = Default::default();
        Self { contender, workload, worlds, batch, stopwatch, counters, solver_bytes }
    }

    /// The steps that the first round takes at the least, settling included.
    pub fn least_steps(workload: &Workload) -> usize {
        if workload.steady { workload.settle + STRETCH } else { workload.life }
    }

    /// A large scene has no smaller batch to foretell its cost, so a round of it ends at the `budget`, s.
    pub fn take_one(&mut self, budget: f64) -> Result<(), EngineError> {
        self.contender.pool.install(|| {
            while self.stopwatch.open_time() < ROUND {
                self.time_a_stretch(budget)?;
            }
            self.stopwatch.lap();
            Ok(())
        })
    }

    fn time_a_stretch(&mut self, budget: f64) -> Result<(), EngineError> {
        let mut batch = match self.batch.take() {
            Some(batch) => batch,
            None => Batch::start_unrecorded(self.contender, self.worlds)?,
        };
        let (is_large, began) = (self.workload.large, Instant::now());
        let skip_to = |batch: &mut Batch<'_>, end: usize| {
            while is_large && batch.step + 2 * STRETCH <= end {
                batch.skip_to(batch.step + STRETCH)?;
                if began.elapsed().as_secs_f64() > budget {
                    let why = format!("left out: over --budget after {} steps", batch.step);
                    return Err(EngineError::Unsupported(why));
                }
            }
            batch.skip_to(end)
        };
        skip_to(&mut batch, self.workload.settle)?;
        let Stopwatch { steps, spent, .. } = self.stopwatch;
        let fitting = steps as f64 * (ROUND - self.stopwatch.open_time()).div_duration_f64(spent);
        let wanted =
            if self.workload.steady { (fitting as usize).max(STRETCH) } else { usize::MAX };
        let end = batch.step.saturating_add(wanted).min(self.workload.life);

        let before = batch.simulation.counters();
        batch.stopwatch = std::mem::take(&mut self.stopwatch);
        skip_to(&mut batch, end)?;
        self.stopwatch = std::mem::take(&mut batch.stopwatch);
        for (name, total) in batch.simulation.counters() {
            *self.counters.entry(name).or_default() += total - before.get(name).unwrap_or(&0);
        }
        self.solver_bytes = self.solver_bytes.max(batch.simulation.solver_bytes());
        // A time is worth nothing if a world has dropped out of the work.
        batch.simulation.status()?.into_iter().try_for_each(WorldStatus::into_result)?;
        self.batch = Some(batch).filter(|_| end + STRETCH <= self.workload.life);
        Ok(())
    }
}
