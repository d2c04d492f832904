//! Where two colliders touch: a normal and up to four points.

use crate::engine::cpu::lanes::{Lanes, by_lane};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::TWIST_SQUARE;

/// A flat contact, whose gap is an affine function of the place on it.
#[derive(Clone, Copy)]
pub struct Manifold<L: Lanes> {
    pub touching: L::Mask,
    /// From A to B, in world axes.
    pub normal: V3<L>,
    /// On B's surface, from B's centre, in order round a convex polygon. Points repeat where there
    /// are fewer than four; a line is p, q, q, p.
    pub points: [V3<L>; 4],
    /// Along the normal; negative in an overlap.
    pub gaps: [L; 4],
    /// If it was found ahead on the pair's path, how much wider the gaps are now.
    pub lead: L,
    /// The twist radius of a face contact, over its corners' distance from its centre.
    pub twist_share: L,
}

by_lane!(Manifold: touching, normal, points, gaps, lead, twist_share);

#[inline(always)]
pub fn least_of<L: Lanes>(gaps: [L; 4]) -> L {
    gaps[0].min(gaps[1]).min(gaps[2].min(gaps[3]))
}

impl<L: Lanes> Manifold<L> {
    #[inline(always)]
    pub fn new(normal: V3<L>, points: [V3<L>; 4], gaps: [L; 4]) -> Self {
        let zero = normal.x.zero();
        Self {
            touching: zero.mask(true),
            normal,
            points,
            gaps,
            lead: zero,
            twist_share: zero.splat(TWIST_SQUARE),
        }
    }

    #[inline(always)]
    pub fn line(normal: V3<L>, [p, q]: [V3<L>; 2], [g, h]: [L; 2]) -> Self {
        Self::new(normal, [p, q, q, p], [g, h, h, g])
    }

    #[inline(always)]
    pub fn none(like: V3<L>) -> Self {
        Self { touching: like.x.mask(false), ..Self::new(like.zero(), [like; 4], [like.x; 4]) }
    }

    #[inline(always)]
    pub fn least_gap(&self) -> L {
        least_of(self.gaps)
    }

    /// A pair within its margin has a normal that parts it, even where it has no points that touch.
    #[inline(always)]
    pub fn has_normal(&self) -> L::Mask {
        self.normal.dot(self.normal).gt(0.5)
    }

    /// Becomes `other` in these lanes.
    #[inline(always)]
    pub fn take(&mut self, lanes: L::Mask, other: &Self) {
        self.touching = (self.touching & !lanes) | (other.touching & lanes);
        self.normal = self.normal.replace(lanes, other.normal);
        for corner in 0..4 {
            self.points[corner] = self.points[corner].replace(lanes, other.points[corner]);
            self.gaps[corner] = self.gaps[corner].replace(lanes, other.gaps[corner]);
        }
        self.lead = self.lead.replace(lanes, other.lead);
        self.twist_share = self.twist_share.replace(lanes, other.twist_share);
    }
}
