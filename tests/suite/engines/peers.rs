//! The real adapters. Each test is skipped for an engine that is missing, unless `REQUIRE_ENGINES`
//! is set, as .ci/engines.sh does.

use std::ops::Range;
use std::process::Command;

use crate::common::{Folder, Ran, assert_near, cells, repository};
use crate::measured;

const SLOPE: &str = r#"# Creep
```toml params
theta = "atan(0.49)"
```
```toml scene
[body.ramp]
box = [0.8, 0.3, 0.05]
fixed = true
pos = [0, 0, 0.3]
rotate = [0, "-theta", 0]
[body.box]
box = [0.12, 0.08, 0.06]
frame = "ramp"
pos = [0, 0, 0.11]
```
```toml run hold
duration = 10
[measure]
moved = "box.displacement"
sinking = "box.dx * sin(theta) - box.dz * cos(theta)"
x_after_a_second = { value = "box.x", at = 1 }
```
"#;

/// A folder with the slope, if the engine is on this machine.
pub fn folder_for(engine: &str) -> Option<Folder> {
    let folder = Folder::with_study(SLOPE);
    let listed = folder.study(&format!("engines {engine}")).text;
    if listed.contains(" ready ") {
        return Some(folder);
    }
    assert!(std::env::var_os("REQUIRE_ENGINES").is_none(), "{listed}");
    crate::skip::skipped(listed);
    None
}

/// Seeded scenes against closed forms, of which no more are unsupported than the engine makes so.
fn conforms(folder: &Folder, engine: &str, seeds: u64, unsupported: usize) {
    for seed in 0..seeds {
        let ran = folder.study(&format!("conform {engine} --seed {seed}"));
        ran.exits(0).says(&format!(" 0 failed, {unsupported} unsupported"));
    }
}

/// How far the box moves in all, by creeping and by sinking, under the two presets.
fn moves(folder: &Folder, engine: &str, expected: [Range<f64>; 2]) {
    folder.study(&format!("run --engine {engine},{engine}-accurate")).exits(0);
    let moved = folder.table("s", "hold").numbers("moved");
    for (found, expected) in moved.into_iter().zip(expected) {
        assert!(expected.contains(&found), "{found} is not in {expected:?}");
    }
}

/// Runs Python on the native model that the report links, and compares the box's x after a second.
fn reproduces(folder: &Folder, model: &str, program: &str) {
    assert!(folder.read("reports/s/index.html").contains(model));
    let python = std::env::var("STUDY_PYTHON").unwrap_or("python3".into());
    let path = folder.path(&format!("reports/s/{model}"));
    let ran = Command::new(python).args(["-c", program]).arg(path).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    let x = String::from_utf8(ran.stdout).unwrap().lines().last().unwrap().parse().unwrap();
    assert_near(x, folder.table("s", "hold").numbers("x_after_a_second")[0], 1e-8);
}

/// Library studies give a verdict on every row: none crashes the adapter, and the easy ones pass.
fn runs_the_library(folder: &Folder, engine: &str, studies: &str) {
    let ran = folder.study(&format!("run {studies} --engine {engine}"));
    assert!(ran.status < 2 && !ran.text.contains("error in"), "{}", ran.text);
    let summary = folder.summary();
    let torque =
        summary["studies"].as_array().unwrap().iter().find(|study| study["name"] == "torque");
    let checks = torque.unwrap()["checks"].as_array().unwrap();
    assert!(checks.iter().filter(|check| check["verdict"] == "pass").count() >= 3, "{}", ran.text);
}

const STUDIES: &str = "patch-friction torque rolling slide-to-roll coulomb-laws kicker";

#[test]
fn mujoco_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("mujoco") else { return };
    conforms(&folder, "mujoco", 3, 5);
    conforms(&folder, "mujoco-accurate", 1, 5);
    moves(&folder, "mujoco", [50e-3..60e-3, 10e-9..50e-9]);
    let program = "import mujoco, sys; m = mujoco.MjModel.from_xml_path(sys.argv[1]); \
                   d = mujoco.MjData(m); mujoco.mj_step(m, d, 240); print(d.qpos[0])";
    reproduces(&folder, "hold-mujoco-0.xml", program);
    runs_the_library(&folder, "mujoco", STUDIES);
}

#[test]
fn mujoco_resetting_itself_fails_the_row() {
    let Some(folder) = folder_for("mujoco") else { return };
    folder.study("run --engine mujoco -P g=9.81,1e12").exits(1).says("MuJoCo warns");
    assert_eq!(folder.table("s", "hold").texts("status"), ["ok", "error"]);
    assert!(!folder.path("MUJOCO_LOG.TXT").exists());
}

#[test]
fn options_in_engines_toml_reach_mujoco_and_wrong_ones_get_their_line() {
    let Some(folder) = folder_for("mujoco") else { return };
    let table = "[engine.tight]\nadapter = 'mujoco'\noptions = { cone = 'elliptic' }";
    folder.write("engines.toml", table);
    folder.study("run --engine tight").exits(0);
    assert_near(folder.table("s", "hold").numbers("moved")[0], 14e-3, 1e-3);
    folder.write("engines.toml", table.replace("elliptic", "oval"));
    folder.study("run --engine tight").exits(2).says("engines.toml:3").says("\"elliptic\"");
}

#[test]
fn bullet_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("bullet") else { return };
    conforms(&folder, "bullet", 3, 8);
    conforms(&folder, "bullet-accurate", 1, 8);
    moves(&folder, "bullet", [0.8e-3..2e-3, 0.9e-7..1.1e-7]);
    let program = "import sys; exec(open(sys.argv[1]).read()); print(p.getBasePositionAndOrientation(1)[0][0])";
    reproduces(&folder, "hold-bullet-0.py", program);
    runs_the_library(&folder, "bullet", STUDIES);
    assert!(folder.table("kicker", "shots").texts("status").iter().all(|status| *status == "ok"));
}

#[test]
fn pairs_that_bullets_product_cannot_give_are_unsupported() {
    let Some(folder) = folder_for("bullet") else { return };
    let third = "[body.ball]\nsphere = 0.1\npos = [0, 0, 2]\n[[pair]]\nbodies = ['ball', 'box']\nfriction = 0\n[body.box]";
    folder.write("studies/s.md", SLOPE.replace("[body.box]", third));
    folder.study("run --engine bullet").exits(0);
    assert_eq!(folder.table("s", "hold").texts("status"), ["unsupported"]);
}

#[test]
fn rapier_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("rapier") else { return };
    conforms(&folder, "rapier", 3, 11);
    conforms(&folder, "rapier-accurate", 1, 11);
    moves(&folder, "rapier", [75e-6..100e-6, 2e-6..9e-6]);
    assert!(folder.read("reports/s/hold-rapier-0.rs").contains("cuboid(0.12, 0.08, 0.06)"));
    runs_the_library(&folder, "rapier", STUDIES);
}

#[test]
fn stacks_that_share_a_rapier_world_stand_as_they_do_alone() {
    let Some(folder) = folder_for("rapier") else { return };
    folder.study("bench --engine rapier --scene stack --worlds 64 --rounds 1").exits(0);
    let bench: serde_json::Value =
        serde_json::from_str(&folder.read("reports/bench.json")).unwrap();
    let [alone, packed] = [0, 1].map(|row| &bench["groups"][0]["measurements"][row]);
    assert_eq!(packed["worlds_timed"], 64);
    // Rapier solves contacts in another order there, so the two sag alike but not equally.
    assert_near(packed["error"].as_f64().unwrap() / alone["error"].as_f64().unwrap(), 1.0, 0.25);
}

#[test]
fn steel_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("steel") else { return };
    conforms(&folder, "steel", 1, 15);
    moves(&folder, "steel", [0.4e-6..0.55e-6, 2e-6..4e-6]);
    let program =
        "import sys; exec(open(sys.argv[1]).read()); print(float(now.body_q.numpy()[0][0]))";
    reproduces(&folder, "hold-steel-0.py", program);
    runs_the_library(&folder, "steel", "torque sideways-launch");
}

/// Every check of a library study that the engine can run passes.
fn passes(folder: &Folder, engine: &str, study: &str, checks: usize) {
    folder.study(&format!("run {study} --engine {engine}")).exits(0);
    let summary = folder.summary();
    let all = summary["studies"][0]["checks"].as_array().unwrap();
    assert_eq!(all.iter().filter(|check| check["verdict"] == "pass").count(), checks);
}

#[test]
fn mujoco_accurate_keeps_angular_momentum() {
    let Some(folder) = folder_for("mujoco") else { return };
    passes(&folder, "mujoco-accurate", "angular-momentum", 5);
}

#[test]
fn bullet_accurate_rolls_on_at_the_right_speed() {
    let Some(folder) = folder_for("bullet") else { return };
    passes(&folder, "bullet-accurate", "slide-to-roll", 6);
}

#[test]
fn the_grasp_sets_no_trap_for_soft_contacts() {
    let Some(folder) = folder_for("mujoco") else { return };
    folder.study("run grasp --engine mujoco-accurate -P a=0 -P m=2 -P mu=0.5");
    let least = folder.table("grasp", "least");
    assert_near(least.numbers("N")[0] / least.numbers("needed")[0], 1.0, 0.01);
}

/// Runs the folder's study under an engines.toml that gives the engine these options.
fn run_with(folder: &Folder, adapter: &str, options: &str, arguments: &[&str]) -> Ran {
    let table = format!("[engine.own]\nadapter = '{adapter}'\noptions = {{ {options} }}");
    folder.write("engines.toml", table);
    let arguments = [&["run", "--engine", "own"], arguments].concat();
    Ran::from(folder.command(&arguments).output().unwrap())
}

/// How far the box sinks into the slope with these options.
fn sinking(folder: &Folder, adapter: &str, options: &str) -> f64 {
    run_with(folder, adapter, options, &[]).exits(0);
    folder.table("s", "hold").numbers("sinking")[0]
}

#[test]
fn solref_solimp_and_condim_reach_mujoco() {
    let Some(folder) = folder_for("mujoco") else { return };
    // An elliptic cone keeps friction out of the depth.
    let depth = |options| sinking(&folder, "mujoco", &format!("cone = 'elliptic', {options}"));
    let by_parts = depth("timeconst = 0.01, dampratio = 2, dmin = 0.99, dmax = 0.99");
    assert_eq!(depth("solref = '0.01 2', solimp = '0.99 0.99'"), by_parts);
    assert!(by_parts < 0.2 * depth("solref = '0.02 1'"));

    let options = "solref = '0.03 2', solimp = '0.8 0.9 0.002', condim = 4";
    run_with(&folder, "mujoco", options, &["-P", "mujoco.timeconst=0.01"]).exits(0);
    let model = folder.read("reports/s/hold-own-0.xml");
    for attribute in [r#"solref="0.01 2""#, r#"solimp="0.8 0.9 0.002 0.5 2""#, r#"condim="4""#] {
        assert!(model.contains(attribute), "{model}");
    }
}

#[test]
fn a_negative_solref_bounces_a_ball_in_mujoco() {
    let Some(folder) = folder_for("mujoco") else { return };
    let scene = "gravity = [0, 0, 0]\nfriction = 0\n[body.floor]\nplane = [0, 0, 1]\n\
                 [body.ball]\nsphere = 0.1\npos = [0, 0, 0.11]\nvelocity = [0, 0, -1]";
    let run = "dt = 1e-4\nduration = 0.2\n[measure]\nv = 'ball.vz'";
    folder.write("studies/s.md", cells(&[("scene", scene), ("run drop", run)]));
    run_with(&folder, "mujoco", "", &["-P", "mujoco.solref=-10000 -20"]).exits(0);
    // A damped spring gives back exp(−π ζ / √(1 − ζ²)) of the speed. Here ζ = 20 / (2 √10000).
    assert_near(folder.table("s", "drop").numbers("v")[0], 0.73, 0.03);
}

#[test]
fn options_that_mujoco_would_misread_are_refused() {
    let Some(folder) = folder_for("mujoco") else { return };
    let run = |options| run_with(&folder, "mujoco", options, &[]);
    run("solref = '0.01'").exits(2).says("2 numbers");
    run("solimp = 'hard'").exits(2).says("2 to 5 numbers");
    run("condim = 5").exits(2).says("one of 0, 1, 3, 4, 6");
    run("solref = '0.01 1', timeconst = 0.03").exits(2).says("set the same thing");
    folder.write("engines.toml", "");
    let both = ["run", "--engine", "mujoco", "-P", "mujoco.solref=1 1", "-P", "mujoco.timeconst=1"];
    let ran = crate::common::Ran::from(folder.command(&both).output().unwrap());
    ran.exits(2).says("set the same thing");
    run("solref = '-1000 1'").exits(1).says("must have one sign");
    run("condim = 1").exits(0);
    assert_eq!(folder.table("s", "hold").texts("status"), ["unsupported"]);
}

#[test]
fn an_older_mujoco_is_offered_only_what_it_has() {
    let Some(folder) = folder_for("mujoco") else { return };
    let Some(path) = std::env::var_os("OLD_MUJOCO") else {
        assert!(std::env::var_os("REQUIRE_ENGINES").is_none(), "OLD_MUJOCO is not set");
        return crate::skip::skipped("OLD_MUJOCO names no folder with MuJoCo 3.2.7");
    };
    let old = |arguments: &str| {
        let arguments: Vec<&str> = arguments.split(' ').collect();
        Ran::from(folder.command(&arguments).env("PYTHONPATH", &path).output().unwrap())
    };
    let listed = old("engines mujoco").says("MuJoCo 3.2.7").says("mujoco.solref").text;
    for recent in ["diagexact", "primalnoslip", "speculative", "discrete"] {
        folder.study("engines mujoco").says(recent);
        assert!(!listed.contains(recent), "{listed}");
    }
    old("run --engine mujoco -P mujoco.diagexact=true").exits(2).says("unknown option");
    old("run --engine mujoco -P mujoco.integrator=discrete").exits(2).says("must be one of");
    old("run --engine mujoco-accurate").exits(0);
    assert_eq!(folder.table("s", "hold").texts("status"), ["ok"]);
}

#[test]
fn bullets_own_names_reach_it() {
    let Some(folder) = folder_for("bullet") else { return };
    let converged = "solverResidualThreshold = 0";
    assert_near(sinking(&folder, "bullet", converged), 1e-5, 1e-7);
    assert_near(sinking(&folder, "bullet", &format!("{converged}, contactSlop = 0")), 0.0, 1e-7);
    run_with(&folder, "bullet", "iterations = 9", &["-P", "bullet.numSolverIterations=7"]).exits(0);
    assert!(folder.read("reports/s/hold-own-0.py").contains("numSolverIterations=7,"));
}

#[test]
fn bullets_contact_forces_do_not_shrink_with_substeps() {
    let Some(folder) = folder_for("bullet") else { return };
    let carried = "[measure]\ncarried = 'box.normal_force / (box.mass * g * cos(theta))'";
    folder.write("studies/s.md", SLOPE.replace("[measure]", carried));
    run_with(&folder, "bullet", "numSubSteps = 4, solverResidualThreshold = 0", &[]).exits(0);
    assert_near(folder.table("s", "hold").numbers("carried")[0], 1.0, 1e-3);
}

#[test]
fn rapiers_own_names_reach_it() {
    let Some(folder) = folder_for("rapier") else { return };
    let stiff = sinking(&folder, "rapier", "'static_contact_softness.natural_frequency' = 120");
    assert_eq!(sinking(&folder, "rapier", "static_contact_frequency = 120"), stiff);
    // A spring of twice the frequency gives a quarter as far.
    assert_near(stiff / sinking(&folder, "rapier", ""), 0.25, 0.02);
}

#[test]
fn every_option_is_explained_and_every_preset_is_in_force() {
    let presets: serde_json::Value =
        serde_json::from_str(include_str!("../../../src/engine/external/presets.json")).unwrap();
    for (engine, found) in presets.as_object().unwrap() {
        let Some(folder) = folder_for(engine) else { continue };
        let listed = folder.study(&format!("engines {engine}-accurate")).text;
        let options: Vec<&str> = listed.split(&format!("\n    {engine}.")).skip(1).collect();
        assert!(options.len() >= 7, "{listed}");
        for option in options {
            let help = option.lines().nth(1).unwrap_or_default().trim();
            assert!(!help.is_empty() && !help.starts_with("Takes"), "{option}");
        }
        for (name, value) in found["options"].as_object().unwrap() {
            let value = value.as_f64().map_or(value.to_string(), |number| number.to_string());
            let line = format!("{engine}.{name} = {}", value.trim_matches('"'));
            assert!(listed.contains(&line), "no {line} in {listed}");
        }
    }
}

#[test]
fn a_note_says_whether_the_engine_or_the_adapter_lacks_a_feature() {
    let Some(folder) = folder_for("mujoco") else { return };
    for (key, blames_adapter) in [("restitution = 0.5", true), ("kinetic_friction = 0.1", false)] {
        folder.write("studies/s.md", SLOPE.replace("[body.ramp]", &format!("{key}\n[body.ramp]")));
        folder.study("run --engine mujoco").exits(0);
        let table = folder.table("s", "hold");
        assert_eq!(table.texts("status"), ["unsupported"]);
        assert_eq!(table.texts("note")[0].contains("our adapter"), blames_adapter);
    }
}

#[test]
fn a_released_engine_is_cached_and_one_from_the_users_own_folder_is_not() {
    let Some(folder) = folder_for("bullet") else { return };
    folder.study("run --engine bullet").exits(0);
    folder.study("run --engine bullet").exits(0).says("all cached");
    // The same engine under the same version number, but not where pip put it.
    let python = std::env::var_os("STUDY_PYTHON").unwrap_or("python3".into());
    let copy = "import pybullet, shutil; shutil.copy(pybullet.__file__, 'build')";
    folder.write("build/notes", "");
    let mut python = std::process::Command::new(python);
    assert!(
        python.args(["-c", copy]).current_dir(folder.path("")).output().unwrap().status.success()
    );
    let mut own = folder.command(&["run", "--engine", "bullet"]);
    let ran =
        crate::common::Ran::from(own.env("PYTHONPATH", folder.path("build")).output().unwrap());
    assert!(!ran.exits(0).text.contains("cached"));
}

pub fn python(folder: &Folder, arguments: &[&str]) -> std::io::Result<Ran> {
    let mut python = Command::new(std::env::var_os("STUDY_PYTHON").unwrap_or("python3".into()));
    python.args(arguments).current_dir(folder.path("")).output().map(Ran::from)
}

/// A folder with the slope, if Python has numpy and pyarrow.
fn folder_with_pyarrow() -> Option<Folder> {
    let folder = Folder::with_study(SLOPE);
    if python(&folder, &["-c", "import numpy, pyarrow"]).is_ok_and(|ran| ran.status == 0) {
        return Some(folder);
    }
    assert!(std::env::var_os("REQUIRE_ENGINES").is_none(), "pyarrow is missing");
    crate::skip::skipped("pyarrow is missing");
    None
}

#[test]
fn the_cube_toss_example_cuts_a_flight_as_its_protocol_says() {
    let Some(folder) = folder_with_pyarrow() else { return };
    for file in ["cube-toss.md", "cube_toss.py"] {
        folder.write(file, std::fs::read(repository("examples").join(file)).unwrap());
    }
    folder.study("run cube-toss.md --engine cpu").exits(2).says("DAIRLab/dair_pll");
    // A cube that lies on its side spins at 3 rad/s about its own z, which is the world's −y.
    let flights = "import math, struct, zipfile\n\
        for toss in (0, 1):\n  \
          rows = [(c, c, -s, s, t, 0, 0.2 - 9.81 * t * t / 2, *[0] * 6) for t in [n / 148 for n in range(24)] \
                  for c, s in [(math.cos(1.5 * t) / 2**0.5, math.sin(1.5 * t) / 2**0.5)]]\n  \
          zipfile.ZipFile(f'{toss}.pt', 'w').writestr('archive/data/0', b''.join(struct.pack('<13d', *r) for r in rows))";
    python(&folder, &["-c", flights]).unwrap().exits(0);
    python(&folder, &["cube_toss.py", "."]).unwrap().exits(0).says("2 tosses");
    folder.study("run cube-toss.md --engine cpu64 -P run=rigid -P mu=0.2 -P bounce=0").exits(0);
    // Row 23 is the first below √3 half-widths, so rows 20 to 23 are kept, and all are in free flight.
    let table = folder.table("cube-toss", "rigid");
    assert_near(table.numbers("duration")[1], 3.0 / 148.0, 1e-12);
    assert_near(table.numbers("position")[1], 0.0, 1e-9);
    assert_near(table.numbers("rotation")[1], 0.0, 1e-9);
    folder.write("2.pt", "no archive");
    python(&folder, &["cube_toss.py", "."]).unwrap().exits(1).says("cannot read 2.pt");
}

#[test]
fn pyarrow_filters_and_sorts_a_table_and_sees_its_units() {
    let Some(folder) = folder_with_pyarrow() else { return };
    folder.study("run --engine cpu,cpu64 -P duration=1").exits(0);
    let script = "import pyarrow.compute as pc, pyarrow.parquet as pq\n\
                  table = pq.read_table('reports/s/hold.parquet').filter(pc.field('status') == 'ok')\n\
                  print(table.sort_by([('engine', 'descending')])['engine'].to_pylist(), \
                  table.schema.field('moved').metadata)";
    python(&folder, &["-c", script]).unwrap().exits(0).says("['cpu64', 'cpu'] {b'unit': b'm'}");
}

#[test]
fn mujoco_gives_back_a_known_coefficient_and_one_of_its_own_options() {
    let Some(folder) = folder_for("mujoco") else { return };
    folder.write("studies/lab.csv", measured::fit::noisy(3, 1));
    folder.write("studies/s.md", measured::slide_study(measured::fit::WITH_SPEEDS));
    folder.study("run --engine mujoco-accurate").exits(0);
    let table = folder.table("s", "r");
    assert_near(table.numbers("mu")[0], measured::MU, 3.0 * table.numbers("mu_sd")[0]);
    assert!(table.numbers("mu_sd")[0] < 0.01 * measured::MU);

    // A ball's fall into a soft floor is traced, and the softness is found again from the trace.
    let scene = (
        "scene",
        "[body.floor]\nplane = [0, 0, 1]\n[body.ball]\nsphere = 0.1\npos = [0, 0, 0.099]\nvelocity = [0, 0, -1]",
    );
    folder.write(
        "studies/s.md",
        cells(&[scene, ("run r", "duration = 0.3\nmujoco.timeconst = 0.035\ntrace = 'ball.z'")]),
    );
    folder.study("run --engine mujoco --out traced").exits(0);
    let data = ("data lab", "file = '../traced/s/r.trace.parquet'\ntime = 't'");
    let fit = "duration = 0.3\n[fit]\nparams = { mujoco.timeconst = [0.01, 0.1] }\nresidual = 'ball.z - lab.ball_z'";
    folder.write("studies/s.md", cells(&[data, scene, ("run r", fit)]));
    folder.study("run --engine cpu64,mujoco").exits(0);
    let found = folder.table("s", "r").numbers("mujoco.timeconst");
    assert!(found[0].is_nan());
    assert_near(found[1], 0.035, 1e-6);
}
