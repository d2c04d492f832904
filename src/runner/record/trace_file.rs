//! A run's `trace`, from a second simulation of all of its rows.

use super::rows::MeasuredRun;
use crate::engine::EngineError;
use crate::formula::{Formula, Program};
use crate::input::Diagnostic;
use crate::notebook::TraceFile;
use crate::results::TraceTable;
use crate::runner::simulate::{Batch, Bindings, Recorder, Resampler, Sampled, Span, resample};

pub(in crate::runner) fn record(
    run: MeasuredRun<'_>,
    trace: &TraceFile,
) -> Result<TraceTable, Diagnostic> {
    let (own, time) = (run.plan.run, Formula::name("t"));
    let formulas: Vec<&Formula> =
        [&time].into_iter().chain(trace.values.iter().map(|value| &**value)).collect();
    let mut bindings = Bindings::default();
    let sampled = Sampled::new(&formulas, &mut bindings, &own.grid);
    let every = trace.every.as_ref().map(|every| own.grid.bind(every)).transpose()?;
    let period = trace.every.as_ref().map(|every| bindings.bind_settled(every));
    let recorder = Recorder {
        subject: format!("trace {}", period.is_some()),
        bindings,
        is_bulky: true,
        record: &|batch| record_instants(batch, &sampled, every.as_ref()),
    };
    let recorded = run.simulate(run.matching(None), &recorder, "(trace)")?;
    let width = formulas.len();
    let rows =
        recorded.iter().flat_map(|(&row, values)| std::iter::repeat_n(row, values.len() / width));
    let column = |(index, formula): (usize, &&'_ Formula)| {
        let cells = recorded.values().flat_map(|values| values.iter().skip(index).step_by(width));
        (formula.text().to_owned(), own.unit(formula), cells.copied().collect())
    };
    Ok(TraceTable::new(
        run.table,
        &Vec::from_iter(rows),
        formulas.iter().enumerate().map(column).collect(),
    ))
}

/// Gives the instants one after another, each with a value for every formula.
fn record_instants(
    batch: &mut Batch<'_>,
    sampled: &Sampled,
    every: Option<&Program>,
) -> Result<Vec<Vec<f64>>, EngineError> {
    let worlds = batch.worlds;
    let period = |world: usize| {
        every.map_or(worlds.scenes[world].dt, |every| every.eval(&worlds.values[world]))
    };
    let resampler =
        Resampler::new(sampled, batch, |world| Span { every: Some(period(world)), ..Span::WHOLE });
    let room = |world| Vec::with_capacity(resampler.pending(world) * sampled.programs.len());
    let mut recorded: Vec<Vec<f64>> = (0..worlds.scenes.len()).map(room).collect();
    resample(batch, &mut [resampler], |_, world, _, slots| {
        recorded[world].extend(sampled.programs.iter().map(|program| program.eval(slots)));
    })?;
    Ok(recorded)
}
