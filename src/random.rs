//! Seeded random numbers that are the same on every machine.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// Mixes `input` into `state`, by one step of SplitMix64. Users' seeded draws are made of this,
/// so its values must never change.
pub(crate) fn mix(state: u64, input: u64) -> u64 {
    SplitMix64::seed_from_u64(state ^ input).next_u64()
}

/// A stream of draws that depends only on its keys.
pub(crate) struct Draws(SplitMix64);

impl Draws {
    pub fn new(keys: &[u64]) -> Self {
        Self(SplitMix64::seed_from_u64(keys.iter().copied().fold(0, mix)))
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        let share = (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64;
        low + (high - low) * share
    }

    /// Every decade is as likely as any other.
    pub fn log_uniform(&mut self, low: f64, high: f64) -> f64 {
        libm::exp(self.uniform(libm::log(low), libm::log(high)))
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform(0.0, 1.0) < probability
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.0.next_u64() % choices.len() as u64) as usize]
    }
}
