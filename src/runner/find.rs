//! `find`: for every row at once, the value of a parameter at which a test turns true.
//!
//! Each round cuts every row's bracket into equal parts and tries all the cuts together. How many
//! depends on the engine alone, so a row's result is the same in any sweep and on any machine.

use super::job::StudyJob;
use super::measure;
use super::plan::{RowPlan, Schedule, reads};
use super::row_result::RowResult;
use super::store::{RunStore, whole_step};
use crate::formula::{EMPTY, Program, is_true, is_undefined};
use crate::input::Diagnostic;
use crate::notebook::{Expr, Find, Run, needed_by};
use crate::results::Status;

/// Parts in a round on a batched engine, and in the first round on any: one SIMD vector of trials.
const PARTS: usize = 16;
/// Parts in a later round on other engines, where each trial costs in full.
const FEW_PARTS: usize = 2;
/// Rows that are searched together, which bounds the memory of their trials.
const ROWS_AT_ONCE: usize = 1 << 15;

/// The formulas of a search's two ends and its `within`.
pub(super) struct RangeFormulas<'a>([(&'a Expr, Program); 3]);

impl<'a> RangeFormulas<'a> {
    /// It also refuses an `until` that a single trial cannot answer.
    pub fn new(run: &Run, find: &'a Find) -> Result<Self, Diagnostic> {
        let mut needed = needed_by(find.until.names(), &run.measures).into_iter();
        if let Some(measure) = needed.find(|measure| reads::needs_more_than_its_row(measure)) {
            let message =
                format!("`until` reads `{}`, which needs other rows or a timing", measure.name);
            let hint = "each row is searched by itself, so test a measure of its own motion";
            return Err(find.until.span.error(message).hint(hint));
        }
        let bind = |expr: &'a Expr| run.grid.bind(expr).map(|program| (expr, program));
        Ok(Self([bind(&find.between[0])?, bind(&find.between[1])?, bind(&find.within)?]))
    }

    /// Their values for a row's parameters.
    pub fn of(&self, values: &[f64]) -> Result<[f64; 3], Diagnostic> {
        let range = self.0.each_ref().map(|(_, program)| program.eval(values));
        let bad = range.iter().position(|value| !value.is_finite());
        match bad.or((range[2] <= 0.0).then_some(2)) {
            Some(bad) => Err(self.0[bad].0.span.error(format!("this cannot be {}", range[bad]))),
            None => Ok(range),
        }
    }
}

/// About how many simulations the search of one row takes, the last at the value found included.
pub(super) fn trials([from, to, within]: [f64; 3], batched: bool) -> usize {
    let parts = if batched { PARTS } else { FEW_PARTS };
    let narrowing = ((to - from).abs() / within / PARTS as f64).clamp(1.0, 1.0 / f64::EPSILON);
    PARTS + 2 + narrowing.log(parts as f64).ceil() as usize * (parts - 1)
}

/// What a row's search has come to.
enum Search {
    Unstarted {
        from: f64,
        to: f64,
    },
    /// The test is false at one value and true at the other.
    Bracket {
        fails: f64,
        holds: f64,
        /// The test is in fact NaN at `fails`. That may be so where the range starts, as with a ratio
        /// to the parameter, but not where the search ends.
        undefined: bool,
    },
    /// Its engine is not here.
    Untried,
    Ended(RowResult),
}

/// The plan's rows again, each at the value found for it.
pub(super) fn search<'a>(
    job: &StudyJob<'_>,
    plan: &RowPlan<'a>,
    find: &Find,
) -> Result<RowPlan<'a>, Diagnostic> {
    let (run, formulas) = (plan.run, RangeFormulas::new(plan.run, find)?);
    let name = &run.grid.parameters[find.slot].name;
    let ranges = (0..plan.len()).map(|row| formulas.of(&plan.values(row)));
    let ranges: Vec<[f64; 3]> = ranges.collect::<Result<_, _>>()?;
    let start = |(row, &[from, to, _]): (usize, &[f64; 3])| match plan.engine(row).info {
        Ok(_) if plan.sweep(row).shows(find.slot) => Search::Unstarted { from, to },
        Ok(_) => Search::ended(Status::Unsupported, format!("it has no `{name}` to search")),
        Err(_) => Search::Untried,
    };
    let mut searches: Vec<Search> = ranges.iter().enumerate().map(start).collect();
    let schedule = Schedule::new(run, needed_by(find.until.names(), &run.measures), false);
    let step = whole_step(name);
    for first in (0..searches.len()).step_by(ROWS_AT_ONCE) {
        let rows = first..searches.len().min(first + ROWS_AT_ONCE);
        for round in 1.. {
            let cuts = |row: usize| {
                searches[row].cuts(ranges[row][2], step, plan.engine(row).is_batched())
            };
            let cuts: Vec<Vec<f64>> = rows.clone().map(cuts).collect();
            if cuts.iter().all(Vec::is_empty) {
                break;
            }
            let of_row = |row: usize| row.checked_sub(first).and_then(|index| cuts.get(index));
            let trials = plan.at_values(|row| of_row(row).into_iter().flatten().map(|&cut| [cut]));
            let label = format!("(search, round {round})");
            let store = measure::fill(job, RunStore::new(&trials), &schedule, &label)?;
            let mut answers = store.evaluate(&find.until).into_iter().enumerate();
            for (row, cuts) in rows.clone().zip(&cuts).filter(|(_, cuts)| !cuts.is_empty()) {
                let trial = |(&value, (row, answer))| Trial {
                    value,
                    holds: is_true(answer),
                    undefined: is_undefined(answer),
                    row,
                };
                let trials = cuts.iter().zip(&mut answers).map(trial).collect();
                searches[row].narrow(trials, &store, find);
            }
        }
    }
    for search in &mut searches {
        if let Search::Bracket { fails, undefined: true, .. } = *search {
            *search = Search::undefined_at(name, fails, find);
        }
    }
    let mut found = plan.at_values(|row| match searches[row] {
        Search::Bracket { holds: value, .. } => [[value]],
        _ => [[EMPTY]],
    });
    for (row, search) in searches.into_iter().enumerate() {
        if let Search::Ended(result) = search {
            found.unfound.push((row, result));
        }
    }
    Ok(found)
}

#[derive(Clone, Copy)]
struct Trial {
    value: f64,
    holds: bool,
    undefined: bool,
    /// Its row among the trials.
    row: usize,
}

impl Search {
    fn ended(status: Status, note: String) -> Self {
        Self::Ended(RowResult::trouble(status, note))
    }

    fn undefined_at(name: &str, value: f64, find: &Find) -> Self {
        let note = format!("at {name} = {value}: `{}` is not a number", find.until.text());
        Self::ended(Status::Error, note)
    }

    /// The values to try next, in order. With a `step`, the parameter takes only its multiples.
    fn cuts(&self, within: f64, step: Option<f64>, batched: bool) -> Vec<f64> {
        let (from, to, parts) = match *self {
            Self::Unstarted { from, to } => (from, to, PARTS),
            Self::Bracket { fails, holds, .. } if (holds - fails).abs() > within => {
                let most = if batched { PARTS } else { FEW_PARTS };
                (fails, holds, (((holds - fails).abs() / within).ceil() as usize).clamp(2, most))
            }
            _ => return Vec::new(),
        };
        let cut =
            |n: usize| if n == parts { to } else { from + (to - from) * (n as f64 / parts as f64) };
        let allowed = |value: f64| step.map_or(value, |step| (value / step).round() * step);
        let mut cuts: Vec<f64> = (0..=parts).map(cut).map(allowed).collect();
        cuts.dedup();
        if matches!(self, Self::Bracket { .. }) {
            cuts.retain(|cut| *cut != from && *cut != to);
        }
        cuts
    }

    fn narrow(&mut self, mut trials: Vec<Trial>, store: &RunStore<'_>, find: &Find) {
        let name = &store.plan.run.grid.parameters[find.slot].name;
        let turns = |pair: &[Trial]| !pair[0].holds && pair[1].holds;
        // A test that only ever turns false has its edge found from the other side.
        if matches!(self, Self::Unstarted { .. })
            && trials[0].holds
            && !trials.windows(2).any(turns)
        {
            trials.reverse();
        }
        let (mut fails, mut holds, mut undefined) = match *self {
            Self::Bracket { fails, holds, undefined } => (Some(fails), Some(holds), undefined),
            _ => (None, None, true),
        };
        for trial in &trials {
            let status = store.status(trial.row);
            if trial.holds && fails.is_some() {
                holds = Some(trial.value);
                break;
            } else if !trial.holds && status != Status::Ok {
                let note = match store.note(trial.row) {
                    note if status == Status::Error => {
                        format!("at {name} = {}: {note}", trial.value)
                    }
                    note => note.into(),
                };
                *self = Self::ended(status, note);
                return;
            } else if trial.undefined && !undefined {
                *self = Self::undefined_at(name, trial.value, find);
                return;
            } else if !trial.holds {
                (fails, undefined) = (Some(trial.value), trial.undefined);
            }
        }
        *self = match (fails, holds) {
            (Some(fails), Some(holds)) => Self::Bracket { fails, holds, undefined },
            (Some(fails), None) if undefined => Self::undefined_at(name, fails, find),
            _ => {
                let (until, always) = (find.until.text(), fails.is_none());
                let note = format!(
                    "`find` met no crossing: `{until}` is {always} for every `{name}` tried"
                );
                Self::ended(Status::Ok, note)
            }
        };
    }
}
