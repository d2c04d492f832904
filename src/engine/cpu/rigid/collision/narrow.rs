//! The narrow phase: the manifold of one pair, with a look ahead along its path.

use super::ahead::look_ahead;
use super::cache::Hint;
use super::collider::{Collider, CollisionPair};
use super::manifold::Manifold;
use super::pairs;
use crate::engine::cpu::lanes::{Lanes, by_lane};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::ShapeType;

/// What a constraint needs to know of its colliders, besides their manifold.
#[derive(Clone, Copy)]
pub struct Collision<L: Lanes> {
    /// B's, which is the rounder.
    pub shape: ShapeType,
    /// These three are as in [`CollisionPair`].
    pub between: V3<L>,
    pub noise: L,
    pub skin: L,
    /// When on the pair's path the look ahead found the manifold, from 0 to 1.
    pub time: L,
    /// From each body's centre to its collider's at that time, if any body has parts.
    pub arms: Option<[V3<L>; 2]>,
    /// The lesser [`Collider::span`], m.
    pub length: L,
    /// It bore a load in the last step, and no event has acted on its bodies since.
    pub persists: L::Mask,
    /// It may act in this step, and on an edge that another contact shelters.
    pub doubtful: L::Mask,
    /// How far the position correction is to part the two, as a turn sweeps further than it seems to, m.
    pub sag: L,
}

by_lane!(Collision: shape, between, noise, skin, time, arms, length, persists, doubtful, sag);

impl<L: Lanes> Collision<L> {
    /// With a manifold, for [`collide`] to overwrite.
    pub fn blank(zero: L) -> (Manifold<L>, Self) {
        let (no, between) = (zero.mask(false), V3::all(zero));
        let [noise, skin, time, length, sag] = [zero; 5];
        let (shape, arms) = (ShapeType::Plane, None);
        let own = Self {
            shape,
            between,
            noise,
            skin,
            time,
            arms,
            length,
            persists: no,
            doubtful: no,
            sag,
        };
        (Manifold::none(between), own)
    }
}

/// Collides the `near` lanes. The results are large, so it writes them where they are to stay.
#[inline(always)]
pub fn collide<L: Lanes>(
    (manifold, collision): &mut (Manifold<L>, Collision<L>),
    [a, b]: [Collider<'_, L>; 2],
    near: L::Mask,
    hint: &Hint<L>,
    gravity: V3<L>,
    step: L,
) {
    let (mut pair, kinds) = (CollisionPair::new([a, b], near, step), [a.shape.kind, b.shape.kind]);
    let persists = hint.loaded & !a.pose.disturbed & !b.pose.disturbed;
    (pair.load_point, pair.loaded) = (hint.pressure_centre, persists);
    if let Some(arm) = b.pose.arm {
        // The hint is from the last step, and so is this arm.
        pair.load_point -= arm - b.pose.spin.cross(arm) * step;
    }
    if kinds[1] == ShapeType::Cylinder {
        pair.load_point = pairs::weight_point(&pair, gravity).replace(persists, pair.load_point);
    }
    let down;
    if pair.is_detailed() {
        down = gravity;
        pair.gravity = Some(&down);
    }
    pairs::collide(&pair, manifold);
    (collision.shape, collision.persists) = (kinds[1], persists);
    let nearly = look_ahead(&mut pair, manifold, collision);
    collision.doubtful = nearly & manifold.touching & step.mask(kinds[0] != ShapeType::Plane);
    if kinds[1] == ShapeType::Cylinder {
        pairs::lead_rim(&pair, manifold, persists);
        pairs::enclose_cap(&pair, manifold, persists);
    }
    collision.length = match kinds[0] {
        ShapeType::Plane | ShapeType::Mesh => b.span(),
        _ => a.span().min(b.span()),
    };
    (collision.between, collision.noise, collision.skin) = (pair.between, pair.noise, pair.skin);
}
