//! What holds two bodies together, or one to the world.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::math::Vec3;

/// The motion that a joint leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JointKind {
    /// A turn about the axis, by q rad.
    Hinge,
    /// A shift along the axis, by q m.
    Slide,
    /// Any turn about the point. q is its angle, 0 to π.
    Ball,
    /// None.
    Weld,
}

impl JointKind {
    /// Its word in a study.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hinge => "hinge",
            Self::Slide => "slide",
            Self::Ball => "ball",
            Self::Weld => "weld",
        }
    }

    /// Whether it moves along or about one axis.
    pub fn has_axis(self) -> bool {
        matches!(self, Self::Hinge | Self::Slide)
    }
}

/// A joint at the start of a run, where its coordinate q is 0. q grows as the child moves along the
/// axis against the parent, or about it by the right-hand rule.
///
/// A *force* below is one along q: N for a slide, and N·m otherwise. A weld has none. A ball has no
/// `rest`, `effort`, `drive` or `follows`, and only an upper limit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Joint {
    /// The name in the study.
    pub name: Arc<str>,
    /// The motion that it leaves free.
    pub kind: JointKind,
    /// An index into `Scene::bodies`, or `None` for the world.
    pub parent: Option<usize>,
    /// An index into `Scene::bodies`.
    pub child: usize,
    /// Where it is, in world axes, m. Each body carries the point with it.
    pub point: Vec3,
    /// A unit vector in world axes, which the parent carries with it.
    pub axis: Vec3,
    /// The least and the greatest q.
    pub limits: Option<[f64; 2]>,
    /// The force of dry friction at which it breaks away.
    pub friction: f64,
    /// The force of dry friction while it moves.
    pub kinetic_friction: f64,
    /// Adds this times the force across the axis to both: m, or a plain number for a slide. For a
    /// ball the whole force counts.
    pub load_friction: f64,
    /// The force against each unit of q's rate.
    pub damping: f64,
    /// The force toward `rest` for each unit of q.
    pub stiffness: f64,
    /// The q at which the spring is slack.
    pub rest: f64,
    /// Inertia along q alone, as of a geared rotor: kg, or kg·m².
    pub armature: f64,
    /// A force on the child, with its reaction on the parent.
    pub effort: f64,
    /// A servo.
    pub drive: Option<Drive>,
    /// Ties q to another joint's.
    pub follows: Option<Coupling>,
    /// Whether its two bodies touch each other.
    pub collide: bool,
}

impl Joint {
    /// An ideal joint, without limits or friction, whose bodies pass through each other.
    pub fn new(
        name: impl Into<Arc<str>>,
        kind: JointKind,
        parent: Option<usize>,
        child: usize,
        point: Vec3,
        axis: Vec3,
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            parent,
            child,
            point,
            axis,
            limits: None,
            friction: 0.0,
            kinetic_friction: 0.0,
            load_friction: 0.0,
            damping: 0.0,
            stiffness: 0.0,
            rest: 0.0,
            armature: 0.0,
            effort: 0.0,
            drive: None,
            follows: None,
            collide: false,
        }
    }

    /// What a [`Channel::Actuation`](crate::engine::Channel) replaces: the effort, and the drive's
    /// position and velocity.
    pub fn actuation(&self) -> Vec3 {
        let Drive { position, velocity, .. } = self.drive.unwrap_or_default();
        [self.effort, position, velocity]
    }
}

/// A servo with the force stiffness·(position − q) + damping·(velocity − rate), taken implicitly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Drive {
    /// The q that it aims at.
    pub position: f64,
    /// The rate that it aims at.
    pub velocity: f64,
    /// The force for each unit of q.
    pub stiffness: f64,
    /// The force for each unit of rate.
    pub damping: f64,
    /// The greatest force, either way.
    pub limit: Option<f64>,
}

/// A gear between two hinges or slides: q = ratio · the other's q.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coupling {
    /// The other joint, as an index into `Scene::joints`.
    pub joint: usize,
    /// This joint's q for each unit of the other's.
    pub ratio: f64,
}

impl Coupling {
    /// Makes a joint follow `Scene::joints[joint]`.
    pub fn new(joint: usize, ratio: f64) -> Self {
        Self { joint, ratio }
    }
}
