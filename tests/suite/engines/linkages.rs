//! Seeded random linkages on `cpu64` and on MuJoCo, which shares no method with it: MuJoCo works in
//! joint coordinates, and here takes fourth-order steps. The other adapters are held to it too.

use std::array::from_fn;

use stiction::engine::{Chunk, Engine, Plan, Probe, Registry, Samples, WorldStatus};
use stiction::scene::{Body, Coupling, Drive, Joint, JointKind, Scene, Shape, Value};

use super::peers::folder_for;
use crate::solver::rig::{Random, add, cross, length, rotate, scale, sub};

const DURATION: f64 = 0.4;
const MUJOCO_STEPS: usize = 4000;
/// Of each kind. `LINKAGES` in the environment asks for more.
const LINKAGES: u64 = 8;

/// What a linkage may have, besides its joints.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    Nothing,
    Forces,
    Gears,
    Limits,
    Friction,
    Loop,
}

fn pick(random: &mut Random, count: usize) -> usize {
    random.between(0.0, count as f64) as usize
}

/// A value from this range half of the time, and otherwise 0.
fn maybe(random: &mut Random, low: f64, high: f64) -> f64 {
    random.between(low, high) * pick(random, 2) as f64
}

/// A speck that never touches another, with the inertia of a much larger body in any pose.
fn link(random: &mut Random, position: [f64; 3]) -> Body {
    let mut body = Body::new("link", Shape::Sphere { radius: 1e-4 });
    (body.mass, body.position) = (random.between(0.3, 3.0), position);
    body.orientation = random.orientation();
    let half_extents = from_fn(|_| random.between(0.08, 0.3));
    let (moments, axes) = (Shape::Box { half_extents }.inertia(body.mass), random.orientation());
    let entry = |i: usize, j: usize| {
        let [a, b] = [i, j].map(|axis| rotate(axes, from_fn(|n| f64::from(n == axis))));
        (0..3).map(|n| moments[n] * a[n] * b[n]).sum()
    };
    body.inertia = from_fn(|i| entry(i, i));
    body.products = [entry(0, 1), entry(0, 2), entry(1, 2)];
    body
}

/// Adds a body on a new joint, in a motion that the joint allows. The joint may point either way.
fn grow(random: &mut Random, scene: &mut Scene, inner: Option<usize>, kind: JointKind) {
    let rest = Body::new("world", Shape::Sphere { radius: 1.0 });
    let from = inner.map_or(rest, |index| scene.bodies[index].clone());
    let point = add(from.position, random.vector(0.3));
    let (axis, centre) =
        (rotate(random.orientation(), [1.0, 0.0, 0.0]), add(point, random.vector(0.3)));
    let mut body = link(random, centre);
    let along = scale(axis, random.between(-1.0, 1.0));
    let (slip, turn) = match kind {
        JointKind::Hinge => ([0.0; 3], scale(along, 2.0)),
        JointKind::Slide => (along, [0.0; 3]),
        JointKind::Ball => ([0.0; 3], random.vector(2.0)),
        _ => ([0.0; 3], [0.0; 3]),
    };
    let carried = add(from.velocity, cross(from.spin, sub(centre, from.position)));
    body.velocity = add(add(carried, slip), cross(turn, sub(centre, point)));
    body.spin = add(from.spin, turn);
    let outer = scene.bodies.len();
    scene.bodies.push(body);
    let (parent, child) = match inner {
        Some(inner) if pick(random, 3) == 0 => (Some(outer), inner),
        _ => (inner, outer),
    };
    scene.joints.push(Joint::new("joint", kind, parent, child, point, axis));
}

fn add_forces(random: &mut Random, joint: &mut Joint) {
    (joint.damping, joint.armature) = (maybe(random, 0.05, 1.0), maybe(random, 0.01, 0.3));
    joint.stiffness = maybe(random, 0.5, 10.0);
    if joint.kind.has_axis() {
        (joint.rest, joint.effort) = (random.between(-0.5, 0.5), maybe(random, -2.0, 2.0));
        let mut drive = Drive::default();
        [drive.position, drive.velocity, _] = random.vector(0.5);
        (drive.stiffness, drive.damping) = (maybe(random, 1.0, 20.0), random.between(0.1, 2.0));
        drive.limit = Some(maybe(random, 0.3, 3.0)).filter(|&limit| limit > 0.0);
        joint.drive = Some(drive).filter(|_| pick(random, 2) == 0);
    }
}

fn linkage(seed: u64, extra: Extra) -> Scene {
    use JointKind::{Ball, Hinge, Slide, Weld};
    let (random, mut scene) = (&mut Random(seed), Scene::default());
    if pick(random, 4) == 0 {
        let mut root = link(random, [0.0; 3]);
        (root.velocity, root.spin) = (random.vector(1.0), random.vector(2.0));
        scene.bodies.push(root);
    }
    // A loop needs freedom left once it is closed, so its links are a chain with balls in it.
    let kinds: &[_] = match extra {
        Extra::Loop => &[Ball, Hinge, Ball, Slide, Ball],
        _ => &[Hinge, Hinge, Slide, Ball, Weld],
    };
    for count in 0..3 + pick(random, 3) {
        let (last, any) = (scene.bodies.len().checked_sub(1), pick(random, kinds.len()));
        let (inner, kind) = match extra {
            Extra::Loop => (last, kinds[count]),
            _ => (last.map(|last| last - pick(random, last.min(1) + 1)), kinds[any]),
        };
        grow(random, &mut scene, inner, kind);
    }
    if extra == Extra::Loop {
        let (last, kind) = (scene.bodies.len() - 1, [Hinge, Slide, Ball, Weld][pick(random, 4)]);
        let point = add(scene.bodies[last].position, random.vector(0.3));
        let axis = rotate(random.orientation(), [1.0, 0.0, 0.0]);
        scene.joints.push(Joint::new("closing", kind, None, last, point, axis));
    }
    let mut leader = None;
    for (index, joint) in scene.joints.iter_mut().enumerate().filter(|own| own.1.kind != Weld) {
        if extra != Extra::Nothing {
            add_forces(random, joint);
        }
        if extra == Extra::Limits {
            let lower = if joint.kind == Ball { 0.0 } else { random.between(-0.3, -0.02) };
            joint.limits = Some([lower, random.between(0.05, 0.3)]);
        }
        if extra == Extra::Friction && joint.kind.has_axis() {
            joint.friction = random.between(0.2, 4.0);
            joint.kinetic_friction = joint.friction;
        }
        if extra == Extra::Gears && joint.kind.has_axis() {
            joint.follows = leader.map(|leader| Coupling::new(leader, random.between(-2.0, 2.0)));
            leader = Some(index);
        }
    }
    if matches!(extra, Extra::Gears | Extra::Loop) {
        // MuJoCo's equalities are soft, so they must start with nothing to take up.
        scene.bodies.iter_mut().for_each(|body| (body.velocity, body.spin) = ([0.0; 3], [0.0; 3]));
    }
    scene
}

/// Where each body's centre and two of its axes' tips, 0.3 m out, are at the end.
fn points(engine: &dyn Engine, scene: &Scene, mut plan: Plan, steps: usize) -> Vec<[f64; 3]> {
    let mut scene = scene.clone();
    scene.dt = DURATION / steps as f64;
    let bodies = 0..scene.bodies.len();
    plan.probes =
        bodies.clone().flat_map(|n| [Probe::Position(n), Probe::Orientation(n)]).collect();
    let (mut simulation, mut samples) =
        (engine.start(&[scene], &plan).unwrap(), Samples::default());
    simulation.advance(&Chunk::new(steps, &plan.probes, &[steps]), &mut samples).unwrap();
    assert_eq!(simulation.status().unwrap(), [WorldStatus::Ok], "{}", engine.name());
    let of_body = |body: usize| {
        let value = |component: usize| samples.get(7 * body + component, 0, 0);
        let (centre, orientation) = (from_fn(value), from_fn(|part| value(3 + part)));
        [[0.0; 3], [0.3, 0.0, 0.0], [0.0, 0.3, 0.0]]
            .map(|tip| add(centre, rotate(orientation, tip)))
    };
    bodies.flat_map(of_body).collect()
}

/// MuJoCo with its constraints as hard as it makes them, and so damped that no limit bounces.
fn reference() -> Plan {
    let mut plan = Plan::default();
    let words = [
        ("integrator", "RK4"),
        ("drive_integrator", "same"),
        ("solref", "-1e6 -1e4"),
        ("solimp", "0.9999 0.9999"),
    ];
    plan.options.extend(words.map(|(name, word)| (name.into(), Value::Word(word.into()))));
    plan.options.insert("tolerance".into(), Value::Number(1e-12));
    plan
}

/// XPBD adds up the corrections of all of a body's joints, and by default can diverge where three meet.
fn converging(engine: &str) -> Plan {
    let mut plan = Plan::default();
    if engine == "xpbd" {
        let options = [
            ("joint_linear_relaxation", 0.2),
            ("joint_angular_relaxation", 0.2),
            ("iterations", 4.0),
        ];
        plan.options.extend(options.map(|(name, value)| (name.into(), Value::Number(value))));
    }
    plan
}

/// Takes out what one of Bullet, Rapier and Steel cannot express, and what this engine cannot.
fn plainer(mut scene: Scene, engine: &str) -> Scene {
    for joint in &mut scene.joints {
        joint.armature = 0.0;
        if joint.kind == JointKind::Ball {
            (joint.limits, joint.damping, joint.stiffness) = (None, 0.0, 0.0);
        }
        // XPBD applies a sprung slide's reaction where the spring would rest, not where it is.
        let has_no_spring = engine == "xpbd" && joint.kind == JointKind::Slide;
        if has_no_spring {
            joint.stiffness = 0.0;
        }
        if let Some(drive) = &mut joint.drive {
            if has_no_spring {
                drive.stiffness = 0.0;
            }
            // XPBD has no limit, and Kamino's includes the effort.
            if matches!(engine, "xpbd" | "kamino") {
                drive.limit = None;
            }
        }
    }
    scene
}

/// Each linkage moves some tenths of a metre, and the two engines end within `tolerance`, m.
fn agrees_with_mujoco(engine: &str, extra: Extra, (steps, tolerance): (usize, f64)) {
    let Some(folder) = folder_for(engine).and_then(|_| folder_for("mujoco")) else { return };
    let registry = Registry::load(&folder.path("")).unwrap();
    let [tested, mujoco] = [engine, "mujoco"].map(|name| &*registry.get(name).unwrap().engine);
    let is_ours = tested.capabilities().built_in;
    let linkage =
        |seed| if is_ours { linkage(seed, extra) } else { plainer(linkage(seed, extra), engine) };
    let usual = if is_ours { LINKAGES } else { LINKAGES / 4 };
    let count = std::env::var("LINKAGES").map_or(usual, |count| count.parse().unwrap());
    let distance = |seed: u64| {
        let ours = points(tested, &linkage(seed), converging(engine), steps);
        let theirs = points(mujoco, &linkage(seed), reference(), MUJOCO_STEPS);
        let distances = ours.into_iter().zip(theirs).map(|(a, b)| length(sub(a, b)));
        distances.max_by(f64::total_cmp).unwrap()
    };
    let distances: Vec<f64> = (0..count).map(distance).collect();
    let listed: Vec<_> = distances.iter().map(|own| format!("{own:.1e}")).collect();
    println!("{engine}, {extra:?}: {}", listed.join(" "));
    for (seed, distance) in (0..).zip(distances) {
        assert!(distance <= tolerance, "seed {seed}: {distance:e} m\n{:?}", linkage(seed));
    }
}

/// Steps and a tolerance. Smooth motion is of second order: at 5 rad/s, (ω h)² of a metre.
const SMOOTH: (usize, f64) = (200, 1e-4);
/// An impact or a stop falls anywhere in its step: a point at 5 m/s is off by a step's travel.
const ABRUPT: (usize, f64) = (1000, 2e-3);

#[test]
fn trees_of_ideal_joints_move_as_in_mujoco() {
    agrees_with_mujoco("cpu64", Extra::Nothing, SMOOTH);
}

#[test]
fn dampers_springs_armature_efforts_and_drives_act_as_in_mujoco() {
    agrees_with_mujoco("cpu64", Extra::Forces, SMOOTH);
}

#[test]
fn coupled_joints_move_as_in_mujoco() {
    agrees_with_mujoco("cpu64", Extra::Gears, SMOOTH);
}

#[test]
fn limits_stop_joints_as_in_mujoco() {
    agrees_with_mujoco("cpu64", Extra::Limits, ABRUPT);
}

#[test]
fn dry_friction_holds_and_brakes_joints_as_in_mujoco() {
    agrees_with_mujoco("cpu64", Extra::Friction, ABRUPT);
}

#[test]
fn loops_move_as_in_mujoco() {
    agrees_with_mujoco("cpu64", Extra::Loop, SMOOTH);
}

/// Their steps are of first order throughout.
fn translates_linkages(engine: &str, extras: &[Extra]) {
    extras.iter().for_each(|&extra| agrees_with_mujoco(engine, extra, (1000, 4e-3)));
}

#[test]
fn bullet_is_given_the_linkages_that_mujoco_is() {
    translates_linkages("bullet", &[Extra::Gears, Extra::Limits, Extra::Friction, Extra::Loop]);
}

#[test]
fn drake_is_given_the_linkages_that_mujoco_is() {
    translates_linkages("drake", &[Extra::Gears, Extra::Limits, Extra::Friction, Extra::Loop]);
}

/// Its tendons cannot couple joints whose axes are skew.
#[test]
fn physx_is_given_the_linkages_that_mujoco_is() {
    translates_linkages("physx", &[Extra::Limits, Extra::Friction, Extra::Loop]);
}

#[test]
fn rapier_is_given_the_linkages_that_mujoco_is() {
    translates_linkages("rapier", &[Extra::Gears, Extra::Limits, Extra::Friction, Extra::Loop]);
}

#[test]
fn steel_is_given_the_linkages_that_mujoco_is() {
    translates_linkages("steel", &[Extra::Gears, Extra::Limits, Extra::Loop]);
}

#[test]
fn xpbd_is_given_the_linkages_that_mujoco_is() {
    translates_linkages("xpbd", &[Extra::Gears, Extra::Loop]);
}

#[test]
fn kamino_is_given_the_linkages_that_mujoco_is() {
    translates_linkages("kamino", &[Extra::Friction, Extra::Loop]);
}
