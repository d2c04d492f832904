//! Draws what should have come out: analytic curves, tolerance bands and limits.

use plotters::prelude::*;

use super::panel::listed;
use super::series::line;
use super::{Coord, Drawn, Layout, Panel, px, stroke};
use crate::report::plot::drawing::{Label, Layer, Pixel};
use crate::report::plot::figure::{Curve, Figure, Point};
use crate::report::plot::style::{BAND, MUTED, Style};
use crate::report::plot::text::Text;
use crate::units;

/// The most corners of all the curves, or of all the bands, in a picture.
const CORNERS: usize = 3000;
const LINE_SAMPLES: usize = 600;

/// The attributes by which a page hides a curve: with its own entry, or with all its series.
fn tag(curve: &Curve) -> String {
    format!("data-answer=\"{}\" {}", curve.key, listed("data-owners", &curve.owners))
}

/// The layer and the style of a curve's line.
pub(crate) fn pen(figure: &Figure, curve: &Curve) -> (Layer, Style) {
    let style = figure.legend[curve.key].style;
    (Layer::tagged(tag(curve)).dashed(style.dash), style)
}

pub(crate) fn band_fill() -> ShapeStyle {
    BAND.mix(0.2).filled()
}

/// From the chart's left edge at one height to its right edge at another.
pub(crate) fn across(from: f64, to: f64) -> [Coord; 2] {
    [(f64::NEG_INFINITY, from), (f64::INFINITY, to)]
}

pub(crate) fn draw_curves(panel: &mut Panel<'_, '_>) -> Drawn {
    let figure @ Figure { curves, .. } = panel.picture.figure;
    curves.iter().try_for_each(|curve| {
        let (layer, style) = pen(figure, curve);
        let (area, dash) = (panel.clipped_layer(layer), [(px(-20.0), 0), (px(20.0), 0)]);
        match panel.corners(&curve.points, CORNERS / curves.len())[..] {
            [lone] => area.draw(&(EmptyElement::at(lone) + line(dash, style))),
            ref corners => area.draw(&line(corners, style)),
        }
    })
}

pub(crate) fn draw_bands(panel: &mut Panel<'_, '_>) -> Drawn {
    let curves = &panel.picture.figure.curves;
    curves.iter().filter(|curve| !curve.tolerances.is_empty()).try_for_each(|curve| {
        let area = panel.clipped_layer(Layer::tagged(format!("class=\"allowed\" {}", tag(curve))));
        let limit = CORNERS / 2 / curves.len();
        let edge = |side| panel.corners(&curve.edge(side).collect::<Vec<_>>(), limit);
        let outline: Vec<Coord> =
            edge(1.0).into_iter().chain(edge(-1.0).into_iter().rev()).collect();
        area.draw(&Polygon::new(outline, band_fill()))
    })
}

/// Draws each limit, and shades what they allow.
pub(crate) fn draw_limits(panel: &mut Panel<'_, '_>) -> Drawn {
    let limits = &panel.picture.figure.limits;
    if limits.is_empty() {
        return Ok(());
    }
    // Each check has its own rows, so the widest limits hold them all.
    let values = |upper| limits.iter().filter(move |l| l.is_upper == upper).map(|l| l.value);
    let low = values(false).reduce(f64::min).unwrap_or(f64::NEG_INFINITY);
    let high = values(true).reduce(f64::max).unwrap_or(f64::INFINITY);
    let chart = panel.layer(Layer::default());
    chart.draw_series([Rectangle::new(across(low, high.max(low)), BAND.mix(0.13).filled())])?;
    let lines = limits.iter().map(|limit| across(limit.value, limit.value));
    chart.draw_series(lines.map(|ends| PathElement::new(ends, stroke(MUTED, 1.0))))?;
    Ok(())
}

/// Names each limit, at the place along its line that is farthest from the data.
pub(crate) fn label_limits(panel: &mut Panel<'_, '_>) -> Drawn {
    let (figure, &Layout { left, width, .. }) = (panel.picture.figure, &panel.layout);
    if figure.limits.is_empty() {
        return Ok(());
    }
    let pixels: Vec<Pixel> = figure.points().map(|point| panel.pixel(point)).collect();
    // The lines between a few points are in the way too.
    let steps = (LINE_SAMPLES / pixels.len()).max(1);
    let between = |pair: &[Pixel]| {
        let ((x, y), (dx, dy)) = (pair[0], (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1));
        (0..steps)
            .map(move |step| step as f64 / steps as f64)
            .map(move |s| (x + s * dx, y + s * dy))
    };
    let taken: Vec<Pixel> = pixels.windows(2).flat_map(between).collect();
    let clearance = |label: &Label| {
        let area = label.area;
        let gap = |&(x, y): &Pixel| {
            (area.left - x).max(x - area.right()).max(area.top - y).max(y - area.bottom())
        };
        taken.iter().map(gap).fold(60.0, f64::min)
    };
    figure.limits.iter().try_for_each(|limit| {
        let side = if limit.is_upper { "below" } else { "above" };
        let bound = format!("{side} {}", units::quantity(limit.value, &figure.y.unit));
        let scoped = limit.filter.iter().flat_map(|filter| {
            [(format!("{bound} where {filter}"), 0.6), (format!("{bound} in some rows"), f64::MAX)]
        });
        let mut scoped = scoped.map(|(words, share)| (Text::new(&words), share));
        let text = scoped.find(|(text, share)| text.unbroken().width < share * width);
        let block =
            text.map_or_else(|| Text::new(&bound), |own| own.0).wrapped(width - 8.0, 2, 0.5);
        let level = panel.pixel(&Point::new(0.0, limit.value)).1;
        // Below the line only if there is no room above it, or other text stands there.
        let sides = [1.0, 0.0].into_iter().skip(usize::from(level - panel.top < block.height()));
        let mut best = sides.filter_map(|side| {
            let place = |share: f64| {
                let at = (left + 4.0 + share * (width - 8.0), level + 1.0 - 2.0 * side);
                Label::level(block.clone(), at, (share, side), MUTED)
            };
            let places = [0.5, 0.25, 0.75, 1.0, 0.0].map(place).into_iter();
            let free = places.filter(|label| panel.picture.is_free(&label.area));
            free.max_by(|a, b| clearance(a).total_cmp(&clearance(b)))
        });
        best.next().map_or(Ok(()), |label| panel.picture.write_over(label))
    })
}
