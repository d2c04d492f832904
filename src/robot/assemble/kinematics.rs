//! Where a robot's links and joints are, and how they move, given its joints' coordinates.

use crate::robot::Robot;
use crate::robot::tree::TreeJoint;
use crate::scene::JointKind;
use crate::scene::math::{self, IDENTITY, Vec3, add, scale, sub};
use crate::scene::motion::BodyState;
use crate::scene::pose::Pose;

pub(super) struct Kinematics {
    /// Of each link's origin.
    pub links: Vec<BodyState>,
    pub joints: Vec<JointState>,
}

/// In world axes.
pub(super) struct JointState {
    pub axis: Vec3,
    /// Of its point, as moved by this joint and those before it.
    pub carried: BodyState,
}

/// Each link's pose at the start.
pub(crate) fn link_poses(robot: &Robot, base: &Pose) -> Vec<Pose> {
    Kinematics::at_start(robot, base).links.iter().map(BodyState::pose).collect()
}

impl Kinematics {
    pub fn at_start(robot: &Robot, base: &Pose) -> Self {
        Self::new(robot, base, true)
    }

    /// At rest, with every joint at its reference.
    pub fn at_reference(robot: &Robot, base: &Pose) -> Self {
        Self::new(robot, base, false)
    }

    /// How far the links' origins lie from the first, at most.
    pub fn spread(&self) -> f64 {
        let distances =
            self.links.iter().map(|own| math::length(sub(own.position, self.links[0].position)));
        distances.fold(0.0, f64::max)
    }

    fn new(robot: &Robot, base: &Pose, at_start: bool) -> Self {
        let mut own = Self { links: Vec::new(), joints: Vec::new() };
        let mut joints = robot.joints.iter().peekable();
        for (index, link) in robot.links.iter().enumerate() {
            let parent =
                link.parent.map_or(BodyState::WORLD.carrying(base), |parent| own.links[parent]);
            let mut state = parent.carrying(&link.pose);
            if let Some(free) = link.free.filter(|_| at_start) {
                let Pose { position, orientation } =
                    free.pose.map_or(state.pose(), |pose| base.carry(&pose));
                let (velocity, spin) =
                    (base.turn(free.velocity), math::rotate(orientation, free.spin));
                state = BodyState { position, orientation, velocity, spin };
            }
            while let Some(joint) = joints.next_if(|joint| joint.link == index) {
                let axis = state.pose().turn(joint.axis);
                let mut carried = state.carrying(&Pose { position: joint.point, ..Pose::WORLD });
                if at_start {
                    carried = moved(carried, joint, axis);
                    state = carried
                        .carrying(&Pose { position: scale(joint.point, -1.0), ..Pose::WORLD });
                }
                own.joints.push(JointState { axis, carried });
            }
            own.links.push(state);
        }
        own
    }
}

/// The state of a joint's point once the joint has its position and its rate.
fn moved(before: BodyState, joint: &TreeJoint, axis: Vec3) -> BodyState {
    let (travel, rate) = (joint.start - joint.reference, scale(axis, joint.rates[0]));
    if joint.kind == JointKind::Slide {
        let position = add(before.position, scale(axis, travel));
        return BodyState { position, velocity: add(before.velocity_at(position), rate), ..before };
    }
    let is_ball = joint.kind == JointKind::Ball;
    let turn =
        if is_ball { joint.turn } else { math::from_rotation_vector(scale(joint.axis, travel)) };
    let orientation =
        if turn == IDENTITY { before.orientation } else { math::compose(before.orientation, turn) };
    let spin = if is_ball { math::rotate(orientation, joint.rates) } else { rate };
    BodyState { orientation, spin: add(before.spin, spin), ..before }
}
