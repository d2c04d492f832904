//! Loads each world's time-dependent inputs into its lane.

use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Compensated, V3};
use crate::scene::{Vec3, math};

/// A chunk's tables, laid out as `Chunk::drives` says.
pub struct Drives<'a> {
    pub values: &'a [f64],
    pub channels: usize,
    pub worlds: usize,
}

/// Those of one register's worlds, from the start of one substep.
pub struct Knot<'a> {
    drives: &'a Drives<'a>,
    knot: usize,
    first_world: usize,
    /// One for each world.
    origins: &'a [Vec3],
}

impl<'a> Drives<'a> {
    pub fn at(&'a self, knot: usize, first_world: usize, origins: &'a [Vec3]) -> Knot<'a> {
        Knot { drives: self, knot, first_world, origins }
    }
}

impl Knot<'_> {
    /// A channel's value at the start of the substep.
    #[inline(always)]
    pub fn now<L: Lanes>(&self, channel: usize, like: L) -> V3<L> {
        self.read(0, channel, like)
    }

    /// A channel's value at the end of the substep.
    #[inline(always)]
    pub fn next<L: Lanes>(&self, channel: usize, like: L) -> V3<L> {
        self.read(1, channel, like)
    }

    /// A moving point at the start and the end of the substep, from each world's origin.
    #[inline(never)]
    pub fn path<L: Lanes>(&self, channel: usize, like: L) -> [Compensated<L>; 2] {
        [0, 1].map(|ahead| {
            Compensated::fill(like, |lane| {
                math::sub(self.value(ahead, channel, lane), self.origins[self.world(lane)])
            })
        })
    }

    #[inline(never)]
    fn read<L: Lanes>(&self, ahead: usize, channel: usize, like: L) -> V3<L> {
        V3::fill(like, |lane| self.value(ahead, channel, lane))
    }

    /// Lanes without a world repeat the last.
    #[inline(always)]
    fn world(&self, lane: usize) -> usize {
        lane.min(self.origins.len() - 1)
    }

    #[inline(always)]
    fn value(&self, ahead: usize, channel: usize, lane: usize) -> Vec3 {
        let Drives { values, channels, worlds } = *self.drives;
        let world = self.first_world + self.world(lane);
        let at = ((self.knot + ahead) * channels + channel) * 3 * worlds + world;
        [values[at], values[at + worlds], values[at + 2 * worlds]]
    }
}
