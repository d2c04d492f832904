//! The largest feasible step: how much of a change of its impulse a contact can take before the load
//! turns negative, leaves its face or edge, or friction leaves its cone. One equality ends there.

use super::super::algebra::Rows;
use super::cone::demand;
use super::rows::Constraint;
use super::state::ContactLaw;
use super::support::Bearing;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::Pyramid;
use crate::engine::rigid::tuning::TINY;

#[derive(Clone, Copy)]
pub struct FeasibleStep<L: Lanes> {
    /// Of the change, from 0 to 1.
    pub share: L,
    /// The law's state once it has taken that share.
    pub bearing: Bearing<L>,
    pub stuck: L::Mask,
    pub unloads: L::Mask,
}

impl<L: Lanes> FeasibleStep<L> {
    #[inline(always)]
    pub fn whole(law: &ContactLaw<L>) -> Self {
        let one = law.support.area.splat(1.0);
        Self { share: one, bearing: law.bearing, stuck: law.stuck, unloads: one.mask(false) }
    }

    /// The distance to each limit is concave along the step. So the straight line between its values at
    /// the two ends reaches zero no later than it does.
    #[inline(always)]
    pub fn of(
        own: &Constraint<L>,
        law: &ContactLaw<L>,
        step: &Rows<L>,
        pyramid: Option<&Pyramid>,
    ) -> Self {
        let (support, bearing) = (&law.support, &law.bearing);
        let old = own.impulse;
        let mut feasible = Self::of_load(law, old.normal, old.normal + step.normal, own.active);
        let mut margins = [feasible.share; 2];
        for (margin, impulse) in margins.iter_mut().zip([old, old + *step * feasible.share]) {
            let force = support.pressure(impulse.normal, bearing).force(impulse.friction);
            let coefficient = law.coefficient(impulse.friction.dot(law.heading).lt(0.0));
            *margin = coefficient * impulse.normal.x - demand(force, pyramid).sqrt();
        }
        let mut cone = Self::whole(law);
        let slips = cone.limit(margins[0], margins[1], law.stuck);
        feasible.bearing.take(slips, bearing);
        let share = feasible.share * cone.share;
        debug_assert!(!(share.lt(0.0) | share.gt(1.0)).any(), "a feasible step is not a share");
        Self { share, stuck: law.stuck & !slips, unloads: feasible.unloads & !slips, ..feasible }
    }

    /// The same for the load alone, as it goes from `old` to `new` in these lanes.
    #[inline(always)]
    pub fn of_load(law: &ContactLaw<L>, old: V3<L>, new: V3<L>, lanes: L::Mask) -> Self {
        let (support, bearing) = (&law.support, &law.bearing);
        let mut feasible = Self::whole(law);
        feasible.unloads = feasible.limit(old.x, new.x, lanes);
        for corner in 0..4 {
            let (before, after) = (support.margin(old, corner), support.margin(new, corner));
            let tips = feasible.limit(before, after, bearing.on_face);
            feasible.bearing.take(tips, &support.side(corner));
            feasible.unloads = feasible.unloads & !tips;
        }
        for (before, after) in bearing.ends(old).into_iter().zip(bearing.ends(new)) {
            let tips = feasible.limit(before, after, bearing.on_edge);
            feasible.bearing.on_edge = feasible.bearing.on_edge & !tips;
            feasible.unloads = feasible.unloads & !tips;
        }
        feasible
    }

    /// Stops where the line from `before` to `after` falls below zero, and gives the lanes in which
    /// that is the first stop so far.
    #[inline(always)]
    fn limit(&mut self, before: L, after: L, lanes: L::Mask) -> L::Mask {
        let before = before.max(0.0);
        let share = before / (before - after).max(TINY);
        let sooner = lanes & after.lt(0.0) & share.lt(self.share);
        self.share = self.share.replace(sooner, share);
        sooner
    }
}
