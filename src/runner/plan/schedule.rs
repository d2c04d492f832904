//! The order in which a run's columns are filled.
//!
//! All measures that watch a simulation share one. Only a measure that needs another's result to
//! know what to watch, as in `over = ["stop_time", 2]`, waits for a further simulation.

use super::reads::{self, distinct, is_among, is_constant, is_cost, names, watches};
use crate::notebook::{Measure, Run};

/// One step that fills some columns, in all rows.
pub(in crate::runner) enum Stage<'a> {
    /// Bodies' constants, such as `crate.mass`, which the scene holds.
    Constants(Vec<&'a str>),
    /// A simulation, for the last values of some signals and for the measures that watch it.
    Simulation { finals: Vec<&'a str>, watching: Vec<&'a Measure> },
    /// A formula over columns that are filled, in its own row or across rows.
    Formula(&'a Measure),
    /// Signals such as `cost.step_time`.
    Costs(Vec<&'a str>),
}

pub(in crate::runner) struct Schedule<'a> {
    pub measures: Vec<&'a Measure>,
    pub stages: Vec<Stage<'a>>,
}

impl<'a> Schedule<'a> {
    /// Each of `measures` must follow those that it reads. Unless the job `has_all_rows`, those that
    /// need other rows or a timing are left out.
    pub fn new(run: &'a Run, measures: Vec<&'a Measure>, has_all_rows: bool) -> Self {
        let read = || measures.iter().flat_map(|&measure| names(measure));
        let constants = read().chain(run.constants.iter().map(String::as_str));
        let constants = distinct(constants.filter(|name| is_constant(name)));
        let (costs, finals) =
            (distinct(read().filter(|name| is_cost(name))), reads::finals(&measures));
        let (mut shared, mut own) =
            reads::split_by_dependence(measures.iter().copied(), reads::needs_more_than_its_row);

        let mut schedule = Self { measures, stages: Vec::new() };
        if !constants.is_empty() {
            schedule.stages.push(Stage::Constants(constants));
        }
        // What a row can tell by itself comes first. So a shard runs the same simulations as a
        // whole run, which then finds them in the cache.
        let watching = schedule.add_ready(&mut own, &finals);
        // A run without any measure is still simulated for its statuses, unless a timing gives them.
        if costs.is_empty() || !finals.is_empty() || !watching.is_empty() {
            schedule.stages.push(Stage::Simulation { finals, watching });
        }
        schedule.add_all(&mut own);
        if has_all_rows {
            if !costs.is_empty() {
                schedule.stages.push(Stage::Costs(costs));
            }
            schedule.add_all(&mut shared);
        }
        schedule
    }

    /// Leaves out the simulation that only gives the rows their statuses.
    pub fn without_bare_simulation(mut self) -> Self {
        self.stages.retain(|stage| {
            !matches!(stage, Stage::Simulation { finals, watching } if finals.is_empty() && watching.is_empty())
        });
        self
    }

    /// Adds measures, with as many further simulations as they take.
    fn add_all(&mut self, waiting: &mut Vec<&'a Measure>) {
        while !waiting.is_empty() {
            let watching = self.add_ready(waiting, &[]);
            if !watching.is_empty() {
                self.stages.push(Stage::Simulation { finals: Vec::new(), watching });
            }
        }
    }

    /// Takes from `waiting` the measures whose inputs are filled. It adds the formulas among them,
    /// and returns those for the next simulation, which is also yet to give the signals in `finals`.
    fn add_ready(&mut self, waiting: &mut Vec<&'a Measure>, finals: &[&str]) -> Vec<&'a Measure> {
        let mut watching = Vec::new();
        for measure in std::mem::take(waiting) {
            let unfilled = |name: &str| {
                is_among(name, &watching)
                    || is_among(name, waiting)
                    || finals.contains(&name) && !watches(measure)
            };
            if names(measure).any(unfilled) {
                waiting.push(measure);
            } else if watches(measure) {
                watching.push(measure);
            } else {
                self.stages.push(Stage::Formula(measure));
            }
        }
        watching
    }
}
