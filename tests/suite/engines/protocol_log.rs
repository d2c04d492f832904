//! `--protocol-log`, through the example adapter and planted faults.
#![cfg(unix)]

use std::process::Command;

use super::adapters::folder;
use crate::common::{Folder, files};

/// The lines of a log that have this mark, without their time and mark.
fn marked<'a>(log: &'a str, mark: &str) -> Vec<&'a str> {
    let text = |line: &'a str| {
        let (seconds, rest) = line.split_once(' ').unwrap();
        assert!(seconds.parse::<f64>().is_ok(), "{line}");
        rest.strip_prefix(mark)?.strip_prefix(' ')
    };
    log.lines().filter_map(text).collect()
}

fn logs(folder: &Folder) -> Vec<String> {
    let logs = files(&folder.path("logs")).into_iter();
    let logs = logs.filter(|(path, _)| path.extension().is_some_and(|end| end == "log"));
    logs.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect()
}

/// Runs the command at the top of a log, which must give the log's replies again.
#[track_caller]
fn assert_replays(log: &str) {
    let command = marked(log, "#")[0].strip_prefix("to replay: ").unwrap();
    let replayed = Command::new("sh").args(["-c", command]).current_dir("/").output().unwrap();
    let replies = String::from_utf8(replayed.stdout).unwrap();
    assert!(marked(log, "<").len() >= 2, "{log}");
    assert_eq!(Vec::from_iter(replies.lines()), marked(log, "<"));
}

#[test]
fn each_worker_has_a_log_that_replays() {
    let Some(folder) = folder(&["rendezvous"], "") else { return };
    folder.study("run --engine rendezvous -j 2 --protocol-log logs").exits(0).says("has 2 logs");
    let logs = logs(&folder);
    for log in &logs {
        assert_eq!(marked(log, ">")[0], r#"{"request":"hello","protocol":1}"#);
        assert_eq!(marked(log, ">").len(), marked(log, "<").len());
        assert!(log.ends_with("# the process has ended (exit status: 0)\n"), "{log}");
        assert_replays(log);
    }
    assert!(marked(&logs.concat(), "!").contains(&"the solver is on fire"));
}

#[test]
fn a_row_in_error_names_a_log_that_ends_with_the_cause() {
    let faults = [
        ("crash", "exit status: 3"),
        ("hang", "hung: no answer to `advance`"),
        ("rubbish", "< Loading textures..."),
    ];
    let Some(folder) = folder(&faults.map(|fault| fault.0), "timeout = 3") else { return };
    for (fault, cause) in faults {
        folder.study(&format!("run --engine {fault} -j 1 --protocol-log logs")).exits(1);
        let table = folder.table("s", "slide");
        let (_, file) = table.texts("note")[1].split_once("its log is ").unwrap();
        let log = folder.read(file);
        assert!(log.contains(cause) && log.contains("! the solver is on fire"), "{log}");
        assert!(marked(&log, ">").last().unwrap().contains("\"advance\""));
    }
    assert_replays(&folder.read("logs/crash-1.log"));
}

#[test]
fn a_reply_that_lacks_its_newline_is_in_the_log() {
    let folder = Folder::new();
    let script = r#"read _; printf '{"protocol"'; printf 'no ' >&2; printf newline >&2; read _"#;
    folder.write(
        "engines.toml",
        format!("[engine.mine]\ncommand = ['sh', '-c', '''{script}''']\ntimeout = 1"),
    );
    folder.study("conform mine --protocol-log logs").exits(1).says("logs/mine-1.log");
    let log = folder.read("logs/mine-1.log");
    assert_eq!(
        (marked(&log, "<"), marked(&log, "!")),
        (vec![r#"{"protocol""#], vec!["no newline"])
    );
}

#[test]
fn the_cache_hides_no_traffic_and_no_earlier_log_is_lost() {
    let Some(folder) = folder(&["sound"], "") else { return };
    let adapter = folder.read("example_adapter.py");
    folder.write(
        "example_adapter.py",
        adapter.replace("\"protocol\": 1,", "\"protocol\": 1, \"cache\": True,"),
    );
    folder.study("run --engine sound").exits(0);
    folder.study("run --engine sound").exits(0).says("all cached");
    folder.write("logs/sound-1.log", "mine");
    for (command, file) in
        [("run", "sound-2.log"), ("verify --accept", "sound-3.log"), ("run", "sound-4.log")]
    {
        folder
            .study(&format!("{command} --engine sound -j 1 --protocol-log logs"))
            .exits(0)
            .says(file);
        assert_eq!(
            folder.read(&format!("logs/{file}")).matches(r#"> {"request":"start""#).count(),
            3
        );
    }
    assert_eq!(folder.read("logs/sound-1.log"), "mine");
    folder.study("run --engine sound --protocol-log engines.toml").exits(2).says("cannot write");
}
