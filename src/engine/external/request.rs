//! What an adapter is asked: one JSON object on a line.

use serde::Serialize;

use super::options::Values;
use super::parts::Meshes;
use super::world::{Driven, World};
use crate::engine::{EngineError, Probe};
use crate::scene::{Object, Vec3};

/// The version of the protocol.
pub(super) const PROTOCOL: u32 = 1;

#[derive(Serialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub(super) enum Request<'a> {
    Hello {
        protocol: u32,
    },
    Start {
        options: &'a Values,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        chosen: &'a [String],
        probes: &'a [Reading],
        worlds: &'a [World],
        #[serde(skip_serializing_if = "Meshes::is_empty")]
        meshes: &'a Meshes,
    },
    Advance {
        steps: usize,
        drives: &'a [Drive],
        probes: &'a [Reading],
        sample_after: &'a [usize],
    },
    Model {
        options: &'a Values,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        chosen: &'a [String],
        world: &'a World,
        #[serde(skip_serializing_if = "Meshes::is_empty")]
        meshes: &'a Meshes,
    },
}

impl Request<'_> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Hello { .. } => "hello",
            Self::Start { .. } => "start",
            Self::Advance { .. } => "advance",
            Self::Model { .. } => "model",
        }
    }
}

/// A [`Probe`], by its name in the protocol.
#[derive(Serialize)]
pub(super) struct Reading {
    what: &'static str,
    #[serde(flatten)]
    of: Subject,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Subject {
    Body(usize),
    Joint(usize),
    Bodies([Option<usize>; 2]),
}

impl Reading {
    pub fn all(probes: &[Probe]) -> Result<Vec<Self>, EngineError> {
        let reading = |probe: &Probe| {
            let (what, of) = match *probe {
                Probe::Position(body) => ("position", Subject::Body(body)),
                Probe::Orientation(body) => ("orientation", Subject::Body(body)),
                Probe::Velocity(body) => ("velocity", Subject::Body(body)),
                Probe::Spin(body) => ("spin", Subject::Body(body)),
                Probe::NormalForce(Object::Body(body)) => ("normal_force", Subject::Body(body)),
                Probe::FrictionForce(Object::Body(body)) => ("friction_force", Subject::Body(body)),
                Probe::JointPosition(joint) => ("joint_position", Subject::Joint(joint)),
                Probe::JointFriction(joint) => ("joint_friction", Subject::Joint(joint)),
                Probe::JointForce(joint) => ("joint_force", Subject::Joint(joint)),
                Probe::Contact { body, other } => ("contact", Subject::Bodies([Some(body), other])),
                _ => return Err(EngineError::Unsupported("adapters have no particles".into())),
            };
            Ok(Self { what, of })
        };
        probes.iter().map(reading).collect()
    }
}

#[derive(Serialize)]
pub(super) struct Drive {
    #[serde(flatten)]
    pub driven: Driven,
    /// For each world, the vector at each step's start and at the last one's end.
    pub values: Vec<Vec<Vec3>>,
}
