//! The balls and welds that close loops, and the joints that stand for tendons.

use super::Assembler;
use super::joints::SLACK;
use super::kinematics::Kinematics;
use crate::robot::tree::{Closure, Tendon};
use crate::scene::motion::BodyState;
use crate::scene::pose::Pose;
use crate::scene::{Coupling, JointKind, math};

impl Assembler<'_> {
    pub(super) fn add_closures(&mut self) {
        let (base, robot) = (self.placement.pose, self.robot);
        let reference = Kinematics::at_reference(robot, &base);
        let pose = |all: &Kinematics, link: Option<usize>| {
            link.map_or(Pose::WORLD, |link| all.links[link].pose())
        };
        for Closure { source, kind, links: [a, b], first, second } in &robot.closures {
            let at_reference =
                || pose(&reference, *b).inverse().carry(&pose(&reference, *a).carry(first));
            let first_now = pose(&self.start, *a).carry(first);
            let second_now = pose(&self.start, *b).carry(&second.unwrap_or_else(at_reference));
            let gap = math::length(math::sub(first_now.position, second_now.position));
            let twist = if *kind == JointKind::Weld {
                math::angle(first_now.orientation, second_now.orientation)
            } else {
                0.0
            };
            let reach =
                math::length(math::sub(first_now.position, pose(&self.start, a.or(*b)).position));
            if gap > SLACK * self.start.spread().max(reach) + f64::EPSILON.sqrt() || twist > SLACK {
                self.findings.lacks(
                    &source.place,
                    format_args!(
                        "two ends that start {} apart",
                        match twist > SLACK {
                            true => crate::units::quantity(twist, "rad"),
                            false => crate::units::quantity(gap, "m"),
                        }
                    ),
                );
            }
            let free = |link: &Option<usize>| {
                link.map(|link| self.first + link).filter(|&body| !self.scene.bodies[body].fixed)
            };
            let ends = match (free(a), free(b)) {
                (Some(child), None) | (None, Some(child)) => (None, child),
                (Some(parent), Some(child)) if parent != child => (Some(parent), child),
                _ => continue,
            };
            self.add_hidden(*kind, ends, [first_now.position, [0.0, 0.0, 1.0]], source);
        }
    }

    /// The tendon's length at the start, and its joints in the scene, each with its weight.
    pub(super) fn terms(&self, tendon: &Tendon) -> (f64, Vec<(usize, f64)>) {
        let length = tendon
            .terms
            .iter()
            .map(|&(joint, weight)| weight * self.robot.joints[joint].start)
            .sum();
        (
            length,
            tendon
                .terms
                .iter()
                .filter_map(|&(joint, weight)| Some((self.joints[joint]?, weight)))
                .collect(),
        )
    }

    /// Adds a joint whose q is the change of a tendon's length, and gives its index.
    ///
    /// A coupling ties only two joints, so the sum is made by a differential: a chain of massless
    /// carriers on one axis, of which each follows one term, and a joint from the world to the last.
    pub(super) fn add_differential(&mut self, tendon: &Tendon) -> usize {
        let (length, terms) = self.terms(tendon);
        let (kind, point) =
            (self.scene.joints[terms[0].0].kind, self.scene.joints[terms[0].0].point);
        let (frame, mut state) =
            ([point, [0.0, 0.0, 1.0]], BodyState { position: point, ..BodyState::WORLD });
        let (mut last, mut whole) = (None, 0);
        for &(joint, weight) in &terms {
            let rate = weight * self.scene.joints[joint].motion_at_start(self.scene).rate;
            (if kind == JointKind::Slide { &mut state.velocity } else { &mut state.spin })[2] +=
                rate;
            let carrier = self.add_carrier(&state, &tendon.source.place);
            whole = self.add_hidden(kind, (last.replace(carrier), carrier), frame, &tendon.source);
            self.scene.joints[whole].follows = Some(Coupling::new(joint, weight));
        }
        if let (Some(last), [_, _, ..]) = (last, &terms[..]) {
            whole = self.add_hidden(kind, (None, last), frame, &tendon.source);
        }
        self.equip(whole, &tendon.passive, length, &tendon.source);
        whole
    }
}
