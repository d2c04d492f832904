//! Finds the contacts' impulses, and with them the change of each body's velocity.

mod arrival;
pub(super) mod elimination;
pub(super) mod energy;
mod footing;
mod gauge;
mod island;
mod lead;
mod mechanisms;
pub(super) mod mobility;
pub(super) mod newton;
mod position;
pub(super) mod restitution;
mod roots;
mod shares;
mod sweeps;
mod tree;
mod velocities;
mod warm_start;

use super::audit::Audit;
use super::body::Body;
use super::constraint::Contact;
use super::joint::Mechanism;
use super::parameters::Parameters;
use super::reused::held;
use super::simd::{IslandFinder, Layout, PerBody};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::rigid::Model;

/// The problem of one substep. Each stage is a method, in the file of its name.
pub struct Solver<'a, L: Lanes> {
    pub bodies: &'a mut PerBody<Body<L>>,
    pub contacts: &'a mut [Contact<L>],
    pub mechanisms: &'a mut [Mechanism<L>],
    pub layout: &'a Layout,
    /// The number of contacts in each share, if they are contact-major.
    pub shares: &'a [usize],
    pub worlds: usize,
    pub cores: usize,
    pub parameters: &'a Parameters<L>,
    pub model: &'a Model,
    pub audit: &'a mut Audit<L>,
    pub gauges: &'a mut [[L; 4]],
    pub work: &'a mut Workspace<L>,
}

/// The solver's memory, which holds nothing from one step to the next.
pub struct Workspace<L: Lanes> {
    finder: IslandFinder,
    islands: Vec<island::Island<L>>,
    trees: tree::Trees<L>,
    /// For each share, the number after that of its last island.
    island_ends: Vec<usize>,
    shares: Vec<shares::Share<L>>,
    /// One for each island that is solved at the same time.
    newton: Vec<newton::Problem>,
    /// One for each contact, in a step that has a bounce.
    bounces: Vec<energy::Work<L>>,
}

impl<L: Lanes> Solver<'_, L> {
    #[inline(always)]
    fn has_joints(&self) -> bool {
        !self.mechanisms.is_empty()
    }
}

impl<L: Lanes> Workspace<L> {
    pub fn new() -> Self {
        Self {
            finder: IslandFinder::default(),
            islands: Vec::new(),
            trees: tree::Trees::new(),
            island_ends: Vec::new(),
            shares: Vec::new(),
            newton: Vec::new(),
            bounces: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = held(&self.islands) + held(&self.bounces);
        let shares = self.shares.iter().map(|own| own.trees.bytes() + own.copies.all.bytes());
        let parts: usize = shares.chain(self.newton.iter().map(newton::Problem::bytes)).sum();
        lists + parts + self.finder.bytes() + self.trees.bytes()
    }
}
