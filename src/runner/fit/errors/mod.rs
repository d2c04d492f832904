//! How well the data settle the fitted values: their standard errors, and the doubts that remain.

mod bootstrap;
mod linear;

use super::probe::{Probe, Prober};
use super::problem::Problem;
use super::search::Solution;
use super::trials::Score;
use crate::formula::EMPTY;
use crate::input::Diagnostic;
use crate::optimize::Method;

/// Parameters whose effects differ by under 3%, which is this variance inflation, are not told apart.
const CONFOUNDED: f64 = 1000.0;
/// A value whose standard error is this share of its range is hardly better than its bounds.
const UNDETERMINED: f64 = 0.25;
/// Slopes are taken again over steps this many times as long. If that changes the sum of their
/// squares by half as much, they came from rounding or from jumps.
const LONGER: f64 = 10.0;

/// A reason to distrust some coordinates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    Confounded(Vec<usize>),
    Undetermined(usize),
    /// The residuals have no slope along it that can be trusted.
    Rough(usize),
}

#[derive(Default)]
pub(super) struct Estimate {
    /// By case and coordinate, in the parameter's unit, or empty.
    pub errors: Vec<Vec<f64>>,
    /// Each with the case that it is about, if it is not about all.
    pub doubts: Vec<(Doubt, Option<usize>)>,
    /// Whether the scatter between the cases gave any error.
    pub from_scatter: bool,
    /// By case, row and formula; empty for a case that does not run at its values.
    pub scores: Vec<Vec<Vec<Score>>>,
}

pub(super) fn estimate(
    prober: &mut Prober<'_>,
    method: Method,
    solutions: &[Solution],
) -> Result<Vec<Estimate>, Diagnostic> {
    let problems = prober.problems;
    // For each problem: every case at its values, and then those probes that the method adds.
    let mut probes = Vec::new();
    let mut ends = Vec::new();
    for (problem, (own, solution)) in problems.iter().zip(solutions).enumerate() {
        let solved =
            || (0..own.cases.len()).filter_map(|case| Some((case, solution.point_of(case)?)));
        let at = |slopes| move |(case, point)| Probe { problem, case, point, slopes };
        let has_slopes = method == Method::LeastSquares && !own.cases[0].coordinates.is_empty();
        probes.extend(solved().map(at(has_slopes.then_some((0, 1.0)))));
        let middle = probes.len();
        probes.extend(solved().filter(|_| has_slopes).map(at(Some((0, LONGER)))));
        for coordinate in (0..own.shared).filter(|_| !has_slopes) {
            for bound in [0.0, 1.0] {
                let training = solved().filter(|(case, _)| own.cases[*case].trains);
                probes.extend(training.map(at(None)).map(|mut probe| {
                    probe.point[coordinate] = bound;
                    probe
                }));
            }
        }
        ends.push((middle, probes.len()));
    }
    let (probed, mut first) = (prober.probe(&probes)?, 0);
    let estimate =
        |((problem, solution), (middle, end)): ((&Problem, &Solution), (usize, usize))| {
            let by_case = |from: usize, to: usize| {
                let mut cases = vec![None; problem.cases.len()];
                (from..to).for_each(|index| cases[probes[index].case] = probed[index].as_ref());
                cases
            };
            let here = by_case(std::mem::replace(&mut first, end), middle);
            let coordinates = problem.cases[0].coordinates.len();
            let mut estimate = Estimate {
                errors: vec![vec![EMPTY; coordinates]; here.len()],
                scores: here
                    .iter()
                    .map(|own| own.map_or(Vec::new(), |own| own.scores.clone()))
                    .collect(),
                ..Estimate::default()
            };
            match method {
                _ if solution.own.is_empty() => {}
                Method::LeastSquares => {
                    estimate.linearise(problem, solution, &here, &by_case(middle, end))
                }
                // The bootstrap is of shared values, and `each` or -P may leave none.
                Method::Evolution if problem.shared == 0 => {}
                Method::Evolution => estimate.resample(problem, solution, &probed[middle..end]),
            }
            estimate.leave_the_cube(problem, solution);
            estimate
        };
    Ok(problems.iter().zip(solutions).zip(ends).map(estimate).collect())
}

impl Estimate {
    /// Puts the errors into the parameters' units, and empties those that a doubt makes meaningless.
    fn leave_the_cube(&mut self, problem: &Problem, solution: &Solution) {
        for (place, (case, errors)) in problem.cases.iter().zip(&mut self.errors).enumerate() {
            let Some(point) = solution.point_of(place) else { continue };
            for (index, error) in errors.iter_mut().enumerate() {
                let about = (index >= problem.shared).then_some(place);
                let mut doubts = self.doubts.iter().filter(|own| own.1.is_none() || own.1 == about);
                let is_doubted = doubts.any(|(doubt, _)| match doubt {
                    Doubt::Confounded(all) => all.contains(&index),
                    Doubt::Undetermined(own) | Doubt::Rough(own) => *own == index,
                });
                let is_wide = !is_doubted && *error > UNDETERMINED;
                self.doubts.extend(is_wide.then_some((Doubt::Undetermined(index), about)));
                let scaled = *error * case.coordinates[index].scale(point[index]);
                *error = if scaled.is_finite() && !is_doubted && !is_wide { scaled } else { EMPTY };
            }
        }
    }
}
