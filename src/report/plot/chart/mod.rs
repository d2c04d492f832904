//! What the kinds of plot share. A [`Picture`] is a stack of [`Panel`]s, each a chart of plotters.

pub(super) mod answer;
mod axis;
mod layout;
pub(super) mod legend;
mod panel;
mod picture;
pub(super) mod series;
mod thin;
mod ticks;

pub(super) use axis::Axis;
pub(crate) use axis::round_step;
pub(super) use layout::{EDGE, Layout};
pub(super) use panel::{Coord, Panel};
pub(super) use picture::{Drawn, Picture, px, stroke};
