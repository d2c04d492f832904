//! A hull against any shape, and any shape against the triangles of one contact with a mesh.

use std::borrow::Cow;

use super::super::super::simd::set_bits;
use super::super::collider::CollisionPair;
use super::super::detail::{LaneDetail, set_vector, vector};
use super::super::manifold::Manifold;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::convex::{self, Patch, Vector};

/// Fills in the near lanes of a manifold that has no points, and gives a bit for each that touches.
#[inline(never)]
pub fn collide<L: Lanes>(pair: &CollisionPair<'_, L>, manifold: &mut Manifold<L>) -> u32 {
    let mut touching = 0;
    for lane in set_bits(pair.near.bits()) {
        let Some((patch, touches)) = patch(pair, lane) else { continue };
        let quad = patch.quad(load_point(pair, &patch, lane), pair.tolerances(lane));
        touching |= u32::from(touches) << lane;
        set_vector(&mut manifold.normal, lane, patch.normal());
        manifold.twist_share.set_lane(lane, quad.twist_share);
        for corner in 0..4 {
            set_vector(&mut manifold.points[corner], lane, quad.points[corner]);
            manifold.gaps[corner].set_lane(lane, quad.gaps[corner]);
        }
    }
    touching
}

fn patch<'a, L: Lanes>(pair: &CollisionPair<'a, L>, lane: usize) -> Option<(Cow<'a, Patch>, bool)> {
    let (a, between, tolerances) = (pair.a, vector(&pair.between, lane), pair.tolerances(lane));
    if let Some(Some(LaneDetail::Mesh(contact))) = a.details.get(lane) {
        return Some((Cow::Borrowed(&contact.found.patch), true));
    }
    let b = pair.b.solid(lane)?;
    let (patch, touches) = if a.shape.kind == ShapeType::Plane {
        let normal = a.basis(lane).out(vector(&a.shape.size, lane)).unit()?;
        (convex::on_plane(&b, normal, normal.dot(between), tolerances), true)
    } else {
        let a = a.solid(lane)?.shifted(-between);
        convex::collide([&a, &b], pair.margin.lane(lane), tolerances)?
    };
    Some((Cow::Owned(patch), touches))
}

/// Where the load acted in the last step, or else where the weight of the upper body passes through.
fn load_point<L: Lanes>(pair: &CollisionPair<'_, L>, patch: &Patch, lane: usize) -> Vector {
    let Some(gravity) = pair.gravity.filter(|_| !pair.loaded.lane(lane)) else {
        return vector(&pair.load_point, lane);
    };
    let down = vector(gravity, lane);
    let (upper, centre) = match patch.normal().dot(down) > 0.0 {
        true => (pair.a, -vector(&pair.between, lane)),
        false => (pair.b, Vector::ZERO),
    };
    patch
        .under(centre - upper.pose.arm.as_ref().map_or(Vector::ZERO, |arm| vector(arm, lane)), down)
}
