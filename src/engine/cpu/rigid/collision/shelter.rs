//! Makes flush tiles, or level rollers, act as one floor.
//!
//! A body that meets one tile cannot pass that tile's plane in this step. So it cannot strike the
//! edge of a second tile that lies behind the plane, whatever its free path would do. The second
//! contact takes the same plane in place of its own.
//!
//! Each part of a body seeks shelter among its own contacts. *Siblings*, two parts of one body, stay
//! flush however it moves, so they are a floor even while it tumbles, and even for a fixed collider.

use super::collider::CollisionPair;
use super::manifold::Manifold;
use super::narrow::Collision;
use super::path::{Path, rotation};
use crate::engine::cpu::lanes::{Lanes, Mask, by_lane};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{GAP_ULPS, HUGE};

/// The rank of an edge that is closed: after every face, whose ranks are times of up to 2 steps.
const EDGE_RANK: f64 = 3.0;

/// A contact's plane, as one of its colliders sees it.
#[derive(Clone, Copy)]
pub struct Shelter<L: Lanes> {
    /// Toward that collider.
    pub normal: V3<L>,
    /// Of its centre above the other collider as the step begins and ends, less their rounding.
    pub heights: [L; 2],
    /// Of several shelters the least counts: a face before an edge, and then the first to close.
    pub rank: L,
    /// It closes in this step and bore no load in the last, so the path does not allow for it.
    pub lands: L::Mask,
    /// The other collider may be part of a floor for this one, together with other bodies.
    pub is_floor: L::Mask,
}

by_lane!(Shelter: normal, heights, rank, lands, is_floor);

impl<L: Lanes> Shelter<L> {
    pub fn blank(like: L) -> Self {
        let (zero, no) = (like.zero(), like.mask(false));
        Self { normal: V3::all(zero), heights: [zero; 2], rank: zero, lands: no, is_floor: no }
    }

    /// For A and for B, of which these are `free`. A free collider that tumbles is part of no floor.
    #[inline(always)]
    pub fn both(
        pair: &CollisionPair<'_, L>,
        (manifold, collision): &(Manifold<L>, Collision<L>),
        free: [bool; 2],
    ) -> [Self; 2] {
        let (path, normal) = (Path::of(pair), manifold.normal);
        let gap = manifold.least_gap() + manifold.lead;
        // When it closes, in steps, up to 2. One that bears a load is as early as its gap is small.
        let mut time = gap.splat(2.0).replace(collision.persists, gap / pair.deep).min(2.0);
        for (&gap, closing) in manifold.gaps.iter().zip(path.closing(manifold, collision.between)) {
            time = time.replace(closing.gt(0.0), time.min((gap + manifold.lead) / closing));
        }
        let (time, rounding) = (time.max(0.0), pair.rounding());
        let mut both = [Self {
            normal,
            heights: [time; 2],
            rank: time,
            lands: !collision.persists & time.lt(1.0),
            is_floor: time.mask(false),
        }; 2];
        for (end, (own, other)) in both.iter_mut().zip([pair.b, pair.a]).enumerate() {
            // A face that was met ahead has turned on the way. Its siblings lie in its plane of now.
            let mut normal = normal;
            if let Some(arm) = other.pose.arm {
                let now = rotation(other.pose.spin * (-collision.time * pair.step)).out(normal);
                normal = normal.replace(arm.dot(arm).gt(0.0) & other.has_face(now), now);
            }
            own.normal = if end == 0 { -normal } else { normal };
            let [now, later] = heights(pair, &path, end, own.normal);
            own.heights = [now - rounding, later - rounding];
            let stir = path.turns[1 - end] * other.shape.radius;
            let tumbles = stir.dot(stir).gt(pair.skin * pair.skin) & time.mask(free[1 - end]);
            own.rank = time.replace(!other.has_face(normal), time + EDGE_RANK);
            own.is_floor = !tumbles & time.mask(free[end]);
        }
        both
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

/// The search among a contact's neighbours for the best plane that shelters it.
pub struct Search<'a, L: Lanes> {
    pair: &'a CollisionPair<'a, L>,
    path: Path<L>,
    /// The contact's own normal, and the best so far with its rank. Both are from A to B.
    own: V3<L>,
    normal: V3<L>,
    rank: L,
    /// That plane is of a sibling of A, or of B.
    of_sibling: [L::Mask; 2],
}

impl<'a, L: Lanes> Search<'a, L> {
    #[inline(always)]
    pub fn new(pair: &'a CollisionPair<'a, L>, own: V3<L>) -> Self {
        Self {
            pair,
            path: Path::of(pair),
            own,
            normal: own,
            rank: own.x.splat(HUGE),
            of_sibling: [own.x.mask(false); 2],
        }
    }

    /// Tries another contact of A (`end` 0) or B. The collider may stand out of a face's plane by the
    /// skin. An edge's allows less where the two are nearly one, or a tilted plane could replace a level one.
    /// Well behind the plane it is sheltered only from a landing: the path allows for any other
    /// contact, and still leads there. The other contact is with a sibling in some lanes.
    #[inline(always)]
    pub fn offer(&mut self, end: usize, other: &Shelter<L>, lanes: L::Mask, siblings: L::Mask) {
        let (pair, normal) = (self.pair, if end == 0 { -other.normal } else { other.normal });
        let [now, later] = heights(pair, &self.path, end, other.normal);
        let (now, later) = (now - other.heights[0], later - other.heights[1]);
        let share = (normal - self.own).length().replace(other.rank.lt(EDGE_RANK), 1.0);
        let proud = pair.skin * share + pair.rounding();
        let flush = now.lt(pair.skin + pair.rounding() * 2.0);
        let behind =
            now.min(later).replace(siblings & flush, now).gt(-proud) & (other.lands | flush);
        let better = lanes & behind & other.rank.lt(self.rank);
        self.normal = self.normal.replace(better, normal);
        self.rank = self.rank.replace(better, other.rank);
        self.of_sibling[end] = self.of_sibling[end] & !better;
        self.of_sibling[1 - end] = (self.of_sibling[1 - end] & !better) | (better & siblings);
    }

    /// Gives the contact the plane that was found.
    #[inline(always)]
    pub fn apply(&self, (manifold, collision): &mut (Manifold<L>, Collision<L>)) {
        let (pair, normal) = (self.pair, self.normal);
        let lanes = collision.doubtful & (normal - self.own).length().gt(GAP_ULPS * L::EPSILON);
        if lanes.any() {
            // At the height that the pair has now, above the place where it would have met.
            let ahead = collision.between - pair.between;
            let between = collision.between - normal * normal.dot(ahead);
            let (mut new, between) = CollisionPair { between, ..*pair }.recast(manifold, normal);
            let overlap = (manifold.least_gap() + manifold.lead).min(0.0);
            new.lead = (overlap - new.least_gap()).max(0.0);
            manifold.take(lanes, &new);
            collision.between = collision.between.replace(lanes, between);
            if let (Some([of_a, of_b]), Some(now)) = (&mut collision.arms, pair.arms()) {
                // A sibling's plane moves with its body, so the contact acts where the other collider is now.
                let shift = between - pair.between;
                *of_a = of_a.replace(lanes, now[0] - shift.keep(self.of_sibling[0]));
                *of_b = of_b.replace(lanes, now[1] + shift.keep(self.of_sibling[1]));
            }
        }
    }
}
