//! A contact: its constraint, its law, and how it came into this step.

use super::super::algebra::Rows;
use super::friction::rolling;
use super::rows::Constraint;
use super::state::{ContactLaw, Material};
use super::support::Pressure;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{IMPACT_SHARE, SLIP_FACTOR};

#[derive(Clone)]
pub struct Contact<L: Lanes> {
    pub constraint: Constraint<L>,
    pub law: ContactLaw<L>,
    /// The anchor's displacement as the step begins, as friction rows.
    pub anchor: V3<L>,
    /// It carried a load in the last step, and did not bounce.
    pub resting: L::Mask,
    /// It bounced in the last step, and in this one.
    pub rebounding: L::Mask,
    pub bounced: L::Mask,
    /// The thinner collider's least half-extent, and how deep the two overlap, m.
    pub thickness: L,
    pub overlap: L,
    /// The heavier body's mass over the other's. It is set only if both are free.
    pub mass_ratio: L,
    /// A corner is about to strike, in this contact and anywhere in its island.
    pub arrives: L::Mask,
    pub struck: L::Mask,
    /// These three are as in `CachedContact`.
    pub calm_time: L,
    pub steady: L::Mask,
    pub owed: L,
    pub held: Option<Held<L>>,
    /// Its load, and what its impulse has added to the kinetic energy, J. Set once the velocities are solved.
    pub load: L,
    pub work: L,
}

/// The share of the last step's impulse that acts before an impact: see solver/arrival.rs.
#[derive(Clone, Copy)]
pub struct Held<L> {
    pub whole: Rows<L>,
    pub share: L,
}

impl<L: Lanes> Held<L> {
    /// The part that falls within this step.
    #[inline(always)]
    pub fn impulse(&self) -> Rows<L> {
        self.whole * self.share.min(1.0)
    }
}

impl<L: Lanes> Contact<L> {
    pub fn blank(zero: L) -> Self {
        let no = zero.mask(false);
        Self {
            constraint: Constraint::blank(zero),
            law: ContactLaw::blank(Material::blank(zero)),
            anchor: V3::all(zero),
            resting: no,
            bounced: no,
            thickness: zero,
            rebounding: no,
            overlap: zero,
            mass_ratio: zero,
            arrives: no,
            struck: no,
            calm_time: zero,
            steady: no,
            owed: zero,
            held: None,
            load: zero,
            work: zero,
        }
    }

    #[inline(always)]
    pub fn loaded(&self) -> L::Mask {
        self.constraint.active & self.constraint.impulse.normal.x.gt(0.0)
    }

    /// The impulse on B, with the torques of rolling and spin friction.
    #[inline(always)]
    pub fn total(&self) -> Rows<L> {
        self.constraint.impulse + rolling::rows(self.law.resistance)
    }

    /// The same, with what is held.
    #[inline(always)]
    pub fn applied(&self) -> Rows<L> {
        let total = self.total();
        match &self.held {
            Some(held) => total.replace(held.share.gt(0.0), total + held.impulse()),
            None => total,
        }
    }

    /// How far this residual is from its law, as a speed: the fastest corner's overshoot, and under a
    /// load also the rise at the centre of pressure and any slip while it sticks.
    #[inline(always)]
    pub fn error(&self, residual: &Rows<L>) -> L {
        let (at, support) = (self.pressure(), &self.law.support);
        let rise = residual.normal.x + residual.normal.y * at.x + residual.normal.z * at.y;
        let slip = at.slip(residual.friction).length().keep(self.law.stuck);
        let mut error = rise.max(slip).keep(self.loaded());
        for corner in 0..support.corners {
            error = error.max(-residual.normal.dot(support.row(corner)));
        }
        error
    }

    /// The lanes in which one point bears the whole load.
    #[inline(always)]
    pub fn pivots(&self) -> L::Mask {
        self.loaded() & !self.law.bearing.on_face & !self.law.bearing.on_edge
    }

    /// The lanes in which this corner would strike within the step, at the speed that it has.
    #[inline(always)]
    pub fn closes(&self, corner: usize) -> L::Mask {
        let own = &self.constraint;
        let excess = (own.target.normal - own.start.normal).dot(self.law.support.row(corner));
        own.active & excess.gt(own.speed * IMPACT_SHARE)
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
