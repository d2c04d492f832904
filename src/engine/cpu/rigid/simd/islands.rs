//! Islands: the groups of free bodies that contacts or joints join. What a solve decides, it decides for each
//! island, so a body is never affected by one that it does not touch.
//!
//! Each world numbers its own islands from 0. A list with an item for each number is world-major.

use super::super::reused::held;
use super::lane_map::{IslandNumbers, LaneMap};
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
                return self.unite(contacts, contact, bodies);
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

    /// The same, for maps that may hold an earlier step's islands.
    #[inline(always)]
    pub fn unite<C>(
        &mut self,
        contacts: &mut [C],
        contact: impl Fn(&mut C) -> (&mut LaneMap, u32),
        bodies: usize,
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
                let [a, b] = ends.map(|body| self.root(world * bodies + body));
                self.parents[a.max(b)] = a.min(b) as u32;
            }
        }
        let mut counts = [0; WIDEST];
        for (map, lanes) in contacts.iter_mut().map(&contact) {
            let (mut numbers, mut least, mut most) = ([0; WIDEST], u32::MAX, 0);
            for (lane, world, ends) in map.members(lanes & chosen) {
                let root = self.root(world * bodies + ends[usize::from(map.free[1])]);
                if self.numbers[root] == UNNUMBERED {
                    self.numbers[root] = counts[world];
                    counts[world] += 1;
                }
                numbers[lane] = self.numbers[root];
                (least, most) = (least.min(numbers[lane]), most.max(numbers[lane]));
            }
            map.islands = if least == most {
                IslandNumbers::Same(most)
            } else {
                IslandNumbers::Each(numbers)
            };
        }
        counts.into_iter().max().unwrap_or(0) as usize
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

/// A contact's way to its islands. `field` picks what is meant of an item of the list.
impl LaneMap {
    /// The number of a lane's island.
    #[inline(always)]
    pub fn island(&self, lane: usize) -> usize {
        match &self.islands {
            IslandNumbers::Same(number) => *number as usize,
            IslandNumbers::Each(numbers) => numbers[lane % WIDEST] as usize,
        }
    }

    /// For each of these lanes, its island's value.
    #[inline(always)]
    pub fn of_islands<T, L: Lanes>(
        &self,
        list: &[T],
        field: impl Fn(&T) -> &L,
        lanes: L::Mask,
    ) -> L {
        if let IslandNumbers::Same(number) = self.islands {
            return self.number_of_worlds(*field(&list[number as usize]));
        }
        let mut value = *field(&list[0]);
        for (lane, world, _) in self.members(lanes.bits()) {
            value.copy_lane(lane, field(&list[self.island(lane)]), world);
        }
        value
    }

    /// Those of the lanes whose island is in the mask.
    #[inline(always)]
    pub fn in_islands<T, M: Mask>(&self, list: &[T], field: impl Fn(&T) -> M, lanes: M) -> M {
        if let IslandNumbers::Same(number) = self.islands {
            return self.lanes_of(field(&list[number as usize])) & lanes;
        }
        let mut bits = 0;
        for (lane, world, _) in self.members(lanes.bits()) {
            bits |= (field(&list[self.island(lane)]).bits() >> world & 1) << lane;
        }
        lanes.with_bits(bits)
    }

    /// Adds the islands of these lanes to the mask.
    #[inline(always)]
    pub fn flag_islands<T, M: Mask>(
        &self,
        list: &mut [T],
        field: impl Fn(&mut T) -> &mut M,
        lanes: M,
    ) {
        if let IslandNumbers::Same(number) = self.islands {
            let flags = field(&mut list[number as usize]);
            return *flags = *flags | self.worlds_of(lanes);
        }
        for (lane, world, _) in self.members(lanes.bits()) {
            let flags = field(&mut list[self.island(lane)]);
            *flags = *flags | lanes.with_bits(1 << world);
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
        if let IslandNumbers::Same(number) = self.islands {
            return self.raise(field(&mut list[number as usize]), value, lanes);
        }
        for (lane, world, _) in self.members(lanes.bits()) {
            field(&mut list[self.island(lane)]).raise_lane(world, &value, lane);
        }
    }
}
