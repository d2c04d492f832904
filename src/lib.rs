//! Is this simulator's friction right, and at what cost?
//!
//! Stiction runs studies, Markdown notebooks with analytic answers, on its own batched contact
//! solver and on other engines. Most people use it through the `study` binary. The library lets a
//! program run a study, build a [`scene::Scene`] and step it, or plug in an [`engine::Engine`].
//!
//! ```no_run
//! use std::sync::Arc;
//! use stiction::engine::{CpuEngine, Engine};
//! use stiction::{Runner, Study};
//!
//! let study = Study::built_in("sliding", &["dt=1/1000"])?;
//! let engine: Arc<dyn Engine> = Arc::new(CpuEngine::f64());
//! for check in Runner::new([engine]).run(&study)?.checks() {
//!     println!("{}: {:?}", check.name(), check.engines()[0].verdict());
//! }
//! # Ok::<(), stiction::Diagnostic>(())
//! ```
//!
//! `examples/plug_in_engine.rs` is a whole engine.
//!
//! Units are SI, angles are radians, z is up, and quaternions are w, x, y, z.

mod bench;
mod check;
mod cli;
mod compare;
mod conform;
mod data;
mod diagnose;
pub mod engine;
mod formula;
mod input;
mod label;
mod locate;
mod notebook;
mod optimize;
mod output;
mod preview;
mod publish;
mod random;
mod report;
pub mod results;
mod robot;
mod runner;
pub mod scene;
mod shell;
#[cfg(test)]
mod skip;
mod snapshot;
mod statistics;
mod stopwatch;
mod stress;
mod units;

pub use cli::command_line;
pub use input::Diagnostic;
pub use notebook::Study;
/// The version of polars whose data frames [`results::Table::frame`] hands out.
pub use polars;
pub use runner::Runner;
