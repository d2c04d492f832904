//! Any shape against a sphere: the gap is the signed distance of its centre, less its radius.

use super::super::collider::CollisionPair;
use super::super::manifold::Manifold;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::rigid::ShapeType;

#[inline(never)]
pub fn collide<L: Lanes>(pair: &CollisionPair<'_, L>, manifold: &mut Manifold<L>) {
    kernel!(pair.noise, {
        let (a, radius) = (pair.a, pair.b.shape.size.x);
        let (distance, normal) = if a.shape.kind == ShapeType::Sphere {
            // Without its axes, whose rounding would tilt the normal as the ball turns.
            (pair.between.length() - a.shape.size.x, pair.between.direction_or(a.pose.axes.z))
        } else {
            let (distance, normal) = a.shape.distance(a.pose.axes.local(pair.between));
            (distance, a.pose.axes.out(normal))
        };
        *manifold = Manifold::new(normal, [-normal * radius; 4], [distance - radius; 4]);
    });
}
