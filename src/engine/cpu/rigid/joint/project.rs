//! At the end of a substep, projects a mechanism's velocities and poses onto its joints.
//!
//! The rows are built anew at that pose, and solved with the laws of the substep: first for the velocities,
//! and then for a motion that closes the gaps, which moves the bodies and is forgotten. That is a step of
//! the Gauss–Newton method, and a wide gap takes several.

use super::super::algebra::Twist;
use super::super::body::Body;
use super::super::integrate::displace;
use super::super::parameters::Parameters;
use super::axis::Mode;
use super::ball::BallMode;
use super::geometry::{between_turns, rows_of};
use super::state::{Joint, Mechanism, Row, triple};
use super::system::{cone_axis, placed};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Quaternion, V3};
use crate::engine::rigid::tuning::{
    CONVERGED_FLOOR, CONVERGED_ULPS, DEEP_SHARE, GAP_PASSES, JOINT_GAP_ULPS, NEGLIGIBLE,
};
use crate::engine::rigid::{AXIS_ROW, BALL_ROW, CONE_ROW, JointModel, MechanismModel, Model};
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
    pub(super) fn launch(&mut self, model: &MechanismModel, bodies: &mut [Body<L>]) {
        kernel!(self.turn, {
            // The second solve removes the first one's rounding errors.
            for _ in 0..2 {
                self.project_velocities(model, bodies, self.active);
            }
            let zero = self.turn.zero();
            for row in &mut self.rows {
                row.kept = zero;
            }
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                for row in &mut self.rows[own.free_rows()] {
                    row.last = row.rate;
                }
                let rows = &self.rows[own.rows.start + BALL_ROW..];
                let (rates, rough) = (triple(rows, |row| row.last), joint.coefficients.rough());
                match own.kind {
                    JointKind::Ball => {
                        joint.kept.ball.mode = BallMode::first(rates, rows[2].scale, rough)
                    }
                    _ => joint.kept.axis.mode = Mode::first(rates.z, rows[2].scale, rough),
                }
                joint.mobility = joint.found_mobility;
            }
            self.debt = zero;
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
        let (step, precision) =
            (parameters.step, (JOINT_GAP_ULPS * L::EPSILON).max(CONVERGED_FLOOR));
        kernel!(step, {
            let (mut lanes, mut last) = (step.mask(true), step.splat(f64::INFINITY));
            for pass in 0..GAP_PASSES {
                let Errors { gap, length, parts } =
                    self.measure_errors(own, bodies, parameters, (pass == 0, lanes));
                let noise = length * precision;
                let apart = gap.gt(noise) & gap.lt(last);
                lanes = lanes & self.active & (apart | parts);
                if !lanes.any() {
                    break;
                }
                self.project_velocities(own, bodies, lanes);
                for index in own.joints.iter().flat_map(JointModel::free_rows) {
                    let row = &mut self.rows[index];
                    row.last = row.last.replace(lanes, row.rate);
                }
                (lanes, last) = (lanes & apart, gap);
                if !lanes.any() {
                    break;
                }
                // The rows are linear only over a short way.
                let share = (length * DEEP_SHARE / gap.max(noise)).min(1.0) * parameters.rate;
                for row in &mut self.rows {
                    (row.start, row.correction) = (row.rate, -row.gap * share);
                }
                self.gap_noise = noise * parameters.rate * 0.5;
                self.solve(own, bodies, lanes);
                self.gap_noise = step.zero();
                // A move opens gaps of about its square.
                let moved = self.close_gaps((own, model), bodies, step, lanes);
                lanes = lanes & moved.gt(noise * 0.5);
                if !lanes.any() {
                    break;
                }
            }
        });
    }

    /// Builds the rows at the present pose, and brings the velocities to them in these lanes. It leaves
    /// the rows' `rate` at the result.
    #[inline(never)]
    fn project_velocities(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        lanes: L::Mask,
    ) {
        kernel!(self.turn, {
            let zero = self.turn.zero();
            for (joint, own) in self.joints.iter().zip(&model.joints) {
                Self::set_entries(&mut self.entries, own, &placed((bodies, model), joint, own).2);
            }
            self.build(model, bodies);
            self.measure_start(model, bodies);
            for row in &mut self.rows {
                (row.impulse, row.bend, row.correction) = (row.kept, zero, zero);
            }
            for own in &model.members {
                bodies[own.body].deltas.solver.change = Twist::all(zero);
            }
            self.solve(model, bodies, lanes);
            self.measure_rates(model, bodies);
            let mut work = zero;
            for index in model.equalities() {
                let Row { impulse, kept, start, rate, .. } = self.rows[index];
                work += (impulse - kept) * (start + rate);
            }
            self.debt -= (work * 0.5).keep(lanes);
            for row in &mut self.rows {
                row.kept = row.impulse;
            }
            for own in &model.members[..model.free] {
                let Body { dynamics, deltas, .. } = &mut bodies[own.body];
                let change = std::mem::replace(&mut deltas.solver.change, Twist::all(zero));
                dynamics.velocity.add_where(change.linear, lanes);
                dynamics.spin.add_where(change.angular, lanes);
            }
        });
    }

    /// Moves the members by a substep of the solver's change. Gives the widest gap that their turns may open.
    #[inline(always)]
    fn close_gaps(
        &mut self,
        (own, model): (&MechanismModel, &Model),
        bodies: &mut [Body<L>],
        step: L,
        lanes: L::Mask,
    ) -> L {
        let mut opened = step.zero();
        for (member, kind) in self.members.iter().zip(&own.members[..own.free]) {
            let body = &mut bodies[kind.body];
            let motion = body.deltas.solver.change;
            let work =
                motion.linear.dot(body.deltas.external.linear) / body.dynamics.pivot_scale[0];
            // After an event the poses have moved as if there were no joints, which is no error of the step.
            self.debt += work.keep(lanes & !self.disturbed);
            let moved = member.speed_of(&motion) * step;
            opened = opened.max(moved * moved / member.length);
            displace(body, &model.bodies[kind.body], &(motion * step), lanes);
        }
        opened
    }

    /// In these lanes, sets each joint's q and the `last` rates. Sets each row's `gap`.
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
            let (mut length, mut speed) = (step.zero(), step.zero());
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let (parent, child, geometry) = placed((bodies, model), joint, own);
                let (rates, rows) =
                    (geometry.rates(parent, child), &mut self.rows[own.rows.clone()]);
                let both = rows_of(own.kind, rates)
                    .into_iter()
                    .zip(rows_of(own.kind, geometry.gaps(own.kind)));
                for (row, (rate, gap)) in rows.iter_mut().zip(both) {
                    (row.rate, row.gap) = (rate, gap);
                }
                if let Some(row) = rows.get_mut(CONE_ROW) {
                    row.rate = cone_axis(&geometry).dot(rates.angular);
                }
                let turned = (rows[AXIS_ROW].last + rows[AXIS_ROW].rate)
                    * step
                    * if first { 0.5 } else { 0.0 };
                let position = geometry.coordinate(own.kind, joint.position + turned);
                joint.position = joint.position.replace(lanes, position);
                for row in &mut rows[own.free_rows().start - own.rows.start..] {
                    row.last = row.last.replace(lanes, row.rate);
                }
                joint.measure_slip(own, geometry.relative, rows, (first, parameters.push_share));
                length = length.max(joint.length.max(geometry.offset.z.abs()));
            }
            for (gear, &ratio) in model.gears.iter().zip(&self.ratios) {
                let (mut gap, mut noise, mut rate) = (step.zero(), step.zero(), step.zero());
                for (index, weight) in gear.joints.into_iter().zip([step.splat(1.0), -ratio]) {
                    let (joint, own) = (&self.joints[index], &model.joints[index]);
                    gap += joint.position * weight;
                    noise += joint.coordinate_noise(own.kind, joint.position) * weight.abs();
                    rate += self.rows[own.rows.start + AXIS_ROW].rate * weight;
                }
                (self.rows[gear.row].gap, self.rows[gear.row].rate) =
                    (gap.keep(gap.abs().gt(noise)), rate);
            }
            for (member, own) in self.members.iter().zip(&model.members) {
                speed = speed.max(member.speed_of(&bodies[own.body].dynamics.twist()));
            }
            let (mut gap, mut rate) = (step.zero(), step.zero());
            for row in &self.rows {
                gap = gap.max((row.gap.abs() * row.scale).keep(!row.redundant));
            }
            for index in model.equalities() {
                let row = &self.rows[index];
                rate = rate.max((row.rate.abs() * row.scale).keep(!row.redundant));
            }
            let noise = speed * (CONVERGED_ULPS * L::EPSILON).max(CONVERGED_FLOOR) + NEGLIGIBLE;
            Errors { gap, length, parts: rate.gt(noise) & self.turn.gt(L::EPSILON) }
        })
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
        rows: &mut [Row<L>],
        (first, push_share): (bool, L),
    ) {
        let (position, [low, high], is_ball) =
            (self.position, self.coefficients.limits, own.kind == JointKind::Ball);
        let noise = self.coordinate_noise(own.kind, position);
        let overshoot = position - position.max(low).min(high);
        let beyond = overshoot.abs().gt(noise);
        if first {
            // A correction of the contacts may have moved it against its friction.
            let (kept, now) = (&self.kept, &self.law);
            let sticks = if is_ball {
                kept.ball.mode.held & now.ball.mode.held
            } else {
                kept.axis.sticks() & now.axis.mode.held
            };
            let (here, old) = (
                if is_ball { relative } else { Quaternion { w: position, ..relative } },
                self.anchor,
            );
            let stays = self.anchored & sticks;
            self.anchor =
                Quaternion { w: here.w.replace(stays, old.w), v: here.v.replace(stays, old.v) };
            self.anchored = sticks & !beyond;
        }
        if is_ball {
            let half = between_turns(self.anchor, relative).v;
            let V3 { x, y, z } = (half + half).keep(self.anchored & half.length().gt(noise * 0.5));
            (rows[BALL_ROW].gap, rows[BALL_ROW + 1].gap, rows[BALL_ROW + 2].gap) = (x, y, z);
        }
        if let Some(index) = own.axis_row() {
            let slip = position - self.anchor.w;
            let slip = slip.keep(self.anchored & slip.abs().gt(noise) & slip.mask(!is_ball));
            rows[index - own.rows.start].gap =
                slip + (overshoot * push_share).keep(beyond & slip.mask(first));
        }
    }
}
