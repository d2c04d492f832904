//! The measures that watch a simulation, all in the same one.

use std::ops::Range;

use super::instant::{AtTime, Crossing, unwrapped};
use super::reduce::Reduction;
use super::sampled::SampleGauges;
use crate::engine::EngineError;
use crate::formula::{Formula, Program};
use crate::notebook::{Grid, Measure, MeasureKind, OverTime};
use crate::runner::simulate::{Batch, Bindings, SampleChunk, Sampled, Watch, in_steps};

enum Method {
    End,
    At(Program),
    When { test: Program, nth: Program, interpolate: bool },
    Reduce(OverTime),
}

/// A measure whose formulas read the slots of some [`Bindings`].
pub(super) struct BoundMeasure {
    value: Program,
    method: Method,
    over: Option<[Program; 2]>,
    unwrap: bool,
    /// For a reduction that reads data.
    sampled: Option<Sampled>,
}

impl BoundMeasure {
    /// The value of a signal, or of `t`, at the end.
    pub fn of_final(name: &str, bindings: &mut Bindings, grid: &Grid) -> Self {
        let value = bindings.bind(&Formula::name(name), grid);
        Self { value, method: Method::End, over: None, unwrap: false, sampled: None }
    }

    pub fn new(measure: &Measure, bindings: &mut Bindings, grid: &Grid) -> Self {
        let method = match &measure.kind {
            MeasureKind::At(time) => Method::At(bindings.bind_settled(time)),
            &MeasureKind::When { ref test, ref nth, interpolate } => Method::When {
                test: bindings.bind(test, grid),
                nth: bindings.bind_settled(nth),
                interpolate,
            },
            &MeasureKind::Reduce(kind) => Method::Reduce(kind),
            _ => Method::End,
        };
        let over =
            measure.over.as_ref().map(|ends| ends.each_ref().map(|end| bindings.bind_settled(end)));
        let is_sampled =
            matches!(method, Method::Reduce(_)) && grid.references.is_sampled(&measure.value);
        let sampled = is_sampled.then(|| Sampled::new(&[&measure.value], bindings, grid));
        Self {
            value: bindings.bind(&measure.value, grid),
            method,
            over,
            unwrap: measure.unwrap,
            sampled,
        }
    }

    pub fn is_sampled(&self) -> bool {
        self.sampled.is_some()
    }

    fn window(&self, inputs: &[f64]) -> [f64; 2] {
        let over = self.over.as_ref().map(|ends| ends.each_ref().map(|end| end.eval(inputs)));
        over.unwrap_or([0.0, f64::INFINITY])
    }

    /// All that decides its value besides its formulas, for the cache.
    pub fn subject(&self) -> String {
        let method = match self.method {
            Method::End => "end".into(),
            Method::At(_) => "at".into(),
            Method::When { interpolate, .. } => format!("when {interpolate}"),
            Method::Reduce(kind) => format!("{kind:?}"),
        };
        format!("{method} {} {};", self.over.is_some(), self.unwrap)
    }

    fn gauge(&self, clock: Clock, inputs: &[f64], earliest: usize) -> Gauge {
        let window = clock.window(self.window(inputs));
        match &self.method {
            Method::End => Gauge::At(AtTime::new(Some(clock.steps as f64))),
            Method::At(time) => Gauge::At(AtTime::new(clock.instant(time.eval(inputs)))),
            Method::When { test, nth, interpolate } => {
                let nth = nth.eval(inputs).round() as usize;
                Gauge::When(Crossing::new(test.clone(), window, nth, *interpolate))
            }
            Method::Reduce(kind) => Gauge::Over(Reduction::new(*kind, window, earliest, clock.dt)),
        }
    }
}

/// Runs a batch. Each world gets its value of each measure, and then what each of those that read
/// data has left out.
pub(super) fn record(
    batch: &mut Batch<'_>,
    measures: &[BoundMeasure],
) -> Result<Vec<Vec<f64>>, EngineError> {
    let (watches, mut gauges): (Vec<Watch>, Vec<Gauges<'_>>) =
        measures.iter().map(|measure| Gauges::new(measure, batch)).unzip();
    let mut buffers = [Vec::new(), Vec::new()];
    batch.run(&watches, 1, &mut |chunk, _| {
        for ((measure, gauges), watch) in measures.iter().zip(&mut gauges).zip(&watches) {
            match gauges {
                _ if !watch.steps.contains(&chunk.steps[0]) => {}
                Gauges::OverSteps(gauges) => gauges.take(measure, chunk, &mut buffers),
                Gauges::OverSamples(gauges) => gauges.take(chunk),
            }
        }
    })?;
    let of_world = |world: usize| {
        let (mut values, mut left_out) = (Vec::with_capacity(gauges.len()), Vec::new());
        for gauges in &gauges {
            values.push(match gauges {
                Gauges::OverSteps(all) => all.gauges[world].result(),
                Gauges::OverSamples(all) => {
                    left_out.extend(all.resampler.left_out(world).numbers());
                    all.result(world)
                }
            });
        }
        values.extend(left_out);
        values
    };
    Ok((0..batch.inputs.len()).map(of_world).collect())
}

/// One measure in all worlds of a batch.
enum Gauges<'a> {
    OverSteps(StepGauges),
    OverSamples(SampleGauges<'a>),
}

impl<'a> Gauges<'a> {
    fn new(measure: &'a BoundMeasure, batch: &Batch<'a>) -> (Watch, Self) {
        let (Method::Reduce(kind), Some(sampled)) = (&measure.method, &measure.sampled) else {
            let (watch, gauges) = StepGauges::new(measure, batch);
            return (watch, Self::OverSteps(gauges));
        };
        let windows: Vec<_> = batch.inputs.iter().map(|inputs| measure.window(inputs)).collect();
        let gauges = SampleGauges::new(*kind, sampled, batch, &windows, measure.unwrap);
        (gauges.resampler.watch(), Self::OverSamples(gauges))
    }
}

/// One world's steps.
#[derive(Clone, Copy)]
struct Clock {
    dt: f64,
    steps: usize,
}

impl Clock {
    /// The run's length is rounded to whole steps, so a time up to half a step later is its end.
    fn instant(self, time: f64) -> Option<f64> {
        let (time, end) = (in_steps(time, self.dt), self.steps as f64);
        (0.0..=end + 0.5).contains(&time).then(|| time.min(end))
    }

    /// The part of a window that lies inside the run; its ends are reversed if none does.
    fn window(self, [from, to]: [f64; 2]) -> [f64; 2] {
        let [from, to] = [from, to].map(|time| in_steps(time, self.dt));
        if from <= to { [from.max(0.0), to.min(self.steps as f64)] } else { [1.0, 0.0] }
    }
}

/// One measure in one world.
enum Gauge {
    At(AtTime),
    When(Crossing),
    Over(Reduction),
}

impl Gauge {
    fn steps(&self) -> Range<usize> {
        match self {
            Self::At(gauge) => gauge.steps.clone(),
            Self::When(gauge) => gauge.steps(),
            Self::Over(gauge) => gauge.steps.clone(),
        }
    }

    fn result(&self) -> f64 {
        match self {
            Self::At(gauge) => gauge.result,
            Self::When(gauge) => gauge.result,
            Self::Over(gauge) => gauge.result(),
        }
    }
}

/// A measure that is taken at the steps.
struct StepGauges {
    gauges: Vec<Gauge>,
    /// For `unwrap`: each world's last angle, with its whole turns.
    angles: Vec<f64>,
}

impl StepGauges {
    fn new(measure: &BoundMeasure, batch: &Batch<'_>) -> (Watch, Self) {
        let earliest = usize::from(batch.bindings.reads_contact_force(&measure.value));
        let steps = batch.worlds.steps;
        let clocks = batch.worlds.scenes.iter().map(|scene| Clock { dt: scene.dt, steps });
        let gauge = |(clock, own): (Clock, &Vec<f64>)| measure.gauge(clock, own, earliest);
        let gauges: Vec<Gauge> = clocks.zip(&batch.inputs).map(gauge).collect();
        let wanted = gauges.iter().map(Gauge::steps).filter(|steps| !steps.is_empty());
        let steps = wanted.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0);
        // Turns are counted from the start, wherever a window begins.
        let steps = if measure.unwrap { 0..steps.end } else { steps };
        let mut slots: Vec<usize> = measure.value.slots().collect();
        if let Method::When { test, .. } = &measure.method {
            slots.extend(test.slots());
        }
        (Watch { steps, slots, only: None }, Self { gauges, angles: Vec::new() })
    }

    fn take(
        &mut self,
        measure: &BoundMeasure,
        chunk: &SampleChunk<'_>,
        [values, tests]: &mut [Vec<f64>; 2],
    ) {
        chunk.evaluate(&measure.value, values);
        if measure.unwrap {
            self.unwrap(values, chunk.worlds);
        }
        if let Method::When { test, .. } = &measure.method {
            chunk.evaluate(test, tests);
        }
        let first = chunk.steps[0];
        for (world, gauge) in self.gauges.iter_mut().enumerate() {
            let values = values[world..].iter().step_by(chunk.worlds).copied();
            match gauge {
                Gauge::At(gauge) => gauge.take(first, values),
                Gauge::Over(gauge) => gauge.take(first, values),
                Gauge::When(gauge) => {
                    let tests = tests[world..].iter().step_by(chunk.worlds).copied();
                    gauge.take(chunk, world, tests.zip(values));
                }
            }
        }
    }

    fn unwrap(&mut self, values: &mut [f64], worlds: usize) {
        if self.angles.is_empty() {
            self.angles = values[..worlds].to_vec();
        }
        for sample in values.chunks_mut(worlds) {
            for (value, last) in sample.iter_mut().zip(&mut self.angles) {
                *value = unwrapped(*value, *last);
                *last = *value;
            }
        }
    }
}
