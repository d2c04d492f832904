//! Picking the rows that a figure shows, and simulating them again.

use std::collections::BTreeMap;

use crate::formula::Formula;
use crate::input::Diagnostic;
use crate::results::Table;
use crate::runner::job::StudyJob;
use crate::runner::plan::RowPlan;
use crate::runner::simulate::{self, Recorder, SimulationRequest};

/// A run whose table is finished, and the plan that can build the world of any of its rows again.
#[derive(Clone, Copy)]
pub(in crate::runner) struct MeasuredRun<'a> {
    pub job: &'a StudyJob<'a>,
    pub plan: &'a RowPlan<'a>,
    pub table: &'a Table,
}

impl MeasuredRun<'_> {
    /// The rows that match a `where`, and were simulated to their end.
    pub(super) fn matching(self, filter: Option<&Formula>) -> Vec<usize> {
        let [mut rows, _] = self.table.select_by_result(filter);
        rows.retain(|&row| self.plan.has_world(row));
        rows
    }

    /// Of those rows, at most so many of each engine's, evenly spaced.
    pub(super) fn thinned(self, rows: Vec<usize>, most: Option<usize>) -> Vec<usize> {
        let Some(most) = most else { return rows };
        let engines = rows.chunk_by(|&a, &b| self.plan.part_of(a) == self.plan.part_of(b));
        engines.flat_map(|own| evenly(own, most)).copied().collect()
    }

    /// The recorder's values, by row, for those of the rows that have no trouble this time.
    pub(super) fn simulate(
        self,
        mut rows: Vec<usize>,
        recorder: &Recorder<'_>,
        label: &str,
    ) -> Result<BTreeMap<usize, Box<[f64]>>, Diagnostic> {
        rows.sort_unstable();
        let (Self { job, plan, table }, rows) = (self, &rows);
        let cells_of = |name: &String| {
            let column = table.evaluate(&Formula::name(name));
            rows.iter().map(|&row| (row, column.operand(row))).collect()
        };
        let inputs: Vec<BTreeMap<_, _>> = recorder.bindings.columns.iter().map(cells_of).collect();
        let cell = &|input: usize, row| inputs[input][&row];
        let results = simulate::run(&SimulationRequest { job, plan, rows, recorder, cell, label })?;
        let whole = rows.iter().zip(results).filter(|(_, result)| result.trouble.is_none());
        Ok(whole.map(|(&row, result)| (row, result.values)).collect())
    }
}

/// At most `most` of the items, evenly spaced, with the first and the last.
pub(super) fn evenly<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    (0..count).map(move |n| &items[n * (items.len() - 1) / (count - 1).max(1)])
}
