//! A scene as external engines get it. The field names are those of the protocol.
//!
//! It differs from [`Scene`] in what it leaves no engine to work out: combine rules and pairs are
//! resolved into a table of surfaces, springs have their lengths, and each body says if it moves.
//! The keys of a feature are left out of a scene that does not use it.

use std::sync::Arc;

use serde::Serialize;

use super::materials::{self, Contact};
use super::parts::{Part, Tensor};
use super::tree::{self, Branch};
use crate::engine::{Channel, Plan};
use crate::scene::model::Model;
use crate::scene::{self, Action, Joint, Quat, Scene, Shape, SpringEnd, Target, Vec3, math};

#[derive(Clone, Debug, Serialize)]
pub(super) struct World {
    pub dt: f64,
    pub gravity: Vec3,
    pub bodies: Vec<Body>,
    /// One for every two materials that can meet, in ascending order.
    pub surfaces: Vec<Contact>,
    pub loads: Vec<Load>,
    pub springs: Vec<Spring>,
    pub events: Vec<Event>,
    pub driven: Vec<Driven>,
    /// The pairs that pass through each other, of which at least one body is free.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<[usize; 2]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub joints: Vec<Joint>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tree: Vec<Branch>,
    /// The files that the adapter runs itself.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub models: Vec<Model>,
    /// The pairs with a body of those to which the study gives a surface.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paired: Vec<[usize; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Motion {
    Free,
    Static,
    /// Fixed, but it has a velocity or a spin, or is teleported.
    Prescribed,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Body {
    pub name: Arc<str>,
    pub shape: Shape,
    pub material: usize,
    pub motion: Motion,
    pub mass: f64,
    pub inertia: Vec3,
    pub position: Vec3,
    pub orientation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub locked: [bool; 6],
    /// `None` unless it is a belt.
    pub surface_velocity: Option<Vec3>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part>,
    #[serde(flatten)]
    pub tensor: Option<Tensor>,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Load {
    pub body: usize,
    pub force: Vec3,
    pub torque: Vec3,
    pub point: Vec3,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Spring {
    pub body: usize,
    #[serde(flatten)]
    pub to: FarEnd,
    pub stiffness: f64,
    pub damping: f64,
    pub length: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<[Vec3; 2]>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FarEnd {
    Other(usize),
    Point(Vec3),
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Event {
    pub step: u32,
    pub body: usize,
    #[serde(flatten)]
    pub what: Happening,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(untagged)]
pub(super) enum Happening {
    Impulse { impulse: Vec3, point: Vec3, angular_impulse: Vec3 },
    Teleport { teleport: Vec3 },
}

/// A [`Channel`], by its name in the protocol.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Driven {
    what: &'static str,
    index: usize,
}

impl From<Channel> for Driven {
    fn from(channel: Channel) -> Self {
        let (what, index) = match channel {
            Channel::Gravity => ("gravity", 0),
            Channel::Force(load) => ("force", load),
            Channel::Torque(load) => ("torque", load),
            Channel::LoadPoint(load) => ("load_point", load),
            Channel::SpringPoint(spring) => ("spring_point", spring),
            Channel::Velocity(body) => ("velocity", body),
            Channel::Spin(body) => ("spin", body),
            Channel::SurfaceVelocity(body) => ("surface_velocity", body),
            Channel::Actuation(joint) => ("actuation", joint),
            Channel::Control(index) => ("control", index),
        };
        Self { what, index }
    }
}

impl World {
    /// The rigid part of a scene.
    pub fn new(scene: &Scene, plan: &Plan) -> Self {
        let (materials, excluded) = (materials::materials(scene), scene.excluded_pairs());
        let body = |index: usize| body(scene, plan, index, &materials[index]);
        let could_touch = |pair: &[usize; 2]| pair.iter().any(|&body| !scene.bodies[body].fixed);
        let load = |load: &scene::Load| {
            let scene::Load { force, torque, point, .. } = *load;
            Some(Load { body: rigid(&load.target)?, force, torque, point })
        };
        Self {
            dt: scene.dt,
            gravity: scene.gravity,
            bodies: (0..scene.bodies.len()).map(body).collect(),
            surfaces: materials::surfaces(scene, &materials, &excluded),
            loads: scene.loads.iter().filter_map(load).collect(),
            springs: scene.springs.iter().filter_map(|given| spring(scene, given)).collect(),
            events: scene.events.iter().filter_map(event).collect(),
            driven: plan.channels.iter().map(|&channel| channel.into()).collect(),
            excluded: excluded.into_iter().filter(could_touch).collect(),
            joints: scene.joints.clone(),
            tree: tree::branches(scene, plan),
            models: Vec::new(),
            paired: Vec::new(),
        }
    }
}

fn rigid(target: &Target) -> Option<usize> {
    match *target {
        Target::Body(index) => Some(index),
        Target::Particles { .. } => None,
    }
}

fn body(scene: &Scene, plan: &Plan, index: usize, materials: &[usize]) -> Body {
    let body = &scene.bodies[index];
    let changes = |vector: Vec3, channel| vector != [0.0; 3] || plan.channels.contains(&channel);
    let teleported = scene.events.iter().any(|event| {
        event.target == Target::Body(index) && matches!(event.action, Action::Teleport(_))
    });
    let moves = changes(body.velocity, Channel::Velocity(index))
        || changes(body.spin, Channel::Spin(index))
        || teleported;
    let is_belt = changes(body.surface_velocity, Channel::SurfaceVelocity(index));
    Body {
        name: body.name.clone(),
        shape: body.shape,
        material: materials[0],
        motion: match (body.fixed, moves) {
            (false, _) => Motion::Free,
            (true, false) => Motion::Static,
            (true, true) => Motion::Prescribed,
        },
        mass: body.mass,
        inertia: body.inertia,
        position: body.position,
        orientation: body.orientation,
        velocity: body.velocity,
        spin: body.spin,
        locked: body.locked.map(|locked| locked && !body.fixed),
        surface_velocity: is_belt.then_some(body.surface_velocity),
        parts: body.parts.iter().zip(materials).map(|(part, &own)| Part::new(part, own)).collect(),
        tensor: Tensor::of(body),
    }
}

fn spring(scene: &Scene, spring: &scene::Spring) -> Option<Spring> {
    let body = rigid(&spring.target)?;
    let points = (spring.points != [[0.0; 3]; 2]).then_some(spring.points);
    let held_at = |body: usize, end: usize| {
        let scene::Body { position, orientation, .. } = scene.bodies[body];
        math::add(position, math::rotate(orientation, spring.points[end]))
    };
    let (to, far) = match spring.to {
        SpringEnd::Body(other) => (FarEnd::Other(other), held_at(other, 1)),
        SpringEnd::Point(point) => (FarEnd::Point(point), point),
    };
    let length = spring.length.unwrap_or(math::length(math::sub(far, held_at(body, 0))));
    Some(Spring { body, to, stiffness: spring.stiffness, damping: spring.damping, length, points })
}

fn event(event: &scene::Event) -> Option<Event> {
    let what = match event.action {
        Action::Impulse { linear, point, angular } => {
            Happening::Impulse { impulse: linear, point, angular_impulse: angular }
        }
        Action::Teleport(teleport) => Happening::Teleport { teleport },
    };
    Some(Event { step: event.step, body: rigid(&event.target)?, what })
}
