//! That what the twins agree on is right: a lone contact, visited as the sweeps do, obeys Coulomb's law.

use super::super::algebra::Rows;
use super::super::constraint::Contact;
use super::super::constraint::support::Support;
use super::cases::{Draw, Touching, describe};
use super::real::{Real, ZERO};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::rigid::FrictionModel;
use crate::scene::{Cone, Settings};

/// A contact with μ up to 5, and its residual without any impulse. It starts from the impulse of
/// another problem.
struct Lone<'a> {
    contact: Contact<Real>,
    free: Rows<Real>,
    model: &'a FrictionModel,
}

impl<'a> Lone<'a> {
    fn new(case: &'a Touching, draw: &mut Draw) -> Self {
        let (mut contact, model) = (case.contact(), &case.pair.model.friction);
        let (law, mu) = (&mut contact.law, ZERO.splat(draw.size(-1.0, 0.7)));
        (law.material.static_friction, law.material.kinetic_friction) = (mu, mu);
        (law.resists, law.softness) = (false, ZERO);
        // Velocities that the bodies can have, though some of their axes be locked.
        let own = &contact.constraint;
        let mass = own.block.normal.xx.max(own.block.friction.xx).recip();
        let arm = own.length * own.length;
        let (mut push, drag) = (draw.rows() * mass, ZERO.splat(draw.size(-1.0, 1.0)));
        push.friction = push.friction * drag;
        for moment in [&mut push.normal.y, &mut push.normal.z, &mut push.friction.z] {
            *moment = *moment * arm;
        }
        let free = own.block.of_normal(push.normal) + own.block.of_friction(push.friction);
        Self { contact, free, model }
    }

    fn residual(&self) -> Rows<Real> {
        let own = &self.contact.constraint;
        self.free
            + own.block.of_normal(own.impulse.normal)
            + own.block.of_friction(own.impulse.friction)
    }

    fn visit(&mut self) {
        self.contact.solve(&self.residual(), self.model, true);
    }

    /// The kinetic energy that the impulse adds, as a share of the terms that make it up.
    fn gain(&self) -> f32 {
        let (impulse, sum) = (self.contact.constraint.impulse, self.free + self.residual());
        let parts = impulse.array().into_iter().zip(self.free.array());
        impulse.dot(&sum).0 / parts.map(|(one, two)| (one * two).0.abs()).sum::<f32>().max(1e-20)
    }

    /// The largest speed by which it breaks the law, as a share of the free one.
    fn error(&self) -> f32 {
        let (own, law, residual) = (&self.contact.constraint, &self.contact.law, self.residual());
        let closing = |corner| -residual.normal.dot(law.support.row(corner));
        let mut error = (0..law.support.corners).map(closing).fold(ZERO, Lanes::max);
        if self.contact.loaded() {
            let (at, load) = (self.contact.pressure(), own.impulse.normal);
            let slip = at.slip(residual.friction);
            let used =
                at.force(own.impulse.friction) * (load.x * law.material.static_friction).recip();
            let parting = residual.normal.dot(load) / load.x;
            let outside = (used.length() - 1.0) * own.speed_of(&self.free);
            error = error.max(parting).max((slip + used * slip.length()).length()).max(outside);
        }
        (error / own.speed_of(&self.free)).0
    }
}

/// With locked axes K is singular, and its rounding would pass for energy. It is nearly so for a
/// random part, whose arm is far longer than its body's inertia could have.
fn cases(settings: &Settings) -> Vec<Touching> {
    let mut cases = Touching::of_whole_bodies(&mut Draw(3), 2000, settings);
    cases.retain(|case| case.pair.model.bodies.iter().all(|body| body.locked == [false; 6]));
    cases
}

#[test]
fn a_visit_never_leaves_more_kinetic_energy_than_no_impulse_would() {
    for cone in [Cone::Circle, Cone::Inscribed] {
        let mut draw = Draw(4);
        for (index, case) in cases(&Settings { cone, ..Settings::default() }).iter().enumerate() {
            let mut lone = Lone::new(case, &mut draw);
            for _ in 0..4 {
                lone.visit();
                assert!(lone.gain() < 1e-4, "{cone:?}, case {index} gains {}", lone.gain());
            }
        }
    }
}

#[test]
fn a_lone_point_obeys_coulombs_law_after_three_visits_however_friction_loads_it() {
    let mut draw = Draw(5);
    let mut paradoxes = 0;
    for (index, case) in cases(&Settings::default()).iter().enumerate() {
        let mut lone = Lone::new(case, &mut draw);
        let Contact { constraint: own, law, .. } = &mut lone.contact;
        (law.support, own.impulse) = (Support::point(ZERO), Rows::all(ZERO));
        let k = own.block.of_normal(law.support.row(0));
        let lean = k.friction.x.0.hypot(k.friction.y.0) / k.normal.x.0;
        paradoxes += usize::from(lean * law.material.static_friction.0 > 1.0);
        (0..3).for_each(|_| lone.visit());
        let state = describe(&lone.contact);
        assert!(lone.error() < 1e-3, "case {index} ({state}) is off by {}", lone.error());
    }
    assert!(paradoxes > 30, "only {paradoxes} cases are within Painlevé's paradox");
}
