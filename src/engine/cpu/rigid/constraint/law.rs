//! The three things that the solvers ask of a law: a local solve, which rows are equalities now,
//! and the largest feasible step.

use super::super::algebra::Rows;
use super::contact::Contact;
use super::feasible::FeasibleStep;
use super::frame::ContactFrame;
use super::friction::{anchors, corners, patch, rolling};
use super::prepare::Inputs;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::v3;
use crate::engine::rigid::tuning::{CONVERGED_FLOOR, HUGE, REDUNDANT_ULPS, TINY};
use crate::engine::rigid::{FrictionModel, Law};

impl<L: Lanes> Contact<L> {
    /// Gives a contact that is otherwise prepared what its law needs.
    #[inline(always)]
    pub fn adopt_law(&mut self, inputs: &Inputs<'_, L>, model: &FrictionModel) {
        self.law.kind = model.law;
        if model.law == Law::Anchors {
            anchors::prepare(self, inputs);
        }
    }

    /// False where the law keeps a loaded contact from touching, as the convex one does in a slide.
    #[inline(always)]
    pub fn meets_target(&self) -> L::Mask {
        self.law.stuck | self.law.softness.mask(self.law.kind != Law::Convex)
    }

    /// Its whole face bears the load, and touches.
    #[inline(always)]
    pub fn lies_flat(&self) -> L::Mask {
        self.law.bearing.on_face & self.law.support.is_face & self.meets_target()
    }

    /// False where a solve would change nothing: there is no impulse, and no corner closes too fast.
    /// Under the convex law slip alone can load a corner.
    #[inline(always)]
    pub fn needs_solving(&self, residual: &Rows<L>) -> L::Mask {
        let (impulse, support) = (&self.constraint.impulse, &self.law.support);
        let mut needs =
            impulse.dot(impulse).gt(0.0) | support.area.mask(self.law.kind == Law::Convex);
        for corner in 0..support.corners {
            needs = needs | residual.normal.dot(support.row(corner)).lt(0.0);
        }
        needs
    }

    /// Finds its impulse in these lanes, with all other contacts held. Gives the change of the
    /// impulse, and the size of that change as a speed.
    #[inline(always)]
    pub fn solve(
        &mut self,
        residual: &Rows<L>,
        model: &FrictionModel,
        lanes: L::Mask,
    ) -> (Rows<L>, L) {
        let (Self { constraint, law, .. }, pyramid) = (self, model.pyramid.as_ref());
        let mut step = if model.at_points {
            corners::solve(constraint, law, *residual, pyramid, lanes)
        } else {
            patch::solve(constraint, law, residual, pyramid, lanes)
        };
        let mut size = constraint.effect_of(&step);
        if law.resists {
            let torque = rolling::solve(constraint, law, residual, &step, lanes);
            size = size.max(constraint.effect_of(&torque));
            step += torque;
        }
        (step, size)
    }

    /// The rows that the last solve left at their targets: the load, each tilt that the bearing
    /// resists, and friction if it sticks. Gives a frame in which those are whole rows, at the centre
    /// of pressure and along the loaded edge, and the least pivot of each row. That is out of reach
    /// for a row that is no equality, so a factorisation drops it.
    #[inline(always)]
    pub fn equalities(&self) -> (ContactFrame<L>, Rows<L>) {
        let (old, at) = (&self.constraint.frame, self.pressure());
        let (bearing, stuck) = (&self.law.bearing, self.law.stuck);
        let shift = old.x * at.x + old.y * at.y;
        let edge = (old.x * bearing.along[0] + old.y * bearing.along[1]).direction_or(old.x);
        let x = old.x.replace(bearing.on_edge, edge);
        let frame = ContactFrame {
            normal: old.normal,
            x,
            y: old.normal.cross(x),
            arm_a: old.arm_a + shift,
            arm_b: old.arm_b + shift,
        };
        let share = at.x.splat((REDUNDANT_ULPS * L::EPSILON).max(CONVERGED_FLOOR));
        let k = self.constraint.block.diagonal();
        let tilt = k.normal.y.max(k.normal.z) * share + TINY;
        let slide = k.friction.x.max(k.friction.y) * share + TINY;
        let (never, touches) = (share.splat(HUGE), self.meets_target());
        let least = Rows {
            normal: v3(
                never.replace(touches, k.normal.x * share + TINY),
                never.replace(touches & (bearing.on_face | bearing.on_edge), tilt),
                never.replace(touches & bearing.on_face, tilt),
            ),
            friction: v3(
                never.replace(stuck, slide),
                never.replace(stuck, slide),
                never.replace(stuck & at.radius.gt(0.0), k.friction.z * share + TINY),
            ),
        };
        (frame, least)
    }

    /// How much of this change of its impulse the law allows.
    #[inline(always)]
    pub fn feasible_step(&self, step: &Rows<L>, model: &FrictionModel) -> FeasibleStep<L> {
        FeasibleStep::of(&self.constraint, &self.law, step, model.pyramid.as_ref())
    }

    /// Changes its impulse by `step` in these lanes, and gives the change that it made. In the lanes
    /// that `stop` at their `feasible` step, it gives up the equality that ends there.
    #[inline(always)]
    pub fn take_step(
        &mut self,
        step: Rows<L>,
        (feasible, stop): (&FeasibleStep<L>, L::Mask),
        model: &FrictionModel,
        lanes: L::Mask,
    ) -> Rows<L> {
        let Self { constraint, law, .. } = self;
        law.bearing.take(stop, &feasible.bearing);
        law.stuck = law.stuck & (feasible.stuck | !stop);
        let mut step = step.replace(stop & feasible.unloads, -constraint.impulse);
        if model.at_points {
            step = corners::share_out(law, &step, lanes);
        }
        constraint.impulse = constraint.impulse.replace(lanes, constraint.impulse + step);
        step
    }
}
