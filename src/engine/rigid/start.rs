//! One world's numbers, in the form that the kernels take.

use super::Model;
use super::convex::{Polytope, Vector};
use super::joint::JointStart;
use super::tuning::HUGE;
use crate::scene::math::{self, Vec3};
use crate::scene::{Action, Body, Geometry, Part, Scene, Settings, Shape, SpringEnd};

/// Positions are relative to `origin`, so that a scene far from the world's origin loses no digits.
pub struct Start {
    pub origin: Vec3,
    /// The substep, s.
    pub step: f64,
    /// The share of an overlap that one substep removes.
    pub push_share: f64,
    /// The impulse's own term in a compliant normal row, (m/s) / (N·s).
    pub softness: f64,
    /// The share of a compliant contact's overlap that its damper keeps from opening in one substep.
    pub damping: f64,
    pub bodies: Vec<BodyStart>,
    pub colliders: Vec<ColliderStart>,
    pub joints: Vec<JointStart>,
    pub springs: Vec<SpringStart>,
    pub events: Vec<EventStart>,
}

pub struct BodyStart {
    pub position: Vec3,
    /// What to add to the position to get the world's coordinates.
    pub offset: Vec3,
    /// Of a sphere that holds all of its colliders but planes.
    pub radius: f64,
    /// Zero if fixed.
    pub inverse_mass: f64,
    pub inverse_moments: Vec3,
    /// The coefficients of Euler's equations, (I₂ − I₃)/I₁ and so on; zero unless it turns freely.
    pub coupling: Vec3,
}

pub struct ColliderStart {
    /// A plane's normal; else the half-extents of the shape's bounding box, except that z is the
    /// half-length of a capsule's segment, and zero for a sphere.
    pub size: Vec3,
    /// Of the bounding sphere; zero for a plane.
    pub radius: f64,
    /// The thinnest half-extent. A plane or a mesh is never the thinner of a pair.
    pub thickness: f64,
    /// Its centre and its axes, in the body's. A hull's centre is its centroid.
    pub offset: Vec3,
    pub axes: [Vec3; 3],
}

pub struct SpringStart {
    pub point: Vec3,
    pub length: f64,
}

#[derive(Default)]
pub struct EventStart {
    pub step: u32,
    pub teleports: bool,
    /// The linear impulse, or the teleport's goal.
    pub linear: Vec3,
    pub point: Vec3,
    pub angular: Vec3,
}

impl Start {
    pub fn new(model: &Model, scene: &Scene) -> Self {
        let first_free = model.bodies.iter().position(|body| body.free);
        let origin = first_free.map_or([0.0; 3], |index| scene.bodies[index].position);
        let step = scene.dt / model.substeps as f64;
        let Settings { compliance, relaxation, .. } = scene.settings;
        let mut colliders = Vec::with_capacity(model.colliders.len());
        for body in &scene.bodies {
            colliders.extend(body.colliders().iter().map(|part| ColliderStart::new(model, part)));
        }
        let bodies: Vec<_> = (0..model.bodies.len())
            .map(|body| BodyStart::new(model, scene, body, &colliders, origin))
            .collect();
        Self {
            origin,
            step,
            push_share: (scene.settings.push_out_rate * step).min(1.0),
            softness: compliance / (step * (step + relaxation)),
            damping: if compliance > 0.0 { relaxation / (step + relaxation) } else { 0.0 },
            joints: JointStart::all(scene, &bodies, origin),
            bodies,
            colliders,
            springs: (scene.springs.iter().zip(&model.springs))
                .map(|(spring, ends)| {
                    let held = |body: usize, end: usize| {
                        world_point(&scene.bodies[body], spring.points[end])
                    };
                    let far = match spring.to {
                        SpringEnd::Body(other) => held(other, 1),
                        SpringEnd::Point(point) => point,
                    };
                    let distance = math::length(math::sub(far, held(ends.body, 0)));
                    SpringStart {
                        point: math::sub(far, origin),
                        length: spring.length.unwrap_or(distance),
                    }
                })
                .collect(),
            events: (scene.events.iter())
                .map(|event| match event.action {
                    Action::Impulse { linear, point, angular } => {
                        EventStart { step: event.step, teleports: false, linear, point, angular }
                    }
                    Action::Teleport(goal) => EventStart {
                        step: event.step,
                        teleports: true,
                        linear: math::sub(goal, origin),
                        ..EventStart::default()
                    },
                })
                .collect(),
        }
    }
}

/// Where a point that is given in a body's axes is at the start.
pub fn world_point(body: &Body, point: Vec3) -> Vec3 {
    math::add(body.position, math::rotate(math::normalized(body.orientation), point))
}

impl BodyStart {
    fn new(
        model: &Model,
        scene: &Scene,
        index: usize,
        colliders: &[ColliderStart],
        origin: Vec3,
    ) -> Self {
        let (body, kind) = (&scene.bodies[index], &model.bodies[index]);
        let (mut position, mut offset) = (math::sub(body.position, origin), origin);
        let colliders = &colliders[kind.colliders.clone()];
        let spans = colliders.iter().map(|own| math::length(own.offset) + own.radius);
        let radius = spans.fold(0.0, f64::max);
        if matches!(body.shape, Shape::Plane { .. }) {
            let teleported = model.events.contains(&index);
            let on_spring = (model.springs.iter())
                .any(|spring| spring.body == index || spring.other == Some(index));
            if body.spin == [0.0; 3] && kind.spin.is_none() && !teleported && !on_spring {
                // Any of its points will do as its centre, and the nearest rounds least.
                let up = math::rotate(body.orientation, colliders[0].size);
                position = math::scale(up, math::dot(up, position));
                offset = math::sub(body.position, position);
            }
        }
        let inverse = |mass: f64| if kind.free { 1.0 / mass } else { 0.0 };
        let (inverse_mass, inverse_moments) = (inverse(body.mass), body.inertia.map(inverse));
        let [x, y, z] = body.inertia;
        let coupling =
            if kind.turns_freely() { [(y - z) / x, (z - x) / y, (x - y) / z] } else { [0.0; 3] };
        Self { position, offset, radius, inverse_mass, inverse_moments, coupling }
    }
}

impl ColliderStart {
    fn new(model: &Model, part: &Part) -> Self {
        let (offset, turn) = (part.position, math::normalized(part.orientation));
        let axes = math::UNIT_AXES.map(|axis| math::rotate(turn, axis));
        let about = |centre| math::add(offset, math::rotate(turn, centre));
        let shape = match &part.geometry {
            Geometry::Primitive(shape) => *shape,
            Geometry::Hull(hull) => {
                let &Polytope { half_extents: Vector(size), radius, thickness, .. } =
                    model.geometries.polytope(hull.digest());
                return Self { size, radius, thickness, offset: about(hull.centroid()), axes };
            }
            Geometry::Mesh(mesh) => {
                let [low, high] = mesh.bounds();
                let (size, offset) =
                    (math::scale(math::sub(high, low), 0.5), about(math::mean(&[low, high])));
                return Self { size, radius: math::length(size), thickness: HUGE, offset, axes };
            }
        };
        let (size, thickness) = match shape {
            Shape::Plane { normal } => {
                let size = math::scale(normal, 1.0 / math::length(normal));
                return Self { size, radius: 0.0, thickness: HUGE, offset, axes };
            }
            Shape::Box { half_extents: [x, y, z] } => ([x, y, z], x.min(y).min(z)),
            Shape::Cylinder { radius: r, half_length } => ([r, r, half_length], r.min(half_length)),
            Shape::Capsule { radius: r, half_length } => ([r, r, half_length], r),
            Shape::Sphere { radius: r } => ([r, r, 0.0], r),
        };
        Self { size, radius: shape.bounding_radius(), thickness, offset, axes }
    }
}
