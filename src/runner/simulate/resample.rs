//! Formulas at instants that need not be steps: the samples of the data that they read, or the
//! multiples of a period.
//!
//! Each signal is taken on the straight line between two steps, and the formula is evaluated on those.
//! Interpolating the formula itself would be wrong where it has a corner, as `abs(x - lab.x)` has.

use std::ops::Range;
use std::sync::Arc;

use super::batch::Batch;
use super::bindings::{Binding, Bindings, SampleChunk, Watch};
use crate::data::Trial;
use crate::engine::EngineError;
use crate::formula::{Formula, Program, is_empty};
use crate::notebook::{Field, Grid, Series, Signal};
use crate::runner::plan::reads::distinct;
use crate::runner::signal::is_of_last_step;
use crate::runner::worlds::Worlds;
use crate::units::counted;

/// A time this near to a step, in steps, is that step: 0.1 / (1/240) is not exactly 24.
const SNAP: f64 = 1e-6;

pub(in crate::runner) fn in_steps(time: f64, dt: f64) -> f64 {
    let steps = time / dt;
    if (steps - steps.round()).abs() < SNAP { steps.round() } else { steps }
}

/// The value `share` of the way from one sample to the next; exact at either.
pub(in crate::runner) fn between(before: f64, after: f64, share: f64) -> f64 {
    if share == 1.0 || before.to_bits() == after.to_bits() {
        after
    } else {
        before + share * (after - before)
    }
}

/// Formulas that are evaluated at the same instants, and the slots that they read.
pub(in crate::runner) struct Sampled {
    pub programs: Vec<Program>,
    /// The first `data` cell that they read, whose samples are their instants.
    clock: Option<usize>,
    /// Each with whether it tells of the last step, and so has no value at the start.
    signals: Vec<(usize, bool)>,
    /// The four slots of each orientation that is read.
    quaternions: Vec<[usize; 4]>,
    series: Vec<(usize, Series)>,
    time: Option<usize>,
}

/// The instants that are wanted of one world.
#[derive(Clone, Copy)]
pub(in crate::runner) struct Span {
    /// s.
    pub window: [f64; 2],
    /// A period to take in place of the data's samples, s. Without either, it is every step.
    pub every: Option<f64>,
}

impl Span {
    pub const WHOLE: Self = Self { window: [0.0, f64::INFINITY], every: None };
}

/// The samples of data in a window that have no value to compare.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::runner) struct LeftOut {
    pub gaps: usize,
    /// Those after the end of the run.
    pub late: usize,
}

impl LeftOut {
    /// How many numbers it takes in a row's result.
    pub const WIDTH: usize = 2;

    pub fn numbers(self) -> [f64; Self::WIDTH] {
        [self.gaps as f64, self.late as f64]
    }

    pub fn of_numbers(numbers: &[f64]) -> Self {
        Self { gaps: numbers[0] as usize, late: numbers[1] as usize }
    }

    /// For the note of a row in which `subject` left them out.
    pub fn notes(self, subject: &str) -> impl Iterator<Item = String> {
        let gaps = (self.gaps > 0).then(|| counted(self.gaps, "empty sample"));
        let late =
            (self.late > 0).then(|| counted(self.late, "sample") + " after the end of the run");
        gaps.into_iter().chain(late).map(move |samples| format!("`{subject}` leaves out {samples}"))
    }
}

impl Sampled {
    pub fn new(formulas: &[&Formula], bindings: &mut Bindings, grid: &Grid) -> Self {
        let programs: Vec<Program> = formulas.iter().map(|own| bindings.bind(own, grid)).collect();
        let read: Vec<usize> = programs.iter().flat_map(Program::slots).collect();
        let (mut signals, mut quaternions, mut series, mut time) = (vec![], vec![], vec![], None);
        for slot in read {
            match bindings.names[slot].clone() {
                Binding::Time => time = Some(slot),
                Binding::Series(own) => series.push((slot, own)),
                Binding::Input(_) => {}
                Binding::Signal(name) => {
                    signals.push((slot, is_of_last_step(&name)));
                    if let Some(Signal { owner, field: Field::Orientation(_), .. }) =
                        Signal::parse(&name).map(Signal::of_model)
                    {
                        let parts = ["qw", "qx", "qy", "qz"];
                        quaternions.push(
                            parts.map(|part| bindings.slot_of_signal(format!("{owner}.{part}"))),
                        );
                    }
                }
            }
        }
        signals.extend(quaternions.iter().flatten().map(|&slot| (slot, false)));
        let clock = series.iter().find(|own| own.1.is_sampled).map(|own| own.1.reference);
        Self {
            programs,
            clock,
            signals: distinct(signals),
            quaternions: distinct(quaternions),
            series,
            time,
        }
    }
}

/// One world's way through its instants.
struct Cursor {
    /// Without a trial, the instants are the multiples of `period`.
    trial: Option<Arc<Trial>>,
    period: f64,
    pending: Range<usize>,
    dt: f64,
    /// By slot: the values at the last instant, and the signals in the last sample of the last chunk.
    values: Vec<f64>,
    before: Vec<f64>,
    left_out: LeftOut,
}

impl Cursor {
    fn new(sampled: &Sampled, batch: &Batch<'_>, world: usize, span: Span) -> Self {
        let (dt, steps) = (batch.worlds.scenes[world].dt, batch.worlds.steps as f64);
        let (clock, period) =
            (sampled.clock.filter(|_| span.every.is_none()), span.every.unwrap_or(dt));
        let trial =
            clock.zip(batch.worlds.series[world].as_ref()).and_then(|(own, row)| row.trial(own));
        // The run's length is rounded to whole steps, so it answers for half a step more.
        let ([from, to], end) = (span.window, (steps + 0.5 + SNAP) * dt);
        let [from, to] = if from <= to { [from - SNAP * dt, to + SNAP * dt] } else { [0.0, -1.0] };
        let until = |time: f64| match (trial, clock) {
            (Some(trial), _) => trial.times.partition_point(|&own| own <= time),
            (None, None) if time >= 0.0 => (time.min(end) / period) as usize + 1,
            (None, _) => 0,
        };
        let (first, last) = (until(from), until(to.min(end)));
        Self {
            left_out: LeftOut { gaps: 0, late: until(to).saturating_sub(last.max(first)) },
            trial: trial.cloned(),
            period,
            pending: first..last.max(first),
            dt,
            values: batch.inputs[world].clone(),
            before: batch.inputs[world].clone(),
        }
    }

    fn time(&self, instant: usize) -> f64 {
        self.trial.as_ref().map_or(instant as f64 * self.period, |trial| trial.times[instant])
    }

    /// The step among `steps` that ends an instant's stretch, and how far into that it lies.
    fn place(&self, instant: usize, [first, last]: [usize; 2]) -> (usize, f64) {
        let place = in_steps(self.time(instant), self.dt);
        let step = (place.ceil() as usize).max(first).min(last);
        (step, if step == 0 { 1.0 } else { place + 1.0 - step as f64 })
    }
}

/// Some formulas in all worlds of a batch.
pub(in crate::runner) struct Resampler<'a> {
    sampled: &'a Sampled,
    worlds: &'a Worlds,
    cursors: Vec<Cursor>,
    /// The first and the last step that may end a stretch.
    steps: [usize; 2],
}

impl<'a> Resampler<'a> {
    pub fn new(sampled: &'a Sampled, batch: &Batch<'a>, span: impl Fn(usize) -> Span) -> Self {
        let cursors =
            (0..batch.inputs.len()).map(|world| Cursor::new(sampled, batch, world, span(world)));
        let first = usize::from(sampled.signals.iter().any(|signal| signal.1));
        Self {
            sampled,
            worlds: batch.worlds,
            cursors: cursors.collect(),
            steps: [first, batch.worlds.steps],
        }
    }

    /// Only the steps around the instants are sampled.
    pub fn watch(&self) -> Watch {
        let mut only = vec![false; self.worlds.steps + 1];
        for cursor in &self.cursors {
            for (step, share) in
                cursor.pending.clone().map(|instant| cursor.place(instant, self.steps))
            {
                only[step - usize::from(share != 1.0)..=step].fill(true);
            }
        }
        let slots = self.sampled.signals.iter().map(|signal| signal.0).collect();
        Watch { steps: 0..only.len(), slots, only: Some(only) }
    }

    /// How many instants a world has still to come.
    pub fn pending(&self, world: usize) -> usize {
        self.cursors[world].pending.len()
    }

    pub fn left_out(&self, world: usize) -> LeftOut {
        self.cursors[world].left_out
    }

    /// Gives `emit` the world, the time and the slots' values of each instant that a chunk completes.
    pub fn take(&mut self, chunk: &SampleChunk<'_>, mut emit: impl FnMut(usize, f64, &[f64])) {
        let Sampled { clock, signals, quaternions, series, time: time_slot, .. } = self.sampled;
        let last = chunk.steps.len() - 1;
        for (world, cursor) in self.cursors.iter_mut().enumerate() {
            let mut sample = 0;
            while !cursor.pending.is_empty() {
                let (instant, time) = (cursor.pending.start, cursor.time(cursor.pending.start));
                let (step, share) = cursor.place(instant, self.steps);
                if step > chunk.steps[last] {
                    break;
                }
                cursor.pending.start += 1;
                sample += chunk.steps[sample..].partition_point(|&own| own < step);
                let Cursor { values, before, trial, .. } = cursor;
                let after = |slot: usize| chunk.get(slot, sample, world);
                let before = |slot| {
                    sample.checked_sub(1).map_or(before[slot], |own| chunk.get(slot, own, world))
                };
                for &(slot, of_last_step) in signals {
                    let share = if of_last_step && step == 1 { 1.0 } else { share };
                    values[slot] = between(before(slot), after(slot), share);
                }
                // An engine may turn q into −q, which is the same orientation.
                let flips = |parts: &&[usize; 4]| {
                    parts.iter().map(|&own| before(own) * after(own)).sum::<f64>() < 0.0
                };
                for &slot in quaternions.iter().filter(flips).flatten() {
                    values[slot] = between(-before(slot), after(slot), share);
                }
                let mut is_gap = false;
                for &(slot, own) in series {
                    let column = own.column.filter(|_| Some(own.reference) == *clock);
                    values[slot] = match trial.as_ref().zip(column) {
                        Some((trial, column)) => trial.columns[column][instant],
                        None => self.worlds.recorded(own, world, time),
                    };
                    is_gap |= trial.is_some() && own.is_sampled && is_empty(values[slot]);
                }
                time_slot.iter().for_each(|&slot| values[slot] = time);
                cursor.left_out.gaps += usize::from(is_gap);
                if !is_gap {
                    emit(world, time, values);
                }
            }
            signals
                .iter()
                .for_each(|&(slot, _)| cursor.before[slot] = chunk.get(slot, last, world));
        }
    }
}

/// Runs a batch to its end for some resamplers alone. `emit` also gets the index of the resampler.
pub(in crate::runner) fn resample(
    batch: &mut Batch<'_>,
    resamplers: &mut [Resampler<'_>],
    mut emit: impl FnMut(usize, usize, f64, &[f64]),
) -> Result<(), EngineError> {
    let watches: Vec<Watch> = resamplers.iter().map(Resampler::watch).collect();
    batch.run(&watches, 1, &mut |chunk, _| {
        for (index, resampler) in resamplers.iter_mut().enumerate() {
            resampler.take(chunk, |world, time, values| emit(index, world, time, values));
        }
    })
}
