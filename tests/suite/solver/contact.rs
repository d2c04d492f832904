//! Every pair of shapes meets, in any pose, and tips or sinks when it should.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use stiction::scene::{Body, Shape};

use super::rig::*;

#[test]
fn every_pair_collides_in_any_pose_and_keeps_its_momentum() {
    for (first, second) in (0..4).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        for history in sweep(40, 16, 60, 60, |random| {
            let mut pair = [
                body(shape(first, random), [0.0; 3]),
                body(shape(second, random), add([0.4, 0.0, 0.0], random.vector(0.02))),
            ];
            for body in &mut pair {
                body.orientation = random.orientation();
            }
            pair[0].velocity = [2.0, 0.0, 0.0];
            let mut scene = scene(0.5, pair);
            scene.gravity = [0.0; 3];
            scene
        }) {
            let [a, b] = &history.scene.bodies[..] else { unreachable!() };
            let total =
                add(scale(history.end(0).velocity, a.mass), scale(history.end(1).velocity, b.mass));
            history.below(
                "the change of momentum",
                length(sub(total, [2.0 * a.mass, 0.0, 0.0])),
                1e-5 * a.mass,
            );
            let what = format!("the share of the approach left to shapes {first} and {second}");
            history.below(
                &what,
                (history.end(0).velocity[0] - history.end(1).velocity[0]) / 2.0,
                0.8,
            );
            history.below("the energy", history.energy(1), history.energy(0));
        }
    }
}

#[test]
fn crossed_edges_carry_a_box() {
    let diagonal = 0.1 * 2f64.sqrt();
    for history in sweep(41, 8, 120, 120, |random| {
        let below = fixed(turned(block([0.1; 3], [0.0; 3]), [FRAC_PI_4, 0.0, 0.0]));
        let above =
            turned(block([0.1; 3], [0.0, 0.0, 2.0 * diagonal + 0.01]), [0.0, FRAC_PI_4, 0.0]);
        let mut above = turned(above, [0.0, 0.0, random.between(-1.0, 1.0)]);
        above.locked = [true, true, false, true, true, true];
        scene(0.5, [below, above])
    }) {
        history.near("the height", history.end(1).position[2], 2.0 * diagonal, 1e-6);
    }
}

/// Even worlds must stay, and odd ones fall.
pub fn every_second_falls(histories: &[History], body: usize) {
    for (index, history) in histories.iter().enumerate() {
        let turn = history.turned(body);
        assert!(
            if index % 2 == 0 { turn < 1e-5 } else { turn > 1e-2 },
            "{}: turned by {turn}",
            history.label
        );
    }
}

#[test]
fn boxes_and_cylinders_tip_when_their_weight_passes_the_rim() {
    for floor in [ground(), table(2.0)] {
        for round in [false, true] {
            let mut over = true;
            let histories = sweep(42, 16, 240, 240, |random| {
                over = !over;
                let (half, heading) = (random.between(0.02, 0.08), random.angle());
                let shape = if round {
                    Shape::Cylinder { radius: half, half_length: 0.1 }
                } else {
                    Shape::Box { half_extents: [half, 0.1, 0.1] }
                };
                let yaw = if round { random.angle() } else { heading };
                let mut scene = scene(
                    1.5,
                    [floor.clone(), turned(body(shape, [0.0, 0.0, 0.1]), [0.0, 0.0, yaw])],
                );
                tilt(&mut scene, (half / 0.1).atan() + if over { 3e-4 } else { -3e-4 }, heading);
                scene
            });
            every_second_falls(&histories, 1);
        }
    }
}

#[test]
fn a_body_overhangs_a_table_until_its_centre_passes_the_edge() {
    for kind in 0..4 {
        let mut over = true;
        let histories = sweep(43, 16, 120, 120, |random| {
            over = !over;
            let place = [if over { 1.003 } else { 0.997 }, 0.0, 0.03];
            let lying = |shape| turned(body(shape, place), [0.0, FRAC_PI_2, 0.0]);
            let on_top: Body = match kind {
                0 => turned(block([0.1, 0.07, 0.03], place), [0.0, 0.0, random.angle()]),
                1 => body(Shape::Cylinder { radius: 0.1, half_length: 0.03 }, place),
                2 => lying(Shape::Cylinder { radius: 0.03, half_length: 0.1 }),
                _ => lying(Shape::Capsule { radius: 0.03, half_length: 0.1 }),
            };
            scene(0.8, [table(1.0), on_top])
        });
        every_second_falls(&histories, 1);
    }
}

#[test]
fn a_ladder_stands_while_its_two_frictions_allow() {
    let mut over = true;
    let histories = sweep(44, 16, 480, 480, |random| {
        over = !over;
        let (r, l, mu) = (0.02, 0.5, random.between(0.2, 0.6));
        // 2·μ·sin θ = (1 − μ²)·cos θ − (r/l)·μ·(1 + μ)
        let (a, b, c) = (2.0 * mu, 1.0 - mu * mu, r / l * mu * (1.0 + mu));
        let angle = b.atan2(a) - (c / a.hypot(b)).asin() + if over { -5e-4 } else { 5e-4 };
        let ladder = body(
            Shape::Capsule { radius: r, half_length: l },
            [r + l * angle.cos(), 0.0, r + l * angle.sin()],
        );
        let wall = body(Shape::Plane { normal: [1.0, 0.0, 0.0] }, [0.0; 3]);
        scene(mu, [ground(), wall, turned(ladder, [0.0, angle - FRAC_PI_2, 0.0])])
    });
    every_second_falls(&histories, 2);
}

#[test]
fn a_damped_compliant_contact_gives_back_the_speed_of_kelvin_and_voigts_solid() {
    let step = 2e-4;
    for (shape, points) in
        [(Shape::Sphere { radius: 0.1 }, 1.0), (Shape::Box { half_extents: [0.1; 3] }, 4.0)]
    {
        for history in sweep(46, 6, 500, 500, |random| {
            let mut falling = body(shape, [0.0, 0.0, 0.1 + random.between(0.0, 0.005)]);
            falling.velocity[2] = -1.0;
            let (omega, mass) = (random.between(50.0, 80.0), falling.mass);
            let mut scene = scene(0.0, [ground(), falling]);
            (scene.dt, scene.gravity) = (step, [0.0; 3]);
            scene.settings.compliance = points / (mass * omega * omega);
            scene.settings.relaxation = random.between(0.0, 1.8) / omega;
            scene
        }) {
            // It leaves when the force falls to zero, since a contact cannot pull. An implicit step
            // adds its own length to the relaxation time.
            let settings = history.scene.settings;
            let omega = (points / (history.scene.bodies[1].mass * settings.compliance)).sqrt();
            let ratio = omega * (settings.relaxation + step) / 2.0;
            let expected = (-2.0 * ratio * ratio.acos() / (1.0 - ratio * ratio).sqrt()).exp();
            history.near(
                "the rebound",
                history.end(1).velocity[2],
                expected,
                omega * step * expected,
            );
        }
    }
}

#[test]
fn a_damper_holds_no_corner_that_is_still_in_the_air() {
    // A slab that stands on one edge falls as if hinged there, until the other edge lands.
    let spins = [0.0, 0.05].map(|relaxation| {
        sweep(47, 1, 40, 40, |_| {
            let (tilt, [long, thin]) = (0.1_f64, [0.1, 0.005]);
            let slab = block([long, long, thin], [0.0, 0.0, long * tilt.sin() + thin * tilt.cos()]);
            let mut scene = scene(0.0, [ground(), turned(slab, [0.0, tilt, 0.0])]);
            scene.dt = 1e-3;
            (scene.settings.compliance, scene.settings.relaxation) = (1e-7, relaxation);
            scene
        })
    });
    for (free, damped) in spins[0].iter().zip(&spins[1]) {
        let spin = free.end(1).spin[1];
        damped.near("the spin", damped.end(1).spin[1], spin, 0.01 * spin.abs());
    }
}

#[test]
fn a_compliant_contact_sinks_by_its_load_times_the_compliance() {
    for (shape, points) in
        [(Shape::Sphere { radius: 0.1 }, 1.0), (Shape::Box { half_extents: [0.1; 3] }, 4.0)]
    {
        for history in sweep(45, 8, 480, 480, |random| {
            let mut scene = scene(0.5, [ground(), body(shape, [0.0, 0.0, 0.1])]);
            scene.settings.compliance = random.between(1e-6, 1e-5);
            scene
        }) {
            let expected =
                history.scene.bodies[1].mass * G / points * history.scene.settings.compliance;
            history.near("the sinking", -history.moved(1)[2], expected, 1e-3 * expected);
        }
    }
}
