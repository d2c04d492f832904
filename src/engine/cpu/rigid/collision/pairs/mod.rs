//! The manifold of each pair of shapes. A sphere or a capsule meets every shape in the same way,
//! through that shape's signed distance, so each has one file. So has all that meets a hull or a mesh.

mod box_box;
mod box_cylinder;
mod capsule;
mod cylinder;
mod cylinder_cylinder;
mod hull;
mod plane;
mod solid_cylinder;
mod sphere;
#[cfg(test)]
mod tests;

use super::collider::CollisionPair;
use super::manifold::Manifold;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::rigid::ShapeType;

pub use cylinder::{enclose_cap, lead_rim, weight_point};

#[inline(always)]
pub fn manifold<L: Lanes>(pair: &CollisionPair<'_, L>) -> Manifold<L> {
    let mut manifold = Manifold::none(pair.between);
    collide(pair, &mut manifold);
    manifold
}

/// The same, in place.
#[inline(always)]
pub fn collide<L: Lanes>(pair: &CollisionPair<'_, L>, manifold: &mut Manifold<L>) {
    match (pair.a.shape.kind, pair.b.shape.kind) {
        _ if pair.is_detailed() => {
            *manifold = Manifold::none(pair.between);
            manifold.touching = pair.near.with_bits(hull::collide(pair, manifold));
        }
        (_, ShapeType::Sphere) => sphere::collide(pair, manifold),
        (ShapeType::Plane, _) => plane::collide(pair, manifold),
        (_, ShapeType::Capsule) => *manifold = capsule::collide(pair),
        (_, ShapeType::Cylinder) => *manifold = solid_cylinder::collide(pair),
        _ => box_box::collide(pair, manifold),
    }
    if pair.a.shape.kind == ShapeType::Mesh {
        return;
    }
    manifold.touching = manifold.touching & pair.near & manifold.least_gap().lt(pair.margin);
    let pointless = pair.near & !manifold.touching;
    if pair.a.shape.kind != ShapeType::Plane && pointless.any() {
        cover_overlap(pair, manifold, pointless);
    }
}

/// Shapes that overlap by more than the skin get a contact, even if clipping left no point of it.
#[inline(always)]
fn cover_overlap<L: Lanes>(
    pair: &CollisionPair<'_, L>,
    manifold: &mut Manifold<L>,
    lanes: L::Mask,
) {
    let gap = pair.separation(manifold.normal);
    let lanes = lanes & manifold.has_normal() & gap.lt(-pair.skin - pair.preference());
    if lanes.any() {
        let (nearest, _) = pair.recast(manifold, manifold.normal);
        let [p, q, r, s] = nearest.points;
        let middle = (p + q + r + s) * gap.splat(0.25);
        manifold.take(lanes, &Manifold::new(nearest.normal, [middle; 4], [gap; 4]));
    }
}
