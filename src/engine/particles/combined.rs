//! A scene's soft bodies and its rigid ones, as one simulation.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Solver;
use super::driver::Driver;
use super::inputs::Inputs;
use super::model::{Model, check_indices};
use crate::engine::plan::check_batch;
use crate::engine::{
    Channel, Chunk, EngineError, Faults, Plan, Probe, Samples, Simulation, WorldStatus,
};
use crate::scene::{Object, Scene, Target};

type Started<T> = Result<Box<T>, EngineError>;
type StartRigid<'a> = dyn Fn(&[Scene], &Plan) -> Started<dyn Simulation> + 'a;
type StartSolver<'a> = dyn Fn(&Arc<Model>, &Inputs) -> Started<dyn Solver> + 'a;

/// Starts a batch on one engine's two solvers. The rigid one never sees a soft body, or anything
/// that acts on one.
pub fn start(
    scenes: &[Scene],
    plan: &Plan,
    rigid: &StartRigid<'_>,
    particles: &StartSolver<'_>,
) -> Started<dyn Simulation> {
    let first = check_batch(scenes)?;
    if first.softs.is_empty() {
        return rigid(scenes, plan);
    }
    for scene in scenes {
        check_indices(scene)?;
        super::unsupported(scene).map_or(Ok(()), |why| Err(EngineError::Unsupported(why)))?;
    }
    let mut softs = Vec::new();
    for soft in 0..first.softs.len() {
        let model = Arc::new(Model::new(first, plan, soft));
        let inputs = Inputs::new(&model, scenes, plan);
        softs.push(Driver::new(particles(&model, &inputs)?, model, inputs, scenes));
    }
    let moves = first.bodies.iter().any(|body| !body.fixed);
    let posed = plan.probes.iter().filter(|probe| !is_of_contacts(probe)).any(is_rigid);
    let rigid = if moves || posed { Some(Rigid::start(scenes, plan, rigid)?) } else { None };
    Ok(Box::new(Combined { worlds: scenes.len(), rigid, softs }))
}

struct Combined {
    worlds: usize,
    rigid: Option<Rigid>,
    softs: Vec<Driver>,
}

impl Simulation for Combined {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        samples.reset(chunk, self.worlds);
        if let Some(rigid) = &mut self.rigid {
            rigid.advance(chunk, self.worlds)?;
        }
        let (mut column, mut rigid_column) = (0, 0);
        for probe in chunk.probes {
            let columns = column..column + probe.components();
            column = columns.end;
            match (&self.rigid, probe) {
                (Some(rigid), _) if is_rigid(probe) => columns.for_each(|column| {
                    samples.column_mut(column).copy_from_slice(rigid.samples.column(rigid_column));
                    rigid_column += 1;
                }),
                _ if is_of_contacts(probe) => {
                    columns.for_each(|column| samples.column_mut(column).fill(0.0));
                }
                _ => {}
            }
        }
        self.softs.iter_mut().try_for_each(|soft| soft.advance(chunk, samples))
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        let mut all = match &mut self.rigid {
            Some(rigid) => rigid.simulation.status()?,
            None => vec![WorldStatus::Ok; self.worlds],
        };
        for soft in &self.softs {
            for (status, own) in all.iter_mut().zip(soft.solver.status()) {
                if *status == WorldStatus::Ok {
                    *status = own;
                }
            }
        }
        Ok(all)
    }

    fn faults(&mut self) -> Result<Vec<Faults>, EngineError> {
        self.rigid.as_mut().map_or(Ok(Vec::new()), |rigid| rigid.simulation.faults())
    }

    fn solver_bytes(&self) -> Option<u64> {
        let rigid = self.rigid.as_ref().map_or(Some(0), |rigid| rigid.simulation.solver_bytes())?;
        Some(rigid + self.softs.iter().map(|soft| soft.solver.bytes()).sum::<u64>())
    }

    fn counters(&self) -> BTreeMap<&'static str, u64> {
        let mut all = self.rigid.as_ref().map(|r| r.simulation.counters()).unwrap_or_default();
        for (name, count) in self.softs.iter().flat_map(|soft| soft.solver.counters()) {
            *all.entry(name).or_default() += count;
        }
        all
    }
}

/// The rigid solver, with what it takes to cut its part out of a chunk.
struct Rigid {
    simulation: Box<dyn Simulation>,
    /// For each of the whole plan's channels, whether it is the rigid solver's.
    channels: Vec<bool>,
    /// It skips the knots in the middle of a substep, which only Runge–Kutta stages read.
    knot_stride: usize,
    drives: Vec<f64>,
    samples: Samples,
}

impl Rigid {
    fn start(scenes: &[Scene], plan: &Plan, start: &StartRigid<'_>) -> Result<Self, EngineError> {
        let stripped: Vec<Scene> = scenes.iter().map(without_softs).collect();
        let channels: Vec<_> = plan.channels.iter().map(|&c| renumber(&scenes[0], c)).collect();
        let own_plan = Plan {
            channels: channels.iter().flatten().copied().collect(),
            probes: plan.probes.iter().copied().filter(is_rigid).collect(),
            ..plan.clone()
        };
        Ok(Self {
            simulation: start(&stripped, &own_plan)?,
            channels: channels.iter().map(Option::is_some).collect(),
            knot_stride: scenes[0].knots_per_step() / stripped[0].knots_per_step(),
            drives: Vec::new(),
            samples: Samples::default(),
        })
    }

    fn advance(&mut self, chunk: &Chunk<'_>, worlds: usize) -> Result<(), EngineError> {
        self.drives.clear();
        let knots = chunk.drives.chunks((self.channels.len() * 3 * worlds).max(1));
        for knot in knots.step_by(self.knot_stride) {
            let own = knot.chunks(3 * worlds).zip(&self.channels).filter(|(_, own)| **own);
            own.for_each(|(values, _)| self.drives.extend_from_slice(values));
        }
        let probes: Vec<Probe> = chunk.probes.iter().copied().filter(is_rigid).collect();
        let own = Chunk { drives: &self.drives, probes: &probes, ..*chunk };
        self.simulation.advance(&own, &mut self.samples)
    }
}

/// Whether it reads zero where nothing touches.
fn is_of_contacts(probe: &Probe) -> bool {
    matches!(
        probe,
        Probe::NormalForce(_) | Probe::FrictionForce(_) | Probe::Residual | Probe::Contact { .. }
    )
}

fn is_rigid(probe: &Probe) -> bool {
    !matches!(
        probe,
        Probe::ParticlePositions { .. }
            | Probe::ParticleVelocities { .. }
            | Probe::NormalForce(Object::Soft(_))
            | Probe::FrictionForce(Object::Soft(_))
    )
}

fn on_body(target: &Target) -> bool {
    matches!(target, Target::Body(_))
}

fn without_softs(scene: &Scene) -> Scene {
    let mut scene = scene.clone();
    scene.softs.clear();
    scene.pairs.retain(|pair| matches!(pair.objects, [Object::Body(_), Object::Body(_)]));
    scene.loads.retain(|load| on_body(&load.target));
    scene.springs.retain(|spring| on_body(&spring.target));
    scene.events.retain(|event| on_body(&event.target));
    scene
}

/// The channel's name in the scene without soft bodies, if it has one there.
fn renumber(scene: &Scene, channel: Channel) -> Option<Channel> {
    fn among_rigid<T>(all: &[T], index: usize, target: fn(&T) -> &Target) -> Option<usize> {
        let rigid = |item: &&T| on_body(target(item));
        all.get(index).filter(rigid).map(|_| all[..index].iter().filter(rigid).count())
    }
    let load = |index| among_rigid(&scene.loads, index, |load| &load.target);
    match channel {
        Channel::Force(index) => load(index).map(Channel::Force),
        Channel::Torque(index) => load(index).map(Channel::Torque),
        Channel::LoadPoint(index) => load(index).map(Channel::LoadPoint),
        Channel::SpringPoint(index) => {
            among_rigid(&scene.springs, index, |spring| &spring.target).map(Channel::SpringPoint)
        }
        other => Some(other),
    }
}
