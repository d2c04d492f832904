//! The files that a `data` cell names, and the reader for each.

use std::path::Path;

use glob::{MatchOptions, Pattern};

use super::budget::{self, Budget};
use super::keys::Keys;
use super::sheet::Sheet;
use super::{csv, parquet};
use crate::input::{Diagnostic, Origin, Result, journal, limits, unreadable};

/// How files of other formats start, and what they are.
const OTHER_FORMATS: &[(&[u8], &str)] = &[
    (b"PK\x03\x04", "a spreadsheet or a zip archive"),
    (b"\xd0\xcf\x11\xe0", "a spreadsheet"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\x89HDF", "an HDF5 file"),
    (b"\x93NUMPY", "a numpy array"),
    (b"MATLAB", "a MATLAB file"),
    (b"ARROW1", "an Arrow file"),
];

pub(super) struct DataFile {
    pub origin: Origin,
    /// What the `*` matched. With several, all from the first to the last.
    pub matched: Option<String>,
}

/// At least one file, in natural order.
pub(super) fn find(keys: &Keys, study: &Origin) -> Result<Vec<DataFile>> {
    let name = keys.file.text.replace('\\', "/");
    let mut files = match name.contains('*') {
        true => matching(&name, study)?,
        false => vec![DataFile { origin: study.beside(&name), matched: None }],
    };
    if files.is_empty() {
        let error = Diagnostic::error(format!("no file matches {}", study.beside(&name).name()));
        let hint = "check the path; one inside a study starts from that study's folder";
        return Err(with_credit(error.hint(hint), keys));
    }
    files.sort_by_cached_key(|file| file.matched.as_deref().map(natural_order));
    if files.iter().map(size).fold(0, u64::saturating_add) > limits::RECORDING_BYTES {
        let (name, limit) = (study.beside(&name).name(), limits::RECORDING_BYTES >> 20);
        let together = if files.len() > 1 { "together they are" } else { "it is" };
        let why = format!("{together} larger than the limit of {limit} MiB");
        return Err(unreadable(&name, why).hint(budget::THIN_OUT));
    }
    Ok(files)
}

fn size(file: &DataFile) -> u64 {
    match &file.origin {
        Origin::File(path) => path.metadata().map_or(0, |metadata| metadata.len()),
        Origin::Library(_) => 0,
    }
}

fn with_credit(error: Diagnostic, keys: &Keys) -> Diagnostic {
    let lines = keys.credit.iter().flat_map(|credit| credit.lines());
    lines.filter(|line| !line.trim().is_empty()).fold(error, Diagnostic::hint)
}

fn matching(name: &str, study: &Origin) -> Result<Vec<DataFile>> {
    if name.contains("**") {
        let hint = "write one `*` for each level of folders: \"*/run.csv\"";
        return Err(Diagnostic::error("`**` cannot stand in a file's name").hint(hint));
    }
    // Only `*` is special: `[` and `?` may well be part of a name.
    let pattern = name.split('*').map(Pattern::escape).collect::<Vec<_>>().join("*");
    let invalid = |error: glob::PatternError| unreadable(name, error.msg);
    let origins: Box<dyn Iterator<Item = Origin>> = match study.beside("") {
        Origin::File(folder) => {
            let pattern = Path::new(&Pattern::escape(&folder.to_string_lossy())).join(pattern);
            journal::note_pattern(&pattern.to_string_lossy());
            let paths = glob::glob(&pattern.to_string_lossy()).map_err(invalid)?;
            // A folder that cannot be listed gets its error when it is read as a file.
            let paths = paths.filter_map(|found| match found {
                Ok(path) => (!path.is_dir()).then_some(path),
                Err(error) => Some(error.path().into()),
            });
            Box::new(paths.map(Origin::File))
        }
        Origin::Library(_) => {
            let pattern = Pattern::new(&pattern).map_err(invalid)?;
            let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
            let names = Origin::library_files().filter(move |f| pattern.matches_with(f, options));
            Box::new(names.map(|name| Origin::Library(name.into())))
        }
    };
    let files = origins.filter_map(|origin| {
        Some(DataFile { matched: Some(matched(name, &origin.name())?), origin })
    });
    let files: Vec<_> = files.take(limits::RECORDING_FILES + 1).collect();
    budget::check(name, files.len(), limits::RECORDING_FILES, "files")?;
    Ok(files)
}

/// The part of a path that the stars of `name` stand for. `None` for a hidden file, such as macOS
/// and office programs leave beside each real one.
fn matched(name: &str, path: &str) -> Option<String> {
    let parts = name.split('/').filter(|part| !["", "."].contains(part));
    let parts: Vec<&str> = parts.skip_while(|part| !part.contains('*')).collect();
    let found: Vec<&str> = path.split(std::path::is_separator).filter(|p| *p != ".").collect();
    let found = &found[found.len().saturating_sub(parts.len())..];
    let is_hidden = |found: &str| found.starts_with('.') || found.starts_with("~$");
    if parts.iter().zip(found).any(|(part, found)| part.starts_with('*') && is_hidden(found)) {
        return None;
    }
    let (name, found) = (parts.join("/"), found.join("/"));
    let (before, after) = (name.split('*').next()?, name.rsplit('*').next()?);
    let inside = found.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    Some(inside.unwrap_or(&found).into())
}

/// Sorts runs of digits by their value, so that `a2` comes before `a10`.
fn natural_order(name: &str) -> (Vec<(usize, Vec<u8>)>, String) {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| match run[0].is_ascii_digit() {
        true => {
            let digits: Vec<u8> = run.iter().copied().skip_while(|&digit| digit == b'0').collect();
            (digits.len(), digits)
        }
        false => (usize::MAX, run.to_ascii_lowercase()),
    };
    (runs.map(key).collect(), name.into())
}

pub(super) fn read(
    file: &Origin,
    keys: &Keys,
    budget: &mut Budget,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Sheet> {
    let path = file.name();
    let is_parquet = path.to_lowercase().ends_with(".parquet");
    let not_text = match (!is_parquet).then(|| file.read(limits::RECORDING_BYTES)) {
        Some(Ok(source)) => return csv::read(&source, keys, budget, warnings),
        Some(Err(error)) => Some(error),
        None => None,
    };
    let bytes = file.read_binary(limits::RECORDING_BYTES).map_err(|e| with_credit(e, keys))?;
    if bytes.starts_with(parquet::MAGIC) {
        return parquet::read(path, &bytes, &keys.file.span, budget, warnings);
    }
    Err(match OTHER_FORMATS.iter().find(|format| bytes.starts_with(format.0)) {
        Some((_, format)) => {
            unreadable(&path, format!("it is {format}")).hint("save it as plain CSV or as Parquet")
        }
        None => not_text.unwrap_or_else(|| {
            unreadable(&path, "it is not a Parquet file").hint("if it is text, name it `.csv`")
        }),
    })
}
