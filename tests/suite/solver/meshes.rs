//! Fixed triangle meshes against every shape that moves.

use std::f64::consts::TAU;

use stiction::engine::{CpuEngine, Engine, Plan};
use stiction::scene::{Body, Scene};

use super::polyhedra::*;
use super::rig::*;

/// Strips of squares and of long slivers, whose corners meet the middles of each other's sides.
fn patchwork() -> Body {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for strip in 0..60 {
        let cells = [1, 7, 50][strip % 3];
        for cell in 0..cells {
            let first = vertices.len() as u32;
            vertices.extend([(0, 0), (1, 0), (1, 1), (0, 1)].map(|(right, up)| {
                [
                    (strip + right) as f64 / 15.0 - 2.0,
                    4.0 * f64::from(cell + up) / f64::from(cells) - 2.0,
                    0.0,
                ]
            }));
            triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
    }
    mesh(vertices, triangles)
}

/// Puts a mesh in place of the plane that is the first body.
fn replace_floor(mesh: &Body) -> impl Fn(&mut Scene) {
    |scene| (scene.bodies[0].shape, scene.bodies[0].parts) = (mesh.shape, mesh.parts.clone())
}

#[test]
fn a_flat_mesh_is_a_plane_however_it_is_cut() {
    for floor in [sheet(2.0, 1), sheet(2.0, 100), patchwork()] {
        for (name, scenes) in trials(&ground()) {
            assert_same(name, &scenes[..2], 120, replace_floor(&floor));
        }
    }
}

#[test]
fn nothing_feels_an_inner_edge() {
    for floor in [sheet(2.0, 7), patchwork()] {
        for own in
            [ball(0.05, [0.0, 0.0, 0.05]), block([0.05; 3], [0.0, 0.0, 0.05]), prism(5, 0.05, 0.1)]
        {
            let scenes = seeded(20, 8, |random| {
                let mut own = own.clone();
                own.velocity = level(random.angle(), random.between(0.1, 7.0));
                own.spin = [0.0, 0.0, random.between(-10.0, 10.0)];
                scene(0.0, [floor.clone(), own])
            });
            for history in on_cpus(&scenes, 60, 1) {
                let start = history.samples[0][1].velocity;
                for states in &history.samples {
                    history.below(
                        "the kick",
                        length(sub(states[1].velocity, start)),
                        1e-6 * length(start),
                    );
                }
            }
        }
    }
}

#[test]
fn a_mesh_that_is_flush_with_another_or_with_a_box_is_one_floor_with_it() {
    let platform = |x: f64| {
        let mut own = shell(&corners([0.25, 1.0, 0.1]));
        own.position = [x, 0.0, -0.1];
        own
    };
    let floor = [
        platform(0.0),
        platform(0.5),
        fixed(block([0.25, 1.0, 0.1], [1.0, 0.0, -0.1])),
        platform(1.5),
    ];
    for own in [ball(0.05, [0.0, 0.0, 0.05]), block([0.05; 3], [0.0, 0.0, 0.05])] {
        let scenes = seeded(21, 16, |random| {
            let mut own = turned(own.clone(), [0.0, 0.0, random.between(-1.0, 1.0).max(0.0)]);
            own.velocity = [random.between(2.7, 3.3), random.between(-1.0, 1.0), 0.0];
            scene(0.0, [own].into_iter().chain(floor.clone()))
        });
        for history in on_cpus(&scenes, 120, 120) {
            let (start, end) = (history.samples[0][0].velocity, history.end(0).velocity);
            history.below("the kick", length(sub(end, start)), 1e-4 * length(start));
        }
    }
}

#[test]
fn a_box_holds_on_a_mesh_slope_at_98_percent_of_its_limit() {
    for floor in [sheet(2.0, 1), sheet(2.0, 100)] {
        let scenes = seeded(22, 4, |random| {
            let own =
                turned(block([0.1, 0.12, 0.04], [0.1, 0.1, 0.04]), [0.0, 0.0, random.angle()]);
            let mut scene = scene(0.6, [floor.clone(), own]);
            surfaces(&mut scene, |surface| surface.kinetic_friction = 0.3);
            tilt(&mut scene, (0.98_f64 * 0.6).atan(), random.angle());
            scene
        });
        for history in on_cpus(&scenes, 240, 120) {
            history.below("the slip", length(history.moved(1)), 1e-7);
            let creep = sub(history.end(1).position, history.samples[1][1].position);
            history.below("the creep", length(creep), 1e-9);
        }
    }
}

#[test]
fn a_ball_swings_in_a_bowl_with_the_period_of_the_closed_form() {
    let (bowl, radius, angle) = (0.5, 0.05, 0.2);
    let period = TAU * (7.0 * (bowl - radius) / (5.0 * G)).sqrt();
    for cells in [30, 60] {
        let floor = surface([cells; 2], |u, v| {
            let (x, y) = (0.2 * u, 0.2 * v);
            [x, y, -(bowl * bowl - x * x - y * y).sqrt()]
        });
        let scenes = seeded(23, 3, |random| {
            let out = add(level(random.angle(), f64::sin(angle)), [0.0, 0.0, -f64::cos(angle)]);
            scene(1.0, [floor.clone(), ball(radius, scale(out, bowl - radius - 2e-4))])
        });
        for history in on_cpus(&scenes, 600, 1) {
            let start = history.samples[0][1].position;
            let out: Vec<_> = history
                .samples
                .iter()
                .map(|own| dot(own[1].position, [start[0], start[1], 0.0]))
                .collect();
            let crossings: Vec<_> = (0..600)
                .filter(|&step| out[step] * out[step + 1] < 0.0)
                .map(|step| (step as f64 + out[step] / (out[step] - out[step + 1])) * DT)
                .collect();
            history.near("the period", crossings[2] - crossings[0], period, 0.02 * period);
            let swing =
                history.scene.bodies[1].mass * G * (bowl - radius) * (1.0 - f64::cos(angle));
            history.near("the energy", history.energy(600), history.energy(0), 0.1 * swing);
        }
    }
}

#[test]
fn a_ball_rolls_past_the_side_of_a_ramp_untouched() {
    let ramp = surface([8, 8], |u, v| [u, v, if v > 0.1 { 0.5 * u.max(0.0) } else { 0.0 }]);
    let scenes = seeded(24, 8, |random| {
        let mut own = ball(0.05, [-0.5, -random.between(0.0501, 0.06), 0.05]);
        own.velocity = [random.between(1.0, 5.0), 0.0, 0.0];
        scene(0.0, [ramp.clone(), own])
    });
    for history in on_cpus(&scenes, 60, 60) {
        history.below(
            "the kick",
            length(sub(history.end(1).velocity, history.samples[0][1].velocity)),
            1e-6,
        );
    }
}

#[test]
fn fast_bodies_stay_inside_a_closed_mesh() {
    let mut random = Random(25);
    let points: Vec<_> =
        (0..150).map(|_| random.vector(1.0)).map(|own| scale(own, 1.0 / length(own))).collect();
    for cage in [shell(&corners([0.55; 3])), shell(&points)] {
        for kind in 0..5 {
            let scenes = seeded(26, 4, |random| {
                let mut own = any_body(kind, random, [0.0; 3]);
                (own.velocity, own.spin) = (random.vector(50.0), random.vector(20.0));
                let mut scene = scene(0.3, [cage.clone(), own]);
                surfaces(&mut scene, |surface| surface.restitution = 0.5);
                scene
            });
            for history in on_cpus(&scenes, 60, 60) {
                history.below("its distance", length(history.end(1).position), 1.0);
            }
        }
    }
}

#[test]
fn needles_and_flakes_do_not_slap_through_a_mesh() {
    let mut random = Random(32);
    let uneven = surface([30; 2], |u, v| [3.0 * u, 3.0 * v, random.between(0.0, 1e-3)]);
    let (needle, flake) = ([0.2, 0.01, 0.01], [0.15, 0.1, 0.004]);
    for (floor, half_extents) in [(&sheet(3.0, 30), flake), (&uneven, needle), (&uneven, flake)] {
        let scenes = seeded(31, 16, |random| {
            let mut own = turned(rock(random, 12, half_extents), random.vector(3.0));
            (own.position, own.spin) = ([0.0, 0.0, 0.6], random.vector(5.0));
            scene(0.6, [floor.clone(), own])
        });
        for history in on_cpus(&scenes, 240, 240) {
            history.below("its depth", -history.end(1).position[2], 0.0);
        }
    }
}

#[test]
fn a_mesh_carries_a_box_as_a_belt_a_lift_and_a_turntable() {
    let scenes = seeded(27, 6, |random| {
        let mut floor = ground();
        floor.surface_velocity = level(random.angle(), 0.2);
        (floor.velocity, floor.spin) = (random.vector(0.2), [0.0, 0.0, random.between(-2.0, 2.0)]);
        let mut own = block([0.05; 3], [0.2, 0.0, 0.05]);
        own.velocity[2] = floor.velocity[2];
        scene(0.5, [floor, own])
    });
    assert_same("a box", &scenes, 120, replace_floor(&sheet(2.0, 40)));
}

fn poured(random: &mut Random, floor: &Body) -> Scene {
    let falling = |index: usize| {
        let place = [0.3 * (index % 2) as f64 - 0.15, 0.0, 0.3 + 0.3 * (index / 2) as f64];
        let place = add(place, random.vector(0.02));
        any_body(index, random, place)
    };
    let mut scene = scene(0.6, [floor.clone()].into_iter().chain((0..6).map(falling)));
    surfaces(&mut scene, |surface| {
        (surface.rolling_friction, surface.spin_friction) = (0.01, 0.01)
    });
    scene
}

fn hollow(cells: u32, random: &mut Random) -> Body {
    surface([cells; 2], |u, v| {
        [u, v, 0.4 * (u * u + v * v) + random.between(0.0, 0.5) / f64::from(cells)]
    })
}

#[test]
fn bodies_that_are_poured_on_rough_ground_or_in_a_bin_come_to_rest() {
    let random = &mut Random(28);
    let mut bin = shell(&corners([0.3, 0.2, 1.0]));
    bin.position[2] = 1.0;
    for floor in [hollow(12, random), hollow(30, random), bin] {
        for history in on_cpus(&seeded(29, 2, |random| poured(random, &floor)), 960, 24) {
            for sample in 1..history.samples.len() {
                history.below(
                    "the gain",
                    history.energy(sample) - history.energy(sample - 1),
                    1e-3 * history.energy(0),
                );
            }
            for body in 1..=6 {
                history.below("the depth", -history.end(body).position[2], -0.02);
                history.below("the speed", length(history.end(body).velocity), 1e-3);
            }
            history.below("the overlap", history.faults.lasting_overlap, 0.01);
        }
    }
}

#[test]
fn worlds_with_different_meshes_share_a_batch_and_keep_their_bits() {
    let scenes = seeded(30, 3, |random| {
        let floor = hollow(random.between(10.0, 30.0) as u32, random);
        let mut scene = poured(random, &floor);
        scene.bodies.push(body(ground().shape, [0.0, 0.0, 0.03]));
        scene
    });
    assert_eq!(scenes[0].structure(), scenes[1].structure());
    assert_same_bits(&scenes, 200);
}

#[test]
fn a_mesh_on_a_free_body_is_refused() {
    let mut scene = scene(0.5, [sheet(1.0, 1)]);
    scene.bodies[0].fixed = false;
    assert!(CpuEngine::f32().unsupported(&scene, &Plan::default()).unwrap().contains("not fixed"));
}
