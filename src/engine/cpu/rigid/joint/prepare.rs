//! Sets up a mechanism's rows and laws for the solve at the middle of a substep, and keeps its result.

use super::super::body::Body;
use super::super::forces::minmod;
use super::super::integrate::drift;
use super::super::parameters::Parameters;
use super::super::simd::Knot;
use super::axis::Moment;
use super::geometry::Geometry;
use super::state::{Joint, Mechanism, triple};
use super::system::{cone_axis, placed};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::{GAP_ULPS, REACH_STEPS};
use crate::engine::rigid::{BALL_ROW, JointModel, MechanismModel, Model};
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
            if first {
                self.launch(own, bodies);
                drift_members((own, model), bodies, step * model.lead);
            }
            self.turn = step.zero();
            for member in &own.members {
                self.turn = self.turn.max(bodies[member.body].dynamics.spin.high.length() * step);
            }
            for (joint, kind) in self.joints.iter_mut().zip(&own.joints) {
                let geometry = placed((bodies, own), joint, kind).2;
                Self::set_entries(&mut self.entries, kind, &geometry);
                let rates = triple(&self.rows[kind.rows.start + BALL_ROW..], |row| row.last);
                let position =
                    geometry.coordinate(kind.kind, joint.position + rates.z * step * model.lead);
                joint.axes = geometry.axes;
                joint.set_laws(kind, (&geometry, position, rates), parameters, drives, model.lead);
            }
            self.build(own, bodies);
            self.measure_start(own, bodies);
            for row in &mut self.rows {
                (row.bend, row.correction) = (row.start - row.last, step.zero());
            }
            if first {
                drift_members((own, model), bodies, step * -model.lead);
            }
        });
    }

    /// Sets each row's `start`.
    #[inline(never)]
    pub(super) fn measure_start(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        kernel!(self.turn, {
            for row in &mut self.rows {
                row.start = self.turn.zero();
            }
            self.add_rates(
                model,
                model.members.len(),
                #[inline(always)]
                |body| bodies[body].dynamics.twist(),
                #[inline(always)]
                |row| &mut row.start,
            );
        });
    }

    /// After the forces and events, and before the contacts are found.
    #[inline(never)]
    pub fn take_forces(&mut self, model: &MechanismModel, bodies: &mut [Body<L>], step: L) {
        kernel!(step, {
            self.disturbed = step.mask(false);
            for own in &model.members {
                self.disturbed = self.disturbed | bodies[own.body].pose.disturbed;
            }
            if self.disturbed.any() {
                self.measure_start(model, bodies);
            }
            self.plan_repayment(model, bodies);
            for own in &model.members[..model.free] {
                // Joints move a body as its own forces do, and only the last step tells by how much.
                let Body { pose, deltas, radius, .. } = &mut bodies[own.body];
                let more = deltas.motion.linear.length() + deltas.motion.angular.length() * *radius;
                pose.reach += more * step * REACH_STEPS;
            }
        });
    }

    /// Starts from the last substep's modes, and from its impulses in the `warm` lanes.
    #[inline(always)]
    pub fn warm_start(&mut self, model: &MechanismModel, bodies: &mut [Body<L>], warm: L::Mask) {
        let zero = self.turn.zero();
        for (row, step) in self.rows.iter_mut().zip(&mut self.steps) {
            (row.impulse, *step) = (zero, row.kept.keep(warm & !row.redundant));
        }
        self.respond(model, bodies);
        for member in &mut self.members[..model.free] {
            member.response += member.repayment;
        }
        self.commit(model, bodies, zero.splat(1.0), self.active);
        for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
            (joint.law.axis.mode, joint.law.ball.mode) =
                (joint.kept.axis.mode, joint.kept.ball.mode);
            joint.bear(
                own.kind,
                triple(&self.rows[own.linear_rows()..], |row| row.impulse),
                self.active,
            );
        }
    }

    /// Keeps what the next substep starts from, and adds to the impulses recorded since a step `begins`.
    #[inline(never)]
    pub fn store(&mut self, model: &MechanismModel, bodies: &[Body<L>], begins: bool) {
        kernel!(self.turn, {
            for row in &mut self.rows {
                row.kept = row.impulse;
            }
            self.count_repayment(model, bodies);
            if model.joints.iter().any(|own| own.kind == JointKind::Ball) {
                self.measure_rates(model, bodies);
            }
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let (last, law) = (&self.rows[own.rows.start + BALL_ROW..], &joint.law);
                (joint.kept, joint.mobility) = (*law, joint.found_mobility);
                let (axis, ball) = (&mut joint.kept.axis.mode, &mut joint.kept.ball.mode);
                axis.heading = axis.heading.keep(axis.heading.eq(law.axis.direction()));
                ball.heading =
                    ball.direction.keep(!ball.held & ball.direction.dot(ball.heading).gt(0.0));

                let mut force = triple(&self.rows[own.linear_rows()..], |row| row.impulse);
                if own.kind == JointKind::Slide {
                    force.z = force.z.zero();
                }
                let friction = if own.kind == JointKind::Ball {
                    let passive = law.ball.offset - triple(last, |row| row.rate) * law.ball.slope;
                    (triple(last, |row| row.impulse) - passive).length().keep(law.ball.rough)
                } else {
                    law.axis.friction_of(last[2].impulse)
                };
                let carries = friction.mask(!begins);
                joint.force = joint.force.keep(carries) + joint.axes.out(force);
                joint.friction = joint.friction.keep(carries) + friction;
            }
        });
    }
}

/// Their inverse inertia stays as it is.
#[inline(always)]
fn drift_members<L: Lanes>(
    (own, model): (&MechanismModel, &Model),
    bodies: &mut [Body<L>],
    time: L,
) {
    for member in own.members.iter().filter(|member| model.bodies[member.body].moves) {
        drift(&mut bodies[member.body], time);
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
            let (ball, theta) =
                (&mut self.law.ball, coefficients.implicitness(step, self.mobility).0);
            let [old, new] = coefficients.passive_weights(step, theta);
            let spring = cone_axis(geometry) * (coefficients.stiffness * position * step);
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
            self.law.axis.set_forces(coefficients, &now, [self.inputs, slopes], lead);
        }
        let noise = self.coordinate_noise(own.kind, position);
        self.law.axis.set_bounds(coefficients.limits, position, noise, parameters.rate);
    }

    /// The rounding error of q.
    #[inline(always)]
    pub fn coordinate_noise(&self, kind: JointKind, position: L) -> L {
        let size = if kind == JointKind::Slide { self.length } else { position.splat(1.0) };
        (size + position.abs()) * (GAP_ULPS * L::EPSILON)
    }

    /// Adds to its friction what the impulse of its `linear` rows asks, in these lanes.
    #[inline(always)]
    pub fn bear(&mut self, kind: JointKind, linear: V3<L>, lanes: L::Mask) {
        let share = self.coefficients.load_friction;
        if !share.gt(0.0).any() {
            return;
        }
        let (across, own) = match kind {
            JointKind::Ball => (linear, &mut self.law.ball.loaded),
            _ => (V3 { z: share.zero(), ..linear }, &mut self.law.axis.loaded),
        };
        *own = own.replace(lanes & share.gt(0.0), across.length() * share);
    }
}
