//! A plane against a box, a cylinder or a capsule: the gap of a point is its height above the plane.

use super::super::clip::Facing;
use super::super::collider::CollisionPair;
use super::super::manifold::Manifold;
use super::cylinder;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::TWIST_DISK;

#[inline(never)]
pub fn collide<L: Lanes>(pair: &CollisionPair<'_, L>, manifold: &mut Manifold<L>) {
    kernel!(pair.noise, {
        let (plane, b) = (pair.a, pair.b);
        let normal = plane.plane_normal();
        *manifold = match b.shape.kind {
            ShapeType::Box => {
                let face = Facing::toward(&b.pose.axes, b.shape.size, -normal).face();
                Manifold::new(normal, face.corners(), [normal.x; 4])
            }
            ShapeType::Cylinder => {
                let outline = cylinder::outline(b, normal, pair.load_point);
                let manifold = Manifold::new(normal, outline.corners(), [normal.x; 4]);
                Manifold { twist_share: normal.x.splat(TWIST_DISK), ..manifold }
            }
            _ => {
                let (low, half) = (-normal * b.shape.size.x, b.pose.axes.z * b.shape.size.z);
                Manifold::line(normal, [low - half, low + half], [normal.x; 2])
            }
        };
        let height = normal.dot(pair.between);
        for corner in 0..4 {
            manifold.gaps[corner] = height + normal.dot(manifold.points[corner]);
        }
    });
}
