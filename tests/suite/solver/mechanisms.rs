//! Joints and contacts together.

use std::f64::consts::PI;

use stiction::engine::CpuEngine;
use stiction::scene::{Coupling, JointKind, Scene, Shape};

use super::jointed::*;
use super::rig::*;

/// A hand on a damped lift, with two light coupled fingers that press a can of 0.5 kg between them.
fn gripper(force: f64, friction: f64) -> Scene {
    let mut bodies = [block([0.06, 0.02, 0.01], [0.0, 0.08, 0.0])].to_vec();
    bodies.extend([-0.034, 0.034].map(|x| block([0.004, 0.011, 0.018], [x, 0.0, 0.0])));
    bodies.push(body(Shape::Cylinder { radius: 0.03, half_length: 0.07 }, [0.0; 3]));
    bodies.iter_mut().zip([0.7, 0.02, 0.02, 0.5]).for_each(|(body, mass)| body.set_mass(mass));
    let mut scene = scene(0.8, bodies);
    scene.joints.push(rough(
        joint(JointKind::Slide, None, 0, [0.0; 3], [0.0, 0.0, 1.0]),
        100.0,
        100.0,
    ));
    for (finger, side) in [(1, 1.0), (2, -1.0)] {
        let own = joint(
            JointKind::Slide,
            Some(0),
            finger,
            scene.bodies[finger].position,
            [side, 0.0, 0.0],
        );
        let mut own = rough(own, friction, friction);
        (own.effort, own.follows) = (force, (finger == 2).then(|| Coupling::new(1, 1.0)));
        scene.joints.push(own);
    }
    scene
}

#[test]
fn a_gripper_holds_up_to_its_friction_and_does_not_creep() {
    let least = 0.5 * G / 1.6;
    for (force, friction) in [(least * 1.002, 0.0), (least * 1.002 + 1.0, 1.0), (least * 6.0, 0.5)]
    {
        for history in sweep(220, 1, 1200, 1200, |_| gripper(force, friction)) {
            history.below("the creep", length(history.moved(3)), 2e-7);
        }
    }
    for history in sweep(220, 1, 120, 120, |_| gripper(least * 0.99, 0.0)) {
        history.near("the drop", history.moved(3)[2], -0.01 * G * 0.25 / 2.0, 1e-5);
    }
}

#[test]
fn driven_wheels_roll_a_heavy_cart() {
    let histories = sweep(221, 2, 240, 240, |random| {
        let mut cart = scene(1.0, [ground(), block([0.3, 0.1, 0.02], [0.0, 0.0, 0.1])]);
        cart.bodies[1].set_mass(10f64.powf(random.between(1.0, 2.5)));
        for (x, y) in [(-0.2, -0.15), (-0.2, 0.15), (0.2, -0.15), (0.2, 0.15)] {
            let wheel = body(Shape::Cylinder { radius: 0.1, half_length: 0.02 }, [x, y, 0.1]);
            let mut wheel = turned(wheel, [PI / 2.0, 0.0, 0.0]);
            wheel.set_mass(0.5);
            let mut axle = hinge(Some(1), cart.bodies.len(), wheel.position);
            axle.effort = 0.2;
            cart.bodies.push(wheel);
            cart.joints.push(axle);
        }
        cart
    });
    for history in histories {
        let acceleration = 4.0 * 0.2 / 0.1 / (history.scene.bodies[1].mass + 4.0 * 0.75);
        history.below(
            "the error of its way",
            length(sub(history.moved(1), [acceleration / 2.0, 0.0, 0.0])),
            1e-5,
        );
    }
}

#[test]
fn a_light_fingertip_slides_with_its_whole_load() {
    let histories = sweep(222, 4, 120, 120, |random| {
        let mut scene = scene(
            0.5,
            [ground(), block([0.05; 3], [0.0, 0.0, 0.2]), block([0.005; 3], [0.0, 0.0, 0.005])],
        );
        scene.bodies[1].set_mass(5.0);
        let mut arm = joint(JointKind::Slide, None, 1, [0.0; 3], level(random.angle(), 1.0));
        let mut tip = joint(JointKind::Slide, Some(1), 2, [0.0; 3], [0.0, 0.0, -1.0]);
        (arm.effort, tip.effort) = (8.0, 10.0);
        scene.joints.extend([arm, tip]);
        scene
    });
    for history in histories {
        let acceleration = (8.0 - 0.5 * (10.0 + 1e-3 * G)) / 5.001;
        history.near("q", history.q(0), acceleration / 8.0, 1e-5);
    }
}

#[test]
fn a_pendulum_bounces_off_a_wall_by_its_restitution() {
    let histories = sweep(223, 4, 200, 200, |random| {
        let mut scene = scene(
            0.0,
            [fixed(block([0.1, 1.0, 1.0], [-0.15, 0.0, -1.0])), ball(0.05, [1.0, 0.0, 0.0])],
        );
        let restitution = random.between(0.3, 1.0);
        surfaces(&mut scene, |surface| surface.restitution = restitution);
        scene.joints.push(hinge(None, 1, [0.0; 3]));
        scene
    });
    for history in histories {
        let (mass, restitution) =
            (history.scene.bodies[1].mass, history.scene.bodies[1].surface.restitution);
        history.near(
            "the share of energy left",
            history.energy(1) / (mass * G) + 1.0,
            restitution * restitution,
            2e-3,
        );
    }
}

#[test]
fn a_chain_that_is_dropped_comes_to_rest_on_the_floor() {
    let histories = sweep(224, 2, 720, 8, |random| {
        let mut scene = chain(6, hanging(random.between(1.0, 1.4), 0.1), JointKind::Ball);
        scene.joints.remove(0);
        scene.bodies.push(body(Shape::Plane { normal: [0.0, 0.0, 1.0] }, [0.0, 0.0, -0.4]));
        scene
    });
    for history in histories {
        history.below("the gain of energy", history.energy_range()[1], 1e-4);
        history.below("the gap", history.widest_gap(), 1e-6);
        for link in 0..6 {
            history.near("a link's height", history.end(link).position[2], -0.395, 3e-3);
            history.below("a link's speed", length(history.end(link).velocity), 1e-5);
        }
    }
}

/// A tree of every kind of joint with a loop and a coupling, over a floor. The `shape` seed fixes what a batch
/// has to share, and `random` gives all else, over sizes of 1 cm to 3 m and masses 1,000 times apart.
fn tangle(shape: u64, random: &mut Random) -> Scene {
    use JointKind::{Ball, Hinge, Slide, Weld};
    let (mut shape, size) = (Random(shape), 10f64.powf(random.between(-2.0, 0.5)));
    let (mut bars, mut joints, mut tips) = (Vec::new(), Vec::new(), Vec::new());
    let ratio = random.between(0.0, 3.0);
    for link in 0..6 {
        let parent = (link > 0).then(|| shape.between(0.0, link as f64) as usize);
        let from = parent.map_or([0.0; 3], |parent| tips[parent]);
        let way = random.vector(1.0);
        tips.push(add(from, scale(way, size * random.between(0.3, 1.0) / length(way))));
        let mass = 10f64.powf(random.between(0.0, ratio));
        bars.push(bar(from, tips[link], mass, size * random.between(0.02, 0.1)));
        let kind = if link < 2 {
            Hinge
        } else {
            [Hinge, Ball, Slide, Weld][shape.between(0.0, 4.0) as usize]
        };
        let mut own = joint(kind, parent, link, from, random.vector(1.0));
        let (unit, arm) = if kind == Slide { (size, 1.0) } else { (1.0, size) };
        let mut some = |most: f64| most * random.between(-1.0, 1.0).max(0.0).powi(2);
        if kind != Weld {
            (own.friction, own.load_friction) = (some(mass * G * arm), some(0.1 * arm));
            (own.kinetic_friction, own.armature) = (own.friction * 0.8, some(mass * arm * arm));
            own.damping = some(mass * arm / unit * (G * size).sqrt());
            own.limits =
                Some([if kind == Ball { 0.0 } else { -some(unit) }, unit * 0.5 + some(unit)]);
        }
        own.follows = (link == 1).then(|| Coupling::new(0, -0.5));
        joints.push(own);
    }
    joints.push(joint(Ball, Some(4), 5, tips[5], Y));
    let mut scene = mechanism(bars, joints);
    let floor = tips.iter().map(|tip| tip[2]).fold(0.0, f64::min) - 0.3 * size;
    scene.bodies.push(body(Shape::Plane { normal: [0.0, 0.0, 1.0] }, [0.0, 0.0, floor]));
    let restitution = random.between(-0.5, 0.5).max(0.0);
    surfaces(&mut scene, |surface| surface.restitution = restitution);
    scene.dt = (size / G).sqrt() / 60.0;
    scene
}

#[test]
fn random_mechanisms_hold_together_and_gain_no_energy() {
    for shape in 0..3 {
        for history in sweep(225 + shape, 8, 240, 2, |random| tangle(shape, random)) {
            let size = (history.scene.dt * 60.0).powi(2) * G;
            let weight: f64 = history.scene.bodies.iter().map(|body| body.mass * G).sum();
            history.below("the gain of energy", history.energy_range()[1] / (weight * size), 1e-3);
            history.below("the gap", history.widest_gap() / size, 1e-4);
        }
    }
}

#[test]
fn a_mechanism_has_the_same_bits_in_any_batch_and_at_any_width() {
    for (shape, engine) in [(3, CpuEngine::f32()), (4, CpuEngine::f32()), (5, CpuEngine::f64())] {
        let mut random = Random(228 + shape);
        let scenes: Vec<_> = (0..21).map(|_| tangle(shape, &mut random)).collect();
        let bits = |history: &History| format!("{:?}", (&history.samples, &history.joints));
        let together = run(&engine, &scenes, 180, 60);
        for engine in engine.on_each_instruction_set() {
            for (offset, history) in run(&engine, &scenes[5..], 180, 60).iter().enumerate() {
                assert_eq!(bits(history), bits(&together[5 + offset]), "{}", history.label);
            }
            for world in [0, 7, 20] {
                let alone = run(&engine, &scenes[world..=world], 180, 60);
                assert_eq!(bits(&alone[0]), bits(&together[world]), "world {world} alone");
            }
        }
    }
}
