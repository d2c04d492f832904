//! One column of a table, and its cells.

use std::ops::Range;
use std::sync::Arc;

use polars::prelude::{self as pl, *};

use crate::scene::Value;
use crate::units::Shown;

/// Where a column comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// `engine`, `world`, `status` or `note`.
    Row,
    Parameter,
    Measure,
    /// A measure that depends on `cost.*`, and so on the machine.
    Cost,
    /// A body's constant, such as `box.mass`, or the first value of a series. Formulas see it; files do not hold it.
    Constant,
}

/// One column of a [`Table`](super::Table).
#[derive(Clone, Debug)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) unit: String,
    /// Pages show it in degrees. Its cells hold radians all the same.
    pub(super) in_degrees: bool,
    pub(crate) role: Role,
    /// The column of the data frame. Most parameters are constant, and are then scalar columns,
    /// which cost no memory in a large sweep.
    pub(super) data: pl::Column,
    /// The same cells as floats and as strings, which share its buffers where the types agree.
    /// Reading a cell from these is inlined, where `data` would dispatch on its type every time.
    /// Each has a single cell if that stands for all rows.
    pub(super) numbers: Float64Chunked,
    pub(super) texts: StringChunked,
}

#[inline]
fn cell<T: PolarsDataType>(cells: &ChunkedArray<T>, row: usize) -> Option<T::Physical<'_>> {
    cells.get(if cells.len() == 1 { 0 } else { row })
}

impl Column {
    /// Its name in formulas and files.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its SI unit; empty if it has none or the study does not say.
    pub fn unit(&self) -> &str {
        &self.unit
    }

    /// The unit in which pages show it.
    pub(crate) fn shown(&self) -> Shown<'_> {
        Shown::new(&self.unit, self.in_degrees)
    }

    /// The number in a row, with 0 and 1 for false and true; `None` for text or an empty cell.
    pub fn number(&self, row: usize) -> Option<f64> {
        self.float(row).filter(|number| !number.is_nan())
    }

    /// The text in a row; `None` for a number or an empty cell.
    pub fn text(&self, row: usize) -> Option<Arc<str>> {
        self.str(row).map(Arc::from)
    }

    /// The value in a row; `None` for an empty cell.
    pub fn value(&self, row: usize) -> Option<Value> {
        match self.number(row) {
            Some(number) if self.is_flag() => Some(Value::Flag(number != 0.0)),
            Some(number) => Some(Value::Number(number)),
            None => self.text(row).map(Value::Word),
        }
    }

    /// As [`Self::number`], but the NaN of arithmetic gone wrong counts as a number.
    pub(crate) fn float(&self, row: usize) -> Option<f64> {
        cell(&self.numbers, row)
    }

    pub(crate) fn number_or_nan(&self, row: usize) -> f64 {
        self.float(row).unwrap_or(f64::NAN)
    }

    /// As [`Self::text`], but borrowed.
    pub(crate) fn str(&self, row: usize) -> Option<&str> {
        // A column that mixes text and numbers is one of strings, which spells the numbers too.
        cell(&self.texts, row).filter(|_| self.float(row).is_none())
    }

    /// Whether a cell holds nothing, not even a NaN.
    pub(crate) fn is_empty(&self, row: usize) -> bool {
        self.float(row).is_none() && self.str(row).is_none()
    }

    pub(crate) fn rows(&self) -> usize {
        self.data.len()
    }

    pub(crate) fn is_flag(&self) -> bool {
        matches!(self.data.dtype(), DataType::Boolean)
    }

    /// Whether it holds what was measured, as against what the study set.
    pub(crate) fn is_result(&self) -> bool {
        matches!(self.role, Role::Measure | Role::Cost)
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.numbers.len() == 1 && self.texts.len() == 1
    }

    /// Whether any two of these rows differ in it.
    pub(crate) fn varies(&self, rows: &[usize]) -> bool {
        // Adding zero takes the sign off a negative zero, which polars' groups ignore too.
        let content = |row| (self.float(row).map(|x| (x + 0.0).to_bits()), self.str(row));
        !self.is_constant() && rows.iter().any(|&row| content(row) != content(rows[0]))
    }

    /// Some rows as files hold them, in which a NaN is an empty cell.
    pub(super) fn stored(&self, rows: Range<usize>) -> pl::Column {
        let cells = self.data.slice(rows.start as i64, rows.len());
        match cells.try_f64() {
            Some(numbers) => nan_as_null(numbers).with_name(cells.name().clone()).into_column(),
            None => cells,
        }
    }
}

pub(super) fn nan_as_null(numbers: &Float64Chunked) -> Float64Chunked {
    match numbers.iter().flatten().any(f64::is_nan) {
        true => numbers.iter().map(|cell| cell.filter(|number| !number.is_nan())).collect(),
        false => numbers.clone(),
    }
}
