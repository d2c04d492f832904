//! The whole solvers, over hundreds of steps of busy scenes.
//!
//! Such scenes are chaotic, so the GPU runs on undisturbed, and the Rust solver takes each step from
//! the GPU's whole state: bodies, contact cache and audit. All of that must agree after the step.
//!
//! But Newton's method is in f64 in Rust and in f32 on the GPU, and stops at a tolerance. In a step in
//! which it ran, only the velocities are compared, and by that tolerance.

use super::super::algebra::Twist;
use super::super::audit::Audit;
use super::super::collision::{Anchor, CachedContact, Hint};
use super::super::integrate::orient_all;
use super::super::scratch::Scratch;
use super::super::simd::{Drives, Layout, Pair};
use super::super::step::step;
use super::super::worlds::Worlds;
use super::agreement::{agree, assert_rare, assert_reached};
use super::cases::{Draw, flags, settings};
use super::real::{Real, ZERO};
use super::words::{Words, words};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Compensated, Quaternion, V3, v3};
use crate::engine::gpu::harness::{Inspected, Snapshot, gpu};
use crate::engine::rigid::{Law, Model, ShapeType};
use crate::engine::{Channel, Chunk, Plan, Probe};
use crate::scene::{
    self, Action, Cone, Event, Load, Object, Scene, Spring, SpringEnd, Target, math,
};

const STEPS: usize = 250;
const WORLDS: usize = 6;

/// Newton's method may stop at an error of this share of an island's motion. Where it is on the
/// threshold of running at all, the twins differ by more.
const NEWTON_SHARE: f64 = 1e-3;

/// Bodies of every shape fall on each other and on a turning belt, under every kind of force.
fn busy(draw: &mut Draw, law: Law, cone: Cone) -> Scene {
    use ShapeType::{Box, Capsule, Cylinder, Plane, Sphere};
    let mut scene = Scene { settings: settings(law, cone), ..Scene::default() };
    for (index, shape) in [Plane, Box, Box, Cylinder, Box, Sphere, Capsule].into_iter().enumerate()
    {
        let mut body = draw.body(shape);
        body.position = math::add(draw.triple(0.03), [0.0, 0.0, 0.28 * index as f64 - 0.14]);
        if index < 5 {
            let tilt = draw.pick(&[0.0, 0.05]);
            body.orientation = math::from_rotation_vector(draw.triple(tilt));
        }
        body.surface.restitution *= 0.5;
        scene.bodies.push(body);
    }
    scene.bodies[4].locked = [false, false, false, true, false, false];
    scene.loads.push(Load::new(Target::Body(2), draw.triple(3.0)));
    scene.loads[0].point = draw.triple(0.02);
    scene.springs.push(Spring::new(Target::Body(5), SpringEnd::Body(6), 20.0));
    scene.springs.push(Spring::new(Target::Body(6), SpringEnd::Point([0.0; 3]), 2.0));
    scene.springs[0].damping = 0.5;
    let [linear, point, angular] = [1.0, 0.05, 0.02].map(|size| draw.triple(size));
    scene.events.push(Event::new(170, Target::Body(1), Action::Impulse { linear, point, angular }));
    scene.events.push(Event::new(200, Target::Body(5), Action::Teleport([0.0, 0.0, 0.9])));
    scene.settings.warm_start = draw.chance(0.8);
    scene.settings.compliance = if law != Law::Patch { draw.maybe(1e-6) } else { 0.0 };
    scene.settings.relaxation = 5e3 * scene.settings.compliance;
    scene
}

/// The same, but two of the bodies have a second part, one pair does not collide, and a spring holds
/// its bodies off their centres.
fn busy_with_parts(draw: &mut Draw, law: Law, cone: Cone) -> Scene {
    let mut scene = busy(draw, law, cone);
    for (index, shape) in [(2, ShapeType::Sphere), (5, ShapeType::Box)] {
        let (body, other) = (&mut scene.bodies[index], draw.body(shape));
        let mut part = other.colliders()[0].clone();
        (part.position, part.orientation) = ([0.15, 0.0, 0.0], other.orientation);
        body.parts = vec![body.colliders()[0].clone(), part];
        body.inertia = math::scale(body.inertia, 3.0);
    }
    let pair = scene::Pair::new(Object::Body(4), Object::Body(6), scene.bodies[4].surface);
    scene.pairs.push(scene::Pair { collide: false, ..pair });
    scene.springs[0].points = [draw.triple(0.05), draw.triple(0.05)];
    scene
}

type Make = fn(&mut Draw, Law, Cone) -> Scene;

const CHANNELS: [Channel; 5] = [
    Channel::Gravity,
    Channel::Torque(0),
    Channel::SpringPoint(1),
    Channel::Spin(0),
    Channel::SurfaceVelocity(0),
];

/// The [`CHANNELS`] at the start and the end of a step, as `Chunk::drives` lays them out.
fn drives(step: usize) -> Vec<f64> {
    let at = |knot: usize| {
        let wave = libm::sin(0.03 * knot as f64);
        let (gravity, torque) = ([0.3 * wave, 0.0, -9.81], [0.0, 0.0, 0.05 * wave]);
        [gravity, torque, [0.1 * wave, 0.0, 1.0], [0.0, 0.0, 0.2 * wave], [0.0, 0.05 * wave, 0.0]]
    };
    [at(step), at(step + 1)].as_flattened().concat().iter().flat_map(|&own| [own; WORLDS]).collect()
}

/// Takes Rust values from the numbers of their WGSL twins.
struct Reader(std::vec::IntoIter<f32>);

impl Reader {
    fn number(&mut self) -> Real {
        Real(self.0.next().unwrap())
    }
    fn flag(&mut self) -> bool {
        self.number().gt(0.0)
    }
    fn vector(&mut self) -> V3<Real> {
        v3(self.number(), self.number(), self.number())
    }
    fn sum(&mut self) -> Compensated<Real> {
        Compensated { high: self.vector(), low: self.vector() }
    }
    fn quaternion(&mut self) -> Quaternion<Real> {
        Quaternion { v: self.vector(), w: self.number() }
    }
    fn cached(&mut self) -> CachedContact<Real> {
        CachedContact {
            sliding: self.flag(),
            bounced: self.flag(),
            on_face: self.flag(),
            pivoted: self.flag(),
            pivot_velocity: self.vector(),
            calm_time: self.number(),
            steady: self.flag(),
            owed: self.number(),
            anchor: Anchor { holds: self.flag(), shift: self.vector(), twist: self.number() },
            hint: Hint { loaded: self.flag(), pressure_centre: self.vector() },
            wrench: Twist { linear: self.vector(), angular: self.vector() },
            resistance: self.vector(),
            points: [(); 4].map(|()| self.vector()),
        }
    }
    fn audit(&mut self) -> Audit<Real> {
        let [gained, lasting, residual, surplus, overlap, staying, clock] =
            [(); 7].map(|()| self.number());
        Audit { residual, surplus, gained, overlap, staying, lasting, clock }
    }
}

/// The Rust solver in the state of one of the GPU's worlds.
fn from_gpu(snapshot: &Snapshot, model: &Model, scenes: &[Scene], world: usize) -> Worlds<Real> {
    let mut worlds = Worlds::new(ZERO, model, &scenes[world..=world], world);
    for (index, body) in worlds.bodies.iter_mut().enumerate() {
        let records =
            ["position", "orientation", "velocity", "recorded_impulses", "belt", "motion"];
        let mut own = Reader(snapshot.body(world, index, &records).into_iter());
        body.pose.position = own.sum();
        (body.orientation, body.orientation_low) = (own.quaternion(), own.quaternion());
        (body.dynamics.velocity, body.dynamics.spin) = (own.sum(), own.sum());
        (body.normal_impulse, body.friction_impulse) = (own.vector(), own.vector());
        body.dynamics.belt = own.vector() + own.vector();
        let _disturbed = own.flag();
        body.deltas.motion.linear = own.vector();
    }
    orient_all(&mut worlds.bodies, model, ZERO);
    let entry = |(key, numbers): (_, Vec<f32>)| {
        (Pair { key, number: 0, worlds: 1 }, Reader(numbers.into_iter()).cached())
    };
    let (pairs, cache): (_, Vec<_>) = snapshot.cache(world).into_iter().map(entry).unzip();
    (worlds.layout, worlds.cache) = (Layout::WorldMajor(pairs), cache.into());
    worlds.audit = Reader(snapshot.audit(world).into_iter()).audit();
    for (channel, slope) in worlds.forces.slopes.iter_mut().enumerate() {
        *slope = Reader(snapshot.slope(world, channel).into_iter()).vector();
    }
    worlds.trouble = Real(snapshot.header(world, "progress", "trouble"));
    worlds.steps_taken = snapshot.header(world, "progress", "steps") as u32;
    worlds
}

/// Hands `put` the name and the numbers of everything that the next step reads. Compensated sums go
/// as their change since the `start` of the step, which keeps all of their digits.
fn state(
    worlds: &Worlds<Real>,
    start: &Worlds<Real>,
    model: &Model,
    mut put: impl FnMut(std::fmt::Arguments<'_>, Vec<f32>),
) {
    for (index, (body, old)) in worlds.bodies.iter().zip(start.bodies.iter()).enumerate() {
        let [now, before] = [body, old].map(|body| {
            let (high, low, own) = (body.orientation, body.orientation_low, &body.dynamics);
            let [v, w] = [(high.v, low.v), (V3::all(high.w), V3::all(low.w))]
                .map(|(high, low)| Compensated { high, low });
            [body.pose.position, v, w, own.velocity, own.spin].map(|sum| sum.lane(0))
        });
        for (at, name) in ["position", "orientation", "w", "velocity", "spin"].iter().enumerate() {
            let moved = math::sub(now[at], before[at]).map(|part| part as f32);
            put(format_args!("body {index}'s {name}"), moved.words());
        }
        let impulses = words![body.normal_impulse, body.friction_impulse];
        put(format_args!("body {index}'s contact impulses"), impulses);
        put(format_args!("body {index}'s belt"), body.dynamics.belt.words());
    }
    let Layout::WorldMajor(pairs) = &worlds.layout else { panic!("one lane is world-major") };
    for key in (0..model.colliders.len()).flat_map(|later| (0..later).map(move |own| (later, own)))
    {
        let found = pairs.iter().position(|pair| pair.key == key).map(|at| worlds.cache[at]);
        let own = found.unwrap_or(CachedContact::blank(ZERO));
        let shape = model.colliders[model.ordered(key.1, key.0)[1]].shape;
        let (loaded, at_points) = (own.hint.loaded, model.friction.at_points);
        let anchored = matches!(model.friction.law, Law::Patch | Law::Anchors);
        let corners = match shape {
            ShapeType::Sphere => 1,
            ShapeType::Capsule => 2,
            _ => 4,
        };
        put(format_args!("pair {key:?} touching and loaded"), words![found.is_some(), loaded]);
        for (name, numbers, used) in [
            ("flags", words![own.sliding, own.bounced, own.on_face, own.anchor.holds], true),
            ("pivot", own.pivoted.words(), true),
            ("pivot's velocity", own.pivot_velocity.words(), own.pivoted),
            ("calm time", own.calm_time.words(), true),
            ("arrival", words![own.steady, own.owed], !at_points),
            ("anchor", words![own.anchor.shift, own.anchor.twist], anchored),
            ("pressure centre", own.hint.pressure_centre.words(), true),
            ("wrench", own.wrench.words(), !at_points),
            ("resistance", own.resistance.words(), true),
            ("points", own.points[..corners].words(), at_points),
        ] {
            put(format_args!("pair {key:?}'s {name}"), numbers.words_if(loaded && used));
        }
    }
    for (channel, slope) in worlds.forces.slopes.iter().enumerate() {
        put(format_args!("channel {channel}'s slope"), slope.words());
    }
    let Audit { residual, surplus, gained, staying, lasting, clock, .. } = worlds.audit;
    put(format_args!("the residual"), residual.words());
    put(format_args!("the energy gained"), words![surplus, gained]);
    put(format_args!("the lasting overlap"), words![staying, lasting, clock]);
    put(format_args!("the trouble"), worlds.trouble.words());
}

fn describe(worlds: &Worlds<Real>) -> String {
    let any = |test: fn(&CachedContact<Real>) -> bool| {
        worlds.cache.iter().any(|own| own.hint.loaded && test(own))
    };
    flags([
        ("slides", any(|own| own.sliding)),
        ("bounces", any(|own| own.bounced)),
        ("rests on a face", any(|own| own.on_face && own.anchor.holds)),
        ("rolls", any(|own| own.resistance.x.abs().gt(0.0))),
        ("pivots", any(|own| own.pivoted)),
        ("unconverged", worlds.audit.residual.gt(1e-5)),
        ("crowded", worlds.cache.len() > 5),
    ])
}

/// The largest difference between a body's two velocities, over the fastest body's speed.
fn discrepancy(one: &Worlds<Real>, other: &Worlds<Real>) -> f64 {
    let (mut difference, mut speed) = (0.0, 0.0);
    for (one, other) in one.bodies.iter().zip(other.bodies.iter()) {
        let apart = one.dynamics.twist() - other.dynamics.twist();
        let size = apart.linear.length() + apart.angular.length() * one.radius;
        (difference, speed) = (size.lane(0).max(difference), one.dynamics.speed.lane(0).max(speed));
    }
    difference / speed
}

/// Each seed is a batch of worlds.
fn run_in_lockstep(make: Make, seeds: &[u64], law: Law, cone: Cone) {
    let Some(_) = gpu() else { return };
    let on_thresholds = seeds.iter().flat_map(|&seed| compare_batch(make, seed, law, cone));
    // A step has several contacts, each with its own thresholds.
    assert_rare(&Vec::from_iter(on_thresholds), 0.1);
}

/// For each step that is compared in full, whether it is on a threshold.
fn compare_batch(make: Make, seed: u64, law: Law, cone: Cone) -> Vec<bool> {
    let mut draw = Draw(seed);
    let scenes = [(); WORLDS].map(|()| make(&mut draw, law, cone));
    let probes = vec![Probe::NormalForce(Object::Body(0))];
    let plan = Plan { probes, channels: CHANNELS.into(), ..Plan::default() };
    let (model, mut batch) = (Model::new(&scenes, &plan), Inspected::new(&scenes, &plan));
    let (mut before, mut names) = (batch.read(), Vec::new());
    let first = from_gpu(&before, &model, &scenes, 0);
    state(&first, &first, &model, |name, numbers| {
        names.extend((0..numbers.len()).map(|at| format!("{name}[{at}]")));
    });
    let (mut on_thresholds, mut descriptions) = (Vec::new(), Vec::new());
    let mut discrepancies = Vec::new();
    for number in 0..STEPS {
        let values = drives(number);
        batch.advance(&Chunk { drives: &values, ..Chunk::new(1, &[], &[]) });
        let (after, drives) =
            (batch.read(), Drives { values: &values, channels: CHANNELS.len(), worlds: WORLDS });
        for world in 0..WORLDS {
            let [start, end] = [&before, &after].map(|own| from_gpu(own, &model, &scenes, world));
            let numbers = |worlds: &Worlds<Real>| {
                let mut all = Vec::new();
                state(worlds, &start, &model, |_, numbers| all.extend(numbers));
                all
            };
            let stepped = || {
                let mut worlds = from_gpu(&before, &model, &scenes, world);
                step(&mut worlds, &mut Scratch::new(), &model, &drives, 0);
                worlds
            };
            descriptions.push(describe(&end));
            if after.newton(world) != before.newton(world) {
                discrepancies.push(discrepancy(&stepped(), &end));
                continue;
            }
            let verdict = agree(&names, &numbers(&end), || numbers(&stepped()));
            on_thresholds
                .push(verdict.unwrap_or_else(|why| panic!("world {world}, step {number}: {why}")));
        }
        before = after;
    }
    assert_eq!(discrepancies.len() >= 3, model.has_newton(), "whether Newton's method ran");
    assert!(discrepancies.len() < on_thresholds.len(), "most steps are compared in full");
    assert_rare(
        &Vec::from_iter(discrepancies.iter().map(|&own| own > NEWTON_SHARE || own.is_nan())),
        0.1,
    );
    assert_reached(
        &descriptions,
        &["slides", "bounces", "face", "rolls", "pivots", "unconverged", "crowded"],
    );
    on_thresholds
}

#[test]
fn with_patch_friction_every_step_of_busy_scenes_agrees() {
    run_in_lockstep(busy, &[6], Law::Patch, Cone::Circle);
}

#[test]
fn with_parts_every_step_of_busy_scenes_agrees() {
    run_in_lockstep(busy_with_parts, &[13], Law::Patch, Cone::Circle);
}

#[test]
fn with_point_friction_every_step_of_busy_scenes_agrees() {
    run_in_lockstep(busy, &[7], Law::Point, Cone::Circle);
    // A pyramid has only sweeps. A pile that they cannot solve amplifies rounding for as long as it
    // stands, so the share of such steps needs more worlds.
    run_in_lockstep(busy, &[8, 12], Law::Point, Cone::Inscribed);
}

#[test]
fn with_anchors_and_with_the_coupled_and_convex_laws_every_step_of_busy_scenes_agrees() {
    run_in_lockstep(busy, &[9], Law::Anchors, Cone::Circle);
    run_in_lockstep(busy, &[10], Law::Coupled, Cone::Circle);
    run_in_lockstep(busy, &[11], Law::Convex, Cone::Circle);
}
