//! Positions of second order, and Euler's rule beside them.

use stiction::engine::{Channel, Chunk, Plan, Probe, Samples};
use stiction::scene::{Action, Event, Load, Positions, Spring, SpringEnd, Target};

use super::rig::*;

#[test]
fn a_thrown_body_is_exact_and_under_eulers_rule_falls_half_a_step_early() {
    for (positions, early) in [(Positions::SecondOrder, 0.0), (Positions::Euler, DT)] {
        for history in sweep(1, 4, 240, 60, |random| {
            let mut thrown = block([0.1, 0.2, 0.3], [0.0; 3]);
            (thrown.velocity, thrown.spin) = (random.vector(5.0), random.vector(5.0));
            let mut scene = scene(0.5, [thrown]);
            scene.settings.positions = positions;
            scene
        }) {
            for (quarter, sample) in history.samples.iter().enumerate() {
                let time = quarter as f64 / 4.0;
                let fall = [0.0, 0.0, G * time * (time + early) / 2.0];
                let expected = sub(scale(history.scene.bodies[0].velocity, time), fall);
                history.below("the error", length(sub(sample[0].position, expected)), 2e-6);
            }
        }
    }
}

#[test]
fn a_box_that_is_launched_or_kicked_stops_where_it_should() {
    for kick_step in [None, Some(0), Some(17)] {
        for history in sweep(2, 4, 240, 240, |random| {
            let mut scene = resting_box(random, 0.5, ground());
            let velocity = level(random.angle(), 3.0);
            match kick_step {
                None => scene.bodies[1].velocity = velocity,
                Some(step) => {
                    let linear = scale(velocity, scene.bodies[1].mass);
                    let action = Action::Impulse { linear, point: [0.0; 3], angular: [0.0; 3] };
                    scene.events.push(Event::new(step, Target::Body(1), action));
                }
            }
            scene
        }) {
            // The last step is taken whole, which adds at most μ·g·dt²/8.
            history.near(
                "the distance",
                length(history.moved(1)),
                9.0 / G,
                G * DT * DT / 16.0 + 2e-6,
            );
        }
    }
}

#[test]
fn a_body_that_starts_toward_a_near_wall_does_not_enter_it() {
    for history in sweep(3, 16, 4, 1, |random| {
        let mut falling = block([0.05; 3], [0.0, 0.0, 0.05 + random.between(0.0, 8.0 * DT)]);
        falling.velocity = [0.0, 0.0, -4.0];
        scene(0.5, [ground(), falling])
    }) {
        history.near("its height", history.end(1).position[2], 0.05, 1e-6);
        for sample in &history.samples {
            history.below("its depth", 0.05 - sample[1].position[2], 1e-6);
        }
    }
}

#[test]
fn halving_the_step_quarters_the_error_of_a_spring() {
    for engine in engines() {
        let [coarse, fine] = [60, 120].map(|steps: u32| {
            let mut scene = scene(0.0, [ball(0.1, [1.2, 0.0, 0.0])]);
            (scene.gravity, scene.dt) = ([0.0; 3], 1.0 / f64::from(steps));
            let stiffness = 100.0 * scene.bodies[0].mass;
            scene.springs.push(Spring::new(Target::Body(0), SpringEnd::Point([0.0; 3]), stiffness));
            scene.springs[0].length = Some(1.0);
            let history = &run(engine.as_ref(), &[scene], steps as usize, steps as usize)[0];
            history.end(0).position[0] - 1.0 - 0.2 * libm::cos(10.0)
        });
        assert!((coarse / fine - 4.0).abs() < 0.2, "{}: {coarse} and {fine}", engine.name());
    }
}

#[test]
fn a_force_that_grows_is_of_second_order_and_one_that_jumps_stays_sharp() {
    let ramp: fn(f64) -> f64 = |time| time;
    let pulse: fn(f64) -> f64 = |time| f64::from(time > 0.249 && time < 0.499);
    for (force, expected) in [(ramp, 0.5), (pulse, 0.25)] {
        for engine in engines() {
            let mut scene = scene(0.0, [ball(0.1, [0.0; 3])]);
            scene.bodies[0].set_mass(1.0);
            scene.loads.push(Load::new(Target::Body(0), [0.0; 3]));
            let (mut plan, mut samples) = (Plan::default(), Samples::default());
            plan.channels.push(Channel::Force(0));
            plan.probes.push(Probe::Velocity(0));
            let knots: Vec<_> =
                (0..=240).flat_map(|at| [force(f64::from(at) * DT), 0.0, 0.0]).collect();
            let mut chunk = Chunk::new(240, &plan.probes, &[240]);
            chunk.drives = &knots;
            engine.start(&[scene], &plan).unwrap().advance(&chunk, &mut samples).unwrap();
            let error = samples.get(0, 0, 0) - expected;
            assert!(error.abs() < DT * DT, "{}: {error}", engine.name());
        }
    }
}

/// Housner's block keeps 1 − 1.5·sin²α of its spin at an impact, wherever in a step that falls.
#[test]
fn a_rocking_block_swings_back_as_far_as_housner_says() {
    let slender = libm::atan(0.2);
    let histories = sweep(4, 12, 140, 1, |random| {
        let tilt = slender * random.between(0.45, 0.6);
        let (sine, cosine) = libm::sincos(tilt);
        let standing = block([0.02, 0.05, 0.1], [0.0, 0.0, 0.1 * cosine + 0.02 * sine]);
        scene(1.0, [ground(), turned(standing, [0.0, tilt, 0.0])])
    });
    for history in histories {
        let tilts: Vec<_> =
            history.samples.iter().map(|own| 2.0 * own[1].orientation[2].asin()).collect();
        let kept = (1.0 - 1.5 * slender.sin().powi(2)).powi(2);
        let height = slender.cos() + kept * ((slender - tilts[0]).cos() - slender.cos());
        let expected = slender - height.acos();
        let back = -tilts.iter().copied().fold(0.0, f64::min);
        history.near("the second swing", back, expected, 0.02 * expected);
    }
}
