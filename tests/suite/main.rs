//! The integration tests, in one binary so that the dependencies are linked once.
mod commands;
mod common;
mod engines;
mod format;
mod measured;
mod pages;
mod particles;
mod released;
mod replays;
mod reports;
mod robots;
mod running;
#[path = "../../src/skip.rs"]
mod skip;
mod soft_bodies;
mod solver;
mod verdicts;
