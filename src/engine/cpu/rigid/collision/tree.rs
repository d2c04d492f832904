//! A tree of bounding boxes, which finds the boxes of one world that meet in about linear time.
//!
//! A node has eight children, whose boxes lie side by side, so that one comparison tests them all. The
//! leaves are halved along their longest spread, again and again, and each level is then the one below in
//! groups of eight. Rounding to f32 keeps the order of numbers, so it loses no pair.

use fearless_simd::prelude::*;
use fearless_simd::{Level, Simd, dispatch, f32x8};

use super::super::reused::held;
use super::super::simd::set_bits;

const CHILDREN: usize = 8;

/// The lowest x, y and z of a box, and its highest ones negated. So the least of each makes a union.
pub type Extent = [f32; 6];

/// Its children's extents. One that is absent meets nothing.
type Node = [[f32; CHILDREN]; 6];

#[derive(Default)]
pub struct Tree {
    /// Twice each leaf's centre, and the index of its box.
    leaves: Vec<([f32; 3], u32)>,
    /// Level after level, from the leaves' parents to the root, and where each level starts.
    nodes: Vec<Node>,
    levels: Vec<usize>,
    /// The levels and places of nodes that are yet to be searched.
    pending: Vec<[u32; 2]>,
}

impl Tree {
    pub fn bytes(&self) -> usize {
        held(&self.leaves) + held(&self.nodes) + held(&self.levels) + held(&self.pending)
    }

    /// Adds every two boxes that meet, as the later one's index in the high half and the earlier one's in the low.
    pub fn find_pairs(&mut self, boxes: &[Extent], pairs: &mut Vec<u64>) {
        self.build(boxes);
        dispatch!(Level::new(), simd => self.search(simd, boxes, pairs));
    }

    fn build(&mut self, boxes: &[Extent]) {
        let Self { leaves, nodes, levels, .. } = self;
        leaves.clear();
        for (index, own) in (0..).zip(boxes) {
            // A plane has no centre. Planes are kept together, as their parents meet everything.
            let centre = [0, 1, 2].map(|axis| own[axis] - own[3 + axis]);
            leaves.push((centre.map(|part| if part.is_finite() { part } else { f32::MIN }), index));
        }
        halve(leaves);
        nodes.clear();
        levels.clear();
        levels.push(0);
        for group in leaves.chunks(CHILDREN) {
            nodes.push(parent(group.iter().map(|&(_, index)| boxes[index as usize])));
        }
        let mut below = 0..nodes.len();
        while below.len() > 1 {
            for first in below.clone().step_by(CHILDREN) {
                let group = nodes[first..below.end.min(first + CHILDREN)].iter();
                let union =
                    |node: &Node| node.map(|parts| parts.into_iter().fold(f32::INFINITY, f32::min));
                nodes.push(parent(group.map(union)));
            }
            levels.push(below.end);
            below = below.end..nodes.len();
        }
    }

    /// Each leaf looks for those that come before it in the tree.
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, boxes: &[Extent], pairs: &mut Vec<u64>) {
        let Self { leaves, nodes, levels, pending } = self;
        for (leaf, &(_, index)) in (0_u32..).zip(leaves.iter()) {
            let own = &boxes[index as usize];
            pending.push([levels.len() as u32 - 1, 0]);
            while let Some([level, place]) = pending.pop() {
                let node = &nodes[levels[level as usize] + place as usize];
                let mut meets = u32::MAX;
                for (part, others) in node.iter().enumerate() {
                    let below = f32x8::from_slice(simd, others).simd_le(-own[(part + 3) % 6]);
                    meets &= below.to_bitmask() as u32;
                }
                let first = place * CHILDREN as u32;
                let before = leaf.div_ceil((CHILDREN as u32).pow(level)).saturating_sub(first);
                for child in set_bits(meets & ((1 << before.min(CHILDREN as u32)) - 1)) {
                    match level {
                        0 => {
                            let other = leaves[first as usize + child].1;
                            pairs.push(
                                u64::from(index.max(other)) << 32 | u64::from(index.min(other)),
                            );
                        }
                        _ => pending.push([level - 1, first + child as u32]),
                    }
                }
            }
        }
    }
}

fn parent(children: impl Iterator<Item = Extent>) -> Node {
    let mut node = [[f32::NAN; CHILDREN]; 6];
    for (child, extent) in children.enumerate() {
        node.iter_mut().zip(extent).for_each(|(parts, part)| parts[child] = part);
    }
    node
}

/// The first part has a power of two of them, so no node has leaves of two parts that are larger than it.
fn halve(leaves: &mut [([f32; 3], u32)]) {
    if leaves.len() <= CHILDREN {
        return;
    }
    let (mut low, mut high) = ([f32::MAX; 3], [f32::MIN; 3]);
    for (centre, _) in leaves.iter().filter(|(centre, _)| centre[0] > f32::MIN) {
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(centre[axis]), high[axis].max(centre[axis]));
        }
    }
    let spread = |axis: usize| high[axis] - low[axis];
    let axis = (1..3).fold(0, |best, axis| if spread(axis) > spread(best) { axis } else { best });
    let middle = leaves.len().next_power_of_two() / 2;
    leaves.select_nth_unstable_by(middle, |one, two| one.0[axis].total_cmp(&two.0[axis]));
    let (first, second) = leaves.split_at_mut(middle);
    halve(first);
    halve(second);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Draws;

    #[test]
    fn it_finds_just_the_pairs_that_testing_all_would() {
        let (mut random, mut tree) = (Draws::new(&[1]), Tree::default());
        for count in [1, 8, 9, 64, 65, 513, 700] {
            let mut draw = |_| {
                // On a grid, so that many boxes only touch, and many have the same centre.
                let low = [0; 3].map(|_| random.uniform(0.0, 12.0).floor() as f32);
                let high = low.map(|low| low + random.pick(&[0.0, 0.5, 1.0, 4.0]));
                let own = [low[0], low[1], low[2], -high[0], -high[1], -high[2]];
                if random.chance(0.02) {
                    [random.pick(&[f32::NEG_INFINITY, f32::NAN]); 6]
                } else {
                    own
                }
            };
            let boxes: Vec<Extent> = (0..count).map(&mut draw).collect();
            let meet = |[a, b]: [u64; 2]| {
                (0..6).all(|part| boxes[a as usize][part] <= -boxes[b as usize][(part + 3) % 6])
            };
            let all = (0..count).flat_map(|later| (0..later).map(move |earlier| [later, earlier]));
            let expected = Vec::from_iter(all.filter(|&own| meet(own)).map(|[a, b]| a << 32 | b));
            let mut found = Vec::new();
            tree.find_pairs(&boxes, &mut found);
            found.sort_unstable();
            assert_eq!(found, expected, "{count} boxes");
        }
    }
}
