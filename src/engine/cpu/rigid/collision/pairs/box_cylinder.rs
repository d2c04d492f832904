//! The overlap of a box's face with a cylinder's cap, as four points of its boundary.

use super::super::clip::Facing;
use super::super::collider::CollisionPair;
use super::super::manifold::Manifold;
use super::cylinder::{across, cap_centre, lowest};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{CORNER_BIAS, HUGE, TINY, TWIST_DISK, UPRIGHT_SINE};

/// The points include the part of the boundary about which the bodies would tip: the deepest or,
/// between parallel faces, that nearest to the load. It is one point of the rim, or both ends of a
/// side. Where the two only graze, the contact is the `deepest` point of the cap.
#[inline(always)]
pub fn cap_on_face<L: Lanes>(
    pair: &CollisionPair<'_, L>,
    normal: V3<L>,
    deepest: V3<L>,
) -> Manifold<L> {
    let CollisionPair { a, b, between, .. } = *pair;
    let (axis, radius, cap) = (b.pose.axes.z, b.shape.size.x, cap_centre(b, normal));
    let Facing { axes, size } = Facing::toward(&a.pose.axes, a.shape.size, normal);
    // Points are on the cap, from its centre. The face is seen from them along the normal.
    let steepness = axes.z.dot(normal).max(0.5).recip();
    let (slope, height) = (axes.z * steepness, (axes.z.dot(between + cap) - size.z) * steepness);
    let foot = between + cap - normal * height;
    let (mut outward, mut reach) = ([axis; 4], [radius; 4]);
    for (side, (edge, half)) in [(axes.x, size.x), (axes.y, size.y)].into_iter().enumerate() {
        let gradient = across(edge - slope * edge.dot(normal), axis);
        let scale = gradient.length().max(TINY).recip();
        (outward[side], reach[side]) = (gradient * scale, (half - edge.dot(foot)) * scale);
        (outward[side + 2], reach[side + 2]) = (-outward[side], (half + edge.dot(foot)) * scale);
    }
    let overlap = Overlap::new(outward, reach, axis, radius, across(deepest, axis));

    let (load, flat) =
        (across(pair.load_point, axis), axes.z.cross(axis).length().le(UPRIGHT_SINE));
    let (mut toward, mut room) = (lowest(b, axes.z, load), radius - load.length());
    for side in &overlap.sides {
        let own = side.reach - side.outward.dot(load);
        let nearer = flat & side.on_cap & own.lt(room - radius * CORNER_BIAS);
        (toward, room) = (toward.replace(nearer, side.outward), room.replace(nearer, own));
    }
    let (first, on_rim, side) = overlap.furthest(toward);
    let sideways = axis.cross(toward);
    // Behind a side, the other two points draw together as the part of the cap there gets narrow.
    let (back, spread) = (-side.outward * (radius * 2.0), side.along * (radius + side.reach));
    let mut points = [side.at(side.ends[1]).replace(on_rim | !side.on_cap, first); 4];
    for (point, (behind, round)) in points[1..].iter_mut().zip([
        (back + spread, sideways),
        (back - spread, -toward),
        (back, -sideways),
    ]) {
        *point = overlap.furthest(behind.direction_or(toward).replace(on_rim, round)).0;
    }
    points[3] = points[3].replace(!on_rim & side.on_cap, side.at(side.ends[0]));

    let mut manifold = Manifold::new(normal, points, [height; 4]);
    for (corner, point) in points.into_iter().enumerate() {
        (manifold.points[corner], manifold.gaps[corner]) = (cap + point, height + slope.dot(point));
    }
    manifold.twist_share = manifold.twist_share.replace(overlap.is_round, TWIST_DISK);
    manifold
}

/// A side of the face, in the cap's plane.
#[derive(Clone, Copy)]
struct Side<L: Lanes> {
    outward: V3<L>,
    along: V3<L>,
    /// How far outward it lies from the cap's centre.
    reach: L,
    /// Some of it is on the cap, between these places along it.
    on_cap: L::Mask,
    ends: [L; 2],
}

impl<L: Lanes> Side<L> {
    #[inline(always)]
    fn at(&self, place: L) -> V3<L> {
        self.outward * self.reach + self.along * place
    }

    #[inline(always)]
    fn take(&mut self, lanes: L::Mask, other: &Self) {
        *self = Self {
            outward: self.outward.replace(lanes, other.outward),
            along: self.along.replace(lanes, other.along),
            reach: self.reach.replace(lanes, other.reach),
            on_cap: (self.on_cap & !lanes) | (other.on_cap & lanes),
            ends: [
                self.ends[0].replace(lanes, other.ends[0]),
                self.ends[1].replace(lanes, other.ends[1]),
            ],
        };
    }
}

/// The part of a disk that is within a parallelogram.
struct Overlap<L: Lanes> {
    sides: [Side<L>; 4],
    radius: L,
    /// Some of its boundary is the rim.
    is_round: L::Mask,
    /// Stands in for it if it is empty.
    grazed: V3<L>,
}

impl<L: Lanes> Overlap<L> {
    #[inline(always)]
    fn new(outward: [V3<L>; 4], reach: [L; 4], axis: V3<L>, radius: L, grazed: V3<L>) -> Self {
        let no = radius.mask(false);
        let blank =
            Side { outward: axis, along: axis, reach: radius, on_cap: no, ends: [radius; 2] };
        let mut overlap = Self { sides: [blank; 4], radius, is_round: no, grazed };
        for (own, side) in overlap.sides.iter_mut().enumerate() {
            let (next, last) = ((own + 1) % 4, (own + 3) % 4);
            let along = axis.cross(outward[own]);
            let (rate, skew) =
                (outward[next].dot(along), outward[next].dot(outward[own]) * reach[own]);
            let inverse = rate.sign() / rate.abs().max(L::EPSILON);
            let (one, two) = ((reach[next] - skew) * inverse, (-reach[last] - skew) * inverse);
            let half = ((radius - reach[own]) * (radius + reach[own])).max(0.0).sqrt();
            let ends = [one.min(two).max(-half), one.max(two).min(half)];
            let on_cap = half.gt(0.0) & ends[0].le(ends[1]);
            *side = Side { outward: outward[own], along, reach: reach[own], on_cap, ends };
            overlap.is_round = overlap.is_round | one.abs().max(two.abs()).ge(half);
        }
        overlap
    }

    /// Its furthest point in a unit direction, whether that is on the rim alone, and else its side.
    #[inline(always)]
    fn furthest(&self, direction: V3<L>) -> (V3<L>, L::Mask, Side<L>) {
        let radius = self.radius;
        let (mut point, mut most) = (self.grazed, radius.splat(-HUGE));
        let (mut on_rim, mut best) = (radius.mask(true), self.sides[0]);
        for side in &self.sides {
            let (out, along) = (side.outward.dot(direction), side.along.dot(direction));
            on_rim = on_rim & (out * radius).le(side.reach);
            let place = side.ends[0].replace(along.gt(-CORNER_BIAS), side.ends[1]);
            // Of the two sides at a corner, the one that faces more nearly this way.
            let score = out * (side.reach + radius * CORNER_BIAS) + along * place;
            let better = side.on_cap & score.gt(most);
            (point, most) = (point.replace(better, side.at(place)), most.replace(better, score));
            best.take(better, side);
        }
        (point.replace(on_rim, direction * radius), on_rim, best)
    }
}
