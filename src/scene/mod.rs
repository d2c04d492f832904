//! One world, in plain numbers: bodies, surfaces, loads and solver settings.

mod body;
mod force;
pub(crate) mod math;
pub(crate) mod penetration;
pub(crate) mod resolution;
pub(crate) mod settings;
mod shape;
mod soft;
mod surface;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use serde::{Deserialize, Serialize};

pub use body::Body;
pub use force::{Action, Event, Load, Spring, SpringEnd, Target};
pub use math::{Quat, Vec3};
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
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            dt: 1.0 / 240.0,
            gravity: [0.0, 0.0, -9.81],
            bodies: Vec::new(),
            softs: Vec::new(),
            combine: Combine::default(),
            pairs: Vec::new(),
            loads: Vec::new(),
            springs: Vec::new(),
            events: Vec::new(),
            settings: Settings::default(),
        }
    }
}

impl Scene {
    /// The surface of a contact between two objects: their pair's, or else by the combine rule.
    pub fn surface_between(&self, a: Object, b: Object) -> Surface {
        let own = |object| self.surface_of(object);
        self.pairs
            .iter()
            .rfind(|pair| pair.objects == [a, b] || pair.objects == [b, a])
            .map_or_else(|| self.combine.surfaces(own(a), own(b)), |pair| pair.surface)
    }

    pub(crate) fn surface_of(&self, object: Object) -> &Surface {
        match object {
            Object::Body(index) => &self.bodies[index].surface,
            Object::Soft(index) => &self.softs[index].surface,
        }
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
            (&spring.target, far_body).hash(&mut hasher);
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
