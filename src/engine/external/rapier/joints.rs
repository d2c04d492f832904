//! A scene's joints in Rapier: links of multibodies where they can be, and otherwise impulse joints.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::{PI, TAU};

use rapier3d::prelude::*;

use super::effort::add_effort;
use super::translate::{rotation, vector};
use super::{impulse, multibody};
use crate::engine::external::reply::JointProperties;
use crate::engine::external::world::{Happening, Motion, World};
use crate::scene::{self, JointKind, Vec3, math};

/// One joint of the scene. Its frames have x along the axis, such that q is the second body's
/// motion along or about x.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub bodies: [RigidBodyHandle; 2],
    pub data: GenericJoint,
    /// Whether its second body is a link of a multibody on this joint.
    pub is_link: bool,
    pub effort: f32,
    /// The impulse joint that holds its drive.
    drive: Option<ImpulseJointHandle>,
    target: f64,
    /// Of an impulse joint: q after the last step.
    q: f64,
}

/// Adds the joints of a world that stands at `offset`. The error says what Rapier cannot do.
pub(super) fn add(
    physics: &mut PhysicsWorld,
    world: &World,
    handles: &[RigidBodyHandle],
    offset: Vec3,
    multibodies: bool,
) -> Result<Vec<Held>, String> {
    // A multibody diverges if a constraint repeats what it already holds, as in any flat loop.
    let looped = in_loops(world);
    let is_link = |joint: usize| multibodies && !looped.contains(&joint) && can_link(world, joint);
    let branches = world.tree.iter().filter(|branch| is_link(branch.joint));
    let links: Vec<_> = branches.map(|branch| (branch.joint, branch.body)).collect();
    // Only joints of one multibody can be coupled. Otherwise separate ones are cheaper.
    let shares_ground = world.joints.iter().any(|joint| joint.follows.is_some());
    let (mut ground, mut joints) = (None, Vec::new());
    for (index, joint) in world.joints.iter().enumerate() {
        let outer = links.iter().find(|link| link.0 == index).map(|link| link.1);
        let (ends, axis) = match outer.is_some() && outer == joint.parent {
            true => ([Some(joint.child), joint.parent], math::scale(joint.axis, -1.0)),
            false => ([joint.parent, Some(joint.child)], joint.axis),
        };
        let ends = ends.map(|end| end.filter(|&body| world.bodies[body].motion != Motion::Static));
        let bodies = ends.map(|end| match (end, ground) {
            (Some(body), _) => handles[body],
            (None, Some(ground)) if shares_ground && outer.is_some() => ground,
            (None, _) => {
                let new =
                    physics.insert_body(RigidBodyBuilder::fixed().translation(vector(offset)));
                ground = outer.map(|_| new).or(ground);
                new
            }
        });
        let data = describe(world, joint, ends, axis)?;
        let (is_link, effort) = (outer.is_some(), joint.effort as f32);
        let target = joint.actuation()[1];
        let mut held = Held { bodies, data, is_link, effort, drive: None, target, q: 0.0 };
        if !is_link {
            held.drive = impulse::add(physics, &held, joint)?;
        }
        joints.push(held);
    }
    let order: Vec<usize> = links.iter().map(|link| link.0).collect();
    multibody::add(physics, &world.joints, &joints, &order)?;
    Ok(joints)
}

/// The joints of the tree that are part of a loop.
fn in_loops(world: &World) -> BTreeSet<usize> {
    let carriers: BTreeMap<_, _> = world.tree.iter().map(|own| (own.body, own.joint)).collect();
    let to_root = |mut body: Option<usize>| {
        let next = || {
            let index = *carriers.get(&body?)?;
            let scene::Joint { parent, child, .. } = world.joints[index];
            body = if body == parent { Some(child) } else { parent };
            Some(index)
        };
        std::iter::from_fn(next).collect::<BTreeSet<_>>()
    };
    let in_tree: BTreeSet<_> = carriers.values().copied().collect();
    let closing = world.joints.iter().enumerate().filter(|(index, _)| !in_tree.contains(index));
    closing.flat_map(|(_, joint)| &to_root(joint.parent) ^ &to_root(Some(joint.child))).collect()
}

/// A multibody ignores its root's prescribed velocity, locked axes and changes to a link's pose.
fn can_link(world: &World, joint: usize) -> bool {
    let scene::Joint { parent, child, .. } = world.joints[joint];
    parent.into_iter().chain([child]).all(|index| {
        let (body, mut events) = (&world.bodies[index], world.events.iter());
        body.motion != Motion::Prescribed
            && !body.locked.contains(&true)
            && !events.any(|e| e.body == index && matches!(e.what, Happening::Teleport { .. }))
    })
}

/// The joint without its motors. An end that is `None` is a body at the scene's origin.
fn describe(
    world: &World,
    joint: &scene::Joint,
    ends: [Option<usize>; 2],
    axis: Vec3,
) -> Result<GenericJoint, String> {
    if joint.kind == JointKind::Ball
        && (joint.limits.is_some() || joint.friction != 0.0 || joint.stiffness != 0.0)
    {
        return Err("Rapier gives a ball limits, friction and springs only axis by axis".into());
    }
    let across = math::unit(math::cross([1.0, 0.0, 0.0], axis)).unwrap_or([0.0, 1.0, 0.0]);
    let angle = libm::atan2(libm::hypot(axis[1], axis[2]), axis[0]);
    let x_onto_axis = math::from_rotation_vector(math::scale(across, angle));
    let [first, second] = ends.map(|end| {
        let pose = end.map(|body| (world.bodies[body].position, world.bodies[body].orientation));
        let (position, orientation) = pose.unwrap_or(([0.0; 3], math::IDENTITY));
        let to_body = math::inverse(orientation);
        let point = math::rotate(to_body, math::sub(joint.point, position));
        Pose::from_parts(vector(point), rotation(math::compose(to_body, x_onto_axis)))
    });
    let locked = match joint.kind {
        JointKind::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
        JointKind::Slide => JointAxesMask::LOCKED_PRISMATIC_AXES,
        JointKind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
        JointKind::Weld => JointAxesMask::LOCKED_FIXED_AXES,
    };
    let builder = GenericJointBuilder::new(locked).local_frame1(first).local_frame2(second);
    let mut data = builder.contacts_enabled(joint.collide).build();
    if let Some(limits) = joint.limits {
        data.set_limits(
            free_axis(joint.kind),
            limits.map(|q| (q as f32).clamp(f32::MIN, f32::MAX)),
        );
    }
    Ok(data)
}

pub(super) fn free_axis(kind: JointKind) -> JointAxis {
    if kind == JointKind::Slide { JointAxis::LinX } else { JointAxis::AngX }
}

/// Gives `data` a motor that is this drive. Rapier would take one with no gains for a rigid one.
pub(super) fn set_drive(data: &mut GenericJoint, axis: JointAxis, drive: scene::Drive) {
    let scene::Drive { position, velocity, stiffness, damping, limit } = drive;
    if (stiffness, damping) != (0.0, 0.0) {
        data.set_motor_model(axis, MotorModel::ForceBased)
            .set_motor(axis, position as f32, velocity as f32, stiffness as f32, damping as f32)
            .set_motor_max_force(axis, limit.map_or(f32::MAX, |limit| limit as f32));
    }
}

impl Held {
    /// Sets the effort, and the drive's position and velocity.
    pub fn actuate(&mut self, physics: &mut PhysicsWorld, kind: JointKind, values: Vec3) {
        (self.effort, self.target) = (values[0] as f32, values[1]);
        let data = match self.is_link {
            true => multibody::link_mut(physics, self.bodies[1]).map(|link| &mut link.joint.data),
            false => self
                .drive
                .and_then(|own| Some(&mut physics.impulse_joints.get_mut(own, false)?.data)),
        };
        if let Some(motor) = data.map(|data| &mut data.motors[free_axis(kind) as usize]) {
            (motor.target_pos, motor.target_vel) = (values[1] as f32, values[2] as f32);
        }
    }

    pub fn apply_effort(&self, physics: &mut PhysicsWorld) {
        if self.effort != 0.0 {
            add_effort(physics, self.bodies, &self.data, self.effort);
        }
    }

    /// Counts an impulse hinge's turns after a step. The error says that Rapier has lost count.
    pub fn follow(&mut self, physics: &PhysicsWorld, joint: &scene::Joint) -> Result<(), String> {
        if self.is_link || joint.kind != JointKind::Hinge {
            return Ok(());
        }
        self.q = self.position(physics, joint.kind);
        let pulls = [
            (joint.stiffness, joint.rest),
            (joint.drive.unwrap_or_default().stiffness, self.target),
        ];
        match pulls.iter().any(|&(stiffness, aim)| stiffness != 0.0 && (self.q - aim).abs() > PI) {
            true => {
                Err("Rapier's impulse joints take the shorter way round to a motor's target".into())
            }
            false => Ok(()),
        }
    }

    pub fn position(&self, physics: &PhysicsWorld, kind: JointKind) -> f64 {
        let link =
            multibody::link(physics, self.bodies[1]).filter(|_| self.is_link && kind.has_axis());
        if let Some((_, link)) = link {
            return link.joint.coords()[free_axis(kind) as usize].into();
        }
        let [first, second] = self.bodies.map(|body| physics.bodies[body].position());
        let apart = (first * self.data.local_frame1).inverse() * second * self.data.local_frame2;
        let [x, y, z, w] = apart.rotation.to_array().map(f64::from);
        match kind {
            JointKind::Slide => apart.translation.x.into(),
            JointKind::Hinge => {
                let angle = 2.0 * libm::atan2(x, w);
                angle + TAU * ((self.q - angle) / TAU).round()
            }
            JointKind::Ball => math::angle(math::IDENTITY, [w, x, y, z]),
            JointKind::Weld => 0.0,
        }
    }

    pub fn read_back(&self, physics: &PhysicsWorld, kind: JointKind) -> JointProperties {
        let link = multibody::link(physics, self.bodies[1]);
        let Some((multibody, link)) = link.filter(|_| self.is_link && kind != JointKind::Weld)
        else {
            return JointProperties::default();
        };
        let (dof, axis) = (link.assembly_id(), free_axis(kind));
        JointProperties {
            limits: link.joint.data.limits(axis).map(|own| [own.min.into(), own.max.into()]),
            friction: Some(multibody.frictions()[dof].into()),
            damping: Some(multibody.damping()[dof].into()),
            stiffness: Some(link.joint.spring(axis as usize).0.into()),
            armature: Some(multibody.armature()[dof].into()),
        }
    }
}
