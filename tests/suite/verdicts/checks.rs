//! Each kind of check passes what is right, and fails what is wrong.

use stiction::results::Verdict::{self, Fail, Known, Pass, Skipped};

use crate::common::{EULER, FLIGHT, Folder, assert_near, cells, run_exactly};

/// The ball's speed is `g`, and it falls too far by `g · dt / 2`.
const RUN: &str = "[sweep]\ng = [1, 2, 3, 4]\ndt = [0.01, 0.02, 0.05]\n[measure]\n\
                   v = '-ball.vz'\nexcess = '-ball.z - g / 2'\nnever = { value = 't', when = 'ball.z > 1' }";

fn study(checks: &[&str]) -> String {
    let named = |(n, check): (usize, &&str)| format!("name = 'c{n}'\n{check}");
    let checks: Vec<String> = checks.iter().enumerate().map(named).collect();
    let checks = checks.iter().map(|check| ("check", check.as_str()));
    cells(&[EULER, ("scene", FLIGHT), ("run r", RUN)].into_iter().chain(checks).collect::<Vec<_>>())
}

#[track_caller]
fn expect(overrides: &[&str], checks: &[(&str, Verdict)]) {
    let texts: Vec<&str> = checks.iter().map(|check| check.0).collect();
    let outcome = run_exactly(&study(&texts), overrides);
    for (found, (text, verdict)) in outcome.checks().iter().zip(checks) {
        assert_eq!(found.engines()[0].verdict(), *verdict, "{text}");
    }
}

#[test]
fn the_tolerance_is_abs_plus_rel_of_the_answer() {
    expect(
        &[],
        &[
            ("value = 'v'\nexpect = 'g'\nrel = 1e-12", Pass),
            ("value = 'v + 0.15'\nexpect = 'g'\nrel = 0.1\nabs = 0.06", Pass),
            ("value = 'v + 0.15'\nexpect = 'g'\nrel = 0.1\nabs = 0.04", Fail),
            ("value = 'v + 0.15'\nexpect = 'g'\nrel = 0.1\nwhere = 'g > 1'", Pass),
            ("value = 'v * ball.mass'\nexpect = '2 * g'\nabs = 1e-9", Pass),
        ],
    );
    let outcome = run_exactly(&study(&["value = 'excess'\nexpect = 0\nabs = 1"]), &[]);
    assert_near(outcome.checks()[0].engines()[0].worst_error().unwrap(), 0.1, 1e-9);
}

#[test]
fn bounds_hold_for_every_row_or_for_its_share() {
    expect(
        &[],
        &[
            ("value = 'v'\nabove = 0.9\nbelow = 4.1", Pass),
            ("value = 'v'\nabove = 1.1", Fail),
            ("value = 'v'\nbelow = 3.9", Fail),
            ("value = 'v'\nbelow = 3.9\nshare = 0.75", Pass),
            ("value = 'v'\nbelow = 3.9\nshare = 0.76", Fail),
            ("value = '0 * v'\nabove = 0", Fail),
        ],
    );
}

#[test]
fn same_across_and_order_compare_rows_that_agree_on_the_other_axes() {
    expect(
        &[],
        &[
            ("value = 'v'\nsame_across = 'dt'\nrel = 1e-12", Pass),
            ("value = 'v'\nsame_across = 'g'\nrel = 0.5", Fail),
            ("value = 'v'\nsame_across = 'engine'\nrel = 0.5", Skipped),
            ("value = 'excess'\norder = 1\nagainst = 'dt'\nabs = 1e-9", Pass),
            ("value = '-excess^2'\norder = 2\nagainst = 'dt'\nabs = 1e-9", Pass),
            ("value = 'excess'\norder = 2\nagainst = 'dt'\nabs = 0.9", Fail),
            ("value = '0 * v'\norder = 1\nagainst = 'dt'\nabs = 9", Fail),
        ],
    );
}

#[test]
fn a_check_that_p_leaves_nothing_to_compare_is_skipped() {
    expect(
        &["dt=0.01"],
        &[
            ("value = 'v'\nbelow = 0\nwhere = 'dt > 0.01'", Skipped),
            ("value = 'excess'\norder = 1\nagainst = 'dt'\nabs = 1", Skipped),
        ],
    );
}

#[test]
fn known_excuses_only_its_rows_and_only_up_to_its_bound() {
    expect(
        &[],
        &[
            (
                "value = 'v'\nbelow = 3.5\nknown = [{ where = 'g == 4', up_to = 0.6, because = 'b' }]",
                Known,
            ),
            (
                "value = 'v'\nbelow = 3.5\nknown = [{ where = 'g == 4', up_to = 0.4, because = 'b' }]",
                Fail,
            ),
            (
                "value = 'v'\nbelow = 2.5\nknown = [{ where = 'g == 4', up_to = 9, because = 'b' }]",
                Fail,
            ),
        ],
    );
}

#[test]
fn a_value_that_is_no_number_fails_whatever_is_known() {
    expect(
        &[],
        &[
            ("value = 'never'\nbelow = 9\nknown = [{ because = 'b' }]", Fail),
            ("value = 'sqrt(-v)'\nbelow = 9\nknown = [{ because = 'b' }]", Fail),
            ("value = '1 / (0 * v)'\nabove = 0", Fail),
            ("value = 'v'\nexpect = '1 / (0 * g)'\nrel = 1", Fail),
        ],
    );
}

#[test]
fn a_failure_on_an_empty_value_says_why() {
    let folder = Folder::with_study(&study(&["value = 'never'\nbelow = 9"]));
    folder.study("run --engine cpu").exits(1).says("the `when` of `never` never happened");
}

#[test]
fn a_stale_known_is_reported_and_fails_only_under_strict() {
    let folder = Folder::with_study(&study(&[
        "value = 'v'\nbelow = 9\nknown = [{ because = 'Long ago.' }]",
    ]));
    folder.study("run --engine cpu").exits(0).says("stale").says("Long ago.");
    folder.study("run --engine cpu --strict").exits(1);
}

#[test]
fn a_where_on_results_that_matches_no_row_is_an_error() {
    let folder = Folder::with_study(&study(&["value = 'v'\nbelow = 9\nwhere = 'v > 100'"]));
    folder.study("run --engine cpu").exits(2).says("matches no row").says("s.md:");
}
