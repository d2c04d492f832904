//! A value at one instant: a given time, or the moment at which a test turns true.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::formula::{EMPTY, Program, is_empty, is_true, is_undefined};
use crate::runner::simulate::{SampleChunk, between};

/// Halvings of a step that find a crossing to the last bit.
const BISECTIONS: usize = 53;

/// A value computed from samples, of which `sample` is one. Arithmetic leaves a NaN's payload to
/// the hardware, so the sample tells an empty cell from a NaN.
pub(super) fn number(value: f64, sample: f64) -> f64 {
    match value.is_nan() {
        true if is_empty(sample) => EMPTY,
        true => f64::NAN,
        false => value,
    }
}

/// An angle with as many whole turns as bring it nearest to the last.
pub(super) fn unwrapped(angle: f64, last: f64) -> f64 {
    number(angle + TAU * ((last - angle) / TAU).round(), angle)
}

/// One world's value at a time, which is counted in steps.
#[derive(Clone, Debug)]
pub(super) struct AtTime {
    time: f64,
    pub steps: Range<usize>,
    before: f64,
    pub result: f64,
}

impl AtTime {
    /// `None` is a time outside the run.
    pub fn new(time: Option<f64>) -> Self {
        let steps = time.map_or(0..0, |time| time as usize..time.ceil() as usize + 1);
        Self { time: time.unwrap_or(0.0), steps, before: 0.0, result: EMPTY }
    }

    /// Takes the samples of consecutive steps, from `first` on.
    pub fn take(&mut self, first: usize, values: impl Iterator<Item = f64>) {
        for (step, value) in (first..).zip(values).filter(|sample| self.steps.contains(&sample.0)) {
            if step + 1 == self.steps.end {
                let share = 1.0 - (step as f64 - self.time);
                self.result = number(between(self.before, value, share), value);
            }
            self.before = value;
        }
    }
}

/// One world's value when a test turns from false to true. Times are counted in steps.
#[derive(Clone, Debug)]
pub(super) struct Crossing {
    test: Program,
    interpolate: bool,
    from: f64,
    to: f64,
    /// The crossings still to come, the wanted one included.
    left: usize,
    /// The last sample: whether the test held, and the value.
    before: Option<(bool, f64)>,
    /// The test's slots in the last sample of the last chunk.
    slots_before: Vec<f64>,
    pub result: f64,
}

impl Crossing {
    pub fn new(test: Program, [from, to]: [f64; 2], nth: usize, interpolate: bool) -> Self {
        let slots_before = vec![0.0; test.slots().max().map_or(0, |slot| slot + 1)];
        Self { test, interpolate, from, to, left: nth, before: None, slots_before, result: EMPTY }
    }

    pub fn steps(&self) -> Range<usize> {
        let first = (self.from.ceil() as usize).saturating_sub(1);
        if self.from <= self.to { first..self.to.ceil() as usize + 1 } else { 0..0 }
    }

    /// Takes a chunk of consecutive steps, with this world's tests and values in it.
    pub fn take(
        &mut self,
        chunk: &SampleChunk<'_>,
        world: usize,
        samples: impl Iterator<Item = (f64, f64)>,
    ) {
        let steps = self.steps();
        for (sample, (test, value)) in samples.enumerate() {
            if self.left == 0 {
                return;
            }
            // Other worlds of the batch may watch for longer.
            if !steps.contains(&chunk.steps[sample]) {
                continue;
            }
            let holds = is_true(test);
            // A test may start as NaN, as the direction of a body at rest does. A NaN later on, or
            // right before the test first holds, may hide a crossing.
            if is_undefined(test) {
                self.result = f64::NAN;
                self.left = if self.before.is_some() { 0 } else { self.left };
                continue;
            } else if is_undefined(self.result) && holds {
                self.left = 0;
                continue;
            }
            self.result = EMPTY;
            if let (Some((false, before)), true) = (self.before, holds) {
                let share = if self.interpolate { self.locate(chunk, sample, world) } else { 1.0 };
                let time = chunk.steps[sample] as f64 - 1.0 + share;
                self.left -= usize::from((self.from..=self.to).contains(&time));
                if self.left == 0 {
                    self.result = number(between(before, value, share), value);
                }
            }
            self.before = Some((holds, value));
        }
        for slot in self.test.slots() {
            self.slots_before[slot] = chunk.get(slot, chunk.steps.len() - 1, world);
        }
    }

    /// The share of the step before `sample` at which the test turns, if all that it reads moves
    /// in a straight line. Bisection needs no knowledge of the test's form.
    fn locate(&self, chunk: &SampleChunk<'_>, sample: usize, world: usize) -> f64 {
        let before = |slot: usize| match sample.checked_sub(1) {
            Some(sample) => chunk.get(slot, sample, world),
            None => self.slots_before[slot],
        };
        let (mut fails, mut holds) = (0.0, 1.0);
        for _ in 0..BISECTIONS {
            let share = (fails + holds) / 2.0;
            let read = |slot| between(before(slot), chunk.get(slot, sample, world), share);
            *if is_true(self.test.eval_with(read)) { &mut holds } else { &mut fails } = share;
        }
        holds
    }
}
