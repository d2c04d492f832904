//! Position correction: takes back overlaps and the displacement of anchors.
//!
//! A short solve, continued from the step's own, aims at each target plus its correction. Its result
//! moves the bodies and is then forgotten, as with split impulses. In the velocities it would add
//! energy, and in the warm start it would make a wall of bricks sway ever more.

use super::super::body::Body;
use super::super::collision::CachedContact;
use super::super::constraint::Constraint;
use super::super::simd::PerBody;
use super::Solver;
use super::sweeps::{FIRST_SWEEP, Goal};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::Law;
use crate::engine::rigid::tuning::{CORRECTION_FACTOR, CORRECTION_SHARE};

impl<L: Lanes> Solver<'_, L> {
    /// Sets each body's `motion`. The solve runs in the islands where a correction stands out from
    /// the solver's own error.
    pub fn correct_positions(&mut self, cache: &mut [CachedContact<L>]) {
        kernel!(self.parameters.step, {
            for body in self.bodies.iter_mut() {
                body.deltas.motion = body.deltas.solver.change;
                body.deltas.solver.dirty = body.radius.zero();
            }
            if self.mark_displaced() {
                for contact in self.contacts.iter_mut() {
                    let own = &mut contact.constraint;
                    // Anchors answer for the slip that the sweeps left, so this solve keeps it.
                    if self.model.friction.law == Law::Anchors {
                        let ends = self.bodies.read(&own.map, own.active, Body::solver);
                        own.target.friction += own.residual(ends).friction;
                    }
                    own.target += own.correction;
                    // Rolling friction would resist the correction of a tilt.
                    contact.law.resists = false;
                }
                self.solve(Goal::Positions);
                for body in self.bodies.iter_mut().filter(|body| body.free) {
                    std::mem::swap(&mut body.deltas.motion, &mut body.deltas.solver.change);
                }
                if self.any_island(|island| island.bounced) {
                    self.forbid_gain();
                }
                self.move_anchors(cache);
                for body in self.bodies.iter().filter(|body| body.free) {
                    self.audit.add_correction(body);
                }
            }
            self.audit.add_contacts(self.contacts, self.layout);
            self.audit.end_step(self.parameters);
        });
    }

    /// Chooses the islands that need a correction, and marks the bodies at which it starts.
    #[inline(always)]
    fn mark_displaced(&mut self) -> bool {
        let islands = &mut self.work.islands[..];
        let mut bounced = false;
        for island in islands.iter_mut() {
            (island.chosen, island.grasps) = (island.bounced, island.grasps & !island.grasps);
            bounced |= island.bounced.any();
        }
        let mut needed = bounced;
        for contact in self.contacts.iter() {
            let own = &contact.constraint;
            if bounced {
                let lanes = own.map.in_islands(islands, |island| island.bounced, own.active);
                mark_dirty(self.bodies, own, FIRST_SWEEP, lanes);
            }
            let size = own.speed_of(&own.correction);
            let suspect = own.active & size.gt(0.0);
            if !suspect.any() {
                continue;
            }
            let error = own.map.of_islands(islands, |island| &island.error);
            let visible =
                own.length * own.map.number_of_worlds(self.parameters.rate) * CORRECTION_SHARE;
            let displaced = suspect & size.gt((error * CORRECTION_FACTOR).min(visible));
            mark_dirty(self.bodies, own, FIRST_SWEEP, displaced);
            own.map.flag_islands(islands, |island| &mut island.chosen, displaced);
            needed |= displaced.any();
        }
        needed
    }

    /// Adds to each anchor the slip that the correction made.
    #[inline(always)]
    fn move_anchors(&mut self, cache: &mut [CachedContact<L>]) {
        for Body { deltas, correction, .. } in self.bodies.iter_mut() {
            *correction = deltas.motion - deltas.solver.change;
        }
        for (contact, cached) in self.contacts.iter().zip(cache) {
            let own = &contact.constraint;
            let lanes = own.map.in_islands(&self.work.islands, |island| island.chosen, own.active);
            let [a, b] = self.bodies.read(&own.map, lanes, |body| &mut body.correction);
            let step = own.map.number_of_worlds(self.parameters.step);
            let mut slip = own.frame.relative(a, b).friction;
            if !self.mechanisms.is_empty() {
                // The anchors of a grasp differ by rounding, which no motion takes back.
                let grasps = own.map.in_islands(&self.work.islands, |island| island.grasps, lanes);
                slip = slip.replace(grasps, own.correction.friction);
            }
            cached.anchor.add(&own.frame, slip * step, lanes);
            // What Newton's method could not take back, nothing will.
            let exact = own.map.in_islands(&self.work.islands, |island| island.exact, lanes);
            cached.anchor.release((lanes & contact.is_torn()) | (exact & !contact.law.stuck));
            // Nor is a gap that it could not close an error of position.
            cached.on_face = cached.on_face & (contact.lies_flat() | !exact);
        }
    }
}

/// Has the sweeps up to the one with this number visit all contacts of a constraint's free bodies.
#[inline(always)]
fn mark_dirty<L: Lanes>(
    bodies: &mut PerBody<Body<L>>,
    own: &Constraint<L>,
    sweep: f64,
    lanes: L::Mask,
) {
    if lanes.any() {
        bodies.update(
            &own.map,
            lanes,
            |body| &mut body.solver().dirty,
            #[inline(always)]
            |dirty| own.mark_dirty(dirty, sweep, lanes),
        );
    }
}
