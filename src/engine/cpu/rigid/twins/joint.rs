//! A joint's laws and its geometry.

use super::super::joint::axis::{Axis, Coefficients, Mode, Moment};
use super::super::joint::ball::{Ball, BallMode};
use super::super::joint::geometry::{Geometry, Mounts};
use super::super::worlds::Worlds;
use super::agreement::Kernel;
use super::cases::{Draw, flags};
use super::real::{Real, ZERO};
use super::words::{Words, words};
use crate::engine::Plan;
use crate::engine::cpu::vector::{Axes, Compensated, Quaternion, V3};
use crate::engine::gpu::harness::gpu;
use crate::engine::rigid::tuning::HUGE;
use crate::engine::rigid::{Model, ShapeType};
use crate::scene::{JointKind, Scene, math};

fn any_model() -> Model {
    Model::new(&[Scene::default()], &Plan::default())
}

fn real(value: f64) -> Real {
    Real(value as f32)
}

/// `solution` is an impulse and a rate.
struct AxisCase {
    coefficients: Coefficients<Real>,
    now: Moment<Real>,
    actuation: [V3<Real>; 2],
    mode: Mode<Real>,
    solution: [Real; 2],
}

fn axis_case(draw: &mut Draw) -> AxisCase {
    let (friction, limited) = (draw.maybe(20.0), draw.chance(0.5));
    let coefficients = Coefficients {
        static_friction: real(friction),
        kinetic_friction: real(friction * 0.7),
        load_friction: ZERO,
        damping: real(draw.maybe(10.0)),
        stiffness: real(draw.maybe(50.0)),
        rest: real(draw.maybe(0.2)),
        armature: real(draw.maybe(0.1)),
        drive_stiffness: real(draw.maybe(1.0) * draw.size(0.0, 4.0)),
        drive_damping: real(draw.maybe(20.0)),
        drive_limit: real(if draw.chance(0.5) { draw.between(1.0, 20.0) } else { HUGE }),
        limits: [-1.0, 1.0].map(|side| real(side * if limited { 0.01 } else { HUGE })),
    };
    let now = Moment {
        step: real(0.004),
        position: real(draw.between(-0.015, 0.015)),
        rate: real(draw.between(-1.0, 1.0)),
        mobility: real(draw.size(-1.0, 2.0)),
    };
    let (held, way) = (draw.chance(0.4), draw.pick(&[-1.0, 1.0]));
    let at_rest = held && (!limited || draw.chance(0.5));
    let saturates = coefficients.drive_limit.0 < 100.0 && draw.chance(0.5);
    let mode = Mode {
        held,
        side: real(if at_rest { 0.0 } else { way }),
        saturation: real(if saturates { draw.pick(&[-1.0, 1.0]) } else { 0.0 }),
        heading: real(draw.pick(&[-1.0, 0.0, 1.0])),
    };
    let solution = [0.1, 3.0].map(|size| real(draw.between(-size, size)));
    AxisCase {
        coefficients,
        now,
        actuation: [1.0, 0.01].map(|size| draw.vector(size)),
        mode,
        solution,
    }
}

#[test]
fn an_axis_has_the_same_law_and_changes_its_piece_alike() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(30);
    let cases: Vec<_> = (0..1500).map(|_| axis_case(&mut draw)).collect();
    Kernel {
        wgsl: "
            struct Given { own: Coefficients, now: Moment, given: Actuation, mode: Mode, impulse: f32, rate: f32 }
            struct Found { residual: f32, compliance: f32, next: NextMode, friction: f32, sticks: bool }
            fn twin(g: Given) -> Found {
                var axis = set_forces(Axis(), g.own, g.now, g.given, 0.5);
                axis.mode = g.mode;
                axis.bounds = rate_bounds(g.own.limits, g.now.position, 1e-6, 250.0);
                let row = linearise_axis(axis, g.impulse, g.rate, 1e-6);
                let next = next_axis_mode(axis, g.impulse, g.rate, 1e-6);
                return Found(row.x, row.y, next, friction_of(axis, g.impulse), axis_sticks(axis));
            }",
        given: |AxisCase { coefficients, now, actuation, mode, solution }| {
            words![coefficients, now, actuation, mode, solution]
        },
        twin: |AxisCase { coefficients, now, actuation, mode, solution: [impulse, rate] }| {
            let (mut axis, small) = (Axis { mode: *mode, ..Axis::free(ZERO) }, Real(1e-6));
            axis.set_forces(coefficients, now, *actuation, 0.5);
            axis.set_bounds(coefficients.limits, now.position, small, Real(250.0));
            let (residual, compliance) = axis.linearise(*impulse, *rate, small);
            let (next, leaves) = axis.next_mode(*impulse, *rate, small);
            let description = flags([
                ("stays", !leaves),
                ("breaks away", mode.held && !next.held),
                ("comes to rest", !mode.held && next.held && next.side.0 == 0.0),
                ("meets a limit", !mode.held && next.held && next.side.0 != 0.0),
                ("saturates", mode.saturation.0 == 0.0 && next.saturation.0 != 0.0),
                ("recovers", mode.saturation.0 != 0.0 && next.saturation.0 == 0.0),
            ]);
            let friction = axis.friction_of(*impulse);
            (words![residual, compliance, next, leaves, friction, axis.sticks()], description)
        },
        branches: &["stays", "breaks away", "comes to rest", "meets a limit", "saturates", "recovers"],
    }
    .check(&any_model(), &cases);
}

/// The law, an impulse and a spin, and whether the round is late.
type BallCase = (Ball<Real>, [V3<Real>; 2], bool);

fn ball_case(draw: &mut Draw) -> BallCase {
    let (friction, held) = (draw.between(0.02, 0.2), draw.chance(0.3));
    let unit = draw.vector(1.0).direction_or(Axes::identity(ZERO).z);
    let mode = BallMode {
        held,
        direction: unit.keep(held || draw.chance(0.8)),
        speed: real(draw.size(-2.0, 0.5)),
        heading: draw.vector(1.0).keep(draw.chance(0.5)),
    };
    let ball = Ball {
        mode,
        offset: draw.vector(0.02),
        slope: real(draw.maybe(0.05)),
        friction: [friction, 0.7 * friction].map(real),
        loaded: real(draw.maybe(0.02)),
        rough: true,
    };
    (ball, [0.1, 1.0].map(|size| draw.vector(size)), draw.chance(0.3))
}

#[test]
fn a_ball_has_the_same_law_and_changes_its_mode_alike() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(31);
    let cases: Vec<_> = (0..1000).map(|_| ball_case(&mut draw)).collect();
    Kernel::<BallCase> {
        wgsl: "
            struct Given { ball: Ball, impulse: vec3f, spin: vec3f, late: bool }
            struct Found { residual: vec3f, compliance: mat2x3f, next: NextBallMode, margin: f32 }
            fn twin(g: Given) -> Found {
                let rows = linearise_ball(g.ball, g.impulse, g.spin, 0.1);
                let next = next_ball_mode(g.ball, g.impulse, g.spin, 0.1, 1e-6, g.late);
                return Found(rows.residual, mat2x3f(rows.own, rows.mixed), next, ball_margin(g.ball, g.impulse));
            }",
        given: |(ball, solution, late)| words![ball, solution, late],
        twin: |&(ball, [impulse, spin], late)| {
            let (residual, c) = ball.linearise(impulse, spin, Real(0.1));
            let (next, leaves) = ball.next_mode(impulse, spin, [Real(0.1), Real(1e-6)], late);
            let description = flags([
                ("holds", ball.mode.held && next.held),
                ("breaks away", ball.mode.held && !next.held),
                ("stops", !ball.mode.held && next.held),
                ("damps", next.direction.length().0 == 0.0),
            ]);
            let compliance = [c.xx, c.yy, c.zz, c.xy, c.xz, c.yz];
            (words![residual, compliance, next, leaves, ball.margin(impulse)], description)
        },
        branches: &["holds", "breaks away", "stops", "damps"],
    }
    .check(&any_model(), &cases);
}

struct GeometryCase {
    kind: JointKind,
    mounts: Mounts<Real>,
    has_parent: bool,
    worlds: Worlds<Real>,
    expected: Real,
}

fn geometry_case(draw: &mut Draw) -> GeometryCase {
    let mut bodies = [ShapeType::Box; 2].map(|shape| draw.body(shape));
    bodies[1].position = draw.triple(1.0);
    let scenes = [Scene { bodies: bodies.into(), ..Scene::default() }];
    let worlds = Worlds::new(ZERO, &Model::new(&scenes, &Plan::default()), &scenes, 0);
    let points = [(); 2].map(|()| draw.triple(1.0)).map(|point| Compensated::fill(ZERO, |_| point));
    let frames = [(); 2].map(|()| {
        let [w, x, y, z] = math::from_rotation_vector(draw.triple(2.0)).map(real);
        Quaternion { w, v: V3 { x, y, z } }
    });
    let kind = draw.pick(&[JointKind::Hinge, JointKind::Slide, JointKind::Ball, JointKind::Weld]);
    let (has_parent, expected) = (draw.chance(0.7), real(draw.between(-30.0, 30.0)));
    GeometryCase { kind, mounts: Mounts { points, frames }, has_parent, worlds, expected }
}

#[test]
fn a_joint_has_the_same_frame_gaps_and_coordinate() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(32);
    let cases: Vec<_> = (0..500).map(|_| geometry_case(&mut draw)).collect();
    Kernel {
        wgsl: "
            struct Given {
                kind: u32, mounts: JointMounts, has_parent: bool, parent: Stance, child: Stance, expected: f32,
            }
            struct Found { frame: JointFrame, gaps: Rows, position: f32 }
            fn twin(g: Given) -> Found {
                let own = geometry_of(g.kind, g.mounts, g.has_parent, g.parent, g.child);
                return Found(own.frame, gaps_of(g.kind, own), coordinate(g.kind, own, g.expected));
            }",
        given: |GeometryCase { kind, mounts, has_parent, worlds, expected }| {
            let [parent, child] = [0, 1].map(|at| {
                words![worlds.bodies[at].pose.position, worlds.bodies[at].orientation]
            });
            let mounts = words![mounts.frames, mounts.points[0], mounts.points[1].high];
            words![*kind as usize, mounts, has_parent, parent, child, expected]
        },
        twin: |GeometryCase { kind, mounts, has_parent, worlds, expected }| {
            let parent = has_parent.then(|| &worlds.bodies[0]);
            let own = Geometry::of(*kind, mounts, parent, &worlds.bodies[1]);
            let position = own.coordinate(*kind, *expected);
            let description = format!("{} {}", kind.name(), flags([("world", !has_parent)]));
            (words![own.frame.axes, own.frame.arms, own.gaps(*kind), position], description)
        },
        branches: &["hinge", "slide", "ball", "weld", "world"],
    }
    .check(&any_model(), &cases);
}
