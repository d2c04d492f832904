//! Counting a study's work without doing it. Every row's scene is built, so bad values show now.

use rayon::prelude::*;

use crate::input::{Diagnostic, limits};
use crate::notebook::{Rows, Run};
use crate::runner::engines::SelectedEngine;
use crate::runner::{find, fit, plan};
use crate::units;

/// The size of one run, on all of its engines.
#[derive(Clone, Debug)]
pub struct Workload {
    pub run: String,
    pub rows: usize,
    /// Of the engines that are here. For a `find` or a `fit` it is an estimate.
    pub world_steps: u64,
}

pub(in crate::runner) fn of(
    run: &Run,
    engines: &[SelectedEngine],
    every_model: bool,
) -> Result<Workload, Diagnostic> {
    let mut workload = Workload { run: run.name.clone(), rows: 0, world_steps: 0 };
    // The built-in engines all have the same rows.
    let mut built_in = None;
    for (engine, sweep) in plan::sweeps(run, engines)? {
        if every_model && !engine.engine.capabilities().built_in && sweep.len() > limits::MODELS {
            let most = units::count(limits::MODELS);
            let message = format!("--models takes at most {most} rows of one engine in a run");
            return Err(run.span.error(message).hint("pick some with -P"));
        }
        let batched = engine.is_batched() && sweep.options(sweep.first()).is_empty();
        let steps = match built_in.filter(|_| batched) {
            Some(steps) => steps,
            None => steps(run, &sweep, engine)?,
        };
        built_in = built_in.or(batched.then_some(steps));
        workload.rows += sweep.len();
        workload.world_steps += if engine.info.is_ok() { steps } else { 0 };
    }
    Ok(workload)
}

fn steps(run: &Run, sweep: &Rows, engine: &SelectedEngine) -> Result<u64, Diagnostic> {
    let search = run.find.as_ref().map(|find| find::RangeFormulas::new(run, find)).transpose()?;
    let of_row = |values: &mut Vec<f64>, row: usize| {
        sweep.fill(row, values);
        engine.check_options(run, &sweep.options(values))?;
        let mut trials = 1;
        if let (Some(search), Some(find)) = (&search, &run.find) {
            let range = search.of(values)?;
            trials = find::trials(range, engine.is_batched());
            sweep.fill_with(row, &[(find.slot, range[0])], values);
        } else if let Some(own) = &run.fit {
            trials = fit::trials(own, engine.is_batched());
        }
        Ok(run.scene.build(values)?.steps as u64 * trials as u64)
    };
    let in_row = |values: &mut Vec<f64>, row: usize| {
        of_row(values, row).map_err(|error: Diagnostic| match sweep.arguments(row).join(", ") {
            place if place.is_empty() => error,
            place => error.hint(format!("seen in the row with {place}")),
        })
    };
    (0..sweep.len()).into_par_iter().map_init(|| sweep.first().to_vec(), in_row).sum()
}
