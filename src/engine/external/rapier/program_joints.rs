//! The joints and the excluded pairs of a native Rapier program.

use rapier3d::prelude::*;

use super::place::Place;
use super::program::{chain, name, pose};

/// Statements for the start of `main`, after the bodies are in.
pub(super) fn set_up(physics: &PhysicsWorld) -> Vec<String> {
    let mut lines = Vec::new();
    let insert = |kind: &str, bodies: [RigidBodyHandle; 2], data: &GenericJoint| {
        let [first, second] = bodies.map(name);
        format!(
            "    world.insert_{kind}_joint(\n        {first},\n        {second},\n{},\n    );",
            of_joint(data)
        )
    };
    for (_, joint) in physics.impulse_joints() {
        lines.push(insert("impulse", [joint.body1(), joint.body2()], &joint.data));
    }
    for multibody in physics.multibody_joints.multibodies() {
        let bodies: Vec<_> = multibody.links().map(MultibodyLink::rigid_body_handle).collect();
        for (link, parent) in multibody.links().filter_map(|own| Some((own, own.parent_id()?))) {
            lines.push(insert(
                "multibody",
                [bodies[parent], link.rigid_body_handle()],
                &link.joint.data,
            ));
        }
        lines.push(format!(
            "    let id = world.multibody_joints.rigid_body_link({}).unwrap().multibody;
    let tree = world.multibody_joints.get_multibody_mut(id).unwrap();
    tree.forward_kinematics(&world.bodies, true);",
            name(bodies[0])
        ));
        let velocities = multibody.generalized_velocity();
        for (what, values) in [
            ("generalized_velocity", velocities.as_slice()),
            ("frictions", multibody.frictions().as_slice()),
            ("damping", multibody.damping().as_slice()),
            ("armature", multibody.armature().as_slice()),
        ] {
            lines.push(format!("    tree.{what}_mut().copy_from_slice(&{values:?});"));
        }
        for (id, link) in multibody.links().enumerate() {
            let springs = (0..6).map(|axis| (axis, link.joint.spring(axis)));
            for (axis, (stiffness, rest)) in springs.filter(|(_, spring)| spring.0 != 0.0) {
                lines.push(format!(
                    "    tree.link_mut({id}).unwrap().joint.set_spring({axis}, {stiffness:?}, {rest:?});"
                ));
            }
        }
        let couplings = multibody.couplings().iter();
        lines.extend(couplings.map(|own| format!("    tree.add_dof_coupling({own:?});")));
    }
    lines
}

/// Statements that come before each step, and the items that they need.
pub(super) fn efforts(place: &Place) -> (Vec<String>, &'static str) {
    let pushing = place.joints.iter().filter(|joint| joint.effort != 0.0);
    let mut lines: Vec<String> = pushing
        .map(|joint| {
            let ([first, second], data) = (joint.bodies.map(name), of_joint(&joint.data));
            format!(
                "        let joint = {}.build();\n        add_effort(&mut world, [{first}, {second}], &joint, {:?});",
                data.trim_start(),
                joint.effort
            )
        })
        .collect();
    if lines.is_empty() {
        return (lines, "");
    }
    let reset = "        for (_, body) in world.bodies.iter_mut() {
            body.reset_forces(false);
            body.reset_torques(false);
        }";
    lines.insert(0, reset.into());
    (lines, include_str!("effort.rs"))
}

/// The hooks to step with, and the items that they need.
pub(super) fn hooks(place: &Place) -> (String, &'static str) {
    if place.filtered.is_empty() {
        return ("()".into(), "");
    }
    let pair =
        |pair: &[usize; 2]| format!("[{}]", pair.map(|body| name(place.handles[body])).join(", "));
    let pairs: Vec<_> = place.filtered.iter().map(pair).collect();
    let items = "/// Pairs of bodies that pass through each other.
struct Excluded<'a>(&'a [[RigidBodyHandle; 2]]);

impl PhysicsHooks for Excluded<'_> {
    fn filter_contact_pair(&self, context: &PairFilterContext) -> Option<SolverFlags> {
        let (a, b) = (context.rigid_body1?, context.rigid_body2?);
        (!self.0.contains(&[a, b]) && !self.0.contains(&[b, a])).then(SolverFlags::default)
    }
}
";
    (format!("Excluded(&[{}])", pairs.join(", ")), items)
}

fn of_joint(joint: &GenericJoint) -> String {
    let mut calls = vec![
        format!(
            "GenericJointBuilder::new(JointAxesMask::from_bits_retain({}))",
            joint.locked_axes.bits()
        ),
        format!("local_frame1({})", pose(&joint.local_frame1)),
        format!("local_frame2({})", pose(&joint.local_frame2)),
        format!("contacts_enabled({})", joint.contacts_enabled),
    ];
    for axis in [JointAxis::LinX, JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ] {
        let named = format!("JointAxis::{axis:?}");
        calls.extend(
            joint.limits(axis).map(|own| format!("limits({named}, {:?})", [own.min, own.max])),
        );
        if let Some(JointMotor {
            target_pos,
            target_vel,
            stiffness,
            damping,
            max_force,
            model,
            ..
        }) = joint.motor(axis)
        {
            calls.extend([
                format!(
                    "set_motor({named}, {target_pos:?}, {target_vel:?}, {stiffness:?}, {damping:?})"
                ),
                format!("motor_model({named}, MotorModel::{model:?})"),
                format!("motor_max_force({named}, {max_force:?})"),
            ]);
        }
    }
    chain(&calls)
}
