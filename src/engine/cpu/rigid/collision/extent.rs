//! How far a shape extends in a direction, and the contact of a pair across a given plane.

use super::clip::Largest;
use super::collider::{Collider, CollisionPair};
use super::manifold::Manifold;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::{TINY, UPRIGHT_SINE};

impl<L: Lanes> Collider<'_, L> {
    /// The support function: the largest `direction`·p of its points p, from its centre. A plane is
    /// only asked along its normal.
    #[inline(always)]
    pub fn extent(self, direction: V3<L>) -> L {
        let (axes, size) = (&self.pose.axes, self.shape.size);
        match self.shape.kind {
            ShapeType::Plane => size.x.zero(),
            ShapeType::Box => axes.local(direction).abs().dot(size),
            ShapeType::Cylinder => {
                size.z * axes.z.dot(direction).abs() + size.x * axes.z.cross(direction).length()
            }
            ShapeType::Capsule => size.z * axes.z.dot(direction).abs() + size.x,
            ShapeType::Sphere => size.x,
            ShapeType::Hull | ShapeType::Mesh => self.detailed_extent(&direction),
        }
    }

    /// Whether a flat side of it looks along the unit `direction`.
    #[inline(always)]
    pub fn has_face(self, direction: V3<L>) -> L::Mask {
        let V3 { x, y, z } = self.pose.axes.local(direction).abs();
        match self.shape.kind {
            ShapeType::Box => (x + y).min(y + z).min(z + x).le(UPRIGHT_SINE),
            ShapeType::Cylinder => (x + y).le(UPRIGHT_SINE),
            ShapeType::Hull | ShapeType::Mesh => self.dimension(&direction).gt(1.0),
            kind => x.mask(kind == ShapeType::Plane),
        }
    }

    /// The same, but an edge or a round side that lies across the direction also counts.
    #[inline(always)]
    pub fn has_side(self, direction: V3<L>) -> L::Mask {
        if self.shape.kind.is_detailed() {
            return self.dimension(&direction).gt(0.0);
        }
        let V3 { x, y, z } = self.pose.axes.local(direction).abs();
        let along = if self.shape.kind == ShapeType::Box { x.min(y).min(z) } else { z };
        along.le(UPRIGHT_SINE) | self.has_face(direction)
    }

    /// Of the face, cap or line that looks most nearly along the unit `direction`, the point that is
    /// nearest to `point`. Both points are from its centre.
    #[inline(always)]
    fn foremost(self, direction: V3<L>, point: V3<L>) -> V3<L> {
        let (axes, size) = (&self.pose.axes, self.shape.size);
        if self.shape.kind.is_detailed() {
            return self.detailed_foremost(&direction, point);
        } else if self.shape.kind >= ShapeType::Capsule {
            return axes.z * axes.z.dot(point).min(size.z).max(-size.z) + direction * size.x;
        }
        let (direction, point) = (axes.local(direction), axes.local(point));
        let (inside, zero) = (point.clamp(size), size.x.zero());
        if self.shape.kind == ShapeType::Box {
            let axis = Largest::of(direction.abs()).unit(zero);
            return axes.out(inside + (direction.sign().times(size) - inside).times(axis));
        }
        let stands = direction.z.abs().gt(std::f64::consts::FRAC_1_SQRT_2);
        let radial = V3 { z: zero, ..direction.replace(stands, point) };
        let scale = size.x / radial.length().max(size.x.keep(stands) + TINY);
        let height = inside.z.replace(stands, direction.z.sign() * size.z);
        axes.out(v3(radial.x * scale, radial.y * scale, height))
    }
}

impl<L: Lanes> CollisionPair<'_, L> {
    /// The gap between the two along a unit `normal`. No distance between them is less.
    #[inline(always)]
    pub fn separation(&self, normal: V3<L>) -> L {
        normal.dot(self.between) - self.a.extent(normal) - self.b.extent(normal)
    }

    /// The contact across the plane with this `normal`, near the points of `manifold`. Each gap is
    /// that of a point on A and one on B, so it forbids no more than the plane does. The two may
    /// stand aside from each other, as on a roller that a ball has yet to reach: the second result
    /// is the `between` that puts one above the other.
    #[inline(never)]
    pub fn recast(&self, manifold: &Manifold<L>, normal: V3<L>) -> (Manifold<L>, V3<L>) {
        kernel!(self.noise, {
            let mut new = Manifold::new(normal, manifold.points, manifold.gaps);
            let mut aside = normal.zero();
            for (point, gap) in new.points.iter_mut().zip(&mut new.gaps) {
                let on_a = self.a.foremost(normal, self.between + *point) - self.between;
                *point = self.b.foremost(-normal, on_a);
                let apart = *point - self.a.foremost(normal, self.between + *point) + self.between;
                *gap = normal.dot(apart);
                aside += apart - normal * *gap;
            }
            (new, self.between - aside * self.noise.splat(0.25))
        })
    }
}
