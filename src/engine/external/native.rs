//! Models whose files an adapter runs itself. Their bodies and joints stay in the scene, so that loads,
//! probes and the study's own joints can name them, but the adapter does not build them.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::feature::Feature;
use super::reply::Hello;
use super::tree;
use super::world::{Driven, World};
use crate::engine::{Channel, Plan};
use crate::scene::model::{Format, Model};
use crate::scene::{Geometry, Object, Scene, Shape};

/// Those of a scene's models that an adapter takes as files.
pub(super) struct Natives<'a> {
    scene: &'a Scene,
    pub models: Vec<&'a Model>,
    bodies: BTreeSet<usize>,
    joints: BTreeSet<usize>,
    epsilon: f64,
}

impl<'a> Natives<'a> {
    pub fn of(hello: &Hello, scene: &'a Scene) -> Self {
        let has = |feature| hello.features.contains(&feature);
        let is_native = |model: &&Model| {
            let format = if model.format == Format::Mjcf { Feature::Mjcf } else { Feature::Urdf };
            has(format) && (has(Feature::ModelJoints) || !is_joined(scene, model))
        };
        let models = Vec::from_iter(scene.models.iter().filter(is_native));
        Self {
            scene,
            bodies: models.iter().flat_map(|model| &model.bodies).map(|own| own.body).collect(),
            joints: models.iter().flat_map(|model| &model.joints).map(|own| own.joint).collect(),
            epsilon: if hello.double { f64::EPSILON } else { f32::EPSILON.into() },
            models,
        }
    }

    pub fn has_body(&self, body: usize) -> bool {
        self.bodies.contains(&body)
    }

    pub fn has_joint(&self, joint: usize) -> bool {
        self.joints.contains(&joint)
    }

    /// Whether they include every model that cannot be translated.
    pub fn suffice(&self) -> bool {
        self.scene.models.iter().all(|own| {
            own.untranslated.is_none() || self.models.iter().any(|native| native.name == own.name)
        })
    }

    /// A channel as the adapter knows it, unless it does not need it.
    pub fn driven(&self, channel: Channel) -> Option<Driven> {
        let of_mjcf = || self.models.iter().filter(|model| model.format == Format::Mjcf);
        let load = |load: usize| {
            load - self
                .models
                .iter()
                .filter(|own| own.loads.end <= load)
                .map(|own| own.loads.len())
                .sum::<usize>()
        };
        Some(Driven::from(match channel {
            Channel::Control(index)
                if !of_mjcf().flat_map(|model| &model.controls).any(|own| own.index == index) =>
            {
                return None;
            }
            Channel::Actuation(joint)
                if of_mjcf().flat_map(|model| &model.joints).any(|own| own.joint == joint) =>
            {
                return None;
            }
            Channel::Force(index) => Channel::Force(load(index)),
            Channel::Torque(index) => Channel::Torque(load(index)),
            Channel::LoadPoint(index) => Channel::LoadPoint(load(index)),
            other => other,
        }))
    }

    pub fn world(&self, plan: &Plan) -> World {
        let mut scene = self.scene.with_least_masses(self.epsilon);
        self.strip(&mut scene);
        let mut world = World::new(&scene, plan);
        world.driven = plan.channels.iter().filter_map(|&channel| self.driven(channel)).collect();
        if self.models.is_empty() {
            return world;
        }
        let (mut paired, mut apart) = (BTreeSet::new(), BTreeSet::new());
        let of_study =
            |own: &(usize, _)| self.models.iter().all(|model| !model.pairs.contains(&own.0));
        for (_, pair) in scene.pairs.iter().enumerate().filter(of_study) {
            if let [Object::Body(a), Object::Body(b)] = pair.objects {
                if pair.collide { &mut paired } else { &mut apart }.insert([a.min(b), a.max(b)]);
            }
        }
        let joined = scene.joints.iter().filter(|joint| !joint.collide);
        apart.extend(joined.filter_map(|own| {
            own.parent.map(|parent| [parent.min(own.child), parent.max(own.child)])
        }));
        // A file says itself what its geoms touch, and may have some that the scene lacks.
        let is_native = |pair: &[usize; 2]| pair.iter().any(|&body| self.has_body(body));
        world.excluded.retain(|pair| !is_native(pair) || apart.contains(pair));
        world.paired = paired.into_iter().filter(is_native).collect();
        world.models = self.models.iter().copied().cloned().collect();
        // To the tree of the study's own joints, each of a file's bodies is a root.
        self.bodies.iter().for_each(|&body| scene.to_mut().bodies[body].fixed = true);
        World { tree: tree::branches(&scene, plan), ..world }
    }

    /// Takes out what only stands for something in a file: loads, triangles and least masses.
    fn strip(&self, scene: &mut Cow<'_, Scene>) {
        for model in self.models.iter().rev() {
            scene.to_mut().loads.drain(model.loads.clone());
        }
        for &index in &self.bodies {
            let body = &mut scene.to_mut().bodies[index];
            body.clone_from(&self.scene.bodies[index]);
            for part in body
                .parts
                .iter_mut()
                .filter(|part| !matches!(part.geometry, Geometry::Primitive(_)))
            {
                part.geometry = Geometry::Primitive(Shape::Sphere { radius: 0.0 });
            }
        }
    }
}

/// Whether a joint of the study holds one of the model's bodies, or follows one of its joints.
fn is_joined(scene: &Scene, model: &Model) -> bool {
    let mut of_study = (0..scene.joints.len())
        .filter(|&joint| scene.model_joint(joint).is_none())
        .map(|own| &scene.joints[own]);
    of_study.any(|joint| {
        model.bodies.iter().any(|own| own.body == joint.child || Some(own.body) == joint.parent)
            || model
                .joints
                .iter()
                .any(|own| Some(own.joint) == joint.follows.map(|coupling| coupling.joint))
    })
}
