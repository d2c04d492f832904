//! Bounds, the manifold of each pair of shapes, the look ahead, and shelters.

use super::super::collision::broad::Bounds;
use super::super::collision::{Collider, CollisionPair, Search, Shelter};
use super::super::worlds::Worlds;
use super::agreement::Kernel;
use super::cases::{Collided, Draw, Encounter, SHAPES, flags};
use super::real::Real;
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
        [looks ahead], [doubtful], [follows its load], [turns its arm]";
    Kernel {
        wgsl: "
            struct Given { a: Collider, b: Collider, hint: Hint, gravity: vec3f, step: f32 }
            struct Found { collision: Collision, low: vec3f, high: vec3f }
            fn twin(given: Given) -> Found {
                let bounds = bounds_of(given.b);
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
            let bounds = Bounds::of(Collider::new(&shapes[1], &bodies[1].pose));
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
                ("looks ahead", manifold.touching && manifold.lead.gt(0.0)),
                (
                    "turns its arm",
                    collided
                        .1
                        .arms
                        .zip(bodies[1].pose.arm)
                        .is_some_and(|(later, now)| (later[1] - now).length().gt(1e-4)),
                ),
                ("doubtful", collided.1.doubtful),
                ("follows its load", shapes[1].kind == ShapeType::Box && case.depends_on_load()),
            ]);
            let description = format!("{:?} {:?} {form}{special}", shapes[0].kind, shapes[1].kind);
            (words![collided, bounds.low, bounds.high], description)
        },
        branches: &Vec::from_iter(branches.split(", ")),
    }
    .check(&cases[0].model, &cases);
}

/// A contact, and a neighbour's plane that is tilted against its own and lies at about its height.
struct Sheltered {
    pair: Encounter,
    collided: Collided,
    other: Shelter<Real>,
    end: usize,
    siblings: bool,
}

const FREE: [bool; 2] = [false, true];

fn pair_of(case: &Encounter) -> CollisionPair<'_, Real> {
    let Worlds { shapes, bodies, parameters, .. } = &case.worlds;
    let ends = Collider::pair([&shapes[0], &shapes[1]], [&bodies[0].pose, &bodies[1].pose]);
    CollisionPair::new(ends, true, parameters.step)
}

#[test]
fn a_neighbour_shelters_a_contact_alike() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(2);
    let mut one = || {
        let mut shapes = [(); 2].map(|()| draw.pick(&SHAPES[1..]));
        shapes.sort();
        let pair = Encounter::new(&mut draw, shapes, &Settings::default());
        let siblings = pair.worlds.bodies[0].pose.arm.is_some() && draw.chance(0.7);
        let (collided, end) = (pair.collide(pair.worlds.parameters.step), draw.pick(&[0, 1]));
        let own = Shelter::both(&pair_of(&pair), &collided, FREE)[end];
        let lower = draw.vector(0.02).x + 0.01;
        let other = Shelter {
            normal: (own.normal + draw.vector(0.1)).direction_or(own.normal),
            heights: own.heights.map(|height| height - lower),
            lands: draw.chance(0.7),
            rank: Real(draw.between(0.0, 5.0) as f32),
            is_floor: true,
        };
        collided.0.touching.then_some(Sheltered { pair, collided, other, end, siblings })
    };
    let cases: Vec<_> = std::iter::repeat_with(&mut one).flatten().take(600).collect();
    Kernel {
        wgsl: "
            struct Given {
                a: Collider, b: Collider, step: f32, collision: Collision, other: Shelter, of_b: bool,
                siblings: bool,
            }
            struct Found { of_a: Shelter, of_b: Shelter, collision: Collision }
            fn twin(given: Given) -> Found {
                let pair = collision_pair(given.a, given.b, given.step);
                let both = shelters_of(pair, given.collision, vec2(false, true));
                let search = offer_shelter(search_from(given.collision.manifold.normal), pair, given.of_b, given.other, given.siblings);
                var collision = given.collision;
                if collision.doubtful && changes_plane(search) {
                    collision = sheltered(pair, collision, search);
                }
                return Found(both[0], both[1], collision);
            }",
        given: |case: &Sheltered| {
            let CollisionPair { a, b, step, .. } = pair_of(&case.pair);
            words![a.shape, a.pose, b.shape, b.pose, step, case.collided, case.other, case.end, case.siblings]
        },
        twin: |case| {
            let (pair, mut collided) = (pair_of(&case.pair), case.collided);
            let both = Shelter::both(&pair, &collided, FREE);
            let mut search = Search::new(&pair, collided.0.normal);
            search.offer(case.end, &case.other, true, case.siblings);
            search.apply(&mut collided);
            let tilts = (collided.0.normal - case.collided.0.normal).length().gt(0.0);
            let description = flags([("sheltered", tilts), ("kept", !tilts), ("lands", both[1].lands)]);
            (words![both, collided], description)
        },
        branches: &["[sheltered] [lands]", "[sheltered]", "[kept]"],
    }
    .check(&cases[0].pair.model, &cases);
}
