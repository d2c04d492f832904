//! Structures whose contacts form loops, heavy bodies on thin ones, and islands.

use stiction::engine::{Chunk, Plan, Probe, Samples};
use stiction::scene::{Body, Combine, Scene, Surface};

use super::piles::heap;
use super::rig::*;

fn weighing(mut body: Body, mass: f64) -> Body {
    body.set_mass(mass);
    body
}

/// Four legs of 0.1 kg under a slab, which is the last body.
fn slab_on_legs(random: &mut Random, mass: f64) -> Scene {
    let leg = |at: u32| {
        let [x, y] = [at % 2, at / 2].map(|side| 2.0 * f64::from(side) - 1.0);
        weighing(block([0.03, 0.03, 0.1], [0.3 * x, 0.2 * y, 0.1]), 0.1)
    };
    let [x, y, _] = random.vector(0.05);
    let slab = weighing(block([0.45, 0.35, 0.02], [x, y, 0.22]), mass);
    let mut scene = scene(0.5, [ground()].into_iter().chain((0..4).map(leg)).chain([slab]));
    scene.dt = 1.0 / 60.0;
    scene
}

#[test]
fn a_slab_of_any_weight_stands_on_light_legs_from_a_cold_start() {
    let mut masses = [1.0, 1e2, 1e4, 1e5].into_iter();
    for history in sweep(1, 4, 60, 10, |random| slab_on_legs(random, masses.next().unwrap())) {
        history.below("the slab's motion", length(history.moved(5)), 1e-5);
        let weight = G * (history.scene.bodies[5].mass + 0.4);
        history.near("the floor's load", -history.end(0).normal_force[2], weight, 1e-4 * weight);
    }
}

#[test]
fn the_legs_stand_still_while_a_ball_rolls_over_the_slab() {
    for history in sweep(2, 2, 30, 10, |random| {
        let mut scene = slab_on_legs(random, 100.0);
        let mut rolling = weighing(ball(0.05, [-0.25, 0.0, 0.29]), 20.0);
        (rolling.velocity, rolling.spin) = ([1.0, 0.0, 0.0], [0.0, 20.0, 0.0]);
        scene.bodies.push(rolling);
        scene
    }) {
        // Newton's method may stop at 10⁻⁵ of the ball's speed, at each of the contacts in turn.
        history.below("the slab's motion", length(history.moved(5)), 1e-4);
        history.near("the ball's way", history.moved(6)[0], 0.5, 1e-4);
    }
}

/// Two cards that lean on each other at θ to the floor need μ ≥ 1/(2·tan θ) at their feet.
#[test]
fn leaning_cards_stand_above_their_friction_limit_and_fall_below_it() {
    let mut margins = [1.03, 0.97].into_iter().cycle();
    let histories = sweep(3, 4, 60, 60, |random| {
        let (lean, half, thin) = (random.between(0.25, 0.5), 0.045, 1.5e-4);
        let (sine, cosine) = libm::sincos(lean);
        let card = |side: f64| {
            let place = [side * (half * sine + thin * cosine), 0.0, half * cosine + thin * sine];
            turned(block([thin, 0.03, half], place), [0.0, -side * lean, 0.0])
        };
        let mu = margins.next().unwrap() * libm::tan(lean) / 2.0;
        let mut scene = scene(1.0, [ground(), card(-1.0), card(1.0)]);
        (scene.bodies[0].surface, scene.combine) = (Surface::with_friction(mu), Combine::Min);
        scene.dt = 1.0 / 60.0;
        scene
    });
    for (index, history) in histories.iter().enumerate() {
        let sag = -history.moved(1)[2];
        assert!(if index % 2 == 0 { sag < 1e-6 } else { sag > 1e-3 }, "{}: {sag}", history.label);
    }
}

#[test]
fn a_block_slides_on_a_thin_sheet_and_never_sinks_through_it() {
    for history in sweep(4, 3, 120, 5, |random| {
        let half = 10f64.powf(random.between(-4.5, -3.5));
        let mut slider = weighing(block([0.04, 0.04, 0.02], [-0.1, 0.0, 2.0 * half + 0.02]), 2.0);
        slider.velocity = [0.7, 0.0, 0.0];
        let mut scene = scene(0.9, [ground(), block([0.2, 0.1, half], [0.0, 0.0, half]), slider]);
        scene.combine = Combine::Min;
        scene.bodies[2].surface.friction = 0.25;
        scene.bodies[2].surface.kinetic_friction = 0.25;
        scene
    }) {
        history.near("the stop distance", history.moved(2)[0], 0.49 / (0.5 * G), 1e-4);
        let half = history.scene.bodies[1].position[2];
        for sample in &history.samples {
            let sunk = history.samples[0][2].position[2] - sample[2].position[2];
            history.below("the sinking", sunk, 0.02 * half);
        }
    }
}

/// Rolling friction of the length b slows a ball of radius r at 5/7·g·b/r.
#[test]
fn a_heavy_ball_on_a_light_plate_rolls_to_a_stop_where_it_would_on_the_ground() {
    let (radius, arm, speed) = (0.05, 0.002, 0.2);
    for history in sweep(8, 3, 240, 240, |random| {
        let plate = weighing(block([0.15, 0.15, 0.01], [0.0, 0.0, 0.01]), 0.01);
        let mass = 10f64.powf(random.between(0.0, 2.0));
        let mut rolling = weighing(ball(radius, [0.0, 0.0, 0.02 + radius]), mass);
        rolling.velocity = level(random.angle(), speed);
        rolling.spin = cross([0.0, 0.0, 1.0 / radius], rolling.velocity);
        let mut scene = scene(0.5, [ground(), plate, rolling]);
        surfaces(&mut scene, |surface| surface.rolling_friction = arm);
        scene
    }) {
        let way = speed * speed / (2.0 * 5.0 / 7.0 * G * arm / radius);
        history.near("the way", length(history.moved(2)), way, 1e-3 * way);
        history.below("the speed", length(history.end(2).velocity), 1e-5);
    }
}

#[test]
fn distant_bodies_change_no_bit_of_a_heap() {
    let alone = heap(&mut Random(5), 6);
    let mut crowded = alone.clone();
    for mut body in slab_on_legs(&mut Random(6), 1e4).bodies.into_iter().skip(1) {
        body.position[0] += 20.0;
        crowded.bodies.push(body);
    }
    let mut bouncing = ball(0.05, [-20.0, 0.0, 0.3]);
    bouncing.surface.restitution = 0.9;
    crowded.bodies.push(bouncing);
    crowded.bodies[0].surface.restitution = 0.3;
    let mut alone = alone;
    alone.bodies[0] = crowded.bodies[0].clone();
    for engine in engines() {
        let [one, other] =
            [&alone, &crowded].map(|own| run(engine.as_ref(), std::slice::from_ref(own), 240, 240));
        for body in 1..alone.bodies.len() {
            assert_eq!(one[0].end(body), other[0].end(body), "{}", one[0].label);
        }
    }
}

#[test]
fn the_residual_shows_what_sweeps_alone_leave_unsolved() {
    for engine in engines() {
        let [direct, swept] = [true, false].map(|direct| {
            let mut scene = slab_on_legs(&mut Random(7), 100.0);
            scene.settings.direct = direct;
            let (mut plan, mut samples) = (Plan::default(), Samples::default());
            plan.probes.push(Probe::Residual);
            let mut simulation = engine.start(&[scene], &plan).unwrap();
            simulation.advance(&Chunk::new(1, &plan.probes, &[1]), &mut samples).unwrap();
            samples.get(0, 0, 0)
        });
        // Sweeps hardly slow the slab, which a step of gravity gives G/60.
        assert!(swept > 0.1 * G / 60.0, "{}: {swept}", engine.name());
        assert!(direct < 1e-3 * G / 60.0, "{}: {direct}", engine.name());
    }
}
