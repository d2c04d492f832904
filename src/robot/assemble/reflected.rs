//! The mass that an actuator feels, from which a damping ratio gives a damping.

use nalgebra::{DMatrix, DVector};

use super::kinematics::Kinematics;
use crate::robot::Robot;
use crate::scene::JointKind;
use crate::scene::math::{UNIT_AXES, Vec3, add, cross, dot, sub};
use crate::scene::pose::Pose;

/// The most coordinates for which the mass matrix is built, since it is dense.
const MOST_COORDINATES: usize = 256;

/// What a unit rate of one coordinate does to the link that it carries.
struct Coordinate {
    link: usize,
    joint: Option<usize>,
    point: Vec3,
    velocity: Vec3,
    spin: Vec3,
}

/// M = Σ m·Jvᵀ·Jv + Jωᵀ·I·Jω over the links, plus armature, with every joint at its reference.
pub(super) struct MassMatrix {
    coordinates: Vec<Coordinate>,
    factor: nalgebra::Cholesky<f64, nalgebra::Dyn>,
}

impl MassMatrix {
    pub fn new(robot: &Robot) -> Option<Self> {
        let at = Kinematics::at_reference(robot, &Pose::WORLD);
        let coordinates =
            Some(coordinates(robot, &at)).filter(|all| all.len() <= MOST_COORDINATES)?;
        let armature =
            |own: &Coordinate| own.joint.map_or(0.0, |joint| robot.joints[joint].passive.armature);
        let mut matrix =
            DMatrix::from_diagonal(&DVector::from_vec(coordinates.iter().map(armature).collect()));
        for (index, link) in robot.links.iter().enumerate() {
            let solid = link.mass.placed(&at.links[index].pose());
            let chain =
                Vec::from_iter(std::iter::successors(Some(index), |&own| robot.links[own].parent));
            let moving = coordinates.iter().enumerate().filter(|own| chain.contains(&own.1.link));
            let moving = Vec::from_iter(moving.map(|(n, own)| {
                (n, add(own.velocity, cross(own.spin, sub(solid.centre, own.point))), own.spin)
            }));
            for (&(i, v, w), &(j, u, x)) in
                moving.iter().flat_map(|a| moving.iter().map(move |b| (a, b)))
            {
                matrix[(i, j)] +=
                    solid.mass * dot(v, u) + dot(w, solid.inertia.map(|row| dot(row, x)));
            }
        }
        for tendon in &robot.tendons {
            let row = row(&coordinates, &tendon.terms);
            matrix += &row * row.transpose() * tendon.passive.armature;
        }
        Some(Self { factor: matrix.cholesky()?, coordinates })
    }

    /// 1 / (J·M⁻¹·Jᵀ), for a length that is this weighted sum of joints.
    pub fn reflected(&self, terms: &[(usize, f64)]) -> f64 {
        let row = row(&self.coordinates, terms);
        1.0 / row.dot(&self.factor.solve(&row))
    }
}

fn row(coordinates: &[Coordinate], terms: &[(usize, f64)]) -> DVector<f64> {
    let weight = |own: &Coordinate| {
        terms.iter().filter(|term| Some(term.0) == own.joint).map(|term| term.1).sum()
    };
    DVector::from_vec(coordinates.iter().map(weight).collect())
}

fn coordinates(robot: &Robot, at: &Kinematics) -> Vec<Coordinate> {
    let mut all = Vec::new();
    let mut add = |link, joint, point, axes: &[Vec3], slides: bool| {
        let rates = |axis| if slides { (axis, [0.0; 3]) } else { ([0.0; 3], axis) };
        all.extend(axes.iter().copied().map(rates).map(|(velocity, spin)| Coordinate {
            link,
            joint,
            point,
            velocity,
            spin,
        }));
    };
    for link in (0..robot.links.len()).filter(|&link| robot.links[link].free.is_some()) {
        [true, false]
            .into_iter()
            .for_each(|slides| add(link, None, at.links[link].position, &UNIT_AXES, slides));
    }
    for (index, (joint, state)) in robot.joints.iter().zip(&at.joints).enumerate() {
        let axes = if joint.kind == JointKind::Ball { &UNIT_AXES[..] } else { &[state.axis] };
        add(joint.link, Some(index), state.carried.position, axes, joint.kind == JointKind::Slide);
    }
    all
}
