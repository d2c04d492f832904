//! At the end of a substep, projects a mechanism's velocities and poses onto its joints.
//!
//! The rows are built anew at that pose, and solved with the laws of the substep: first for the velocities,
//! and then for a motion that closes the gaps, which moves the bodies and is forgotten. That is a step of
//! the Gauss–Newton method, and a wide gap takes several.

use super::super::algebra::{Twist, components};
use super::super::body::Body;
use super::super::integrate::displace;
use super::super::parameters::Parameters;
use super::axis::Mode;
use super::ball::BallMode;
use super::geometry::between_turns;
use super::rows::{JointRows, last_three};
use super::state::{Joint, Mechanism};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::Quaternion;
use crate::engine::rigid::tuning::{
    CONVERGED_FLOOR, CONVERGED_ULPS, GAP_PASSES, JOINT_GAP_ULPS, NEGLIGIBLE, ROTATION_ANGLE,
};
use crate::engine::rigid::{AXIS_ROW, BALL_ROW, JointModel, MechanismModel, Model};
use crate::scene::JointKind;

/// How far a mechanism is from its joints.
struct Errors<L: Lanes> {
    /// The widest gap, and the size that gaps are compared with, m.
    gap: L,
    length: L,
    /// Some row that holds has a rate beyond rounding.
    parts: L::Mask,
}

impl<L: Lanes> Mechanism<L> {
    /// Takes from a run's first velocities all that the joints forbid, and finds the first modes.
    #[inline(never)]
    pub(super) fn launch(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        parameters: &Parameters<L>,
    ) {
        kernel!(self.turn, {
            // The second solve removes the first one's rounding errors.
            for _ in 0..2 {
                self.measure_errors(model, bodies, parameters, (false, self.turn.mask(true)));
                self.project_velocities(model, bodies, self.active);
            }
            self.debt = self.turn.zero();
            if model.articulated {
                self.measure_mobilities(model);
            }
            for rows in &mut self.rows {
                rows.kept = [self.debt; 6];
            }
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let rows = &self.rows[own.block];
                let (rates, rough) = (last_three(&rows.last), joint.coefficients.rough());
                match own.kind {
                    JointKind::Ball => joint.kept.1 = BallMode::first(rates, rows.scales[1], rough),
                    _ => joint.kept.0 = Mode::first(rates.z, rows.scales[1], rough),
                }
                (joint.mobility, joint.position) = (joint.found_mobility, self.debt);
            }
        });
    }

    /// For bodies that have advanced to the end of the substep.
    #[inline(never)]
    pub fn project(
        &mut self,
        (own, model): (&MechanismModel, &Model),
        bodies: &mut [Body<L>],
        parameters: &Parameters<L>,
    ) {
        let Parameters { step, rate, .. } = *parameters;
        kernel!(step, {
            let (mut lanes, mut last) = (step.mask(true), step.splat(f64::INFINITY));
            for pass in 0..GAP_PASSES {
                let Errors { gap, length, parts } =
                    self.measure_errors(own, bodies, parameters, (pass == 0, lanes));
                let noise = length * (JOINT_GAP_ULPS * L::EPSILON).max(CONVERGED_FLOOR);
                let apart = gap.gt(noise) & gap.lt(last);
                lanes = lanes & self.active & (apart | parts);
                if !lanes.any() {
                    break;
                }
                self.project_velocities(own, bodies, lanes);
                (lanes, last) = (lanes & apart, gap);
                if !lanes.any() {
                    break;
                }
                for rows in &mut self.rows {
                    for (own, gap) in rows.rate.iter_mut().zip(rows.gap) {
                        *own += gap * rate;
                    }
                    rows.start = rows.rate;
                }
                self.remove_residuals(
                    own,
                    bodies,
                    noise * rate * 0.5 + self.speed * L::EPSILON,
                    lanes,
                );
                lanes = lanes & self.close_gaps((own, model), bodies, step, lanes).gt(noise * 0.5);
                if !lanes.any() {
                    break;
                }
            }
        });
    }

    /// Once the errors are measured: brings the velocities to the rows in these lanes.
    #[inline(never)]
    fn project_velocities(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        lanes: L::Mask,
    ) {
        kernel!(self.turn, {
            let still = Twist::all(self.turn.zero());
            self.turn_tensors(model, bodies);
            self.build(model, bodies);
            for rows in &mut self.rows {
                (rows.impulse, rows.start) = (rows.kept, rows.rate);
            }
            for own in &model.members {
                bodies[own.body].deltas.solver.change = still;
            }
            self.remove_residuals(model, bodies, self.speed * L::EPSILON + NEGLIGIBLE, lanes);
            let mut work = self.turn.zero();
            for (rows, own) in self.rows.iter_mut().zip(&model.blocks) {
                for row in 0..6 {
                    if row < own.equalities {
                        work += (rows.impulse[row] - rows.kept[row])
                            * (rows.start[row] + rows.rate[row]);
                    } else {
                        rows.last[row] = rows.last[row].replace(lanes, rows.rate[row]);
                    }
                }
                rows.kept = rows.impulse;
            }
            self.debt -= (work * 0.5).keep(lanes);
            for own in &model.members[..model.free] {
                let Body { dynamics, deltas, .. } = &mut bodies[own.body];
                let change = std::mem::replace(&mut deltas.solver.change, still);
                dynamics.velocity.add_where(change.linear, lanes);
                dynamics.spin.add_where(change.angular, lanes);
            }
        });
    }

    /// Moves the members by a substep of the solver's change, or by less if that would turn one far: the rows
    /// are linear only over a short way. Gives the widest gap that may be left, by the solve, or as the move's square.
    #[inline(always)]
    fn close_gaps(
        &mut self,
        (own, model): (&MechanismModel, &Model),
        bodies: &mut [Body<L>],
        step: L,
        lanes: L::Mask,
    ) -> L {
        let (free, mut turn, mut left) =
            (&own.members[..own.free], step.splat(ROTATION_ANGLE), step.zero());
        for member in free {
            turn = turn.max(bodies[member.body].deltas.solver.change.angular.length() * step);
        }
        let share = step.splat(ROTATION_ANGLE) / turn;
        for (member, kind) in self.members.iter().zip(free) {
            let body = &mut bodies[kind.body];
            let motion = body.deltas.solver.change * share;
            let work =
                motion.linear.dot(body.deltas.external.linear) / body.dynamics.pivot_scale[0];
            // After an event the poses have moved as if there were no joints, which is no error of the step.
            self.debt += work.keep(lanes & !self.disturbed);
            let moved = member.speed_of(&motion) * step;
            left = left.max(moved * moved / member.length);
            displace(body, &model.bodies[kind.body], &(motion * step), lanes);
        }
        left.max(self.largest_held(own, |rows| &rows.rate) * step * 0.5)
    }

    /// Places the joints, and sets each row's `rate` and `gap`. In these lanes it sets each q and `last` rate.
    /// A substep's `first` call follows the bodies' advance.
    #[inline(never)]
    fn measure_errors(
        &mut self,
        model: &MechanismModel,
        bodies: &[Body<L>],
        parameters: &Parameters<L>,
        (first, lanes): (bool, L::Mask),
    ) -> Errors<L> {
        let step = parameters.step;
        kernel!(step, {
            let mut length = step.zero();
            for (index, own) in model.joints.iter().enumerate() {
                let (geometry, joint) = (self.place(model, index, bodies), &mut self.joints[index]);
                let rows = &mut self.rows[own.block];
                rows.gap = geometry.gaps(own.kind);
                let turned = rows.last[AXIS_ROW] * step * f64::from(first);
                joint.position = joint
                    .position
                    .replace(lanes, geometry.coordinate(own.kind, joint.position + turned));
                joint.measure_slip(
                    own,
                    geometry.relative,
                    &mut self.rows,
                    (first, parameters.push_share),
                );
                length = length.max(joint.length.max(geometry.offset.z.abs()));
            }
            self.measure_couplings(model);
            self.measure_motion(model, bodies);
            let mut gap = self.largest_held(model, |rows| &rows.gap);
            let rate = self.largest_held(model, |rows| &rows.rate);
            for (rows, own) in self.rows.iter_mut().zip(&model.blocks) {
                for row in own.free_rows() {
                    gap = gap.max(rows.gap[row].abs() * rows.scale(row));
                    rows.last[row] = rows.last[row].replace(lanes, rows.rate[row]);
                }
            }
            self.speed = step.zero();
            for (member, own) in self.members.iter().zip(&model.members) {
                self.speed = self.speed.max(member.speed_of(&bodies[own.body].dynamics.twist()));
            }
            let noise =
                self.speed * (CONVERGED_ULPS * L::EPSILON).max(CONVERGED_FLOOR) + NEGLIGIBLE;
            Errors { gap, length, parts: rate.gt(noise) & self.turn.gt(L::EPSILON) }
        })
    }

    #[inline(always)]
    fn measure_couplings(&mut self, model: &MechanismModel) {
        for (sum, weights) in model.sums.iter().zip(&self.weights) {
            let Some(coupled) = sum.coupled else { continue };
            let (mut gap, mut noise) = (self.turn.zero(), self.turn.zero());
            for (index, &weight) in coupled.into_iter().zip(weights) {
                let joint = &self.joints[index];
                gap += joint.position * weight;
                noise +=
                    joint.coordinate_noise(model.joints[index].kind, joint.position) * weight.abs();
            }
            self.rows[sum.block].gap[0] = gap.keep(gap.abs().gt(noise));
        }
    }
}

impl<L: Lanes> Joint<L> {
    /// Sets the gaps of its free rows: how far it has slipped from where friction first held it, and in the
    /// `first` pass a share of how far it is beyond a limit. That pass also sets the anchor.
    #[inline(always)]
    fn measure_slip(
        &mut self,
        own: &JointModel,
        relative: Quaternion<L>,
        rows: &mut [JointRows<L>],
        (first, push_share): (bool, L),
    ) {
        let (position, [low, high], is_ball) =
            (self.position, self.coefficients.limits, own.kind == JointKind::Ball);
        let noise = self.coordinate_noise(own.kind, position);
        let overshoot = position - position.max(low).min(high);
        let beyond = overshoot.abs().gt(noise);
        if first {
            // A correction of the contacts may have moved it against its friction.
            let sticks =
                self.sticks & if is_ball { self.ball.mode.held } else { self.axis.mode.held };
            let (here, stays) =
                (if is_ball { relative.w } else { position }, self.anchored & sticks);
            self.anchor.w = here.replace(stays, self.anchor.w);
            if is_ball {
                self.anchor.v = relative.v.replace(stays, self.anchor.v);
            }
            self.anchored = sticks & !beyond;
        }
        if is_ball {
            let half = between_turns(self.anchor, relative).v;
            let slip = (half + half).keep(self.anchored & half.length().gt(noise * 0.5));
            rows[own.block].gap[BALL_ROW..].copy_from_slice(&components(slip));
        }
        if let Some(index) = own.axis_row {
            let slip = position - self.anchor.w;
            let slip = slip.keep(self.anchored & slip.abs().gt(noise) & slip.mask(!is_ball));
            rows[index / 6].gap[index % 6] =
                slip + (overshoot * push_share).keep(beyond & slip.mask(first));
        }
    }
}
