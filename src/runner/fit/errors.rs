//! How well the data settle the fitted values: their standard errors, and the doubts that remain.
//!
//! For least squares the covariance is s²·(JᵀJ)⁻¹, with s² = rᵀr / (samples − fitted values). That
//! takes the residuals for independent noise. Where the cases disagree by more than it allows, as they
//! do if each has an offset of its own, the error comes from their scatter instead (Huber and White's
//! sandwich). For `minimize` it comes from a bootstrap over the cases, among the points that were tried.

use nalgebra::{DMatrix, DVector};

use super::probe::{Probe, Probed, Prober};
use super::problem::Problem;
use super::search::{Solution, free_own, without_own};
use super::trials::Score;
use crate::formula::EMPTY;
use crate::input::Diagnostic;
use crate::optimize::{Gram, Method, inflation, inverse};
use crate::random::Draws;
use crate::statistics::standard_deviation;

/// Parameters whose effects differ by under 3%, which is this variance inflation, are not told apart.
const CONFOUNDED: f64 = 1000.0;
/// A value whose standard error is this share of its range is hardly better than its bounds.
const UNDETERMINED: f64 = 0.25;
/// Slopes are taken again over steps this many times as long. If that changes the sum of their
/// squares by half as much, they came from rounding or from jumps.
const LONGER: f64 = 10.0;
/// The cases' scatter counts if its variance is this many of its own deviations above the expected.
const SIGNIFICANT: f64 = 3.0;
/// A cost that changes by under this share from one bound to the other does not depend on a value.
const FLAT: f64 = 1e-4;
const RESAMPLES: usize = 200;
/// A bootstrap of fewer cases says nothing.
const FEWEST_RESAMPLED: usize = 5;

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
                Method::Evolution => estimate.resample(problem, solution, &probed[middle..end]),
            }
            estimate.leave_the_cube(problem, solution);
            estimate
        };
    Ok(problems.iter().zip(solutions).zip(ends).map(estimate).collect())
}

impl Estimate {
    /// `here` and `longer` have each case's slopes, over the usual steps and over longer ones.
    fn linearise(
        &mut self,
        problem: &Problem,
        solution: &Solution,
        here: &[Option<&Probed>],
        longer: &[Option<&Probed>],
    ) {
        let (shared, all) = (Vec::from_iter(0..problem.shared), problem.cases[0].coordinates.len());
        let grams = |case: usize| Some((here[case]?.gram.as_ref()?, longer[case]?.gram.as_ref()?));
        let (mut sum, mut whole, mut stretched) =
            (Gram::zero(shared.len()), Gram::zero(all), Gram::zero(all));
        let (mut gradients, mut fitted) = (Vec::new(), shared.len());
        for (case, (gram, longer)) in
            problem.training().filter_map(|case| Some((case, grams(case)?)))
        {
            let reduced = without_own(gram, shared.len(), &solution.own[case].point);
            sum.add(&reduced);
            whole.add(gram);
            stretched.add(longer);
            gradients.push(reduced.gradient());
            fitted += all - shared.len();
        }
        let noise = sum.squares()
            / sum
                .samples
                .checked_sub(fitted)
                .filter(|&left| left > 0)
                .map_or(f64::NAN, |left| left as f64);
        let unscaled = inverse(&sum.block(&shared, &shared));
        let covariance = self.with_scatter(&unscaled * noise, &unscaled, &gradients);

        let inflated =
            |&index: &usize| unscaled[(index, index)] * whole.sensitivity(index) > CONFOUNDED;
        let mut confounded: Vec<usize> = shared.iter().copied().filter(inflated).collect();
        // If the shared values differ from each other, it is the cases' own that stand in for them.
        if !confounded.is_empty() && inflation(&whole.block(&shared, &shared)).max() <= CONFOUNDED {
            confounded.extend(shared.len()..all);
        }
        self.doubts
            .extend((!confounded.is_empty()).then_some((Doubt::Confounded(confounded), None)));
        self.doubts.extend(
            shared
                .iter()
                .filter_map(|&index| Some((slope_doubt(index, &whole, &stretched)?, None))),
        );

        for (case, (gram, longer)) in (0..here.len()).filter_map(|case| Some((case, grams(case)?)))
        {
            shared
                .iter()
                .for_each(|&index| self.errors[case][index] = covariance[(index, index)].sqrt());
            // A case's own values follow the shared ones, and so inherit their errors.
            let (own, free) = (
                Vec::from_iter(shared.len()..all),
                free_own(shared.len(), &solution.own[case].point),
            );
            let alone = inverse(&gram.block(&own, &own));
            let following = &alone * gram.block(&own, &shared);
            let variances =
                (&alone * noise + &following * &covariance * following.transpose()).diagonal();
            own.iter()
                .zip(&variances)
                .for_each(|(&index, variance)| self.errors[case][index] = variance.sqrt());
            let inflations = inflation(&gram.block(&free, &free));
            let confounded: Vec<usize> = free
                .iter()
                .zip(&inflations)
                .filter(|own| *own.1 > CONFOUNDED)
                .map(|own| *own.0)
                .collect();
            let doubts = own.iter().filter_map(|&index| slope_doubt(index, gram, longer));
            let confounded = (!confounded.is_empty()).then_some(Doubt::Confounded(confounded));
            self.doubts.extend(doubts.chain(confounded).map(|doubt| (doubt, Some(case))));
        }
    }

    /// The covariance from the scatter of the cases' `gradients`, if that is too wide for `expected`.
    fn with_scatter(
        &mut self,
        expected: DMatrix<f64>,
        unscaled: &DMatrix<f64>,
        gradients: &[DVector<f64>],
    ) -> DMatrix<f64> {
        let Some(freedom) = gradients.len().checked_sub(unscaled.nrows()).filter(|&left| left > 0)
        else {
            return expected;
        };
        let pulls = gradients.iter().map(|gradient| unscaled * gradient);
        let sum = pulls.fold(&expected * 0.0, |sum, pull| sum + &pull * pull.transpose());
        let scatter = sum * (gradients.len() as f64 / freedom as f64);
        let allowed = 1.0 + SIGNIFICANT * (2.0 / freedom as f64).sqrt();
        let is_wider = |index: usize| scatter[(index, index)] > allowed * expected[(index, index)];
        self.from_scatter = (0..unscaled.nrows()).any(is_wider);
        if self.from_scatter { scatter } else { expected }
    }

    /// `at_bounds` has the training cases with each shared value on its lower bound, and then its upper.
    fn resample(&mut self, problem: &Problem, solution: &Solution, at_bounds: &[Option<Probed>]) {
        let (cases, best) = (problem.training().count(), solution.shared.cost);
        let mut draws = Draws::new(&[]);
        let winner = |_| {
            let picks: Vec<usize> =
                (0..cases).map(|_| draws.uniform(0.0, cases as f64) as usize).collect();
            let costs = solution
                .tried
                .iter()
                .map(|(point, costs)| (point, picks.iter().map(|&own| costs[own]).sum::<f64>()));
            costs.min_by(|a, b| a.1.total_cmp(&b.1)).map(|least| least.0)
        };
        let winners: Vec<_> =
            (0..RESAMPLES).filter(|_| cases >= FEWEST_RESAMPLED).filter_map(winner).collect();
        let worst = solution.tried.iter().map(|own| own.1.iter().sum::<f64>()).fold(best, f64::max);
        for (index, ends) in
            at_bounds.chunks((at_bounds.len() / problem.shared.max(1)).max(1)).enumerate()
        {
            let error =
                standard_deviation(&Vec::from_iter(winners.iter().map(|point| point[index])));
            self.errors.iter_mut().for_each(|errors| errors[index] = error.unwrap_or(EMPTY));
            let cost = |end: &[Option<Probed>]| {
                end.iter()
                    .map(|own| own.as_ref().map_or(f64::INFINITY, |own| own.cost))
                    .sum::<f64>()
            };
            let is_flat = |end| (cost(end) - best).abs() <= FLAT * best.abs().max(worst - best);
            self.doubts.extend(
                ends.chunks(ends.len() / 2)
                    .all(is_flat)
                    .then_some((Doubt::Undetermined(index), None)),
            );
        }
        let inflations =
            solution.shared.shape.as_ref().map(inflation).unwrap_or_else(|| DVector::zeros(0));
        let confounded: Vec<usize> =
            (0..inflations.len()).filter(|&index| inflations[index] > CONFOUNDED).collect();
        self.doubts
            .extend((!confounded.is_empty()).then_some((Doubt::Confounded(confounded), None)));
    }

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

/// Compares a coordinate's slopes over the usual steps with those over longer ones.
fn slope_doubt(index: usize, usual: &Gram, longer: &Gram) -> Option<Doubt> {
    let (usual, longer) = (usual.sensitivity(index), longer.sensitivity(index));
    if usual == 0.0 && longer == 0.0 {
        return Some(Doubt::Undetermined(index));
    }
    (usual > LONGER * longer / 2.0 || longer > LONGER * usual / 2.0).then_some(Doubt::Rough(index))
}
