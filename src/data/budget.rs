//! How much of the limits the files of one `data` cell have used.

use crate::input::{Diagnostic, Result, limits};
use crate::units::count;

pub(super) const THIN_OUT: &str =
    "keep only the trials and the columns that the study needs, or every tenth sample";

#[derive(Default)]
pub(super) struct Budget {
    samples: usize,
    cells: usize,
    trials: usize,
}

impl Budget {
    /// Takes a file's samples, before they are read.
    pub fn take_samples(&mut self, path: &str, rows: usize, columns: usize) -> Result<()> {
        self.samples = self.samples.saturating_add(rows);
        self.cells = self.cells.saturating_add(rows.saturating_mul(columns));
        check(path, columns, limits::COLUMNS, "columns")?;
        check(path, self.samples, limits::SAMPLES, "samples")?;
        check(path, self.cells, limits::DATA_CELLS, "cells")
    }

    pub fn take_trial(&mut self, path: &str) -> Result<()> {
        self.trials += 1;
        check(path, self.trials, limits::TRIALS, "trials").map_err(|error| {
            error.hint("`trial` must name a column that is the same throughout a recording")
        })
    }
}

pub(super) fn check(path: &str, used: usize, limit: usize, what: &str) -> Result<()> {
    if used <= limit {
        return Ok(());
    }
    let message = format!("with {path}, the data exceed the limit of {} {what}", count(limit));
    Err(Diagnostic::error(message).hint(THIN_OUT))
}
