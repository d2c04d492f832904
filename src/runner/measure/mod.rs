//! Measures: one piece of code for all engines, from their samples to a run's columns.

mod across;
mod explain;
mod instant;
mod recorder;
mod reduce;
mod sampled;

use rayon::prelude::*;

use self::recorder::BoundMeasure;
use super::cost;
use super::job::StudyJob;
use super::plan::{Schedule, Stage};
use super::simulate::{self, Bindings, LeftOut, Recorder, SimulationRequest};
use super::store::RunStore;
use crate::formula::EMPTY;
use crate::input::Diagnostic;
use crate::notebook::{Measure, MeasureKind};

/// Goes through the schedule once. Each stage fills its own columns from those before it.
pub(super) fn fill<'a>(
    job: &StudyJob<'_>,
    mut store: RunStore<'a>,
    schedule: &Schedule<'_>,
    label: &str,
) -> Result<RunStore<'a>, Diagnostic> {
    let mut noise = Vec::new();
    for stage in &schedule.stages {
        job.go_on()?;
        match stage {
            Stage::Constants(names) => fill_constants(job, &mut store, names)?,
            Stage::Simulation { finals, watching } => {
                fill_simulated(job, &mut store, finals, watching, label)?;
            }
            Stage::Formula(measure) => fill_formula(&mut store, measure),
            Stage::Costs(names) => noise = cost::fill(job, &mut store, names)?,
        }
    }
    store.noise = cost::noise_by_measure(&store, &noise);
    // A row that failed in a later stage keeps nothing from an earlier one.
    let failed: Vec<usize> = (0..store.plan.len()).filter(|&row| !store.is_live(row)).collect();
    for measure in &schedule.measures {
        let column = store.column(&measure.name);
        failed.iter().for_each(|&row| store.set(column, row, EMPTY));
    }
    Ok(store)
}

fn fill_constants(
    job: &StudyJob<'_>,
    store: &mut RunStore<'_>,
    names: &[&str],
) -> Result<(), Diagnostic> {
    let plan = store.plan;
    let constants = |row: usize| {
        job.go_on()?;
        let world = plan.has_world(row).then(|| plan.world(row)).transpose()?;
        let constant = |name: &&str| world.as_ref().and_then(|(world, _)| world.constant(name));
        Ok(names.iter().map(|name| constant(name).unwrap_or(EMPTY)).collect())
    };
    let rows: Vec<Vec<f64>> =
        (0..plan.len()).into_par_iter().map(constants).collect::<Result<_, Diagnostic>>()?;
    for (index, name) in names.iter().enumerate() {
        let column = store.column(name);
        rows.iter().enumerate().for_each(|(row, values)| store.set(column, row, values[index]));
    }
    Ok(())
}

fn fill_simulated(
    job: &StudyJob<'_>,
    store: &mut RunStore<'_>,
    finals: &[&str],
    watching: &[&Measure],
    label: &str,
) -> Result<(), Diagnostic> {
    let (plan, rows) = (store.plan, &store.live_rows());
    let (grid, mut bindings, mut bound) = (&plan.run.grid, Bindings::default(), Vec::new());
    bound.extend(finals.iter().map(|name| BoundMeasure::of_final(name, &mut bindings, grid)));
    bound.extend(watching.iter().map(|measure| BoundMeasure::new(measure, &mut bindings, grid)));
    let recorder = &Recorder {
        bindings,
        subject: bound.iter().map(BoundMeasure::subject).collect(),
        is_bulky: false,
        record: &|batch| recorder::record(batch, &bound),
    };
    let inputs: Vec<_> = recorder.bindings.columns.iter().map(|name| store.column(name)).collect();
    let cell = &|input: usize, row| store.cells(inputs[input]).get(row);
    let results = simulate::run(&SimulationRequest { job, plan, rows, recorder, cell, label })?;

    for (&row, result) in rows.iter().zip(&results) {
        store.add_trouble(row, result);
        result.fault.iter().for_each(|fault| store.add_note(row, fault));
        let sampled = watching.iter().zip(&bound[finals.len()..]).filter(|own| own.1.is_sampled());
        let counts = result.values.get(bound.len()..).unwrap_or_default().chunks(LeftOut::WIDTH);
        for ((measure, _), counts) in sampled.zip(counts) {
            LeftOut::of_numbers(counts)
                .notes(&measure.name)
                .for_each(|note| store.add_note(row, &note));
        }
    }
    let column = |index: usize| {
        let mut values = vec![EMPTY; plan.len()];
        for (&row, result) in rows.iter().zip(&results) {
            values[row] = result.values.get(index).copied().unwrap_or(EMPTY);
        }
        values
    };
    for (index, name) in finals.iter().enumerate() {
        store.set_column(name, column(index));
    }
    for (index, measure) in watching.iter().enumerate() {
        store_measure(store, measure, column(finals.len() + index));
    }
    Ok(())
}

fn fill_formula(store: &mut RunStore<'_>, measure: &Measure) {
    if let MeasureKind::StandardError = measure.kind {
        let error = |row| store.plan.standard_error(row, measure.value.text());
        return store.set_column(&measure.name, (0..store.plan.len()).map(error).collect());
    }
    let mut values = store.evaluate(&measure.value);
    if let MeasureKind::Across { column, reduce } = &measure.kind {
        values = across::reduce(store, &values, column, *reduce);
    }
    store_measure(store, measure, values);
}

fn store_measure(store: &mut RunStore<'_>, measure: &Measure, mut values: Vec<f64>) {
    explain::missing_numbers(store, measure, &mut values);
    store.set_column(&measure.name, values);
}
