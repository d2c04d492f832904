//! How a body's points move, and what that means for a joint. It is the same for every engine.

use super::math::{self, IDENTITY, Quat, Vec3, add, cross, dot, length, scale, sub};
use super::pose::Pose;
use super::{Body, Joint, JointKind, Scene, Spring, SpringEnd};

/// A body's pose and velocities at one instant, in world axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyState {
    pub position: Vec3,
    pub orientation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
}

impl BodyState {
    pub const WORLD: Self =
        Self { position: [0.0; 3], orientation: IDENTITY, velocity: [0.0; 3], spin: [0.0; 3] };

    pub fn at_start(body: &Body) -> Self {
        let Body { position, orientation, velocity, spin, .. } = *body;
        Self { position, orientation, velocity, spin }
    }

    /// Where a point is that is given from the centre of mass, in the body's axes.
    pub fn place(&self, point: Vec3) -> Vec3 {
        add(self.position, math::rotate(self.orientation, point))
    }

    pub fn pose(&self) -> Pose {
        Pose { position: self.position, orientation: self.orientation }
    }

    /// The state of a frame that has this pose in the body's.
    pub fn carrying(&self, frame: &Pose) -> Self {
        let Pose { position, orientation } = self.pose().carry(frame);
        Self { position, orientation, velocity: self.velocity_at(position), spin: self.spin }
    }

    /// v + ω × r, for the body's point that is now at this place.
    pub fn velocity_at(&self, place: Vec3) -> Vec3 {
        add(self.velocity, cross(self.spin, sub(place, self.position)))
    }

    /// A vector of the world, in the body's axes.
    fn own(&self, vector: Vec3) -> Vec3 {
        math::rotate(math::inverse(self.orientation), vector)
    }
}

/// The motion of a joint's child against its parent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct JointMotion {
    /// The rate of q. For a ball it is the size of the relative spin.
    pub rate: f64,
    /// How far the two bodies' copies of the point are apart; for a slide, across its axis.
    pub gap: f64,
    /// The velocity of the child's copy that the joint does not allow.
    pub stray_velocity: Vec3,
    /// The same for the child's spin.
    pub stray_spin: Vec3,
}

impl Joint {
    /// Its motion while the scene's bodies are in these states.
    pub(crate) fn motion(&self, scene: &Scene, state: impl Fn(usize) -> BodyState) -> JointMotion {
        let states = |body: usize| [BodyState::at_start(&scene.bodies[body]), state(body)];
        let [parent, child] =
            [self.parent.map_or([BodyState::WORLD; 2], states), states(self.child)];
        let [held, point] = [parent, child]
            .map(|[start, now]| now.place(start.own(sub(self.point, start.position))));
        let axis = math::rotate(parent[1].orientation, parent[0].own(self.axis));
        let across = |vector: Vec3| sub(vector, scale(axis, dot(axis, vector)));

        let apart = sub(point, held);
        let velocity = sub(child[1].velocity_at(point), parent[1].velocity_at(point));
        let spin = sub(child[1].spin, parent[1].spin);
        let (rate, apart, stray_velocity, stray_spin) = match self.kind {
            JointKind::Hinge => (dot(axis, spin), apart, velocity, across(spin)),
            JointKind::Slide => (dot(axis, velocity), across(apart), across(velocity), spin),
            JointKind::Ball => (length(spin), apart, velocity, [0.0; 3]),
            JointKind::Weld => (0.0, apart, velocity, spin),
        };
        JointMotion { rate, gap: length(apart), stray_velocity, stray_spin }
    }

    pub(crate) fn motion_at_start(&self, scene: &Scene) -> JointMotion {
        self.motion(scene, |body| BodyState::at_start(&scene.bodies[body]))
    }

    /// What its spring and its armature hold: ½·k·(q − rest)² + ½·a·rate², J.
    pub(crate) fn energy(&self, q: f64, rate: f64) -> f64 {
        0.5 * (self.stiffness * (q - self.rest) * (q - self.rest) + self.armature * rate * rate)
    }
}

impl Spring {
    /// Where its ends start, given the rigid body at its near one.
    pub(crate) fn ends_at_start(&self, scene: &Scene, near: usize) -> [Vec3; 2] {
        let on = |body: usize, point| BodyState::at_start(&scene.bodies[body]).place(point);
        let far = match self.to {
            SpringEnd::Body(far) => on(far, self.points[1]),
            SpringEnd::Point(point) => point,
        };
        [on(near, self.points[0]), far]
    }
}

impl Scene {
    /// For each body, a number that it shares with all to which joints tie it. It is `None` for a
    /// fixed body, and for those that are tied to one or to the world.
    pub(super) fn mechanisms(&self) -> Vec<Option<usize>> {
        let own = |(index, body): (usize, &Body)| (!body.fixed).then_some(index);
        let mut numbers: Vec<Option<usize>> = self.bodies.iter().enumerate().map(own).collect();
        for joint in &self.joints {
            let ends = [joint.parent.and_then(|parent| numbers[parent]), numbers[joint.child]];
            let (kept, lost) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
            numbers.iter_mut().filter(|own| **own == lost).for_each(|own| *own = kept);
        }
        numbers
    }
}
