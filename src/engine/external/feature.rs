//! The features of a scene that an external engine may lack.

use serde::Deserialize;

use crate::scene::{Geometry, JointKind, Shape};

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
    ContactSums,
    Mjcf,
    Urdf,
    ModelJoints,
}

impl Feature {
    /// Completes "the adapter offers no …".
    pub fn phrase(self) -> &'static str {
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
            Self::ContactSums => "load and slip of a `[contact]` to read",
            Self::Mjcf | Self::Urdf | Self::ModelJoints => "way to run a model's own file",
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

    pub fn of_geometry(geometry: &Geometry) -> Self {
        match geometry {
            Geometry::Primitive(shape) => Self::of_shape(*shape),
            Geometry::Hull(_) => Self::Hull,
            Geometry::Mesh(_) => Self::Mesh,
        }
    }

    pub fn of_joint(kind: JointKind) -> Self {
        match kind {
            JointKind::Hinge => Self::Hinge,
            JointKind::Slide => Self::Slide,
            JointKind::Ball => Self::Ball,
            JointKind::Weld => Self::Weld,
        }
    }
}
