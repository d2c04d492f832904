//! The adapter protocol, through the example adapter and planted faults.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::common::{Folder, assert_near, repository};

/// A box slides for a second, at two gravities. The faulty adapter strikes at the second.
pub const STUDY: &str = r#"# Sliding
```toml scene
friction = 0.2
[body.floor]
plane = [0, 0, 1]
[body.box]
box = [0.1, 0.1, 0.05]
pos = [0, 0, 0.05]
velocity = [3, 0, 0]
```
```toml run slide
[sweep]
g = [10, 5, 7]
[measure]
speed = "box.vx"
```
```toml check
name = "Slows"
value = "speed"
expect = "3 - 0.2 * g"
abs = 1e-3
```
"#;

/// A folder with the study, and an engine named after each fault. `None` without Python.
pub fn folder(faults: &[&str], more_keys: &str) -> Option<Folder> {
    if !Command::new("python3").arg("--version").output().is_ok_and(|ran| ran.status.success()) {
        crate::skip::skipped_outside_ci("python3 is missing");
        return None;
    }
    let folder = Folder::with_study(STUDY);
    for file in ["docs/example_adapter.py", "tests/suite/engines/faulty_adapter.py"] {
        folder.write(file.rsplit('/').next().unwrap(), std::fs::read(repository(file)).unwrap());
    }
    let table = |fault: &&str| {
        format!(
            "[engine.{fault}]\ncommand = ['python3', 'faulty_adapter.py', '{fault}']\n{more_keys}\n"
        )
    };
    folder.write("engines.toml", faults.iter().map(table).collect::<String>());
    Some(folder)
}

pub fn pids(folder: &Folder) -> Vec<String> {
    let text = std::fs::read_to_string(folder.path("pids")).unwrap_or_default();
    text.lines().map(String::from).collect()
}

/// A zombie has ended; it only waits for a parent to collect it.
pub fn is_running(pid: &String) -> bool {
    match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.contains(") Z "),
        Err(_) => {
            Command::new("sh").args(["-c", "kill -0 $0", pid]).output().unwrap().status.success()
        }
    }
}

#[track_caller]
fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn the_example_adapter_conforms() {
    let Some(folder) = folder(&[], "") else { return };
    folder
        .study("conform --seed 7 -- python3 example_adapter.py")
        .exits(0)
        .says("11 passed, 0 failed");
}

#[test]
fn our_own_engines_pass_every_conformance_trial() {
    for engine in ["cpu", "cpu64"] {
        Folder::new().study(&format!("conform {engine}")).exits(0).says(" 0 failed, 0 unsupported");
    }
}

#[test]
fn conformance_names_what_is_wrong() {
    let Some(folder) = folder(&["w-last", "damping", "mean-friction"], "") else { return };
    folder.study("conform w-last").exits(1).says("the orientation is").says("w, x, y, z");
    folder.study("conform damping").exits(1).says("switch off linear damping");
    folder.study("conform mean-friction").exits(1).says("mistranslated: the friction between");
    folder.study("conform -- echo hello").exits(1).says("not a JSON object: hello");
    folder.study(r#"conform -- echo {"protocol":2}"#).exits(1).says("speaks protocol 2");
    folder.study("conform -- ./absent").exits(2).says("cannot start ./absent");
}

#[test]
fn an_adapter_that_breaks_is_told_that_and_nothing_about_physics() {
    let Some(folder) = folder(&[], "") else { return };
    let example = folder.read("example_adapter.py");
    let step = "    samples, wanted = [], set(";
    for (fault, words) in [
        ("print('Loading', flush=True)", "not a JSON object: Loading"),
        ("raise ValueError('no licence')", "ValueError: no licence"),
    ] {
        folder.write("broken.py", example.replace(step, &format!("    {fault}\n{step}")));
        let ran = folder.study("conform -- python3 broken.py").exits(1).says(words);
        let text = ran.says("the adapter broke off").text;
        assert!(!text.contains("quaternions") && !text.contains("switch off"), "{text}");
    }
}

#[test]
fn a_fault_fails_its_own_row_with_the_last_words_and_stops_nothing() {
    let faults = [
        ("crash", "exit status: 3"),
        ("rubbish", "Loading textures"),
        ("refusal", "out of licences"),
        ("nan", "NaN"),
        ("short", "of 3 numbers, and gave 1 of 2"),
    ];
    let names = faults.map(|fault| fault.0);
    let Some(folder) = folder(&names, "") else { return };
    folder.study(&format!("run --engine {},cpu64", names.join(","))).exits(1);
    let table = folder.table("s", "slide");
    let (statuses, notes) = (table.texts("status"), table.texts("note"));
    for (index, (fault, words)) in faults.into_iter().enumerate() {
        assert_eq!(statuses[3 * index..][..3], ["ok", "error", "ok"], "{fault}");
        let note = notes[3 * index + 1];
        assert!(note.contains(words) && note.contains("the solver is on fire"), "{fault}: {note}");
        assert_near(table.numbers("speed")[3 * index + 2], 1.6, 1e-9);
    }
    assert_eq!(statuses[15..], ["ok"; 3]);
    assert!(!pids(&folder).iter().any(is_running));
}

#[test]
fn a_hung_adapter_is_ended_with_all_that_it_started() {
    let Some(folder) = folder(&["hang"], "timeout = 4") else { return };
    folder.study("run --engine hang").exits(1).says("hung").says("the solver is on fire");
    assert_eq!(folder.table("s", "slide").texts("status"), ["ok", "error", "ok"]);
    wait_until("every process ends", || !pids(&folder).iter().any(is_running));
}

#[test]
fn an_adapter_that_always_hangs_is_not_waited_for_at_every_row() {
    let folder = Folder::with_study(STUDY);
    let hello = r#"{"protocol": 1, "version": "1", "features": ["box", "plane"]}"#;
    folder.write("stuck.sh", format!("echo '{hello}'; exec sleep 600"));
    folder.write("engines.toml", "[engine.stuck]\ncommand = ['sh', 'stuck.sh']\ntimeout = 0.7");
    folder.study("run --engine stuck -j 3 -P g=1,2,3,4,5,6,7,8,9").exits(1);
    let table = folder.table("s", "slide");
    assert_eq!(table.texts("status"), ["error"; 9]);
    assert!(table.texts("note").iter().any(|note| note.starts_with("not tried")));
}

#[test]
fn no_adapter_outlives_a_study_that_is_interrupted_or_killed() {
    for signal in ["INT", "KILL"] {
        let Some(folder) = folder(&["hang"], "timeout = 60") else { return };
        // A shell starts its background jobs deaf to Ctrl-C, and they would hand that on to `study`.
        let hearing = "import os, signal, sys\n\
                       signal.signal(signal.SIGINT, signal.SIG_DFL)\n\
                       os.execv(sys.argv[1], sys.argv[1:])";
        let mut command = Command::new("python3");
        command.args(["-c", hearing, env!("CARGO_BIN_EXE_study"), "run", "--no-cache"]);
        command.args(["--engine", "hang", "-j", "1", "-P", "g=5"]).current_dir(folder.path(""));
        let mut study = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until("the adapter hangs", || pids(&folder).len() == 2);
        assert!(pids(&folder).iter().all(is_running));
        let kill = format!("kill -s {signal} {}", study.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(study.wait().unwrap().signal().is_some());
        wait_until("every process ends", || !pids(&folder).iter().any(is_running));
    }
}

#[test]
fn cases_spread_over_j_processes_which_are_reused() {
    // No case of this adapter ends until a second process has started.
    let Some(folder) = folder(&["rendezvous"], "") else { return };
    folder.study("run --engine rendezvous -j 2 -P g=1,2,3,4,6,7,8,9").exits(0);
    assert_eq!(pids(&folder).len(), 2);
}

#[test]
fn an_option_multiplies_only_its_own_engines_rows() {
    let Some(folder) = folder(&["sound"], "") else { return };
    let study =
        STUDY.replace("g = [10, 5, 7]", "sound.substeps = [1, 4]\nanchor_beta = [0.1, 0.2, 0.3]");
    folder.write("studies/s.md", study.replace("[measure]", "[measure]\nx = 'box.x'"));
    folder.study("run --engine sound,cpu64").exits(0);
    let table = folder.table("s", "slide");
    assert_eq!(table.texts("engine"), ["sound", "sound", "cpu64", "cpu64", "cpu64"]);
    assert_eq!(table.texts("anchor_beta")[..2], ["", ""]);
    // Semi-implicit Euler falls short by a·t·h/2.
    for (x, substeps) in table.numbers("x").into_iter().zip([1.0, 4.0]) {
        assert_near(x, 3.0 - 0.981 * (1.0 + 1.0 / (240.0 * substeps)), 1e-9);
    }
    folder.write("studies/s.md", study.replace("substeps", "substep"));
    folder.study("run --engine sound").exits(2).says("s.md:13").says("did you mean `substeps`");
    folder.write("studies/s.md", study.replace("[1, 4]", "[1, 0]"));
    folder.study("run --engine sound").exits(2).says("a whole number from 1");
}

#[test]
fn what_an_adapter_does_not_declare_is_unsupported() {
    let Some(folder) = folder(&["sound"], "") else { return };
    folder.write(
        "studies/s.md",
        STUDY.replace("friction = 0.2", "friction = 0.2\nrestitution = 0.5"),
    );
    folder.study("run --engine sound").exits(0).says("no coefficient of restitution");
    assert_eq!(folder.table("s", "slide").texts("status"), ["unsupported"; 3]);
    folder.study("run --engine sound --strict").exits(1);
}

#[test]
fn a_known_failure_is_excused_up_to_its_bound() {
    for (up_to, status, verdict) in [(0.5, 0, "known"), (0.01, 1, "fail")] {
        let known = format!(
            "known = [{{ study = 's', check = 'Slows', up_to = {up_to}, because = 'Drag.' }}]"
        );
        let Some(folder) = folder(&["damping"], &known) else { return };
        folder.study("run --engine damping").exits(status);
        assert_eq!(folder.summary()["studies"][0]["checks"][0]["verdict"], verdict);
    }
}

#[test]
fn nothing_in_the_folder_runs_unless_it_is_selected() {
    let Some(folder) = folder(&["sound"], "") else { return };
    for module in ["json", "mujoco", "numpy"] {
        folder.write(&format!("{module}.py"), "open('pids', 'a').write('imported')");
    }
    folder.write("studies/s.md", STUDY.replace("[sweep]", "engines = ['sound', 'cpu64']\n[sweep]"));
    folder.study("run").exits(0);
    folder.study("engines mujoco").exits(0);
    assert_eq!(pids(&folder), [""; 0]);
}
