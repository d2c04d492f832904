//! The overlaps of whole bodies: the deepest of any part of one with any part of the other.

use super::{AXES, Solid, polytope};
use crate::scene::extent::{farthest, hull_clearance};
use crate::scene::math::{self, Quat, Vec3, add, cross, dot, length, scale, sub, unit};
use crate::scene::{Body, Geometry, Hull, Mesh, Part, Scene, Shape, Surface};

/// An overlap that beats the deepest so far by less than this share of the size is not worked out.
/// A box on a flat mesh lies equally deep in all the triangles under it.
const TIE: f64 = 4e-12;

/// A rigid body or a particle, where it is at one instant.
pub(crate) struct Compound<'a> {
    /// Its one shape, or else a box that holds its pieces.
    hold: Solid,
    pieces: Vec<(Piece<'a>, &'a Surface)>,
    /// Of a body without pieces.
    surface: Option<&'a Surface>,
}

/// A part in the world.
#[derive(Clone, Copy)]
enum Piece<'a> {
    Convex(Convex<'a>),
    Mesh(&'a Mesh, Vec3, Quat),
}

/// A shape; or a hull about its centroid, with the sphere that holds it as its `solid`.
#[derive(Clone, Copy)]
struct Convex<'a> {
    solid: Solid,
    hull: Option<&'a Hull>,
}

impl<'a> Compound<'a> {
    pub fn of(body: &'a Body) -> Self {
        Self::posed(body, body.position, body.orientation)
    }

    pub fn posed(body: &'a Body, position: Vec3, orientation: Quat) -> Self {
        let piece = |part: &'a Part| {
            let turn = math::normalized(orientation);
            let position = add(position, math::rotate(turn, part.place(part.geometry.centroid())));
            let orientation = math::compose(turn, part.orientation);
            let convex = |shape, hull| {
                Piece::Convex(Convex { solid: Solid { shape, position, orientation }, hull })
            };
            match &part.geometry {
                Geometry::Primitive(shape) => convex(*shape, None),
                Geometry::Hull(hull) => {
                    let radii =
                        hull.vertices().iter().map(|&own| length(sub(own, hull.centroid())));
                    convex(Shape::Sphere { radius: radii.fold(0.0, f64::max) }, Some(&**hull))
                }
                Geometry::Mesh(mesh) => Piece::Mesh(mesh, position, orientation),
            }
        };
        let hold = Solid { shape: body.shape, position, orientation };
        let pieces = body.parts.iter().map(|part| (piece(part), &part.surface));
        Self { hold, pieces: pieces.collect(), surface: Some(&body.surface) }
    }

    pub fn particle(position: Vec3) -> Self {
        Self { hold: Solid::particle(position), pieces: Vec::new(), surface: None }
    }

    /// The depth of their overlap, m, or 0 if there is none.
    pub fn depth_in(&self, other: &Self) -> f64 {
        self.depth_where(other, |_, _| true)
    }

    /// The same for only those of their parts that touch in this scene.
    pub fn depth_in_scene(&self, other: &Self, scene: &Scene) -> f64 {
        self.depth_where(other, |a, b| scene.parts_touch(a, b))
    }

    fn depth_where(&self, other: &Self, touch: impl Fn(&Surface, &Surface) -> bool) -> f64 {
        if self.pieces.is_empty() && other.pieces.is_empty() {
            return self.hold.depth_in(&other.hold);
        }
        let others = Vec::from_iter(other.pieces_near(&self.hold));
        let pairs = self.pieces_near(&other.hold).flat_map(|a| others.iter().map(move |&b| (a, b)));
        let pairs = pairs.filter(|(a, b)| a.1.zip(b.1).is_none_or(|(a, b)| touch(a, b)));
        pairs.fold(0.0, |deepest, (a, b)| {
            deepest.max(match (a.0, b.0) {
                (Piece::Convex(a), Piece::Convex(b)) => a.depth_beyond(&b, deepest),
                (Piece::Convex(own), Piece::Mesh(mesh, position, orientation))
                | (Piece::Mesh(mesh, position, orientation), Piece::Convex(own)) => {
                    own.seen_from(position, orientation).depth_in_mesh(mesh, deepest)
                }
                // Only fixed bodies have meshes.
                (Piece::Mesh(..), Piece::Mesh(..)) => 0.0,
            })
        })
    }

    fn pieces_near(&self, other: &Solid) -> impl Iterator<Item = (Piece<'a>, Option<&'a Surface>)> {
        let whole = Piece::Convex(Convex { solid: self.hold, hull: None });
        let other = other.normalized();
        let is_near = move |piece: &Piece<'_>| match piece {
            Piece::Convex(Convex { solid, .. }) => {
                other.distance(solid.position) < solid.shape.bounding_radius()
            }
            Piece::Mesh(..) => true,
        };
        let near = self.pieces.iter().filter(move |own| is_near(&own.0));
        let whole = self.pieces.is_empty().then_some((whole, self.surface));
        near.map(|&(piece, surface)| (piece, Some(surface))).chain(whole)
    }
}

impl Convex<'_> {
    /// The same in the axes of this pose.
    fn seen_from(&self, origin: Vec3, axes: Quat) -> Self {
        let (Solid { shape, position, orientation }, back) =
            (self.solid.normalized(), math::inverse(axes));
        let position = math::rotate(back, sub(position, origin));
        Self {
            solid: Solid { shape, position, orientation: math::compose(back, orientation) },
            ..*self
        }
    }

    fn support(&self, direction: Vec3) -> Vec3 {
        let Some(hull) = self.hull else { return self.solid.support(direction) };
        let Solid { position, orientation, .. } = self.solid;
        let along = math::rotate(math::inverse(orientation), direction);
        let corner = sub(farthest(hull.vertices(), along), hull.centroid());
        add(position, math::rotate(orientation, corner))
    }

    /// The arms of an octahedron inside it, about its position.
    fn arms(&self) -> [Vec3; 3] {
        let of_hull = |hull: &Hull| -hull_clearance(hull, hull.centroid());
        let radius = self.hull.map_or_else(|| self.solid.shape.inner_radius(), of_hull);
        AXES.map(|axis| scale(axis, radius))
    }

    /// The depth of their overlap if it is above `harmless`, and otherwise at most that.
    fn depth_beyond(&self, other: &Self, harmless: f64) -> f64 {
        let Some(hull) = self.hull else {
            return match other.hull {
                Some(_) => other.depth_beyond(self, harmless),
                None => self.solid.depth_beyond(&other.solid, harmless),
            };
        };
        let Solid { position, orientation, .. } = self.solid;
        let [own, other] = [self, other].map(|convex| convex.seen_from(position, orientation));
        if let Shape::Plane { normal } = other.solid.shape {
            let normal = math::rotate(other.solid.orientation, normal);
            return -other.solid.distance(own.support(scale(normal, -1.0)));
        }
        let size = own.solid.shape.bounding_radius() + other.solid.shape.bounding_radius();
        if length(other.solid.position) >= size {
            return 0.0;
        }
        // A ball whose centre is inside leaves by the nearest face.
        if let (Shape::Sphere { radius }, None) = (other.solid.shape, other.hull) {
            let clearance = hull_clearance(hull, add(other.solid.position, hull.centroid()));
            if clearance <= 0.0 || clearance >= radius {
                return radius - clearance;
            }
        }
        let support = |n: Vec3| sub(own.support(n), other.support(scale(n, -1.0)));
        let inside = (scale(other.solid.position, -1.0), own.arms());
        polytope::depth(support, inside, size, [harmless, size])
    }

    /// Its deepest overlap with any one triangle, if that is above `harmless`. It is in the mesh's axes.
    fn depth_in_mesh(&self, mesh: &Mesh, harmless: f64) -> f64 {
        let (centre, radius) = (self.solid.position, self.solid.shape.bounding_radius());
        let [low, high] =
            [-1.0, 1.0].map(|side| [0, 1, 2].map(|n| self.support(scale(AXES[n], side))[n]));
        let arms = self.arms();
        let overlap = |deepest: f64, triangle: usize| {
            let corners @ [a, b, c] = mesh.corners(triangle);
            let support = |n: Vec3| sub(self.support(n), farthest(&corners, scale(n, -1.0)));
            let Some(normal) = unit(cross(sub(b, a), sub(c, a))) else { return deepest };
            let [above, below] = [normal, scale(normal, -1.0)].map(|n| dot(n, support(n)));
            let size = radius + length(sub(b, a)).max(length(sub(c, a)));
            let bounds = [deepest + TIE * size, above.min(below)];
            if bounds[1] <= bounds[0] {
                return deepest;
            }
            let depth = polytope::depth(support, (sub(centre, a), arms), size, bounds);
            if depth > bounds[0] { depth } else { deepest }
        };
        mesh.triangles_near(low, high).into_iter().fold(harmless, overlap)
    }
}
