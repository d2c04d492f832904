//! What `lab.x` means in each place. How files are read is tested in src/data.

use stiction::results::Status;

use super::{lab, note, refused, run};
use crate::common::{FLIGHT, Folder, assert_near, cells, column};

const LAB: (&str, &str) = ("data lab", "file = 'lab.csv'");
const TRIALS: (&str, &str) = ("data lab", "file = 'lab.csv'\ntrial = 'run'\ntime = 't'");

fn measured(data: &str, run_cell: &str) -> Folder {
    lab(&cells(&[LAB, ("scene", FLIGHT), ("run r", run_cell)]), data)
}

#[test]
fn a_reduction_is_taken_over_the_samples_of_the_data_and_counts_its_gaps() {
    // The ball is at 2 t, and the data lie 1, 2 and 6 mm behind it, between the steps.
    let data = "time (ms),x (mm)\n5000,-1\n5101,200\n5130,\n5777,1548\n7000,0\n";
    let of = |how| format!("{how} = {{ value = 'ball.x - lab.x', reduce = '{how}' }}\n");
    let measures = ["mean", "rms", "std", "min", "max", "slope", "integral"].map(of).concat();
    let corner = "corner = { value = 'abs(ball.x - lab.x - 0.002)', reduce = 'min' }";
    let late = "late = { value = 'ball.x - lab.x', reduce = 'mean', over = [0.101, 0.8] }";
    let outcome = run(&measured(data, &format!("[measure]\n{measures}{corner}\n{late}")), &[]);
    let mean_time = (0.101 + 0.777) / 3.0;
    let spread = [0.0, 0.101, 0.777].map(|time: f64| time - mean_time);
    let slope =
        (spread[0] + 2.0 * spread[1] + 6.0 * spread[2]) / spread.iter().map(|t| t * t).sum::<f64>();
    for (name, millimetres) in [
        ("mean", 3.0),
        ("rms", (41.0_f64 / 3.0).sqrt()),
        ("std", (14.0_f64 / 3.0).sqrt()),
        ("min", 1.0),
        ("max", 6.0),
        ("slope", slope),
        ("integral", 0.101 * 1.5 + 0.676 * 4.0),
        ("corner", 0.0),
        ("late", 4.0),
    ] {
        assert_near(column(&outcome, name)[0], millimetres / 1000.0, 1e-12);
    }
    let note = note(&outcome, 0);
    assert!(note.contains("`rms` leaves out 1 empty sample"), "{note}");
    assert!(note.contains("`rms` leaves out 1 sample after the end of the run"), "{note}");
    assert!(!note.contains("`late` leaves out 1 sample after"), "{note}");
}

#[test]
fn a_measure_reads_the_line_between_samples_and_nothing_beyond_their_end() {
    let measures = "[measure]\nmid = { value = 'lab.x', at = 0.25 }\nlast = { value = 'lab.x', at = 'lab.duration' }\n\
        met = { value = 't', when = 'ball.x > lab.x' }\nend = 'lab.x'";
    let outcome = run(&measured("t,x\n0,1\n0.1,\n0.5,1.5\n0.9,1.1\n", measures), &[]);
    assert_near(column(&outcome, "mid")[0], 1.25, 1e-12);
    assert_near(column(&outcome, "last")[0], 1.1, 1e-12);
    // 2 t = 1.5 − (t − 0.5).
    assert_near(column(&outcome, "met")[0], 2.0 / 3.0, 1e-12);
    assert!(column(&outcome, "end")[0].is_nan());
    assert!(note(&outcome, 0).contains("`lab.x` has no value at the time of `end`"));
}

#[test]
fn a_scene_starts_from_the_first_sample_and_loads_and_fixed_bodies_follow_the_data() {
    let scene = "gravity = [0, 0, 0]\n\
        [body.free]\nsphere = 0.1\npos = ['lab.v', 0, 0]\nvelocity = ['lab.v', 0, 0]\n\
        [body.cart]\nsphere = 0.1\nfixed = true\npos = [0, 1, 0]\nvelocity = ['lab.v', 0, 0]\n\
        [body.pushed]\nsphere = 0.1\nmass = 2\npos = [0, 2, 0]\n[[load]]\nbody = 'pushed'\nforce = ['lab.v', 0, 0]\n\
        [body.twin]\nsphere = 0.1\nmass = 2\npos = [0, 3, 0]\n[[load]]\nbody = 'twin'\nforce = ['if(first == 1, 1 + 2 * t, 4 - 8 * t)', 0, 0]";
    let run_cell = "cases = 'lab'\nduration = 'lab.duration'\n[measure]\nfree = 'free.x'\ncart = 'cart.x'\nv = 'pushed.vx - twin.vx'";
    let study =
        cells(&[("params", "first = 'lab.v'"), TRIALS, ("scene", scene), ("run r", run_cell)]);
    let folder = lab(&study, "run,t,v\nslow,3,1\nslow,4,3\nfast,0,4\nfast,0.5,0\n");
    let outcome = run(&folder, &[]);
    let trials = outcome.table("r").unwrap().column("trial").unwrap();
    assert_eq!([0, 1].map(|row| trials.text(row).unwrap().to_string()), ["slow", "fast"]);
    assert_eq!(column(&outcome, "first"), [1.0, 4.0]);
    // The areas under v are 2 and 1, and the twin is pushed by the same lines as formulas.
    for (name, expected) in [("free", [2.0, 6.0]), ("cart", [2.0, 1.0]), ("v", [0.0; 2])] {
        column(&outcome, name)
            .into_iter()
            .zip(expected)
            .for_each(|(found, own)| assert_near(found, own, 1e-9));
    }
    assert!(outcome.table("r").unwrap().columns().all(|column| !column.name().starts_with("lab.")));
    assert_eq!(column(&run(&folder, &["trial=fast"]), "first"), [4.0]);
    folder.study("run --engine cpu64 -P trial=quick").exits(2).says("there is no trial `quick`");
}

#[test]
fn a_second_file_and_a_file_of_cases_are_matched_by_their_trials() {
    let sensor = ("data sensor", "file = 'force-*.csv'\nrate = 10");
    let run_cell =
        "cases = 'cases.csv'\n[measure]\nsum = { value = 'lab.x + sensor.f + m', reduce = 'max' }";
    let folder = lab(
        &cells(&[TRIALS, sensor, ("scene", FLIGHT), ("run r", run_cell)]),
        "run,t,x\n2,0,1\n2,0.05,2\n10,0,3\n7,0,0\n",
    );
    folder.write("studies/force-10.csv", "f (kN)\n1\n2\n");
    folder.write("studies/force-2.csv", "f (N)\n10\n30\n");
    folder.write("studies/cases.csv", "trial,m\n10,0.5\n2,0.25\n7,1\n");
    let outcome = run(&folder, &[]);
    assert_eq!(column(&outcome, "sum")[..2], [1003.5, 22.25]);
    assert_eq!(outcome.table("r").unwrap().status(2), Status::Error);
    assert!(note(&outcome, 2).contains("`trial` is 7, which `sensor` lacks"));
}

#[test]
fn an_orientation_is_compared_whatever_the_sign_of_its_quaternion() {
    let sample = |n: i32| {
        let (time, sign) = (f64::from(n) * 0.037, if n % 2 == 0 { 1.0 } else { -1.0 });
        let half = (20.0 * time + 0.1) / 2.0;
        format!("{time},{},{}\n", sign * half.cos(), sign * half.sin())
    };
    let data = "t,qw,qz\n".to_string() + &String::from_iter((0..27).map(sample));
    let off = "angle(ball.qw, ball.qx, ball.qy, ball.qz, lab.qw, 0, 0, lab.qz)";
    let run_cell = format!("[measure]\nworst = {{ value = 'abs({off} - 0.1)', reduce = 'max' }}");
    let study = cells(&[
        LAB,
        ("scene", "[body.ball]\nsphere = 1\nspin = [0, 0, 20]"),
        ("run r", &run_cell),
    ]);
    // A chord between two steps of a = 1/12 rad leaves the arc by under a³ / 200.
    assert!(column(&run(&lab(&study, &data), &[]), "worst")[0] < 3e-6);
}

#[test]
fn the_cache_notices_a_changed_sample() {
    let folder = measured(
        "t,x\n0,0\n0.5,1\n1,2\n",
        "[measure]\nmiss = { value = 'ball.x - lab.x', reduce = 'min' }",
    );
    folder.study("run --engine cpu64").exits(0);
    folder.study("run --engine cpu64").exits(0).says("all cached");
    folder.write("studies/lab.csv", "t,x\n0,0\n0.5,4\n1,2\n");
    folder.study("run --engine cpu64").exits(0);
    assert_near(folder.table("s", "r").numbers("miss")[0], -3.0, 1e-12);
}

#[test]
fn a_million_samples_are_all_reduced() {
    let line =
        |n: u32| format!("{},{}\n", f64::from(n) / 1e6, f64::from(n) / 5e5 + f64::from(n % 2));
    let data = "t,x\n".to_string() + &String::from_iter((0..1_000_000).map(line));
    let outcome = run(
        &measured(&data, "[measure]\nhalf = { value = 'lab.x - ball.x', reduce = 'mean' }"),
        &[],
    );
    assert_near(column(&outcome, "half")[0], 0.5, 1e-9);
}

#[test]
fn a_series_that_cannot_be_read_gets_its_line_and_what_to_write() {
    let data = "run,t,x,surface\n1,0,0,ice\n1,1,1,ice\n2,0,0,wood\n";
    for (run_cell, check, words) in [
        ("cases = 'lab'\n[measure]\na = 'lab.xx'", "a", "unknown column of `lab` `xx`"),
        ("[measure]\na = 'lab.x'", "a", "give the run `cases = \"lab\"`"),
        ("cases = 'lba'", "g", "did you mean `lab`?"),
        ("cases = 'lab'", "lab.x", "`lab.x` is not a column of the table"),
        ("cases = 'lab'\nlab.x = 1", "g", "cannot be set"),
        ("cases = 'lab'\n[measure]\na = 'lab.surface + 1'", "a", "is text, not a number"),
        ("cases = 'lab'\n[measure]\na = 'lba.x'", "a", "did you mean `lab`?"),
    ] {
        let check = format!("value = '{check}'\nbelow = 99");
        let error = refused(&lab(
            &cells(&[TRIALS, ("scene", FLIGHT), ("run r", run_cell), ("check", &check)]),
            data,
        ));
        assert!(error.contains(words) && error.contains("s.md:"), "{error}");
    }
    let check =
        ("check", "value = 'lab.duration'\nwhere = \"lab.surface == 'ice'\"\nexpect = 1\nabs = 0");
    let folder = lab(&cells(&[TRIALS, ("scene", FLIGHT), ("run r", "cases = 'lab'"), check]), data);
    folder.study("run --engine cpu64 --strict").exits(0);
    let one = "trial = 2\n[measure]\nlength = 'lab.duration'";
    let folder = lab(&cells(&[TRIALS, ("scene", FLIGHT), ("run r", one)]), data);
    assert_eq!(column(&run(&folder, &[]), "length"), [0.0]);
    let namesake =
        lab(&cells(&[("data ball", LAB.1), ("scene", FLIGHT), ("run r", "")]), "t,x\n0,0\n");
    assert!(refused(&namesake).contains("has a `ball` too"));
}

#[test]
fn a_report_draws_data_as_dots_and_a_recording_as_a_ghost_and_keeps_its_credit_text() {
    let data = ("data lab", "file = 'lab.csv'\ncredit = '<b>Our</b> lab'");
    let plot = ("plot", "x = 't'\ny = ['ball.x', 'lab.x']");
    let replay = (
        "replay",
        "ghost = { body = 'ball', pos = ['lab.x', 1, 'ball.z'], quat = ['lab.w', 0, 0, 0] }",
    );
    let study = cells(&[data, ("scene", FLIGHT), ("run r", ""), plot, replay]);
    let folder = lab(&study, "t,x (m),w\n0,0.125,1\n0.5,1.125,-1\n1,1.625,1\n");
    folder.study("run --engine cpu64").exits(0);
    let page = folder.read("reports/s/index.html");
    assert!(page.contains("lab.x (data)") && page.contains("1.625 m"));
    assert!(page.contains("&lt;b&gt;Our") && page.contains("1 trial of 1 s, 3 samples"));
    let replay: serde_json::Value =
        serde_json::from_str(&folder.read("reports/s/replay-1.json")).unwrap();
    let pose: [f64; 7] =
        serde_json::from_value(replay["variants"][0]["ghost"]["poses"][60].clone()).unwrap();
    let expected = [0.625, 1.0, -9.81 / 32.0, 1.0, 0.0, 0.0, 0.0];
    pose.into_iter().zip(expected).for_each(|(found, own)| assert_near(found, own, 1e-12));
}

#[test]
fn names_and_fences_that_the_first_release_took_keep_their_meaning() {
    let params = ("params", "trace = 1\nfit = 1\ntrace_every = 1\nangle = 2");
    let run_cell = "trace = 'angle * 2'\nfit = 3\ntrace_every = 5\ncases = [{ trial = 1 }, { trial = 2 }]\n\
        [measure]\nsum = 'trace + fit + trace_every + trial'";
    let shown = [("data", "mu = 1"), ("code", "a = 1"), ("ode", "a = 1")];
    let folder = Folder::with_study(&cells(
        &[&[params, ("scene", FLIGHT), ("run r", run_cell)], &shown[..]].concat(),
    ));
    assert_eq!(column(&run(&folder, &["trial=7"]), "sum"), [19.0, 19.0]);
}
