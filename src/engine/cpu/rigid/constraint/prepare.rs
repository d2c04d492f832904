//! From a collision to a contact: its frame, polygon, targets and first impulse.

use super::super::algebra::Rows;
use super::super::body::Dynamics;
use super::super::collision::{CachedContact, Collision, Manifold};
use super::super::parameters::Parameters;
use super::super::simd::LaneMap;
use super::contact::Contact;
use super::curvature;
use super::frame::ContactFrame;
use super::friction::corners;
use super::rows::Constraint;
use super::state::{ContactLaw, Material};
use super::support::{Bearing, Support};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Axes, V3, v3};
use crate::engine::rigid::tuning::{
    REST_SPEED, SKIN_SHARE, SLIP_FACTOR, SLIVER_SHARE, SPEED_ULPS, STRAY_SKINS, TINY,
};
use crate::engine::rigid::{FrictionModel, ShapeType};

/// All in the lanes of the contact.
pub struct Inputs<'a, L: Lanes> {
    pub map: &'a LaneMap,
    pub manifold: &'a Manifold<L>,
    pub collision: &'a Collision<L>,
    pub bodies: [&'a Dynamics<L>; 2],
    pub cached: &'a CachedContact<L>,
    pub material: &'a Material<L>,
    pub parameters: &'a Parameters<L>,
}

/// Overwrites the `contact`.
#[inline(never)]
pub fn prepare<L: Lanes>(
    contact: &mut Contact<L>,
    inputs: &Inputs<'_, L>,
    friction: &FrictionModel,
) {
    let Inputs { map, manifold, collision, bodies, cached, material, parameters } = *inputs;
    kernel!(parameters.step, {
        let zero = parameters.step.zero();
        let (no, none) = (zero.mask(false), V3::all(zero));
        let Contact { constraint: own, law, anchor, resting, bounced, .. } = contact;
        (*resting, *bounced) = (collision.persists & !cached.bounced, no);

        (own.map, own.active) = (*map, manifold.touching);
        (own.length, own.speed) = (collision.length, bodies[0].speed + bodies[1].speed);
        (own.frame, law.support) = geometry(manifold, collision);
        debug_assert!(has_unit_normal(own), "a contact's normal is not a unit vector");
        *anchor = none;
        if friction.at_points {
            law.support.twist_share = zero.splat(1.0);
        } else {
            *anchor = cached.anchor.rows(&own.frame).keep(collision.persists);
        }
        (own.target.normal, own.correction.normal) =
            normal_target(manifold, collision, &law.support, parameters, *resting & cached.on_face);
        own.correction.normal.x += collision.sag * parameters.rate;
        own.target.friction = none;
        own.correction.friction = -*anchor * (parameters.anchor_beta * parameters.rate);
        start_velocity(own, law, inputs);
        curvature::follow(own, law, inputs);
        own.set_masses(bodies);
        if !friction.at_points && (own.active & law.support.is_face).any() {
            own.set_factor(bodies);
        }

        (law.material, law.softness, law.rim) = (*material, parameters.softness, None);
        law.damping = parameters.damping;
        if collision.shape < ShapeType::Cylinder {
            law.material.rolling_friction = zero;
        }
        let Material { rolling_friction, spin_friction, .. } = law.material;
        law.resists = (rolling_friction.gt(0.0) | spin_friction.gt(0.0)).any();
        (law.stuck, law.bearing) = (no, Bearing::face(no, zero));
        recall(own, law, cached, friction, *resting & parameters.warm_start & own.active);

        let own = &contact.constraint;
        let calm = (own.speed_of(&own.start) * 4.0).le(own.speed);
        contact.calm_time = (cached.calm_time + parameters.step).keep(calm);
        contact.rebounding = cached.bounced;
        contact.thickness = collision.skin * (1.0 / SKIN_SHARE);
        contact.overlap = -(manifold.least_gap() + manifold.lead);
        if map.free == [true; 2] {
            let [a, b] = [bodies[0].pivot_scale[0], bodies[1].pivot_scale[0]];
            contact.mass_ratio = a.max(b) / a.min(b);
        }
        (contact.steady, contact.owed) = (cached.steady, cached.owed.keep(contact.loaded()));
        (contact.arrives, contact.struck, contact.held) = (no, no, None);
        for corner in 0..contact.law.support.corners {
            contact.arrives = contact.arrives | contact.closes(corner);
        }
        contact.adopt_law(inputs, friction);
    });
}

/// But for worlds that are diverging, whose rotations are no longer sound.
#[inline(always)]
fn has_unit_normal<L: Lanes>(own: &Constraint<L>) -> bool {
    let off = (own.frame.normal.length() - 1.0).abs().gt(1e-3);
    !(own.active & off & own.speed.lt(own.length * 1e4)).any()
}

/// Sets the relative velocity as the step begins, and whether the contact starts as kinetic. A new
/// contact does if it arrives with a slip.
#[inline(always)]
fn start_velocity<L: Lanes>(
    own: &mut Constraint<L>,
    law: &mut ContactLaw<L>,
    inputs: &Inputs<'_, L>,
) {
    let (collision, [a, b], frame) = (inputs.collision, inputs.bodies, &own.frame);
    let mut start = frame.relative(&a.twist(), &b.twist());
    start.friction += frame.along(b.belt - a.belt);
    law.heading = start.friction;
    let slip = law.heading.abs();
    let slip = slip.x + slip.y + slip.z * law.support.spread.sqrt();
    let moving = slip.gt(own.speed * (SLIP_FACTOR * SPEED_ULPS * L::EPSILON) + REST_SPEED);
    law.kinetic = (collision.persists & inputs.cached.sliding) | (!collision.persists & moving);
    start.friction += frame.along(b.belt_change - a.belt_change);
    own.start = start;
}

/// Starts from the cached impulses in these lanes, and from none in the others.
#[inline(always)]
fn recall<L: Lanes>(
    own: &mut Constraint<L>,
    law: &mut ContactLaw<L>,
    cached: &CachedContact<L>,
    friction: &FrictionModel,
    lanes: L::Mask,
) {
    let zero = own.length.zero();
    law.resistance = cached.resistance.keep(lanes);
    if friction.at_points {
        own.impulse = Rows::all(zero);
        for corner in 0..law.support.corners {
            law.points[corner] = cached.points[corner].keep(lanes);
            own.impulse += corners::rows(&law.support, corner, law.points[corner]);
        }
    } else {
        let arm = if own.map.free[1] { own.frame.arm_b } else { own.frame.arm_a };
        own.impulse = own.frame.rows(&cached.wrench.acting_at(-arm)).keep(lanes);
        if law.support.corners == 1 {
            let Rows { normal, friction } = own.impulse;
            own.impulse =
                Rows { normal: v3(normal.x, zero, zero), friction: V3 { z: zero, ..friction } };
        }
    }
}

/// The origin is the mean of the corners that touch, or nearly. The first tangent is the world's x
/// axis laid into the plane.
#[inline(always)]
fn geometry<L: Lanes>(
    manifold: &Manifold<L>,
    collision: &Collision<L>,
) -> (ContactFrame<L>, Support<L>) {
    let (normal, zero) = (manifold.normal, collision.noise.zero());
    let unit = Axes::identity(zero);
    let guide = unit.x.replace(normal.x.abs().gt(0.999), unit.y);
    let x = guide - normal * normal.dot(guide);
    let x = x * x.length().recip();
    let corners = match collision.shape {
        ShapeType::Sphere => 1,
        ShapeType::Capsule => 2,
        _ => 4,
    };
    let mut support =
        Support { corners, twist_share: manifold.twist_share, ..Support::point(zero) };
    let (y, least) = (normal.cross(x), manifold.least_gap());
    let mut origin = manifold.points[0];
    if corners > 1 {
        let (mut sum, mut weights, sharpness) = (origin.zero(), zero, collision.skin.recip());
        for (&point, &gap) in manifold.points.iter().zip(&manifold.gaps) {
            let height = (gap - least) * sharpness;
            let weight = (height * height + 1.0).recip();
            sum += point * weight;
            weights += weight;
        }
        origin = sum * weights.recip();
        polygon(&mut support, manifold, origin, [x, y]);
    }
    let (mut arm_a, mut arm_b) = (collision.between + origin - normal * least, origin);
    if let Some([of_a, of_b]) = collision.arms {
        (arm_a, arm_b) = (arm_a + of_a, arm_b + of_b);
    }
    (ContactFrame { normal, x, y, arm_a, arm_b }, support)
}

/// Lays the manifold's points into the tangent plane.
#[inline(always)]
fn polygon<L: Lanes>(
    support: &mut Support<L>,
    manifold: &Manifold<L>,
    origin: V3<L>,
    [x, y]: [V3<L>; 2],
) {
    for corner in 0..4 {
        let point = manifold.points[corner] - origin;
        let (x, y) = (x.dot(point), y.dot(point));
        (support.x[corner], support.y[corner]) = (x, y);
        support.middle = [support.middle[0] + x * 0.25, support.middle[1] + y * 0.25];
        support.spread += (x * x + y * y) * 0.25;
    }
    let [x, y] = support.middle;
    support.spread = (support.spread - x * x - y * y).max(0.0);
    let [first, second] = diagonals(support, &[x; 4]);
    support.area = first.x * second.y - first.y * second.x;
    support.is_face =
        support.area.abs().gt(first.dot(first).max(second.dot(second)) * SLIVER_SHARE);
}

/// The polygon's diagonals, with the difference of `heights` as z.
#[inline(always)]
fn diagonals<L: Lanes>(support: &Support<L>, heights: &[L; 4]) -> [V3<L>; 2] {
    let Support { x, y, .. } = support;
    [
        v3(x[2] - x[0], y[2] - y[0], heights[2] - heights[0]),
        v3(x[3] - x[1], y[3] - y[1], heights[3] - heights[1]),
    ]
}

/// The contact is speculative: its normal velocity may close a gap g within the step and no more,
/// u ≥ −g/h. Gives that bound as an affine function over the polygon, and the correction
/// `push_share`·overlap/h. Where the face `was_flat`, bearing the load on its whole area, a small gap
/// can only be the solver's error, so it is closed by the correction instead.
#[inline(always)]
fn normal_target<L: Lanes>(
    manifold: &Manifold<L>,
    collision: &Collision<L>,
    support: &Support<L>,
    parameters: &Parameters<L>,
    was_flat: L::Mask,
) -> (V3<L>, V3<L>) {
    // A compliant contact's overlap is its spring, so it counts in full.
    let rigid = parameters.rigid();
    // Collision compares two gaps, so one has half of its rounding error.
    let (noise, zero) = ((collision.noise * 0.5).keep(rigid), collision.noise.zero());
    let least = manifold.least_gap() + manifold.lead;
    let depth = (-least - noise).max(0.0).keep(rigid);
    let mut overlap = v3(depth, zero, zero);
    let mut gap = v3(least.replace(rigid, (least - noise).max(0.0)), zero, zero);
    let mut stray = zero.mask(false);
    if support.corners > 1 {
        let [first, second] = diagonals(support, &manifold.gaps);
        let across = first.cross(second);
        let (one, two) =
            (first.x * first.x + first.y * first.y, second.x * second.x + second.y * second.y);
        let line = first.replace(two.gt(one), second);
        let rise = line.z.keep(one.max(two).gt(noise * noise)) / one.max(two).max(TINY);
        let steepness = -across.z.recip();
        let slope = v3(zero, line.x * rise, line.y * rise)
            .replace(support.is_face, v3(zero, across.x * steepness, across.y * steepness));
        let (mut low, mut high) = (slope.dot(support.row(0)), slope.dot(support.row(0)));
        for corner in 1..4 {
            let height = slope.dot(support.row(corner));
            (low, high) = (low.min(height), high.max(height));
        }
        // Of the tilt that is more than rounding, what lies within the overlap makes that shallower.
        let (tilt, range) = ((high - low - noise).max(0.0), (high - low).max(TINY).recip());
        let height = v3(-low, slope.y, slope.z) * range;
        stray = was_flat & rigid & (gap.x + high - low).lt(collision.skin * STRAY_SKINS);
        gap += height * (tilt - depth).max(0.0);
        overlap -= height * tilt.min(depth);
    }
    (
        -gap.keep(!stray) * parameters.rate,
        (overlap * parameters.push_share - gap.keep(stray)) * parameters.rate,
    )
}
