//! One recording, and its values between samples.

use std::sync::OnceLock;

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
    /// By column, once it is read: the samples that are no gaps.
    filled: Vec<OnceLock<Vec<u32>>>,
}

impl Trial {
    pub fn new(id: f64, times: Vec<f64>, columns: Vec<Vec<f64>>) -> Self {
        let mut digest = Sha256::new();
        for values in [&times].into_iter().chain(&columns) {
            digest.update(bytemuck::cast_slice::<f64, u8>(values));
        }
        let filled = vec![OnceLock::new(); columns.len()];
        Self { id, times, columns, digest: digest.finalize().into(), filled }
    }

    pub fn duration(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// A column's first sample that is no gap.
    pub fn first(&self, column: usize) -> f64 {
        self.columns[column].iter().copied().find(|&value| !is_empty(value)).unwrap_or(EMPTY)
    }

    /// A column's samples on either side of a time, across any gap, and how far the time is from
    /// the one to the other. Beyond either end, both are the sample at that end.
    pub fn around(&self, column: usize, time: f64) -> Option<([usize; 2], f64)> {
        let filled = self.filled[column].get_or_init(|| {
            let samples = (0..).zip(&self.columns[column]);
            samples.filter(|sample| !is_empty(*sample.1)).map(|sample| sample.0).collect()
        });
        let next = filled.partition_point(|&sample| self.times[sample as usize] <= time);
        let places = [next.saturating_sub(1), next.min(filled.len().checked_sub(1)?)];
        let [before, after] = places.map(|place| filled[place] as usize);
        let (from, to) = (self.times[before], self.times[after]);
        Some(([before, after], if before == after { 0.0 } else { (time - from) / (to - from) }))
    }

    /// A column at a time, on the straight line between samples. Text is held until it changes.
    pub fn at(&self, column: usize, time: f64) -> f64 {
        let Some((samples, share)) = self.around(column, time) else { return EMPTY };
        let [before, after] = samples.map(|sample| self.columns[column][sample]);
        if share == 0.0 || is_text(before) { before } else { before + share * (after - before) }
    }
}
