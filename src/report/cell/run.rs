//! The `run` cell: what was swept, what has no result and why, and the files.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::table;
use crate::report::html::{address, with_code};
use crate::report::page::Notebook;
use crate::report::rows;
use crate::report::{ReportError, template};
use crate::results::{Column, Rerun, Status, Table, fault, group_by, noise, rows_where};
use crate::units::counted;

const SHOWN_ROWS: usize = 100;
const SHOWN_VALUES: usize = 8;
const SHOWN_NOTES: usize = 8;

pub(crate) fn render(notebook: &Notebook<'_>, index: usize) -> Result<String, ReportError> {
    let run = &notebook.outcome.runs[index];
    let table = &run.table;
    // An engine that is not on this machine is named once, at the head of the page.
    let all = rows_where(&!table.has_status(Status::Skipped));
    let models = run.models.iter().take(SHOWN_ROWS).map(|model| {
        let case = rows::labels(table.axis_columns(), model.row);
        json!({ "href": address(&model.file), "label": rows::joined([table.engine(model.row).to_string(), case]) })
    });
    let first = &all[..all.len().min(SHOWN_ROWS)];
    let mut columns = table::telling_columns(table, &all);
    table::drop_unused(&mut columns, first);
    let shown = table::flat(table, &columns, first.iter().copied());
    let rerun = Rerun::of_run(notebook.study, notebook.outcome, index);
    let view = json!({
        "name": run.name,
        "file": address(&run.name),
        "trace": run.trace.is_some(),
        "size": counted(all.len(), "row"),
        "axes": table.axis_columns().filter_map(|axis| sweep(axis, &all)).collect::<Vec<_>>(),
        "notes": notes(&rerun, table).into_iter().chain(timing(table)).collect::<Vec<_>>(),
        "models": models.collect::<Vec<_>>(),
        "every_model": (run.models.len() < all.len()).then(|| rerun.whole() + " --models"),
        "rows": if all.is_empty() { String::new() } else { shown.render()? },
        "rows_title": if all.len() > SHOWN_ROWS { format!("the first {SHOWN_ROWS} rows") } else { "the rows".into() },
    });
    template::render("run.html", &view)
}

/// An axis and its values in these rows: all of them, or their ends and their number. `None` if it is
/// for engines that did not run.
fn sweep(axis: &Column, rows: &[usize]) -> Option<Value> {
    let mut firsts = axis.distinct(rows);
    firsts.retain(|&row| axis.value(row).is_some());
    let said = |row: &usize| rows::describe(axis, *row);
    let text = match &firsts[..] {
        [] => return None,
        [first, .., last] if firsts.len() > SHOWN_VALUES => {
            format!("{} … {} ({})", said(first), said(last), counted(firsts.len(), "value"))
        }
        _ => rows::joined(firsts.iter().map(said)),
    };
    Some(json!({ "name": axis.name(), "values": text }))
}

/// The rows' notes: errors first, then the solver's faults. Each of those comes with the command
/// that reruns its first row. Engines share a line where they have the same note.
fn notes(rerun: &Rerun<'_>, table: &Table) -> Vec<Value> {
    let mut by_text: BTreeMap<(&str, String), Vec<usize>> = BTreeMap::new();
    for rows in group_by(&table.notes().filled_rows(), [table.statuses(), table.notes()]) {
        let (status, text) = (table.status(rows[0]), noise::without_note(&table.note(rows[0])));
        if status != Status::Skipped && !text.is_empty() {
            by_text.entry((status.as_str(), text)).or_default().extend(rows);
        }
    }
    let mut groups: Vec<_> = by_text.into_iter().map(|((_, text), rows)| (text, rows)).collect();
    let is_suspect =
        |row: usize| table.status(row) == Status::Ok && fault::is_noted(&table.note(row));
    groups.sort_by_key(|(_, rows)| {
        (table.status(rows[0]) != Status::Error, !is_suspect(rows[0]), rows[0])
    });
    let said = |(text, rows): &(String, Vec<usize>)| {
        let (row, status) = (rows[0], table.status(rows[0]));
        let (class, label, has_command) = match status {
            Status::Error => ("fail", status.as_str(), true),
            Status::Ok if is_suspect(row) => ("known", "suspect", true),
            Status::Ok => (status.as_str(), "", false),
            _ => (status.as_str(), status.as_str(), false),
        };
        json!({
            "class": class,
            "label": label,
            "text": with_code(&format!("{}, {}: {text}", rows::engines(table, rows), counted(rows.len(), "row"))),
            "command": if has_command { rerun.command(row) } else { String::new() },
        })
    };
    let more = groups.len().saturating_sub(SHOWN_NOTES);
    let rest =
        (more > 0).then(|| plain(format!("The CSV file has {}.", counted(more, "more note"))));
    groups.iter().take(SHOWN_NOTES).map(said).chain(rest).collect()
}

/// One line in place of every timed row's note.
fn timing(table: &Table) -> Option<Value> {
    let spreads = table.noise.values().flatten().map(|(_, noise)| noise.spread);
    let widest = 100.0 * spreads.reduce(f64::max)?;
    Some(plain(format!(
        "Its times have a spread of up to {widest:.0}%. The CSV file says how far each row was timed."
    )))
}

/// A note in our own words, which need no escaping.
fn plain(text: String) -> Value {
    json!({ "class": "", "label": "", "text": text, "command": "" })
}
