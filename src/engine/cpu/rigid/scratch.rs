//! What worlds need only during a step, which is most of their memory. A batch holds one for each
//! thread, so that it stays in the processor's cache.

use super::body::Pose;
use super::collision::{BroadPhase, MeshContacts};
use super::constraint::Contact;
use super::detect::Collisions;
use super::reused::{Reused, held};
use super::simd::Schedule;
use super::solver::Workspace;
use crate::engine::cpu::lanes::Lanes;

pub struct Scratch<L: Lanes> {
    /// How many cores the worlds at hand may use.
    pub cores: usize,
    /// The pose of each collider, if any body has parts.
    pub placed: Vec<Pose<L>>,
    pub broad_phase: BroadPhase<L>,
    pub meshes: MeshContacts,
    /// It serves the contact-major layout.
    pub schedule: Schedule,
    pub collisions: Collisions<L>,
    pub contacts: Reused<Contact<L>>,
    pub solver: Workspace<L>,
}

impl<L: Lanes> Scratch<L> {
    pub fn new() -> Self {
        Self {
            cores: 1,
            placed: Vec::new(),
            broad_phase: BroadPhase::new(),
            meshes: MeshContacts::default(),
            schedule: Schedule::default(),
            collisions: Collisions::new(),
            contacts: Reused::default(),
            solver: Workspace::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let collision = self.broad_phase.bytes() + self.schedule.bytes() + self.collisions.bytes();
        collision
            + self.meshes.bytes()
            + held(&self.placed)
            + self.contacts.bytes()
            + self.solver.bytes()
    }
}
