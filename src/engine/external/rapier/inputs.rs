//! Applies loads, springs, events and prescribed motion between Rapier's steps.

use rapier3d::prelude::*;

use super::multibody::{link, velocities};
use super::place::Place;
use super::translate::{plain, vector};
use crate::engine::external::world::{FarEnd, Happening, Spring};
use crate::engine::plan::drive_offset;
use crate::engine::{Channel, Plan};
use crate::scene::{Vec3, math};

/// A chunk's drives, as one world sees them in one of the chunk's steps.
#[derive(Clone, Copy)]
pub(super) struct Drives<'a> {
    pub plan: &'a Plan,
    pub table: &'a [f64],
    pub worlds: usize,
    pub knots_per_step: usize,
    pub world: usize,
    pub step: usize,
}

impl Drives<'_> {
    fn at(&self, channel: Channel, step: usize) -> Option<Vec3> {
        let Drives { plan, table, worlds, knots_per_step, world, .. } = *self;
        let index = plan.channels.iter().position(|&driven| driven == channel)?;
        let x = drive_offset(plan, step * knots_per_step, index, worlds) + world;
        Some([0, 1, 2].map(|axis| table[x + axis * worlds]))
    }

    fn at_start(&self, channel: Channel) -> Option<Vec3> {
        self.at(channel, self.step)
    }

    fn at_end(&self, channel: Channel) -> Option<Vec3> {
        self.at(channel, self.step + 1)
    }
}

pub(super) fn apply_events(physics: &mut PhysicsWorld, place: &mut Place, step: u32) {
    for event in place.world.events.iter().filter(|event| event.step == step) {
        let is_link = link(physics, place.handles[event.body]).is_some();
        let body = &mut physics.bodies[place.handles[event.body]];
        match event.what {
            Happening::Teleport { teleport } => {
                body.set_translation(vector(math::add(teleport, place.offsets[event.body])), true);
            }
            Happening::Impulse { impulse, point, angular_impulse } => {
                let moment = (*body.rotation() * vector(point)).cross(vector(impulse));
                if is_link {
                    place.kicks.push((
                        event.body,
                        vector(impulse),
                        moment + vector(angular_impulse),
                    ));
                } else {
                    body.apply_impulse(vector(impulse), true);
                    body.apply_torque_impulse(moment + vector(angular_impulse), true);
                }
            }
        }
    }
}

pub(super) fn apply_drives(physics: &mut PhysicsWorld, place: &mut Place, drives: &Drives<'_>) {
    for &channel in &drives.plan.channels {
        let [start, end] = [drives.at_start(channel), drives.at_end(channel)];
        let [start, end] = [start, end].map(|value| vector(value.unwrap_or_default()));
        match channel {
            Channel::Gravity => physics.gravity = start,
            Channel::Velocity(body) => physics.bodies[place.handles[body]].set_linvel(end, true),
            Channel::Spin(body) => physics.bodies[place.handles[body]].set_angvel(end, true),
            Channel::SurfaceVelocity(body) => place.belts[body] = end,
            Channel::Actuation(index) => {
                let [effort, ..] = drives.at_start(channel).unwrap_or_default();
                let [_, position, velocity] = drives.at_end(channel).unwrap_or_default();
                if let Some(held) = place.joints.get_mut(index) {
                    held.actuate(
                        physics,
                        place.world.joints[index].kind,
                        [effort, position, velocity],
                    );
                }
            }
            _ => {}
        }
    }
    if !(place.world.loads.is_empty() && place.world.springs.is_empty() && place.joints.is_empty())
    {
        apply_forces(physics, place, drives);
    }
}

fn apply_forces(physics: &mut PhysicsWorld, place: &mut Place, drives: &Drives<'_>) {
    // Rapier's forces last until they are reset.
    for &handle in &place.handles {
        if physics.bodies[handle].is_dynamic() {
            physics.bodies[handle].reset_forces(false);
            physics.bodies[handle].reset_torques(false);
        }
    }
    for (index, load) in place.world.loads.iter().enumerate() {
        let value = |channel, constant| vector(drives.at_start(channel).unwrap_or(constant));
        let body = &mut physics.bodies[place.handles[load.body]];
        let force = value(Channel::Force(index), load.force);
        let arm = *body.rotation() * value(Channel::LoadPoint(index), load.point);
        body.add_force(force, false);
        body.add_torque(value(Channel::Torque(index), load.torque) + arm.cross(force), false);
    }
    for (index, spring) in place.world.springs.iter().enumerate() {
        let force =
            vector(spring_force(physics, place, spring, drives, Channel::SpringPoint(index)));
        let mut pull = |body: usize, end: usize, force: Vector| {
            let body = &mut physics.bodies[place.handles[body]];
            body.add_force(force, false);
            body.add_torque(arm(body, spring, end).cross(force), false);
        };
        pull(spring.body, 0, force);
        if let FarEnd::Other(other) = spring.to {
            pull(other, 1, -force);
        }
    }
    place.joints.iter().for_each(|joint| joint.apply_effort(physics));
    for (body, impulse, angular) in place.kicks.drain(..) {
        let (body, dt) = (&mut physics.bodies[place.handles[body]], place.world.dt as f32);
        body.add_force(impulse / dt, false);
        body.add_torque(angular / dt, false);
    }
}

/// From a body's centre to where the spring holds it.
fn arm(body: &RigidBody, spring: &Spring, end: usize) -> Vector {
    spring.points.map_or(Vector::ZERO, |points| *body.rotation() * vector(points[end]))
}

fn spring_force(
    physics: &PhysicsWorld,
    place: &Place,
    spring: &Spring,
    drives: &Drives<'_>,
    path: Channel,
) -> Vec3 {
    let motion = |index: usize, end: usize| {
        let body = &physics.bodies[place.handles[index]];
        let (arm, [velocity, spin]) =
            (arm(body, spring, end), velocities(physics, place.handles[index]));
        let centre = math::sub(plain(body.translation()), place.offsets[index]);
        (math::add(centre, plain(arm)), plain(velocity + spin.cross(arm)))
    };
    let (near, near_velocity) = motion(spring.body, 0);
    let (far, far_velocity) = match (spring.to, drives.at_start(path).zip(drives.at_end(path))) {
        (FarEnd::Other(other), _) => motion(other, 1),
        (_, Some((now, next))) => (now, math::scale(math::sub(next, now), 1.0 / place.world.dt)),
        (FarEnd::Point(point), None) => (point, [0.0; 3]),
    };
    let span = math::sub(far, near);
    let distance = math::length(span);
    if distance == 0.0 {
        return [0.0; 3];
    }
    let rate = math::dot(math::sub(far_velocity, near_velocity), span) / distance;
    let tension = spring.stiffness * (distance - spring.length) + spring.damping * rate;
    math::scale(span, tension / distance)
}
