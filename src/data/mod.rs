//! Measured data: the files of a `data` cell, as trials of samples in SI units.

mod trial;

use std::sync::Arc;

pub(crate) use trial::Trial;

use crate::input::toml::Table;
use crate::input::{Diagnostic, Origin, Result};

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
        let _ = (origin, warnings);
        Err(cell.span.error("not written yet"))
    }
}
