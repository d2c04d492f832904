//! A value over a window of time, reduced to one number as its samples come.

use std::ops::Range;

use super::instant::number;
use crate::formula::EMPTY;
use crate::notebook::OverTime;

/// One world's reduction. Times are counted in steps, and a sample's number is its step.
#[derive(Clone, Debug)]
pub(super) struct Reduction {
    kind: OverTime,
    dt: f64,
    /// The window, which may begin and end between steps.
    from: f64,
    to: f64,
    /// The samples that count.
    pub steps: Range<usize>,
    /// The first value, taken off the others so that a large offset costs no digits.
    origin: f64,
    sum: f64,
    /// For `std`: the same sum of the squares.
    squares: f64,
}

impl Reduction {
    /// `earliest` is the first step at which the value exists; before it, it is taken as constant.
    pub fn new(kind: OverTime, [from, to]: [f64; 2], earliest: usize, dt: f64) -> Self {
        let (first, last) = match kind {
            OverTime::Slope | OverTime::Min | OverTime::Max => (from.ceil(), to.floor()),
            // These integrate the line through the samples, which takes those around the window.
            OverTime::Mean | OverTime::Rms | OverTime::Std | OverTime::Integral => {
                (from.floor(), to.ceil())
            }
        };
        let steps =
            if from <= to { (first as usize).max(earliest)..last as usize + 1 } else { 0..0 };
        Self { kind, dt, from, to, steps, origin: 0.0, sum: 0.0, squares: 0.0 }
    }

    /// Takes the samples of consecutive steps, from `first` on.
    pub fn take(&mut self, first: usize, values: impl Iterator<Item = f64>) {
        let skipped = self.steps.start.saturating_sub(first);
        let mut samples = (first + skipped..self.steps.end).zip(values.skip(skipped)).peekable();
        if let Some(&(_, value)) = samples.peek().filter(|sample| sample.0 == self.steps.start) {
            self.origin = value;
            if matches!(self.kind, OverTime::Min | OverTime::Max) {
                self.sum = value;
            }
        }
        let (sum, origin) = (self.sum, self.origin);
        let middle = (self.steps.start + self.steps.end) as f64 / 2.0 - 0.5;
        // Unlike `f64::min` and `max`, these keep a NaN.
        let pick = |best: f64, value: f64, better: bool| {
            if better || value.is_nan() { value } else { best }
        };
        self.sum = match self.kind {
            OverTime::Min => samples.fold(sum, |best, (_, v)| pick(best, v, v < best)),
            OverTime::Max => samples.fold(sum, |best, (_, v)| pick(best, v, v > best)),
            OverTime::Slope => {
                samples.fold(sum, |s, (k, v)| s + (k as f64 - middle) * (v - origin))
            }
            OverTime::Mean | OverTime::Integral => {
                samples.fold(sum, |s, (k, v)| s + self.weight(k) * (v - origin))
            }
            OverTime::Rms => {
                samples.fold(sum, |s, (k, v)| s + self.weight(k) * (v * v - origin * origin))
            }
            OverTime::Std => samples.fold(sum, |s, (k, v)| {
                let part = self.weight(k) * (v - origin);
                self.squares += part * (v - origin);
                s + part
            }),
        };
    }

    /// A sample's part in the trapezoid rule: the area of its hat function inside the window.
    #[inline]
    fn weight(&self, step: usize) -> f64 {
        let (from, to) = (self.from - step as f64, self.to - step as f64);
        if from <= -1.0 && to >= 1.0 {
            return 1.0;
        }
        let area_before = |x: f64| {
            let x = x.clamp(-1.0, 1.0);
            x - x * x.abs() / 2.0
        };
        area_before(to) - area_before(from)
    }

    /// Empty if the window holds too little of the run.
    pub fn result(&self) -> f64 {
        let (samples, span) = (self.steps.len() as f64, self.to - self.from);
        let (enough, value) = match self.kind {
            OverTime::Min | OverTime::Max => (samples >= 1.0, self.sum),
            OverTime::Slope => {
                let spread = samples * (samples * samples - 1.0) / 12.0;
                (samples >= 2.0, self.sum / spread / self.dt)
            }
            OverTime::Integral => (samples >= 1.0, (self.origin * span + self.sum) * self.dt),
            OverTime::Mean => (span > 0.0, self.origin + self.sum / span),
            OverTime::Rms => (span > 0.0, root(self.origin * self.origin + self.sum / span)),
            OverTime::Std => (span > 0.0, root((self.squares - self.sum * self.sum / span) / span)),
        };
        if enough { number(value, self.origin) } else { EMPTY }
    }
}

/// The root of a square that rounding may have left below zero. Unlike `max`, it keeps a NaN.
fn root(square: f64) -> f64 {
    if square < 0.0 { 0.0 } else { square.sqrt() }
}
