//! `ode` cells against closed forms.

use stiction::results::Status;

use super::{lab, note, refused, run};
use crate::common::{FLIGHT, Folder, assert_near, cells, column, run_exactly};

fn study(params: &str, ode: &str, run_cell: &str) -> String {
    cells(&[("params", params), ("ode ref", ode), ("scene", FLIGHT), ("run r", run_cell)])
}

const SWING: &str = "start = { theta = 'theta0', omega = 0 }\nrate = { theta = 'omega', omega = '-g / l * sin(theta)' }";

#[test]
fn a_pendulum_keeps_its_period_to_a_billionth_and_follows_sweeps_and_overrides() {
    let params = "l = 1\ntheta0 = 1\nperiod = '4 * sqrt(l / g) * ellipk(sin(theta0 / 2)^2)'\nduration = '10.25 * period'\ndt = 'period / 100'";
    let run_cell = "[sweep]\ntheta0 = [0.1, 1.5, 3]\n[measure]\nangle = 'ref.theta'\n\
        back = { value = 'ref.theta - theta0', at = '10 * period' }\n\
        energy = { value = 'abs(l * ref.omega^2 / 2 / g + cos(theta0) - cos(ref.theta))', reduce = 'max' }";
    for overrides in [&[][..], &["l=0.3", "g=1.62"]] {
        let outcome = run_exactly(&study(params, SWING, run_cell), overrides);
        for name in ["angle", "back", "energy"] {
            column(&outcome, name).into_iter().for_each(|error| assert_near(error, 0.0, 1e-9));
        }
    }
}

#[test]
fn until_holds_the_state_from_the_instant_at_which_it_turns_true() {
    for rate in ["-mu * g", "-mu * g * sign(v)"] {
        let ode = format!(
            "start = {{ x = 0, v = 2 }}\nrate = {{ x = 'v', v = '{rate}' }}\nuntil = 'v <= 1e-11'"
        );
        let run_cell = "[measure]\nx = 'ref.x'\nv = 'ref.v'\nstop = 'ref.duration'";
        let outcome = run_exactly(&study("mu = 0.4\nfirst = 'ref.v'", &ode, run_cell), &[]);
        assert_near(column(&outcome, "x")[0], 2.0 / (0.4 * 9.81), 1e-9);
        assert_near(column(&outcome, "v")[0], 0.0, 1e-9);
        assert_near(column(&outcome, "stop")[0], 2.0 / (0.4 * 9.81), 1e-9);
        assert_eq!(column(&outcome, "first"), [2.0]);
    }
}

#[test]
fn dry_friction_takes_the_same_from_each_half_swing() {
    let ode = "start = { x = 1, v = 0 }\nrate = { x = 'v', v = '-pi^2 * (x + 0.05 * sign(v))' }";
    let outcome = run_exactly(
        &study("duration = 4.5", ode, "[measure]\nx = { value = 'ref.x', at = 4 }"),
        &[],
    );
    assert_near(column(&outcome, "x")[0], 1.0 - 4.0 * 0.1, 1e-9);
}

#[test]
fn rates_read_time_data_and_constants_and_a_load_follows_the_solution() {
    let ode = "start = { p = 0, y = 1e-6 }\nrate = { p = 'lab.f / ball.mass', y = '-2 * t * y' }";
    let scene = format!("{FLIGHT}\n[[load]]\nbody = 'ball'\nforce = [0, 'ref.p', 0]");
    let run_cell = "[measure]\np = 'ref.p'\ny = 'ref.y'\nvy = 'ball.vy'";
    let study = cells(&[
        ("data lab", "file = 'lab.csv'"),
        ("ode ref", ode),
        ("scene", &scene),
        ("run r", run_cell),
    ]);
    let outcome = run(&lab(&study, "t,f\n0,0\n0.5,4\n1,0\n"), &[]);
    assert_near(column(&outcome, "p")[0], 1.0, 1e-9);
    assert_near(column(&outcome, "y")[0] * 1e6, (-1.0_f64).exp(), 1e-9);
    // The solver integrates a load to second order.
    assert_near(column(&outcome, "vy")[0], 0.25, (1.0_f64 / 240.0).powi(2));
}

#[test]
fn an_ode_without_a_solution_fails_only_its_own_rows_and_says_when() {
    let ode = "start = { y = 'y0' }\nrate = { y = 'y^2' }";
    let outcome =
        run_exactly(&study("", ode, "[sweep]\ny0 = [0.5, 2]\n[measure]\ny = 'ref.y'"), &[]);
    assert_near(column(&outcome, "y")[0], 1.0, 1e-9);
    assert_eq!(outcome.table("r").unwrap().status(1), Status::Error);
    assert!(
        note(&outcome, 1).contains("the ODE `ref` cannot be solved beyond t = 0.5 s"),
        "{}",
        note(&outcome, 1)
    );
    for rate in ["sqrt(0.5 - t)", "-3 * sign(y)", "sqrt(-1)"] {
        let ode = format!("start = {{ y = 1 }}\nrate = {{ y = '{rate}' }}");
        let outcome = run_exactly(&study("", &ode, "[measure]\ny = 'ref.y'"), &[]);
        assert!(note(&outcome, 0).starts_with("the ODE `ref` "), "{rate}");
    }
}

#[test]
fn a_mistake_in_an_ode_gets_its_line() {
    for (ode, words) in [
        ("start = { a = 0 }\nrate = { b = 1 }", "unknown state `b`"),
        ("start = { a = 0, b = 0 }\nrate = { a = 1 }", "`b` has no rate"),
        ("start = { speed = 0 }\nrate = { speed = 'sped' }", "did you mean `speed`?"),
        ("start = { a = 0 }\nrate = { a = 'ball.x' }", "an ODE cannot read a signal"),
        ("start = { a = 0 }\nrate = { a = 'ref.a' }", "by their bare names"),
        ("start = { t = 0 }\nrate = { t = 1 }", "`t` is a reserved word"),
    ] {
        let error = refused(&Folder::with_study(&study("", ode, "[measure]\nz = 'ref.a'")));
        assert!(error.contains(words) && error.contains("s.md:"), "{error}");
    }
}
