//! The series of one row: its trial of each dataset, and its solution of each ODE.

use std::sync::{Arc, OnceLock};

use super::integrate::{Input, Problem, Solution, System};
use super::{References, Series, Source, TRIAL};
use crate::data::Trial;
use crate::formula::EMPTY;
use crate::input::Result;
use crate::notebook::template::{Names, describe};
use crate::notebook::{Grid, World};

/// A study's references, bound to one run.
#[derive(Debug)]
pub(in crate::notebook) struct SeriesTemplate {
    references: Arc<References>,
    /// The slot of `trial`.
    trial: Option<usize>,
    /// By reference, for an ODE. One that the run cannot bind is an error only if the run reads it.
    systems: Vec<Option<Result<Arc<System>>>>,
}

#[derive(Debug)]
pub(crate) struct RowSeries {
    references: Arc<References>,
    /// By reference.
    members: Vec<Member>,
    /// The row's `trial`.
    id: f64,
    /// The simulated time, s.
    duration: f64,
    /// What went wrong with the first series that was read and had no values.
    trouble: OnceLock<String>,
}

#[derive(Debug)]
enum Member {
    Trial(Arc<Trial>),
    /// It is solved when it is first read, since a row's world is built several times.
    Ode {
        system: Arc<System>,
        fixed: Vec<f64>,
        solution: OnceLock<Option<Solution>>,
    },
    Absent,
}

impl SeriesTemplate {
    pub fn new(grid: &Grid, names: &Names) -> Self {
        let systems = grid.references.0.iter().map(|reference| match &reference.source {
            Source::Ode(ode) => Some(ode.bind(grid, names).map(Arc::new)),
            Source::Data(_) => None,
        });
        let references = Arc::clone(&grid.references);
        Self { references, trial: grid.slot(TRIAL), systems: systems.collect() }
    }

    /// Refuses a series of an ODE that needs what this run lacks.
    pub fn check(&self, series: Series) -> Result<()> {
        match &self.systems[series.reference] {
            Some(Err(error)) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// `None` in a study without references.
    pub fn build(&self, row: &[f64], world: &World) -> Option<Arc<RowSeries>> {
        self.systems.first()?;
        let id = self.trial.map_or(EMPTY, |slot| row[slot]);
        let member = |(reference, system): (usize, &Option<Result<Arc<System>>>)| {
            let Some(Ok(system)) = system else {
                let trial = self.references.data(reference).and_then(|data| data.trial(id));
                return trial.cloned().map_or(Member::Absent, Member::Trial);
            };
            let fixed = system.inputs.iter().map(|input| match input {
                Input::Parameter(slot) => row[*slot],
                Input::Constant(name) => world.constant(name).unwrap_or(EMPTY),
                Input::Time | Input::State(_) | Input::Data(_) => 0.0,
            });
            Member::Ode {
                system: Arc::clone(system),
                fixed: fixed.collect(),
                solution: OnceLock::new(),
            }
        };
        Some(Arc::new(RowSeries {
            references: Arc::clone(&self.references),
            members: self.systems.iter().enumerate().map(member).collect(),
            id,
            duration: world.steps as f64 * world.scene.dt,
            trouble: OnceLock::new(),
        }))
    }
}

impl RowSeries {
    /// The row's trial of a `data` cell.
    pub fn trial(&self, reference: usize) -> Option<&Arc<Trial>> {
        if let Member::Trial(trial) = &self.members[reference] {
            return Some(trial);
        }
        let name = &self.references.0[reference].name.text;
        self.trouble
            .get_or_init(|| format!("`{TRIAL}` is {}, which `{name}` lacks", describe(self.id)));
        None
    }

    /// A series at a time. Data hold their last value beyond their end.
    pub fn at(&self, series: Series, time: f64) -> f64 {
        if self.references.data(series.reference).is_some() {
            let Some(trial) = self.trial(series.reference) else { return EMPTY };
            return series.column.map_or(trial.duration(), |column| trial.at(column, time));
        }
        match (self.solution(series.reference), series.column) {
            (Some(solution), Some(state)) => solution.at(state, time),
            (Some(solution), None) if solution.stopped => solution.end,
            _ => EMPTY,
        }
    }

    /// The same, but empty more than `slack` seconds beyond the end of the data.
    pub fn recorded_at(&self, series: Series, time: f64, slack: f64) -> f64 {
        let trial = series.is_sampled.then(|| self.trial(series.reference)).flatten();
        let has_ended = trial.is_some_and(|trial| time > trial.duration() + slack);
        if has_ended { EMPTY } else { self.at(series, time) }
    }

    fn solution(&self, reference: usize) -> Option<&Solution> {
        let Member::Ode { system, fixed, solution } = &self.members[reference] else { return None };
        let solve = || {
            let trials = system.inputs.iter().filter_map(|input| match input {
                Input::Data(series) => {
                    self.trial(series.reference).filter(|own| own.duration() > 0.0)
                }
                _ => None,
            });
            let spacings = trials.map(|trial| trial.duration() / trial.times.len() as f64);
            let longest_step = spacings.fold(f64::INFINITY, f64::min);
            let data = &|series, time| self.at(series, time);
            let solved = Problem { system, fixed, data, longest_step }.solve(self.duration);
            let name = &self.references.0[reference].name.text;
            solved
                .map_err(|why| self.trouble.get_or_init(|| format!("the ODE `{name}` {why}")))
                .ok()
        };
        solution.get_or_init(solve).as_ref()
    }

    pub fn has_ode(&self) -> bool {
        self.members.iter().any(|member| matches!(member, Member::Ode { .. }))
    }

    /// Why a series that has been read had no values.
    pub fn trouble(&self) -> Option<&str> {
        self.trouble.get().map(String::as_str)
    }

    /// All that its values depend on besides the run's length, for a cache's key.
    pub fn fingerprint(&self) -> impl serde::Serialize {
        let member = |(reference, member): (usize, &'_ Member)| {
            let names = self.references.0[reference].columns().join(" ");
            let (source, numbers) = match member {
                Member::Trial(trial) => (hex::encode(trial.digest), Vec::new()),
                Member::Ode { system, fixed, .. } => (system.text.clone(), fixed.clone()),
                Member::Absent => (String::new(), vec![self.id]),
            };
            (self.references.0[reference].name.text.clone(), names, source, numbers)
        };
        self.members.iter().enumerate().map(member).collect::<Vec<_>>()
    }
}
