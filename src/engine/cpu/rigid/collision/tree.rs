//! A tree of bounding boxes, which finds the boxes that meet in about linear time.
//!
//! All lanes share its branches, which halve the first world's boxes along their longest spread.
//! Each lane has its own bounds at every node, so the branches decide only how quick it is.

use super::super::reused::held;
use super::broad::Bounds;
use crate::engine::cpu::lanes::{Lanes, Mask};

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
}

impl<L: Lanes> Tree<L> {
    pub fn new() -> Self {
        Self { centres: Vec::new(), nodes: Vec::new(), bounds: Vec::new(), pending: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        held(&self.centres) + held(&self.nodes) + held(&self.bounds) + held(&self.pending)
    }

    /// Calls `meet` once for any two boxes that meet, with the later, the earlier and those lanes.
    #[inline(always)]
    pub fn pairs(&mut self, boxes: &[Bounds<L>], mut meet: impl FnMut(usize, usize, u32)) {
        self.build(boxes);
        let Self { nodes, bounds, pending, .. } = self;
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
                    let (first, second) = (first.index as usize, second.index as usize);
                    meet(first.max(second), first.min(second), lanes.bits());
                }
            }
        }
    }

    #[inline(always)]
    fn build(&mut self, boxes: &[Bounds<L>]) {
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
