//! What must never pass, and what must be said beside a pass.

use stiction::results::Verdict::{self, Fail, Pass};

use crate::commands::command_line::falling;
use crate::common::{FLIGHT, Folder, Ran, cells, column, run_exactly};

/// `v` is `g`, `root` is NaN where `g` is 2, and `late` is empty where it is 1.
const RUN: &str = "[sweep]\ng = [1, 2]\n[measure]\nv = '-ball.vz'\nroot = 'sqrt(1.5 - v)'\n\
                   late = { value = 't', when = '-ball.vz > 1.5' }";

#[track_caller]
fn expect(measures: &str, checks: &[(&str, Verdict)]) {
    let run = format!("{RUN}\n{measures}");
    let scene = format!("{FLIGHT}\n[body.ghost]\nsphere = 0.1\npos = [0, 5, 0]\nenabled = 'g < 2'");
    let all = [("scene", &*scene), ("run r", &run)].into_iter();
    let all: Vec<_> = all.chain(checks.iter().map(|check| ("check", check.0))).collect();
    let outcome = run_exactly(&cells(&all), &[]);
    for (found, (text, verdict)) in outcome.checks().iter().zip(checks) {
        assert_eq!(found.engines()[0].verdict(), *verdict, "{text}");
    }
}

#[test]
fn a_nan_in_a_where_fails_its_row() {
    expect(
        "",
        &[
            ("value = 'v'\nbelow = 9\nwhere = 'sqrt(1.5 - g) > 0'", Fail),
            ("value = 'v'\nbelow = 9\nwhere = 'root > 0'", Fail),
            ("value = 'v'\nbelow = 9\nwhere = 'root'", Fail),
            ("value = 'v'\nbelow = 9\nwhere = 'not root != 7 or g == 1'", Fail),
            ("value = 'v'\nbelow = 9\nwhere = 'sqrt(-g) > 0'", Fail),
            ("value = 'v'\nsame_across = 'g'\nabs = 9\nwhere = 'root > 0'", Fail),
            // The other side of `and` or `or` may settle it.
            ("value = 'v'\nbelow = 1.5\nwhere = 'g < 1.5 and root > 0'", Pass),
            ("value = 'v'\nbelow = 9\nwhere = 'root > 0 or g == 2'", Pass),
        ],
    );
}

#[test]
fn a_nan_in_the_test_of_an_if_is_a_nan() {
    expect(
        "most = { value = 'if(sqrt(ball.vz) > 1, 1, 0)', reduce = 'max' }",
        &[
            ("value = 'if(sqrt(-v) > 1, 1, 0)'\nbelow = 0.5", Fail),
            ("value = 'if(not root < 9, 1, 0)'\nbelow = 2", Fail),
            ("value = 'root^0'\nbelow = 2", Fail),
            ("value = 'most'\nbelow = 2", Fail),
            ("value = 'if(g < 1.5, root, 0)'\nbelow = 2", Pass),
        ],
    );
}

#[test]
fn across_keeps_a_nan() {
    for reduce in ["min", "max", "mean", "median"] {
        let measure = format!("all = {{ value = 'root', across = 'g', reduce = '{reduce}' }}");
        expect(&measure, &[("value = 'all'\nbelow = 9\nwhere = 'g == 1'", Fail)]);
    }
}

#[test]
fn an_empty_cell_is_still_left_out_and_compares_as_false() {
    expect(
        "last = { value = 'late', across = 'g', reduce = 'max' }\n\
         height = { value = 'ghost.z', reduce = 'mean' }\n\
         angle = { value = 'ghost.rotation', unwrap = true }\n\
         low = { value = 'height', across = 'g', reduce = 'min' }\n\
         there = 'if(ghost.y > 0, 1, 0)'",
        &[
            ("value = 'last'\nexpect = 0.75\nabs = 1e-9", Pass),
            ("value = 'v'\nabove = 1.5\nwhere = 'late > 0'", Pass),
            ("value = 'v'\nbelow = 1.5\nwhere = 'height < 0 or angle < 1'", Pass),
            ("value = 'low'\nbelow = 0", Pass),
            ("value = 'there'\nexpect = '2 - g'\nabs = 0", Pass),
        ],
    );
}

#[test]
fn a_nan_in_a_when_cannot_hide_a_crossing() {
    expect(
        "hidden = { value = 't', when = 'if(t > 0.2 and t < 0.4, 0 / 0, t) > 0.8' }\n\
         sudden = { value = 't', when = 'sqrt(t - 0.5) >= 0' }\n\
         from_rest = { value = 't', when = 'ball.z / ball.vz > 0.25' }",
        &[
            ("value = 'hidden'\nbelow = 9", Fail),
            ("value = 'v'\nbelow = 9\nwhere = 'g == 1 or hidden < 0'", Fail),
            ("value = 'sudden'\nbelow = 9", Fail),
            ("value = 'from_rest'\nexpect = 0.5\nabs = 'dt * 1.01'", Pass),
        ],
    );
}

#[test]
fn a_nan_in_an_until_is_no_edge() {
    let study = |until: &str| {
        let run = format!(
            "[measure]\nv = '-ball.vz'\n[find]\nparam = 'g'\nbetween = [0, 4]\nuntil = '{until}'"
        );
        cells(&[("scene", FLIGHT), ("run r", &run), ("check", "value = 'g'\nbelow = 9")])
    };
    for until in ["sqrt(v - 1) >= 0", "sqrt(1 - v) > 2", "sqrt(-1 - v) > 2"] {
        Folder::with_study(&study(until)).study("run --engine cpu64").exits(1).says("not a number");
    }
    // Only the range's first value gives 0 / 0.
    let found = column(&run_exactly(&study("v^2 / g > 0.1"), &[]), "g")[0];
    crate::common::assert_near(found, 0.1, 1e-5);
}

#[test]
fn a_run_that_rounds_to_no_step_is_refused() {
    let folder = Folder::with_study(&falling());
    for values in ["-P duration=0.001", "-P dt=0.01,3"] {
        folder.study(&format!("run --engine cpu {values}")).exits(2).says("rounds to no step");
    }
    folder.study("run --engine cpu -P duration=0").exits(0);
}

#[test]
fn a_file_without_a_cell_is_no_study() {
    let folder = Folder::new();
    folder.write("gripper.xml", "<mujoco>\n  <worldbody/>\n</mujoco>\n");
    folder.write("studies/notes.md", "# Notes\n\nOnly prose.\n");
    for arguments in ["run gripper.xml", "gripper.xml", "verify gripper.xml", "run notes", "run"] {
        folder.study(arguments).exits(2).says("has no cell");
    }
    assert!(!folder.path("reports").exists());
    folder.write("studies/s.md", falling());
    folder
        .study("run --engine cpu")
        .exits(0)
        .says("notes.md has no cell")
        .says("1 study: 1 passed");
    folder.write("studies/notes.md", falling().replace("```toml ", "```toml\n# "));
    folder
        .study("run --engine cpu")
        .exits(2)
        .says("notes.md has no cell")
        .says("the fence of line");
}

#[test]
fn rows_without_a_result_are_counted_beside_a_pass() {
    let scene = format!(
        "{FLIGHT}\n[[load]]\nbody = 'ball'\nforce = ['if(g == 2, sqrt(0.5 - t), 0)', 0, 0]\n\
         [soft.bead]\npoints = [[0, 5, 0]]\nenabled = 'g > 2'\n\
         [[spring]]\nbodies = ['bead', 'ball']\nstiffness = 1\nenabled = 'g > 2'"
    );
    let run = "[sweep]\ng = [1, 2, 3, 4]\n[measure]\nv = '-ball.vz'";
    let check = "value = 'v'\nbelow = 9\nwhere = 'g == 1'";
    let folder = Folder::with_study(&cells(&[("scene", &scene), ("run r", run), ("check", check)]));
    let counted = "1 row in error, 2 rows unsupported";
    let text = folder.study("run --engine cpu64 --junit junit.xml").exits(0).text;
    // On the study's line, beside the check, and in the total.
    assert_eq!(text.matches(counted).count(), 3, "{text}");
    let junit = folder.read("junit.xml");
    assert!(junit.contains("skipped=\"1\""), "{junit}");
    assert!(junit.contains(&format!("<system-out>{counted}")), "{junit}");
    assert!(folder.read("reports/index.html").contains(&format!("{counted}</small>")));
    let rows = &folder.summary()["studies"][0]["runs"][0]["engines"][0];
    assert_eq!([&rows["rows"], &rows["errors"], &rows["unsupported"]], [4, 1, 2]);
}

#[test]
fn across_a_column_of_the_cases_compares_those_that_differ_only_there() {
    let run = "cases = 'c.csv'\n[measure]\nv = '-ball.vz'\n\
               least = { value = 'v', across = 'g', reduce = 'min' }\n\
               of_all = { value = 'v', across = 'label', reduce = 'min' }";
    let check = "value = 'v / g'\nsame_across = 'g'\nrel = 1e-9";
    let folder = Folder::with_study(&cells(&[("scene", FLIGHT), ("run r", run), ("check", check)]));
    let rounded = |name| folder.table("s", "r").numbers(name).into_iter().map(f64::round).collect();
    let rounded: &dyn Fn(&'static str) -> Vec<f64> = &rounded;
    folder.write("studies/c.csv", "label,g,duration\na,1,\nb,2,3\nc,2,1\nd,4,3\n");
    assert!(!folder.study("run --engine cpu64 --strict").exits(0).text.contains("warning"));
    assert_eq!(rounded("least"), [1.0, 6.0, 1.0, 6.0]);
    assert_eq!(rounded("of_all"), [1.0; 4]);
    folder.study("run --engine cpu64 -P label=c,d").exits(0);
    assert_eq!(rounded("least"), [2.0, 12.0]);
    // Values that all go together leave nothing else to compare with.
    folder.write("studies/c.csv", "label,g,duration\na,1,1\nb,2,3\n");
    folder.study("run --engine cpu64").exits(1).says("no two cases differ only in `g`");
}

#[test]
fn the_index_shows_the_error_that_uses_most_of_its_tolerance() {
    let scene = format!("{FLIGHT}\nrotate = [0, 'tilt', 0]");
    let search =
        "[measure]\nw = 'ball.qy'\n[find]\nparam = 'tilt'\nbetween = [0, 1]\nuntil = 'w > 0.25'";
    let study = |last: &str| {
        let found = "value = 'tilt'\nexpect = '2 * asin(0.25) + 2e-4'\nabs = 1e-3";
        let inverse = "value = 'acos(w)'\nexpect = 'acos(0.25)'\nabs = 1";
        let checks = [("check", found), ("check", inverse), ("check", last)];
        cells(&[&[("scene", &*scene), ("run r", search)][..], &checks].concat())
    };
    for (bound, shown) in [("25", ">0.2 mrad<"), ("0.3", ">0.25<")] {
        let folder = Folder::with_study(&study(&format!("value = 'w'\nbelow = {bound}")));
        folder.study("run --engine cpu64").exits(0);
        assert!(folder.read("reports/index.html").contains(shown), "{shown}");
        let checks = &folder.summary()["studies"][0]["checks"];
        assert_eq!([0, 1, 2].map(|check| &checks[check]["unit"]), ["rad", "rad", ""]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_status_2() {
    let folder = Folder::with_study(&falling());
    for arguments in
        [&["run", "--engine", "cpu"][..], &["list"], &["--help"], &["completions", "zsh"]]
    {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let ran = Ran::from(folder.command(arguments).stdout(full).output().unwrap());
        ran.exits(2).says("cannot write to standard output");
    }
}

#[test]
fn a_skipped_test_says_so_although_the_harness_hides_its_output() {
    let mut suite = std::process::Command::new(std::env::current_exe().unwrap());
    suite.arg("slurm::an_option_that_sbatch_refuses").env_remove("STICTION_TEST_SLURM");
    let ran = Ran::from(suite.env_remove("RUST_TEST_NOCAPTURE").output().unwrap());
    ran.exits(0).says("SKIPPED running::slurm::an_option_that_sbatch_refuses");
}
