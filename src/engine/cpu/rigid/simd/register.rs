//! Gathers what a contact-major register starts from: shapes, materials, the cache and manifolds.

use super::lane_map::{Kind, Lane, LaneMap, Table};
use super::schedule::{Entry, Members, Place};
use crate::engine::cpu::lanes::{ByLane, Mask};
use crate::engine::rigid::Model;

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
    #[inline(never)]
    pub fn collider_map(&self) -> LaneMap {
        let mut table = Table::default();
        for &entry in &self.members.entries[..self.members.table.count.into()] {
            let Entry { lane, colliders, .. } = self.entries[entry as usize];
            table.push(Lane { bodies: colliders, ..lane });
        }
        LaneMap::new(self.members.free, Kind::ContactMajor(table))
    }

    /// Each of these lanes, with its world, its colliders A and B, and its contact's number.
    #[inline(always)]
    pub fn members(&self, lanes: u32) -> impl Iterator<Item = (usize, usize, [usize; 2], u8)> {
        self.members.table.among(lanes).map(|(index, lane)| {
            let Entry { colliders, number, .. } =
                self.entries[self.members.entries[index] as usize];
            (index, lane.world.into(), colliders.map(usize::from), number)
        })
    }

    /// The lanes in use.
    #[inline(always)]
    pub fn lanes<M: Mask>(&self, like: M) -> M {
        like.with_bits(self.members.table.bits())
    }

    /// A's and B's item of a world-major list with one for each collider, in these lanes.
    #[inline(never)]
    pub fn of_colliders<T: ByLane + Copy>(&self, list: &[T], lanes: impl Mask) -> [T; 2] {
        [0, 1].map(|end| {
            let mut into = list[0];
            for (index, lane) in self.members.table.among(lanes.bits()) {
                let collider = self.entries[self.members.entries[index] as usize].colliders[end];
                into.copy_lane(index, &list[usize::from(collider)], lane.world.into());
            }
            into
        })
    }

    /// Its item of a world-major list with one for each pair of materials.
    #[inline(never)]
    pub fn of_surfaces<T: ByLane + Copy>(&self, list: &[T], model: &Model) -> T {
        let item = |entry: &Entry| &list[model.surface_index(entry.colliders.map(usize::from))];
        self.gather(list[0], |entry| Some((item(entry), entry.lane.world)))
    }

    /// A `record` of the contact cache. Lanes that had no contact keep the `blank`.
    #[inline(never)]
    pub fn of_cache<T, R: ByLane>(&self, cache: &[T], record: impl Fn(&T) -> &R, blank: R) -> R {
        let item = |place: Place| (record(&cache[place.index as usize]), place.lane);
        self.gather(blank, |entry| entry.cached.map(item))
    }

    /// Its item of a list with one for each register of the narrow phase.
    #[inline(never)]
    pub fn of_collisions<T: ByLane + Copy>(&self, list: &[T]) -> T {
        let item = |place: Place| (&list[place.index as usize], place.lane);
        self.gather(list[0], |entry| Some(item(entry.collision)))
    }

    #[inline(always)]
    fn gather<'s, T: ByLane + 's>(
        &self,
        mut into: T,
        source: impl Fn(&Entry) -> Option<(&'s T, u8)>,
    ) -> T {
        let Members { table, entries, .. } = self.members;
        for (lane, &entry) in entries[..table.count.into()].iter().enumerate() {
            if let Some((item, from)) = source(&self.entries[entry as usize]) {
                into.copy_lane(lane, item, from.into());
            }
        }
        into
    }
}
