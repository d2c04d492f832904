//! The preparation of a contact, and its laws.

use super::super::algebra::{BlockFactor, Rows, Twist};
use super::super::body::SolverBody;
use super::super::constraint::cone::{Friction, demand};
use super::super::constraint::rim::Rim;
use super::super::constraint::support::Pressure;
use super::agreement::Kernel;
use super::cases::{Draw, Touching, describe, flags, settings};
use super::real::{Real, ZERO};
use super::words::{Words, contact_words, words};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::gpu::harness::gpu;
use crate::engine::rigid::Law;
use crate::engine::rigid::tuning::{HUGE, REDUNDANT_ULPS};
use crate::scene::Cone;

type Models<'a> = &'a [(Law, Cone)];
const PATCH: Models<'_> = &[(Law::Patch, Cone::Circle)];
const ALL: Models<'_> = &[
    (Law::Patch, Cone::Circle),
    (Law::Patch, Cone::Circumscribed),
    (Law::Point, Cone::Circle),
    (Law::Point, Cone::Inscribed),
    (Law::Anchors, Cone::Circle),
    (Law::Convex, Cone::Circle),
    (Law::Convex, Cone::Circumscribed),
    (Law::Coupled, Cone::Circle),
    (Law::Coupled, Cone::Inscribed),
];

/// Every state in which a solve can leave a contact.
const STATES: &[&str] = &[
    "face, sticks",
    "face, slips",
    "edge, sticks",
    "edge, slips",
    "corner, sticks",
    "corner, slips",
    "unloaded",
];

fn check(models: Models<'_>, kernel: &Kernel<'_, Touching>) {
    let Some(_) = gpu() else { return };
    for &(law, cone) in models {
        println!("law: {law:?}, cone: {cone:?}");
        let cases = Touching::many(&mut Draw(2), 1500, &settings(law, cone));
        kernel.check(&cases[0].pair.model, &cases);
    }
}

fn contact_and_rows(case: &Touching) -> Vec<f32> {
    words![case.contact_words(), case.rows]
}

#[test]
fn contacts_are_prepared_alike() {
    let kernel = Kernel {
        wgsl: "
            struct Given { inputs: Inputs }
            struct Found { contact: Contact }
            fn twin(given: Given) -> Found { return Found(prepare(given.inputs)); }",
        given: |case: &Touching| {
            let (pair, [a, b]) = (&case.pair, case.pair.dynamics());
            let bodies = words![[0_usize, 1], case.contact().constraint.map.free];
            let parameters = words![pair.worlds.parameters, pair.worlds.forces.gravity];
            let (cached, material) = (words![0_usize, pair.cached], *pair.material());
            words![0_usize, bodies, case.collision, a, b, cached, material, parameters]
        },
        twin: |case| {
            let contact = case.pair.prepare(&case.collision);
            let (own, law) = (&contact.constraint, &contact.law);
            let description = flags([
                ("face", law.support.is_face),
                ("line", !law.support.is_face && law.support.spread.gt(1e-6)),
                ("warm", contact.resting),
                ("kinetic", law.kinetic),
                ("static", !law.kinetic),
                ("gap", own.target.normal.x.lt(0.0)),
                ("overlap", own.correction.normal.x.gt(0.0)),
                ("stray", own.correction.normal.y.abs().gt(0.0)),
                ("B is fixed", !own.map.free[1]),
            ]);
            (contact_words(&contact, case.pair.dynamics()), description)
        },
        branches: &[
            "face", "line", "warm", "kinetic", "static", "gap", "overlap", "stray", "fixed",
        ],
    };
    check(&[ALL[0], ALL[2], ALL[4]], &kernel);
}

#[test]
fn blocks_are_factored_alike() {
    let kernel = Kernel {
        wgsl: "
            struct Given { contact: Contact, rows: Rows }
            struct Found { raised: Rows, dropped: Rows }
            fn twin(given: Given) -> Found {
                let own = given.contact.constraint;
                let least = block_diagonal(own.block) * (REDUNDANT_ULPS * EPSILON)
                    + Rows(0.0, 0.0, HUGE, 0.0, 0.0, 0.0);
                let dropping = factor_block(own.block, least, true);
                return Found(solve6(factor_of(own), given.rows), solve6(dropping, given.rows));
            }",
        given: contact_and_rows,
        twin: |case| {
            let own = case.contact().constraint;
            let mut least = own.block.diagonal() * ZERO.splat(REDUNDANT_ULPS * Real::EPSILON);
            least.normal.z += ZERO.splat(HUGE);
            let dropped = BlockFactor::new::<true>(&own.block, &least).solve(&case.rows);
            let singular = dropped.array().iter().filter(|row| row.0 == 0.0).count() > 1;
            (words![own.factor.solve(&case.rows), dropped], flags([("singular", singular)]))
        },
        branches: &["singular"],
    };
    check(PATCH, &kernel);
}

#[test]
fn loads_on_the_rim_are_found_alike() {
    let kernel = Kernel {
        wgsl: "
            struct Given { contact: Contact, rows: Rows }
            struct Found { loading: Loading, at: Pressure, carries: bool, margins: vec4f }
            fn twin(given: Given) -> Found {
                let support = given.contact.law.support;
                let own = given.contact.constraint;
                let rim = solve_rim(support, own.block.normal, given.rows[NORMAL]);
                let at = pressure_of(support, rim.load, rim.bearing);
                let load = vec3f(1.0, given.rows[FRICTION].xy);
                return Found(rim, at, carries(support, load), margins_of(support, load));
            }",
        given: contact_and_rows,
        twin: |case| {
            let mut contact = case.contact();
            let (support, Rows { normal, friction }) = (contact.law.support, case.rows);
            let rim = Rim::new(&support, &contact.constraint.block.normal);
            (contact.constraint.impulse.normal, contact.law.bearing) = rim.solve(&support, normal);
            let rim = words![contact.constraint.impulse.normal, contact.law.bearing];
            let load = v3(Real(1.0), friction.x, friction.y);
            let margins = [0, 1, 2, 3].map(|corner| support.margin(load, corner));
            let found = words![rim, contact.pressure(), support.carries(load), margins];
            (found, describe(&contact) + &flags([("carries", support.carries(load))]))
        },
        branches: &["edge", "corner", "unloaded", "carries"],
    };
    check(PATCH, &kernel);
}

#[test]
fn friction_is_found_alike_on_the_cone_and_on_the_pyramid() {
    /// With the last friction impulse as the guess.
    fn problem(case: &Touching) -> (Friction<'_, Real>, V3<Real>) {
        let own = case.contact().constraint;
        let at = Pressure { x: Real(0.01), y: Real(-0.02), radius: own.length * 0.5 };
        // A load that is small enough is swamped by the slip.
        let limit = case.rows.normal.x.abs() * if case.pair.cached.bounced { 1e-9 } else { 0.3 };
        let (inverse_mass, free) = (at.inverse_mass(&own.block.friction), case.rows.friction);
        let pyramid = case.pair.model.friction.pyramid.as_ref();
        let lean = case.rows.normal.cross(free).direction_or(free)
            * case.solved.law.material.restitution
            * Real(3.0);
        (Friction { inverse_mass, free, limit, lean, pyramid }, own.impulse.friction)
    }
    let kernel = Kernel {
        wgsl: "
            struct Given { inverse_mass: mat3x3f, free: vec3f, limit: f32, lean: vec3f, guess: vec3f }
            struct Found { grip: Grip, demand: f32 }
            fn twin(given: Given) -> Found {
                let friction =
                    Friction(given.inverse_mass, given.free, given.limit, given.lean, load_pyramid(0u));
                return Found(solve_friction(friction, given.guess), demand(given.guess, friction.pyramid));
            }",
        given: |case| {
            let (friction, guess) = problem(case);
            words![friction.inverse_mass, friction.free, friction.limit, friction.lean, guess]
        },
        twin: |case| {
            let (friction, guess) = problem(case);
            let (force, stuck) = friction.solve(guess, true);
            let swamped = friction.limit.lt(1e-9);
            let description = flags([("sticks", stuck), ("slips", !stuck), ("swamped", swamped)]);
            (words![force, stuck, demand(guess, friction.pyramid)], description)
        },
        branches: &["sticks", "slips", "swamped"],
    };
    check(&[ALL[0], ALL[1], ALL[3]], &kernel);
}

#[test]
fn every_law_and_rolling_friction_are_solved_alike() {
    let kernel = Kernel {
        wgsl: "
            struct Given { contact: Contact, rows: Rows }
            struct Found { needed: bool, solved: Solved, contact: Contact, residual: Rows }
            fn twin(given: Given) -> Found {
                var contact = given.contact;
                let solved = solve_contact(&contact, given.rows, load_pyramid(0u));
                let residual = residual_of(contact.constraint, given.rows, given.rows * 2.0);
                return Found(needs_solving(given.contact, given.rows), solved, contact, residual);
            }",
        given: contact_and_rows,
        twin: |case| {
            let mut contact = case.contact();
            let needed = contact.needs_solving(&case.rows);
            let (step, size) = contact.solve(&case.rows, &case.pair.model.friction, true);
            let change = Twist::of(case.rows.array());
            let [a, b] = [change, change + change].map(|change| SolverBody { change, dirty: ZERO });
            let residual = contact.constraint.residual([&a, &b]);
            let [rolls, _, spins] = contact.law.resistance.lane(0).map(|torque| torque != 0.0);
            let description = describe(&contact) + &flags([("rolls", rolls), ("spins", spins)]);
            let contact = contact_words(&contact, case.pair.dynamics());
            (words![needed, step, size, contact, residual], description)
        },
        branches: &[STATES, &["rolls", "spins"]].concat(),
    };
    check(ALL, &kernel);
}

#[test]
fn equalities_and_feasible_steps_are_alike() {
    /// A change of the impulse, about as large as that.
    fn wanted(case: &Touching) -> Rows<Real> {
        let Rows { normal, friction } = case.rows;
        let arms = v3(Real(1.0), Real(0.03), Real(0.03));
        let friction = friction.times(v3(arms.x, arms.x, arms.y));
        Rows { normal: normal.times(arms), friction }
    }
    let kernel = Kernel {
        wgsl: "
            struct Given { contact: Contact, wanted: Rows }
            struct Found {
                frame: ContactFrame, least: Rows, feasible: FeasibleStep, step: Rows, contact: Contact,
            }
            fn twin(given: Given) -> Found {
                var contact = given.contact;
                let equalities = equalities_of(contact);
                let feasible = feasible_step(contact, given.wanted, load_pyramid(0u));
                let share = feasible.share;
                let step = take_step(&contact, given.wanted * share, feasible, share < 1.0);
                return Found(equalities.frame, equalities.least, feasible, step, contact);
            }",
        given: |case: &Touching| words![case.contact_words(), wanted(case)],
        twin: |case| {
            let (before, model) = (case.solved.clone(), &case.pair.model.friction);
            let (mut contact, (frame, least)) = (before.clone(), before.equalities());
            let feasible = before.feasible_step(&wanted(case), model);
            let stops = (&feasible, feasible.share.lt(1.0));
            let step = contact.take_step(wanted(case) * feasible.share, stops, model, true);
            let (old, new) = (&before.law, &contact.law);
            let changes = flags([
                ("whole", !stops.1),
                ("unloads", feasible.unloads),
                ("tips onto an edge", old.bearing.on_face && new.bearing.on_edge),
                ("tips onto a corner", old.bearing.on_edge && !new.bearing.on_edge),
                ("leaves the cone", old.stuck && !new.stuck),
            ]);
            let contact = contact_words(&contact, case.pair.dynamics());
            (words![frame, least, feasible, step, contact], describe(&before) + &changes)
        },
        branches: &[STATES, &["whole", "unloads", "an edge", "a corner", "the cone"]].concat(),
    };
    check(&[ALL[0], ALL[3], ALL[4], ALL[5]], &kernel);
}

#[test]
fn slips_and_anchors_are_alike() {
    let kernel = Kernel {
        wgsl: "
            struct Given { contact: Contact, rows: Rows }
            struct Found { slips: bool, slides: bool, anchor: Anchor, torn: bool }
            fn twin(given: Given) -> Found {
                let slip = given.rows[FRICTION];
                let slipping = slips(given.contact, slip, 1e-3);
                let anchor = next_anchor(given.contact, slip * 1e-4, slipping);
                return Found(slipping, slides(given.contact, slip, 1e-3), anchor, is_torn(given.contact));
            }",
        given: contact_and_rows,
        twin: |case| {
            let (contact, slip) = (case.contact(), case.rows.friction);
            let (slips, slides) = contact.slips(slip, Real(1e-3));
            let (anchor, torn) = (contact.next_anchor(slip * Real(1e-4), slips), contact.is_torn());
            let state = [("holds", anchor.holds), ("slides", slides), ("dies down", slips && !slides)];
            let description = describe(&contact) + &flags(state) + &flags([("torn", torn)]);
            (words![slips, slides, anchor, torn], description)
        },
        branches: &["face, sticks [holds]", "corner, sticks [holds]", "slides", "dies down", "torn"],
    };
    check(PATCH, &kernel);
}
