//! One simulation under way: its chunks, its drives, and the signals in its samples.

use super::bindings::{Binding, Bindings, SampleChunk, Watch};
use super::drive::Driver;
use super::pace::Pace;
use crate::engine::{Chunk, Engine, EngineError, Plan, Probe, Samples, Simulation, WorldStatus};
use crate::results::Status;
use crate::runner::faults;
use crate::runner::plan::reads::distinct;
use crate::runner::progress::{Progress, Silent};
use crate::runner::row_result::RowResult;
use crate::runner::signal::{Sensor, State};
use crate::runner::worlds::Worlds;
use crate::stopwatch::Stopwatch;

/// A chunk of this many numbers stays in the processor's cache.
const CACHED_NUMBERS: usize = 1 << 15;
/// The most numbers in a chunk of more than one step.
const MOST_NUMBERS: usize = 1 << 22;
/// Each chunk costs a GPU or a pipe a round trip, so a large batch still takes this many steps.
const FEWEST_STEPS: usize = 64;
/// The progress bar moves at least this often.
const MOST_STEPS: usize = 4096;

/// What a simulation reads if it is only timed.
static NO_BINDINGS: Bindings =
    Bindings { names: Vec::new(), columns: Vec::new(), texts: Vec::new(), raw_probes: None };

/// Worlds being simulated, and the values of their [`Bindings`] in their last chunk.
pub(crate) struct Batch<'a> {
    pub worlds: &'a Worlds,
    pub(in crate::runner) bindings: &'a Bindings,
    /// For each world: its inputs, by slot.
    pub inputs: Vec<Vec<f64>>,
    /// By slot: how to compute a signal.
    sensors: Vec<Option<Sensor>>,
    columns: Vec<Vec<f64>>,
    driver: Driver<'a>,
    pub simulation: Box<dyn Simulation>,
    samples: Samples,
    /// How many steps it has taken.
    pub step: usize,
    /// For each world: whether every number recorded so far was finite.
    finite: Vec<bool>,
    /// Times the engine's steps, and none of the work between them.
    pub stopwatch: Stopwatch,
    progress: &'a dyn Progress,
    /// For a batch that may be abandoned.
    pub(super) pace: Option<Pace<'a>>,
}

/// By slot: how to compute a signal.
fn sensors(worlds: &Worlds, bindings: &Bindings) -> Vec<Option<Sensor>> {
    let sensor = |name: &Binding| match name {
        Binding::Signal(name) => Some(Sensor::named(name, worlds)),
        _ => None,
    };
    bindings.names.iter().map(sensor).collect()
}

/// What an engine must record for some sensors, and for the recorder itself.
fn probes<'s>(
    worlds: &Worlds,
    bindings: &Bindings,
    sensors: impl Iterator<Item = &'s Sensor>,
) -> Vec<Probe> {
    let raw = bindings.raw_probes.iter().flat_map(|probes| probes(&worlds.scenes[0]));
    distinct(sensors.flat_map(|sensor| &sensor.probes).copied().chain(raw))
}

/// All that an engine must drive and record.
pub(in crate::runner) fn engine_plan(worlds: &Worlds, bindings: &Bindings) -> Plan {
    let own = probes(worlds, bindings, sensors(worlds, bindings).iter().flatten());
    Plan {
        channels: worlds.drives[0].iter().map(|drive| drive.channel).collect(),
        probes: distinct(own.into_iter().chain(Driver::new(worlds).probes())),
        options: worlds.options.clone(),
    }
}

impl<'a> Batch<'a> {
    pub(super) fn start(
        engine: &dyn Engine,
        worlds: &'a Worlds,
        bindings: &'a Bindings,
        inputs: Vec<Vec<f64>>,
        progress: &'a dyn Progress,
    ) -> Result<Self, EngineError> {
        let column = |slot: usize| inputs.iter().map(|inputs| inputs[slot]).collect();
        Ok(Self {
            simulation: engine.start(&worlds.scenes, &engine_plan(worlds, bindings))?,
            columns: (0..bindings.names.len()).map(column).collect(),
            sensors: sensors(worlds, bindings),
            driver: Driver::new(worlds),
            samples: Samples::default(),
            step: 0,
            finite: vec![true; worlds.scenes.len()],
            stopwatch: Stopwatch::default(),
            worlds,
            bindings,
            inputs,
            progress,
            pace: None,
        })
    }

    /// Starts worlds of which nothing is recorded, unless the engine refuses any of them.
    pub fn start_unrecorded(engine: &dyn Engine, worlds: &'a Worlds) -> Result<Self, EngineError> {
        let plan = engine_plan(worlds, &NO_BINDINGS);
        match worlds.scenes.iter().find_map(|scene| crate::engine::refusal(engine, scene, &plan)) {
            Some(why) => Err(EngineError::Unsupported(why)),
            None => Self::start(engine, worlds, &NO_BINDINGS, Vec::new(), &Silent),
        }
    }

    /// Runs to the end. Each chunk lies wholly inside or outside each watch, and holds only the
    /// slots of those that it is inside. Of the steps between, only every `stride`-th is sampled.
    pub(in crate::runner) fn run(
        &mut self,
        watches: &[Watch],
        stride: usize,
        take: &mut dyn FnMut(&SampleChunk<'_>, &State<'_>),
    ) -> Result<(), EngineError> {
        let edges = watches.iter().flat_map(|watch| [watch.steps.start, watch.steps.end]);
        let edges = distinct(edges.map(|edge| edge.min(self.worlds.steps + 1)));
        for stretch in edges.windows(2) {
            let active = || watches.iter().filter(|watch| watch.steps.contains(&stretch[0]));
            if active().next().is_some() {
                let slots = distinct(active().flat_map(|watch| watch.slots.clone()));
                let (first, last, active) = (stretch[0], stretch[1] - 1, Vec::from_iter(active()));
                let wanted = |step: usize| {
                    ((step - first).is_multiple_of(stride) || step == last)
                        && active.iter().any(|watch| watch.needs(step))
                };
                self.sample([first, last], stride, &wanted, &slots, take)?;
            }
        }
        self.skip_to(self.worlds.steps)
    }

    /// Advances without recording anything that the loads do not read.
    pub fn skip_to(&mut self, step: usize) -> Result<(), EngineError> {
        while self.step < step {
            let end = self.chunk_end(step, self.steps_in_chunk(0));
            self.advance(end, &[], &[])?;
        }
        Ok(())
    }

    fn sample(
        &mut self,
        [first, last]: [usize; 2],
        stride: usize,
        wanted: &dyn Fn(usize) -> bool,
        slots: &[usize],
        take: &mut dyn FnMut(&SampleChunk<'_>, &State<'_>),
    ) -> Result<(), EngineError> {
        let sensors = slots.iter().filter_map(|&slot| self.sensors[slot].as_ref());
        let probes = probes(self.worlds, self.bindings, sensors);
        let numbers = probes.iter().map(Probe::components).sum::<usize>() + slots.len();
        let (mut next, span) = (first, self.steps_in_chunk(numbers.div_ceil(stride)));
        while next <= last {
            let unrecorded = (next - self.step).min(self.steps_in_chunk(0));
            let end = self.chunk_end(last, (unrecorded + span - 1).max(1));
            let steps: Vec<usize> = (next..=end).filter(|&step| wanted(step)).collect();
            next = next.max(end + 1);
            if steps.is_empty() {
                self.advance(end, &[], &[])?;
                continue;
            }
            let (probes, sampled) = &self.advance(end, &probes, &steps)?;
            let state =
                State { worlds: self.worlds, samples: &self.samples, probes, steps: sampled };
            let worlds = self.worlds.scenes.len();
            for &slot in slots {
                let column = &mut self.columns[slot];
                if let Some(sensor) = &self.sensors[slot] {
                    column.resize(sampled.len() * worlds, 0.0);
                    (sensor.read)(&state, column);
                } else if self.bindings.names[slot] == Binding::Time {
                    let scenes = &self.worlds.scenes;
                    column.clear();
                    for &step in &steps {
                        column.extend(scenes.iter().map(|scene| step as f64 * scene.dt));
                    }
                } else if let Binding::Series(series) = self.bindings.names[slot] {
                    column.clear();
                    for &step in &steps {
                        let time = |world: usize| step as f64 * self.worlds.scenes[world].dt;
                        column.extend(
                            (0..worlds).map(|own| self.worlds.recorded(series, own, time(own))),
                        );
                    }
                }
            }
            let (bindings, columns) = (self.bindings, &self.columns);
            take(&SampleChunk { bindings, columns, steps: &steps, worlds }, &state);
        }
        Ok(())
    }

    /// How many steps a chunk may take, if each records this many numbers of each world.
    fn steps_in_chunk(&self, recorded: usize) -> usize {
        let numbers =
            ((recorded + self.driver.numbers_per_step()) * self.worlds.scenes.len()).max(1);
        (CACHED_NUMBERS / numbers)
            .clamp(FEWEST_STEPS, MOST_STEPS)
            .min(MOST_NUMBERS / numbers)
            .max(1)
    }

    fn chunk_end(&self, goal: usize, most_steps: usize) -> usize {
        let most_steps = self.pace.as_ref().map_or(most_steps, |pace| pace.steps.min(most_steps));
        goal.min(self.step + most_steps).min(self.driver.next_reading.unwrap_or(usize::MAX))
    }

    /// Takes one chunk. Returns its probes and its sampled steps, with those of the loads added.
    fn advance(
        &mut self,
        end: usize,
        probes: &[Probe],
        steps: &[usize],
    ) -> Result<(Vec<Probe>, Vec<usize>), EngineError> {
        let (mut probes, mut steps) = (probes.to_vec(), steps.to_vec());
        let reading = self.driver.next_reading == Some(end);
        if reading {
            probes = distinct(probes.into_iter().chain(self.driver.probes()));
            steps.extend((steps.last() != Some(&end)).then_some(end));
        }
        let sample_after: Vec<usize> = steps.iter().map(|step| step - self.step).collect();
        let drives = self.driver.tabulate(self.step..end);
        let chunk =
            Chunk { steps: end - self.step, drives, probes: &probes, sample_after: &sample_after };
        self.stopwatch.time(chunk.steps, || self.simulation.advance(&chunk, &mut self.samples))?;

        let worlds = self.finite.len();
        for component in 0..probes.iter().map(Probe::components).sum() {
            let column = self.samples.column(component);
            if column.len() != steps.len() * worlds {
                return Err(EngineError::Failed(
                    "the engine returned too few or too many samples".into(),
                ));
            }
            if !column.iter().fold(true, |finite, value| finite & value.is_finite()) {
                for (index, value) in column.iter().enumerate() {
                    self.finite[index % worlds] &= value.is_finite();
                }
            }
        }
        if reading {
            let (worlds, samples) = (self.worlds, &self.samples);
            self.driver.read(&State { worlds, samples, probes: &probes, steps: &steps });
        }
        self.progress.advance(((end - self.step) * worlds) as u64);
        self.pace.iter_mut().try_for_each(|pace| pace.after(end - self.step))?;
        self.step = end;
        Ok((probes, steps))
    }

    /// Each world's values, or else why it failed.
    pub(in crate::runner) fn finish(
        mut self,
        values: impl IntoIterator<Item = Vec<f64>>,
    ) -> Result<Vec<RowResult>, EngineError> {
        let statuses = self.simulation.status()?;
        if statuses.len() != self.finite.len() {
            return Err(EngineError::Failed("the engine gave no status for some worlds".into()));
        }
        let (faults, remarks) = (self.simulation.faults()?, self.simulation.remarks());
        let fault = |world: usize| {
            let remark = remarks.get(world).cloned().flatten();
            remark.or_else(|| faults::note(*faults.get(world)?, self.worlds, world))
        };
        let result = |(world, (status, values)): (usize, (WorldStatus, Vec<f64>))| {
            let diverged = "the world diverged: its state is not finite";
            let of_series = self.worlds.series[world].as_ref().and_then(|series| series.trouble());
            match (status, of_series.map(String::from).or_else(|| self.driver.trouble(world))) {
                (WorldStatus::Failed(why), _) => RowResult::trouble(Status::Error, why),
                (WorldStatus::Unsupported(why), _) => RowResult::trouble(Status::Unsupported, why),
                _ if !self.finite[world] => RowResult::trouble(Status::Error, diverged),
                (_, Some(why)) => RowResult::trouble(Status::Error, why),
                (_, None) => RowResult {
                    values: values.into(),
                    trouble: None,
                    fault: fault(world).map(Into::into),
                },
            }
        };
        Ok(statuses.into_iter().zip(values).enumerate().map(result).collect())
    }
}
