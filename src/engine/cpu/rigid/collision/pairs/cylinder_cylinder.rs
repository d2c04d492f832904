//! The overlap of two caps, as the ends of two of its chords.

use super::super::collider::CollisionPair;
use super::super::manifold::Manifold;
use super::super::segment::chord;
use super::cylinder::{across, cap_centre, flat_rise};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{CENTRAL_SHARE, TWIST_DISK, UPRIGHT_SINE};

/// The first chord passes through the `deepest` point or, between parallel caps, through the load. So
/// a cylinder tips when its load leaves the overlap, and no sooner. It meets the nearer rim at a right
/// angle, but where the rims cross it leads to the middle. The second chord halves the first.
#[inline(always)]
pub fn cap_on_cap<L: Lanes>(
    pair: &CollisionPair<'_, L>,
    normal: V3<L>,
    deepest: V3<L>,
) -> Manifold<L> {
    let CollisionPair { a, b, between, .. } = *pair;
    let (axis, up, cap) = (b.pose.axes.z, a.pose.axes.z, cap_centre(b, normal));
    let (radius, radius_a) = (b.shape.size.x, a.shape.size.x);
    // Points are on B's cap, from its centre. A's cap is seen from them along the normal.
    let apart = between + cap - cap_centre(a, -normal);
    let slope = up * (up.dot(normal).sign() / up.dot(normal).abs().max(0.5));
    let height = apart.dot(axis) * axis.dot(normal).sign() / axis.dot(normal).abs().max(0.5);
    let offset = across(normal * height - apart, axis);

    let distance = offset.length();
    let toward = b.pose.axes.x.replace(distance.gt(pair.skin), offset.direction_or(axis));
    let from = (distance - radius_a).max(-radius).min(radius);
    let to = (distance + radius_a).min(radius);
    let middle = toward * ((from + to) * 0.5);
    let sine = up.cross(axis).length();
    let tilted = sine.gt(UPRIGHT_SINE);
    let aim = across(pair.load_point.replace(tilted, deepest), axis);
    let central = (to - from) * (0.5 * CENTRAL_SHARE) + pair.skin;
    let aimed = (aim - middle).length().gt(central);
    let on_a = (radius_a - (aim - offset).length()).lt(radius - aim.length());
    let (own, other) = (offset.keep(on_a), offset.keep(!on_a));
    let radial = across(aim - own, axis).direction_or(toward);
    let rim = own + radial * radius.replace(on_a, radius_a);
    let room = radius_a.replace(on_a, radius) - (rim - other).length();
    // Near a crossing that chord is short, and a tilted cap would land beyond it.
    let flat = (sine * (to - from)).lt(flat_rise(pair, to - from));
    let square = aimed & room.gt(central.replace(flat, pair.skin));
    let inward = toward.replace(aimed, across(aim - middle, axis).direction_or(toward));
    let mut along = inward.replace(square, radial);
    let mut through = middle.replace(square, rim).replace(tilted, aim);

    let mut manifold = Manifold::new(normal, [cap; 4], [radius; 4]);
    for first in 0..2 {
        let seen = apart + through;
        let own = chord(through, along, radius);
        let other =
            chord(seen - normal * slope.dot(seen), along - normal * slope.dot(along), radius_a);
        let (last, start) = (own[1].min(other[1]), own[0].max(other[0]));
        let ends = [last.keep(start.le(last)), start.keep(start.le(last))];
        for (corner, end) in [first, first + 2].into_iter().zip(ends) {
            manifold.points[corner] = cap + through + along * end;
            manifold.gaps[corner] = slope.dot(seen) + slope.dot(along) * end;
        }
        (through, along) = (through + along * ((ends[0] + ends[1]) * 0.5), axis.cross(along));
    }
    Manifold { twist_share: radius.splat(TWIST_DISK), ..manifold }
}
