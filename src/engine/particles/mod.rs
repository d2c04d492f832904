//! What the CPU and GPU particle solvers share: the description of a soft body, the inputs of each
//! substep, events, and the simulation that runs soft bodies beside the rigid solver.
//!
//! Soft bodies touch fixed bodies only, so each is a problem of its own, and no force comes back
//! from it to the rigid solver.

mod combined;
mod driver;
pub(super) mod inputs;
pub(super) mod model;
mod riding;
pub(super) mod tableau;

use std::collections::BTreeMap;
use std::ops::Range;

pub(super) use combined::start;

use super::{EngineError, WorldStatus};
use crate::scene::{Action, Geometry, Scene, SpringEnd, Target, Vec3};

/// Sweeps over a particle's normals, where it has several contacts. In a 60° groove each sweep
/// leaves a quarter of the error.
pub const NORMAL_SWEEPS: usize = 8;
/// Sweeps over its friction. The second lets a belt hold the particle against the drag of a wall.
pub const FRICTION_SWEEPS: usize = 2;
/// How often friction may change the normal forces, as when a belt carries it into a wall.
pub const COUPLING_ROUNDS: usize = 2;
/// Among several contacts, one counts as slipping if the slip that the sweeps leave is more than
/// this share of its static limit, μs times its normal impulse.
pub const SLIP_SHARE: f64 = 1e-3;
/// A gap of this many roundings of its own coordinates counts as zero. Without it a particle at
/// rest on a slope would hop on rounding errors, and creep.
pub const SLOP_ULPS: f64 = 4.0;
/// A length below this has no direction, m or m/s.
pub const TINY: f64 = 1e-15;
/// A particle faster than this has blown up, m/s.
pub const RUNAWAY_SPEED: f64 = 1e8;

/// The state of one particle between steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Particle {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The sum of the normals of the surfaces that it last touched.
    pub support: Vec3,
    /// A particle that starts within `contact_epsilon` of a surface touches it from where it is.
    /// It keeps that distance from all surfaces until it has been clear of them once.
    pub standoff: f64,
}

/// What a sample holds of each of these particles: position, velocity, and perhaps a normal and a
/// friction force for each of `Model::force_slots`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// Ascending.
    pub particles: Vec<u32>,
    pub force_slots: usize,
}

impl Recording {
    pub const POSITION: usize = 0;
    pub const VELOCITY: usize = 1;
    pub const FORCES: usize = 2;

    /// Vectors for one particle.
    pub fn fields(&self) -> usize {
        Self::FORCES + 2 * self.force_slots
    }

    /// Vectors in one sample of one world.
    pub fn vectors(&self) -> usize {
        self.particles.len() * self.fields()
    }
}

/// Steps with no event among them.
pub struct Span<'a> {
    pub steps: usize,
    /// The varying inputs, at `(substep · varying + input) · worlds + world`.
    pub input_table: &'a [Vec3],
    pub recording: &'a Recording,
    /// Take a sample after each of these numbers of the span's steps.
    pub sample_after: &'a [usize],
    /// The places of these among the chunk's samples.
    pub samples: Range<usize>,
}

/// Some worlds' samples of a span.
pub struct Records {
    pub worlds: Range<usize>,
    pub samples: Range<usize>,
    /// By sample, then particle, then field, then world.
    pub values: Vec<Vec3>,
}

/// One soft body in each world of a batch.
pub trait Solver: Send {
    /// Takes the steps, or queues them, and returns the records that are ready.
    fn run(&mut self, span: &Span<'_>) -> Result<Vec<Records>, EngineError>;

    /// Waits for all queued steps, and returns the remaining records.
    fn finish(&mut self) -> Result<Vec<Records>, EngineError>;

    /// Changes the particles of these worlds, which are in ascending order.
    fn edit(
        &mut self,
        worlds: &[usize],
        change: &dyn Fn(usize, &mut [Particle]),
    ) -> Result<(), EngineError>;

    fn status(&self) -> Vec<WorldStatus>;

    fn bytes(&self) -> u64;

    fn counters(&self) -> BTreeMap<&'static str, u64> {
        BTreeMap::new()
    }
}

pub fn blown_up() -> WorldStatus {
    WorldStatus::Failed("a soft body blew up: use a smaller `dt`, or softer springs".into())
}

/// What the scene asks of its soft bodies that the solvers cannot do.
pub fn unsupported(scene: &Scene) -> Option<String> {
    let soft = |target: &Target| matches!(target, Target::Particles { .. });
    let free = |end: &SpringEnd| matches!(*end, SpringEnd::Body(body) if !scene.bodies[body].fixed);
    let turns = |action: Action| matches!(action, Action::Impulse { point, angular, .. } if [point, angular] != [[0.0; 3]; 2]);
    if scene.springs.iter().any(|spring| soft(&spring.target) && free(&spring.to)) {
        return Some("a spring between a soft body and a free rigid body".into());
    }
    let mut obstacles = scene.bodies.iter().filter(|body| body.fixed).flat_map(|body| &body.parts);
    if !scene.softs.is_empty()
        && obstacles.any(|part| !matches!(part.geometry, Geometry::Primitive(_)))
    {
        return Some("a soft body and a fixed hull, mesh or terrain".into());
    }
    let torque = scene.loads.iter().any(|load| soft(&load.target) && load.torque != [0.0; 3]);
    let twist = scene.events.iter().any(|event| soft(&event.target) && turns(event.action));
    (torque || twist).then(|| "a torque or an angular impulse on a soft body".into())
}

/// How many worlds like this one have about `items_per_batch` particles and springs together.
pub fn batch_size(scene: &Scene, items_per_batch: usize) -> usize {
    let items: usize = scene.softs.iter().map(|soft| soft.points.len() + soft.links.len()).sum();
    match items {
        0 => usize::MAX,
        _ => (items_per_batch / items).next_power_of_two(),
    }
}
