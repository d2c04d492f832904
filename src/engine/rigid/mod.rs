//! What the CPU and GPU rigid solvers share: the structure of a batch, each world's starting
//! numbers, and the tolerances. docs/solver.md describes the method.

pub mod convex;
mod geometries;
mod joint;
mod joint_graph;
mod mechanism;
mod model;
mod principal;
mod start;
mod surfaces;
pub mod tuning;

pub use geometries::Detail;
pub use mechanism::{
    AXIS_ROW, BALL_ROW, BlockModel, JointModel, MechanismModel, MemberModel, SumModel,
    entangled_beyond, too_entangled,
};
pub use model::{BodyModel, FrictionModel, Law, Model, Pyramid, ShapeType, SpringModel};
pub use principal::in_principal_axes;
pub use start::{EventStart, Start};
pub use surfaces::Surfaces;

use super::{Chunk, EngineError, Probe, WorldStatus};
use crate::scene::{Geometry, Object, Scene};

/// Whether some part of some body is of this kind.
pub fn has_geometry(scene: &Scene, is_of_kind: impl Fn(&Geometry) -> bool) -> bool {
    scene.bodies.iter().flat_map(|body| &body.parts).any(|part| is_of_kind(&part.geometry))
}

/// What can go wrong in one world. The larger number wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    Overflow = 1,
    Diverged = 2,
}

impl Model {
    /// Refuses a chunk that does not fit the batch.
    pub fn check(&self, chunk: &Chunk<'_>, worlds: usize) -> Result<(), EngineError> {
        let needed = (chunk.steps * self.substeps + 1) * self.channels * 3 * worlds;
        let ascending = chunk.sample_after.is_sorted_by(|a, b| a < b);
        let is_foreign = |probe: &Probe| match *probe {
            Probe::Position(body)
            | Probe::Orientation(body)
            | Probe::Velocity(body)
            | Probe::Spin(body)
            | Probe::NormalForce(Object::Body(body))
            | Probe::FrictionForce(Object::Body(body)) => body >= self.bodies.len(),
            Probe::JointPosition(joint)
            | Probe::JointFriction(joint)
            | Probe::JointForce(joint) => joint >= self.joints.len(),
            Probe::Contact { body, other } => !self.gauges.contains_key(&(body, other)),
            Probe::Residual => false,
            _ => true,
        };
        if let Some(probe) = chunk.probes.iter().find(|probe| is_foreign(probe)) {
            Err(EngineError::Failed(format!("the scene has nothing for the probe {probe:?}")))
        } else if chunk.steps > 0 && chunk.drives.len() != needed {
            let given = chunk.drives.len();
            Err(EngineError::Failed(format!(
                "the chunk needs {needed} driven values, and has {given}"
            )))
        } else if !ascending || chunk.sample_after.last().is_some_and(|&last| last > chunk.steps) {
            Err(EngineError::Failed(
                "a chunk's samples must ascend, up to its number of steps".into(),
            ))
        } else {
            Ok(())
        }
    }

    /// The status of a world whose worst [`Trouble`] has this number, or 0 for none.
    pub fn status(&self, trouble: u32) -> WorldStatus {
        match trouble {
            0 => WorldStatus::Ok,
            code if code == Trouble::Overflow as u32 => WorldStatus::Failed(format!(
                "contacts were dropped: too many pairs of bodies touched at once (at most {} may)",
                self.capacity
            )),
            _ => WorldStatus::Failed("the world diverged: its state is no longer finite".into()),
        }
    }
}
