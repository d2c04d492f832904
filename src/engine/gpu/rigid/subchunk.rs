//! A large chunk goes to the device in subchunks, so that one is decoded while the next runs.

use std::ops::Range;

use super::exchange::{DRIVE_BYTES, sample_size};
use crate::engine::rigid::Model;
use crate::engine::{Chunk, Plan};

/// The most bytes of samples, or of drives, in one partition's subchunk.
const MOST_BYTES: usize = 32 << 20;

/// All worlds wait for the slowest at the end of a subchunk, so less than this is not worth its own.
const FEWEST_BYTES: usize = 256 << 10;

/// Subchunks in a chunk with enough bytes. Only the last is read back while the device stands idle.
const SUBCHUNKS: usize = 4;

/// Some of a chunk's steps, with the samples that follow them.
pub struct Subchunk<'a> {
    pub chunk: &'a Chunk<'a>,
    pub plan: &'a Plan,
    /// In the whole batch.
    pub worlds: usize,
    pub steps: Range<usize>,
    pub samples: Range<usize>,
}

impl<'a> Subchunk<'a> {
    /// Cuts up a chunk for a batch whose largest partition has `partition_worlds`. Only the first subchunk can
    /// be without steps.
    pub fn cut(
        chunk: &'a Chunk<'a>,
        plan: &'a Plan,
        model: &Model,
        worlds: usize,
        partition_worlds: usize,
    ) -> Vec<Self> {
        let step_bytes = model.substeps * model.channels * partition_worlds * DRIVE_BYTES;
        let sample_bytes = sample_size(chunk.probes) * partition_worlds * size_of::<f32>();
        let most_steps = most_in_subchunk(chunk.steps, step_bytes);
        let most_samples = most_in_subchunk(chunk.sample_after.len(), sample_bytes);
        let (mut subchunks, mut step, mut sample) = (Vec::new(), 0, 0);
        while step < chunk.steps || sample < chunk.sample_after.len() {
            let due = &chunk.sample_after[sample..];
            let mut end = chunk.steps.min(step + most_steps);
            if due.len() > most_samples {
                end = end.min(due[most_samples - 1]);
            }
            let samples = sample..sample + due.partition_point(|&after| after <= end);
            sample = samples.end;
            subchunks.push(Self { chunk, plan, worlds, steps: step..end, samples });
            step = end;
        }
        subchunks
    }
}

/// How many of `count` items, each of this many bytes.
fn most_in_subchunk(count: usize, bytes: usize) -> usize {
    let subchunks = (count.saturating_mul(bytes) / FEWEST_BYTES).clamp(1, SUBCHUNKS);
    count.div_ceil(subchunks).min(MOST_BYTES.checked_div(bytes).unwrap_or(count)).max(1)
}
