//! A request's rows in the cache: under which keys, and in which buckets.

use super::request::SimulationRequest;
use crate::notebook::{World, slot};
use crate::results::{EngineSweep, Shard};
use crate::runner::cache::{self, Bucket, Cache, CachedRows, Key};
use crate::runner::engines::SelectedEngine;
use crate::runner::job::{JobMode, StudyJob};
use crate::runner::row_result::RowResult;
use crate::runner::worlds::Options;

/// All that a world's results depend on, besides the subject of its bucket.
pub(super) fn key(world: &World, values: &[f64], options: &Options, inputs: &[f64]) -> Key {
    let drives: Vec<String> = world.drives.iter().map(|drive| drive.fingerprint(values)).collect();
    // Equal worlds of one case are each computed, or a check across them could never fail.
    let place = [values[slot::WORLD], values[slot::WORLDS]];
    let named = (
        &world.spring_names,
        &world.markers,
        &world.contacts,
        world.series.as_ref().map(|own| own.fingerprint()),
    );
    Key::of(&(place, world.scene.abridged(), world.steps, named, drives, options, inputs))
}

/// Where the rows that the cache lacks go, once they are simulated.
pub(super) struct CacheLookup<'a> {
    /// By position.
    keys: &'a [Key],
    /// For each engine: the bucket that takes its new rows, and their subject.
    targets: Vec<Option<(Bucket<'a>, Key)>>,
    shards: Option<usize>,
}

impl<'a> CacheLookup<'a> {
    /// Fills in the `results` that the cache holds, and adds hits and misses to the job's tally.
    pub fn fetch(
        request: &SimulationRequest<'a>,
        keys: &'a [Key],
        results: &mut [Option<RowResult>],
    ) -> Self {
        let fetch_part = |part: &EngineSweep| {
            let [first, end] = [part.rows.start, part.rows.end]
                .map(|edge| request.rows.partition_point(|&row| row < edge));
            let own = || first..end;
            fetch_engine(request, &request.rows[own()], &keys[own()], &mut results[own()])
        };
        let targets = request.plan.parts.iter().map(fetch_part).collect();
        Self { keys, targets, shards: request.job.mode.shards() }
    }

    /// Saves some results of the engine with this index, each given with its position.
    pub fn save(&self, part: usize, results: &[(usize, RowResult)]) {
        if !results.is_empty()
            && let Some((bucket, subject)) = &self.targets[part]
        {
            let keyed = results.iter().map(|(position, result)| (self.keys[*position], result));
            bucket.put(&CachedRows {
                subject: *subject,
                shards: self.shards,
                rows: keyed.collect(),
            });
        }
    }
}

/// Takes one engine's rows from the cache, and returns the bucket and the subject of new ones.
fn fetch_engine<'a>(
    request: &SimulationRequest<'a>,
    rows: &[usize],
    keys: &[Key],
    results: &mut [Option<RowResult>],
) -> Option<(Bucket<'a>, Key)> {
    let SimulationRequest { job, plan, recorder, .. } = *request;
    let engine = plan.engine(*rows.first()?);
    let info = engine.info.as_ref().ok()?;
    let subject = job.cache.and_then(Cache::executable).map(|executable| {
        let place = (&job.study.name, &plan.run.name);
        let selection = recorder.is_bulky.then_some(keys);
        let recorded = (&recorder.bindings.texts, &recorder.subject, selection);
        Key::of(&(executable, place, (engine.name(), &info.version, &info.settings), recorded))
    });
    let (sources, target) =
        subject.map(|subject| buckets(job, engine, subject)).unwrap_or_default();
    let mut contents = plan.run.fit.as_ref().and_then(|_| job.cache_contents.lock().ok());
    let made_by_shards =
        cache::fetch(&sources, subject.unwrap_or_default(), keys, results, contents.as_deref_mut());

    let missing = || rows.iter().zip(&*results).filter(|(_, result)| result.is_none());
    let (mut tally, misses) = (job.tally(), missing().count());
    tally.cached += rows.len() - misses;
    tally.computed += misses;
    // Where shards should have filled the cache, a missing row tells which of them is lost.
    let shards = match job.mode {
        JobMode::Whole { .. } => made_by_shards,
        JobMode::Shard(_) => None,
        JobMode::Audit { shards } => Some(shards),
    };
    if let Some(count) = shards {
        let shard =
            |row| job.shard_of(plan.run, engine.name(), plan.sweep(row), plan.in_sweep(row), count);
        tally.lost.extend(missing().map(|(&row, _)| shard(row)));
    }
    target.zip(subject)
}

/// The buckets that may hold an engine's rows of a subject, and the one that takes new rows.
fn buckets<'a>(
    job: &StudyJob<'a>,
    engine: &SelectedEngine,
    subject: Key,
) -> (Vec<Bucket<'a>>, Option<Bucket<'a>>) {
    let Some(shards) = job.shards() else { return Default::default() };
    let common = || shards.cache.bucket(subject);
    match job.mode {
        _ if !engine.engine.capabilities().uncacheable => (vec![common()], Some(common())),
        JobMode::Shard(shard) => (Vec::new(), Some(shards.handover(engine, shard))),
        JobMode::Whole { gathers: Some(count) } | JobMode::Audit { shards: count } => {
            (Shard::all(count).map(|shard| shards.handover(engine, shard)).collect(), None)
        }
        JobMode::Whole { gathers: None } => Default::default(),
    }
}
