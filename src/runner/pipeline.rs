//! The way of a study's rows, from its runs to its outcome.

use std::collections::BTreeMap;

use super::job::{JobMode, StudyJob};
use super::plan::{RowPlan, Schedule};
use super::record::{MeasuredRun, model, replay, trace, trace_file};
use super::store::RunStore;
use super::{find, fit, measure, provenance};
use crate::check;
use crate::input::Diagnostic;
use crate::notebook::{Check, Run};
use crate::results::{CheckOutcome, FitSummary, Outcome, RunOutcome, Status, Table, Tally};

/// Takes each run through all stages.
pub(super) fn run_study(job: &StudyJob<'_>, every_model: bool) -> Result<Outcome, Diagnostic> {
    let study = job.study;
    let (mut runs, mut checks) = (Vec::new(), BTreeMap::new());
    let (mut traces, mut replays) = (BTreeMap::new(), BTreeMap::new());
    for (index, run) in study.runs.iter().enumerate() {
        let (plan, fits) = plan_rows(job, run)?;
        let table = measure_rows(job, &plan)?.into_table();
        for (place, check) in study.checks.iter().enumerate().filter(|(_, c)| c.run == index) {
            checks.insert(place, judge(job, check, &table)?);
        }
        let measured = MeasuredRun { job, plan: &plan, table: &table };
        for (place, plot) in study.plots.iter().enumerate() {
            if plot.run == index && plot.over_time {
                traces.insert(place, trace::record(measured, plot)?);
            }
        }
        for (place, cell) in study.replays.iter().enumerate().filter(|(_, r)| r.run == index) {
            replays.insert(place, replay::record(measured, cell)?);
        }
        let verdicts = checks.values().filter(|check| check.run == run.name);
        let listings = study.tables.iter().filter(|cell| cell.run == index);
        let models = model::record(measured, verdicts, listings, every_model)?;
        let trace = run.trace.as_ref().map(|own| trace_file::record(measured, own)).transpose()?;
        runs.push(RunOutcome { name: run.name.clone(), table, models, fits, trace });
    }
    job.go_on()?;
    Ok(Outcome {
        provenance: provenance::of(study, job.engines, &runs),
        engines: job.engines.iter().map(|engine| engine.name().into()).collect(),
        runs,
        checks: checks.into_values().collect(),
        traces,
        replays,
        warnings: study.warnings.iter().map(Diagnostic::to_string).collect(),
        tally: job.tally().clone(),
    })
}

/// For a shard or an audit, which end at the cache: measures each run, and only counts its rows.
pub(super) fn tally_study(job: &StudyJob<'_>) -> Result<Tally, Diagnostic> {
    for run in &job.study.runs {
        let (plan, _) = plan_rows(job, run)?;
        let store = measure_rows(job, &plan)?;
        let mut tally = job.tally();
        tally.rows += plan.len();
        for row in (0..plan.len()).filter(|&row| store.status(row) == Status::Error) {
            tally.errors += 1;
            let describe = || format!("{}: {}", plan.engine(row).name(), store.note(row));
            tally.first_error.get_or_insert_with(describe);
        }
    }
    Ok(job.tally().clone())
}

/// The job's rows of a run, each with all of its parameters: `find` or `fit` supplies the last.
fn plan_rows<'a>(
    job: &StudyJob<'a>,
    run: &'a Run,
) -> Result<(RowPlan<'a>, Vec<FitSummary>), Diagnostic> {
    let plan = RowPlan::new(run, job.engines, |engine, sweep, row| match job.mode {
        JobMode::Shard(shard) => job.shard_of(run, engine, sweep, row, shard.count) == shard,
        JobMode::Whole { .. } | JobMode::Audit { .. } => true,
    })?;
    match (&run.find, &run.fit) {
        (Some(find), _) => Ok((find::search(job, &plan, find)?, Vec::new())),
        (_, Some(fit)) => fit::search(job, &plan, fit),
        _ => Ok((plan, Vec::new())),
    }
}

fn measure_rows<'a>(job: &StudyJob<'_>, plan: &'a RowPlan<'a>) -> Result<RunStore<'a>, Diagnostic> {
    let has_all_rows = matches!(job.mode, JobMode::Whole { .. });
    let schedule = Schedule::new(plan.run, plan.run.measures.iter().collect(), has_all_rows);
    let mut store = RunStore::new(plan);
    store.note_overruled_settings();
    measure::fill(job, store, &schedule, "")
}

fn judge(job: &StudyJob<'_>, check: &Check, table: &Table) -> Result<CheckOutcome, Diagnostic> {
    let study = job.study;
    // With `-P`, or on an engine that lacks the solver's settings, a sound `where` may match nothing.
    let as_written = study.overrides.is_empty()
        && job.engines.iter().all(|own| own.engine.capabilities().solver_settings);
    if let Some(filter) =
        check.filter.as_ref().filter(|f| as_written && check::matches_nothing(f, table))
    {
        let hint = "a check of no rows could never fail; widen it, or take the check out";
        return Err(filter.span.error("this `where` matches no row of the results").hint(hint));
    }
    Ok(check::judge(study, check, table, job.entries))
}
