//! Levenberg and Marquardt's method, as MINPACK has it, kept inside the cube by an active set.

use levenberg_marquardt::{LeastSquaresProblem, LevenbergMarquardt, TerminationReason};
use nalgebra::storage::Owned;
use nalgebra::{DMatrix, DVector, Dyn};

use super::{Answer, Found, Gram, Oracle, Point, Question, allowed};

/// It stops within this share of a standard error of the least sum...
const ERROR_SHARE: f64 = 0.003;
/// ...or, where data have no noise, once its steps are this share of the cube.
const LEAST_STEP: f64 = 1e-7;
/// The first step is at most about this share of the cube, which the scan has covered.
const FIRST_STEP: f64 = 0.2;
/// A descent takes at most this many rounds for each coordinate, and as many more.
const PATIENCE: usize = 20;
/// Stands for the residual of a point that has none, so that the step to it is taken back.
const REJECTED: f64 = 1e150;
/// The library measures steps against the point's distance from zero, so the cube is moved off it.
const OFFSET: f64 = 1.0;

/// A descent in the coordinates that no bound holds.
struct Descent<'o, 'a> {
    oracle: &'o mut Oracle<'a>,
    free: Vec<usize>,
    /// The library's own point, which may lie outside the cube.
    unbounded: Vec<f64>,
    /// The square root of the problem there, if it has one.
    root: Option<DMatrix<f64>>,
    best: (Point, &'a Answer),
    asked: Option<Vec<Question>>,
}

pub(super) fn descend(start: Point, oracle: &mut Oracle<'_>) -> Result<Found, Vec<Question>> {
    let first = &oracle.ask(std::slice::from_ref(&start), true)?[0];
    let (mut best, mut settled) = ((start, first), false);
    // Each descent that ends beyond a bound, or leaves one, changes which coordinates are free.
    for _ in 0..2 * best.0.len() + 1 {
        let Some(gram) = &best.1.gram else { break };
        let free = free_coordinates(&best.0, gram);
        let method = LevenbergMarquardt::new()
            .with_scale_diag(false)
            .with_stepbound(FIRST_STEP)
            .with_xtol(LEAST_STEP)
            .with_ftol(0.0)
            .with_gtol(ERROR_SHARE / (gram.samples.max(1) as f64).sqrt())
            .with_patience(PATIENCE);
        let (unbounded, root) = (best.0.clone(), Some(gram.root()));
        let (descent, report) =
            method.minimize(Descent { oracle, free, unbounded, root, best, asked: None });
        if let Some(questions) = descent.asked {
            return Err(questions);
        }
        let is_inside = descent.unbounded.iter().all(|x| (0.0..=1.0).contains(x));
        best = descent.best;
        let now_free = best.1.gram.as_ref().map(|gram| free_coordinates(&best.0, gram));
        let is_pinned = |index: &usize| [0.0, 1.0].contains(&best.0[*index]);
        if now_free
            .is_some_and(|own| own == descent.free && (is_inside || !own.iter().any(is_pinned)))
        {
            settled = report.termination != TerminationReason::LostPatience;
            break;
        }
    }
    Ok(Found { point: best.0, cost: best.1.cost, settled, shape: None })
}

/// All but those that lie on a bound, and would lower the sum by passing it.
fn free_coordinates(point: &[f64], gram: &Gram) -> Vec<usize> {
    let gradient = gram.gradient();
    let is_held = |&index: &usize| match point[index] {
        0.0 => gradient[index] >= 0.0,
        1.0 => gradient[index] <= 0.0,
        _ => false,
    };
    (0..point.len()).filter(|index| !is_held(index)).collect()
}

impl LeastSquaresProblem<f64, Dyn, Dyn> for Descent<'_, '_> {
    type ResidualStorage = Owned<f64, Dyn>;
    type JacobianStorage = Owned<f64, Dyn, Dyn>;
    type ParameterStorage = Owned<f64, Dyn>;

    fn set_params(&mut self, moved: &DVector<f64>) {
        self.free.iter().zip(moved).for_each(|(&index, x)| self.unbounded[index] = x - OFFSET);
        let point = allowed(self.unbounded.iter().copied());
        match self.oracle.ask(std::slice::from_ref(&point), true) {
            Err(questions) => self.asked = Some(questions),
            Ok(answers) => {
                self.root = answers[0].gram.as_ref().map(Gram::root);
                if answers[0].cost < self.best.1.cost {
                    self.best = (point, &answers[0]);
                }
            }
        }
    }

    fn params(&self) -> DVector<f64> {
        DVector::from_iterator(
            self.free.len(),
            self.free.iter().map(|&i| self.unbounded[i] + OFFSET),
        )
    }

    fn residuals(&self) -> Option<DVector<f64>> {
        let last = self.unbounded.len();
        let rejected = || DVector::from_element(last + 1, REJECTED);
        self.asked
            .is_none()
            .then(|| self.root.as_ref().map_or_else(rejected, |own| own.column(last).into()))
    }

    /// Beyond a bound, nothing changes.
    fn jacobian(&self) -> Option<DMatrix<f64>> {
        let slopes = self.root.as_ref()?.select_columns(&self.free);
        let is_inside = |column: usize| (0.0..=1.0).contains(&self.unbounded[self.free[column]]);
        Some(
            slopes
                .map_with_location(|_, column, slope| if is_inside(column) { slope } else { 0.0 }),
        )
    }
}
