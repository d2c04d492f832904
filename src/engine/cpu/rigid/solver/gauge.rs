//! Sums what a `[contact]` of the study reads: load, friction and slip.

use super::Solver;
use crate::engine::cpu::lanes::{Lanes, kernel};

impl<L: Lanes> Solver<'_, L> {
    /// Adds this substep's impulses to the gauges, which a step that `begins` has cleared. A patch's
    /// twist counts at its twist radius, as a force and as a speed.
    #[inline(never)]
    pub fn gauge_contacts(&mut self, begins: bool) {
        let zero = self.parameters.step.zero();
        kernel!(zero, {
            if begins {
                self.gauges.fill([zero; 4]);
            }
            for term in self.layout.terms(self.contacts.len()) {
                let contact = &self.contacts[term.contact];
                let (own, impulse, at) =
                    (&contact.constraint, contact.applied(), contact.pressure());
                let [a, b] =
                    self.bodies.read(&own.map, own.active, |body| &mut body.solver().change);
                let end = own.start + own.frame.relative(a, b);
                let slip = at.slip(end.friction - own.target.friction).length();
                let (load, law) = (impulse.normal.x, &contact.law);
                let limit = law.coefficient(impulse.friction.dot(law.heading).lt(0.0)) * load;
                let friction =
                    at.force(own.impulse.friction + impulse.friction - contact.total().friction);
                let values = [load, limit, friction.length(), load * slip];
                let [a, b] = term.bodies(&own.map);
                for key in [(a, Some(b)), (b, Some(a)), (a, None), (b, None)] {
                    let Some(&gauge) = self.model.gauges.get(&key) else { continue };
                    for (sum, value) in self.gauges[gauge].iter_mut().zip(values) {
                        term.add(sum, value.keep(own.active & load.gt(0.0)));
                    }
                }
            }
        });
    }
}
