//! The pairs of a large world that the broad phase has to test.
//!
//! They are found with roomier boxes, and kept for as long as those hold the real ones.

use super::super::reused::held;
use super::super::simd::set_bits;
use super::broad::Bounds;
use super::tree::{Extent, Tree};
use crate::engine::cpu::lanes::{Lanes, Mask};

/// A roomy box is wider on each side by this share of its size. It decides only how quick the search is.
const ROOM: f64 = 1.0 / 32.0;

pub struct Candidates<L> {
    roomy: Vec<Bounds<L>>,
    /// The worlds in which their pairs have been found.
    worlds: u32,
    /// As from [`Tree::find_pairs`], and ascending.
    pairs: Vec<u64>,
    extents: Vec<Extent>,
    tree: Tree,
}

impl<L: Lanes> Candidates<L> {
    pub fn new() -> Self {
        let (pairs, extents, tree) = Default::default();
        Self { roomy: Vec::new(), worlds: 0, pairs, extents, tree }
    }

    pub fn bytes(&self) -> usize {
        held(&self.roomy) + held(&self.pairs) + held(&self.extents) + self.tree.bytes()
    }

    /// The later and the earlier of all boxes that meet in any of these `worlds`, and of some more, in pair order.
    #[inline(always)]
    pub fn pairs(
        &mut self,
        boxes: &[Bounds<L>],
        worlds: u32,
    ) -> impl Iterator<Item = (usize, usize)> {
        let mut held = if self.roomy.len() == boxes.len() { self.worlds } else { 0 };
        for (roomy, own) in self.roomy.iter().zip(boxes) {
            held &= roomy.holds(own).bits();
        }
        if worlds & !held != 0 {
            self.roomy.clear();
            for &Bounds { low, high } in boxes {
                let room = (high - low) * low.x.splat(ROOM);
                self.roomy.push(Bounds { low: low - room, high: high + room });
            }
            self.search(worlds);
        }
        self.pairs.iter().map(|&pair| ((pair >> 32) as usize, pair as u32 as usize))
    }

    #[inline(never)]
    fn search(&mut self, worlds: u32) {
        self.worlds = worlds;
        self.pairs.clear();
        for world in set_bits(worlds) {
            self.extents.clear();
            self.extents.extend(self.roomy.iter().map(|own| {
                let ([a, b, c], [x, y, z]) = (own.low.lane(world), own.high.lane(world));
                [a, b, c, -x, -y, -z].map(|part| part as f32)
            }));
            self.tree.find_pairs(&self.extents, &mut self.pairs);
        }
        self.pairs.sort_unstable();
        self.pairs.dedup();
    }
}
