//! The geometry of one cylinder, for the pairs that have one.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::super::clip::Parallelogram;
use super::super::collider::{Collider, CollisionPair};
use super::super::manifold::Manifold;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{CENTRAL_SHARE, STRAY_SKINS, TINY, TWIST_DISK, UPRIGHT_SINE};

/// Whether a face with this normal meets a cap rather than the side.
#[inline(always)]
pub fn stands<L: Lanes>(cylinder: Collider<'_, L>, normal: V3<L>) -> L::Mask {
    cylinder.pose.axes.z.dot(normal).abs().gt(FRAC_1_SQRT_2)
}

/// The part of `v` that is perpendicular to a unit axis.
#[inline(always)]
pub fn across<L: Lanes>(v: V3<L>, axis: V3<L>) -> V3<L> {
    v - axis * axis.dot(v)
}

/// The direction from the axis to the rim's lowest point. An upright cylinder has none, and takes
/// that of its load, so that it tips when the load reaches the rim and no sooner.
#[inline(always)]
pub fn lowest<L: Lanes>(cylinder: Collider<'_, L>, normal: V3<L>, load_point: V3<L>) -> V3<L> {
    let axis = cylinder.pose.axes.z;
    let (tilt, load) = (across(across(-normal, axis), axis), across(load_point, axis));
    let upright =
        cylinder.pose.axes.x.replace(load.length().gt(cylinder.shape.size.x * CENTRAL_SHARE), load);
    upright.replace(tilt.length().gt(UPRIGHT_SINE), tilt).direction_or(cylinder.pose.axes.x)
}

/// The centre of the cap that faces against `normal`, from the cylinder's centre.
#[inline(always)]
pub fn cap_centre<L: Lanes>(cylinder: Collider<'_, L>, normal: V3<L>) -> V3<L> {
    let axis = cylinder.pose.axes.z;
    axis * (-axis.dot(normal).sign() * cylinder.shape.size.z)
}

/// Where a new contact's load is likely to act on B, a cylinder, from its centre: where the weight
/// of the upper body passes through the cap between them.
#[inline(always)]
pub fn weight_point<L: Lanes>(pair: &CollisionPair<'_, L>, gravity: V3<L>) -> V3<L> {
    let (axis, cap) = (pair.b.pose.axes.z, cap_centre(pair.b, pair.between));
    let down = gravity.direction_or(gravity.zero());
    let a_is_upper = cap.dot(down).lt(0.0);
    let mut upper = (-pair.between).keep(a_is_upper);
    if let Some([of_a, of_b]) = pair.arms() {
        upper -= of_b.replace(a_is_upper, of_a);
    }
    let steepness = axis.dot(down).abs().max(FRAC_1_SQRT_2);
    upper + down * ((cap - upper).dot(axis).abs() / steepness)
}

/// What a cylinder shows to a face with this normal, from its centre: four points of a rim, or its
/// lowest line.
#[inline(always)]
pub fn outline<L: Lanes>(
    cylinder: Collider<'_, L>,
    normal: V3<L>,
    load_point: V3<L>,
) -> Parallelogram<L> {
    let (axis, size, lies) = (cylinder.pose.axes.z, cylinder.shape.size, !stands(cylinder, normal));
    let toward = lowest(cylinder, normal, load_point);
    let (first, second) = (toward * (size.x * 0.5), axis.cross(toward) * (size.x * 0.5));
    Parallelogram {
        centre: cap_centre(cylinder, normal).replace(lies, toward * size.x),
        u: (first + second).replace(lies, axis * size.z),
        v: (first - second).keep(!lies),
    }
}

/// As a tilted cap turns, its lowest point runs round the rim, and may end the step between two of
/// the four points. Where that would leave a deep overlap, or under a load one that would
/// add up, their square is turned to meet it there.
/// A rim that rolls, by less than a quarter of the way to the next point, keeps its point:
/// one ahead would brake it.
#[inline(always)]
pub fn lead_rim<L: Lanes>(
    pair: &CollisionPair<'_, L>,
    manifold: &mut Manifold<L>,
    loaded: L::Mask,
) {
    let Manifold { normal, points, gaps, twist_share, .. } = *manifold;
    let (middle, height) =
        ((points[0] + points[2]) * gaps[0].splat(0.5), (gaps[0] + gaps[2]) * 0.5);
    let (u, v) = (points[0] - middle, points[1] - middle);
    let (rise_u, rise_v) = (gaps[0] - height, gaps[1] - height);
    let tilting = normal.cross(pair.b.pose.spin - pair.a.pose.spin) * pair.step;
    let (x, y) = (-rise_u - tilting.dot(u), -rise_v - tilting.dot(v));
    let drop = (x * x + y * y).sqrt();
    let askew = (points[3] - middle + v).length() + (u.length() - v.length()).abs();
    let square = twist_share.eq(TWIST_DISK) & askew.lt(pair.deep) & stands(pair.b, normal);
    let (along, off) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
    let rolls = loaded & off.lt(along * (SQRT_2 - 1.0));
    let most = pair.deep.replace(loaded, pair.skin * STRAY_SKINS);
    let lanes = square & !rolls & (drop - along).gt(most);
    let (cosine, sine) = (x / drop.max(TINY), y / drop.max(TINY));
    let turned = [(cosine, sine), (-sine, cosine), (-cosine, -sine), (sine, -cosine)];
    for (corner, (x, y)) in turned.into_iter().enumerate() {
        manifold.points[corner] = points[corner].replace(lanes, middle + u * x + v * y);
        manifold.gaps[corner] = gaps[corner].replace(lanes, height + rise_u * x + rise_v * y);
    }
}

/// A cap lies flat while its gaps differ by less than this across a width.
#[inline(always)]
pub fn flat_rise<L: Lanes>(pair: &CollisionPair<'_, L>, width: L) -> L {
    pair.skin + pair.noise + width * UPRIGHT_SINE
}

/// Four points of a rim leave out a third of the cap. A load out there would tip the cylinder about
/// a chord, the rim would sink in, and pushing it out again would keep it rocking. So a flat cap
/// takes the rectangle that its points halve the sides of, if its load is off centre, or
/// if it starts at rest under a load that is not yet known.
/// The side through the first point lies across the load, which still tips it at the rim.
#[inline(always)]
pub fn enclose_cap<L: Lanes>(
    pair: &CollisionPair<'_, L>,
    manifold: &mut Manifold<L>,
    loaded: L::Mask,
) {
    let Manifold { normal, points: [first, left, last, right], gaps, twist_share, .. } = *manifold;
    let (middle, half) =
        ((first + last) * pair.skin.splat(0.5), (first - last) * pair.skin.splat(0.5));
    let (reach, least) = (half.length(), manifold.least_gap());
    let rise = gaps[0].max(gaps[1]).max(gaps[2].max(gaps[3])) - least;
    let skew = half.dot(left - middle).abs().max(half.dot(right - middle).abs());
    let tolerance = flat_rise(pair, reach * 2.0);
    let flat = twist_share.eq(TWIST_DISK) & rise.lt(tolerance) & skew.lt(reach * tolerance);

    let (a, b) = (pair.a.pose, pair.b.pose);
    let speed = (b.velocity - a.velocity).length() + (b.spin - a.spin).length() * reach;
    let unknown = !loaded & (speed * pair.step).le(pair.noise);
    let aside = across(pair.load_point - middle, normal).length().gt(reach * CENTRAL_SHARE);
    let lanes = flat & stands(pair.b, normal) & (unknown | aside);
    let height = (gaps[0] + gaps[2]) * 0.5;
    let points = manifold.points;
    for corner in 0..4 {
        let next = (corner + 1) % 4;
        let point = points[corner] + points[next] - middle;
        let gap = (gaps[corner] + gaps[next] - height).max(least);
        manifold.points[corner] = points[corner].replace(lanes, point);
        manifold.gaps[corner] = gaps[corner].replace(lanes, gap);
    }
    manifold.twist_share = twist_share.replace(lanes, TWIST_DISK * FRAC_1_SQRT_2);
}

/// How far a cylinder extends from its centre along a unit direction.
#[inline(always)]
pub fn extent<L: Lanes>(cylinder: Collider<'_, L>, direction: V3<L>) -> L {
    let axis = cylinder.pose.axes.z;
    cylinder.shape.size.z * axis.dot(direction).abs()
        + cylinder.shape.size.x * axis.cross(direction).length()
}
