//! A run's `trace`: some values over time, for each of its rows.

use std::io::{self, Write};

use polars::prelude::*;

use super::{Cells, Column, Kind, RawColumn, Role, Table, parquet};

#[derive(Clone, Debug)]
pub(crate) struct TraceTable {
    /// `engine`, the run's axes, `t` and the values.
    columns: Vec<Column>,
}

impl TraceTable {
    /// `rows` has the row of the table for each instant, and `values` each column's name, unit and
    /// cells. One that is an axis already is left out.
    pub fn new(table: &Table, rows: &[usize], values: Vec<(String, &str, Vec<f64>)>) -> Self {
        let axes = [table.engines()].into_iter().chain(table.axis_columns());
        let mut columns: Vec<Column> = axes.map(|axis| axis.gathered(rows)).collect();
        for (name, unit, cells) in values {
            if columns.iter().all(|known| known.name != name) {
                let empty = RawColumn::empty(&name, unit, Role::Measure, Kind::Number);
                columns.push(RawColumn { cells: Cells::Each(cells), ..empty }.typed(rows.len()));
            }
        }
        Self { columns }
    }

    pub fn frame(&self) -> DataFrame {
        let columns = self.columns.iter().map(|column| column.data.clone()).collect();
        DataFrame::new(self.columns[0].rows(), columns)
            .expect("the columns have one length, and distinct names")
    }

    pub fn write_parquet(&self, file: impl Write) -> io::Result<()> {
        parquet::write(&Vec::from_iter(&self.columns), file)
    }
}

impl Column {
    /// Its cells in these rows, to be written to a file.
    fn gathered(&self, rows: &[usize]) -> Self {
        let rows =
            IdxCa::from_vec(PlSmallStr::EMPTY, rows.iter().map(|&row| row as IdxSize).collect());
        Self {
            data: self.data.take(&rows).expect("the rows are those of the table"),
            ..self.clone()
        }
    }
}
