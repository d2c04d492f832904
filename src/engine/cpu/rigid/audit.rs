//! What the solver knows of its own errors: energy from nowhere, and overlaps that last.

use super::body::Body;
use super::constraint::Contact;
use super::parameters::Parameters;
use super::simd::Layout;
use crate::engine::Faults;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::rigid::tuning::{LASTING_TIME, SKIN_SHARE, TINY};

#[derive(Clone, Copy)]
pub struct Audit<L> {
    /// The largest change of a contact's velocity in the last iteration of the last solve, m/s.
    pub residual: L,
    /// The contacts' work since its running sum was lowest, and the most that this has been, J. It is
    /// taken with relative velocities, so what a driven body supplies does not count.
    pub surplus: L,
    pub gained: L,
    /// The deepest overlap, as a share of the thinner body: in this step, the least of that since
    /// `clock` was zero, and the most that has lasted for [`LASTING_TIME`].
    pub overlap: L,
    pub staying: L,
    pub lasting: L,
    pub clock: L,
}

impl<L: Lanes> Audit<L> {
    pub fn new(zero: L) -> Self {
        let (residual, surplus, gained) = (zero, zero, zero);
        Self { residual, surplus, gained, overlap: zero, staying: zero, lasting: zero, clock: zero }
    }

    #[inline(always)]
    pub fn add_contacts(&mut self, contacts: &[Contact<L>], layout: &Layout) {
        for term in layout.terms(contacts.len()) {
            let contact = &contacts[term.contact];
            term.add(&mut self.surplus, contact.work.keep(contact.constraint.active));
        }
        for Contact { constraint: own, overlap, thickness, .. } in contacts {
            let deep = own.active & overlap.gt(*thickness * SKIN_SHARE);
            if deep.any() {
                own.map.raise(&mut self.overlap, *overlap / *thickness, deep);
            }
        }
    }

    /// Adds the work of moving a body against its forces by the position correction.
    #[inline(always)]
    pub fn add_correction(&mut self, body: &Body<L>) {
        let moved = body.deltas.motion.linear - body.deltas.solver.change.linear;
        let mass = body.dynamics.pivot_scale[0].max(TINY).recip();
        self.surplus -= moved.dot(body.deltas.external.linear) * mass;
    }

    /// Compliant contacts store energy and overlap by design, so they have no faults.
    #[inline(always)]
    pub fn end_step(&mut self, parameters: &Parameters<L>) {
        self.surplus = self.surplus.max(0.0).keep(parameters.rigid());
        self.gained = self.gained.max(self.surplus);
        let overlap = std::mem::replace(&mut self.overlap, self.clock.zero());
        self.staying = self.staying.min(overlap).replace(self.clock.le(0.0), overlap);
        self.clock = (self.clock + parameters.step).keep(self.staying.gt(0.0) & parameters.rigid());
        let lasted = self.clock.ge(LASTING_TIME);
        self.lasting = self.lasting.max(self.staying.keep(lasted));
        self.clock = self.clock.keep(!lasted);
    }

    pub fn faults(&self, lane: usize) -> Faults {
        Faults { energy_gained: self.gained.lane(lane), lasting_overlap: self.lasting.lane(lane) }
    }
}
