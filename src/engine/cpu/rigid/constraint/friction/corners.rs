//! What the laws with an impulse for each corner share: they solve one corner after another
//! (projected Gauss–Seidel), and differ in how they solve one.
//!
//! A corner's impulse is (N, f): its load and two tangential impulses. Its normal row is
//! r + s·N ≥ 0, with r its residual. The softness s is zero for a rigid corner, and otherwise makes
//! the corner an implicit spring. A corner that overlaps by δ pushes with (δ + τ·δ′) / c, as Kelvin and
//! Voigt's solid does. Taken at the end of the step, that is the same row with the target δ / (h + τ)
//! in place of δ / h. A corner with a gap keeps its target, so that no damper acts at a distance.

use super::super::super::algebra::{Factor, Rows, Symmetric};
use super::super::rows::Constraint;
use super::super::state::ContactLaw;
use super::super::support::{Bearing, Pressure, Support};
use super::{anchors, convex, coupled, point};
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::{HUGE, PIVOT_ULPS, SLIVER_SHARE, TINY};
use crate::engine::rigid::{Law, Pyramid};

/// One corner's three rows, with all other impulses held. The tangential vectors have a zero as z.
#[derive(Clone, Copy)]
pub struct Corner<'a, L: Lanes> {
    pub load: L,
    pub force: V3<L>,
    /// r + s·N, and the tangential residual.
    pub parting: L,
    pub slip: V3<L>,
    /// Its K: of the normal row with s, the slip that a unit load gives, and of the tangential rows.
    pub normal: L,
    pub coupling: V3<L>,
    pub tangential: Symmetric<L>,
    /// False if it repeats another corner, or if no load can move it.
    pub can_bear: L::Mask,
    /// The lanes to solve.
    pub lanes: L::Mask,
    pub pyramid: Option<&'a Pyramid>,
    heading: V3<L>,
    law: &'a ContactLaw<L>,
}

/// A corner's new impulse, and whether it sticks.
pub struct Grip<L: Lanes> {
    pub load: L,
    pub force: V3<L>,
    pub holds: L::Mask,
}

impl<L: Lanes> Corner<'_, L> {
    /// The same corner under another load.
    #[inline(always)]
    pub fn under(&self, load: L) -> Self {
        let more = load - self.load;
        let (parting, slip) = (self.parting + self.normal * more, self.slip + self.coupling * more);
        Self { load, parting, slip, ..*self }
    }

    /// The load that brings the normal row to its target under the present friction. It may pull.
    #[inline(always)]
    pub fn closing_load(&self) -> L {
        self.load - self.parting / self.normal.max(TINY)
    }

    /// The slip without friction.
    #[inline(always)]
    pub fn free_slip(&self) -> V3<L> {
        self.slip - self.tangential.mul(self.force)
    }

    /// μ, static or kinetic.
    #[inline(always)]
    pub fn coefficient(&self) -> L {
        self.law.coefficient(self.free_slip().dot(self.heading).gt(0.0))
    }

    /// The friction that stops the slip, by Cramer's rule, and the lanes in which there is only one.
    #[inline(always)]
    pub fn holding_force(&self) -> (V3<L>, L::Mask) {
        let (Symmetric { xx, xy, yy, .. }, slip) = (self.tangential, self.slip);
        let determinant = xx * yy - xy * xy;
        let change = v3(xy * slip.y - yy * slip.x, xy * slip.x - xx * slip.y, xx.zero());
        let sound = determinant.gt((xx + yy) * (xx + yy) * (PIVOT_ULPS * L::EPSILON));
        (self.force + change * determinant.max(TINY).recip(), sound)
    }
}

#[inline(always)]
fn at<L: Lanes>(support: &Support<L>, corner: usize) -> Pressure<L> {
    Pressure { x: support.x[corner], y: support.y[corner], radius: support.area.zero() }
}

/// The contact's rows for one corner's normal and two tangential impulses.
#[inline(always)]
pub fn rows<L: Lanes>(support: &Support<L>, corner: usize, point: V3<L>) -> Rows<L> {
    Rows {
        normal: support.row(corner) * point.x,
        friction: at(support, corner).rows(v3(point.y, point.z, point.x.zero())),
    }
}

/// False where the corner repeats an earlier one.
#[inline(always)]
fn is_distinct<L: Lanes>(support: &Support<L>, corner: usize, length: L) -> L::Mask {
    let near = length * SLIVER_SHARE;
    let mut distinct = near.mask(true);
    for earlier in 0..corner {
        let apart = (support.x[corner] - support.x[earlier]).abs()
            + (support.y[corner] - support.y[earlier]).abs();
        distinct = distinct & apart.gt(near);
    }
    distinct
}

/// Updates the impulse in these lanes, and gives the change.
#[inline(never)]
pub fn solve<L: Lanes>(
    own: &mut Constraint<L>,
    law: &mut ContactLaw<L>,
    mut residual: Rows<L>,
    pyramid: Option<&Pyramid>,
    lanes: L::Mask,
) -> Rows<L> {
    kernel!(law.softness, {
        let (zero, count) = (law.softness.zero(), law.support.corners);
        let (mut step, mut any_holds, mut all_hold) =
            (Rows::all(zero), zero.mask(false), zero.mask(true));
        if count > 1 {
            step = load_evenly(own, law, &residual, lanes);
            residual += answer(own, &step);
        }
        let turns = if law.kind == Law::Anchors { anchors::PASSES * count } else { count };
        for turn in 0..turns {
            let index = turn % count;
            let corner = corner(own, law, index, &residual, pyramid, lanes);
            let grip = match law.kind {
                Law::Anchors => anchors::solve(&corner, law, index, turn / count),
                Law::Coupled => coupled::solve(&corner),
                Law::Convex => convex::solve(&corner),
                Law::Point | Law::Patch => point::solve(&corner),
            };
            let (old, new) = (law.points[index], v3(grip.load, grip.force.x, grip.force.y));
            let change = rows(&law.support, index, new - old);
            residual += answer(own, &change);
            step += change;
            law.points[index] = old.replace(lanes, new);
            (any_holds, all_hold) = (any_holds | grip.holds, all_hold & grip.holds);
        }
        // A patch that turns about one of its anchors does not stick, or the other would wind up.
        let stuck = if law.kind == Law::Anchors { all_hold } else { any_holds };
        law.stuck = (law.stuck & !lanes) | (stuck & lanes);
        step + gather(own, law, &residual, lanes)
    })
}

/// Changes all corners' loads by the same amount, toward a mean residual of zero, and gives the change.
///
/// Rigid statics leaves open how two faces that press on one body, as in a grasp, spread their load.
/// Taken in turn, the first corner would get it all, and the body would swing about that one.
#[inline(always)]
fn load_evenly<L: Lanes>(
    own: &Constraint<L>,
    law: &mut ContactLaw<L>,
    residual: &Rows<L>,
    lanes: L::Mask,
) -> Rows<L> {
    let (support, zero) = (&law.support, law.softness.zero());
    let (mut row, mut pooled, mut least) = (V3::all(zero), zero, zero.splat(HUGE));
    let (mut distinct, mut held) = ([zero.mask(false); 4], zero);
    for (corner, distinct) in distinct.iter_mut().enumerate().take(support.corners) {
        *distinct = is_distinct(support, corner, own.length);
        row += support.row(corner).keep(*distinct);
        pooled += law.points[corner].x.keep(*distinct);
        held += held_back(own, law, support.row(corner)).keep(*distinct);
        least = least.replace(*distinct, least.min(law.points[corner].x));
    }
    // A gliding corner's residual is positive, and no reason to unload it.
    let least = if law.kind == Law::Convex { zero } else { least };
    let k = own.block.normal.mul(row).dot(row) + law.softness * row.x;
    let more = -(residual.normal.dot(row) + law.softness * pooled + held) / k.max(TINY);
    let more = more.max(-least).keep(lanes & k.gt(TINY));
    for (point, distinct) in law.points.iter_mut().zip(distinct) {
        point.x += more.keep(distinct);
    }
    Rows { normal: row * more, friction: row.zero() }
}

/// What the damper takes off a corner's target, m/s.
#[inline(always)]
fn held_back<L: Lanes>(own: &Constraint<L>, law: &ContactLaw<L>, row: V3<L>) -> L {
    law.damping * own.target.normal.dot(row).max(0.0)
}

/// K·`impulse`
#[inline(always)]
fn answer<L: Lanes>(own: &Constraint<L>, impulse: &Rows<L>) -> Rows<L> {
    own.block.of_normal(impulse.normal) + own.block.of_friction(impulse.friction)
}

#[inline(always)]
fn corner<'a, L: Lanes>(
    own: &Constraint<L>,
    law: &'a ContactLaw<L>,
    index: usize,
    residual: &Rows<L>,
    pyramid: Option<&'a Pyramid>,
    lanes: L::Mask,
) -> Corner<'a, L> {
    let (old, row, here) = (law.points[index], law.support.row(index), at(&law.support, index));
    let answer = own.block.of_normal(row);
    let normal = answer.normal.dot(row) + law.softness;
    Corner {
        load: old.x,
        force: v3(old.y, old.z, old.x.zero()),
        parting: residual.normal.dot(row) + law.softness * old.x + held_back(own, law, row),
        slip: here.slip(residual.friction),
        normal,
        coupling: here.slip(answer.friction),
        tangential: here.inverse_mass(&own.block.friction),
        can_bear: is_distinct(&law.support, index, own.length) & normal.gt(TINY),
        lanes,
        pyramid,
        heading: here.slip(law.heading),
        law,
    }
}

/// Sums the corners' impulses into the contact's, λ, and finds what bears it.
///
/// With a high μ, rows that are solved in turn can drive each other up without end. A solution has
/// λ·u ≤ 0 for its `residual` u. Where the kinetic energy that λ adds, λ·u − ½·λᵀKλ, is positive
/// instead, λ is scaled to the least energy on its ray. Gives that change.
#[inline(always)]
fn gather<L: Lanes>(
    own: &mut Constraint<L>,
    law: &mut ContactLaw<L>,
    residual: &Rows<L>,
    lanes: L::Mask,
) -> Rows<L> {
    let zero = law.softness.zero();
    let mut total = Rows::all(zero);
    for corner in 0..law.support.corners {
        total += rows(&law.support, corner, law.points[corner]);
    }
    let (work, square) = (total.dot(residual), total.dot(&answer(own, &total)));
    let gains = lanes & square.gt(0.0) & work.gt(square * 0.5);
    let excess = (work / square.max(TINY)).min(1.0).keep(gains);
    let (mut bearing, mut loaded) = (Bearing::face(zero.mask(false), zero), zero);
    for corner in 0..law.support.corners {
        let (point, row) = (&mut law.points[corner], law.support.row(corner));
        *point = point.replace(gains, *point - *point * excess);
        // From the first loaded corner to the last.
        for (axis, place) in [row.y, row.z].into_iter().enumerate() {
            bearing.from[axis] = bearing.from[axis].replace(loaded.eq(0.0), place);
            bearing.along[axis] =
                bearing.along[axis].replace(point.x.gt(0.0), place - bearing.from[axis]);
        }
        loaded += zero.splat(1.0).keep(point.x.gt(0.0));
    }
    (bearing.on_face, bearing.on_edge) = (loaded.gt(2.0), loaded.eq(2.0));
    law.bearing.take(lanes, &bearing);
    own.impulse = own.impulse.replace(lanes, total - total * excess);
    -total * excess
}

/// Shares a change of the contact's impulse out among its corners, in proportion to their loads and
/// affinely over the polygon, and gives the change that they make together. With anchors, only those
/// take friction.
#[inline(never)]
pub fn share_out<L: Lanes>(law: &mut ContactLaw<L>, step: &Rows<L>, lanes: L::Mask) -> Rows<L> {
    kernel!(step.normal.x, {
        let (support, zero) = (&law.support, step.normal.x.zero());
        let (mut loads, mut grips) = ([zero; 4], [zero; 4]);
        for corner in 0..support.corners {
            (loads[corner], grips[corner]) = (law.points[corner].x, law.points[corner].x);
            if law.kind == Law::Anchors {
                grips[corner] = anchors::share(law, corner);
            }
        }
        let (m, least) = moments(support, &loads);
        let load = Factor::new::<true>(&m, v3(zero, least, least)).solve(step.normal);
        let (m, least) = moments(support, &grips);
        let m = Symmetric { xx: m.xx, xy: zero, xz: -m.xz, yy: m.xx, yz: m.xy, zz: m.yy + m.zz };
        let friction = Factor::new::<true>(&m, v3(zero, zero, least)).solve(step.friction);
        let mut made = Rows::all(zero);
        for (corner, &grip) in grips.iter().enumerate().take(support.corners) {
            let (old, along) = (law.points[corner], at(support, corner).slip(friction) * grip);
            let change = v3(load.dot(support.row(corner)) * old.x, along.x, along.y);
            law.points[corner] = old.replace(lanes, old + change);
            made += rows(support, corner, change);
        }
        made
    })
}

/// Σ w·(1, x, y)·(1, x, y)ᵀ over the corners, and the second moment below which they have no extent.
#[inline(always)]
fn moments<L: Lanes>(support: &Support<L>, weights: &[L; 4]) -> (Symmetric<L>, L) {
    let mut m = Symmetric::diagonal(V3::all(support.area.zero()));
    for (corner, &weight) in weights.iter().enumerate().take(support.corners) {
        let row = support.row(corner);
        m = m.plus(&Symmetric::of_columns(
            row * weight,
            row * (row.y * weight),
            row * (row.z * weight),
        ));
    }
    (m, (m.yy + m.zz + m.xx * support.spread) * SLIVER_SHARE + TINY)
}
