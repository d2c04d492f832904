//! A table's rows and cells in words.

use crate::formula::Formula;
use crate::results::{Column, Status, Table, group_by};
use crate::scene::Value;
use crate::units::counted;

/// The digits of a parameter in a label.
const LABEL_DIGITS: usize = 4;

/// The digits of a result in a table or in prose. A small one is most often an error, and a cost
/// is noisy, so three say enough of those.
pub(super) fn digits(value: f64, is_cost: bool) -> usize {
    if is_cost || value.abs() < 0.01 { 3 } else { 5 }
}

/// A row's value in one column, in a form that explains itself: "mu = 0.5", "not warm_start".
pub(super) fn label(column: &Column, row: usize) -> String {
    let name = column.name();
    match column.value(row) {
        Some(Value::Word(word)) => word.to_string(),
        Some(Value::Flag(true)) => name.into(),
        Some(Value::Flag(false)) => format!("not {name}"),
        Some(Value::Number(x)) => {
            format!("{name} = {}", column.shown().quantity(x, LABEL_DIGITS))
        }
        None => String::new(),
    }
}

/// The same for several columns.
pub(super) fn labels<'a>(columns: impl IntoIterator<Item = &'a Column>, row: usize) -> String {
    joined(columns.into_iter().map(|column| label(column, row)))
}

pub(super) fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
}

/// The rows that `filter` picks and that hold a result, and a note on those that hold none. An engine
/// that is not on this machine is named once, at the head of the page.
pub(super) fn with_results(
    table: &Table,
    filter: Option<&Formula>,
) -> (Vec<usize>, Option<String>) {
    let [ok, mut without] = table.select_by_result(filter);
    without.retain(|&row| table.status(row) != Status::Skipped);
    let groups = group_by(&without, [table.statuses()]);
    let said = groups.iter().map(|rows| {
        let status = table.status(rows[0]).as_str();
        format!("{} of {} ({status})", counted(rows.len(), "row"), engines(table, rows))
    });
    let said: Vec<String> = said.collect();
    (ok, (!said.is_empty()).then(|| format!("Not shown: {}.", said.join("; "))))
}

/// The names of the engines that these rows have.
pub(super) fn engines(table: &Table, rows: &[usize]) -> String {
    joined(table.engines().distinct(rows).into_iter().map(|row| table.engine(row).to_string()))
}

/// The unit of a formula of columns, signals and time.
pub(super) fn unit<'a>(table: &'a Table, formula: &Formula) -> &'a str {
    formula.unit(|name| {
        let signal = || table.grid.unit_of_signal(name);
        let own = table.column(name).map(Column::unit).or_else(signal);
        own.unwrap_or(if name == "t" { "s" } else { "" })
    })
}

/// The word for a cell that is not a quantity.
pub(super) fn word(column: &Column, row: usize) -> Option<String> {
    let value = column.value(row).filter(|value| !matches!(value, Value::Number(_)))?;
    Some(value.to_string())
}

/// A cell by itself, without its column's name.
pub(super) fn describe(column: &Column, row: usize) -> String {
    match column.value(row) {
        Some(Value::Number(x)) => column.shown().quantity(x, LABEL_DIGITS),
        Some(word) => word.to_string(),
        None => "–".into(),
    }
}
