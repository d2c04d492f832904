//! What acts on bodies besides gravity and contact.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::math::Vec3;

/// What a load, a spring's end or an event acts on.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// An index into `Scene::bodies`.
    Body(usize),
    /// Each of these particles of `Scene::softs[soft]`.
    Particles { soft: usize, particles: Arc<[u32]> },
}

impl Target {
    /// The particles that it names in this soft body.
    pub(crate) fn particles_of(&self, index: usize) -> &[u32] {
        match self {
            Self::Particles { soft, particles } if *soft == index => particles,
            _ => &[],
        }
    }
}

/// A force and a torque, in world axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Load {
    /// What it acts on.
    pub target: Target,
    /// N
    pub force: Vec3,
    /// N·m
    pub torque: Vec3,
    /// Where the force acts, in the body's frame, m.
    pub point: Vec3,
}

impl Load {
    /// A force at the centre of mass.
    pub fn new(target: Target, force: Vec3) -> Self {
        Self { target, force, torque: [0.0; 3], point: [0.0; 3] }
    }
}

/// The far end of a spring.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SpringEnd {
    /// `Scene::bodies[index]`.
    Body(usize),
    /// A point in space, m.
    Point(Vec3),
}

/// A damped spring: tension = stiffness·(distance − length) + damping·rate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spring {
    /// The near end.
    pub target: Target,
    /// The far end.
    pub to: SpringEnd,
    /// Where it holds a rigid body at its near and its far end: from the centre of mass, in that
    /// body's axes, m.
    #[serde(default)]
    pub points: [Vec3; 2],
    /// N/m
    pub stiffness: f64,
    /// N·s/m
    pub damping: f64,
    /// The rest length, m; `None` is the distance at the start.
    pub length: Option<f64>,
}

impl Spring {
    /// An undamped spring that starts at its rest length.
    pub fn new(target: Target, to: SpringEnd, stiffness: f64) -> Self {
        Self { target, to, points: [[0.0; 3]; 2], stiffness, damping: 0.0, length: None }
    }
}

/// What an event does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// An impulse (N·s, world axes) at a point in the body's frame, and an angular one (N·m·s).
    Impulse { linear: Vec3, point: Vec3, angular: Vec3 },
    /// Moves the centre of mass to this place, keeps the velocity, and drops the body's anchors.
    Teleport(Vec3),
}

/// Something that happens once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// It happens as this step begins, counted from 0, after the sample of that instant.
    pub step: u32,
    /// What it acts on.
    pub target: Target,
    /// What it does.
    pub action: Action,
}

impl Event {
    /// An event at the start of `step`.
    pub fn new(step: u32, target: Target, action: Action) -> Self {
        Self { step, target, action }
    }
}
