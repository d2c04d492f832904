//! One file's columns in SI units, cut into trials.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::DataColumn;
use super::budget::Budget;
use super::csv::Separator;
use super::header::{self, Header};
use super::keys::Keys;
use super::sheet::{Places, Sheet, SheetColumn};
use super::time::{self, Times};
use super::values::{Reader, Values};
use crate::formula::is_empty;
use crate::input::toml::Word;
use crate::input::{Diagnostic, Result};
use crate::units::quantity;

pub(super) struct Recording {
    pub path: String,
    pub sha256: String,
    /// What the `*` matched of its name.
    pub matched: Option<String>,
    pub columns: Vec<DataColumn>,
    pub parts: Vec<Part>,
    /// Which column holds the times.
    time: Option<usize>,
}

/// The samples of one trial.
pub(super) struct Part {
    /// Its value in the column that `trial` names.
    pub id: Option<f64>,
    pub times: Vec<f64>,
    pub columns: Vec<Vec<f64>>,
}

/// A trial's value in the column that `trial` names, and its rows.
type Group = (Option<f64>, Vec<usize>);

impl Recording {
    /// Later files of a cell take their times from the same column as the `first`.
    pub fn new(
        sheet: Sheet,
        matched: Option<String>,
        keys: &Keys,
        first: Option<&Self>,
        budget: &mut Budget,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        check_names(&sheet, first)?;
        let trial = keys.trial.as_ref().map(|name| find(&sheet, name)).transpose()?;
        let time = match (first, &keys.time) {
            _ if keys.rate.is_some() => None,
            (Some(Self { time: Some(time), columns, .. }), _) => {
                sheet.columns.iter().position(|own| own.header.name == columns[*time].name)
            }
            (_, Some(name)) => Some(find(&sheet, name)?),
            (_, None) => Some(time::default_column(&sheet, trial, warnings)?),
        };
        if let Some(name) = keys.trial.as_ref().filter(|_| trial == time) {
            let hint = "`trial` names a column that is the same throughout a recording";
            return name.span.refuse("`time` and `trial` name the same column", hint);
        }
        let (times, values) = read_columns(&sheet, time, trial, warnings)?;
        let ids = trial.map(|trial| (&sheet.columns[trial], &values[trial].values[..]));
        let mut parts = Vec::new();
        for (id, rows) in group(&sheet, ids, budget)? {
            let times: Vec<f64> = match time.zip(times.as_ref()) {
                Some((time, times)) => elapsed(&sheet, time, times, &rows, trial.is_some())?,
                None => (0..rows.len()).map(|n| n as f64 / keys.rate.unwrap_or(1.0)).collect(),
            };
            let columns = values.iter().enumerate().map(|(own, column)| match Some(own) == time {
                true => times.clone(),
                false => rows.iter().map(|&row| column.values[row]).collect(),
            });
            parts.push(Part { id, columns: columns.collect(), times });
        }
        let columns = sheet.columns.into_iter().zip(values).map(|(column, values)| DataColumn {
            name: column.header.name,
            unit: values.unit,
            is_text: values.is_text,
        });
        let Sheet { path, sha256, .. } = sheet;
        Ok(Self { path, sha256, matched, columns: columns.collect(), parts, time })
    }
}

/// Refuses two columns with one name, and columns that differ from the first file's.
fn check_names(sheet: &Sheet, first: Option<&Recording>) -> Result<()> {
    const SAME: &str = "all files that a `*` matches must have the same columns";
    let mut seen: HashMap<&str, &Header> = HashMap::new();
    for SheetColumn { header, .. } in &sheet.columns {
        if let Some(earlier) = seen.insert(&header.name, header) {
            let error = header.place.error(format!("two columns are named `{}`", header.name));
            return Err(
                error.hint(format!("rename this one, or the earlier `{}`", earlier.written))
            );
        }
    }
    let Some(first) = first else { return Ok(()) };
    if let Some(missing) = first.columns.iter().find(|own| seen.remove(&*own.name).is_none()) {
        let message = format!("this file lacks the column `{}` of {}", missing.name, first.path);
        return Err(sheet.columns[0].header.place.error(message).hint(SAME));
    }
    match sheet.columns.iter().find(|own| seen.contains_key(&*own.header.name)) {
        Some(SheetColumn { header, .. }) => {
            let message = format!("{} has no column `{}`", first.path, header.name);
            Err(header.place.error(message).hint(SAME))
        }
        None => Ok(()),
    }
}

fn find(sheet: &Sheet, name: &Word) -> Result<usize> {
    let headers = || sheet.columns.iter().map(|column| &column.header);
    // The unit may differ from file to file.
    let cleaned = header::to_name(header::split(&name.text).0);
    let found = headers().position(|header| header.is_called(&name.text));
    found.or_else(|| headers().position(|header| header.name == cleaned)).ok_or_else(|| {
        let error = name.span.unknown("column", &name.text, headers().map(|header| &header.name));
        error.hint(format!("the columns are those of {}", sheet.path))
    })
}

/// The times, and the values of every other column.
fn read_columns(
    sheet: &Sheet,
    time: Option<usize>,
    trial: Option<usize>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Option<Times>, Vec<Values>)> {
    let mut reader = Reader { places: &sheet.places, decimals: Default::default(), warnings };
    let times = time.map(|time| Times::read(&sheet.columns[time], &mut reader)).transpose()?;
    let values = sheet.columns.iter().enumerate().map(|(own, column)| match Some(own) == time {
        true => Ok(Values { values: Vec::new(), unit: "s", is_text: false }),
        false => reader.read(column, Some(own) == trial),
    });
    let values = values.collect::<Result<_>>()?;
    let semicolons = matches!(sheet.places, Places::Lines { separator: Separator::Byte(b';'), .. });
    reader.decimals.check(semicolons && sheet.columns.len() > 1)?;
    Ok((times, values))
}

/// The trials, in the order in which they first appear.
fn group(
    sheet: &Sheet,
    ids: Option<(&SheetColumn, &[f64])>,
    budget: &mut Budget,
) -> Result<Vec<Group>> {
    let Some((column, ids)) = ids else {
        budget.take_trial(&sheet.path)?;
        return Ok(vec![(None, (0..sheet.rows).collect())]);
    };
    let mut groups: Vec<Group> = Vec::new();
    let mut known: HashMap<u64, usize, RandomState> = HashMap::default();
    for (row, &id) in ids.iter().enumerate() {
        if is_empty(id) {
            let error = sheet.places.cell(row, column.field).error("this sample is in no trial");
            return Err(error.hint(format!("give `{}` in every row", column.header.name)));
        }
        let group = *known.entry(id.to_bits()).or_insert(groups.len());
        if group == groups.len() {
            budget.take_trial(&sheet.path)?;
            groups.push((Some(id), Vec::new()));
        }
        groups[group].1.push(row);
    }
    Ok(groups)
}

/// The seconds from the first of these rows to each.
fn elapsed(
    sheet: &Sheet,
    time: usize,
    times: &Times,
    rows: &[usize],
    has_trials: bool,
) -> Result<Vec<f64>> {
    let column = &sheet.columns[time];
    let place = |row| sheet.places.cell(row, column.field);
    if let Some(pair) = rows.windows(2).find(|pair| times.between(pair[0], pair[1]) < 0.0) {
        let back = quantity(times.between(pair[1], pair[0]), "s");
        let message = format!("the time `{}` runs backward here, by {back}", column.header.name);
        return Err(place(pair[1]).error(message).hint(match has_trials {
            true => "sort each trial's rows by time, and give each recording a `trial` of its own",
            false => {
                "if a new recording starts here, name the column that tells them apart with \
                `trial = \"…\"`; else sort the rows by time"
            }
        }));
    }
    let elapsed: Vec<f64> = rows.iter().map(|&row| times.between(rows[0], row)).collect();
    match elapsed.iter().position(|time| !time.is_finite()) {
        Some(sample) => Err(place(rows[sample]).error("this time is too large").hint("check it")),
        None => Ok(elapsed),
    }
}
