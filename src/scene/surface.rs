use serde::{Deserialize, Serialize};

use super::geom::GeomRules;

/// What a contact needs to know of a material.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Surface {
    /// The static coefficient.
    pub friction: f64,
    /// The coefficient while sliding.
    pub kinetic_friction: f64,
    /// Separation speed over approach speed, 0 to 1.
    pub restitution: f64,
    /// Torque against rolling over normal force, m.
    pub rolling_friction: f64,
    /// Torque against spin about the normal over normal force, m, at single-point contacts.
    pub spin_friction: f64,
    /// If it is that of a geom in a robot's file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) geom: Option<GeomRules>,
}

impl Surface {
    /// A surface with one coefficient for sticking and sliding, and nothing else.
    pub fn with_friction(friction: f64) -> Self {
        Self {
            friction,
            kinetic_friction: friction,
            restitution: 0.0,
            rolling_friction: 0.0,
            spin_friction: 0.0,
            geom: None,
        }
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self::with_friction(0.5)
    }
}

/// How two bodies' friction coefficients give their contact's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Combine {
    /// √(a·b)
    #[default]
    Geometric,
    /// The smaller.
    Min,
    /// The larger.
    Max,
    /// (a + b) / 2
    Mean,
    /// a·b
    Product,
}

impl Combine {
    /// The surface of a contact between `a` and `b`. Lengths and restitution take the larger. Two
    /// shapes of MJCF files, or of URDF files, follow their format's own rule instead.
    pub fn surfaces(self, a: &Surface, b: &Surface) -> Surface {
        a.by_file_rule(b).unwrap_or_else(|| {
            let (a, b) = (a.alone(), b.alone());
            Surface {
                friction: self.mix(a.friction, b.friction),
                kinetic_friction: self.mix(a.kinetic_friction, b.kinetic_friction),
                restitution: a.restitution.max(b.restitution),
                rolling_friction: a.rolling_friction.max(b.rolling_friction),
                spin_friction: a.spin_friction.max(b.spin_friction),
                geom: None,
            }
        })
    }

    pub(super) fn mix(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Geometric => (a * b).sqrt(),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Mean => (a + b) / 2.0,
            Self::Product => a * b,
        }
    }
}

/// A rigid or a soft body, by its index in the scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Object {
    /// An index into `Scene::bodies`.
    Body(usize),
    /// An index into `Scene::softs`.
    Soft(usize),
}

/// The surface between two objects, in place of the combine rule.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pair {
    /// The two objects, in either order.
    pub objects: [Object; 2],
    /// Their contact's surface.
    pub surface: Surface,
    /// False lets two rigid bodies pass through each other.
    #[serde(default = "touches")]
    pub collide: bool,
}

fn touches() -> bool {
    true
}

impl Pair {
    /// Gives the contacts between `a` and `b` this surface.
    pub fn new(a: Object, b: Object, surface: Surface) -> Self {
        Self { objects: [a, b], surface, collide: true }
    }
}
