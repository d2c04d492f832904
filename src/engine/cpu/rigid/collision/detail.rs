//! Takes one lane of a collider to the searches of `engine::rigid::convex`, for hulls and meshes.

use super::collider::{Collider, CollisionPair};
use super::mesh::MeshContact;
use crate::engine::cpu::lanes::{Lanes, WIDEST};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::convex::{Basis, Form, Polytope, Solid, Tolerances, Vector};
use crate::engine::rigid::tuning::UPRIGHT_SINE;

/// What a collider is in one lane, beyond its `Shape`. Of a mesh, that is the triangles of one contact.
#[derive(Clone, Copy)]
pub enum LaneDetail<'a> {
    Hull(&'a Polytope),
    Mesh(&'a MeshContact),
}

/// For A and B, in each lane that is in use.
pub type Details<'a> = [[Option<LaneDetail<'a>>; WIDEST]; 2];

pub fn vector<L: Lanes>(lanes: &V3<L>, lane: usize) -> Vector {
    Vector(lanes.lane(lane))
}

pub fn set_vector<L: Lanes>(lanes: &mut V3<L>, lane: usize, Vector([x, y, z]): Vector) {
    lanes.x.set_lane(lane, x);
    lanes.y.set_lane(lane, y);
    lanes.z.set_lane(lane, z);
}

impl<'a, L: Lanes> Collider<'a, L> {
    pub fn basis(self, lane: usize) -> Basis {
        let axes = &self.pose.axes;
        Basis([vector(&axes.x, lane), vector(&axes.y, lane), vector(&axes.z, lane)])
    }

    /// With its centre at the origin. A plane or a mesh is no solid.
    pub fn solid(self, lane: usize) -> Option<Solid<'a>> {
        let half_extents @ Vector([radius, _, half_length]) = vector(&self.shape.size, lane);
        let form = match (self.shape.kind, self.details.get(lane).copied().flatten()) {
            (_, Some(LaneDetail::Hull(hull))) => Form::Hull(hull),
            (ShapeType::Box, _) => Form::Box { half_extents },
            (ShapeType::Cylinder, _) => Form::Cylinder { radius, half_length },
            (ShapeType::Capsule | ShapeType::Sphere, _) => Form::Capsule { radius, half_length },
            _ => return None,
        };
        let radius = self.shape.radius.lane(lane);
        Some(Solid { form, centre: Vector::ZERO, axes: self.basis(lane), radius })
    }

    /// A number for each lane that has a detail, which is given the direction in the collider's own axes
    /// and in the world's. The others get zero.
    #[inline(always)]
    fn each(self, direction: &V3<L>, of: impl Fn(LaneDetail<'_>, [Vector; 2]) -> f64) -> L {
        let mut values = direction.x.zero();
        for (lane, detail) in self.details.iter().enumerate().take(L::WIDTH) {
            if let Some(detail) = detail {
                let direction = vector(direction, lane);
                values.set_lane(lane, of(*detail, [self.basis(lane).local(direction), direction]));
            }
        }
        values
    }

    /// As [`Self::extent`].
    #[inline(never)]
    pub fn detailed_extent(self, direction: &V3<L>) -> L {
        self.each(direction, |detail, [local, direction]| match detail {
            LaneDetail::Hull(hull) => hull.support(local).dot(local),
            LaneDetail::Mesh(contact) => contact.extent(direction),
        })
    }

    /// 2 where a face looks along the unit `direction`, 1 where an edge lies across it, and else 0. A mesh
    /// is only asked along its contact's normal.
    #[inline(never)]
    pub fn dimension(self, direction: &V3<L>) -> L {
        self.each(direction, |detail, [local, _]| match detail {
            LaneDetail::Hull(hull) => match hull.facing(local) {
                (_, face) if face.normal.cross(local).length() <= UPRIGHT_SINE => 2.0,
                ([top, next], _) => {
                    f64::from((top - next).dot(local) <= UPRIGHT_SINE * (top - next).length())
                }
            },
            LaneDetail::Mesh(contact) => 2.0 * f64::from(contact.found.is_face),
        })
    }

    /// As `foremost`. A mesh counts as the plane in front of its triangles.
    #[inline(never)]
    pub fn detailed_foremost(self, directions: &V3<L>, mut points: V3<L>) -> V3<L> {
        for (lane, detail) in self.details.iter().enumerate().take(L::WIDTH) {
            let (direction, point) = (vector(directions, lane), vector(&points, lane));
            let foremost = match detail {
                Some(LaneDetail::Mesh(contact)) => {
                    Some(point + direction * (contact.extent(direction) - direction.dot(point)))
                }
                _ => self.solid(lane).map(|solid| solid.feature(direction).nearest(point)),
            };
            set_vector(&mut points, lane, foremost.unwrap_or(point));
        }
        points
    }
}

impl<L: Lanes> CollisionPair<'_, L> {
    pub fn tolerances(&self, lane: usize) -> Tolerances {
        Tolerances { noise: self.noise.lane(lane), skin: self.skin.lane(lane) }
    }

    /// From A's centre to B's, with all the digits of their positions.
    pub fn precisely_between(&self, lane: usize) -> Vector {
        let [a, b] = [&self.a.pose.position, &self.b.pose.position];
        (vector(&b.high, lane) - vector(&a.high, lane))
            + (vector(&b.low, lane) - vector(&a.low, lane))
    }
}
