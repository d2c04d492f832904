//! The narrow phase: the manifold of one pair, with a look ahead along its path.

use super::cache::Hint;
use super::collider::{Collider, CollisionPair};
use super::manifold::Manifold;
use super::pairs;
use crate::engine::cpu::lanes::{Lanes, Mask, by_lane};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::{PASSING_COSINE, PASSING_SINE, TINY};

/// What a constraint needs to know of its colliders, besides their manifold.
#[derive(Clone, Copy)]
pub struct Collision<L: Lanes> {
    /// B's, which is the rounder.
    pub shape: ShapeType,
    /// These three are as in [`CollisionPair`].
    pub between: V3<L>,
    pub noise: L,
    pub skin: L,
    /// The smaller collider's radius, m.
    pub length: L,
    /// It bore a load in the last step, and no event has acted on its bodies since.
    pub persists: L::Mask,
}

by_lane!(Collision: shape, between, noise, skin, length, persists);

/// Collides the `near` lanes.
#[inline(always)]
pub fn collide<L: Lanes>(
    [a, b]: [Collider<'_, L>; 2],
    near: L::Mask,
    hint: &Hint<L>,
    gravity: V3<L>,
    step: L,
) -> (Manifold<L>, Collision<L>) {
    let (mut pair, kinds) = (CollisionPair::new([a, b], near, step), [a.shape.kind, b.shape.kind]);
    let persists = hint.loaded & !a.pose.disturbed & !b.pose.disturbed;
    if kinds[1] == ShapeType::Cylinder {
        pair.load_point =
            pairs::weight_point(&pair, gravity).replace(persists, hint.pressure_centre);
    }
    let mut manifold = pairs::manifold(&pair);
    if kinds[0] != ShapeType::Plane && kinds[1] != ShapeType::Box && manifold.touching.any() {
        look_ahead(&mut pair, &mut manifold, persists, step);
    }
    let length = match kinds[0] {
        ShapeType::Plane => b.shape.radius,
        _ => a.shape.radius.min(b.shape.radius),
    };
    let CollisionPair { between, noise, skin, .. } = pair;
    (manifold, Collision { shape: kinds[1], between, noise, skin, length, persists })
}

/// A contact stands for the tangent plane at the nearest point, which a round body may cross in
/// this step without ever touching, as a ball does before the seam of two floors. Such a contact is
/// dropped. One that does hit takes its normal from the moment of impact.
#[inline(always)]
fn look_ahead<L: Lanes>(
    pair: &mut CollisionPair<'_, L>,
    manifold: &mut Manifold<L>,
    loaded: L::Mask,
    step: L,
) {
    let travel = (pair.b.pose.velocity - pair.a.pose.velocity) * step;
    let (gap, closing) = (manifold.least_gap(), -travel.dot(manifold.normal));
    let crosses = manifold.touching & closing.gt(gap.max(0.0) + (pair.noise * 3.0).keep(loaded));
    if !crosses.any() {
        return;
    }
    let now = pair.between;
    pair.between = now + travel;
    let end = pairs::manifold(pair);
    let clear = end.least_gap().ge(gap.min(0.0) - pair.noise)
        & end.normal.dot(manifold.normal).gt(PASSING_COSINE)
        & end.normal.cross(manifold.normal).length().gt(PASSING_SINE);
    let passes = crosses & clear;

    let approach = travel * (gap.max(0.0) / closing.max(TINY)).keep(crosses);
    pair.between = now + approach;
    let mut impact = pairs::manifold(pair);
    impact.lead = -approach.dot(impact.normal);
    let hits = crosses & impact.touching;
    manifold.take(hits, &impact);
    manifold.touching = manifold.touching & !passes;
    pair.between = now.replace(hits, now + approach);
}
