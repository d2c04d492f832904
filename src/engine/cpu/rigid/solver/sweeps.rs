//! Block Gauss–Seidel: each sweep solves the contacts one by one, each with all others held, and
//! applies the change of its impulse at once. Between sweeps come direct solves along trees, and an
//! island that they cannot finish goes to Newton's method. Catto compares solvers of this family in
//! "Solver2D", box2d.org/posts/2024/02/solver2d.
//!
//! A sweep visits only the contacts of bodies that the last one left dirty, so a box that has
//! converged does not pay for the heap that it lies in.

use super::super::body::SolverBody;
use super::super::constraint::Contact;
use super::super::joint::Mechanism;
use super::island::{Island, any_island};
use super::tree::Trees;
use super::velocities::Velocities;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::tuning::{
    CONVERGED_FLOOR, CONVERGED_ULPS, CORRECTION_SWEEPS, NOISE_FACTOR, POINT_SLOWNESS, REST_SHARE,
    SPEED_ULPS,
};
use crate::engine::rigid::{FrictionModel, Model};

/// The number of a solve's first sweep.
pub const FIRST_SWEEP: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Velocities,
    /// A short solve, in which no contact changes to its kinetic coefficient. Its sweeps run
    /// backward, because the solve for velocities left its first contacts with the largest error.
    Positions,
}

/// Whole islands, with all that their sweeps need.
pub struct Sweeps<'a, L: Lanes> {
    pub velocities: Velocities<'a, L>,
    pub contacts: &'a mut [Contact<L>],
    pub mechanisms: &'a mut [Mechanism<L>],
    pub islands: &'a mut [Island<L>],
    pub trees: &'a mut Trees<L>,
    pub model: &'a Model,
}

impl<L: Lanes> Sweeps<'_, L> {
    /// Solves the running islands from their dirty bodies on, each until it converges or runs out of
    /// sweeps.
    #[inline(never)]
    pub fn run(&mut self, goal: Goal, zero: L) {
        let most = match goal {
            Goal::Velocities => self.model.iterations,
            Goal::Positions => self.model.iterations.min(CORRECTION_SWEEPS),
        };
        kernel!(zero, {
            for index in 0..most {
                let number = FIRST_SWEEP + f64::from(index);
                self.sweep(number, goal);
                for island in self.islands.iter_mut() {
                    island.end_sweep(goal, 2 * index >= most, &self.model.friction);
                }
                if goal == Goal::Velocities && any_island(self.islands, |island| island.due) {
                    self.break_away(number + 1.0);
                }
                if !any_island(self.islands, |island| island.running) {
                    break;
                }
                // A lone contact is done in two sweeps, and never pays for a direct solve.
                if index > 0 && index + 1 < most {
                    self.solve_trees(index > 1, number + 1.0);
                }
            }
        });
    }

    /// Runs in the islands that have not converged. If one has come before, that has to have cut the error tenfold:
    /// where contacts form loops it does little, and costs several sweeps.
    #[inline(always)]
    fn solve_trees(&mut self, again: bool, next_sweep: f64) {
        for island in self.islands.iter_mut() {
            let unconverged = island.running & island.change.gt(island.tolerance);
            if again {
                let helped = (island.change * 10.0).lt(island.last_change);
                island.hopeful = island.hopeful & (helped | !unconverged);
            }
            island.due = island.hopeful & unconverged;
        }
        if any_island(self.islands, |island| island.due) {
            let Self { velocities, contacts, mechanisms, islands, trees, model } = self;
            let mechanisms = (&mut **mechanisms, &model.mechanisms[..]);
            trees.solve(velocities, contacts, mechanisms, &model.friction, islands, next_sweep);
        }
    }

    #[inline(always)]
    fn sweep(&mut self, number: f64, goal: Goal) {
        let (islands, friction) = (&mut *self.islands, &self.model.friction);
        for island in islands.iter_mut() {
            (island.least, island.last_change) = (island.tolerance, island.change);
            island.change = island.change.keep(!island.running);
        }
        let count = self.contacts.len();
        for position in 0..count {
            let index = if goal == Goal::Positions { count - 1 - position } else { position };
            let contact = &mut self.contacts[index];
            let own = &contact.constraint;
            let lanes = own.map.in_islands(islands, |island| island.running, own.active);
            if lanes.any() {
                let ends = self.velocities.ends(&own.map, lanes);
                let solved = visit(contact, ends, islands, friction, number, lanes);
                self.velocities.put_back(&contact.constraint.map, solved);
            }
        }
        if !self.mechanisms.is_empty() {
            self.sweep_mechanisms(number, goal);
        }
    }

    /// A contact that slides once its island has converged, or has used half of its sweeps, has
    /// broken away, and the solve goes on with its kinetic coefficient.
    #[inline(always)]
    fn break_away(&mut self, next_sweep: f64) {
        let islands = &mut *self.islands;
        for contact in self.contacts.iter_mut() {
            let (own, law) = (&contact.constraint, &contact.law);
            let two = !law.material.static_friction.eq(law.material.kinetic_friction);
            let suspect = two & contact.loaded() & !law.kinetic & !law.stuck;
            if !suspect.any() {
                continue;
            }
            let suspect = own.map.in_islands(islands, |island| island.due, suspect);
            let [a, b] = self.velocities.ends(&own.map, suspect);
            let slip = own.residual([a, b]).friction;
            let error = own.map.of_islands(islands, |island| &island.error);
            let broken = suspect & contact.slips(slip, error).1;
            own.mark_dirty([&mut a.dirty, &mut b.dirty], next_sweep, broken);
            self.velocities.put_back(&own.map, broken);
            own.map.flag_islands(islands, |island| &mut island.running, broken);
            let law = &mut contact.law;
            (law.kinetic, law.heading) = (law.kinetic | broken, law.heading.replace(broken, slip));
        }
        if !self.mechanisms.is_empty() {
            self.break_joints_away(next_sweep);
        }
    }
}

impl<L: Lanes> Island<L> {
    /// The change that may be only rounding. That of a contact spins a light link, and comes back through its joints.
    #[inline(always)]
    pub(super) fn rounding(&self) -> L {
        self.tolerance.replace(self.jointed, self.tolerance * NOISE_FACTOR)
    }

    /// Stops it if it has converged. It is then `due` to be judged, as it is `late` in the solve. Its
    /// error is the sweep's change, or the tolerance if that is more.
    #[inline(always)]
    fn end_sweep(&mut self, goal: Goal, late: bool, friction: &FrictionModel) {
        let converged = self.running & !self.change.gt(self.rounding());
        if goal == Goal::Velocities {
            let slowness = if friction.at_points { POINT_SLOWNESS } else { 1.0 };
            let error = (self.change * slowness).replace(converged, self.tolerance);
            self.error = self.error.replace(self.running, error);
        }
        self.due = if late { self.running } else { converged };
        self.running = self.running & !converged;
    }
}

/// Solves one contact in those of the lanes that need it in the sweep with this number, and gives them.
#[inline(always)]
fn visit<L: Lanes>(
    contact: &mut Contact<L>,
    [a, b]: [&mut SolverBody<L>; 2],
    islands: &mut [Island<L>],
    friction: &FrictionModel,
    number: f64,
    lanes: L::Mask,
) -> L::Mask {
    let lanes = lanes & a.dirty.max(b.dirty).ge(number);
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
    let least = own.map.of_islands(islands, |island| &island.least);
    let matters = lanes & size.gt(least.max(noise));
    own.mark_dirty([&mut a.dirty, &mut b.dirty], number + 1.0, matters);
    own.apply([a, b], &step, lanes);
    own.map.raise_islands(islands, |island| &mut island.tolerance, noise, lanes & noise.gt(least));
    own.map.raise_islands(islands, |island| &mut island.change, size, lanes);
    let coarse = lanes & noise.gt(own.speed * REST_SHARE);
    if coarse.any() {
        own.map.flag_islands(islands, |island| &mut island.coarse, coarse);
    }
    lanes
}
