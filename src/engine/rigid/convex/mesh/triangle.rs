//! One triangle of a mesh, from the centre of the solid that is near it.

use super::super::least;
use super::super::outline::nearest_on;
use super::super::solid::{Form, Solid};
use super::super::vector::{Basis, Vector};
use super::Approach;

#[derive(Clone, Copy)]
pub struct Triangle {
    pub index: usize,
    /// Anticlockwise about the unit normal.
    pub corners: [Vector; 3],
    pub normal: Vector,
}

impl Triangle {
    pub fn solid(&self) -> Solid<'static> {
        let [a, b, c] = self.corners;
        let (centre, radius) = ((a + b + c) * (1.0 / 3.0), (b - a).length() + (c - a).length());
        Solid { form: Form::Triangle(self.corners), centre, axes: Basis::IDENTITY, radius }
    }

    #[inline]
    pub fn nearest(&self, point: Vector) -> Vector {
        nearest_on(&self.corners, self.normal, point)
    }

    /// Whether no corner has `normal`·p above this.
    #[inline]
    pub fn is_below(&self, normal: Vector, height: f64) -> bool {
        self.corners.iter().all(|corner| normal.dot(*corner) <= height)
    }
}

impl Approach<'_> {
    #[inline]
    fn triangle(&self, index: usize) -> Triangle {
        let ([a, b, c], origin) = (self.mesh.corners(index), self.origin);
        let corners @ [a, b, c] = [Vector(a) - origin, Vector(b) - origin, Vector(c) - origin];
        Triangle { index, corners, normal: (b - a).cross(c - a).unit().unwrap_or_default() }
    }

    /// Those that may reach into a box.
    pub(super) fn triangles_within(
        &self,
        low: Vector,
        high: Vector,
    ) -> impl Iterator<Item = Triangle> {
        let near = self.mesh.triangles_near((self.origin + low).0, (self.origin + high).0);
        near.into_iter().map(|index| self.triangle(index))
    }

    /// Those that share the corner of a triangle that lies farthest along `direction`.
    pub(super) fn fan(
        &self,
        triangle: &Triangle,
        direction: Vector,
    ) -> impl Iterator<Item = Triangle> {
        let top = least(0..3, |&corner| -direction.dot(triangle.corners[corner])).unwrap_or(0);
        let fan = self.mesh.fan(self.mesh.triangles()[triangle.index][top]);
        // The tree is the quicker way into the many triangles of a hub.
        fan.iter().take(12).map(|&index| self.triangle(index as usize))
    }
}
