//! The subcommands of `study`, through the real binary.

mod benchmark;
pub mod command_line;
mod comparing;
mod figures;
mod first_run;
mod for_programs;
mod preview;
mod reruns;
mod selecting;
mod snapshots;
mod starting;
mod stress;
