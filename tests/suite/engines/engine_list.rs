//! `study engines`, `--engine` and engines.toml.

use crate::common::{Folder, Ran};

const STUDY: &str = "# Fall\n```toml scene\n[body.ball]\nsphere = 0.1\n```\n\
    ```toml run fall\n[measure]\nv = 'ball.vz'\n```\n\
    ```toml check\nname = 'Falls'\nvalue = 'v'\nexpect = '-g'\nrel = 1e-4\n```\n";

#[test]
fn the_list_says_how_to_get_each_missing_engine() {
    let folder = Folder::new();
    let listed = folder.command(&["engines"]).env("STUDY_PYTHON", "no-python").output().unwrap();
    let ran = Ran::from(listed).exits(0);
    let line =
        |name: &str| ran.text.lines().find(|line| line.starts_with(&format!("{name} "))).unwrap();
    assert!(line("cpu64").contains("ready"));
    for (name, package) in [
        ("mujoco", "mujoco"),
        ("bullet-accurate", "pybullet numpy"),
        ("steel", "newton"),
        ("kamino", "newton"),
        ("physx-accurate", "sapien"),
        ("drake", "drake"),
    ] {
        assert!(
            line(name).contains(&format!("`no-python -m pip install {package}`")),
            "{}",
            ran.text
        );
    }
    assert!(line("bullet").contains("`conda install -c conda-forge pybullet`"));
    assert!(line("rapier").contains(if cfg!(feature = "rapier") {
        "ready"
    } else {
        "--features rapier"
    }));
}

#[test]
fn a_missing_engine_is_an_error_if_named_and_skipped_if_not() {
    let folder = Folder::with_study(STUDY);
    folder.write(
        "engines.toml",
        "[engine.mine]\ncommand = ['./absent']\ndefault = true\n[engine.gpu]\ndefault = false",
    );
    folder.study("run --engine cpu,mine").exits(2).says("absent");
    folder.study("run").exits(0).says("skipping mine");
    let table = folder.table("s", "fall");
    assert_eq!(table.texts("engine"), ["cpu", "cpu64", "mine"]);
    assert_eq!(table.texts("status"), ["ok", "ok", "skipped"]);
}

#[test]
fn an_unknown_engine_gets_the_nearest_name() {
    Folder::with_study(STUDY).study("run --engine mujocco").exits(2).says("did you mean `mujoco`");
}

#[test]
fn a_slip_in_engines_toml_gets_its_line_and_a_hint() {
    let folder = Folder::with_study(STUDY);
    let slips = [
        ("[engine.a]\nadaptor = 'mujoco'", "did you mean `adapter`"),
        ("[engine.a]\nadapter = 'bulet'", "did you mean `bullet`"),
        ("[engine.a]\ncommand = 'python3 a.py'", "`command` is a list"),
        ("[engine.a]\ncommand = []", "`command` is a list"),
        ("\n[engine.a]", "nothing says what `a` runs"),
        ("\n[engine.'a,b']\nadapter = 'mujoco'", "cannot be an engine's name"),
        ("[engine.cpu]\noptions = { iterations = 4 }", "-P iterations"),
        ("[engine.rapier]\npython = 'python3'", "does not run in Python"),
        ("[engine.mujoco]\ntimeout = -1", "number of seconds"),
        ("[engine.mujoco]\nknown = [{ study = 's' }]", "`because` is missing"),
        ("\n[engines.a]", "did you mean `engine`"),
    ];
    for (text, hint) in slips {
        folder.write("engines.toml", text);
        folder.study("run --engine cpu").exits(2).says("engines.toml:2:").says(hint);
    }
}

#[test]
fn a_known_entry_for_a_misspelt_check_gets_a_warning() {
    let folder = Folder::with_study(STUDY);
    let known = "[engine.cpu]\nknown = [{ study = 's', check = 'Fals', because = '' }]";
    folder.write("engines.toml", known);
    folder.study("run --engine cpu").exits(0).says("did you mean `Falls`");
}

#[test]
fn engines_toml_may_be_utf_16_with_crlf() {
    let (folder, text) =
        (Folder::new(), "\u{feff}[engine.'motör']\r\n\tcommand = ['./absent']\r\n");
    folder
        .write("engines.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.study("engines motör").exits(0).says("motör  missing");
}

/// A folder whose engine `mine` answers `hello` with these further keys, and then waits.
#[cfg(unix)]
fn greeting_with(keys: &str) -> Folder {
    let folder = Folder::with_study(STUDY);
    folder.write("hello", format!(r#"{{"protocol": 1, "version": "1", "features": [], {keys}}}"#));
    let command = "['sh', '-c', 'read line; cat hello; echo; read line']";
    folder.write("engines.toml", format!("[engine.mine]\ncommand = {command}\n"));
    folder
}

#[cfg(unix)]
const OPTIONS: &str = r#""options": {
    "plain": {"default": true},
    "sweeps": {"default": 4, "whole": true, "min": 1, "aliases": ["nIter"], "description": "Passes."},
    "spring": {"default": "1 2 3", "parts": ["stiffness"]},
    "stiffness": {"default": 1}}"#;

#[test]
#[cfg(unix)]
fn an_option_is_listed_with_its_description_its_values_and_its_other_names() {
    greeting_with(&OPTIONS.replace('\n', ""))
        .study("engines mine")
        .says("mine.sweeps = 4\n        Passes. Takes a whole number from 1. Also named nIter.\n")
        .says("mine.plain = true\n        Takes true or false.\n");
}

#[test]
#[cfg(unix)]
fn an_option_is_set_under_any_of_its_names_but_not_under_two() {
    let folder = greeting_with(&OPTIONS.replace('\n', ""));
    let table = folder.read("engines.toml");
    let list = |options: &str| {
        folder.write("engines.toml", format!("{table}options = {{ {options} }}"));
        folder.study("engines mine")
    };
    list("nIter = 9, stiffness = 5").says("sweeps = 9\n").says("spring = 5 2 3\n");
    list("spring = '7 8'").says("stiffness = 7\n").says("spring = 7 8 3\n");
    list("spring = '1 2 3 4'").says("must be 1 to 3 numbers");
    list("nIters = 9").says("did you mean `nIter`");
    for both in ["nIter = 9, sweeps = 9", "spring = '7', stiffness = 5"] {
        list(both).says("missing").says("set the same thing").says("engines.toml:3");
    }
}

#[test]
#[cfg(unix)]
fn an_unsupported_row_blames_the_engine_only_if_its_adapter_does() {
    let reasons = [
        (r#""lacks": {"sphere": "Mine is flat"}"#, "Mine is flat"),
        (r#""batch": 1"#, "the adapter offers no spheres"),
    ];
    for (keys, note) in reasons {
        let folder = greeting_with(keys);
        folder.study("run --engine mine");
        assert_eq!(folder.table("s", "fall").texts("note"), [note]);
    }
}

#[test]
#[cfg(unix)]
fn a_users_own_adapter_keeps_a_name_that_a_bundled_engine_has_taken() {
    let folder = greeting_with(r#""batch": 1"#);
    folder.write("engines.toml", folder.read("engines.toml").replace("mine", "physx"));
    folder.study("engines physx").exits(0).says("physx  ready    1 (command");
}
