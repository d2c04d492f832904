//! Where a part sits on its body, and the pose that this gives it.
//!
//! The narrow phase measures from each collider's own centre, so it sees a part as it would a body. Only
//! the look ahead, whose path bends, and the constraint, whose arms reach on to the body, read `Pose::arm`.

use super::super::body::{Body, Pose};
use super::super::simd::Fill;
use super::collider::Shape;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{Axes, Compensated, V3};
use crate::engine::rigid::Model;
use crate::engine::rigid::tuning::REACH_SHARE;

/// A collider's centre and axes, in its body's.
#[derive(Clone, Copy)]
pub struct Mount<L> {
    pub offset: Compensated<L>,
    pub axes: Axes<L>,
}

impl<L: Lanes> Mount<L> {
    /// One for each collider, or none if no body has parts.
    pub fn all(fill: &Fill<'_, L>, model: &Model) -> Vec<Self> {
        let mount = |at: usize| {
            let axis = |axis: usize| fill.vector(&|_, start| start.colliders[at].axes[axis]);
            Self {
                offset: fill.precise(&|_, start| start.colliders[at].offset),
                axes: Axes { x: axis(0), y: axis(1), z: axis(2) },
            }
        };
        (0..model.colliders.len()).filter(|_| model.has_parts).map(mount).collect()
    }

    /// With the body's axes R: arm = R·offset, x = x_body + arm and v = v_body + ω × arm.
    #[inline(always)]
    pub fn pose(&self, body: &Body<L>, shape: &Shape<L>) -> Pose<L> {
        let (pose, Axes { x, y, z }) = (&body.pose, self.axes);
        let arm = pose.axes.out(self.offset.high);
        // The low parts are added last, or the arm would round them away.
        let mut position = Compensated { high: pose.position.high, low: arm.zero() };
        position.add(arm);
        position.low += pose.position.low + pose.axes.out(self.offset.low);
        // A fixed body that does not turn moves alike about any centre, and the nearest rounds least.
        let spin = pose.spin.abs() + body.dynamics.spin.high.abs();
        let arm = arm.keep(spin.dot(spin).gt(0.0) | spin.x.mask(body.free));
        Pose {
            position,
            axes: Axes { x: pose.axes.out(x), y: pose.axes.out(y), z: pose.axes.out(z) },
            velocity: pose.velocity + pose.spin.cross(arm),
            reach: pose.reach - (body.radius - arm.length() - shape.radius) * REACH_SHARE,
            arm: Some(arm),
            ..*pose
        }
    }
}

/// Gives each collider its pose in this step.
#[inline(never)]
pub fn place<L: Lanes>(
    poses: &mut Vec<Pose<L>>,
    bodies: &[Body<L>],
    (mounts, shapes): (&[Mount<L>], &[Shape<L>]),
    model: &Model,
) {
    kernel!(bodies[0].radius, {
        for ((collider, mount), shape) in model.colliders.iter().zip(mounts).zip(shapes) {
            let body = &bodies[collider.body];
            poses.push(match collider.part {
                Some(_) => mount.pose(body, shape),
                None => Pose { arm: Some(V3::all(body.radius.zero())), ..body.pose },
            });
        }
    });
}

/// The pose of each collider in this step.
#[derive(Clone, Copy)]
pub struct Poses<'a, L: Lanes> {
    pub bodies: &'a [Body<L>],
    /// From [`place`]. It is empty if no body has parts, and each collider is then the body of its index.
    pub placed: &'a [Pose<L>],
}

impl<'a, L: Lanes> Poses<'a, L> {
    #[inline(always)]
    pub fn get(self, collider: usize) -> &'a Pose<L> {
        if self.placed.is_empty() { &self.bodies[collider].pose } else { &self.placed[collider] }
    }
}
