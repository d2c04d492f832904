//! A simulation that goes on while the reader pulls its particles.
//!
//! The hand is a spring to a driven point. An engine's springs are fixed when it starts, so on each
//! grab, release and new spring we start it again from the state that it has reached.

use serde::{Deserialize, Serialize};

use super::rig::{self, Join};
use crate::engine::{
    Channel, Chunk, CpuEngine, Engine, EngineError, Plan, Probe, Samples, Simulation, WorldStatus,
};
use crate::notebook::{Drive, World};
use crate::scene::math::{length, sub};
use crate::scene::{LinkOverride, Scene, Soft, Spring, SpringEnd, Target, Vec3};

/// The most simulated time in one request, s. A slow machine then shows slow motion, not a jump.
const LONGEST_STRETCH: f64 = 0.05;
/// The most particle-steps in one request, and in one chunk of the run-up.
const MOST_WORK: usize = 400_000;
/// The angular frequency at which the hand draws the whole body, rad/s.
const HAND_FREQUENCY: f64 = 20.0;
/// The hand's ω·dt on its own particle, and its damping's c·dt/m, stay below this to be stable.
const HAND_STABILITY: f64 = 0.4;

/// A particle in the reader's hand, and where the hand is.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(super) struct Hold {
    soft: usize,
    particle: u32,
    to: Vec3,
}

/// Where everything is.
#[derive(Serialize)]
pub(super) struct State {
    time: f64,
    /// For each body: x, y, z, qw, qx, qy, qz.
    poses: Vec<Vec<f64>>,
    /// For each soft body: x, y and z of each particle in turn.
    particles: Vec<Vec<f64>>,
}

pub(super) struct Live {
    /// The study's scene as of the last sample, without the reader's hand and springs.
    scene: Scene,
    /// The parameters of its row, which the drives read.
    row: Vec<f64>,
    drives: Vec<Drive>,
    step: usize,
    held: Vec<Hold>,
    joined: Vec<Join>,
    /// The soft bodies as they started, which gives a new spring its rest length.
    at_start: Vec<Soft>,
    simulation: Box<dyn Simulation>,
}

impl Live {
    /// Runs the world up to `time`, or for as long as it `is_wanted`. Loads that read signals are
    /// left out.
    pub fn new(
        world: World,
        row: Vec<f64>,
        time: f64,
        is_wanted: impl Fn() -> bool,
    ) -> Result<Self, EngineError> {
        let steps = ((time / world.scene.dt).round() as usize).min(world.steps);
        let (scene, origins) = with_rest_lengths(world.scene);
        let timed = world.drives.iter().filter(|drive| drive.period.is_none());
        let drives: Vec<Drive> = timed.flat_map(|drive| retarget(drive, &origins)).collect();
        let simulation = start(&scene, &drives, &[], 0)?;
        let (held, joined, at_start) = (Vec::new(), Vec::new(), scene.softs.clone());
        let mut live = Self { scene, row, drives, step: 0, held, joined, at_start, simulation };
        while live.step < steps && is_wanted() {
            live.take((steps - live.step).min(live.most_steps()), &[])?;
        }
        Ok(live)
    }

    /// Goes on for about `seconds`, while the hand moves to these places. `joined` are all the
    /// springs that the reader has added.
    pub fn advance(
        &mut self,
        seconds: f64,
        held: &[Hold],
        joined: &[Join],
    ) -> Result<State, EngineError> {
        let exists = |hold: &Hold| {
            let soft = self.scene.softs.get(hold.soft);
            soft.is_some_and(|soft| (hold.particle as usize) < soft.points.len())
        };
        if held.len() > 2 || !held.iter().all(exists) {
            return Err(EngineError::Unsupported(
                "hold one or two of the scene's particles".into(),
            ));
        }
        let which = |hold: &Hold| (hold.soft, hold.particle);
        if !held.iter().map(which).eq(self.held.iter().map(which)) || joined != self.joined {
            let mut scene = self.scene.clone();
            for (soft, at_start) in scene.softs.iter_mut().zip(&self.at_start) {
                rig::add(soft, at_start, joined);
            }
            self.simulation = start(&scene, &self.drives, held, self.step)?;
            (self.held, self.joined) = (held.to_vec(), joined.to_vec());
        }
        let steps = (seconds.clamp(0.0, LONGEST_STRETCH) / self.scene.dt).round() as usize;
        self.take(steps.clamp(1, self.most_steps()), held)?;
        let Scene { bodies, softs, dt, .. } = &self.scene;
        Ok(State {
            time: self.step as f64 * dt,
            poses: bodies
                .iter()
                .map(|body| [&body.position[..], &body.orientation].concat())
                .collect(),
            particles: softs.iter().map(|soft| soft.points.as_flattened().to_vec()).collect(),
        })
    }

    fn most_steps(&self) -> usize {
        let particles: usize = self.scene.softs.iter().map(|soft| soft.points.len()).sum();
        (MOST_WORK / (particles.max(100) * self.scene.knots_per_step())).max(1)
    }

    /// Takes some steps, with the hand moving evenly from where it was, and keeps the state.
    fn take(&mut self, steps: usize, held: &[Hold]) -> Result<(), EngineError> {
        let knots = steps * self.scene.knots_per_step();
        let mut table = Vec::new();
        for knot in 0..=knots {
            let share = knot as f64 / knots as f64;
            let time = (self.step as f64 + share * steps as f64) * self.scene.dt;
            table.extend(self.drives.iter().flat_map(|drive| drive.value(&self.row, time, &[])));
            for (from, hold) in self.held.iter().zip(held) {
                table.extend(
                    (0..3).map(|axis| from.to[axis] + share * (hold.to[axis] - from.to[axis])),
                );
            }
        }
        let (probes, last, mut samples) = (probes(&self.scene), [steps], Samples::default());
        let chunk = Chunk { drives: &table, ..Chunk::new(steps, &probes, &last) };
        self.simulation.advance(&chunk, &mut samples)?;
        if let Some(WorldStatus::Failed(why) | WorldStatus::Unsupported(why)) =
            self.simulation.status()?.pop()
        {
            return Err(EngineError::Failed(why));
        }
        (self.step, self.held) = (self.step + steps, held.to_vec());
        read_state(&mut self.scene, &samples);
        Ok(())
    }
}

/// All that a restart needs, in the order that [`read_state`] takes it.
fn probes(scene: &Scene) -> Vec<Probe> {
    let body = |n| [Probe::Position(n), Probe::Orientation(n), Probe::Velocity(n), Probe::Spin(n)];
    let soft = |(soft, body): (usize, &Soft)| {
        let (first, count) = (0, body.points.len());
        [
            Probe::ParticlePositions { soft, first, count },
            Probe::ParticleVelocities { soft, first, count },
        ]
    };
    (0..scene.bodies.len())
        .flat_map(body)
        .chain(scene.softs.iter().enumerate().flat_map(soft))
        .collect()
}

fn read_state(scene: &mut Scene, samples: &Samples) {
    let mut component = 0;
    let mut next = |_| {
        component += 1;
        samples.get(component - 1, 0, 0)
    };
    for body in &mut scene.bodies {
        body.position = std::array::from_fn(&mut next);
        body.orientation = std::array::from_fn(&mut next);
        body.velocity = std::array::from_fn(&mut next);
        body.spin = std::array::from_fn(&mut next);
    }
    for soft in &mut scene.softs {
        let count = soft.points.len();
        soft.points = (0..count).map(|_| std::array::from_fn(&mut next)).collect();
        soft.velocities = (0..count).map(|_| std::array::from_fn(&mut next)).collect();
    }
}

/// Starts from `scene`, in which `step` steps have passed, with a spring to the hand for each hold.
fn start(
    scene: &Scene,
    drives: &[Drive],
    held: &[Hold],
    step: usize,
) -> Result<Box<dyn Simulation>, EngineError> {
    let mut scene = scene.clone();
    scene.events.retain(|event| event.step as usize >= step);
    scene.events.iter_mut().for_each(|event| event.step -= step as u32);
    let mut channels: Vec<Channel> = drives.iter().map(|drive| drive.channel).collect();
    for hold in held {
        channels.push(Channel::SpringPoint(scene.springs.len()));
        scene.springs.push(hand(&scene, hold));
    }
    let plan = Plan { channels, probes: probes(&scene), ..Plan::default() };
    CpuEngine::f64().start(&[scene], &plan)
}

fn hand(scene: &Scene, hold: &Hold) -> Spring {
    let soft = &scene.softs[hold.soft];
    let rate = HAND_STABILITY * f64::from(scene.settings.substeps) / scene.dt;
    let stiffness = (soft.mass * HAND_FREQUENCY.powi(2)).min(soft.particle_mass() * rate * rate);
    let damping = (stiffness * soft.mass).sqrt().min(soft.particle_mass() * rate);
    let target = Target::Particles { soft: hold.soft, particles: [hold.particle].into() };
    Spring {
        damping,
        length: Some(0.0),
        ..Spring::new(target, SpringEnd::Point(hold.to), stiffness)
    }
}

/// Writes out each rest length that is "the distance at the start", which a restart would move.
/// A spring on several particles becomes one on each; the list gives each new spring's old index.
fn with_rest_lengths(mut scene: Scene) -> (Scene, Vec<usize>) {
    for soft in &mut scene.softs {
        let own = soft.springs().enumerate().map(|(link, spring)| LinkOverride {
            link,
            stiffness: Some(spring.stiffness),
            damping: Some(spring.damping),
            length: Some(spring.length),
        });
        soft.overrides = own.collect();
    }
    let (mut springs, mut origins) = (Vec::new(), Vec::new());
    for (index, spring) in scene.springs.iter().enumerate() {
        let far = match spring.to {
            SpringEnd::Body(body) => scene.bodies[body].position,
            SpringEnd::Point(point) => point,
        };
        let mut add = |target: Target, near: Vec3| {
            let length = spring.length.or(Some(length(sub(far, near))));
            springs.push(Spring { target, length, ..spring.clone() });
            origins.push(index);
        };
        match spring.target {
            Target::Body(body) => add(Target::Body(body), scene.bodies[body].position),
            Target::Particles { soft, ref particles } => {
                for &particle in particles.iter() {
                    let near = scene.softs[soft].points[particle as usize];
                    add(Target::Particles { soft, particles: [particle].into() }, near);
                }
            }
        }
    }
    scene.springs = springs;
    (scene, origins)
}

/// A drive of a spring's point, for each of the springs that took that spring's place.
fn retarget(drive: &Drive, origins: &[usize]) -> Vec<Drive> {
    let Channel::SpringPoint(old) = drive.channel else { return vec![drive.clone()] };
    let copy = |new: usize| {
        let mut copy = drive.clone();
        copy.channel = Channel::SpringPoint(new);
        copy
    };
    (0..origins.len()).filter(|&new| origins[new] == old).map(copy).collect()
}
