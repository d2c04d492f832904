//! A spanning tree of a scene's joints, for engines that work in joint coordinates.

use std::cmp::Reverse;

use serde::Serialize;

use crate::engine::{Channel, Plan};
use crate::scene::{Joint, JointKind, Scene};

/// A joint of the tree, and the body that it carries: its child, or else its parent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Branch {
    pub joint: usize,
    pub body: usize,
}

/// Each branch follows the one that carries its other body, and each tree is listed in one run.
/// A tree's root is the world, a fixed body or a free one.
pub(super) fn branches(scene: &Scene, plan: &Plan) -> Vec<Branch> {
    if scene.joints.is_empty() {
        return Vec::new();
    }
    let ground = scene.bodies.len();
    let mut neighbours = vec![Vec::new(); ground + 1];
    for joint in spanning(scene, plan) {
        let [a, b] = ends(scene, &scene.joints[joint]);
        neighbours[a].push(Branch { joint, body: b });
        neighbours[b].push(Branch { joint, body: a });
    }
    // Locked axes can be joints to the world only at a root.
    let locked = (0..ground).filter(|&body| scene.bodies[body].locked.contains(&true));
    let parents = scene.joints.iter().filter_map(|joint| joint.parent);
    let (mut reached, mut tree) = (vec![false; ground + 1], Vec::new());
    for root in [ground].into_iter().chain(locked).chain(parents) {
        if std::mem::replace(&mut reached[root], true) {
            continue;
        }
        let mut pending: Vec<Branch> = neighbours[root].iter().rev().copied().collect();
        while let Some(branch) = pending.pop() {
            if !std::mem::replace(&mut reached[branch.body], true) {
                tree.push(branch);
                pending.extend(neighbours[branch.body].iter().rev());
            }
        }
    }
    tree
}

/// Whether a joint that is not in the tree closes a loop. One between fixed bodies does nothing.
pub(super) fn moves(scene: &Scene, joint: &Joint) -> bool {
    ends(scene, joint) != [scene.bodies.len(); 2]
}

/// The world and all fixed bodies are one node, after the bodies.
fn ends(scene: &Scene, joint: &Joint) -> [usize; 2] {
    let free = |body: &usize| !scene.bodies[*body].fixed;
    [joint.parent, Some(joint.child)].map(|end| end.filter(free).unwrap_or(scene.bodies.len()))
}

/// Kruskal's method. It leaves out plain joints where it can, since an engine closes a loop with a
/// constraint that has no coordinate to limit, brake or drive.
fn spanning(scene: &Scene, plan: &Plan) -> Vec<usize> {
    let leaders: Vec<_> = scene.joints.iter().filter_map(|joint| joint.follows).collect();
    let needs_coordinate = |index: usize| {
        let joint = &scene.joints[index];
        let Joint { name, kind, parent, child, point, axis, collide, .. } = joint.clone();
        let plain = Joint { collide, ..Joint::new(name, kind, parent, child, point, axis) };
        *joint != plain
            || plan.channels.contains(&Channel::Actuation(index))
            || leaders.iter().any(|coupling| coupling.joint == index)
    };
    let mut order: Vec<usize> = (0..scene.joints.len()).collect();
    order.sort_by_cached_key(|&index| {
        // Of the constraints that close loops, a ball's has the fewest rows.
        let rows = [JointKind::Ball, JointKind::Hinge, JointKind::Weld, JointKind::Slide];
        let rank = rows.iter().position(|&kind| kind == scene.joints[index].kind);
        Reverse((needs_coordinate(index), rank))
    });
    let mut group: Vec<usize> = (0..=scene.bodies.len()).collect();
    order.retain(|&index| {
        let [a, b] = ends(scene, &scene.joints[index]).map(|mut node| {
            while group[node] != node {
                group[node] = group[group[node]];
                node = group[node];
            }
            node
        });
        group[a] = b;
        a != b
    });
    order.sort_unstable();
    order
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{Body, Shape};

    /// Body 0 is fixed. Each hinge is a parent, a child and a friction.
    fn tree(hinges: &[(Option<usize>, usize, f64)]) -> Vec<(usize, usize)> {
        let bodies = vec![Body::new("link", Shape::Sphere { radius: 0.1 }); 4];
        let hinge = |&(parent, child, friction)| Joint {
            friction,
            ..Joint::new("pin", JointKind::Hinge, parent, child, [0.0; 3], [0.0, 0.0, 1.0])
        };
        let mut scene =
            Scene { bodies, joints: hinges.iter().map(hinge).collect(), ..Scene::default() };
        scene.bodies[0].fixed = true;
        branches(&scene, &Plan::default()).iter().map(|own| (own.joint, own.body)).collect()
    }

    #[test]
    fn a_tree_grows_from_the_ground_whichever_way_its_joints_point() {
        assert_eq!(tree(&[(Some(3), 2, 0.0), (Some(2), 0, 0.0), (None, 0, 0.0)]), [(1, 2), (0, 3)]);
        assert_eq!(tree(&[(Some(3), 1, 0.0), (Some(2), 1, 0.0)]), [(0, 1), (1, 2)]);
    }

    #[test]
    fn a_loop_is_cut_at_a_plain_joint() {
        let four_bar = [(None, 1, 0.1), (Some(1), 2, 0.0), (Some(2), 3, 0.1), (Some(0), 3, 0.1)];
        assert_eq!(tree(&four_bar), [(0, 1), (3, 3), (2, 2)]);
    }
}
