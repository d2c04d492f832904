//! `study bench`: the speed of every engine on the same scenes, beside the accuracy that it reaches.
//! docs/performance.md gives the method.

mod contender;
mod record;
mod scenes;
mod timing;

use std::collections::{BTreeMap, BTreeSet, btree_map};

use self::contender::Contender;
pub use self::record::{Benchmark, Group};
use self::record::{Measurement, Timing};
pub use self::scenes::{WORKLOADS, Workload};
use self::timing::Rounds;
use crate::engine::{Engine, EngineError, EngineInfo, Entry, Plan};
use crate::input::Diagnostic;
use crate::scene::Scene;
use crate::{stopwatch, units};

/// The world counts of a run that names none.
pub const WORLDS: [usize; 4] = [1, 64, 1024, 16_384];

/// The most worlds that one of our instructions steps.
const WIDEST: usize = 16;

/// The most worlds for each core, where a round is a whole run. Each register of them takes all its steps
/// before the next, so more would take longer, and as long for each.
const WHOLE_RUNS: usize = 64;

/// What to time.
pub struct Request {
    /// Engines that are on this machine.
    pub engines: Vec<(Entry, EngineInfo)>,
    pub workloads: Vec<&'static Workload>,
    /// Ascending.
    pub worlds: Vec<usize>,
    pub rounds: usize,
    /// Seconds for one measurement. It takes no more rounds after that, and is left out if the last
    /// world count says that even one round would take longer.
    pub budget: f64,
    /// Whether each engine gets every world, also where fewer show its speed.
    pub every_world: bool,
}

/// Runs the benchmark, and shows `done` each group of measurements as it ends.
pub fn run(request: &Request, mut done: impl FnMut(&Group)) -> Result<Benchmark, Diagnostic> {
    let contenders =
        Contender::all(&request.engines).map_err(|error| Diagnostic::error(error.to_string()))?;
    let mut benchmark = Benchmark::new(request);
    for &workload in &request.workloads {
        let counts = if workload.large { &[1] } else { &request.worlds[..] };
        let (description, scene) = (workload.describe()?, workload.worlds(1)?.scenes.remove(0));
        let able = |c: &&Contender| c.unsupported(&scene, &Plan::default()).is_none();
        let able: Vec<_> = contenders.iter().filter(able).collect();
        let (errors, rates) = Default::default();
        let mut contest = Contest { request, workload, scene, errors, rates };
        for &count in counts {
            let taking_part =
                able.iter().copied().filter(|c| c.takes_part(workload, count, counts));
            let measurements = contest.measure(&taking_part.collect::<Vec<_>>(), count)?;
            if !measurements.is_empty() {
                benchmark.groups.push(Group::new(workload.name, &description, count, measurements));
                benchmark.groups.last().map(&mut done);
            }
        }
    }
    Ok(benchmark)
}

/// One scene, over all world counts.
struct Contest<'a> {
    request: &'a Request,
    workload: &'a Workload,
    /// Its first world.
    scene: Scene,
    /// By engine and pack, since cores and instruction sets do not change results.
    errors: BTreeMap<(String, Option<usize>), Result<f64, EngineError>>,
    /// Each engine's best time for a world-step so far, s.
    rates: BTreeMap<String, f64>,
}

impl Contest<'_> {
    fn measure(
        &mut self,
        contenders: &[&Contender],
        count: usize,
    ) -> Result<Vec<Measurement>, Diagnostic> {
        let counts: Vec<_> = contenders.iter().map(|c| self.worlds_to_time(c, count)).collect();
        let batches: BTreeMap<_, _> = (BTreeSet::from_iter(counts.iter().flatten()).into_iter())
            .map(|&count| Ok((count, self.workload.worlds(count)?)))
            .collect::<Result<_, Diagnostic>>()?;
        let mut all: Vec<_> = (contenders.iter().zip(counts))
            .map(|(contender, count)| Ok(Rounds::new(contender, self.workload, &batches[&count?])))
            .collect();
        for _ in 0..self.request.rounds {
            stopwatch::take_turns(&mut all, |rounds| {
                let affordable = rounds.stopwatch.spent.as_secs_f64() <= self.request.budget;
                if affordable { rounds.take_one(self.request.budget) } else { Ok(()) }
            });
        }
        let timings: Vec<_> = all.into_iter().map(|rounds| Ok(Timing::new(&rounds?))).collect();
        contenders.iter().zip(timings).map(|(own, timing)| self.judge(own, timing)).collect()
    }

    /// How many of `count` worlds a contender is timed on, or why it is left out.
    fn worlds_to_time(&self, contender: &Contender, count: usize) -> Result<usize, EngineError> {
        let count = match contender.capabilities().batched {
            _ if self.request.every_world => count,
            true if self.workload.steady => count,
            true => contender.cores().map_or(count, |cores| count.min(cores * WHOLE_RUNS)),
            false => contender.fair_sample(&self.scene).min(count),
        };
        let rate = self.rates.get(contender.name()).copied().unwrap_or(0.0);
        let seconds = rate * (count * Rounds::least_steps(self.workload)) as f64;
        if seconds > self.request.budget {
            let seconds = units::number(seconds, 2);
            let why = format!("left out: a round would take {seconds} s, over --budget");
            return Err(EngineError::Unsupported(why));
        }
        Ok(count)
    }

    fn judge(
        &mut self,
        contender: &Contender,
        timing: Result<Timing, EngineError>,
    ) -> Result<Measurement, Diagnostic> {
        let timing = match timing {
            Ok(timing) => timing,
            Err(why) => return Ok(Measurement::new(contender, Err(why))),
        };
        if contender.pool.current_num_threads() == 1 {
            let rate = self.rates.entry(contender.name().into()).or_insert(f64::INFINITY);
            // A few worlds leave our engines' lanes empty, which more worlds fill for free.
            let lanes = if contender.capabilities().batched { WIDEST } else { 1 };
            let filled = timing.worlds_timed.min(lanes) as f64 / lanes as f64;
            *rate = rate.min(timing.world_step * filled);
        }
        let error = match self.errors.entry((contender.name().into(), contender.pack())) {
            btree_map::Entry::Occupied(known) => known.into_mut(),
            btree_map::Entry::Vacant(unknown) => unknown.insert(self.workload.error(contender)?),
        };
        Ok(Measurement::new(contender, error.clone().map(|error| (timing, error))))
    }
}
