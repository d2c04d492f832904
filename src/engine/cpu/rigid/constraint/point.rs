//! Point friction: each corner has its own normal row, two tangent rows and cone, and the corners
//! are solved one after another (projected Gauss–Seidel).
//!
//! A corner's load is λ ← max(0, λ − (r + s·λ) / (k + s)), with r its residual and k its inverse mass.
//! The softness s is zero for a rigid corner. Otherwise it makes the corner an implicit spring.

use super::super::algebra::{Factor, Rows, Symmetric};
use super::cone::{Friction, demand};
use super::rows::Constraint;
use super::state::ContactLaw;
use super::support::{Bearing, Pressure, Support};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel, unfused};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::Pyramid;
use crate::engine::rigid::tuning::{PIVOT_ULPS, SLIVER_SHARE, TINY};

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
    let softness = law.softness;
    kernel!(softness, {
        let zero = softness.zero();
        let (mut total, mut step) = (Rows::all(zero), Rows::all(zero));
        let (mut stuck, mut loaded) = (zero.mask(false), zero);
        let mut bearing = Bearing::face(stuck, zero);
        for corner in 0..law.support.corners {
            let (old, row) = (law.points[corner], law.support.row(corner));
            let answer = own.block.of_normal(row);
            let k = answer.normal.dot(row) + softness;
            let load = old.x - (residual.normal.dot(row) + softness * old.x) * k.max(TINY).recip();
            let load =
                load.max(0.0).keep(is_distinct(&law.support, corner, own.length) & k.gt(TINY));
            residual += answer * (load - old.x);

            let (force, holds) =
                friction(own, law, corner, residual.friction, load, pyramid, lanes);
            let new = v3(load, force.x, force.y);
            let change = rows(&law.support, corner, new - old);
            residual += own.block.of_friction(change.friction);
            law.points[corner] = old.replace(lanes, new);
            step += change;
            total += rows(&law.support, corner, new);
            stuck = stuck | holds;
            // From the first loaded corner to the last.
            for (axis, place) in [row.y, row.z].into_iter().enumerate() {
                bearing.from[axis] = bearing.from[axis].replace(loaded.eq(0.0), place);
                bearing.along[axis] =
                    bearing.along[axis].replace(load.gt(0.0), place - bearing.from[axis]);
            }
            loaded += zero.splat(1.0).keep(load.gt(0.0));
        }
        own.impulse = unfused(&own.impulse).replace(lanes, total);
        law.stuck = (law.stuck & !lanes) | (stuck & lanes);
        (bearing.on_face, bearing.on_edge) = (loaded.gt(2.0), loaded.eq(2.0));
        law.bearing.take(lanes, &bearing);
        step
    })
}

/// One corner's two tangential impulses under its `load`, and whether they stick.
#[inline(always)]
fn friction<L: Lanes>(
    own: &Constraint<L>,
    law: &ContactLaw<L>,
    corner: usize,
    residual: V3<L>,
    load: L,
    pyramid: Option<&Pyramid>,
    lanes: L::Mask,
) -> (V3<L>, L::Mask) {
    let (here, k, zero) = (at(&law.support, corner), &own.block.friction, load.zero());
    let old = v3(law.points[corner].y, law.points[corner].z, zero);
    let inverse_mass = here.inverse_mass(k);
    let Symmetric { xx, xy, yy, .. } = inverse_mass;
    let slip = here.slip(residual);
    let free = v3(slip.x - xx * old.x - xy * old.y, slip.y - xy * old.x - yy * old.y, zero);
    let limit = law.coefficient(free.dot(here.slip(law.heading)).gt(0.0)) * load;

    let determinant = xx * yy - xy * xy;
    let inverse = determinant.max(TINY).recip();
    let holding = v3(
        old.x + (xy * slip.y - yy * slip.x) * inverse,
        old.y + (xy * slip.x - xx * slip.y) * inverse,
        zero,
    );
    let sound = determinant.gt((xx + yy) * (xx + yy) * (PIVOT_ULPS * L::EPSILON));
    let holds = sound & demand(holding, pyramid).lt(limit * limit);
    let rest = lanes & !holds & limit.gt(0.0);
    let mut result = (holding.keep(holds), holds);
    if rest.any() {
        let friction = Friction { inverse_mass, free, limit, lean: V3::all(zero), pyramid };
        let (force, stuck) = friction.solve(old, rest);
        result = (result.0.replace(rest, force), holds | stuck);
    }
    result
}

/// Shares a change of the contact's impulse out among its corners, in proportion to their loads and
/// affinely over the polygon, and gives the change that they make together.
#[inline(never)]
pub fn share_out<L: Lanes>(law: &mut ContactLaw<L>, step: &Rows<L>, lanes: L::Mask) -> Rows<L> {
    kernel!(step.normal.x, {
        let (support, zero) = (&law.support, step.normal.x.zero());
        let mut m = Symmetric::diagonal(V3::all(zero));
        for corner in 0..support.corners {
            let (row, weight) = (support.row(corner), law.points[corner].x);
            let (x, y) = (row.y * weight, row.z * weight);
            m = m.plus(&Symmetric {
                xx: weight,
                xy: x,
                xz: y,
                yy: x * row.y,
                yz: x * row.z,
                zz: y * row.z,
            });
        }
        let polar = m.yy + m.zz;
        let least = (polar + m.xx * support.spread) * SLIVER_SHARE + TINY;
        let load = Factor::new::<true>(&m, v3(zero, least, least)).solve(step.normal);
        let m = Symmetric { xx: m.xx, xy: zero, xz: -m.xz, yy: m.xx, yz: m.xy, zz: polar };
        let friction = Factor::new::<true>(&m, v3(zero, zero, least)).solve(step.friction);
        let mut made = Rows::all(zero);
        for corner in 0..support.corners {
            let (old, along) = (law.points[corner], at(support, corner).slip(friction));
            let change = v3(load.dot(support.row(corner)), along.x, along.y) * old.x;
            law.points[corner] = old.replace(lanes, old + change);
            made += rows(support, corner, change);
        }
        made
    })
}
