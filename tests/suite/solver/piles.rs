//! Stacks, mass ratios and heaps.

use std::f64::consts::FRAC_PI_4;

use stiction::engine::{CpuEngine, WorldStatus};
use stiction::scene::{Load, Scene, Shape, Target};

use super::rig::*;

pub fn stack(random: &mut Random) -> Scene {
    let mut cube = |level: u32| {
        let [x, y, yaw] = random.vector(1.0);
        turned(
            block([0.05; 3], [0.002 * x, 0.002 * y, 0.05 + 0.1002 * f64::from(level)]),
            [0.0, 0.0, 0.05 * yaw],
        )
    };
    let cubes: Vec<_> = (0..8).map(&mut cube).collect();
    scene(0.6, [ground()].into_iter().chain(cubes))
}

/// Boxes, balls and capsules dropped on each other.
pub fn heap(random: &mut Random, count: usize) -> Scene {
    let mut scene = scene(0.5, [ground()]);
    for index in 0..count {
        let place = [0.1 * (index % 2) as f64, 0.0, 0.2 + 0.36 * index as f64];
        let mut falling = body(shape(index % 3, random), add(place, random.vector(0.005)));
        (falling.orientation, falling.spin) = (random.orientation(), random.vector(2.0));
        scene.bodies.push(falling);
    }
    scene
}

/// 27 cubes in random poses, that fall on each other.
pub fn tumble(random: &mut Random) -> Scene {
    let cube = |index: u32| {
        let cell = [index % 3, index / 3 % 3, index / 9].map(f64::from);
        turned(block([0.05; 3], scale(add(cell, [0.0, 0.0, 0.6]), 0.18)), random.vector(2.0))
    };
    scene(0.5, [ground()].into_iter().chain((0..27).map(cube)))
}

#[test]
fn an_uneven_stack_stands_still_and_weighs_what_it_should() {
    for (warm, beta) in [(true, 0.2), (false, 0.2), (true, 0.0)] {
        for history in sweep(50, 8, 720, 240, |random| {
            let mut scene = stack(random);
            (scene.settings.warm_start, scene.settings.anchor_beta) = (warm, beta);
            scene
        }) {
            // In f32 a gap of 0.12 µm counts as zero, so each cube may lean by that over its width.
            let lean =
                1.2e-7 / 0.1 * (0..8).map(|level| 0.75 - 0.1 * f64::from(level)).sum::<f64>();
            history.below(
                "the sway",
                length(sub(history.end(8).position, history.samples[1][8].position)),
                lean,
            );
            history.near("the height", history.end(8).position[2], 0.75, 1e-5);
            history.near(
                "the ground's load",
                history.end(0).normal_force[2],
                -8.0 * G,
                1e-3 * 8.0 * G,
            );
        }
    }
}

#[test]
fn a_heavy_body_rests_on_a_light_one_in_either_order() {
    for (heavy_first, round) in [(false, false), (true, false), (false, true)] {
        for history in sweep(51, 16, 240, 1, |random| {
            let light =
                turned(block([0.1, 0.1, 0.05], [0.0, 0.0, 0.05]), [0.0, 0.0, random.angle()]);
            let shape = if round {
                Shape::Sphere { radius: 0.1 }
            } else {
                Shape::Box { half_extents: [0.1; 3] }
            };
            let mut heavy = body(shape, add(level(random.angle(), 0.03), [0.0, 0.0, 0.2]));
            heavy.set_mass(light.mass * 10f64.powf(random.between(1.0, 3.0)));
            scene(
                0.5,
                if heavy_first { [heavy, light, ground()] } else { [ground(), light, heavy] },
            )
        }) {
            let heavy = if heavy_first { 0 } else { 2 };
            for sample in &history.samples {
                history.below(
                    "the motion",
                    length(sub(sample[heavy].position, history.samples[0][heavy].position)),
                    1e-5,
                );
            }
        }
    }
}

#[test]
fn a_heavy_box_rides_a_light_one_that_slides() {
    for history in sweep(52, 16, 240, 240, |random| {
        let light = block([0.3, 0.3, 0.02], [0.0, 0.0, 0.02]);
        let mut heavy = block([0.1, 0.1, 0.05], [0.0, 0.0, 0.09]);
        heavy.set_mass(light.mass * random.between(10.0, 100.0));
        let mut scene = scene(0.9, [ground(), light, heavy]);
        (scene.bodies[0].surface.friction, scene.bodies[0].surface.kinetic_friction) = (0.1, 0.1);
        tilt(&mut scene, 0.4, random.angle());
        scene
    }) {
        let expected = G * (0.4f64.sin() - 0.3 * 0.4f64.cos());
        history.near("the speed", length(history.end(2).velocity), expected, 1e-4 * expected);
        history.below("the slip", length(sub(history.moved(2), history.moved(1))), 1e-5);
    }
}

#[test]
fn a_wall_of_a_hundred_bricks_stands() {
    for history in sweep(53, 1, 120, 60, |_| {
        let mut scene = scene(0.6, [ground()]);
        for (row, count) in (9..=16).rev().enumerate() {
            let start = 0.105 * row as f64;
            let brick = |at: u32| {
                block(
                    [0.1, 0.05, 0.05],
                    [start + 0.21 * f64::from(at), 0.0, 0.05 + 0.1 * row as f64],
                )
            };
            scene.bodies.extend((0..count).map(brick));
        }
        scene
    }) {
        assert_eq!(history.scene.bodies.len(), 101);
        for brick in 1..101 {
            history.below("a brick's motion", length(history.moved(brick)), 5e-4);
            history.below("a brick's speed", length(history.end(brick).velocity), 1e-3);
        }
    }
}

#[test]
fn a_heap_loses_energy_and_nothing_sinks_into_the_ground() {
    for history in sweep(54, 8, 480, 4, |random| heap(random, 9)) {
        for sample in 1..history.samples.len() {
            history.below(
                "the energy's growth",
                history.energy(sample) - history.energy(sample - 1),
                2e-3 * history.energy(0),
            );
        }
        for body in 1..10 {
            history.below("a depth", -history.end(body).position[2], -0.034);
        }
    }
}

/// A heap may still be toppling, so this takes the median.
#[test]
fn a_heap_comes_to_rest() {
    let mut random = Random(58);
    let scenes: Vec<_> = (0..16).map(|_| tumble(&mut random)).collect();
    for engine in [CpuEngine::f32(), CpuEngine::f64()] {
        let last_second = |history: &History| {
            let moved =
                |body| length(sub(history.end(body).position, history.samples[3][body].position));
            (1..28).map(moved).fold(0.0, f64::max)
        };
        let mut motions: Vec<_> = run(&engine, &scenes, 960, 240).iter().map(last_second).collect();
        motions.sort_by(f64::total_cmp);
        assert!(motions[8] < 2e-5, "{motions:?}");
    }
}

/// Two equal squares that are turned by 45° overlap in a regular octagon, of which a contact keeps four
/// corners. Its sides are half a square's width from the middle, and its corners 1.082 times that.
#[test]
fn a_load_rests_anywhere_on_an_overlap_of_eight_corners_and_tips_beyond_it() {
    let mut shares = [0.95, 0.95, 0.95, 1.15].into_iter().cycle();
    let histories = sweep(78, 16, 240, 1, |random| {
        let slab = turned(block([0.1, 0.1, 0.02], [0.0, 0.0, 0.02]), [0.0, 0.0, FRAC_PI_4]);
        // Four times its weight, so the centre of pressure is four fifths of the way to this point.
        let mut load = Load::new(Target::Body(1), [0.0, 0.0, -4.0 * G * slab.mass]);
        load.point = level(random.angle(), 0.125 * shares.next().unwrap());
        let mut scene = scene(1.0, [table(0.1), slab]);
        scene.loads.push(load);
        scene
    });
    for (index, history) in histories.iter().enumerate() {
        if index % 4 == 3 {
            assert!(length(history.moved(1)) > 0.01, "{}", history.label);
            continue;
        }
        for sample in &history.samples[120..] {
            history.below("the spin", length(sample[1].spin), 1e-4);
        }
        history.below("the tilt", history.turned(1), 1e-3);
    }
}

#[test]
fn a_box_that_has_pivoted_on_a_corner_is_not_twisted_back() {
    for history in sweep(59, 16, 240, 1, |random| {
        let mut cube = turned(block([0.05; 3], [0.0; 3]), add(random.vector(0.1), [0.3, 0.3, 0.0]));
        let up = rotate(inverse(cube.orientation), [0.0, 0.0, 1.0]);
        cube.position[2] = 0.05 * up.iter().map(|part| part.abs()).sum::<f64>();
        let corner = rotate(cube.orientation, up.map(|part| -0.05 * part.signum()));
        cube.spin = [0.0, 0.0, random.between(-2.0, 2.0)];
        cube.velocity = cross(corner, cube.spin);
        scene(2.0, [ground(), cube])
    }) {
        let unexplained = history.samples.windows(2).map(|pair| {
            let [_, _, _, z] = compose(pair[1][1].orientation, inverse(pair[0][1].orientation));
            2.0 * z - (pair[0][1].spin[2] + pair[1][1].spin[2]) * DT / 2.0
        });
        history.below("the yaw that no spin explains", unexplained.sum::<f64>().abs(), 1e-3);
    }
}

#[test]
fn a_box_across_two_floors_holds_near_its_limit() {
    for history in sweep(77, 32, 240, 240, |random| {
        let floor = |x| fixed(block([3.0, 3.0, 0.5], [x, 0.0, -0.5]));
        let slab = block([0.1, 0.1, 0.05], [random.between(-0.1, 0.1), 0.0, 0.05]);
        let mut scene =
            scene(0.5, [floor(-3.0), floor(3.0), turned(slab, [0.0, 0.0, random.angle()])]);
        surfaces(&mut scene, |surface| surface.kinetic_friction = 0.3);
        tilt(&mut scene, 0.49f64.atan(), random.angle());
        scene
    }) {
        history.below("the creep", length(history.moved(2)), 4.5e-7);
    }
}

#[test]
fn more_contacts_than_a_world_may_have_is_an_error_of_that_world_alone() {
    let scenes = [0.0, 1.0].map(|spacing| {
        scene(0.5, (0..140).map(|at| ball(0.1, [spacing * f64::from(at), 0.0, 0.0])))
    });
    for engine in engines() {
        let histories = attempt(engine.as_ref(), &scenes, 1, 1);
        assert!(
            matches!(&histories[0].status, WorldStatus::Failed(why) if why.contains("contacts were dropped"))
        );
        assert_eq!(histories[1].status, WorldStatus::Ok);
    }
}

#[test]
fn a_heavy_box_that_lands_on_a_corner_does_not_sink_into_a_light_one() {
    for history in sweep(55, 32, 120, 1, |random| {
        let light = block([0.2, 0.2, 0.05], [0.0, 0.0, 0.05]);
        let mut heavy =
            turned(block([0.08; 3], [random.between(-0.03, 0.03), 0.0, 0.3]), random.vector(0.2));
        heavy.set_mass(light.mass * 10f64.powf(random.between(0.4, 3.0)));
        scene(0.5, [ground(), light, heavy])
    }) {
        for sample in &history.samples {
            history.below(
                "the sinking",
                (0.05 - sample[1].position[2]).max(0.18 - sample[2].position[2]),
                2e-5,
            );
        }
    }
}

#[test]
fn a_heavy_plank_rests_on_two_light_boxes() {
    for history in sweep(56, 8, 120, 1, |random| {
        let mut plank = block([0.4, 0.1, 0.05], [random.between(-0.1, 0.1), 0.0, 0.15]);
        plank.set_mass(random.between(10.0, 1000.0));
        let foot = |x| block([0.05; 3], [x, 0.0, 0.05]);
        scene(0.5, [ground(), foot(-0.2), foot(0.2), plank])
    }) {
        for sample in &history.samples {
            history.below(
                "the motion",
                length(sub(sample[3].position, history.samples[0][3].position)),
                1e-5,
            );
        }
    }
}

#[test]
fn anchors_stop_the_creep_that_unconverged_sweeps_leave() {
    let mut betas = [1e-9, 0.2].into_iter();
    let histories = sweep(57, 2, 480, 240, |_| {
        let mut scene = scene(0.5, [ground()]);
        for (row, count) in (0..4).map(|row| (f64::from(row), 4 - row)) {
            let place = |at| [0.105 * row + 0.21 * f64::from(at), 0.0, 0.02 + 0.04 * row];
            scene.bodies.extend((0..count).map(|at| block([0.1, 0.1, 0.02], place(at))));
        }
        tilt(&mut scene, 0.25f64.atan(), 0.0);
        (scene.settings.warm_start, scene.settings.anchor_beta) = (false, betas.next().unwrap());
        scene.settings.direct = false;
        scene
    });
    let creep =
        |history: &History| length(sub(history.end(10).position, history.samples[1][10].position));
    for pair in histories.chunks(2) {
        pair[1].below(
            "the creep, over that without anchors",
            creep(&pair[1]) / creep(&pair[0]),
            0.2,
        );
    }
}
