//! One joint: friction, limits, springs, dampers and drives.

use std::f64::consts::PI;

use stiction::scene::{Action, Event, Joint, JointKind, Load, Scene, Target};

use super::jointed::*;
use super::rig::*;

const ALONG_AXES: [JointKind; 2] = [JointKind::Hinge, JointKind::Slide];
const ALL_FREE: [JointKind; 3] = [JointKind::Hinge, JointKind::Slide, JointKind::Ball];

/// A weightless cube that has 1 kg or 1 kg·m² along a random axis, with this rate and force along that.
fn carriage(
    random: &mut Random,
    kind: JointKind,
    [rate, force]: [f64; 2],
    set: impl FnOnce(&mut Joint),
) -> Scene {
    let mut cube = block([0.1; 3], random.vector(1.0));
    (cube.orientation, cube.mass, cube.inertia) = (random.orientation(), 1.0, [1.0; 3]);
    let mut own = joint(kind, None, 0, cube.position, random.vector(1.0));
    let mut load = Load::new(Target::Body(0), [0.0; 3]);
    let (motion, push) = match kind {
        JointKind::Slide => (&mut cube.velocity, &mut load.force),
        _ => (&mut cube.spin, &mut load.torque),
    };
    (*motion, *push) = (scale(own.axis, rate), scale(own.axis, force));
    set(&mut own);
    let mut scene = mechanism([cube], [own]);
    (scene.gravity, scene.loads) = ([0.0; 3], vec![load]);
    scene
}

fn each(
    kinds: &[JointKind],
    steps: usize,
    start: [f64; 2],
    set: impl Fn(&mut Joint),
) -> Vec<History> {
    let runs = |&kind| sweep(200, 4, steps, 1, |random| carriage(random, kind, start, &set));
    kinds.iter().flat_map(runs).collect()
}

#[test]
fn friction_holds_to_its_static_limit_and_then_is_kinetic() {
    let set = |joint: &mut Joint| (joint.friction, joint.kinetic_friction) = (1.0, 0.8);
    for history in each(&ALL_FREE, 480, [0.0, 0.999], set) {
        history.below("the creep", length(history.moved(0)) + history.turned(0), 1e-10);
        history.near("the friction", history.last_joint(0).friction.abs(), 0.999, 1e-5);
    }
    for history in each(&ALL_FREE, 240, [0.0, 1.001], set) {
        history.near("q", history.q(0), 0.201 / 2.0, 1e-5);
        history.near("the friction", history.last_joint(0).friction.abs(), 0.8, 1e-5);
    }
    for history in each(&ALL_FREE, 360, [1.0, 0.0], set) {
        history.near("the way to a stop", history.q(0), 1.0 / 1.6, 1e-5);
    }
}

#[test]
fn friction_grows_with_the_load_across_the_axis() {
    for kind in ALL_FREE {
        for (force, way) in [(0.98 * 2.5, 0.0), (3.5, 0.5)] {
            let histories = sweep(201, 4, 240, 240, |random| {
                let mut scene = carriage(random, kind, [0.0, force], |joint| {
                    (joint.friction, joint.kinetic_friction, joint.load_friction) = (0.5, 0.5, 0.2);
                });
                let across = cross(scene.joints[0].axis, random.vector(1.0));
                scene.gravity = scale(across, 10.0 / length(across));
                scene
            });
            for history in histories {
                history.near("q", history.q(0), way, 1e-5);
                history.near("the load", length(history.last_joint(0).force), 10.0, 1e-3);
            }
        }
    }
}

#[test]
fn a_spring_swings_the_body_and_the_armature() {
    for history in
        each(&ALL_FREE, 480, [1.0, 0.0], |joint| (joint.stiffness, joint.armature) = (40.0, 1.5))
    {
        for (step, joints) in history.joints.iter().enumerate() {
            let expected = (4.0 * step as f64 * DT).sin() / 4.0;
            history.near("|q|", joints[0].q.abs(), expected.abs(), 1e-4);
        }
    }
}

#[test]
fn a_damper_is_of_second_order_and_never_rings() {
    for history in each(&ALL_FREE, 240, [1.0, 0.0], |joint| joint.damping = 3.0) {
        history.near("q", history.q(0), (1.0 - (-3f64).exp()) / 3.0, 3e-5);
    }
    for history in each(&ALONG_AXES, 10, [0.0, 1e4], |joint| joint.damping = 1e5) {
        history.near(
            "the second step's way",
            history.joints[2][0].q - history.joints[1][0].q,
            0.1 * DT,
            1e-6,
        );
    }
}

#[test]
fn a_limit_stops_a_joint_dead() {
    for history in each(&ALL_FREE, 240, [2.0, 5.0], |joint| joint.limits = Some([0.0, 0.5])) {
        history.below(
            "q",
            history.joints.iter().map(|own| own[0].q).fold(0.0, f64::max),
            0.5 + 1e-6,
        );
        history.near("q at the end", history.q(0), 0.5, 2e-6);
        history.below(
            "the speed",
            length(history.end(0).velocity) + length(history.end(0).spin),
            1e-5,
        );
    }
}

#[test]
fn a_drive_of_any_stiffness_reaches_its_target_within_its_limit() {
    for history in each(&ALONG_AXES, 12, [0.0; 2], |joint| joint.drive = servo(0.3, 1e10, 0.0)) {
        history.below("q", history.joints.iter().map(|own| own[0].q).fold(0.0, f64::max), 0.3003);
        history.near("q at the end", history.q(0), 0.3, 1e-6);
    }
    let limited = |joint: &mut Joint| {
        joint.drive = servo(0.3, 1e9, 1e8);
        joint.drive.iter_mut().for_each(|drive| drive.limit = Some(2.0));
    };
    for history in each(&ALONG_AXES, 720, [0.0; 2], limited) {
        history.near("q after 0.2 s", history.joints[48][0].q, 0.04, 1e-6);
        history.near("q at the end", history.q(0), 0.3, 1e-5);
    }
}

#[test]
fn an_overdamped_servo_stops_where_its_spring_meets_kinetic_friction() {
    let set = |joint: &mut Joint| {
        (joint.friction, joint.kinetic_friction, joint.drive) = (0.5, 0.4, servo(0.3, 100.0, 21.0));
    };
    for history in each(&ALONG_AXES, 720, [0.0; 2], set) {
        history.near("q", history.q(0), 0.3 - 0.4 / 100.0, 1e-5);
    }
}

#[test]
fn a_hinge_counts_whole_turns() {
    for history in each(&[JointKind::Hinge], 240, [-300.0, 0.0], |_| ()) {
        history.near("q", history.q(0), -300.0, 1e-3);
    }
}

#[test]
fn a_pendulum_has_its_period_and_keeps_its_energy() {
    // A bob of any size, down to a point mass, on a short arm.
    let histories = sweep(202, 8, 4800, 1, |random| {
        let mut bob = block([10f64.powf(random.between(-4.0, -1.5)); 3], hanging(PI / 2.0, 0.2));
        bob.orientation = random.orientation();
        bob.set_mass(1.0);
        mechanism([bob], [hinge(None, 0, [0.0; 3])])
    });
    for history in histories {
        let [least, most] = history.energy_range();
        history.below("the change of energy", most.max(-least) / (G * 0.2), 1e-4);
        history.below("the gap", history.widest_gap(), 2e-7);
        let angles: Vec<_> = history.joints.iter().map(|own| own[0].q + PI / 2.0).collect();
        let mut crossings =
            angles.windows(2).enumerate().filter(|(_, pair)| pair[0] > 0.0 && pair[1] <= 0.0);
        let (step, pair) = crossings.nth(10).unwrap();
        let time = (step as f64 + pair[0] / (pair[0] - pair[1])) * DT;
        // K(1/2) is the complete elliptic integral.
        let quarter =
            ((history.scene.bodies[0].inertia[0] + 0.04) / (G * 0.2)).sqrt() * 1.854_074_677;
        history.near("the time of 41 quarter periods", time / (41.0 * quarter), 1.0, 2e-4);
    }
}

#[test]
fn a_dry_pendulum_loses_the_work_of_friction_and_then_sticks_for_good() {
    let histories = sweep(203, 4, 2400, 1, |random| {
        let friction = random.between(0.6, 0.9);
        mechanism(
            [bar([0.0; 3], hanging(2.0, 1.0), 1.0, 0.01)],
            [rough(hinge(None, 0, [0.0; 3]), friction * 1.2, friction)],
        )
    });
    for history in histories {
        let way: f64 =
            history.joints.windows(2).map(|pair| (pair[1][0].q - pair[0][0].q).abs()).sum();
        let Joint { friction, kinetic_friction, .. } = history.scene.joints[0];
        history.near(
            "the work of friction",
            history.energy(0) - history.energy(2400),
            kinetic_friction * way,
            1e-3,
        );
        history.below("the torque at rest", G / 2.0 * (2.0 + history.q(0)).sin().abs(), friction);
        let turn =
            compose(history.end(0).orientation, inverse(history.samples[1900][0].orientation));
        history.below("the creep", length([turn[1], turn[2], turn[3]]), 1e-10);
    }
}

#[test]
fn a_joint_takes_what_it_forbids_of_a_first_velocity_or_a_blow() {
    // A bar of 1 kg and 1 m, hinged at its end: 3/4 of its centre's speed is left. An armature shares a blow.
    for (is_blow, armature) in [(false, 0.0), (true, 0.0), (true, 0.5)] {
        let histories = sweep(204, 1, 120, 120, |_| {
            let mut scene = chain(1, [0.0, 0.0, 1.0], JointKind::Hinge);
            (scene.gravity, scene.joints[0].armature) = ([0.0; 3], armature);
            if is_blow {
                let blow =
                    Action::Impulse { linear: [1.0, 2.0, 3.0], point: [0.0; 3], angular: [0.0; 3] };
                scene.events.push(Event::new(24, Target::Body(0), blow));
            } else {
                scene.bodies[0].velocity = [1.0, 2.0, 3.0];
            }
            scene
        });
        for history in histories {
            let rate = 0.5 / (history.scene.bodies[0].inertia[0] + 0.25 + armature);
            history.near("q", history.q(0), rate * if is_blow { 0.4 } else { 0.5 }, 1e-4);
        }
    }
}

#[test]
fn a_pendulum_that_friction_has_caught_keeps_every_digit_of_its_angle() {
    let histories = sweep(233, 32, 720, 4, |random| {
        let mut scene = chain(1, hanging(random.between(1.0, 1.5), 0.2), JointKind::Hinge);
        let friction = 0.1 * G * random.between(0.3, 0.5);
        scene.joints[0] = rough(scene.joints[0].clone(), friction, friction);
        scene
    });
    for history in histories {
        for joints in &history.joints[120..] {
            history.near("q", joints[0].q, history.q(0), 1e-12);
        }
    }
}
