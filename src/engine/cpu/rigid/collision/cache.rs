//! The contact cache: what a contact hands to the next step. It is in world axes, so that it
//! outlives any change of the contact's corners.

use super::super::algebra::Twist;
use crate::engine::cpu::lanes::{Lanes, by_lane};
use crate::engine::cpu::vector::V3;

#[derive(Clone, Copy)]
pub struct CachedContact<L: Lanes> {
    pub hint: Hint<L>,
    pub sliding: L::Mask,
    pub bounced: L::Mask,
    /// Its whole face bore the load.
    pub on_face: L::Mask,
    /// One point bore it, and ended the step with this velocity along the two tangents and the normal.
    pub pivoted: L::Mask,
    pub pivot_velocity: V3<L>,
    /// For how long its bodies have moved against each other by less than a step of their forces adds, s.
    pub calm_time: L,
    /// Nothing arrived in its island, so its impulse holds no impact.
    pub steady: L::Mask,
    /// The share of that impulse that the next step has to hold.
    pub owed: L,
    pub anchor: Anchor<L>,
    /// The impulse on B, about the centre of B or, if that is fixed, of A.
    pub wrench: Twist<L>,
    /// These two are as in `ContactLaw`.
    pub resistance: V3<L>,
    pub points: [V3<L>; 4],
}

by_lane!(CachedContact: hint, sliding, bounced, on_face, pivoted, pivot_velocity, calm_time, steady, owed, anchor, wrench, resistance, points);

/// The part that the narrow phase reads.
#[derive(Clone, Copy)]
pub struct Hint<L: Lanes> {
    pub loaded: L::Mask,
    /// From the centre of B's body; zero or stale unless it was loaded.
    pub pressure_centre: V3<L>,
}

by_lane!(Hint: loaded, pressure_centre);

/// How far a contact has slipped while it should have stuck.
#[derive(Clone, Copy)]
pub struct Anchor<L: Lanes> {
    /// Further slip counts too.
    pub holds: L::Mask,
    /// B against A, m, and about the normal, rad.
    pub shift: V3<L>,
    pub twist: L,
}

by_lane!(Anchor: holds, shift, twist);

impl<L: Lanes> Hint<L> {
    #[inline(always)]
    pub fn blank(zero: L) -> Self {
        Self { loaded: zero.mask(false), pressure_centre: V3::all(zero) }
    }
}

impl<L: Lanes> CachedContact<L> {
    /// For a pair that did not touch in the last step.
    #[inline(always)]
    pub fn blank(zero: L) -> Self {
        let (no, none) = (zero.mask(false), V3::all(zero));
        Self {
            hint: Hint::blank(zero),
            sliding: no,
            bounced: no,
            on_face: no,
            pivoted: no,
            pivot_velocity: none,
            calm_time: zero,
            steady: no,
            owed: zero,
            anchor: Anchor { holds: no, shift: none, twist: zero },
            wrench: Twist::all(zero),
            resistance: none,
            points: [none; 4],
        }
    }
}
