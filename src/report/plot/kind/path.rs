//! Paths: traces in a plane. Both axes have one scale, so that angles and circles look true.

use super::chart::{Axis, Drawn, Layout, Picture};
use super::figure::{Figure, Quantity, padded};
use super::line;
use crate::statistics::extent;

pub(super) fn draw(picture: &mut Picture<'_>) -> Drawn {
    let (figure @ Figure { x, y, .. }, fitted) = (picture.figure, Layout::fit(picture, 0.0));
    if x.unit != y.unit || x.log || y.log {
        return line::draw_data(picture, fitted);
    }
    let points = || figure.points().chain(figure.curve_points());
    let (xs, ys) = (extent(points().map(|p| p.x)), extent(points().map(|p| p.y)));
    let aspect = (ys.1 - ys.0) / (xs.1 - xs.0).max(1e-300);
    let height = picture.stretched((fitted.width * aspect).clamp(200.0, 400.0));
    let per_pixel = ((xs.1 - xs.0) / fitted.width).max((ys.1 - ys.0) / height);
    let axis = |quantity: &Quantity, (low, high): (f64, f64), pixels: f64, ticks| {
        let (middle, half) = ((low + high) / 2.0, per_pixel * pixels / 2.0);
        Axis::linear(quantity, padded((middle - half, middle + half)), ticks)
    };
    let y = axis(y, ys, height, (height / 60.0) as usize + 1);
    let x = |width, ticks| axis(x, xs, width, ticks);
    line::draw_data(picture, Layout::beside(picture, y, fitted.left, height, x))
}
