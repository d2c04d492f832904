//! Figures of signals: plots over time, and paths.

use super::PlotInput;
use super::analytic::{MOST_CURVES, limits};
use super::figure::{Curve, Figure, Marks, Point, is_drawable};
use super::from_samples::{add_data, dots, thinning};
use super::looks::{answer_key, dress};
use super::palette::Palette;
use super::series::SeriesSet;
use crate::notebook::PlotKind;
use crate::report::rows::with_results;
use crate::results::{Trace, Traces};
use crate::units::counted;

pub(super) fn points(xs: &[f64], ys: &[f64]) -> Vec<Point> {
    xs.iter().zip(ys).map(|(&x, &y)| Point::new(x, y)).filter(Point::is_drawable).collect()
}

/// The rows that have a point. So an engine that lacks a signal takes no colour.
pub(super) fn shown_rows(traces: &Traces) -> Vec<usize> {
    let has_point = |trace: &&Trace| {
        trace.y.iter().flatten().copied().any(is_drawable)
            || trace.dots.iter().any(|own| !own.points.is_empty())
    };
    traces.rows.iter().filter(has_point).map(|trace| trace.row).collect()
}

pub(super) fn figure(
    input: &PlotInput<'_>,
    traces: &Traces,
    set: &SeriesSet,
    palette: &Palette,
) -> Figure {
    let PlotInput { plot, table, .. } = *input;
    // Data are the same on every engine. With nothing else to show, they are the series themselves.
    let (data, mut own): (Vec<usize>, Vec<usize>) = (0..plot.y.len() + plot.expect.len())
        .partition(|&curve| plot.is_beside(curve, &table.grid));
    let answers = own.split_off(own.partition_point(|&curve| curve < plot.y.len()));
    let (series, legend) = dress(set, palette, |group, series| {
        let traces = traces.rows.iter().filter(|trace| group.rows.contains(&trace.row));
        if plot.is_sampled(&plot.y[group.y], &table.grid) {
            series.strokes = traces.filter_map(|trace| dots(trace, group.y)).collect();
            (series.is_dots, series.style) = (true, series.style.of_samples());
            return;
        }
        series.strokes = traces.map(|trace| points(&trace.x, &trace.y[group.y])).collect();
        if plot.kind == PlotKind::Scatter {
            series.style.width = 0.0;
        }
        // A dotted line would pass for data. Markers still tell the lines apart.
        if !data.is_empty() {
            series.style.dash = &[];
        }
    });
    let rows = shown_rows(traces);
    let omitted = [
        (traces.omitted, "more row", ""),
        (traces.rows.len() - rows.len(), "row", " with no finite value"),
    ];
    let omitted = omitted.into_iter().filter(|own| own.0 > 0);
    let omitted =
        omitted.map(|(count, noun, why)| format!("Not shown: {}{why}.", counted(count, noun)));
    let (_, without_result) = with_results(table, plot.filter.as_deref());
    let omitted = without_result.into_iter().chain(omitted);
    let mut figure = Figure {
        marks: match plot.kind {
            PlotKind::Path => Marks::Path,
            PlotKind::Scatter => Marks::Scatter,
            _ => Marks::Trace,
        },
        x: input.quantity(0),
        y: input.quantity(1),
        series,
        legend,
        limits: limits(input, &rows, traces.rows.iter().flat_map(|trace| trace.y.concat())),
        notes: omitted.chain(set.notes.clone()).chain(thinning(traces)).collect(),
        ..Figure::default()
    };
    let line_of = |row: usize, nth: usize| {
        let y = own[if data.len() == own.len() { nth } else { 0 }];
        set.all.iter().position(|group| group.y == y && group.rows.contains(&row))
    };
    add_data(&mut figure, input, traces, &data, line_of);
    for curve in answers {
        add_curves(&mut figure, input, traces, set, curve - plot.y.len());
    }
    figure
}

/// The distinct curves of one `expect`. Rows keep different instants, so equal ones are found by value.
fn add_curves(
    figure: &mut Figure,
    input: &PlotInput<'_>,
    traces: &Traces,
    set: &SeriesSet,
    expect: usize,
) {
    let (key, curves) = (answer_key(input, expect, &mut figure.legend), &mut figure.curves);
    let is_for_all = input.plot.expect.len() == 1 || set.all.iter().all(|own| own.y != expect);
    for trace in &traces.rows {
        let points = points(&trace.x, &trace.expect[expect]);
        let is_answered = |y: usize| y == expect || is_for_all;
        let series = set.all.iter().enumerate();
        let owners = series.filter(|(_, own)| own.rows.contains(&trace.row) && is_answered(own.y));
        let owners = owners.map(|own| own.0);
        match curves.iter().position(|own| own.key == key && coincide(&own.points, &points)) {
            Some(same) => curves[same].owners.extend(owners),
            None if curves.len() < MOST_CURVES && !points.is_empty() => {
                curves.push(Curve {
                    points,
                    tolerances: Vec::new(),
                    key,
                    owners: owners.collect(),
                });
            }
            None => {}
        }
    }
}

/// Whether two curves are so close that drawing both would only fill each other's dashes.
fn coincide(a: &[Point], b: &[Point]) -> bool {
    let size = |part: fn(&Point) -> f64| a.iter().map(|p| part(p).abs()).fold(1e-300, f64::max);
    let (width, height) = (size(|p| p.x), size(|p| p.y));
    let near = |p: &Point, q: &Point| {
        (p.x - q.x).abs() < 0.01 * width && (p.y - q.y).abs() < 0.002 * height
    };
    let probes = b.iter().step_by(b.len() / 16 + 1).chain(b.last());
    let (close, all) = probes.fold((0, 0), |(close, all), p| {
        (close + usize::from(a.iter().any(|q| near(p, q))), all + 1)
    });
    4 * close >= 3 * all && a.last().zip(b.last()).is_some_and(|(p, q)| near(p, q))
}
