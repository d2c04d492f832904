//! Cylinders on cylinders, and round bodies on the edges of boxes.

use std::f64::consts::FRAC_PI_2;

use stiction::engine::CpuEngine;
use stiction::scene::{Body, Shape, Vec3};

use super::contact::every_second_falls;
use super::rig::*;

fn standing(radius: f64, half_length: f64, position: Vec3) -> Body {
    body(Shape::Cylinder { radius, half_length }, position)
}

/// With its axis level, toward `heading`.
fn lying(shape: Shape, heading: f64, position: Vec3) -> Body {
    turned(turned(body(shape, position), [0.0, FRAC_PI_2, 0.0]), [0.0, 0.0, heading])
}

fn log(radius: f64, half_length: f64, heading: f64, position: Vec3) -> Body {
    lying(Shape::Cylinder { radius, half_length }, heading, position)
}

fn above(place: Vec3, height: f64) -> Vec3 {
    add(place, [0.0, 0.0, height])
}

/// To rounding, relative to the size of the scene's largest free body.
#[track_caller]
fn all_rest(histories: &[History]) {
    for history in histories {
        let free = || history.scene.bodies.iter().enumerate().filter(|(_, body)| !body.fixed);
        let size = free().map(|(_, body)| body.shape.bounding_radius()).fold(0.0, f64::max);
        let share = if history.label.starts_with("cpu64") { 1e-9 } else { 1e-5 };
        for (index, _) in free() {
            history.below("the motion", length(history.moved(index)), share * size);
        }
    }
}

#[test]
fn stacked_cylinders_of_any_size_rest_with_the_weight_on_the_floor() {
    let histories = sweep(70, 32, 120, 120, |random| {
        let size = 10f64.powf(random.between(-3.0, 0.7));
        let [lower, upper] = [(); 2].map(|()| size * random.between(0.5, 1.0));
        let [base, top] = [(); 2].map(|()| size * 10f64.powf(random.between(-2.4, 0.3)));
        let offset = level(random.angle(), lower * random.between(-0.3, 0.95).max(0.0));
        let mut bodies = [
            standing(lower, base, [0.0, 0.0, base]),
            standing(upper, top, above(offset, 2.0 * base + top)),
        ]
        .map(|own| turned(own, [0.0, 0.0, random.angle()]));
        if random.between(0.0, 1.0) < 0.5 {
            bodies.reverse();
        }
        scene(0.5, [ground()].into_iter().chain(bodies))
    });
    all_rest(&histories);
    for history in &histories {
        let weight = G * (history.scene.bodies[1].mass + history.scene.bodies[2].mass);
        history.near("the load", -history.end(0).normal_force[2], weight, 1e-3 * weight);
    }
}

#[test]
fn a_body_overhangs_a_post_until_its_centre_passes_the_rim() {
    for (kind, on_top) in (0..3).flat_map(|kind| [(kind, 0), (kind, 1)]) {
        let mut over = true;
        let histories = sweep(71, 16, 120, 120, |random| {
            over = !over;
            let (radius, heading) = (random.between(0.05, 0.3), random.angle());
            let place = above(level(heading, radius * if over { 1.003 } else { 0.997 }), 0.02);
            let size = random.between(0.04, 0.2);
            let upper = match kind {
                0 => turned(standing(size, 0.02, place), [0.0, 0.0, random.angle()]),
                1 => log(0.02, size, heading + random.between(-1.0, 1.0), place),
                _ => turned(block([size, 0.07, 0.02], place), [0.0, 0.0, random.angle()]),
            };
            let mut bodies = [upper, fixed(standing(radius, 0.3, [0.0, 0.0, -0.3]))];
            bodies.rotate_left(on_top);
            scene(0.8, bodies)
        });
        every_second_falls(&histories, on_top);
    }
}

#[test]
fn a_cylinder_on_a_sloping_cap_tips_when_its_weight_leaves_their_overlap() {
    for on_top in 0..2 {
        let mut over = true;
        let histories = sweep(72, 32, 240, 240, |random| {
            over = !over;
            let (radius, post) = (random.between(0.03, 0.08), random.between(0.03, 0.08));
            let (offset, heading) = (level(random.angle(), 0.6 * post), random.angle());
            // Downhill, the weight reaches its own rim or that of the post.
            let ahead = dot(offset, level(heading, 1.0));
            let to_post = (post * post - dot(offset, offset) + ahead * ahead).sqrt() - ahead;
            let mut bodies = [
                standing(radius, 0.1, above(offset, 0.1)),
                fixed(standing(post, 0.1, [0.0, 0.0, -0.1])),
            ];
            bodies.rotate_left(on_top);
            let mut scene = scene(1.5, bodies);
            let limit = (radius.min(to_post) / 0.1).atan();
            tilt(&mut scene, limit + if over { 1e-3 } else { -1e-3 }, heading);
            scene
        });
        every_second_falls(&histories, on_top);
    }
}

/// The moments on a lower log make its two frictions equal. Then its balance of level forces asks
/// for μ ≥ tan 15° = 2 − √3 between the logs.
#[test]
fn three_logs_stand_while_their_friction_is_above_two_less_root_three() {
    let mut under = true;
    let histories = sweep(73, 16, 240, 240, |random| {
        under = !under;
        let (r, heading) = (random.between(0.02, 0.2), random.angle());
        let mut log = |side: f64, height: f64| {
            let along = level(heading, r * random.between(-0.3, 0.3));
            log(r, 4.0 * r, heading, above(add(level(heading + FRAC_PI_2, side), along), height))
        };
        let bodies = [ground(), log(-r, r), log(r, r), log(0.0, r * (1.0 + 3f64.sqrt()))];
        scene((2.0 - 3f64.sqrt()) * if under { 0.98 } else { 1.02 }, bodies)
    });
    every_second_falls(&histories, 1);
}

#[test]
fn crossed_rods_bounce_with_the_impulse_of_their_effective_mass() {
    let histories = sweep(74, 32, 1, 1, |random| {
        let [(r, l), (s, m)] =
            [(); 2].map(|()| (random.between(0.005, 0.05), random.between(0.2, 0.5)));
        let heading = random.between(0.3, 2.8);
        let lower = log(r, l, 0.0, level(0.0, l * random.between(-0.8, 0.8)));
        let mut upper =
            log(s, m, heading, above(level(heading, m * random.between(-0.8, 0.8)), r + s));
        upper.velocity = [0.0, 0.0, -0.1];
        let mut scene = scene(0.0, [lower, upper]);
        let restitution = random.between(0.2, 1.0);
        surfaces(&mut scene, |surface| surface.restitution = restitution);
        scene.gravity = [0.0; 3];
        scene
    });
    for history in histories {
        let bodies = &history.scene.bodies;
        let mobility = |own: &Body| {
            1.0 / own.mass + (own.position[0].powi(2) + own.position[1].powi(2)) / own.inertia[0]
        };
        let impulse =
            (1.0 + bodies[0].surface.restitution) * 0.1 / bodies.iter().map(mobility).sum::<f64>();
        let given = scale(history.end(0).velocity, bodies[0].mass);
        history.below(
            "the impulse's error",
            length(add(given, [0.0, 0.0, impulse])),
            1e-3 * impulse,
        );
    }
}

#[test]
fn a_rod_rests_across_two_logs_and_across_the_corner_of_a_table() {
    for round_ends in [false, true] {
        let rod = |random: &mut Random, heading, place| {
            let (radius, half_length) = (10f64.powf(random.between(-3.0, -1.3)), 0.5);
            let shape = match round_ends {
                true => Shape::Capsule { radius, half_length },
                false => Shape::Cylinder { radius, half_length },
            };
            lying(shape, heading, above(place, radius))
        };
        let across_logs = sweep(75, 16, 120, 120, |random| {
            let under = |x| fixed(log(0.05, 1.0, FRAC_PI_2, [x, 0.0, -0.05]));
            let heading = random.between(-0.9, 0.9);
            scene(0.5, [under(-0.2), under(0.25), rod(random, heading, [0.0; 3])])
        });
        all_rest(&across_logs);
        let across_corner = sweep(76, 16, 120, 120, |random| {
            let heading = random.between(-1.3, -0.3);
            scene(0.5, [table(1.0), rod(random, heading, [0.95, 0.95, 0.0])])
        });
        all_rest(&across_corner);
    }
}

#[test]
fn a_falling_rod_stops_at_a_table_that_it_strikes_with_its_second_end() {
    let (radius, half_length) = (0.005, 0.3);
    for shape in [Shape::Capsule { radius, half_length }, Shape::Cylinder { radius, half_length }] {
        for floor in [table(2.0), fixed(standing(2.0, 0.5, [0.0, 0.0, -0.5]))] {
            for history in sweep(77, 16, 4, 1, |random| {
                let (slope, rate) = (random.between(0.1, 0.3), random.between(15.0, 25.0));
                let centre = [0.0, 0.0, radius + half_length * slope.sin()];
                let mut rod = turned(lying(shape, 0.0, centre), [0.0, -slope, 0.0]);
                rod.spin = [0.0, rate, 0.0];
                rod.velocity = scale([slope.sin(), 0.0, -slope.cos()], rate * half_length);
                let mut scene = scene(0.0, [floor.clone(), rod]);
                scene.dt = 1.0 / 60.0;
                scene
            }) {
                for states in &history.samples {
                    let rise = rotate(states[1].orientation, [0.0, 0.0, half_length])[2];
                    history.below("the depth of its axis", rise.abs() - states[1].position[2], 0.0);
                }
            }
        }
    }
}

#[test]
fn a_tumbling_coin_does_not_sink_through_its_own_thickness_into_the_floor() {
    let (radius, half_length) = (0.08, 0.002);
    for history in sweep(79, 32, 120, 1, |random| {
        let mut coin = turned(standing(radius, half_length, [0.0, 0.0, 0.1]), random.vector(2.0));
        (coin.velocity, coin.spin) = ([0.0, 0.0, -3.0], random.vector(10.0));
        scene(0.6, [ground(), coin])
    }) {
        for states in &history.samples {
            let [x, y, z] = rotate(states[1].orientation, [0.0, 0.0, 1.0]);
            let depth = radius * x.hypot(y) + half_length * z.abs() - states[1].position[2];
            history.below("the overlap", depth, 2.0 * half_length);
        }
    }
}

/// Euler's disk: its point of contact runs round at Ω = √(4·g / (r·sin α)), and nothing slips.
#[test]
fn a_wobbling_coin_keeps_its_tilt() {
    let (radius, half_length) = (0.04, 2e-4);
    for history in sweep(80, 8, 240, 240, |random| {
        let slope: f64 = random.between(0.45, 0.7);
        let (sine, cosine) = slope.sin_cos();
        let place = [0.0, 0.0, radius * sine + half_length * cosine];
        let mut coin = turned(standing(radius, half_length, place), [0.0, slope, 0.0]);
        coin.spin = scale([-cosine, 0.0, sine], (4.0 * G * sine / radius).sqrt());
        scene(1.0, [ground(), coin])
    }) {
        let height = history.samples[0][1].position[2];
        history.near("the height", history.end(1).position[2], height, 0.1 * height);
    }
}

#[test]
fn tumbling_cylinders_have_the_same_bits_alone_and_in_a_batch() {
    let mut random = Random(78);
    let mut pile = |_| {
        let mut one = |level: usize| {
            let [radius, half_length] = [(); 2].map(|()| 10f64.powf(random.between(-2.0, -1.0)));
            let place = above(random.vector(0.02), 0.2 + 0.33 * level as f64);
            let own = standing(radius, half_length, place);
            turned(own, random.vector(2.0))
        };
        scene(0.5, [table(0.1), one(0), one(1), one(2)])
    };
    let scenes = Vec::from_iter((0..16).map(&mut pile));
    for (scene, together) in scenes.chunks(1).zip(run(&CpuEngine::f32(), &scenes, 160, 160)) {
        assert_eq!(run(&CpuEngine::f32(), scene, 160, 160)[0].samples, together.samples);
    }
}
