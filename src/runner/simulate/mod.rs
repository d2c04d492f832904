//! From rows to what a [`Recorder`] takes of their simulations: out of the cache where it can be,
//! and otherwise from batches on the engines.

mod batch;
mod bindings;
mod dispatch;
mod drive;
mod lookup;
mod pace;
mod request;
mod resample;

use rayon::prelude::*;

pub(crate) use self::batch::Batch;
pub(super) use self::batch::engine_plan;
pub(super) use self::bindings::{Binding, Bindings, SampleChunk, Watch};
use self::lookup::CacheLookup;
pub(super) use self::request::{Recorder, SimulationRequest};
pub(super) use self::resample::{LeftOut, Resampler, Sampled, Span, between, in_steps, resample};
use super::cache::Key;
use super::job::JobMode;
use super::row_result::RowResult;
use super::worlds;
use crate::input::Diagnostic;
use crate::results::Status;

/// A result for each of the request's rows.
pub(super) fn run(request: &SimulationRequest<'_>) -> Result<Vec<RowResult>, Diagnostic> {
    let (batch_hashes, keys) = identify(request)?;
    let mut results = vec![None; request.rows.len()];
    let cache = CacheLookup::fetch(request, &keys, &mut results);
    if !matches!(request.job.mode, JobMode::Audit { .. }) {
        dispatch::simulate_missing(request, &batch_hashes, &cache, &mut results)?;
    }
    let absent = || RowResult::trouble(Status::Error, "it is not in the cache");
    Ok(results.into_iter().map(|result| result.unwrap_or_else(absent)).collect())
}

/// For each row: a hash of what it must share with others in a batch, and its key in the cache.
fn identify(request: &SimulationRequest<'_>) -> Result<(Vec<u64>, Vec<Key>), Diagnostic> {
    let identify = |&row: &usize| {
        request.job.go_on()?;
        let (world, values) = request.plan.world(row)?;
        let options = request.plan.sweep(row).options(&values);
        let key =
            request.job.cache.map(|_| lookup::key(&world, &values, &options, &request.inputs(row)));
        Ok((worlds::batch_hash(&world, &options), key.unwrap_or_default()))
    };
    request.rows.par_iter().map(identify).collect()
}
