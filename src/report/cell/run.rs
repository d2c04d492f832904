//! The `run` cell: what was swept, what has no result and why, and the files.

use serde_json::json;

use super::table;
use crate::report::html::address;
use crate::report::page::Notebook;
use crate::report::rows;
use crate::report::{ReportError, template};
use crate::results::{Column, Rerun, Status, Table, fault, group_by};
use crate::units::counted;

const SHOWN_ROWS: usize = 100;
const SHOWN_VALUES: usize = 8;
const SHOWN_NOTES: usize = 8;

pub(crate) fn render(notebook: &Notebook<'_>, index: usize) -> Result<String, ReportError> {
    let run = &notebook.outcome.runs[index];
    let table = &run.table;
    let all: Vec<usize> = (0..table.rows()).collect();
    let models = run.models.iter().take(SHOWN_ROWS).map(|model| {
        let case = rows::labels(table.axis_columns(), model.row);
        json!({ "href": address(&model.file), "label": rows::joined([table.engine(model.row).to_string(), case]) })
    });
    let shown =
        table::flat(table, &table::telling_columns(table, &all), 0..all.len().min(SHOWN_ROWS));
    let rerun = Rerun::of_run(notebook.study, notebook.outcome, index);
    let view = json!({
        "name": run.name,
        "file": address(&run.name),
        "trace": run.trace.is_some(),
        "size": counted(table.rows(), "row"),
        "axes": table.axis_columns().filter_map(sweep).collect::<Vec<_>>(),
        "notes": notes(&rerun, table),
        "models": models.collect::<Vec<_>>(),
        "every_model": (run.models.len() < all.len()).then(|| rerun.whole() + " --models"),
        "rows": shown.render()?,
        "rows_title": if all.len() > SHOWN_ROWS { format!("the first {SHOWN_ROWS} rows") } else { "the rows".into() },
    });
    template::render("run.html", &view)
}

/// An axis and its values: all of them, or their ends and their number. `None` if it is for engines
/// that did not run.
fn sweep(axis: &Column) -> Option<serde_json::Value> {
    let mut firsts = axis.distinct(&axis.filled_rows());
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
/// that reruns its first row.
fn notes(rerun: &Rerun<'_>, table: &Table) -> Vec<serde_json::Value> {
    let mut groups = group_by(&table.notes().filled_rows(), [table.engines(), table.notes()]);
    let is_suspect =
        |row: usize| table.status(row) == Status::Ok && fault::is_noted(&table.note(row));
    groups.sort_by_key(|rows| (table.status(rows[0]) != Status::Error, !is_suspect(rows[0])));
    let said = |rows: &Vec<usize>| {
        let (row, status) = (rows[0], table.status(rows[0]));
        let engine = table.engine(row);
        let (class, label, has_command) = match status {
            Status::Error => ("fail", status.as_str(), true),
            Status::Ok if is_suspect(row) => ("known", "suspect", true),
            Status::Ok => (status.as_str(), "", false),
            _ => (status.as_str(), status.as_str(), false),
        };
        json!({
            "class": class,
            "label": label,
            "text": format!("{engine}, {}: {}", counted(rows.len(), "row"), table.note(row)),
            "command": if has_command { rerun.command(row) } else { String::new() },
        })
    };
    let more = groups.len().saturating_sub(SHOWN_NOTES);
    let text = format!("The CSV file has {}.", counted(more, "more note"));
    let rest = (more > 0).then(|| json!({ "class": "", "label": "", "text": text, "command": "" }));
    groups.iter().take(SHOWN_NOTES).map(said).chain(rest).collect()
}
