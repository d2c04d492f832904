//! How large a part is, and how large and how thin a body of parts.

use super::math::{self, Vec3, add, dot, length, sub};
use super::penetration::Solid;
use super::{Body, Geometry, Hull, Part};

/// How far a point is outside the farthest plane of a hull's faces, m; negative inside.
pub(super) fn hull_clearance(hull: &Hull, point: Vec3) -> f64 {
    let heights = hull.triangles().iter().filter_map(|corners| {
        let [a, b, c] = corners.map(|corner| hull.vertices()[corner as usize]);
        Some(dot(math::unit(math::cross(sub(b, a), sub(c, a)))?, sub(point, a)))
    });
    heights.fold(f64::NEG_INFINITY, f64::max)
}

/// The one of some points that lies farthest along a direction.
pub(super) fn farthest(points: &[Vec3], direction: Vec3) -> Vec3 {
    let along = |point: &&Vec3| dot(**point, direction);
    points.iter().max_by(|a, b| along(a).total_cmp(&along(b))).copied().unwrap_or_default()
}

impl Part {
    /// From its own axes to the body's.
    pub(crate) fn place(&self, point: Vec3) -> Vec3 {
        add(self.position, math::rotate(self.orientation, point))
    }

    /// A point of it that lies farthest along a unit vector, both in the body's axes. For a mesh it
    /// is a corner of its bounds.
    pub(super) fn support(&self, direction: Vec3) -> Vec3 {
        let Self { position, orientation, .. } = *self;
        let along = math::rotate(math::inverse(orientation), direction);
        match &self.geometry {
            &Geometry::Primitive(shape) => {
                Solid { shape, position, orientation }.support(direction)
            }
            Geometry::Hull(hull) => self.place(farthest(hull.vertices(), along)),
            Geometry::Mesh(mesh) => {
                let bounds = mesh.bounds();
                self.place([0, 1, 2].map(|axis| bounds[usize::from(along[axis] > 0.0)][axis]))
            }
        }
    }

    /// The radius of a sphere about the origin of the body's axes that holds it.
    pub(super) fn reach(&self) -> f64 {
        match &self.geometry {
            Geometry::Primitive(shape) => length(self.position) + shape.bounding_radius(),
            Geometry::Hull(hull) => {
                hull.vertices().iter().map(|&corner| length(self.place(corner))).fold(0.0, f64::max)
            }
            Geometry::Mesh(_) => length(self.half_extents()),
        }
    }

    /// Of the box about the origin of the body's axes that holds it.
    pub(super) fn half_extents(&self) -> Vec3 {
        [0, 1, 2].map(|axis| {
            let along = |side| [0, 1, 2].map(|n| if n == axis { side } else { 0.0 });
            self.support(along(1.0))[axis].max(-self.support(along(-1.0))[axis])
        })
    }

    /// As [`Body::clearance`], for a point in the body's axes. Nothing is inside a mesh.
    pub(super) fn clearance(&self, point: Vec3) -> f64 {
        let local = math::rotate(math::inverse(self.orientation), sub(point, self.position));
        match &self.geometry {
            Geometry::Primitive(shape) => {
                shape.clearances(local).into_iter().fold(f64::NEG_INFINITY, f64::max)
            }
            Geometry::Hull(hull) => hull_clearance(hull, local),
            Geometry::Mesh(_) => f64::INFINITY,
        }
    }
}

impl Body {
    /// The radius of a sphere about the centre of mass that holds it.
    pub(crate) fn bounding_radius(&self) -> f64 {
        let of_parts = self.parts.iter().map(Part::reach).reduce(f64::max);
        of_parts.unwrap_or(f64::INFINITY).min(self.shape.bounding_radius())
    }

    /// The least half-extent of its thinnest part. A mesh has no thickness, and does not count.
    pub(crate) fn inner_radius(&self) -> f64 {
        let of_part = |part: &Part| match &part.geometry {
            Geometry::Primitive(shape) => shape.inner_radius(),
            Geometry::Hull(hull) => -hull_clearance(hull, hull.centroid()),
            Geometry::Mesh(_) => f64::INFINITY,
        };
        self.parts.iter().map(of_part).reduce(f64::min).unwrap_or_else(|| self.shape.inner_radius())
    }

    /// A point that lies farthest along a unit vector, in its first pose.
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        if self.parts.is_empty() {
            return Solid::of(self).support(direction);
        }
        let along = math::rotate(math::inverse(self.orientation), direction);
        let points = Vec::from_iter(self.parts.iter().map(|part| part.support(along)));
        add(self.position, math::rotate(self.orientation, farthest(&points, along)))
    }
}
