//! Shares contact-major contacts out among registers.
//!
//! That happens twice in a step. The narrow phase only reads bodies, so any pairs of one kind may
//! share a register. The solver's contacts affect each other through the free bodies that they
//! share. So its registers are in an order in which each body meets its own contacts in pair order,
//! which gives the same bits as solving each world's contacts one by one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::super::cores::FEWEST_REGISTERS;
use super::super::reused::held;
use super::islands::IslandFinder;
use super::lane_map::{Lane, Table};
use super::layout::Pair;
use super::register::Register;
use super::set_bits;
use crate::engine::cpu::lanes::{Mask, WIDEST};
use crate::engine::rigid::Model;

/// A lane of an item in a list.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub index: u32,
    pub lane: u8,
}

/// One pair of colliders in one world.
#[derive(Clone, Copy)]
pub struct Entry {
    pub(super) lane: Lane,
    /// A and B.
    pub(super) colliders: [u16; 2],
    /// As in [`Pair`].
    pub(super) number: u8,
    pub(super) free: [bool; 2],
    /// The narrow phase branches on its two shape types and on `free`, and the solver on B's type and `free`.
    /// These are those, as numbers. Only entries of one kind share a register.
    pub(super) kinds: [u8; 2],
    /// In the contact cache, from the last step.
    pub(super) cached: Option<Place>,
    /// Among the results of the narrow phase.
    pub(super) collision: Place,
    /// Among the contacts, and so in the next step's cache.
    pub(super) place: Place,
}

impl Entry {
    #[inline(always)]
    pub(super) fn new(pair: &Pair, world: usize, model: &Model) -> Self {
        let [a, b] = model.ordered(pair.key.1, pair.key.0);
        let [(of_a, a_is_free), (of_b, b_is_free)] = [model.rank(a), model.rank(b)];
        let for_solver = of_b as u8 * 4 + u8::from(a_is_free) * 2 + u8::from(b_is_free);
        let bodies = [model.colliders[a].body as u16, model.colliders[b].body as u16];
        Self {
            lane: Lane { world: world as u8, bodies },
            colliders: [a as u16, b as u16],
            number: pair.number,
            free: [a_is_free, b_is_free],
            kinds: [for_solver + of_a as u8 * 32, for_solver],
            cached: None,
            collision: Place::default(),
            place: Place::default(),
        }
    }

    pub(super) fn order(&self) -> ((usize, usize), u8) {
        let [a, b] = self.colliders.map(usize::from);
        ((a.max(b), a.min(b)), self.number)
    }

    /// Where its two bodies are in a list with an item for each body of each world.
    fn slots(&self, model: &Model) -> [usize; 2] {
        let world = usize::from(self.lane.world) * model.bodies.len();
        self.lane.bodies.map(|body| world + usize::from(body))
    }
}

/// The entries of one register.
pub(super) struct Members {
    pub table: Table,
    /// Each lane's index in the list of entries.
    pub entries: [u32; WIDEST],
    pub free: [bool; 2],
}

#[derive(Default)]
pub struct Schedule {
    /// The entries that passed the broad phase.
    near: Vec<Entry>,
    registers: Vec<Members>,
    /// For each kind, the registers that have a lane left, ascending.
    open: Vec<Vec<u32>>,
    /// For each body of each world, the earliest level or register for its next contact.
    earliest: Vec<u32>,
    /// Each entry's share and level in the high half, and its index in the low.
    order: Vec<u64>,
    finder: IslandFinder,
    /// How many of the solver's registers each share has. No island has contacts in two shares.
    pub shares: Vec<usize>,
}

impl Schedule {
    /// Shares out the `near` pairs. `last` are the last step's contacts.
    pub fn place_for_narrow_phase(
        &mut self,
        near: &[Pair],
        mut last: &[Entry],
        model: &Model,
        width: usize,
    ) {
        let mut entries = std::mem::take(&mut self.near);
        entries.clear();
        self.clear();
        for pair in near {
            last = &last[last.iter().take_while(|old| old.order() < pair.order()).count()..];
            let same = &last[..last.iter().take_while(|old| old.order() == pair.order()).count()];
            let mut entry = Entry::new(pair, 0, model);
            for world in set_bits(pair.worlds) {
                entry.lane.world = world as u8;
                let old = same.iter().find(|old| old.lane.world == entry.lane.world);
                entry.cached = old.map(|old| old.place);
                entry.collision =
                    self.insert(&entry, entry.kinds[0], entries.len() as u32, 0, width);
                entries.push(entry);
            }
        }
        self.near = entries;
    }

    /// A register of the narrow phase.
    #[inline(always)]
    pub fn for_narrow_phase(&self, index: usize) -> Register<'_> {
        self.register(index, &self.near)
    }

    /// Lists the near entries that touch, up to each world's capacity. `touching` gives those lanes
    /// of a register of the narrow phase. Gives a bit for each world that had more.
    pub fn list_touching<M: Mask>(
        &self,
        contacts: &mut Vec<Entry>,
        touching: impl Fn(usize) -> M,
        model: &Model,
    ) -> u32 {
        let (mut counts, mut overflow) = ([0; WIDEST], 0);
        contacts.clear();
        for entry in &self.near {
            if touching(entry.collision.index as usize).lane(entry.collision.lane.into()) {
                let count = &mut counts[usize::from(entry.lane.world)];
                *count += 1;
                if *count > model.capacity {
                    overflow |= 1 << entry.lane.world;
                } else {
                    contacts.push(*entry);
                }
            }
        }
        overflow
    }

    /// Shares out `contacts`, which are in pair order, for so many `cores`.
    ///
    /// They are placed by their level, the longest chain of contacts that must come before them. In pair
    /// order, a late pair with the floor would open a register behind all others.
    pub fn place_for_solver(
        &mut self,
        contacts: &mut [Entry],
        model: &Model,
        width: usize,
        cores: usize,
    ) {
        let shares = cores.min(contacts.len() / (width * FEWEST_REGISTERS));
        let of_contacts = match shares > 1 && model.joints.is_empty() {
            true => self.share_islands(contacts, model, shares),
            false => Vec::new(),
        };
        self.order.clear();
        self.clear();
        self.earliest.resize(model.bodies.len() * width, 0);
        for (index, entry) in contacts.iter().enumerate() {
            let level = self.earliest_for(entry, model);
            self.take_turn(entry, level, model);
            let share = of_contacts.get(index).copied().unwrap_or(0);
            self.order.push(u64::from(share * contacts.len() as u32 + level) << 32 | index as u64);
        }
        self.order.sort_unstable();
        self.earliest.fill(0);
        let (mut share, mut placed) = (0, 0);
        for position in 0..contacts.len() {
            let index = self.order[position] as u32;
            if let Some(&next) = of_contacts.get(index as usize).filter(|&&own| own != share) {
                self.shares.push(self.len() - placed);
                self.open.iter_mut().for_each(Vec::clear);
                (share, placed) = (next, self.len());
            }
            let entry = &mut contacts[index as usize];
            entry.place =
                self.insert(entry, entry.kinds[1], index, self.earliest_for(entry, model), width);
            self.take_turn(entry, entry.place.index, model);
        }
        self.shares.push(self.len() - placed);
        debug_assert!(keeps_pair_order(contacts, model, width), "a body's contacts are reordered");
    }

    /// Each contact's share. The largest islands choose first, and take the share that has least.
    fn share_islands(&mut self, contacts: &[Entry], model: &Model, shares: usize) -> Vec<u32> {
        let links = contacts.iter().map(|entry| {
            let slots = entry.slots(model);
            [slots[usize::from(!entry.free[0])], slots[usize::from(entry.free[1])]]
        });
        let roots = self.finder.roots(links, model.bodies.len());
        let mut sizes = vec![0_usize; model.bodies.len() * WIDEST];
        roots.iter().for_each(|&root| sizes[root] += 1);
        let mut islands: Vec<_> = (0..sizes.len()).filter(|&root| sizes[root] > 0).collect();
        islands.sort_by_key(|&root| Reverse(sizes[root]));
        let mut totals: BinaryHeap<_> = (0..shares as u32).map(|own| Reverse((0, own))).collect();
        let mut chosen = vec![0; sizes.len()];
        for root in islands {
            let mut least = totals.peek_mut().expect("there are several shares");
            let Reverse((total, share)) = &mut *least;
            (chosen[root], *total) = (*share, *total + sizes[root]);
        }
        roots.into_iter().map(|root| chosen[root]).collect()
    }

    /// The number of registers.
    pub fn len(&self) -> usize {
        self.registers.len()
    }

    pub fn bytes(&self) -> usize {
        let lists = held(&self.near) + held(&self.registers) + held(&self.open);
        lists + held(&self.earliest) + held(&self.order) + self.finder.bytes()
    }

    /// One of those that `entries` have been placed in.
    #[inline(always)]
    pub fn register<'a>(&'a self, index: usize, entries: &'a [Entry]) -> Register<'a> {
        Register { members: &self.registers[index], entries }
    }

    pub fn clear(&mut self) {
        self.shares.clear();
        self.registers.clear();
        self.open.iter_mut().for_each(Vec::clear);
        self.earliest.clear();
    }

    fn earliest_for(&self, entry: &Entry, model: &Model) -> u32 {
        let [a, b] = entry.slots(model);
        self.earliest[a].max(self.earliest[b])
    }

    fn take_turn(&mut self, entry: &Entry, turn: u32, model: &Model) {
        for (slot, free) in entry.slots(model).into_iter().zip(entry.free) {
            self.earliest[slot] = (turn + 1) * u32::from(free);
        }
    }

    /// In the first register from `earliest` on that is of its kind and has a lane left.
    #[inline(always)]
    fn insert(
        &mut self,
        entry: &Entry,
        kind: u8,
        index: u32,
        earliest: u32,
        width: usize,
    ) -> Place {
        if self.open.len() <= kind.into() {
            self.open.resize_with(usize::from(kind) + 1, Vec::new);
        }
        let open = &mut self.open[usize::from(kind)];
        // A large world leaves many early registers open, and few late ones.
        let position = open.len() - open.iter().rev().take_while(|&&at| at >= earliest).count();
        if position == open.len() {
            open.push(self.registers.len() as u32);
            let (table, free) = (Table::default(), entry.free);
            self.registers.push(Members { table, entries: [0; WIDEST], free });
        }
        let members = &mut self.registers[open[position] as usize];
        let place = Place { index: open[position], lane: members.table.push(entry.lane) };
        members.entries[usize::from(place.lane)] = index;
        if usize::from(members.table.count) == width {
            open.remove(position);
        }
        place
    }
}

/// Whether each free body meets its contacts in pair order, and so at most once in a register.
fn keeps_pair_order(contacts: &[Entry], model: &Model, width: usize) -> bool {
    let mut latest = vec![None; model.bodies.len() * width];
    contacts.iter().all(|entry| {
        let mut ends = entry.slots(model).into_iter().zip(entry.free);
        let place = entry.place.index;
        ends.all(|(slot, free)| !free || latest[slot].replace(place) < Some(place))
    })
}
