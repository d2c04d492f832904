//! Scenes in their engines' own formats, so that a maintainer can reproduce a failure without us.

use super::rows::MeasuredRun;
use crate::input::Diagnostic;
use crate::notebook;
use crate::results::{CheckOutcome, NativeModel, Status};
use crate::runner::plan::reads::distinct;
use crate::runner::simulate::{Bindings, engine_plan};
use crate::runner::worlds::Worlds;

/// The most rows of a `table` cell that get a model.
const LISTED_ROWS: usize = 48;

/// For each engine: its first row, the worst row of each check that it does not pass, and the rows
/// that a table's `limit` picks. Or else `every_row`.
pub(in crate::runner) fn record<'a>(
    MeasuredRun { job, plan, table }: MeasuredRun<'_>,
    checks: impl Iterator<Item = &'a CheckOutcome>,
    tables: impl Iterator<Item = &'a notebook::Table>,
    every_row: bool,
) -> Result<Vec<NativeModel>, Diagnostic> {
    let ran = |&row: &usize| {
        !plan.engine(row).engine.capabilities().built_in
            && plan.has_world(row)
            && matches!(table.status(row), Status::Ok | Status::Error)
    };
    let failed = checks.flat_map(|check| &check.engines);
    let failed = failed.filter(|own| own.verdict.is_miss());
    let mut rows: Vec<usize> =
        failed.filter_map(|own| Some(own.worst.as_ref()?.row)).filter(ran).collect();
    rows.extend(plan.parts.iter().filter_map(|part| part.rows.clone().find(ran)));
    // Only built-in engines ran, so a large table need not be sorted.
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    for cell in tables.filter(|cell| cell.limit.is_some() && cell.across.is_none()) {
        let [shown, _] = table.select_by_result(cell.filter.as_deref());
        let shown = table.sort(cell, &shown);
        let lines = table.limit(cell, shown.chunks(1));
        rows.extend(lines.iter().map(|line| line.rows[0]).filter(ran).take(LISTED_ROWS));
    }
    rows.extend((0..if every_row { plan.len() } else { 0 }).filter(ran));

    let mut models = Vec::new();
    for row in distinct(rows) {
        let (engine, worlds) = (plan.engine(row), Worlds::build(plan, [row])?);
        let inputs = engine_plan(&worlds, &Bindings::default());
        if let Ok(Some((extension, text))) =
            job.call(|| Ok(engine.engine.native_model(&worlds.scenes[0], &inputs)))
        {
            let plain = |text: &str| text.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
            let (name, extension) = (plain(engine.name()), plain(&extension));
            let file = format!("{}-{name}-{row}.{extension}", plan.run.name);
            models.push(NativeModel { row, file, text });
        }
    }
    Ok(models)
}
