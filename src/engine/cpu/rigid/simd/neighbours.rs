//! The other contacts of a contact's colliders, lane by lane, in an order that no layout changes.

use super::super::reused::held;
use super::lane_map::LaneMap;
use super::set_bits;
use crate::engine::cpu::lanes::{ByLane, Mask, WIDEST};
use crate::engine::rigid::Model;

/// One end of a contact in one world.
#[derive(Clone, Copy, Default)]
struct Link {
    other: u32,
    register: u32,
    lane: u8,
    end: u8,
}

/// A register's lanes that will ask for the other contacts of A and of B, and those that may be
/// among the answers.
#[derive(Clone, Copy)]
pub struct Seeking {
    /// It has the colliders in place of their bodies.
    pub map: LaneMap,
    pub asking: [u32; 2],
    pub offering: [u32; 2],
}

#[derive(Default)]
pub struct Neighbours {
    worlds: usize,
    /// For each collider of each world: whether any asks for its links, and where they end.
    wanted: Vec<bool>,
    ends: Vec<u32>,
    links: Vec<Link>,
}

impl Neighbours {
    #[inline(never)]
    pub fn list<'a>(
        &mut self,
        colliders: usize,
        worlds: usize,
        registers: impl Iterator<Item = &'a Seeking> + Clone,
    ) {
        let Self { wanted, ends, links, .. } = self;
        self.worlds = worlds;
        wanted.clear();
        wanted.resize(colliders * worlds, false);
        ends.clear();
        ends.resize(colliders * worlds + 1, 0);
        for Seeking { map, asking, offering } in registers.clone() {
            for end in 0..2 {
                for (_, world, own) in map.members(asking[end]) {
                    wanted[own[end] * worlds + world] = true;
                }
                for (_, world, own) in map.members(offering[end]) {
                    ends[own[end] * worlds + world + 1] += 1;
                }
            }
        }
        // Each is now where its links begin, and comes to be where they end.
        for (slot, &wanted) in wanted.iter().enumerate() {
            ends[slot + 1] = ends[slot] + ends[slot + 1] * u32::from(wanted);
        }
        links.resize(ends[colliders * worlds] as usize, Link::default());
        for (register, Seeking { map, offering, .. }) in (0..).zip(registers) {
            for (end, &lanes) in offering.iter().enumerate() {
                for (lane, world, own) in map.members(lanes) {
                    let (slot, other) = (own[end] * worlds + world, own[1 - end] as u32);
                    if wanted[slot] {
                        let (lane, end) = (lane as u8, end as u8);
                        links[ends[slot] as usize] = Link { other, register, lane, end };
                        ends[slot] += 1;
                    }
                }
            }
        }
        // In either layout, the contacts with one mesh lie in the order of their numbers.
        let mut first = 0;
        for &end in &ends[..colliders * worlds] {
            links[first..end as usize].sort_by_key(|link| link.other);
            first = end as usize;
        }
    }

    #[inline(always)]
    fn links_of(&self, collider: usize, world: usize) -> &[Link] {
        let slot = collider * self.worlds + world;
        let first = if slot == 0 { 0 } else { self.ends[slot - 1] };
        &self.links[first as usize..self.ends[slot] as usize]
    }

    /// Calls `visit` with the next other contact of A (`end` 0) or B in each of these lanes, until none
    /// has one left. `items` gives one for each end of a register, and `visit` gets that collider's.
    /// It also gets the lanes in which the other contact is with the same body, as for a fixed collider all are.
    #[inline(always)]
    pub fn visit<'a, T: ByLane + Copy + 'a, M: Mask>(
        &self,
        map: &LaneMap,
        lanes: M,
        end: usize,
        (items, model): (impl Fn(usize) -> &'a [T; 2], &Model),
        mut visit: impl FnMut(&T, M, M),
    ) {
        let mut rest = [(&self.links[..0], 0); WIDEST];
        for (lane, world, ends) in map.members(lanes.bits()) {
            let mut links = self.links_of(ends[end], world);
            if !map.free[end] {
                let others = &model.bodies[model.colliders[ends[1 - end]].body].colliders;
                let before = |first| links.partition_point(|link| (link.other as usize) < first);
                links = &links[before(others.start)..before(others.end)];
            }
            rest[lane] = (links, ends[1 - end] as u32);
        }
        let (mut gathered, mut left) = (items(0)[0], lanes.bits());
        loop {
            let mut siblings = 0;
            for lane in set_bits(left) {
                let (links, own) = &mut rest[lane];
                let mut next = links.split_off_first();
                while next.is_some_and(|link| link.other == *own) {
                    next = links.split_off_first();
                }
                match next {
                    Some(link) => {
                        let item = &items(link.register as usize)[usize::from(link.end)];
                        gathered.copy_lane(lane, item, link.lane.into());
                        let body = |collider: u32| model.colliders[collider as usize].body;
                        siblings |=
                            u32::from(model.has_parts && body(link.other) == body(*own)) << lane;
                    }
                    None => left &= !(1 << lane),
                }
            }
            if left == 0 {
                return;
            }
            visit(&gathered, lanes.with_bits(left), lanes.with_bits(siblings));
        }
    }

    pub fn bytes(&self) -> usize {
        held(&self.wanted) + held(&self.ends) + held(&self.links)
    }
}
