//! The simulation behind a replay whose particles are pulled and joined.

use std::fs;

use serde_json::Value;

use super::Preview;
use crate::common::{assert_near, cells, repository};

#[test]
fn a_held_particle_follows_the_hand_and_the_body_keeps_its_shape_when_let_go() {
    let preview = Preview::of(&fs::read_to_string(repository("tests/studies/jelly.md")).unwrap());
    preview.settled();
    assert_eq!(preview.post("start", r#"{"block": 9, "variant": 0, "time": 0}"#).0, 400);
    assert_eq!(
        preview.post("start", r#"{"block": 0, "variant": 0, "time": 0.2}"#).1,
        r#"{"id":1}"#
    );
    let after = |seconds: f64, held: &str| -> Vec<f64> {
        let request = format!(r#"{{"id": 1, "seconds": 0.05, "held": [{held}]}}"#);
        let answers = (0..(seconds / 0.05) as usize).map(|_| preview.post("advance", &request).1);
        let state: serde_json::Value =
            serde_json::from_str(&answers.fold(String::new(), |_, last| last)).unwrap();
        serde_json::from_value(state["particles"][0].clone()).unwrap()
    };
    let held = after(4.0, r#"{"soft": 0, "particle": 1, "to": [0.6, -0.2, 0.6]}"#);
    assert_near(held[3], 0.6, 0.05);
    assert_near(held[5], 0.6, 0.05);
    let free = after(4.0, "");
    let edge = (0..3).map(|axis| (free[axis] - free[3 + axis]).powi(2)).sum::<f64>().sqrt();
    assert_near(edge, 0.4, 0.01);
    let stray =
        r#"{"id": 1, "seconds": 0.05, "held": [{"soft": 0, "particle": 8, "to": [0, 0, 0]}]}"#;
    assert!(preview.post("advance", stray).1.contains("problem"));
}

/// Three particles in free fall, of which the first is pinned. `more` ends their table.
fn cloud(more: &str) -> String {
    let points = "points = [[0, 0, 1], [0, 0, 0.7], [0.5, 0, 1]]\nsprings = 'none'";
    let scene = format!("[soft.cloud]\n{points}\npin = [0]\nmass = 0.3\ndrag = 10\n{more}");
    let run = "duration = 2\ndt = 0.002\nmeasure.height = 'cloud.p1.z'";
    cells(&[("scene", &scene), ("run r", run), ("replay", "")])
}

const JOINED: &str = r#""joined": [{"body": "cloud", "ends": [1, 0]}]"#;
/// Where particle 1 hangs from particle 0: 0.1 kg on 500 N/m.
const HANGING: f64 = 0.7 - 0.1 * 9.81 / 500.0;

#[test]
fn a_new_spring_has_the_rest_length_that_the_study_would_give_it() {
    let preview = Preview::of(&cloud(""));
    preview.settled();
    preview.post("start", r#"{"block": 0, "variant": 0, "time": 0.3}"#);
    let request = format!(r#"{{"id": 1, "seconds": 0.05, "held": [], {JOINED}}}"#);
    let last = (0..40).fold(String::new(), |_, _| preview.post("advance", &request).1);
    let state: Value = serde_json::from_str(&last).unwrap();
    assert_near(state["particles"][0][5].as_f64().unwrap(), HANGING, 1e-4);
}

#[test]
fn the_line_that_is_offered_keeps_the_spring_however_the_study_lists_its_own() {
    let rig = |preview: &Preview| -> Value {
        let request = format!(r#"{{"block": 0, "variant": 0, {JOINED}}}"#);
        serde_json::from_str(&preview.post("rig", &request).1).unwrap()
    };
    let (inline, table) =
        ("spring = [{ particles = [0, 2] }]", "[[soft.cloud.spring]]\nparticles = [0, 2]");
    for (had, place) in [("", "add this to `[soft"), (inline, "put this in"), (table, "add this")] {
        let preview = Preview::of(&cloud(had));
        let before = preview.settled()["version"].clone();
        let offer = rig(&preview)["lines"][0].clone();
        let (said, text) = (offer["place"].as_str().unwrap(), offer["text"].as_str().unwrap());
        assert!(said.starts_with(place), "{said}");
        let number: usize =
            said.split_once("line ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
        let study = cloud(had);
        let mut lines = Vec::from_iter(study.lines());
        lines.splice(number - usize::from(had == inline)..number, [text]);
        preview.folder.write("studies/s.md", lines.join("\n"));
        let status = preview.status_when(|own| own["version"] != before || own["problem"] != "");
        assert_eq!(status["problem"], "");
        let csv = preview.get("/r.csv").1;
        assert_near(csv.trim_end().rsplit(',').next().unwrap().parse().unwrap(), HANGING, 1e-4);
        assert_eq!(rig(&preview)["lines"], Value::Array(Vec::new()));
        assert!(had.is_empty() || lines.join("").contains("[0, 2]"));
    }
}
