//! Carries the solution from one step to the next, through the contact cache.

use super::super::body::Body;
use super::super::collision::CachedContact;
use super::super::reused::Reused;
use super::Solver;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::rigid::ShapeType;

impl<L: Lanes> Solver<'_, L> {
    /// Applies the impulses that the contacts start with.
    pub fn warm_start(&mut self) {
        kernel!(self.parameters.step, {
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
        });
    }

    /// Rewrites the cache, with one item for each contact. `error` is the solver's.
    pub fn store_contacts(&mut self, cache: &mut Reused<CachedContact<L>>, error: L) {
        let step = self.parameters.step;
        kernel!(step, {
            cache.clear();
            for contact in self.contacts.iter() {
                let (own, law) = (&contact.constraint, &contact.law);
                let (map, frame) = (&own.map, &own.frame);
                let [a, b] = self.bodies.read(map, own.active, |body| &mut body.solver().change);
                let slip = own.start.friction + frame.relative(a, b).friction;
                let (slips, sliding) = contact.slips(slip, map.number_of_worlds(error));

                let cached = cache.next(|| CachedContact::blank(step.zero()));
                cached.hint.loaded = contact.loaded();
                (cached.sliding, cached.bounced) = (sliding, contact.bounced);
                cached.on_face = contact.lies_flat();
                cached.anchor = contact.next_anchor(slip * map.number_of_worlds(step), slips);
                cached.resistance = law.resistance;
                if self.model.friction.at_points {
                    cached.points = law.points;
                } else {
                    let arm = if map.free[1] { frame.arm_b } else { frame.arm_a };
                    cached.wrench = frame.wrench(&own.impulse).acting_at(arm);
                }
                if contact.shape == ShapeType::Cylinder {
                    let at = contact.pressure();
                    cached.hint.pressure_centre = frame.arm_b + frame.x * at.x + frame.y * at.y;
                }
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
            let (frame, impulse) = (&contact.constraint.frame, &contact.constraint.impulse);
            let normal = (frame.normal * impulse.normal.x).keep(contact.loaded());
            let friction = frame.x * impulse.friction.x + frame.y * impulse.friction.y;
            let friction = friction.keep(contact.loaded());
            let [a, b] = term.bodies(&contact.constraint.map);
            for (body, normal, friction) in [(a, -normal, -friction), (b, normal, friction)] {
                term.add_vector(&mut self.bodies[body].normal_impulse, normal);
                term.add_vector(&mut self.bodies[body].friction_impulse, friction);
            }
        }
    }
}
