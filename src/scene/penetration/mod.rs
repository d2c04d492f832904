//! How deep two bodies overlap: the length of the shortest translation that parts them.
//!
//! It judges every engine, so it shares no code with the solver's collision detection.

mod compound;
mod polytope;
#[cfg(test)]
mod tests;

pub(crate) use compound::Compound;

use super::math::{self, IDENTITY, Quat, Vec3, add, cross, dot, length, scale, sub, unit};
use super::{Body, Scene, Shape};

const AXES: [Vec3; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// Each step of a ternary search keeps two thirds of its interval, so this many reach rounding.
const TERNARY_STEPS: usize = 90;

/// A shape in a pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub shape: Shape,
    pub position: Vec3,
    pub orientation: Quat,
}

/// The pairs of rigid bodies that start inside each other, with the depth of each, m. Two bodies
/// that never collide, such as two fixed ones, are no such pair.
pub(crate) fn overlaps(scene: &Scene) -> impl Iterator<Item = (usize, usize, f64)> {
    let (bodies, excluded) = (&scene.bodies, scene.excluded_pairs());
    let solids = Vec::from_iter(bodies.iter().map(Compound::of));
    (0..bodies.len())
        .flat_map(|a| (a + 1..bodies.len()).map(move |b| (a, b)))
        .filter(move |&(a, b)| !(bodies[a].fixed && bodies[b].fixed || excluded.contains(&[a, b])))
        .map(move |(a, b)| (a, b, solids[a].depth_in_scene(&solids[b], scene)))
        .filter(|&(_, _, depth)| depth > 0.0)
}

impl Solid {
    /// For a body of parts, the box that holds them.
    pub fn of(body: &Body) -> Self {
        Self { shape: body.shape, position: body.position, orientation: body.orientation }
    }

    pub fn particle(position: Vec3) -> Self {
        Self { shape: Shape::Sphere { radius: 0.0 }, position, orientation: IDENTITY }
    }

    /// The depth of their overlap, m, or 0 if there is none. It is exact but for rounding, or with
    /// a cylinder as close as [`polytope::depth`] says.
    pub fn depth_in(&self, other: &Self) -> f64 {
        self.depth_beyond(other, 0.0)
    }

    /// The same, but 0 for any overlap up to `harmless`, which is much quicker to tell.
    pub fn depth_beyond(&self, other: &Self, harmless: f64) -> f64 {
        let between = sub(other.position, self.position);
        let reach = self.shape.bounding_radius() + other.shape.bounding_radius();
        if dot(between, between) >= reach * reach {
            return 0.0;
        }
        // Placed about one of them, so that their distance from the origin costs no digits.
        let a = Self { position: [0.0; 3], ..self.normalized() };
        let b = Self { position: between, ..other.normalized() };
        let is_clear = |a: &Self, b: &Self| b.distance(a.position) >= a.shape.bounding_radius();
        if is_clear(&a, &b) || is_clear(&b, &a) {
            return 0.0;
        }
        let depth = match (a.shape, b.shape) {
            (Shape::Sphere { radius }, _) => radius - b.distance(a.position),
            (_, Shape::Sphere { radius }) => radius - a.distance(b.position),
            (Shape::Plane { normal }, _) => a.depth_below(normal, &b),
            (_, Shape::Plane { normal }) => b.depth_below(normal, &a),
            (Shape::Capsule { radius, half_length }, _) => radius + a.axis_depth(half_length, &b),
            (_, Shape::Capsule { radius, half_length }) => radius + b.axis_depth(half_length, &a),
            _ => a.convex_depth(&b, harmless),
        };
        if depth > harmless { depth } else { 0.0 }
    }

    /// An engine's quaternion may be a little longer or shorter than 1, which would skew the shape.
    fn normalized(&self) -> Self {
        Self { orientation: math::normalized(self.orientation), ..*self }
    }

    pub fn axes(&self) -> [Vec3; 3] {
        AXES.map(|axis| math::rotate(self.orientation, axis))
    }

    /// From a point to the surface; negative inside.
    fn distance(&self, point: Vec3) -> f64 {
        let local = math::rotate(math::inverse(self.orientation), sub(point, self.position));
        let [a, b, c] = self.shape.clearances(local);
        length([a, b, c].map(|gap| gap.max(0.0))) + a.max(b).max(c).min(0.0)
    }

    /// A point that lies farthest along a unit vector. A plane has none, and gives its position.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let along @ [x, y, z] = math::rotate(math::inverse(self.orientation), direction);
        let local = match self.shape {
            Shape::Plane { .. } => [0.0; 3],
            Shape::Sphere { radius } => scale(along, radius),
            Shape::Capsule { radius, half_length } => {
                add(scale(along, radius), [0.0, 0.0, half_length.copysign(z)])
            }
            Shape::Cylinder { radius, half_length } => {
                let rim = scale(unit([x, y, 0.0]).unwrap_or(AXES[0]), radius);
                add(rim, [0.0, 0.0, half_length.copysign(z)])
            }
            Shape::Box { half_extents: [a, b, c] } => [a.copysign(x), b.copysign(y), c.copysign(z)],
        };
        add(self.position, math::rotate(self.orientation, local))
    }

    /// How far another solid reaches below this plane.
    fn depth_below(&self, normal: Vec3, other: &Self) -> f64 {
        -self.distance(other.support(math::rotate(self.orientation, scale(normal, -1.0))))
    }

    /// The depth of a capsule's axis in another solid, or minus their distance if they are apart.
    fn axis_depth(&self, half_length: f64, other: &Self) -> f64 {
        // The distance from a convex solid is convex along a line, so it has one minimum.
        let axis = self.axes()[2];
        let distance = |along: f64| other.distance(add(self.position, scale(axis, along)));
        let [nearest, _] =
            (0..TERNARY_STEPS).fold([-half_length, half_length], |[low, high], _| {
                let [left, right] = [(2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0];
                if distance(left) < distance(right) { [low, right] } else { [left, high] }
            });
        // Two capsules part sideways, so the distance of their axes is all that counts.
        if distance(nearest) >= 0.0 || matches!(other.shape, Shape::Capsule { .. }) {
            return -distance(nearest);
        }
        Self { shape: Shape::Capsule { radius: 0.0, half_length }, ..*self }
            .convex_depth(other, 0.0)
    }

    /// The depth in a box or a cylinder: the least, over all unit vectors n, of the overlap along n,
    /// which is n·(support(n) − other.support(−n)). It is not above 0 if they are apart, and
    /// only a bound if it is not above `harmless`.
    fn convex_depth(&self, other: &Self, harmless: f64) -> f64 {
        let support = |n: Vec3| sub(self.support(n), other.support(scale(n, -1.0)));
        let (own, others, between) =
            (self.axes(), other.axes(), sub(other.position, self.position));
        // Without a cylinder, the least is along an axis or across two. With one, it often is, or
        // else along its radius toward the other's centre.
        let across = own.into_iter().flat_map(|a| others.map(|b| cross(a, b)));
        let radial = [own[2], others[2]].map(|axis| cross(axis, cross(between, axis)));
        let least = (own.into_iter().chain(others).chain(across).chain(radial).filter_map(unit))
            .map(|n| scale(n, dot(n, between).signum()))
            .map(|n| dot(n, support(n)))
            .fold(f64::INFINITY, f64::min);
        let is_curved = |solid: &Self| matches!(solid.shape, Shape::Cylinder { .. });
        if least <= harmless || !(is_curved(self) || is_curved(other)) {
            return least;
        }
        let arms =
            others.map(|axis| scale(axis, dot(axis, sub(other.support(axis), other.position))));
        let size = self.shape.bounding_radius() + other.shape.bounding_radius();
        polytope::depth(support, (scale(between, -1.0), arms), size, [harmless, least])
    }
}
