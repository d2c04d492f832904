//! Keeps a bounce from adding energy.
//!
//! Two things could. With friction, Newton's restitution does so in an eccentric impact (Kane's paradox).
//! And the position correction that follows a bounce lifts whatever lies on the body. An island's energy
//! changes by
//!
//!   ΔE = ½·Σ λ·(u₀ + u) + Σ (λ − λₚ)·J·Δv,
//!
//! where λₚ is the correction's impulse and Δv the change of velocity from other forces. If it loses less
//! than half of what its coefficients of restitution ask, both its velocities and its motion go back toward
//! the first, inelastic solve. ΔE is a quadratic in the share s of the bounce that is kept.

use super::super::algebra::Rows;
use super::super::body::Deltas;
use super::super::constraint::Contact;
use super::super::simd::Term;
use super::Solver;
use super::restitution::Before;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::tuning::{TINY, WORK_ULPS};

/// One contact's part of ΔE, J.
pub struct Work<L> {
    /// The constant, linear and square coefficient of the first sum.
    pub kinetic: [L; 3],
    /// λ·J·Δv, and J·Δv.
    pub forced: L,
    pub external: Rows<L>,
    /// Half of what its own bounce should lose, less the rounding error.
    pub due: L,
}

impl<L: Lanes> Work<L> {
    /// After the bounce's solve.
    #[inline(always)]
    pub fn of(contact: &Contact<L>, before: &Before<L>, [a, b]: [&Deltas<L>; 2]) -> Self {
        let (own, total) = (&contact.constraint, contact.total());
        let sum = own.start + own.start + own.frame.relative(&a.inelastic, &b.inelastic);
        let more =
            own.frame.relative(&(a.solver.change - a.inelastic), &(b.solver.change - b.inelastic));
        let (first, added) = (before.impulse, total - before.impulse);
        let linear = first.dot(&more) + added.dot(&sum);
        let external = own.frame.relative(&a.external, &b.external);
        Self {
            kinetic: [first.dot(&sum) * 0.5, linear * 0.5, added.dot(&more) * 0.5],
            forced: total.dot(&external),
            external,
            due: total.normal.x * (before.lost * 0.25 - own.speed * (WORK_ULPS * L::EPSILON)),
        }
    }

    /// The coefficients of ΔE + s·`due`, once the contact has the correction's impulse.
    #[inline(always)]
    pub fn excess(&self, contact: &Contact<L>) -> [L; 3] {
        let [constant, linear, square] = self.kinetic;
        [constant, linear + self.forced - contact.total().dot(&self.external) + self.due, square]
    }
}

/// The share of the bounce that has to go, given an island's sums of [`Work::excess`].
#[inline(always)]
pub fn excess_share<L: Lanes>([constant, linear, square]: [L; 3]) -> L {
    let constant = constant.min(0.0);
    let root = (linear * linear - square * constant * 4.0).max(0.0).sqrt();
    let kept = ((root - linear) / (square * 2.0).max(TINY)).min(1.0).max(0.0);
    (-kept + 1.0).keep((constant + linear + square).gt(0.0))
}

impl<L: Lanes> Solver<'_, L> {
    #[inline(never)]
    pub(super) fn forbid_gain(&mut self) {
        let zero = self.parameters.step.zero();
        kernel!(zero, {
            let mut parts = Vec::with_capacity(self.contacts.len());
            for (contact, work) in self.contacts.iter().zip(&self.work.bounces) {
                parts.push(work.excess(contact));
            }
            let mut sums = vec![[zero; 3]; self.work.islands.len()];
            for term in self.layout.terms(parts.len()) {
                let own = &self.contacts[term.contact].constraint;
                term.add_to_islands(&own.map, &mut sums, &parts[term.contact], own.active);
            }
            for (own, model) in self.mechanisms.iter_mut().zip(&self.model.mechanisms) {
                let Some(&map) = own.links.first() else { continue };
                let parts = [zero, own.work_of_correction(model, self.bodies), zero];
                Term::WHOLE.add_to_islands(&map, &mut sums, &parts, own.active);
            }
            let mut shares = Vec::with_capacity(sums.len());
            for (sums, island) in sums.into_iter().zip(&self.work.islands) {
                shares.push(excess_share(sums).replace(island.failed, 1.0).keep(island.bounced));
            }
            // The solves are over, so `dirty` is free to carry each body's share.
            for body in self.bodies.iter_mut() {
                body.solver().dirty = zero;
            }
            for (contact, work) in self.contacts.iter_mut().zip(&self.work.bounces) {
                let own = &contact.constraint;
                let excess = own.map.of_islands(&shares, |share| share);
                let (lanes, kept) = (own.active & excess.gt(0.0), -excess + 1.0);
                if lanes.any() {
                    self.bodies.update(
                        &own.map,
                        lanes,
                        |body| &mut body.solver().dirty,
                        #[inline(always)]
                        |[a, b]| (*a, *b) = (a.replace(lanes, excess), b.replace(lanes, excess)),
                    );
                    let [constant, linear, square] = work.kinetic;
                    contact.work =
                        contact.work.replace(lanes, constant + (linear + square * kept) * kept);
                }
            }
            for (own, model) in self.mechanisms.iter_mut().zip(&self.model.mechanisms) {
                let Some(map) = own.links.first() else { continue };
                let excess = map.of_islands(&shares, |share| share).keep(own.active);
                for member in &model.members[..model.free] {
                    self.bodies[member.body].solver().dirty = excess;
                }
                for rows in &mut own.rows {
                    for (kept, inelastic) in rows.kept.iter_mut().zip(rows.inelastic) {
                        *kept = kept.replace(excess.gt(0.0), *kept + (inelastic - *kept) * excess);
                    }
                }
            }
            for body in self.bodies.iter_mut().filter(|body| body.free) {
                let Deltas { inelastic, motion, solver, .. } = &mut body.deltas;
                for own in [motion, &mut solver.change] {
                    *own = own
                        .replace(solver.dirty.gt(0.0), *own + (*inelastic - *own) * solver.dirty);
                }
            }
        });
    }
}
