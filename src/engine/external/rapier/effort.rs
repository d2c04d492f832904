use rapier3d::prelude::{GenericJoint, JointAxesMask, PhysicsWorld, RigidBodyHandle, Vector};

/// Adds a force along a slide, or a torque about a hinge, to its second body, and the reaction to
/// its first. Rapier's joints have no such input of their own.
pub fn add_effort(
    world: &mut PhysicsWorld,
    bodies: [RigidBodyHandle; 2],
    joint: &GenericJoint,
    effort: f32,
) {
    let frame = world.bodies[bodies[1]].position() * joint.local_frame2;
    for (handle, sign) in bodies.into_iter().zip([-1.0, 1.0]) {
        let (body, along) = (&mut world.bodies[handle], frame.rotation * Vector::X * sign * effort);
        if joint.locked_axes.contains(JointAxesMask::LIN_X) {
            body.add_torque(along, false);
        } else {
            body.add_force_at_point(along, frame.translation, false);
        }
    }
}
