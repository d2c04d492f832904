//! Sorts rows into batches, and shares those out among the threads.
//!
//! A thread takes one *task* at a time: a few batches, whose results go into the cache together.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::batch::{Batch, engine_plan};
use super::lookup::CacheLookup;
use super::pace::Pace;
use super::request::SimulationRequest;
use crate::engine::EngineError;
use crate::input::{Diagnostic, limits};
use crate::results::Status;
use crate::runner::engines::guarded;
use crate::runner::row_result::RowResult;
use crate::runner::worlds::Worlds;

/// Each thread gets about this many tasks, so that all finish at about the same time.
const TASKS_PER_THREAD: usize = 32;
/// A task of several batches takes at most this many world-steps, which a killed run may lose.
const TASK_WORK: usize = 1 << 21;

/// Each world of a batch keeps the solutions of its ODEs, which may take megabytes.
const WORLDS_WITH_ODES: usize = 32;

/// Rows of one engine, any of which can share a batch.
struct BatchQueue {
    part: usize,
    steps: usize,
    batch_size: usize,
    positions: Vec<usize>,
}

impl BatchQueue {
    fn tasks(&self) -> impl Iterator<Item = (&Self, &[usize])> {
        let even = self.positions.len() / (TASKS_PER_THREAD * rayon::current_num_threads());
        let batches = even.min(TASK_WORK / self.steps.max(1)) / self.batch_size;
        self.positions.chunks(batches.max(1) * self.batch_size).map(move |task| (self, task))
    }
}

/// Simulates the rows that have no result yet. Both lists are by position.
pub(super) fn simulate_missing(
    request: &SimulationRequest<'_>,
    batch_hashes: &[u64],
    cache: &CacheLookup<'_>,
    results: &mut [Option<RowResult>],
) -> Result<(), Diagnostic> {
    let missing = (0..results.len()).filter(|&position| results[position].is_none());
    let queues = queues(request, batch_hashes, missing)?;
    let work = queues.iter().map(|queue| (queue.positions.len() * queue.steps) as u64).sum();
    request.job.begin(&request.plan.run.name, request.label, work);
    let results = Mutex::new(results);
    let tasks: Vec<(&BatchQueue, &[usize])> = queues.iter().flat_map(BatchQueue::tasks).collect();
    tasks.into_iter().par_bridge().try_for_each(|(queue, task)| {
        let done = run_task(request, queue, task, cache)?;
        let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
        done.into_iter().for_each(|(position, result)| results[position] = Some(result));
        Ok(())
    })
}

fn queues(
    request: &SimulationRequest<'_>,
    batch_hashes: &[u64],
    positions: impl Iterator<Item = usize>,
) -> Result<Vec<BatchQueue>, Diagnostic> {
    let (mut queues, mut numbers) = (Vec::<BatchQueue>::new(), HashMap::new());
    for position in positions {
        let (plan, row) = (request.plan, request.rows[position]);
        let part = plan.part_of(row);
        let number = *numbers.entry((part, batch_hashes[position])).or_insert(queues.len());
        if number == queues.len() {
            let (world, _) = plan.world(row)?;
            let size = guarded(|| Ok(plan.engine(row).engine.batch_size(&world.scene)));
            let has_ode = world.series.is_some_and(|series| series.has_ode());
            let most = if has_ode { WORLDS_WITH_ODES } else { usize::MAX };
            // Worlds with hulls and meshes of their own together take no more room than one large mesh.
            let with_shapes = limits::TRIANGLES.checked_div(world.own_triangles).unwrap_or(most);
            let batch_size = size.unwrap_or(1).min(most).min(with_shapes).max(1);
            queues.push(BatchQueue { part, steps: world.steps, batch_size, positions: Vec::new() });
        }
        queues[number].positions.push(position);
    }
    Ok(queues)
}

/// Runs a task's batches. A crash may not happen again, so its rows stay out of the cache, as do
/// those of a batch that is abandoned.
fn run_task(
    request: &SimulationRequest<'_>,
    queue: &BatchQueue,
    task: &[usize],
    cache: &CacheLookup<'_>,
) -> Result<Vec<(usize, RowResult)>, Diagnostic> {
    let (mut done, mut crashed) = (Vec::with_capacity(task.len()), Vec::new());
    for positions in task.chunks(queue.batch_size) {
        if request.job.go_on().is_err() {
            break;
        }
        let rows = positions.iter().map(|&position| request.rows[position]);
        let worlds = Worlds::build(request.plan, rows)?;
        match request.job.call(|| run_batch(request, worlds)) {
            Ok(results) => done.extend(positions.iter().copied().zip(results)),
            Err(error) => {
                let lasting = matches!(error, EngineError::Unsupported(_));
                let results = positions.iter().map(|&position| (position, error.clone().into()));
                if lasting { &mut done } else { &mut crashed }.extend(results);
            }
        }
    }
    cache.save(queue.part, &done);
    request.job.go_on()?;
    done.extend(crashed);
    Ok(done)
}

/// Simulates the worlds that their engine accepts, and gives a result for each of all.
fn run_batch(
    request: &SimulationRequest<'_>,
    mut worlds: Worlds,
) -> Result<Vec<RowResult>, EngineError> {
    let (recorder, progress) = (request.recorder, request.job.progress);
    let (engine, bindings) = (&*request.plan.engine(worlds.rows[0]).engine, &recorder.bindings);
    let plan = engine_plan(&worlds, bindings);
    let refusals: Vec<Option<String>> =
        worlds.scenes.iter().map(|scene| crate::engine::refusal(engine, scene, &plan)).collect();
    worlds.retain(|world| refusals[world].is_none());
    progress.advance(((refusals.len() - worlds.scenes.len()) * worlds.steps) as u64);

    let mut results = Vec::new().into_iter();
    if !worlds.scenes.is_empty() {
        let inputs = worlds.rows.iter().map(|&row| request.inputs(row)).collect();
        let mut batch = Batch::start(engine, &worlds, bindings, inputs, progress)?;
        batch.pace = request.job.cancel.map(Pace::new);
        let values = (recorder.record)(&mut batch)?;
        results = batch.finish(values)?.into_iter();
    }
    let result = |refusal: Option<String>| match refusal {
        Some(why) => RowResult::trouble(Status::Unsupported, why),
        None => results.next().unwrap_or_default(),
    };
    Ok(refusals.into_iter().map(result).collect())
}
