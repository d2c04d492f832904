//! Signals and measures against closed forms.

use std::f64::consts::PI;

use stiction::results::{Outcome, Status};

use crate::common::{FLIGHT, assert_near, cells, column, run_exactly};

const G: f64 = 9.81;
const DT: f64 = 1.0 / 240.0;

fn run(scene: &str, run: &str) -> Outcome {
    run_exactly(&cells(&[("scene", scene), ("run r", run)]), &[])
}

/// Each measure, as it stands after `name =`, has its value in the first row.
#[track_caller]
fn expect(scene: &str, tolerance: f64, measures: &[(&str, f64)]) {
    let lines = measures.iter().enumerate().map(|(n, (text, _))| format!("m{n} = {text}\n"));
    let outcome = run(scene, &format!("[measure]\n{}", lines.collect::<String>()));
    for (n, (text, expected)) in measures.iter().enumerate() {
        let value = column(&outcome, &format!("m{n}"))[0];
        assert!((value - expected).abs() <= tolerance, "{text} is {value}, not {expected}");
    }
}

#[test]
fn signals_of_a_spinning_flight_follow_their_definitions() {
    let scene = "[body.b]\nbox = [0.1, 0.2, 0.3]\nmass = 3\ninertia = [2, 3, 4]\npos = [1, 2, 3]\n\
                 rotate = [\"pi / 2\", 0, 0]\nvelocity = [2, 0, 0]\nspin = [0, 0, 0.01]";
    let fallen = G / 2.0;
    expect(
        scene,
        1e-9,
        &[
            ("'b.x'", 3.0),
            ("'b.dx'", 2.0),
            ("'b.z'", 3.0 - fallen),
            ("'b.displacement'", fallen.hypot(2.0)),
            ("'b.vz'", -G),
            ("'b.speed'", G.hypot(2.0)),
            ("'b.wz + b.spin'", 0.02),
            ("'b.rotation'", 0.01),
            ("'b.qw'", (PI / 4.0).cos() * 0.005_f64.cos()),
            ("'b.kinetic'", 1.5 * (4.0 + G * G)),
            ("'b.potential'", 3.0 * G * (3.0 - fallen)),
            // The body's y axis points up.
            ("'b.lz'", 0.03),
            ("'b.rotational'", 1.5e-4),
            ("'b.mass * b.izz + t'", 13.0),
        ],
    );
}

#[test]
fn contact_forces_of_a_sliding_box_are_coulombs() {
    let scene = "friction = 0.25\n[body.ground]\nplane = [0, 0, 1]\n\
                 [body.b]\nbox = [0.2, 0.2, 0.05]\nmass = 2\npos = [0, 0, 0.05]\nvelocity = [5, 0, 0]";
    expect(
        scene,
        1e-6,
        &[
            ("'b.normal_force'", 2.0 * G),
            ("'b.friction_force'", 0.5 * G),
            ("'b.fx'", -0.5 * G),
            ("'ground.fz'", -2.0 * G),
            // No force has been recorded before the first step, and that must not count as zero.
            ("{ value = 'b.fz', reduce = 'min' }", 2.0 * G),
            ("{ value = 'b.fx', reduce = 'integral' }", -0.5 * G),
        ],
    );
}

#[test]
fn a_springs_signals_follow_its_moving_point() {
    let scene = "gravity = [0, 0, 0]\n[body.b]\nsphere = 0.1\nlock = ['x', 'y', 'z']\n\
                 [[spring]]\nname = 'tether'\nbodies = ['b']\nto = ['1 + 2 * t', 0, 0]\n\
                 stiffness = 10\ndamping = 3";
    expect(scene, 1e-8, &[("'tether.force'", 26.0), ("'tether.energy'", 20.0)]);
}

#[test]
fn reductions_over_time_are_exact_for_a_straight_line() {
    let (from, to) = (0.1234, 0.7891);
    expect(
        FLIGHT,
        1e-9,
        &[
            ("{ value = 'ball.vz', reduce = 'slope', over = [0.1234, 0.7891] }", -G),
            ("{ value = 'ball.x', reduce = 'mean', over = [0.1234, 0.7891] }", from + to),
            (
                "{ value = 'ball.x', reduce = 'integral', over = [0.1234, 0.7891] }",
                to * to - from * from,
            ),
            ("{ value = 'ball.x', reduce = 'min', over = [0.1, 0.7] }", 0.2),
            ("{ value = 'ball.x', reduce = 'max', over = [0.1, 0.7] }", 1.4),
            ("{ value = 'ball.x', reduce = 'max', over = [0.5, 99] }", 2.0),
            ("{ value = '3 * sin(2 * pi * t)', reduce = 'rms' }", 3.0 / 2.0_f64.sqrt()),
            (
                "{ value = 'atan2(sin(40 * t), cos(40 * t))', reduce = 'slope', unwrap = true }",
                40.0,
            ),
            ("{ value = 'atan2(sin(40 * t), cos(40 * t))', unwrap = true }", 40.0),
        ],
    );
}

#[test]
fn at_and_when_interpolate_between_steps() {
    expect(
        FLIGHT,
        1e-6,
        &[
            ("{ value = 'ball.x', at = 0.1234 }", 0.2468),
            ("{ value = 'ball.x', at = 0 }", 0.0),
            ("{ value = 't', when = 'ball.vz < -3' }", 3.0 / G),
            ("{ value = 't', when = 'ball.vz < -3', interpolate = false }", 74.0 * DT),
            ("{ value = 't', when = 'ball.vz < -3 and 1000 * ball.x > 1' }", 3.0 / G),
            // The test holds from the start, which is no turn from false to true.
            ("{ value = 't', when = 'cos(20 * t) > 0' }", 0.075 * PI),
            ("{ value = 't', when = 'cos(20 * t) > 0', nth = 2 }", 0.175 * PI),
            ("{ value = 't', when = 'cos(20 * t) > 0', over = [0.6, 1] }", 0.275 * PI),
        ],
    );
}

#[test]
fn a_measure_over_time_can_read_another_measure() {
    expect(
        FLIGHT,
        1e-9,
        &[
            ("{ value = 'ball.x', reduce = 'mean' }", 1.0),
            ("{ value = 'abs(ball.x - m0)', reduce = 'max' }", 1.0),
            ("{ value = 't', when = 'ball.x > m1 / 2' }", 0.25),
            ("'ball.x / m2'", 8.0),
            ("{ value = 'ball.x', at = 'm2 + 0.1' }", 0.7),
        ],
    );
}

#[test]
fn a_measure_without_a_value_is_empty_and_says_why() {
    let measures = "[measure]\nnever = { value = 't', when = 'ball.z > 1' }\n\
                    late = { value = 'ball.x', at = 2 }\nroot = 'sqrt(ball.vz)'\nx = 'ball.x'";
    let outcome = run(FLIGHT, measures);
    let table = outcome.table("r").unwrap();
    assert_eq!(table.status(0), Status::Ok);
    assert_near(column(&outcome, "x")[0], 2.0, 1e-12);
    for (name, why) in [("never", "never happened"), ("late", "outside"), ("root", "not a number")]
    {
        assert!(column(&outcome, name)[0].is_nan());
        assert!(table.note(0).contains(why), "{}", table.note(0));
    }
}

#[test]
fn a_body_that_is_not_enabled_has_empty_signals() {
    let scene =
        format!("{FLIGHT}\n[body.other]\nsphere = 0.1\npos = [0, 9, 0]\nenabled = 'floor == 1'");
    let outcome = run(&scene, "[sweep]\nfloor = [0, 1]\n[measure]\ny = 'floor(other.y + 0.5)'");
    assert!(matches!(column(&outcome, "y")[..], [absent, 9.0] if absent.is_nan()));
    assert_eq!(&*outcome.table("r").unwrap().note(0), "`other` is not enabled");
}

#[test]
fn across_reduces_within_rows_that_agree_on_the_other_axes() {
    let run_cell = "[sweep]\ng = [4, 1, 2, 9]\nduration = [1, 2]\n[measure]\nv = '-ball.vz'\n\
                    first = { value = 'v', across = 'g', reduce = 'first' }\n\
                    median = { value = '-ball.vz', across = 'g', reduce = 'median' }\n\
                    mean = { value = 'v', across = 'duration', reduce = 'mean' }";
    let outcome = run(FLIGHT, run_cell);
    let [g, time] = ["g", "duration"].map(|name| column(&outcome, name));
    for row in 0..8 {
        assert_near(column(&outcome, "first")[row], 4.0 * time[row], 1e-9);
        assert_near(column(&outcome, "median")[row], 3.0 * time[row], 1e-9);
        assert_near(column(&outcome, "mean")[row], 1.5 * g[row], 1e-9);
    }
}

#[test]
fn a_load_that_reads_signals_is_sampled_and_held() {
    // Each period of 0.1 s takes 0.1 · 3 / 2 of the velocity at its start.
    let scene = format!(
        "{FLIGHT}\n[[load]]\nbody = 'ball'\nforce = ['-3 * ball.vx', 0, 0]\nperiod = 0.1\n\
                         [[load]]\nbody = 'ball'\nforce = [0, '4 * t', 0]"
    );
    expect(
        &scene,
        1e-9,
        &[
            ("'ball.vx'", 2.0 * 0.85_f64.powi(10)),
            ("{ value = 'ball.vx', at = 0.15 }", 1.7 * 0.925),
            // A load is read in the middle of each step, but at the start of the first.
            ("'ball.vy'", 1.0 - DT * DT),
        ],
    );
}

#[test]
fn a_row_has_the_same_bits_alone_as_in_a_sweep() {
    let scene = format!("{FLIGHT}\n[[load]]\nbody = 'ball'\nforce = [0, 'sin(k * t)', 0]");
    let run_cell = "duration = 30\n[sweep]\nk = { from = 1, to = 40, count = 40 }\n[measure]\n\
                    a = { value = 'ball.vy', reduce = 'rms', over = ['k / 7', 'k / 2 + 1'] }\n\
                    b = { value = 'ball.y', when = 'ball.vy > 0.5 / k', nth = 3 }\n\
                    c = { value = 'ball.y', reduce = 'slope' }";
    let study = cells(&[("scene", &scene), ("run r", run_cell)]);
    let (all, alone) = (run_exactly(&study, &[]), run_exactly(&study, &["k=40"]));
    for name in ["a", "b", "c"] {
        assert_eq!(column(&all, name)[39], column(&alone, name)[0], "{name}");
    }
}

#[test]
fn compliance_says_that_it_selects_point_friction() {
    let outcome = run(FLIGHT, "[sweep]\ncompliance = [0, 1e-6]");
    let table = outcome.table("r").unwrap();
    assert_eq!((&*table.note(0), table.note(1).contains("point friction")), ("", true));
}

#[test]
fn costs_belong_to_a_case_and_memory_grows_with_its_worlds() {
    let run_cell = "[sweep]\nworlds = [1, 64]\n[measure]\ntime = 'cost.step_time'\nbytes = 'cost.solver_bytes'\n\
                    base = { value = 'bytes', across = 'worlds', reduce = 'first' }";
    let outcome = run(FLIGHT, run_cell);
    let [time, bytes, base] = ["time", "bytes", "base"].map(|name| column(&outcome, name));
    assert!(time[0] > 0.0 && time[1..].iter().all(|own| *own == time[1]));
    assert!(bytes[64] > bytes[0] && base[64] == bytes[0]);
    assert!(outcome.table("r").unwrap().note(0).contains("spread"));
}
