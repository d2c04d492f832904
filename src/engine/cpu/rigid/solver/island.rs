//! What the solves of a step know of an island.

use super::super::constraint::Contact;
use super::super::simd::IslandFinder;
use super::Solver;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};

/// The island with one number, in every world.
#[derive(Clone, Copy)]
pub struct Island<L: Lanes> {
    /// The solve at hand is for it, and its sweeps go on.
    pub chosen: L::Mask,
    pub running: L::Mask,
    /// The pass at hand is for it: a direct solve, or the search for contacts that break away.
    pub due: L::Mask,
    /// Each direct solve along trees so far has helped.
    pub hopeful: L::Mask,
    /// Some contact's load is so large against its bodies' masses that rounding may hide an error.
    pub coarse: L::Mask,
    pub bounced: L::Mask,
    /// The change of a contact's velocity that counted as none when the sweep began.
    pub least: L,
    /// The same so far: the largest rounding error of any contact.
    pub tolerance: L,
    /// The largest change in this sweep, and in the one before.
    pub change: L,
    pub last_change: L,
    /// The likely error of the last solve for velocities.
    pub error: L,
    /// Of its loaded contacts, for Newton's method: the fastest relative motion as the step began, the
    /// highest of their bodies' speeds, 1 over the least thickness, and the greatest `Constraint::length`.
    pub motion: L,
    pub speed: L,
    pub thinness: L,
    pub length: L,
    /// The greatest of two touching bodies. Sweeps are slower by about this factor.
    pub mass_ratio: L,
    /// Some contact began at rest and is left with an error, and some has an impulse from the last step.
    pub stirred: L::Mask,
    pub warm: L::Mask,
    /// Some contact has not been calm for long, so the errors of this step will pass.
    pub restless: L::Mask,
    /// Newton's method has solved it in this step.
    pub exact: L::Mask,
    /// It has a mechanism, and in the solve at hand a direct one has found that one holds a body in several places.
    pub jointed: L::Mask,
    pub grasps: L::Mask,
    /// It has left a gross error in the bounce, or in the correction that follows.
    pub failed: L::Mask,
    /// These two are set by `Solver::hold_until_impact`.
    pub arrival: L,
    pub unsteady: L::Mask,
}

impl<L: Lanes> Solver<'_, L> {
    /// Starts the step's islands.
    #[inline(always)]
    pub fn find_islands(&mut self) {
        let count = if self.has_joints() {
            self.number_with_mechanisms()
        } else if !self.shares.is_empty() {
            self.number_shares()
        } else {
            self.work.finder.find(
                self.contacts,
                #[inline(always)]
                |contact| (&mut contact.constraint.map, contact.constraint.active.bits()),
                self.bodies.len(),
            )
        };
        let zero = self.parameters.step.zero();
        let no = zero.mask(false);
        let island = Island {
            chosen: !no,
            running: no,
            due: no,
            hopeful: no,
            coarse: no,
            bounced: no,
            least: zero,
            tolerance: zero,
            change: zero,
            last_change: zero,
            error: zero,
            motion: zero,
            speed: zero,
            thinness: zero,
            length: zero,
            mass_ratio: zero.splat(1.0),
            stirred: no,
            warm: no,
            restless: no,
            exact: no,
            jointed: no,
            grasps: no,
            failed: no,
            arrival: zero,
            unsteady: no,
        };
        self.work.islands.clear();
        for _ in 0..count {
            self.work.islands.push(island);
        }
    }

    #[inline(never)]
    fn number_with_mechanisms(&mut self) -> usize {
        kernel!(self.parameters.step, {
            if self.contacts.is_empty() {
                let active = self.mechanisms.iter_mut().filter(|own| own.active.any());
                return IslandFinder::number_apart(active.map(|own| &mut own.links[..]));
            }
            let mut maps = Vec::with_capacity(self.bodies.len() + self.contacts.len());
            for own in self.mechanisms.iter_mut() {
                let lanes = own.active.bits();
                maps.extend(own.links.iter_mut().map(|map| (map, lanes)));
            }
            for Contact { constraint: own, .. } in self.contacts.iter_mut() {
                maps.push((&mut own.map, own.active.bits()));
            }
            self.work.finder.unite(&mut maps, |(map, lanes)| (map, *lanes), self.bodies.len(), 0)
        })
    }

    /// Each share's islands follow those of the one before, in every world.
    #[inline(never)]
    fn number_shares(&mut self) -> usize {
        kernel!(self.parameters.step, {
            let (mut first, mut count) = (0, 0);
            self.work.island_ends.clear();
            for &size in self.shares {
                count = self.work.finder.unite(
                    &mut self.contacts[first..first + size],
                    #[inline(always)]
                    |contact| (&mut contact.constraint.map, contact.constraint.active.bits()),
                    self.bodies.len(),
                    count,
                );
                self.work.island_ends.push(count);
                first += size;
            }
            count
        })
    }

    #[inline(always)]
    pub(super) fn any_island(&self, mask: impl Fn(&Island<L>) -> L::Mask) -> bool {
        any_island(&self.work.islands, mask)
    }
}

/// Whether the mask is set for any of them.
#[inline(always)]
pub fn any_island<L: Lanes>(islands: &[Island<L>], mask: impl Fn(&Island<L>) -> L::Mask) -> bool {
    for island in islands {
        if mask(island).any() {
            return true;
        }
    }
    false
}
