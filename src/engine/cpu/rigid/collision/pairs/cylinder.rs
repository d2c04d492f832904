//! The geometry of one cylinder, for the pairs that have one.

use std::f64::consts::FRAC_1_SQRT_2;

use super::super::clip::Parallelogram;
use super::super::collider::{Collider, CollisionPair};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::UPRIGHT_SINE;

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
        cylinder.pose.axes.x.replace(load.length().gt(cylinder.shape.size.x * 0.25), load);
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
    let upper = (-pair.between).keep(cap.dot(down).lt(0.0));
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

/// How far a cylinder extends from its centre along a unit direction.
#[inline(always)]
pub fn extent<L: Lanes>(cylinder: Collider<'_, L>, direction: V3<L>) -> L {
    let axis = cylinder.pose.axes.z;
    cylinder.shape.size.z * axis.dot(direction).abs()
        + cylinder.shape.size.x * axis.cross(direction).length()
}
