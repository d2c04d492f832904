//! Splits the spots of some triangles into a flat contact, and the peaks that would touch next.
//!
//! Over rough ground the gaps are not affine, and only their lower convex hull can touch. Its face at the
//! deepest spot is found by gift wrapping: a plane is tilted about that spot until it meets a second, and
//! then about both until it meets a third.

use super::super::outline::{self, Spot, sides};
use super::super::vector::Vector;
use super::super::{Tolerances, least};

/// The most peaks beside one flat contact. It can tip over no more sides in the solver.
const MOST_PEAKS: usize = 4;

/// The spots in the plane of the deepest, and for each way that it can tip, the first other to touch.
pub fn split(spots: &[Spot], tolerances: Tolerances) -> (Vec<Spot>, Vec<Spot>) {
    let Some(&first) = least(spots, |spot| spot.gap) else { return Default::default() };
    let (flat, slack) = (tolerances.preference(), tolerances.slack());
    let above = |spot: &Spot, slope: Vector| spot.gap - first.gap - slope.dot(first.to(*spot));
    // Of spots that are level but for rounding, this takes the farthest.
    let next = |slope: Vector, run: &dyn Fn(&Spot) -> f64| {
        let aside = spots.iter().filter(|spot| run(spot) > 4.0 * slack);
        least(aside, |spot| (above(spot, slope) + flat) / run(spot)).copied()
    };
    let mut slope = Vector::ZERO;
    if let Some(second) = next(slope, &|spot| first.to(*spot).length()) {
        let along = first.to(second);
        slope = along * (above(&second, slope) / along.dot(along));
        let across = Vector([-along.0[1], along.0[0], 0.0]) * (1.0 / along.length());
        if let Some(third) = next(slope, &|spot| across.dot(first.to(*spot)).abs()) {
            slope = slope + across * (above(&third, slope) / across.dot(first.to(third)));
        }
    }
    let (mut level, others): (Vec<_>, Vec<_>) =
        spots.iter().partition(|spot| above(spot, slope) <= flat);
    if others.is_empty() {
        return (level, others);
    }
    outline::wrap(&mut level, slack);
    let ends = sides(&level).filter(|_| level.len() == 2).map(|[from, to]| (to, from.to(to)));
    let edges = sides(&level).map(|[from, to]| (to, from.to(to).cross(Vector([0.0, 0.0, 1.0]))));
    let peak = |(corner, outward): (Spot, Vector)| {
        let outward = outward.unit()?;
        let run = |spot: &Spot| outward.dot(corner.to(*spot));
        let beyond = others.iter().filter(|spot| run(spot) > tolerances.skin);
        least(beyond, |spot| above(spot, slope) / run(spot)).copied()
    };
    let mut peaks: Vec<_> = ends.chain(edges).filter_map(peak).collect();
    peaks.sort_by(|one, two| one.gap.total_cmp(&two.gap).then(one.x.total_cmp(&two.x)));
    peaks.dedup_by(|one, two| one.to(*two).length() <= slack);
    peaks.truncate(MOST_PEAKS);
    (level, peaks)
}
