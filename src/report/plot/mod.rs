//! Plots. `data` turns a cell into a [`Figure`], `kind` has a file that draws each kind of plot, and
//! `chart` holds what the kinds share. They make a `drawing`, with its `text` typeset, which goes
//! into a page through `html`, or into a file of its own through `export`, alone or in a `grid` of several.

mod catalogue;
mod chart;
mod data;
mod drawing;
mod export;
mod figure;
mod grid;
mod html;
mod kind;
mod palette;
mod style;
mod text;

pub(crate) use catalogue::{Listing, Source, catalogue};
pub(crate) use chart::round_step;
pub(crate) use data::Plots;
pub(crate) use drawing::MAKER;
pub(crate) use export::{Format, Length, Sheet};
pub(crate) use figure::Figure;
pub(crate) use grid::MOST_PANELS;
pub(super) use html::render;
pub(super) use palette::engine_hex;
