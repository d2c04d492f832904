//! The settings of the built-in solvers, and their names in a study.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What stands before the dot in the names that must keep clear of users' own.
pub(crate) const PREFIX: &str = "solver";

/// The value of a setting, or of an external engine's option.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Flag(bool),
    /// A number.
    Number(f64),
    /// One of a few words.
    Word(Arc<str>),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => word.fmt(f),
        }
    }
}

/// The values that a setting takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Domain {
    Flag,
    Real {
        min: f64,
        max: f64,
    },
    /// Multiples of `step`.
    Whole {
        min: u32,
        max: u32,
        step: u32,
    },
    Words(&'static [&'static str]),
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Flag => write!(f, "true or false"),
            Self::Real { min, max } if max == f64::MAX => write!(f, "a number from {min} up"),
            Self::Real { min, max } => write!(f, "a number from {min} to {max}"),
            Self::Whole { min, max, step: 1 } => write!(f, "a whole number from {min} to {max}"),
            Self::Whole { min, max, step } => write!(f, "a multiple of {step} from {min} to {max}"),
            Self::Words(words) => write!(f, "one of \"{}\"", words.join("\", \"")),
        }
    }
}

/// A value that a setting does not take.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{name}` must be {domain}, not {value}")]
pub(crate) struct SettingError {
    pub name: &'static str,
    pub domain: Domain,
    pub value: Value,
}

/// One setting, as a study sees it.
#[derive(Debug)]
pub(crate) struct Setting {
    pub name: &'static str,
    /// The SI unit; empty for a pure number.
    pub unit: &'static str,
    pub domain: Domain,
    /// Words are held as their index in the domain, flags as 0 and 1.
    read: fn(&Settings) -> f64,
    write: fn(&mut Settings, f64),
}

impl Setting {
    pub fn named(name: &str) -> Option<&'static Self> {
        SETTINGS.iter().find(|setting| setting.name == name)
    }

    /// The setting whose name differs from this one only by having, or lacking, the [`PREFIX`].
    pub fn but_for_prefix(name: &str) -> Option<&'static Self> {
        match name.split_once('.') {
            Some((PREFIX, bare)) => Self::named(bare),
            _ => Self::named(&format!("{PREFIX}.{name}")),
        }
    }

    pub fn get(&self, settings: &Settings) -> Value {
        let number = (self.read)(settings);
        match self.domain {
            Domain::Flag => Value::Flag(number != 0.0),
            Domain::Words(words) => Value::Word(words[number as usize].into()),
            Domain::Real { .. } | Domain::Whole { .. } => Value::Number(number),
        }
    }

    pub fn set(&self, settings: &mut Settings, value: &Value) -> Result<(), SettingError> {
        let number = match (self.domain, value) {
            (Domain::Flag, &Value::Flag(flag)) => Some(f64::from(flag)),
            (Domain::Flag, &Value::Number(x)) => (x == 0.0 || x == 1.0).then_some(x),
            (Domain::Real { min, max }, &Value::Number(x)) => (min..=max).contains(&x).then_some(x),
            (Domain::Whole { min, max, step }, &Value::Number(x)) => {
                let inside = (f64::from(min)..=f64::from(max)).contains(&x);
                (inside && x % f64::from(step) == 0.0).then_some(x)
            }
            (Domain::Words(words), Value::Word(word)) => {
                words.iter().position(|known| *known == &**word).map(|index| index as f64)
            }
            _ => None,
        };
        let refusal =
            || SettingError { name: self.name, domain: self.domain, value: value.clone() };
        (self.write)(settings, number.ok_or_else(refusal)?);
        Ok(())
    }
}

/// The set of friction forces that a contact allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cone {
    /// Coulomb's cone.
    Circle,
    /// A pyramid inside the cone, with an edge along the first tangent.
    Inscribed,
    /// A pyramid around the cone, with a face normal along the first tangent.
    Circumscribed,
}

/// Where the friction of a contact between rigid bodies acts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ContactFriction {
    /// One exact block for the whole patch.
    Patch,
    /// At up to two anchors, which share the patch's load.
    Anchors,
    /// At each corner, within a cone of its own.
    Point,
}

/// How a contact's normal and tangents are solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FrictionMode {
    /// The tangents on the disk of the current normal impulse.
    #[default]
    FixedNormal,
    /// All three at once, on the exact Coulomb cone.
    Coupled,
    /// The convex relaxation, under which a sliding body glides up by μ·v·dt.
    Convex,
}

/// How the poses of rigid bodies advance in time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Positions {
    /// With the mean of the velocities at a step's start and end.
    #[default]
    SecondOrder,
    /// With the velocity at a step's end.
    Euler,
}

/// How particles advance in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Integrator {
    /// Velocity first, then position.
    Symplectic,
    /// Explicit Euler.
    Euler,
    /// Explicit midpoint.
    Midpoint,
    /// Classic Runge–Kutta.
    Rk4,
}

/// The friction law of particles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ParticleFriction {
    /// Sticks without creep.
    Anchor,
    /// Viscous below `static_threshold`.
    Threshold,
    /// No friction.
    Off,
}

/// The settings of the built-in engines. Other engines ignore them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The share of an anchor's displacement that a step takes back. Unless `friction` is set, 0
    /// selects point friction.
    pub anchor_beta: f64,
    /// The most sweeps over the contacts in a substep.
    pub iterations: u32,
    /// Full solver steps in one `dt`.
    pub substeps: u32,
    /// Whether a step starts from the last one's impulses.
    pub warm_start: bool,
    /// The cone, or a pyramid in its place.
    pub cone: Cone,
    /// The pyramid's sides.
    pub cone_sides: u32,
    /// m/N at each contact; above 0 it selects point friction in place of the patch.
    pub compliance: f64,
    /// `solver.relaxation`: a compliant contact's damping over its stiffness, s.
    #[serde(default)]
    pub relaxation: f64,
    /// The rate at which an overlap of rigid bodies decays, 1/s; 0 leaves overlaps as they are.
    pub push_out_rate: f64,
    /// `solver.friction`. With `None`, `anchor_beta` and `compliance` choose.
    #[serde(default)]
    pub friction: Option<ContactFriction>,
    /// `solver.friction_mode`.
    #[serde(default)]
    pub friction_mode: FrictionMode,
    /// `solver.direct`: whether direct solves help the sweeps.
    #[serde(default = "direct_by_default")]
    pub direct: bool,
    /// `solver.positions`.
    #[serde(default)]
    pub positions: Positions,
    /// For particles.
    pub integrator: Integrator,
    /// For particles.
    pub particle_friction: ParticleFriction,
    /// A particle this near a surface touches it, m.
    pub contact_epsilon: f64,
    /// The slip speed below which a particle has its static coefficient, m/s.
    pub static_threshold: f64,
}

fn direct_by_default() -> bool {
    true
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            anchor_beta: 0.2,
            iterations: 12,
            substeps: 1,
            warm_start: true,
            cone: Cone::Circle,
            cone_sides: 4,
            compliance: 0.0,
            relaxation: 0.0,
            push_out_rate: 50.0,
            friction: None,
            friction_mode: FrictionMode::default(),
            direct: direct_by_default(),
            positions: Positions::default(),
            integrator: Integrator::Symplectic,
            particle_friction: ParticleFriction::Anchor,
            contact_epsilon: 0.01,
            static_threshold: 0.03,
        }
    }
}

impl Settings {
    /// The friction model that is in force. The modes that solve a corner's rows at once need friction
    /// at each corner, and a spring needs a normal row there, which a patch lacks.
    pub(crate) fn contact_friction(&self) -> ContactFriction {
        use ContactFriction::{Patch, Point};
        match self.friction {
            _ if self.friction_mode != FrictionMode::FixedNormal => Point,
            None | Some(Patch) if self.compliance > 0.0 => Point,
            None if self.anchor_beta == 0.0 => Point,
            chosen => chosen.unwrap_or(Patch),
        }
    }

    /// What a row's note says where one setting chooses for another, or leaves it without effect.
    pub(crate) fn overrulings(&self) -> impl Iterator<Item = &'static str> {
        let at_points = self.contact_friction() == ContactFriction::Point;
        let by_mode = self.friction_mode != FrictionMode::FixedNormal;
        let by_compliance = self.compliance > 0.0 && at_points;
        let beta_is_set = ![0.0, Self::default().anchor_beta].contains(&self.anchor_beta);
        let notes = [
            (by_compliance, "compliance selects point friction"),
            (
                self.relaxation > 0.0 && self.compliance == 0.0,
                "without compliance, solver.relaxation does nothing",
            ),
            (by_mode, "solver.friction_mode selects point friction"),
            (
                at_points && beta_is_set,
                "point friction has no anchors, so anchor_beta does nothing",
            ),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note))
    }
}

macro_rules! setting {
    ($name:ident, $unit:literal, $domain:expr, $read:expr, $write:expr) => {
        Setting {
            name: stringify!($name),
            unit: $unit,
            domain: $domain,
            read: |settings| $read(settings.$name),
            write: |settings, number| settings.$name = $write(number),
        }
    };
    (real $name:ident, $unit:literal, $max:expr) => {
        setting!($name, $unit, Domain::Real { min: 0.0, max: $max }, f64::from, f64::from)
    };
    (whole $name:ident, $min:literal ..= $max:literal by $step:literal) => {
        setting!($name, "", Domain::Whole { min: $min, max: $max, step: $step }, f64::from, |x| x as u32)
    };
    // The variants stand in the order of their declaration.
    (words $name:ident, $($word:literal => $variant:expr),+) => {
        setting!($name, "", Domain::Words(&[$($word),+]), |v| f64::from(v as u8), |x| [$($variant),+][x as usize])
    };
}

pub(crate) static SETTINGS: &[Setting] = &[
    setting!(real anchor_beta, "", 1.0),
    setting!(whole iterations, 1..=10_000 by 1),
    setting!(whole substeps, 1..=1_000 by 1),
    setting!(warm_start, "", Domain::Flag, f64::from, |x| x != 0.0),
    setting!(words cone, "circle" => Cone::Circle, "inscribed" => Cone::Inscribed,
        "circumscribed" => Cone::Circumscribed),
    setting!(whole cone_sides, 4..=64 by 2),
    setting!(real compliance, "m/N", f64::MAX),
    setting!(real push_out_rate, "Hz", f64::MAX),
    Setting {
        name: "solver.friction",
        unit: "",
        domain: Domain::Words(&["patch", "anchors", "point"]),
        read: |settings| f64::from(settings.contact_friction() as u8),
        write: |settings, index| {
            use ContactFriction::{Anchors, Patch, Point};
            settings.friction = Some([Patch, Anchors, Point][index as usize]);
        },
    },
    Setting {
        name: "solver.friction_mode",
        ..setting!(words friction_mode, "fixed_normal" => FrictionMode::FixedNormal,
            "coupled" => FrictionMode::Coupled, "convex" => FrictionMode::Convex)
    },
    Setting {
        name: "solver.direct",
        ..setting!(direct, "", Domain::Flag, f64::from, |x| x != 0.0)
    },
    Setting {
        name: "solver.positions",
        ..setting!(words positions, "second_order" => Positions::SecondOrder, "euler" => Positions::Euler)
    },
    Setting { name: "solver.relaxation", ..setting!(real relaxation, "s", f64::MAX) },
    setting!(words integrator, "symplectic" => Integrator::Symplectic, "euler" => Integrator::Euler,
        "midpoint" => Integrator::Midpoint, "rk4" => Integrator::Rk4),
    setting!(words particle_friction, "anchor" => ParticleFriction::Anchor,
        "threshold" => ParticleFriction::Threshold, "off" => ParticleFriction::Off),
    setting!(real contact_epsilon, "m", f64::MAX),
    setting!(real static_threshold, "m/s", f64::MAX),
];

#[cfg(test)]
mod tests {
    use super::ContactFriction::{Anchors, Patch, Point};
    use super::FrictionMode::{Convex, FixedNormal};
    use super::*;

    #[test]
    fn a_setting_that_overrules_or_idles_another_leaves_a_note() {
        for (friction, friction_mode, anchor_beta, compliance, in_force, note) in [
            (None, FixedNormal, 0.2, 0.0, Patch, None),
            (None, FixedNormal, 0.0, 0.0, Point, None),
            (Some(Patch), FixedNormal, 0.0, 0.0, Patch, None),
            (Some(Anchors), FixedNormal, 0.0, 1e-6, Anchors, None),
            (Some(Patch), FixedNormal, 0.2, 1e-6, Point, Some("compliance")),
            (Some(Anchors), Convex, 0.2, 0.0, Point, Some("solver.friction_mode")),
            (Some(Point), FixedNormal, 0.5, 0.0, Point, Some("anchor_beta")),
        ] {
            let own = Settings {
                friction,
                friction_mode,
                anchor_beta,
                compliance,
                ..Settings::default()
            };
            assert_eq!(own.contact_friction(), in_force);
            let notes: Vec<_> = own.overrulings().collect();
            assert_eq!(notes.len(), usize::from(note.is_some()), "{own:?}");
            assert!(note.is_none_or(|cause| notes[0].contains(cause)), "{notes:?}");
        }
    }
}
