//! Solves all of a mechanism's joints at once, with the contacts' impulses held.
//!
//! With each law on one of its pieces, the rows are linear: (K + C)·Δλ = −r. Every law that the solution
//! takes off its piece moves to the next, and the solve is repeated. That can cycle, so after a few rounds
//! only the first such law moves, which ends for certain (Júdice and Pires, "A block principal pivoting
//! algorithm for large-scale strictly monotone linear complementarity problems", 1994).

use super::super::algebra::Symmetric;
use super::super::body::Body;
use super::skyline::Pivots;
use super::state::{Mechanism, Member, Row, triple};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::MechanismModel;
use crate::engine::rigid::tuning::{
    BLOCK_ROUNDS, CONVERGED_FLOOR, CONVERGED_ULPS, NEGLIGIBLE, SLIP_FACTOR, SPEED_ULPS, TINY,
};
use crate::scene::JointKind;

/// What a solve has done. Both are speeds.
pub struct Outcome<L> {
    /// The largest error that it removed, and the largest that may be only rounding.
    pub error: L,
    pub tolerance: L,
}

impl<L: Lanes> Mechanism<L> {
    /// Sets each row's `rate`, and gives the rounding error of a rate, as a speed.
    #[inline(never)]
    pub fn measure_rates(&mut self, model: &MechanismModel, bodies: &[Body<L>]) -> L {
        kernel!(self.turn, {
            self.multiply(
                model,
                #[inline(always)]
                |_, member| bodies[model.members[member].body].deltas.solver.change,
            );
            for (row, &product) in self.rows.iter_mut().zip(self.products.as_flattened()) {
                row.rate = row.start + product;
            }
            let mut speed = self.speed;
            for (member, own) in self.members.iter().zip(&model.members) {
                speed = speed.max(member.speed_of(&bodies[own.body].deltas.solver.change));
            }
            speed * L::EPSILON + NEGLIGIBLE
        })
    }

    /// In these lanes.
    #[inline(always)]
    pub fn solve(&mut self, model: &MechanismModel, bodies: &mut [Body<L>], lanes: L::Mask) {
        let noise = self.measure_rates(model, bodies);
        self.remove_residuals(model, bodies, noise, lanes);
    }

    /// The same after an earlier solve, whose modes still hold unless something has changed. So it leaves
    /// out the lanes that have no error beyond rounding.
    #[inline(never)]
    pub fn solve_again(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        lanes: L::Mask,
    ) -> Outcome<L> {
        kernel!(self.turn, {
            let noise = self.measure_rates(model, bodies);
            self.linearise(model);
            self.skyline.factor(model, &mut self.rows, Pivots::Raised);
            let (mut error, mut driven) = (noise.zero(), noise.zero());
            for [held, free] in model.row_kinds() {
                for row in &self.rows[held] {
                    error = error.max((row.residual.abs() * row.scale).keep(!row.redundant));
                }
                for row in &self.rows[free] {
                    let share = row.scale * row.mobility / (row.mobility + row.compliance[0]);
                    error = error.max(row.residual.abs() * share);
                    driven = driven.max(row.impulse.abs() * row.compliance[0] * share);
                }
            }
            let lanes = lanes & (self.unchecked | error.gt(noise * CONVERGED_ULPS));
            if lanes.any() {
                self.remove_residuals(model, bodies, noise, lanes);
            }
            let speed = (noise * (1.0 / L::EPSILON) + self.forced).max(driven);
            Outcome { error, tolerance: speed * (CONVERGED_ULPS * L::EPSILON).max(CONVERGED_FLOOR) }
        })
    }

    /// From the rows' `rate`, which it brings up to date in these lanes. A speed within `noise` is none.
    #[inline(never)]
    pub(super) fn remove_residuals(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        noise: L,
        mut lanes: L::Mask,
    ) {
        kernel!(noise, {
            let most = BLOCK_ROUNDS * (model.joints.len() as u32 + 2 * BLOCK_ROUNDS);
            for round in 0..=most {
                self.linearise(model);
                self.skyline.factor(model, &mut self.rows, Pivots::Raised);
                self.skyline.solve(model, &self.rows, noise, &mut self.steps);
                self.respond(model, bodies);
                let changed = self.revise(model, noise, lanes & noise.mask(round < most), round);
                if (lanes & !changed).any() {
                    self.accept(model, bodies, lanes & !changed);
                }
                lanes = changed;
                if !lanes.any() {
                    break;
                }
            }
        });
    }

    /// Sets each row's residual and compliance, from its `rate` and its law's mode.
    ///
    /// On a loop, the other rows may imply one that is held, or contradict it by rounding. So there it
    /// gives a little to each change of its impulse, which the next solve takes back.
    #[inline(never)]
    pub(super) fn linearise(&mut self, model: &MechanismModel) {
        kernel!(self.turn, {
            for row in &mut self.rows {
                row.residual = row.rate;
            }
            for (joint, own) in self.joints.iter().zip(&model.joints) {
                let give = if model.blocks[own.block].on_loop { L::EPSILON.sqrt() } else { 0.0 };
                if let Some(index) = own.axis_row {
                    let row = &mut self.rows[index];
                    let least = row.diagonal.recip() * L::EPSILON;
                    let compliance;
                    (row.residual, compliance) = joint.axis.linearise(row.impulse, row.rate, least);
                    self.skyline.comply(row, index, &[compliance.max(row.diagonal * give)]);
                }
                if own.kind == JointKind::Ball {
                    let first = own.last_rows();
                    let rows = &mut self.rows[first..first + 3];
                    let (impulse, spin) =
                        (triple(rows, |row| row.impulse), triple(rows, |row| row.rate));
                    let (residual, Symmetric { xx, xy, xz, yy, yz, zz }) =
                        joint.ball.linearise(impulse, spin, inertia_of(rows));
                    (rows[0].residual, rows[1].residual, rows[2].residual) =
                        (residual.x, residual.y, residual.z);
                    // Where its limit holds it too, that is to bear the load along its own axis.
                    let give =
                        joint.length.splat(give).replace(joint.axis.mode.held, L::EPSILON.sqrt());
                    let least = inertia_of(rows).recip() * give;
                    let (xx, yy, zz) = (xx.max(least), yy.max(least), zz.max(least));
                    self.skyline.comply(&mut rows[0], first, &[xx]);
                    self.skyline.comply(&mut rows[1], first + 1, &[yy, xy]);
                    self.skyline.comply(&mut rows[2], first + 2, &[zz, yz, xz]);
                }
            }
        });
    }

    /// Moves the laws in these lanes to the pieces that the latest solve asks for: all of them in an early
    /// `round`, and then each lane's first. Gives the lanes that have to be solved again, and leaves the changes of the rates in `products`.
    #[inline(never)]
    fn revise(&mut self, model: &MechanismModel, noise: L, lanes: L::Mask, round: u32) -> L::Mask {
        kernel!(noise, {
            self.multiply(
                model,
                #[inline(always)]
                |own, member| own.members[member].response,
            );
            let mut speed = noise.zero();
            for member in &self.members[..model.free] {
                speed = speed.max(member.speed_of(&member.response));
            }
            let noise = (noise + speed * L::EPSILON) * (2.0 * SPEED_ULPS);
            let (steps, products) = (self.steps.as_flattened(), self.products.as_flattened());
            let (all, mut changed) = (noise.mask(round < BLOCK_ROUNDS), noise.mask(false));
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                if let Some(index) = own.axis_row {
                    let (row, lanes) = (&self.rows[index], lanes & (all | !changed));
                    let (impulse, rate) = (row.impulse + steps[index], row.rate + products[index]);
                    let (mode, leaves) = joint.axis.next_mode(impulse, rate, noise / row.scale);
                    joint.axis.adopt(mode, lanes);
                    changed = changed | (leaves & lanes);
                }
            }
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let (first, lanes) = (own.last_rows(), lanes & joint.ball.rough);
                if lanes.any() {
                    let rows = &self.rows[first..];
                    let impulse = triple(rows, |row| row.impulse) + vector(&steps[first..]);
                    let spin = triple(rows, |row| row.rate) + vector(&products[first..]);
                    let (mode, leaves) = joint.ball.next_mode(
                        impulse,
                        spin,
                        [inertia_of(rows), noise / joint.length],
                        noise.mask(round >= BLOCK_ROUNDS * BLOCK_ROUNDS),
                    );
                    joint.ball.adopt(mode, lanes);
                    changed = changed | (leaves & lanes);
                }
            }
            changed
        })
    }

    /// The share of the latest solve to take. It is less than all only where rounding has spoilt the factors,
    /// and the rows that hold overshoot. It is then the share that leaves the least kinetic energy.
    #[inline(always)]
    fn sound_share(&self, model: &MechanismModel) -> L {
        let (mut excess, mut twice) = (self.turn.zero(), self.turn.zero());
        let (steps, products) = (self.steps.as_flattened(), self.products.as_flattened());
        for [held, _] in model.row_kinds() {
            for index in held {
                excess += steps[index] * (self.rows[index].residual + products[index]);
            }
        }
        for Member { impulse, response, .. } in &self.members[..model.free] {
            twice += impulse.linear.dot(response.linear) + impulse.angular.dot(response.angular);
        }
        let share = (-excess / twice.max(TINY) + 1.0).max(0.0);
        share.replace(!(excess * 4.0).gt(twice), 1.0)
    }

    /// Takes the latest solve as final in these lanes.
    #[inline(always)]
    fn accept(&mut self, model: &MechanismModel, bodies: &mut [Body<L>], lanes: L::Mask) {
        let share = self.sound_share(model);
        self.commit(model, bodies, share, lanes);
        for (row, &product) in self.rows.iter_mut().zip(self.products.as_flattened()) {
            row.rate = row.rate.replace(lanes, row.rate + product * share);
        }
        self.unchecked = self.unchecked & !lanes;
        for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
            let V3 { x, y, z } = triple(&self.rows[own.last_rows()..], |row| row.mobility);
            let mobility = if own.kind == JointKind::Ball { x.max(y).max(z) } else { z };
            joint.found_mobility = joint.found_mobility.replace(lanes, mobility);
        }
    }

    /// A joint that moves far faster than the solver's `error` has broken away, and meets kinetic friction
    /// from now on. Gives those of the lanes in which that lowers some joint's friction.
    #[inline(never)]
    pub fn break_away(
        &mut self,
        model: &MechanismModel,
        bodies: &[Body<L>],
        error: L,
        lanes: L::Mask,
    ) -> L::Mask {
        kernel!(error, {
            let (mut broken, mut measured) = (error.mask(false), false);
            for (index, own) in model.joints.iter().enumerate() {
                let joint = &self.joints[index];
                let (axis, ball, both) = (&joint.axis, &joint.ball.mode, &joint.coefficients);
                let moves = match own.kind {
                    JointKind::Ball => !ball.held & ball.direction.dot(ball.heading).le(0.0),
                    _ => !axis.direction().eq(0.0) & !axis.mode.side.eq(axis.mode.heading),
                };
                let suspect = lanes & moves & !both.static_friction.eq(both.kinetic_friction);
                if !suspect.any() {
                    continue;
                }
                if !std::mem::replace(&mut measured, true) {
                    self.measure_rates(model, bodies);
                }
                let (joint, rows) = (&mut self.joints[index], &self.rows[own.last_rows()..]);
                let rates = triple(rows, |row| row.rate);
                let rate = if own.kind == JointKind::Ball { rates.length() } else { rates.z.abs() };
                let slips = suspect & (rate * rows[2].scale).gt(error * SLIP_FACTOR);
                let (axis, ball) = (&mut joint.axis.mode, &mut joint.ball.mode);
                axis.heading = axis.heading.replace(slips, axis.side);
                ball.heading = ball.heading.replace(slips, ball.direction);
                broken = broken | slips;
            }
            broken
        })
    }
}

#[inline(always)]
pub fn vector<L: Lanes>(parts: &[L]) -> V3<L> {
    v3(parts[0], parts[1], parts[2])
}

/// The least that a ball's three rows have.
#[inline(always)]
fn inertia_of<L: Lanes>(rows: &[Row<L>]) -> L {
    rows[0].diagonal.max(rows[1].diagonal).max(rows[2].diagonal).recip()
}
