//! The numbers of the articulated-body algorithm, whose symbols `articulated.rs` explains, and their sums on a body.

use super::super::algebra::{Symmetric, Twist};
use super::spatial::Inertia;
use super::state::{Joint, Mechanism, Member};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::MechanismModel;
use crate::engine::rigid::tuning::INERTIA_ULPS;

/// A joint with all that hangs on it. Its motions and impulses are the outer body's, whichever end that is.
#[derive(Clone, Copy)]
pub struct Branch<L> {
    /// I, U, D, h and c·h.
    pub inertia: Inertia<L>,
    pub along: Twist<L>,
    pub pivot: L,
    pub firmness: L,
    pub give: L,
    /// b, I·b + p, x₀ and the Δλ that goes with it.
    pub shift: Twist<L>,
    pub bias: Twist<L>,
    pub slip: L,
    pub step: L,
}

impl<L: Lanes> Branch<L> {
    pub fn new(zero: L) -> Self {
        let ([along, shift, bias], none) = ([Twist::all(zero); 3], V3::all(zero));
        let inertia = Inertia::rigid(zero, &Symmetric::diagonal(none), none);
        let [pivot, firmness, give, slip, step] = [zero; 5];
        Self { inertia, along, pivot, firmness, give, shift, bias, slip, step }
    }
}

/// What a body feels of the branches on some of its joints, at `arm` from its centre.
pub struct Fork<'a, L: Lanes> {
    pub member: &'a Member<L>,
    links: &'a [[usize; 2]],
    arm: V3<L>,
    joints: &'a [Joint<L>],
    branches: &'a [Branch<L>],
}

impl<L: Lanes> Fork<'_, L> {
    /// I. The branches' parts are differences, and are padded so that rounding cannot make them negative.
    #[inline(always)]
    pub fn inertia(&self) -> Inertia<L> {
        let mut sum = Inertia::rigid(self.member.mass, &self.member.tensor, self.arm);
        for &[joint, end] in self.links {
            let (own, offset) =
                (&self.branches[joint], self.joints[joint].frame.arms[end] - self.arm);
            sum = sum.plus(&own.inertia.plus_outer(&own.along, -own.give).acting_at(offset));
        }
        if self.links.is_empty() { sum } else { sum.padded(INERTIA_ULPS * L::EPSILON) }
    }

    /// −p, for a body whose velocity has changed by this much less the common `drift`.
    #[inline(always)]
    pub fn momentum(&self, change: &Twist<L>, drift: V3<L>) -> Twist<L> {
        let (linear, angular) =
            ((change.linear - drift) * self.member.mass, self.member.tensor.mul(change.angular));
        let mut sum = Twist { linear, angular: angular - self.arm.cross(linear) };
        for &[joint, end] in self.links {
            let (own, offset) =
                (&self.branches[joint], self.joints[joint].frame.arms[end] - self.arm);
            sum = sum - (own.bias + own.along * own.slip).acting_at(offset);
        }
        sum
    }
}

impl<L: Lanes> Mechanism<L> {
    /// Of a member with its joints before this one, at that joint. For the root `joint` is past the last.
    #[inline(always)]
    pub(super) fn fork<'a>(
        &'a self,
        model: &'a MechanismModel,
        member: usize,
        joint: usize,
    ) -> Fork<'a, L> {
        let (mut links, mut arm) = (&model.members[member].joints[..], V3::all(self.turn.zero()));
        while let Some((&[last, end], earlier)) = links.split_last().filter(|own| own.0[0] >= joint)
        {
            (links, arm) = (earlier, self.joints[last].frame.arms[end]);
        }
        Fork {
            member: &self.members[member],
            links,
            arm,
            joints: &self.joints,
            branches: &self.branches,
        }
    }
}
