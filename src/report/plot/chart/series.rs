//! Lines and markers, drawn so that series which coincide all stay in sight.
//!
//! Markers are open, and where they meet, those of earlier series are larger, so they nest. Lines
//! are drawn whole and then once more in turns, so that where they coincide their colours alternate.

use plotters::element::ComposedElement;
use plotters::prelude::*;

use super::{Coord, Drawn, Panel, px, stroke, thin};
use crate::notebook::MarkerShape;
use crate::report::plot::drawing::{Layer, Recorder};
use crate::report::plot::figure::{Marks, Point, Series, medians};
use crate::report::plot::style::{Style, corners};

/// The most markers, and the most corners of lines, in a picture.
const MARKERS: usize = 2400;
const CORNERS: usize = 6000;
/// A series with more rows than this is drawn as a cloud of dots.
const CLOUD: usize = 120;
/// The size of a sample's marker beside a row's. It is small, so that the line under it shows.
const SAMPLE_SIZE: f64 = 0.66;
/// Markers in one square of this side would cover each other, px.
const MEETING: f64 = 2.0;
/// The least length of a colour's turn on a shared line, px.
const TURN: f64 = 18.0;

/// A circle and a polygon, of which at most one shows.
type MarkerElement =
    ComposedElement<Coord, Recorder, Circle<(i32, i32), i32>, PathElement<(i32, i32)>>;

/// Draws every series of the figure, and lets it answer hover.
pub(crate) fn draw(panel: &mut Panel<'_, '_>) -> Drawn {
    let figure = panel.picture.figure;
    let sampled = matches!(figure.marks, Marks::Trace | Marks::Path);
    let mut lines = Vec::new();
    for series in figure.series.iter().filter(|own| own.style.width > 0.0) {
        for points in &series.strokes {
            let points = if sampled { points } else { &medians(points) };
            lines.push((series, panel.corners(points, panel.picture.share(CORNERS))));
        }
    }
    draw_lines(panel, &lines)?;
    let nests = markers_meet(panel, Series::points);
    for (index, series) in figure.series.iter().enumerate() {
        for points in &series.strokes {
            if series.is_dots {
                draw_markers(
                    panel,
                    series,
                    points,
                    of_sample(nested(series.style, nests)),
                    CORNERS,
                )?;
            } else if sampled && series.style.width > 0.0 {
                let marks = staggered(points, index, figure.series.len());
                let marks = marks.map(|at| marker((at.x, at.y), series.style.apart()));
                panel.series_layer(series, Layer::default()).draw_series(marks)?;
            } else {
                draw_rows(panel, series, points, nests)?;
            }
            panel.add_spots(index, points, |at| {
                let setting = series.settings.get(at).map(|own| format!(" ({own})"));
                figure.describe(&points[at]) + &setting.unwrap_or_default().replace('\t', " ")
            });
        }
    }
    Ok(())
}

pub(crate) fn draw_lines(panel: &mut Panel<'_, '_>, lines: &[(&Series, Vec<Coord>)]) -> Drawn {
    let whole = lines.iter().map(|line| (line, Layer::default().dashed(line.0.style.dash)));
    let covered = lines.iter().filter(|(series, _)| series.style.hue + 1 < series.style.hues);
    let again = covered.map(|line| (line, in_turn(&line.0.style)));
    for ((series, corners), layer) in whole.chain(again) {
        panel.series_layer(series, layer).draw_series([line(corners.clone(), series.style)])?;
    }
    Ok(())
}

/// Its layer has the dashes. plotters' own dashed series has no dash-dot patterns, and draws an
/// element for every dash.
pub(crate) fn line<C>(corners: impl Into<Vec<C>>, style: Style) -> PathElement<C> {
    PathElement::new(corners, stroke(style.colour, style.width))
}

/// A layer that draws a line's own pattern during its colour's turn, and nothing otherwise.
fn in_turn(style: &Style) -> Layer {
    let pattern = if style.dash.is_empty() { &[TURN, 0.0] } else { style.dash };
    let period: f64 = pattern.iter().sum();
    let repeats = (TURN / period).ceil();
    let mut dash = pattern.repeat(repeats as usize);
    if let Some(gap) = dash.last_mut() {
        *gap += (style.hues - 1) as f64 * repeats * period;
    }
    let dash_offset = (style.hues - style.hue) as f64 * repeats * period;
    Layer { dash, dash_offset, ..Layer::default() }
}

/// Whether any of these points of two series of different colours would cover each other.
pub(crate) fn markers_meet<'a, Points: Iterator<Item = &'a Point>>(
    panel: &Panel<'_, 'a>,
    points: impl Fn(&'a Series) -> Points,
) -> bool {
    let mut hues = foldhash::HashMap::default();
    panel.picture.figure.series.iter().any(|series| {
        points(series).map(|point| panel.pixel(point)).any(|(x, y)| {
            let cell = ((x / MEETING) as i64, (y / MEETING) as i64);
            *hues.entry(cell).or_insert(series.style.hue) != series.style.hue
        })
    })
}

/// A marker that the study chose keeps its size.
fn nested(style: Style, nests: bool) -> Style {
    if nests && !style.has_own_marker { style } else { style.apart() }
}

/// A marker for each row, or a dot if they are many.
pub(crate) fn draw_rows(
    panel: &mut Panel<'_, '_>,
    series: &Series,
    rows: &[Point],
    nests: bool,
) -> Drawn {
    let mut style = nested(series.style, nests);
    if panel.picture.is_narrow() || rows.len() > CLOUD / 5 {
        style.size *= 0.72;
    }
    if rows.len() > CLOUD && !style.has_own_marker {
        style.marker = MarkerShape::Dot;
    }
    draw_markers(panel, series, rows, style, MARKERS)
}

/// `budget` is the most markers of this kind in the whole picture.
fn draw_markers(
    panel: &mut Panel<'_, '_>,
    series: &Series,
    points: &[Point],
    style: Style,
    budget: usize,
) -> Drawn {
    let kept = thin::scattered(&panel.pixels(points), panel.picture.share(budget));
    let marks: Vec<_> =
        kept.into_iter().map(|at| marker((panel.project)(&points[at]), style)).collect();
    panel.series_layer(series, Layer::default()).draw_series(marks)?;
    Ok(())
}

/// The style of the marker at one sample of data.
pub(super) fn of_sample(style: Style) -> Style {
    Style { size: style.size * SAMPLE_SIZE, ..style }
}

/// A marker, through which others at the same place show.
pub(super) fn marker(at: Coord, style: Style) -> MarkerElement {
    let (radius, open, unused) = (style.radius(), stroke(style.colour, 1.4), TRANSPARENT.into());
    let (ring, scale) = match style.marker {
        MarkerShape::Circle => (open, 1.0),
        MarkerShape::Dot => (style.colour.mix(0.7).filled(), 0.75),
        _ => (unused, 1.0),
    };
    let corners = corners(style.marker).iter().map(|(x, y)| (px(x * radius), px(y * radius)));
    EmptyElement::at(at)
        + Circle::new((0, 0), px(scale * radius), ring)
        + PathElement::new(corners.collect::<Vec<_>>(), open)
}

/// A few places along a trace, others for each series.
fn staggered(points: &[Point], series: usize, of: usize) -> impl Iterator<Item = &Point> {
    let count = (24 / of).clamp(2, 5);
    (0..count).filter_map(move |mark| {
        let share = (mark as f64 + (series as f64 + 0.5) / of as f64) / count as f64;
        points.get((share * points.len() as f64) as usize)
    })
}
