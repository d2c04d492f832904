//! Everything but contact: events, gravity, loads, springs and prescribed motion.

use super::algebra::Twist;
use super::body::Body;
use super::collision::expected_velocity;
use super::parameters::Parameters;
use super::reused::held;
use super::simd::{Fill, Knot};
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{Compensated, V3, v3};
use crate::engine::rigid::tuning::{NEGLIGIBLE, REACH_SHARE, REACH_STEPS};
use crate::engine::rigid::{EventStart, Model, SpringModel, Start};

pub struct Forces<L> {
    /// As of the latest substep.
    pub gravity: V3<L>,
    loads: Vec<Load<L>>,
    springs: Vec<Spring<L>>,
    events: Vec<Event<L>>,
    /// For each channel of a force, by how much it changed over the last substep.
    pub slopes: Vec<V3<L>>,
}

struct Load<L> {
    force: V3<L>,
    torque: V3<L>,
    point: V3<L>,
}

impl<L: Lanes> Load<L> {
    fn new(fill: &Fill<'_, L>, index: usize) -> Self {
        Self {
            force: fill.vector(&|scene, _| scene.loads[index].force),
            torque: fill.vector(&|scene, _| scene.loads[index].torque),
            point: fill.vector(&|scene, _| scene.loads[index].point),
        }
    }
}

struct Spring<L> {
    point: Compensated<L>,
    stiffness: L,
    damping: L,
    length: L,
    /// Where it holds its two bodies, in their axes.
    points: [V3<L>; 2],
}

impl<L: Lanes> Spring<L> {
    fn new(fill: &Fill<'_, L>, index: usize) -> Self {
        Self {
            point: fill.precise(&|_, start| start.springs[index].point),
            stiffness: fill.number(&|scene, _| scene.springs[index].stiffness),
            damping: fill.number(&|scene, _| scene.springs[index].damping),
            length: fill.number(&|_, start| start.springs[index].length),
            points: [0, 1].map(|end| fill.vector(&|scene, _| scene.springs[index].points[end])),
        }
    }
}

struct Event<L> {
    /// By lane, as whole numbers: f32 cannot count to the longest run's steps.
    steps: Vec<u32>,
    teleports: bool,
    linear: Compensated<L>,
    point: V3<L>,
    angular: V3<L>,
}

impl<L: Lanes> Event<L> {
    fn new(fill: &Fill<'_, L>, index: usize) -> Self {
        fn event(start: &Start, index: usize) -> &EventStart {
            &start.events[index]
        }
        Self {
            steps: fill.starts.iter().map(|start| event(start, index).step).collect(),
            teleports: event(fill.starts[0], index).teleports,
            linear: fill.precise(&|_, start| event(start, index).linear),
            point: fill.vector(&|_, start| event(start, index).point),
            angular: fill.vector(&|_, start| event(start, index).angular),
        }
    }
}

impl<L: Lanes> Forces<L> {
    pub fn new(fill: &Fill<'_, L>, model: &Model) -> Self {
        Self {
            gravity: fill.vector(&|scene, _| scene.gravity),
            loads: (0..model.loads.len()).map(|index| Load::new(fill, index)).collect(),
            springs: (0..model.springs.len()).map(|index| Spring::new(fill, index)).collect(),
            events: (0..model.events.len()).map(|index| Event::new(fill, index)).collect(),
            slopes: vec![V3::all(fill.zero); model.channels],
        }
    }

    pub fn bytes(&self) -> usize {
        held(&self.loads) + held(&self.springs) + held(&self.events) + held(&self.slopes)
    }

    /// Sets each body's `external` change of velocity, h·M⁻¹·f, and how far it looks for contacts.
    /// Forces are those at the time of the poses, and prescribed velocities those at the substep's end.
    /// In a step's first substep, `begins` is the number of the step.
    pub fn apply(
        &mut self,
        bodies: &mut [Body<L>],
        model: &Model,
        parameters: &Parameters<L>,
        drives: &Knot<'_>,
        begins: Option<u32>,
    ) {
        let step = parameters.step;
        kernel!(step, {
            if let Some(number) = begins {
                self.begin_step(bodies, model, number);
            }
            let mut forcing = Forcing { drives, slopes: &mut self.slopes, lead: model.lead };
            self.gravity = forcing.value_or(model.gravity, self.gravity);
            gravity_and_motions(bodies, model, self.gravity * step, drives);
            for (load, channels) in self.loads.iter().zip(&model.loads) {
                let linear = forcing.value_or(channels.force, load.force);
                let angular = forcing.value_or(channels.torque, load.torque);
                let body = &mut bodies[channels.body];
                let arm = body.pose.axes.out(forcing.value_or(channels.point, load.point));
                push(body, &(Twist { linear, angular }.acting_at(arm) * step));
            }
            for (spring, ends) in self.springs.iter().zip(&model.springs) {
                spring.pull(bodies, ends, parameters, drives, model.lead);
            }
            for (body, _) in bodies.iter_mut().zip(&model.bodies).filter(|(_, kind)| kind.moves) {
                let Body { pose, dynamics, deltas, radius, free, .. } = body;
                deltas.solver.change = deltas.external;
                let twist = dynamics.twist() + deltas.external;
                dynamics.speed = twist.linear.beyond(NEGLIGIBLE).length()
                    + twist.angular.beyond(NEGLIGIBLE).length() * *radius;
                pose.reach = dynamics.speed * step * REACH_STEPS + *radius * REACH_SHARE;
                pose.spin = twist.angular;
                (pose.velocity, pose.kick) =
                    (expected_velocity(dynamics, deltas, *free), twist.linear.zero());
            }
        });
    }

    /// Clears the recorded contact forces, and lets the events of this step happen.
    #[inline(always)]
    fn begin_step(&self, bodies: &mut [Body<L>], model: &Model, number: u32) {
        let none = self.gravity.zero();
        if model.records_forces {
            for body in bodies.iter_mut() {
                (body.normal_impulse, body.friction_impulse) = (none, none);
            }
        }
        for (event, &target) in self.events.iter().zip(&model.events) {
            if !event.steps.contains(&number) {
                continue;
            }
            let due = none.x.fill(|lane| f64::from(event.steps[lane] == number)).gt(0.0);
            let Body { pose, dynamics, owed, .. } = &mut bodies[target];
            let lead = none.x.splat(model.lead);
            pose.disturbed = pose.disturbed | due;
            if event.teleports {
                pose.position.high = pose.position.high.replace(due, event.linear.high);
                pose.position.low = pose.position.low.replace(due, event.linear.low);
                owed.linear = owed.linear.replace(due, dynamics.velocity.high * lead);
            } else {
                let impulse = Twist { linear: event.linear.high, angular: event.angular };
                let impulse = impulse.acting_at(pose.axes.out(event.point));
                let change = dynamics.inverse_mass.response(&impulse);
                dynamics.velocity.add_where(change.linear, due);
                dynamics.spin.add_where(change.angular, due);
                *owed = owed.replace(due, *owed + change * lead);
            }
        }
    }
}

/// Reads the channels of forces at the time of the poses.
struct Forcing<'a, L> {
    drives: &'a Knot<'a>,
    slopes: &'a mut [V3<L>],
    lead: f64,
}

impl<L: Lanes> Forcing<'_, L> {
    /// Goes on from the substep's start along the lesser of this substep's slope and the last one's
    /// (the minmod limiter). That is of second order for a smooth force, and leaves a jump sharp.
    #[inline(always)]
    fn value_or(&mut self, channel: Option<usize>, constant: V3<L>) -> V3<L> {
        let Some(channel) = channel else { return constant };
        let now = self.drives.now(channel, constant.x);
        let slope = self.drives.next(channel, now.x) - now;
        let last = std::mem::replace(&mut self.slopes[channel], slope);
        let lesser = v3(minmod(slope.x, last.x), minmod(slope.y, last.y), minmod(slope.z, last.z));
        now + lesser * now.x.splat(self.lead)
    }
}

#[inline(always)]
pub fn minmod<L: Lanes>(one: L, other: L) -> L {
    one.min(other).max(0.0) + one.max(other).min(0.0)
}

#[inline(always)]
fn push<L: Lanes>(body: &mut Body<L>, impulse: &Twist<L>) {
    if body.free {
        body.deltas.external += body.dynamics.inverse_mass.response(impulse);
    }
}

/// Starts each `external` change: g·h for a free body, and for a driven one whatever takes it to
/// its prescribed velocity.
#[inline(always)]
fn gravity_and_motions<L: Lanes>(
    bodies: &mut [Body<L>],
    model: &Model,
    fall: V3<L>,
    drives: &Knot<'_>,
) {
    let zero = fall.x.zero();
    for (body, kind) in bodies.iter_mut().zip(&model.bodies) {
        let (own, mut change) = (&mut body.dynamics, Twist::all(zero));
        if let Some(channel) = kind.belt {
            own.belt_change = drives.next(channel, zero) - own.belt;
        }
        if !kind.moves {
            continue;
        }
        if kind.free {
            change.linear += fall.times(body.unlocked);
        }
        if let Some(channel) = kind.velocity {
            change.linear = drives.next(channel, zero) - own.velocity.high - own.velocity.low;
        }
        if let Some(channel) = kind.spin {
            change.angular = drives.next(channel, zero) - own.spin.high - own.spin.low;
        }
        body.deltas.external = change;
    }
}

impl<L: Lanes> Spring<L> {
    /// Tension = stiffness·(distance − length) + damping·(rate of the distance), along the line.
    #[inline(always)]
    fn pull(
        &self,
        bodies: &mut [Body<L>],
        ends: &SpringModel,
        parameters: &Parameters<L>,
        drives: &Knot<'_>,
        lead: f64,
    ) {
        let none = self.point.high.zero();
        let (far, far_velocity) = match (ends.other, ends.point) {
            (Some(other), _) => (bodies[other].pose.position, bodies[other].dynamics.velocity.high),
            (None, Some(channel)) => {
                let [mut now, next] = drives.path(channel, none.x);
                let way = next.minus(&now);
                now.add(way * none.x.splat(lead));
                (now, way * parameters.rate)
            }
            (None, None) => (self.point, none),
        };
        let body = &bodies[ends.body];
        let mut line = far.minus(&body.pose.position);
        let (mut velocity, mut arms) = (far_velocity - body.dynamics.velocity.high, [none; 2]);
        if ends.off_centre {
            arms[0] = body.pose.axes.out(self.points[0]);
            velocity -= body.dynamics.spin.high.cross(arms[0]);
            if let Some(other) = ends.other {
                arms[1] = bodies[other].pose.axes.out(self.points[1]);
                velocity += bodies[other].dynamics.spin.high.cross(arms[1]);
            }
            line += arms[1] - arms[0];
        }
        let direction = line.direction_or(none);
        let tension =
            self.stiffness * (line.length() - self.length) + self.damping * direction.dot(velocity);
        let impulse = Twist { linear: direction * (tension * parameters.step), angular: none };
        let mut impulses = [impulse, -impulse];
        if ends.off_centre {
            impulses = [impulse.acting_at(arms[0]), -impulse.acting_at(arms[1])];
        }
        push(&mut bodies[ends.body], &impulses[0]);
        if let Some(other) = ends.other {
            push(&mut bodies[other], &impulses[1]);
        }
    }
}
