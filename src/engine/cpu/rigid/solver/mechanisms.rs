//! Mechanisms in the stages of the solver. To a sweep each is one constraint, and comes after the contacts,
//! so that joints hold exactly even where the contacts have not converged.

use super::Solver;
use super::sweeps::{Goal, Sweeps};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};

impl<L: Lanes> Solver<'_, L> {
    /// Once the contacts have applied their first impulses: the joints answer them.
    #[inline(never)]
    pub(super) fn warm_start_mechanisms(&mut self) {
        kernel!(self.parameters.step, {
            for (own, model) in self.mechanisms.iter_mut().zip(&self.model.mechanisms) {
                for map in own.links.iter().take(1) {
                    map.flag_islands(
                        &mut self.work.islands,
                        |island| &mut island.jointed,
                        own.active,
                    );
                }
                own.warm_start(model, self.bodies, self.parameters.warm_start);
                own.solve(model, self.bodies, own.active);
            }
        });
    }

    /// Before the solve of a bounce.
    #[inline(always)]
    pub(super) fn keep_inelastic_joints(&mut self) {
        for own in self.mechanisms.iter_mut() {
            own.rows.iter_mut().for_each(|rows| rows.inelastic = rows.impulse);
            own.joints
                .iter_mut()
                .for_each(|joint| joint.inelastic = (joint.axis.mode, joint.ball.mode));
        }
    }

    /// Goes back to that, in the islands whose bounce has failed.
    #[inline(never)]
    pub(super) fn undo_joints_bounce(&mut self) {
        kernel!(self.parameters.step, {
            for (own, model) in self.mechanisms.iter_mut().zip(&self.model.mechanisms) {
                let Some(&map) = own.links.first() else { continue };
                let failed = map.in_islands(
                    &self.work.islands,
                    |island| island.bounced & island.failed,
                    own.active,
                );
                for rows in &mut own.rows {
                    for (impulse, inelastic) in rows.impulse.iter_mut().zip(rows.inelastic) {
                        *impulse = impulse.replace(failed, inelastic);
                    }
                }
                for joint in &mut own.joints {
                    joint.axis.adopt(joint.inelastic.0, failed);
                    joint.ball.adopt(joint.inelastic.1, failed);
                }
                for member in &model.members[..model.free] {
                    let deltas = &mut self.bodies[member.body].deltas;
                    deltas.solver.change = deltas.solver.change.replace(failed, deltas.inelastic);
                }
            }
        });
    }
}

impl<L: Lanes> Sweeps<'_, L> {
    /// Solves those whose contacts the sweep with this number has visited. However
    /// little a contact has changed, what is left has to be its slip, which its anchor sees.
    #[inline(never)]
    pub(super) fn sweep_mechanisms(&mut self, number: f64, goal: Goal) {
        let (bodies, islands) = (self.velocities.in_place(), &mut *self.islands);
        kernel!(bodies[0].radius, {
            for (own, model) in self.mechanisms.iter_mut().zip(&self.model.mechanisms) {
                let Some(&map) = own.links.first() else { continue };
                let (free, mut due) = (&model.members[..model.free], own.last_error.mask(false));
                for member in free {
                    due = due | bodies[member.body].deltas.solver.dirty.ge(number);
                }
                let running = map.in_islands(islands, |island| island.running, own.active);
                let lanes = running & due;
                own.last_error = own.last_error.keep(!running);
                if !lanes.any() {
                    continue;
                }
                if goal == Goal::Velocities {
                    own.bear_loads(model, lanes);
                }
                let outcome = own.solve_again(model, bodies, lanes);
                let least = map.of_islands(islands, |island| &island.least).max(outcome.tolerance);
                let (error, matters) = (outcome.error, lanes & outcome.error.gt(least));
                for member in free {
                    let dirty = &mut bodies[member.body].deltas.solver.dirty;
                    *dirty = dirty.replace(matters, number + 1.0);
                }
                own.last_error = own.last_error.replace(lanes, error);
                map.raise_islands(
                    islands,
                    |island| &mut island.tolerance,
                    outcome.tolerance,
                    lanes,
                );
                map.raise_islands(islands, |island| &mut island.change, error, lanes);
            }
        });
    }

    /// As `break_away` does for contacts.
    #[inline(never)]
    pub(super) fn break_joints_away(&mut self, next_sweep: f64) {
        let (bodies, islands) = (self.velocities.in_place(), &mut *self.islands);
        kernel!(bodies[0].radius, {
            for (own, model) in self.mechanisms.iter_mut().zip(&self.model.mechanisms) {
                let Some(&map) = own.links.first() else { continue };
                let due = map.in_islands(islands, |island| island.due, own.active);
                let error = map.of_islands(islands, |island| &island.error);
                let broken = own.break_away(model, bodies, error, due);
                let dirty = &mut bodies[model.members[0].body].deltas.solver.dirty;
                *dirty = dirty.replace(broken, next_sweep);
                map.flag_islands(islands, |island| &mut island.running, broken);
            }
        });
    }
}
