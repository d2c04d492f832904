//! A round of a fit: rows at trial values, simulated together, and what each makes of the objective.

use crate::engine::EngineError;
use crate::formula::{Formula, is_empty};
use crate::input::Diagnostic;
use crate::notebook::{Fit, Objective, Residual, needed_by};
use crate::results::Status;
use crate::runner::job::StudyJob;
use crate::runner::measure;
use crate::runner::plan::{RowPlan, Schedule};
use crate::runner::row_result::RowResult;
use crate::runner::simulate::{
    self, Batch, Bindings, LeftOut, Recorder, Resampler, Sampled, SimulationRequest, Span, resample,
};
use crate::runner::store::RunStore;

/// A [`Score`] takes this many numbers in a row's result.
const SCORE_WIDTH: usize = 2 + LeftOut::WIDTH;

pub(super) struct Trials<'a> {
    pub job: &'a StudyJob<'a>,
    pub plan: &'a RowPlan<'a>,
    pub fit: &'a Fit,
    schedule: Schedule<'a>,
    /// The residuals that have a value at each instant.
    over_time: Vec<&'a Formula>,
}

/// One formula of the objective in one row.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Score {
    /// Of a residual's squares, or the value to minimise.
    pub sum: f64,
    pub samples: usize,
    pub left_out: LeftOut,
}

/// A row at trial values.
#[derive(Clone, Debug, Default)]
pub(super) struct Tried {
    /// For each formula of the objective.
    pub scores: Vec<Score>,
    /// All of its residuals, if they were asked for.
    pub residuals: Vec<f64>,
}

impl<'a> Trials<'a> {
    pub fn new(job: &'a StudyJob<'a>, plan: &'a RowPlan<'a>, fit: &'a Fit) -> Self {
        let names = fit.objective.formulas().flat_map(|formula| formula.names());
        let schedule = Schedule::new(plan.run, needed_by(names, &plan.run.measures), false);
        let over_time = match &fit.objective {
            Objective::Residuals(all) => {
                all.iter().filter(|own| own.over_time).map(|own| &*own.value).collect()
            }
            Objective::Minimize(_) => Vec::new(),
        };
        Self { job, plan, fit, schedule: schedule.without_bare_simulation(), over_time }
    }

    /// About how many residuals a row has.
    pub fn size(&self, row: usize, values: &[f64]) -> Result<usize, Diagnostic> {
        let (sweep, grid) = (self.plan.sweep(row), &self.plan.run.grid);
        let pinned: Vec<_> = grid.searched.iter().copied().zip(values.iter().copied()).collect();
        let mut parameters = sweep.first().to_vec();
        sweep.fill_with(self.plan.in_sweep(row), &pinned, &mut parameters);
        let world = self.plan.run.scene.build(&parameters)?;
        let samples = |formula: &&Formula| {
            let clock = grid.references.read_by(formula).find(|series| series.is_sampled);
            let trial =
                clock.zip(world.series.as_ref()).and_then(|(own, row)| row.trial(own.reference));
            trial.map_or(world.steps, |trial| trial.times.len())
        };
        Ok(self.over_time.iter().map(samples).sum())
    }

    /// Tries rows of the plan, each with values for the searched parameters.
    pub fn run(
        &self,
        trials: &[(usize, Vec<f64>)],
        with_residuals: bool,
        label: &str,
    ) -> Result<Vec<Result<Tried, RowResult>>, Diagnostic> {
        let mut order: Vec<usize> = (0..trials.len()).collect();
        order.sort_by_key(|&index| trials[index].0);
        let plan = self.plan.at_values(|row| {
            let [first, end] =
                [row, row + 1].map(|edge| order.partition_point(|&own| trials[own].0 < edge));
            order[first..end].iter().map(|&index| &trials[index].1)
        });
        let mut store = measure::fill(self.job, RunStore::new(&plan), &self.schedule, label)?;
        let recorded = self.record(&mut store, with_residuals, label)?;
        let of_rows: Vec<_> =
            self.fit.objective.formulas().map(|own| store.evaluate(own)).collect();
        let mut results = vec![Ok(Tried::default()); trials.len()];
        for (row, (&index, recorded)) in order.iter().zip(recorded).enumerate() {
            results[index] = match store.status(row) {
                Status::Ok => {
                    self.score(&recorded, |formula| of_rows[formula][row], store.note(row))
                }
                status => Err(RowResult::trouble(status, store.note(row))),
            };
        }
        Ok(results)
    }

    /// For each row: the scores of the residuals over time, and then perhaps their samples.
    fn record(
        &self,
        store: &mut RunStore<'_>,
        with_residuals: bool,
        label: &str,
    ) -> Result<Vec<Box<[f64]>>, Diagnostic> {
        let (job, plan, rows) = (self.job, store.plan, &store.live_rows());
        let mut recorded = vec![Box::default(); plan.len()];
        if self.over_time.is_empty() {
            return Ok(recorded);
        }
        let mut bindings = Bindings::default();
        let sample = |formula: &&Formula| Sampled::new(&[formula], &mut bindings, &plan.run.grid);
        let sampled: Vec<Sampled> = self.over_time.iter().map(sample).collect();
        let recorder = &Recorder {
            bindings,
            subject: format!("residuals {with_residuals}"),
            is_bulky: false,
            record: &|batch| record_residuals(batch, &sampled, with_residuals),
        };
        let inputs: Vec<_> =
            recorder.bindings.columns.iter().map(|name| store.column(name)).collect();
        let cell = &|input: usize, row| store.cells(inputs[input]).get(row);
        let results = simulate::run(&SimulationRequest { job, plan, rows, recorder, cell, label })?;
        for (&row, result) in rows.iter().zip(results) {
            store.add_trouble(row, &result);
            recorded[row] = result.values;
        }
        Ok(recorded)
    }

    /// `of_row` gives the value of a formula of the objective that reads no time.
    fn score(
        &self,
        recorded: &[f64],
        of_row: impl Fn(usize) -> f64,
        note: &str,
    ) -> Result<Tried, RowResult> {
        let (heads, residuals) = recorded.split_at(SCORE_WIDTH * self.over_time.len());
        let (mut heads, mut tried) =
            (heads.chunks(SCORE_WIDTH), Tried { scores: Vec::new(), residuals: residuals.into() });
        for (index, formula) in self.fit.objective.formulas().enumerate() {
            let (value, once) = (of_row(index), Score { samples: 1, ..Score::default() });
            let score = match &self.fit.objective {
                Objective::Minimize(_) => Score { sum: value, ..once },
                Objective::Residuals(all) => match (&all[index], heads.clone().next()) {
                    (Residual { over_time: true, .. }, Some(head)) => {
                        heads.next();
                        Score {
                            sum: head[0],
                            samples: head[1] as usize,
                            left_out: LeftOut::of_numbers(&head[2..]),
                        }
                    }
                    _ => {
                        tried.residuals.push(value);
                        Score { sum: if is_empty(value) { value } else { value * value }, ..once }
                    }
                },
            };
            if !score.sum.is_finite() {
                let state = if is_empty(score.sum) { "is empty" } else { "is no finite number" };
                let why = if note.is_empty() { String::new() } else { format!(": {note}") };
                return Err(RowResult::trouble(
                    Status::Error,
                    format!("`{}` {state}{why}", formula.text()),
                ));
            }
            tried.scores.push(score);
        }
        Ok(tried)
    }
}

fn record_residuals(
    batch: &mut Batch<'_>,
    sampled: &[Sampled],
    with_residuals: bool,
) -> Result<Vec<Vec<f64>>, EngineError> {
    let mut resamplers: Vec<_> =
        sampled.iter().map(|own| Resampler::new(own, batch, |_| Span::WHOLE)).collect();
    let mut kept = vec![vec![(Score::default(), Vec::new()); sampled.len()]; batch.inputs.len()];
    resample(batch, &mut resamplers, |index, world, _, slots| {
        let (value, (score, residuals)) =
            (sampled[index].programs[0].eval(slots), &mut kept[world][index]);
        (score.sum, score.samples) = (score.sum + value * value, score.samples + 1);
        residuals.extend(with_residuals.then_some(value));
    })?;
    let of_world = |(world, kept): (usize, Vec<(Score, Vec<f64>)>)| {
        let heads = kept.iter().zip(&resamplers).flat_map(|((score, _), resampler)| {
            let sum = if score.sum.is_nan() { f64::NAN } else { score.sum };
            [sum, score.samples as f64].into_iter().chain(resampler.left_out(world).numbers())
        });
        heads.chain(kept.iter().flat_map(|own| &own.1).copied()).collect()
    };
    Ok(kept.into_iter().enumerate().map(of_world).collect())
}
