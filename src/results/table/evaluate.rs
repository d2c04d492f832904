//! Formulas over a table.
//!
//! Formulas compute with floats alone, and hold text and empty cells in NaNs. Their inputs take that
//! form here, and `build` turns their results back into typed columns.

use std::borrow::Cow;

use polars::prelude::BooleanChunked;

use super::{Cells, Column, Kind, RawColumn, Role, Table};
use crate::formula::{self, EMPTY, Formula, is_true, is_undefined};

impl Table {
    /// A formula's value in every row, as a column with the formula for its name. It is empty if the
    /// formula reads a name that is no column.
    pub(crate) fn evaluate(&self, formula: &Formula) -> Column {
        let (name, unit) = (formula.text().into(), self.unit_of(formula));
        if let Some(column) = formula.as_name().and_then(|name| self.column(name)) {
            return Column { name, unit, ..column.clone() };
        }
        let reads = |role: &Role| self.columns_of(formula).any(|column| column.role == *role);
        let role = [Role::Cost, Role::Measure].into_iter().find(reads).unwrap_or(Role::Parameter);
        let cells = self.compute(formula, |_| None);
        let in_degrees = self.grid.degrees.shown(formula, &unit).converts();
        let raw = RawColumn { name, unit, role, kind: Kind::Number, cells };
        Column { in_degrees, ..raw.typed(self.rows()) }
    }

    /// For each row, whether a `where` holds.
    pub(crate) fn matches(&self, filter: Option<&Formula>) -> BooleanChunked {
        self.mask(filter.map_or(Cells::Same(1.0), |filter| self.compute(filter, |_| None)), is_true)
    }

    /// The same, but each column for which `source` names a row is read in that row.
    pub(crate) fn would_match(
        &self,
        filter: &Formula,
        source: impl Fn(&Column) -> Option<usize>,
    ) -> BooleanChunked {
        self.mask(self.compute(filter, source), is_true)
    }

    /// For each row, whether a formula is NaN, as against empty or text.
    pub(crate) fn is_nan(&self, formula: &Formula) -> BooleanChunked {
        self.mask(self.compute(formula, |_| None), is_undefined)
    }

    fn mask(&self, cells: Cells, test: fn(f64) -> bool) -> BooleanChunked {
        (0..self.rows()).map(|row| test(cells.get(row))).collect()
    }

    fn compute(&self, formula: &Formula, source: impl Fn(&Column) -> Option<usize>) -> Cells {
        let mut columns: Vec<&Column> = Vec::new();
        let program = formula.bind(|name| {
            columns.iter().position(|column| column.name == name).or_else(|| {
                columns.push(self.column(name)?);
                Some(columns.len() - 1)
            })
        });
        let Ok(program) = program else { return Cells::Same(EMPTY) };
        let inputs = columns.into_iter().map(|column| column.operands(source(column)));
        let inputs: Vec<Cow<'_, [f64]>> = inputs.collect();
        if inputs.iter().all(|input| input.len() == 1) {
            return Cells::Same(program.eval_with(|slot| inputs[slot][0]));
        }
        let mut values = vec![EMPTY; self.rows()];
        program.eval_columns(|slot| formula::Column::Tiled(&inputs[slot]), &mut values);
        Cells::Each(values)
    }

    /// The columns that a formula reads.
    pub(crate) fn columns_of<'a>(
        &'a self,
        formula: &'a Formula,
    ) -> impl Iterator<Item = &'a Column> {
        formula.names().filter_map(|name| self.column(name))
    }

    /// A formula's SI unit, where its columns' units tell; otherwise empty.
    pub(crate) fn unit_of(&self, formula: &Formula) -> String {
        formula.unit(|name| self.column(name).map_or("", Column::unit)).into()
    }

    /// Whether a formula reads a cost, so that its value depends on the machine.
    pub(crate) fn is_timed(&self, formula: &Formula) -> bool {
        self.columns_of(formula).any(|column| column.role == Role::Cost)
    }

    /// Whether a formula's value depends on which engines ran.
    pub(crate) fn is_relative(&self, formula: &Formula) -> bool {
        formula.names().any(|name| self.relative.iter().any(|relative| relative == name))
    }

    /// A formula along a parameter, at values that need not be in the sweep, with all else as in
    /// `row`. `None` if the formula reads a column that is no parameter.
    pub(crate) fn curve(
        &self,
        formula: &Formula,
        row: usize,
        parameter: &str,
        points: &[f64],
    ) -> Option<Vec<f64>> {
        let slot = self.grid.slot(parameter)?;
        let program = formula.bind(|name| self.grid.slot(name)).ok()?;
        let (sweep, row) = self.sweep_of(row);
        let mut values = sweep.first().to_vec();
        let at = |&point: &f64| {
            sweep.fill_with(row, &[(slot, point)], &mut values);
            program.eval(&values)
        };
        Some(points.iter().map(at).collect())
    }
}

impl Column {
    /// A cell in the form that a formula computes with.
    pub(crate) fn operand(&self, row: usize) -> f64 {
        self.float(row).unwrap_or_else(|| self.str(row).map_or(EMPTY, formula::text))
    }

    /// The same for all rows, or for one that stands for all.
    fn operands(&self, only: Option<usize>) -> Cow<'_, [f64]> {
        match only.or(self.is_constant().then_some(0)) {
            Some(row) => vec![self.operand(row)].into(),
            None if self.numbers.has_nulls() => {
                (0..self.rows()).map(|row| self.operand(row)).collect()
            }
            None => self.numbers.cont_slice().expect("a column is one chunk").into(),
        }
    }
}
