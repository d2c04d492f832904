use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::mass::{self, MassProperties};
use super::math::{self, IDENTITY, Quat, Vec3};
use super::{Geometry, Part, Shape, Surface};

/// The density of a body whose mass is not given, kg/m³.
pub(crate) const DEFAULT_DENSITY: f64 = 1000.0;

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
    /// kg; without effect on a fixed body. A body of a `[model]` may have none: see
    /// [`Scene::with_least_masses`](super::Scene::with_least_masses).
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

    /// A body of these parts, each a uniform solid of the mass beside it, kg. It is at rest, and fixed
    /// if it has a mesh.
    ///
    /// The parts are given from the world's origin, and stay where they are: the body's `position`
    /// is its centre of mass, and its own `parts` are from there. That centre is `centre` if there is
    /// one, or else the origin for a body with a mesh. Either way, it has the inertia that its parts have
    /// about their own common centre.
    ///
    /// ```
    /// use stiction::scene::{Body, Geometry, Part, Shape, Surface};
    ///
    /// let ball = Part::new(Geometry::Primitive(Shape::Sphere { radius: 0.1 }), Surface::default());
    /// let mut far = ball.clone();
    /// far.position = [1.0, 0.0, 0.0];
    /// let dumbbell = Body::of_parts("dumbbell", vec![(ball, 3.0), (far, 1.0)], None);
    /// assert_eq!((dumbbell.mass, dumbbell.position), (4.0, [0.25, 0.0, 0.0]));
    /// ```
    pub fn of_parts(
        name: impl Into<Arc<str>>,
        parts: Vec<(Part, f64)>,
        centre: Option<Vec3>,
    ) -> Self {
        let MassProperties { mass, centre: common, inertia } = MassProperties::of(&parts);
        let fixed = parts.iter().any(|(part, _)| matches!(part.geometry, Geometry::Mesh(_)));
        let position = centre.unwrap_or(if fixed { [0.0; 3] } else { common });
        let from_centre =
            |(part, _): (Part, f64)| Part { position: math::sub(part.position, position), ..part };
        let mut body =
            Self { mass, position, fixed, ..Self::new(name, Shape::Sphere { radius: 0.0 }) };
        body.set_parts(parts.into_iter().map(from_centre).collect());
        body.set_inertia(inertia);
        body
    }

    /// Replaces its geometry, and nothing else.
    pub(crate) fn set_parts(&mut self, parts: Vec<Part>) {
        let larger = |a: Vec3, b: Vec3| [0, 1, 2].map(|axis| a[axis].max(b[axis]));
        let half_extents = parts.iter().map(Part::half_extents).fold([0.0; 3], larger);
        (self.shape, self.parts) = (Shape::Box { half_extents }, parts);
    }

    pub(crate) fn set_inertia(&mut self, tensor: mass::Tensor) {
        [self.inertia, self.products] = mass::entries(tensor);
    }

    /// Sets the mass, and the inertia to that of a uniform solid. If it has parts, its inertia is
    /// scaled with the mass.
    pub fn set_mass(&mut self, mass: f64) {
        if self.parts.is_empty() {
            (self.inertia, self.products) = (self.shape.inertia(mass), [0.0; 3]);
        } else if self.mass > 0.0 {
            [self.inertia, self.products] =
                [self.inertia, self.products].map(|own| math::scale(own, mass / self.mass));
        }
        self.mass = mass;
    }

    /// I·ω, both in the body's axes.
    pub(crate) fn angular_momentum(&self, spin: Vec3) -> Vec3 {
        if self.products == [0.0; 3] {
            return [0, 1, 2].map(|axis| self.inertia[axis] * spin[axis]);
        }
        mass::tensor(self.inertia, self.products).map(|row| math::dot(row, spin))
    }

    /// I⁻¹·L, both in the body's axes.
    pub(crate) fn spin_of(&self, momentum: Vec3) -> Vec3 {
        if self.products == [0.0; 3] {
            return [0, 1, 2].map(|axis| momentum[axis] / self.inertia[axis]);
        }
        mass::solve(mass::tensor(self.inertia, self.products), momentum)
    }

    /// All that it touches others with: its parts, or else its shape as one, which may be a plane.
    pub fn colliders(&self) -> Cow<'_, [Part]> {
        if self.parts.is_empty() {
            vec![Part::new(Geometry::Primitive(self.shape), self.surface)].into()
        } else {
            self.parts.as_slice().into()
        }
    }

    /// The surface of each of those.
    pub(crate) fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        let whole = self.parts.is_empty().then_some(&self.surface);
        self.parts.iter().map(|part| &part.surface).chain(whole)
    }

    /// Its energy of translation and rotation in this state, J.
    pub(crate) fn kinetic_energy(&self, orientation: Quat, velocity: Vec3, spin: Vec3) -> f64 {
        let own = math::rotate(math::inverse(orientation), spin);
        let [x, y, z] = own;
        0.5 * (self.mass * math::dot(velocity, velocity)
            + math::dot(self.inertia, own.map(|w| w * w)))
            + math::dot(self.products, [x * y, x * z, y * z])
    }

    /// The velocity and the spin that an [`Action::Impulse`](super::Action) gives it in its first pose.
    pub(crate) fn kick(&self, linear: Vec3, point: Vec3, angular: Vec3) -> (Vec3, Vec3) {
        let own = |vector| math::rotate(math::inverse(self.orientation), vector);
        let moment = math::add(own(angular), math::cross(point, own(linear)));
        let spin = math::rotate(self.orientation, self.spin_of(moment));
        let unlocked = |first: usize, motion: Vec3| {
            [0, 1, 2].map(|n| if self.locked[first + n] { 0.0 } else { motion[n] })
        };
        (unlocked(0, math::scale(linear, 1.0 / self.mass)), unlocked(3, spin))
    }

    /// How far a point is outside the body, m; negative inside. Beside an edge it is the distance
    /// from the farther face's plane.
    pub(crate) fn clearance(&self, point: Vec3) -> f64 {
        let of_parts = self.parts.iter().map(|part| part.clearance(self.local(point)));
        of_parts.reduce(f64::min).unwrap_or_else(|| self.outer_clearance(point))
    }

    /// The same for its `shape`, which holds all its parts.
    pub(super) fn outer_clearance(&self, point: Vec3) -> f64 {
        let [a, b, c] = self.shape.clearances(self.local(point));
        a.max(b).max(c)
    }

    fn local(&self, point: Vec3) -> Vec3 {
        math::rotate(math::inverse(self.orientation), math::sub(point, self.position))
    }
}
