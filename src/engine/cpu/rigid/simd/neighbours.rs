//! The other contacts of a contact's colliders, lane by lane, in an order that no layout changes.

use super::super::reused::held;
use super::lane_map::LaneMap;
use super::set_bits;
use crate::engine::cpu::lanes::{ByLane, Mask, WIDEST};
use crate::engine::rigid::Model;

/// One end of a contact in one world. `slot` stands for its collider and world.
#[derive(Clone, Copy)]
struct Link {
    slot: usize,
    other: usize,
    register: u32,
    lane: u8,
    end: u8,
}

/// A register's lanes that will ask for the other contacts of A and of B, and those that may be
/// among the answers.
pub struct Seeking {
    /// It has the colliders in place of their bodies.
    pub map: LaneMap,
    pub asking: [u32; 2],
    pub offering: [u32; 2],
}

#[derive(Default)]
pub struct Neighbours {
    /// For each collider of each world.
    wanted: Vec<bool>,
    links: Vec<Link>,
}

impl Neighbours {
    #[inline(never)]
    pub fn list(&mut self, colliders: usize, registers: &[Seeking]) {
        self.wanted.clear();
        self.wanted.resize(colliders * WIDEST, false);
        self.links.clear();
        for Seeking { map, asking, .. } in registers {
            for (end, &lanes) in asking.iter().enumerate() {
                for (_, world, ends) in map.members(lanes) {
                    self.wanted[ends[end] * WIDEST + world] = true;
                }
            }
        }
        for (register, Seeking { map, offering, .. }) in (0..).zip(registers) {
            for (end, &lanes) in offering.iter().enumerate() {
                for (lane, world, ends) in map.members(lanes) {
                    let (slot, other) = (ends[end] * WIDEST + world, ends[1 - end]);
                    if self.wanted[slot] {
                        let (lane, end) = (lane as u8, end as u8);
                        self.links.push(Link { slot, other, register, lane, end });
                    }
                }
            }
        }
        // In either layout, the contacts with one mesh lie in the order of their numbers.
        self.links.sort_unstable_by_key(|link| {
            ((link.slot as u64) << 32 | link.other as u64, link.register, link.lane)
        });
    }

    /// Calls `visit` with the next other contact of A (`end` 0) or B in each of these lanes, until none
    /// has one left. `items` has one for each end of each register, and `visit` gets that collider's.
    /// It also gets the lanes in which the other contact is with the same body, as for a fixed collider all are.
    #[inline(always)]
    pub fn visit<T: ByLane + Copy, M: Mask>(
        &self,
        map: &LaneMap,
        lanes: M,
        end: usize,
        (items, model): (&[[T; 2]], &Model),
        mut visit: impl FnMut(&T, M, M),
    ) {
        let mut rest = [(&self.links[..0], 0); WIDEST];
        for (lane, world, ends) in map.members(lanes.bits()) {
            let slot = ends[end] * WIDEST + world;
            let others = match map.free[end] {
                true => 0..usize::MAX,
                false => model.bodies[model.colliders[ends[1 - end]].body].colliders.clone(),
            };
            let first =
                self.links.partition_point(|link| (link.slot, link.other) < (slot, others.start));
            let links = &self.links[first..];
            let count = links
                .iter()
                .take_while(|link| link.slot == slot && link.other < others.end)
                .count();
            rest[lane] = (&links[..count], ends[1 - end]);
        }
        let (mut gathered, mut left) = (items[0][0], lanes.bits());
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
                        let item = &items[link.register as usize][usize::from(link.end)];
                        gathered.copy_lane(lane, item, link.lane.into());
                        let body = |collider: usize| model.colliders[collider].body;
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
        held(&self.wanted) + held(&self.links)
    }
}
