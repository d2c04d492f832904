//! The layout that the contacts have, and when it changes.
//!
//! World-major, every world pays for the pairs that touch in any other, and a lone world leaves all
//! lanes but one empty. Where that wastes much, the contacts become contact-major. Both layouts give
//! the same bits, so the choice may depend on anything.

use super::super::reused::{Reused, held};
use super::lane_map::{IslandNumbers, Kind, LaneMap};
use super::schedule::{Entry, Place, Schedule};
use super::set_bits;
use crate::engine::cpu::lanes::{ByLane, Lanes, Mask};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::Model;

/// Contacts become contact-major if they would then need at most this share of their registers, and
/// world-major again above the second. A contact-major register costs more, as it has to gather.
const WORTH: [f64; 2] = [0.5, 0.6];
/// Fewer registers than this stay world-major.
const FEWEST: usize = 6;
/// The colliders of a large world.
const LARGE: usize = 64;

/// Two colliders, with a bit for each world in which they are near, or touch.
#[derive(Clone, Copy)]
pub struct Pair {
    /// The later collider and the earlier. Ascending keys are *pair order*.
    pub key: (usize, usize),
    /// Which of its contacts this is. Only a pair with a mesh has more than one, in the order of these.
    pub number: u8,
    pub worlds: u32,
}

impl Pair {
    #[inline(always)]
    pub(super) fn order(&self) -> ((usize, usize), u8) {
        (self.key, self.number)
    }

    /// Its index in a `list` in pair order. The search goes on from `at`, for ascending pairs.
    #[inline(always)]
    pub fn find(&self, list: &[Self], at: &mut usize) -> Option<usize> {
        *at += list[*at..].iter().take_while(|old| old.order() < self.order()).count();
        list.get(*at).is_some_and(|old| old.order() == self.order()).then_some(*at)
    }
}

/// What the contacts of the latest step are, and so what the contact cache holds. In pair order.
pub enum Layout {
    /// One for each register.
    WorldMajor(Vec<Pair>),
    /// One for each lane in use. Those of one pair are in the order of their worlds.
    ContactMajor(Vec<Entry>),
}

impl Layout {
    /// Before the first step. One world-major step of a large world would take several times the memory of
    /// all later ones.
    pub fn first(model: &Model, worlds: usize, width: usize) -> Self {
        let is_sparse = worlds as f64 <= width as f64 * WORTH[0] * WORTH[0];
        if is_sparse && (LARGE..=u16::MAX.into()).contains(&model.colliders.len()) {
            Self::ContactMajor(Vec::new())
        } else {
            Self::WorldMajor(Vec::new())
        }
    }

    /// Changes to the other layout if that pays. `cache` has an item for each register.
    #[inline(never)]
    pub fn review<T: ByLane>(
        &mut self,
        cache: &mut Reused<T>,
        blank: impl Fn() -> T,
        schedule: &mut Schedule,
        model: &Model,
        width: usize,
    ) {
        match self {
            Self::WorldMajor(pairs) => {
                let most = pairs.len() as f64 * WORTH[0];
                let lanes: u32 = pairs.iter().map(|pair| pair.worlds.count_ones()).sum();
                let fits = u16::try_from(model.colliders.len()).is_ok();
                if pairs.len() < FEWEST || !fits || f64::from(lanes) > most * width as f64 {
                    return;
                }
                let mut entries = Vec::new();
                for (index, pair) in pairs.iter().enumerate() {
                    entries.extend(set_bits(pair.worlds).map(|world| Entry {
                        place: Place { index: index as u32, lane: world as u8 },
                        ..Entry::new(pair, world, model)
                    }));
                }
                schedule.place_for_solver(&mut entries.clone(), model, width, 1);
                if schedule.len() as f64 <= most {
                    *self = Self::ContactMajor(entries);
                }
            }
            Self::ContactMajor(entries) => {
                let by_pair = || entries.chunk_by(|one, two| one.order() == two.order());
                if (cache.len() as f64) <= by_pair().count() as f64 * WORTH[1] {
                    return;
                }
                let (pairs, items): (_, Vec<_>) =
                    by_pair().map(|entries| to_world_major(entries, cache, blank())).unzip();
                (*self, *cache) = (Self::WorldMajor(pairs), items.into());
            }
        }
    }

    /// The terms of a sum over each world's `contacts` registers, in pair order, so that the sum
    /// rounds alike in either layout.
    #[inline(always)]
    pub fn terms(&self, contacts: usize) -> impl Iterator<Item = Term> {
        let (whole, entries) = match self {
            Self::WorldMajor(_) => (contacts, &[][..]),
            Self::ContactMajor(entries) => (0, &entries[..]),
        };
        (0..whole).map(|contact| Term { contact, lane: None }).chain(entries.iter().map(|entry| {
            let lane = Some((entry.place.lane.into(), entry.lane.world.into()));
            Term { contact: entry.place.index as usize, lane }
        }))
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::WorldMajor(pairs) => held(pairs),
            Self::ContactMajor(entries) => held(entries),
        }
    }
}

/// One pair's entries as a world-major register.
fn to_world_major<T: ByLane>(entries: &[Entry], cache: &[T], mut item: T) -> (Pair, T) {
    let (key, number) = entries[0].order();
    let mut pair = Pair { key, number, worlds: 0 };
    for Entry { lane, place, .. } in entries {
        pair.worlds |= 1 << lane.world;
        item.copy_lane(lane.world.into(), &cache[place.index as usize], place.lane.into());
    }
    (pair, item)
}

/// A whole world-major register, or one lane of a contact-major one.
pub struct Term {
    /// The register's index.
    pub contact: usize,
    /// The lane, and its world.
    lane: Option<(usize, usize)>,
}

impl Term {
    /// A world-major term that is no contact.
    pub const WHOLE: Self = Self { contact: 0, lane: None };

    /// Its bodies A and B, given its register's map.
    #[inline(always)]
    pub fn bodies(&self, map: &LaneMap) -> [usize; 2] {
        match &map.kind {
            Kind::WorldMajor(bodies) => *bodies,
            Kind::ContactMajor(table) => {
                table.in_use()[self.lane.map_or(0, |(lane, _)| lane)].bodies.map(usize::from)
            }
        }
    }

    /// Adds its part of the register's `value` to a world-major `sum`.
    #[inline(always)]
    pub fn add<L: Lanes>(&self, sum: &mut L, value: L) {
        match self.lane {
            // A sum of two f32 rounds the same by way of f64.
            Some((lane, world)) => sum.set_lane(world, sum.lane(world) + value.lane(lane)),
            None => *sum += value,
        }
    }

    /// A bit for each of its lanes that is among these.
    #[inline(always)]
    pub fn lanes(&self, lanes: impl Mask) -> u32 {
        lanes.bits() & self.lane.map_or(u32::MAX, |(lane, _)| 1 << lane)
    }

    /// Adds its part of the register's `values`, in these lanes, to the sums of their islands.
    #[inline(always)]
    pub fn add_to_islands<L: Lanes, const N: usize>(
        &self,
        map: &LaneMap,
        sums: &mut [[L; N]],
        values: &[L; N],
        lanes: L::Mask,
    ) {
        if let (None, IslandNumbers::Same(number)) = (self.lane, map.islands) {
            for (sum, value) in sums[number as usize].iter_mut().zip(values) {
                *sum += value.keep(lanes);
            }
            return;
        }
        for (lane, world, _) in map.members(self.lanes(lanes)) {
            for (sum, value) in sums[map.island(lane)].iter_mut().zip(values) {
                sum.set_lane(world, sum.lane(world) + value.lane(lane));
            }
        }
    }

    #[inline(always)]
    pub fn add_vector<L: Lanes>(&self, sum: &mut V3<L>, value: V3<L>) {
        self.add(&mut sum.x, value.x);
        self.add(&mut sum.y, value.y);
        self.add(&mut sum.z, value.z);
    }
}
