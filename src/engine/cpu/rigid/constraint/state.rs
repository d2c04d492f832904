//! What the law of a contact is given, and what it knows of the solution so far.

use super::rim::Rim;
use super::support::{Bearing, Support};
use crate::engine::cpu::lanes::{Lanes, by_lane};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::Law;
use crate::scene::Surface;

/// The surface between two colliders.
#[derive(Clone, Copy)]
pub struct Material<L> {
    pub static_friction: L,
    pub kinetic_friction: L,
    pub restitution: L,
    pub rolling_friction: L,
    pub spin_friction: L,
}

by_lane!(Material: static_friction, kinetic_friction, restitution, rolling_friction, spin_friction);

impl<L: Lanes> Material<L> {
    #[inline(always)]
    pub fn blank(zero: L) -> Self {
        let [static_friction, kinetic_friction, restitution, rolling_friction, spin_friction] =
            [zero; 5];
        Self { static_friction, kinetic_friction, restitution, rolling_friction, spin_friction }
    }

    pub fn set_lane(&mut self, lane: usize, surface: &Surface) {
        self.static_friction.set_lane(lane, surface.friction);
        self.kinetic_friction.set_lane(lane, surface.kinetic_friction);
        self.restitution.set_lane(lane, surface.restitution);
        self.rolling_friction.set_lane(lane, surface.rolling_friction);
        self.spin_friction.set_lane(lane, surface.spin_friction);
    }
}

/// Non-penetration over a polygon, with Coulomb friction.
#[derive(Clone)]
pub struct ContactLaw<L: Lanes> {
    pub kind: Law,
    pub support: Support<L>,
    pub material: Material<L>,
    /// Whether any lane has rolling or spin friction.
    pub resists: bool,
    /// As in `Parameters`.
    pub softness: L,
    pub damping: L,
    /// With anchors, the corners that have friction.
    pub anchors: [L::Mask; 4],
    /// Worked out when the load first leaves the face.
    pub rim: Option<Rim<L>>,
    /// It slides along `heading`, given as friction rows, against the kinetic coefficient.
    pub kinetic: L::Mask,
    pub heading: V3<L>,

    pub bearing: Bearing<L>,
    /// Friction is inside its limit.
    pub stuck: L::Mask,
    /// The torques of rolling friction, as the two moments of the normal rows, and of spin friction.
    pub resistance: V3<L>,
    /// But for a patch, each corner's normal impulse and its two tangential ones.
    pub points: [V3<L>; 4],
}

impl<L: Lanes> ContactLaw<L> {
    pub fn blank(material: Material<L>) -> Self {
        let zero = material.restitution.zero();
        let (no, none) = (zero.mask(false), V3::all(zero));
        Self {
            kind: Law::Patch,
            anchors: [no; 4],
            support: Support::point(zero),
            material,
            resists: false,
            softness: zero,
            damping: zero,
            rim: None,
            kinetic: no,
            heading: none,
            bearing: Bearing::face(no, zero),
            stuck: no,
            resistance: none,
            points: [none; 4],
        }
    }

    /// μ. It is the kinetic one only in lanes where friction is `opposed` to the heading: a slip
    /// that turns back within the step has passed through rest, and meets the static one.
    #[inline(always)]
    pub fn coefficient(&self, opposed: L::Mask) -> L {
        let Material { static_friction, kinetic_friction, .. } = self.material;
        static_friction.replace(self.kinetic & opposed, kinetic_friction)
    }
}
