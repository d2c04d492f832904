//! Bodies of several parts, for the tests that need one.

use std::f64::consts::{FRAC_PI_2, TAU};

use stiction::scene::{Body, Geometry, Part, Scene, Shape, Surface, Vec3};

use super::rig::*;

/// One body with the shapes, surfaces and mass of these pieces, where they are now. Its axes are
/// the world's.
pub fn assembled(pieces: impl IntoIterator<Item = Body>) -> Body {
    let as_part = |piece: Body| {
        let mut part = Part::new(Geometry::Primitive(piece.shape), piece.surface);
        (part.position, part.orientation) = (piece.position, piece.orientation);
        (part, piece.mass)
    };
    let mut whole = Body::of_parts("body", pieces.into_iter().map(as_part).collect(), None);
    // Never quite zero, so that symmetric and lopsided bodies can share a batch.
    whole.products = whole.products.map(|product| product + 1e-300);
    whole
}

pub fn cylinder(radius: f64, half_length: f64, position: Vec3) -> Body {
    body(Shape::Cylinder { radius, half_length }, position)
}

/// With its axis along y.
pub fn lying(body: Body) -> Body {
    turned(body, [FRAC_PI_2, 0.0, 0.0])
}

/// A foot of one of the four shapes, `size` wide, whose lowest point is at `sole`.
pub fn foot(kind: usize, size: f64, sole: Vec3) -> Body {
    let (shape, height) = match kind % 4 {
        0 => (Shape::Box { half_extents: [size, size, 0.02] }, 0.02),
        1 => (Shape::Sphere { radius: size }, size),
        2 => (Shape::Capsule { radius: size, half_length: 0.02 }, 0.02 + size),
        _ => (Shape::Cylinder { radius: size, half_length: 0.02 }, 0.02),
    };
    body(shape, add(sole, [0.0, 0.0, height]))
}

/// A seat on a ring of feet that stand at z = 0. The seat is `aside` from the ring's centre.
pub fn stool(legs: u32, kind: usize, [ring, size]: [f64; 2], aside: Vec3, yaw: f64) -> Body {
    let sole = |leg| level(yaw + TAU * f64::from(leg) / f64::from(legs), ring);
    let seat = block([ring, ring, 0.01], add(aside, [0.0, 0.0, 0.4 * ring + 0.02]));
    assembled((0..legs).map(|leg| foot(kind, size, sole(leg))).chain([seat]))
}

/// A scene in which every part has this coefficient.
pub fn scene_of_parts(mu: f64, bodies: impl IntoIterator<Item = Body>) -> Scene {
    let mut scene = scene(mu, bodies);
    for part in scene.bodies.iter_mut().flat_map(|body| &mut body.parts) {
        part.surface = Surface::with_friction(mu);
    }
    scene
}

/// A box as two flush parts, cut across x at this share of its half-length from its centre.
pub fn split(mut body: Body, share: f64) -> Body {
    let Shape::Box { half_extents: [x, y, z] } = body.shape else { panic!("it is no box") };
    body.parts = Vec::from_iter([-1.0, 1.0].map(|side: f64| {
        let half_extents = [x * (1.0 - side * share) / 2.0, y, z];
        let mut part = Part::new(Geometry::Primitive(Shape::Box { half_extents }), body.surface);
        part.position[0] = x * (side + share) / 2.0;
        part
    }));
    body
}
