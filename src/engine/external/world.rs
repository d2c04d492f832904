//! A scene as external engines get it. The field names are those of the protocol.
//!
//! It differs from [`Scene`] in what it leaves no engine to work out: combine rules and pairs are
//! resolved into a table of surfaces, springs have their lengths, and each body says if it moves.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use crate::engine::{Channel, Plan};
use crate::scene::{
    self, Action, Object, Quat, Scene, Shape, SpringEnd, Surface, Target, Vec3, math,
};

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
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Contact {
    /// The smaller first.
    pub materials: [usize; 2],
    #[serde(flatten)]
    pub surface: Surface,
    /// Two bodies that have these materials.
    #[serde(skip)]
    pub example: [usize; 2],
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
        };
        Self { what, index }
    }
}

impl World {
    /// The rigid part of a scene.
    pub fn new(scene: &Scene, plan: &Plan) -> Self {
        let materials = materials(scene);
        let body = |index| body(scene, plan, index, materials[index]);
        let load = |load: &scene::Load| {
            let scene::Load { force, torque, point, .. } = *load;
            Some(Load { body: rigid(&load.target)?, force, torque, point })
        };
        Self {
            dt: scene.dt,
            gravity: scene.gravity,
            bodies: (0..scene.bodies.len()).map(body).collect(),
            surfaces: surfaces(scene, &materials),
            loads: scene.loads.iter().filter_map(load).collect(),
            springs: scene.springs.iter().filter_map(|given| spring(scene, given)).collect(),
            events: scene.events.iter().filter_map(event).collect(),
            driven: plan.channels.iter().map(|&channel| channel.into()).collect(),
        }
    }
}

fn rigid(target: &Target) -> Option<usize> {
    match *target {
        Target::Body(index) => Some(index),
        Target::Particles { .. } => None,
    }
}

/// Bodies with equal surfaces share a material, unless a pair names one of them. Fixed and free ones
/// do not, which leaves an engine with one combine rule more coefficients to choose.
fn materials(scene: &Scene) -> Vec<usize> {
    let mut kinds = Vec::new();
    let material = |(index, body): (usize, &scene::Body)| {
        let named = scene.pairs.iter().any(|pair| pair.objects.contains(&Object::Body(index)));
        let kind = (body.surface, body.fixed, named.then_some(index));
        kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
            kinds.push(kind);
            kinds.len() - 1
        })
    };
    scene.bodies.iter().enumerate().map(material).collect()
}

fn surfaces(scene: &Scene, materials: &[usize]) -> Vec<Contact> {
    let mut examples = BTreeMap::new();
    for b in 0..materials.len() {
        for a in (0..b).filter(|&a| !(scene.bodies[a].fixed && scene.bodies[b].fixed)) {
            let (first, second) = (materials[a], materials[b]);
            examples.entry([first.min(second), first.max(second)]).or_insert([a, b]);
        }
    }
    let contact = |(materials, [a, b]): (_, [usize; 2])| {
        let surface = scene.surface_between(Object::Body(a), Object::Body(b));
        Contact { materials, surface, example: [a, b] }
    };
    examples.into_iter().map(contact).collect()
}

fn body(scene: &Scene, plan: &Plan, index: usize, material: usize) -> Body {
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
        material,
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
    }
}

fn spring(scene: &Scene, spring: &scene::Spring) -> Option<Spring> {
    let body = rigid(&spring.target)?;
    let (to, far) = match spring.to {
        SpringEnd::Body(other) => (FarEnd::Other(other), scene.bodies[other].position),
        SpringEnd::Point(point) => (FarEnd::Point(point), point),
    };
    let at_start = math::length(math::sub(far, scene.bodies[body].position));
    let length = spring.length.unwrap_or(at_start);
    Some(Spring { body, to, stiffness: spring.stiffness, damping: spring.damping, length })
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
