//! What worlds need only during a step, which is most of their memory. A batch holds one for each
//! thread, so that it stays in the processor's cache.

use super::collision::{BroadPhase, Collision, Manifold};
use super::constraint::Contact;
use super::reused::{Reused, held};
use super::simd::Schedule;
use super::solver::Workspace;
use crate::engine::cpu::lanes::Lanes;

pub struct Scratch<L: Lanes> {
    pub broad_phase: BroadPhase<L>,
    /// These two serve the contact-major layout.
    pub schedule: Schedule,
    pub collisions: Vec<(Manifold<L>, Collision<L>)>,
    pub contacts: Reused<Contact<L>>,
    pub solver: Workspace<L>,
}

impl<L: Lanes> Scratch<L> {
    pub fn new() -> Self {
        Self {
            broad_phase: BroadPhase::new(),
            schedule: Schedule::default(),
            collisions: Vec::new(),
            contacts: Reused::default(),
            solver: Workspace::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let collision = self.broad_phase.bytes() + self.schedule.bytes() + held(&self.collisions);
        collision + self.contacts.bytes() + self.solver.bytes()
    }
}
