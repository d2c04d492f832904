//! Makes flush tiles, or level rollers, act as one floor.
//!
//! A body that meets one tile cannot pass that tile's plane in this step. So it cannot strike the
//! edge of a second tile that lies behind the plane, whatever its free path would do. The second
//! contact takes the same plane in place of its own.

use super::collider::CollisionPair;
use super::manifold::Manifold;
use super::narrow::Collision;
use super::path::Path;
use crate::engine::cpu::lanes::{Lanes, Mask, by_lane};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{GAP_ULPS, HUGE};

/// A contact's plane, as one of its bodies sees it.
#[derive(Clone, Copy)]
pub struct Shelter<L: Lanes> {
    /// Toward that body.
    pub normal: V3<L>,
    /// Of its centre above the other collider, as the step begins and ends.
    pub heights: [L; 2],
    /// It touches, or bore a load in the last step and has hardly parted since.
    pub closed: L::Mask,
    /// Which of two comes first: its gap if it is closed, and else when on its path it closes.
    pub order: L,
    /// It bore no load in the last step, so the path does not allow for it.
    pub is_new: L::Mask,
}

by_lane!(Shelter: normal, heights, closed, order, is_new);

impl<L: Lanes> Shelter<L> {
    /// For A and for B.
    #[inline(always)]
    pub fn both(
        pair: &CollisionPair<'_, L>,
        (manifold, collision): &(Manifold<L>, Collision<L>),
    ) -> [Self; 2] {
        let (path, normal) = (Path::of(pair), manifold.normal);
        let (of_a, of_b) = (heights(pair, &path, 0, -normal), heights(pair, &path, 1, normal));
        // The manifold may not show the nearest points of all.
        let separation = of_a[0] + of_b[0] - normal.dot(pair.between);
        let approach = -normal.dot(path.travel);
        let mut time = separation.splat(HUGE).replace(approach.gt(0.0), separation / approach);
        for (&gap, closing) in manifold.gaps.iter().zip(path.closing(manifold, collision.between)) {
            time = time.replace(closing.gt(0.0), time.min((gap + manifold.lead) / closing));
        }
        let (gap, is_new) = (manifold.least_gap() + manifold.lead, !collision.persists);
        let closed = gap.lt(pair.deep.replace(is_new, pair.preference()));
        let order = time.replace(closed, gap);
        [
            Self { normal: -normal, heights: of_a, closed, order, is_new },
            Self { normal, heights: of_b, closed, order, is_new },
        ]
    }
}

/// Of the centre of A (`end` 0) or B above the other collider, along `normal`.
#[inline(always)]
fn heights<L: Lanes>(
    pair: &CollisionPair<'_, L>,
    path: &Path<L>,
    end: usize,
    normal: V3<L>,
) -> [L; 2] {
    let (other, toward_b) = if end == 0 { (pair.b, -normal) } else { (pair.a, normal) };
    let (now, later) = (toward_b.dot(pair.between), toward_b.dot(pair.between + path.travel));
    [now - other.extent(normal), later - other.extent(normal - path.turns[1 - end].cross(normal))]
}

/// The search among a contact's neighbours for the earliest plane that shelters it.
pub struct Search<'a, L: Lanes> {
    pair: &'a CollisionPair<'a, L>,
    path: Path<L>,
    /// The best so far, from A to B, and its place in the order.
    normal: V3<L>,
    closed: L::Mask,
    order: L,
    found: L::Mask,
}

impl<'a, L: Lanes> Search<'a, L> {
    /// `own` is the contact's own plane, as B sees it.
    #[inline(always)]
    pub fn new(pair: &'a CollisionPair<'a, L>, own: &Shelter<L>) -> Self {
        let Shelter { normal, closed, order, .. } = *own;
        let (order, found) = (order.min(1.0).replace(closed, order), order.mask(false));
        Self { pair, path: Path::of(pair), normal, closed, order, found }
    }

    /// Tries another contact of A (`end` 0) or B. A collider that lies well behind a lasting
    /// contact's plane is not sheltered: the path allows for that contact, and still leads there.
    #[inline(always)]
    pub fn offer(&mut self, end: usize, other: &Shelter<L>, lanes: L::Mask) {
        let [now, later] = heights(self.pair, &self.path, end, other.normal);
        let (now, later) = (now - other.heights[0], later - other.heights[1]);
        let flush = self.pair.skin + self.pair.preference();
        let behind = now.min(later).gt(-flush) & (other.is_new | now.lt(flush));
        let sooner = other.order.le(self.order);
        let first = (other.closed & (sooner | !self.closed)) | (sooner & !self.closed);
        let better = lanes & behind & first;
        let normal = if end == 0 { -other.normal } else { other.normal };
        self.normal = self.normal.replace(better, normal);
        self.closed = self.closed | (better & other.closed);
        self.order = self.order.replace(better, other.order);
        self.found = self.found | better;
    }

    /// Gives the contact the plane that was found.
    #[inline(always)]
    pub fn apply(&self, (manifold, collision): &mut (Manifold<L>, Collision<L>)) {
        let (pair, normal) = (self.pair, self.normal);
        let lanes = self.found & (normal - manifold.normal).length().gt(GAP_ULPS * L::EPSILON);
        if lanes.any() {
            // At the height that the pair has now, above the place where it would have met.
            let ahead = collision.between - pair.between;
            let between = collision.between - normal * normal.dot(ahead);
            let (new, between) = CollisionPair { between, ..*pair }.recast(manifold, normal);
            manifold.take(lanes, &new);
            collision.between = collision.between.replace(lanes, between);
        }
    }
}
