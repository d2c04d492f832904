//! The vectors that change with time, tabulated for an engine a chunk at a time.
//!
//! A formula of `t` alone is evaluated at every instant that the integrators need. One that reads
//! signals is sampled once a period and held, so its batch runs in lock-step with the engine.

use std::ops::Range;

use crate::engine::{Channel, Probe};
use crate::runner::signal::{Sensor, State};
use crate::runner::worlds::Worlds;
use crate::scene::Vec3;

pub(super) struct Driver<'a> {
    worlds: &'a Worlds,
    knots_per_step: usize,
    /// For the signals that loads read.
    sensors: Vec<Sensor>,
    /// The step after which the signals are next read. No chunk may go past it.
    pub next_reading: Option<usize>,
    /// At `channel · worlds + world`.
    held: Vec<Vec3>,
    table: Vec<f64>,
    /// For each world: the first channel that had no finite value.
    broken: Vec<Option<Channel>>,
}

impl<'a> Driver<'a> {
    pub fn new(worlds: &'a Worlds) -> Self {
        let lock_step = worlds.drives[0].iter().any(|drive| drive.period.is_some());
        let signals = worlds.feedback.iter().filter(|_| lock_step);
        Self {
            worlds,
            knots_per_step: worlds.scenes[0].knots_per_step(),
            sensors: signals.map(|name| Sensor::named(name, worlds)).collect(),
            next_reading: lock_step.then_some(0),
            held: vec![[0.0; 3]; worlds.drives[0].len() * worlds.scenes.len()],
            table: Vec::new(),
            broken: vec![None; worlds.scenes.len()],
        }
    }

    /// What a reading needs recorded.
    pub fn probes(&self) -> Vec<Probe> {
        self.sensors.iter().flat_map(|sensor| &sensor.probes).copied().collect()
    }

    pub fn numbers_per_step(&self) -> usize {
        3 * self.worlds.drives[0].len() * self.knots_per_step
    }

    /// The drives of a chunk, laid out as `Chunk::drives` says.
    pub fn tabulate(&mut self, steps: Range<usize>) -> &[f64] {
        let Worlds { scenes, values, drives, .. } = self.worlds;
        let (worlds, channels, per_step) = (scenes.len(), drives[0].len(), self.knots_per_step);
        let knots = steps.start * per_step..steps.end * per_step + 1;
        self.table.resize(knots.len() * channels * 3 * worlds, 0.0);
        for (index, axes) in self.table.chunks_mut(3 * worlds).enumerate() {
            let (knot, channel) = (knots.start + index / channels, index % channels);
            for world in 0..worlds {
                let (drive, time) =
                    (&drives[world][channel], knot as f64 / per_step as f64 * scenes[world].dt);
                let mut vector = match drive.period {
                    Some(_) => {
                        drive.holding(self.held[channel * worlds + world], &values[world], time)
                    }
                    None => drive.value(&values[world], time, &[]),
                };
                // The row fails here, and no engine has to cope with a NaN.
                if !vector.iter().all(|value| value.is_finite()) {
                    self.broken[world].get_or_insert(drive.channel);
                    vector = [0.0; 3];
                }
                (0..3).for_each(|axis| axes[axis * worlds + world] = vector[axis]);
            }
        }
        &self.table
    }

    /// Takes the reading from a chunk's last sample, for the drives whose period begins there.
    pub fn read(&mut self, state: &State<'_>) {
        let Worlds { scenes, values, drives, .. } = self.worlds;
        let (worlds, samples) = (scenes.len(), state.steps.len());
        let step = state.steps[samples - 1];
        let column = |sensor: &Sensor| {
            let mut column = vec![0.0; samples * worlds];
            (sensor.read)(state, &mut column);
            column
        };
        let columns: Vec<Vec<f64>> = self.sensors.iter().map(column).collect();
        let mut signals = vec![0.0; columns.len()];
        for world in 0..worlds {
            let index = (samples - 1) * worlds + world;
            signals.iter_mut().zip(&columns).for_each(|(signal, column)| *signal = column[index]);
            for (channel, drive) in drives[world].iter().enumerate() {
                if drive.period.is_some_and(|period| step.is_multiple_of(period)) {
                    let time = step as f64 * scenes[world].dt;
                    self.held[channel * worlds + world] =
                        drive.value(&values[world], time, &signals);
                }
            }
        }
        let periods = drives[0].iter().filter_map(|drive| drive.period);
        self.next_reading = periods.map(|period| (step + 1).next_multiple_of(period)).min();
    }

    /// Why a world's drives are not what its study says, if they are not.
    pub fn trouble(&self, world: usize) -> Option<String> {
        let what = match self.broken[world]? {
            Channel::Gravity => "gravity",
            Channel::Force(_) | Channel::Torque(_) | Channel::LoadPoint(_) => "a load",
            Channel::SpringPoint(_) => "a spring's far point",
            Channel::Actuation(_) => "a joint's effort or drive",
            Channel::Control(_) => "a model's control",
            Channel::Velocity(_) | Channel::Spin(_) | Channel::SurfaceVelocity(_) => {
                "a prescribed motion"
            }
        };
        Some(format!("the formula of {what} gave no finite number"))
    }
}
