//! The subcommands of `study`, through the real binary.

mod benchmark;
pub mod command_line;
mod comparing;
mod preview;
mod reruns;
mod snapshots;
mod starting;
mod stress;
