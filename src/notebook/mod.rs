//! From a Markdown file to a [`Study`].
//!
//! `markdown` cuts the file into prose and cells, and `load` reads the cells from top to bottom,
//! each with its reader in `cells`. `parameters` turns a run into rows of numbers, and `template`
//! turns one such row into a scene. Whatever can be refused before simulating is refused here.

mod cells;
mod degrees;
mod expr;
mod load;
mod markdown;
mod order;
mod parameters;
mod prose;
mod reading;
mod reference;
mod scope;
mod signal;
mod study;
mod template;

pub(crate) use cells::check::{Check, Test, Tolerance};
pub(crate) use cells::fit::{Fit, Objective, Residual, Unknown};
pub(crate) use cells::measure::{Measure, MeasureKind, OverRows, OverTime, needed_by};
pub(crate) use cells::run::{Find, Run, TraceFile};
pub(crate) use cells::series::{Facet, LabelPart, LineStyle, Look, MarkerShape, SeriesRule};
pub(crate) use cells::show::{Ghost, Plot, PlotKind, Replay, Table};
pub(crate) use degrees::Degrees;
pub(crate) use expr::Expr;
pub(crate) use parameters::{
    Found, Grid, Kind, Override, Pairing, Parameter, Role, Rows, StandIns, slot,
};
pub(crate) use prose::{Inline, Prose};
pub(crate) use reference::{Data, References, RowSeries, Series, TRIAL};
pub(crate) use signal::{Field, Signal};
pub use study::Study;
pub(crate) use study::{Block, Cell, CellKind};
pub(crate) use template::{Contact, Drive, Marker, SceneTemplate, World};
