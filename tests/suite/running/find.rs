//! `find` against closed forms.

use stiction::results::{Outcome, Status, Verdict};

use crate::common::{EULER, FLIGHT, assert_near, cells, column, run_exactly};

/// Searches gravity for a ball that reaches a speed of `g · duration`.
fn search(find: &str, overrides: &[&str]) -> Outcome {
    let run = format!(
        "[sweep]\nduration = [0.5, 1, 2]\n[measure]\nv = '-ball.vz'\n[find]\nparam = 'g'\n{find}"
    );
    let check = "value = 'g'\nexpect = '3 / duration'\nabs = 1e-6";
    let params = ("params", "weight = '2 * g'");
    run_exactly(&cells(&[params, ("scene", FLIGHT), ("run r", &run), ("check", check)]), overrides)
}

const RISING: &str = "between = [0, 10]\nuntil = 'v > 3'\nwithin = 1e-7";

#[test]
fn each_row_holds_the_value_found_and_the_measures_there() {
    let outcome = search(RISING, &[]);
    for (row, expected) in [6.0, 3.0, 1.5].into_iter().enumerate() {
        assert_near(column(&outcome, "g")[row], expected, 1e-7);
        assert_near(column(&outcome, "weight")[row], 2.0 * expected, 2e-7);
        assert!((3.0..3.000001).contains(&column(&outcome, "v")[row]));
    }
}

#[test]
fn a_row_finds_the_same_bits_alone() {
    assert_eq!(
        column(&search(RISING, &[]), "g")[2],
        column(&search(RISING, &["duration=2"]), "g")[0]
    );
}

#[test]
fn the_edge_is_found_from_either_side() {
    for between in ["[10, 0]", "[0, 10]"] {
        let outcome = search(&format!("between = {between}\nuntil = 'v < 3'\nwithin = 1e-7"), &[]);
        assert_near(column(&outcome, "g")[1], 3.0, 1e-7);
    }
}

#[test]
fn a_within_below_the_precision_of_numbers_still_ends() {
    let outcome = search("between = [0, 10]\nuntil = 'v > 3'\nwithin = 1e-300", &[]);
    assert_near(column(&outcome, "g")[1], 3.0, 1e-12);
}

#[test]
fn no_crossing_leaves_the_value_empty_and_fails_its_check() {
    let outcome = search("between = [2, 5]\nuntil = 'v > 3'", &[]);
    let (table, found) = (outcome.table("r").unwrap(), column(&outcome, "g"));
    assert!(found[0].is_nan() && found[2].is_nan() && column(&outcome, "v")[0].is_nan());
    assert_near(found[1], 3.0, 1e-5);
    assert_eq!(table.status(0), Status::Ok);
    assert!(
        table.note(0).contains("is false for every") && table.note(2).contains("is true for every")
    );
    assert_eq!(outcome.checks()[0].engines()[0].verdict(), Verdict::Fail);
}

#[test]
fn a_whole_setting_is_searched_in_whole_numbers() {
    // With n substeps the ball falls too far by g·dt / (2·n).
    let run = "[measure]\nexcess = '-ball.z - g / 2'\n\
               [find]\nparam = 'substeps'\nbetween = [1, 100]\nuntil = 'excess < g * dt / 2 / 36.5'";
    let outcome = run_exactly(&cells(&[EULER, ("scene", FLIGHT), ("run r", run)]), &[]);
    assert_eq!(column(&outcome, "substeps"), [37.0]);
}

#[test]
fn a_trial_that_fails_before_the_edge_fails_its_row_and_no_where_hides_it() {
    let scene = format!("{FLIGHT}\n[[load]]\nbody = 'ball'\nforce = ['sqrt(1.5 - t)', 0, 0]");
    let run = format!(
        "[sweep]\nduration = [1, 2]\n[measure]\nv = '-ball.vz'\n[find]\nparam = 'g'\n{RISING}"
    );
    let check = "where = 'g > 0'\nvalue = 'g'\nbelow = 10";
    let outcome = run_exactly(&cells(&[("scene", &scene), ("run r", &run), ("check", check)]), &[]);
    let table = outcome.table("r").unwrap();
    assert_eq!([table.status(0), table.status(1)], [Status::Ok, Status::Error]);
    assert_eq!(outcome.checks()[0].engines()[0].verdict(), Verdict::Fail);
}
