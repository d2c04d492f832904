//! Restitution, leads, elimination, integration and the audit.

use super::super::algebra::{Symmetric, Twist};
use super::super::audit::Audit;
use super::super::body::{Body, Deltas, SolverBody};
use super::super::integrate::advance;
use super::super::parameters::Parameters;
use super::super::solver::elimination::{Elimination, Subtree};
use super::super::solver::energy::{Work, excess_share};
use super::super::solver::mobility::Mobility;
use super::super::solver::restitution::{restore_target, retarget};
use super::super::worlds::Worlds;
use super::agreement::Kernel;
use super::cases::{Draw, SHAPES, Touching, describe, flags};
use super::real::{Real, ZERO};
use super::words::{Words, words};
use crate::engine::Plan;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Compensated, V3};
use crate::engine::gpu::harness::gpu;
use crate::engine::rigid::Model;
use crate::scene::{Scene, Settings, math};

/// Under Euler's rule, and by default.
const LEADS: [f64; 2] = [0.0, 0.5];

fn deltas(draw: &mut Draw, size: f64) -> Deltas<Real> {
    let solver = SolverBody { change: draw.twist(size), dirty: ZERO };
    Deltas {
        external: draw.twist(0.1 * size),
        motion: draw.twist(size),
        inelastic: draw.twist(size),
        solver,
    }
}

#[test]
fn restitution_sets_the_same_targets_and_finds_the_same_work() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(3);
    let mut cases = Vec::new();
    for mut touching in Touching::many(&mut draw, 1000, &Settings::default()) {
        let moves = touching.solved.constraint.speed.gt(0.0);
        touching.solved.bounced = touching.solved.loaded() && moves && draw.chance(0.4);
        cases.push((touching, [(); 2].map(|()| deltas(&mut draw, 0.3)), draw.pick(&LEADS)));
    }
    Kernel {
        wgsl: "
            struct Given { contact: Contact, a: Deltas, b: Deltas, added: Rows, lead: f32 }
            struct Found { targets: Rows, before: Before, work: vec3f, excess: f32, correction: Rows }
            fn twin(given: Given) -> Found {
                var contact = given.contact;
                let before = retarget(&contact, given.a, given.b, given.lead);
                let targets = contact.constraint.targets;
                restore_target(&contact, before, given.added[NORMAL], given.lead, 8.0);
                contact.constraint.impulse += given.added;
                let work = work_of(contact, before, given.a, given.b);
                let sums = excess_of(work, given.contact);
                return Found(targets, before, sums, excess_share(sums), contact.constraint.correction);
            }",
        given: |(case, deltas, lead): &(Touching, [Deltas<Real>; 2], f64)| {
            words![case.contact_words(), deltas, case.rows, *lead as f32]
        },
        twin: |(case, deltas, lead)| {
            let mut contact = case.contact();
            let before = retarget(&mut contact, deltas.each_ref(), *lead, true);
            let (target, bounced) = (contact.constraint.target, contact.bounced);
            let waits = target.normal.x.lt(-1e8);
            let arrived = contact.loaded() && !waits && !bounced;
            restore_target(&mut contact, &before, case.rows.normal, (*lead, Real(8.0)), true);
            contact.constraint.impulse += case.rows;
            let work = Work::of(&contact, &before, deltas.each_ref()).excess(&case.solved);
            let (excess, correction) = (excess_share(work), contact.constraint.correction);
            let description = flags([("bounces", bounced), ("waits", waits), ("arrived", arrived), ("gains", excess.gt(0.0))]);
            let before = words![before.impulse, before.target, before.lost];
            (words![target, before, work, excess, correction], description)
        },
        branches: &["bounces", "waits", "arrived", "gains"],
    }
    .check(&cases[0].0.pair.model, &cases);
}

#[test]
fn contacts_have_the_same_error_and_make_the_same_room_for_a_lead() {
    let Some(_) = gpu() else { return };
    let cases = Touching::many(&mut Draw(14), 1000, &Settings::default());
    Kernel {
        wgsl: "
            struct Given { contact: Contact, rows: Rows, step: f32 }
            struct Found { error: f32, targets: Rows, correction: Rows, anchor: vec3f }
            fn twin(given: Given) -> Found {
                var contact = given.contact;
                owe(&contact, given.rows, given.step);
                let own = contact.constraint;
                return Found(error_of(contact, given.rows), own.targets, own.correction, contact.anchor);
            }",
        given: |case: &Touching| words![case.contact_words(), case.rows, case.pair.worlds.parameters.step],
        twin: |case| {
            let mut contact = case.contact();
            contact.owe(&case.rows, case.pair.worlds.parameters.step);
            let (own, old) = (&contact.constraint, &case.solved.constraint);
            let closes = own.correction.normal.x.gt(old.correction.normal.x);
            let description = describe(&contact) + &flags([("closes", closes), ("clear", !closes)]);
            (words![contact.error(&case.rows), own.target, own.correction, contact.anchor], description)
        },
        branches: &["closes", "clear", "unloaded", "sticks", "slips"],
    }
    .check(&cases[0].pair.model, &cases);
}

#[test]
fn the_audit_ends_a_step_alike() {
    let Some(_) = gpu() else { return };
    let (mut draw, scenes) = (Draw(15), [Scene::default()]);
    let model = Model::new(&scenes, &Plan::default());
    let case = |_| {
        let mut parameters = Worlds::new(ZERO, &model, &scenes, 0).parameters;
        (parameters.step, parameters.softness) = (Real(0.05), Real(f32::from(draw.chance(0.2))));
        let [residual, gained, overlap, staying, lasting, clock] =
            [(); 6].map(|()| ZERO.splat(draw.maybe(0.25)));
        let surplus = ZERO.splat(draw.between(-0.5, 0.5));
        (Audit { residual, surplus, gained, overlap, staying, lasting, clock }, parameters)
    };
    let cases: Vec<_> = (0..1000).map(case).collect();
    Kernel {
        wgsl: "
            struct Given { audit: Audit, settings: Parameters }
            struct Found { audit: Audit }
            fn twin(given: Given) -> Found { return Found(close_audit(given.audit, given.settings)); }",
        given: |(audit, parameters): &(Audit<Real>, Parameters<Real>)| words![audit, parameters, [ZERO; 3]],
        twin: |(before, parameters)| {
            let mut audit = *before;
            audit.end_step(parameters);
            let (gains, lasts) = (audit.gained.gt(before.gained), audit.lasting.gt(before.lasting));
            (audit.words(), flags([("gains", gains), ("lasts", lasts)]))
        },
        branches: &["gains", "lasts"],
    }
    .check(&model, &cases);
}

struct Leaf {
    touching: Touching,
    /// Of A and B.
    subtrees: [Subtree<Real>; 2],
    kept: usize,
    later: Twist<Real>,
}

/// The kept body's mobility is compared by its change, since often only rounding errors are left of it.
#[test]
fn leaves_are_eliminated_and_substituted_alike() {
    let Some(_) = gpu() else { return };
    let (mut draw, mut cases) = (Draw(4), Vec::new());
    for touching in Touching::many(&mut draw, 1000, &Settings::default()) {
        let free = touching.solved.constraint.map.free;
        let kept = usize::from(if free == [true; 2] { draw.chance(0.5) } else { free[1] });
        let mut subtrees = touching.pair.dynamics().map(|body| Subtree {
            mobility: Mobility::of(&body.inverse_mass),
            carried: Twist::all(ZERO),
        });
        // Each free body is made stiffer in one direction, as by an earlier elimination.
        for (subtree, _) in subtrees.iter_mut().zip(free).filter(|(_, free)| *free) {
            let (Mobility { linear, mixed, angular }, push) =
                (&mut subtree.mobility, draw.twist(0.5));
            let (v, w) = (linear.mul(push.linear), angular.mul(push.angular * Real(0.01)));
            let share = (v.dot(push.linear) + w.dot(push.angular * Real(0.01))).recip() * -0.5;
            let less = |u: V3<Real>| {
                Symmetric::of_columns(u * (u.x * share), u * (u.y * share), u * (u.z * share))
            };
            (*linear, *angular) = (linear.plus(&less(v)), angular.plus(&less(w)));
            [mixed.x, mixed.y, mixed.z] = [w.x, w.y, w.z].map(|part| v * (part * share));
            subtree.carried = draw.twist(0.1);
        }
        cases.push(Leaf { touching, subtrees, kept, later: draw.twist(0.01) });
    }
    Kernel {
        wgsl: "
            struct Given {
                contact: Contact, residual: Rows, keeps_b: bool, kept: Subtree, leaf: Subtree, later: Twist,
            }
            struct Found { kept: Subtree, back: Substituted }
            fn twin(given: Given) -> Found {
                var own: Elimination;
                own.keeps_b = given.keeps_b;
                var kept = fold(&own, given.contact, given.residual, given.kept, given.leaf);
                kept.mobility.linear -= given.kept.mobility.linear;
                kept.mobility.mixed -= given.kept.mobility.mixed;
                kept.mobility.angular -= given.kept.mobility.angular;
                var back = back_substitute(own, given.contact.constraint.frame, given.later);
                back.on_a += given.later;
                back.on_b += given.later;
                return Found(kept, back);
            }",
        given: |Leaf { touching, subtrees, kept, later }| {
            let subtrees = words![subtrees[*kept], subtrees[1 - kept]];
            words![touching.contact_words(), touching.rows, kept, subtrees, later]
        },
        twin: |case| {
            let (contact, mut subtrees) = (&case.touching.solved, case.subtrees);
            let mut own = Elimination::blank(contact);
            own.kept = case.kept;
            own.fold(contact, &case.touching.rows, subtrees.each_mut());
            let mut later = [case.later; 2];
            own.substitute(&contact.constraint.frame, later.each_mut());
            let description = format!("keeps {}, {}", ["A", "B"][case.kept], describe(contact));
            let [new, old] = [subtrees, case.subtrees].map(|own| own[case.kept].mobility.words());
            let change: Vec<_> = new.iter().zip(old).map(|(new, old)| new - old).collect();
            (words![subtrees[case.kept].carried, change, own.impulse, later], description)
        },
        branches: &["keeps A", "keeps B", "face, sticks", "face, slips", "edge, sticks", "corner, slips"],
    }
    .check(&cases[0].touching.pair.model, &cases);
}

struct Moving {
    model: Model,
    body: Body<Real>,
    step: Real,
    first: bool,
}

/// The sums are compared by how far they moved, which is often far less than one of their ulps.
#[test]
fn bodies_move_and_turn_alike_in_compensated_sums() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(5);
    let moving = |_| {
        let shape = draw.pick(&SHAPES[1..]);
        let (mut body, speed) = (draw.body(shape), draw.size(-9.0, 2.0));
        (body.velocity, body.spin) = (draw.triple(speed), draw.triple(5.0 * speed));
        body.orientation = draw.pick(&[body.orientation, math::IDENTITY]);
        (body.locked, body.fixed) = ([(); 6].map(|()| draw.chance(0.1)), draw.chance(0.1));
        let scenes = [Scene { bodies: vec![body], ..Scene::default() }];
        let mut model = Model { lead: draw.pick(&LEADS), ..Model::new(&scenes, &Plan::default()) };
        model.bodies[0].jointed = draw.chance(0.2);
        let Worlds { bodies, parameters, .. } = Worlds::new(ZERO, &model, &scenes, 0);
        let (position, change) = (draw.triple(10.0), speed * draw.size(-9.0, 0.0));
        let mut body = Body { deltas: deltas(&mut draw, change), ..bodies[0] };
        body.pose.position = Compensated::fill(ZERO, |_| position);
        (body.pose.disturbed, body.owed) = (draw.chance(0.2), draw.twist(change));
        Moving { model, body, step: parameters.step, first: draw.chance(0.2) }
    };
    let cases: Vec<_> = (0..1500).map(moving).collect();
    Kernel {
        wgsl: "
            struct Given {
                body: Body, model: BodyModel, inertia: Inertia, deltas: Deltas, leading: Leading, step: f32,
            }
            struct Found {
                position: vec3f, velocity: vec3f, spin: vec3f, turn: vec3f, inverse_mass: InverseMass,
            }
            fn vector_of(q: Orientation) -> Compensated { return Compensated(q.high.xyz, q.low.xyz); }
            fn twin(given: Given) -> Found {
                let old = given.body;
                let own = integrate(old, given.inertia, given.deltas, given.leading, given.step);
                var inverse_mass = orient(given.model, given.inertia, axes_of(own.orientation.high));
                if !given.model.free { inverse_mass = InverseMass(); }
                return Found(
                    minus(own.position, old.position),
                    minus(own.velocity.linear, old.velocity.linear),
                    minus(own.velocity.angular, old.velocity.angular),
                    minus(vector_of(own.orientation), vector_of(old.orientation)),
                    inverse_mass,
                );
            }",
        given: |Moving { model, body, step, first }| {
            let (kind, own) = (&model.bodies[0], &body.dynamics);
            let locked: usize = (0..6).map(|axis| usize::from(kind.locked[axis]) << axis).sum();
            let pose = words![body.pose.position, body.orientation, body.orientation_low];
            let leading = words![model.lead as f32, first, body.pose.disturbed, body.owed, kind.jointed];
            let model = words![kind.free, locked, kind.moves, [0_usize; 5]];
            let inertia = words![body.inertia, own.pivot_scale[0], body.inverse_moments, body.radius];
            words![pose, own.velocity, own.spin, model, inertia, body.coupling, body.deltas, leading, step]
        },
        twin: |Moving { model, body: old, step, first }| {
            let mut bodies = [*old];
            advance(&mut bodies, model, *step, *first);
            let sums = |body: &Body<Real>| {
                let turn = Compensated { high: body.orientation.v, low: body.orientation_low.v };
                [body.pose.position, body.dynamics.velocity, body.dynamics.spin, turn]
            };
            let moved = [0, 1, 2, 3].map(|at| sums(&bodies[0])[at].minus(&sums(old)[at]));
            let (kind, spin) = (&model.bodies[0], old.dynamics.spin.high.length());
            let description = flags([
                ("below an ulp", moved[0].length().lt(1e-8)),
                ("beyond a radian", (spin * *step).gt(1.0)),
                ("locked", kind.free && !kind.turns_freely()),
                ("first", *first),
("disturbed", kind.turns_freely() && old.pose.disturbed),
            ]);
            (words![moved, bodies[0].dynamics.inverse_mass], description)
        },
        branches: &["below an ulp", "beyond a radian", "locked", "first", "disturbed"],
    }
    .check(&cases[0].model, &cases);
}
