//! A world's result depends on that world alone.

use std::hash::Hasher;

use fnv::FnvHasher;
use stiction::engine::{Chunk, CpuEngine, Plan, Probe, Samples, WorldStatus};
use stiction::scene::{Cone, Load, Scene, Shape, Spring, SpringEnd, Target};

use super::piles::{heap, stack, tumble};
use super::rig::*;

/// Busy worlds that differ in everything that a batch allows.
fn busy(count: usize, point_friction: bool) -> Vec<Scene> {
    let mut random = Random(60);
    let make = |_| {
        let mut scene = heap(&mut random, 5);
        let mut can = body(Shape::Cylinder { radius: 0.06, half_length: 0.05 }, [-0.15, 0.0, 0.3]);
        can.orientation = random.orientation();
        scene.bodies.push(can);
        vary(scene, &mut random, point_friction)
    };
    (0..count).map(make).collect()
}

/// 27 bodies of every shape that fall on a turning belt, beside a wall.
fn crowded(random: &mut Random, point_friction: bool) -> Scene {
    let mut scene = tumble(random);
    for at in [5, 9, 14, 20] {
        scene.bodies[at].shape = Shape::Sphere { radius: 0.06 };
    }
    scene.bodies[7].shape = Shape::Capsule { radius: 0.04, half_length: 0.04 };
    scene.bodies[12].shape = Shape::Cylinder { radius: 0.05, half_length: 0.05 };
    let mass = scene.bodies[22].mass * random.between(0.6, 4.0);
    scene.bodies[22].set_mass(mass);
    scene.bodies[0] = table(2.0);
    scene.bodies[0].surface_velocity = level(random.angle(), 0.1);
    scene.bodies[0].spin = [0.0, 0.0, 0.2];
    scene.bodies.push(body(Shape::Plane { normal: [1.0, 0.0, 0.0] }, [-0.1, 0.0, 0.0]));
    scene.settings.compliance =
        if point_friction { random.between(-1e-6, 1e-6).max(0.0) } else { 0.0 };
    vary(scene, random, point_friction)
}

fn vary(mut scene: Scene, random: &mut Random, point_friction: bool) -> Scene {
    for body in &mut scene.bodies {
        let mut maybe = |most: f64| random.between(-most, most).max(0.0);
        body.surface.friction = maybe(0.5) + maybe(0.5);
        body.surface.kinetic_friction = body.surface.friction * (1.0 - maybe(0.5));
        (body.surface.restitution, body.surface.rolling_friction, body.surface.spin_friction) =
            (maybe(0.5), maybe(0.002), maybe(0.002));
    }
    scene.loads.push(Load::new(Target::Body(1), random.vector(3.0)));
    scene.springs.push(Spring::new(Target::Body(2), SpringEnd::Body(3), random.between(0.0, 20.0)));
    scene.dt = random.between(0.003, 0.005);
    scene.settings.warm_start = random.between(0.0, 1.0) < 0.7;
    scene.settings.anchor_beta = if point_friction { 0.0 } else { random.between(0.05, 0.5) };
    scene.settings.cone = if point_friction { Cone::Inscribed } else { Cone::Circle };
    scene
}

/// `Debug` prints enough digits to tell any two numbers apart, zeros of either sign too.
fn bits(history: &History) -> String {
    format!("{:?}", history.samples)
}

/// The hashes hold on every machine. They change only when the method does, and then every user's
/// snapshots change too.
#[test]
fn the_bits_of_a_run_are_pinned() {
    let mut random = Random(64);
    let mut hashes = Vec::new();
    for point_friction in [false, true] {
        let mut locked = busy(3, point_friction);
        for scene in &mut locked {
            scene.bodies[1].locked = [false, true, false, true, false, true];
            scene.settings.substeps = 2;
        }
        let crowded = (0..3).map(|_| crowded(&mut random, point_friction)).collect();
        let stacks =
            (0..3).map(|_| vary(stack(&mut random), &mut random, point_friction)).collect();
        let batches = [busy(19, point_friction), locked, crowded, stacks];
        for engine in [CpuEngine::f32(), CpuEngine::f64()] {
            let mut hash = FnvHasher::default();
            for history in batches.iter().flat_map(|scenes| run(&engine, scenes, 240, 60)) {
                hash.write(bits(&history).as_bytes());
            }
            hashes.push(format!("{:016x}", hash.finish()));
        }
    }
    assert_eq!(
        hashes,
        ["4ad96758191406c4", "f6e91cffa8c48026", "75535294f8a62b30", "fe43d124e290cc75"]
    );
}

#[test]
fn the_bits_are_the_same_for_any_lane_width_thread_count_and_place_in_the_batch() {
    for point_friction in [false, true] {
        let scenes = busy(19, point_friction);
        let reversed: Vec<_> = scenes.iter().rev().cloned().collect();
        for engine in [CpuEngine::f32(), CpuEngine::f64()] {
            let alone: Vec<_> =
                scenes.chunks(1).map(|scene| bits(&run(&engine, scene, 240, 60)[0])).collect();
            for (threads, engine) in [1, 3, 2].into_iter().zip(engine.on_each_instruction_set()) {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let (forward, backward) = pool
                    .install(|| (run(&engine, &scenes, 240, 60), run(&engine, &reversed, 240, 60)));
                for (world, expected) in alone.iter().enumerate() {
                    assert!(bits(&forward[world]) == *expected, "{engine:?}, world {world}");
                    assert!(
                        bits(&backward[18 - world]) == *expected,
                        "{engine:?}, world {world}, reversed"
                    );
                }
            }
        }
    }
}

/// Sixteen copies of a world fill any register, so their lanes are world-major. Alone, or beside
/// others that touch elsewhere, a world's lanes are contact-major.
#[test]
fn the_bits_are_the_same_whether_lanes_hold_worlds_or_contacts() {
    let mut random = Random(63);
    for point_friction in [false, true] {
        let scenes: Vec<_> = (0..3).map(|_| crowded(&mut random, point_friction)).collect();
        for engine in [CpuEngine::f32(), CpuEngine::f64()] {
            let copies = |scene: &Scene| run(&engine, &vec![scene.clone(); 16], 160, 40);
            let world_major: Vec<_> = scenes.iter().map(|scene| bits(&copies(scene)[0])).collect();
            for engine in engine.on_each_instruction_set() {
                assert!(
                    bits(&run(&engine, &scenes[..1], 160, 40)[0]) == world_major[0],
                    "{engine:?}"
                );
                for (world, history) in run(&engine, &scenes, 160, 40).iter().enumerate() {
                    assert!(bits(history) == world_major[world], "{engine:?}, world {world}");
                }
            }
        }
    }
}

#[test]
fn on_the_gpu_too_a_world_does_not_depend_on_its_neighbours() {
    let Some(gpu) = gpu() else { return };
    let scenes = busy(11, false);
    let together = run(&gpu, &scenes, 120, 60);
    for world in [0, 10] {
        assert!(
            bits(&run(&gpu, &scenes[world..=world], 120, 60)[0]) == bits(&together[world]),
            "world {world}"
        );
    }
}

/// Runs both twins freely for two seconds. Nothing in these scenes amplifies a rounding error, so
/// they must stay together: within 100 ulps of the scene's size and of the way that a body has come,
/// and likewise for its speed.
fn stay_together(seed: u64, make: impl Fn(&mut Random) -> Scene) {
    let Some(gpu) = gpu() else { return };
    let (mut random, ulps) = (Random(seed), 100.0 * f64::from(f32::EPSILON));
    let scenes: Vec<_> = (0..8).map(|_| make(&mut random)).collect();
    let twins = run(&gpu, &scenes, 480, 8);
    for (ours, twin) in run(&CpuEngine::f32(), &scenes, 480, 8).iter().zip(&twins) {
        for (expected, found) in ours.samples.iter().zip(&twin.samples) {
            for (body, (expected, found)) in expected.iter().zip(found).enumerate() {
                let size = 1.0 + length(ours.moved(body));
                let apart = |of: fn(&State) -> [f64; 3]| length(sub(of(expected), of(found)));
                twin.below("the distance", apart(|own| own.position), ulps * size);
                // A ball of 0.1 m turns by ten radians in each metre.
                let [_, turn @ ..] = compose(expected.orientation, inverse(found.orientation));
                twin.below("the angle", 2.0 * length(turn), 10.0 * ulps * size);
                let speed = apart(|own| own.velocity) + 0.1 * apart(|own| own.spin);
                twin.below("the difference in speed", speed, 10.0 * ulps * size);
            }
        }
    }
}

#[test]
fn the_gpu_and_the_cpu_stay_together_in_a_stack() {
    stay_together(66, stack);
}

#[test]
fn the_gpu_and_the_cpu_stay_together_on_slopes_that_hold_and_that_do_not() {
    for anchor_beta in [0.2, 0.0] {
        stay_together(67, |random| {
            let mut scene = resting_box(random, 0.5, ground());
            let steep = random.between(0.0, 1.0) < 0.5;
            tilt(&mut scene, if steep { 0.6 } else { 0.3 }, random.angle());
            scene.settings.anchor_beta = anchor_beta;
            scene
        });
    }
}

#[test]
fn the_gpu_and_the_cpu_stay_together_as_a_ball_skids_and_rolls() {
    stay_together(68, |random| {
        let mut scene = scene(random.between(0.2, 0.8), [ground(), ball(0.1, [0.0, 0.0, 0.1])]);
        scene.bodies[1].velocity = level(random.angle(), 2.0);
        surfaces(&mut scene, |surface| surface.rolling_friction = 0.002);
        scene
    });
}

#[test]
fn the_gpu_and_the_cpu_stay_together_in_a_grasp() {
    stay_together(69, |random| {
        let pad = |x| {
            let mut pad = block([0.01, 0.05, 0.05], [x, 0.0, 0.0]);
            pad.locked = [false, true, true, true, true, true];
            pad
        };
        let mut scene = scene(0.8, [block([0.03; 3], [0.0; 3]), pad(-0.04), pad(0.04)]);
        let grip = scene.bodies[0].mass * G * random.between(1.0, 3.0);
        let squeeze = |(pad, force)| Load::new(Target::Body(pad), [force, 0.0, 0.0]);
        scene.loads.extend([(1, grip), (2, -grip)].map(squeeze));
        scene
    });
}

#[test]
fn ten_kilometres_from_the_origin_nothing_changes() {
    let mut random = Random(61);
    let mut scenes = Vec::new();
    for _ in 0..8 {
        let mut scene = resting_box(&mut random, 0.5, ground());
        scene.bodies[1].velocity = level(random.angle(), 2.0);
        tilt(&mut scene, 0.3, random.angle());
        let mut far = scene.clone();
        let along = rotate(scene.bodies[0].orientation, level(random.angle(), 1e4));
        far.bodies[1].position = add(far.bodies[1].position, along);
        scenes.extend([scene, far]);
    }
    for engine in engines() {
        for pair in run(engine.as_ref(), &scenes, 240, 240).chunks(2) {
            pair[1].below("the difference", length(sub(pair[0].moved(1), pair[1].moved(1))), 1e-6);
        }
    }
}

#[test]
fn a_world_that_diverges_fails_alone() {
    let scenes = [1e12, 100.0].map(|stiffness| {
        let mut scene = scene(0.5, [ground(), block([0.1; 3], [0.0, 0.0, 0.1])]);
        let mut spring = Spring::new(Target::Body(1), SpringEnd::Point([1.0, 0.0, 0.1]), stiffness);
        spring.length = Some(0.0);
        scene.springs.push(spring);
        scene
    });
    for engine in engines() {
        let histories = attempt(engine.as_ref(), &scenes, 240, 240);
        assert!(
            matches!(&histories[0].status, WorldStatus::Failed(why) if why.contains("diverged")),
            "{}",
            histories[0].label
        );
        assert!(bits(&histories[1]) == bits(&run(engine.as_ref(), &scenes[1..], 240, 240)[0]));
    }
}

#[test]
fn a_batch_that_a_program_built_wrongly_is_refused() {
    let good = scene(0.5, [ground(), ball(0.1, [0.0, 0.0, 0.1])]);
    let mut dangling = good.clone();
    dangling.loads.push(Load::new(Target::Body(2), [1.0; 3]));
    for engine in engines() {
        for scenes in [vec![], vec![dangling.clone()], vec![good.clone(), scene(0.5, [ground()])]] {
            assert!(engine.start(&scenes, &Plan::default()).is_err());
        }
        let mut simulation = engine.start(std::slice::from_ref(&good), &Plan::default()).unwrap();
        for (probe, after) in [(Probe::Position(2), 1), (Probe::Position(1), 2)] {
            assert!(
                simulation
                    .advance(&Chunk::new(1, &[probe], &[after]), &mut Samples::default())
                    .is_err()
            );
        }
    }
}
