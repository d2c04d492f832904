//! The rigid solver on the GPU: one invocation, or one workgroup, takes one world through whole
//! steps, collision included. This folder is the host. The files in `shaders` are the twins of those
//! in cpu/rigid, and step.wgsl is their outline.

mod exchange;
#[cfg(test)]
pub mod harness;
mod joints;
mod layout;
mod mapping;
mod pace;
mod partition;
mod shader;
mod subchunk;
#[cfg(test)]
mod tests;
mod upload;

use std::collections::BTreeMap;

use super::device::Gpu;
use super::stream::Stream;
use crate::engine::rigid::{Model, entangled_beyond, has_geometry};
use crate::engine::{Chunk, EngineError, Faults, Plan, Samples, Simulation, WorldStatus};
use crate::scene::{Geometry, Scene};
use mapping::Mapping;
use partition::Partition;
pub(super) use shader::Variant;
use subchunk::Subchunk;

/// A sweep over the contacts is never split, and with more bodies it would outrun a dispatch. Each
/// part counts as one.
const MAX_BODIES: usize = 256;
/// For the same reason, the most contacts of a world: those of a solid block of that many cubes.
const MAX_CONTACTS: usize = 13 * MAX_BODIES;
/// Nor is a pass over the joints, or a substitution with their matrix. A chain takes two blocks of that
/// for each joint, and 44 joints on one free body take 990.
const MAX_JOINTS: usize = 128;
const MAX_JOINT_BLOCKS: usize = 1024;

/// A batch holds about this many bodies: enough to fill a large card.
const BATCH_BODIES: usize = 1 << 17;

/// Loop iterations that an invocation may begin in one dispatch. Mesa's software adapter stops all
/// loops after 65,535, shared by eight that may each take another path; real cards have watchdogs.
const BUDGET: u32 = 6_000;

pub fn unsupported(scene: &Scene) -> Option<String> {
    if has_geometry(scene, |own| matches!(own, Geometry::Hull(_))) {
        return Some("a convex hull, which `cpu` and `cpu64` take".into());
    }
    if has_geometry(scene, |own| matches!(own, Geometry::Mesh(_))) {
        return Some("a mesh or terrain, which `cpu` and `cpu64` take".into());
    }
    if scene.joints.len() > MAX_JOINTS {
        let count = scene.joints.len();
        return Some(format!("the scene has {count} joints, and `gpu` takes up to {MAX_JOINTS}"));
    }
    if let Some(why) = entangled_beyond(scene, MAX_JOINT_BLOCKS) {
        return Some(why);
    }
    let count = colliders(scene);
    let things = if count == scene.bodies.len() { "bodies" } else { "bodies and parts" };
    (count > MAX_BODIES)
        .then(|| format!("the scene has {count} {things}, and `gpu` takes up to {MAX_BODIES}"))
}

fn colliders(scene: &Scene) -> usize {
    scene.bodies.iter().map(|body| body.parts.len().max(1)).sum()
}

pub fn batch_size(scene: &Scene) -> usize {
    BATCH_BODIES / colliders(scene).max(8)
}

pub fn start(scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
    if let Some(why) = unsupported(&scenes[0]) {
        return Err(EngineError::Unsupported(why));
    }
    let mut model = Model::new(scenes, plan);
    model.capacity = model.capacity.min(MAX_CONTACTS);
    let mapping = Mapping::for_batch(&model, scenes.len(), Gpu::shared()?.info().software_device);
    Ok(Box::new(Batch::new(model, scenes, plan, mapping, BUDGET)?))
}

struct Batch {
    model: Model,
    plan: Plan,
    worlds: usize,
    mapping: Mapping,
    stream: Stream,
    /// Each has as many worlds as fit one binding.
    partitions: Vec<Partition>,
}

impl Batch {
    fn new(
        model: Model,
        scenes: &[Scene],
        plan: &Plan,
        mapping: Mapping,
        budget: u32,
    ) -> Result<Self, EngineError> {
        let gpu = Gpu::shared()?;
        let variant = Variant::for_batch(&model, scenes, mapping, gpu.info().software_device);
        let stream = Stream::new(&gpu)?;
        let partitions = Partition::split(&stream, variant, &model, scenes, budget)?;
        Ok(Self { model, plan: plan.clone(), worlds: scenes.len(), mapping, stream, partitions })
    }
}

impl Simulation for Batch {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        self.model.check(chunk, self.worlds)?;
        samples.reset(chunk, self.worlds);
        let Self { model, plan, worlds, stream, partitions, .. } = self;
        let subchunks = Subchunk::cut(chunk, plan, model, *worlds, partitions[0].worlds());
        if let Some(first) = subchunks.first() {
            partitions.iter_mut().try_for_each(|partition| partition.submit(stream, first))?;
        }
        // A subchunk is waited for and decoded while the next one runs.
        for (index, subchunk) in subchunks.iter().enumerate() {
            if let Some(next) = subchunks.get(index + 1) {
                partitions.iter_mut().try_for_each(|partition| partition.submit(stream, next))?;
            }
            partitions
                .iter_mut()
                .try_for_each(|partition| partition.finish(stream, subchunk, samples))?;
        }
        Ok(())
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        Ok(self
            .partitions
            .iter()
            .flat_map(|partition| &partition.troubles)
            .map(|&trouble| self.model.status(trouble))
            .collect())
    }

    fn faults(&mut self) -> Result<Vec<Faults>, EngineError> {
        let mut faults = Vec::new();
        for partition in &self.partitions {
            faults.extend(partition.faults(&mut self.stream)?);
        }
        Ok(faults)
    }

    fn solver_bytes(&self) -> Option<u64> {
        Some(self.partitions.iter().map(Partition::bytes).sum())
    }

    fn counters(&self) -> BTreeMap<&'static str, u64> {
        let mut counters = self.stream.counters();
        let whole = if self.mapping == Mapping::Workgroup { counters["dispatches"] } else { 0 };
        counters.insert("team_dispatches", whole);
        counters
    }
}
