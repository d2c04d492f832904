//! The results of a run in progress, in plain vectors. They end as a [`Table`], which never changes.

mod layout;
mod notes;

use std::collections::BTreeMap;

use rayon::prelude::*;

pub(super) use self::layout::whole_step;
use self::notes::Notes;
use super::plan::RowPlan;
use super::row_result::RowResult;
use crate::formula::{self, EMPTY, Formula, Program};
use crate::results::{Cells, Kind, Noise, RawColumn, RawTable, Role, Status, Table};

/// Rows whose parameters are worked out together.
const BLOCK: usize = 1 << 14;

pub(super) struct RunStore<'a> {
    pub plan: &'a RowPlan<'a>,
    /// For each measure that reads the step's time: the first row of each case, and its noise.
    pub noise: BTreeMap<String, Vec<(usize, Noise)>>,
    /// The parameters, by slot, then the measures, then the signals that those read.
    columns: Vec<RawColumn>,
    statuses: Vec<Status>,
    notes: Notes,
}

impl<'a> RunStore<'a> {
    /// A store with all that the plan knows: the parameters, and the rows that cannot be simulated.
    pub fn new(plan: &'a RowPlan<'a>) -> Self {
        let mut store = Self {
            plan,
            noise: BTreeMap::new(),
            columns: layout::empty_columns(plan.run),
            statuses: vec![Status::Ok; plan.len()],
            notes: Notes::new(plan.len()),
        };
        for first in (0..plan.len()).step_by(BLOCK) {
            let block = first..plan.len().min(first + BLOCK);
            let all: Vec<_> = block.clone().into_par_iter().map(|row| plan.values(row)).collect();
            block.zip(all).for_each(|(row, values)| store.start_row(row, &values));
        }
        plan.unfound.iter().for_each(|(row, result)| store.add_trouble(*row, result));
        plan.notes.iter().for_each(|(row, note)| store.add_note(*row, note));
        store
    }

    fn start_row(&mut self, row: usize, parameters: &[f64]) {
        let sweep = self.plan.sweep(row);
        for (slot, &value) in parameters.iter().enumerate() {
            let value = if sweep.shows(slot) { value } else { EMPTY };
            if row == 0 {
                self.columns[slot].cells = Cells::Same(value);
            }
            self.set(slot, row, value);
        }
        if let Err(error) = &self.plan.engine(row).info {
            self.add_trouble(row, &error.clone().into());
        }
    }

    pub fn note_overruled_settings(&mut self) {
        let (plan, scene) = (self.plan, &self.plan.run.scene);
        for row in (0..plan.len()).filter(|_| scene.has_settings()) {
            if plan.engine(row).engine.capabilities().solver_settings
                && let Ok(settings) = scene.settings(&plan.values(row))
            {
                settings.overrulings().for_each(|note| self.add_note(row, note));
            }
        }
    }

    /// The table, without the columns that only served to compute others.
    pub fn into_table(self) -> Table {
        let Self { plan, noise, mut columns, statuses, notes } = self;
        let is_wanted =
            |name: &String| plan.run.constants.contains(name) || plan.run.grid.slot(name).is_some();
        columns.retain(|column| column.role != Role::Constant || is_wanted(&column.name));
        Table::from(RawTable {
            grid: plan.run.grid.clone(),
            parts: plan.parts.clone(),
            statuses,
            notes: notes.of_row,
            note_texts: notes.texts,
            columns,
            axes: layout::axes(plan),
            noise,
            relative: layout::relative_measures(plan.run),
            simulated: layout::simulated_columns(plan.run),
        })
    }

    pub fn status(&self, row: usize) -> Status {
        self.statuses[row]
    }

    /// Whether a row has a world, and nothing has gone wrong with it so far.
    pub fn is_live(&self, row: usize) -> bool {
        self.plan.has_world(row) && self.status(row) == Status::Ok
    }

    pub fn live_rows(&self) -> Vec<usize> {
        (0..self.plan.len()).filter(|&row| self.is_live(row)).collect()
    }

    pub fn note(&self, row: usize) -> &str {
        self.notes.get(row)
    }

    pub fn add_note(&mut self, row: usize, words: &str) {
        self.notes.add(row, words);
    }

    /// Gives a row the status and the note of a result's trouble, if it has any.
    pub fn add_trouble(&mut self, row: usize, result: &RowResult) {
        if let Some((status, note)) = result.trouble.as_deref() {
            self.statuses[row] = *status;
            self.add_note(row, note);
        }
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// The index of a column. If there is none of this name, an empty one is added for a signal.
    pub fn column(&mut self, name: &str) -> usize {
        self.index_of(name).unwrap_or_else(|| {
            let unit = self.plan.run.grid.unit_of_signal(name).unwrap_or_default();
            self.columns.push(RawColumn::empty(name, unit, Role::Constant, Kind::Number));
            self.columns.len() - 1
        })
    }

    pub fn cells(&self, column: usize) -> &Cells {
        &self.columns[column].cells
    }

    pub fn set(&mut self, column: usize, row: usize, value: f64) {
        self.columns[column].cells.set(row, value, self.plan.len());
    }

    pub fn set_column(&mut self, name: &str, values: Vec<f64>) {
        let column = self.column(name);
        self.columns[column].cells = Cells::Each(values);
    }

    /// A program whose slots are the indices of columns.
    pub fn bind(&self, formula: &Formula) -> Option<Program> {
        formula.bind(|name| self.index_of(name)).ok()
    }

    /// A formula's value in every row; all empty if it reads a name that is no column.
    pub fn evaluate(&self, formula: &Formula) -> Vec<f64> {
        let mut values = vec![EMPTY; self.plan.len()];
        let column = |index: usize| match self.cells(index) {
            Cells::Same(value) => formula::Column::Constant(*value),
            Cells::Each(values) => formula::Column::Values(values),
        };
        if let Some(program) = self.bind(formula) {
            program.eval_columns(column, &mut values);
        }
        values
    }
}
