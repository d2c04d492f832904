//! A solve: sweeps, and then Newton's method where they fall short.
//!
//! The contacts of a large world come in *shares* of whole islands. Each share is swept on a core of its
//! own, on a copy of the velocities. No island depends on another, so the shares change no bit.

use super::super::constraint::Contact;
use super::super::cores::in_parallel;
use super::Solver;
use super::island::Island;
use super::sweeps::{FIRST_SWEEP, Goal, Sweeps};
use super::tree::Trees;
use super::velocities::{Copies, Velocities};
use crate::engine::cpu::lanes::{Lanes, kernel};

/// A share's own memory.
pub struct Share<L: Lanes> {
    pub trees: Trees<L>,
    pub copies: Copies<L>,
}

impl<L: Lanes> Solver<'_, L> {
    /// Solves the chosen islands from every free body on.
    #[inline(always)]
    pub fn solve_velocities(&mut self) {
        let first = self.parameters.step.splat(FIRST_SWEEP);
        for body in self.bodies.iter_mut().filter(|body| body.free) {
            body.solver().dirty = first;
        }
        self.solve(Goal::Velocities);
    }

    /// Solves the chosen islands from their dirty bodies on.
    #[inline(never)]
    pub(super) fn solve(&mut self, goal: Goal) {
        let zero = self.parameters.step.zero();
        kernel!(zero, {
            let direct = self.parameters.rigid() & zero.mask(self.model.direct);
            for island in &mut self.work.islands {
                (island.running, island.hopeful) = (island.chosen, direct);
                island.tolerance = island.tolerance.keep(!island.chosen);
            }
            if self.copies_velocities() {
                self.sweep_shares(goal, zero);
            } else {
                let Self { bodies, contacts, mechanisms, model, work, .. } = self;
                let (velocities, islands) = (Velocities::InPlace(bodies), &mut work.islands[..]);
                let trees = &mut work.trees;
                Sweeps { velocities, contacts, mechanisms, islands, trees, model }.run(goal, zero);
            }
            let unsure =
                self.any_island(|island| island.chosen & direct & (island.running | island.coarse));
            if unsure && self.model.has_newton() {
                self.solve_loops(goal);
            }
        });
    }

    #[inline(always)]
    fn copies_velocities(&self) -> bool {
        !self.shares.is_empty() && !self.has_joints()
    }

    /// For a pass after a solve, which only reads the velocities.
    #[inline(always)]
    pub(super) fn solved(&mut self) -> (Velocities<'_, L>, &mut [Contact<L>], &mut [Island<L>]) {
        let velocities = if self.copies_velocities() {
            Velocities::Copied(self.bodies, &mut self.work.shares[0].copies)
        } else {
            Velocities::InPlace(self.bodies)
        };
        (velocities, self.contacts, &mut self.work.islands)
    }

    /// Brings what that pass reads up to date, once the bodies have been changed outside the sweeps.
    #[inline(always)]
    pub(super) fn copy_velocities(&mut self) {
        if self.copies_velocities() {
            self.work.shares[0].copies.read(self.bodies, self.worlds);
        }
    }

    #[inline(never)]
    fn sweep_shares(&mut self, goal: Goal, zero: L) {
        let Self { bodies, contacts, model, work, shares: sizes, .. } = self;
        let blank = || Share { trees: Trees::new(), copies: Copies::new(&bodies[0]) };
        work.shares.resize_with(sizes.len().max(work.shares.len()), blank);
        let Some((first, others)) = work.shares[..sizes.len()].split_first_mut() else { return };
        first.copies.read(bodies, self.worlds);
        others.iter_mut().for_each(|own| own.copies.all.clone_from(&first.copies.all));

        let (mut rest, mut islands, mut lowest) = (&mut **contacts, &mut work.islands[..], 0);
        let parts = (work.shares.iter_mut().zip(*sizes).zip(&work.island_ends)).map(
            |((Share { trees, copies }, &size), &end)| {
                let contacts = rest.split_off_mut(..size).expect("the shares hold all contacts");
                let islands = islands.split_off_mut(..end - lowest).expect("and all islands");
                let (velocities, mechanisms) = (Velocities::Copied(bodies, copies), &mut [][..]);
                let sweeps = Sweeps { velocities, contacts, mechanisms, islands, trees, model };
                (sweeps, std::mem::replace(&mut lowest, end) as i32)
            },
        );
        in_parallel(parts, &|(mut sweeps, lowest): (Sweeps<'_, L>, i32)| {
            sweeps.renumber(-lowest);
            sweeps.run(goal, zero);
            sweeps.renumber(lowest);
        });

        let (first, others) = work.shares.split_at_mut(1);
        let mut rest = contacts[sizes[0]..].iter();
        for (share, &size) in others.iter().zip(&sizes[1..]) {
            for contact in rest.by_ref().take(size) {
                first[0].copies.all.take(&contact.constraint.map, &share.copies.all);
            }
        }
        first[0].copies.write(bodies);
    }
}

impl<L: Lanes> Sweeps<'_, L> {
    /// A share's list of islands starts with its own first one.
    fn renumber(&mut self, by: i32) {
        if by != 0 {
            self.contacts.iter_mut().for_each(|own| own.constraint.map.renumber(by));
        }
    }
}
