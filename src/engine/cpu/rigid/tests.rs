//! What cannot be seen from outside the solver: its layouts, its colliders and its arithmetic.

use super::detect::REVIEW_STEPS;
use super::scratch::Scratch;
use super::simd::Drives;
use super::step::step;
use super::twins::real::{UNDERFLOWS, ZERO};
use super::worlds::Worlds;
use crate::engine::cpu::lanes::{InstructionSet, Lanes, Precision, WithLanes};
use crate::engine::rigid::Model;
use crate::engine::{Plan, Probe};
use crate::scene::{Body, Object, Scene, Shape, math};

/// 16 boxes that rest on a floor, in a register's worth of worlds or in one.
struct Boxes {
    full: bool,
    /// How many colliders each box has, all alike.
    colliders: usize,
}

struct Outcome {
    registers: usize,
    width: usize,
    /// Of the contact forces on the last box, over its weight.
    support: f64,
}

impl WithLanes for Boxes {
    type Output = Outcome;

    fn run<L: Lanes>(self, zero: L) -> Outcome {
        let mut cube = Body::new("cube", Shape::Box { half_extents: [0.1; 3] });
        if self.colliders > 1 {
            cube.parts = vec![cube.colliders()[0].clone(); self.colliders];
        }
        let cube = |at: u32| Body { position: [f64::from(at), 0.0, 0.1], ..cube.clone() };
        let floor = Body::new("floor", Shape::Plane { normal: [0.0, 0.0, 1.0] });
        let bodies = [floor].into_iter().chain((0..16).map(cube)).collect();
        let scene = Scene { bodies, ..Scene::default() };
        let impulse = -scene.gravity[2] * scene.dt * scene.bodies[16].mass;
        let scenes = vec![scene; if self.full { L::WIDTH } else { 1 }];
        let plan = Plan { probes: vec![Probe::NormalForce(Object::Body(16))], ..Plan::default() };
        let model = Model::new(&scenes, &plan);
        let (mut worlds, mut scratch) = (Worlds::new(zero, &model, &scenes, 0), Scratch::new());
        let drives = Drives { values: &[], channels: 0, worlds: scenes.len() };
        for _ in 0..2 * REVIEW_STEPS {
            step(&mut worlds, &mut scratch, &model, &drives, 0);
        }
        let support = worlds.bodies[16].normal_impulse.z.lane(0) / impulse;
        Outcome { registers: scratch.contacts.len(), width: L::WIDTH, support }
    }
}

fn rest(full: bool, colliders: usize) -> Outcome {
    InstructionSet::available()[0].dispatch(Precision::Single, Boxes { full, colliders })
}

#[test]
fn a_lone_world_becomes_contact_major_and_a_full_register_stays_world_major() {
    let alone = rest(false, 1);
    assert_eq!(alone.registers, 16 / alone.width);
    assert_eq!(rest(true, 1).registers, 16);
}

#[test]
fn each_collider_of_a_body_has_its_own_contact_and_they_ignore_each_other() {
    for full in [false, true] {
        let outcome = rest(full, 2);
        assert_eq!(outcome.registers, if full { 32 } else { 32 / outcome.width });
        assert!((outcome.support - 1.0).abs() < 1e-5, "{}", outcome.support);
    }
}

/// Some processors take a hundred times as long for each, and rounding errors of a body at rest are tiny.
#[test]
fn a_box_that_rests_on_a_slope_computes_hardly_any_subnormal_numbers() {
    let (slopes, steps) = (16, 100);
    let mut underflows = 0;
    for angle in (1..=slopes).map(|slope| 0.028 * f64::from(slope)) {
        let orientation = [(angle / 2.0).cos(), 0.0, (angle / 2.0).sin(), 0.0];
        let tilted = |half_extents, height| Body {
            orientation,
            position: math::rotate(orientation, [0.0, 0.0, height]),
            ..Body::new("box", Shape::Box { half_extents })
        };
        let ramp = Body { fixed: true, ..tilted([0.8, 0.3, 0.05], 0.0) };
        let scenes =
            [Scene { bodies: vec![ramp, tilted([0.12, 0.08, 0.06], 0.11)], ..Scene::default() }];
        let model = Model::new(&scenes, &Plan::default());
        let (mut worlds, mut scratch) = (Worlds::new(ZERO, &model, &scenes, 0), Scratch::new());
        let drives = Drives { values: &[], channels: 0, worlds: 1 };
        for _ in 0..2 {
            UNDERFLOWS.set(0);
            (0..steps).for_each(|_| step(&mut worlds, &mut scratch, &model, &drives, 0));
        }
        underflows += UNDERFLOWS.get();
    }
    assert!(
        underflows < slopes as usize * steps / 10,
        "{underflows} in {steps} steps of {slopes} slopes"
    );
}
