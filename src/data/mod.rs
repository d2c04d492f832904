//! Measured data: the files of a `data` cell, as trials of samples in SI units.
//!
//! Each file is read as a `Sheet` of cells. Those become a `Recording` of numbers and times, and
//! the recordings are gathered into one [`Dataset`].

mod budget;
mod clock;
mod csv;
mod files;
mod gather;
mod header;
mod keys;
mod parquet;
mod recording;
mod sheet;
#[cfg(test)]
mod tests;
mod time;
mod trial;
mod unit;
mod values;

use std::sync::Arc;

pub(crate) use trial::Trial;

use crate::input::toml::Table;
use crate::input::{Diagnostic, Origin, Result};
use budget::Budget;
use keys::Keys;
use recording::Recording;

/// The most warnings about one cell's files.
const MOST_WARNINGS: usize = 10;

/// All that a `data` cell names.
#[derive(Debug)]
pub(crate) struct Dataset {
    /// The same for every trial. The columns of the time and of the trial's name are among them.
    pub columns: Vec<DataColumn>,
    /// At least one, and no two with the same `id`.
    pub trials: Vec<Arc<Trial>>,
    /// Each file's path as messages name it, and its SHA-256 in hexadecimal.
    pub files: Vec<(String, String)>,
    pub credit: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DataColumn {
    /// A name that a formula can spell.
    pub name: String,
    /// The SI unit of its values, spelt as signals spell theirs; empty if it has none.
    pub unit: &'static str,
    pub is_text: bool,
}

impl Dataset {
    /// Reads the files of a `data` cell of the study at `origin`.
    pub fn read(cell: &Table, origin: &Origin, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let keys = Keys::read(cell)?;
        let mut noted = Vec::new();
        let dataset = Self::read_files(&keys, origin, &mut noted);
        // The files of one logger all have the same faults.
        let first = warnings.len();
        for warning in noted {
            let kept = &warnings[first..];
            if kept.len() < MOST_WARNINGS && kept.iter().all(|w| w.message() != warning.message()) {
                warnings.push(warning);
            }
        }
        dataset.map_err(|error| error.at(&keys.file.span))
    }

    fn read_files(keys: &Keys, origin: &Origin, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let mut budget = Budget::default();
        let mut recordings: Vec<Recording> = Vec::new();
        for file in files::find(keys, origin)? {
            let sheet = files::read(&file.origin, keys, &mut budget, warnings)?;
            let first = recordings.first();
            recordings.push(Recording::new(
                sheet,
                file.matched,
                keys,
                first,
                &mut budget,
                warnings,
            )?);
        }
        gather::gather(recordings, keys, warnings)
    }
}
