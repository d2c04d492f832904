//! Coulomb's law, on seeded random boxes, masses, slopes and headings.

use stiction::scene::{Action, Cone, Event, Load, Shape, Target};

use super::rig::*;

/// The coefficients and the slope of a tilted scene.
fn slope_of(history: &History) -> (f64, f64, f64) {
    let floor = &history.scene.bodies[0];
    (
        floor.surface.friction,
        floor.surface.kinetic_friction,
        rotate(floor.orientation, [0.0, 0.0, 1.0])[2].acos(),
    )
}

#[test]
fn boxes_hold_just_below_the_limit_cold_or_warm() {
    for floor in [ground(), table(3.0)] {
        for history in sweep(1, 32, 480, 480, |random| {
            let mu = random.between(0.05, 1.2);
            let mut scene = resting_box(random, mu, floor.clone());
            surfaces(&mut scene, |surface| surface.kinetic_friction = 0.5 * mu);
            scene.settings.warm_start = random.between(0.0, 1.0) < 0.5;
            tilt(&mut scene, (0.999 * mu).atan(), random.angle());
            scene
        }) {
            history.below("the creep", length(history.moved(1)), 1e-9);
        }
    }
}

#[test]
fn boxes_slide_past_the_limit_with_the_kinetic_coefficient_from_the_first_step() {
    for floor in [ground(), table(9.0)] {
        for history in sweep(2, 32, 240, 240, |random| {
            let (mu, share) = (random.between(0.05, 1.2), random.between(0.3, 1.0));
            let mut scene = resting_box(random, mu, floor.clone());
            surfaces(&mut scene, |surface| surface.kinetic_friction = share * mu);
            tilt(&mut scene, (random.between(1.01, 1.5) * mu).atan(), random.angle());
            scene
        }) {
            let (_, kinetic, slope) = slope_of(&history);
            let expected = G * (slope.sin() - kinetic * slope.cos());
            history.near("the speed", length(history.end(1).velocity), expected, 1e-4 * expected);
            history.below("the turn", history.turned(1), 1e-4);
        }
    }
}

#[test]
fn between_the_two_angles_a_box_holds_until_nudged_and_holds_again_after_going_up() {
    let histories = sweep(3, 16, 480, 120, |random| {
        let mut scene = resting_box(random, 0.6, ground());
        surfaces(&mut scene, |surface| surface.kinetic_friction = 0.3);
        tilt(&mut scene, 0.5f64.atan(), 0.0);
        let size = if random.between(0.0, 1.0) < 0.5 { 0.005 } else { -random.between(0.2, 2.0) };
        let linear = rotate(scene.bodies[0].orientation, [size * scene.bodies[1].mass, 0.0, 0.0]);
        scene.events.push(Event::new(
            120,
            Target::Body(1),
            Action::Impulse { linear, point: [0.0; 3], angular: [0.0; 3] },
        ));
        scene
    });
    for history in histories {
        history.below("the speed before", length(history.samples[1][1].velocity), 1e-9);
        let Action::Impulse { linear, .. } = history.scene.events[0].action else { unreachable!() };
        let (_, kinetic, slope) = slope_of(&history);
        let expected = if linear[0] > 0.0 {
            0.005 + 1.5 * G * (slope.sin() - kinetic * slope.cos())
        } else {
            0.0
        };
        history.near(
            "the speed",
            length(history.end(1).velocity),
            expected,
            1e-4 * expected + 1e-8,
        );
    }
}

#[test]
fn a_launched_box_stops_where_it_should_on_any_heading_without_lifting_or_yawing() {
    for beta in [0.2, 0.0] {
        for history in sweep(4, 32, 360, 4, |random| {
            let mu = random.between(0.3, 1.0);
            let mut scene = resting_box(random, mu, ground());
            scene.bodies[1].velocity = level(random.angle(), random.between(0.5, 13.0 * mu));
            scene.settings.anchor_beta = beta;
            scene
        }) {
            let (start, mu) =
                (history.scene.bodies[1].velocity, history.scene.bodies[1].surface.friction);
            // The step in which it stops is taken as one even slowing, which adds up to μ·g·dt²/8.
            let (speed, loss) = (length(start), mu * G * DT);
            let last = speed % loss;
            let distance = speed * speed / (2.0 * mu * G) + last * (1.0 - last / loss) * DT / 2.0;
            let error = length(sub(history.moved(1), scale(start, distance / length(start))));
            let loose = if beta > 0.0 { 1.0 } else { 100.0 };
            history.below("the error of the resting place", error, loose * 1e-5 * distance);
            history.below("the turn", history.turned(1), loose * 1e-4);
            for sample in &history.samples {
                history.near(
                    "the height",
                    sample[1].position[2],
                    history.samples[0][1].position[2],
                    loose * 1e-6,
                );
            }
        }
    }
}

#[test]
fn without_friction_a_box_keeps_even_a_nanometre_a_second() {
    for history in sweep(5, 16, 480, 480, |random| {
        let mut scene = resting_box(random, 0.0, table(9.0));
        scene.bodies[1].position[0] = 3.0;
        scene.bodies[1].velocity = level(random.angle(), 1e-9);
        scene
    }) {
        let [x, y, _] = sub(history.moved(1), scale(history.scene.bodies[1].velocity, 2.0));
        history.below("the error", x.hypot(y), 1e-13);
    }
}

#[test]
fn a_pyramid_lets_go_at_its_own_limit_on_every_heading() {
    for (cone, sides) in [(Cone::Circumscribed, 4), (Cone::Inscribed, 4), (Cone::Inscribed, 10)] {
        let mut pull = 1.0;
        let histories = sweep(6, 16, 60, 60, |random| {
            let mut scene = resting_box(random, 0.8, ground());
            surfaces(&mut scene, |surface| {
                (surface.friction, surface.kinetic_friction) = (0.5, 0.5)
            });
            (scene.settings.cone, scene.settings.cone_sides) = (cone, sides);
            let (heading, half) = (random.angle(), std::f64::consts::PI / f64::from(sides));
            let (first, apothem) =
                if cone == Cone::Inscribed { (0.0, half.cos()) } else { (half, 1.0) };
            let reach = apothem / ((heading + first) % (2.0 * half) - half).cos();
            pull = if pull > 1.0 { 0.9995 } else { 1.0005 };
            scene.loads.push(Load::new(
                Target::Body(1),
                level(heading, pull * reach * 0.5 * G * scene.bodies[1].mass),
            ));
            scene
        });
        for (index, history) in histories.iter().enumerate() {
            let speed = length(history.end(1).velocity);
            assert!(
                if index % 2 == 0 { speed > 2e-4 } else { speed < 1e-7 },
                "{}: {speed}",
                history.label
            );
        }
    }
}

#[test]
fn two_light_pads_hold_a_heavy_box_without_creep() {
    for history in sweep(7, 16, 720, 240, |random| {
        let (mu, mass) = (random.between(0.2, 1.0), random.between(0.1, 5.0));
        let mut held = block([0.03, 0.04, 0.05], [0.0; 3]);
        held.set_mass(mass);
        let pad = |x| {
            let mut pad = block([0.005, 0.02, 0.02], [x, 0.0, 0.0]);
            pad.locked = [false, true, true, true, true, true];
            pad
        };
        let mut scene = scene(mu, [held, pad(-0.035), pad(0.035)]);
        surfaces(&mut scene, |surface| surface.kinetic_friction = 0.7 * mu);
        let grip = mass * G / (2.0 * mu) / random.between(0.5, 0.99);
        scene.loads.extend([
            Load::new(Target::Body(1), [grip, 0.0, 0.0]),
            Load::new(Target::Body(2), [-grip, 0.0, 0.0]),
        ]);
        scene
    }) {
        history.below("the slip", history.moved(0)[2].abs(), 1e-6);
    }
}

#[test]
fn a_box_on_a_belt_reaches_its_speed_in_the_time_that_friction_takes() {
    for history in sweep(8, 8, 240, 24, |random| {
        let mut scene = resting_box(random, 0.4, table(5.0));
        scene.bodies[0].surface_velocity = level(random.angle(), 1.5);
        scene
    }) {
        history.near(
            "the early speed",
            length(history.samples[1][1].velocity),
            0.4 * G * 0.1,
            1e-5,
        );
        history.below(
            "the slip",
            length(sub(history.end(1).velocity, history.scene.bodies[0].surface_velocity)),
            1e-6,
        );
    }
}

#[test]
fn a_block_keeps_its_place_on_a_turntable() {
    for history in sweep(9, 8, 720, 720, |random| {
        let mut disk =
            fixed(body(Shape::Cylinder { radius: 1.2, half_length: 0.1 }, [0.0, 0.0, -0.1]));
        disk.spin = [0.0, 0.0, 2.0];
        let mut rider = block(
            [0.05, 0.05, 0.02],
            add(level(random.angle(), random.between(0.3, 1.1)), [0.0, 0.0, 0.02]),
        );
        (rider.spin, rider.velocity) = (disk.spin, cross(disk.spin, rider.position));
        scene(0.46, [disk, rider])
    }) {
        let expected = rotate(turn([0.0, 0.0, 6.0]), history.samples[0][1].position);
        history.below("the drift", length(sub(history.end(1).position, expected)), 1e-3);
    }
}

#[test]
fn a_spinning_square_meets_the_torque_of_uniform_pressure_or_of_four_points() {
    for (beta, arm) in [(0.2, 0.382_598), (0.0, 0.5f64.sqrt())] {
        for history in sweep(10, 8, 24, 12, |random| {
            let mut scene = scene(
                random.between(0.1, 0.5),
                [ground(), block([0.1, 0.1, 0.02], [0.0, 0.0, 0.02])],
            );
            (scene.bodies[1].spin, scene.settings.anchor_beta) = ([0.0, 0.0, 20.0], beta);
            scene
        }) {
            let body = &history.scene.bodies[1];
            let torque = (history.samples[1][1].spin[2] - history.end(1).spin[2]) / (12.0 * DT)
                * body.inertia[2];
            history.near(
                "the arm",
                torque / (body.surface.friction * body.mass * G * 0.2),
                arm,
                1e-4,
            );
        }
    }
}

#[test]
fn point_friction_does_not_take_its_own_first_slip_for_a_slide() {
    for history in sweep(11, 32, 240, 240, |random| {
        let mu = random.between(0.1, 1.2);
        let mut scene = resting_box(random, mu, ground());
        scene.settings.anchor_beta = 0.0;
        surfaces(&mut scene, |surface| surface.kinetic_friction = 0.6 * mu);
        tilt(&mut scene, (0.995 * mu).atan(), random.angle());
        scene
    }) {
        history.below("the slip", length(history.moved(1)), 1e-4);
    }
}
