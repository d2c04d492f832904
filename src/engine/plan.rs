//! What an engine is asked to do, and what it hands back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::scene::{Joint, Object, Scene, Spring, SpringEnd, Target, Value};

/// A vector of the scene that changes with time. Its table replaces the scene's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Channel {
    /// The scene's gravity.
    Gravity,
    /// The force of the load with this index.
    Force(usize),
    /// The torque of the load with this index.
    Torque(usize),
    /// The point of action of the load with this index.
    LoadPoint(usize),
    /// The far point of the spring with this index.
    SpringPoint(usize),
    /// The velocity of the fixed body with this index.
    Velocity(usize),
    /// The angular velocity of the fixed body with this index.
    Spin(usize),
    /// The belt velocity of the body with this index.
    SurfaceVelocity(usize),
    /// The effort of the joint with this index, and its drive's position and velocity.
    Actuation(usize),
    /// In x, an input of a model's file. Only an engine that runs the file itself reads it: for the
    /// others it is part of an `Actuation`.
    Control(usize),
}

/// A part of a world's state to record, in world axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Probe {
    /// A rigid body's centre of mass.
    Position(usize),
    /// A rigid body's quaternion.
    Orientation(usize),
    /// A rigid body's velocity.
    Velocity(usize),
    /// A rigid body's angular velocity.
    Spin(usize),
    /// The sum of the normal contact forces on an object, as a mean over the last step.
    NormalForce(Object),
    /// The same for the tangential forces.
    FrictionForce(Object),
    /// The positions of `count` particles of a soft body, from `first` on.
    ParticlePositions { soft: usize, first: usize, count: usize },
    /// The same for their velocities.
    ParticleVelocities { soft: usize, first: usize, count: usize },
    /// The velocity of a rigid contact that the last step left unsolved, at most, m/s. Only the
    /// built-in engines are asked for it.
    Residual,
    /// The coordinate q of the joint with this index. A hinge's counts whole turns.
    JointPosition(usize),
    /// What a joint's dry friction exerts along q, as a mean over the last step. For a ball it is
    /// the size of the torque.
    JointFriction(usize),
    /// The force that a joint exerts on its child, as a mean over the last step. A slide's has no
    /// part along its axis.
    JointForce(usize),
    /// Four sums over a rigid body's contacts with one other, or with all, as means over the last step:
    /// of the normal force N, of μ·N, of the size of the friction force, and of N times the speed of slip.
    Contact { body: usize, other: Option<usize> },
}

impl Probe {
    /// How many numbers it records.
    pub fn components(&self) -> usize {
        match *self {
            Self::Orientation(_) | Self::Contact { .. } => 4,
            Self::Residual | Self::JointPosition(_) | Self::JointFriction(_) => 1,
            Self::ParticlePositions { count, .. } | Self::ParticleVelocities { count, .. } => {
                3 * count
            }
            _ => 3,
        }
    }
}

/// What holds for a whole simulation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The vectors that each chunk tabulates.
    pub channels: Vec<Channel>,
    /// Every probe that a chunk may ask for.
    pub probes: Vec<Probe>,
    /// The engine's own options.
    pub options: BTreeMap<String, Value>,
}

/// A stretch of steps, with its inputs and the samples wanted.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Chunk<'a> {
    /// The steps to take; may be 0.
    pub steps: usize,
    /// The plan's channels at `steps · knots_per_step + 1` evenly spaced instants, both ends
    /// included, at `((knot · channels + channel) · 3 + axis) · worlds + world`. A rigid step reads
    /// forces at its start, and prescribed velocities at its end.
    pub drives: &'a [f64],
    /// What a sample holds.
    pub probes: &'a [Probe],
    /// Take a sample after each of these numbers of the chunk's steps: ascending, 0 to `steps`.
    pub sample_after: &'a [usize],
}

impl<'a> Chunk<'a> {
    /// Steps with no driven channel.
    pub fn new(steps: usize, probes: &'a [Probe], sample_after: &'a [usize]) -> Self {
        Self { steps, drives: &[], probes, sample_after }
    }
}

/// The samples of one chunk. Each component of each probe is one column, the world its fastest index.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    samples: usize,
    worlds: usize,
    values: Vec<f64>,
}

impl Samples {
    /// Makes room for a chunk's samples, and keeps the allocation. The values are then arbitrary.
    pub fn reset(&mut self, chunk: &Chunk<'_>, worlds: usize) {
        let components: usize = chunk.probes.iter().map(Probe::components).sum();
        (self.samples, self.worlds) = (chunk.sample_after.len(), worlds);
        self.values.resize(components * self.samples * worlds, 0.0);
    }

    /// One component, counted through the chunk's probes in order, at `sample · worlds + world`.
    pub fn column(&self, component: usize) -> &[f64] {
        let len = self.samples * self.worlds;
        &self.values[component * len..][..len]
    }

    /// The same, to write.
    pub fn column_mut(&mut self, component: usize) -> &mut [f64] {
        let len = self.samples * self.worlds;
        &mut self.values[component * len..][..len]
    }

    /// One value.
    pub fn get(&self, component: usize, sample: usize, world: usize) -> f64 {
        self.column(component)[sample * self.worlds + world]
    }
}

/// The index of `channel`'s x value in a chunk's drives, before the world's own offset.
pub(crate) fn drive_offset(plan: &Plan, knot: usize, channel: usize, worlds: usize) -> usize {
    (knot * plan.channels.len() + channel) * 3 * worlds
}

/// Refuses a batch whose worlds cannot run together.
pub(crate) fn check_batch(scenes: &[Scene]) -> Result<&Scene, super::EngineError> {
    let refuse = |why: &str| Err(super::EngineError::Failed(why.into()));
    let Some(first) = scenes.first() else {
        return refuse("a batch needs at least one scene");
    };
    let structure = first.structure();
    if scenes.iter().any(|scene| scene.structure() != structure) {
        return refuse("the scenes of a batch must have the same `Scene::structure`");
    }
    let exists = |target: &Target| match *target {
        Target::Body(index) => index < first.bodies.len(),
        Target::Particles { soft, .. } => soft < first.softs.len(),
    };
    let mut targets = (first.loads.iter().map(|load| &load.target))
        .chain(first.events.iter().map(|event| &event.target));
    let is_whole = |spring: &Spring| {
        exists(&spring.target)
            && !matches!(spring.to, SpringEnd::Body(index) if index >= first.bodies.len())
    };
    if !targets.all(exists) || !first.springs.iter().all(is_whole) {
        return refuse("a load, spring or event acts on a body that the scene does not have");
    }
    let is_joined = |joint: &Joint| {
        joint.child.max(joint.parent.unwrap_or(0)) < first.bodies.len()
            && joint.parent != Some(joint.child)
            && joint.follows.is_none_or(|coupling| {
                let leader = first.joints.get(coupling.joint);
                joint.kind.has_axis() && leader.is_some_and(|leader| leader.kind.has_axis())
            })
    };
    if !first.joints.iter().all(is_joined) {
        return refuse(
            "a joint needs two bodies of the scene, and may follow only a hinge or slide",
        );
    }
    Ok(first)
}
