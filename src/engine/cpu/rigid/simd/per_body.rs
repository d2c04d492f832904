//! Gathers a contact's two bodies into its lanes, and scatters what it changed.

use std::ops::{Deref, DerefMut};

use super::super::reused::held;
use super::lane_map::{Kind, LaneMap, Table};
use crate::engine::cpu::lanes::{ByLane, Mask, kernel};

/// A world-major list with an item for each body.
///
/// Its methods take a `record`, which picks the part of an item that a kernel needs. All of that
/// part is gathered, and nothing else can be seen. Lanes outside `lanes` hold arbitrary numbers.
pub struct PerBody<T> {
    items: Vec<T>,
    /// Bodies A and B of the contact-major contact at hand.
    gathered: Option<Box<[T; 2]>>,
}

impl<T: Copy> PerBody<T> {
    pub fn resize(&mut self, bodies: usize, blank: T) {
        self.items.resize(bodies, blank);
    }

    pub fn bytes(&self) -> usize {
        held(&self.items) + self.gathered.as_deref().map_or(0, size_of_val)
    }

    /// The records of A and B.
    #[inline(always)]
    pub fn read<R: ByLane>(
        &mut self,
        map: &LaneMap,
        lanes: impl Mask,
        record: impl Fn(&mut T) -> &mut R,
    ) -> [&R; 2] {
        let [a, b] = self.ends(map, lanes, &record);
        [record(a), record(b)]
    }

    /// Lets `change` alter the records of A and B in these lanes. What it writes to a fixed body may
    /// be lost.
    #[inline(always)]
    pub fn update<R: ByLane>(
        &mut self,
        map: &LaneMap,
        lanes: impl Mask,
        record: impl Fn(&mut T) -> &mut R,
        change: impl FnOnce([&mut R; 2]),
    ) {
        let [a, b] = self.ends(map, lanes, &record);
        change([record(a), record(b)]);
        self.put_back(map, lanes, &record);
    }

    /// Scatters these lanes of the records that [`Self::ends`] gave.
    #[inline(always)]
    pub fn put_back<R: ByLane>(
        &mut self,
        map: &LaneMap,
        lanes: impl Mask,
        record: &impl Fn(&mut T) -> &mut R,
    ) {
        if let Kind::ContactMajor(table) = &map.kind
            && lanes.any()
        {
            self.scatter(table, map.free, lanes, record);
        }
    }

    /// A and B, of which only the `record` may be used.
    #[inline(always)]
    pub fn ends<R: ByLane>(
        &mut self,
        map: &LaneMap,
        lanes: impl Mask,
        record: &impl Fn(&mut T) -> &mut R,
    ) -> [&mut T; 2] {
        match &map.kind {
            Kind::WorldMajor(bodies) => {
                self.items.get_disjoint_mut(*bodies).expect("a contact joins two different bodies")
            }
            Kind::ContactMajor(table) => self.gather(table, lanes, record).each_mut(),
        }
    }

    #[inline(never)]
    fn gather<R: ByLane>(
        &mut self,
        table: &Table,
        lanes: impl Mask,
        record: &impl Fn(&mut T) -> &mut R,
    ) -> &mut [T; 2] {
        let items = &mut self.items[..];
        let gathered = self.gathered.get_or_insert_with(|| boxed_pair(&items[0]));
        kernel!(
            lanes,
            for (index, lane) in table.among(lanes.bits()) {
                for (end, body) in gathered.iter_mut().zip(lane.bodies) {
                    let own = record(&mut items[usize::from(body)]);
                    record(end).copy_lane(index, own, lane.world.into());
                }
            }
        );
        gathered
    }

    #[inline(never)]
    fn scatter<R: ByLane>(
        &mut self,
        table: &Table,
        free: [bool; 2],
        lanes: impl Mask,
        record: &impl Fn(&mut T) -> &mut R,
    ) {
        let (items, Some(gathered)) = (&mut self.items[..], &mut self.gathered) else { return };
        for (index, lane) in table.among(lanes.bits()) {
            for end in (0..2).filter(|&end| free[end]) {
                let own = record(&mut items[usize::from(lane.bodies[end])]);
                own.copy_lane(lane.world.into(), record(&mut gathered[end]), index);
            }
        }
    }
}

/// Out of line, so that the kilobytes which it needs are not on the stack of every gather.
#[cold]
#[inline(never)]
fn boxed_pair<T: Copy>(item: &T) -> Box<[T; 2]> {
    Box::new([*item; 2])
}

impl<T> FromIterator<T> for PerBody<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), gathered: None }
    }
}

impl<T> Deref for PerBody<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for PerBody<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
