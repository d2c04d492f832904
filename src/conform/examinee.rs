//! The engine under trial, asked in ways that the protocol allows and a short study never needs: for
//! several worlds at once, and for a run in several requests.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::engine::{
    Capabilities, Chunk, Engine, EngineError, EngineInfo, Plan, Probe, Samples, Simulation,
    WorldStatus,
};
use crate::scene::Scene;

/// More worlds than any trial has.
const BATCH_SIZE: usize = 16;

pub(super) struct Examinee {
    engine: Arc<dyn Engine>,
    /// A request ends after each of these steps of a run, in ascending order.
    cuts: &'static [usize],
    log: Arc<Mutex<Log>>,
}

/// What the engine has answered.
#[derive(Default)]
pub(super) struct Log {
    pub samples: Vec<Samples>,
    /// It saw its batch through, so any trouble is a world's own.
    pub finished: bool,
}

fn lock(log: &Mutex<Log>) -> MutexGuard<'_, Log> {
    log.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Examinee {
    pub fn new(engine: Arc<dyn Engine>, cuts: &'static [usize]) -> Self {
        Self { engine, cuts, log: Arc::default() }
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        lock(&self.log)
    }
}

impl Engine for Examinee {
    fn name(&self) -> &str {
        self.engine.name()
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        self.engine.info()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            mechanisms: self.engine.capabilities().mechanisms,
            ..Capabilities::default()
        }
    }

    fn unsupported(&self, scene: &Scene, plan: &Plan) -> Option<String> {
        self.engine.unsupported(scene, plan)
    }

    fn batch_size(&self, _: &Scene) -> usize {
        BATCH_SIZE
    }

    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        let (simulation, log) = (self.engine.start(scenes, plan)?, self.log.clone());
        Ok(Box::new(InPieces { simulation, log, cuts: self.cuts, worlds: scenes.len(), step: 0 }))
    }
}

struct InPieces {
    simulation: Box<dyn Simulation>,
    log: Arc<Mutex<Log>>,
    cuts: &'static [usize],
    worlds: usize,
    /// The steps taken so far.
    step: usize,
}

impl Simulation for InPieces {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        samples.reset(chunk, self.worlds);
        let cuts = self.cuts.iter().filter_map(|cut| cut.checked_sub(self.step));
        // No trial has substeps, so the drives have one knot for each step.
        let knot = chunk.drives.len() / (chunk.steps + 1);
        let (mut start, mut first, mut piece) = (0, 0, Samples::default());
        for end in cuts.filter(|&cut| cut < chunk.steps).chain([chunk.steps]) {
            let last = chunk.sample_after.partition_point(|&after| after <= end);
            let wanted = chunk.sample_after[first..last].iter().map(|after| after - start);
            let (sample_after, drives) =
                (&Vec::from_iter(wanted), &chunk.drives[start * knot..(end + 1) * knot]);
            let request = Chunk { steps: end - start, drives, sample_after, ..*chunk };
            self.simulation.advance(&request, &mut piece)?;
            for component in 0..chunk.probes.iter().map(Probe::components).sum() {
                samples.column_mut(component)[first * self.worlds..last * self.worlds]
                    .copy_from_slice(piece.column(component));
            }
            (start, first) = (end, last);
        }
        self.step += chunk.steps;
        lock(&self.log).samples.push(samples.clone());
        Ok(())
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        self.simulation.status().inspect(|_| lock(&self.log).finished = true)
    }
}
