//! What the worlds of a batch share of one soft body: what acts on each particle, and in which
//! order.

use super::Particle;
use super::riding::Rider;
use super::tableau::{self, Stage};
use crate::engine::{EngineError, Plan, Probe};
use crate::scene::math::{self, Vec3};
use crate::scene::{
    Body, Geometry, Integrator, Object, ParticleFriction, Scene, Shape, SpringEnd, Target,
};

/// From a particle to something that acts on it: by a spring, a tether or a load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edge {
    /// The other particle, or an index into `Model::tethers` or `Model::loads`.
    pub other: u32,
    /// For a spring, an index into `Model::links`.
    pub link: u32,
}

/// Each particle's edges, in compressed rows. They are sorted, which fixes the order in which
/// its forces are summed.
pub struct Adjacency {
    pub starts: Vec<u32>,
    pub edges: Vec<Edge>,
}

impl Adjacency {
    fn new(particles: usize, all: impl Iterator<Item = (u32, Edge)> + Clone) -> Self {
        let mut starts = vec![0; particles + 1];
        all.clone().for_each(|(particle, _)| starts[particle as usize + 1] += 1);
        (0..particles).for_each(|particle| starts[particle + 1] += starts[particle]);
        let mut next = starts.clone();
        let mut edges = vec![Edge::default(); starts[particles] as usize];
        for (particle, edge) in all {
            edges[next[particle as usize] as usize] = edge;
            next[particle as usize] += 1;
        }
        for bounds in starts.windows(2) {
            edges[bounds[0] as usize..bounds[1] as usize].sort_unstable();
        }
        Self { starts, edges }
    }

    pub fn of(&self, particle: usize) -> &[Edge] {
        &self.edges[self.starts[particle] as usize..self.starts[particle + 1] as usize]
    }
}

/// To a particle, a sphere is a capsule of no length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeType {
    Plane,
    Capsule,
    Cylinder,
    Box,
}

/// A fixed body, or one of its parts.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub body: usize,
    pub part: Option<usize>,
    pub shape: ShapeType,
    /// Where its share of the contact force is kept, if a probe asks for it.
    pub force_slot: Option<usize>,
}

/// The shape of a body's part, or else its own.
pub fn shape_of(body: &Body, part: Option<usize>) -> Shape {
    match part.map(|part| &body.parts[part].geometry) {
        None => body.shape,
        Some(Geometry::Primitive(shape)) => *shape,
        Some(_) => unreachable!("`unsupported` refuses it"),
    }
}

pub struct Model {
    /// An index into `Scene::softs`.
    pub soft: usize,
    pub pinned: Vec<bool>,
    pub neighbours: Adjacency,
    pub tethered: Adjacency,
    pub loaded: Adjacency,
    /// The scene's springs and loads that act on this body.
    pub tethers: Vec<usize>,
    pub loads: Vec<usize>,
    pub obstacles: Vec<Obstacle>,
    /// Sums of contact force that each particle keeps. If there are any, the first is its total.
    pub force_slots: usize,
    pub substeps: usize,
    pub stages: &'static [Stage],
    pub symplectic: bool,
    pub threshold_friction: bool,
}

impl Model {
    pub fn new(scene: &Scene, plan: &Plan, soft: usize) -> Self {
        let body = &scene.softs[soft];
        let count = body.points.len();
        let mut pinned = vec![false; count];
        body.pins.iter().for_each(|&pin| pinned[pin as usize] = true);

        let both_ways = body.links.iter().zip(0..).flat_map(|(&[a, b], link)| {
            [(a, Edge { other: b, link }), (b, Edge { other: a, link })]
        });
        let (tethers, tethered) = attach(scene.springs.iter().map(|s| &s.target), scene, soft);
        let (loads, loaded) = attach(scene.loads.iter().map(|load| &load.target), scene, soft);
        let (obstacles, force_slots) = obstacles(scene, plan, soft);
        let settings = &scene.settings;
        Self {
            soft,
            pinned,
            neighbours: Adjacency::new(count, both_ways),
            tethered,
            loaded,
            tethers,
            loads,
            obstacles,
            force_slots,
            substeps: settings.substeps as usize,
            stages: tableau::stages(settings.integrator),
            symplectic: settings.integrator == Integrator::Symplectic,
            threshold_friction: settings.particle_friction == ParticleFriction::Threshold,
        }
    }

    pub fn particles(&self) -> usize {
        self.pinned.len()
    }

    /// Stiffness, damping and rest length: of the body's own springs, then of each tether to each
    /// of its particles.
    pub fn links(&self, scene: &Scene) -> Vec<Vec3> {
        let body = &scene.softs[self.soft];
        let mut links: Vec<Vec3> =
            body.springs().map(|link| [link.stiffness, link.damping, link.length]).collect();
        for spring in self.tethers.iter().map(|&index| &scene.springs[index]) {
            let far = match spring.to {
                SpringEnd::Body(index) => Rider::at(&scene.bodies[index], spring.points[1]).place(),
                SpringEnd::Point(point) => point,
            };
            links.extend(spring.target.particles_of(self.soft).iter().map(|&particle| {
                let distance = math::length(math::sub(far, body.points[particle as usize]));
                [spring.stiffness, spring.damping, spring.length.unwrap_or(distance)]
            }));
        }
        links
    }

    pub fn initial_state(&self, scene: &Scene) -> Vec<Particle> {
        let body = &scene.softs[self.soft];
        let weight = math::length(scene.gravity);
        let up =
            if weight > 0.0 { math::scale(scene.gravity, -1.0 / weight) } else { [0.0, 0.0, 1.0] };
        let particle = |index: usize| {
            let position = body.points[index];
            let fixed = scene.bodies.iter().filter(|own| own.fixed);
            let gaps = fixed.map(|own| own.clearance(position));
            let nearest = gaps.fold(f64::INFINITY, f64::min);
            let touching = (0.0..=scene.settings.contact_epsilon).contains(&nearest);
            Particle {
                position,
                velocity: if self.pinned[index] { [0.0; 3] } else { body.velocities[index] },
                support: up,
                standoff: if touching { nearest } else { 0.0 },
            }
        };
        (0..self.particles()).map(particle).collect()
    }
}

/// Which of these targets are particles of the soft body, and each particle's edges to them.
fn attach<'a>(
    targets: impl Iterator<Item = &'a Target>,
    scene: &Scene,
    soft: usize,
) -> (Vec<usize>, Adjacency) {
    let (mut indices, mut edges) = (Vec::new(), Vec::new());
    let body = &scene.softs[soft];
    for (index, target) in targets.enumerate() {
        let particles = target.particles_of(soft);
        for &particle in particles {
            let link = (body.links.len() + edges.len()) as u32;
            edges.push((particle, Edge { other: indices.len() as u32, link }));
        }
        if !particles.is_empty() {
            indices.push(index);
        }
    }
    (indices, Adjacency::new(body.points.len(), edges.iter().copied()))
}

fn obstacles(scene: &Scene, plan: &Plan, soft: usize) -> (Vec<Obstacle>, usize) {
    let probed = |object| {
        let probes = [Probe::NormalForce(object), Probe::FrictionForce(object)];
        probes.iter().any(|probe| plan.probes.contains(probe))
    };
    let (mut obstacles, mut watched) = (Vec::new(), 0);
    for (index, body) in scene.bodies.iter().enumerate().filter(|(_, body)| body.fixed) {
        let force_slot = probed(Object::Body(index)).then(|| {
            watched += 1;
            watched
        });
        for part in (0..body.parts.len()).map(Some).chain(body.parts.is_empty().then_some(None)) {
            let shape = match shape_of(body, part) {
                Shape::Plane { .. } => ShapeType::Plane,
                Shape::Sphere { .. } | Shape::Capsule { .. } => ShapeType::Capsule,
                Shape::Cylinder { .. } => ShapeType::Cylinder,
                Shape::Box { .. } => ShapeType::Box,
            };
            obstacles.push(Obstacle { body: index, part, shape, force_slot });
        }
    }
    (obstacles, watched + usize::from(watched > 0 || probed(Object::Soft(soft))))
}

/// Refuses a scene, built by a program, whose lists do not fit its soft bodies.
pub fn check_indices(scene: &Scene) -> Result<(), EngineError> {
    let targets = (scene.loads.iter().map(|load| &load.target))
        .chain(scene.springs.iter().map(|spring| &spring.target))
        .chain(scene.events.iter().map(|event| &event.target));
    for (index, soft) in scene.softs.iter().enumerate() {
        let count = soft.points.len();
        let mut named = (soft.links.as_flattened().iter().chain(&*soft.pins))
            .chain(targets.clone().flat_map(|target| target.particles_of(index)));
        let in_order = soft.overrides.is_sorted_by(|a, b| a.link < b.link)
            && soft.overrides.last().is_none_or(|last| last.link < soft.links.len());
        let fault = if count == 0 || soft.velocities.len() != count {
            "needs at least one point, and a velocity for each"
        } else if named.any(|&particle| particle as usize >= count) {
            "lacks a particle that a spring, pin, load or event names"
        } else if !in_order {
            "needs its overrides in the order of its links"
        } else {
            continue;
        };
        return Err(EngineError::Failed(format!("the soft body `{}` {fault}", soft.name)));
    }
    Ok(())
}
