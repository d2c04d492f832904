//! A reduction that reads data, and so is taken over their own samples. Each counts alike.

use super::instant::{number, unwrapped};
use crate::formula::{EMPTY, Program};
use crate::notebook::OverTime;
use crate::runner::simulate::{Batch, Resampler, SampleChunk, Sampled, Span};

/// One measure in all worlds of a batch.
pub(super) struct SampleGauges<'a> {
    pub resampler: Resampler<'a>,
    kind: OverTime,
    value: &'a Program,
    /// For each world: where its window starts, s, and its reduction.
    gauges: Vec<(f64, SampleReduction)>,
    /// For `unwrap`: each world's last angle, with its whole turns.
    angles: Option<Vec<Option<f64>>>,
}

impl<'a> SampleGauges<'a> {
    pub fn new(
        kind: OverTime,
        sampled: &'a Sampled,
        batch: &Batch<'a>,
        windows: &[[f64; 2]],
        unwrap: bool,
    ) -> Self {
        // Turns are counted from the start, wherever a window begins.
        let span = |world: usize| match windows[world] {
            [from, to] if unwrap && from <= to => Span { window: [0.0, to], every: None },
            window => Span { window, every: None },
        };
        let gauge =
            |window: &[f64; 2]| (if unwrap { window[0] } else { 0.0 }, SampleReduction::default());
        Self {
            resampler: Resampler::new(sampled, batch, span),
            kind,
            value: &sampled.programs[0],
            gauges: windows.iter().map(gauge).collect(),
            angles: unwrap.then(|| vec![None; windows.len()]),
        }
    }

    pub fn take(&mut self, chunk: &SampleChunk<'_>) {
        self.resampler.take(chunk, |world, time, slots| {
            let mut value = self.value.eval(slots);
            if let Some(last) = self.angles.as_mut().map(|angles| &mut angles[world]) {
                value = *last.insert(unwrapped(value, last.unwrap_or(value)));
            }
            let (from, reduction) = &mut self.gauges[world];
            if time >= *from {
                reduction.take(time, value);
            }
        });
    }

    pub fn result(&self, world: usize) -> f64 {
        self.gauges[world].1.result(self.kind)
    }
}

/// One world's reduction. Its sums are Welford's, which a large offset costs no digits.
#[derive(Clone, Debug, Default)]
struct SampleReduction {
    count: f64,
    /// The time and the value of the first sample, and of the last.
    first: (f64, f64),
    last: (f64, f64),
    mean: (f64, f64),
    /// The sums of the products of the offsets from those means: tt, tv and vv.
    moments: [f64; 3],
    extremes: [f64; 2],
    integral: f64,
}

impl SampleReduction {
    fn take(&mut self, time: f64, value: f64) {
        if self.count == 0.0 {
            (self.first, self.last, self.extremes) = ((time, value), (time, value), [value; 2]);
        }
        self.count += 1.0;
        let (dt, dv) = (time - self.mean.0, value - self.mean.1);
        self.mean = (self.mean.0 + dt / self.count, self.mean.1 + dv / self.count);
        let (later, higher) = (time - self.mean.0, value - self.mean.1);
        let [tt, tv, vv] = self.moments;
        self.moments = [tt + dt * later, tv + dt * higher, vv + dv * higher];
        self.extremes = [self.extremes[0].min(value), self.extremes[1].max(value)];
        self.integral += (time - self.last.0) * (value + self.last.1) / 2.0;
        self.last = (time, value);
    }

    /// Empty if the window holds too few samples.
    fn result(&self, kind: OverTime) -> f64 {
        let ([tt, tv, vv], mean) = (self.moments, self.mean.1);
        let value = match kind {
            _ if self.count == 0.0 => return EMPTY,
            OverTime::Slope if tt == 0.0 => return EMPTY,
            // `min` and `max` pass over a NaN, and the mean does not.
            OverTime::Min | OverTime::Max if mean.is_nan() => mean,
            OverTime::Min => self.extremes[0],
            OverTime::Max => self.extremes[1],
            OverTime::Slope => tv / tt,
            OverTime::Mean => mean,
            OverTime::Rms => (mean * mean + vv / self.count).sqrt(),
            OverTime::Std => (vv / self.count).sqrt(),
            OverTime::Integral => self.integral,
        };
        number(value, self.first.1)
    }
}
