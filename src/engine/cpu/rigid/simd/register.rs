//! Gathers what a contact-major register starts from: the cache and manifolds.

use super::lane_map::{Kind, LaneMap};
use super::schedule::{Entry, Members, Place};
use crate::engine::cpu::lanes::{ByLane, Mask, WIDEST};

/// A contact-major register that is about to be worked on.
pub struct Register<'a> {
    pub(super) members: &'a Members,
    pub(super) entries: &'a [Entry],
}

impl Register<'_> {
    #[inline(always)]
    pub fn lane_map(&self) -> LaneMap {
        let Members { table, free, .. } = *self.members;
        LaneMap::new(free, Kind::ContactMajor(table))
    }

    /// The same, with the colliders in place of their bodies.
    #[inline(always)]
    pub fn collider_map(&self) -> LaneMap {
        let mut table = self.members.table;
        for (lane, entry) in self.entries() {
            table.lanes[lane % WIDEST].bodies = entry.colliders;
        }
        LaneMap::new(self.members.free, Kind::ContactMajor(table))
    }

    /// Each lane in use, with its world, its colliders A and B, and its contact's number.
    #[inline(always)]
    pub fn members(&self) -> impl Iterator<Item = (usize, usize, [usize; 2], u8)> {
        self.entries().map(|(index, Entry { lane, colliders, number, .. })| {
            (index, lane.world.into(), colliders.map(usize::from), *number)
        })
    }

    /// The lanes in use.
    #[inline(always)]
    pub fn lanes<M: Mask>(&self, like: M) -> M {
        like.with_bits(self.members.table.bits())
    }

    /// The colliders A and B of its first lane. Those of the others are of the same types.
    #[inline(always)]
    pub fn first_colliders(&self) -> [usize; 2] {
        self.entries[self.members.entries[0] as usize].colliders.map(usize::from)
    }

    /// Sets the lanes that had a contact from a `record` of the contact cache.
    #[inline(always)]
    pub fn recall<T, R: ByLane>(&self, cache: &[T], record: impl Fn(&T) -> &R, into: &mut R) {
        for (lane, entry) in self.entries() {
            if let Some(Place { index, lane: from }) = entry.cached {
                into.copy_lane(lane, record(&cache[index as usize]), from.into());
            }
        }
    }

    /// Sets its lanes from a list with an item for each register of the narrow phase.
    #[inline(always)]
    pub fn take_collisions<T: ByLane>(&self, list: &[T], into: &mut T) {
        for (lane, entry) in self.entries() {
            let Place { index, lane: from } = entry.collision;
            into.copy_lane(lane, &list[index as usize], from.into());
        }
    }

    #[inline(always)]
    fn entries(&self) -> impl Iterator<Item = (usize, &Entry)> {
        let Members { table, entries, .. } = self.members;
        entries[..table.count.into()].iter().map(|&entry| &self.entries[entry as usize]).enumerate()
    }
}
