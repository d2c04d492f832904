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

/// A card runs a workgroup on one multiprocessor, and its worlds wait wherever they part ways. So they
/// are spread over this many workgroups, a few for each multiprocessor of a large card, before any fills.
const SPREAD: usize = 256;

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
    Ok(Box::new(Batch::new(model, scenes, plan, None, Limits::default())?))
}

#[derive(Clone, Copy)]
struct Limits {
    /// As `Job::budget`.
    budget: u32,
    /// The most bytes in a buffer, if the adapter allows that many.
    binding: usize,
    /// In place of [`SPREAD`], or of 1 on a software adapter, which pays for idle invocations.
    spread: Option<usize>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { budget: BUDGET, binding: usize::MAX, spread: None }
    }
}

struct Batch {
    model: Model,
    plan: Plan,
    worlds: usize,
    stream: Stream,
    /// As few as the limit on a buffer's size allows. They run one after another.
    partitions: Vec<Partition>,
}

impl Batch {
    /// Without a `mapping`, it takes the one that suits the count of worlds in a partition.
    fn new(
        model: Model,
        scenes: &[Scene],
        plan: &Plan,
        mapping: Option<Mapping>,
        limits: Limits,
    ) -> Result<Self, EngineError> {
        let gpu = Gpu::shared()?;
        let (stream, software) = (Stream::new(&gpu)?, gpu.is_software());
        let limits = Limits { binding: limits.binding.min(gpu.binding_limit), ..limits };
        let most = partition::most_worlds(&model, &scenes[0], limits.binding);
        let size = scenes.len().div_ceil(scenes.len().div_ceil(most));
        let mapping = mapping.unwrap_or_else(|| Mapping::for_batch(&model, size, software));
        let variant = Variant::for_batch(&model, scenes, mapping, software);
        let partitions = (scenes.chunks(size).enumerate())
            .map(|(at, own)| Partition::new(&stream, variant, &model, at * size, own, limits))
            .collect::<Result<_, _>>()?;
        Ok(Self { model, plan: plan.clone(), worlds: scenes.len(), stream, partitions })
    }
}

impl Simulation for Batch {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        self.model.check(chunk, self.worlds)?;
        samples.reset(chunk, self.worlds);
        let Self { model, plan, worlds, stream, partitions, .. } = self;
        let largest = partitions.iter().map(Partition::worlds).max().unwrap_or(0);
        let subchunks = Subchunk::cut(chunk, plan, model, *worlds, largest);
        if let Some(first) = subchunks.first() {
            partitions.iter_mut().try_for_each(|partition| partition.submit(stream, first))?;
        }
        // A subchunk is waited for and decoded while the next one runs.
        for (index, subchunk) in subchunks.iter().enumerate() {
            if let Some(next) = subchunks.get(index + 1) {
                partitions.iter_mut().try_for_each(|partition| partition.submit(stream, next))?;
            }
            let mut at = 0;
            while let Some(partition) = partitions.get_mut(at) {
                match partition.finish(stream, subchunk, samples)? {
                    Some(half) => partitions.insert(at + 1, half),
                    None => at += 1,
                }
            }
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
        let whole = self.partitions[0].mapping() == Mapping::Workgroup;
        counters.insert("team_dispatches", if whole { counters["dispatches"] } else { 0 });
        counters
    }
}
