//! Rapier's multibodies, which are trees in joint coordinates.

use rapier3d::dynamics::MultibodyDofCoupling;
use rapier3d::prelude::*;

use super::joints::{Held, free_axis, set_drive};
use crate::scene::{Joint, JointKind};

const IN_A_MULTIBODY: &str = "the body was just made a link";

pub(super) fn link(
    physics: &PhysicsWorld,
    body: RigidBodyHandle,
) -> Option<(&Multibody, &MultibodyLink)> {
    let id = physics.multibody_joints.rigid_body_link(body)?;
    let multibody = physics.multibody_joints.get_multibody(id.multibody)?;
    Some((multibody, multibody.link(id.id)?))
}

pub(super) fn link_mut(
    physics: &mut PhysicsWorld,
    body: RigidBodyHandle,
) -> Option<&mut MultibodyLink> {
    let (multibody, id) = holding(&mut physics.multibody_joints, body)?;
    multibody.link_mut(id)
}

fn holding(set: &mut MultibodyJointSet, body: RigidBodyHandle) -> Option<(&mut Multibody, usize)> {
    let id = *set.rigid_body_link(body)?;
    Some((set.get_multibody_mut_internal(id.multibody)?, id.id))
}

/// A body's velocity and spin. Rapier leaves in a link's body those of the last substep's start.
pub(super) fn velocities(physics: &PhysicsWorld, body: RigidBodyHandle) -> [Vector; 2] {
    let own = &physics.bodies[body];
    let Some((multibody, link)) = link(physics, body) else { return [own.linvel(), own.angvel()] };
    let both = multibody.body_jacobian(link.link_id()) * multibody.generalized_velocity();
    [0, 3].map(|first| Vector::from_slice(&both.as_slice()[first..]))
}

/// Makes links of the joints in `order`, each of which follows the one that carries it.
pub(super) fn add(
    physics: &mut PhysicsWorld,
    joints: &[Joint],
    held: &[Held],
    order: &[usize],
) -> Result<(), String> {
    let mut roots = Vec::new();
    for &index in order {
        let (Held { bodies: [inner, outer], mut data, .. }, joint) = (held[index], &joints[index]);
        if link(physics, inner).is_none() {
            roots.push(inner);
        }
        set_drive(&mut data, free_axis(joint.kind), joint.drive.unwrap_or_default());
        physics.insert_multibody_joint(inner, outer, data);
    }
    let PhysicsWorld { multibody_joints: set, bodies, .. } = physics;
    for root in roots {
        let (multibody, _) = holding(set, root).expect(IN_A_MULTIBODY);
        // This also drops the six coordinates of a root that is fixed.
        multibody.forward_kinematics(bodies, true);
        multibody.update_rigid_bodies(bodies, true);
        // Every angular coordinate comes damped.
        multibody.damping_mut().fill(0.0);
        if bodies[root].is_dynamic() {
            let rates = [bodies[root].linvel(), bodies[root].angvel()].map(|own| own.to_array());
            multibody
                .generalized_velocity_mut()
                .rows_mut(0, 6)
                .copy_from_slice(rates.as_flattened());
        }
    }
    for &index in order {
        let (multibody, id) = holding(set, held[index].bodies[1]).expect(IN_A_MULTIBODY);
        let joint = &joints[index];
        let link = multibody.link_mut(id).expect(IN_A_MULTIBODY);
        link.joint.set_spring(
            free_axis(joint.kind) as usize,
            joint.stiffness as f32,
            joint.rest as f32,
        );
        for (dof, rate) in (link.assembly_id()..).zip(rates(bodies, &held[index], joint.kind)) {
            multibody.generalized_velocity_mut()[dof] = rate;
            multibody.frictions_mut()[dof] = joint.friction as f32;
            multibody.damping_mut()[dof] = joint.damping as f32;
            multibody.armature_mut()[dof] = joint.armature as f32;
        }
    }
    (0..joints.len()).try_for_each(|follower| couple(set, joints, held, follower))
}

/// The rates of a joint's coordinates, from its bodies' velocities.
fn rates(bodies: &RigidBodySet, held: &Held, kind: JointKind) -> Vec<f32> {
    let [inner, outer] = held.bodies.map(|body| &bodies[body]);
    let frame = inner.position() * held.data.local_frame1;
    let [from, to] = [inner, outer].map(|body| body.velocity_at_point(frame.translation));
    let [slip, spin] =
        [to - from, outer.angvel() - inner.angvel()].map(|own| frame.rotation.inverse() * own);
    match kind {
        JointKind::Hinge => vec![spin.x],
        JointKind::Slide => vec![slip.x],
        JointKind::Ball => spin.to_array().into(),
        JointKind::Weld => Vec::new(),
    }
}

fn couple(
    set: &mut MultibodyJointSet,
    joints: &[Joint],
    held: &[Held],
    follower: usize,
) -> Result<(), String> {
    let Some(follows) = joints[follower].follows else { return Ok(()) };
    let pair = [follows.joint, follower];
    let ids = pair
        .map(|own| set.rigid_body_link(held[own].bodies[1]).filter(|_| held[own].is_link).copied());
    let [axis1, axis2] = pair.map(|own| free_axis(joints[own].kind) as usize);
    match ids {
        [Some(first), Some(second)] if first.multibody == second.multibody => {
            let (link1, link2, coeff) = (first.id, second.id, follows.ratio as f32);
            let coupling = MultibodyDofCoupling {
                link1,
                dof1: 0,
                axis1,
                link2,
                dof2: 0,
                axis2,
                coeff,
                offset: 0.0,
            };
            set.get_multibody_mut(first.multibody)
                .expect(IN_A_MULTIBODY)
                .add_dof_coupling(coupling);
            Ok(())
        }
        _ => Err("Rapier couples only the joints of one multibody".into()),
    }
}
