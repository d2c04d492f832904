//! A fit that cannot be trusted says so.

use stiction::results::Status;

use super::fit::noisy;
use super::{MU, lab, note, refused, run, slide_study, slides};
use crate::common::{assert_near, column};

const OBJECTIVES: [&str; 2] = [
    "residual = 'block.dx - lab.x'",
    "minimize = 'miss'\n[measure]\nmiss = { value = 'block.dx - lab.x', reduce = 'rms' }",
];

fn fit(unknowns: &str, objective: &str) -> String {
    slide_study(&format!("[fit]\n{unknowns}\n{objective}"))
}

#[test]
fn a_sound_fit_has_no_warning_even_close_to_a_bound() {
    for objective in OBJECTIVES {
        for bounds in ["[0.05, 1]", "[0.345, 3]", "[0, 0.355]"] {
            let outcome = run(
                &lab(&fit(&format!("params = {{ mu = {bounds} }}"), objective), &noisy(3, 1)),
                &[],
            );
            assert_near(column(&outcome, "mu")[0], MU, 2e-3);
            assert_eq!(note(&outcome, 0), "", "{bounds} {objective}");
        }
    }
}

#[test]
fn a_value_on_its_bound_is_named_in_the_terminal_the_rows_and_the_page() {
    for objective in OBJECTIVES {
        let folder = lab(&fit("params = { mu = [0.4, 1] }", objective), &noisy(2, 2));
        folder.study("run --engine cpu").exits(0).says("`mu` is on its lower bound, 0.4");
        assert_eq!(folder.table("s", "r").numbers("mu"), [0.4; 2]);
        assert!(folder.table("s", "r").texts("note")[1].contains("lower bound"));
        assert!(
            folder.read("reports/s/index.html").contains("<code>mu</code> is on its lower bound")
        );
    }
    let folder = lab(
        &fit("params = { mu = [0.05, 1] }\neach = { v0 = [0.5, 1.25] }", OBJECTIVES[0]),
        &noisy(4, 2),
    );
    folder.study("run --engine cpu").exits(0).says("in 1 of 4 cases, `v0` is on its upper bound");
}

#[test]
fn parameters_that_only_act_together_are_not_told_apart() {
    for objective in OBJECTIVES {
        for data in [noisy(3, 3), slides(3, |_| 0.0)] {
            let folder = lab(&fit("params = { mu = [0.05, 1], g = [5, 15] }", objective), &data);
            folder
                .study("run --engine cpu")
                .exits(0)
                .says("the data cannot tell `mu` and `g` apart");
            let table = folder.table("s", "r");
            assert_near(table.numbers("mu")[0] * table.numbers("g")[0], MU * 9.81, 0.02);
            assert!(table.numbers("mu_sd")[0].is_nan());
        }
    }
    let folder = lab(
        &fit("params = { mu = [0.2, 0.6] }\neach = { g = [3, 20] }", OBJECTIVES[0]),
        &noisy(3, 3),
    );
    folder.study("run --engine cpu").exits(0).says("the data cannot tell `mu` and `g` apart");
}

#[test]
fn a_parameter_without_an_effect_is_named_and_spoils_no_other() {
    for objective in OBJECTIVES {
        for data in [noisy(3, 4), slides(3, |_| 0.0)] {
            let folder = lab(&fit("params = { mu = [0.05, 1], m = [0.5, 3] }", objective), &data);
            let ran = folder.study("run --engine cpu,cpu64").exits(0);
            let table = folder.table("s", "r");
            for row in [0, 3] {
                assert!(table.texts("note")[row].contains("do not determine `m`"), "{}", ran.text);
                assert!(!table.texts("note")[row].contains("`mu`"), "{}", ran.text);
                assert_near(table.numbers("mu")[row], MU, 2e-3);
            }
        }
    }
}

#[test]
fn values_at_which_a_row_has_no_result_are_avoided_and_a_fit_without_any_is_an_error() {
    let stop = "[measure]\nstop = { value = 't', when = 'block.vx < 1e-9' }";
    let some = fit(
        "params = { mu = [0, 0.5] }",
        &format!("residual = 'stop - lab.v / {}'\n{stop}", MU * 9.81),
    );
    // The time is known to a step, of which a slide takes 70.
    assert_near(column(&run(&lab(&some, &noisy(3, 5)), &[]), "mu")[0], MU, MU / 70.0 * 2.0);
    let none = fit("params = { mu = [0, 0.1] }", &format!("minimize = 'stop'\n{stop}"));
    let untrained = fit("params = { mu = [0, 1] }\ntrain = 'trial > 9'", OBJECTIVES[0]);
    for (study, words) in
        [(none, "the `when` of `stop` never happened"), (untrained, "no row passes `train`")]
    {
        let outcome = run(&lab(&study, &noisy(2, 5)), &[]);
        assert_eq!(outcome.table("r").unwrap().status(1), Status::Error);
        assert!(
            column(&outcome, "mu")[1].is_nan() && note(&outcome, 1).contains(words),
            "{}",
            note(&outcome, 1)
        );
    }
}

#[test]
fn a_fit_that_makes_no_sense_is_refused_with_its_line() {
    let (mu, residual) = ("params = { mu = [0.1, 1] }", OBJECTIVES[0]);
    for (unknowns, objective, words) in [
        ("params = { mu = [1, 0.1] }", residual, "above the lower bound"),
        ("params = { mu = [-1, 1] }", residual, "`friction` must be"),
        ("params = { mu = 0.3 }", residual, "[lowest, highest]"),
        ("params = { mu = [0, 'lab.v'] }", residual, "move that to `each`"),
        ("params = { iterations = [1, 9] }", residual, "cannot be fitted"),
        ("params = { mu = [0, 1] }\neach = { mu = [0, 1] }", residual, "under `params` already"),
        ("", residual, "there is nothing to fit"),
        (mu, "", "`minimize`"),
        (mu, "residuals = 'g'", "did you mean `residual`?"),
        (mu, "residual = 'g'\nminimize = 'g'", "`minimize`"),
        (mu, "minimize = 'block.x'", "give it a name under `[measure]`"),
        (mu, "residual = 'g'\ntrain = 'mu > 0'", "`mu` changes during the fit"),
        (
            mu,
            "minimize = 'a'\n[measure]\na = { value = 'g', across = 'trial', reduce = 'max' }",
            "cannot read `a`",
        ),
        (mu, "residual = 'g'\n[measure]\nmu_sd = 'g'", "needs the name `mu_sd`"),
        (mu, "residual = 'g'\n[sweep]\nmu = [0.1, 0.2]", "both swept and searched"),
    ] {
        let error = refused(&lab(&fit(unknowns, objective), &noisy(2, 6)));
        assert!(error.contains(words) && error.contains("s.md:"), "{error}");
    }
}

#[test]
fn two_parameters_that_the_data_do_tell_apart_get_no_warning() {
    for objective in OBJECTIVES {
        for data in [noisy(1, 7), noisy(1, 8), slides(1, |_| 0.0)] {
            let outcome = run(
                &lab(&fit("params = { mu = [0.05, 1], v0 = [0.5, 3] }", objective), &data),
                &[],
            );
            assert_near(column(&outcome, "mu")[0], MU, 0.01);
            assert_eq!(note(&outcome, 0), "", "{objective}");
        }
    }
}
