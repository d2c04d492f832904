//! The particle solver on the GPU: one invocation for each particle.
//!
//! A body that fits a workgroup takes many ticks in a dispatch, with a barrier between them. A larger
//! one takes a dispatch for each tick. The state stays on the device, except around an event.

mod layout;
mod partition;

use std::collections::BTreeMap;

use super::device::Gpu;
use super::kernel::WORKGROUP;
use super::stream::Stream;
use crate::engine::particles::inputs::Inputs;
use crate::engine::particles::model::{Adjacency, Model};
use crate::engine::particles::{
    COUPLING_ROUNDS, FRICTION_SWEEPS, NORMAL_SWEEPS, Particle, Records, Solver, Span,
};
use crate::engine::{EngineError, WorldStatus};
use crate::scene::Scene;
#[cfg(test)]
pub(super) use layout::shader;
use layout::{BUFFERS, Job, MOST_CONTACTS};
use partition::{Partition, Pending, Shared};

/// Particles and springs in a good batch: enough to fill a card.
pub const ITEMS_PER_BATCH: usize = 1 << 20;

/// Loop iterations that an invocation may take in one dispatch. Mesa's software adapter silently
/// ends all loops after 65,535, and real cards have watchdogs.
const LOOP_BUDGET: usize = 40_000;

pub fn start(
    scenes: &[Scene],
    model: &Model,
    inputs: &Inputs,
) -> Result<Box<dyn Solver>, EngineError> {
    Ok(Box::new(Batch::new(scenes, model, inputs, usize::MAX, LOOP_BUDGET)?))
}

/// A batch, in as many partitions as the limit on a binding's size demands.
struct Batch {
    stream: Stream,
    shared: Shared,
    partitions: Vec<Partition>,
    /// The records of the last span, which come back while the next one runs.
    pending: Vec<Pending>,
}

impl Batch {
    fn new(
        scenes: &[Scene],
        model: &Model,
        inputs: &Inputs,
        binding_limit: usize,
        loop_budget: usize,
    ) -> Result<Self, EngineError> {
        let gpu = Gpu::shared()?;
        let stream = Stream::new(&gpu)?;
        let (job, topology) = Job::new(model, inputs);
        let ticks_in_budget = loop_budget / iterations_per_tick(model);
        if ticks_in_budget == 0 {
            let why = "a particle with more springs and loads than one GPU dispatch can sum";
            return Err(EngineError::Unsupported(why.into()));
        }
        let shared = Shared {
            kernel: gpu.kernel(&layout::shader(), "advance", &BUFFERS)?,
            topology: stream.upload(&topology)?,
            ticks_per_dispatch: if model.particles() <= WORKGROUP { ticks_in_budget } else { 1 },
            batch_worlds: scenes.len(),
        };
        let binding_limit = binding_limit.min(gpu.binding_limit);
        let per_partition = (binding_limit / largest_buffer_per_world(&job, model)).max(1);
        let partition = |first: usize| {
            let worlds = first..scenes.len().min(first + per_partition);
            Partition::new(&stream, job, worlds, scenes, model, inputs)
        };
        let partitions =
            (0..scenes.len()).step_by(per_partition).map(partition).collect::<Result<_, _>>()?;
        Ok(Self { stream, shared, partitions, pending: Vec::new() })
    }

    fn collect(&mut self, pending: Vec<Pending>) -> Result<Vec<Records>, EngineError> {
        pending.into_iter().map(|records| records.wait(&mut self.stream)).collect()
    }
}

/// At most, with each loop's last test counted as an iteration.
fn iterations_per_tick(model: &Model) -> usize {
    let longest = |all: &Adjacency| {
        (0..model.particles()).map(|particle| all.of(particle).len() + 1).max().unwrap_or(1)
    };
    let edges: usize =
        [&model.neighbours, &model.tethered, &model.loaded].map(longest).iter().sum();
    let rounds = 1 + COUPLING_ROUNDS;
    let sweeps = match model.obstacles.len() {
        0 | 1 => 8,
        _ => (rounds + 2) * (NORMAL_SWEEPS + 1) + rounds * (FRICTION_SWEEPS + 1) + 8,
    };
    let contacts = model.obstacles.len().min(MOST_CONTACTS);
    edges + model.obstacles.len() + sweeps * (contacts + 2) + 4 * model.force_slots + 16
}

/// In bytes, for a span of one step with two samples. Longer spans stay far below the limit.
fn largest_buffer_per_world(job: &Job, model: &Model) -> usize {
    let vectors = [
        job.state_rows() * job.tile_slots.div_ceil(job.tile_worlds) as usize * 2,
        job.links as usize,
        model.entries(),
        job.varying_inputs as usize * model.substeps,
    ];
    vectors.into_iter().max().unwrap_or(1) * size_of::<[f32; 4]>()
}

impl Solver for Batch {
    fn run(&mut self, span: &Span<'_>) -> Result<Vec<Records>, EngineError> {
        let mut queued = Vec::new();
        for partition in &mut self.partitions {
            queued.extend(partition.run(&mut self.stream, &self.shared, span)?);
        }
        if queued.is_empty() {
            return Ok(Vec::new());
        }
        let earlier = std::mem::replace(&mut self.pending, queued);
        self.collect(earlier)
    }

    fn finish(&mut self) -> Result<Vec<Records>, EngineError> {
        self.partitions.iter_mut().try_for_each(|partition| partition.check(&mut self.stream))?;
        let last = std::mem::take(&mut self.pending);
        self.collect(last)
    }

    fn edit(
        &mut self,
        worlds: &[usize],
        change: &dyn Fn(usize, &mut [Particle]),
    ) -> Result<(), EngineError> {
        self.partitions
            .iter_mut()
            .try_for_each(|partition| partition.edit(&mut self.stream, worlds, change))
    }

    fn status(&self) -> Vec<WorldStatus> {
        self.partitions.iter().flat_map(Partition::status).collect()
    }

    fn bytes(&self) -> u64 {
        self.shared.topology.size() + self.partitions.iter().map(Partition::bytes).sum::<u64>()
    }

    fn counters(&self) -> BTreeMap<&'static str, u64> {
        self.stream.counters()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::particles;
    use crate::engine::{Chunk, Plan, Probe, Samples};
    use crate::scene::{Body, Shape, Soft};

    /// Where each of five dumbbells, thrown along a floor, is after `steps`.
    fn throw(
        steps: usize,
        binding_limit: usize,
        loop_budget: usize,
    ) -> Result<Samples, EngineError> {
        let scene = |world: u8| {
            let mut soft = Soft::new("dumbbell", [[0.0, 0.0, 0.1], [0.1, 0.0, 0.2]]);
            soft.links = [[0, 1]].into();
            soft.velocities = [[f64::from(world), 0.0, 0.0]; 2].into();
            let floor = Body::new("floor", Shape::Plane { normal: [0.0, 0.0, 1.0] });
            Scene { softs: vec![soft], bodies: vec![floor], ..Scene::default() }
        };
        let scenes: Vec<Scene> = (0..5).map(scene).collect();
        let probes = [Probe::ParticlePositions { soft: 0, first: 0, count: 2 }];
        let plan = Plan { probes: probes.into(), ..Plan::default() };
        let mut samples = Samples::default();
        particles::start(
            &scenes,
            &plan,
            &|_, _| panic!("there is no rigid body"),
            &|model, inputs| {
                Ok(Box::new(Batch::new(&scenes, model, inputs, binding_limit, loop_budget)?))
            },
        )?
        .advance(&Chunk::new(steps, &probes, &[steps]), &mut samples)?;
        Ok(samples)
    }

    #[test]
    fn a_batch_split_at_the_binding_limit_gives_the_same_results() {
        let Ok(_) = Gpu::shared().inspect_err(|why| crate::skip::skipped_outside_ci(why)) else {
            return;
        };
        let whole = throw(200, usize::MAX, LOOP_BUDGET).unwrap();
        assert!(whole.get(0, 0, 4) > whole.get(0, 0, 1) + 0.5);
        assert_eq!(throw(200, 2000, LOOP_BUDGET).unwrap(), whole);
    }

    #[test]
    fn a_shader_that_the_driver_cuts_short_gives_no_result() {
        let Ok(_) = Gpu::shared().inspect_err(|why| crate::skip::skipped_outside_ci(why)) else {
            return;
        };
        // Only some drivers stop a long loop, so the result must be either refused or right.
        match throw(20_000, usize::MAX, usize::MAX) {
            Ok(samples) => assert_eq!(samples, throw(20_000, usize::MAX, LOOP_BUDGET).unwrap()),
            Err(error) => assert_eq!(error, crate::engine::gpu::stream::cut_short()),
        }
    }
}
