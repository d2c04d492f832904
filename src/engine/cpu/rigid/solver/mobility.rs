//! The 6×6 inverse mass W of a body, with other bodies and their contacts folded into it.

use super::super::algebra::{Block, Rows, Symmetric, Twist};
use super::super::body::InverseMass;
use super::super::constraint::ContactFrame;
use crate::engine::cpu::lanes::{Lanes, by_lane};
use crate::engine::cpu::vector::{Axes, V3, v3};

#[derive(Clone, Copy)]
pub struct Mobility<L> {
    pub linear: Symmetric<L>,
    /// Each column is the velocity that a unit moment gives.
    pub mixed: Axes<L>,
    pub angular: Symmetric<L>,
}

by_lane!(Mobility: linear, mixed, angular);

impl<L: Lanes> Mobility<L> {
    #[inline(always)]
    pub fn of(body: &InverseMass<L>) -> Self {
        let none = body.linear.zero();
        Self {
            linear: Symmetric::diagonal(body.linear),
            mixed: Axes { x: none, y: none, z: none },
            angular: body.angular,
        }
    }

    /// W·p, for an impulse p about the centre of mass.
    #[inline(always)]
    pub fn response(&self, impulse: &Twist<L>) -> Twist<L> {
        let shifted = Twist {
            linear: self.linear.mul(impulse.linear),
            angular: self.mixed.local(impulse.linear),
        };
        shifted + self.turned(impulse.angular)
    }

    /// The lanes in which something has been folded into this body.
    #[inline(always)]
    pub fn is_stiffer(&self, body: &InverseMass<L>) -> L::Mask {
        let linear = body.linear - self.linear.diagonal_of();
        let angular = body.angular.diagonal_of() - self.angular.diagonal_of();
        (linear.dot(linear) + angular.dot(angular)).gt(0.0)
    }

    #[inline(always)]
    fn turned(&self, moment: V3<L>) -> Twist<L> {
        Twist { linear: self.mixed.out(moment), angular: self.angular.mul(moment) }
    }

    #[inline(always)]
    fn pushed(&self, direction: V3<L>, arm: V3<L>) -> Twist<L> {
        let shifted =
            Twist { linear: self.linear.mul(direction), angular: self.mixed.local(direction) };
        shifted + self.turned(arm.cross(direction))
    }

    /// Adds J·W·Jᵀ to `k`, and writes the columns of J·W to `seen`.
    #[inline(always)]
    pub fn project(
        &self,
        frame: &ContactFrame<L>,
        arm: V3<L>,
        k: &mut Block<L>,
        seen: &mut [Rows<L>; 6],
    ) {
        let ContactFrame { normal, x, y, .. } = *frame;
        let load = column(frame, arm, self.pushed(normal, arm), seen, 0).normal;
        let pitch = column(frame, arm, self.turned(-y), seen, 1).normal;
        let roll = column(frame, arm, self.turned(x), seen, 2).normal;
        k.normal = k.normal.plus(&Symmetric::of_columns(load, pitch, roll));
        let along = column(frame, arm, self.pushed(x, arm), seen, 3);
        let across = column(frame, arm, self.pushed(y, arm), seen, 4);
        let twist = column(frame, arm, self.turned(normal), seen, 5);
        k.coupling.x += along.normal;
        k.coupling.y += across.normal;
        k.coupling.z += twist.normal;
        k.friction = k.friction.plus(&Symmetric::of_columns(
            along.friction,
            across.friction,
            twist.friction,
        ));
    }

    /// W ← W − `seen`ᵀ·`gain`, in these lanes.
    #[inline(always)]
    pub fn stiffen(&mut self, seen: &[Rows<L>; 6], gain: &[Rows<L>; 6], lanes: L::Mask) {
        for (block, first) in [(&mut self.linear, 0), (&mut self.angular, 3)] {
            let old = *block;
            let (s, g) = (&seen[first..first + 3], &gain[first..first + 3]);
            let less = Symmetric {
                xx: old.xx - s[0].dot(&g[0]),
                xy: old.xy - s[0].dot(&g[1]),
                xz: old.xz - s[0].dot(&g[2]),
                yy: old.yy - s[1].dot(&g[1]),
                yz: old.yz - s[1].dot(&g[2]),
                zz: old.zz - s[2].dot(&g[2]),
            };
            *block = old.replace(lanes, &less);
        }
        let Axes { x, y, z } = &mut self.mixed;
        for (column, gain) in [x, y, z].into_iter().zip(&gain[3..]) {
            let less = v3(seen[0].dot(gain), seen[1].dot(gain), seen[2].dot(gain));
            let old = *column;
            *column = old.replace(lanes, old - less);
        }
    }
}

/// `answer` is the body's change of velocity under a unit impulse in one `row`. Stores it as that row
/// of J·W, and gives the matching column of J·W·Jᵀ.
#[inline(always)]
fn column<L: Lanes>(
    frame: &ContactFrame<L>,
    arm: V3<L>,
    answer: Twist<L>,
    seen: &mut [Rows<L>; 6],
    row: usize,
) -> Rows<L> {
    for (seen, part) in seen.iter_mut().zip(answer.array()) {
        let Rows { normal: n, friction: f } = seen;
        *[&mut n.x, &mut n.y, &mut n.z, &mut f.x, &mut f.y, &mut f.z][row] = part;
    }
    frame.rows(&answer.at(arm))
}
