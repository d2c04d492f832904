//! The look ahead along a pair's path, which chooses the plane that its contact stands for.
//!
//! The plane between the nearest points is safe, but a body may cross it and still miss the other,
//! or hit it elsewhere. So the pair is moved to where its manifold's first gap closes, and collided
//! again: Newton's method on the distance, known as conservative advancement. It ends at the moment
//! of impact, or at a plane that the rest of the path does not cross. The gaps are then traced back
//! to the start of the step at the rates that they have there.

use super::collider::{Collider, CollisionPair};
use super::manifold::{Manifold, least_of};
use super::narrow::Collision;
use super::pairs;
use super::path::{Path, turned, visible_spin};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::{HUGE, LOOKS, REACH_STEPS, TINY};

/// The pair at one time on its path.
struct Look<L: Lanes> {
    time: L,
    manifold: Manifold<L>,
    /// The gaps above the overlap that the pair began with, and by how much a whole step closes them.
    gaps: [L; 4],
    closing: [L; 4],
    /// As [`Path::swing`].
    swing: L,
    /// The time from here in which the turns cannot carry a part that the manifold does not show
    /// deep into the other shape.
    safe: L,
}

/// Revises the `manifold` of now, and the pair's `between` to go with it. Sets the `collision`'s time, arms
/// and sag, and gives the lanes that move by enough to close their gap if they were to change direction.
#[inline(always)]
pub fn look_ahead<L: Lanes>(
    pair: &mut CollisionPair<'_, L>,
    manifold: &mut Manifold<L>,
    collision: &mut Collision<L>,
) -> L::Mask {
    let CollisionPair { a, b, step, .. } = *pair;
    let turn = visible_spin(a, a.pose.spin).abs() + visible_spin(b, b.pose.spin).abs();
    let (mut speed, mut least) =
        ((turn.x + turn.y + turn.z) * (a.shape.radius + b.shape.radius), pair.noise);
    if a.shape.kind == ShapeType::Plane {
        // Only a turn changes a plane's manifold, and only a great one that of a lasting contact.
        least = least.replace(collision.persists, pair.deep);
    } else {
        let velocity =
            (b.pose.velocity - a.pose.velocity).abs() + (b.pose.kick - a.pose.kick).abs();
        speed += velocity.x + velocity.y + velocity.z;
    }
    if let Some([of_a, of_b]) = pair.arms() {
        let orbit = a.pose.spin.cross(of_a).abs() + b.pose.spin.cross(of_b).abs();
        speed += orbit.x + orbit.y + orbit.z;
    }
    let lanes = pair.near & (speed * step).gt(least);
    if !lanes.any() {
        (collision.sag, collision.time) = (step.zero(), step.zero());
        collision.arms = pair.arms();
        return lanes;
    }
    follow(pair, manifold, lanes, collision)
}

#[inline(never)]
fn follow<L: Lanes>(
    pair: &mut CollisionPair<'_, L>,
    manifold: &mut Manifold<L>,
    lanes: L::Mask,
    collision: &mut Collision<L>,
) -> L::Mask {
    kernel!(pair.noise, {
        let path = &Path::of(pair).kicked(pair, manifold.normal);
        let lanes = lanes & manifold.has_normal();
        let (overlap, zero) =
            (manifold.least_gap().min(0.0).keep(manifold.touching), pair.step.zero());
        let mut look = Look::new(pair, path, *manifold, zero, overlap);
        let (slack, arrived) = (pair.noise * 3.0, pair.preference());
        let way = (path.travel.length() + look.swing) * REACH_STEPS;
        let nearly = lanes & (least_of(look.gaps) + slack).lt(way);
        // A contact that bears a load and is not parting has its moment of impact behind it.
        let stays = collision.persists
            & manifold.touching
            & look.least_after(zero.splat(1.0)).lt(pair.deep);
        // A mesh has looked ahead already, to choose its contacts.
        let mut running = lanes & !stays & zero.mask(pair.a.shape.kind != ShapeType::Mesh);
        let (mut between, mut sag) = (pair.between, look.sag(pair, path, lanes));
        let (mut met, mut arms) = (zero, pair.arms());
        for count in 1..=LOOKS {
            let crossed = running & look.crosses(slack);
            let hits = crossed & look.manifold.touching & least_of(look.gaps).lt(arrived);
            let time = look.time + look.safe.min(look.until_closed(crossed));
            running = running & !hits & time.replace(crossed, look.time).lt(1.0);
            if count == LOOKS || !running.any() {
                break;
            }
            let time = time.min(1.0).keep(running);
            let seconds = time * pair.step;
            let poses = [turned(pair.a, seconds), turned(pair.b, seconds)];
            let (a, b) =
                (Collider { pose: &poses[0], ..pair.a }, Collider { pose: &poses[1], ..pair.b });
            let ((moved, path), margin) = (path.later(pair, &poses, time), zero.splat(HUGE));
            let ahead = CollisionPair { a, b, between: moved, near: running, margin, ..*pair };
            let before = look.manifold.normal;
            look = Look::new(&ahead, &path, pairs::manifold(&ahead), time, overlap);

            let crosses = look.crosses(slack);
            let mut traced = look.traced_back(overlap);
            let overshot = running & crossed & !crosses & look.least_after(-time).lt(-slack);
            let mut place = moved;
            if overshot.any() && pair.a.shape.kind != ShapeType::Plane {
                let (parallel, aside) = along_path(&ahead, &path, &look, before, overlap);
                traced.take(overshot, &parallel);
                place = place.replace(overshot, aside);
            }
            let taken = running & (crosses | crossed);
            manifold.take(taken, &traced);
            (between, met) = (between.replace(taken, place), met.replace(taken, time));
            sag = sag.replace(taken, look.sag(&ahead, &path, taken));
            if let (Some([of_a, of_b]), Some(later)) = (&mut arms, ahead.arms()) {
                (*of_a, *of_b) = (of_a.replace(taken, later[0]), of_b.replace(taken, later[1]));
            }
        }
        pair.between = between;
        (collision.sag, collision.time, collision.arms) = (sag, met, arms);
        nearly
    })
}

/// The path has passed its nearest point between two looks, so it misses. It ends beyond the plane
/// `before`, and begins behind that of `look`. Between these two lies one that runs along it.
#[inline(always)]
fn along_path<L: Lanes>(
    pair: &CollisionPair<'_, L>,
    path: &Path<L>,
    look: &Look<L>,
    before: V3<L>,
    overlap: L,
) -> (Manifold<L>, V3<L>) {
    let after = look.manifold.normal;
    let (toward, away) = (-before.dot(path.travel), after.dot(path.travel));
    let normal = (before * away.max(0.0) + after * toward.max(0.0)).direction_or(after);
    let (manifold, between) = pair.recast(&look.manifold, normal);
    let closing = path.closing(&manifold, between);
    let look = Look { manifold, gaps: manifold.gaps, closing, ..*look };
    let mut traced = look.traced_back(overlap);
    traced.lead -= look.least_after(-look.time + 1.0).min(0.0);
    (traced, between)
}

impl<L: Lanes> Look<L> {
    #[inline(always)]
    fn new(
        pair: &CollisionPair<'_, L>,
        path: &Path<L>,
        manifold: Manifold<L>,
        time: L,
        overlap: L,
    ) -> Self {
        let (normal, between) = (manifold.normal, pair.between);
        let (separation, approach) = (pair.separation(normal), -normal.dot(path.travel));
        let (mut gaps, mut closing) = (manifold.gaps, path.closing(&manifold, between));
        // Clipping may hide the part that is nearest to the plane, or leave no point at all. The next
        // look is then where that part is just past the skin, deep enough to tell a hit from a miss.
        let (grazes, inside) = (!manifold.touching, separation + pair.skin * 2.0);
        let hidden = (manifold.least_gap() - inside).max(0.0).keep(inside.gt(pair.skin));
        for corner in 0..4 {
            gaps[corner] = (gaps[corner] - hidden - overlap).replace(grazes, inside);
            closing[corner] = closing[corner].replace(grazes, approach);
        }
        let swing = path.swing(pair, normal);
        let safe = (separation.max(0.0) + pair.deep) / (swing + approach.max(0.0)).max(TINY);
        // Half of the looks are enough to reach the end of any path.
        let safe = safe.max(2.0 / f64::from(LOOKS)).replace(swing.le(pair.deep), HUGE);
        Self { time, manifold, gaps, closing, swing, safe }
    }

    /// Whether the rest of the path crosses its plane, or ends so near it that a slightly quicker
    /// one would.
    #[inline(always)]
    fn crosses(&self, slack: L) -> L::Mask {
        self.least_after((-self.time + 1.0) * (1.0 + 1.0 / f64::from(LOOKS))).lt(-slack)
    }

    /// Zero unless the contact will act, and outside these lanes.
    #[inline(always)]
    fn sag(&self, pair: &CollisionPair<'_, L>, path: &Path<L>, lanes: L::Mask) -> L {
        let (rest, lanes) = (-self.time + 1.0, lanes & self.swing.gt(pair.deep));
        if !lanes.any() {
            return rest.zero();
        }
        let push = -self.least_after(rest);
        path.sag(pair, self.manifold.normal, [rest, push])
            .min(self.swing)
            .keep(lanes & push.gt(0.0))
    }

    /// The least gap this much later, at the present rates.
    #[inline(always)]
    fn least_after(&self, time: L) -> L {
        let mut gaps = self.gaps;
        for (gap, &closing) in gaps.iter_mut().zip(&self.closing) {
            *gap -= closing * time;
        }
        least_of(gaps)
    }

    /// The time until the first gap closes in these lanes, and never in the others.
    #[inline(always)]
    fn until_closed(&self, lanes: L::Mask) -> L {
        let mut time = self.time.splat(HUGE);
        for (&gap, &closing) in self.gaps.iter().zip(&self.closing) {
            time = time.replace(lanes & closing.gt(0.0), time.min(gap.max(0.0) / closing));
        }
        time
    }

    /// The manifold with the gaps that its plane has at the start of the step. Tracing a curved path
    /// back along a line may not invent an overlap.
    #[inline(always)]
    fn traced_back(&self, overlap: L) -> Manifold<L> {
        let (mut manifold, here) = (self.manifold, self.manifold.least_gap());
        for (gap, &closing) in manifold.gaps.iter_mut().zip(&self.closing) {
            *gap += closing * self.time;
        }
        let least = manifold.least_gap();
        for gap in &mut manifold.gaps {
            *gap += here - least;
        }
        Manifold { lead: least.max(overlap) - here, ..manifold }
    }
}
