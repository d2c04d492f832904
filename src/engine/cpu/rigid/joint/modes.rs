//! Between the joints' laws and the linear solve: the rows of each law's present piece, and the move to the next.

use super::super::algebra::{Symmetric, components};
use super::super::body::Body;
use super::geometry::JointFrame;
use super::rows::{last_three, vector};
use super::state::{Mechanism, Member};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{BLOCK_ROUNDS, SLIP_FACTOR};
use crate::engine::rigid::{BALL_ROW, JointModel, MechanismModel};
use crate::scene::JointKind;

impl<L: Lanes> Mechanism<L> {
    /// Sets each free row's residual and compliance, from its `rate` and its law's mode. It leaves out the
    /// blocks before the `first`.
    ///
    /// On a loop, the other rows may imply one that is held, or contradict it by rounding. So there it
    /// gives a little to each change of its impulse, which the next solve takes back.
    #[inline(never)]
    pub(super) fn linearise(&mut self, model: &MechanismModel, first: usize) {
        kernel!(self.turn, {
            let (stale, give) = (&mut self.stale, self.turn.splat(L::EPSILON.sqrt()));
            for (joint, own) in
                self.joints.iter().zip(&model.joints).filter(|own| own.1.block >= first)
            {
                let on_loop = model.blocks[own.block].on_loop;
                if let Some(index) = own.axis_row {
                    let (rows, row) = (&mut self.rows[index / 6], index % 6);
                    let mut compliance;
                    (rows.residual[row], compliance) =
                        joint.axis.linearise(rows.impulse[row], rows.rate[row], rows.least_slope);
                    if on_loop {
                        compliance = compliance.max(rows.diagonal[row] * give);
                    }
                    comply(stale, &mut rows.compliance[row], index, &[compliance]);
                }
                if own.kind == JointKind::Ball {
                    let (rows, index) = (&mut self.rows[own.block], own.last_rows());
                    let (impulse, spin) = (last_three(&rows.impulse), last_three(&rows.rate));
                    let (residual, Symmetric { xx, xy, xz, yy, yz, zz }) =
                        joint.ball.linearise(impulse, spin, rows.least_inertia());
                    rows.residual[BALL_ROW..].copy_from_slice(&components(residual));
                    // Where its limit holds it too, that is to bear the load along its own axis.
                    let least = rows.least_inertia().recip()
                        * give.keep(give.mask(on_loop) | joint.axis.mode.held);
                    let [.., x, y, z] = &mut rows.compliance;
                    comply(stale, x, index, &[xx.max(least)]);
                    comply(stale, y, index + 1, &[yy.max(least), xy]);
                    comply(stale, z, index + 2, &[zz.max(least), yz, xz]);
                }
            }
        });
    }

    /// Moves the laws in these lanes to the pieces that the latest solve asks for: all of them in an early
    /// `round`, and then each lane's first. Gives the lanes that have to be solved again, and from which block on.
    #[inline(never)]
    pub(super) fn revise(
        &mut self,
        model: &MechanismModel,
        noise: L,
        lanes: L::Mask,
        round: u32,
    ) -> (L::Mask, usize) {
        kernel!(noise, {
            let (members, mut first) = (&self.members[..], model.blocks.len());
            let (all, mut changed) = (noise.mask(round < BLOCK_ROUNDS), noise.mask(false));
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let Some(index) = own.axis_row else { continue };
                let (rows, row) = (&self.rows[index / 6], index % 6);
                let rate = if model.articulated {
                    rows.start[row] + rows.change[row]
                } else {
                    let (axes, motion) =
                        (&joint.frame.axes, free_motion(&joint.frame, own, members));
                    rows.rate[row]
                        + match own.cone {
                            Some(sum) => axes.local(motion).dot(vector(&self.weights[sum])),
                            None => axes.z.dot(motion),
                        }
                };
                let impulse = rows.impulse[row] + rows.step[row];
                let (noise, lanes) = (noise / rows.scales[1], lanes & (all | !changed));
                if !(joint.axis.may_change(impulse, rate, noise) & lanes).any() {
                    continue;
                }
                let (mode, leaves) = joint.axis.next_mode(impulse, rate, noise);
                joint.axis.adopt(mode, lanes);
                (changed, first) = (changed | (leaves & lanes), first.min(own.block));
            }
            if !model.has_balls {
                return (changed, first);
            }
            for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
                let (rows, lanes) = (&self.rows[own.block], lanes & joint.ball.rough);
                if lanes.any() {
                    let change = joint.frame.axes.local(free_motion(&joint.frame, own, members));
                    let (mode, leaves) = joint.ball.next_mode(
                        last_three(&rows.impulse) + last_three(&rows.step),
                        last_three(&rows.rate) + change,
                        [rows.least_inertia(), noise / joint.length],
                        noise.mask(round >= BLOCK_ROUNDS * BLOCK_ROUNDS),
                    );
                    joint.ball.adopt(mode, lanes);
                    changed = changed | (leaves & lanes);
                }
            }
            (changed, 0)
        })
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
                let (joint, rows) = (&mut self.joints[index], &self.rows[own.block]);
                let rates = last_three(&rows.rate);
                let rate = if own.kind == JointKind::Ball { rates.length() } else { rates.z.abs() };
                let slips = suspect & (rate * rows.scales[1]).gt(error * SLIP_FACTOR);
                let (axis, ball) = (&mut joint.axis.mode, &mut joint.ball.mode);
                axis.heading = axis.heading.replace(slips, axis.side);
                ball.heading = ball.heading.replace(slips, ball.direction);
                broken = broken | slips;
            }
            broken
        })
    }
}

/// Gives the row with this `index` new compliances.
#[inline(always)]
fn comply<L: Lanes>(stale: &mut usize, old: &mut [L; 3], index: usize, new: &[L]) {
    for (old, &new) in old.iter_mut().zip(new) {
        if index >= *stale || (!old.eq(new)).any() {
            (*old, *stale) = (new, index.min(*stale));
        }
    }
}

/// What the members' responses add to the motion whose parts are a joint's last three rows.
#[inline(always)]
fn free_motion<L: Lanes>(frame: &JointFrame<L>, own: &JointModel, members: &[Member<L>]) -> V3<L> {
    if own.kind == JointKind::Slide {
        frame.relative(own.ends, |member| members[member].response).linear
    } else {
        frame.relative(own.ends, |member| members[member].response).angular
    }
}
