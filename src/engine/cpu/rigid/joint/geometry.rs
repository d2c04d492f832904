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

#[derive(Clone, Copy)]
pub struct Geometry<L> {
    /// Of the rows: the parent's frame, or for a ball the child's, in which its armature is constant.
    pub axes: Axes<L>,
    /// From each centre to where the force acts: its own frame, or for a slide the child's.
    pub arms: [V3<L>; 2],
    /// The child's frame from the parent's, in the rows' axes, and as a rotation with w ≥ 0.
    pub offset: V3<L>,
    pub relative: Quaternion<L>,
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
        Self { axes, arms: [parent_arm, arm], offset: axes.local(offset), relative }
    }

    /// The child's motion against the parent's, in the rows' axes.
    #[inline(always)]
    pub fn rates(&self, parent: Option<&Body<L>>, child: &Body<L>) -> Twist<L> {
        let mut motion = child.dynamics.twist().at(self.arms[1]);
        if let Some(own) = parent {
            motion = motion - own.dynamics.twist().at(self.arms[0]);
        }
        Twist { linear: self.axes.local(motion.linear), angular: self.axes.local(motion.angular) }
    }

    /// One end's entries of the Jacobian, for the linear and for the angular rows.
    #[inline(always)]
    pub fn jacobian(&self, end: usize) -> [[Twist<L>; 3]; 2] {
        let Axes { x, y, z } = self.axes;
        let mut rows = [[Twist::all(x.x.zero()); 3]; 2];
        for (row, axis) in [x, y, z].into_iter().enumerate() {
            let axis = if end == 0 { -axis } else { axis };
            rows[0][row] = Twist { linear: axis, angular: self.arms[end].cross(axis) };
            rows[1][row].angular = axis;
        }
        rows
    }

    /// How far it has come apart in each row that it holds, to first order in any tilt.
    #[inline(always)]
    pub fn gaps(&self, kind: JointKind) -> Twist<L> {
        let Quaternion { w, v } = self.relative;
        // For a hinge this is the cross product of its two axes, whatever its angle.
        let tilt = if kind == JointKind::Hinge {
            v3(w * v.x - v.y * v.z, w * v.y + v.x * v.z, v.z)
        } else {
            v
        };
        Twist { linear: self.offset, angular: tilt + tilt }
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

/// A joint's linear and angular parts in the order of its rows: the free ones come last.
#[inline(always)]
pub fn in_row_order<T: Copy>(kind: JointKind, [linear, angular]: [[T; 3]; 2]) -> [T; 6] {
    let [[a, b, c], [d, e, f]] =
        if kind == JointKind::Slide { [angular, linear] } else { [linear, angular] };
    [a, b, c, d, e, f]
}

/// The same for a motion.
#[inline(always)]
pub fn rows_of<L: Lanes>(kind: JointKind, Twist { linear, angular }: Twist<L>) -> [L; 6] {
    in_row_order(kind, [[linear.x, linear.y, linear.z], [angular.x, angular.y, angular.z]])
}
