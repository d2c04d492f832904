//! One world's joints, in the form that the kernels take.

use super::joint_graph::Graph;
use super::start::BodyStart;
use super::tuning::HUGE;
use crate::scene::math::{self, IDENTITY, Quat, Vec3};
use crate::scene::{Joint, JointKind, Scene};

/// Each end carries a frame, and the two coincide at the start. Their z is the joint's axis.
pub struct JointStart {
    /// The frame's origin, from the parent's and the child's centre and in their axes. For the world it
    /// is from `Start::origin`.
    pub points: [Vec3; 2],
    /// From the frame's axes to each body's.
    pub frames: [Quat; 2],
    /// Turns a spin into a speed, m: the farthest that a free end reaches from the joint.
    pub length: f64,
    /// These two are `HUGE` where there is none.
    pub limits: [f64; 2],
    pub drive_limit: f64,
    /// The moments of inertia that each end has about this joint, beyond its own, at the least: it can
    /// turn only if it moves itself or the other end.
    pub levered: [Vec3; 2],
    /// The square of each end's arm, times the mass that it carries.
    pub swung: [f64; 2],
}

impl JointStart {
    /// All of a scene's.
    pub fn all(scene: &Scene, bodies: &[BodyStart], origin: Vec3) -> Vec<Self> {
        if scene.joints.is_empty() {
            return Vec::new();
        }
        let graph = Graph::new(&scene.joints, |body| bodies[body].inverse_mass > 0.0, bodies.len());
        let carried = graph.carried(scene.bodies.iter().map(|body| body.mass).collect());
        scene
            .joints
            .iter()
            .map(|joint| Self::new(joint, scene, (bodies, &carried), origin))
            .collect()
    }

    fn new(
        joint: &Joint,
        scene: &Scene,
        (bodies, carried): (&[BodyStart], &[f64]),
        origin: Vec3,
    ) -> Self {
        let (point, frame) = (math::sub(joint.point, origin), frame_along(joint));
        let ends = [joint.parent, Some(joint.child)];
        let back = |body: usize| math::inverse(math::normalized(scene.bodies[body].orientation));
        let arm = |body: usize| math::rotate(back(body), math::sub(point, bodies[body].position));
        let points = ends.map(|end| end.map_or(point, arm));
        let free =
            ends.map(|end| end.map(|body| &bodies[body]).filter(|own| own.inverse_mass > 0.0));
        let reach =
            |end: usize| free[end].map_or(0.0, |own| math::length(points[end]).max(own.radius));
        let length = reach(0).max(reach(1));
        let levered = [0, 1].map(|end| {
            let Some(own) = free[end].filter(|_| joint.kind != JointKind::Slide) else {
                return [0.0; 3];
            };
            let other = free[1 - end].map_or(0.0, |other| {
                other.inverse_mass + math::dot(other.inverse_moments, across(points[1 - end]))
            });
            math::scale(across(points[end]), 1.0 / (own.inverse_mass + other))
        });
        let [low, high] =
            joint.limits.unwrap_or([-HUGE, HUGE]).map(|limit| limit.clamp(-HUGE, HUGE));
        Self {
            points,
            frames: ends.map(|end| end.map_or(frame, |body| math::compose(back(body), frame))),
            length: if length > 0.0 { length } else { 1.0 },
            limits: [if joint.kind.has_axis() { low } else { -HUGE }, high],
            drive_limit: joint.drive.and_then(|drive| drive.limit).unwrap_or(HUGE).min(HUGE),
            levered,
            swung: [0, 1].map(|end| {
                ends[end].map_or(0.0, |body| carried[body] * math::dot(points[end], points[end]))
            }),
        }
    }
}

/// The squared distances of a point from the three axes.
fn across(point: Vec3) -> Vec3 {
    let [x, y, z] = point.map(|part| part * part);
    [y + z, x + z, x + y]
}

/// A rotation that takes z to the joint's axis.
fn frame_along(joint: &Joint) -> Quat {
    let Some([x, y, z]) = math::unit(joint.axis).filter(|_| joint.kind.has_axis()) else {
        return IDENTITY;
    };
    // The second form starts with half a turn about x, and so stays exact near −z.
    math::normalized(if z >= 0.0 { [1.0 + z, -y, x, 0.0] } else { [-y, 1.0 - z, 0.0, x] })
}
