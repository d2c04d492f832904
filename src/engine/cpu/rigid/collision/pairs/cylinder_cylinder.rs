//! Two cylinders, along the line of their centres.

use super::super::collider::CollisionPair;
use super::super::manifold::Manifold;
use super::cylinder::extent;
use crate::engine::cpu::lanes::Lanes;

#[inline(never)]
pub fn collide<L: Lanes>(pair: &CollisionPair<'_, L>) -> Manifold<L> {
    let normal = pair.between.direction_or(pair.a.pose.axes.z);
    let depth = extent(pair.b, normal);
    let gap = normal.dot(pair.between) - extent(pair.a, normal) - depth;
    Manifold::new(normal, [-normal * depth; 4], [gap; 4])
}
