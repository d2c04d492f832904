//! Costs: the time of a step and the solver's memory, from simulations of their own that are never
//! cached.
//!
//! Only one case runs at any moment. The cases take turns, and each turn goes on through the case's
//! own simulated time.

mod case;
mod noise;
mod pace;

use self::case::{CaseCost, CaseTimer, ROUNDS};
pub(super) use self::noise::noise_by_measure;
use super::job::StudyJob;
use super::plan::RowPlan;
use super::store::RunStore;
use super::worlds::Worlds;
use crate::engine::EngineError;
use crate::input::Diagnostic;
use crate::results::Noise;
use crate::stopwatch::take_turns;

/// Cases that are alive together. Each may hold a process, or much of a GPU's memory.
const TOGETHER: usize = 12;

/// Fills the columns of these `cost.*` signals. Returns each timed case's first row, and its noise.
pub(super) fn fill(
    job: &StudyJob<'_>,
    store: &mut RunStore<'_>,
    names: &[&str],
) -> Result<Vec<(usize, Noise)>, Diagnostic> {
    let columns: Vec<usize> = names.iter().map(|name| store.column(name)).collect();
    let (plan, live) = (store.plan, store.live_rows());
    let case = |row: usize| (plan.part_of(row), plan.sweep(row).locate(plan.in_sweep(row)).0);
    let cases: Vec<&[usize]> = live.chunk_by(|&a, &b| case(a) == case(b)).collect();
    let engines = cases.chunk_by(|a, b| plan.part_of(a[0]) == plan.part_of(b[0]));
    let heats: Vec<&[&[usize]]> = engines.flat_map(|cases| cases.chunks(TOGETHER)).collect();
    job.begin(&plan.run.name, "(costs)", (heats.len() * ROUNDS) as u64);

    let mut noise = Vec::new();
    for cases in heats {
        job.go_on()?;
        let (costs, of_machine) = time_cases(job, plan, cases)?;
        for (rows, cost) in cases.iter().zip(costs) {
            let cost = match cost {
                Ok(cost) => cost,
                Err(error) => {
                    rows.iter().for_each(|&row| store.add_trouble(row, &error.clone().into()));
                    continue;
                }
            };
            noise.push((rows[0], Noise { spread: cost.spread, ..of_machine }));
            cost.results.iter().for_each(|(row, result)| store.add_trouble(*row, result));
            for (name, &column) in names.iter().zip(&columns) {
                let (value, note) = cost.signal(name);
                for &row in *rows {
                    store.set(column, row, value);
                    store.add_note(row, &note);
                }
            }
        }
    }
    Ok(noise)
}

/// The cost of some cases of one engine, each given by its rows, and the noise that they all share.
fn time_cases(
    job: &StudyJob<'_>,
    plan: &RowPlan<'_>,
    cases: &[&[usize]],
) -> Result<(Vec<Result<CaseCost, EngineError>>, Noise), Diagnostic> {
    let engine = &*plan.engine(cases[0][0]).engine;
    let worlds: Vec<Vec<Worlds>> =
        cases.iter().map(|rows| Worlds::split(plan, rows)).collect::<Result<_, _>>()?;
    let mut timers: Vec<_> =
        worlds.iter().map(|worlds| job.call(|| CaseTimer::start(engine, worlds))).collect();
    let (mut pace, mut best_pace) = (0.0, f64::MAX);
    for round in 0..ROUNDS {
        let [mean, median] = pace::measure();
        (pace, best_pace) = (pace + mean / ROUNDS as f64, best_pace.min(median));
        take_turns(&mut timers, |timer| job.call(|| timer.round(ROUNDS - round)));
        job.progress.advance(1);
    }
    Ok((
        timers.into_iter().map(|timer| job.call(|| timer?.finish())).collect(),
        Noise { pace, best_pace, spread: 0.0, power: 1.0 },
    ))
}
