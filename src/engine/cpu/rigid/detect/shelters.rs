//! Lets each contact that is in doubt search its neighbours for a plane that shelters it.

use super::super::collision::{CollisionPair, Search, Shelter};
use super::super::reused::Reused;
use super::super::simd::{LaneMap, Neighbours, Seeking};
use super::Found;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::Model;

/// What one register of the narrow phase offers to the others, and asks of them.
pub struct Offer<L: Lanes> {
    planes: [Shelter<L>; 2],
    lanes: Seeking,
}

pub struct Shelters<L: Lanes> {
    offers: Reused<Offer<L>>,
    neighbours: Neighbours,
}

impl<L: Lanes> Offer<L> {
    /// `map` has the colliders in place of their bodies. Any contact with a part may have one with its sibling.
    #[inline(always)]
    pub fn set(
        &mut self,
        pair: &CollisionPair<'_, L>,
        found: &Found<L>,
        map: LaneMap,
        model: &Model,
    ) {
        self.planes = Shelter::both(pair, found, map.free);
        let floors = [self.planes[0].is_floor.bits(), self.planes[1].is_floor.bits()];
        let [a, b] = if model.has_parts { [u32::MAX; 2] } else { floors };
        let (doubtful, touching) = (found.1.doubtful.bits(), found.0.touching.bits());
        let (asking, offering) = ([a & doubtful, b & doubtful], [a & touching, b & touching]);
        self.lanes = Seeking { map, asking, offering };
    }
}

impl<L: Lanes> Shelters<L> {
    pub fn new() -> Self {
        Self { offers: Reused::default(), neighbours: Neighbours::default() }
    }

    pub fn bytes(&self) -> usize {
        self.offers.bytes() + self.neighbours.bytes()
    }

    /// Gives an offer for each of so many registers, all of which are to be set.
    pub fn reset(&mut self, registers: usize, like: L) -> &mut [Offer<L>] {
        let lanes = Seeking { map: LaneMap::blank(), asking: [0; 2], offering: [0; 2] };
        self.offers.resize(registers, || Offer { planes: [Shelter::blank(like); 2], lanes });
        &mut self.offers
    }

    /// Once the offers are set. Gives whether any lane asks.
    pub fn list(&mut self, model: &Model, worlds: usize) -> bool {
        let asks = self.offers.iter().any(|own| own.lanes.asking != [0; 2]);
        if asks {
            let registers = self.offers.iter().map(|own| &own.lanes);
            self.neighbours.list(model.colliders.len(), worlds, registers);
        }
        asks
    }

    /// A bit for each lane of a register that asks.
    #[inline(always)]
    pub fn asking(&self, index: usize) -> u32 {
        let [a, b] = self.offers[index].lanes.asking;
        a | b
    }

    /// Gives the doubtful contacts of a register the planes that shelter them, if any do.
    #[inline(never)]
    pub fn apply(
        &self,
        index: usize,
        pair: &CollisionPair<'_, L>,
        found: &mut Found<L>,
        model: &Model,
    ) {
        kernel!(pair.step, {
            let Offer { planes, lanes: Seeking { map, asking, .. } } = &self.offers[index];
            let mut search = Search::new(pair, found.0.normal);
            for end in (0..2).filter(|&end| asking[end] != 0) {
                let is_floor = planes[end].is_floor;
                self.neighbours.visit(
                    map,
                    found.1.doubtful.with_bits(asking[end]),
                    end,
                    (|register: usize| &self.offers[register].planes, model),
                    #[inline(always)]
                    |other, lanes, siblings| {
                        let floors = lanes & is_floor & other.is_floor;
                        search.offer(end, other, floors | siblings, siblings);
                    },
                );
            }
            search.apply(found);
        });
    }
}
