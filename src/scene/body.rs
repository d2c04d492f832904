use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::math::{self, IDENTITY, Quat, Vec3};
use super::{Geometry, Part, Shape, Surface};

/// The density of a body whose mass is not given, kg/m³.
const DEFAULT_DENSITY: f64 = 1000.0;

/// A rigid body at the start of a run. Vectors are in world axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Body {
    /// The name in the study.
    pub name: Arc<str>,
    /// The geometry. If the body has `parts`, it is only a box about the centre of mass that holds them.
    pub shape: Shape,
    /// The geometry, unless it is one `shape` about the centre of mass.
    #[serde(default)]
    pub parts: Vec<Part>,
    /// The material.
    pub surface: Surface,
    /// kg; without effect on a fixed body.
    pub mass: f64,
    /// The diagonal of the inertia tensor, about the centre of mass and in the body's axes, kg·m².
    pub inertia: Vec3,
    /// The tensor's entries xy, xz and yz. They are zero if the body's axes are its principal ones.
    #[serde(default)]
    pub products: Vec3,
    /// The centre of mass, m.
    pub position: Vec3,
    /// From the body's axes to the world's.
    pub orientation: Quat,
    /// m/s
    pub velocity: Vec3,
    /// Angular velocity, rad/s.
    pub spin: Vec3,
    /// The world axes x, y, z, rx, ry, rz on which no force acts.
    pub locked: [bool; 6],
    /// No force moves it, yet it follows its velocity and spin.
    pub fixed: bool,
    /// A belt: the surface moves while the body stays, m/s.
    pub surface_velocity: Vec3,
}

impl Body {
    /// A body of 1000 kg/m³ at rest at the origin. A plane is fixed, any other shape free.
    pub fn new(name: impl Into<Arc<str>>, shape: Shape) -> Self {
        let mass = DEFAULT_DENSITY * shape.volume();
        Self {
            name: name.into(),
            shape,
            parts: Vec::new(),
            surface: Surface::default(),
            mass,
            inertia: shape.inertia(mass),
            products: [0.0; 3],
            position: [0.0; 3],
            orientation: IDENTITY,
            velocity: [0.0; 3],
            spin: [0.0; 3],
            locked: [false; 6],
            fixed: matches!(shape, Shape::Plane { .. }),
            surface_velocity: [0.0; 3],
        }
    }

    /// Sets the mass, and the inertia to that of a uniform solid.
    pub fn set_mass(&mut self, mass: f64) {
        self.mass = mass;
        self.inertia = self.shape.inertia(mass);
    }

    /// All that it touches others with: its parts, or else its shape as one, which may be a plane.
    pub fn colliders(&self) -> Cow<'_, [Part]> {
        if self.parts.is_empty() {
            vec![Part::new(Geometry::Primitive(self.shape), self.surface)].into()
        } else {
            self.parts.as_slice().into()
        }
    }

    /// Its energy of translation and rotation in this state, J.
    pub(crate) fn kinetic_energy(&self, orientation: Quat, velocity: Vec3, spin: Vec3) -> f64 {
        let own = math::rotate(math::inverse(orientation), spin);
        0.5 * (self.mass * math::dot(velocity, velocity)
            + math::dot(self.inertia, own.map(|w| w * w)))
    }

    /// The velocity and the spin that an [`Action::Impulse`](super::Action) gives it in its first pose.
    pub(crate) fn kick(&self, linear: Vec3, point: Vec3, angular: Vec3) -> (Vec3, Vec3) {
        let own = |vector| math::rotate(math::inverse(self.orientation), vector);
        let moment = math::add(own(angular), math::cross(point, own(linear)));
        let spin = math::rotate(self.orientation, [0, 1, 2].map(|n| moment[n] / self.inertia[n]));
        let unlocked = |first: usize, motion: Vec3| {
            [0, 1, 2].map(|n| if self.locked[first + n] { 0.0 } else { motion[n] })
        };
        (unlocked(0, math::scale(linear, 1.0 / self.mass)), unlocked(3, spin))
    }

    /// How far a point is outside the body, m; negative inside. Beside an edge it is the distance
    /// from the farther face's plane.
    pub(crate) fn clearance(&self, point: Vec3) -> f64 {
        let local = math::rotate(math::inverse(self.orientation), math::sub(point, self.position));
        let [a, b, c] = self.shape.clearances(local);
        a.max(b).max(c)
    }
}
