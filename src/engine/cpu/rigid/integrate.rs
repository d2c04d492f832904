//! Advances poses and velocities by the leapfrog rule, in compensated sums.
//!
//! A step changes a velocity and then moves the pose by h times the new one. Under Euler's rule both
//! belong to one time, which is of first order. By default the pose *leads* by half a step: forces and
//! contacts then act at the middle of the step, and a sample drifts the pose back. That is of second
//! order, and exact under a constant force.

use super::algebra::{Factor, Symmetric, Twist};
use super::body::Body;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Axes, V3, v3};
use crate::engine::rigid::tuning::HUGE;
use crate::engine::rigid::{BodyModel, Model};

/// v ← v + `change`, and x ← x + h·(v + `motion` − `change` + `owed`). The `first` substep adds the
/// lead, at the velocity that it began with. A jointed body stops at the time of its velocity, to
/// be projected there.
pub fn advance<L: Lanes>(bodies: &mut [Body<L>], model: &Model, step: L, first: bool) {
    kernel!(step, {
        let (lead, still) = (step.splat(model.lead), Twist::all(step.zero()));
        let time = if first { step + step * lead } else { step };
        for (body, kind) in bodies.iter_mut().zip(&model.bodies) {
            let Body { pose, dynamics, deltas, .. } = body;
            let disturbed = std::mem::replace(&mut pose.disturbed, step.mask(false));
            dynamics.belt += dynamics.belt_change;
            if !kind.moves {
                continue;
            }
            let change = deltas.solver.change;
            let time = if kind.jointed { time - step * lead } else { time };
            let mut extra = deltas.motion - change;
            if first {
                extra = extra - change * lead;
            } else if disturbed.any() {
                extra = extra.replace(disturbed, extra + body.owed);
            }
            if disturbed.any() {
                body.owed = still;
            }
            let velocity = &mut dynamics.velocity;
            velocity.add(change.linear);
            pose.position.add(velocity.high * time + (velocity.low * time + extra.linear * step));
            dynamics.spin.add(change.angular);
            let turn = extra.angular * (step * 0.5);
            let shifted = turn.dot(turn).gt(0.0);
            if shifted.any() {
                shift(body, turn, shifted, disturbed);
            }
            if body.rotor().drift(time) || shifted.any() {
                invert_inertia(body, kind);
            }
        }
    });
}

/// Gives the jointed bodies their lead again.
#[inline(never)]
pub fn lead_jointed<L: Lanes>(bodies: &mut [Body<L>], model: &Model, step: L) {
    kernel!(step, {
        let time = step * model.lead;
        for (body, kind) in
            bodies.iter_mut().zip(&model.bodies).filter(|own| own.1.jointed && own.1.moves)
        {
            if drift(body, time) {
                invert_inertia(body, kind);
            }
        }
    });
}

/// Lets a jointed body move freely for this `time`, and gives whether it turned in any lane.
#[inline(always)]
pub fn drift<L: Lanes>(body: &mut Body<L>, time: L) -> bool {
    body.pose.position.add(body.dynamics.velocity.high * time);
    body.rotor().drift(time)
}

/// Moves a body by this shift and rotation vector in no time, in these lanes.
#[inline(always)]
pub fn displace<L: Lanes>(body: &mut Body<L>, kind: &BodyModel, by: &Twist<L>, lanes: L::Mask) {
    body.pose.position.add_where(by.linear, lanes);
    let turn = by.angular * by.angular.x.splat(0.5);
    let lanes = lanes & turn.dot(turn).gt(0.0);
    if lanes.any() {
        shift(body, turn, lanes, turn.x.mask(false));
        invert_inertia(body, kind);
    }
}

/// Turns a body by 2·atan|`turn`| in no time. Its spin turns with it, which keeps its energy: a spin
/// that stayed would pass from a rod's thin axis to its others. A body that an event has `disturbed`
/// keeps its angular momentum instead, as it would have if it had turned there by itself.
#[inline(never)]
fn shift<L: Lanes>(body: &mut Body<L>, turn: V3<L>, lanes: L::Mask, disturbed: L::Mask) {
    kernel!(turn.x, {
        let (before, spin) = (body.pose.axes, body.dynamics.spin.high);
        body.rotor().turn_by(turn, lanes);
        let lanes = lanes & body.coupling.dot(body.coupling).gt(0.0);
        let across = turn.cross(spin);
        let mut change =
            (across + turn.cross(across)) * (turn.x.splat(2.0) / (turn.dot(turn) + 1.0));
        if (lanes & disturbed).any() {
            let (after, momentum) =
                (&body.pose.axes, before.out(before.local(spin).times(body.inertia)));
            let kept = after.out(after.local(momentum).times(body.inverse_moments));
            change = change.replace(disturbed, kept - spin);
        }
        body.dynamics.spin.add_where(change, lanes);
    });
}

/// Derives every body's axes and inverse inertia from its orientation.
pub fn orient_all<L: Lanes>(bodies: &mut [Body<L>], model: &Model, zero: L) {
    kernel!(zero, {
        for (body, kind) in bodies.iter_mut().zip(&model.bodies) {
            body.pose.axes = body.orientation.axes();
            invert_inertia(body, kind);
        }
    });
}

#[inline(always)]
pub fn invert_inertia<L: Lanes>(body: &mut Body<L>, kind: &BodyModel) {
    if kind.turns_freely() {
        body.dynamics.inverse_mass.angular =
            Symmetric::rotated(&body.pose.axes, body.inverse_moments);
    } else if kind.free {
        // The inverse of the inertia's free rows, which is not the free rows of its inverse.
        let zero = body.radius.zero();
        let least = |axis: usize| if kind.locked[3 + axis] { HUGE } else { 0.0 };
        let least = v3(zero.splat(least(0)), zero.splat(least(1)), zero.splat(least(2)));
        let factor = Factor::new::<true>(&Symmetric::rotated(&body.pose.axes, body.inertia), least);
        let unit = Axes::identity(zero);
        body.dynamics.inverse_mass.angular =
            Symmetric::of_columns(factor.solve(unit.x), factor.solve(unit.y), factor.solve(unit.z));
    }
}
