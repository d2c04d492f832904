//! The rows of a run: one for each engine, case and world.

use crate::formula::EMPTY;
use crate::input::Diagnostic;
use crate::notebook::{Rows, Run, World};
use crate::results::EngineSweep;
use crate::runner::engines::SelectedEngine;
use crate::runner::row_result::RowResult;

/// All that is kept of a row. Its parameters and its world are worked out from this on demand.
#[derive(Clone, Copy, Debug)]
pub(in crate::runner) struct PlannedRow {
    /// Its number in its engine's sweep.
    in_sweep: usize,
}

pub(in crate::runner) struct RowPlan<'a> {
    pub run: &'a Run,
    pub parts: Vec<EngineSweep>,
    /// The rows for which `find` or `fit` found no value, and why.
    pub unfound: Vec<(usize, RowResult)>,
    /// What `fit` has to say of some rows.
    pub notes: Vec<(usize, String)>,
    /// The standard errors of the fitted values, laid out as those are; empty before the fit.
    pub errors: Vec<f64>,
    /// The engine of each part.
    engines: Vec<&'a SelectedEngine>,
    rows: Vec<PlannedRow>,
    /// By row and searched parameter: the value being tried or found, or empty.
    searched: Vec<f64>,
}

/// The engines that take part in a run, each with its sweep.
pub(in crate::runner) fn sweeps<'a>(
    run: &Run,
    engines: &'a [SelectedEngine],
) -> Result<Vec<(&'a SelectedEngine, Rows)>, Diagnostic> {
    let wanted = |engine: &&SelectedEngine| {
        let names = [engine.name(), engine.engine.family()];
        run.engines.as_ref().is_none_or(|only| only.iter().any(|word| names.contains(&&*word.text)))
    };
    let sweep = |own: &'a SelectedEngine| {
        Ok((own, run.grid.rows(own.engine.capabilities().solver_settings, own.engine.family())?))
    };
    engines.iter().filter(wanted).map(sweep).collect()
}

impl<'a> RowPlan<'a> {
    /// The rows that `keep` passes, given the engine's name, its sweep and the row's number in that.
    pub fn new(
        run: &'a Run,
        engines: &'a [SelectedEngine],
        keep: impl Fn(&str, &Rows, usize) -> bool,
    ) -> Result<Self, Diagnostic> {
        let mut plan = Self::empty(run);
        for (engine, sweep) in sweeps(run, engines)? {
            let kept = (0..sweep.len()).filter(|&row| keep(engine.name(), &sweep, row));
            plan.push(engine, sweep.clone(), kept.map(|in_sweep| PlannedRow { in_sweep }));
        }
        plan.searched = vec![EMPTY; plan.len() * run.grid.searched.len()];
        Ok(plan)
    }

    /// The same rows again, each once for every set of values of the searched parameters that it is given.
    pub fn at_values<I>(&self, values: impl Fn(usize) -> I) -> Self
    where
        I: IntoIterator<Item: AsRef<[f64]>>,
    {
        let mut plan = Self::empty(self.run);
        for (part, engine) in self.parts.iter().zip(&self.engines) {
            let mut rows = Vec::new();
            for row in part.rows.clone() {
                for searched in values(row) {
                    plan.searched.extend(searched.as_ref());
                    rows.push(self.rows[row]);
                }
            }
            plan.push(engine, part.sweep.clone(), rows.into_iter());
        }
        plan
    }

    fn empty(run: &'a Run) -> Self {
        let (parts, unfound, notes, errors, engines, rows, searched) = Default::default();
        Self { run, parts, unfound, notes, errors, engines, rows, searched }
    }

    fn push(
        &mut self,
        engine: &'a SelectedEngine,
        sweep: Rows,
        rows: impl Iterator<Item = PlannedRow>,
    ) {
        let first = self.len();
        self.rows.extend(rows);
        let rows = first..self.len();
        let (name, family) = (engine.name().into(), engine.engine.family().into());
        self.parts.push(EngineSweep { engine: name, family, rows, sweep });
        self.engines.push(engine);
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The index of the part that holds a row.
    pub fn part_of(&self, row: usize) -> usize {
        EngineSweep::find(&self.parts, row)
    }

    pub fn engine(&self, row: usize) -> &'a SelectedEngine {
        self.engines[self.part_of(row)]
    }

    pub fn sweep(&self, row: usize) -> &Rows {
        &self.parts[self.part_of(row)].sweep
    }

    /// A row's number in its engine's sweep.
    pub fn in_sweep(&self, row: usize) -> usize {
        self.rows[row].in_sweep
    }

    /// A row's parameters, by slot.
    pub fn values(&self, row: usize) -> Vec<f64> {
        let (planned, mut values) = (self.rows[row], self.sweep(row).first().to_vec());
        let slots = self.run.grid.searched.iter().copied();
        let pinned: Vec<_> = slots.zip(self.searched(row).iter().copied()).collect();
        self.sweep(row).fill_with(planned.in_sweep, &pinned, &mut values);
        values
    }

    fn searched(&self, row: usize) -> &[f64] {
        let width = self.run.grid.searched.len();
        &self.searched[row * width..][..width]
    }

    /// The standard error of a fitted parameter, where it has one.
    pub fn standard_error(&self, row: usize, name: &str) -> f64 {
        let grid = &self.run.grid;
        let index = grid.searched.iter().position(|&slot| Some(slot) == grid.slot(name));
        let error = index.and_then(|index| self.errors.get(row * grid.searched.len() + index));
        error.copied().unwrap_or(EMPTY)
    }

    /// A row has no world if `find` or `fit` gave it no value.
    pub fn has_world(&self, row: usize) -> bool {
        !self.searched(row).iter().any(|value| value.is_nan())
    }

    /// A row's world, and its parameters.
    pub fn world(&self, row: usize) -> Result<(World, Vec<f64>), Diagnostic> {
        let values = self.values(row);
        Ok((self.run.scene.build(&values)?, values))
    }
}
