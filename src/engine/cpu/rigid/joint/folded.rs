//! A mechanism's part in the direct solve, once contacts have been folded into its bodies.

use super::super::algebra::Twist;
use super::super::body::Body;
use super::rows::{last_three, plus};
use super::skyline::{Pivots, Skyline, Solve};
use super::state::Mechanism;
use super::system::Begun;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::rigid::MechanismModel;
use crate::engine::rigid::tuning::TINY;
use crate::scene::JointKind;

impl<L: Lanes> Mechanism<L> {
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
        let noise = self.measure_rates(model, bodies);
        self.multiply(
            model,
            #[inline(always)]
            |_, member| carried(model.members[member].body),
            #[inline(always)]
            |rows, products| rows.rate = plus(rows.rate, products),
        );
        self.linearise(model, 0);
        if model.articulated {
            self.find_diagonal(model, bodies);
        }
        let skyline = self.folded.get_or_insert_with(|| Skyline::new(noise.zero(), model));
        for (member, own) in model.members[..model.free].iter().enumerate() {
            skyline.add_member(
                (model, &self.joints),
                member,
                #[inline(always)]
                |impulse| response(own.body, impulse),
            );
        }
        skyline.add_sums(model, &self.weights);
        skyline.factor(
            model,
            &mut self.rows,
            (Pivots::Dropped, 0),
            Some(Solve { noise, first: 0 }),
        );
        self.respond(model, bodies, Begun::Folded);
    }

    /// The share of that solve which its held rows can take. Beyond it one would give way, and throw the
    /// impulse that it could not bear at a light link.
    #[inline(always)]
    pub fn feasible_step(&self, model: &MechanismModel) -> L {
        let mut share = self.turn.splat(1.0);
        for (joint, own) in self.joints.iter().zip(&model.joints) {
            if let Some(index) = own.axis_row {
                let rows = &self.rows[index / 6];
                let (impulse, step) = (rows.impulse[index % 6], rows.step[index % 6]);
                let (before, after) =
                    (joint.axis.margins(impulse), joint.axis.margins(impulse + step));
                for (before, after) in before.into_iter().zip(after) {
                    share = share.min(reach(before, after, joint.axis.mode.held));
                }
            }
            if own.kind == JointKind::Ball {
                let rows = &self.rows[own.block];
                let impulse = last_three(&rows.impulse);
                let after = joint.ball.margin(impulse + last_three(&rows.step));
                share = share.min(reach(joint.ball.margin(impulse), after, joint.ball.mode.held));
            }
        }
        share
    }
}

/// Where the line from `before` to `after` falls below zero, in these lanes. Else 1.
#[inline(always)]
fn reach<L: Lanes>(before: L, after: L, lanes: L::Mask) -> L {
    let before = before.max(0.0);
    before.splat(1.0).replace(lanes & after.lt(0.0), before / (before - after).max(TINY))
}
