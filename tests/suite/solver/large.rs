//! Single worlds of hundreds of bodies: their cores, their materials and their memory.

use stiction::engine::{Chunk, CpuEngine, Engine, Faults, Plan, Samples};
use stiction::scene::{Object, Pair, Scene, Shape, Surface};

use super::piles::tumble;
use super::rig::*;

/// Heaps of mixed shapes that fall side by side, and bounce. Each body has a friction of its own.
fn yard(random: &mut Random, heaps: u32) -> Scene {
    let mut yard = scene(0.5, [ground()]);
    for heap in 0..heaps {
        for (index, mut body) in tumble(random).bodies.into_iter().enumerate().skip(1) {
            body.position = add(body.position, [f64::from(heap), 0.0, 0.0]);
            match index % 7 {
                0 => body.shape = Shape::Sphere { radius: 0.06 },
                1 => body.shape = Shape::Capsule { radius: 0.04, half_length: 0.04 },
                _ => {}
            }
            body.surface = Surface::with_friction(random.between(0.3, 0.9));
            body.surface.restitution = random.between(-0.6, 0.3).max(0.0);
            yard.bodies.push(body);
        }
    }
    yard
}

/// So many sliding boxes in a row, each with a friction of its own.
fn sliders(random: &mut Random, count: u32) -> Scene {
    let mut row = scene(0.5, [ground()]);
    for place in 0..count {
        let mut own = block([0.05, 0.05, 0.02], [0.0, 0.2 * f64::from(place), 0.02]);
        (own.surface, own.velocity) =
            (Surface::with_friction(random.between(0.3, 0.9)), [1.0, 0.0, 0.0]);
        row.bodies.push(own);
    }
    row
}

fn faults_of(scene: Scene, steps: usize) -> Faults {
    let mut simulation = CpuEngine::f32().start(&[scene], &Plan::default()).unwrap();
    simulation.advance(&Chunk::new(steps, &[], &[]), &mut Samples::default()).unwrap();
    simulation.faults().unwrap()[0]
}

#[test]
fn the_islands_of_a_large_world_give_the_same_bits_on_any_number_of_cores() {
    let mut random = Random(65);
    let scenes = [yard(&mut random, 24), yard(&mut random, 24)];
    let on_cores = |engine: &CpuEngine, scenes: &[Scene], cores| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
        format!("{:?}", pool.install(|| run(engine, scenes, 140, 70))[0].samples)
    };
    for widest in [CpuEngine::f32(), CpuEngine::f64()] {
        let alone = on_cores(&widest, &scenes[..1], 1);
        for engine in widest.on_each_instruction_set() {
            assert!(on_cores(&engine, &scenes[..1], 2) == alone, "{engine:?}");
        }
        assert!(on_cores(&widest, &scenes, 5) == alone, "{widest:?}, beside another world");
    }
}

#[test]
fn each_of_many_materials_slides_as_far_as_its_own_friction_or_its_pair_says() {
    let mut row = sliders(&mut Random(66), 100);
    let mut expected =
        Vec::from_iter(row.bodies.iter().map(|own| (0.5 * own.surface.friction).sqrt()));
    for (body, mu) in [(7, 0.9), (50, 0.25), (7, 0.35)] {
        row.pairs.push(Pair::new(Object::Body(body), Object::Body(0), Surface::with_friction(mu)));
        expected[body] = mu;
    }
    // Alone its contacts are contact-major, and among copies world-major.
    for copies in [1, 16] {
        let history = &run(&CpuEngine::f32(), &vec![row.clone(); copies], 120, 120)[0];
        for (body, mu) in expected.iter().enumerate().skip(1) {
            history.near("the way", history.moved(body)[0], 1.0 / (2.0 * mu * G), 1e-4);
        }
    }
}

#[test]
fn memory_grows_with_the_bodies_and_not_with_the_pairs_of_their_materials() {
    let bytes = |count| {
        let scenes = [sliders(&mut Random(67), count)];
        let mut simulation = CpuEngine::f32().start(&scenes, &Plan::default()).unwrap();
        simulation.advance(&Chunk::new(4, &[], &[]), &mut Samples::default()).unwrap();
        simulation.solver_bytes().unwrap() as f64
    };
    let growth = bytes(1000) / bytes(125);
    assert!(growth < 10.0, "8 times the bodies take {growth} times the memory");
}

/// While it tumbles, so large an island is left mostly to the sweeps.
#[test]
fn a_deep_heap_that_is_poured_into_a_bin_sinks_in_by_little() {
    let mut random = Random(68);
    let sides = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
    let walls =
        sides.map(|[x, y]| body(Shape::Plane { normal: [-x, -y, 0.0] }, [0.46 * x, 0.46 * y, 0.0]));
    let poured = (0..300).map(|index: u32| {
        let cell = [index % 5, index / 5 % 5, index / 25].map(f64::from);
        let position = scale(add(cell, [-2.0, -2.0, 0.6]), 0.18);
        let own = if index.is_multiple_of(3) {
            ball(0.055, position)
        } else {
            block([0.05, 0.04, 0.045], position)
        };
        turned(own, random.vector(2.0))
    });
    let faults = faults_of(scene(0.5, walls.into_iter().chain([ground()]).chain(poured)), 300);
    assert!(faults.lasting_overlap < 0.05 && faults.energy_gained < 0.1, "{faults:?}");
}

/// Sweeps alone would keep it swaying, and feed it energy.
#[test]
fn a_tower_of_many_contacts_that_is_struck_from_above_gains_no_energy() {
    let blocks = (0..72).map(|index: u32| {
        let (level, aside) = (index / 3, 0.025 * (f64::from(index % 3) - 1.0));
        let height = 0.015 * (f64::from(level) + 0.5);
        match level % 2 {
            0 => block([0.0375, 0.012, 0.0075], [0.0, aside, height]),
            _ => block([0.012, 0.0375, 0.0075], [aside, 0.0, height]),
        }
    });
    let mut tower =
        scene(0.5, [ground(), block([0.01; 3], [-0.02, 0.0, 0.42])].into_iter().chain(blocks));
    tower.bodies[1].velocity = [0.2, 0.0, 0.0];
    tower.bodies[1..].iter_mut().for_each(|own| own.set_mass(0.02));
    let faults = faults_of(tower, 240);
    // Its weight has 2.5 J.
    assert!(faults.lasting_overlap < 0.02 && faults.energy_gained < 0.025, "{faults:?}");
}
