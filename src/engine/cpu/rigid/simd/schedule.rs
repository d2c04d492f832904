//! Shares contact-major contacts out among registers.
//!
//! That happens twice in a step. The narrow phase only reads bodies, so any pairs of one kind may
//! share a register. The solver's contacts affect each other through the free bodies that they
//! share. So its registers are in an order in which each body meets its own contacts in pair order,
//! which gives the same bits as solving each world's contacts one by one.

use super::super::reused::held;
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
    /// Its shape types and `free`, as one number. The kernels branch on those, so only entries of
    /// one kind share a register.
    pub(super) kind: u16,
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
        let ranks = [model.rank(a), model.rank(b)];
        let bodies = [model.colliders[a].body as u16, model.colliders[b].body as u16];
        Self {
            lane: Lane { world: world as u8, bodies },
            colliders: [a as u16, b as u16],
            number: pair.number,
            free: ranks.map(|(_, free)| free),
            kind: u16::from_le_bytes(ranks.map(|(shape, free)| shape as u8 * 2 + u8::from(free))),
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
    kind: u16,
}

#[derive(Default)]
pub struct Schedule {
    /// The entries that passed the broad phase.
    near: Vec<Entry>,
    registers: Vec<Members>,
    /// The registers that have a lane left, ascending.
    open: Vec<u32>,
    /// For each body of each world, the earliest level or register for its next contact.
    earliest: Vec<u32>,
    /// Each entry's level, and its index.
    order: Vec<(u32, u32)>,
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
                entry.collision = self.insert(&entry, entries.len() as u32, 0, width);
                entries.push(entry);
            }
        }
        self.near = entries;
    }

    /// The registers of the narrow phase.
    pub fn for_narrow_phase(&self) -> impl Iterator<Item = Register<'_>> {
        self.registers(&self.near)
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

    /// The registers of the solver, for `contacts` in pair order.
    pub fn for_solver<'a>(
        &'a mut self,
        contacts: &'a mut [Entry],
        model: &Model,
        width: usize,
    ) -> impl Iterator<Item = Register<'a>> + use<'a> {
        self.place_for_solver(contacts, model, width);
        debug_assert!(keeps_pair_order(contacts, model, width), "a body's contacts are reordered");
        self.registers(contacts)
    }

    /// Contacts are placed by their level, the longest chain of contacts that must come before
    /// them. In pair order, a late pair with the floor would open a register behind all others.
    pub(super) fn place_for_solver(&mut self, contacts: &mut [Entry], model: &Model, width: usize) {
        self.order.clear();
        self.clear();
        self.earliest.resize(model.bodies.len() * width, 0);
        for (index, entry) in contacts.iter().enumerate() {
            let level = self.earliest_for(entry, model);
            self.take_turn(entry, level, model);
            self.order.push((level, index as u32));
        }
        self.order
            .sort_unstable_by_key(|&(level, index)| u64::from(level) << 32 | u64::from(index));
        self.earliest.fill(0);
        for position in 0..contacts.len() {
            let index = self.order[position].1;
            let entry = &mut contacts[index as usize];
            entry.place = self.insert(entry, index, self.earliest_for(entry, model), width);
            self.take_turn(entry, entry.place.index, model);
        }
    }

    /// The number of registers.
    pub(super) fn len(&self) -> usize {
        self.registers.len()
    }

    pub fn bytes(&self) -> usize {
        let lists = held(&self.near) + held(&self.registers) + held(&self.open);
        lists + held(&self.earliest) + held(&self.order)
    }

    fn registers<'a>(&'a self, entries: &'a [Entry]) -> impl Iterator<Item = Register<'a>> {
        self.registers.iter().map(move |members| Register { members, entries })
    }

    fn clear(&mut self) {
        self.registers.clear();
        self.open.clear();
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
    fn insert(&mut self, entry: &Entry, index: u32, earliest: u32, width: usize) -> Place {
        let Entry { kind, free, .. } = *entry;
        // A large world leaves many early registers open, which are not to be searched one by one.
        let early = if earliest == 0 { 0 } else { self.open.partition_point(|&at| at < earliest) };
        let fits = |&open: &u32| self.registers[open as usize].kind == kind;
        let position = self.open[early..].iter().position(fits).map(|late| early + late);
        let position = position.unwrap_or_else(|| {
            self.open.push(self.registers.len() as u32);
            self.registers.push(Members {
                table: Table::default(),
                entries: [0; WIDEST],
                free,
                kind,
            });
            self.open.len() - 1
        });
        let members = &mut self.registers[self.open[position] as usize];
        let place = Place { index: self.open[position], lane: members.table.push(entry.lane) };
        members.entries[usize::from(place.lane)] = index;
        if usize::from(members.table.count) == width {
            self.open.remove(position);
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
