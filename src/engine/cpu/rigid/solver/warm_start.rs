//! Carries the solution from one step to the next, through the contact cache.

use super::super::body::Body;
use super::super::collision::CachedContact;
use super::super::constraint::Contact;
use super::super::reused::Reused;
use super::Solver;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::v3;

impl<L: Lanes> Solver<'_, L> {
    /// Finds the islands, and applies the impulses that the contacts start with. `first` is set in the
    /// first substep of a run.
    pub fn warm_start(&mut self, first: bool) {
        kernel!(self.parameters.step, {
            self.find_islands();
            self.make_room_for_leads(first);
            self.hold_until_impact();
            for contact in self.contacts.iter() {
                let own = &contact.constraint;
                self.bodies.update(
                    &own.map,
                    own.active,
                    Body::solver,
                    #[inline(always)]
                    |ends| own.apply(ends, &contact.total(), own.active),
                );
            }
            if self.has_joints() {
                self.warm_start_mechanisms();
            }
            if self.model.shares_loads() {
                self.share_loads();
            }
        });
    }

    /// Rewrites the cache, with one item for each contact.
    pub fn store_contacts(&mut self, cache: &mut Reused<CachedContact<L>>) {
        let step = self.parameters.step;
        kernel!(step, {
            cache.clear();
            self.copy_velocities();
            let exact = self.any_island(|island| island.exact);
            let at_points = self.model.friction.at_points;
            let (mut velocities, contacts, islands) = self.solved();
            for contact in contacts {
                if exact {
                    let own = &contact.constraint;
                    contact.drop_anchor(own.map.in_islands(
                        islands,
                        |island| island.exact & !island.grasps,
                        own.active,
                    ));
                }
                let (own, law) = (&contact.constraint, &contact.law);
                let (map, frame) = (&own.map, &own.frame);
                let [a, b] = velocities.ends(map, own.active);
                let end = own.start + frame.relative(&a.change, &b.change);
                let slip = end.friction - own.target.friction;
                let error = map.of_islands(islands, |island| &island.error);
                let (slips, sliding) = contact.slips(slip, error);

                let cached = cache.next(|| CachedContact::blank(step.zero()));
                cached.hint.loaded = contact.loaded();
                (cached.sliding, cached.bounced) = (sliding, contact.bounced);
                cached.on_face = contact.lies_flat();
                cached.anchor = contact.next_anchor(slip * map.number_of_worlds(step), slips);
                (cached.resistance, cached.calm_time) = (law.resistance, contact.calm_time);
                cached.pivoted = contact.pivots();
                let at = contact.pressure();
                cached.hint.pressure_centre = frame.arm_b + frame.x * at.x + frame.y * at.y;
                if cached.pivoted.any() {
                    let (rise, slip) =
                        (end.normal.dot(v3(at.x.splat(1.0), at.x, at.y)), at.slip(end.friction));
                    cached.pivot_velocity = v3(slip.x, slip.y, rise);
                }
                if at_points {
                    cached.points = law.points;
                } else {
                    store_wrench(contact, cached);
                }
                contact.load = own.impulse.normal.x;
                contact.work = contact.applied().dot(&(own.start + end)) * 0.5;
            }
            self.audit.residual = step.zero();
            for island in &self.work.islands {
                self.audit.residual = self.audit.residual.max(island.change);
            }
            if self.model.records_forces {
                self.record_forces();
            }
        });
    }

    #[inline(always)]
    fn record_forces(&mut self) {
        for term in self.layout.terms(self.contacts.len()) {
            let contact = &self.contacts[term.contact];
            let (frame, impulse) = (&contact.constraint.frame, contact.applied());
            let loaded = contact.constraint.active & impulse.normal.x.gt(0.0);
            let normal = (frame.normal * impulse.normal.x).keep(loaded);
            let friction = frame.x * impulse.friction.x + frame.y * impulse.friction.y;
            let friction = friction.keep(loaded);
            let [a, b] = term.bodies(&contact.constraint.map);
            for (body, normal, friction) in [(a, -normal, -friction), (b, normal, friction)] {
                term.add_vector(&mut self.bodies[body].normal_impulse, normal);
                term.add_vector(&mut self.bodies[body].friction_impulse, friction);
            }
        }
    }
}

/// A contact that held its impulse until an impact hands that one on, as it may owe more of it.
#[inline(always)]
fn store_wrench<L: Lanes>(contact: &Contact<L>, cached: &mut CachedContact<L>) {
    let own = &contact.constraint;
    let mut impulse = own.impulse;
    (cached.steady, cached.owed) = (!contact.struck, own.speed.zero());
    if let Some(held) = &contact.held {
        cached.owed = (held.share - 1.0).max(0.0);
        impulse = impulse.replace(cached.owed.gt(0.0), held.whole);
        cached.hint.loaded = cached.hint.loaded | cached.owed.gt(0.0);
    }
    let arm = if own.map.free[1] { own.frame.arm_b } else { own.frame.arm_a };
    cached.wrench = own.frame.wrench(&impulse).acting_at(arm);
}
