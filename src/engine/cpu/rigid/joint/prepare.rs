//! Sets up a mechanism's rows and laws for the solve at the middle of a substep, and keeps its result.

use super::super::body::Body;
use super::super::forces::minmod;
use super::super::integrate::{drift, invert_inertia};
use super::super::parameters::Parameters;
use super::super::simd::Knot;
use super::axis::{Mode, Moment};
use super::ball::BallMode;
use super::geometry::Geometry;
use super::rows::{last_three, linear_three};
use super::state::{Joint, Mechanism};
use super::system::Begun;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::{GAP_ULPS, REACH_STEPS};
use crate::engine::rigid::{AXIS_ROW, JointModel, MechanismModel, Model};
use crate::scene::JointKind;

impl<L: Lanes> Mechanism<L> {
    /// Before the forces and events. In a run's `first` substep the poses do not lead yet, so they
    /// are moved ahead while the rows are built.
    #[inline(never)]
    pub fn prepare(
        &mut self,
        (own, model): (&MechanismModel, &Model),
        bodies: &mut [Body<L>],
        parameters: &Parameters<L>,
        drives: &Knot<'_>,
        first: bool,
    ) {
        let step = parameters.step;
        kernel!(step, {
            self.stiffen(own, bodies, model, step);
            self.turn_tensors(own, bodies);
            if first {
                self.launch(own, bodies, parameters);
                drift_members((own, model), bodies, step * model.lead, false);
            }
            self.turn = step.zero();
            for member in &own.members {
                self.turn = self.turn.max(bodies[member.body].dynamics.spin.high.length() * step);
            }
            for (index, kind) in own.joints.iter().enumerate() {
                let (geometry, joint) = (self.place(own, index, bodies), &mut self.joints[index]);
                let rates = last_three(&self.rows[kind.block].last);
                let (feels, mut position) = (joint.coefficients.feels_position(), step.zero());
                if feels.any() {
                    let expected = joint.position + rates.z * step * model.lead;
                    position = geometry.coordinate(kind.kind, expected).keep(feels);
                }
                joint.set_laws(kind, (&geometry, position, rates), parameters, drives, model.lead);
            }
            self.build(own, bodies);
            self.measure_motion(own, bodies);
            // Half a substep of turning has taken a row from its last rate, and the other half adds as much.
            for (rows, own) in self.rows.iter_mut().zip(&own.blocks) {
                for (row, (start, &rate)) in rows.start.iter_mut().zip(&rows.rate).enumerate() {
                    *start = if row < own.equalities { rate } else { rate - rows.last[row] } + rate;
                }
            }
            if first {
                drift_members((own, model), bodies, step * -model.lead, true);
            }
        });
    }

    /// After the forces and events, and before the contacts are found.
    #[inline(never)]
    pub fn take_forces(&mut self, model: &MechanismModel, bodies: &mut [Body<L>], step: L) {
        kernel!(step, {
            (self.disturbed, self.speed, self.forced) =
                (step.mask(false), step.zero(), step.zero());
            for (member, own) in self.members.iter().zip(&model.members) {
                let Body { pose, dynamics, deltas, radius, free, .. } = &mut bodies[own.body];
                self.disturbed = self.disturbed | pose.disturbed;
                self.speed = self.speed.max(member.speed_of(&dynamics.twist()));
                self.forced = self.forced.max(deltas.external.linear.length());
                if *free {
                    // Joints move a body as its own forces do, and only the last step tells by how much.
                    let more =
                        deltas.motion.linear.length() + deltas.motion.angular.length() * *radius;
                    pose.reach += more * step * REACH_STEPS;
                }
            }
            if self.disturbed.any() {
                let disturbed = self.disturbed;
                self.multiply(
                    model,
                    #[inline(always)]
                    |_, member| bodies[model.members[member].body].dynamics.twist(),
                    #[inline(always)]
                    |rows, products| {
                        for ((start, old), new) in
                            rows.start.iter_mut().zip(rows.rate).zip(products)
                        {
                            *start = start.replace(disturbed, *start + (new - old));
                        }
                    },
                );
            }
            self.plan_repayment(model, bodies);
        });
    }

    /// Starts from the last substep's modes, and from its impulses in the `warm` lanes.
    #[inline(always)]
    pub fn warm_start(&mut self, model: &MechanismModel, bodies: &mut [Body<L>], warm: L::Mask) {
        for (rows, own) in self.rows.iter_mut().zip(&model.blocks) {
            for row in 0..6 {
                rows.step[row] = rows.kept[row].keep(warm & rows.counts(own, row));
                rows.impulse[row] = rows.step[row].keep(self.active);
            }
        }
        self.respond(model, bodies, Begun::None);
        for (member, own) in self.members.iter().zip(&model.members[..model.free]) {
            let change = &mut bodies[own.body].deltas.solver.change;
            *change = change.replace(self.active, *change + member.response) + member.repayment;
        }
        for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
            joint.axis.mode = joint.kept.0;
            if own.kind == JointKind::Ball {
                joint.ball.mode = joint.kept.1;
            }
        }
        self.bear_loads(model, self.active);
    }

    /// Adds to each joint's friction what its present load asks, in these lanes.
    #[inline(always)]
    pub fn bear_loads(&mut self, model: &MechanismModel, lanes: L::Mask) {
        for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
            let share = joint.coefficients.load_friction;
            let lanes = lanes & share.gt(0.0);
            if !lanes.any() {
                continue;
            }
            let load = linear_three(&self.rows[own.block].impulse, own);
            let (across, loaded) = match own.kind {
                JointKind::Ball => (load, &mut joint.ball.loaded),
                _ => (V3 { z: share.zero(), ..load }, &mut joint.axis.loaded),
            };
            *loaded = loaded.replace(lanes, across.length() * share);
            self.unchecked = self.unchecked | lanes;
        }
    }

    /// Keeps what the next substep starts from, and adds to the impulses recorded since a step `begins`.
    #[inline(never)]
    pub fn store(&mut self, model: &MechanismModel, bodies: &[Body<L>], begins: bool) {
        kernel!(self.turn, {
            for rows in &mut self.rows {
                rows.kept = rows.impulse;
            }
            self.count_repayment(model, bodies);
            if model.articulated {
                self.measure_mobilities(model);
            }
            if model.has_balls {
                self.measure_rates(model, bodies);
            }
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let (rows, axis, ball) = (&self.rows[own.block], &joint.axis, &joint.ball);
                let heading = axis.mode.heading.keep(axis.mode.heading.eq(axis.direction()));
                (joint.kept.0, joint.mobility) =
                    (Mode { heading, ..axis.mode }, joint.found_mobility);
                let friction = if own.kind == JointKind::Ball {
                    let BallMode { held, direction, heading, .. } = ball.mode;
                    let heading = direction.keep(!held & direction.dot(heading).gt(0.0));
                    (joint.kept.1, joint.sticks) = (BallMode { heading, ..ball.mode }, held);
                    let passive = ball.offset - last_three(&rows.rate) * ball.slope;
                    (last_three(&rows.impulse) - passive).length().keep(ball.rough)
                } else {
                    joint.sticks = axis.sticks();
                    axis.friction_of(rows.impulse[AXIS_ROW]).keep(axis.rough)
                };
                let mut force = linear_three(&rows.impulse, own);
                if own.kind == JointKind::Slide {
                    force.z = force.z.zero();
                }
                let carries = friction.mask(!begins);
                joint.force = joint.force.keep(carries) + joint.frame.axes.out(force);
                joint.friction = joint.friction.keep(carries) + friction;
            }
        });
    }
}

/// Their inverse inertia stays that of the pose to which a second call `returns` them.
#[inline(always)]
fn drift_members<L: Lanes>(
    (own, model): (&MechanismModel, &Model),
    bodies: &mut [Body<L>],
    time: L,
    returns: bool,
) {
    for member in own.members.iter().filter(|member| model.bodies[member.body].moves) {
        drift(&mut bodies[member.body], time);
        if returns {
            invert_inertia(&mut bodies[member.body], &model.bodies[member.body]);
        }
    }
}

impl<L: Lanes> Joint<L> {
    /// For this q at the middle of the substep, and these rates of its last three rows at its start.
    #[inline(always)]
    fn set_laws(
        &mut self,
        own: &JointModel,
        (geometry, position, rates): (&Geometry<L>, L, V3<L>),
        parameters: &Parameters<L>,
        drives: &Knot<'_>,
        lead: f64,
    ) {
        let (step, coefficients) = (parameters.step, &self.coefficients);
        if own.kind == JointKind::Ball {
            let (ball, theta) = (&mut self.ball, coefficients.implicitness(step, self.mobility).0);
            let [old, new] = coefficients.passive_weights(step, theta);
            let spring = geometry.turn_axis() * (coefficients.stiffness * position * step);
            (ball.offset, ball.slope) = (rates * old - spring, new);
            ball.friction =
                [coefficients.static_friction * step, coefficients.kinetic_friction * step];
            ball.rough = coefficients.rough();
        } else if own.kind.has_axis() {
            let mut slopes = self.slopes;
            if let Some(channel) = own.channel {
                self.inputs = drives.now(channel, step);
                let (last, new) = (self.slopes, drives.next(channel, step) - self.inputs);
                (self.slopes, slopes) =
                    (new, v3(minmod(last.x, new.x), minmod(last.y, new.y), minmod(last.z, new.z)));
            }
            let now = Moment { step, position, rate: rates.z, mobility: self.mobility };
            self.axis.set_forces(coefficients, &now, [self.inputs, slopes], lead);
        }
        let noise = self.coordinate_noise(own.kind, position);
        self.axis.set_bounds(coefficients.limits, position, noise, parameters.rate);
    }

    /// The rounding error of q.
    #[inline(always)]
    pub fn coordinate_noise(&self, kind: JointKind, position: L) -> L {
        let size = if kind == JointKind::Slide { self.length } else { position.splat(1.0) };
        (size + position.abs()) * (GAP_ULPS * L::EPSILON)
    }
}
