//! A newer change abandons a run. Each long run here would outlast the test's patience many times.

use serde_json::Value;

use super::{Preview, starter};
use crate::common::{Folder, cells, wait_until};
use crate::measured::BLOCK;

const ENDLESS: &str = r#"{"duration": 10000, "worlds": 4096}"#;

#[track_caller]
fn under_way(preview: &Preview) -> Value {
    preview.status_when(|status| status["share"].as_f64().is_some_and(|share| share > 0.0))
}

#[track_caller]
fn assert_says(status: &Value, start: &str) {
    assert!(status["text"].as_str().unwrap().starts_with(start), "{}", status["text"]);
}

#[test]
fn a_reset_a_save_and_cancel_each_abandon_a_run_that_shows_its_progress() {
    let preview = Preview::of(&starter());
    preview.settled();
    let table = preview.get("/slide.csv").1;

    preview.set(ENDLESS);
    let first = under_way(&preview);
    assert_says(&first, "running slide");
    preview.status_when(|status| status["share"].as_f64() > first["share"].as_f64());
    assert!(preview.get("/").1.contains("Stopping distance"));
    preview.set(r#"{"duration": null, "worlds": null, "speed": 1}"#);
    preview.page_with("-P speed=1");

    preview.set(ENDLESS);
    under_way(&preview);
    preview.folder.write("studies/s.md", starter().replace("friction =", "fricton ="));
    preview.page_with("did you mean `friction`");
    preview.folder.write("studies/s.md", starter());
    under_way(&preview);

    preview.post("cancel", "{}");
    assert_says(&preview.settled(), "cancelled duration = 10000, worlds = 4096; ran in");
    preview.set(r#"{"speed": null}"#);
    assert_says(&preview.settled(), "ran in");
    assert_eq!(preview.get("/slide.csv").1, table);
}

#[test]
fn a_study_that_is_long_as_it_is_written_can_be_stopped_started_again_and_shortened() {
    let long = starter().replace("duration = 1.5", "duration = 10000\nworlds = 4096");
    let preview = Preview::of(&long);
    under_way(&preview);
    preview.post("cancel", "{}");
    let status = preview.settled();
    assert!(status["halted"] == true && status["text"] == "cancelled", "{status}");
    preview.post("resume", "{}");
    under_way(&preview);
    preview.set(r#"{"duration": 1.5, "worlds": 1}"#);
    assert_says(&preview.settled(), "ran in");
}

#[test]
fn a_search_and_a_fit_are_abandoned_too() {
    let find = "[find]\nparam = 'mu'\nbetween = [0.1, 1]\nuntil = 'far < 0.1'";
    let fit = "[fit]\nparams = { mu = [0.1, 1] }\nresidual = 'far - 0.1'";
    for (search, label) in [(find, "running r ("), (fit, "running r (fit, round 1")] {
        let run = format!("duration = 10000\nworlds = 512\nmeasure.far = 'block.dx'\n{search}");
        let params = ("params", "m = 1\nmu = 0.5\nv0 = 1");
        let preview = Preview::of(&cells(&[params, ("scene", BLOCK), ("run r", &run)]));
        assert_says(&under_way(&preview), label);
        preview.set(r#"{"duration": 0.3, "worlds": 1}"#);
        assert_says(&preview.settled(), "ran in");
    }
}

#[cfg(unix)]
#[test]
fn an_adapter_that_does_not_answer_is_ended_and_a_new_one_takes_the_next_run() {
    use crate::engines::adapters::{folder, is_running, pids};
    let Some(folder) = folder(&["hang"], "timeout = 3600") else { return };
    let preview = Preview::start(folder, &["--engine", "hang", "-P", "g=7"]);
    preview.settled();
    preview.set(r#"{"g": 5}"#);
    // The adapter notes a child of its own just before it hangs.
    wait_until(|| pids(&preview.folder).len() > 1);
    let hung = pids(&preview.folder);
    preview.set(r#"{"g": 10}"#);
    preview.page_with("-P g=10");
    assert!(preview.get("/slide.csv").1.contains(",ok,"));
    wait_until(|| !hung.iter().any(is_running));
}

/// The preview cuts a batch wherever the clock says, and shares its cache with `study run`.
#[test]
fn the_preview_gives_the_same_bits_as_a_plain_run() {
    let reduced = ["mean", "integral", "slope", "rms", "max"]
        .map(|how| format!("{how}_speed = {{ value = 'box.speed', reduce = '{how}' }}\n"));
    let study = starter().replace("[measure]\n", &format!("[measure]\n{}", reduced.concat()));
    let (preview, folder) = (Preview::of(&study), Folder::with_study(&study));
    folder.study("run --engine cpu,cpu64").exits(0);
    assert_eq!(preview.get("/slide.csv").1, folder.read("reports/s/slide.csv"));
}
