//! Any shape against a capsule, by the signed distance along the capsule's segment.

use super::super::collider::CollisionPair;
use super::super::manifold::Manifold;
use super::super::segment::Segment;
use crate::engine::cpu::lanes::{Lanes, kernel};

#[inline(never)]
pub fn collide<L: Lanes>(pair: &CollisionPair<'_, L>) -> Manifold<L> {
    kernel!(pair.noise, {
        let (a, b) = (pair.a, pair.b);
        let segment = Segment {
            centre: a.pose.axes.local(pair.between),
            along: a.pose.axes.local(b.pose.axes.z),
            half_length: b.shape.size.z,
            radius: b.shape.size.x,
        };
        let touch = segment.touch(a.shape, pair.noise, pair.skin);
        let normal = a.pose.axes.out(touch.normal);
        let low = -normal * b.shape.size.x;
        let ends = [low + b.pose.axes.z * touch.places[0], low + b.pose.axes.z * touch.places[1]];
        Manifold::line(normal, ends, touch.gaps)
    })
}
