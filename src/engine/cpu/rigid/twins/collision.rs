//! Bounds, the manifold of each pair of shapes, and the look ahead.

use super::super::collision::Collider;
use super::super::collision::broad::Bounds;
use super::super::worlds::Worlds;
use super::agreement::Kernel;
use super::cases::{Draw, Encounter, SHAPES, flags};
use super::real::ZERO;
use super::words::{Words, words};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::gpu::harness::gpu;
use crate::engine::rigid::ShapeType;
use crate::scene::Settings;

#[test]
fn every_pair_of_shapes_collides_alike() {
    let Some(_) = gpu() else { return };
    let (mut draw, mut cases) = (Draw(1), Vec::new());
    for a in SHAPES {
        for b in SHAPES.into_iter().filter(|&b| b >= a && b != ShapeType::Plane) {
            let count = if a == ShapeType::Box || b == ShapeType::Cylinder { 600 } else { 150 };
            cases.extend(
                (0..count).map(|_| Encounter::new(&mut draw, [a, b], &Settings::default())),
            );
        }
    }
    let branches = "Plane Box face, Plane Cylinder face, Plane Cylinder line, Plane Capsule line, \
        Plane Sphere point, Box Box face, Box Box point, Box Box apart, Box Cylinder face, \
        Box Cylinder line, Box Cylinder point, Box Capsule line, Box Capsule point, \
        Box Sphere point, Cylinder Cylinder face, Cylinder Cylinder line, \
        Cylinder Cylinder point, Cylinder Capsule line, \
        Cylinder Sphere point, Capsule Capsule line, Capsule Sphere point, Sphere Sphere point, \
        [hits ahead], [passes]";
    Kernel {
        wgsl: "
            struct Given { a: Collider, b: Collider, hint: Hint, gravity: vec3f, step: f32 }
            struct Found { collision: Collision, low: vec3f, high: vec3f }
            fn twin(given: Given) -> Found {
                let bounds = bounds_of(given.b, ColliderModel());
                let collision = collide(given.a, given.b, given.hint, given.gravity, given.step);
                return Found(collision, bounds.low, bounds.high);
            }",
        given: |case: &Encounter| {
            let Worlds { shapes, bodies, forces, parameters, .. } = &case.worlds;
            let colliders = words![shapes[0], bodies[0].pose, shapes[1], bodies[1].pose];
            words![colliders, case.cached.hint, forces.gravity, parameters.step]
        },
        twin: |case| {
            let Worlds { shapes, bodies, parameters, .. } = &case.worlds;
            let bounds = Bounds::of(Collider { shape: &shapes[1], pose: &bodies[1].pose });
            let collided = case.collide(parameters.step);
            let ((manifold, _), points) = (collided, collided.0.points);
            let diagonals = [points[2] - points[0], points[3] - points[1]];
            let form = match manifold.touching {
                false => "apart",
                _ if diagonals[0].cross(diagonals[1]).length().gt(1e-6) => "face",
                _ if diagonals[0].length().gt(1e-4) => "line",
                _ => "point",
            };
            let special = flags([
                ("hits ahead", manifold.touching && manifold.lead.gt(0.0)),
                ("passes", !manifold.touching && case.collide(ZERO).0.touching),
            ]);
            let description = format!("{:?} {:?} {form}{special}", shapes[0].kind, shapes[1].kind);
            (words![collided, bounds.low, bounds.high], description)
        },
        branches: &Vec::from_iter(branches.split(", ")),
    }
    .check(&cases[0].model, &cases);
}
