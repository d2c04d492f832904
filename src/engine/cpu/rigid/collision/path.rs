//! The motion that is expected of a pair in this step. Time along it runs from 0 to 1.

use super::super::body::{Deltas, Dynamics, Pose};
use super::collider::{Collider, CollisionPair};
use super::manifold::Manifold;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Axes, Quaternion, V3};
use crate::engine::rigid::ShapeType;

/// The velocity with which a body is expected to move in this step. A free one repeats its last
/// change of velocity, so that it falls if it fell and stays up if it was carried. A change of more
/// than twice what the forces give was an impact, which does not repeat.
#[inline(always)]
pub fn expected_velocity<L: Lanes>(
    dynamics: &Dynamics<L>,
    deltas: &Deltas<L>,
    free: bool,
) -> V3<L> {
    let (forced, last) = (deltas.external.linear, deltas.motion.linear);
    let steady = last.dot(last).le(forced.dot(forced) * 4.0);
    dynamics.velocity.high + if free { last.keep(steady) } else { forced }
}

#[derive(Clone, Copy)]
pub struct Path<L> {
    /// Of B's centre against A's, at the present rate, m.
    pub travel: V3<L>,
    /// A's and B's rotation vectors, by their visible spins.
    pub turns: [V3<L>; 2],
}

impl<L: Lanes> Path<L> {
    #[inline(always)]
    pub fn of(pair: &CollisionPair<'_, L>) -> Self {
        let CollisionPair { a, b, step, .. } = *pair;
        Self {
            travel: (b.pose.velocity - a.pose.velocity) * step,
            turns: [visible_spin(a, a.pose.spin) * step, visible_spin(b, b.pose.spin) * step],
        }
    }

    /// Adds the blows that the bodies take in this step, where they drive the two together along
    /// `normal`. A pair that they part has dealt them, and met before they took effect.
    #[inline(always)]
    pub fn kicked(self, pair: &CollisionPair<'_, L>, normal: V3<L>) -> Self {
        let kick = (pair.b.pose.kick - pair.a.pose.kick) * pair.step;
        Self { travel: self.travel + kick.keep(kick.dot(normal).lt(0.0)), ..self }
    }

    /// A part's centre runs on an arc. For the pair that has turned to these `poses` at this `time`, gives
    /// its `between`, and the path with the rates that it has there.
    #[inline(always)]
    pub fn later(
        &self,
        pair: &CollisionPair<'_, L>,
        [a, b]: &[Pose<L>; 2],
        time: L,
    ) -> (V3<L>, Self) {
        let (mut between, mut path) = (pair.between + self.travel * time, *self);
        if let (Some(before), Some(of_a), Some(of_b)) = (pair.arms(), a.arm, b.arm) {
            let (moved_a, moved_b) = (of_a - before[0], of_b - before[1]);
            let tangent = (b.spin.cross(before[1]) - a.spin.cross(before[0])) * (pair.step * time);
            between += moved_b - moved_a - tangent;
            path.travel += (b.spin.cross(moved_b) - a.spin.cross(moved_a)) * pair.step;
        }
        (between, path)
    }

    /// By how much the whole path closes each gap of a manifold, at the present rate:
    /// −n·(travel + turn_B × p − turn_A × (between + p)).
    #[inline(always)]
    pub fn closing(&self, manifold: &Manifold<L>, between: V3<L>) -> [L; 4] {
        let ([a, b], normal) = (self.turns, manifold.normal);
        let (at_centre, lever) = (normal.dot(a.cross(between) - self.travel), normal.cross(b - a));
        let mut closing = [at_centre; 4];
        for (closing, &point) in closing.iter_mut().zip(&manifold.points) {
            *closing -= lever.dot(point);
        }
        closing
    }

    /// A contact is linear in the velocities, but the side of a turning paddle sweeps further than its
    /// tangent. This is how much of that overlap is deep, where the `rest` of the step is to come and
    /// the contact will `push` the smaller body on to `end`. With the normal turned to n′, it is the linear
    /// gap less the true one: ((n − n′)·end + (turn × n)·between) / (n·n′).
    #[inline(always)]
    pub fn sag(&self, pair: &CollisionPair<'_, L>, normal: V3<L>, [rest, push]: [L; 2]) -> L {
        let (a, b) = (pair.a, pair.b);
        let larger_b = b.span().gt(a.span()) & push.mask(a.shape.kind != ShapeType::Plane);
        let sweeps = (larger_b & b.has_side(normal)) | (!larger_b & a.has_side(normal));
        let turn = self.turns[0].replace(larger_b, self.turns[1]) * rest;
        let later = rotation(turn).out(normal);
        let end = pair.between + self.travel * rest + normal * push;
        let mut depth =
            (normal - later).dot(end) + turn.cross(normal).dot(pair.between) - pair.deep;
        if let Some([of_a, of_b]) = pair.arms() {
            let seconds = pair.step * rest;
            depth -=
                later.dot(bend(b.pose.spin * seconds, of_b) - bend(a.pose.spin * seconds, of_a));
        }
        // Beyond 60 degrees a push along the normal hardly helps.
        (depth.max(0.0) / normal.dot(later).max(0.5)).keep(sweeps)
    }

    /// The furthest that the turns can move any points of the pair together along `normal`.
    #[inline(always)]
    pub fn swing(&self, pair: &CollisionPair<'_, L>, normal: V3<L>) -> L {
        let (mut arm_a, arm_b) = (pair.a.shape.radius, pair.b.shape.radius);
        if pair.a.shape.kind == ShapeType::Plane {
            arm_a = pair.between.length() + arm_b;
        }
        let mut swing = self.turns[0].cross(normal).length() * arm_a
            + self.turns[1].cross(normal).length() * arm_b;
        if let Some([of_a, of_b]) = pair.arms() {
            let (a, b) = (pair.a.pose.spin * pair.step, pair.b.pose.spin * pair.step);
            swing += (a.cross(a.cross(of_a)).length() + b.cross(b.cross(of_b)).length()) * 0.5;
        }
        swing
    }
}

/// How far this `turn` takes the end of an `arm` from its tangent.
#[inline(always)]
fn bend<L: Lanes>(turn: V3<L>, arm: V3<L>) -> V3<L> {
    rotation(turn).out(arm) - arm - turn.cross(arm)
}

/// A spin without the part that leaves the shape where it is.
#[inline(always)]
pub fn visible_spin<L: Lanes>(Collider { shape, pose, .. }: Collider<'_, L>, spin: V3<L>) -> V3<L> {
    match shape.kind {
        ShapeType::Sphere => spin.zero(),
        ShapeType::Cylinder | ShapeType::Capsule => spin - pose.axes.z * pose.axes.z.dot(spin),
        _ => spin,
    }
}

/// The pose with the axes and the arm that it has after `seconds` of its spin.
#[inline(always)]
pub fn turned<L: Lanes>(Collider { shape, pose, .. }: Collider<'_, L>, seconds: L) -> Pose<L> {
    if shape.kind == ShapeType::Sphere && pose.arm.is_none() {
        return *pose;
    }
    let (turn, Axes { x, y, z }) = (rotation(pose.spin * seconds), pose.axes);
    let mut pose = *pose;
    if shape.kind != ShapeType::Sphere {
        pose.axes = Axes { x: turn.out(x), y: turn.out(y), z: turn.out(z) };
    }
    if let Some(arm) = &mut pose.arm {
        *arm = turn.out(*arm);
    }
    pose
}

/// Of a rotation vector. Its quaternion is (1, tan x) for half the angle x, and tan(x)/x has a Padé form.
#[inline(always)]
pub fn rotation<L: Lanes>(turn: V3<L>) -> Axes<L> {
    let half = turn * turn.x.splat(0.5);
    let x2 = half.dot(half).min(2.25);
    let v = half * (((x2 - 105.0) * x2 + 945.0) / ((x2 * 15.0 - 420.0) * x2 + 945.0));
    let w = (v.dot(v) + 1.0).sqrt().recip();
    Quaternion { w, v: v * w }.axes()
}
