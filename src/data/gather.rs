//! The recordings of a cell's files as one dataset: the same columns, and an id for each trial.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::sync::Arc;

use super::keys::Keys;
use super::recording::Recording;
use super::{DataColumn, Dataset, Trial};
use crate::formula::{self, is_empty};
use crate::input::{Diagnostic, Result};

/// There is at least one recording, and all have columns of the same names.
pub(super) fn gather(
    mut recordings: Vec<Recording>,
    keys: &Keys,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Dataset> {
    let names = recordings[0].columns.iter().map(|column| column.name.clone());
    let order: HashMap<String, usize> = names.zip(0..).collect();
    recordings.iter_mut().for_each(|recording| sort_columns(recording, &order));
    let columns = (0..order.len()).map(|column| agree(&recordings, column, keys, warnings));
    let columns = columns.collect::<Result<_>>()?;
    let numbers = file_numbers(&recordings);
    let (mut trials, mut files) = (Vec::new(), Vec::new());
    for (file, Recording { path, sha256, matched, parts, .. }) in recordings.into_iter().enumerate()
    {
        for part in parts {
            let id = match (&matched, part.id, &numbers) {
                (None, id, _) => id.unwrap_or(0.0),
                (Some(_), None, Some(numbers)) => numbers[file],
                (Some(matched), None, None) => formula::text(matched),
                (Some(matched), Some(id), _) => {
                    let id = formula::as_text(id).unwrap_or_else(|| id.to_string().into());
                    formula::text(&format!("{matched}/{id}"))
                }
            };
            trials.push(Arc::new(Trial::new(id, part.times, part.columns)));
        }
        files.push((path, sha256));
    }
    if numbers.is_some() && keys.trial.is_none() {
        // Natural order misplaces 0.25 and 0.5, and negative numbers.
        trials.sort_by(|a, b| a.id.total_cmp(&b.id));
    }
    Ok(Dataset { columns, trials, files, credit: keys.credit.clone() })
}

fn sort_columns(recording: &mut Recording, order: &HashMap<String, usize>) {
    let mut sources: Vec<usize> = (0..recording.columns.len()).collect();
    sources.sort_by_key(|&column| order.get(&recording.columns[column].name));
    recording.columns = sources.iter().map(|&column| recording.columns[column].clone()).collect();
    for part in &mut recording.parts {
        part.columns = sources.iter().map(|&column| take(&mut part.columns[column])).collect();
    }
}

/// What a column holds in all files. One that has only gaps in it agrees with any other.
fn agree(
    recordings: &[Recording],
    column: usize,
    keys: &Keys,
    warnings: &mut Vec<Diagnostic>,
) -> Result<DataColumn> {
    let has_values = |recording: &&Recording| {
        recording.parts.iter().flat_map(|part| &part.columns[column]).any(|&v| !is_empty(v))
    };
    let filled = || recordings.iter().filter(has_values);
    let with_unit = filled().find(|recording| !recording.columns[column].unit.is_empty());
    let model = with_unit.or_else(|| filled().next()).unwrap_or(&recordings[0]);
    let agreed = &model.columns[column];
    let holds = |column: &DataColumn| match column.unit {
        _ if column.is_text => "is text".into(),
        "" => "is a number with no unit".into(),
        unit => format!("is in {unit}"),
    };
    for other in filled().filter(|other| other.columns[column] != *agreed) {
        let own = &other.columns[column];
        let message = format!(
            "`{}` {} in {}, but {} in {}",
            own.name,
            holds(agreed),
            model.path,
            holds(own),
            other.path
        );
        if own.is_text != agreed.is_text || !own.unit.is_empty() {
            return keys
                .file
                .span
                .refuse(message, "a column must hold the same quantity in all files");
        }
        let hint = format!("it is read in {}; give the unit in every header", agreed.unit);
        warnings.push(keys.file.span.warning(message).hint(hint));
    }
    Ok(agreed.clone())
}

/// What the `*` matched of each file, if those are all numbers and all differ.
fn file_numbers(recordings: &[Recording]) -> Option<Vec<f64>> {
    let mut seen = HashSet::new();
    let number = |recording: &Recording| {
        let is_plain = |name: &&str| name.bytes().all(|b| b.is_ascii_digit() || b"-.".contains(&b));
        let number = recording.matched.as_deref().filter(is_plain)?.parse::<f64>().ok()? + 0.0;
        (number.is_finite() && seen.insert(number.to_bits())).then_some(number)
    };
    recordings.iter().map(number).collect()
}
