//! The kernels of Newton's method. The Rust ones are in f64, so their random rounding is that of their
//! inputs.

use std::array::from_fn;

use super::super::solver::newton::corner::{Corner, Limit};
use super::super::solver::newton::resistance::{Resistance, Torques};
use super::agreement::Kernel;
use super::cases::{Draw, flags};
use super::real::Real;
use super::words::{Words, words};
use crate::engine::Plan;
use crate::engine::gpu::harness::{call, gpu};
use crate::engine::rigid::Model;
use crate::engine::rigid::tuning::PIVOT_ULPS;
use crate::scene::Scene;

fn any_model() -> Model {
    Model::new(&[Scene::default()], &Plan::default())
}

/// A corner's place, centre of pressure, twist radius, λ̄, s, r, μ and most friction; a residual; and a
/// change of that.
struct Case {
    numbers: [f32; 25],
    fixed: bool,
}

#[test]
fn corners_are_projected_onto_their_cones_alike() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(12);
    let case = |_| {
        let speed = draw.size(-3.0, -1.0);
        let mut numbers = from_fn(|at| match at {
            0..4 => draw.between(-0.1, 0.1),
            4 => draw.between(0.0, 0.1),
            5 | 11 | 12 => draw.between(0.0, 1.0),
            6..9 => draw.between(-0.3, 0.3),
            9 => draw.maybe(speed),
            10 => draw.size(1.0, 2.5),
            _ => draw.between(-speed, speed),
        } as f32);
        numbers[11] *= f32::from(draw.chance(0.9));
        Case { numbers, fixed: draw.chance(0.3) }
    };
    let cases: Vec<_> = (0..1000).map(case).collect();
    Kernel {
        wgsl: "
            struct Given {
                place: vec2f, at: Pressure, impulse: vec4f, slip: f32, penalty: f32, mu: f32, most: f32,
                residual: Rows, change: Rows, fixed: bool,
            }
            struct Found { impulse: Rows, answer: Rows, touches: bool, sticks: bool }
            fn twin(g: Given) -> Found {
                let c = Corners(
                    vec4(false, false, true, false), g.place.xxxx, g.place.yyyy, g.at.centre.xxxx,
                    g.at.centre.yyyy, g.at.radius,
                    Fours(g.impulse.xxxx, g.impulse.yyyy, g.impulse.zzzz, g.impulse.wwww),
                    vec4f(g.slip), g.penalty, g.fixed, g.mu, g.most,
                );
                let now = project_corners(c, corner_velocities(c, g.residual));
                let answer = stiffness_times(c, now, g.change);
                return Found(corner_rows(c, now.impulse), answer, any(now.touches), any(now.sticks));
            }",
        given: |case: &Case| words![case.numbers, case.fixed],
        twin: |case| {
            let all = case.numbers.map(|number| f64::from((Real(number) / 3.0 * 3.0).0));
            let corner = Corner {
                place: [all[0], all[1]],
                pressure: [all[2], all[3], all[4]],
                impulse: from_fn(|part| all[5 + part]),
                slip: all[9],
                ..Corner::default()
            };
            let limit = if case.fixed { Limit::Fixed(all[12]) } else { Limit::Cone(all[11]) };
            let [residual, change] = [13, 19].map(|at| corner.velocity(&from_fn(|row| all[at + row])));
            let now = corner.project(residual, all[10], limit);
            let rows = [now.impulse, now.derivative(change).map(|part| part * all[10])].map(|own| {
                let mut rows = [0.0; 6];
                corner.add_rows(own, &mut rows);
                rows.map(|row| row as f32)
            });
            let description = flags([
                ("apart", !now.touches),
                ("sticks", now.sticks),
                ("slides", now.touches && !now.sticks),
                ("fixed", case.fixed),
            ]);
            (words![rows[0], rows[1], now.touches, now.sticks], description)
        },
        branches: &["apart", "sticks", "slides", "fixed"],
    }
    .check(&any_model(), &cases);
}

/// Its numbers are a radius, two coefficients, a load, λ̄ and r; a velocity; and a change of that.
#[test]
fn torques_are_projected_onto_their_limits_alike() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(14);
    let case = |_| {
        from_fn(|at| match at {
            0 => draw.between(0.01, 0.1),
            1..3 => draw.maybe(0.5),
            3 => draw.between(0.0, 1.0),
            7 => draw.size(0.0, 2.0),
            _ => draw.between(-0.1, 0.1),
        } as f32)
    };
    let cases: Vec<[f32; 20]> = (0..1000).map(case).collect();
    Kernel {
        wgsl: "
            struct Given { own: Resistance, penalty: f32, velocity: Rows, change: Rows }
            struct Found { impulse: Rows, answer: Rows, acts: bool }
            fn twin(g: Given) -> Found {
                let now = project_torques(g.own, spins_of(g.own, g.velocity), g.penalty);
                let answer = torques_derivative(now, spins_of(g.own, g.change));
                return Found(torque_rows(g.own, now.impulse), torque_rows(g.own, answer), torques_act(now));
            }",
        given: |case: &[f32; 20]| words![case],
        twin: |case| {
            let all = case.map(|number| f64::from((Real(number) / 3.0 * 3.0).0));
            let own = Resistance {
                radius: all[0],
                coefficients: [all[1], all[2]],
                load: all[3],
                impulse: [all[4], all[5], all[6]],
                now: Torques::default(),
            };
            let [velocity, change] = [8, 14].map(|at| own.velocity(&from_fn(|row| all[at + row])));
            let now = own.project(velocity, all[7]);
            let rows = [now.impulse, now.derivative(change)].map(|part| own.rows(part).map(|row| row as f32));
            let [holds, grips] = now.sticks;
            let description = flags([("holds", holds), ("rolls", !holds && now.acts()), ("grips", grips)]);
            (words![rows[0], rows[1], now.acts()], description)
        },
        branches: &["holds", "rolls", "grips"],
    }
    .check(&any_model(), &cases);
}

/// For (I + JᵀJ)·x = b, where J has too few rows and is so large that f32 may lose the identity.
#[test]
fn a_blocks_factor_solves_its_equations_to_the_rounding_of_its_diagonal() {
    let Some(_) = gpu() else { return };
    let mut draw = Draw(13);
    let case = |_| {
        let (size, rows) = (draw.size(-1.0, 5.0), draw.pick(&[1, 3, 5, 8]));
        let j: Vec<[f64; 6]> = (0..rows).map(|_| from_fn(|_| draw.between(-size, size))).collect();
        let entry = |at: usize| j.iter().map(|row| row[at / 6] * row[at % 6]).sum::<f64>() as f32;
        (0..36).map(entry).chain((0..6).map(|_| draw.between(-1.0, 1.0) as f32)).collect()
    };
    let cases: Vec<Vec<f32>> = (0..500).map(case).collect();
    let wgsl = "
        struct Given { m: Square, b: Rows }
        struct Found { x: Rows }
        fn twin(given: Given) -> Found {
            let l = factor_square(given.m, square_diagonal(given.m));
            return Found(backward6(l, forward6(l, given.b)));
        }";
    for (case, x) in cases.iter().zip(call(&any_model(), wgsl, &cases).1) {
        let (m, b) = (|at: usize| f64::from(case[at]), &case[36..]);
        let scale: f64 =
            (0..6).map(|row| (1.0 + m(7 * row)).sqrt() * f64::from(x[row].abs())).sum();
        for row in 0..6 {
            let product: f64 = (0..6).map(|at| m(6 * row + at) * f64::from(x[at])).sum();
            let left = product + f64::from(x[row]) - f64::from(b[row]);
            // What is added to the diagonal, and as much again for rounding.
            let most =
                2.0 * PIVOT_ULPS * f64::from(f32::EPSILON) * scale * (1.0 + m(7 * row)).sqrt();
            assert!(left.abs() <= most, "{left} against {most}");
        }
    }
}
