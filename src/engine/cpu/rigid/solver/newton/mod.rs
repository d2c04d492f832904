//! Newton's method, for the islands that sweeps cannot finish: loops of sticking contacts, heavy bodies
//! on light ones, and wedges. It takes one island of one world at a time, in f64.
//!
//! It costs many sweeps, so it runs only where their error would last or do harm. This file decides
//! that; `exchange` moves an island out of the lanes and back, and `problem` solves it.

mod cholesky;
pub mod corner;
mod exchange;
mod joint;
mod mechanism;
mod patch;
mod problem;
pub mod resistance;

use super::Solver;
use super::island::Island;
use super::sweeps::Goal;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::tuning::{
    CHEAP_BLOCKS, CORRECTION_SHARE, DEEP_SHARE, LASTING_TIME, NEWTON_BLOCKS, NEWTON_CONTACTS,
    NOISE_FACTOR, REST_SHARE, SLIP_FACTOR, THICKNESS_SHARE, TINY, TUMBLING_BLOCKS,
    TUMBLING_CONTACTS,
};

pub use problem::Problem;

impl<L: Lanes> Solver<'_, L> {
    #[inline(never)]
    pub(super) fn solve_loops(&mut self, goal: Goal) {
        let rate = self.parameters.rate;
        let needed = kernel!(rate, {
            for island in &mut self.work.islands {
                island.due =
                    island.chosen & self.parameters.rigid() & (island.running | island.coarse);
                island.change = island.change.keep(!island.due);
            }
            self.measure_islands();
            for island in &mut self.work.islands {
                let through = rate / island.thinness.max(TINY);
                // With a larger error a real slip would pass for none, and its anchor would hide it for
                // ever. While bodies tumble, their motion soon changes the problem anyway.
                let share = rate.splat(1.0 / SLIP_FACTOR).replace(island.restless, 1.0);
                let passing = (island.motion * share).keep(island.warm | !island.stirred);
                // Where masses differ, sweeps take longer to remove an error, and pass it to the light body.
                let slowness = island.mass_ratio * island.mass_ratio;
                let most = through * THICKNESS_SHARE / island.mass_ratio;
                let harmless = passing.min(most) / slowness;
                let mut rounding =
                    (island.rounding() * NOISE_FACTOR).min(island.speed * REST_SHARE);
                if goal == Goal::Positions {
                    let noise = island.length * rate * CORRECTION_SHARE;
                    let shallow = through * self.parameters.push_share * (THICKNESS_SHARE / 4.0);
                    rounding = noise.max(shallow.keep(island.restless));
                }
                island.due = island.due & island.change.gt(harmless.max(rounding));
            }
            self.any_island(|island| island.due)
        });
        if needed {
            self.solve_due_islands(goal);
            kernel!(rate, {
                // What error it leaves is to be in the contacts, as after a sweep.
                for (own, model) in self.mechanisms.iter_mut().zip(&self.model.mechanisms) {
                    let Some(map) = own.links.first() else { continue };
                    let lanes = map.in_islands(&self.work.islands, |island| island.due, own.active);
                    if lanes.any() {
                        own.solve(model, self.bodies, lanes);
                    }
                }
            });
        }
    }

    /// Finds the scales of the islands that are due, and as their `change` the error that is left.
    #[inline(always)]
    fn measure_islands(&mut self) {
        let (mut velocities, contacts, islands) = self.solved();
        for contact in contacts.iter() {
            let (own, map) = (&contact.constraint, &contact.constraint.map);
            let lanes = map.in_islands(islands, |island| island.due, own.active);
            if !lanes.any() {
                continue;
            }
            let [a, b] = velocities.ends(map, lanes);
            let error = contact.error(&own.residual([a, b]));
            let lanes = lanes & (contact.loaded() | error.gt(0.0));
            let (motion, thinness) = (own.speed_of(&own.start), contact.thickness.recip());
            map.raise_islands(islands, |island| &mut island.change, error, lanes);
            map.raise_islands(islands, |island| &mut island.motion, motion, lanes);
            map.raise_islands(islands, |island| &mut island.speed, own.speed, lanes);
            map.raise_islands(islands, |island| &mut island.thinness, thinness, lanes);
            map.raise_islands(islands, |island| &mut island.length, own.length, lanes);
            if map.free == [true; 2] {
                map.raise_islands(
                    islands,
                    |island| &mut island.mass_ratio,
                    contact.mass_ratio,
                    lanes,
                );
            }
            let still = motion.lt(own.speed * REST_SHARE) & error.gt(own.speed * REST_SHARE.sqrt());
            map.flag_islands(islands, |island| &mut island.stirred, lanes & still);
            map.flag_islands(islands, |island| &mut island.warm, lanes & contact.resting);
            let restless = lanes & contact.calm_time.lt(LASTING_TIME);
            map.flag_islands(islands, |island| &mut island.restless, restless);
        }
        let islands = &mut self.work.islands[..];
        for (own, model) in self.mechanisms.iter_mut().zip(&self.model.mechanisms) {
            let Some(&map) = own.links.first() else { continue };
            let lanes = map.in_islands(islands, |island| island.due, own.active);
            if !lanes.any() {
                continue;
            }
            own.measure_rates(model, self.bodies);
            let (speed, length) = (own.speed + own.forced, own.members[0].length);
            map.raise_islands(islands, |island| &mut island.change, own.last_error, lanes);
            map.raise_islands(islands, |island| &mut island.speed, speed, lanes);
            map.raise_islands(islands, |island| &mut island.thinness, length.recip(), lanes);
            map.raise_islands(islands, |island| &mut island.length, length, lanes);
            map.raise_islands(islands, |island| &mut island.mass_ratio, own.mass_ratio, lanes);
        }
    }
}

impl<L: Lanes> Island<L> {
    /// How many products of blocks a factor may take, if the error of an island that is due is worth any for
    /// so many contacts. `most_error` would move one by `THICKNESS_SHARE` in the step.
    fn budget(&self, world: usize, contacts: usize, most_error: f64) -> Option<f64> {
        let (error, contacts) = (self.change.lane(world), contacts as f64);
        if contacts > NEWTON_CONTACTS * (error / most_error).sqrt() {
            return None;
        }
        let ratio = self.mass_ratio.lane(world);
        let leeway = (contacts / TUMBLING_CONTACTS).min(DEEP_SHARE / THICKNESS_SHARE);
        let tumbles =
            self.restless.lane(world) && (self.warm.lane(world) || !self.stirred.lane(world));
        if !tumbles || error * ratio * ratio > most_error * leeway / ratio {
            return Some(NEWTON_BLOCKS);
        }
        // An error beyond its motion would not pass.
        let lasts = error * ratio * ratio > self.motion.lane(world);
        Some(if lasts { TUMBLING_BLOCKS } else { CHEAP_BLOCKS * contacts })
    }
}
