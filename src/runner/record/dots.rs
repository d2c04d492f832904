//! The curves of a plot over time that read data, at the data's own samples.

use std::collections::BTreeMap;

use super::rows::MeasuredRun;
use crate::engine::EngineError;
use crate::input::Diagnostic;
use crate::notebook::{Expr, Plot};
use crate::results::Dots;
use crate::runner::simulate::{Batch, Bindings, Recorder, Resampler, Sampled, Span, resample};

/// The most dots of one curve in one row. Of more samples, every so-manyth is kept.
const MOST_DOTS: usize = 400;

/// For each of the rows: the dots of each `y` and then each `expect` that reads data.
pub(super) fn record(
    run: MeasuredRun<'_>,
    plot: &Plot,
    rows: Vec<usize>,
) -> Result<BTreeMap<usize, Vec<Dots>>, Diagnostic> {
    let (grid, mut bindings) = (&run.plan.run.grid, Bindings::default());
    let curves = plot.y.iter().chain(&plot.expect).enumerate();
    let curves: Vec<(usize, &Expr)> =
        curves.filter(|(_, curve)| plot.is_sampled(curve, grid)).collect();
    if curves.is_empty() {
        return Ok(BTreeMap::new());
    }
    let sampled: Vec<_> =
        curves.iter().map(|(_, own)| Sampled::new(&[own, &plot.x], &mut bindings, grid)).collect();
    let recorder = Recorder {
        bindings,
        subject: "dots".into(),
        is_bulky: true,
        record: &|batch| record_dots(batch, &sampled),
    };
    let unpack = |(row, values): (usize, Box<[f64]>)| {
        let (strides, triples) = values.split_at(curves.len());
        let dots = curves.iter().zip(strides).enumerate().map(|(index, (&(curve, _), &stride))| {
            let own = triples.chunks(3).filter(|triple| triple[0] == index as f64);
            Dots {
                curve,
                stride: stride as usize,
                points: own.map(|triple| [triple[1], triple[2]]).collect(),
            }
        });
        (row, dots.collect())
    };
    Ok(run.simulate(rows, &recorder, "(samples)")?.into_iter().map(unpack).collect())
}

/// Gives each curve's stride, and then each dot as its curve, its x and its y.
fn record_dots(batch: &mut Batch<'_>, sampled: &[Sampled]) -> Result<Vec<Vec<f64>>, EngineError> {
    let mut resamplers: Vec<_> =
        sampled.iter().map(|own| Resampler::new(own, batch, |_| Span::WHOLE)).collect();
    let strides = |world| {
        resamplers.iter().map(|own| own.pending(world).div_ceil(MOST_DOTS).max(1) as f64).collect()
    };
    let mut recorded: Vec<Vec<f64>> = (0..batch.inputs.len()).map(strides).collect();
    let mut seen = vec![vec![0usize; sampled.len()]; recorded.len()];
    resample(batch, &mut resamplers, |curve, world, _, slots| {
        if seen[world][curve].is_multiple_of(recorded[world][curve] as usize) {
            let [y, x] = [0, 1].map(|program| sampled[curve].programs[program].eval(slots));
            recorded[world].extend([curve as f64, x, y]);
        }
        seen[world][curve] += 1;
    })?;
    Ok(recorded)
}
