//! Lines and markers, drawn so that series which coincide all stay in sight.
//!
//! Markers are open, and those of earlier series larger, so they nest. Lines are drawn whole and
//! then once more in turns, so that where they coincide their colours alternate.

use plotters::element::ComposedElement;
use plotters::prelude::*;

use super::{Coord, Drawn, Panel, px, stroke, thin};
use crate::report::plot::figure::{Marks, Point, Series, medians};
use crate::report::plot::style::{LINE_WIDTH, Style};

/// The most markers, and the most corners of lines, in a picture.
const MARKERS: usize = 2400;
const CORNERS: usize = 6000;
/// A series with more rows than this is drawn as a cloud of dots.
const CLOUD: usize = 120;
const DOT_RADIUS: f64 = 2.0;
/// The least length of a colour's turn on a shared line, px.
const TURN: f64 = 18.0;

/// A ring and a polygon, of which one is transparent, and so left out of the picture.
type MarkerElement<DB> =
    ComposedElement<Coord, DB, Circle<(i32, i32), i32>, PathElement<(i32, i32)>>;

/// Draws every series of the figure, and lets it answer hover.
pub(crate) fn draw(panel: &mut Panel<'_, '_>) -> Drawn {
    let figure = panel.picture.figure;
    let sampled = matches!(figure.marks, Marks::Trace | Marks::Path);
    let mut lines = Vec::new();
    for series in figure.series.iter().filter(|own| figure.marks != Marks::Scatter && !own.is_dots)
    {
        for points in &series.strokes {
            let points = if sampled { points } else { &medians(points) };
            let limit = panel.picture.share(CORNERS) / series.strokes.len();
            lines.push((series, panel.corners(points, limit)));
        }
    }
    draw_lines(panel, &lines)?;
    for (index, series) in figure.series.iter().enumerate() {
        for points in &series.strokes {
            if series.is_dots {
                draw_dots(panel, series, points)?;
            } else if sampled {
                let marks = staggered(points, index, figure.series.len());
                let marks = marks.map(|at| marker((at.x, at.y), series.style.apart()));
                panel.series_layer(series, "")?.draw_series(marks)?;
            } else {
                draw_rows(panel, series, points)?;
            }
            panel.add_spots(index, points, |at| figure.describe(&points[at]));
        }
    }
    Ok(())
}

pub(crate) fn draw_lines(panel: &mut Panel<'_, '_>, lines: &[(&Series, Vec<Coord>)]) -> Drawn {
    let whole = lines.iter().map(|line| (line, dashed(line.0.style.dash)));
    let covered = lines.iter().filter(|(series, _)| series.style.hue + 1 < series.style.hues);
    let again = covered.map(|line| (line, in_turn(&line.0.style)));
    for ((series, corners), dashes) in whole.chain(again) {
        let line = LineSeries::new(corners.clone(), stroke(series.style.colour, LINE_WIDTH));
        panel.series_layer(series, &dashes)?.draw_series(line)?;
    }
    Ok(())
}

/// The attribute that dashes a layer's lines. plotters' own dashed series has no dash-dot patterns,
/// and writes an element for every dash.
pub(super) fn dashed(dash: &[f64]) -> String {
    let lengths: Vec<String> = dash.iter().map(|&length| px(length).to_string()).collect();
    if dash.is_empty() {
        String::new()
    } else {
        format!("stroke-dasharray=\"{}\"", lengths.join(" "))
    }
}

/// The attributes that draw a line's own pattern during its colour's turn, and nothing otherwise.
fn in_turn(style: &Style) -> String {
    let pattern = if style.dash.is_empty() { &[TURN, 0.0] } else { style.dash };
    let period: f64 = pattern.iter().sum();
    let repeats = (TURN / period).ceil();
    let mut lengths = pattern.repeat(repeats as usize);
    if let Some(gap) = lengths.last_mut() {
        *gap += (style.hues - 1) as f64 * repeats * period;
    }
    let offset = px((style.hues - style.hue) as f64 * repeats * period);
    format!("{} stroke-dashoffset=\"{offset}\"", dashed(&lengths))
}

/// A marker for each row, or a dot if they are many.
pub(crate) fn draw_rows(panel: &mut Panel<'_, '_>, series: &Series, rows: &[Point]) -> Drawn {
    let kept = thin::scattered(&panel.pixels(rows), panel.picture.share(MARKERS));
    let kept: Vec<Coord> = kept.into_iter().map(|index| (panel.project)(&rows[index])).collect();
    let mut style = series.style;
    if panel.picture.is_narrow() || rows.len() > CLOUD / 5 {
        style.radius *= 0.72;
    }
    let chart = panel.series_layer(series, "")?;
    if rows.len() > CLOUD {
        let (radius, fill) = (px(style.radius * 0.75), style.colour.mix(0.6).filled());
        chart.draw_series(PointSeries::<_, _, Circle<_, _>, _>::new(kept, radius, fill))?;
    } else {
        chart.draw_series(kept.into_iter().map(|at| marker(at, style)))?;
    }
    Ok(())
}

/// Samples of data. They are small, so that the line that they lie on shows.
fn draw_dots(panel: &mut Panel<'_, '_>, series: &Series, samples: &[Point]) -> Drawn {
    let kept = thin::scattered(&panel.pixels(samples), panel.picture.share(CORNERS));
    let kept: Vec<Coord> = kept.into_iter().map(|index| (panel.project)(&samples[index])).collect();
    let dots = kept.into_iter().map(|at| dot(at, series.style));
    panel.series_layer(series, "")?.draw_series(dots)?;
    Ok(())
}

pub(super) fn dot(at: Coord, style: Style) -> Circle<Coord, i32> {
    Circle::new(at, px(DOT_RADIUS), style.colour.mix(0.7).filled())
}

/// An open marker, through which others at the same place show.
pub(super) fn marker<DB: DrawingBackend>(at: Coord, style: Style) -> MarkerElement<DB> {
    let (radius, shown, unused) = (style.radius, stroke(style.colour, 1.4), TRANSPARENT.into());
    let (ring, outline) = if style.marker.is_empty() { (shown, unused) } else { (unused, shown) };
    let corners = style.marker.iter().map(|(x, y)| (px(x * radius), px(y * radius)));
    EmptyElement::at(at)
        + Circle::new((0, 0), px(radius), ring)
        + PathElement::new(corners.collect::<Vec<_>>(), outline)
}

/// A few places along a trace, others for each series.
fn staggered(points: &[Point], series: usize, of: usize) -> impl Iterator<Item = &Point> {
    let count = (24 / of).clamp(2, 5);
    (0..count).filter_map(move |mark| {
        let share = (mark as f64 + (series as f64 + 0.5) / of as f64) / count as f64;
        points.get((share * points.len() as f64) as usize)
    })
}
