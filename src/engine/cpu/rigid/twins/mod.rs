//! Compares the Rust kernels with their WGSL twins: one by one on seeded inputs, and whole in
//! `lockstep.rs`.
//!
//! Every number of every case must agree. How closely is measured, not chosen: the Rust twin runs
//! again with random rounding errors (see `real.rs`), and the GPU's number must lie within the spread
//! of those runs. The spread is a few ulps for a well-conditioned case, and more for an ill-conditioned
//! one. On a threshold, such as a tie between two axes, it spans the outcomes on either side.

mod agreement;
mod cases;
mod collision;
mod constraint;
mod coulomb;
mod joint;
mod lockstep;
mod newton;
pub(super) mod real;
mod solver;
mod words;

pub(super) use cases::Draw;
