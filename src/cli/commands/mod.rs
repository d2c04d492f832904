//! The subcommands of `study`, one to a file.

pub mod bench;
pub mod compare;
pub mod conform;
pub mod diagnose;
pub mod engines;
pub mod figure;
pub mod list;
pub mod new;
pub mod preview;
pub mod run;
pub mod stress;
pub mod submit;
pub mod verify;
