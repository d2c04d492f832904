//! Which joints belong together, in what order to eliminate them, and which lie on loops.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::scene::Joint;

pub fn ends(joint: &Joint) -> [Option<usize>; 2] {
    [joint.parent, Some(joint.child)]
}

/// Two joints are neighbours if they share a free body or a coupling.
pub struct Graph<'a> {
    pub joints: &'a [Joint],
    pub free: Vec<bool>,
    /// The joints of each free body, and each joint's couplings as the follower and the leader.
    of_body: Vec<Vec<usize>>,
    pub gears: Vec<Vec<[usize; 2]>>,
}

impl<'a> Graph<'a> {
    pub fn new(joints: &'a [Joint], free: impl Fn(usize) -> bool, bodies: usize) -> Self {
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
    pub fn groups(&self) -> Vec<Vec<usize>> {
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

    /// Each free body's mass with all that hangs on it, which is every branch but the heaviest or the one
    /// to the world. The bodies of a loop each get the greatest such mass of their neighbours and themselves.
    pub fn carried(&self, mut masses: Vec<f64>) -> Vec<f64> {
        let mut left = vec![true; self.joints.len()];
        let mut degrees: Vec<_> = self.of_body.iter().map(Vec::len).collect();
        // The bits of positive numbers are in the order of the numbers.
        let tip = |body: usize, mass: f64| Reverse((mass.to_bits(), body));
        let tips = (0..degrees.len()).filter(|&body| degrees[body] == 1);
        let mut tips: BinaryHeap<_> = tips.map(|body| tip(body, masses[body])).collect();
        while let Some(Reverse((_, body))) = tips.pop() {
            let Some(&joint) = self.of_body[body].iter().find(|&&joint| left[joint]) else {
                continue;
            };
            for other in self.free_ends(joint).filter(|&other| other != body) {
                (left[joint], masses[other], degrees[other]) =
                    (false, masses[other] + masses[body], degrees[other] - 1);
                tips.extend((degrees[other] == 1).then(|| tip(other, masses[other])));
            }
        }
        let own = masses.clone();
        for joint in (0..left.len()).filter(|&joint| left[joint]) {
            let most = self.free_ends(joint).map(|body| own[body]).fold(0.0, f64::max);
            self.free_ends(joint).for_each(|body| masses[body] = masses[body].max(most));
        }
        masses
    }

    /// The joints that are left once all tips have been cut off. A locked axis ties its body to the world.
    pub fn on_loops(&self, locked: impl Fn(usize) -> bool) -> Vec<bool> {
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
