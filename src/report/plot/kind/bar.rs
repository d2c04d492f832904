//! Bar charts. Along x, one unit is one category.

use plotters::prelude::*;

use super::chart::{Drawn, Layout, Panel, Picture, answer, px, series};
use super::drawing::Layer;
use super::figure::Point;

/// The share of a category's width that its bars fill.
const FILLED: f64 = 0.8;
const WIDEST_BAR: f64 = 56.0;
/// A bar of no height still shows this tall, px: zero is a result.
const HAIRLINE: f64 = 1.5;

pub(super) fn draw(picture: &mut Picture<'_>) -> Drawn {
    let (figure, layout) = (picture.figure, Layout::fit(picture, 0.0));
    let slot = layout.width / figure.x.categories.len().max(1) as f64;
    let count = figure.series.len() as f64;
    let width = (FILLED / count).min(WIDEST_BAR / slot);
    let (y, height, half) = (layout.y.clone(), layout.height, px(width * slot * 0.46));
    let panel = &mut Panel::new(picture, layout)?;
    panel.draw_mesh(true)?;
    answer::draw_limits(panel)?;
    for (index, series) in figure.series.iter().enumerate() {
        let bars: Vec<&Point> = series.points().collect();
        let shift = (index as f64 + 0.5 - count / 2.0) * width;
        let tops: Vec<Point> = bars.iter().map(|bar| Point::new(bar.x + shift, bar.y)).collect();
        panel.series_layer(series, Layer::default()).draw_series(tops.iter().map(|top| {
            let length = (y.share(top.y) - y.share(y.base())) * height;
            let down =
                if y.is_apart(top.y) || length.abs() < HAIRLINE { -HAIRLINE } else { length };
            EmptyElement::at((top.x, top.y))
                + Rectangle::new([(-half, 0), (half, px(down))], series.style.fill())
        }))?;
        panel.add_spots(index, &tops, |at| figure.describe(bars[at]));
    }
    let reach = width * count / 2.0 + 0.05;
    let span = |from: &Point, to: &Point| [(from.x - reach, from.y), (to.x + reach, to.y)];
    for curve in &figure.curves {
        let (layer, style) = answer::pen(figure, curve);
        let (chart, bands) = (panel.layer(layer), curve.edge(1.0).zip(curve.edge(-1.0)));
        chart.draw_series(bands.map(|(a, b)| Rectangle::new(span(&a, &b), answer::band_fill())))?;
        chart.draw_series(curve.points.iter().map(|at| series::line(span(at, at), style)))?;
    }
    answer::label_limits(panel)
}
