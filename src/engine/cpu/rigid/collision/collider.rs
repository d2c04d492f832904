//! Colliders, and the pair of them that a kernel of the narrow phase takes.

use super::super::body::Pose;
use super::super::simd::Fill;
use super::detail::{Details, LaneDetail};
use crate::engine::cpu::lanes::{ByLane, Lanes, Record, by_lane};
use crate::engine::cpu::vector::{Axes, V3};
use crate::engine::rigid::tuning::{DEEP_SHARE, GAP_ULPS, PREFERENCE, SKIN_SHARE};
use crate::engine::rigid::{Model, ShapeType};

/// A collider's shape in its own axes. The numbers are those of `ColliderStart`.
#[derive(Clone, Copy)]
pub struct Shape<L> {
    pub kind: ShapeType,
    pub size: V3<L>,
    pub radius: L,
    pub thickness: L,
}

by_lane!(Shape: kind, size, radius, thickness);

/// All lanes of a register have the same.
impl ByLane for ShapeType {
    #[inline(always)]
    fn copy_lane(&mut self, _: usize, from: &Self, _: usize) {
        *self = *from;
    }
}

impl<L> Record<L> for ShapeType {
    #[inline(always)]
    fn write(&self, _: &mut [L], _: &mut usize) {}
    #[inline(always)]
    fn read(&mut self, _: &[L], _: &mut usize) {}
}

impl<L: Lanes> Shape<L> {
    pub fn new(fill: &Fill<'_, L>, model: &Model, collider: usize) -> Self {
        Self {
            kind: model.colliders[collider].shape,
            size: fill.vector(&|_, start| start.colliders[collider].size),
            radius: fill.number(&|_, start| start.colliders[collider].radius),
            thickness: fill.number(&|_, start| start.colliders[collider].thickness),
        }
    }
}

/// A shape, at its pose.
#[derive(Clone, Copy)]
pub struct Collider<'a, L: Lanes> {
    pub shape: &'a Shape<L>,
    pub pose: &'a Pose<L>,
    /// For each lane of a hull or a mesh, in the narrow phase.
    pub details: &'a [Option<LaneDetail<'a>>],
}

impl<'a, L: Lanes> Collider<'a, L> {
    #[inline(always)]
    pub fn new(shape: &'a Shape<L>, pose: &'a Pose<L>) -> Self {
        Self { shape, pose, details: &[] }
    }

    #[inline(always)]
    pub fn detailed([a, b]: [Self; 2], details: &'a Option<Details<'a>>) -> [Self; 2] {
        match details {
            Some([of_a, of_b]) => [Self { details: of_a, ..a }, Self { details: of_b, ..b }],
            None => [a, b],
        }
    }

    #[inline(always)]
    pub fn pair(shapes: [&'a Shape<L>; 2], poses: [&'a Pose<L>; 2]) -> [Self; 2] {
        [Self::new(shapes[0], poses[0]), Self::new(shapes[1], poses[1])]
    }

    /// No point of it is farther from its body's centre, unless it is a plane.
    #[inline(always)]
    pub fn span(self) -> L {
        match self.pose.arm {
            Some(arm) => self.shape.radius + arm.length(),
            None => self.shape.radius,
        }
    }

    /// Of a plane, in world axes.
    #[inline(always)]
    pub fn plane_normal(self) -> V3<L> {
        self.pose.axes.out(self.shape.size)
    }
}

/// Two colliders that may touch. A's shape type does not come after B's.
pub struct CollisionPair<'a, L: Lanes> {
    pub a: Collider<'a, L>,
    pub b: Collider<'a, L>,
    /// From A's centre to B's.
    pub between: V3<L>,
    /// The lanes that passed the broad phase.
    pub near: L::Mask,
    /// A wider gap makes no contact.
    pub margin: L,
    /// The rounding error of a gap.
    pub noise: L,
    /// Two faces that overlap sideways by less than this make no contact.
    pub skin: L,
    /// An overlap up to this may go unforeseen for a step.
    pub deep: L,
    /// The time for which the bodies move, s.
    pub step: L,
    /// Where its load is likely to act, from B's centre. For a box, that is known only if it was
    /// `loaded` in the last step.
    pub load_point: V3<L>,
    pub loaded: L::Mask,
    /// It is given for a pair with a hull or a mesh, to tell where a new load is likely to act.
    pub gravity: Option<&'a V3<L>>,
}

impl<'a, L: Lanes> CollisionPair<'a, L> {
    #[inline(always)]
    pub fn new([a, b]: [Collider<'a, L>; 2], near: L::Mask, step: L) -> Self {
        let between = b.pose.position.minus(&a.pose.position);
        let (mut extent, thickness) = (between.abs(), a.shape.thickness.min(b.shape.thickness));
        if a.shape.kind == ShapeType::Mesh {
            // Its triangles are placed in f64, so only the rounding of its axes grows with the distance.
            let Axes { x, y, .. } = a.pose.axes;
            let turned = x.y.abs() + x.z.abs() + y.z.abs() + a.pose.spin.dot(a.pose.spin);
            extent = extent * step.splat(f64::EPSILON / L::EPSILON).replace(turned.gt(0.0), 1.0);
        }
        if let (Some(of_a), Some(of_b)) = (a.pose.arm, b.pose.arm) {
            extent += of_a.abs() + of_b.abs();
        }
        Self {
            a,
            b,
            between,
            near,
            margin: margin(a, b, between, step),
            noise: (extent.x + extent.y + extent.z + b.shape.radius) * (GAP_ULPS * L::EPSILON),
            skin: thickness * SKIN_SHARE,
            deep: thickness * DEEP_SHARE,
            step,
            load_point: between,
            loaded: step.mask(false),
            gravity: None,
        }
    }

    /// A's and B's, as in `Pose`.
    #[inline(always)]
    pub fn arms(&self) -> Option<[V3<L>; 2]> {
        Some([self.a.pose.arm?, self.b.pose.arm?])
    }

    #[inline(always)]
    pub fn is_detailed(&self) -> bool {
        self.a.shape.kind.is_detailed() || self.b.shape.kind.is_detailed()
    }

    /// How much wider the gap along another axis must be for it to replace the preferred one.
    #[inline(always)]
    pub fn preference(&self) -> L {
        self.skin * PREFERENCE + self.rounding()
    }

    /// The rounding error of a gap that is measured across the whole of both shapes.
    #[inline(always)]
    pub fn rounding(&self) -> L {
        self.noise + self.a.shape.radius * (GAP_ULPS * L::EPSILON)
    }
}

/// The largest gap that the pair may close in this step.
#[inline(always)]
pub fn margin<L: Lanes>(a: Collider<'_, L>, b: Collider<'_, L>, between: V3<L>, step: L) -> L {
    let both = a.pose.reach + b.pose.reach;
    if a.shape.kind != ShapeType::Plane {
        return both;
    }
    // A plane has no radius, so its reach lacks the speed that tilting gives its far points.
    let tilt = a.pose.spin.cross(between).dot(a.plane_normal());
    both + tilt.abs() * step * 2.0
}
