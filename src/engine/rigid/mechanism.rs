//! Mechanisms: the groups of bodies that joints hold together, and the rows of each one's equations.
//!
//! A joint is a *block* of six rows: three linear and three angular, with the free ones last. A coupling,
//! or a ball's limit, is a weighted *sum* of such rows. It has a block of its own, of which it uses the first
//! row. The blocks are ordered from the tips inward, so that the factor of a tree has no block that its matrix lacks.

use std::collections::BTreeMap;
use std::ops::Range;

use super::BodyModel;
use super::joint_graph::{Graph, ends};
use crate::engine::{Channel, Plan};
use crate::scene::{JointKind, Scene};

/// The most blocks in the matrices of a world's mechanisms. A chain takes two for each joint, and n joints
/// on one free body n²/2.
const MOST_BLOCKS: usize = 1 << 15;

/// In a joint's block: the row of a hinge's or slide's free axis, and the first of a ball's three.
pub const AXIS_ROW: usize = 5;
pub const BALL_ROW: usize = 3;

#[derive(Default)]
pub struct MechanismModel {
    /// Its bodies, the free ones first.
    pub members: Vec<MemberModel>,
    pub free: usize,
    pub joints: Vec<JointModel>,
    pub sums: Vec<SumModel>,
    pub blocks: Vec<BlockModel>,
    /// The blocks in the matrix's skyline.
    pub size: usize,
    pub has_balls: bool,
    /// It is a tree of hinges, slides and welds, with no couplings or locked axes. Then each joint is the block of
    /// its own number.
    pub articulated: bool,
    /// The member at such a tree's root, unless that is fixed or the world.
    pub floating_root: Option<usize>,
}

pub struct MemberModel {
    pub body: usize,
    /// Its joints in order, each with 0 if it is the parent and 1 if the child.
    pub joints: Vec<[usize; 2]>,
}

pub struct JointModel {
    /// In `Scene::joints`.
    pub index: usize,
    pub kind: JointKind,
    /// The parent and the child among the members. `None` is the world.
    pub ends: [Option<usize>; 2],
    pub block: usize,
    /// Among the sums, a ball's limit.
    pub cone: Option<usize>,
    /// The row of its axis, or of that limit.
    pub axis_row: Option<usize>,
    pub channel: Option<usize>,
    /// The sums that have its rows, each with the number of the term.
    pub terms: Vec<[usize; 2]>,
    /// The free members whose first joint it is.
    pub opens: Vec<usize>,
    /// In a tree, the end that is farther from the root.
    pub outer: usize,
}

pub struct SumModel {
    pub block: usize,
    /// Its terms. A coupling has two, and gives the third no weight.
    pub rows: [usize; 3],
    /// Of a coupling: the follower and the leader among the mechanism's joints.
    pub coupled: Option<[usize; 2]>,
    /// The other blocks that act on one of its free bodies, but for later sums.
    pub neighbours: Vec<usize>,
}

pub struct BlockModel {
    /// The first block of its row of the matrix, and where that is stored. The diagonal is the last.
    pub first: usize,
    pub offset: usize,
    /// How many of its rows are in use, and how many of those always hold as equalities.
    pub rows: usize,
    pub equalities: usize,
    /// It lies on a loop, so other rows may imply those.
    pub on_loop: bool,
}

impl JointModel {
    #[inline]
    pub fn outer_member(&self) -> usize {
        self.ends[self.outer].expect("the world is no joint's outer end")
    }

    /// Of the six in its block.
    #[inline]
    pub fn is_linear(&self, row: usize) -> bool {
        (row < 3) != (self.kind == JointKind::Slide)
    }

    /// The first of its last three rows.
    #[inline]
    pub fn last_rows(&self) -> usize {
        6 * self.block + BALL_ROW
    }
}

impl BlockModel {
    /// Those that have a law.
    #[inline]
    pub fn free_rows(&self) -> Range<usize> {
        self.equalities..self.rows
    }
}

impl MechanismModel {
    /// All of a scene's.
    pub fn all(scene: &Scene, bodies: &[BodyModel], plan: &Plan) -> Vec<Self> {
        if scene.joints.is_empty() {
            return Vec::new();
        }
        let graph = Graph::new(&scene.joints, |body| bodies[body].free, bodies.len());
        let is_locked = |body: usize| bodies[body].locked.contains(&true);
        let on_loop = graph.on_loops(is_locked);
        let of_group = |order: &Vec<usize>| {
            let mut own = Self::new(&graph, order, &on_loop, plan);
            // One locked body closes no loop, but the articulated-body algorithm takes every axis as free.
            own.articulated &= !own.members[..own.free].iter().any(|member| is_locked(member.body));
            own
        };
        graph.groups().iter().map(of_group).collect()
    }

    /// For each of the scene's joints, its mechanism and its place in that.
    pub fn places(all: &[Self]) -> Vec<[usize; 2]> {
        let mut places = vec![[0; 2]; all.iter().map(|own| own.joints.len()).sum()];
        for (mechanism, own) in all.iter().enumerate() {
            for (place, joint) in own.joints.iter().enumerate() {
                places[joint.index] = [mechanism, place];
            }
        }
        places
    }

    /// No joint holds it to the world or to a fixed body.
    pub fn floats(&self) -> bool {
        self.free == self.members.len() && self.joints.iter().all(|joint| joint.ends[0].is_some())
    }

    pub fn has_loops(&self) -> bool {
        self.blocks.iter().any(|block| block.on_loop)
    }

    /// The rows that always hold.
    pub fn equalities(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().enumerate().flat_map(|(at, own)| 6 * at..6 * at + own.equalities)
    }

    /// Where the matrix keeps the block of these two, of which the second is not the later.
    #[inline]
    pub fn place(&self, block: usize, other: usize) -> usize {
        self.blocks[block].offset + other - self.blocks[block].first
    }

    fn new(graph: &Graph<'_>, order: &[usize], on_loop: &[bool], plan: &Plan) -> Self {
        let mut bodies: Vec<_> =
            order.iter().flat_map(|&at| ends(&graph.joints[at])).flatten().collect();
        let key = |&body: &usize| (!graph.free[body], body);
        bodies.sort_unstable_by_key(key);
        bodies.dedup();
        let member = |body: usize| bodies.partition_point(|other| key(other) < key(&body));
        let mut own = Self {
            members: bodies.iter().map(|&body| MemberModel { body, joints: Vec::new() }).collect(),
            free: bodies.partition_point(|&body| graph.free[body]),
            ..Self::default()
        };
        let mut places = BTreeMap::new();
        for &index in order {
            let (joint, place) = (&graph.joints[index], own.joints.len());
            let (kind, ends) = (joint.kind, ends(joint).map(|end| end.map(member)));
            let equalities = match kind {
                JointKind::Ball => BALL_ROW,
                JointKind::Weld => 6,
                _ => AXIS_ROW,
            };
            let block = own.add_block(6, equalities, on_loop[index]);
            let mut axis_row = kind.has_axis().then_some(6 * block + AXIS_ROW);
            let cone =
                (kind == JointKind::Ball && joint.limits.is_some()).then_some(own.sums.len());
            if cone.is_some() {
                axis_row = Some(
                    6 * own.add_sum([0, 1, 2].map(|row| 6 * block + BALL_ROW + row), None, false),
                );
            }
            for (end, member) in ends.into_iter().enumerate() {
                member.into_iter().for_each(|member| own.members[member].joints.push([place, end]));
            }
            let channel = plan.channels.iter().position(|&own| own == Channel::Actuation(index));
            let is_new =
                |&member: &usize| member < own.free && own.members[member].joints.len() == 1;
            let (terms, opens) = (Vec::new(), ends.into_iter().flatten().filter(is_new).collect());
            own.joints.push(JointModel {
                index,
                kind,
                ends,
                block,
                cone,
                axis_row,
                channel,
                terms,
                opens,
                outer: 1,
            });
            places.insert(index, place);
            for &[follower, leader] in &graph.gears[index] {
                if let (Some(&one), Some(&other)) = (places.get(&follower), places.get(&leader)) {
                    let rows =
                        [one, other, other].map(|joint| 6 * own.joints[joint].block + AXIS_ROW);
                    own.add_sum(rows, Some([one, other]), on_loop[follower] && on_loop[leader]);
                }
            }
        }
        own.has_balls = own.joints.iter().any(|joint| joint.kind == JointKind::Ball);
        own.find_skyline();
        own.find_root();
        own
    }

    fn add_block(&mut self, rows: usize, equalities: usize, on_loop: bool) -> usize {
        let first = self.blocks.len();
        self.blocks.push(BlockModel { first, offset: 0, rows, equalities, on_loop });
        first
    }

    fn add_sum(&mut self, rows: [usize; 3], coupled: Option<[usize; 2]>, on_loop: bool) -> usize {
        let block = self.add_block(1, usize::from(coupled.is_some()), on_loop);
        self.sums.push(SumModel { block, rows, coupled, neighbours: Vec::new() });
        block
    }

    /// A member's last joint leads to the root.
    fn find_root(&mut self) {
        self.articulated =
            self.free > 0 && !self.has_loops() && !self.has_balls && self.sums.is_empty();
        for (index, joint) in self.joints.iter_mut().enumerate() {
            let leads = |member: usize| {
                member < self.free && self.members[member].joints.last() == Some(&[index, 1])
            };
            joint.outer = usize::from(joint.ends[1].is_some_and(leads));
        }
        self.floating_root = self
            .joints
            .last()
            .and_then(|joint| joint.ends[1 - joint.outer])
            .filter(|&member| member < self.free);
    }

    fn find_skyline(&mut self) {
        let of_member = |member: &MemberModel| {
            member.joints.iter().map(|own| self.joints[own[0]].block).collect()
        };
        let mut lists: Vec<Vec<usize>> = self.members[..self.free].iter().map(of_member).collect();
        for (index, sum) in self.sums.iter_mut().enumerate() {
            let joints = sum.rows.map(|row| self.joints.partition_point(|own| own.block < row / 6));
            for (term, joint) in joints.into_iter().enumerate() {
                self.joints[joint].terms.push([index, term]);
            }
            for end in joints.into_iter().flat_map(|joint| self.joints[joint].ends).flatten() {
                if let Some(list) =
                    lists.get_mut(end).filter(|list| list.last() != Some(&sum.block))
                {
                    sum.neighbours.extend(list.iter());
                    list.push(sum.block);
                }
            }
            sum.neighbours.sort_unstable();
            sum.neighbours.dedup();
        }
        for list in &lists {
            for &block in list {
                self.blocks[block].first = self.blocks[block].first.min(list[0]);
            }
        }
        for (index, block) in self.blocks.iter_mut().enumerate() {
            block.offset = self.size;
            self.size += index + 1 - block.first;
        }
    }
}

/// Why the solvers refuse a scene's joints, if they do.
pub fn too_entangled(scene: &Scene) -> Option<String> {
    entangled_beyond(scene, MOST_BLOCKS)
}

/// The same for a solver whose matrices may have at `most` this many blocks.
pub fn entangled_beyond(scene: &Scene, most: usize) -> Option<String> {
    // Fewer joints than this could not fill the matrix, even with a sum for each.
    if 2 * (scene.joints.len() + 1).pow(2) < most {
        return None;
    }
    let graph = Graph::new(&scene.joints, |body| !scene.bodies[body].fixed, scene.bodies.len());
    let (on_loop, plan) = (vec![false; scene.joints.len()], Plan::default());
    let size = |order: &Vec<usize>| MechanismModel::new(&graph, order, &on_loop, &plan).size;
    let size: usize = graph.groups().iter().map(size).sum();
    (size > most).then(|| {
        format!(
            "the joints' matrix has {size} blocks, and the limit is {most}: too many joints \
             meet on one free body, or form a net"
        )
    })
}
