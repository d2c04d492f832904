//! The particle solver, through the engine boundary.

mod closed_forms;
mod contacts;
mod parity;
mod parts;

use stiction::engine::{
    Channel, Chunk, CpuEngine, Engine, GpuEngine, Plan, Probe, Samples, WorldStatus,
};
use stiction::scene::{Body, Integrator, Scene, Shape, Soft, Surface, Target, Vec3};

const G: f64 = 9.81;
const INTEGRATORS: [Integrator; 4] =
    [Integrator::Symplectic, Integrator::Euler, Integrator::Midpoint, Integrator::Rk4];

fn engines() -> Vec<Box<dyn Engine>> {
    let mut engines: Vec<Box<dyn Engine>> =
        vec![Box::new(CpuEngine::f64()), Box::new(CpuEngine::f32())];
    match GpuEngine::new().info() {
        Ok(_) => engines.push(Box::new(GpuEngine::new())),
        Err(why) => crate::skip::skipped_outside_ci(format!("on gpu: {why}")),
    }
    engines
}

/// One particle of 1 kg among these bodies, at a step of 1 ms.
fn lone_particle(position: Vec3, velocity: Vec3, bodies: Vec<Body>) -> Scene {
    let mut soft = Soft::new("bead", [position]);
    soft.velocities = [velocity].into();
    let mut scene = Scene::default();
    (scene.dt, scene.softs, scene.bodies) = (1e-3, vec![soft], bodies);
    scene
}

fn set_surface(scene: &mut Scene, friction: f64, kinetic_friction: f64, restitution: f64) {
    let mut surface = Surface::with_friction(friction);
    (surface.kinetic_friction, surface.restitution) = (kinetic_friction, restitution);
    scene.bodies.iter_mut().for_each(|body| body.surface = surface);
    scene.softs.iter_mut().for_each(|soft| soft.surface = surface);
}

fn fixed(shape: Shape, position: Vec3) -> Body {
    let mut body = Body::new("obstacle", shape);
    (body.position, body.fixed) = (position, true);
    body
}

fn plane(normal: Vec3) -> Body {
    fixed(Shape::Plane { normal }, [0.0; 3])
}

fn floor() -> Body {
    plane([0.0, 0.0, 1.0])
}

fn particles(indices: &[u32]) -> Target {
    Target::Particles { soft: 0, particles: indices.into() }
}

fn distance(a: Vec3, b: Vec3) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

#[track_caller]
fn assert_near(engine: &dyn Engine, found: Vec3, expected: Vec3, within: f64) {
    let name = engine.name();
    assert!(distance(found, expected) <= within, "{name}: {found:?} is not {expected:?}");
}

/// A channel, and its value at each time.
type Drive<'a> = (Channel, &'a dyn Fn(f64) -> Vec3);

/// A run of a batch, sampled after every step. The first soft body's positions and velocities
/// come first among its vectors.
struct Run {
    samples: Samples,
    status: Vec<WorldStatus>,
    particles: usize,
    steps: usize,
}

impl Run {
    fn new(engine: &dyn Engine, scenes: &[Scene], steps: usize) -> Self {
        Self::with(engine, scenes, steps, &[], &[])
    }

    fn with(
        engine: &dyn Engine,
        scenes: &[Scene],
        steps: usize,
        drives: &[Drive<'_>],
        more_probes: &[Probe],
    ) -> Self {
        let count = scenes[0].softs[0].points.len();
        let mut plan = Plan::default();
        plan.channels = drives.iter().map(|(channel, _)| *channel).collect();
        plan.probes = vec![
            Probe::ParticlePositions { soft: 0, first: 0, count },
            Probe::ParticleVelocities { soft: 0, first: 0, count },
        ];
        plan.probes.extend(more_probes);
        let knots = scenes[0].knots_per_step();
        let table: Vec<f64> = (0..=steps * knots)
            .flat_map(|knot| {
                drives.iter().map(move |(_, at)| at(knot as f64 * scenes[0].dt / knots as f64))
            })
            .flatten()
            .flat_map(|value| std::iter::repeat_n(value, scenes.len()))
            .collect();
        let sample_after: Vec<usize> = (0..=steps).collect();
        let mut chunk = Chunk::new(steps, &plan.probes, &sample_after);
        chunk.drives = &table;

        let mut simulation = engine.start(scenes, &plan).unwrap();
        let mut samples = Samples::default();
        simulation.advance(&chunk, &mut samples).unwrap();
        Self { samples, status: simulation.status().unwrap(), particles: count, steps }
    }

    fn vector(&self, index: usize, step: usize, world: usize) -> Vec3 {
        [0, 1, 2].map(|axis| self.samples.get(3 * index + axis, step, world))
    }

    /// The first particle's, at the end.
    fn position(&self, world: usize) -> Vec3 {
        self.vector(0, self.steps, world)
    }

    fn velocity(&self, world: usize) -> Vec3 {
        self.vector(self.particles, self.steps, world)
    }

    /// One of `more_probes` in the first world, at the end.
    fn probe(&self, index: usize) -> Vec3 {
        self.vector(2 * self.particles + index, self.steps, 0)
    }

    /// Every number of a world's last sample.
    fn last_state(&self, world: usize) -> Vec<f64> {
        (0..2 * self.particles).flat_map(|index| self.vector(index, self.steps, world)).collect()
    }
}

/// Seeded numbers, by SplitMix64.
struct Random(u64);

impl Random {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        low + (high - low) * ((z ^ (z >> 31)) as f64 / u64::MAX as f64)
    }

    fn vector(&mut self, size: f64) -> Vec3 {
        [(); 3].map(|()| self.between(-size, size))
    }
}
