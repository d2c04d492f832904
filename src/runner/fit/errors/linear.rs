//! The errors of least squares.
//!
//! The covariance is s²·(JᵀJ)⁻¹, with s² = rᵀr / (samples − fitted values). That takes the residuals
//! for independent noise. Where the cases disagree by more than it allows, as they do if each has an
//! offset of its own, it comes from their scatter instead: Huber and White's sandwich.

use nalgebra::{DMatrix, DVector};

use super::{CONFOUNDED, Doubt, Estimate, LONGER};
use crate::optimize::{Gram, inflation, inverse};
use crate::runner::fit::probe::Probed;
use crate::runner::fit::problem::Problem;
use crate::runner::fit::search::{Solution, free_own, without_own};

/// The cases' scatter counts if its variance is this many of its own deviations above the expected.
const SIGNIFICANT: f64 = 3.0;
/// A value has no effect if its whole range moves the residuals by under this share of the largest
/// that any values left. An f32 engine's rounding gives slopes of a tenth of that.
const UNSEEN: f64 = 1e-4;

impl Estimate {
    /// `here` and `longer` have each case's slopes, over the usual steps and over longer ones.
    pub(super) fn linearise(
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
        let freedom = sum.samples.saturating_sub(fitted);
        let noise = if freedom > 0 { sum.squares() / freedom as f64 } else { f64::NAN };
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
        self.doubts.extend(shared.iter().filter_map(|&index| {
            Some((slope_doubt(index, &whole, &stretched, solution.worst())?, None))
        }));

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
            let doubts = own.iter().filter_map(|&index| slope_doubt(index, gram, longer, 0.0));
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
}

/// Compares a coordinate's slopes over the usual steps with those over longer ones, and
/// those with the `worst` sum of squares that any values gave.
fn slope_doubt(index: usize, usual: &Gram, longer: &Gram, worst: f64) -> Option<Doubt> {
    let (usual, longer) = (usual.sensitivity(index), longer.sensitivity(index));
    if longer <= UNSEEN * UNSEEN * worst {
        return Some(Doubt::Undetermined(index));
    }
    (usual > LONGER * longer / 2.0 || longer > LONGER * usual / 2.0).then_some(Doubt::Rough(index))
}
