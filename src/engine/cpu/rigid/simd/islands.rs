//! Islands: the groups of free bodies that contacts or joints join. What a solve decides, it decides for each
//! island, so a body is never affected by one that it does not touch.
//!
//! Each world numbers its own islands from 0. A list with an item for each number is world-major.

use super::super::reused::held;
use super::lane_map::{IslandNumbers, LaneMap};
use super::set_bits;
use crate::engine::cpu::lanes::{Lanes, Mask, WIDEST};

/// A union-find forest over the bodies of all worlds.
#[derive(Default)]
pub struct IslandFinder {
    parents: Vec<u32>,
    /// Of each root's island, or `UNNUMBERED`.
    numbers: Vec<u32>,
}

const UNNUMBERED: u32 = u32::MAX;

impl IslandFinder {
    /// Writes the islands into the contacts' maps, and gives the most that any world has. `contact`
    /// gives a map, and a bit for each lane in use.
    #[inline(always)]
    pub fn find<C>(
        &mut self,
        contacts: &mut [C],
        contact: impl Fn(&mut C) -> (&mut LaneMap, u32) + Copy,
        bodies: usize,
    ) -> usize {
        // A new map has island 0, which is right if each contact joins on to the ones before it.
        let (mut joined, mut all_lanes) = (0u64, 0);
        for own in contacts.iter_mut() {
            let (map, lanes) = contact(own);
            let ends = map.free_bodies();
            if ends == 0 || (joined != 0 && (joined & ends == 0 || lanes != all_lanes)) {
                return self.unite(contacts, contact, bodies, 0);
            }
            (joined, all_lanes) = (joined | ends, lanes);
        }
        usize::from(joined != 0)
    }

    /// The same for groups of maps that share no body, and are alike in all worlds.
    #[inline(always)]
    pub fn number_apart<'a>(groups: impl Iterator<Item = &'a mut [LaneMap]>) -> usize {
        let mut count = 0;
        for maps in groups {
            maps.iter_mut().for_each(|map| map.islands = IslandNumbers::Same(count));
            count += 1;
        }
        count as usize
    }

    /// The same, for maps that may hold an earlier step's islands. The numbers start at `lowest`, and
    /// it gives the one after the last.
    #[inline(always)]
    pub fn unite<C>(
        &mut self,
        contacts: &mut [C],
        contact: impl Fn(&mut C) -> (&mut LaneMap, u32),
        bodies: usize,
        lowest: usize,
    ) -> usize {
        // Where all worlds have the same contacts, one of them stands for all.
        let first = contacts.first_mut().map_or(0, |first| contact(first).1);
        let alike =
            contacts.iter_mut().map(&contact).all(|own| own.0.is_world_major() && own.1 == first);
        let chosen = if alike { first & first.wrapping_neg() } else { u32::MAX };
        self.parents.resize(bodies * WIDEST, 0);
        self.numbers.resize(bodies * WIDEST, 0);
        for (map, lanes) in contacts.iter_mut().map(&contact) {
            for (_, world, ends) in map.members(lanes & chosen) {
                for slot in ends.map(|body| world * bodies + body) {
                    (self.parents[slot], self.numbers[slot]) = (slot as u32, UNNUMBERED);
                }
            }
        }
        for (map, lanes) in contacts.iter_mut().map(&contact).filter(|own| own.0.free == [true; 2])
        {
            for (_, world, ends) in map.members(lanes & chosen) {
                self.join(ends.map(|body| world * bodies + body));
            }
        }
        let mut counts = [lowest as u32; WIDEST];
        for (map, lanes) in contacts.iter_mut().map(&contact) {
            let (mut slots, mut least, mut most) = ([0; WIDEST], u32::MAX, 0);
            for (lane, world, ends) in map.members(lanes & chosen) {
                let root = self.root(world * bodies + ends[usize::from(map.free[1])]);
                if self.numbers[root] == UNNUMBERED {
                    self.numbers[root] = counts[world];
                    counts[world] += 1;
                }
                slots[lane] = self.numbers[root] * WIDEST as u32 + world as u32;
                (least, most) = (least.min(slots[lane]), most.max(slots[lane]));
            }
            let [first, last] = [least, most].map(|slot| slot / WIDEST as u32);
            map.islands = match map.is_world_major() {
                true if first >= last => IslandNumbers::Same(last),
                false if least == most => IslandNumbers::One(most),
                _ => IslandNumbers::Each(slots.map(|slot| slot.max(least))),
            };
        }
        counts.into_iter().max().unwrap_or(0) as usize
    }

    /// For each of these pairs of bodies of any world, one that stands for all that they are joined to.
    pub(super) fn roots(
        &mut self,
        links: impl Iterator<Item = [usize; 2]> + Clone,
        bodies: usize,
    ) -> Vec<usize> {
        self.parents.clear();
        self.parents.extend(0..(bodies * WIDEST) as u32);
        links.clone().for_each(|ends| self.join(ends));
        links.map(|[slot, _]| self.root(slot)).collect()
    }

    #[inline(always)]
    fn join(&mut self, [a, b]: [usize; 2]) {
        let [a, b] = [self.root(a), self.root(b)];
        self.parents[a.max(b)] = a.min(b) as u32;
    }

    #[inline(always)]
    fn root(&mut self, mut slot: usize) -> usize {
        while self.parents[slot] as usize != slot {
            self.parents[slot] = self.parents[self.parents[slot] as usize];
            slot = self.parents[slot] as usize;
        }
        slot
    }

    pub fn bytes(&self) -> usize {
        held(&self.parents) + held(&self.numbers)
    }
}

/// An island's number, and its world.
#[inline(always)]
fn place_of(slot: u32) -> (usize, usize) {
    (slot as usize / WIDEST, slot as usize % WIDEST)
}

/// A contact's way to its islands. `field` picks what is meant of an item of the list.
///
/// The loops run over all lanes, which is quicker than a branch that cannot be foreseen.
impl LaneMap {
    /// The number of a lane's island.
    #[inline(always)]
    pub fn island(&self, lane: usize) -> usize {
        match &self.islands {
            IslandNumbers::Same(number) => *number as usize,
            IslandNumbers::One(slot) => place_of(*slot).0,
            IslandNumbers::Each(slots) => place_of(slots[lane % WIDEST]).0,
        }
    }

    /// Adds to the numbers of its islands.
    pub fn renumber(&mut self, by: i32) {
        let shift = |slot: &mut u32| *slot = slot.wrapping_add_signed(by * WIDEST as i32);
        match &mut self.islands {
            IslandNumbers::Same(number) => *number = number.wrapping_add_signed(by),
            IslandNumbers::One(slot) => shift(slot),
            IslandNumbers::Each(slots) => slots.iter_mut().for_each(shift),
        }
    }

    /// For each lane, its island's value.
    #[inline(always)]
    pub fn of_islands<T, L: Lanes>(&self, list: &[T], field: impl Fn(&T) -> &L) -> L {
        let mut value = *field(&list[self.island(0)]);
        match &self.islands {
            IslandNumbers::Same(_) => {}
            IslandNumbers::One(slot) => value = value.splat(value.lane(place_of(*slot).1)),
            IslandNumbers::Each(slots) => {
                for (lane, &slot) in slots[..L::WIDTH].iter().enumerate() {
                    let (number, world) = place_of(slot);
                    value.copy_lane(lane, field(&list[number]), world);
                }
            }
        }
        value
    }

    /// Those of the lanes whose island is in the mask.
    #[inline(always)]
    pub fn in_islands<T, M: Mask>(&self, list: &[T], field: impl Fn(&T) -> M, lanes: M) -> M {
        let mut bits = 0;
        match &self.islands {
            IslandNumbers::Same(number) => return field(&list[*number as usize]) & lanes,
            IslandNumbers::One(slot) => {
                let (number, world) = place_of(*slot);
                bits = (field(&list[number]).bits() >> world & 1).wrapping_neg();
            }
            IslandNumbers::Each(slots) => {
                for (lane, &slot) in slots[..M::WIDTH].iter().enumerate() {
                    let (number, world) = place_of(slot);
                    bits |= (field(&list[number]).bits() >> world & 1) << lane;
                }
            }
        }
        lanes.with_bits(bits & lanes.bits())
    }

    /// Adds the islands of these lanes to the mask.
    #[inline(always)]
    pub fn flag_islands<T, M: Mask>(
        &self,
        list: &mut [T],
        field: impl Fn(&mut T) -> &mut M,
        lanes: M,
    ) {
        match &self.islands {
            IslandNumbers::Same(number) => {
                let flags = field(&mut list[*number as usize]);
                *flags = *flags | lanes;
            }
            IslandNumbers::One(slot) => {
                let (number, world) = place_of(*slot);
                let flags = field(&mut list[number]);
                *flags = *flags | lanes.with_bits(u32::from(lanes.any()) << world);
            }
            IslandNumbers::Each(slots) => {
                for lane in set_bits(lanes.bits()) {
                    let (number, world) = place_of(slots[lane % WIDEST]);
                    let flags = field(&mut list[number]);
                    *flags = *flags | lanes.with_bits(1 << world);
                }
            }
        }
    }

    /// Raises each island's number to the `value` of any of these lanes. Neither is negative.
    #[inline(always)]
    pub fn raise_islands<T, L: Lanes>(
        &self,
        list: &mut [T],
        field: impl Fn(&mut T) -> &mut L,
        value: L,
        lanes: L::Mask,
    ) {
        let value = value.keep(lanes);
        match &self.islands {
            IslandNumbers::Same(number) => {
                let most = field(&mut list[*number as usize]);
                *most = most.max(value);
            }
            _ if !lanes.any() => {}
            IslandNumbers::One(slot) => {
                let (number, world) = place_of(*slot);
                let most = field(&mut list[number]);
                for lane in 0..L::WIDTH {
                    most.raise_lane(world, &value, lane);
                }
            }
            IslandNumbers::Each(slots) => {
                for (lane, &slot) in slots[..L::WIDTH].iter().enumerate() {
                    let (number, world) = place_of(slot);
                    field(&mut list[number]).raise_lane(world, &value, lane);
                }
            }
        }
    }
}
