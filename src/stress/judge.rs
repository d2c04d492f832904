//! Watches one world's samples, and nothing else of its engine, for violations.

use std::array::from_fn;
use std::mem::discriminant;

use super::generate::Trial;
use super::invariant::{
    ENERGY_SHARE, GAP_SHARE, Invariant, LASTING_SHARE, LASTING_TIME, Steps, Violation,
    deepest_allowed,
};
use crate::scene::math::{self, Quat, Vec3, add, dot, length, scale, sub};
use crate::scene::motion::BodyState;
use crate::scene::penetration::{Compound, Solid};
use crate::scene::{Body, Shape};

/// Overlaps cost more to measure than a step to take, so they are measured once in this many.
const OVERLAP_STEPS: usize = 4;
/// Blows within a step, which no sample shows, may cost a body this share of its reported path.
const HIDDEN_SHARE: f64 = 0.25;

/// A free body in one sample.
#[derive(Clone, Copy, Debug)]
pub struct Motion {
    pub position: Vec3,
    pub orientation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl Motion {
    pub fn of(body: &Body) -> Self {
        let Body { position, orientation, velocity, spin, .. } = *body;
        Self { position, orientation, velocity, spin }
    }

    /// From its components, in the order of the fields.
    pub fn read(next: &mut impl FnMut() -> f64) -> Self {
        let (position, orientation) = (from_fn(|_| next()), math::normalized(from_fn(|_| next())));
        Self { position, orientation, velocity: from_fn(|_| next()), spin: from_fn(|_| next()) }
    }

    fn solid(&self, shape: Shape) -> Solid {
        Solid { shape, position: self.position, orientation: self.orientation }
    }

    /// At most how far a point of a body of this radius is from where it was then.
    fn distance_from(&self, then: &Self, radius: f64) -> f64 {
        let [_, x, y, z] = math::compose(self.orientation, math::inverse(then.orientation));
        length(sub(self.position, then.position)) + 2.0 * radius * length([x, y, z])
    }
}

/// The integral of a velocity or a spin over a window.
#[derive(Clone, Copy, Default)]
struct Integral {
    sum: Vec3,
    path: f64,
    /// The most by which another consistent rule of integration may differ.
    doubt: f64,
}

impl Integral {
    fn add(&mut self, before: Vec3, after: Vec3, dt: f64) {
        let part = scale(add(before, after), dt / 2.0);
        self.sum = add(self.sum, part);
        self.path += length(part);
        self.doubt += dt * length(sub(after, before)) + HIDDEN_SHARE * length(part);
    }
}

/// What has been seen since a window began.
struct Window {
    first: usize,
    start: Vec<Motion>,
    /// Of each body's velocity and spin.
    integrals: Vec<[Integral; 2]>,
    most_energy: f64,
    /// Over its steps, of the fastest point's speed.
    speed_sum: f64,
    /// The sum of all overlaps, at most. An engine may undo them without reporting a speed.
    overlap: f64,
}

impl Window {
    fn new(first: usize, start: &[Motion], energy: f64, overlap: f64) -> Self {
        let integrals = vec![Default::default(); start.len()];
        Self { first, start: start.into(), integrals, most_energy: energy, speed_sum: 0.0, overlap }
    }
}

/// A free body, and a body before it.
struct Pair {
    bodies: [usize; 2],
    /// An overlap up to this is none, m.
    harmless: f64,
    depth: f64,
    /// While they overlap: since which step, and by how much at least.
    since: Option<(usize, f64)>,
}

pub struct Judge<'a> {
    trial: &'a Trial,
    step: usize,
    last: Vec<Motion>,
    /// Where each body was when its overlaps were last measured.
    measured: Vec<Motion>,
    pairs: Vec<Pair>,
    window: Window,
    starting_energy: f64,
    /// Of all past windows, the one whose most energy is the least. A window, and not an instant,
    /// lets a contact hold energy for a moment and give it back.
    ceiling: (f64, Steps),
    /// Of the windows in the run's second half, the stillest: its mean speed.
    stillest: Option<(f64, Steps)>,
    violations: Vec<Violation>,
}

impl<'a> Judge<'a> {
    pub fn new(trial: &'a Trial) -> Self {
        let bodies = &trial.scene.bodies;
        let start: Vec<Motion> = bodies[trial.free()].iter().map(Motion::of).collect();
        let pair = |a: usize, b: usize| {
            let thinner = bodies[a].inner_radius().min(bodies[b].inner_radius());
            Pair { bodies: [a, b], harmless: LASTING_SHARE * thinner, depth: 0.0, since: None }
        };
        let energy = energy(trial, &start);
        Self {
            trial,
            step: 0,
            pairs: trial.free().flat_map(|a| (0..a).map(move |b| pair(a, b))).collect(),
            window: Window::new(0, &start, energy, 0.0),
            starting_energy: energy,
            ceiling: (energy, [0, 0]),
            stillest: None,
            violations: Vec::new(),
            measured: start.clone(),
            last: start,
        }
    }

    /// Takes the free bodies after the next step.
    pub fn see(&mut self, motions: &[Motion]) {
        self.step += 1;
        let energy = energy(self.trial, motions);
        if !energy.is_finite() {
            self.violations = vec![Violation::unfinished("the state is not finite".into())];
            return;
        }
        let (ceiling, earlier) = self.ceiling;
        let bound = ENERGY_SHARE * self.starting_energy;
        self.hold(Invariant::Energy { earlier }, energy - ceiling, bound, [self.step; 2]);
        self.watch_escapes(motions);
        self.watch_joints(motions);
        if self.step.is_multiple_of(OVERLAP_STEPS) {
            self.measure_overlaps(motions);
            self.watch_overlaps();
        }
        self.extend_window(motions, energy);
        if self.step - self.window.first == self.trial.window() {
            self.close_window(motions);
            self.window = Window::new(self.step, motions, energy, self.overlap());
        }
        self.last.copy_from_slice(motions);
    }

    /// The worst violation of each invariant, in the order in which they began.
    pub fn finish(mut self) -> Vec<Violation> {
        if let Some((speed, steps)) = self.stillest.filter(|_| self.trial.must_settle()) {
            self.hold(Invariant::Rest, speed, self.trial.rest_speed(), steps);
        }
        self.violations
    }

    fn hold(&mut self, invariant: Invariant, figure: f64, bound: f64, steps: Steps) {
        if figure <= bound {
            return;
        }
        let same = |old: &&mut Violation| discriminant(&old.invariant) == discriminant(&invariant);
        match self.violations.iter_mut().find(same) {
            Some(old) if old.figure - old.bound >= figure - bound => {}
            Some(old) => *old = Violation { invariant, figure, bound, steps },
            None => self.violations.push(Violation { invariant, figure, bound, steps }),
        }
    }

    fn watch_escapes(&mut self, motions: &[Motion]) {
        let [low, high] = self.trial.room;
        for (body, motion) in self.trial.free().zip(motions) {
            let beyond = [sub(low, motion.position), sub(motion.position, high)];
            let farthest = beyond.into_iter().flatten().fold(f64::MIN, f64::max);
            self.hold(Invariant::Escape(body), farthest, 0.0, [self.step; 2]);
        }
    }

    fn watch_joints(&mut self, motions: &[Motion]) {
        let trial = self.trial;
        let state = |body: usize| {
            let Motion { position, orientation, velocity, spin } =
                motions[body - trial.free().start];
            BodyState { position, orientation, velocity, spin }
        };
        for (index, joint) in trial.scene.joints.iter().enumerate() {
            let gap = joint.motion(&trial.scene, state).gap;
            self.hold(Invariant::Gap(index), gap, GAP_SHARE * trial.size, [self.step; 2]);
        }
    }

    fn measure_overlaps(&mut self, motions: &[Motion]) {
        let (bodies, first) = (&self.trial.scene.bodies, self.trial.free().start);
        // A body that has moved by a hundredth of a harmless overlap keeps the depths that it had.
        let mut has_moved = vec![false; bodies.len()];
        for (body, (now, then)) in (first..).zip(motions.iter().zip(&mut self.measured)) {
            let shape = bodies[body].shape;
            let unnoticed = LASTING_SHARE * LASTING_SHARE * shape.inner_radius();
            if now.distance_from(then, shape.bounding_radius()) > unnoticed {
                (has_moved[body], *then) = (true, *now);
            }
        }
        let solid = |body: usize| match body.checked_sub(first) {
            Some(free) => motions[free].solid(bodies[body].shape),
            None => Solid::of(&bodies[body]),
        };
        for pair in self.pairs.iter_mut().filter(|pair| pair.bodies.iter().any(|&n| has_moved[n])) {
            pair.depth = if pair.bodies.iter().all(|&body| bodies[body].parts.is_empty()) {
                let [a, b] = pair.bodies.map(solid);
                a.depth_beyond(&b, pair.harmless)
            } else {
                let [a, b] = pair.bodies.map(|body| {
                    Compound::posed(&bodies[body], solid(body).position, solid(body).orientation)
                });
                Some(a.depth_in(&b)).filter(|&depth| depth > pair.harmless).unwrap_or(0.0)
            };
        }
    }

    fn watch_overlaps(&mut self) {
        let (trial, step) = (self.trial, self.step);
        let lasting = (2 * trial.window()).max((LASTING_TIME / trial.scene.dt) as usize);
        for index in 0..self.pairs.len() {
            let Pair { bodies, harmless, depth, ref mut since } = self.pairs[index];
            if depth == 0.0 {
                *since = None;
                continue;
            }
            let (first, least) = since.map_or((step, depth), |(at, least)| (at, least.min(depth)));
            let has_lasted = step - first >= lasting;
            *since = Some(if has_lasted { (step, depth) } else { (first, least) });
            let [a, b] = bodies.map(|body| &trial.scene.bodies[body]);
            self.hold(Invariant::DeepOverlap(bodies), depth, deepest_allowed(a, b), [step; 2]);
            if has_lasted {
                self.hold(Invariant::LastingOverlap(bodies), least, harmless, [first, step]);
            }
        }
        self.window.overlap = self.window.overlap.max(self.overlap());
    }

    fn overlap(&self) -> f64 {
        self.pairs.iter().map(|pair| pair.depth).sum()
    }

    fn extend_window(&mut self, motions: &[Motion], energy: f64) {
        let (scene, window) = (&self.trial.scene, &mut self.window);
        let mut fastest: f64 = 0.0;
        for (free, body) in scene.bodies[self.trial.free()].iter().enumerate() {
            let (before, after) = (&self.last[free], &motions[free]);
            let [velocity, spin] = &mut window.integrals[free];
            velocity.add(before.velocity, after.velocity, scene.dt);
            spin.add(before.spin, after.spin, scene.dt);
            let rim = body.shape.bounding_radius() * length(after.spin);
            fastest = fastest.max(length(after.velocity) + rim);
        }
        window.speed_sum += fastest;
        window.most_energy = window.most_energy.max(energy);
    }

    fn close_window(&mut self, motions: &[Motion]) {
        let (trial, steps) = (self.trial, [self.window.first, self.step]);
        if self.window.most_energy < self.ceiling.0 {
            self.ceiling = (self.window.most_energy, steps);
        }
        let speed = self.window.speed_sum / trial.window() as f64;
        if 2 * steps[0] >= trial.steps && self.stillest.is_none_or(|(least, _)| speed < least) {
            self.stillest = Some((speed, steps));
        }
        let unreported = trial.rest_speed() * trial.time(trial.window()) + self.window.overlap;
        for (free, body) in trial.free().enumerate() {
            let (start, end) = (self.window.start[free], motions[free]);
            let ([velocity, spin], shape) =
                (self.window.integrals[free], trial.scene.bodies[body].shape);
            let unreported = unreported + LASTING_SHARE * shape.inner_radius();
            let strayed = length(sub(sub(end.position, start.position), velocity.sum));
            self.hold(Invariant::Speed(body), strayed, velocity.doubt + unreported, steps);
            // Turns add up like vectors only while they are small.
            if spin.path < 1.0 {
                let turned = math::angle(start.orientation, end.orientation);
                let bound = spin.doubt + unreported / shape.inner_radius();
                self.hold(Invariant::Spin(body), (turned - length(spin.sum)).abs(), bound, steps);
            }
        }
    }
}

/// The free bodies' kinetic and potential energy, J.
fn energy(trial: &Trial, motions: &[Motion]) -> f64 {
    let of_body = |(body, motion): (&Body, &Motion)| {
        let kinetic = body.kinetic_energy(motion.orientation, motion.velocity, motion.spin);
        kinetic - body.mass * dot(trial.scene.gravity, motion.position)
    };
    trial.scene.bodies[trial.free()].iter().zip(motions).map(of_body).sum()
}
