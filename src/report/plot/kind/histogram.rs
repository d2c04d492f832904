//! Histograms, as outlines, so that one series never hides another.

use plotters::prelude::*;

use super::chart::{Coord, Drawn, Layout, Panel, Picture, answer, series};
use super::drawing::Layer;
use super::figure::Point;

pub(super) fn draw(picture: &mut Picture<'_>) -> Drawn {
    let (figure, layout) = (picture.figure, Layout::fit(picture, 0.0));
    let (x, base) = (layout.x.clone(), layout.y.base());
    let panel = &mut Panel::new(picture, layout)?;
    panel.draw_mesh(true)?;
    let mut outlines = Vec::new();
    for (index, series) in figure.series.iter().enumerate() {
        let edges: Vec<&Point> = series.points().collect();
        let (mut outline, mut tops, mut level) = (Vec::<Coord>::new(), Vec::new(), base);
        for bin in edges.windows(2) {
            let (left, right, top) = (bin[0].x, bin[1].x, bin[0].y.max(base));
            outline.extend([(left, level), (left, top)]);
            tops.push(Point::new(x.value_at(x.share(left).midpoint(x.share(right))), top));
            level = top;
        }
        outline.extend(edges.last().into_iter().flat_map(|end| [(end.x, level), (end.x, base)]));
        let tint = series.style.colour.mix(0.3 / figure.series.len().pow(2) as f64);
        panel
            .series_layer(series, Layer::default())
            .draw_series([Polygon::new(outline.clone(), tint)])?;
        outlines.push((series, outline));
        panel.add_spots(index, &tops, |bin| {
            let [from, to] = [bin, bin + 1].map(|edge| figure.x.describe(edges[edge].x));
            format!("{from} to {to}\t{}", edges[bin].y)
        });
    }
    series::draw_lines(panel, &outlines)?;
    // A curve's points mark the expected values of x.
    figure.curves.iter().try_for_each(|curve| {
        let (layer, style) = answer::pen(figure, curve);
        let area = panel.clipped_layer(layer);
        let upright = |at: &Point| [(at.x, f64::NEG_INFINITY), (at.x, f64::INFINITY)];
        curve.points.iter().try_for_each(|at| area.draw(&series::line(upright(at), style)))
    })
}
