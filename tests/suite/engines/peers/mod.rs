//! The real adapters. Each test is skipped for an engine that is missing, unless `REQUIRE_ENGINES`
//! is set, as .ci/engines.sh does.

mod bullet;
mod drake;
mod mujoco;
mod newton;
mod physx;
mod pyarrow;
mod rapier;

use std::ops::Range;
use std::process::Command;

use crate::common::{Folder, Ran, assert_near, repository};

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

/// Every check of a library study that the engine can run passes.
fn passes(folder: &Folder, engine: &str, study: &str, checks: usize) {
    folder.study(&format!("run {study} --engine {engine}")).exits(0);
    let summary = folder.summary();
    let all = summary["studies"][0]["checks"].as_array().unwrap();
    assert_eq!(all.iter().filter(|check| check["verdict"] == "pass").count(), checks);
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
fn every_option_is_explained_and_every_preset_is_in_force() {
    let presets: serde_json::Value =
        serde_json::from_str(include_str!("../../../../src/engine/external/presets.json")).unwrap();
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

#[test]
fn an_engine_and_its_preset_share_a_front_in_the_comparison_at_equal_cost() {
    let Some(folder) = folder_for("rapier") else { return };
    folder.write("studies/s.md", std::fs::read(repository("examples/equal-cost.md")).unwrap());
    let engines = "--engine cpu64,rapier,rapier-accurate -P dt=1/240 -P duration=2";
    let ran = folder.study(&format!("run {engines} -P rapier.solver_iterations=4"));
    assert!(ran.status < 2, "{}", ran.text);
    // Each task's answer is right, since our solver comes near it.
    for (task, bound) in [
        ("slope", 1e-7),
        ("stack", 1e-7),
        ("stop", 1e-4),
        ("puck", 0.02),
        ("roll", 1e-6),
        ("swing", 3e-4),
    ] {
        assert!(folder.table("s", task).numbers("error")[0] < bound, "{task}");
    }
    folder.study(&format!("figure s stack -o f.svg {engines} -P run=stack")).exits(0);
    let figure = folder.read("f.svg");
    assert!(figure.contains(">rapier<") && !figure.contains("rapier-accurate"));
}
