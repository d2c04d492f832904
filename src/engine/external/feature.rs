//! The features of a scene that an external engine may lack.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::reply::{Hello, quote};
use super::tree;
use super::world::{Happening, Motion, World};
use crate::engine::{Channel, Plan, Probe};
use crate::scene::{Geometry, JointKind, Scene, Shape};

/// The names are those of the protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Feature {
    Plane,
    Sphere,
    Box,
    Capsule,
    Cylinder,
    KineticFriction,
    Restitution,
    RollingFriction,
    SpinFriction,
    LockedAxes,
    PrescribedMotion,
    Belts,
    Loads,
    Springs,
    Impulses,
    Teleports,
    VaryingGravity,
    ContactForces,
    Parts,
    PartSurfaces,
    Hull,
    Mesh,
    InertiaTensor,
    SpringPoints,
    ExcludedPairs,
    Hinge,
    Slide,
    Ball,
    Weld,
    Loops,
    JointLimits,
    JointFriction,
    JointKineticFriction,
    JointLoadFriction,
    JointDamping,
    JointSprings,
    Armature,
    Efforts,
    JointDrives,
    JointDriveLimits,
    Coupling,
    JointPositions,
    JointFrictionForces,
    JointForces,
}

impl Feature {
    /// Completes "the adapter offers no …".
    fn phrase(self) -> &'static str {
        match self {
            Self::Plane => "planes",
            Self::Sphere => "spheres",
            Self::Box => "boxes",
            Self::Capsule => "capsules",
            Self::Cylinder => "cylinders",
            Self::KineticFriction => "kinetic coefficient apart from the static one",
            Self::Restitution => "coefficient of restitution",
            Self::RollingFriction => "rolling friction",
            Self::SpinFriction => "spin friction",
            Self::LockedAxes => "locked axes",
            Self::PrescribedMotion => "fixed bodies that move",
            Self::Belts => "belts",
            Self::Loads => "loads",
            Self::Springs => "springs",
            Self::Impulses => "impulses",
            Self::Teleports => "teleports",
            Self::VaryingGravity => "gravity that varies",
            Self::ContactForces => "contact forces to read",
            Self::Parts => "bodies made of parts",
            Self::PartSurfaces => "parts of one body that differ in surface",
            Self::Hull => "convex hulls",
            Self::Mesh => "triangle meshes",
            Self::InertiaTensor => "inertia tensor off the body's axes",
            Self::SpringPoints => "springs off a body's centre",
            Self::ExcludedPairs => "bodies that pass through each other",
            Self::Hinge => "hinges",
            Self::Slide => "slides",
            Self::Ball => "ball joints",
            Self::Weld => "welds",
            Self::Loops => "closed loops of joints",
            Self::JointLimits => "joint limits",
            Self::JointFriction => "joint friction",
            Self::JointKineticFriction => "kinetic joint friction apart from the static one",
            Self::JointLoadFriction => "joint friction that grows with the load",
            Self::JointDamping => "joint damping",
            Self::JointSprings => "springs in joints",
            Self::Armature => "armature",
            Self::Efforts => "efforts on joints",
            Self::JointDrives => "drives on joints",
            Self::JointDriveLimits => "limit on the force of a joint's drive",
            Self::Coupling => "joints that follow others",
            Self::JointPositions => "joint coordinates to read",
            Self::JointFrictionForces => "force of joint friction to read",
            Self::JointForces => "joint forces to read",
        }
    }

    fn of_shape(shape: Shape) -> Self {
        match shape {
            Shape::Plane { .. } => Self::Plane,
            Shape::Sphere { .. } => Self::Sphere,
            Shape::Box { .. } => Self::Box,
            Shape::Capsule { .. } => Self::Capsule,
            Shape::Cylinder { .. } => Self::Cylinder,
        }
    }

    fn of_geometry(geometry: &Geometry) -> Self {
        match geometry {
            Geometry::Primitive(shape) => Self::of_shape(*shape),
            Geometry::Hull(_) => Self::Hull,
            Geometry::Mesh(_) => Self::Mesh,
        }
    }

    fn of_joint(kind: JointKind) -> Self {
        match kind {
            JointKind::Hinge => Self::Hinge,
            JointKind::Slide => Self::Slide,
            JointKind::Ball => Self::Ball,
            JointKind::Weld => Self::Weld,
        }
    }
}

/// Why an adapter cannot run the scene, if it cannot. Only the adapter knows whether the engine
/// is to blame, so unless it gives a reason in `lacks` we do not say so.
pub(super) fn lacking(hello: &Hello, scene: &Scene, plan: &Plan) -> Option<String> {
    if !scene.softs.is_empty() {
        return Some(
            "no adapter takes soft bodies, so they run on the built-in engines only".into(),
        );
    }
    let why = |feature: &Feature| match hello.lacks.get(feature) {
        Some(reason) => quote(reason.as_bytes()),
        None => format!("the adapter offers no {}", feature.phrase()),
    };
    let used = used(scene, plan);
    let lacking: Vec<_> =
        used.iter().filter(|feature| !hello.features.contains(feature)).map(why).collect();
    (!lacking.is_empty()).then(|| lacking.join("; "))
}

fn used(scene: &Scene, plan: &Plan) -> BTreeSet<Feature> {
    let (world, mut used) = (World::new(scene, plan), BTreeSet::new());
    for body in &scene.bodies {
        used.extend(body.colliders().iter().map(|part| Feature::of_geometry(&part.geometry)));
    }
    let mut note = |feature, is_used: bool| used.extend(is_used.then_some(feature));
    for body in &world.bodies {
        note(Feature::LockedAxes, body.locked.contains(&true));
        note(Feature::PrescribedMotion, body.motion == Motion::Prescribed);
        note(Feature::Belts, body.surface_velocity.is_some());
        note(Feature::Parts, !body.parts.is_empty());
        note(Feature::PartSurfaces, body.parts.iter().any(|part| part.material != body.material));
        note(Feature::InertiaTensor, body.tensor.is_some());
    }
    for contact in &world.surfaces {
        let surface = contact.surface;
        note(Feature::KineticFriction, surface.kinetic_friction != surface.friction);
        note(Feature::Restitution, surface.restitution > 0.0);
        note(Feature::RollingFriction, surface.rolling_friction > 0.0);
        note(Feature::SpinFriction, surface.spin_friction > 0.0);
    }
    for event in &world.events {
        note(Feature::Impulses, matches!(event.what, Happening::Impulse { .. }));
        note(Feature::Teleports, matches!(event.what, Happening::Teleport { .. }));
    }
    note(Feature::Loads, !world.loads.is_empty());
    note(Feature::Springs, !world.springs.is_empty());
    note(Feature::VaryingGravity, plan.channels.contains(&Channel::Gravity));
    note(Feature::SpringPoints, world.springs.iter().any(|spring| spring.points.is_some()));
    note(Feature::ExcludedPairs, !world.excluded.is_empty());
    let moving = world.joints.iter().filter(|joint| tree::moves(scene, joint));
    note(Feature::Loops, moving.count() > world.tree.len());
    for (index, joint) in world.joints.iter().enumerate() {
        note(Feature::of_joint(joint.kind), true);
        note(Feature::JointLimits, joint.limits.is_some());
        note(Feature::JointFriction, joint.friction > 0.0);
        note(Feature::JointKineticFriction, joint.kinetic_friction != joint.friction);
        note(Feature::JointLoadFriction, joint.load_friction > 0.0);
        note(Feature::JointDamping, joint.damping != 0.0);
        note(Feature::JointSprings, joint.stiffness != 0.0);
        note(Feature::Armature, joint.armature != 0.0);
        let is_driven = plan.channels.contains(&Channel::Actuation(index));
        note(Feature::Efforts, joint.effort != 0.0 || is_driven);
        note(Feature::JointDrives, joint.drive.is_some());
        note(Feature::JointDriveLimits, joint.drive.is_some_and(|drive| drive.limit.is_some()));
        note(Feature::Coupling, joint.follows.is_some());
    }
    used.extend(plan.probes.iter().filter_map(|probe| match probe {
        Probe::NormalForce(_) | Probe::FrictionForce(_) => Some(Feature::ContactForces),
        Probe::JointPosition(_) => Some(Feature::JointPositions),
        Probe::JointFriction(_) => Some(Feature::JointFrictionForces),
        Probe::JointForce(_) => Some(Feature::JointForces),
        _ => None,
    }));
    used
}
