//! The reader as a study meets it: files in a folder, and the keys of a cell.

mod csv;
mod files;
mod parquet;
mod times;
mod units;

use std::fs;

use super::Dataset;
use crate::formula;
use crate::input::{Diagnostic, Origin, Result, SourceText, toml};

struct Reading {
    outcome: Result<Dataset>,
    warnings: Vec<Diagnostic>,
}

fn read_at(study: &Origin, keys: &str) -> Reading {
    let source = SourceText::new("study.md", keys);
    let cell = toml::parse(keys, &source.span(0..keys.len()), &|range| source.span(range)).unwrap();
    let mut warnings = Vec::new();
    Reading { outcome: Dataset::read(&cell, study, &mut warnings), warnings }
}

fn read_files(files: &[(&str, impl AsRef<[u8]>)], keys: &str) -> Reading {
    // Brackets in the study's own folder are no pattern.
    let folder = tempfile::Builder::new().prefix("lab [1] ").tempdir().unwrap();
    for (name, contents) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    read_at(&Origin::File(folder.path().join("study.md")), keys)
}

fn read(text: &str, keys: &str) -> Reading {
    read_files(&[("lab.csv", text)], &format!("file = 'lab.csv'\n{keys}"))
}

fn show(value: f64) -> String {
    match formula::as_text(value) {
        Some(text) => format!("'{text}'"),
        None if formula::is_empty(value) => "_".into(),
        None => value.to_string(),
    }
}

impl Reading {
    fn dataset(&self) -> &Dataset {
        self.outcome.as_ref().unwrap_or_else(|error| panic!("{error}"))
    }

    /// A column in each trial, as in `1 2 | 3 _`.
    fn column(&self, name: &str) -> String {
        let Dataset { columns, trials, .. } = self.dataset();
        let column = columns.iter().position(|column| column.name == name).expect(name);
        let line = |values: &[f64]| values.iter().map(|&v| show(v)).collect::<Vec<_>>().join(" ");
        trials.iter().map(|trial| line(&trial.columns[column])).collect::<Vec<_>>().join(" | ")
    }

    fn ids(&self) -> String {
        self.dataset().trials.iter().map(|trial| show(trial.id)).collect::<Vec<_>>().join(" ")
    }

    /// Each column's name and unit.
    fn header(&self) -> String {
        let columns = self.dataset().columns.iter();
        columns.map(|own| format!("{}[{}]", own.name, own.unit)).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn assert_refused(&self, file: &str, line: usize, words: &str) {
        let Err(error) = &self.outcome else { panic!("read as {}", self.header()) };
        let (path, own_line) = error.place().unwrap();
        let is_right = path.ends_with(file) && own_line == line;
        assert!(is_right && error.to_string().contains(words), "{error}");
    }

    #[track_caller]
    fn assert_warned(&self, words: &str) {
        let found = self.warnings.iter().any(|warning| warning.to_string().contains(words));
        assert!(found, "{:?}", self.warnings);
    }
}
