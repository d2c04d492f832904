//! Data, numerical references, fits and traces. All data are made from closed forms.

mod data;
mod doubts;
pub mod fit;
mod formulas;
mod ode;
mod trace;

use std::sync::Arc;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use stiction::engine::{CpuEngine, Engine};
use stiction::results::Outcome;
use stiction::{Runner, Study};

use crate::common::{Folder, cells};

pub const G: f64 = 9.81;
pub const MU: f64 = 0.35;

pub const BLOCK: &str = "friction = 'mu'\n[body.floor]\nplane = [0, 0, 1]\n\
    [body.block]\nbox = [0.08, 0.05, 0.02]\nmass = 'm'\npos = [0, 0, '0.02 - 1e-9']\nvelocity = ['v0', 0, 0]";

/// Draws from the normal distribution, by Box and Muller's method.
pub struct Noise(SplitMix64, f64);

impl Noise {
    pub fn new(seed: u64, sd: f64) -> Self {
        Self(SplitMix64::seed_from_u64(seed), sd)
    }

    pub fn draw(&mut self) -> f64 {
        let [a, b] = [(); 2].map(|()| (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64);
        self.1 * (-2.0 * (1.0 - a).ln()).sqrt() * (std::f64::consts::TAU * b).cos()
    }
}

/// How far a block has slid.
pub fn slide(mu: f64, v0: f64, time: f64) -> f64 {
    let moving = time.min(v0 / (mu * G));
    v0 * moving - mu * G * moving * moving / 2.0
}

pub fn launch_speed(trial: usize) -> f64 {
    1.0 + (trial % 8) as f64 / 10.0
}

/// So many slides of 0.6 s. `error` is added to a trial's position at each of its 25 samples.
pub fn slides(trials: usize, mut error: impl FnMut(usize) -> f64) -> String {
    let mut text = "run,time,v,x\n".to_string();
    for (trial, sample) in (0..trials).flat_map(|trial| (0..25).map(move |sample| (trial, sample)))
    {
        let (time, v0) = (f64::from(sample) / 40.0, launch_speed(trial));
        text += &format!("{trial},{time},{v0},{}\n", slide(MU, v0, time) + error(trial));
    }
    text
}

/// A study of those slides, whose run `r` ends with `fit`.
pub fn slide_study(fit: &str) -> String {
    cells(&[
        ("params", "m = 1\nmu = 0.5\nv0 = 'lab.v'\nduration = 'lab.duration'"),
        ("data lab", "file = 'lab.csv'\ntime = 'time'\ntrial = 'run'"),
        ("scene", BLOCK),
        ("run r", &format!("cases = 'lab'\n{fit}")),
    ])
}

/// A folder with a study, and `lab.csv` beside it.
pub fn lab(study: &str, data: &str) -> Folder {
    let folder = Folder::with_study(study);
    folder.write("studies/lab.csv", data);
    folder
}

/// Runs that folder's study on `cpu64`, through the library.
#[track_caller]
pub fn run(folder: &Folder, overrides: &[&str]) -> Outcome {
    let engine: Arc<dyn Engine> = Arc::new(CpuEngine::f64());
    let study = Study::open(folder.path("studies/s.md"), overrides);
    study
        .and_then(|study| Runner::new([engine]).run(&study))
        .unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn refused(folder: &Folder) -> String {
    Study::open(folder.path("studies/s.md"), &[] as &[&str]).unwrap_err().to_string()
}

pub fn note(outcome: &Outcome, row: usize) -> String {
    outcome.table("r").unwrap().note(row).to_string()
}
