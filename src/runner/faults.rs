//! What a row's note says of the errors that the solver knows of, but that left its world running.

use super::worlds::Worlds;
use crate::engine::{Channel, Faults};
use crate::results::fault;
use crate::scene::math::{self, Vec3, dot, length};
use crate::scene::{Action, Body, Scene, SpringEnd, Target};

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
    let largest = |channel: Channel, start: Vec3| {
        let mut drives = worlds.drives[world].iter();
        let drive = drives.find(|drive| drive.channel == channel && drive.period.is_none());
        let times = (0..=READINGS).map(|n| scene.dt * (worlds.steps * n / READINGS) as f64);
        let values = times.filter_map(|time| Some(drive?.value(&worlds.values[world], time, &[])));
        values.map(length).fold(length(start), f64::max)
    };
    let free = || scene.bodies.iter().filter(|body| !body.fixed);
    let radius = |body: &Body| body.shape.bounding_radius();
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
    free().map(of_body).chain(loads).sum::<f64>() + in_springs(scene) + of_impulses(scene)
}

fn in_springs(scene: &Scene) -> f64 {
    let energies = scene.springs.iter().filter_map(|spring| {
        let Target::Body(near) = spring.target else { return None };
        let far = match spring.to {
            SpringEnd::Body(far) => scene.bodies[far].position,
            SpringEnd::Point(point) => point,
        };
        let stretch = length(math::sub(far, scene.bodies[near].position)) - spring.length?;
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
