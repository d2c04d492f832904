//! Leaves out what the eye could not see, so that a plot's size does not grow with its rows.

use crate::report::plot::drawing::Pixel;

/// A line's corners move by no more than this, px.
const LINE_TOLERANCE: f64 = 0.2;

/// The indices of at most `limit` points that cover the same ground as all: one for each cell of
/// the finest grid that allows it. A point far from the others always stays.
pub(crate) fn scattered(points: &[Pixel], limit: usize) -> Vec<usize> {
    let mut kept: Vec<usize> = (0..points.len()).collect();
    let mut cell = if points.len() > 20 * limit { 2.0 } else { 0.5 };
    while kept.len() > limit.max(4) {
        let mut taken = foldhash::HashSet::default();
        kept.retain(|&i| taken.insert(((points[i].0 / cell) as i64, (points[i].1 / cell) as i64)));
        cell *= 1.5;
    }
    kept
}

/// The indices of some of a line's points, which run from left to right: the first in each column
/// of this width, the last, the highest and the lowest. So lines keep the places that they share.
pub(super) fn columns(points: &[Pixel], width: f64) -> Vec<usize> {
    let (all, column) = (0..points.len(), |index: usize| (points[index].0 / width) as i64);
    let by_height = |a: &usize, b: &usize| points[*a].1.total_cmp(&points[*b].1);
    let marked =
        [all.clone().min_by(by_height), all.clone().max_by(by_height), all.clone().next_back()];
    all.filter(|&i| i == 0 || column(i) != column(i - 1) || marked.contains(&Some(i))).collect()
}

/// The indices of the corners of a line that matter, and at most `limit` of them.
pub(super) fn line(points: &[Pixel], limit: usize) -> Vec<usize> {
    let mut kept = extremes(points, 4 * limit.max(4));
    let mut tolerance = LINE_TOLERANCE;
    loop {
        kept = simplified(points, &kept, tolerance);
        if kept.len() <= limit.max(4) {
            return kept;
        }
        tolerance *= 2.0;
    }
}

/// About `limit` indices in order: the ends, and the highest and the lowest of each stretch.
fn extremes(points: &[Pixel], limit: usize) -> Vec<usize> {
    let all: Vec<usize> = (0..points.len()).collect();
    if all.len() <= limit {
        return all;
    }
    let by_height = |a: &&usize, b: &&usize| points[**a].1.total_cmp(&points[**b].1);
    let mut kept = vec![0, all.len() - 1];
    for stretch in all.chunks(all.len().div_ceil(limit / 2)) {
        kept.extend(stretch.iter().min_by(by_height));
        kept.extend(stretch.iter().max_by(by_height));
    }
    kept.sort_unstable();
    kept
}

/// Those of the `corners` that Douglas and Peucker's method keeps.
fn simplified(points: &[Pixel], corners: &[usize], tolerance: f64) -> Vec<usize> {
    if corners.len() < 3 {
        return corners.to_vec();
    }
    let (mut kept, mut spans) = (vec![corners[0]], vec![(0, corners.len() - 1)]);
    while let Some((first, last)) = spans.pop() {
        let at = |corner: usize| points[corners[corner]];
        let offsets = (first + 1..last).map(|i| (i, offset(at(i), at(first), at(last))));
        match offsets.max_by(|a, b| a.1.total_cmp(&b.1)) {
            // The earlier half is taken next, so that corners are kept in order.
            Some((i, distance)) if distance > tolerance => spans.extend([(i, last), (first, i)]),
            _ => kept.push(corners[last]),
        }
    }
    kept
}

/// The distance from `p` to the segment between `a` and `b`.
fn offset(p: Pixel, a: Pixel, b: Pixel) -> f64 {
    let (along, to) = ((b.0 - a.0, b.1 - a.1), (p.0 - a.0, p.1 - a.1));
    let length = (along.0 * along.0 + along.1 * along.1).max(1e-12);
    let share = ((to.0 * along.0 + to.1 * along.1) / length).clamp(0.0, 1.0);
    let (dx, dy) = (to.0 - share * along.0, to.1 - share * along.1);
    (dx * dx + dy * dy).sqrt()
}
