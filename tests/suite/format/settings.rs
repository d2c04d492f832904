//! The settings whose names begin with `solver.`, wherever a setting may stand.

use super::{changed, open, refuses, rows, rows_of_scene};
use crate::common::{FLIGHT, Folder, assert_near, cells};

#[test]
fn each_has_a_column_with_its_default() {
    let table = rows("", "", "");
    assert_eq!(table.texts("solver.friction"), ["patch"]);
    assert_eq!(table.texts("solver.friction_mode"), ["fixed_normal"]);
    assert_eq!(table.texts("solver.direct"), ["true"]);
    assert_eq!(table.texts("solver.positions"), ["second_order"]);
    Folder::new().study("engines cpu").exits(0).says("solver.positions");
}

#[test]
fn they_are_set_by_params_runs_cases_sweeps_and_the_command_line() {
    let run = "solver.direct = false\ncases = [{ solver.friction = 'anchors' }, {}]\n\
        [sweep]\nsolver.positions = ['euler', 'second_order']";
    let table = rows("[solver]\nfriction = 'point'", run, "");
    assert_eq!(table.texts("solver.friction"), ["anchors", "anchors", "point", "point"]);
    assert_eq!(table.texts("solver.positions")[..2], ["euler", "second_order"]);
    assert_eq!(table.texts("solver.direct"), ["false"; 4]);
    let table = rows("", "", "-P solver.friction=anchors,point -P solver.direct=false");
    assert_eq!(table.texts("solver.friction"), ["anchors", "point"]);
    assert_eq!(table.texts("solver.direct"), ["false"; 2]);
}

#[test]
fn a_csv_file_of_cases_sets_them() {
    let run = "duration = 0\ncases = 'c.csv'";
    let folder = Folder::with_study(&cells(&[("scene", FLIGHT), ("run r", run)]));
    folder.write("studies/c.csv", "solver.friction,solver.direct\nanchors,FALSE\npoint,true\n");
    folder.study("run --engine cpu64").exits(0);
    assert_eq!(folder.table("s", "r").texts("solver.friction"), ["anchors", "point"]);
    assert_eq!(folder.table("s", "r").texts("solver.direct"), ["false", "true"]);
    folder.write("studies/c.csv", "solver.friction,solver.direct\nanchor,0\n");
    folder.study("run --engine cpu64").exits(2).says("c.csv").says("\"anchors\"");
}

#[test]
fn formulas_give_them_and_read_them() {
    let params = "n = 1\nsolver.direct = 'n > 1'\nsolver.friction = \"if(n > 1, 'anchors', 'point')\"\n\
        anchor_beta = \"if(solver.friction == 'anchors', 0.5, 0.1)\"";
    let table = rows(params, "[sweep]\nn = [1, 2]\n[measure]\nm = '2 * solver.direct'", "");
    assert_eq!(table.texts("solver.friction"), ["point", "anchors"]);
    assert_eq!(table.numbers("anchor_beta"), [0.1, 0.5]);
    assert_eq!(table.numbers("m"), [0.0, 2.0]);
    let derived = rows("anchor_beta = \"if(solver.friction == 'patch', 0.5, 0)\"", "", "");
    assert_eq!(derived.numbers("anchor_beta"), [0.5]);
}

#[test]
fn unset_the_friction_column_shows_the_model_that_other_settings_select_and_the_note_says_why() {
    let cases = "cases = [{}, { anchor_beta = 0 }, { compliance = 1e-6 }, \
        { solver.friction_mode = 'convex' }, { solver.friction = 'anchors', anchor_beta = 0 }, \
        { solver.friction = 'patch', solver.friction_mode = 'coupled' }]";
    let table = rows("", cases, "");
    let models = ["patch", "point", "point", "point", "anchors", "patch"];
    assert_eq!(table.texts("solver.friction"), models);
    let notes = table.texts("note");
    assert_eq!(notes[..3], ["", "", "compliance selects point friction"]);
    for note in [notes[3], notes[5]] {
        assert!(
            note.contains("friction_mode") && note.contains("selects point friction"),
            "{note}"
        );
    }
}

#[test]
fn the_rule_for_positions_reaches_the_engine_the_cache_the_plots_and_the_rerun_command() {
    let run = "dt = 0.1\n[sweep]\nsolver.positions = ['second_order', 'euler']\n\
        [measure]\nfall = '-ball.z'";
    let check = "value = 'fall'\nexpect = 'g / 2'\nabs = 1e-9";
    let plot = "kind = 'bar'\nx = 'solver.positions'\ny = 'fall'\nwhere = 'solver.direct'";
    let study = cells(&[("scene", FLIGHT), ("run r", run), ("check", check), ("plot", plot)]);
    let folder = Folder::with_study(&study);
    folder.study("run --engine cpu64 -P solver.positions=second_order").exits(0);
    let ran = folder.study("run --engine cpu64").exits(1).says("1 of 2 simulations cached");
    ran.says("study run studies/s.md --engine cpu64 -P solver.positions=euler\n");
    assert_near(folder.table("s", "r").numbers("fall")[1], 9.81 / 2.0 * 1.1, 1e-9);
    assert!(folder.read("reports/s/index.html").contains("solver.positions swept over"));
}

#[test]
fn a_misspelt_name_or_value_gets_its_place_and_a_hint() {
    let with = |line: &str| changed("mu = 0.5", &format!("mu = 0.5\n{line}"));
    refuses(&with("solver.frction = 'point'"), "solver.frction", "mean `solver.friction`?");
    refuses(&with("solvr.direct = false"), "solvr.direct", "mean `solver.direct`?");
    refuses(&with("solver.friction = \"anchor\""), "anchor", "mean `anchors`?");
    let in_run = changed("duration = 0.05", "duration = 0.05\ndirect = false");
    refuses(&in_run, "direct", "is called `solver.direct`");
    let filter = |test: &str| changed("rel = 1e-3", &format!("rel = 1e-3\nwhere = \"{test}\""));
    refuses(&filter("solver.positions == 'eular'"), "'eular'", "mean `euler`?");
    refuses(&filter("solver.drect"), "solver.drect", "mean `solver.direct`?");
    let unread = open(&with("positions = \"'euler'\"")).unwrap();
    assert!(unread.warnings()[0].to_string().contains("mean `solver.positions`?"));

    let folder = Folder::with_study(&with("solver.iterations = 4"));
    folder.study("run").exits(2).says("s.md:7").says("is called `iterations`");
    let folder = Folder::with_study(&with(""));
    folder.study("run -P solver.frction=point").exits(2).says("mean `solver.friction`?");
    folder.study("run -P solver.friction=pint").exits(2).says("mean `point`?");
    folder.study("run -P solver.direct=2").exits(2).says("true or false");
    folder.study("run -P positions=euler").exits(2).says("is called `solver.positions`");
}

#[test]
fn a_body_and_a_parameter_may_be_called_solver() {
    let run = "solver.direct = false\n[measure]\nv = 'solver.vx * solver'\nr = 'solver.residual'";
    let table = rows_of_scene("solver = 3", &FLIGHT.replace("ball", "solver"), run, "");
    assert_eq!([table.numbers("v"), table.numbers("r")], [[6.0], [0.0]]);
}
