//! What a page shows of a few rows besides their cells. The finished table decides which rows.

mod dots;
mod ghost;
pub(super) mod model;
pub(super) mod replay;
mod rows;
pub(super) mod trace;
pub(super) mod trace_file;

pub(super) use rows::MeasuredRun;
