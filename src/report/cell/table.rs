//! The `table` cell: chosen columns of chosen rows, perhaps pivoted.

use crate::notebook;
use crate::report::grid::{Entry, Grid, Row};
use crate::report::rows;
use crate::results::{Column, Line, Role, RunOutcome, Table, group_by, noise};
use crate::statistics::median;
use crate::units::{self, Shown, counted};

/// The CSV file has the rest.
const SHOWN_ROWS: usize = 300;
const PIVOT_COLUMNS: usize = 24;

/// The table, and what to say under it.
pub(crate) fn build(cell: &notebook::Table, run: &RunOutcome) -> (Grid, Vec<String>) {
    let table = &run.table;
    let mut columns: Vec<Column> = cell.columns.iter().map(|own| table.evaluate(own)).collect();
    let (rows, missing) = rows::with_results(table, cell.filter.as_deref());
    let rows = table.sort(cell, &rows);
    let mut notes: Vec<String> = missing.into_iter().collect();
    let across = cell.across.as_deref().and_then(|name| table.column(name));
    let pooled;
    let mut lines = match across {
        Some(across) => {
            pooled = group_by(&rows, columns.iter().filter(|column| is_key(column, across)));
            table.limit(cell, pooled.iter().map(Vec::as_slice))
        }
        None => table.limit(cell, rows.chunks(1)),
    };
    if lines.len() > SHOWN_ROWS {
        notes.push(format!(
            "The first {SHOWN_ROWS} of {}. The CSV file has them all.",
            counted(lines.len(), "row")
        ));
        lines.truncate(SHOWN_ROWS);
    }
    if lines.is_empty() {
        notes.push("No row with a result matches.".into());
    }
    let shown: Vec<usize> = lines.iter().flat_map(|line| line.rows).copied().collect();
    drop_unused(&mut columns, &shown);
    // A study that was written for one engine's rows may be run on several.
    let names_engines = columns.iter().any(|column| column.name == "engine");
    if across.is_none() && !names_engines && table.engines().varies(&shown) {
        columns.insert(0, table.engines().clone());
    }
    let mut grid = match across {
        Some(across) => pivoted(table, &columns, &lines, across, &mut notes),
        None => flat(table, &columns, lines.iter().map(|line| line.rows[0])),
    };
    if lines.iter().any(|line| line.tied) {
        let marks = lines.iter().map(|line| Entry::text(if line.tied { "tie" } else { "" }));
        grid.insert_column(1, "rank", marks);
        notes.push("The times of rows that tie differ by no more than their noise.".into());
    }
    let model = |line: &Line<'_>| run.models.iter().find(|model| line.rows == [model.row]);
    if cell.limit.is_some() && lines.iter().any(|line| model(line).is_some()) {
        let link = |line| model(line).map(|model| Entry::link("download", &model.file));
        let links = lines.iter().map(|line| link(line).unwrap_or_default());
        grid.insert_column(1, "native model", links);
    }
    (grid, notes)
}

/// Drops the parameters that none of these rows has, such as the options of other engines.
pub(crate) fn drop_unused(columns: &mut Vec<Column>, rows: &[usize]) {
    columns.retain(|column| column.is_result() || rows.iter().any(|&row| !column.is_empty(row)));
}

pub(crate) fn flat(table: &Table, columns: &[Column], rows: impl Iterator<Item = usize>) -> Grid {
    let row = |row| Row::new(columns.iter().map(|column| entry(table, column, &[row])).collect());
    Grid::new(columns.iter().map(Column::name), rows.map(row))
}

/// The median of some rows; a cost comes with its spread.
fn entry(table: &Table, column: &Column, rows: &[usize]) -> Entry {
    let middle = median(rows.iter().filter_map(|&row| column.number(row)).collect());
    let entry = match rows.first().and_then(|&row| column.str(row)) {
        Some(engine) if column.name == "engine" => Entry::engine(engine),
        Some(note) if column.name == "note" => Entry::text(noise::without_note(note)),
        Some(text) => Entry::text(text),
        None if column.is_flag() && !middle.is_nan() => Entry::text((middle != 0.0).to_string()),
        None => {
            let Shown { unit, factor } = column.shown();
            let value = middle * factor;
            Entry::quantity(value, unit, rows::digits(value, column.role == Role::Cost))
        }
    };
    let spread = |&row: &usize| Some(noise::in_row(table.noise.get(&column.name)?, row)?.spread);
    match median(rows.iter().filter_map(spread).collect()) {
        spread if spread > 0.0 => {
            entry.followed_by(&format!(" ±{}%", units::number(100.0 * spread, 1)))
        }
        _ => entry,
    }
}

/// Whether a column says which line of a pivot a row belongs to.
fn is_key(column: &Column, across: &Column) -> bool {
    !column.is_result() && column.name != across.name() && column.name != "world"
}

fn pivoted(
    table: &Table,
    columns: &[Column],
    lines: &[Line<'_>],
    across: &Column,
    notes: &mut Vec<String>,
) -> Grid {
    let mut shown: Vec<usize> = lines.iter().flat_map(|line| line.rows).copied().collect();
    shown.sort_unstable();
    // The rows under each value of `across`.
    let mut heads = group_by(&shown, [across]);
    if heads.len() > PIVOT_COLUMNS {
        notes.push(format!(
            "The first {PIVOT_COLUMNS} of {} of {}.",
            counted(heads.len(), "value"),
            across.name()
        ));
        heads.truncate(PIVOT_COLUMNS);
    }
    let keys = || columns.iter().filter(|column| is_key(column, across));
    let results: Vec<&Column> =
        columns.iter().filter(|c| c.is_result() && c.name != across.name()).collect();
    let spread =
        || results.iter().flat_map(|&result| heads.iter().map(move |head| (result, &head[..])));
    let title = |(result, head): (&Column, &[usize])| {
        format!("{}\n{}", result.name, rows::label(across, head[0]))
    };
    let mut pooled = false;
    let mut row = |&Line { rows: line, .. }: &Line<'_>| {
        let pools = group_by(line, [across]);
        let cells = spread().map(|(result, head)| {
            let pool = pools.iter().find(|pool| head.binary_search(&pool[0]).is_ok());
            pooled |= pool.is_some_and(|pool| pool.len() > 1);
            entry(table, result, pool.map_or(&[], Vec::as_slice))
        });
        Row::new(keys().map(|key| entry(table, key, &line[..1])).chain(cells).collect())
    };
    let rows = lines.iter().map(&mut row).collect();
    notes.extend(pooled.then(|| "A cell of several rows shows their median.".into()));
    Grid { titles: keys().map(|key| key.name.clone()).chain(spread().map(title)).collect(), rows }
}

/// The columns that tell of a run: the engine, what varies, and the measures.
pub(crate) fn telling_columns(table: &Table, rows: &[usize]) -> Vec<Column> {
    let has_note = |&row: &usize| {
        table.notes().str(row).is_some_and(|own| !noise::without_note(own).is_empty())
    };
    let tells = |own: &&Column| match own.name() {
        "engine" => true,
        "note" => own.varies(rows) && rows.iter().any(has_note),
        _ if own.is_constant() => own.is_result(),
        // A setting that other engines lack does not vary for that.
        _ => {
            let filled: Vec<usize> =
                rows.iter().copied().filter(|&row| !own.is_empty(row)).collect();
            own.is_result() || own.varies(&filled)
        }
    };
    table.columns().filter(tells).cloned().collect()
}
