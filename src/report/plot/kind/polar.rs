//! Polar plots: the angle runs anticlockwise from the right, and the radius starts at zero.
//!
//! plotters has no polar chart, so this is a square one in which the outer ring has a radius of 1.

use plotters::prelude::*;

use super::chart::{Axis, Coord, Drawn, EDGE, Layout, Panel, Picture, answer, px, series, stroke};
use super::drawing::{Label, Layer};
use super::style::{GRID, INK, MUTED};
use super::text::{FONT_SIZE, LINE, Text};
use crate::statistics::extent;

/// The gap between the outer ring and the labels of the angles, px.
const GAP: f64 = 5.0;
/// The spoke along which the radius is labelled, degrees.
const SCALE_ANGLE: f64 = 112.0;

fn at(degrees: f64, length: f64) -> Coord {
    let angle = degrees.to_radians();
    (length * libm::cos(angle), length * libm::sin(angle))
}

pub(super) fn draw(picture: &mut Picture<'_>) -> Drawn {
    let figure = picture.figure;
    let radii = figure.points().chain(figure.curve_points()).map(|point| point.y);
    let axis = if figure.y.log {
        Axis::fit(&figure.y, radii, 4)
    } else {
        let (low, high) = extent(radii.chain([0.0]));
        Axis::linear(&figure.y, (low, if high > low { high + (high - low) * 0.06 } else { 1.0 }), 4)
    };
    let middle = picture.width / 2.0;
    let radius = (middle - EDGE - GAP - 2.2 * FONT_SIZE).min(picture.stretched(380.0) / 2.0);
    let half = radius + GAP + LINE;
    let [x, y] = [(); 2].map(|()| Axis::bare(-half / radius, half / radius));
    let layout = Layout { x, y, left: middle - half, width: 2.0 * half, height: 2.0 * half };
    let panel = &mut Panel::new(picture, layout)?;
    let radial = axis.clone();
    panel.project = Box::new(move |point| at(point.x, radial.share(point.y).clamp(0.0, 1.0)));

    let spokes = (0..360).step_by(45).map(f64::from);
    let chart = panel.layer(Layer::default());
    let ring =
        |share: f64, colour| Circle::new((0.0, 0.0), px(radius * share), stroke(colour, 1.0));
    chart.draw_series(axis.ticks.iter().map(|tick| ring(axis.share(tick.value), GRID)))?;
    let spoke = |angle| PathElement::new([(0.0, 0.0), at(angle, 1.0)], stroke(GRID, 1.0));
    chart.draw_series(spokes.clone().map(spoke))?;
    chart.draw_series([ring(1.0, MUTED)])?;
    for angle in spokes {
        let (place, (x, y)) = (panel.locate(at(angle, 1.0 + GAP / radius)), at(angle, 0.5));
        let text = Text::new(&format!("{angle}°")).unbroken();
        panel.picture.write_over(Label::level(text, place, (0.5 - x, 0.5 + y), MUTED))?;
    }
    answer::draw_bands(panel)?;
    series::draw(panel)?;
    answer::draw_curves(panel)?;
    for tick in axis.ticks.iter().rev() {
        let place = panel.locate(at(SCALE_ANGLE, axis.share(tick.value)));
        let text = Text::new(&tick.label).unbroken();
        panel.picture.write_over(Label::level(text, place, (0.5, 0.5), MUTED))?;
    }

    let top = panel.top + 2.0 * half + GAP;
    let title = Text::new(&format!("radius: {}; angle: {}", axis.title, figure.x.title));
    let title = title.wrapped(picture.width - 2.0 * EDGE, 3, 0.5);
    picture.bottom = top + title.height() + GAP;
    picture.write("", [Label::level(title, (middle, top), (0.5, 0.0), INK)]);
    Ok(())
}
