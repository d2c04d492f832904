//! The other contacts of a contact's bodies, lane by lane, in an order that no layout changes.

use super::super::reused::held;
use super::lane_map::{Kind, LaneMap};
use super::set_bits;
use crate::engine::cpu::lanes::{ByLane, Mask, WIDEST};

/// One end of a contact in one world. `slot` stands for its body and world.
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
    pub map: LaneMap,
    pub asking: [u32; 2],
    pub offering: [u32; 2],
}

#[derive(Default)]
pub struct Neighbours {
    /// For each body of each world.
    wanted: Vec<bool>,
    links: Vec<Link>,
}

/// A lane's index, its world, and its bodies A and B.
#[inline(always)]
fn each_lane(map: &LaneMap, lanes: u32) -> impl Iterator<Item = (usize, usize, [usize; 2])> {
    set_bits(lanes).map(move |index| match &map.kind {
        Kind::WorldMajor(bodies) => (index, index, *bodies),
        Kind::ContactMajor(table) => {
            let lane = table.in_use()[index];
            (index, lane.world.into(), lane.bodies.map(usize::from))
        }
    })
}

impl Neighbours {
    #[inline(never)]
    pub fn list(&mut self, bodies: usize, registers: &[Seeking]) {
        self.wanted.clear();
        self.wanted.resize(bodies * WIDEST, false);
        self.links.clear();
        for Seeking { map, asking, .. } in registers {
            for (end, &lanes) in asking.iter().enumerate() {
                for (_, world, ends) in each_lane(map, lanes) {
                    self.wanted[ends[end] * WIDEST + world] = true;
                }
            }
        }
        for (register, Seeking { map, offering, .. }) in (0..).zip(registers) {
            for (end, &lanes) in offering.iter().enumerate() {
                for (lane, world, ends) in each_lane(map, lanes) {
                    let (slot, other) = (ends[end] * WIDEST + world, ends[1 - end]);
                    if self.wanted[slot] {
                        let (lane, end) = (lane as u8, end as u8);
                        self.links.push(Link { slot, other, register, lane, end });
                    }
                }
            }
        }
        self.links.sort_unstable_by_key(|link| (link.slot as u64) << 32 | link.other as u64);
    }

    /// Calls `visit` with the next other contact of A (`end` 0) or B in each of these lanes, until none
    /// has one left. `items` has one for each end of each register, and `visit` gets that body's.
    #[inline(always)]
    pub fn visit<T: ByLane + Copy, M: Mask>(
        &self,
        map: &LaneMap,
        lanes: M,
        end: usize,
        items: &[[T; 2]],
        mut visit: impl FnMut(&T, M),
    ) {
        let mut rest = [(&self.links[..0], 0); WIDEST];
        for (lane, world, ends) in each_lane(map, lanes.bits()) {
            let slot = ends[end] * WIDEST + world;
            let links = &self.links[self.links.partition_point(|link| link.slot < slot)..];
            let count = links.iter().take_while(|link| link.slot == slot).count();
            rest[lane] = (&links[..count], ends[1 - end]);
        }
        let (mut gathered, mut left) = (items[0][0], lanes.bits());
        loop {
            for lane in set_bits(left) {
                let (links, own) = &mut rest[lane];
                let mut next = links.split_off_first();
                if next.is_some_and(|link| link.other == *own) {
                    next = links.split_off_first();
                }
                match next {
                    Some(link) => {
                        let item = &items[link.register as usize][usize::from(link.end)];
                        gathered.copy_lane(lane, item, link.lane.into());
                    }
                    None => left &= !(1 << lane),
                }
            }
            if left == 0 {
                return;
            }
            visit(&gathered, lanes.with_bits(left));
        }
    }

    pub fn bytes(&self) -> usize {
        held(&self.wanted) + held(&self.links)
    }
}
