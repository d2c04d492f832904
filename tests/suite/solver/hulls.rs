//! Convex hulls against every shape.

use std::f64::consts::PI;

use stiction::engine::{Engine, GpuEngine, Plan};
use stiction::scene::{Body, Scene, Shape};

use super::piles::stack;
use super::polyhedra::*;
use super::rig::*;

fn hulls_for(bodies: &'static [usize]) -> impl Fn(&mut Scene) {
    move |scene| {
        for &index in bodies {
            scene.bodies[index] = as_hull(scene.bodies[index].clone());
        }
    }
}

#[test]
fn a_box_as_a_hull_moves_as_the_box_does() {
    for (name, scenes) in trials(&ground()) {
        assert_same(name, &scenes, 120, hulls_for(&[1]));
    }
    for (name, scenes) in trials(&table(2.0)) {
        for bodies in [&[0][..], &[1], &[0, 1]] {
            assert_same(name, &scenes, 120, hulls_for(bodies));
        }
    }
    assert_same("a stack", &seeded(8, 3, stack), 120, hulls_for(&[1, 2, 3, 5, 7, 8]));
}

#[test]
fn a_hull_tips_off_a_table_as_the_box_does() {
    let scenes = seeded(9, 4, |random| {
        let plank = block([0.2, 0.05, 0.02], [1.0 + random.between(0.01, 0.05), 0.0, 0.02]);
        scene(0.6, [table(1.0), turned(plank, [0.0, 0.0, random.between(-0.3, 0.3)])])
    });
    assert_same("a plank", &scenes, 60, hulls_for(&[0, 1]));
}

/// Under uniform pressure, a regular polygon of n sides and apothem a has the twist radius
/// a·(sec θ + asinh(tan θ)/tan θ)/3, where θ = π/n.
#[test]
fn a_spinning_prism_has_the_twist_radius_of_its_face() {
    for floor in [ground(), as_hull(table(1.0))] {
        let sides = [3, 5, 6, 8, 24, 300];
        let scenes = sides.map(|sides| {
            let mut top = prism(sides, 0.1, 0.02);
            top.spin = [0.0, 0.0, 20.0];
            scene(0.3, [floor.clone(), top])
        });
        for (history, sides) in on_cpus(&scenes, 48, 48).iter().zip(sides.into_iter().cycle()) {
            let (top, half) = (&history.scene.bodies[1], PI / sides as f64);
            let radius =
                0.1 * half.cos() * (1.0 / half.cos() + half.tan().asinh() / half.tan()) / 3.0;
            let torque = (20.0 - history.end(1).spin[2]) * top.inertia[2] / (48.0 * DT);
            let tolerance = if sides > 32 { 5e-3 } else { 1e-4 };
            history.near("the radius", torque / (0.3 * top.mass * G), radius, tolerance * radius);
        }
    }
}

/// A contact has four corners, and the face more. It tips once the weight passes a side.
#[test]
fn a_prism_stands_on_a_slope_until_its_weight_passes_its_face() {
    for (sides, share) in [(6, 0.98), (6, 1.02), (17, 0.98), (17, 1.02), (200, 0.98), (200, 1.02)] {
        let half = PI / sides as f64;
        let scenes: Vec<_> = (0..6)
            .map(|side| {
                let mut scene = scene(1.0, [ground(), prism(sides, 0.05, 0.3)]);
                let heading = half * (2 * (side * sides / 6) + 1) as f64;
                tilt(&mut scene, (share * 0.05 * half.cos() / 0.15).atan(), heading);
                scene
            })
            .collect();
        for history in on_cpus(&scenes, 240, 240) {
            if share < 1.0 {
                history.below("the motion", length(history.moved(1)), 1e-6);
            } else {
                history.below("0.1 rad over the turn", 0.1 / history.turned(1), 1.0);
            }
        }
    }
}

fn arch(blocks: usize, thickness: f64) -> Scene {
    let voussoir = |block: usize| {
        let corner = |[across, along, up]: [f64; 3]| {
            let angle = PI * (block as f64 + 0.5 + along) / blocks as f64;
            let radius = 1.0 + up * thickness;
            [radius * angle.cos(), across, radius * angle.sin()]
        };
        hull(&corners([0.2, 0.5, 0.5]).into_iter().map(corner).collect::<Vec<_>>())
    };
    scene(0.6, [ground()].into_iter().chain((0..blocks).map(voussoir)))
}

#[test]
fn an_arch_stands_just_above_its_least_thickness_and_falls_just_below() {
    for (blocks, least) in [(9, 0.10213), (18, 0.10596)] {
        let histories =
            on_cpus(&[arch(blocks, least * 1.02), arch(blocks, least * 0.98)], 720, 720);
        for pair in histories.chunks(2) {
            let sag = |history: &History| -history.moved(1 + blocks / 2)[2];
            pair[0].below("the sag", sag(&pair[0]).abs(), 1e-5);
            pair[1].below("0.1 m over the sag", 0.1 / sag(&pair[1]).max(0.0), 1.0);
        }
    }
}

/// Tiles whose sides lean, so that none is at right angles to the floor that they make.
#[test]
fn flush_hulls_are_one_floor() {
    let tile = |index: i32| {
        let corner = |[x, y, z]: [f64; 3]| {
            [0.2 * f64::from(index) + x + 0.3 * y + 0.5 * (z - 0.05), y, z - 0.05]
        };
        fixed(hull(&corners([0.1, 0.5, 0.05]).into_iter().map(corner).collect::<Vec<_>>()))
    };
    for own in [as_hull(block([0.05; 3], [0.0, 0.0, 0.05])), ball(0.05, [0.0, 0.0, 0.05])] {
        let scenes = seeded(10, 6, |random| {
            let mut own = turned(own.clone(), [0.0, 0.0, random.angle()]);
            own.velocity = [random.between(-3.0, 3.0), 0.0, 0.0];
            scene(0.0, [own].into_iter().chain((-5..=5).map(tile)))
        });
        for history in on_cpus(&scenes, 72, 72) {
            let (start, end) = (history.samples[0][0].velocity, history.end(0).velocity);
            history.below("the kick", length(sub(end, start)), 1e-4 * length(start));
        }
    }
}

#[test]
fn a_fast_body_is_stopped_by_a_thin_hull_and_not_by_one_that_it_misses() {
    for kind in 0..5 {
        let shot = |aside: f64| {
            seeded(11, 6, |random| {
                let place = [-random.between(1.0, 2.0), 0.0, 0.0];
                let mut own = any_body(kind, random, place);
                own.velocity = [random.between(20.0, 100.0), 0.0, 0.0];
                let radius = if own.parts.is_empty() { own.shape.bounding_radius() } else { 0.13 };
                let mut wall = turned(fixed(prism(7, 1.0, 0.002)), [0.0, PI / 2.0, 0.0]);
                wall.position[2] = -aside * (1.0 + radius);
                let mut scene = scene(0.3, [wall, own]);
                scene.gravity = [0.0; 3];
                scene
            })
        };
        for history in on_cpus(&shot(0.0), 30, 30) {
            history.below("its place", history.end(1).position[0], 0.0);
        }
        for history in on_cpus(&shot(1.001), 30, 30) {
            assert_eq!(
                history.end(1).velocity,
                history.samples[0][1].velocity,
                "{}",
                history.label
            );
        }
    }
}

#[test]
fn a_body_that_starts_deep_in_a_hull_is_moved_out_and_gains_no_speed() {
    for kind in 0..5 {
        let scenes = seeded(12, 6, |random| {
            let place = random.vector(0.05);
            let own = any_body(kind, random, place);
            let mut scene = scene(0.5, [fixed(rock(random, 30, [0.2; 3])), own]);
            scene.gravity = [0.0; 3];
            scene
        });
        for history in on_cpus(&scenes, 120, 120) {
            history.below("the speed", length(history.end(1).velocity), 1e-6);
            history.below("0.1 m over its distance", 0.1 / length(history.end(1).position), 1.0);
            history.below("the overlap", history.faults.lasting_overlap, 0.02);
        }
    }
}

#[test]
fn rocks_of_any_size_and_shape_come_to_rest_on_the_ground() {
    for (size, points) in [(1e-3, 20), (0.1, 6), (0.1, 60), (10.0, 20)] {
        let scenes = seeded(13, 8, |random| {
            let half_extents = [1.0, random.between(0.3, 1.0), random.between(0.05, 0.4)];
            let mut own =
                turned(rock(random, points, scale(half_extents, size)), random.vector(3.0));
            own.position = [0.0, 0.0, 2.0 * size];
            let mut scene = scene(0.6, [ground(), own]);
            scene.dt *= (size / 0.1).sqrt();
            scene
        });
        for history in on_cpus(&scenes, 960, 960) {
            let end = history.end(1);
            let speed = length(end.velocity) + length(end.spin) * size;
            history.below("the speed", speed, 1e-5 * (G * size).sqrt());
            history.below("the overlap", history.faults.lasting_overlap, 0.0);
        }
    }
}

fn pile(random: &mut Random) -> Scene {
    let falling = |index: usize| -> Body {
        let place =
            [0.15 * (index % 2) as f64, 0.1 * (index % 3) as f64, 0.2 + 0.25 * index as f64];
        any_body(if index.is_multiple_of(2) { 4 } else { index / 2 }, random, place)
    };
    let wall = body(Shape::Plane { normal: [1.0, 0.0, 0.2] }, [-0.2, 0.0, 0.0]);
    scene(0.5, [as_hull(table(1.0)), wall].into_iter().chain((0..10).map(falling)))
}

#[test]
fn worlds_with_different_hulls_share_a_batch_and_keep_their_bits() {
    let scenes = seeded(14, 3, pile);
    assert_eq!(scenes[0].structure(), scenes[1].structure());
    assert_same_bits(&scenes, 240);
}

#[test]
fn the_gpu_says_that_it_takes_no_hull_or_mesh() {
    for (floor, word) in [(as_hull(table(1.0)), "hull"), (sheet(1.0, 1), "mesh")] {
        let scene = scene(0.5, [floor, ball(0.1, [0.0, 0.0, 0.1])]);
        assert!(GpuEngine::new().unsupported(&scene, &Plan::default()).unwrap().contains(word));
    }
}
