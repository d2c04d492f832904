//! Lines, scatter plots and traces, and the panel of their errors.

use plotters::prelude::*;

use super::chart::{Axis, Drawn, Layout, Panel, Picture, answer, series};
use super::drawing::Layer;
use super::figure::Quantity;
use crate::statistics::extent;
use crate::units;

const RESIDUAL_HEIGHT: f64 = 96.0;

pub(super) fn draw(picture: &mut Picture<'_>) -> Drawn {
    let figure = picture.figure;
    let mut errors = figure.series.iter().flat_map(|series| &series.residuals).peekable();
    if errors.peek().is_none() {
        return draw_data(picture, Layout::fit(picture, 0.0));
    }
    // A band is often thinner than its line, so a second panel shows the errors against it.
    let quantity = Quantity { title: "error / tolerance".into(), ..Quantity::default() };
    let y = Axis::fit(&quantity, errors.map(|point| point.y).chain([-1.2, 1.2]), 3);
    let height = picture.stretched(RESIDUAL_HEIGHT);
    let upper = Layout::fit(picture, Layout::margin_for(picture, &y, height));
    let lower = Layout { x: upper.x.clone(), y, height, ..upper };
    draw_data(picture, Layout { x: upper.x.unlabelled(), ..upper })?;
    draw_residuals(&mut Panel::new(picture, lower)?)
}

pub(super) fn draw_data(picture: &mut Picture<'_>, layout: Layout) -> Drawn {
    let panel = &mut Panel::new(picture, layout)?;
    let (from, to) = extent(panel.picture.figure.points().map(|point| panel.pixel(point).0));
    panel.picture.hints.cursor = Some([from, to, panel.top, panel.top + panel.layout.height]);
    panel.draw_mesh(true)?;
    answer::draw_bands(panel)?;
    answer::draw_limits(panel)?;
    series::draw(panel)?;
    answer::draw_curves(panel)?;
    answer::label_limits(panel)
}

fn draw_residuals(panel: &mut Panel<'_, '_>) -> Drawn {
    let figure = panel.picture.figure;
    panel.draw_mesh(true)?;
    let band = Rectangle::new(answer::across(-1.0, 1.0), answer::band_fill());
    panel.layer(Layer::default()).draw_series([band])?;
    let nests = series::markers_meet(panel, |series| series.residuals.iter());
    for (index, series) in figure.series.iter().enumerate() {
        series::draw_rows(panel, series, &series.residuals, nests)?;
        panel.add_spots(index, &series.residuals, |at| {
            let point = series.residuals[at];
            let error = units::quantity(point.z, &figure.y.unit);
            let share = units::quantity(100.0 * point.y.abs(), "%");
            format!("{}\toff by {error}, {share} of the tolerance", figure.x.describe(point.x))
        });
    }
    Ok(())
}
