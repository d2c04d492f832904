//! A printed command gives its row the verdict that the run gave.
#![cfg(unix)]

use std::process::Command;

use crate::common::{EULER, FLIGHT, Folder, Ran, cells};

/// Runs the first command in a run's output through a shell, as a user would paste it.
#[track_caller]
fn rerun(folder: &Folder, printed: &Ran) -> (String, Ran) {
    let command = printed.text.lines().map(str::trim).find(|line| line.starts_with("study run"));
    let command = command.unwrap_or_else(|| panic!("no command in:\n{}", printed.text));
    let script = format!("study() {{ \"$0\" \"$@\" --out again --no-cache; }}; {command}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_study")]).current_dir(folder.path(""));
    (command.into(), Ran::from(shell.env("NO_COLOR", "1").output().unwrap()))
}

/// The command fails by the same numbers, and narrows the run by exactly these `-P` values.
#[track_caller]
fn fails_alike(run: &str, check: &str, narrowed: &str) {
    let run = run.replace("[measure]", "[measure]\nv = '-ball.vz'\nz = '-ball.z'");
    let folder =
        Folder::with_study(&cells(&[EULER, ("scene", FLIGHT), ("run r", &run), ("check", check)]));
    let first = folder.study("run --engine cpu64,cpu").exits(1);
    let (command, again) = rerun(&folder, &first);
    let finding = first.text.split("measured").nth(1).unwrap().lines().next().unwrap();
    again.exits(1).says(finding);
    assert_eq!(command, format!("study run studies/s.md --engine {narrowed}"));
}

const SWEEP: &str = "[sweep]\ng = [1, 2]\ndt = [0.01, 0.02]\n[measure]";

#[test]
fn a_check_along_an_axis_keeps_that_axis() {
    fails_alike(SWEEP, "value = 'z'\nsame_across = 'g'\nabs = 0.1", "cpu64 -P dt=0.02");
    fails_alike(SWEEP, "value = 'z'\norder = 2\nagainst = 'dt'\nabs = 'g / 9'", "cpu64 -P g=1");
    let engines = "value = \"g * dt * (engine == 'cpu')\"\nsame_across = 'engine'\nabs = 0.03";
    fails_alike(SWEEP, engines, "cpu64,cpu -P g=2 -P dt=0.02");
}

#[test]
fn a_measure_across_rows_keeps_those_rows_however_it_is_read() {
    let run = format!(
        "{SWEEP}\nbase = {{ value = 'z', across = 'g', reduce = 'first' }}\ngain = 'z - base'"
    );
    fails_alike(&run, "value = 'gain'\nbelow = 0.1", "cpu64 -P dt=0.02");
    fails_alike(&run, "value = 'z'\nbelow = 0.1\nwhere = 'gain > 0'", "cpu64 -P dt=0.02");
}

#[test]
fn values_that_follow_the_axis_are_not_pinned() {
    let run = "[sweep]\ng = [1, 2]\nduration = ['g', '2 * g']\n[measure]";
    fails_alike(run, "value = 'v'\nsame_across = 'g'\nabs = 0.1", "cpu64");
    let run = "worlds = 3\ncases = [{ label = 'a', g = 1 }, { label = 'b', g = 2 }]\n[measure]";
    fails_alike(run, "value = 'v * world'\nsame_across = 'label'\nabs = 1", "cpu64 -P world=2");
    fails_alike(run, "value = 'v * world'\nsame_across = 'world'\nabs = 1", "cpu64 -P case=1");
}

#[test]
fn a_share_of_compared_rows_keeps_them_all() {
    // The worst row's group has one failure in three, which the share would allow.
    let run = "[sweep]\ndt = [0.01, 0.02]\ng = [1, 2, 3]\n[measure]";
    let check =
        "value = 'if(dt < 0.015, g, 9 * (g > 2))'\nsame_across = 'g'\nabs = 0.1\nshare = 0.6";
    fails_alike(run, check, "cpu64");
}

#[test]
fn a_name_with_a_leading_dash_is_not_taken_for_an_option() {
    let folder = Folder::new();
    let run = "[measure]\nv = '-ball.vz'";
    folder.write(
        "-s.md",
        cells(&[("scene", FLIGHT), ("run r", run), ("check", "value = 'v'\nbelow = 1")]),
    );
    rerun(&folder, &folder.study("run --engine cpu64 -- -s.md").exits(1)).1.exits(1).says("FAIL");
}

#[test]
fn the_values_of_one_run_do_not_reach_another() {
    let folder = Folder::with_study(&cells(&[
        EULER,
        ("scene", FLIGHT),
        ("run brief", "duration = 0.01"),
        ("run coarse", "[sweep]\ndt = [0.01, 0.5]\n[measure]\nz = '-ball.z'"),
        ("check", "value = 'z'\nexpect = 'g / 2'\nabs = 0.1"),
    ]));
    let (command, again) = rerun(&folder, &folder.study("run --engine cpu64").exits(1));
    assert!(command.ends_with("-P dt=0.5 -P run=coarse"), "{command}");
    again.exits(1).says("1 check, 1 row");
    folder.study("run --engine cpu64 -P run=corse").exits(2).says("did you mean `coarse`?");
}

#[test]
fn a_parameter_named_run_stays_a_parameter() {
    let study = cells(&[("params", "run = 1"), ("scene", FLIGHT), ("run a", ""), ("run b", "")]);
    let folder = Folder::with_study(&study);
    folder.study("run --engine cpu64 -P run=3").exits(0).says("2 rows");
    assert_eq!(folder.table("s", "b").numbers("run"), [3.0]);
}

#[test]
fn a_known_row_has_its_command_too() {
    let run = "[sweep]\ng = [1, 2]\n[measure]\nv = '-ball.vz'";
    let check = "value = 'v'\nbelow = 1.5\nknown = [{ because = 'Heavy.' }]";
    let folder = Folder::with_study(&cells(&[("scene", FLIGHT), ("run r", run), ("check", check)]));
    let (command, again) = rerun(&folder, &folder.study("run --engine cpu64").exits(0));
    again.exits(0).says("cpu64 known (2 m/s)");
    assert!(
        folder.read("reports/s/index.html").contains("--engine cpu64 -P g=2</code>"),
        "{command}"
    );
}
