//! Bodies that stand on several parts.

use stiction::scene::{Body, Load, Scene, Surface, Target};

use super::assembly::*;
use super::rig::*;

fn any_stool(random: &mut Random, legs: u32, kind: usize) -> Body {
    let sizes = [random.between(0.15, 0.5), random.between(0.004, 0.03)];
    stool(legs, kind, sizes, level(random.angle(), 0.1 * sizes[0]), random.angle())
}

/// Every second world is level, and the others are at 98% of the friction limit.
fn on_slopes(mut make: impl FnMut(&mut Random, f64) -> Scene) -> impl FnMut(&mut Random) -> Scene {
    let mut shares = [0.0, 0.98].into_iter().cycle();
    move |random| {
        let mu = random.between(0.2, 0.8);
        let mut scene = make(random, mu);
        tilt(&mut scene, libm::atan(shares.next().unwrap() * mu), random.angle());
        scene
    }
}

#[test]
fn stools_stand_as_still_as_a_box_from_a_cold_start_on_a_floor_and_on_a_slope() {
    for (legs, kind) in [3, 4, 6].into_iter().flat_map(|legs| (0..4).map(move |kind| (legs, kind)))
    {
        let make = |random: &mut Random, mu| {
            let floor = if legs == 4 { table(1.0) } else { ground() };
            scene_of_parts(mu, [floor, any_stool(random, legs, kind)])
        };
        for history in sweep(100 + kind as u64, 8, 240, 240, on_slopes(make)) {
            let what = format!("the motion on {legs} feet of kind {kind}");
            history.below(&what, length(history.moved(1)) + 0.3 * history.turned(1), 1e-7);
        }
    }
}

#[test]
fn a_stool_stands_still_on_a_table_that_is_free_too() {
    for kind in 0..4 {
        let make = |random: &mut Random, mu| {
            let lower = stool(4, kind, [1.0, 0.03], [0.0; 3], random.angle());
            let mut upper = any_stool(random, 3, kind + 1);
            upper.position[2] += 0.43;
            scene_of_parts(mu, [ground(), lower, upper])
        };
        for history in sweep(105, 4, 240, 240, on_slopes(make)) {
            history.below("the stool's motion", length(history.moved(2)), 1e-6);
        }
    }
}

/// Each foot slides along the ring of radius R, against μ times its share of the weight.
#[test]
fn a_stool_turns_above_the_torque_of_its_feet_and_not_below() {
    for kind in 0..4 {
        let mut shares = [0.999, 1.001].into_iter().cycle();
        let histories = sweep(106, 4, 240, 240, |random| {
            let (mu, ring) = (random.between(0.2, 0.8), random.between(0.15, 0.3));
            let stool = stool(3, kind, [ring, 0.002], [0.0; 3], random.angle());
            let mut load = Load::new(Target::Body(1), [0.0; 3]);
            load.torque[2] = shares.next().unwrap() * mu * stool.mass * G * ring;
            let mut scene = scene_of_parts(mu, [ground(), stool]);
            scene.loads.push(load);
            scene
        });
        for (index, history) in histories.iter().enumerate() {
            let excess = history.scene.loads[0].torque[2] * (1.0 - 1.0 / 1.001);
            let turn = excess / history.scene.bodies[1].inertia[2] / 2.0;
            match index % 2 {
                0 => history.below("the turn", history.turned(1), 1e-6),
                _ => history.near("the turn", history.turned(1), turn, 0.1 * turn),
            }
        }
    }
}

/// Under uniform pressure a square of side s resists with the torque 0.3826·s·μ·m·g. Each half has an
/// ellipsoid of its own, so the two are only near that.
#[test]
fn a_square_of_two_parts_resists_a_spin_about_as_the_whole_square_does() {
    for history in sweep(125, 6, 48, 48, |random| {
        let mut square =
            split(block([0.1, 0.1, 0.01], [0.0, 0.0, 0.01]), random.between(-0.6, 0.6));
        square.spin[2] = 20.0;
        scene(0.5, [ground(), square])
    }) {
        let square = &history.scene.bodies[1];
        let slowed = 0.3826 * 0.2 * 0.5 * square.mass * G / square.inertia[2] * 0.2;
        history.near("the loss of spin", 20.0 - history.end(1).spin[2], slowed, 0.1 * slowed);
    }
}

/// A sledge on two runners bears half of its weight on each, if friction cannot pitch it.
#[test]
fn each_part_has_its_own_surface() {
    for history in sweep(107, 4, 48, 48, |random| {
        let runner = |y: f64| block([0.3, 0.01, 0.01], [0.0, y, 0.01]);
        let mut scene = scene_of_parts(1.0, [ground(), assembled([-0.2, 0.0, 0.2].map(runner))]);
        let outer = Surface::with_friction(random.between(0.01, 0.5));
        let sledge = &mut scene.bodies[1];
        (sledge.parts[0].surface, sledge.parts[2].surface) = (outer, outer);
        // The rough one in the middle is clear of the floor.
        sledge.parts[1].position[2] += 1e-3;
        sledge.velocity[0] = 2.0;
        scene
    }) {
        let mu = history.scene.bodies[1].parts[0].surface.friction.sqrt();
        history.near("the speed", history.end(1).velocity[0], 2.0 - mu * G * 0.2, 1e-4);
    }
}

#[test]
fn a_bottle_of_three_cylinders_stays_between_two_pads_up_to_its_friction_limit() {
    let mut shares = [0.98, 1.02].into_iter().cycle();
    let histories = sweep(108, 4, 240, 240, |random| {
        let (mu, radius) = (random.between(0.3, 0.9), random.between(0.025, 0.04));
        let bottle = assembled([
            cylinder(radius, 0.03, [0.0, 0.0, -0.03]),
            cylinder(radius, 0.03, [0.0, 0.0, 0.03]),
            cylinder(0.012, 0.02, [0.0, 0.0, 0.08]),
        ]);
        let grip = bottle.mass * G / (2.0 * mu * shares.next().unwrap());
        let pad = |side: f64| {
            let mut pad = block([0.005, 0.02, 0.05], [side * (radius + 0.005), 0.0, 0.005]);
            pad.locked = [false, true, true, true, true, true];
            pad
        };
        let mut scene = scene_of_parts(mu, [bottle, pad(-1.0), pad(1.0)]);
        let press = |pad, force| Load::new(Target::Body(pad), [force, 0.0, 0.0]);
        scene.loads = vec![press(1, grip), press(2, -grip)];
        scene
    });
    for (index, history) in histories.iter().enumerate() {
        match index % 2 {
            0 => history.below("the slip", length(sub(history.moved(0), history.moved(1))), 1e-7),
            _ => history.below("the height", history.moved(0)[2], -0.04),
        }
    }
}

/// The floor's parts are placed from their body's centre, which here is 300 m away.
#[test]
fn a_box_rests_and_slides_on_a_far_part_of_a_fixed_body_as_on_a_body() {
    for history in sweep(109, 4, 240, 240, |random| {
        let far = fixed(block([1.0; 3], [-600.0, random.between(0.0, 100.0), -50.0]));
        let mut slider = block([0.05, 0.05, 0.01], [0.0, 0.0, 0.01]);
        slider.velocity[0] = 1.0;
        let mut scene = scene_of_parts(0.5, [fixed(assembled([table(1.0), far])), slider]);
        tilt(&mut scene, 0.2, 0.0);
        scene
    }) {
        let way = 1.0 / (2.0 * G * (0.5 * libm::cos(0.2) - libm::sin(0.2)));
        let moved = rotate(inverse(history.scene.bodies[0].orientation), history.moved(1));
        history.near("the way", moved[0], way, 2e-5);
        history.near("the height", moved[2], 0.0, 3e-7);
    }
}
