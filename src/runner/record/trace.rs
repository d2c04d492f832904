//! The curves of a plot over time, from a second simulation of the rows that it shows.

use super::dots;
use super::rows::{MeasuredRun, evenly};
use crate::engine::EngineError;
use crate::formula::Program;
use crate::input::Diagnostic;
use crate::notebook::Plot;
use crate::results::{Trace, Traces};
use crate::runner::simulate::{Batch, Bindings, Recorder};

const MOST_ROWS: usize = 48;
/// About how many instants a trace keeps.
const INSTANTS: usize = 600;
/// The first steps are all kept: transients live there, and a log axis of time spreads them out.
const EARLY_STEPS: usize = 24;

pub(in crate::runner) fn record(run: MeasuredRun<'_>, plot: &Plot) -> Result<Traces, Diagnostic> {
    let matching = run.matching(plot.filter.as_deref());
    // Every series gets a row before any gets a second.
    let series = run.table.groups_by(&run.thinned(matching.clone(), plot.most_cases), &plot.by);
    let each = (MOST_ROWS / series.len().max(1)).max(1);
    let rows: Vec<usize> =
        evenly(&series, MOST_ROWS).flat_map(|rows| evenly(rows, each)).copied().collect();
    let mut dots = dots::record(run, plot, rows.clone())?;

    let mut bindings = Bindings::default();
    let formulas = [&plot.x].into_iter().chain(&plot.y).chain(&plot.expect);
    let curves: Vec<_> = formulas.map(|own| bindings.bind(own, &run.plan.run.grid)).collect();
    let (measured, width) = (1 + plot.y.len(), curves.len());
    let recorder = Recorder {
        bindings,
        subject: format!("curves {measured}"),
        is_bulky: true,
        record: &|batch| record_curves(batch, &curves, measured),
    };
    let trace = |(row, values): (usize, Box<[f64]>)| {
        let curve = |index: usize| values.iter().skip(index).step_by(width).copied().collect();
        let (y, expect) = (1..measured, measured..width);
        let dots = dots.remove(&row).unwrap_or_default();
        Trace {
            row,
            x: curve(0),
            y: y.map(curve).collect(),
            expect: expect.map(curve).collect(),
            dots,
        }
    };
    let rows: Vec<Trace> =
        run.simulate(rows, &recorder, "(curves)")?.into_iter().map(trace).collect();
    Ok(Traces { omitted: matching.len() - rows.len(), rows })
}

/// Gives the kept instants one after another, each with a value for every curve. The first
/// `measured` of the curves are not analytic.
fn record_curves(
    batch: &mut Batch<'_>,
    curves: &[Program],
    measured: usize,
) -> Result<Vec<Vec<f64>>, EngineError> {
    let first = usize::from(curves.iter().any(|curve| batch.bindings.reads_contact_force(curve)));
    let last = batch.worlds.steps;
    let stretch = if last <= INSTANTS { 1 } else { (last * 2 * measured).div_ceil(INSTANTS) };
    let mut thinners = vec![Thinner::new(measured, curves.len()); batch.inputs.len()];
    let (mut columns, mut instant) = (vec![Vec::new(); curves.len()], Vec::new());
    batch.run(&[batch.bindings.watch(first..last + 1)], 1, &mut |chunk, _| {
        curves.iter().zip(&mut columns).for_each(|(curve, out)| chunk.evaluate(curve, out));
        for (sample, &step) in chunk.steps.iter().enumerate() {
            let closes = step < EARLY_STEPS || step % stretch == 0 || step + 1 >= last;
            for (world, thinner) in thinners.iter_mut().enumerate() {
                instant.clear();
                instant.extend(columns.iter().map(|column| column[sample * chunk.worlds + world]));
                thinner.take(step, &instant, closes);
            }
        }
    })?;
    Ok(thinners.into_iter().map(|thinner| thinner.kept).collect())
}

/// Keeps, of each stretch of steps, the instants at which a measured curve is lowest and highest.
#[derive(Clone)]
struct Thinner {
    /// For each measured curve, its lowest and then its highest instant in the open stretch.
    extremes: Vec<(usize, Vec<f64>)>,
    open: bool,
    kept: Vec<f64>,
}

impl Thinner {
    fn new(measured: usize, curves: usize) -> Self {
        Self { extremes: vec![(0, vec![0.0; curves]); 2 * measured], open: false, kept: Vec::new() }
    }

    fn take(&mut self, step: usize, instant: &[f64], closes: bool) {
        for (index, (at, best)) in self.extremes.iter_mut().enumerate() {
            let (value, record) = (instant[index / 2], best[index / 2]);
            let better = if index % 2 == 0 { value < record } else { value > record };
            if !self.open || better || record.is_nan() {
                *at = step;
                best.copy_from_slice(instant);
            }
        }
        self.open = !closes;
        if closes {
            self.extremes.sort_unstable_by_key(|extreme| extreme.0);
            for same in self.extremes.chunk_by(|a, b| a.0 == b.0) {
                self.kept.extend(&same[0].1);
            }
        }
    }
}
