//! The structure that all worlds of a batch share.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;
use std::ops::Range;

use super::MechanismModel;
use super::convex::MOST_PATCHES;
use super::geometries::Geometries;
use super::surfaces::number_materials;
use crate::engine::{Channel, Plan, Probe};
use crate::scene::{
    Cone, ContactFriction, FrictionMode, Geometry, Positions, Scene, Settings, Shape, SpringEnd,
    Surface, Target,
};

/// Contacts allowed for each free collider. A block of flush cubes needs 13, and a ream of paper one for
/// each sheet within a sheet's reach. The limit only bounds the memory of bodies that coincide.
const CONTACTS_PER_COLLIDER: usize = 64;

/// In a pair of colliders, the one with the earlier type is A. A box and a hull count as one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ShapeType {
    Plane,
    Mesh,
    Box,
    Hull,
    Cylinder,
    Capsule,
    Sphere,
}

impl ShapeType {
    fn of(geometry: &Geometry) -> Self {
        let shape = match geometry {
            Geometry::Primitive(shape) => shape,
            Geometry::Hull(_) => return Self::Hull,
            Geometry::Mesh(_) => return Self::Mesh,
        };
        match shape {
            Shape::Plane { .. } => Self::Plane,
            Shape::Box { .. } => Self::Box,
            Shape::Cylinder { .. } => Self::Cylinder,
            Shape::Capsule { .. } => Self::Capsule,
            Shape::Sphere { .. } => Self::Sphere,
        }
    }

    /// Whether it has a [`Detail`](super::Detail).
    #[inline]
    pub fn is_detailed(self) -> bool {
        matches!(self, Self::Hull | Self::Mesh)
    }
}

/// A shape that a body carries. Contacts are between colliders.
#[derive(Clone, Copy)]
pub struct ColliderModel {
    pub body: usize,
    /// Its index among the body's parts, unless it is the body's own shape.
    pub part: Option<usize>,
    pub shape: ShapeType,
    /// Colliders with one material have the same surface against any other.
    pub material: usize,
}

impl ColliderModel {
    /// Those of each body in turn. Their materials are yet to be numbered.
    fn all(scene: &Scene) -> Vec<Self> {
        let mut all = Vec::new();
        for (body, own) in scene.bodies.iter().enumerate() {
            for (index, part) in own.colliders().iter().enumerate() {
                let shape = ShapeType::of(&part.geometry);
                let part = (!own.parts.is_empty()).then_some(index);
                all.push(Self { body, part, shape, material: 0 });
            }
        }
        all
    }

    pub fn surface<'a>(&self, scene: &'a Scene) -> &'a Surface {
        let body = &scene.bodies[self.body];
        self.part.map_or(&body.surface, |part| &body.parts[part].surface)
    }
}

/// Channels are indices into the plan's.
pub struct BodyModel {
    pub colliders: Range<usize>,
    pub free: bool,
    pub locked: [bool; 6],
    /// False for a fixed body that is at rest in every world.
    pub moves: bool,
    /// Some joint holds it.
    pub jointed: bool,
    pub velocity: Option<usize>,
    pub spin: Option<usize>,
    pub belt: Option<usize>,
}

impl BodyModel {
    pub fn turns_freely(&self) -> bool {
        self.free && self.locked[3..] == [false; 3]
    }
}

pub struct LoadModel {
    pub body: usize,
    pub force: Option<usize>,
    pub torque: Option<usize>,
    pub point: Option<usize>,
}

pub struct SpringModel {
    pub body: usize,
    /// The body at the far end, if it is not a point.
    pub other: Option<usize>,
    pub point: Option<usize>,
    /// It holds a body elsewhere than at its centre.
    pub off_centre: bool,
}

/// A friction pyramid, for a cone of radius 1.
pub struct Pyramid {
    /// The unit normals of half of the faces; the others are their opposites.
    pub normals: Vec<[f64; 2]>,
    /// The distance of a face from the axis.
    pub apothem: f64,
    /// Half of a face's width.
    pub half_side: f64,
}

impl Pyramid {
    fn new(cone: Cone, sides: u32) -> Option<Self> {
        let half_angle = PI / f64::from(sides);
        let (first, apothem) = match cone {
            Cone::Circle => return None,
            Cone::Circumscribed => (0.0, 1.0),
            Cone::Inscribed => (half_angle, libm::cos(half_angle)),
        };
        let normal = |face| {
            let angle = first + 2.0 * half_angle * f64::from(face);
            [libm::cos(angle), libm::sin(angle)]
        };
        let normals = (0..sides / 2).map(normal).collect();
        Some(Self { normals, apothem, half_side: apothem * libm::tan(half_angle) })
    }
}

/// A contact's friction law. Each has a file in `cpu/rigid/constraint/friction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Law {
    Patch,
    Anchors,
    Point,
    Coupled,
    Convex,
}

impl Law {
    pub const ALL: [Self; 5] =
        [Self::Patch, Self::Anchors, Self::Point, Self::Coupled, Self::Convex];

    fn of(settings: &Settings) -> Self {
        match (settings.contact_friction(), settings.friction_mode) {
            (ContactFriction::Patch, _) => Self::Patch,
            (ContactFriction::Anchors, _) => Self::Anchors,
            (ContactFriction::Point, FrictionMode::FixedNormal) => Self::Point,
            (ContactFriction::Point, FrictionMode::Coupled) => Self::Coupled,
            (ContactFriction::Point, FrictionMode::Convex) => Self::Convex,
        }
    }
}

/// The friction that the settings select.
pub struct FrictionModel {
    pub law: Law,
    /// Impulses are kept for each corner of a contact, as under every law but the patch.
    pub at_points: bool,
    /// What stands in for the round cone, if anything.
    pub pyramid: Option<Pyramid>,
}

pub struct Model {
    pub bodies: Vec<BodyModel>,
    pub colliders: Vec<ColliderModel>,
    /// Some body has parts. Otherwise each collider is the body of its index.
    pub has_parts: bool,
    pub geometries: Geometries,
    /// One collider of each material.
    pub materials: Vec<ColliderModel>,
    /// As [`Scene::excluded_pairs`].
    pub excluded: BTreeSet<[usize; 2]>,
    /// By [`Self::surface_index`], whether two materials touch. Empty if all do.
    pub touching: Vec<bool>,
    /// The place among a world's gauges of each [`Probe::Contact`], by its two fields.
    pub gauges: BTreeMap<(usize, Option<usize>), usize>,
    pub mechanisms: Vec<MechanismModel>,
    /// Each joint's mechanism, and its place in that.
    pub joints: Vec<[usize; 2]>,
    pub loads: Vec<LoadModel>,
    pub springs: Vec<SpringModel>,
    /// The body of each event.
    pub events: Vec<usize>,
    pub gravity: Option<usize>,
    pub channels: usize,
    /// The most contacts that a world may have.
    pub capacity: usize,
    pub iterations: u32,
    pub substeps: usize,
    pub friction: FrictionModel,
    /// Direct solves help the sweeps.
    pub direct: bool,
    /// By how many substeps the poses are ahead of the velocities: ½, or 0 for Euler's rule.
    pub lead: f64,
    pub records_forces: bool,
}

impl Model {
    /// For scenes that share their structure, and hold no soft body.
    pub fn new(scenes: &[Scene], plan: &Plan) -> Self {
        let first = &scenes[0];
        let channel = |wanted| plan.channels.iter().position(|&channel| channel == wanted);
        let mut colliders = ColliderModel::all(first);
        let materials = number_materials(&mut colliders, scenes);
        let first_of = |body: usize| colliders.partition_point(|own| own.body < body);
        let bodies: Vec<_> = (first.bodies.iter().enumerate())
            .map(|(index, body)| {
                let free = !body.fixed && !matches!(body.shape, Shape::Plane { .. });
                let velocity = channel(Channel::Velocity(index)).filter(|_| !free);
                let spin = channel(Channel::Spin(index)).filter(|_| !free);
                let under_way = |scene: &Scene| {
                    let body = &scene.bodies[index];
                    body.velocity != [0.0; 3] || body.spin != [0.0; 3]
                };
                BodyModel {
                    colliders: first_of(index)..first_of(index + 1),
                    free,
                    locked: body.locked,
                    jointed: (first.joints.iter())
                        .any(|own| own.child == index || own.parent == Some(index)),
                    moves: free || velocity.or(spin).is_some() || scenes.iter().any(under_way),
                    velocity,
                    spin,
                    belt: channel(Channel::SurfaceVelocity(index)),
                }
            })
            .collect();
        let geometries = Geometries::new(scenes, colliders.len());
        let capacity = capacity(&bodies, colliders.len(), geometries.meshes);
        let is_force =
            |probe: &Probe| matches!(probe, Probe::NormalForce(_) | Probe::FrictionForce(_));
        let mechanisms = MechanismModel::all(first, &bodies, plan);
        let rows = materials.iter().enumerate().filter(|_| !first.models.is_empty());
        let touching = rows.flat_map(|(row, a)| {
            materials[..=row].iter().map(|b| first.parts_touch(a.surface(first), b.surface(first)))
        });
        let gauged = plan.probes.iter().filter_map(|probe| match *probe {
            Probe::Contact { body, other } => Some((body, other)),
            _ => None,
        });
        Self {
            touching: touching.collect(),
            gauges: BTreeSet::from_iter(gauged).into_iter().zip(0..).collect(),
            joints: MechanismModel::places(&mechanisms),
            mechanisms,
            colliders,
            has_parts: first.bodies.iter().any(|body| !body.parts.is_empty()),
            geometries,
            materials,
            excluded: first.excluded_pairs(),
            loads: (first.loads.iter().enumerate())
                .map(|(index, load)| LoadModel {
                    body: body_of(&load.target),
                    force: channel(Channel::Force(index)),
                    torque: channel(Channel::Torque(index)),
                    point: channel(Channel::LoadPoint(index)),
                })
                .collect(),
            springs: (first.springs.iter().enumerate())
                .map(|(index, spring)| SpringModel {
                    body: body_of(&spring.target),
                    other: match spring.to {
                        SpringEnd::Body(other) => Some(other),
                        SpringEnd::Point(_) => None,
                    },
                    point: channel(Channel::SpringPoint(index)),
                    off_centre: spring.points != [[0.0; 3]; 2],
                })
                .collect(),
            events: first.events.iter().map(|event| body_of(&event.target)).collect(),
            gravity: channel(Channel::Gravity),
            channels: plan.channels.len(),
            capacity,
            iterations: first.settings.iterations,
            substeps: first.settings.substeps as usize,
            friction: FrictionModel {
                law: Law::of(&first.settings),
                at_points: Law::of(&first.settings) != Law::Patch,
                pyramid: Pyramid::new(first.settings.cone, first.settings.cone_sides),
            },
            direct: first.settings.direct,
            lead: if first.settings.positions == Positions::Euler { 0.0 } else { 0.5 },
            records_forces: plan.probes.iter().any(is_force),
            bodies,
        }
    }

    /// Whether Newton's method finishes what sweeps cannot. Its law is Coulomb's, on the round cone.
    pub fn has_newton(&self) -> bool {
        let FrictionModel { law, pyramid, .. } = &self.friction;
        self.direct && pyramid.is_none() && !matches!(law, Law::Anchors | Law::Convex)
    }

    /// Whether the contacts that two bodies have in one plane are solved together before the sweeps.
    pub fn shares_loads(&self) -> bool {
        self.has_parts && self.direct && !self.friction.at_points
    }

    pub fn free_bodies(&self) -> usize {
        self.bodies.iter().filter(|body| body.free).count()
    }

    /// Whether these two colliders may make a contact.
    #[inline]
    pub fn collides(&self, colliders: [usize; 2]) -> bool {
        if !self.touching.is_empty() && !self.touching[self.surface_index(colliders)] {
            return false;
        }
        let [one, other] = [self.colliders[colliders[0]].body, self.colliders[colliders[1]].body];
        let excluded = || self.excluded.contains(&[one.min(other), one.max(other)]);
        let moves = self.bodies[one].free || self.bodies[other].free;
        moves && one != other && (self.excluded.is_empty() || !excluded())
    }

    /// A collider's shape type, and whether its body is free.
    #[inline]
    pub fn rank(&self, collider: usize) -> (ShapeType, bool) {
        let ColliderModel { body, shape, .. } = self.colliders[collider];
        (shape, self.bodies[body].free)
    }

    /// Two colliders as A and B: by shape type, then the fixed one first, whose face is steadier.
    #[inline]
    pub fn ordered(&self, first: usize, second: usize) -> [usize; 2] {
        let rank = |collider| match self.rank(collider) {
            (ShapeType::Hull, free) => (ShapeType::Box, free),
            other => other,
        };
        if rank(second) < rank(first) { [second, first] } else { [first, second] }
    }

    /// Every two materials, in the order of [`Self::surface_index`].
    pub fn pairs_of_materials(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.materials.len()).flat_map(|row| (0..=row).map(move |column| [row, column]))
    }

    /// The place of two colliders' materials in a table with an item for every two.
    #[inline]
    pub fn surface_index(&self, [a, b]: [usize; 2]) -> usize {
        let (a, b) = (self.colliders[a].material, self.colliders[b].material);
        a.max(b) * (a.max(b) + 1) / 2 + a.min(b)
    }
}

fn body_of(target: &Target) -> usize {
    match target {
        Target::Body(index) => *index,
        Target::Particles { .. } => unreachable!("the particle solver takes these"),
    }
}

/// The most contacts of a world: one for each pair of colliders that can touch, up to a limit, and
/// several where one of them is a mesh.
fn capacity(bodies: &[BodyModel], colliders: usize, meshes: usize) -> usize {
    let counts = || bodies.iter().filter(|body| body.free).map(|body| body.colliders.len());
    let free: usize = counts().sum();
    let among_free = counts().map(|own| own * (free - own)).sum::<usize>() / 2;
    (among_free + free * (colliders - free)).min(CONTACTS_PER_COLLIDER * free + 2 * colliders)
        + free * meshes * (MOST_PATCHES - 1)
}
