//! A tree of bounding boxes, which finds the boxes that meet in about linear time.
//!
//! All lanes share its branches, which halve the first world's boxes along their longest spread.
//! Each lane has its own bounds at every node, so the branches decide only how quick it is.
//! It is built from roomier boxes, and its pairs are kept for as long as those hold the real ones.

use super::super::reused::held;
use super::broad::Bounds;
use crate::engine::cpu::lanes::{Lanes, Mask};

/// A roomy box is wider on each side by this share of its size. It decides only how quick the tree is.
const ROOM: f64 = 1.0 / 32.0;

/// A node's first child follows it, and a leaf has none.
#[derive(Clone, Copy)]
struct Node {
    leaves: u32,
    /// The second child, or a leaf's box.
    index: u32,
}

pub struct Tree<L> {
    /// Each box's centre in the first world, and its index.
    centres: Vec<([f32; 3], u32)>,
    nodes: Vec<Node>,
    bounds: Vec<Bounds<L>>,
    /// Pairs of nodes that are yet to be compared.
    pending: Vec<[u32; 2]>,
    /// The boxes that it was built from, and those of them that meet: the later and the earlier, ascending.
    roomy: Vec<Bounds<L>>,
    pairs: Vec<[u32; 2]>,
}

impl<L: Lanes> Tree<L> {
    pub fn new() -> Self {
        Self {
            centres: Vec::new(),
            nodes: Vec::new(),
            bounds: Vec::new(),
            pending: Vec::new(),
            roomy: Vec::new(),
            pairs: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let tree = held(&self.centres) + held(&self.nodes) + held(&self.bounds);
        tree + held(&self.pending) + held(&self.roomy) + held(&self.pairs)
    }

    /// All boxes that meet in any lane, and some more, in pair order.
    #[inline(always)]
    pub fn pairs(&mut self, boxes: &[Bounds<L>]) -> &[[u32; 2]] {
        let mut outgrown = self.roomy.len() != boxes.len();
        for (roomy, own) in self.roomy.iter().zip(boxes) {
            outgrown |= (!roomy.holds(own)).any();
        }
        if outgrown {
            self.roomy.clear();
            for &Bounds { low, high } in boxes {
                let room = (high - low) * low.x.splat(ROOM);
                self.roomy.push(Bounds { low: low - room, high: high + room });
            }
            self.build();
            self.search();
            self.pairs.sort_unstable_by_key(|&[later, earlier]| {
                u64::from(later) << 32 | u64::from(earlier)
            });
        }
        &self.pairs
    }

    #[inline(always)]
    fn search(&mut self) {
        let Self { nodes, bounds, pending, pairs, .. } = self;
        pairs.clear();
        for (parent, node) in (0..).zip(nodes.iter()).filter(|(_, node)| node.leaves > 1) {
            pending.push([parent + 1, node.index]);
            while let Some([one, two]) = pending.pop() {
                let lanes = bounds[one as usize].meets(&bounds[two as usize]);
                if !lanes.any() {
                    continue;
                }
                let (first, second) = (nodes[one as usize], nodes[two as usize]);
                if first.leaves > second.leaves {
                    pending.extend([[one + 1, two], [first.index, two]]);
                } else if second.leaves > 1 {
                    pending.extend([[one, two + 1], [one, second.index]]);
                } else {
                    pairs.push([first.index.max(second.index), first.index.min(second.index)]);
                }
            }
        }
    }

    #[inline(always)]
    fn build(&mut self) {
        let boxes = &self.roomy;
        self.centres.clear();
        for (index, own) in (0..).zip(boxes) {
            let centre = (own.low + own.high).lane(0);
            // A plane has none.
            let centre = centre.map(|part| if part.is_finite() { part as f32 } else { 0.0 });
            self.centres.push((centre, index));
        }
        self.nodes.clear();
        branch(&mut self.centres, &mut self.nodes);
        self.bounds.resize(self.nodes.len(), boxes[0]);
        for (at, node) in self.nodes.iter().enumerate().rev() {
            self.bounds[at] = match node.leaves {
                1 => boxes[node.index as usize],
                _ => self.bounds[at + 1].around(&self.bounds[node.index as usize]),
            };
        }
    }
}

fn branch(centres: &mut [([f32; 3], u32)], nodes: &mut Vec<Node>) {
    let (at, count) = (nodes.len(), centres.len());
    nodes.push(Node { leaves: count as u32, index: centres[0].1 });
    if count == 1 {
        return;
    }
    if count > 2 {
        let spread = [0, 1, 2].map(|axis| {
            let places = centres.iter().map(|(centre, _)| centre[axis]);
            places.clone().fold(f32::MIN, f32::max) - places.fold(f32::MAX, f32::min)
        });
        let axis =
            (1..3).fold(0, |best, axis| if spread[axis] > spread[best] { axis } else { best });
        centres.select_nth_unstable_by(count / 2, |one, two| one.0[axis].total_cmp(&two.0[axis]));
    }
    let (first, second) = centres.split_at_mut(count / 2);
    branch(first, nodes);
    nodes[at].index = nodes.len() as u32;
    branch(second, nodes);
}
