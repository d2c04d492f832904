//! How many rounds some steps will take, judged by the worlds' progress so far. A round is one
//! dispatch or, with joints, four.

use std::ops::Range;

use crate::engine::rigid::Model;

/// A first guess at the loop iterations of one step, for each body.
const WORK_PER_BODY: f64 = 60.0;

/// Spare rounds cost little, and another readback costs a wait.
const SPARE: f64 = 1.25;

/// A world's running totals.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub steps: u32,
    /// Those in which it had work to do.
    pub rounds: u32,
}

pub struct Pace {
    /// Of the slowest world.
    steps_per_round: f64,
    /// Each world's, as of the last report.
    tallies: Vec<Tally>,
}

impl Pace {
    pub fn new(model: &Model, worlds: usize, budget: u32) -> Self {
        let work = WORK_PER_BODY * (model.colliders.len().max(1) * model.substeps) as f64;
        // With joints, each substep takes a round at the least.
        let most =
            if model.joints.is_empty() { f64::INFINITY } else { 1.0 / model.substeps as f64 };
        Self {
            steps_per_round: (f64::from(budget) / work).min(most),
            tallies: vec![Tally::default(); worlds],
        }
    }

    /// For some of its worlds.
    pub fn part(&self, worlds: Range<usize>) -> Self {
        Self { steps_per_round: self.steps_per_round, tallies: self.tallies[worlds].into() }
    }

    /// The steps that every world has taken.
    pub fn slowest(&self) -> u32 {
        self.tallies.iter().map(|tally| tally.steps).min().unwrap_or(0)
    }

    pub fn rounds_for(&self, steps: u32) -> usize {
        (f64::from(steps) / self.steps_per_round * SPARE).ceil().max(1.0) as usize
    }

    /// Takes in the report of worlds that were to reach `goal`, and says whether any was at work.
    /// If some were `paused`, waiting for room, it says nothing of their pace.
    pub fn note(&mut self, tallies: Vec<Tally>, goal: u32, paused: bool) -> bool {
        let (mut pace, mut at_work) = (f64::INFINITY, 0);
        for (now, before) in tallies.iter().zip(&self.tallies) {
            let rounds = now.rounds.wrapping_sub(before.rounds);
            // A world that finished no step counts as having taken half of one.
            let steps = f64::from(now.steps.saturating_sub(before.steps)).max(0.5);
            pace = pace.min(steps / f64::from(rounds));
            at_work = at_work.max(rounds);
        }
        self.tallies = tallies;
        if at_work > 0 && !paused {
            // Worlds that finished within one round might have gone further.
            let measured = at_work > 1 || self.slowest() < goal;
            self.steps_per_round = if measured { pace } else { self.steps_per_round.max(pace) };
        }
        at_work > 0
    }
}
