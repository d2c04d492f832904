//! A contact: its constraint, its law, and how it came into this step.

use super::super::algebra::Rows;
use super::friction::rolling;
use super::rows::Constraint;
use super::state::ContactLaw;
use super::support::Pressure;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::SLIP_FACTOR;

#[derive(Clone)]
pub struct Contact<L: Lanes> {
    pub constraint: Constraint<L>,
    pub law: ContactLaw<L>,
    /// B's.
    pub shape: ShapeType,
    /// The anchor's displacement as the step begins, as friction rows.
    pub anchor: V3<L>,
    /// It carried a load in the last step, so it is no impact.
    pub resting: L::Mask,
    pub bounced: L::Mask,
}

impl<L: Lanes> Contact<L> {
    #[inline(always)]
    pub fn loaded(&self) -> L::Mask {
        self.constraint.active & self.constraint.impulse.normal.x.gt(0.0)
    }

    /// The impulse on B, with the torques of rolling and spin friction.
    #[inline(always)]
    pub fn total(&self) -> Rows<L> {
        self.constraint.impulse + rolling::rows(self.law.resistance)
    }

    /// The centre of pressure now.
    #[inline(always)]
    pub fn pressure(&self) -> Pressure<L> {
        self.law.support.pressure(self.constraint.impulse.normal, &self.law.bearing)
    }

    /// Gives two masks. The first has the lanes that *slip*: friction is at its limit, and `slip` is
    /// far above the solver's `error`. The second has those of them that *slide*: they are kinetic
    /// already, or their slip grows. A slip that dies down is only left over from an unconverged step.
    #[inline(always)]
    pub fn slips(&self, slip: V3<L>, error: L) -> (L::Mask, L::Mask) {
        let at_limit = self.loaded() & !self.law.stuck;
        if !at_limit.any() {
            return (at_limit, at_limit);
        }
        let at = self.pressure();
        let (now, before, floor) = (at.slip(slip), at.slip(self.law.heading), error * SLIP_FACTOR);
        let slips = at_limit & now.dot(now).gt(floor * floor);
        (slips, slips & (self.law.kinetic | now.dot(now).gt(before.dot(before))))
    }
}
