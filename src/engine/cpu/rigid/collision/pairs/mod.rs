//! The manifold of each pair of shapes. A sphere or a capsule meets every shape in the same way,
//! through that shape's signed distance, so each has one file.

mod box_box;
mod box_cylinder;
mod capsule;
mod cylinder;
mod cylinder_cylinder;
mod plane;
mod solid_cylinder;
mod sphere;
#[cfg(test)]
mod tests;

use super::collider::CollisionPair;
use super::manifold::Manifold;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::rigid::ShapeType;

pub use cylinder::weight_point;

#[inline(always)]
pub fn manifold<L: Lanes>(pair: &CollisionPair<'_, L>) -> Manifold<L> {
    let mut manifold = match (pair.a.shape.kind, pair.b.shape.kind) {
        (_, ShapeType::Sphere) => sphere::collide(pair),
        (ShapeType::Plane, _) => plane::collide(pair),
        (_, ShapeType::Capsule) => capsule::collide(pair),
        (_, ShapeType::Cylinder) => solid_cylinder::collide(pair),
        _ => box_box::collide(pair),
    };
    manifold.touching = manifold.touching & pair.near & manifold.least_gap().lt(pair.margin);
    manifold
}
