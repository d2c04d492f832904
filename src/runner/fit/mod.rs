//! `fit`: the parameters with which a run best matches its data.
//!
//! Each engine and each combination of swept values is a `problem` of its own, and all go through
//! their rounds together. `search` finds the values, from the points that `probe` has `trials` simulate, and `errors` says
//! how well the data settle them.

mod errors;
mod probe;
mod problem;
mod search;
mod summary;
mod trials;

use probe::Prober;
use problem::Problem;
use trials::Trials;

use super::job::StudyJob;
use super::plan::RowPlan;
use super::row_result::RowResult;
use crate::formula::EMPTY;
use crate::input::Diagnostic;
use crate::notebook::{Fit, Objective};
use crate::optimize::Method;
use crate::results::{FitSummary, Status};

/// How many points a round tries: one SIMD vector on a batched engine, and few on any other, where
/// each costs in full. It depends on the engine alone, so a fit is the same on any machine.
fn width(batched: bool) -> usize {
    if batched { 16 } else { 4 }
}

/// About how many simulations a fit takes of each row.
pub(super) fn trials(fit: &Fit, batched: bool) -> usize {
    let of_search = |unknowns: usize| match fit.objective {
        _ if unknowns == 0 => 1,
        Objective::Residuals(_) => width(batched) * unknowns + 6 * (unknowns + 1),
        Objective::Minimize(_) => width(batched) * (10 + 4 * unknowns),
    };
    of_search(fit.params.len()) * of_search(fit.each.len()) + 1
}

/// The plan's rows again, each at its fitted values, and an account of each fit.
pub(super) fn search<'a>(
    job: &StudyJob<'_>,
    plan: &RowPlan<'a>,
    fit: &Fit,
) -> Result<(RowPlan<'a>, Vec<FitSummary>), Diagnostic> {
    let problems = Problem::all(plan, fit)?;
    let method = match fit.objective {
        Objective::Residuals(_) => Method::LeastSquares,
        Objective::Minimize(_) => Method::Evolution,
    };
    let mut prober = Prober::new(Trials::new(job, plan, fit), &problems);
    let solutions = search::solve(&mut prober, method)?;
    let estimates = errors::estimate(&mut prober, method, &solutions)?;

    let width = plan.run.grid.searched.len();
    let (mut values, mut errors) =
        (vec![EMPTY; plan.len() * width], vec![EMPTY; plan.len() * width]);
    let (mut unfound, mut notes, mut summaries) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (problem, solution)) in problems.iter().zip(&solutions).enumerate() {
        let estimate = &estimates[index];
        for (place, case) in problem.cases.iter().enumerate() {
            let Some(point) = solution.point_of(place) else {
                let why = match problem.training().next() {
                    None => "no row passes `train`, so nothing decides the fit",
                    Some(_) => "the sum over the rows is no finite number",
                };
                let failure = prober.failures[index].clone();
                let failure = failure.unwrap_or_else(|| RowResult::trouble(Status::Error, why));
                unfound.extend(case.rows.iter().map(|&row| (row, failure.clone())));
                continue;
            };
            for &row in &case.rows {
                values[row * width..][..width].copy_from_slice(&case.values(&point));
                for (coordinate, error) in case.coordinates.iter().zip(&estimate.errors[place]) {
                    errors[row * width + coordinate.index] = *error;
                }
            }
        }
        let summary = summary::of(&prober, index, solution, estimate, &mut notes);
        summaries.extend(summary);
    }
    let mut found = plan.at_values(|row| [&values[row * width..][..width]]);
    (found.unfound, found.notes, found.errors) = (unfound, notes, errors);
    Ok((found, summaries))
}
