//! Filtering, grouping and sorting rows. Polars does the work, and the answers are row numbers, by
//! which verdicts, recordings and commands all refer to a table.

use polars::prelude::{self as pl, *};

use super::column::nan_as_null;
use super::{Column, EngineSweep, Status, Table};
use crate::formula::Formula;
use crate::notebook::{Grid, Pairing};

const IN_TABLE: &str = "the rows are those of the table";
const PLAIN_KEYS: &str = "keys are numbers, flags or strings, of one length";

impl Table {
    pub(crate) fn rows_with(&self, status: Status) -> Vec<usize> {
        rows_where(&self.has_status(status))
    }

    /// For each row, whether it has this status.
    pub(crate) fn has_status(&self, status: Status) -> BooleanChunked {
        match self.statuses().texts.equal(status.as_str()) {
            all if all.len() == 1 => all.new_from_index(0, self.rows()),
            each => each,
        }
    }

    /// The rows that a figure's `where` picks: those with a result, and those without.
    pub(crate) fn select_by_result(&self, filter: Option<&Formula>) -> [Vec<usize>; 2] {
        let (matches, ok) = (self.select(filter).mask, self.has_status(Status::Ok));
        [&matches & &ok, &matches & &!&ok].map(|mask| rows_where(&mask))
    }

    /// Splits rows into those that hold the same values in the named columns.
    pub(crate) fn groups_by(&self, rows: &[usize], columns: &[String]) -> Vec<Vec<usize>> {
        group_by(rows, columns.iter().filter_map(|name| self.column(name)))
    }
}

impl Column {
    /// The rows whose cells are not empty.
    pub(crate) fn filled_rows(&self) -> Vec<usize> {
        rows_where(&self.data.is_not_null())
    }

    /// Of these rows, the first with each value.
    pub(crate) fn distinct(&self, rows: &[usize]) -> Vec<usize> {
        if !self.varies(rows) {
            return rows.first().into_iter().copied().collect();
        }
        let firsts = self.data.take(&indices(rows)).and_then(|cells| match cells.try_f64() {
            // This call is generic, and so is optimised with our code. The axes of a large sweep need that.
            Some(numbers) => numbers.arg_unique(),
            None => cells.arg_unique(),
        });
        picked(rows, firsts.expect(IN_TABLE).into_no_null_iter())
    }
}

fn indices(rows: &[usize]) -> IdxCa {
    IdxCa::from_vec("row".into(), rows.iter().map(|&row| row as IdxSize).collect())
}

fn picked(rows: &[usize], places: impl Iterator<Item = IdxSize>) -> Vec<usize> {
    places.map(|place| rows[place as usize]).collect()
}

/// The rows in which a mask is true.
pub(crate) fn rows_where(mask: &BooleanChunked) -> Vec<usize> {
    let all = IdxCa::from_vec("row".into(), (0..mask.len() as IdxSize).collect());
    all.filter(mask).expect(IN_TABLE).into_no_null_iter().map(|row| row as usize).collect()
}

/// A frame of keys, named by their places: a study may give the same key twice.
fn key_frame(height: usize, keys: impl IntoIterator<Item = pl::Column>) -> DataFrame {
    let named = |(place, key): (usize, pl::Column)| key.with_name(place.to_string().into());
    DataFrame::new(height, keys.into_iter().enumerate().map(named).collect()).expect(PLAIN_KEYS)
}

/// Splits rows into those that hold the same values in some columns. Groups and their rows keep the
/// order given.
pub(crate) fn group_by<'a>(
    rows: &[usize],
    columns: impl IntoIterator<Item = &'a Column>,
) -> Vec<Vec<usize>> {
    group_by_keys(rows, cells_of(rows, columns))
}

/// The cells in these rows of the columns that tell any of them apart.
pub(super) fn cells_of<'a>(
    rows: &[usize],
    columns: impl IntoIterator<Item = &'a Column>,
) -> Vec<pl::Column> {
    let (varying, rows) = (columns.into_iter().filter(|column| column.varies(rows)), indices(rows));
    varying.map(|column| column.data.take(&rows).expect(IN_TABLE)).collect()
}

/// As [`group_by`], for keys with a cell for each of `items`.
pub(super) fn group_by_keys(items: &[usize], keys: Vec<pl::Column>) -> Vec<Vec<usize>> {
    match (items, &keys[..]) {
        ([], _) => return Vec::new(),
        (_, []) => return vec![items.to_vec()],
        _ => {}
    }
    let frame = key_frame(items.len(), keys);
    let (multithreaded, stable) = (false, true);
    let groups = frame.group_by_with_series(frame.columns().to_vec(), multithreaded, stable);
    let members = |group: GroupsIndicator<'_>| match group {
        GroupsIndicator::Idx((_, places)) => picked(items, places.iter().copied()),
        GroupsIndicator::Slice([first, count]) => picked(items, first..first + count),
    };
    groups.expect(PLAIN_KEYS).get_groups().iter().map(members).collect()
}

/// Splits rows into those that differ only in the column `except`, which may be `engine` or `world`.
/// It goes by their places in the sweep and reads no cell, so it serves before a table is finished.
pub(crate) fn groups_along(
    grid: &Grid,
    parts: &[EngineSweep],
    rows: &[usize],
    except: &str,
) -> Vec<Vec<usize>> {
    let mut keys = Vec::new();
    let mut add_key = |key: &dyn Fn(&EngineSweep, usize, usize) -> Option<usize>| {
        let cells = rows.iter().map(|&row| {
            let part = &parts[EngineSweep::find(parts, row)];
            let (case, world) = part.sweep.locate(row - part.rows.start);
            key(part, case, world).map(|index| index as IdxSize)
        });
        let first = cells.clone().next();
        if cells.clone().any(|cell| Some(cell) != first) {
            keys.push(cells.collect::<IdxCa>().into_column());
        }
    };
    let free = grid.parameter(except).map(|column| column.varies).unwrap_or_default();
    if except != "engine" {
        add_key(&|part, _, _| Some(part.rows.start));
    }
    // Cases with different numbers of worlds have no worlds to pair off.
    if !free.with_world() && except != "worlds" {
        add_key(&|_, _, world| Some(world));
    }
    for axis in (0..grid.axes.len()).filter(|&axis| !free.with_axis(axis)) {
        add_key(&|part, case, _| part.sweep.axis_index(case, axis));
    }
    if let Pairing::Groups(groups) = grid.pairing(except) {
        add_key(&|part, case, _| {
            Some(groups[grid.axes[0].case(part.sweep.axis_index(case, 0)?)?] as usize)
        });
    }
    group_by_keys(rows, keys)
}

/// The rows in the order of some columns: by each, numbers come first, then texts, then empty cells
/// and NaNs. Rows that tie keep the order given.
pub(super) fn sort_by(rows: &[usize], columns: &[Column]) -> Vec<usize> {
    let views = |column: &Column| {
        [nan_as_null(&column.numbers).into_column(), column.texts.clone().into_column()]
    };
    let keys: Vec<_> = columns.iter().flat_map(views).filter(|view| view.len() > 1).collect();
    if keys.is_empty() || rows.len() < 2 {
        return rows.to_vec();
    }
    let order = SortMultipleOptions::new().with_maintain_order(true).with_nulls_last(true);
    let sort = || {
        let mut frame = key_frame(keys[0].len(), keys).take(&indices(rows))?;
        let names = frame.get_column_names_owned();
        frame.with_column(indices(rows).into_column())?;
        let sorted = frame.sort(names, order.with_multithreaded(false))?;
        Ok(sorted.column("row")?.idx()?.into_no_null_iter().map(|row| row as usize).collect())
    };
    PolarsResult::expect(sort(), PLAIN_KEYS)
}
