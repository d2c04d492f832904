//! Figures of a run's table: one point, bar or cell for each row.

use super::PlotInput;
use super::analytic::{Analytic, limits};
use super::figure::{Curve, Figure, Marks, Point, Quantity, Series, is_drawable};
use super::looks::{answer_key, dress};
use super::palette::Palette;
use super::pareto;
use super::series::{SeriesRows, SeriesSet};
use crate::notebook::{PlotKind, Role};
use crate::report::rows;
use crate::results::{Column, group_by};
use crate::scene::Value;
use crate::statistics::{extent, median};
use crate::units::{counted, quantity_to};

const MOST_CATEGORIES: usize = 60;
const CATEGORY_DIGITS: usize = 4;
/// The most cells in all the panels of a heatmap.
const MOST_CELLS: usize = 4000;
/// A heatmap whose values span this ratio gets a log scale.
const WIDE_RANGE: f64 = 1e3;

/// Each series' rows, and the series itself, still without its points.
type Groups<'a> = Vec<(&'a SeriesRows, Series)>;

pub(super) fn figure(input: &PlotInput<'_>, set: &SeriesSet, palette: &Palette) -> Figure {
    let PlotInput { plot, table, .. } = *input;
    let (rows, missing) = shown_rows(input);
    let x = table.evaluate(&plot.x);
    let is_words = rows.iter().any(|&row| rows::word(&x, row).is_some());
    let marks = match plot.kind {
        PlotKind::Histogram => Marks::Histogram,
        PlotKind::Heatmap => Marks::Heatmap,
        PlotKind::Bar => Marks::Bar,
        PlotKind::Polar if !is_words => Marks::Polar,
        PlotKind::Line | PlotKind::Pareto if !is_words => Marks::Line,
        _ => Marks::Scatter,
    };
    let (series, legend) = dress(set, palette, |_, series| {
        if marks == Marks::Scatter {
            series.style.width = 0.0;
        }
    });
    let mut figure = Figure {
        marks,
        x: input.quantity(0),
        y: input.quantity(1),
        legend,
        notes: missing.into_iter().chain(set.notes.clone()).collect(),
        ..Figure::default()
    };
    let groups = set.all.iter().zip(series).collect();
    match marks {
        _ if rows.is_empty() => {}
        Marks::Heatmap => heatmap(&mut figure, input, groups, &x, &rows),
        Marks::Histogram => histogram(&mut figure, input, groups, &x, &rows),
        _ => points(&mut figure, input, groups, &x, &rows, is_words),
    }
    figure
}

/// The rows to draw, and notes on the others. An engine without a single point is left out whole, so
/// that it takes no colour, no panel and no place on an axis.
pub(super) fn shown_rows(input: &PlotInput<'_>) -> (Vec<usize>, Vec<String>) {
    let PlotInput { plot, table, .. } = *input;
    let (rows, missing) = rows::with_results(table, plot.filter.as_deref());
    let x = table.evaluate(&plot.x);
    let idle = idle_option(input, &x, &rows).filter(|_| plot.kind != PlotKind::Heatmap);
    if let Some(note) = idle {
        return (Vec::new(), missing.into_iter().chain([note]).collect());
    }
    let values = match plot.kind {
        PlotKind::Histogram => std::slice::from_ref(&plot.x),
        PlotKind::Heatmap => plot.z.as_slice(),
        _ => &plot.y,
    };
    let values: Vec<Column> = values.iter().map(|own| table.evaluate(own)).collect();
    // An empty x is a category like any other.
    let has_categories = matches!(plot.kind, PlotKind::Bar | PlotKind::Heatmap)
        || rows.iter().any(|&row| x.str(row).is_some());
    let has_point = |&row: &usize| {
        let has_number = |column: &Column| column.number(row).is_some_and(f64::is_finite);
        (has_categories || has_number(&x)) && values.iter().any(has_number)
    };
    let engines = group_by(&rows, [table.engines()]).into_iter();
    let (shown, blank): (Vec<_>, Vec<_>) = engines.partition(|rows| rows.iter().any(has_point));
    let blank = rows::joined(blank.iter().map(|rows| table.engine(rows[0]).into()));
    let blank = (!blank.is_empty()).then(|| format!("Not shown: {blank}, with no finite value."));
    (shown.concat(), missing.into_iter().chain(blank).collect())
}

/// What to say if an axis is the option of an engine that has none of these rows.
fn idle_option(input: &PlotInput<'_>, axis: &Column, rows: &[usize]) -> Option<String> {
    let name = axis.name();
    let Role::Option(family) = &input.table.grid.parameter(name)?.role else { return None };
    let is_idle = rows.iter().all(|&row| axis.is_empty(row));
    is_idle.then(|| format!("{name} is an option of {family}, which has no result here."))
}

fn note_empty(figure: &mut Figure, count: usize) {
    if count > 0 {
        figure.notes.push(format!(
            "Not shown: {} with an empty or infinite value.",
            counted(count, "point")
        ));
    }
}

fn points(
    figure: &mut Figure,
    input: &PlotInput<'_>,
    groups: Groups<'_>,
    x: &Column,
    rows: &[usize],
    is_words: bool,
) {
    let PlotInput { plot, table, .. } = *input;
    let ys: Vec<Column> = plot.y.iter().map(|y| table.evaluate(y)).collect();
    let xs = if is_words || figure.marks == Marks::Bar {
        categorise(&mut figure.x, x, rows, MOST_CATEGORIES, &mut figure.notes)
    } else {
        x.clone()
    };
    // The spokes of a polar plot are in degrees, whatever the study says.
    if figure.marks == Marks::Polar {
        let unit = plot.units[0].as_deref().unwrap_or(x.unit());
        figure.x.factor =
            if unit == "deg" && figure.x.factor == 1.0 { 1.0 } else { 1f64.to_degrees() };
        figure.x.unit = "deg".into();
    }
    let smooth = figure.x.categories.is_empty();
    let analytics: Vec<Option<Analytic<'_>>> =
        (0..ys.len()).map(|y| Analytic::new(input, y, &xs, &ys[y])).collect();
    let is_front = plot.kind == PlotKind::Pareto && !is_words;
    let (mut empty, mut beaten, mut shared) = (0, 0, false);
    for (group, mut series) in groups {
        let point =
            |&row: &usize| Point::new(xs.number_or_nan(row), ys[group.y].number_or_nan(row));
        let mut points: Vec<Point> =
            group.rows.iter().map(point).filter(Point::is_drawable).collect();
        empty += group.rows.len() - points.len();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let front = is_front.then(|| pareto::front(&group.rows, point));
        if let Some(front) = &front {
            beaten += points.len() - front.len();
            points = front.iter().map(point).collect();
            series.settings = front.iter().map(|&row| pareto::setting(table, row)).collect();
        }
        let shown = front.as_ref().unwrap_or(&group.rows);
        shared |= points.windows(2).any(|pair| pair[0].x == pair[1].x && pair[0].y != pair[1].y);
        if figure.marks == Marks::Bar {
            points = super::figure::medians(&points);
        }
        series.strokes = vec![points];
        if let Some(analytic) = &analytics[group.y] {
            analytic.add_curves(figure, &group.rows, smooth);
            series.residuals = analytic.residuals(shown, &ys[group.y]);
        }
        figure.series.push(series);
    }
    figure.limits = limits(input, rows, figure.points().map(|point| point.y));
    note_empty(figure, empty);
    if beaten > 0 {
        let rows = counted(beaten, "row");
        figure.notes.push(format!("Not shown: {rows} that another beats on both axes."));
    }
    if shared && figure.marks != Marks::Scatter {
        let mark = if figure.marks == Marks::Bar { "a bar shows" } else { "the line follows" };
        figure.notes.push(format!("Where rows of a series share {}, {mark} their median.", x.name));
    }
}

/// Turns an axis into one of categories, and returns each row's. Too many numbers are pooled.
fn categorise(
    axis: &mut Quantity,
    column: &Column,
    rows: &[usize],
    most: usize,
    notes: &mut Vec<String>,
) -> Column {
    let mut groups = group_by(rows, [column]);
    let is_numeric = groups.iter().all(|rows| rows::word(column, rows[0]).is_none());
    if is_numeric {
        let value = |rows: &[usize]| column.number(rows[0]).unwrap_or(f64::NAN);
        groups.sort_by(|a, b| value(a).total_cmp(&value(b)));
    }
    if groups.len() > most {
        let (title, count) = (column.name(), counted(groups.len(), "value"));
        let fate = if is_numeric { "neighbours are pooled" } else { "only the first are shown" };
        notes.push(format!("{title} has {count}, so {fate}."));
    }
    let pool = if is_numeric { groups.len().div_ceil(most).max(1) } else { 1 };
    let mut places = vec![f64::NAN; column.rows()];
    for (place, pooled) in groups.chunks(pool).take(most).enumerate() {
        let row = pooled[pooled.len() / 2][0];
        axis.categories.push(match column.value(row) {
            Some(Value::Number(number)) => {
                quantity_to(number * axis.factor, &axis.unit, CATEGORY_DIGITS)
            }
            _ => rows::describe(column, row),
        });
        pooled.iter().flatten().for_each(|&row| places[row] = place as f64);
    }
    Column::of_numbers(places)
}

fn heatmap(
    figure: &mut Figure,
    input: &PlotInput<'_>,
    groups: Groups<'_>,
    x: &Column,
    rows: &[usize],
) {
    let PlotInput { plot, table, .. } = *input;
    let (Some(y), Some(z)) = (plot.y.first(), &plot.z) else { return };
    let most = (MOST_CELLS / groups.len()).isqrt().min(MOST_CATEGORIES);
    let (zs, mut empty, mut pooled) = (table.evaluate(z), 0, false);
    let axes = [(&mut figure.x, x), (&mut figure.y, &table.evaluate(y))];
    let [xs, ys] = axes.map(|(axis, column)| {
        let places = categorise(axis, column, rows, most, &mut figure.notes);
        if let Some(note) = idle_option(input, column, rows) {
            *axis = Quantity { categories: vec![String::new()], ..Quantity::default() };
            figure.notes.push(note);
        }
        places
    });
    for (group, mut series) in groups {
        let is_filled =
            |&row: &usize| [&xs, &ys, &zs].iter().all(|own| is_drawable(own.number_or_nan(row)));
        let filled: Vec<usize> = group.rows.iter().copied().filter(is_filled).collect();
        let cells = group_by(&filled, [&xs, &ys]);
        empty += group.rows.len() - filled.len();
        pooled |= cells.len() < filled.len();
        let cell = |rows: &Vec<usize>| Point {
            z: median(rows.iter().map(|&row| zs.number_or_nan(row)).collect()),
            ..Point::new(xs.number_or_nan(rows[0]), ys.number_or_nan(rows[0]))
        };
        series.strokes = vec![cells.iter().map(cell).collect()];
        figure.series.push(series);
    }
    let (low, high) = extent(figure.points().map(|cell| cell.z).filter(|&z| z > 0.0));
    let log = high > WIDE_RANGE * low && figure.points().all(|cell| cell.z >= 0.0);
    figure.z = Quantity { log, ..input.quantity(2) };
    note_empty(figure, empty);
    figure.notes.extend(pooled.then(|| "A cell of several rows shows their median.".into()));
}

fn histogram(
    figure: &mut Figure,
    input: &PlotInput<'_>,
    groups: Groups<'_>,
    x: &Column,
    rows: &[usize],
) {
    let log = figure.x.log;
    let scaled = |row: &usize| {
        x.number(*row).map(|x| if log { libm::log10(x) } else { x }).filter(|&v| is_drawable(v))
    };
    let (mut low, mut high) = extent(rows.iter().filter_map(scaled));
    if high - low <= high.abs() * 1e-9 {
        (low, high) = super::figure::padded((low, low));
    }
    let bins = (rows.len() / groups.len()).isqrt().clamp(9, 41) | 1;
    let width = (high - low) / bins as f64;
    for (group, mut series) in groups {
        // The last edge starts no bin, and stays at zero.
        let mut counts = vec![0.0; bins + 1];
        for value in group.rows.iter().filter_map(scaled) {
            counts[(((value - low) / width) as usize).min(bins - 1)] += 1.0;
        }
        let edge = |bin: usize| {
            let at = low + width * bin as f64;
            Point::new(if log { libm::pow(10.0, at) } else { at }, counts[bin])
        };
        let is_counted = counts.iter().any(|&count| count > 0.0);
        series.strokes = vec![(0..=bins).filter(|_| is_counted).map(edge).collect()];
        figure.series.push(series);
    }
    for (index, expect) in input.plot.expect.iter().enumerate() {
        let expected = input.table.evaluate(expect);
        let distinct = expected.distinct(rows).into_iter().take(12);
        let marks = distinct.map(|row| Point::new(expected.number_or_nan(row), 1.0));
        let points = marks.filter(Point::is_drawable).collect();
        let (key, owners) = (answer_key(input, index, &mut figure.legend), 0..figure.series.len());
        figure.curves.push(Curve { points, tolerances: Vec::new(), key, owners: owners.collect() });
    }
    let title = input.plot.labels[1].clone().unwrap_or_else(|| "rows".into());
    figure.y = Quantity { title, log: input.plot.log_y, ..Quantity::default() };
    let uncounted = rows.iter().filter(|row| scaled(row).is_none()).count();
    if uncounted > 0 {
        let why = if log { "is empty, or not above zero" } else { "is empty" };
        figure.notes.push(format!("Not counted: {} whose value {why}.", counted(uncounted, "row")));
    }
}
