//! Heatmaps: one panel for each series, and one colour scale for all.

use plotters::prelude::*;

use super::chart::{Axis, Drawn, Layout, Panel, Picture};
use super::drawing::{Label, Layer};
use super::figure::Point;
use super::style::{BAND, INK};
use super::text::{LINE, Text};

/// How far a cell reaches under its neighbours, px. Smoothed edges would otherwise leave seams.
const BLEED: f64 = 0.5;
const SCALE_STEPS: u32 = 48;

/// Viridis, whose lightness rises evenly. Zero on a log scale is grey.
fn fill(z: &Axis, value: f64) -> ShapeStyle {
    if z.is_apart(value) { BAND } else { ViridisRGB::get_color(z.share(value)) }.filled()
}

/// Both axes hold categories, and a point's x and y are indices into them.
pub(super) fn draw(picture: &mut Picture<'_>) -> Drawn {
    let figure = picture.figure;
    let ticks = (picture.width / 130.0) as usize + 1;
    let z = Axis::fit(&figure.z, figure.points().map(|cell| cell.z), ticks);
    let tallest = if figure.series.len() > 1 { 190.0 } else { 300.0 };
    let rows = figure.y.categories.len() as f64;
    // Up to twenty rows all get their labels.
    let height = (rows * 44.0).clamp(110.0, tallest).max(rows.min(20.0) * (LINE + 0.1));
    let height = picture.stretched(height);
    for (index, series) in figure.series.iter().enumerate() {
        let (x, y) = (Axis::of_categories(&figure.x), Axis::of_categories(&figure.y));
        let layout = Layout::beside(picture, y, 0.0, height, |_, _| x);
        if !figure.is_bare {
            let title = Text::new(&series.label).wrapped(layout.width, 2, 0.5);
            let at = (layout.left + layout.width / 2.0, picture.bottom);
            picture.bottom += title.height() + 3.0;
            picture.write("", [Label::level(title, at, (0.5, 0.0), INK)]);
        }
        let columns = figure.x.categories.len() as f64;
        let (dx, dy) = (0.5 + BLEED * columns / layout.width, 0.5 + BLEED * rows / height);
        let panel = &mut Panel::new(picture, layout)?;
        let cells: Vec<Point> = series.points().copied().collect();
        panel.layer(Layer::default()).draw_series(cells.iter().map(|cell| {
            let corners = [-1.0, 1.0].map(|side| (cell.x + side * dx, cell.y + side * dy));
            Rectangle::new(corners, fill(&z, cell.z))
        }))?;
        panel.draw_mesh(false)?;
        panel.add_spots(index, &cells, |at| {
            format!("{}\t{}", figure.describe(&cells[at]), figure.z.describe(cells[at].z))
        });
    }
    draw_scale(picture, &z)
}

fn draw_scale(picture: &mut Picture<'_>, z: &Axis) -> Drawn {
    let width = (picture.width - 70.0).min(440.0);
    let left = (picture.width - width) / 2.0;
    picture.bottom += 4.0;
    let layout = Layout { x: z.clone(), y: Axis::bare(0.0, 1.0), left, width, height: 12.0 };
    let panel = &mut Panel::new(picture, layout)?;
    let start = z.gap().map_or(0.0, |gap| z.share(gap));
    let share = |step| start + (1.0 - start) * f64::from(step) / f64::from(SCALE_STEPS);
    let strip = |from, to, fill| Rectangle::new([(from, 0.0), (to, 1.0)], fill);
    let chart = panel.layer(Layer::default());
    chart.draw_series([strip(f64::NEG_INFINITY, z.value_at(0.85 * start), BAND.filled())])?;
    // Each step reaches to the right end and is painted over by the next, which leaves no seams.
    let values = (0..SCALE_STEPS).map(|step| z.value_at(share(step)));
    chart.draw_series(values.map(|value| strip(value, f64::INFINITY, fill(z, value))))?;
    panel.draw_mesh(false)
}
