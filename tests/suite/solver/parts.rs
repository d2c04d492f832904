//! Bodies of several parts in motion.

use std::f64::consts::{PI, TAU};

use stiction::engine::CpuEngine;
use stiction::scene::{Body, Load, Object, Pair, Scene, Surface, Target};

use super::assembly::*;
use super::rig::*;

/// A string that leaves the hub's underside at θ to the floor gives a = F·(cos θ − r/R) / (m + I/R²).
#[test]
fn a_spool_has_the_textbook_acceleration() {
    let (flange, hub) = (0.05, 0.02);
    for history in sweep(110, 6, 240, 240, |random| {
        let disk = |radius, half, y| lying(cylinder(radius, half, [0.0, y, flange]));
        let spool = assembled([
            disk(flange, 0.002, -0.03),
            disk(flange, 0.002, 0.03),
            disk(hub, 0.028, 0.0),
        ]);
        let (pull, (sine, cosine)) = (0.2 * spool.mass * G, libm::sincos(random.between(0.0, 1.6)));
        let mut load = Load::new(Target::Body(1), [pull * cosine, 0.0, pull * sine]);
        load.torque[1] = -pull * hub;
        let mut scene = scene_of_parts(0.8, [ground(), spool]);
        scene.loads.push(load);
        scene
    }) {
        let (spool, load) = (&history.scene.bodies[1], &history.scene.loads[0]);
        let mass = spool.mass + spool.inertia[1] / (flange * flange);
        let expected = (load.force[0] + load.torque[1] / flange) / mass;
        history.near("the speed", history.end(1).velocity[0], expected, 1e-4 * expected.abs());
        history.near("the way", history.moved(1)[0], expected / 2.0, 1e-4 * expected.abs());
    }
}

/// Angular momentum about the new foot is kept, so the hub keeps cos 2α of its speed.
#[test]
fn a_rimless_wheel_keeps_a_share_of_its_speed_at_each_spoke() {
    for spokes in [8, 12] {
        let (between, (leg, toe)) = (TAU / f64::from(spokes), (0.3, 5e-4));
        for history in sweep(111, 2, 480, 1, |random| {
            let end = |at: u32| {
                let (sine, cosine) = libm::sincos(between * f64::from(at));
                ball(toe, [leg * sine, 0.0, leg + toe - leg * cosine])
            };
            let mut wheel = assembled((0..spokes).map(end));
            (wheel.mass, wheel.inertia) = (1.0, [1e-5; 3]);
            wheel.locked = [false, true, false, true, false, true];
            let spin = random.between(2.5, 3.5);
            (wheel.velocity[0], wheel.spin[1]) = (spin * (leg + toe), spin);
            let mut scene = scene_of_parts(2.0, [ground(), wheel]);
            scene.dt = 1e-3;
            scene
        }) {
            // At the two strides' highest points, less the fall to where the foot strikes.
            let landed = G * (leg * libm::cos(between / 2.0) + toe);
            let [before, after] = [0, 480].map(|sample| history.energy(sample) - landed);
            let first_after = history.samples.iter().position(|all| all[1].velocity[2] > 0.01);
            let after = first_after.map_or(after, |at| history.energy(at + 10) - landed);
            let kept = libm::cos(between);
            history.near("the share", (after / before).sqrt(), kept, 0.01 * kept);
        }
    }
}

#[test]
fn a_tippe_top_stands_up_on_its_stem() {
    for history in sweep(112, 2, 7000, 100, |random| {
        let (radius, stem) = (0.025, 0.005);
        let mut top =
            assembled([ball(radius, [0.0, 0.0, radius]), ball(stem, [0.0, 0.0, 2.0 * radius])]);
        let lowered = top.position[2] - 0.8 * radius;
        top.position[2] -= lowered;
        top.parts.iter_mut().for_each(|part| part.position[2] += lowered);
        (top.mass, top.inertia) = (0.02, [0.4 * 0.02 * radius * radius; 3]);
        top.spin = add(level(random.angle(), 10.0), [0.0, 0.0, 200.0]);
        let mut scene = scene_of_parts(0.3, [ground(), top]);
        scene.dt = 5e-4;
        scene
    }) {
        // It goes on nodding, as a stem that rolls loses no energy. Its ball would touch at 0.029.
        for all in &history.samples[60..] {
            history.near("the height", all[1].position[2], 0.0335, 0.0016);
        }
        history.below("the energy", history.energy(70), history.energy(0));
    }
}

/// The same motion, as `(whole, split)`.
fn both_ways(
    seed: u64,
    steps: usize,
    cut: usize,
    make: impl Fn(&mut Random) -> Scene,
) -> Vec<(History, History)> {
    let with = |parts: bool| {
        sweep(seed, 8, steps, 12, |random| {
            let (mut scene, share) = (make(random), random.between(-0.3, 0.3));
            if parts {
                scene.bodies[cut] = split(scene.bodies[cut].clone(), share);
            }
            scene
        })
    };
    with(false).into_iter().zip(with(true)).collect()
}

fn apart((whole, split): &(History, History), body: usize) -> f64 {
    let pairs = whole.samples.iter().zip(&split.samples);
    pairs
        .map(|(one, other)| length(sub(one[body].position, other[body].position)))
        .fold(0.0, f64::max)
}

#[test]
fn a_box_of_two_parts_slides_and_lands_as_the_whole_box_does() {
    for pair in both_ways(113, 120, 1, |random| {
        let mut slider =
            turned(block([0.2, 0.1, 0.03], [0.0, 0.0, 0.03]), [0.0, 0.0, random.angle()]);
        slider.position[2] += random.between(-0.1, 0.1).max(0.0);
        slider.velocity = level(random.angle(), 1.5);
        scene(0.4, [table(2.0), slider])
    }) {
        pair.1.below("the distance from the whole box", apart(&pair, 1), 1e-4);
    }
}

#[test]
fn bodies_slide_and_land_across_the_seam_of_a_tray_that_is_fixed_or_that_tilts() {
    for (kind, free) in [(0, false), (1, false), (0, true), (1, true), (2, true)] {
        for pair in both_ways(114, 60, 0, |random| {
            let mut tray = block([0.6, 0.3, 0.02], [0.0, 0.0, -0.02]);
            (tray.fixed, tray.locked, tray.mass) =
                (!free, [true, true, true, true, false, true], 1e3);
            (tray.inertia, tray.spin[1]) = ([1e3; 3], if free { -0.3 } else { 0.0 });
            let mut rider = foot(kind, 0.03, [-0.25, 0.0, random.between(-0.05, 0.1).max(0.0)]);
            if kind == 2 {
                rider = lying(rider);
            }
            rider.velocity[0] = random.between(1.5, 2.5);
            scene(0.1, [tray, rider])
        }) {
            pair.1.below(&format!("the deflection of kind {kind}"), apart(&pair, 1), 2e-4);
        }
    }
}

#[test]
fn a_plank_of_two_parts_slides_over_fixed_rollers_untouched() {
    for pair in both_ways(115, 60, 0, |random| {
        let mut plank =
            block([0.6, 0.1, 0.02], [0.0, 0.0, 0.02 + random.between(-0.02, 0.05).max(0.0)]);
        plank.velocity[0] = random.between(1.0, 1.5);
        let roller = |x: f64| fixed(lying(cylinder(0.03, 0.2, [x, 0.0, -0.03])));
        scene(0.05, [plank, roller(-0.1), roller(0.15), roller(0.5)])
    }) {
        pair.1.below("the deflection", apart(&pair, 0), 1e-4);
    }
}

fn dumbbell(half: f64, radius: f64) -> Body {
    assembled([ball(radius, [-half, 0.0, 0.0]), ball(radius, [half, 0.0, 0.0])])
}

/// On its tangent, the ball at the end would go through the floor.
#[test]
fn a_whirling_dumbbell_that_clears_the_floor_is_not_touched() {
    for floor in [ground(), table(1.0)] {
        for history in sweep(116, 8, 60, 60, |random| {
            let mut whirling = turned(dumbbell(0.2, 0.02), [0.0, random.angle(), 0.0]);
            (whirling.position[2], whirling.spin[1]) = (0.221, random.between(30.0, 90.0));
            let mut scene = scene_of_parts(0.5, [floor.clone(), whirling]);
            scene.gravity = [0.0; 3];
            scene
        }) {
            history.below("the speed", length(history.end(1).velocity), 0.0);
        }
    }
}

#[test]
fn an_elastic_dumbbell_keeps_its_energy_as_it_bounces() {
    for history in sweep(117, 8, 720, 24, |random| {
        let mut falling = turned(dumbbell(0.1, 0.03), [0.0, random.between(0.3, PI - 0.3), 0.0]);
        (falling.position[2], falling.spin) = (0.6, random.vector(4.0));
        let mut scene = scene_of_parts(0.0, [ground(), falling]);
        scene.bodies[0].surface.restitution = 1.0;
        scene
    }) {
        history.near("the energy", history.energy(30), history.energy(0), 0.02 * history.energy(0));
    }
}

#[test]
fn a_pair_that_does_not_collide_falls_through_and_lands_on_the_rest() {
    for parts in [false, true] {
        for history in sweep(118, 2, 240, 240, |random| {
            let falling = block([0.1; 3], [random.between(-0.1, 0.1), 0.0, 0.35]);
            let lower = block([0.3, 0.3, 0.1], [0.0, 0.0, 0.1]);
            let mut scene =
                scene(0.5, [ground(), if parts { split(lower, 0.0) } else { lower }, falling]);
            let mut pair = Pair::new(Object::Body(2), Object::Body(1), Surface::default());
            pair.collide = false;
            scene.pairs.push(pair);
            scene
        }) {
            history.near("the height", history.end(2).position[2], 0.1, 1e-5);
            history.below("the other's motion", length(history.moved(1)), 1e-7);
        }
    }
}

/// Five bodies of three parts and a plain one, which fall into a turning bin of parts.
fn jumble(random: &mut Random) -> Scene {
    let wall = |at: u32| {
        let angle = TAU * f64::from(at) / 4.0;
        turned(block([0.05, 0.5, 0.5], add(level(angle, 0.4), [0.0, 0.0, 0.5])), [0.0, 0.0, angle])
    };
    let mut bin = fixed(assembled((0..4).map(wall).chain([table(0.5)])));
    bin.spin[2] = random.between(-1.0, 1.0).max(0.0);
    let mut bodies = vec![bin, ball(0.05, [0.25, 0.25, 0.1])];
    for at in 0..5_usize {
        let piece =
            |kind| turned(body(shape(at + kind, random), random.vector(0.06)), random.vector(3.0));
        let mut own = assembled((0..3).map(piece));
        (own.position, own.spin) = ([0.0, 0.0, 0.3 + 0.55 * at as f64], random.vector(3.0));
        own.parts[0].surface.restitution = 0.3;
        bodies.push(own);
    }
    let mut scene = Scene::default();
    scene.bodies = bodies;
    scene
}

#[test]
fn a_jumble_of_parts_gains_no_energy_and_keeps_no_overlap() {
    for history in sweep(119, 3, 360, 360, jumble) {
        history.below("the gain", history.faults.energy_gained, 1e-3 * history.energy(0));
        history.below("the overlap", history.faults.lasting_overlap, 0.02);
        for body in 1..7 {
            history.below("the depth", -history.end(body).position[2], -0.02);
        }
    }
}

/// Sixteen copies of a world are world-major, and worlds that differ are contact-major.
#[test]
fn parts_have_the_same_bits_in_either_layout_for_any_width_and_place() {
    let mut random = Random(120);
    let scenes: Vec<_> = (0..3).map(|_| jumble(&mut random)).collect();
    let bits = |history: &History| format!("{:?}", history.samples);
    for engine in [CpuEngine::f32(), CpuEngine::f64()] {
        let copies = |scene: &Scene| bits(&run(&engine, &vec![scene.clone(); 16], 200, 50)[9]);
        let world_major: Vec<_> = scenes.iter().map(copies).collect();
        for engine in engine.on_each_instruction_set() {
            assert!(bits(&run(&engine, &scenes[2..], 200, 50)[0]) == world_major[2], "{engine:?}");
            for (world, history) in run(&engine, &scenes, 200, 50).iter().enumerate() {
                assert!(bits(history) == world_major[world], "{engine:?}, world {world}");
            }
        }
    }
}
