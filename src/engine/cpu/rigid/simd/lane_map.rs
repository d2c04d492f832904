//! Which world and which two bodies each lane of a contact belongs to.

use super::set_bits;
use crate::engine::cpu::lanes::{ByLane, Lanes, Mask, WIDEST};
use crate::engine::rigid::Model;

#[derive(Clone, Copy)]
pub struct LaneMap {
    /// Whether bodies A and B are free, which is the same in every lane.
    pub free: [bool; 2],
    pub(super) kind: Kind,
    pub(super) islands: IslandNumbers,
}

/// Each lane's island. They are found once all contacts are. A *slot* is an island's number times `WIDEST`,
/// plus its world.
#[derive(Clone, Copy)]
pub(super) enum IslandNumbers {
    /// Of a world-major contact: it has this number in every world.
    Same(u32),
    /// All lanes have this slot.
    One(u32),
    /// A lane that is not in use has the slot of one that is.
    Each([u32; WIDEST]),
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    /// Bodies A and B.
    WorldMajor([usize; 2]),
    ContactMajor(Table),
}

/// The lanes in use, from lane 0 up. No free body comes twice, so they cannot disturb each other.
#[derive(Clone, Copy, Default)]
pub(super) struct Table {
    pub lanes: [Lane; WIDEST],
    pub count: u8,
    /// A bit for each world that has a lane.
    worlds: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Lane {
    pub world: u8,
    /// A and B.
    pub bodies: [u16; 2],
}

impl LaneMap {
    /// For two colliders, A and B, in every world.
    #[inline(always)]
    pub fn world_major([a, b]: [usize; 2], model: &Model) -> Self {
        let (a, b) = (model.colliders[a].body, model.colliders[b].body);
        Self::new([model.bodies[a].free, model.bodies[b].free], Kind::WorldMajor([a, b]))
    }

    /// The same, with the colliders in place of their bodies.
    #[inline(always)]
    pub fn of_colliders(colliders: [usize; 2], model: &Model) -> Self {
        Self { kind: Kind::WorldMajor(colliders), ..Self::world_major(colliders, model) }
    }

    /// For two free bodies, in every world.
    pub fn of_free_bodies(bodies: [usize; 2]) -> Self {
        Self::new([true; 2], Kind::WorldMajor(bodies))
    }

    /// A placeholder.
    pub fn blank() -> Self {
        Self::new([false; 2], Kind::WorldMajor([0; 2]))
    }

    #[inline(always)]
    pub(super) fn new(free: [bool; 2], kind: Kind) -> Self {
        Self { free, kind, islands: IslandNumbers::Same(0) }
    }

    #[inline(always)]
    pub(super) fn is_world_major(&self) -> bool {
        matches!(self.kind, Kind::WorldMajor(_))
    }

    /// A bit for each of its free bodies, or zero unless it is world-major and they are among the first 64.
    #[inline(always)]
    pub(super) fn free_bodies(&self) -> u64 {
        match self.kind {
            Kind::WorldMajor([a, b]) if a.max(b) < 64 => {
                u64::from(self.free[0]) << a | u64::from(self.free[1]) << b
            }
            _ => 0,
        }
    }

    /// Each of these lanes, with its world and its bodies A and B.
    #[inline(always)]
    pub fn members(&self, lanes: u32) -> impl Iterator<Item = (usize, usize, [usize; 2])> {
        set_bits(lanes).map(|index| match &self.kind {
            Kind::WorldMajor(bodies) => (index, index, *bodies),
            Kind::ContactMajor(table) => {
                let Lane { world, bodies } = table.lanes[index % WIDEST];
                (index, world.into(), bodies.map(usize::from))
            }
        })
    }

    /// The bodies of these lanes. Some may come more than once.
    #[inline(always)]
    pub fn bodies(&self, lanes: u32) -> impl Iterator<Item = usize> {
        let lanes = if self.is_world_major() { lanes & lanes.wrapping_neg() } else { lanes };
        self.members(lanes).flat_map(|(_, _, bodies)| bodies)
    }

    /// For each lane, its world's value.
    #[inline(always)]
    pub fn of_worlds<T: ByLane + Copy>(&self, value: T) -> T {
        match &self.kind {
            Kind::WorldMajor(_) => value,
            Kind::ContactMajor(table) => table.of_worlds(&value),
        }
    }

    /// The same for one number, which is quicker where all lanes share their world.
    #[inline(always)]
    pub fn number_of_worlds<L: Lanes>(&self, value: L) -> L {
        match &self.kind {
            Kind::ContactMajor(table) if table.worlds.is_power_of_two() => {
                value.splat(value.lane(table.lanes[0].world.into()))
            }
            _ => self.of_worlds(value),
        }
    }

    /// The lanes that belong to these worlds.
    #[inline(always)]
    pub fn lanes_of<M: Mask>(&self, worlds: M) -> M {
        let Kind::ContactMajor(table) = &self.kind else { return worlds };
        let bits = worlds.bits();
        if table.worlds & !bits == 0 {
            return worlds.with_bits(table.bits());
        }
        let lanes = table.in_use().iter().rev();
        worlds.with_bits(lanes.fold(0, |lanes, lane| lanes << 1 | bits >> lane.world & 1))
    }

    /// Raises each world's `most` to the `value` of any of these lanes. Neither is negative.
    #[inline(always)]
    pub fn raise<L: Lanes>(&self, most: &mut L, value: L, lanes: L::Mask) {
        let Kind::ContactMajor(table) = &self.kind else {
            return *most = most.max(value.keep(lanes));
        };
        for (index, lane) in table.among(lanes.bits()) {
            most.raise_lane(lane.world.into(), &value, index);
        }
    }
}

impl Table {
    #[inline(always)]
    pub fn in_use(&self) -> &[Lane] {
        &self.lanes[..usize::from(self.count)]
    }

    /// Gives the lane's index.
    #[inline(always)]
    pub fn push(&mut self, lane: Lane) -> u8 {
        self.lanes[usize::from(self.count)] = lane;
        self.worlds |= 1 << lane.world;
        self.count += 1;
        self.count - 1
    }

    #[inline(always)]
    pub fn bits(&self) -> u32 {
        (1 << self.count) - 1
    }

    #[inline(always)]
    pub fn among(&self, lanes: u32) -> impl Iterator<Item = (usize, Lane)> {
        set_bits(lanes & self.bits()).map(|index| (index, self.lanes[index % WIDEST]))
    }

    #[inline(always)]
    fn of_worlds<T: ByLane + Copy>(&self, value: &T) -> T {
        let mut spread = *value;
        for (index, lane) in self.in_use().iter().enumerate() {
            spread.copy_lane(index, value, lane.world.into());
        }
        spread
    }
}
