//! Patch friction: one friction impulse and one torque for the whole patch, at its centre of
//! pressure, limited by its pooled load.
//!
//! The tangential impulse F and the torque T about the normal obey |F|² + (T/ρ)² ≤ (μ·N)², where ρ is
//! the twist radius. This is the ellipsoid that approximates a patch's limit surface; see Waltersson
//! and Karayiannidis, "Planar Friction Modelling with LuGre Dynamics and Limit Surfaces"
//! (arXiv:2308.01123).

use super::super::super::algebra::{Block, Rows, Symmetric};
use super::super::cone::{Friction, demand};
use super::super::feasible::FeasibleStep;
use super::super::rim::Rim;
use super::super::rows::Constraint;
use super::super::state::ContactLaw;
use super::super::support::{Bearing, Pressure};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Axes, V3, v3};
use crate::engine::rigid::Pyramid;
use crate::engine::rigid::tuning::{PIVOT_ULPS, TINY};

/// Updates the impulse in these lanes, and gives the change.
///
/// It first tries λ − K⁻¹·r, which brings all six rows to their targets and is exact while a
/// face or a ball sticks. If the polygon or the cone forbids that, it solves on the part that bears.
#[inline(always)]
pub fn solve<L: Lanes>(
    own: &mut Constraint<L>,
    law: &mut ContactLaw<L>,
    residual: &Rows<L>,
    pyramid: Option<&Pyramid>,
    lanes: L::Mask,
) -> Rows<L> {
    let zero = residual.normal.x.zero();
    let (mut step, mut rest) = (Rows::all(zero), lanes);
    if (lanes & law.support.is_face).any() {
        step = -own.factor.solve(residual);
        let trial = own.impulse + step;
        let on_face = Bearing::face(zero.mask(true), zero);
        let force = law.support.pressure(trial.normal, &on_face).force(trial.friction);
        let limit = law.coefficient(trial.friction.dot(law.heading).lt(0.0)) * trial.normal.x;
        let holds =
            lanes & law.support.carries(trial.normal) & demand(force, pyramid).lt(limit * limit);
        own.impulse = own.impulse.replace(holds, trial);
        law.bearing.on_face = law.bearing.on_face | holds;
        law.bearing.on_edge = law.bearing.on_edge & !holds;
        law.stuck = law.stuck | holds;
        rest = lanes & !holds;
    } else if law.support.corners == 1 {
        let sound;
        (step, sound) = stick_at_point(&own.block, residual);
        let trial = own.impulse + step;
        let limit = law.coefficient(trial.friction.dot(law.heading).lt(0.0)) * trial.normal.x;
        let holds =
            lanes & sound & limit.gt(0.0) & demand(trial.friction, pyramid).lt(limit * limit);
        own.impulse = own.impulse.replace(holds, trial);
        (law.stuck, rest) = (law.stuck | holds, lanes & !holds);
    }
    if rest.any() {
        step = step.replace(rest, on_bearing(own, law, residual, pyramid, rest));
    }
    step
}

/// −K⁻¹·r for the three rows of a single point, and the lanes in which locked axes leave them regular.
#[inline(always)]
fn stick_at_point<L: Lanes>(k: &Block<L>, residual: &Rows<L>) -> (Rows<L>, L::Mask) {
    let (mass, a, b) = (k.normal.xx.max(TINY).recip(), k.coupling.x.x, k.coupling.y.x);
    let (load, Symmetric { xx, xy, yy, .. }) = (-residual.normal.x * mass, k.friction);
    let (along, across) = (residual.friction.x + a * load, residual.friction.y + b * load);
    let least = (xx + yy) * (xx + yy) * (PIVOT_ULPS * L::EPSILON);
    let (xx, xy, yy) = (xx - a * a * mass, xy - a * b * mass, yy - b * b * mass);
    let determinant = xx * yy - xy * xy;
    let friction = v3(xy * across - yy * along, xy * along - xx * across, mass.zero())
        * determinant.max(TINY).recip();
    let load = load - (a * friction.x + b * friction.y) * mass;
    let sound = determinant.gt(least) & k.normal.xx.gt(TINY);
    (Rows { normal: v3(load, mass.zero(), mass.zero()), friction }, sound)
}

/// Finds the face, edge or corner that bears the load under the present friction, and solves for load
/// and friction together, with that bearing at its target. If the load would leave the bearing on the
/// way, it stops there and goes on with the edge or corner that it has reached: three rounds at most.
///
/// The load is exact for the friction in each round, and that opposes the slip that it leaves. So the
/// bodies never end with more kinetic energy than they would have without this contact.
#[inline(never)]
fn on_bearing<L: Lanes>(
    own: &mut Constraint<L>,
    law: &mut ContactLaw<L>,
    residual: &Rows<L>,
    pyramid: Option<&Pyramid>,
    lanes: L::Mask,
) -> Rows<L> {
    kernel!(residual.normal.x, {
        let (load, bearing) = load(own, law, residual.normal, lanes);
        law.bearing.take(lanes, &bearing);
        law.stuck = law.stuck & !lanes;
        let (old, k) = (own.impulse, &own.block);
        let mut slip = residual.friction + k.coupling.local(load - old.normal);
        let (mut now, mut rest) = (Rows { normal: load, ..old }, lanes & load.x.gt(0.0));
        let mut new = Rows::all(load.x.zero());
        while rest.any() {
            let at = law.support.pressure(now.normal, &law.bearing);
            let shift = shift(own, &law.bearing, &at, rest);
            let left = inverse_mass(k, &shift);
            let (free, lean) = (slip - left.mul(now.friction), v3(shift.x.x, shift.y.x, shift.z.x));
            let mu = law.coefficient(at.slip(free).dot(at.slip(law.heading)).gt(0.0));
            let friction = Friction {
                inverse_mass: at.inverse_mass(&left),
                free: at.slip(free),
                limit: mu * (now.normal.x - lean.dot(now.friction)),
                lean: at.slip(lean) * mu,
                pyramid,
            };
            let (force, holds) = friction.solve(at.force(now.friction), rest);
            let change = at.rows(force) - now.friction;
            let end = Rows { normal: now.normal + shift.out(change), friction: at.rows(force) };
            let (mut done, mut tips) = (rest & end.normal.x.gt(0.0), load.x.mask(false));
            if leaves(law, end.normal, rest).any() {
                let stop = FeasibleStep::of_load(law, now.normal, end.normal, rest);
                tips = rest & stop.share.lt(1.0) & !stop.unloads;
                done = done & !tips;
                law.bearing.take(tips, &stop.bearing);
                now += (end - now) * stop.share;
                slip += left.mul(change) * stop.share;
            }
            new = new.replace(done, end);
            (law.stuck, rest) = (law.stuck | (holds & done), tips);
        }
        own.impulse = old.replace(lanes, new);
        new - old
    })
}

/// The lanes in which this load is off the face or the edge that bears.
#[inline(always)]
fn leaves<L: Lanes>(law: &ContactLaw<L>, load: V3<L>, lanes: L::Mask) -> L::Mask {
    let (on_face, on_edge) = (lanes & law.bearing.on_face, lanes & law.bearing.on_edge);
    let mut leaves = load.x.mask(false);
    if on_face.any() {
        leaves = on_face & !law.support.carries(load);
    }
    if on_edge.any() {
        let [first, second] = law.bearing.ends(load);
        leaves = leaves | (on_edge & first.min(second).lt(0.0));
    }
    leaves
}

/// Each column is the change of the load that keeps the bearing at its target against one friction
/// row: −B·(BᵀKB)⁻¹·Bᵀ times the coupling, where B spans the loads that the bearing can take.
#[inline(always)]
fn shift<L: Lanes>(
    own: &Constraint<L>,
    bearing: &Bearing<L>,
    at: &Pressure<L>,
    lanes: L::Mask,
) -> Axes<L> {
    if !(lanes & !bearing.on_face).any() {
        return own.factor.coupling;
    }
    let (k, row) = (&own.block, v3(at.x.splat(1.0), at.x, at.y));
    let answer = k.of_normal(row);
    let mass = answer.normal.dot(row).max(TINY).recip();
    let by = answer.friction * -mass;
    let mut shift = Axes { x: row * by.x, y: row * by.y, z: row * by.z };
    if (lanes & bearing.on_edge).any() {
        // The tilt along the edge, with the load that keeps the centre of pressure still.
        let along = v3(at.x.zero(), bearing.along[0], bearing.along[1]);
        let mixed = answer.normal.dot(along);
        let row = along - row * (mixed * mass);
        let answer = k.of_normal(row);
        let pivot = answer.normal.dot(row);
        let sound = bearing.on_edge & pivot.gt(mixed * mixed * mass * (PIVOT_ULPS * L::EPSILON));
        let by = answer.friction * -pivot.max(TINY).recip();
        let (x, y, z) = (shift.x + row * by.x, shift.y + row * by.y, shift.z + row * by.z);
        shift = shift.replace(sound, &Axes { x, y, z });
    }
    if (lanes & bearing.on_face).any() {
        shift = shift.replace(bearing.on_face, &own.factor.coupling);
    }
    shift
}

/// The inverse mass that friction meets while the load follows it: the Schur complement. Locked axes
/// can leave nothing of it but rounding, so its diagonal is raised by that much.
#[inline(always)]
fn inverse_mass<L: Lanes>(k: &Block<L>, shift: &Axes<L>) -> Symmetric<L> {
    let left = k.friction.plus(&Symmetric::product(&k.coupling, shift));
    left.raised(k.friction.diagonal_of() * left.xx.splat(PIVOT_ULPS * L::EPSILON))
}

/// The exact load for the present friction: on the face if it can be, else on the boundary.
#[inline(always)]
fn load<L: Lanes>(
    own: &Constraint<L>,
    law: &mut ContactLaw<L>,
    residual: V3<L>,
    lanes: L::Mask,
) -> (V3<L>, Bearing<L>) {
    let (old, k, zero) = (own.impulse.normal, &own.block.normal, residual.x.zero());
    let (mut load, mut bearing) = (old, Bearing::face(zero.mask(false), zero));
    if (lanes & law.support.is_face).any() {
        load = old - own.factor.normal.solve(residual);
        bearing.on_face = law.support.carries(load);
    }
    let off_face = lanes & !bearing.on_face;
    if off_face.any() {
        let rim = match &mut law.rim {
            Some(rim) => rim,
            unknown => unknown.insert(Rim::new(&law.support, k)),
        };
        let (edge_load, edge) = rim.solve(&law.support, residual - k.mul(old));
        load = load.replace(off_face, edge_load);
        bearing.take(off_face, &edge);
    }
    (load, bearing)
}
