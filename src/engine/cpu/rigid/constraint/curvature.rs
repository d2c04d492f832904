//! Keeps a lasting contact on its curved path.
//!
//! As the bodies turn through a step, the velocity of their contact changes by some d, though their own
//! do not. A contact that left each solve at rest would begin the next with d, and lose it as in a
//! small impact: a block would drift off a turntable, and a wobbling coin would run down. With the
//! target −d/2 it is at rest in the middle of the step, and its impulse does no work.

use super::super::body::Dynamics;
use super::prepare::Inputs;
use super::rows::Constraint;
use super::state::ContactLaw;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::{PIVOT_TRAVEL, TINY};

/// Adds −d/2 to the targets. Friction gets it only while it sticks.
#[inline(always)]
pub fn follow<L: Lanes>(own: &mut Constraint<L>, law: &ContactLaw<L>, inputs: &Inputs<'_, L>) {
    let (frame, [a, b]) = (&own.frame, inputs.bodies);
    // A bounce may have been scaled back since its velocity was cached.
    let lasts = own.active & inputs.collision.persists & !inputs.cached.bounced;
    let pivoted = lasts & inputs.cached.pivoted;
    if inputs.collision.shape <= ShapeType::Cylinder {
        let bend = frame.along(bend(b, frame.arm_b) - bend(a, frame.arm_a));
        own.target.friction =
            (bend * (inputs.parameters.step * -0.5)).keep(!law.kinetic & !pivoted);
    }
    if pivoted.any() {
        let (now, same) = pivot_velocity(own, law, inputs);
        let half = (inputs.cached.pivot_velocity - now) * now.x.splat(0.5);
        // No target may do more than turn back the velocity that there is, so none can add energy.
        let (slip, aim) = (V3 { z: now.z.zero(), ..now }, V3 { z: now.z.zero(), ..half });
        let aim = aim * (slip.length() / aim.length().max(TINY)).min(1.0);
        own.target.friction = own.target.friction.replace(pivoted & same & !law.kinetic, aim);
        let rise = half.z.min((-now.z).max(0.0)).max((-now.z).min(0.0));
        own.target.normal.x += rise.keep(pivoted & same);
    }
}

/// The centripetal acceleration of a body's point, which is d/h for the points of a face or an edge.
#[inline(always)]
fn bend<L: Lanes>(body: &Dynamics<L>, arm: V3<L>) -> V3<L> {
    let spin = body.spin.high.beyond(L::EPSILON * L::EPSILON);
    spin.cross(spin.cross(arm))
}

/// A single point of contact may travel over both bodies, as round a coin's rim, so there d is the change
/// since the last step. Gives the lowest corner's velocity along the tangents and the normal, and the lanes
/// in which it is near enough to the last step's pivot to be the same.
#[inline(always)]
fn pivot_velocity<L: Lanes>(
    own: &Constraint<L>,
    law: &ContactLaw<L>,
    inputs: &Inputs<'_, L>,
) -> (V3<L>, L::Mask) {
    let (support, manifold, cached) = (&law.support, inputs.manifold, inputs.cached);
    let (mut row, mut gap) = (support.row(0), manifold.gaps[0]);
    for corner in 1..support.corners {
        row = row.replace(manifold.gaps[corner].lt(gap), support.row(corner));
        gap = gap.min(manifold.gaps[corner]);
    }
    let pivot = own.frame.arm_b + own.frame.x * row.y + own.frame.y * row.z;
    let (travel, most) = (pivot - cached.hint.pressure_centre, own.length * PIVOT_TRAVEL);
    let slip = law.heading;
    let now = v3(slip.x - row.z * slip.z, slip.y + row.y * slip.z, own.start.normal.dot(row));
    (now, travel.dot(travel).lt(most * most))
}
