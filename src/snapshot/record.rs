//! What goes into a snapshot: only what is the same on every machine, whichever engines it has.

use std::ops::Range;

use sha2::{Digest, Sha256};

use super::text::{CASES, Difference, Place, RUN, SEPARATOR, Snapshot, Tolerances};
use crate::engine::Capabilities;
use crate::notebook::{Fit, Study, Test};
use crate::results::{ChangedValue, Column, Outcome, Role, Status, Table};
use crate::scene::Value;
use crate::statistics::{greatest, least, mean};

/// An engine with more rows than this in a run gets statistics in their place.
const MOST_ROWS: usize = 48;
/// The significant digits of a measure.
const DIGITS: usize = 7;
/// The same where a tolerance decides, and rounding should not.
const ALL_DIGITS: usize = 15;
const CHECK: &str = "check ";

pub(super) fn snapshot(study: &Study, outcome: &Outcome, tolerances: &Tolerances) -> Snapshot {
    let mut snapshot = Snapshot::default();
    for engine in outcome.engines.iter().filter(|engine| !is_absent(engine, outcome)) {
        let lines = snapshot.0.entry(engine.clone()).or_default();
        for (index, run) in outcome.runs.iter().enumerate() {
            let table = &run.table;
            let Some(part) = table.parts.iter().find(|part| part.engine == *engine) else {
                continue;
            };
            lines.push(format!("{RUN}{}", run.name));
            for (check, found) in study.checks.iter().zip(&outcome.checks) {
                let verdict = found.engines.iter().find(|own| own.engine == *engine);
                let verdict = verdict.filter(|own| !own.rows.is_empty());
                if let (Some(own), true) =
                    (verdict, check.run == index && !found.timed && !found.parity)
                {
                    let name = found.name.replace(char::is_control, " ");
                    lines.push(format!("{CHECK}{name}{SEPARATOR}{}", own.verdict.as_str()));
                }
            }
            let has_tolerance = tolerances.contains_key(engine);
            if has_tolerance || Capabilities::of_stored(engine).reproducible {
                let fitted = study.runs[index].fit.iter().flat_map(Fit::unknowns);
                let fitted: Vec<&str> =
                    fitted.map(|own| &*table.grid.parameters[own.slot].name).collect();
                lines.extend(measures(table, &fitted, part.rows.clone(), has_tolerance));
            }
        }
    }
    snapshot
}

/// An engine may turn out to be missing only when it is given work.
fn is_absent(engine: &str, outcome: &Outcome) -> bool {
    let skipped = |table: &Table| {
        table.rows_with(Status::Skipped).into_iter().any(|row| table.engine(row) == engine)
    };
    outcome.provenance.missing.contains_key(engine)
        || outcome.runs.iter().any(|run| skipped(&run.table))
}

/// A digest knows no tolerance, so with one, every row has its line.
fn measures(
    table: &Table,
    fitted: &[&str],
    rows: Range<usize>,
    has_tolerance: bool,
) -> Vec<String> {
    let digits = if has_tolerance { ALL_DIGITS } else { DIGITS };
    let exact = |column: &&Column| match column.role {
        Role::Measure => !table.relative.contains(&column.name),
        _ => fitted.contains(&column.name()),
    };
    let columns: Vec<&Column> = table.columns().filter(exact).collect();
    let line = |subject: &str, value: &dyn Fn(&Column) -> String| {
        let pairs = columns.iter().map(|column| format!("{}={}", column.name, value(column)));
        format!("{subject}{SEPARATOR}{}", pairs.collect::<Vec<_>>().join(" "))
    };
    if columns.is_empty() {
        return Vec::new();
    }
    if has_tolerance || rows.len() <= MOST_ROWS {
        let row = |row| match table.status(row) {
            Status::Ok => line(&case(table, row), &|column| cell(column, row, digits)),
            status => format!("{}{SEPARATOR}{}", case(table, row), status.as_str()),
        };
        return rows.map(row).collect();
    }
    let numbers =
        |column: &Column| rows.clone().filter_map(|row| column.number(row)).collect::<Vec<_>>();
    let ok = table.has_status(Status::Ok).slice(rows.start as i64, rows.len()).num_trues();
    let number = |value| number(value, DIGITS);
    let place = |row: usize| format!("{} {}", case(table, row), table.status(row).as_str());
    vec![
        format!("rows{SEPARATOR}all={} ok={ok}", rows.len()),
        line("min", &|column| number(least(&numbers(column)))),
        line("mean", &|column| number(mean(&numbers(column)))),
        line("max", &|column| number(greatest(&numbers(column)))),
        line("digest", &|column| digest(rows.clone().map(|row| cell(column, row, digits)))),
        format!("{CASES}{}", digest(rows.clone().map(place))),
    ]
}

fn case(table: &Table, row: usize) -> String {
    let pairs = table.case(row).into_iter().map(|(name, value)| match value {
        Value::Number(value) => format!("{name}={}", number(Some(value), DIGITS)),
        Value::Word(word) => format!("{name}=\"{}\"", word.replace(char::is_control, " ")),
        Value::Flag(flag) => format!("{name}={flag}"),
    });
    let pairs: Vec<String> = pairs.collect();
    if pairs.is_empty() { "row".into() } else { pairs.join(" ") }
}

fn cell(column: &Column, row: usize, digits: usize) -> String {
    match column.str(row) {
        Some(text) => text.replace(|c: char| c.is_whitespace() || c == '|', "_"),
        None => number(column.number(row), digits),
    }
}

fn number(value: Option<f64>, digits: usize) -> String {
    let Some(value) = value else { return "empty".into() };
    // Adding zero takes the sign off a negative zero.
    let rounded = format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-3..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Changes whenever a cell would, had the table been written out.
fn digest(cells: impl Iterator<Item = String>) -> String {
    let digest = cells.fold(Sha256::new(), |digest, cell| digest.chain_update(cell + "\n"));
    hex::encode(&digest.finalize()[..4])
}

/// Adds units and analytic answers to what has changed.
pub(super) fn explain(
    differences: Vec<Difference<'_>>,
    study: &Study,
    outcome: &Outcome,
) -> Vec<ChangedValue> {
    let explain = |Difference { place, old, new }: Difference<'_>| {
        let column = outcome.table(place.run).and_then(|table| table.column(place.name));
        let (case, name) = match (place.subject.strip_prefix(CHECK), place.name) {
            (Some(check), "") => ("", check),
            (_, "") => (place.subject, "status"),
            (_, name) => (place.subject, name),
        };
        ChangedValue {
            engine: place.engine.into(),
            run: place.run.into(),
            case: case.into(),
            name: name.into(),
            unit: column.filter(|_| case != "digest").map_or("", Column::unit).into(),
            old: old.map(String::from),
            new: new.map(String::from),
            analytic: analytic(place, study, outcome),
        }
    };
    differences.into_iter().map(explain).collect()
}

/// What the first check with an `expect` on this measure expects in this row.
fn analytic(place: Place<'_>, study: &Study, outcome: &Outcome) -> Option<f64> {
    let table = outcome.table(place.run)?;
    study.checks.iter().zip(&outcome.checks).find_map(|(check, found)| {
        let applies = found.run == place.run
            && check.value.as_name() == Some(place.name)
            && matches!(check.test, Test::Expect { .. });
        let own = found.engines.iter().find(|own| applies && own.engine == place.engine)?;
        let rows = own.rows.iter().take(MOST_ROWS);
        let mut here = rows.filter(|verdict| case(table, verdict.row) == place.subject);
        here.next().map(|verdict| verdict.expected).filter(|expected| expected.is_finite())
    })
}
