//! Mechanisms: the groups of bodies that joints hold together, and the rows of each one's equations.
//!
//! A joint has six rows: three linear and three angular, with the free ones last. A ball with a limit
//! has a seventh, and each coupling one of its own. The joints are ordered from the tips inward, so that
//! the factor of a tree has no entry that its matrix lacks.

use std::ops::Range;

use super::BodyModel;
use crate::engine::{Channel, Plan};
use crate::scene::{Joint, JointKind, Scene};

/// The most numbers in the matrices of a world's mechanisms. A chain takes 57 for each joint, and n
/// joints on one free body 18·n².
const MOST_MATRIX: usize = 1 << 20;

/// The row of a hinge's or slide's free axis, the first of a ball's three, and a ball's limit.
pub const AXIS_ROW: usize = 5;
pub const BALL_ROW: usize = 3;
pub const CONE_ROW: usize = 6;

#[derive(Default)]
pub struct MechanismModel {
    /// Its bodies, the free ones first.
    pub members: Vec<MemberModel>,
    pub free: usize,
    pub joints: Vec<JointModel>,
    pub gears: Vec<GearModel>,
    pub rows: Vec<RowModel>,
    /// An *entry* is the part of one row of the Jacobian that belongs to one member. This is each one's row.
    pub entries: Vec<usize>,
    /// The numbers in the matrix's skyline.
    pub size: usize,
}

pub struct MemberModel {
    pub body: usize,
    /// In the order of their rows.
    pub entries: Range<usize>,
}

pub struct JointModel {
    /// In `Scene::joints`.
    pub index: usize,
    pub kind: JointKind,
    /// The parent and the child among the members. `None` is the world.
    pub ends: [Option<usize>; 2],
    pub rows: Range<usize>,
    /// The first of each end's entries, one for each row.
    pub entries: [usize; 2],
    pub channel: Option<usize>,
}

/// A coupling.
pub struct GearModel {
    /// The follower and the leader among the mechanism's joints.
    pub joints: [usize; 2],
    pub row: usize,
    /// The entry of its row for each end of each joint. Two may be the same.
    pub entries: [[Option<usize>; 2]; 2],
}

pub struct RowModel {
    /// The first column of its row of the matrix, and where that is stored. The diagonal is the last.
    pub first: usize,
    pub offset: usize,
    /// It always holds as an equality, and lies on a loop, so other rows may imply it.
    pub on_loop: bool,
    /// How many rows just before it belong to the same ball's turn.
    pub shared: usize,
}

impl JointModel {
    /// The first of its three linear rows.
    #[inline]
    pub fn linear_rows(&self) -> usize {
        self.rows.start + if self.kind == JointKind::Slide { 3 } else { 0 }
    }

    /// The rows that have a law other than to hold.
    #[inline]
    pub fn free_rows(&self) -> Range<usize> {
        self.rows.start + equalities(self.kind)..self.rows.end
    }

    /// The row of its axis, or of a ball's limit.
    #[inline]
    pub fn axis_row(&self) -> Option<usize> {
        (self.kind.has_axis() || self.rows.len() > CONE_ROW).then_some(self.rows.end - 1)
    }
}

#[inline]
fn equalities(kind: JointKind) -> usize {
    match kind {
        JointKind::Ball => BALL_ROW,
        JointKind::Weld => 6,
        _ => AXIS_ROW,
    }
}

impl MechanismModel {
    /// All of a scene's.
    pub fn all(scene: &Scene, bodies: &[BodyModel], plan: &Plan) -> Vec<Self> {
        let graph = Graph::new(&scene.joints, |body| bodies[body].free, bodies.len());
        let on_loop = graph.on_loops(|body| bodies[body].locked.contains(&true));
        let groups = graph.groups().into_iter();
        groups.map(|order| Self::new(&graph, &order, &on_loop, plan)).collect()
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

    /// The rows that always hold.
    #[inline]
    pub fn equalities(&self) -> impl Iterator<Item = usize> {
        let held = self.joints.iter().flat_map(|joint| joint.rows.start..joint.free_rows().start);
        held.chain(self.gears.iter().map(|gear| gear.row))
    }

    pub fn has_loops(&self) -> bool {
        self.rows.iter().any(|row| row.on_loop)
    }

    fn new(graph: &Graph<'_>, order: &[usize], on_loop: &[bool], plan: &Plan) -> Self {
        let mut bodies: Vec<_> =
            order.iter().flat_map(|&at| ends(&graph.joints[at])).flatten().collect();
        let key = |&body: &usize| (!graph.free[body], body);
        bodies.sort_unstable_by_key(key);
        bodies.dedup();
        let member = |body: usize| bodies.partition_point(|other| key(other) < key(&body));
        let mut own =
            Self { free: bodies.partition_point(|&body| graph.free[body]), ..Self::default() };
        // Each member's rows.
        let mut lists = vec![Vec::new(); bodies.len()];
        let mut places = vec![None; graph.joints.len()];
        for &index in order {
            let joint = &graph.joints[index];
            let (kind, first) = (joint.kind, own.rows.len());
            let count = 6 + usize::from(kind == JointKind::Ball && joint.limits.is_some());
            for row in 0..count {
                let turns = kind == JointKind::Ball && (BALL_ROW..CONE_ROW).contains(&row);
                own.add_row(
                    on_loop[index] && row < equalities(kind),
                    if turns { row - BALL_ROW } else { 0 },
                );
            }
            let (ends, rows) = (ends(joint).map(|end| end.map(member)), first..first + count);
            let entries = ends.map(|end| end.map_or(0, |end| lists[end].len()));
            ends.iter().flatten().for_each(|&end| lists[end].extend(rows.clone()));
            let channel = plan.channels.iter().position(|&own| own == Channel::Actuation(index));
            places[index] = Some(own.joints.len());
            own.joints.push(JointModel { index, kind, ends, rows, entries, channel });
            for &[follower, leader] in &graph.gears[index] {
                if let (Some(one), Some(other)) = (places[follower], places[leader]) {
                    own.add_gear([one, other], on_loop[follower] && on_loop[leader], &mut lists);
                }
            }
        }
        own.lay_out(&bodies, &lists);
        own
    }

    fn add_row(&mut self, on_loop: bool, shared: usize) {
        self.rows.push(RowModel { first: self.rows.len() - shared, offset: 0, on_loop, shared });
    }

    fn add_gear(&mut self, joints: [usize; 2], on_loop: bool, lists: &mut [Vec<usize>]) {
        let row = self.rows.len();
        self.add_row(on_loop, 0);
        let mut entry = |end: usize| {
            if lists[end].last() != Some(&row) {
                lists[end].push(row);
            }
            lists[end].len() - 1
        };
        let entries = joints.map(|joint| self.joints[joint].ends.map(|end| end.map(&mut entry)));
        self.gears.push(GearModel { joints, row, entries });
    }

    /// Joins the members' lists of rows into one, and finds the skyline.
    fn lay_out(&mut self, bodies: &[usize], lists: &[Vec<usize>]) {
        for (member, (&body, list)) in bodies.iter().zip(lists).enumerate() {
            let start = self.entries.len();
            self.entries.extend(list);
            self.members.push(MemberModel { body, entries: start..self.entries.len() });
            for &row in list.iter().filter(|_| member < self.free) {
                self.rows[row].first = self.rows[row].first.min(list[0]);
            }
        }
        let start = |end: Option<usize>| end.map_or(0, |end| self.members[end].entries.start);
        for gear in &mut self.gears {
            for (entries, joint) in gear.entries.iter_mut().zip(gear.joints) {
                for (entry, end) in entries.iter_mut().zip(self.joints[joint].ends) {
                    *entry = entry.map(|entry| entry + start(end));
                }
            }
        }
        for joint in &mut self.joints {
            joint.entries = [0, 1].map(|end| joint.entries[end] + start(joint.ends[end]));
        }
        for (index, row) in self.rows.iter_mut().enumerate() {
            row.offset = self.size;
            self.size += index + 1 - row.first;
        }
    }
}

/// Why the solvers refuse a scene's joints, if they do.
pub fn too_entangled(scene: &Scene) -> Option<String> {
    // Fewer joints than this could not fill the matrix.
    if (8 * scene.joints.len()).pow(2) < 2 * MOST_MATRIX {
        return None;
    }
    let graph = Graph::new(&scene.joints, |body| !scene.bodies[body].fixed, scene.bodies.len());
    let (on_loop, plan) = (vec![false; scene.joints.len()], Plan::default());
    let size = |order: &Vec<usize>| MechanismModel::new(&graph, order, &on_loop, &plan).size;
    let size: usize = graph.groups().iter().map(size).sum();
    (size > MOST_MATRIX).then(|| {
        format!(
            "the joints' matrix has {size} numbers, and the limit is {MOST_MATRIX}: too many joints \
             meet on one free body, or form a net"
        )
    })
}

fn ends(joint: &Joint) -> [Option<usize>; 2] {
    [joint.parent, Some(joint.child)]
}

/// Two joints are neighbours if they share a free body or a coupling.
struct Graph<'a> {
    joints: &'a [Joint],
    free: Vec<bool>,
    /// The joints of each free body, and each joint's couplings as the follower and the leader.
    of_body: Vec<Vec<usize>>,
    gears: Vec<Vec<[usize; 2]>>,
}

impl<'a> Graph<'a> {
    fn new(joints: &'a [Joint], free: impl Fn(usize) -> bool, bodies: usize) -> Self {
        let free: Vec<_> = (0..bodies).map(free).collect();
        let (mut of_body, mut gears) = (vec![Vec::new(); bodies], vec![Vec::new(); joints.len()]);
        for (index, joint) in joints.iter().enumerate() {
            for body in ends(joint).into_iter().flatten().filter(|&body| free[body]) {
                of_body[body].push(index);
            }
            if let Some(coupling) = joint.follows.filter(|coupling| coupling.joint != index) {
                for joint in [index, coupling.joint] {
                    gears[joint].push([index, coupling.joint]);
                }
            }
        }
        Self { joints, free, of_body, gears }
    }

    fn free_ends(&self, joint: usize) -> impl Iterator<Item = usize> {
        ends(&self.joints[joint]).into_iter().flatten().filter(|&body| self.free[body])
    }

    /// The joints of each mechanism. A depth-first search starts at a joint with the world if there is
    /// one, and lists each joint after all that hang on it.
    fn groups(&self) -> Vec<Vec<usize>> {
        let mut roots: Vec<_> = (0..self.joints.len()).collect();
        roots.sort_by_key(|&joint| self.free_ends(joint).count());
        let (mut seen, mut reached) =
            (vec![false; self.joints.len()], vec![false; self.free.len()]);
        let mut groups = Vec::new();
        for root in roots {
            let (mut order, mut pending, mut geared) = (Vec::new(), Vec::new(), vec![root]);
            while let Some(joint) = pending.pop().or_else(|| geared.pop()) {
                if std::mem::replace(&mut seen[joint], true) {
                    continue;
                }
                order.push(joint);
                geared.extend(self.gears[joint].as_flattened());
                for body in self.free_ends(joint) {
                    if !std::mem::replace(&mut reached[body], true) {
                        pending.extend(&self.of_body[body]);
                    }
                }
            }
            order.reverse();
            groups.extend((!order.is_empty()).then_some(order));
        }
        groups
    }

    /// The joints that are left once all tips have been cut off. A locked axis ties its body to the world.
    fn on_loops(&self, locked: impl Fn(usize) -> bool) -> Vec<bool> {
        let mut left = vec![true; self.joints.len()];
        let mut degrees: Vec<_> = self.of_body.iter().map(Vec::len).collect();
        let mut tips: Vec<_> = (0..degrees.len()).collect();
        while let Some(body) = tips.pop() {
            if degrees[body] != 1 || locked(body) {
                continue;
            }
            for &joint in &self.of_body[body] {
                if std::mem::take(&mut left[joint]) {
                    for end in self.free_ends(joint) {
                        degrees[end] -= 1;
                        tips.push(end);
                    }
                }
            }
        }
        left
    }
}
