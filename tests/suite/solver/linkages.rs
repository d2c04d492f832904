//! Several joints: chains, loops and couplings.

use stiction::engine::{CpuEngine, Engine, Plan};
use stiction::scene::{Coupling, JointKind, Scene};

use super::jointed::*;
use super::rig::*;

#[test]
fn the_double_four_bar_goes_through_its_flat_poses() {
    let histories = sweep(210, 1, 2400, 8, |_| {
        let [foot, top] = [0.0, 1.0].map(|z| move |at: usize| [at as f64, 0.0, z]);
        let mut bars: Vec<_> = (0..3).map(|at| bar(foot(at), top(at), 1.0, 1e-3)).collect();
        bars.iter_mut().for_each(|own| (own.velocity, own.spin) = ([0.5, 0.0, 0.0], Y));
        bars.extend((0..2).map(|at| bar(top(at), top(at + 1), 1.0, 1e-3)));
        bars[3..].iter_mut().for_each(|own| own.velocity = [1.0, 0.0, 0.0]);
        let tops = [(0, 3), (1, 3), (1, 4), (2, 4)]
            .map(|(crank, rod)| hinge(Some(crank), rod, top(crank)));
        mechanism(bars, (0..3).map(|at| hinge(None, at, foot(at))).chain(tops))
    });
    for history in histories {
        let tip = scale(history.end(0).position, 2.0);
        history.below("the tip's error", length(sub(tip, [0.328458, 0.0, 0.944519])), 1e-3);
        history.below("the gap", history.widest_gap(), 1e-6);
    }
}

#[test]
fn a_chain_swings_a_thousand_times_a_links_mass() {
    for kind in [JointKind::Hinge, JointKind::Ball] {
        let histories = sweep(211, 2, 240, 4, |random| {
            let mut scene = chain(21, hanging(random.between(0.2, 0.6), 0.05), kind);
            scene.bodies[20].set_mass(1000.0);
            scene
        });
        for history in histories {
            let [least, most] = history.energy_range();
            history.below("the change of energy", most.max(-least) / (1000.0 * G), 1e-3);
            history.below("the gap", history.widest_gap(), 1e-6);
        }
    }
}

#[test]
fn a_whip_that_the_step_cannot_follow_gains_no_energy() {
    for history in sweep(212, 4, 480, 1, |random| {
        chain(12, hanging(random.between(1.5, 3.0), 0.05), JointKind::Ball)
    }) {
        history.below("the gain of energy", history.energy_range()[1] / (12.0 * G * 0.3), 1e-4);
        history.below("the gap", history.widest_gap(), 1e-6);
    }
}

#[test]
fn a_mechanism_in_flight_keeps_its_momentum_and_energy() {
    let histories = sweep(213, 4, 480, 4, |random| {
        let mut scene = chain(4, [0.3, 0.1, 0.2], JointKind::Hinge);
        scene.joints.remove(0);
        (scene.joints[1].kind, scene.joints[2].kind) = (JointKind::Ball, JointKind::Weld);
        scene.bodies.iter_mut().for_each(|body| body.velocity = random.vector(1.0));
        scene.gravity = [0.0; 3];
        scene
    });
    for history in histories {
        let sum = |of: &dyn Fn(usize) -> [f64; 3]| (0..4).map(of).fold([0.0; 3], add);
        let momenta = |sample: usize| {
            let states = &history.samples[sample];
            let moment = |body: usize| {
                add(
                    cross(states[body].position, states[body].velocity),
                    history.momentum(sample, body),
                )
            };
            [sum(&|body| states[body].velocity), sum(&moment)]
        };
        let ([linear, angular], [last_linear, last_angular]) = (momenta(0), momenta(120));
        history.below("the change of momentum", length(sub(last_linear, linear)), 1e-5);
        history.below("the change of angular momentum", length(sub(last_angular, angular)), 1e-3);
        history.near("the energy", history.energy(120) / history.energy(1), 1.0, 1e-4);
    }
}

#[test]
fn the_frictions_of_a_loop_add_up() {
    // A parallelogram with level cranks: its weight has the moment 2·g about them, and four joints resist.
    for (share, steps) in [(0.99, 480), (1.01, 48)] {
        let histories = sweep(214, 1, steps, steps, |_| {
            let [low, high] = [0.0, 1.0].map(|z| [[0.0, 0.0, z], [1.0, 0.0, z]]);
            let bars = [low, high, [low[1], high[1]]].map(|[from, to]| bar(from, to, 1.0, 1e-3));
            let joints = [
                (None, 0, low[0]),
                (None, 1, high[0]),
                (Some(0), 2, low[1]),
                (Some(1), 2, high[1]),
            ];
            let friction = G / 2.0 / share;
            mechanism(
                bars,
                joints
                    .map(|(parent, child, at)| rough(hinge(parent, child, at), friction, friction)),
            )
        });
        for history in histories {
            let turn = 2.0 * G * (1.0 - 1.0 / share).max(0.0) / (5.0 / 3.0) * 0.2 * 0.2 / 2.0;
            history.near("the cranks' turn", history.turned(0), turn, 1e-10 + turn * 1e-3);
        }
    }
}

#[test]
fn a_rack_follows_its_pinion_and_adds_its_mass() {
    let histories = sweep(215, 4, 240, 240, |random| {
        let (mut pinion, mut rack) = (block([0.1; 3], [0.0; 3]), block([0.1; 3], [1.0, 0.0, 0.0]));
        (pinion.inertia, rack.mass) = ([0.02; 3], 3.0);
        let mut joints = [
            hinge(None, 0, [0.0; 3]),
            joint(JointKind::Slide, None, 1, rack.position, [0.0, 0.0, 1.0]),
        ];
        (joints[0].effort, joints[1].follows) =
            (4.0, Some(Coupling::new(0, random.between(-0.1, 0.1))));
        mechanism([pinion, rack], joints)
    });
    for history in histories {
        let ratio = history.scene.joints[1].follows.unwrap().ratio;
        let turn = (4.0 - 3.0 * G * ratio) / (0.02 + 3.0 * ratio * ratio) / 2.0;
        history.near("the pinion's turn", history.q(0) / turn, 1.0, 1e-5);
        history.near("the rack's way", history.q(1), ratio * history.q(0), 1e-5);
    }
}

#[test]
fn a_joint_rides_on_a_body_that_is_driven() {
    // A bead on a turning rod flies out as cosh(ω·t).
    let histories = sweep(216, 1, 240, 240, |_| {
        let mut hub = fixed(block([0.05; 3], [0.0; 3]));
        let mut bead = block([0.01; 3], [0.2, 0.0, 0.0]);
        (hub.spin, bead.spin, bead.velocity) = ([0.0, 0.0, 2.0], [0.0, 0.0, 2.0], [0.0, 0.4, 0.0]);
        mechanism(
            [hub, bead],
            [joint(JointKind::Slide, Some(0), 1, [0.2, 0.0, 0.0], [1.0, 0.0, 0.0])],
        )
    });
    for history in histories {
        history.near("q", history.q(0), 0.2 * (2f64.cosh() - 1.0), 1e-4);
    }
}

#[test]
fn too_many_joints_on_one_body_are_refused() {
    let star = |arms: usize| {
        let mut scene = Scene::default();
        scene.bodies = vec![block([0.1; 3], [0.0; 3]); arms + 1];
        scene.joints.extend((1..=arms).map(|arm| hinge(Some(0), arm, [0.0; 3])));
        CpuEngine::f32().unsupported(&scene, &Plan::default())
    };
    assert_eq!(star(250), None);
    assert!(star(260).unwrap().contains("too many joints meet on one free body"));
}
