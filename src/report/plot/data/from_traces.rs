//! Figures of signals: plots over time, paths, and a replay's metric.

use super::analytic::{MOST_CURVES, limits};
use super::figure::{Curve, Figure, Marks, Point, Quantity, Series};
use super::from_samples::{add_data, dots, thinning};
use super::series::SeriesSet;
use super::{PlotInput, quantity_of};
use crate::formula::Formula;
use crate::notebook::PlotKind;
use crate::results::{Column, Recording, Table, Trace, Traces};
use crate::units::counted;

fn points(xs: &[f64], ys: &[f64]) -> Vec<Point> {
    xs.iter().zip(ys).map(|(&x, &y)| Point::new(x, y)).filter(Point::is_drawable).collect()
}

pub(super) fn figure(input: &PlotInput<'_>, traces: &Traces) -> Figure {
    let PlotInput { plot, table, .. } = *input;
    let rows: Vec<usize> = traces.rows.iter().map(|trace| trace.row).collect();
    let mut columns = input.series_columns();
    if plot.by.is_empty() {
        columns.extend(table.axis_columns().filter(|axis: &&Column| axis.name() != "world"));
    }
    // Data are the same on every engine. With nothing else to show, they take the series' colours.
    let formulas: Vec<_> = plot.y.iter().chain(&plot.expect).collect();
    let is_data = |curve: usize| match curve < plot.y.len() {
        true => {
            plot.is_data(formulas[curve], &table.grid)
                && !plot.y.iter().all(|y| plot.is_data(y, &table.grid))
        }
        false => plot.is_sampled(formulas[curve], &table.grid),
    };
    let (data, mut own): (Vec<usize>, Vec<usize>) =
        (0..formulas.len()).partition(|&curve| is_data(curve));
    own.retain(|&curve| curve < plot.y.len());
    let names: Vec<&str> = own.iter().map(|&curve| formulas[curve].text()).collect();
    let groups = SeriesSet::new(table, &rows, &columns, &names);
    let is_dots = |curve: &usize| plot.is_sampled(formulas[*curve], &table.grid);
    let series = groups.all.iter().map(|group| {
        let (curve, traces) =
            (own[group.y], traces.rows.iter().filter(|trace| group.rows.contains(&trace.row)));
        if is_dots(&curve) {
            let all = traces.filter_map(|trace| dots(trace, curve)).flatten().collect();
            return Series { is_dots: true, ..groups.series(group, vec![all]) };
        }
        groups.series(group, traces.map(|trace| points(&trace.x, &trace.y[curve])).collect())
    });
    let (series, mut legend) = (Vec::from_iter(series), groups.legend());
    for (index, key) in legend.iter_mut().enumerate() {
        key.is_dots = series.iter().filter(|own| own.keys.contains(&index)).all(|own| own.is_dots);
    }
    let omitted = (traces.omitted > 0)
        .then(|| format!("Not shown: {}.", counted(traces.omitted, "more row")));
    let mut figure = Figure {
        marks: match plot.kind {
            PlotKind::Path => Marks::Path,
            PlotKind::Scatter => Marks::Scatter,
            _ => Marks::Trace,
        },
        x: input.x_quantity(),
        y: input.y_quantity(),
        series,
        legend,
        curves: curves(&traces.rows, |index| !data.contains(&(plot.y.len() + index))),
        limits: limits(input, &rows, traces.rows.iter().flat_map(|trace| trace.y.concat())),
        notes: omitted.into_iter().chain(groups.notes()).chain(thinning(traces)).collect(),
        ..Figure::default()
    };
    let line_of = |row: usize, nth: usize| {
        let y = if data.len() == own.len() { nth } else { 0 };
        groups.all.iter().position(|group| group.y == y && group.rows.contains(&row))
    };
    // A dotted line would pass for data. Markers still tell the lines apart.
    let styles = figure.series.iter_mut().map(|own| &mut own.style);
    let styles = styles.chain(figure.legend.iter_mut().map(|own| &mut own.style));
    styles.filter(|_| !data.is_empty()).for_each(|style| style.dash = &[]);
    add_data(&mut figure, input, traces, &data, line_of);
    figure
}

/// The distinct analytic curves. Rows keep different instants, so equal curves are found by value.
fn curves(traces: &[Trace], is_analytic: impl Fn(usize) -> bool) -> Vec<Curve> {
    let mut curves: Vec<Curve> = Vec::new();
    let all =
        traces.iter().flat_map(|trace| (0..trace.expect.len()).map(move |index| (trace, index)));
    for (trace, index) in all.filter(|own| is_analytic(own.1)) {
        let points = points(&trace.x, &trace.expect[index]);
        if curves.len() < MOST_CURVES
            && !curves.iter().any(|curve| coincide(&curve.points, &points))
        {
            curves.push(Curve { points, tolerances: Vec::new() });
        }
    }
    curves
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

pub(crate) fn of_metric(
    table: &Table,
    metric: &Formula,
    recordings: &[Recording],
    groups: &SeriesSet,
) -> Figure {
    let series = groups.all.iter().zip(recordings).map(|(group, recording)| {
        groups.series(group, vec![points(&recording.times, &recording.metric)])
    });
    Figure {
        marks: Marks::Trace,
        x: Quantity { title: "t".into(), unit: "s".into(), ..Quantity::default() },
        y: quantity_of(table, &[metric], false),
        series: series.collect(),
        legend: groups.legend(),
        compact: true,
        ..Figure::default()
    }
}
