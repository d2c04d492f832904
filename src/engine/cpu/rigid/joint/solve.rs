//! Solves all of a mechanism's joints at once, with the contacts' impulses held.
//!
//! With each law on one of its pieces, the rows are linear: (K + C)·Δλ = −r. Every law that the solution
//! takes off its piece moves to the next, and the solve is repeated. That can cycle, so after a few rounds
//! only the first such law moves, which ends for certain (Júdice and Pires, "A block principal pivoting
//! algorithm for large-scale strictly monotone linear complementarity problems", 1994).

use super::super::algebra::{Symmetric, Twist};
use super::super::body::Body;
use super::skyline::{Pivots, Skyline};
use super::state::{Mechanism, Member, Row, triple};
use super::system::{assemble, dot};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::{
    BLOCK_ROUNDS, CONVERGED_FLOOR, CONVERGED_ULPS, NEGLIGIBLE, REDUNDANT_ULPS, SLIP_FACTOR,
    SPEED_ULPS,
};
use crate::engine::rigid::{BALL_ROW, JointModel, MechanismModel};
use crate::scene::JointKind;

/// What a solve has done. Both are speeds.
pub struct Outcome<L> {
    /// The largest error that it removed, and the largest that may be only rounding.
    pub error: L,
    pub tolerance: L,
}

impl<L: Lanes> Member<L> {
    /// No point of it is faster under this motion.
    #[inline(always)]
    pub fn speed_of(&self, motion: &Twist<L>) -> L {
        let sum = motion.linear.abs() + motion.angular.abs() * self.length;
        sum.x + sum.y + sum.z
    }
}

impl<L: Lanes> Mechanism<L> {
    /// Sets each row's `rate`. Gives its rounding error, and the speed that the forces stand for.
    #[inline(never)]
    pub fn measure_rates(&mut self, model: &MechanismModel, bodies: &[Body<L>]) -> (L, L) {
        kernel!(self.last_error, {
            for row in &mut self.rows {
                row.rate = row.start + row.bend - row.correction;
            }
            self.add_rates(
                model,
                model.members.len(),
                #[inline(always)]
                |body| bodies[body].deltas.solver.change,
                #[inline(always)]
                |row| &mut row.rate,
            );
            let (mut moving, mut forced) = (self.last_error.zero(), self.last_error.zero());
            for (member, own) in self.members.iter().zip(&model.members) {
                let Body { dynamics, deltas, .. } = &bodies[own.body];
                moving = moving.max(
                    member.speed_of(&dynamics.twist()).max(member.speed_of(&deltas.solver.change)),
                );
                forced = forced.max(deltas.external.linear.length());
            }
            (moving * L::EPSILON + self.gap_noise + NEGLIGIBLE, moving + forced)
        })
    }

    /// In these lanes.
    #[inline(never)]
    pub fn solve(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        lanes: L::Mask,
    ) -> Outcome<L> {
        kernel!(self.last_error, {
            let (noise, mut speed) = self.measure_rates(model, bodies);
            let (mut open, mut error) = (lanes, noise.zero());
            let most = BLOCK_ROUNDS * (model.joints.len() as u32 + 2);
            for round in 0..=most {
                self.linearise(model);
                self.skyline.factor(model, &mut self.rows, Pivots::Raised);
                self.skyline.solve(model, &self.rows, noise, &mut self.steps);
                self.respond(model, bodies);
                let (size, driven) = self.size_of_residuals(noise);
                (error, speed) =
                    (error.replace(open, size), speed.replace(open, speed.max(driven)));
                let changed = self.revise(model, noise, (open, round < BLOCK_ROUNDS, round < most));
                if (open & !changed).any() {
                    self.commit(model, bodies, noise.splat(1.0), open & !changed);
                }
                open = changed;
                if !open.any() {
                    break;
                }
            }
            let tolerance =
                speed * (CONVERGED_ULPS * L::EPSILON).max(CONVERGED_FLOOR) + self.gap_noise;
            Outcome { error, tolerance }
        })
    }

    /// Sets each row's residual and compliance, from its `rate` and its law's mode.
    #[inline(never)]
    fn linearise(&mut self, model: &MechanismModel) {
        kernel!(self.last_error, {
            for row in &mut self.rows {
                row.residual = row.rate;
            }
            for (joint, own) in self.joints.iter().zip(&model.joints) {
                if let Some(index) = own.axis_row() {
                    let row = &mut self.rows[index];
                    let least = row.diagonal.recip() * L::EPSILON;
                    let compliance;
                    (row.residual, compliance) =
                        joint.law.axis.linearise(row.impulse, row.rate, least);
                    self.skyline.comply(row, index, &[compliance]);
                }
                if own.kind == JointKind::Ball {
                    let first = own.rows.start + BALL_ROW;
                    let rows = &mut self.rows[first..first + 3];
                    let [impulse, spin] =
                        [triple(rows, |row| row.impulse), triple(rows, |row| row.rate)];
                    let (residual, Symmetric { xx, xy, xz, yy, yz, zz }) =
                        joint.law.ball.linearise(impulse, spin, inertia_of(rows));
                    (rows[0].residual, rows[1].residual, rows[2].residual) =
                        (residual.x, residual.y, residual.z);
                    self.skyline.comply(&mut rows[0], first, &[xx]);
                    self.skyline.comply(&mut rows[1], first + 1, &[yy, xy]);
                    self.skyline.comply(&mut rows[2], first + 2, &[zz, yz, xz]);
                }
            }
        });
    }

    /// The largest change of a row's own speed that its residual asks for, and the largest speed that the
    /// impulse along a free row stands for.
    #[inline(always)]
    fn size_of_residuals(&self, like: L) -> (L, L) {
        let (mut size, mut driven) = (like.zero(), like.zero());
        for (row, &mobility) in self.rows.iter().zip(&self.skyline.mobilities) {
            let (mut own, yields) = (row.residual.abs() * row.scale, row.compliance[0].gt(0.0));
            if yields.any() {
                let share = mobility / (mobility + row.compliance[0]);
                own = own.replace(yields, own * share);
                driven = driven
                    .max((row.impulse.abs() * row.compliance[0] * share * row.scale).keep(yields));
            }
            size = size.max(own.keep(!row.redundant));
        }
        (size, driven)
    }

    /// Moves the laws of the `open` lanes to the pieces that the latest solve asks for: `all` of them, or
    /// each lane's first, and none unless it `may`. Gives the lanes that have to be solved again.
    #[inline(never)]
    fn revise(
        &mut self,
        model: &MechanismModel,
        noise: L,
        (open, all, may): (L::Mask, bool, bool),
    ) -> L::Mask {
        kernel!(noise, {
            let mut speed = noise.zero();
            for member in &self.members[..model.free] {
                speed = speed.max(member.speed_of(&member.response));
            }
            let noise = (noise + speed * L::EPSILON) * (2.0 * SPEED_ULPS);
            for own in &model.joints {
                for index in own.free_rows() {
                    let mut rate = self.rows[index].rate;
                    for (end, entry) in own.ends.into_iter().zip(own.entries) {
                        if let Some(end) = end.filter(|&end| end < model.free) {
                            let entry = &self.entries[entry + index - own.rows.start];
                            rate += dot(entry, &self.members[end].response);
                        }
                    }
                    self.rows[index].trial = rate;
                }
            }
            let (allowed, all, mut changed) =
                (open & noise.mask(may), noise.mask(all), noise.mask(false));
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let (rows, steps) = (&self.rows, &self.steps);
                if let Some(index) = own.axis_row() {
                    let (row, law) = (&rows[index], &mut joint.law.axis);
                    let (mode, leaves) =
                        law.next_mode(row.impulse + steps[index], row.trial, noise / row.scale);
                    law.adopt(mode, allowed & (all | !changed));
                    changed = changed | (leaves & allowed & (all | !changed));
                }
                if own.kind == JointKind::Ball {
                    let (first, law) = (own.rows.start + BALL_ROW, &mut joint.law.ball);
                    let spin = triple(&rows[first..], |row| row.trial);
                    let (mode, leaves) = law.next_mode(
                        solved(rows, steps, first),
                        spin,
                        inertia_of(&rows[first..]),
                        noise / joint.length,
                    );
                    law.adopt(mode, allowed & (all | !changed) & law.rough);
                    changed = changed | (leaves & allowed & (all | !changed));
                }
            }
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let done = open & !changed;
                joint.bear(own.kind, solved(&self.rows, &self.steps, own.linear_rows()), done);
                joint.found_mobility = joint
                    .found_mobility
                    .replace(done, greatest_mobility(&self.skyline.mobilities, own));
            }
            changed
        })
    }

    /// One linear solve on the present pieces, for bodies that have contacts folded into them.
    /// `response` gives such a body's answer to an impulse, and `carried` the velocity that its contacts add.
    #[inline(always)]
    pub fn solve_folded(
        &mut self,
        model: &MechanismModel,
        bodies: &[Body<L>],
        response: impl Fn(usize, &Twist<L>) -> Twist<L>,
        carried: impl Fn(usize) -> Twist<L>,
    ) {
        let noise = self.measure_rates(model, bodies).0;
        self.add_rates(
            model,
            model.free,
            carried,
            #[inline(always)]
            |row| &mut row.rate,
        );
        self.linearise(model);
        let skyline =
            self.folded.get_or_insert_with(|| Skyline::new(noise, model.size, model.rows.len()));
        assemble(
            skyline,
            model,
            &self.entries,
            #[inline(always)]
            |member, impulse| response(model.members[member].body, impulse),
        );
        let share = noise.splat((REDUNDANT_ULPS * L::EPSILON).max(CONVERGED_FLOOR));
        skyline.factor(model, &mut self.rows, Pivots::Dropped(share));
        skyline.solve(model, &self.rows, noise, &mut self.steps);
        self.respond(model, bodies);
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
                let (axis, ball, both) =
                    (&joint.law.axis, &joint.law.ball.mode, &joint.coefficients);
                let suspect = lanes
                    & !both.static_friction.eq(both.kinetic_friction)
                    & match own.kind {
                        JointKind::Ball => !ball.held & ball.direction.dot(ball.heading).le(0.0),
                        _ => !axis.direction().eq(0.0) & !axis.mode.side.eq(axis.mode.heading),
                    };
                if !suspect.any() {
                    continue;
                }
                if !std::mem::replace(&mut measured, true) {
                    self.measure_rates(model, bodies);
                }
                let (law, rows) =
                    (&mut self.joints[index].law, &self.rows[own.rows.start + BALL_ROW..]);
                let rates = triple(rows, |row| row.rate);
                let rate = if own.kind == JointKind::Ball { rates.length() } else { rates.z.abs() };
                let slips = suspect & (rate * rows[2].scale).gt(error * SLIP_FACTOR);
                let (axis, ball) = (&mut law.axis.mode, &mut law.ball.mode);
                (axis.heading, ball.heading) = (
                    axis.heading.replace(slips, axis.side),
                    ball.heading.replace(slips, ball.direction),
                );
                broken = broken | slips;
            }
            broken
        })
    }
}

/// The impulses of three rows, with the latest solve's changes.
#[inline(always)]
fn solved<L: Lanes>(rows: &[Row<L>], steps: &[L], first: usize) -> V3<L> {
    triple(&rows[first..], |row| row.impulse) + v3(steps[first], steps[first + 1], steps[first + 2])
}

/// The least that a ball's three rows have.
#[inline(always)]
fn inertia_of<L: Lanes>(rows: &[Row<L>]) -> L {
    rows[0].diagonal.max(rows[1].diagonal).max(rows[2].diagonal).recip()
}

/// Of a joint's free rows, but for a ball's limit.
#[inline(always)]
fn greatest_mobility<L: Lanes>(mobilities: &[L], own: &JointModel) -> L {
    let last = &mobilities[own.rows.start + BALL_ROW..];
    if own.kind == JointKind::Ball { last[0].max(last[1]).max(last[2]) } else { last[2] }
}
