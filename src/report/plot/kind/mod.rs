//! One file draws each kind of plot.

mod bar;
mod heatmap;
mod histogram;
mod line;
mod path;
mod polar;

use super::chart::{self, Drawn, Picture, legend};
use super::figure::{self, Marks};
use super::{drawing, style, text};

pub(super) fn draw(picture: &mut Picture<'_>) -> Drawn {
    match picture.figure.marks {
        Marks::Line | Marks::Trace | Marks::Scatter => line::draw(picture),
        Marks::Path => path::draw(picture),
        Marks::Bar => bar::draw(picture),
        Marks::Histogram => histogram::draw(picture),
        Marks::Polar => polar::draw(picture),
        Marks::Heatmap => heatmap::draw(picture),
    }?;
    legend::draw(picture)
}
