//! What a row's note says of the errors that the solver knows of, but that left its world running.

use super::worlds::Worlds;
use crate::engine::{Channel, Faults};
use crate::results::fault;
use crate::scene::math::{self, Vec3, dot, length};
use crate::scene::{Action, Body, Joint, JointKind, Scene, Target};

/// A gain of up to this share of the scene's energy is the method's own error.
const ENERGY_SHARE: f64 = 0.01;
/// The same for a lasting overlap, as a share of the thinner body's least half-extent.
const OVERLAP_SHARE: f64 = 0.01;
/// An input that changes with time is read this often to learn its size.
const READINGS: usize = 64;

/// The note on one of the worlds, if its faults are worth one.
pub(super) fn note(faults: Faults, worlds: &Worlds, world: usize) -> Option<String> {
    let settings = &worlds.scenes[world].settings;
    // A compliant contact is meant to overlap, and to give back the energy that it has stored.
    if settings.compliance > 0.0 {
        return None;
    }
    let Faults { energy_gained: gain, lasting_overlap: overlap } = faults;
    let scale = (gain > 0.0).then(|| energy_scale(worlds, world));
    let gain =
        scale.filter(|scale| gain > ENERGY_SHARE * scale).map(|scale| fault::gain(gain, scale));
    let is_unwanted = overlap > OVERLAP_SHARE && settings.push_out_rate > 0.0;
    let notes = gain.into_iter().chain(is_unwanted.then(|| fault::overlap(overlap)));
    notes.reduce(|gain, overlap| format!("{gain}; {overlap}"))
}

/// About how much energy a scene's free bodies have, or can get from what acts on them, J.
fn energy_scale(worlds: &Worlds, world: usize) -> f64 {
    let scene = &worlds.scenes[world];
    let readings = |channel: Channel, start: Vec3| {
        let mut drives = worlds.drives[world].iter();
        let drive = drives.find(|drive| drive.channel == channel && drive.period.is_none());
        let times = (0..=READINGS).map(|n| scene.dt * (worlds.steps * n / READINGS) as f64);
        let values =
            times.filter_map(move |time| Some(drive?.value(&worlds.values[world], time, &[])));
        values.chain([start])
    };
    let largest = |channel, start| readings(channel, start).map(length).fold(0.0, f64::max);
    let free = || scene.bodies.iter().filter(|body| !body.fixed);
    let radius = Body::bounding_radius;
    let size = free().map(radius).fold(0.0, f64::max);

    let potential = |body: &Body| -dot(scene.gravity, body.position);
    let lowest = scene.bodies.iter().map(potential).fold(f64::INFINITY, f64::min);
    let gravity = largest(Channel::Gravity, scene.gravity);
    // Belts and fixed bodies that move may bring every body up to their speed.
    let driving_speed = |(index, body): (usize, &Body)| {
        let belt = largest(Channel::SurfaceVelocity(index), body.surface_velocity);
        let reach = if radius(body).is_finite() { radius(body) } else { size };
        let own = largest(Channel::Velocity(index), body.velocity)
            + reach * largest(Channel::Spin(index), body.spin);
        belt + if body.fixed { own } else { 0.0 }
    };
    let driven = scene.bodies.iter().enumerate().map(driving_speed).fold(0.0, f64::max);
    let of_body = |body: &Body| {
        let per_kilogram =
            potential(body) - lowest + gravity * radius(body) + driven * driven / 2.0;
        body.mass * per_kilogram + body.kinetic_energy(body.orientation, body.velocity, body.spin)
    };
    // A load's work over the bodies' size, or through a radian.
    let loads = scene.loads.iter().enumerate().map(|(index, load)| {
        size * largest(Channel::Force(index), load.force)
            + largest(Channel::Torque(index), load.torque)
    });
    let joints = scene.joints.iter().enumerate().map(|(index, joint)| {
        let inputs = readings(Channel::Actuation(index), joint.actuation());
        inputs.map(|inputs| of_joint(joint, inputs, scene, size)).fold(0.0, f64::max)
    });
    free().map(of_body).chain(loads).chain(joints).sum::<f64>()
        + in_springs(scene)
        + of_impulses(scene)
}

/// What a joint holds, and what its effort and its drive give over the bodies' size or a radian.
fn of_joint(joint: &Joint, [effort, position, velocity]: Vec3, scene: &Scene, size: f64) -> f64 {
    let travel = if joint.kind == JointKind::Slide { size } else { 1.0 };
    let drive = joint.drive.map_or(0.0, |drive| {
        let force = drive.stiffness * position.abs() + drive.damping * velocity.abs();
        force.min(drive.limit.unwrap_or(f64::INFINITY))
    });
    // A body that swings about the joint can fall by twice its distance from it.
    let child = &scene.bodies[joint.child];
    let swing =
        2.0 * child.mass * length(scene.gravity) * length(math::sub(child.position, joint.point));
    joint.energy(0.0, joint.motion_at_start(scene).rate)
        + (effort.abs() + drive) * travel
        + if child.fixed { 0.0 } else { swing }
}

fn in_springs(scene: &Scene) -> f64 {
    let energies = scene.springs.iter().filter_map(|spring| {
        let Target::Body(near) = spring.target else { return None };
        let [from, to] = spring.ends_at_start(scene, near);
        let stretch = length(math::sub(to, from)) - spring.length?;
        Some(spring.stiffness * stretch * stretch / 2.0)
    });
    energies.sum()
}

fn of_impulses(scene: &Scene) -> f64 {
    let energies = scene.events.iter().filter_map(|event| match (&event.target, event.action) {
        (&Target::Body(index), Action::Impulse { linear, point, angular }) => {
            let body = Some(&scene.bodies[index]).filter(|body| !body.fixed)?;
            let (velocity, spin) = body.kick(linear, point, angular);
            Some(body.kinetic_energy(body.orientation, velocity, spin))
        }
        _ => None,
    });
    energies.sum()
}
