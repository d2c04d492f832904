//! Solves all of a mechanism's joints at once, with the contacts' impulses held.
//!
//! With each law on one of its pieces, the rows are linear: (K + C)·Δλ = −r. Every law that the solution
//! takes off its piece moves to the next, and the solve is repeated. That can cycle, so after a few rounds
//! only the first such law moves, which ends for certain (Júdice and Pires, "A block principal pivoting
//! algorithm for large-scale strictly monotone linear complementarity problems", 1994).

use super::super::body::Body;
use super::rows::{add_share, last_three, plus};
use super::skyline::{Pivots, Solve};
use super::state::Mechanism;
use super::system::Begun;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::MechanismModel;
use crate::engine::rigid::tuning::{
    BLOCK_ROUNDS, CONVERGED_FLOOR, CONVERGED_ULPS, NEGLIGIBLE, SPEED_ULPS, TINY,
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
                #[inline(always)]
                |rows, products| rows.rate = plus(rows.start, products),
            );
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
            self.linearise(model, 0);
            self.factor(model, None);
            let mut error = self.largest_held(model, |rows| &rows.rate);
            let mut driven = noise.zero();
            for (block, (rows, own)) in self.rows.iter().zip(&model.blocks).enumerate() {
                for row in own.free_rows() {
                    let mobility = if model.articulated {
                        self.least_mobility(block)
                    } else {
                        rows.mobility[row]
                    };
                    let compliance = rows.compliance[row][0];
                    let share = rows.scale(row) * mobility / (mobility + compliance);
                    error = error.max(rows.residual[row].abs() * share);
                    driven = driven.max(rows.impulse[row].abs() * compliance * share);
                }
            }
            let lanes = lanes & (self.unchecked | error.gt(noise * CONVERGED_ULPS));
            if lanes.any() {
                self.take_rounds(model, bodies, noise, lanes);
            }
            let speed = (noise * (1.0 / L::EPSILON) + self.forced).max(driven);
            Outcome { error, tolerance: speed * (CONVERGED_ULPS * L::EPSILON).max(CONVERGED_FLOOR) }
        })
    }

    /// From the rows' `rate`, which it brings up to date in these lanes. A speed within `noise` is none.
    #[inline(always)]
    pub(super) fn remove_residuals(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        noise: L,
        lanes: L::Mask,
    ) {
        self.linearise(model, 0);
        self.take_rounds(model, bodies, noise, lanes);
    }

    /// The same, once the laws are linearised.
    ///
    /// A round starts at the first block that the last one has changed. A lane that is done gets the same from
    /// every later round, and waits for the others. Neither holds with balls, whose friction turns in every round.
    #[inline(never)]
    fn take_rounds(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        noise: L,
        mut lanes: L::Mask,
    ) {
        kernel!(noise, {
            let most = BLOCK_ROUNDS * (model.joints.len() as u32 + 2 * BLOCK_ROUNDS);
            let (mut open, mut first) = (lanes, 0);
            for round in 0..=most {
                self.factor(model, Some(Solve { noise, first }));
                let speed = match model.articulated {
                    true => self.solve_tree(model, bodies, noise, first),
                    false => self.respond(model, bodies, Begun::Plain),
                };
                let margin = (noise + speed * L::EPSILON) * (2.0 * SPEED_ULPS);
                (open, first) = self.revise(model, margin, open & noise.mask(round < most), round);
                if !open.any() || (model.has_balls && (lanes & !open).any()) {
                    let done = lanes & !open;
                    match model.articulated {
                        true => self.accept_tree(model, bodies, noise, done),
                        false => self.accept(model, bodies, done),
                    }
                    (self.unchecked, lanes) = (self.unchecked & !done, open);
                }
                if !open.any() {
                    break;
                }
                self.linearise(model, first);
            }
        });
    }

    /// Brings the factors up to date. The skyline begins its `solve` on the way.
    #[inline(always)]
    pub(super) fn factor(&mut self, model: &MechanismModel, solve: Option<Solve<L>>) {
        let stale = std::mem::replace(&mut self.stale, usize::MAX);
        if model.articulated {
            self.factor_tree(model, stale);
        } else {
            self.skyline.factor(model, &mut self.rows, (Pivots::Raised, stale), solve);
        }
    }

    /// Takes the latest solve as final in these lanes.
    ///
    /// It takes less than all of it only where rounding has spoilt the factors, and the rows that hold
    /// overshoot. It then takes the share that leaves the least kinetic energy.
    #[inline(always)]
    fn accept(&mut self, model: &MechanismModel, bodies: &mut [Body<L>], lanes: L::Mask) {
        self.multiply(
            model,
            #[inline(always)]
            |members, member| members[member].response,
            #[inline(always)]
            |rows, products| rows.change = products,
        );
        let (mut excess, mut twice, mut share) =
            (self.turn.zero(), self.turn.zero(), self.turn.splat(1.0));
        for member in &self.members[..model.free] {
            twice += member.twice;
        }
        for (rows, own) in self.rows.iter().zip(&model.blocks) {
            for row in (0..6).filter(|&row| row < own.equalities) {
                excess += rows.step[row] * (rows.rate[row] + rows.change[row]);
            }
        }
        let overshoots = (excess * 4.0).gt(twice);
        if overshoots.any() {
            share = share.replace(overshoots, (-excess / twice.max(TINY) + 1.0).max(0.0));
        }
        self.commit(model, bodies, share, lanes);
        for rows in &mut self.rows {
            add_share(&mut rows.rate, rows.change, share, lanes);
        }
        for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
            let V3 { x, y, z } = last_three(&self.rows[own.block].mobility);
            let mobility = if own.kind == JointKind::Ball { x.max(y).max(z) } else { z };
            joint.found_mobility = joint.found_mobility.replace(lanes, mobility);
        }
    }
}
