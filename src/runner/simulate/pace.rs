//! Keeps the chunks of a batch short in time, so that it can be abandoned between any two.
//!
//! Where a batch is cut into chunks has no effect on its results.

use std::time::{Duration, Instant};

use crate::engine::{Cancel, EngineError};

/// How long a chunk should take.
const AIM: Duration = Duration::from_millis(50);
/// Quick steps say little of later ones, since contacts may be about to begin. So a chunk takes at
/// most twice the steps of the last, and never more than this many.
const MOST_STEPS: usize = 512;

pub(super) struct Pace<'a> {
    cancel: &'a Cancel,
    /// The most steps in the next chunk.
    pub steps: usize,
    last: Instant,
}

impl<'a> Pace<'a> {
    pub fn new(cancel: &'a Cancel) -> Self {
        Self { cancel, steps: 1, last: Instant::now() }
    }

    /// Notes the end of a chunk of so many steps, and fails if the batch is no longer wanted.
    pub fn after(&mut self, steps: usize) -> Result<(), EngineError> {
        let took = std::mem::replace(&mut self.last, Instant::now()).elapsed();
        let fitting = (steps as f64 * AIM.div_duration_f64(took)) as usize;
        self.steps = fitting.min(2 * steps).clamp(1, MOST_STEPS);
        match self.cancel.is_set() {
            true => Err(EngineError::Failed("the run was abandoned".into())),
            false => Ok(()),
        }
    }
}
