//! Rapier's impulse joints, which are constraints between free-moving bodies.

use std::f64::consts::TAU;

use rapier3d::prelude::*;

use super::joints::{Held, free_axis, set_drive};
use crate::scene::{Drive, Joint, JointKind};

/// Adds a joint, and returns the one that holds its drive. An axis has a single motor, so friction,
/// the spring with its damper, and the drive each get a further joint that locks nothing.
pub(super) fn add(
    physics: &mut PhysicsWorld,
    held: &Held,
    joint: &Joint,
) -> Result<Option<ImpulseJointHandle>, String> {
    let spans_a_turn = joint.limits.is_some_and(|[lower, upper]| upper - lower >= TAU);
    let lacking = [
        (joint.armature != 0.0, "armature"),
        (joint.kind == JointKind::Hinge && spans_a_turn, "limits a turn or more apart"),
    ];
    if let Some((_, what)) = lacking.into_iter().find(|lack| lack.0) {
        return Err(format!("`{}` is an impulse joint, and Rapier's have no {what}", joint.name));
    }
    let [first, second] = held.bodies;
    physics.insert_impulse_joint(first, second, held.data);
    let axes = match joint.kind {
        JointKind::Ball => vec![JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ],
        kind => vec![free_axis(kind)],
    };
    let mut add_motor = |set: &dyn Fn(&mut GenericJoint, JointAxis)| {
        let GenericJoint { local_frame1, local_frame2, .. } = held.data;
        let mut data = GenericJoint { local_frame1, local_frame2, ..GenericJoint::default() };
        axes.iter().for_each(|&axis| set(&mut data, axis));
        (!data.motor_axes.is_empty()).then(|| physics.insert_impulse_joint(first, second, data))
    };
    if joint.friction > 0.0 {
        // With no gains, a motor holds its velocity up to its greatest force.
        add_motor(&|data, axis| {
            data.set_motor_velocity(axis, 0.0, 0.0)
                .set_motor_max_force(axis, joint.friction as f32);
        });
    }
    let Joint { rest: position, stiffness, damping, .. } = *joint;
    let spring = Drive { position, stiffness, damping, ..Drive::default() };
    add_motor(&|data, axis| set_drive(data, axis, spring));
    Ok(add_motor(&|data, axis| set_drive(data, axis, joint.drive.unwrap_or_default())))
}
