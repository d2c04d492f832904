//! The joints of the tree, and the couplings between them.

use super::Assembler;
use crate::robot::tree::{self, Passive, Source};
use crate::scene::math::{IDENTITY, Vec3};
use crate::scene::model::ModelJoint;
use crate::scene::{Coupling, Joint, JointKind};
use crate::units::number;

/// A keyframe's numbers are rounded, or taken from a run with soft constraints. So a coupling or a loop
/// may start open by this many radians, or this share of the model's size.
pub(super) const SLACK: f64 = 1e-3;

impl Assembler<'_> {
    /// A link with several joints hangs from a chain of carriers, and one with none is welded.
    pub(super) fn add_tree(&mut self) {
        let mut joints = self.robot.joints.iter().enumerate().peekable();
        for (index, link) in self.robot.links.iter().enumerate() {
            let (body, mut parent) =
                (self.first + index, link.parent.map(|parent| self.first + parent));
            let own =
                Vec::from_iter(std::iter::from_fn(|| joints.next_if(|own| own.1.link == index)));
            if self.scene.bodies[body].fixed || link.free.is_some() {
                continue;
            }
            if own.is_empty() {
                let point = self.scene.bodies[body].position;
                self.add_hidden(
                    JointKind::Weld,
                    (parent, body),
                    [point, [0.0, 0.0, 1.0]],
                    &link.source,
                );
            }
            for (place, &(number, joint)) in own.iter().enumerate() {
                let (axis, carried) =
                    (self.start.joints[number].axis, self.start.joints[number].carried);
                let child = if place + 1 == own.len() {
                    body
                } else {
                    self.add_carrier(&carried, &joint.source.place)
                };
                let added = self.add_hidden(
                    joint.kind,
                    (parent, child),
                    [carried.position, axis],
                    &joint.source,
                );
                self.scene.joints[added].name =
                    format!("{}.{}", self.model.name, joint.label).into();
                self.model.joints.last_mut().into_iter().for_each(|own| {
                    (own.name, own.start) = (Some(joint.source.name.clone()), joint.start);
                    own.is_given = joint.is_moved;
                });
                self.equip(added, &joint.passive, joint.start, &joint.source);
                if joint.turn != IDENTITY
                    && (joint.passive.limits.is_some() || joint.passive.stiffness > 0.0)
                {
                    self.findings.lacks(
                        &joint.source.place,
                        "a limit or a spring on a ball that starts turned",
                    );
                }
                (self.joints[number], parent) = (Some(added), Some(child));
            }
        }
        self.check_masses();
    }

    /// Adds an ideal joint that the file does not name, and gives its index. The geoms say what touches.
    pub(super) fn add_hidden(
        &mut self,
        kind: JointKind,
        (parent, child): (Option<usize>, usize),
        [point, axis]: [Vec3; 2],
        source: &Source,
    ) -> usize {
        let (index, name) = (
            self.scene.joints.len(),
            format!("{}.(joint {})", self.model.name, self.model.joints.len()),
        );
        self.scene
            .joints
            .push(Joint { collide: true, ..Joint::new(name, kind, parent, child, point, axis) });
        self.model.joints.push(ModelJoint {
            joint: index,
            name: None,
            start: 0.0,
            is_given: false,
            place: source.place.clone(),
        });
        index
    }

    /// `start` is the file's coordinate where the joint's is 0.
    pub(super) fn equip(&mut self, index: usize, passive: &Passive, start: f64, source: &Source) {
        let Passive { limits, friction, damping, stiffness, rest, armature } = *passive;
        let joint = &mut self.scene.joints[index];
        (joint.friction, joint.kinetic_friction, joint.damping) = (friction, friction, damping);
        (joint.stiffness, joint.armature) = (stiffness, armature);
        joint.rest = if stiffness > 0.0 { rest - start } else { 0.0 };
        joint.limits = limits.map(|own| own.map(|limit| limit - start));
        if let Some([least, most]) =
            limits.filter(|own| !(own[0] - SLACK..=own[1] + SLACK).contains(&start))
        {
            let [start, least, most] = [start, least, most].map(|own| number(own, 4));
            let warning = source.span.warning(format!(
                "this starts at {start}, outside its limits of {least} to {most}"
            ));
            let hint = "each engine pushes it back in its own way; give it a position inside them, with `start`";
            self.findings.warnings.push(warning.hint(hint));
        }
    }

    pub(super) fn add_couplings(&mut self) {
        for coupling in &self.robot.couplings {
            let tree::Coupling { ref source, follower, leader, offset, ratio } = *coupling;
            let travel =
                |joint: usize| self.robot.joints[joint].start - self.robot.joints[joint].reference;
            let scale = if self.robot.joints[follower].kind == JointKind::Slide {
                self.start.spread()
            } else {
                1.0
            };
            if (travel(follower) - offset - ratio * leader.map_or(0.0, travel)).abs()
                > SLACK * scale
            {
                self.findings.lacks(&source.place, "joints that do not start in its relation");
            }
            let Some(follower) = self.joints[follower] else { continue };
            match leader.and_then(|leader| self.joints[leader]).filter(|_| ratio != 0.0) {
                None => self.scene.joints[follower].limits = Some([0.0; 2]),
                Some(leader) => self.couple(follower, leader, ratio, source),
            }
        }
    }

    /// A joint follows only one other, so the two groups are tied at their roots.
    fn couple(&mut self, follower: usize, leader: usize, ratio: f64, source: &Source) {
        let [(root, own), (other_root, other)] =
            [follower, leader].map(|joint| self.root_of(joint));
        if root != other_root {
            self.scene.joints[root].follows = Some(match root == follower {
                true => Coupling::new(leader, ratio),
                false => Coupling::new(other_root, ratio * other / own),
            });
        } else if (own - ratio * other).abs() > SLACK * own.abs() {
            self.findings.lacks(&source.place, "joints that other couplings tie in another ratio");
        }
    }

    /// The joint that one follows in the end, and how far it moves for each unit of that one's q.
    pub(super) fn root_of(&self, mut joint: usize) -> (usize, f64) {
        let mut ratio = 1.0;
        while let Some(coupling) = self.scene.joints[joint].follows {
            (joint, ratio) = (coupling.joint, ratio * coupling.ratio);
        }
        (joint, ratio)
    }
}
