//! Keeps the support that a body had before an impact within the step.
//!
//! One solve treats a step's forces and its impacts as simultaneous. If an impact lifts a body off a
//! support, as when a block rocks from one edge onto the other, the support would lose all of its
//! impulse, though it bore the weight until the impact. So in an island that moved steadily, the share
//! of the last step's impulses that falls before the first impact is *held*: it is applied, and the
//! solve cannot take it back.
//!
//! Poses lead velocities, so a gap g that closes at the speed u does so `lead` + g/(u·h) of the way
//! through the step. What of that exceeds 1 is held in the next step.

use super::super::body::Body;
use super::super::constraint::{Contact, Held};
use super::Solver;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::tuning::TINY;

/// No impact comes later in a step. An island keeps the time from its first impact to this.
const LATEST: f64 = 2.0;

impl<L: Lanes> Solver<'_, L> {
    #[inline(always)]
    pub(super) fn hold_until_impact(&mut self) {
        let concerned = self.contacts.iter().any(
            #[inline(always)]
            |contact| (contact.arrives | contact.owed.gt(0.0)).any(),
        );
        if concerned && !self.model.friction.at_points {
            self.hold();
        }
    }

    #[inline(never)]
    fn hold(&mut self) {
        kernel!(self.parameters.step, {
            let islands = &mut self.work.islands[..];
            for contact in self.contacts.iter() {
                let (map, arrives) = (&contact.constraint.map, contact.arrives);
                if arrives.any() {
                    let left = -contact.time_of_impact() + (LATEST - self.model.lead);
                    map.raise_islands(islands, |island| &mut island.arrival, left, arrives);
                }
                // A bounce has a solve of its own, which accounts for the time before it.
                let elastic = arrives & contact.law.material.restitution.gt(0.0);
                let unsteady = elastic | (contact.loaded() & !contact.steady);
                map.flag_islands(islands, |island| &mut island.unsteady, unsteady);
            }
            for contact in self.contacts.iter_mut() {
                let (loaded, own) = (contact.loaded(), &mut contact.constraint);
                let left = own.map.of_islands(islands, |island| &island.arrival);
                let unsteady = own.map.in_islands(islands, |island| island.unsteady, loaded);
                contact.struck = left.gt(0.0);
                let share = contact.owed.replace(contact.struck & !unsteady, -left + LATEST);
                // A load that could outrun the bodies would shoot them away if its counterpart ended.
                let lanes = loaded & share.gt(0.0) & own.effect_of(&own.impulse).lt(own.speed);
                if lanes.any() {
                    let held = Held { whole: own.impulse, share: share.keep(lanes) };
                    self.bodies.update(
                        &own.map,
                        lanes,
                        Body::solver,
                        #[inline(always)]
                        |ends| own.apply(ends, &held.impulse(), lanes),
                    );
                    own.impulse = own.impulse.replace(lanes, own.impulse - held.impulse());
                    contact.held = Some(held);
                }
            }
        });
    }
}

impl<L: Lanes> Contact<L> {
    /// When its first corner closes its gap at its present speed, in steps from the pose's time.
    #[inline(always)]
    fn time_of_impact(&self) -> L {
        let (own, support) = (&self.constraint, &self.law.support);
        let mut first = own.speed.splat(1.0);
        for corner in 0..support.corners {
            let row = support.row(corner);
            let (speed, gap) = (-own.start.normal.dot(row), -own.target.normal.dot(row));
            let time = gap.max(0.0) / speed.max(TINY);
            first = first.replace(self.closes(corner) & time.lt(first), time);
        }
        first
    }
}
