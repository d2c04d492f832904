//! Makes room for the motion that poses owe.
//!
//! In the first substep, and after an event has changed a velocity, a pose has to gain its lead: it moves
//! half a step farther than its velocity says. That motion uses up gaps, and the position correction takes
//! back whatever of it the contacts forbid.

use super::super::algebra::Rows;
use super::super::constraint::Contact;
use super::Solver;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};

impl<L: Lanes> Solver<'_, L> {
    #[inline(always)]
    pub(super) fn make_room_for_leads(&mut self, first: bool) {
        let disturbed = self.bodies.iter().any(
            #[inline(always)]
            |body| body.pose.disturbed.any(),
        );
        if first || disturbed {
            self.make_room(first);
        }
    }

    #[inline(never)]
    fn make_room(&mut self, first: bool) {
        kernel!(self.parameters.step, {
            for contact in self.contacts.iter_mut() {
                let own = &contact.constraint;
                let owed = if first {
                    own.start * own.speed.splat(self.model.lead)
                } else {
                    let [a, b] = self.bodies.read(&own.map, own.active, |body| &mut body.owed);
                    own.frame.relative(a, b)
                };
                contact.owe(&owed, own.map.number_of_worlds(self.parameters.step));
            }
        });
    }
}

impl<L: Lanes> Contact<L> {
    /// For bodies that will move by `step` times these rows, besides their velocities.
    #[inline(always)]
    pub fn owe(&mut self, owed: &Rows<L>, step: L) {
        let (own, support) = (&mut self.constraint, &self.law.support);
        let (lanes, mut target) = (owed.dot(owed).gt(0.0), own.target.normal - owed.normal);
        // A gap that the owed motion alone would close asks for no speed away from the surface.
        let mut excess = step.zero();
        for corner in 0..support.corners {
            excess = excess.max(target.dot(support.row(corner)));
        }
        target.x -= excess;
        own.target.normal = own.target.normal.replace(lanes, target);
        own.correction.normal.x += excess.keep(lanes);
        own.correction.friction -= owed.friction;
        self.anchor += owed.friction * step;
    }
}
