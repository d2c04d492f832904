//! A batch of worlds: one register's worth at a time, shared out among threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use super::scratch::Scratch;
use super::simd::Drives;
use super::worlds::Worlds;
use super::{sample, step};
use crate::engine::cpu::lanes::{Lanes, WithLanes, kernel};
use crate::engine::rigid::Model;
use crate::engine::{Chunk, EngineError, Faults, Plan, Samples, Simulation, WorldStatus};
use crate::scene::Scene;

/// Fewer body-steps than this in a chunk are not worth waking another thread.
const PARALLEL_WORK: usize = 256;

/// Starts a batch of scenes that hold no soft body.
pub struct StartBatch<'a> {
    pub scenes: &'a [Scene],
    pub plan: &'a Plan,
}

impl WithLanes for StartBatch<'_> {
    type Output = Box<dyn Simulation>;

    fn run<L: Lanes>(self, zero: L) -> Self::Output {
        let model = Model::new(self.scenes, self.plan);
        let registers = (self.scenes.chunks(L::WIDTH).enumerate())
            .map(|(at, scenes)| (Worlds::new(zero, &model, scenes, at * L::WIDTH), Vec::new()))
            .collect();
        Box::new(Batch { model, worlds: self.scenes.len(), registers, scratches: Vec::new() })
    }
}

struct Batch<L: Lanes> {
    model: Model,
    worlds: usize,
    /// Each with its samples of the current chunk.
    registers: Vec<(Worlds<L>, Vec<f64>)>,
    /// One for each of rayon's threads, or for each register if those are fewer.
    scratches: Vec<Mutex<Scratch<L>>>,
}

impl<L: Lanes> Simulation for Batch<L> {
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError> {
        let Self { model, registers, scratches, .. } = self;
        model.check(chunk, self.worlds)?;
        let drives = Drives { values: chunk.drives, channels: model.channels, worlds: self.worlds };
        let work = chunk.steps * model.bodies.len();
        let parallel = registers.len() > 1 && registers.len() * work >= PARALLEL_WORK;
        let threads = rayon::current_num_threads();
        // A thread that waits for its helpers may take up another register, and so needs another scratch.
        let cores = threads.div_ceil(registers.len());
        let needed = if parallel { threads.min(registers.len()) } else { 1 };
        scratches.resize_with(needed.max(scratches.len()), || Mutex::new(Scratch::new()));
        // A register's worlds take all of their steps at once, while they are in the cache.
        let advance = |(worlds, recorded): &mut (Worlds<L>, Vec<f64>)| {
            let place = match cores {
                1 => rayon::current_thread_index().unwrap_or(0),
                _ => worlds.first / L::WIDTH,
            };
            let mut scratch = locked(&scratches[if parallel { place } else { 0 }]);
            scratch.cores = cores;
            recorded.clear();
            let mut due = chunk.sample_after.iter().peekable();
            for taken in 0..=chunk.steps {
                if due.next_if_eq(&&taken).is_some() {
                    sample::record(worlds, model, chunk.probes, recorded);
                }
                if taken < chunk.steps {
                    kernel!(
                        worlds.zero,
                        step::step(worlds, &mut scratch, model, &drives, taken * model.substeps)
                    );
                }
            }
        };
        if parallel {
            // Left to itself rayon ends on long runs of items, while other threads stand idle.
            registers.par_iter_mut().with_max_len(PARALLEL_WORK.div_ceil(work)).for_each(advance);
        } else {
            registers.iter_mut().for_each(advance);
        }
        samples.reset(chunk, self.worlds);
        sample::collect(registers, chunk, self.worlds, samples);
        Ok(())
    }

    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError> {
        let troubles = (self.registers.iter())
            .flat_map(|(worlds, _)| (0..worlds.count).map(|lane| sample::trouble(worlds, lane)));
        Ok(troubles.map(|trouble| self.model.status(trouble)).collect())
    }

    fn faults(&mut self) -> Result<Vec<Faults>, EngineError> {
        let registers = self.registers.iter().map(|(worlds, _)| worlds);
        Ok(registers.flat_map(|own| (0..own.count).map(|lane| own.audit.faults(lane))).collect())
    }

    fn solver_bytes(&self) -> Option<u64> {
        let worlds = self.registers.iter().map(|(worlds, _)| worlds.bytes());
        let scratches = self.scratches.iter().map(|scratch| locked(scratch).bytes());
        Some(worlds.chain(scratches).sum::<usize>() as u64)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
