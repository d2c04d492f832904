//! Builds scenes with joints, and reads their histories.

use stiction::scene::{Body, Drive, Joint, JointKind, Object, Pair, Scene, Surface, Vec3};

use super::rig::*;

pub const Y: Vec3 = [0.0, 1.0, 0.0];

/// A bar of this mass and half-thickness between two points.
pub fn bar(from: Vec3, to: Vec3, mass: f64, half: f64) -> Body {
    let way = sub(to, from);
    let across = cross([0.0, 0.0, 1.0], way);
    let angle = libm::atan2(length(across), way[2]) / length(across).max(1e-300);
    let mut own = block([half, half, length(way) / 2.0], scale(add(from, to), 0.5));
    own.set_mass(mass);
    turned(own, scale(across, angle))
}

pub fn joint(
    kind: JointKind,
    parent: Option<usize>,
    child: usize,
    point: Vec3,
    axis: Vec3,
) -> Joint {
    Joint::new("joint", kind, parent, child, point, scale(axis, 1.0 / length(axis)))
}

pub fn hinge(parent: Option<usize>, child: usize, point: Vec3) -> Joint {
    joint(JointKind::Hinge, parent, child, point, Y)
}

pub fn rough(mut joint: Joint, friction: f64, kinetic: f64) -> Joint {
    (joint.friction, joint.kinetic_friction) = (friction, kinetic);
    joint
}

pub fn servo(position: f64, stiffness: f64, damping: f64) -> Option<Drive> {
    let mut drive = Drive::default();
    (drive.position, drive.stiffness, drive.damping) = (position, stiffness, damping);
    Some(drive)
}

/// Its bodies pass through each other.
pub fn mechanism(
    bodies: impl IntoIterator<Item = Body>,
    joints: impl IntoIterator<Item = Joint>,
) -> Scene {
    let mut scene = scene(0.5, bodies);
    scene.joints.extend(joints);
    for (a, b) in (0..scene.bodies.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let mut pair = Pair::new(Object::Body(a), Object::Body(b), Surface::default());
        pair.collide = false;
        scene.pairs.push(pair);
    }
    scene
}

/// Links of 1 kg that hang from the origin in a straight line, each along `way`.
pub fn chain(links: usize, way: Vec3, kind: JointKind) -> Scene {
    let at = |link: usize| scale(way, link as f64);
    let bars = (0..links).map(|link| bar(at(link), at(link + 1), 1.0, length(way) / 20.0));
    mechanism(bars, (0..links).map(|link| joint(kind, link.checked_sub(1), link, at(link), Y)))
}

/// The way down, turned about y by this angle.
pub fn hanging(angle: f64, size: f64) -> Vec3 {
    [-size * libm::sin(angle), 0.0, -size * libm::cos(angle)]
}

impl History {
    pub fn q(&self, joint: usize) -> f64 {
        self.joints[self.joints.len() - 1][joint].q
    }

    pub fn last_joint(&self, joint: usize) -> JointState {
        self.joints[self.joints.len() - 1][joint]
    }

    /// The most that any joint has come apart.
    pub fn widest_gap(&self) -> f64 {
        let gap = |states: &[State], joint: &Joint| {
            let carry = |body: Option<usize>, vector: Vec3, is_point: bool| {
                let Some(body) = body else { return vector };
                let (start, now) = (&self.scene.bodies[body], &states[body]);
                let [from, to] =
                    [start.position, now.position].map(|own| scale(own, f64::from(is_point)));
                add(
                    to,
                    rotate(compose(now.orientation, inverse(start.orientation)), sub(vector, from)),
                )
            };
            let way = sub(
                carry(Some(joint.child), joint.point, true),
                carry(joint.parent, joint.point, true),
            );
            length(if joint.kind == JointKind::Slide {
                cross(way, carry(joint.parent, joint.axis, false))
            } else {
                way
            })
        };
        let gaps = self
            .samples
            .iter()
            .flat_map(|states| self.scene.joints.iter().map(|joint| gap(states, joint)));
        gaps.max_by(f64::total_cmp).unwrap()
    }

    /// The least and the greatest change of the bodies' energy since the start.
    pub fn energy_range(&self) -> [f64; 2] {
        let changes = || (0..self.samples.len()).map(|sample| self.energy(sample) - self.energy(0));
        [changes().min_by(f64::total_cmp), changes().max_by(f64::total_cmp)].map(Option::unwrap)
    }
}
