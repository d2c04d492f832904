//! Newton's restitution: a corner that strikes at the speed u leaves at e·u.
//!
//! The step's first solve has found the corners that reach their surfaces. In the islands where one
//! of them bounces, a second solve sets the velocities that they leave with, and leaves out the corners
//! that are still on their way. Each impulse then does the work ½·λ·(e − 1)·u, so with e = 1 the energy
//! is kept however many corners strike. The position correction puts the bodies on the surface at the
//! time of the velocities.

use super::super::algebra::Rows;
use super::super::body::{Deltas, Dynamics};
use super::super::constraint::{Contact, Held};
use super::Solver;
use super::energy::Work;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::{
    BOUNCE_STEPS, DEEP_SHARE, HUGE, IMPACT_SHARE, REST_SPEED, RUNAWAY_FACTOR, TINY,
};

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
            self.keep_inelastic_joints();
            let mut before = Vec::with_capacity(self.contacts.len());
            for contact in self.contacts.iter_mut() {
                let own = &contact.constraint;
                let lanes =
                    own.map.in_islands(&self.work.islands, |island| island.bounced, own.active);
                let ends = self.bodies.read(&own.map, lanes, |body| &mut body.deltas);
                before.push(retarget(contact, ends, lead, lanes));
            }
            self.solve_velocities();
            self.find_runaways();
            self.work.bounces.clear();
            for (contact, before) in self.contacts.iter_mut().zip(&before) {
                let own = &contact.constraint;
                let lanes =
                    own.map.in_islands(&self.work.islands, |island| island.bounced, own.active);
                let [a, b] = self.bodies.read(&own.map, lanes, |body| &mut body.deltas);
                let failed = own.map.in_islands(&self.work.islands, |island| island.failed, lanes);
                self.work.bounces.push(Work::of(contact, before, [a, b]));
                restore_target(
                    contact,
                    before,
                    own.residual([&a.solver, &b.solver]).normal,
                    (lead, own.map.number_of_worlds(self.parameters.rate)),
                    lanes & !failed,
                );
                if failed.any() {
                    let map = &contact.constraint.map;
                    self.bodies.update(
                        map,
                        failed,
                        |body| &mut body.deltas,
                        #[inline(always)]
                        |ends| {
                            for Deltas { solver, inelastic, .. } in ends {
                                solver.change = solver.change.replace(failed, *inelastic);
                            }
                        },
                    );
                    undo_bounce(contact, before, failed);
                }
            }
            if self.has_joints() {
                self.undo_joints_bounce();
            }
            for island in &mut self.work.islands {
                island.bounced = island.bounced & !island.failed;
            }
        });
    }
}

impl<L: Lanes> Solver<'_, L> {
    /// A light body that rattles against a heavy one gains speed with every bounce, up to the root of
    /// their mass ratio. Once the step cannot follow it, it would pass through walls. So the bounce
    /// fails in the islands where it would speed up such a body further.
    #[inline(always)]
    fn find_runaways(&mut self) {
        // The sweeps are over, so `dirty` is free to carry each body's speed, negative unless it grew.
        for body in self.bodies.iter_mut().filter(|body| body.free) {
            let (before, deltas) = (body.dynamics.twist(), &body.deltas);
            let after = body.mean_speed(&(before + deltas.solver.change));
            let gains = after.gt(body.mean_speed(&before) + deltas.external.linear.length());
            body.solver().dirty = (-after).replace(gains, after);
        }
        for contact in self.contacts.iter().filter(|own| own.constraint.map.free == [true; 2]) {
            let (map, islands) = (&contact.constraint.map, &mut self.work.islands[..]);
            let lanes = contact.loaded() & contact.mass_ratio.gt(RUNAWAY_FACTOR);
            let lanes = map.in_islands(islands, |island| island.bounced, lanes);
            if lanes.any() {
                let [&a, &b] = self.bodies.read(map, lanes, |body| &mut body.solver().dirty);
                let ends = self.bodies.read(map, lanes, |body| &mut body.dynamics);
                let rate = map.number_of_worlds(self.parameters.rate);
                let runaway = lanes & runs_away(contact, ends, [a, b], rate);
                map.flag_islands(islands, |island| &mut island.failed, runaway);
            }
        }
    }
}

/// Whether the lighter body's new speed is more than one blow of the heavier gives, and takes it
/// farther in a step than √(R·t), up to which a step resolves a body.
#[inline(always)]
pub fn runs_away<L: Lanes>(
    contact: &Contact<L>,
    [a, b]: [&Dynamics<L>; 2],
    speeds: [L; 2],
    rate: L,
) -> L::Mask {
    let a_is_lighter = a.pivot_scale[0].gt(b.pivot_scale[0]);
    let (light, heavy) = (
        speeds[1].replace(a_is_lighter, speeds[0]),
        speeds[0].replace(a_is_lighter, speeds[1]).abs(),
    );
    let resolved = (contact.constraint.length * contact.thickness).sqrt() * rate;
    light.gt(resolved.max(heavy * RUNAWAY_FACTOR))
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

/// Goes back to the first solve's impulse, where no impulses could turn back all that strikes, as in a
/// wedge. It is held, so the position correction starts from none, and so does the next step.
#[inline(always)]
pub fn undo_bounce<L: Lanes>(contact: &mut Contact<L>, before: &Before<L>, lanes: L::Mask) {
    let (own, law) = (&mut contact.constraint, &mut contact.law);
    let held = contact.held.unwrap_or(Held { whole: before.impulse, share: own.speed.zero() });
    contact.held = Some(Held {
        whole: held.whole.replace(lanes, before.impulse + held.impulse()),
        share: held.share.replace(lanes, 1.0),
    });
    (own.impulse, law.resistance) = (own.impulse.keep(!lanes), law.resistance.keep(!lanes));
    for point in &mut law.points {
        *point = point.keep(!lanes);
    }
    contact.bounced = contact.bounced | lanes;
}

/// Leaves it to the position correction to go from the second solve's target back to the gaps. A
/// contact that bounced is to end `lead` of a step beyond its surface, as a sample drifts it back by that
/// much. Any other that parts may be drifted into an overlap, but not a deep one. `residual` is the second solve's.
#[inline(always)]
pub fn restore_target<L: Lanes>(
    contact: &mut Contact<L>,
    before: &Before<L>,
    residual: V3<L>,
    (lead, rate): (f64, L),
    lanes: L::Mask,
) {
    let (at, own) = (contact.pressure(), &contact.constraint);
    let (mut way, support) =
        ((residual + own.target.normal) * rate.splat(lead), &contact.law.support);
    let struck = contact.bounced & contact.loaded();
    way.x -= (contact.thickness * rate * DEEP_SHARE).keep(!struck);
    let (mut least, mut most) = (way.dot(support.row(0)), way.dot(support.row(0)));
    for corner in 1..support.corners {
        let own = way.dot(support.row(corner));
        (least, most) = (least.min(own), most.max(own));
    }
    let leaves = most.replace(struck, way.dot(v3(at.x.splat(1.0), at.x, at.y))).max(0.0);
    // Away from there it follows the velocity, but less steeply if that turns negative.
    let share = leaves / (leaves - least.min(0.0)).max(TINY);
    let mut correction = own.correction.normal + way * share;
    correction.x += leaves - leaves * share;
    let own = &mut contact.constraint;
    own.correction.normal = own.correction.normal.replace(lanes, correction);
    own.target.normal = before.target;
}
