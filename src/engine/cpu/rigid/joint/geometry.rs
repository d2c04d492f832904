//! Where a joint's two frames are, and how they move against each other.

use std::f64::consts::TAU;

use super::super::algebra::Twist;
use super::super::body::Body;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Axes, Compensated, Quaternion, V3, v3};
use crate::engine::rigid::tuning::TINY;
use crate::scene::JointKind;

/// What a joint is to its two ends, as in `JointStart`.
#[derive(Clone, Copy)]
pub struct Mounts<L> {
    pub points: [Compensated<L>; 2],
    pub frames: [Quaternion<L>; 2],
}

/// One number for each row of a block.
pub type Six<L> = [L; 6];

/// A joint's Jacobian J, in the form of its axes and lever arms.
#[derive(Clone, Copy)]
pub struct JointFrame<L> {
    /// Of the rows: the parent's frame, or for a ball the child's, in which its armature is constant.
    pub axes: Axes<L>,
    /// From each centre to where the force acts: its own frame, or for a slide the child's.
    pub arms: [V3<L>; 2],
}

#[derive(Clone, Copy)]
pub struct Geometry<L> {
    pub frame: JointFrame<L>,
    /// The child's frame from the parent's, in the rows' axes, and as a rotation with w ≥ 0.
    pub offset: V3<L>,
    pub relative: Quaternion<L>,
}

impl<L: Lanes> JointFrame<L> {
    /// The child's motion against the parent's, at the joint. `twist` gives that of each of these members.
    #[inline(always)]
    pub fn relative(
        &self,
        ends: [Option<usize>; 2],
        twist: impl Fn(usize) -> Twist<L>,
    ) -> Twist<L> {
        let motion = twist(ends[1].expect("a joint's child is a body")).at(self.arms[1]);
        match ends[0] {
            Some(parent) => motion - twist(parent).at(self.arms[0]),
            None => motion,
        }
    }

    /// The rows of a velocity and a spin at the joint.
    #[inline(always)]
    pub fn rows(&self, kind: JointKind, motion: &Twist<L>) -> Six<L> {
        in_row_order(
            kind,
            Twist {
                linear: self.axes.local(motion.linear),
                angular: self.axes.local(motion.angular),
            },
        )
    }

    /// The inverse of [`Self::rows`]: the impulse on the child, and its moment about the joint.
    #[inline(always)]
    pub fn wrench(&self, kind: JointKind, [a, b, c, d, e, f]: Six<L>) -> Twist<L> {
        let (first, last) = (self.axes.out(v3(a, b, c)), self.axes.out(v3(d, e, f)));
        if kind == JointKind::Slide {
            Twist { linear: last, angular: first }
        } else {
            Twist { linear: first, angular: last }
        }
    }
}

impl<L: Lanes> Geometry<L> {
    /// A parent that is the world is `None`.
    #[inline(always)]
    pub fn of(
        kind: JointKind,
        mounts: &Mounts<L>,
        parent: Option<&Body<L>>,
        child: &Body<L>,
    ) -> Self {
        let (arm, frame) = (
            child.pose.axes.out(mounts.points[1].high),
            child.orientation.compose(mounts.frames[1]),
        );
        let (mut parent_arm, parent_frame, between) = match parent {
            Some(own) => (
                own.pose.axes.out(mounts.points[0].high),
                own.orientation.compose(mounts.frames[0]),
                child.pose.position.minus(&own.pose.position),
            ),
            None => (arm.zero(), mounts.frames[0], child.pose.position.minus(&mounts.points[0])),
        };
        let offset = between + arm - parent_arm;
        if kind == JointKind::Slide {
            parent_arm += offset;
        }
        let axes = if kind == JointKind::Ball { frame } else { parent_frame }.axes();
        let relative = between_turns(parent_frame, frame);
        Self {
            frame: JointFrame { axes, arms: [parent_arm, arm] },
            offset: axes.local(offset),
            relative,
        }
    }

    /// The axis about which a ball has turned, in its rows' axes.
    #[inline(always)]
    pub fn turn_axis(&self) -> V3<L> {
        self.relative.v.direction_or(Axes::identity(self.offset.x).z)
    }

    /// How far it has come apart in each row that it holds, to first order in any tilt.
    #[inline(always)]
    pub fn gaps(&self, kind: JointKind) -> Six<L> {
        let Quaternion { w, v } = self.relative;
        // For a hinge this is the cross product of its two axes, whatever its angle.
        let tilt = if kind == JointKind::Hinge {
            v3(w * v.x - v.y * v.z, w * v.y + v.x * v.z, v.z)
        } else {
            v
        };
        in_row_order(kind, Twist { linear: self.offset, angular: tilt + tilt })
    }

    /// q. A hinge has made the number of turns that brings it nearest to the `expected` one.
    #[inline(always)]
    pub fn coordinate(&self, kind: JointKind, expected: L) -> L {
        let Quaternion { w, v } = self.relative;
        match kind {
            JointKind::Slide => self.offset.z,
            JointKind::Ball => angle(w, v.length()),
            JointKind::Hinge => {
                let within = angle(w, v.z);
                // Adding so large a number rounds to a whole one.
                let whole = 1.5 / L::EPSILON;
                within + (((expected - within) * (1.0 / TAU) + whole) - whole) * TAU
            }
            _ => w.zero(),
        }
    }
}

/// The rotation from one orientation to another, in the first one's axes, with w ≥ 0.
#[inline(always)]
pub fn between_turns<L: Lanes>(from: Quaternion<L>, to: Quaternion<L>) -> Quaternion<L> {
    let Quaternion { w, v } = Quaternion { w: from.w, v: -from.v }.compose(to);
    Quaternion { w: w.abs(), v: v * w.sign() }
}

/// 2·atan2(`sine`, `cosine`) for a cosine that is not negative. The angle is halved three times, and
/// then taken from the arc tangent's series, so that it has the same bits on every machine.
#[inline(always)]
pub fn angle<L: Lanes>(mut cosine: L, sine: L) -> L {
    for _ in 0..3 {
        cosine += (cosine * cosine + sine * sine).sqrt();
    }
    let tangent = sine / cosine.max(TINY);
    let (terms, mut sum) = (if L::EPSILON > 1e-10 { 6 } else { 12 }, sine.zero());
    for term in (0..terms).rev() {
        sum = -sum * (tangent * tangent) + 1.0 / f64::from(2 * term + 1);
    }
    tangent * sum * 16.0
}

/// The free rows come last.
#[inline(always)]
pub fn in_row_order<L: Lanes>(kind: JointKind, Twist { linear, angular }: Twist<L>) -> Six<L> {
    let (first, last) =
        if kind == JointKind::Slide { (angular, linear) } else { (linear, angular) };
    [first.x, first.y, first.z, last.x, last.y, last.z]
}
