//! The errors of `minimize`: the training cases are drawn again with replacement, and each draw picks
//! the best of the points that were tried. That takes no further simulation.

use super::{CONFOUNDED, Doubt, Estimate};
use crate::formula::EMPTY;
use crate::optimize::inflation;
use crate::random::Draws;
use crate::runner::fit::probe::Probed;
use crate::runner::fit::problem::Problem;
use crate::runner::fit::search::Solution;
use crate::statistics::standard_deviation;

/// A cost does not depend on a value if, from one bound to the other, it changes by under this share
/// of itself, or by under the second share of the most that any values change it. The second is for
/// data without noise, where only the engine's rounding is left.
const FLAT: f64 = 1e-4;
const UNSEEN: f64 = 1e-6;
const RESAMPLES: usize = 200;
/// A bootstrap of fewer cases says nothing.
const FEWEST_RESAMPLED: usize = 5;

impl Estimate {
    /// `at_bounds` has the training cases with each shared value on its lower bound, and then its upper.
    pub(super) fn resample(
        &mut self,
        problem: &Problem,
        solution: &Solution,
        at_bounds: &[Option<Probed>],
    ) {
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
        let tolerance = FLAT * best.abs() + UNSEEN * (solution.worst() - best);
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
            let is_flat = |end| (cost(end) - best).abs() <= tolerance;
            self.doubts.extend(
                ends.chunks(ends.len() / 2)
                    .all(is_flat)
                    .then_some((Doubt::Undetermined(index), None)),
            );
        }
        // Along a valley the last generation is long and thin, and the best points lie in a line.
        let shapes = solution.shared.shape.iter().cloned().chain(solution.spread_of_best());
        let inflations: Vec<_> = shapes.map(|shape| inflation(&shape)).collect();
        let is_inflated = |&index: &usize| inflations.iter().any(|own| own[index] > CONFOUNDED);
        let confounded: Vec<usize> = (0..problem.shared).filter(is_inflated).collect();
        self.doubts
            .extend((!confounded.is_empty()).then_some((Doubt::Confounded(confounded), None)));
    }
}
