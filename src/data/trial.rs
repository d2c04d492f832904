//! One recording, and its values between samples.

use sha2::{Digest, Sha256};

use crate::formula::{EMPTY, is_empty, is_text};

/// Samples at times that start at 0 and never fall.
#[derive(Debug)]
pub(crate) struct Trial {
    /// Its value in the column `trial`: a number, or text as formulas hold it.
    pub id: f64,
    /// At least one, s.
    pub times: Vec<f64>,
    /// By column and sample. A gap is an empty value.
    pub columns: Vec<Vec<f64>>,
    /// Of the times and the values, for the cache.
    pub digest: [u8; 32],
}

impl Trial {
    pub fn new(id: f64, times: Vec<f64>, columns: Vec<Vec<f64>>) -> Self {
        let mut digest = Sha256::new();
        for values in [&times].into_iter().chain(&columns) {
            digest.update(bytemuck::cast_slice::<f64, u8>(values));
        }
        Self { id, times, columns, digest: digest.finalize().into() }
    }

    pub fn duration(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// The samples on either side of a time that `is_filled` passes, and how far the time is from
    /// the one to the other. Beyond either end, both are the sample at that end.
    pub fn around(&self, time: f64, is_filled: impl Fn(usize) -> bool) -> Option<([usize; 2], f64)> {
        let next = self.times.partition_point(|&sampled| sampled <= time);
        let before = (0..next).rev().find(|&sample| is_filled(sample));
        match (before, (next..self.times.len()).find(|&sample| is_filled(sample))) {
            (Some(before), Some(after)) => {
                let [from, to] = [before, after].map(|sample| self.times[sample]);
                Some(([before, after], (time - from) / (to - from)))
            }
            (before, after) => before.or(after).map(|end| ([end; 2], 0.0)),
        }
    }

    /// A column at a time: on the straight line between samples, across gaps too, and held beyond
    /// the ends. Text is held until it changes.
    pub fn at(&self, column: usize, time: f64) -> f64 {
        let values = &self.columns[column];
        let Some((samples, share)) = self.around(time, |sample| !is_empty(values[sample])) else {
            return EMPTY;
        };
        let [before, after] = samples.map(|sample| values[sample]);
        if share == 0.0 || is_text(before) { before } else { before + share * (after - before) }
    }
}
