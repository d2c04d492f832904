//! A run's table: a row for each engine, case and world.

mod build;
mod column;
mod csv;
mod evaluate;
mod parquet;
mod query;
mod ranking;
mod selection;
mod trace;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use polars::frame::DataFrame;
use serde::{Deserialize, Serialize};

pub(crate) use build::{Cells, Kind, RawColumn, RawTable};
pub use column::Column;
pub(crate) use column::Role;
pub(crate) use query::{group_by, groups_along, rows_where};
pub(crate) use ranking::Line;
pub(crate) use selection::Selection;
pub(crate) use trace::TraceTable;

use super::Noise;
use crate::notebook::{Grid, Rows};
use crate::scene::Value;

/// Whether a row holds a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The engine ran the case to its end.
    Ok,
    /// The engine lacks a feature that the case uses.
    Unsupported,
    /// The engine is not on this machine.
    Skipped,
    /// The case diverged, or the engine crashed.
    Error,
}

impl Status {
    const ALL: [Self; 4] = [Self::Ok, Self::Unsupported, Self::Skipped, Self::Error];

    /// The word in the `status` column.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unsupported => "unsupported",
            Self::Skipped => "skipped",
            Self::Error => "error",
        }
    }
}

/// One engine's rows of a table.
#[derive(Clone, Debug)]
pub(crate) struct EngineSweep {
    pub engine: String,
    /// The name of all the engines that use its adapter.
    pub family: String,
    pub rows: Range<usize>,
    /// The cases and worlds that those rows stand for, in order.
    pub sweep: Rows,
}

impl EngineSweep {
    /// The index of the one among `parts` that holds a row.
    pub fn find(parts: &[Self], row: usize) -> usize {
        parts.partition_point(|part| part.rows.end <= row)
    }
}

/// The results of one run. Each engine's rows stand together, in the order of the sweep.
#[derive(Clone, Debug)]
pub struct Table {
    frame: DataFrame,
    pub(crate) grid: Arc<Grid>,
    pub(crate) parts: Vec<EngineSweep>,
    /// The frame's columns with their units and roles: `engine`, `world`, `status` and `note`, then
    /// parameters and measures. Bodies' constants follow, which the frame does not have.
    columns: Vec<Column>,
    /// The columns that tell an engine's rows apart: the cases' keys, the sweep's, and `world` if
    /// there are several.
    pub(crate) axes: Vec<String>,
    /// For each measure that reads the step's time: the first row of each case, and its noise.
    pub(crate) noise: BTreeMap<String, Vec<(usize, Noise)>>,
    /// The measures that compare engines, and so depend on which of them ran.
    pub(crate) relative: Vec<String>,
    /// The columns that do not follow from the parameters alone.
    simulated: Vec<String>,
}

impl Table {
    const ENGINE: usize = 0;
    const STATUS: usize = 2;
    const NOTE: usize = 3;

    /// The table as a polars data frame, with the columns of the CSV file.
    ///
    /// Numbers are `Float64`, counts such as `world` are `Int64`, flags are `Boolean`, and a column with
    /// any text is `String`. An empty cell is null. A number that arithmetic could not give is NaN.
    /// [`Column::unit`] has the units.
    ///
    /// ```
    /// use std::sync::Arc;
    /// use stiction::engine::{CpuEngine, Engine};
    /// use stiction::polars::prelude::*;
    /// use stiction::{Runner, Study};
    ///
    /// let study = Study::built_in("sliding", &[] as &[&str])?;
    /// let engine: Arc<dyn Engine> = Arc::new(CpuEngine::f64());
    /// let outcome = Runner::new([engine]).run(&study)?;
    /// let frame = outcome.table("level").ok_or("no such run")?.frame();
    ///
    /// let fast = frame.filter(&frame.column("speed")?.f64()?.gt(3.5))?;
    /// let sorted = fast.sort(["distance"], SortMultipleOptions::new())?;
    /// assert_eq!(sorted.column("mu_k")?.f64()?.get(0), Some(0.8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn frame(&self) -> &DataFrame {
        &self.frame
    }

    /// How many rows it has.
    pub fn rows(&self) -> usize {
        self.frame.height()
    }

    /// The columns of the CSV file, in order.
    pub fn columns(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.role != Role::Constant)
    }

    /// The column with this name.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub(crate) fn engines(&self) -> &Column {
        &self.columns[Self::ENGINE]
    }

    pub(crate) fn statuses(&self) -> &Column {
        &self.columns[Self::STATUS]
    }

    pub(crate) fn notes(&self) -> &Column {
        &self.columns[Self::NOTE]
    }

    /// The columns that tell an engine's rows apart.
    pub(crate) fn axis_columns(&self) -> impl Iterator<Item = &Column> {
        self.axes.iter().filter_map(|axis| self.column(axis))
    }

    /// The name of a row's engine.
    pub fn engine(&self, row: usize) -> &str {
        &self.parts[EngineSweep::find(&self.parts, row)].engine
    }

    /// Whether a row holds a result.
    pub fn status(&self, row: usize) -> Status {
        let word = self.statuses().str(row);
        Status::ALL.into_iter().find(|status| word == Some(status.as_str())).unwrap_or(Status::Ok)
    }

    /// Why a row or one of its cells has no result, or what else a reader should know of it.
    pub fn note(&self, row: usize) -> Arc<str> {
        self.notes().text(row).unwrap_or_default()
    }

    /// A row's place on each axis, leaving out those that do not apply to its engine.
    pub(crate) fn case(&self, row: usize) -> Vec<(&str, Value)> {
        self.axis_columns().filter_map(|axis| Some((axis.name(), axis.value(row)?))).collect()
    }

    /// The sweep of a row's engine, and the row's number in it.
    fn sweep_of(&self, row: usize) -> (&Rows, usize) {
        let part = &self.parts[EngineSweep::find(&self.parts, row)];
        (&part.sweep, row - part.rows.start)
    }

    /// A row's parameters, as its scene is built from them.
    pub(crate) fn parameters(&self, row: usize) -> Vec<f64> {
        let found = self.grid.searched.iter().filter_map(|&slot| {
            Some((slot, self.column(&self.grid.parameters[slot].name)?.number(row)?))
        });
        let found: Vec<_> = found.collect();
        let (sweep, row) = self.sweep_of(row);
        let mut values = sweep.first().to_vec();
        sweep.fill_with(row, &found, &mut values);
        values
    }

    /// The `-P` values that run a row's case, and those that differ from it in the columns `free`.
    pub(crate) fn arguments(&self, row: usize, free: &[&str]) -> Vec<String> {
        let (sweep, row) = self.sweep_of(row);
        sweep.narrowing(row, free)
    }
}
