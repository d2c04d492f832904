//! A bounding-volume hierarchy over triangles. Each node halves its triangles along the axis on which
//! their centres spread most, so it is built in n log n and is as shallow as can be.

use super::super::geometry::bounds;
use super::super::math::{self, Vec3};

/// The most triangles in a leaf.
const LEAF: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Depth first, so a node's descendants follow it.
    nodes: Vec<Node>,
    /// Indices of triangles, leaf after leaf.
    order: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: [Vec3; 2],
    /// The first node that is not its descendant.
    next: u32,
    /// A leaf's range of `order`; empty for any other node.
    held: [u32; 2],
}

impl Tree {
    pub fn new(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let corners = |triangle: u32| triangles[triangle as usize].map(|n| vertices[n as usize]);
        let mut centres: Vec<_> =
            (0..triangles.len() as u32).map(|own| (math::mean(&corners(own)), own)).collect();
        let mut tree = Self::default();
        tree.grow(&mut centres, &corners);
        tree
    }

    /// Adds the node of some triangles, given with their centres, and gives its bounds.
    fn grow(&mut self, own: &mut [(Vec3, u32)], corners: &impl Fn(u32) -> [Vec3; 3]) -> [Vec3; 2] {
        let (index, first) = (self.nodes.len(), self.order.len() as u32);
        self.nodes.push(Node { bounds: Default::default(), next: 0, held: [first; 2] });
        self.nodes[index].bounds = if own.len() <= LEAF {
            self.order.extend(own.iter().map(|&(_, triangle)| triangle));
            self.nodes[index].held[1] = self.order.len() as u32;
            bounds(own.iter().flat_map(|&(_, triangle)| corners(triangle)))
        } else {
            let [low, high] = bounds(own.iter().map(|&(centre, _)| centre));
            let spread = math::sub(high, low);
            let axis = (1..3).fold(0, |best, n| if spread[n] > spread[best] { n } else { best });
            let half = own.len() / 2;
            own.select_nth_unstable_by(half, |a, b| a.0[axis].total_cmp(&b.0[axis]));
            let (left, right) = own.split_at_mut(half);
            bounds([self.grow(left, corners), self.grow(right, corners)].into_iter().flatten())
        };
        self.nodes[index].next = self.nodes.len() as u32;
        self.nodes[index].bounds
    }

    pub fn bounds(&self) -> [Vec3; 2] {
        self.nodes[0].bounds
    }

    /// Calls `visit`, in no order, with the triangles of each leaf whose box `meets` accepts, as it
    /// does the boxes above it.
    pub fn visit(&self, meets: impl Fn(&[Vec3; 2]) -> bool, mut visit: impl FnMut(usize)) {
        let mut index = 0;
        while let Some(Node { bounds, next, held: [from, to] }) = self.nodes.get(index) {
            if meets(bounds) {
                self.order[*from as usize..*to as usize].iter().for_each(|&n| visit(n as usize));
                index += 1;
            } else {
                index = *next as usize;
            }
        }
    }
}
