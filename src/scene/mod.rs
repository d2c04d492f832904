//! One world, in plain numbers: bodies, surfaces, loads and solver settings.

mod body;
mod extent;
mod force;
pub(crate) mod geom;
pub(crate) mod geometry;
mod hull;
mod joint;
pub(crate) mod mass;
mod massless;
pub(crate) mod math;
mod mesh;
pub(crate) mod model;
pub(crate) mod motion;
mod part;
pub(crate) mod penetration;
pub(crate) mod pose;
pub(crate) mod resolution;
pub(crate) mod settings;
mod shape;
mod soft;
mod surface;
mod touch;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use serde::{Deserialize, Serialize};

pub use body::Body;
pub(crate) use body::DEFAULT_DENSITY;
pub use force::{Action, Event, Load, Spring, SpringEnd, Target};
pub use geometry::GeometryError;
pub use hull::Hull;
pub use joint::{Coupling, Drive, Joint, JointKind};
pub use math::{Quat, Vec3};
pub use mesh::Mesh;
pub use part::{Geometry, Part};
pub use settings::{
    Cone, ContactFriction, FrictionMode, Integrator, ParticleFriction, Positions, Settings, Value,
};
pub use shape::Shape;
pub use soft::{LinkOverride, Soft};
pub use surface::{Combine, Object, Pair, Surface};

/// A world at the start of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scene {
    /// The step, s.
    pub dt: f64,
    /// m/s²
    pub gravity: Vec3,
    /// The rigid bodies.
    pub bodies: Vec<Body>,
    /// The joints between rigid bodies.
    #[serde(default)]
    pub joints: Vec<Joint>,
    /// The soft bodies.
    pub softs: Vec<Soft>,
    /// How two surfaces give a contact's, where no pair says.
    pub combine: Combine,
    /// Surfaces for particular pairs; of two for one pair, the later counts.
    pub pairs: Vec<Pair>,
    /// Forces and torques.
    pub loads: Vec<Load>,
    /// Springs, besides those inside soft bodies.
    pub springs: Vec<Spring>,
    /// Impulses and teleports.
    pub events: Vec<Event>,
    /// For the built-in engines.
    pub settings: Settings,
    /// The files that some of its bodies and joints come from.
    #[serde(default)]
    pub(crate) models: Vec<model::Model>,
    /// In ascending order, each once.
    #[serde(default)]
    pub(crate) geom_pairs: Vec<geom::GeomPair>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            dt: 1.0 / 240.0,
            gravity: [0.0, 0.0, -9.81],
            bodies: Vec::new(),
            joints: Vec::new(),
            softs: Vec::new(),
            combine: Combine::default(),
            pairs: Vec::new(),
            loads: Vec::new(),
            springs: Vec::new(),
            events: Vec::new(),
            settings: Settings::default(),
            models: Vec::new(),
            geom_pairs: Vec::new(),
        }
    }
}

impl Scene {
    /// Whether it has anything that only an engine with
    /// [`mechanisms`](crate::engine::Capabilities::mechanisms) reads.
    pub fn has_mechanisms(&self) -> bool {
        !self.joints.is_empty()
            || !self.models.is_empty()
            || self.bodies.iter().any(|body| !body.parts.is_empty() || body.products != [0.0; 3])
            || self.pairs.iter().any(|pair| !pair.collide)
            || self.springs.iter().any(|spring| spring.points != [[0.0; 3]; 2])
    }

    /// A hash of what the worlds of one batch must share: which things there are, and the settings
    /// that choose code. Sizes, masses, poses, surfaces and `dt` are free to differ.
    pub fn structure(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let s = &self.settings;
        (s.contact_friction(), s.friction_mode, s.direct, s.positions).hash(&mut hasher);
        (s.iterations, s.substeps, s.cone, s.cone_sides).hash(&mut hasher);
        (s.integrator, s.particle_friction).hash(&mut hasher);
        (self.bodies.len(), self.softs.len(), self.loads.len(), self.springs.len())
            .hash(&mut hasher);
        for body in &self.bodies {
            (discriminant(&body.shape), body.fixed, body.locked).hash(&mut hasher);
            (body.parts.len(), body.products == [0.0; 3]).hash(&mut hasher);
            for part in &body.parts {
                part.hash_structure(&mut hasher);
            }
            body.surfaces().for_each(|own| own.geom.hash(&mut hasher));
        }
        for pair in &self.geom_pairs {
            (pair.geoms, pair.surface.is_some()).hash(&mut hasher);
        }
        (self.joints.len(), self.excluded_pairs()).hash(&mut hasher);
        for joint in &self.joints {
            let leader = joint.follows.map(|coupling| coupling.joint);
            let cone = joint.kind == JointKind::Ball && joint.limits.is_some();
            (joint.kind, joint.parent, joint.child, leader, cone).hash(&mut hasher);
        }
        for soft in &self.softs {
            soft.hash_structure(&mut hasher);
        }
        for load in &self.loads {
            load.target.hash(&mut hasher);
        }
        for spring in &self.springs {
            let far_body = match spring.to {
                SpringEnd::Body(index) => Some(index),
                SpringEnd::Point(_) => None,
            };
            (&spring.target, far_body, spring.points == [[0.0; 3]; 2]).hash(&mut hasher);
        }
        for event in &self.events {
            (&event.target, discriminant(&event.action)).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// How many instants in each step the integrators need a driven value for.
    pub fn knots_per_step(&self) -> usize {
        let staged = matches!(self.settings.integrator, Integrator::Midpoint | Integrator::Rk4);
        self.settings.substeps as usize * if staged && !self.softs.is_empty() { 2 } else { 1 }
    }
}
