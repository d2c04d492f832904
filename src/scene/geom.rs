//! How the shapes of a robot's file touch each other. MJCF calls such a shape a geom.

use serde::{Deserialize, Serialize};

use super::{Combine, Surface};

/// What a file says of one geom's contacts, besides its coefficients.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct GeomRules {
    pub mixing: Mixing,
    /// Two geoms of MJCF touch if the first mask of either shares a bit with the second of the other.
    /// A geom with neither touches nothing.
    pub masks: [u32; 2],
    /// Geoms with the same number pass through each other.
    pub family: Option<u32>,
    /// Its number in the scene, if a [`GeomPair`] names it.
    pub number: Option<u32>,
}

/// How the coefficients of two geoms of one format give their contact's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Mixing {
    /// The geom of the higher `priority` decides. Otherwise `rule` does, with the larger `condim`.
    Mjcf { rule: Combine, priority: i32, condim: u8 },
    /// Bullet's rule, since the coefficients are its extension of URDF: the product.
    Urdf,
}

/// Overrides the masks and the mixing of two geoms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GeomPair {
    /// Their numbers, the lower first.
    pub geoms: [u32; 2],
    /// `None` if they pass through each other.
    pub surface: Option<Surface>,
}

impl GeomRules {
    /// For a body that has no shape, and so gets one that touches nothing.
    pub const UNTOUCHABLE: Self =
        Self { mixing: Mixing::Urdf, masks: [0; 2], family: None, number: None };
}

impl Surface {
    /// Whether the masks of two surfaces let them touch. One that is not a geom's has all bits.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let touches = |own: Option<GeomRules>| own.is_none_or(|own| own.masks != [0; 2]);
        match (self.geom, other.geom) {
            (Some(a), Some(b)) if a.family.is_some() && a.family == b.family => false,
            (Some(a), Some(b)) if a.mixing != Mixing::Urdf && b.mixing != Mixing::Urdf => {
                a.masks[0] & b.masks[1] != 0 || b.masks[0] & a.masks[1] != 0
            }
            (a, b) => touches(a) && touches(b),
        }
    }

    /// Without the coefficients that a contact of these dimensions lacks: 1 has no friction, 3 only
    /// that of sliding, and 4 also that of spin.
    pub(crate) fn within(self, condim: u8) -> Self {
        let from = |least: u8, value: f64| if condim >= least { value } else { 0.0 };
        Self {
            friction: from(3, self.friction),
            kinetic_friction: from(3, self.kinetic_friction),
            spin_friction: from(4, self.spin_friction),
            rolling_friction: from(6, self.rolling_friction),
            geom: None,
            ..self
        }
    }

    /// As it counts against a surface that its file's rule does not cover.
    pub(super) fn alone(self) -> Self {
        match self.geom.map(|own| own.mixing) {
            Some(Mixing::Mjcf { condim, .. }) => self.within(condim),
            _ => Self { geom: None, ..self },
        }
    }

    /// Its contact with another geom, if both are of one format.
    pub(crate) fn by_file_rule(&self, other: &Self) -> Option<Self> {
        let mixed = |rule: Combine| rule.surfaces(&self.within(6), &other.within(6));
        match (self.geom?.mixing, other.geom?.mixing) {
            (Mixing::Mjcf { priority: a, .. }, Mixing::Mjcf { priority: b, .. }) if a != b => {
                Some(if a > b { self.alone() } else { other.alone() })
            }
            (Mixing::Mjcf { rule, condim: a, .. }, Mixing::Mjcf { condim: b, .. }) => {
                let spin_friction = rule.mix(self.spin_friction, other.spin_friction);
                let rolling_friction = rule.mix(self.rolling_friction, other.rolling_friction);
                Some(Self { spin_friction, rolling_friction, ..mixed(rule) }.within(a.max(b)))
            }
            (Mixing::Urdf, Mixing::Urdf) => {
                let crossed = |a: f64, b: f64| a * other.friction + b * self.friction;
                Some(Self {
                    restitution: self.restitution * other.restitution,
                    spin_friction: crossed(self.spin_friction, other.spin_friction),
                    rolling_friction: crossed(self.rolling_friction, other.rolling_friction),
                    ..mixed(Combine::Product)
                })
            }
            _ => None,
        }
    }
}
