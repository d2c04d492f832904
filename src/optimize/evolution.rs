//! Hansen's CMA-ES, for costs that are not smooth. A generation is one round.

use std::cell::RefCell;

use cmaes::{CMAESOptions, DVector};
use nalgebra::DMatrix;

use super::{Found, Oracle, Point, Question, allowed, best};
use crate::statistics::standard_deviation;

/// The spread of the first generation, and that at which the search ends, as shares of the cube.
const FIRST_SPREAD: f64 = 0.1;
const LAST_SPREAD: f64 = 5e-4;
/// It also ends after this many generations without a better point, and one more for each coordinate.
const STALE_GENERATIONS: usize = 4;
/// The most generations for each coordinate, and as many more.
const PATIENCE: usize = 25;
/// The smallest population that the method is meant for.
const FEWEST: usize = 6;
/// The search sees the cube mirrored at its faces, with a flat strip of this width along each, so
/// that it can end exactly on a bound.
const STRIP: f64 = 0.02;
/// Stands for an infinite cost, which the library refuses.
const WORST: f64 = 1e300;

fn folded(unbounded: &DVector<f64>) -> Point {
    let mirrored = |x: f64| 1.0 - (((x + STRIP) / (1.0 + 2.0 * STRIP)).rem_euclid(2.0) - 1.0).abs();
    allowed(unbounded.iter().map(|&x| mirrored(x) * (1.0 + 2.0 * STRIP) - STRIP))
}

pub(super) fn evolve(
    start: Point,
    width: usize,
    oracle: &mut Oracle<'_>,
) -> Result<Found, Vec<Question>> {
    let (dimensions, population) = (start.len(), width.max(FEWEST).max(2 * start.len()));
    // The library draws a whole generation before it reads any cost. So where the answers have run
    // out, it can be given any, and its points are the next questions.
    let (points, costs) = (RefCell::new(Vec::new()), RefCell::new(oracle.unread.iter()));
    let cost = |unbounded: &DVector<f64>| {
        points.borrow_mut().push(folded(unbounded));
        costs.borrow_mut().next().map_or(WORST, |answer| answer.cost.min(WORST))
    };
    let options = CMAESOptions::new(start.clone(), FIRST_SPREAD).population_size(population);
    // Costs have any scale, so only the spread and their order may end the search.
    let options = options.seed(0).tol_fun(0.0).tol_fun_hist(0.0);
    let mut search = options.build(cost).expect("the options are valid");
    let mut found = Found { point: start, cost: f64::INFINITY, settled: false, shape: None };
    let mut stale = 0;
    for _ in 0..PATIENCE * (dimensions + 1) {
        let has_ended = search.next().is_some();
        let generation = points.take();
        let own = best(&generation, oracle.ask(&generation, false)?);
        stale = if own.cost < found.cost { 0 } else { stale + 1 };
        found = if stale == 0 { own } else { found };
        let covariance = search.covariance_matrix();
        // On a bound the points agree, however wide the search is beyond it.
        let spread_along = |axis: usize| {
            standard_deviation(&Vec::from_iter(generation.iter().map(|own| own[axis])))
        };
        let spread = (0..dimensions).filter_map(spread_along).fold(0.0, f64::max);
        found.shape =
            Some(DMatrix::from_column_slice(dimensions, dimensions, covariance.as_slice()));
        found.settled =
            has_ended || spread < LAST_SPREAD || stale >= STALE_GENERATIONS + dimensions;
        if found.settled {
            break;
        }
    }
    Ok(found)
}
