//! Newton's method, for the islands that sweeps cannot finish: loops of sticking contacts, heavy bodies
//! on light ones, and wedges. It takes one island of one world at a time, in f64.
//!
//! It costs many sweeps, so it runs only where their error would last or do harm. This file decides
//! that; `exchange` moves an island out of the lanes and back, and `problem` solves it.

mod cholesky;
mod corner;
mod exchange;
mod patch;
mod problem;

use super::Solver;
use super::sweeps::Goal;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::Law;
use crate::engine::rigid::tuning::{
    COARSE_SHARE, CORRECTION_SHARE, MOTION_SHARE, THICKNESS_SHARE, TINY,
};

pub use problem::Problem;

impl<L: Lanes> Solver<'_, L> {
    #[inline(never)]
    pub(super) fn solve_loops(&mut self, goal: Goal) {
        // Its law is Coulomb's, on the round cone.
        let friction = &self.model.friction;
        if friction.pyramid.is_some() || matches!(friction.law, Law::Anchors | Law::Convex) {
            return;
        }
        let rate = self.parameters.rate;
        let needed = kernel!(rate, {
            for island in &mut self.work.islands {
                island.due =
                    island.chosen & self.parameters.rigid() & (island.running | island.coarse);
            }
            self.measure_islands();
            for island in &mut self.work.islands {
                let through = rate / island.thinness.max(TINY);
                let mut harmless = (island.motion * MOTION_SHARE).min(through * THICKNESS_SHARE);
                if goal == Goal::Positions {
                    harmless = harmless.max(through * CORRECTION_SHARE.sqrt());
                }
                let hidden = island.tolerance.gt(harmless.max(island.speed * COARSE_SHARE));
                island.due = island.due & ((island.running & island.change.gt(harmless)) | hidden);
            }
            self.any_island(|island| island.due)
        });
        if needed {
            self.solve_due_islands(goal);
        }
    }

    /// Finds the scales of the islands that are due.
    #[inline(always)]
    fn measure_islands(&mut self) {
        let islands = &mut self.work.islands[..];
        for contact in self.contacts.iter() {
            let own = &contact.constraint;
            let lanes = own.map.in_islands(islands, |island| island.due, contact.loaded());
            if lanes.any() {
                let (map, thinness) = (&own.map, contact.thickness.recip());
                map.raise_islands(
                    islands,
                    |island| &mut island.motion,
                    own.speed_of(&own.start),
                    lanes,
                );
                map.raise_islands(islands, |island| &mut island.speed, own.speed, lanes);
                map.raise_islands(islands, |island| &mut island.thinness, thinness, lanes);
            }
        }
    }
}
