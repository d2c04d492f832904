//! A mechanism's part in the direct solve, once contacts have been folded into its bodies.

use super::super::algebra::Twist;
use super::super::body::Body;
use super::skyline::{Pivots, Skyline};
use super::solve::vector;
use super::state::{Mechanism, triple};
use super::system::assemble;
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
        );
        for (row, &product) in self.rows.iter_mut().zip(self.products.as_flattened()) {
            row.rate += product;
        }
        self.linearise(model);
        let skyline = self.folded.get_or_insert_with(|| Skyline::new(noise.zero(), model));
        assemble(
            skyline,
            model,
            (&self.joints, &self.weights),
            #[inline(always)]
            |member, impulse| response(model.members[member].body, impulse),
        );
        skyline.factor(model, &mut self.rows, Pivots::Dropped);
        skyline.solve(model, &self.rows, noise, &mut self.steps);
        self.respond(model, bodies);
    }

    /// The share of that solve which its held rows can take. Beyond it one would give way, and throw the
    /// impulse that it could not bear at a light link.
    #[inline(always)]
    pub fn feasible_step(&self, model: &MechanismModel) -> L {
        let (steps, mut share) = (self.steps.as_flattened(), self.turn.splat(1.0));
        for (joint, own) in self.joints.iter().zip(&model.joints) {
            if let Some(index) = own.axis_row {
                let impulse = self.rows[index].impulse;
                let (before, after) =
                    (joint.axis.margins(impulse), joint.axis.margins(impulse + steps[index]));
                for (before, after) in before.into_iter().zip(after) {
                    share = share.min(reach(before, after, joint.axis.mode.held));
                }
            }
            if own.kind == JointKind::Ball {
                let impulse = triple(&self.rows[own.last_rows()..], |row| row.impulse);
                let after = joint.ball.margin(impulse + vector(&steps[own.last_rows()..]));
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
