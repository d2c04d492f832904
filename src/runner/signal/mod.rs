//! Signals: the quantities that formulas read, computed from an engine's samples.

mod body;
mod contact;
mod fit;
mod joint;
mod marker;
mod penetration;
mod soft;
mod spring;

use super::worlds::Worlds;
use crate::engine::{Channel, Probe, Samples};
use crate::formula::EMPTY;
use crate::notebook::{Field, Signal};
use crate::scene::{Object, Scene, Vec3, math};

/// One chunk's samples. An index into it is `sample · worlds + world`.
pub(super) struct State<'a> {
    pub worlds: &'a Worlds,
    pub samples: &'a Samples,
    /// What the samples hold, in order.
    pub probes: &'a [Probe],
    /// How many steps the simulation had taken at each sample.
    pub steps: &'a [usize],
}

impl<'a> State<'a> {
    /// The number of a probe's first component in the samples.
    pub fn first_component(&self, probe: Probe) -> usize {
        self.probes.iter().take_while(|other| **other != probe).map(Probe::components).sum()
    }

    /// Reads a probe's first `N` components, at any index.
    pub fn reader<const N: usize>(&self, probe: Probe) -> impl Fn(usize) -> [f64; N] + use<'a, N> {
        let (first, samples) = (self.first_component(probe), self.samples);
        let columns: [&[f64]; N] = std::array::from_fn(|n| samples.column(first + n));
        move |index| std::array::from_fn(|n| columns[n][index])
    }

    /// Fills a column with a value for each sample of each world.
    #[inline]
    fn fill(&self, out: &mut [f64], value: impl Fn(At<'_>) -> f64) {
        let scenes = &self.worlds.scenes;
        for (sample, row) in out.chunks_mut(scenes.len()).enumerate() {
            let step = self.steps[sample];
            for (world, (cell, scene)) in row.iter_mut().zip(scenes).enumerate() {
                *cell = value(At { index: sample * scenes.len() + world, world, step, scene });
            }
        }
    }

    /// Gravity at that instant.
    fn gravity(&self, at: At<'_>) -> Vec3 {
        let time = at.step as f64 * at.scene.dt;
        self.worlds.driven(Channel::Gravity, at.world, time).unwrap_or(at.scene.gravity)
    }
}

/// One sample of one world.
#[derive(Clone, Copy)]
struct At<'a> {
    index: usize,
    world: usize,
    step: usize,
    scene: &'a Scene,
}

type Read = dyn Fn(&State<'_>, &mut [f64]) + Send + Sync;

/// How to compute one signal in the worlds of a batch.
pub(super) struct Sensor {
    /// What it needs the engine to record.
    pub probes: Vec<Probe>,
    /// Fills the signal's column.
    pub read: Box<Read>,
}

impl Sensor {
    fn new(
        probes: impl Into<Vec<Probe>>,
        read: impl Fn(&State<'_>, &mut [f64]) + Send + Sync + 'static,
    ) -> Self {
        Self { probes: probes.into(), read: Box::new(read) }
    }

    /// The sensor of a signal. It reads empty where `enabled` has taken the owner out of the scene,
    /// or where the engine has no such signal.
    pub fn named(name: &str, worlds: &Worlds) -> Self {
        let absent = || Self::new([], |_, out| out.fill(EMPTY));
        Signal::parse(name).and_then(|signal| Self::of(signal, worlds)).unwrap_or_else(absent)
    }

    fn of(signal: Signal<'_>, worlds: &Worlds) -> Option<Self> {
        let scene = &worlds.scenes[0];
        let signal = signal.in_scene(scene);
        if signal.field == Field::Residual {
            return worlds.on_built_in.then(|| component(Probe::Residual, 0));
        }
        if let Some(own) = worlds.contacts.iter().find(|own| &*own.name == signal.owner) {
            return contact::sensor(own, signal.field);
        }
        // A model may have a body and a joint of one name.
        if let Some(index) = joint(scene, signal.owner).filter(|_| signal.field.is_of_joint()) {
            return joint::sensor(scene, index, signal.field);
        }
        if signal.field.is_of_spring() {
            return Some(spring::sensor(scene, worlds.spring(signal.owner)?, signal.field));
        }
        if let Some(index) = worlds.markers[0].iter().position(|own| &*own.name == signal.owner) {
            return Some(marker::sensor(index, worlds.markers[0][index].body, signal.field));
        }
        let object = owner(scene, signal.owner)?;
        if signal.field == Field::Penetration {
            return penetration::sensor(scene, object, signal.particle);
        }
        contact_force(object, signal.field).or_else(|| match object {
            Object::Body(index) => body::sensor(index, signal.field),
            Object::Soft(index) => soft::sensor(scene, index, signal.particle, signal.field),
        })
    }
}

pub(super) fn owner(scene: &Scene, name: &str) -> Option<Object> {
    let body = scene.bodies.iter().position(|body| &*body.name == name).map(Object::Body);
    body.or_else(|| scene.softs.iter().position(|soft| &*soft.name == name).map(Object::Soft))
}

pub(super) fn joint(scene: &Scene, name: &str) -> Option<usize> {
    scene.joints.iter().position(|joint| &*joint.name == name)
}

/// Whether a signal tells of the last step, and so has no value of its own at the start.
pub(super) fn is_of_last_step(name: &str) -> bool {
    let field = Signal::parse(name).map(|signal| signal.field);
    matches!(
        field,
        Some(Field::ContactForce(_) | Field::NormalForce | Field::FrictionForce | Field::Residual)
            | Some(
                Field::JointFriction
                    | Field::JointLoad
                    | Field::Coefficient
                    | Field::Share
                    | Field::Slip
            )
    )
}

fn contact_force(object: Object, field: Field) -> Option<Sensor> {
    let (normal, friction) = (Probe::NormalForce(object), Probe::FrictionForce(object));
    Some(match field {
        Field::NormalForce => length(normal),
        Field::FrictionForce => length(friction),
        Field::ContactForce(axis) => Sensor::new([normal, friction], move |state, out| {
            let (normal, friction) = (state.reader::<3>(normal), state.reader::<3>(friction));
            state.fill(out, |at| normal(at.index)[axis] + friction(at.index)[axis]);
        }),
        _ => return None,
    })
}

/// One number of a probe, as it is.
fn component(probe: Probe, n: usize) -> Sensor {
    Sensor::new([probe], move |state, out| {
        out.copy_from_slice(state.samples.column(state.first_component(probe) + n));
    })
}

/// The length of a vector probe.
fn length(probe: Probe) -> Sensor {
    Sensor::new([probe], move |state, out| {
        let vector = state.reader(probe);
        out.iter_mut().enumerate().for_each(|(index, cell)| *cell = math::length(vector(index)));
    })
}
