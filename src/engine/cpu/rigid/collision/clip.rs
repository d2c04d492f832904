//! The overlap of a box's face with a parallelogram, as its four most useful corners.

use super::manifold::Manifold;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Axes, V3, v3};
use crate::engine::rigid::tuning::{CENTRAL_SHARE, CORNER_BIAS, HUGE, SLIVER_SHARE, TINY};

/// `centre ± u ± v`. With `v` zero it is a line.
#[derive(Clone, Copy)]
pub struct Parallelogram<L> {
    pub centre: V3<L>,
    pub u: V3<L>,
    pub v: V3<L>,
}

impl<L: Lanes> Parallelogram<L> {
    #[inline(always)]
    pub fn corners(&self) -> [V3<L>; 4] {
        let (far, near) = (self.centre + self.u, self.centre - self.u);
        [far + self.v, near + self.v, near - self.v, far - self.v]
    }
}

/// A box, with its axes renamed so that z is the outward normal of one face.
#[derive(Clone, Copy)]
pub struct Facing<L> {
    pub axes: Axes<L>,
    pub size: V3<L>,
}

/// Which component of a vector is the largest; of equal ones, the last.
pub struct Largest<L: Lanes> {
    x: L::Mask,
    y: L::Mask,
}

impl<L: Lanes> Largest<L> {
    #[inline(always)]
    pub fn of(v: V3<L>) -> Self {
        let x = v.x.gt(v.y.max(v.z));
        Self { x, y: !x & v.y.gt(v.z) }
    }
    /// The unit vector of that axis.
    #[inline(always)]
    pub fn unit(&self, like: L) -> V3<L> {
        let one = like.splat(1.0);
        v3(one.keep(self.x), one.keep(self.y), one.keep(!self.x & !self.y))
    }
    /// `v`, rotated so that that component is z.
    #[inline(always)]
    pub fn last(&self, v: V3<L>) -> V3<L> {
        v.replace(self.x, v3(v.y, v.z, v.x)).replace(self.y, v3(v.z, v.x, v.y))
    }
}

impl<L: Lanes> Facing<L> {
    /// The face on the chosen axis that looks along `direction`.
    #[inline(always)]
    pub fn on_axis(axes: &Axes<L>, size: V3<L>, axis: &Largest<L>, direction: V3<L>) -> Self {
        let mut axes = axes
            .replace(axis.x, &Axes { x: axes.y, y: axes.z, z: axes.x })
            .replace(axis.y, &Axes { x: axes.z, y: axes.x, z: axes.y });
        axes.z = axes.z * axes.z.dot(direction).sign();
        Self { axes, size: axis.last(size) }
    }

    /// The face that looks most nearly along `direction`.
    #[inline(always)]
    pub fn toward(axes: &Axes<L>, size: V3<L>, direction: V3<L>) -> Self {
        Self::on_axis(axes, size, &Largest::of(axes.local(direction).abs()), direction)
    }

    /// The face, from the box's centre.
    #[inline(always)]
    pub fn face(&self) -> Parallelogram<L> {
        let (axes, size) = (&self.axes, self.size);
        Parallelogram { centre: axes.z * size.z, u: axes.x * size.x, v: axes.y * size.y }
    }

    /// The contact of this face with `other`, which is given from this box's centre and whose plane
    /// has the normal `tilt`. The manifold's normal is the face's, and its points lie on the face,
    /// from this box's centre. So is the point at which the last step's `load` acted, if there was one.
    #[inline(always)]
    pub fn clip(
        &self,
        other: &Parallelogram<L>,
        tilt: V3<L>,
        (load, loaded): (V3<L>, L::Mask),
        noise: L,
        lanes: L::Mask,
    ) -> Manifold<L> {
        let axes = &self.axes;
        let local = Parallelogram {
            centre: axes.local(other.centre),
            u: axes.local(other.u),
            v: axes.local(other.v),
        };
        let tilt = axes.local(tilt);
        let steepness = -nonzero(tilt.z).recip();
        let slope = Point { x: tilt.x * steepness, y: tilt.y * steepness };
        let half = Point { x: self.size.x, y: self.size.y };

        let corners = local.corners();
        let mut kept = [
            Point::of(corners[0]),
            Point::of(corners[1]),
            Point::of(corners[2]),
            Point::of(corners[3]),
        ];
        let spread = local.centre.abs() + local.u.abs() + local.v.abs();
        let inside = spread.x.le(half.x + noise) & spread.y.le(half.y + noise);
        let mut touching = inside;
        if (lanes & !inside).any() {
            let load =
                (Point { x: axes.x.dot(load), y: axes.y.dot(load) }, loaded & lanes & !inside);
            let (overlaps, chosen) = overlap(&local, &kept, half, slope, load, noise);
            touching = touching | overlaps;
            for corner in 0..4 {
                kept[corner] = kept[corner].replace(overlaps & !inside, chosen[corner]);
            }
        }
        let mut manifold = Manifold::new(axes.z, corners, [noise; 4]);
        manifold.touching = touching;
        let (centre, height) = (axes.z * self.size.z, local.centre.z - self.size.z);
        for (corner, point) in kept.iter().enumerate() {
            manifold.points[corner] = centre + axes.x * point.x + axes.y * point.y;
            manifold.gaps[corner] = height + slope.dot(point.minus(Point::of(local.centre)));
        }
        manifold
    }
}

#[derive(Clone, Copy)]
struct Point<L> {
    x: L,
    y: L,
}

impl<L: Lanes> Point<L> {
    #[inline(always)]
    fn of(v: V3<L>) -> Self {
        Self { x: v.x, y: v.y }
    }
    #[inline(always)]
    fn minus(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
    #[inline(always)]
    fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y
    }
    #[inline(always)]
    fn cross(self, other: Self) -> L {
        self.x * other.y - self.y * other.x
    }
    #[inline(always)]
    fn replace(self, mask: L::Mask, new: Self) -> Self {
        Self { x: self.x.replace(mask, new.x), y: self.y.replace(mask, new.y) }
    }
}

#[inline(always)]
fn nonzero<L: Lanes>(value: L) -> L {
    value.replace(value.abs().lt(1.0 / HUGE), 1.0 / HUGE)
}

/// The best of the points offered so far.
struct Best<L> {
    point: Point<L>,
    score: L,
}

impl<L: Lanes> Best<L> {
    #[inline(always)]
    fn offer(&mut self, point: Point<L>, score: L) {
        self.point = self.point.replace(score.gt(self.score), point);
        self.score = self.score.max(score);
    }
}

/// Every corner of the overlap is an end of one of the parallelogram's sides, cut to the rectangle,
/// or a corner of the rectangle. Of these it keeps the deepest and three that span the most.
#[inline(always)]
fn overlap<L: Lanes>(
    other: &Parallelogram<L>,
    corners: &[Point<L>; 4],
    half: Point<L>,
    slope: Point<L>,
    (load, loaded): (Point<L>, L::Mask),
    noise: L,
) -> (L::Mask, [Point<L>; 4]) {
    let mut candidates = [half; 12];
    let mut valid = [noise.mask(false); 12];
    let wide = Point { x: half.x + noise, y: half.y + noise };
    // The sides run from these corners, by twice u or v.
    for (pair, (along, starts)) in [(other.u, [1, 2]), (other.v, [2, 3])].into_iter().enumerate() {
        let inverse = Point { x: nonzero(along.x).recip(), y: nonzero(along.y).recip() };
        let span = Point { x: wide.x * inverse.x.abs(), y: wide.y * inverse.y.abs() };
        for (side, start) in starts.into_iter().enumerate() {
            let from = corners[start];
            let middle = Point { x: -from.x * inverse.x, y: -from.y * inverse.y };
            let enter = (middle.x - span.x).max(middle.y - span.y).max(0.0);
            let leave = (middle.x + span.x).min(middle.y + span.y).min(2.0);
            for (end, at) in [enter, leave].into_iter().enumerate() {
                let slot = 4 * pair + 2 * side + end;
                candidates[slot] = Point { x: from.x + along.x * at, y: from.y + along.y * at };
                valid[slot] = enter.le(leave);
            }
        }
    }
    let (u, v) = (Point::of(other.u), Point::of(other.v));
    let area = u.cross(v).abs();
    for (corner, (x, y)) in
        [(half.x, half.y), (-half.x, half.y), (-half.x, -half.y), (half.x, -half.y)]
            .into_iter()
            .enumerate()
    {
        let from_centre = Point { x, y }.minus(Point::of(other.centre));
        candidates[8 + corner] = Point { x, y };
        valid[8 + corner] = from_centre.cross(u).abs().max(from_centre.cross(v).abs()).lt(area);
    }

    let downhill = Point { x: -slope.x + 0.8 * CORNER_BIAS, y: -slope.y + 0.6 * CORNER_BIAS };
    let mut first = Best { point: half, score: noise.splat(-HUGE) };
    for (&point, &valid) in candidates.iter().zip(&valid) {
        first.offer(point, noise.splat(-HUGE).replace(valid, point.dot(downhill)));
    }
    for (point, &valid) in candidates.iter_mut().zip(&valid) {
        let from_first = point.minus(first.point);
        *point = Point { x: from_first.x.keep(valid), y: from_first.y.keep(valid) };
    }
    let (mut kept, load) = (widest(&candidates), load.minus(first.point));
    let mut tips = [loaded; 4];
    for side in 0..4 {
        tips[side] = loaded & bears([kept[side], kept[(side + 1) % 4]], load);
    }
    if (tips[0] | tips[1] | tips[2] | tips[3]).any() {
        kept = follow_load(kept, &candidates, tips, [load, downhill], noise);
    }
    for point in &mut kept {
        *point = Point { x: point.x + first.point.x, y: point.y + first.point.y };
    }
    (first.score.gt(-HUGE), kept)
}

/// Twice the area by which a point lies outside a side of an anticlockwise polygon.
#[inline(always)]
fn beyond<L: Lanes>([from, to]: [Point<L>; 2], point: Point<L>) -> L {
    point.minus(from).cross(to.minus(from))
}

/// Whether the load is on this side, near it or beyond it.
#[inline(always)]
fn bears<L: Lanes>(side: [Point<L>; 2], load: Point<L>) -> L::Mask {
    let along = side[1].minus(side[0]);
    beyond(side, load).gt(along.dot(along) * -CENTRAL_SHARE)
}

/// A side that cuts off a corner of the overlap is no edge of it. If the load `tips` a body about it,
/// that corner sinks in, and pushing it out again keeps the body rocking. So the deepest such corner is
/// kept, in place of the one that spans the least for the room that it leaves the load.
#[inline(never)]
fn follow_load<L: Lanes>(
    kept: [Point<L>; 4],
    points: &[Point<L>; 12],
    tips: [L::Mask; 4],
    [load, downhill]: [Point<L>; 2],
    noise: L,
) -> [Point<L>; 4] {
    kernel!(noise, {
        let (mut best, mut depth) = (kept, noise.splat(-HUGE));
        for side in (0..4).filter(|&side| tips[side].any()) {
            let ends = [kept[side], kept[(side + 1) % 4]];
            let along = ends[1].minus(ends[0]);
            let least = (along.x.abs() + along.y.abs()) * noise * 4.0;
            let mut cut = Best { point: load, score: depth };
            for &point in points {
                let outside = tips[side] & beyond(ends, point).gt(least);
                // Between flat faces the nearest to the load, by a slope that outweighs the bias.
                let way = point.minus(load);
                let score =
                    point.dot(downhill) - (way.x.abs() + way.y.abs()) * (10.0 * CORNER_BIAS);
                cut.offer(point, depth.replace(outside, score));
            }
            let deeper = cut.score.gt(depth);
            if !deeper.any() {
                continue;
            }
            let mut five = [cut.point; 5];
            for corner in 0..4 {
                five[corner + usize::from(corner > side)] = kept[corner];
            }
            let mut least_loss = noise.splat(HUGE);
            for dropped in (1..5).filter(|&dropped| dropped != side + 1) {
                let chord = [five[dropped - 1], five[(dropped + 1) % 5]];
                let room = -beyond(chord, load);
                let loss = beyond(chord, five[dropped]) / room.max(TINY);
                let better = deeper & room.gt(0.0) & loss.lt(least_loss);
                (least_loss, depth) =
                    (least_loss.replace(better, loss), depth.replace(better, cut.score));
                for corner in 1..4 {
                    let point = five[corner + usize::from(corner >= dropped)];
                    best[corner] = best[corner].replace(better, point);
                }
            }
        }
        best
    })
}

/// The origin and three of the points, anticlockwise. A polygon of up to four corners is kept
/// whole.
#[inline(always)]
fn widest<L: Lanes>(points: &[Point<L>; 12]) -> [Point<L>; 4] {
    let zero = points[0].x.zero();
    let origin = Point { x: zero, y: zero };
    let mut far = Best { point: origin, score: zero };
    for &point in points {
        far.offer(point, point.dot(point));
    }
    let least = far.score * SLIVER_SHARE + TINY;
    let mut left = Best { point: origin, score: least };
    let mut right = Best { point: far.point, score: least };
    for &point in points {
        let area = far.point.cross(point);
        left.offer(point, area);
        right.offer(point, -area);
    }
    let mut kept = [origin, right.point, far.point, left.point];
    // Where the longest chord is itself a side, the fourth corner lies beyond one of the other two.
    let (has_left, has_right) = (left.score.gt(least), right.score.gt(least));
    let one_sided = (has_left & !has_right) | (has_right & !has_left);
    if one_sided.any() {
        let apex = right.point.replace(has_left, left.point);
        let (from, to) = (origin.replace(has_left, far.point), far.point.replace(has_left, origin));
        let mut before = Best { point: apex, score: least };
        let mut after = Best { point: apex, score: least };
        for &point in points {
            before.offer(point, point.minus(from).cross(apex.minus(from)));
            after.offer(point, point.minus(apex).cross(to.minus(apex)));
        }
        let earlier = before.score.gt(after.score);
        let (one, two) = (apex.replace(earlier, before.point), after.point.replace(earlier, apex));
        let on_left = [origin, far.point, one, two];
        let on_right = [origin, one, two, far.point];
        for corner in 1..4 {
            let point = on_right[corner].replace(has_left, on_left[corner]);
            kept[corner] = kept[corner].replace(one_sided, point);
        }
    }
    kept
}
