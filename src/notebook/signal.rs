//! The names of signals, such as `crate.vx`.

use crate::scene::Scene;

/// A signal's name, taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Signal<'a> {
    /// A body, a soft body, a joint, a spring, a marker, a contact, `solver` or `cost`.
    pub owner: &'a str,
    /// The 3 of `jelly.p3.x`.
    pub particle: Option<usize>,
    pub field: Field,
    /// All but the field.
    path: &'a str,
}

/// A quantity of a body. An index is an axis, or a quaternion's component.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Field {
    Position(usize),
    Orientation(usize),
    Velocity(usize),
    AngularVelocity(usize),
    Offset(usize),
    Displacement,
    Rotation,
    Speed,
    Spin,
    Kinetic,
    Rotational,
    Potential,
    Elastic,
    AngularMomentum(usize),
    Mass,
    Inertia(usize),
    ContactForce(usize),
    NormalForce,
    FrictionForce,
    Penetration,
    SpringForce,
    /// Of a spring or a joint.
    Energy,
    JointPosition,
    JointRate,
    JointFriction,
    JointLoad,
    JointGap,
    Coefficient,
    Share,
    Slip,
    Residual,
    StepTime,
    SolverBytes,
}

/// Each field's name and SI unit.
pub(super) const FIELDS: &[(&str, Field, &str)] = &[
    ("x", Field::Position(0), "m"),
    ("y", Field::Position(1), "m"),
    ("z", Field::Position(2), "m"),
    ("qw", Field::Orientation(0), ""),
    ("qx", Field::Orientation(1), ""),
    ("qy", Field::Orientation(2), ""),
    ("qz", Field::Orientation(3), ""),
    ("vx", Field::Velocity(0), "m/s"),
    ("vy", Field::Velocity(1), "m/s"),
    ("vz", Field::Velocity(2), "m/s"),
    ("wx", Field::AngularVelocity(0), "rad/s"),
    ("wy", Field::AngularVelocity(1), "rad/s"),
    ("wz", Field::AngularVelocity(2), "rad/s"),
    ("dx", Field::Offset(0), "m"),
    ("dy", Field::Offset(1), "m"),
    ("dz", Field::Offset(2), "m"),
    ("displacement", Field::Displacement, "m"),
    ("rotation", Field::Rotation, "rad"),
    ("speed", Field::Speed, "m/s"),
    ("spin", Field::Spin, "rad/s"),
    ("kinetic", Field::Kinetic, "J"),
    ("rotational", Field::Rotational, "J"),
    ("potential", Field::Potential, "J"),
    ("elastic", Field::Elastic, "J"),
    ("lx", Field::AngularMomentum(0), "kg*m^2/s"),
    ("ly", Field::AngularMomentum(1), "kg*m^2/s"),
    ("lz", Field::AngularMomentum(2), "kg*m^2/s"),
    ("mass", Field::Mass, "kg"),
    ("ixx", Field::Inertia(0), "kg*m^2"),
    ("iyy", Field::Inertia(1), "kg*m^2"),
    ("izz", Field::Inertia(2), "kg*m^2"),
    ("fx", Field::ContactForce(0), "N"),
    ("fy", Field::ContactForce(1), "N"),
    ("fz", Field::ContactForce(2), "N"),
    ("normal_force", Field::NormalForce, "N"),
    ("friction_force", Field::FrictionForce, "N"),
    ("penetration", Field::Penetration, "m"),
    ("force", Field::SpringForce, "N"),
    ("energy", Field::Energy, "J"),
    ("q", Field::JointPosition, "rad"),
    ("rate", Field::JointRate, "rad/s"),
    ("friction", Field::JointFriction, "N*m"),
    ("load", Field::JointLoad, "N"),
    ("gap", Field::JointGap, "m"),
    ("mu", Field::Coefficient, ""),
    ("share", Field::Share, ""),
    ("slip", Field::Slip, "m/s"),
    ("residual", Field::Residual, "m/s"),
    ("step_time", Field::StepTime, "s"),
    ("solver_bytes", Field::SolverBytes, "B"),
];

impl Field {
    /// The SI unit; empty for a pure number. It depends on whether the owner is a slide.
    pub(super) fn unit(self, of_slide: bool) -> &'static str {
        match self {
            Self::JointPosition if of_slide => "m",
            Self::JointRate if of_slide => "m/s",
            Self::JointFriction if of_slide => "N",
            _ => FIELDS.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.2),
        }
    }

    /// Whether it is known without simulating.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Mass | Self::Inertia(_))
    }

    pub fn is_cost(self) -> bool {
        matches!(self, Self::StepTime | Self::SolverBytes)
    }

    /// Whether one particle of a soft body has it.
    pub fn is_of_particle(self) -> bool {
        use Field::{Displacement, Kinetic, Mass, Offset, Position, Potential, Speed, Velocity};
        matches!(self, Position(_) | Velocity(_) | Offset(_) | Displacement | Speed)
            || matches!(self, Kinetic | Potential | Mass | Self::Penetration)
    }

    pub fn is_of_body(self) -> bool {
        let is_of_gauge =
            matches!(self, Self::Coefficient | Self::Share | Self::Slip | Self::Residual);
        !(self.is_cost() || self.is_of_spring() || self.is_of_joint() || is_of_gauge)
    }

    pub fn is_of_contact(self) -> bool {
        matches!(
            self,
            Self::NormalForce | Self::FrictionForce | Self::Coefficient | Self::Share | Self::Slip
        )
    }

    pub fn is_of_marker(self) -> bool {
        matches!(self, Self::Position(_) | Self::Velocity(_) | Self::Speed)
    }

    pub fn is_of_joint(self) -> bool {
        use Field::{Energy, JointFriction, JointPosition, JointRate};
        self.is_of_weld() || matches!(self, JointPosition | JointRate | JointFriction | Energy)
    }

    pub fn is_of_weld(self) -> bool {
        matches!(self, Self::JointLoad | Self::JointGap)
    }

    pub fn is_of_spring(self) -> bool {
        matches!(self, Self::SpringForce | Self::Energy)
    }
}

impl<'a> Signal<'a> {
    /// Takes a name apart, without asking whether a scene has such an owner.
    pub fn parse(name: &'a str) -> Option<Self> {
        let (path, field) = name.rsplit_once('.')?;
        let field = FIELDS.iter().find(|entry| entry.0 == field)?.1;
        let of_soft = path
            .split_once(".p")
            .and_then(|(soft, digits)| Some((soft, Some(digits.parse().ok()?))));
        let (owner, particle) = of_soft.unwrap_or((path, None));
        Some(Self { owner, particle, field, path })
    }

    /// As the signal of a model's body or joint, even if that is called `p3`.
    pub fn of_model(self) -> Self {
        Self { owner: self.path, particle: None, ..self }
    }

    /// The same, if the scene has such a model.
    pub fn in_scene(self, scene: &Scene) -> Self {
        if scene.models.iter().any(|model| &*model.name == self.owner) {
            self.of_model()
        } else {
            self
        }
    }
}
