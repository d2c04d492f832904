//! Newton's restitution: a corner that strikes at the speed u leaves at e·u.
//!
//! The step's first solve has found the corners that reach their surfaces. In the islands where one
//! of them bounces, a second solve sets the velocities that they leave with, and leaves out the corners
//! that are still on their way. Each impulse then does the work ½·λ·(e − 1)·u, so with e = 1 the energy
//! is kept however many corners strike. The position correction puts the bodies on the surface at the
//! time of the velocities.

use super::super::algebra::Rows;
use super::super::body::Deltas;
use super::super::constraint::Contact;
use super::Solver;
use super::energy::Work;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::{BOUNCE_STEPS, HUGE, IMPACT_SHARE, REST_SPEED, TINY};

/// An impact, at the fastest of the corners that have arrived. All are speeds along the normal.
pub struct Impact<L> {
    /// Of approach, as the step began, before gravity and any contact.
    speed: L,
    /// What a step of the other forces adds to it.
    gain: L,
    /// At the surface.
    arrival: L,
    /// How much faster each place of the polygon could have closed. It is zero where it has arrived.
    slack: V3<L>,
    /// The least slack of a corner that is still on its way.
    nearest: L,
    /// The corner, as a row of the polygon.
    place: V3<L>,
}

/// What a contact had before the second solve.
pub struct Before<L> {
    pub impulse: Rows<L>,
    pub target: V3<L>,
    /// (1 − e) times the speed at which it strikes, if it bounces.
    pub lost: L,
}

impl<L: Lanes> Impact<L> {
    /// With the gap g, arrival² = speed² + 2·gain·g/h + speed·gain + (½ − `lead`)·gain²/2. The last two
    /// terms account for the time between a pose and its velocity.
    #[inline(always)]
    pub fn of(contact: &Contact<L>, [a, b]: [&Deltas<L>; 2], lead: f64) -> Self {
        let (own, support) = (&contact.constraint, &contact.law.support);
        let external = own.frame.relative(&a.external, &b.external).normal;
        let mut slack = own.residual([&a.solver, &b.solver]).normal;
        let mut least = slack.dot(support.row(0));
        for corner in 1..support.corners {
            least = least.min(slack.dot(support.row(corner)));
        }
        slack.x -= least;
        let (mut speed, mut nearest) = (least.splat(-HUGE), least.splat(HUGE));
        let mut place = support.row(0);
        for corner in 0..support.corners {
            let row = support.row(corner);
            let (left, approach) = (slack.dot(row), -own.start.normal.dot(row));
            let arrived = left.le(own.speed * IMPACT_SHARE);
            let fastest = arrived & approach.gt(speed);
            (speed, place) = (speed.replace(fastest, approach), place.replace(fastest, row));
            nearest = nearest.replace(!arrived & left.lt(nearest), left);
        }
        let (gain, gap_rate) = (-external.dot(place), (-own.target.normal.dot(place)).max(0.0));
        let fall = gain * (gap_rate * 2.0 + speed + gain * (0.25 - 0.5 * lead));
        Self { speed, gain, arrival: (speed * speed + fall).max(0.0).sqrt(), slack, nearest, place }
    }

    /// A slower impact could not lift the body clear of the surface for a whole step. A contact that is
    /// `resting` may be pressed by all of its bodies' forces, through others.
    #[inline(always)]
    pub fn bounces(&self, contact: &Contact<L>, [a, b]: [&Deltas<L>; 2]) -> L::Mask {
        let pressed = a.external.linear.length().max(b.external.linear.length());
        let gain = self.gain.max(pressed.keep(contact.resting));
        // Nor is it an impact if a curved path has brought it about, which leaves a target of half as much.
        let curving = contact.constraint.target.normal.dot(self.place).max(0.0) * 2.0;
        let least = contact.constraint.speed * IMPACT_SHARE + REST_SPEED;
        self.speed.gt(gain * BOUNCE_STEPS + curving + least)
    }
}

impl<L: Lanes> Solver<'_, L> {
    pub fn apply_restitution(&mut self) {
        let lead = self.model.lead;
        kernel!(self.parameters.step, {
            let mut bouncing = false;
            for contact in self.contacts.iter_mut() {
                let struck = contact.loaded() & contact.law.material.restitution.gt(0.0);
                if struck.any() {
                    let map = &contact.constraint.map;
                    let struck = struck & map.lanes_of(self.parameters.rigid());
                    let ends = self.bodies.read(map, struck, |body| &mut body.deltas);
                    let bounced = struck & Impact::of(contact, ends, lead).bounces(contact, ends);
                    map.flag_islands(&mut self.work.islands, |island| &mut island.bounced, bounced);
                    contact.bounced = bounced;
                    bouncing |= bounced.any();
                }
            }
            if bouncing {
                self.bounce();
            }
        });
    }

    #[inline(never)]
    fn bounce(&mut self) {
        let lead = self.model.lead;
        kernel!(self.parameters.step, {
            for body in self.bodies.iter_mut() {
                body.deltas.inelastic = body.deltas.solver.change;
            }
            for island in &mut self.work.islands {
                (island.chosen, island.failed) = (island.bounced, island.failed & !island.bounced);
            }
            let mut before = Vec::with_capacity(self.contacts.len());
            for contact in self.contacts.iter_mut() {
                let own = &contact.constraint;
                let lanes =
                    own.map.in_islands(&self.work.islands, |island| island.bounced, own.active);
                let ends = self.bodies.read(&own.map, lanes, |body| &mut body.deltas);
                before.push(retarget(contact, ends, lead, lanes));
            }
            self.solve_velocities();
            self.work.bounces.clear();
            for (contact, before) in self.contacts.iter_mut().zip(&before) {
                let own = &contact.constraint;
                let lanes =
                    own.map.in_islands(&self.work.islands, |island| island.bounced, own.active);
                let [a, b] = self.bodies.read(&own.map, lanes, |body| &mut body.deltas);
                // No impulses could turn back all that strikes, as in a wedge. They are no warm start.
                let jammed = own.map.in_islands(&self.work.islands, |island| island.failed, lanes);
                contact.bounced = contact.bounced | jammed;
                self.work.bounces.push(Work::of(contact, before, [a, b]));
                restore_target(
                    contact,
                    before,
                    own.residual([&a.solver, &b.solver]).normal,
                    lead,
                    lanes,
                );
            }
        });
    }
}

/// Sets the normal target of the second solve in these lanes.
#[inline(always)]
pub fn retarget<L: Lanes>(
    contact: &mut Contact<L>,
    ends: [&Deltas<L>; 2],
    lead: f64,
    lanes: L::Mask,
) -> Before<L> {
    let (own, e) = (&contact.constraint, contact.law.material.restitution);
    let Impact { speed, gain, arrival, slack, nearest, place } = Impact::of(contact, ends, lead);
    let (old, zero) = (own.target.normal, e.zero());
    // A loaded contact has arrived: from here it may close only what is left of its gaps.
    let mut target = old.replace(contact.loaded(), -slack);

    // No bounce brings a corner to more than a few times the bodies' speeds, so this is out of reach.
    let out_of_reach = slack * (own.speed * 8.0 / nearest);
    let lift = gain * (0.5 - lead);
    let leaves = own.start.normal * (-e * arrival / speed.max(TINY)) + v3(lift, zero, zero);
    target = target.replace(contact.bounced, leaves - out_of_reach);
    // An elastic contact that only this bounce would strike is switched off, and bounces in the next
    // step. So an impulse runs down a row of balls, as in Newton's cradle. One that has just bounced is
    // rattling, and may come back only at e times the speed that it left with: taken one to a step, such
    // impacts would go on for far longer than they do.
    let (spared, parting) = (e.gt(0.0) & !contact.bounced, own.start.normal.dot(place).max(0.0));
    let rattles = spared & contact.rebounding & contact.loaded();
    target.x -= (e * parting).keep(rattles);
    let waits = spared & !contact.resting & !contact.rebounding;
    target = target.replace(waits, v3(zero.splat(-HUGE.sqrt()), zero, zero));

    contact.constraint.target.normal = old.replace(lanes, target);
    Before {
        impulse: contact.total(),
        target: old,
        lost: (arrival - arrival * e).keep(contact.bounced),
    }
}

/// Leaves it to the position correction to go from the second solve's target back to the gaps. A
/// contact that bounced is to end `lead` of a step beyond its surface. `residual` is the second solve's.
#[inline(always)]
pub fn restore_target<L: Lanes>(
    contact: &mut Contact<L>,
    before: &Before<L>,
    residual: V3<L>,
    lead: f64,
    lanes: L::Mask,
) {
    let (at, own) = (contact.pressure(), &contact.constraint);
    let leaves = (residual + own.target.normal).dot(v3(at.x.splat(1.0), at.x, at.y));
    let mut correction = own.correction.normal;
    correction.x += (leaves * lead).max(0.0).keep(contact.bounced & contact.loaded());
    let own = &mut contact.constraint;
    own.correction.normal = own.correction.normal.replace(lanes, correction);
    own.target.normal = before.target;
}
