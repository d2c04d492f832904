//! Block Gauss–Seidel: each sweep solves the contacts one by one, each with all others held, and
//! applies the change of its impulse at once. Between sweeps come direct solves along trees.
//! Catto compares solvers of this family in "Solver2D", box2d.org/posts/2024/02/solver2d.
//!
//! A sweep visits only the contacts of bodies that the last one left dirty, so a box that has
//! converged does not pay for the heap beside it.

use super::super::body::{Body, SolverBody};
use super::super::constraint::{Constraint, Contact};
use super::super::simd::PerBody;
use super::Solver;
use super::tree::Request;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::FrictionModel;
use crate::engine::rigid::tuning::{
    CONVERGED_FLOOR, CONVERGED_ULPS, CORRECTION_SWEEPS, POINT_SLOWNESS, SPEED_ULPS,
    UNCONVERGED_STREAK,
};

/// The number of a solve's first sweep.
pub const FIRST_SWEEP: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Velocities,
    /// A short solve, in which no contact changes to its kinetic coefficient. Its sweeps run
    /// backward, because the solve for velocities left its first contacts with the largest error.
    Positions,
}

/// One sweep of a solve. Both speeds are by world.
struct Sweep<L> {
    number: f64,
    /// The change of a contact's velocity that counted as none when the sweep began.
    least: L,
    /// The same so far: the largest rounding error of any contact.
    tolerance: L,
    /// The largest change so far.
    change: L,
}

impl<L: Lanes> Solver<'_, L> {
    /// Solves these worlds from every free body on, and gives the solver's error.
    #[inline(always)]
    pub fn solve_velocities(&mut self, worlds: L::Mask) -> L {
        let first = self.parameters.step.splat(FIRST_SWEEP).keep(worlds);
        for body in self.bodies.iter_mut().filter(|body| body.free) {
            body.solver().dirty = first;
        }
        self.solve(worlds, Goal::Velocities)
    }

    /// Solves these worlds from their dirty bodies on, each until it converges or runs out of
    /// sweeps. Gives the error as a speed: the last sweep's change, or the tolerance if that is more.
    #[inline(never)]
    pub(super) fn solve(&mut self, worlds: L::Mask, goal: Goal) -> L {
        let most = match goal {
            Goal::Velocities => self.model.iterations,
            Goal::Positions => self.model.iterations.min(CORRECTION_SWEEPS),
        };
        kernel!(self.parameters.step, {
            let zero = self.parameters.step.zero();
            let (mut running, mut error, mut tolerance) = (worlds, zero, zero);
            for index in 0..most {
                let number = FIRST_SWEEP + f64::from(index);
                let mut sweep = Sweep { number, least: tolerance, tolerance, change: zero };
                self.sweep(&mut sweep, running, goal);
                tolerance = sweep.tolerance;
                let converged = running & !sweep.change.gt(tolerance);
                let slowness = if self.model.friction.at_points { POINT_SLOWNESS } else { 1.0 };
                error =
                    error.replace(running, (sweep.change * slowness).replace(converged, tolerance));
                let judged = if 2 * index >= most { running } else { converged };
                running = running & !converged;
                if goal == Goal::Velocities && judged.any() {
                    running = running | self.break_away(judged, error, number + 1.0);
                }
                if !running.any() {
                    break;
                }
                let due = running & !converged & self.trees_are_due(index, most, goal);
                if self.model.direct && due.any() {
                    let (uneven, next_sweep) = (self.convergence.uneven, number + 1.0);
                    let request = Request { worlds: due, uneven, tolerance, next_sweep };
                    self.trees.solve(self.bodies, self.contacts, &self.model.friction, request);
                }
            }
            if goal == Goal::Velocities {
                let streak = &mut self.convergence.unconverged_streak;
                let longer = (*streak + 1.0).min(f64::from(UNCONVERGED_STREAK));
                *streak = streak.replace(worlds, longer.keep(running));
            }
            error
        })
    }

    /// The worlds in which a direct solve follows the sweep with this index. A lone contact is done
    /// in two sweeps, and never pays for one. With uneven masses a sweep hardly moves the heavy
    /// bodies, so there every sweep but the first is followed by one.
    #[inline(always)]
    fn trees_are_due(&self, index: u32, most: u32, goal: Goal) -> L::Mask {
        let streak = self.convergence.unconverged_streak;
        let hopeful = streak.lt(f64::from(UNCONVERGED_STREAK))
            | streak.mask(index == 1 && goal == Goal::Velocities);
        let scheduled = (1..=4).contains(&index) || index % 4 == 2;
        let planned = hopeful & streak.mask(scheduled && index + 1 < most);
        (planned | (self.convergence.uneven & streak.mask(index > 0))) & self.parameters.rigid()
    }

    #[inline(always)]
    fn sweep(&mut self, sweep: &mut Sweep<L>, worlds: L::Mask, goal: Goal) {
        let (count, friction) = (self.contacts.len(), &self.model.friction);
        for position in 0..count {
            let index = if goal == Goal::Positions { count - 1 - position } else { position };
            let contact = &mut self.contacts[index];
            let lanes = contact.constraint.map.lanes_of(worlds) & contact.constraint.active;
            self.bodies.update_some(
                contact,
                |contact| &contact.constraint.map,
                lanes,
                Body::solver,
                #[inline(always)]
                |contact, ends| sweep.visit(contact, ends, friction, lanes),
            );
        }
    }

    /// A contact that slides once the solve has converged, or has used half of its sweeps, has
    /// broken away, and the solve goes on with its kinetic coefficient. Gives the worlds in which
    /// that happened.
    #[inline(always)]
    fn break_away(&mut self, judged: L::Mask, error: L, next_sweep: f64) -> L::Mask {
        let mut changed = error.mask(false);
        for contact in self.contacts.iter_mut() {
            let (own, law) = (&contact.constraint, &contact.law);
            let two = !law.material.static_friction.eq(law.material.kinetic_friction);
            let suspect = two & contact.loaded() & !law.kinetic & !law.stuck;
            if !suspect.any() {
                continue;
            }
            let suspect = suspect & own.map.lanes_of(judged);
            let slip = own.residual(self.bodies.read(&own.map, suspect, Body::solver)).friction;
            let broken = suspect & contact.slips(slip, own.map.of_worlds(error)).1;
            mark_dirty(self.bodies, own, next_sweep, broken);
            changed = changed | own.map.worlds_of(broken);
            let law = &mut contact.law;
            (law.kinetic, law.heading) = (law.kinetic | broken, law.heading.replace(broken, slip));
        }
        changed
    }
}

/// Has the sweeps up to the one with this number visit all contacts of a constraint's free bodies.
#[inline(always)]
pub fn mark_dirty<L: Lanes>(
    bodies: &mut PerBody<Body<L>>,
    own: &Constraint<L>,
    sweep: f64,
    lanes: L::Mask,
) {
    if lanes.any() {
        bodies.update(
            &own.map,
            lanes,
            |body| &mut body.solver().dirty,
            #[inline(always)]
            |dirty| own.mark_dirty(dirty, sweep, lanes),
        );
    }
}

impl<L: Lanes> Sweep<L> {
    /// Solves one contact in those of the lanes that need it, and gives them.
    #[inline(always)]
    fn visit(
        &mut self,
        contact: &mut Contact<L>,
        [a, b]: [&mut SolverBody<L>; 2],
        friction: &FrictionModel,
        lanes: L::Mask,
    ) -> L::Mask {
        let lanes = lanes & a.dirty.max(b.dirty).ge(self.number);
        if !lanes.any() {
            return lanes;
        }
        let residual = contact.constraint.residual([a, b]);
        let lanes = lanes & contact.needs_solving(&residual);
        if !lanes.any() {
            return lanes;
        }
        let (step, size) = contact.solve(&residual, friction, lanes);

        // Rounding grows with the velocity that the load stands for, and with the bodies' own.
        let own = &contact.constraint;
        let load = own.impulse.normal.x * own.block.normal.xx;
        let noise = load * (CONVERGED_ULPS * L::EPSILON).max(CONVERGED_FLOOR)
            + own.speed * (SPEED_ULPS * L::EPSILON);
        let least = own.map.number_of_worlds(self.least);
        let matters = lanes & size.gt(least.max(noise));
        own.mark_dirty([&mut a.dirty, &mut b.dirty], self.number + 1.0, matters);
        own.apply([a, b], &step, lanes);
        own.map.raise(&mut self.tolerance, noise, lanes & noise.gt(least));
        own.map.raise(&mut self.change, size, lanes);
        lanes
    }
}
