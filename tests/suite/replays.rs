//! What a replay's file and its page hold. What they look like is tested in tests/browser.

use std::fs;

use serde_json::{Value, json};

use crate::common::{Folder, assert_near, cells, repository};

fn run(study: &str) -> Folder {
    let folder = Folder::with_study(study);
    folder.study("run --engine cpu64").exits(0);
    folder
}

fn file(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("reports/s/replay-1.json")).unwrap()
}

/// The JSON in each of the page's script elements whose tag ends in this way.
fn scripts(folder: &Folder, tag: &str) -> Vec<Value> {
    let page = folder.read("reports/s/index.html");
    let json = |rest: &str| serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
    page.split(tag).skip(1).map(json).collect()
}

fn players(folder: &Folder) -> Vec<Value> {
    scripts(folder, "application/json\">")
}

fn stored_meshes(folder: &Folder) -> Vec<Value> {
    scripts(folder, "class=\"meshes\">")
}

#[track_caller]
fn assert_numbers(list: &Value, expected: &[f64]) {
    assert_eq!(list.as_array().unwrap().len(), expected.len(), "{list}");
    for (index, &expected) in expected.iter().enumerate() {
        assert_near(list[index].as_f64().unwrap(), expected, 1e-12);
    }
}

#[test]
fn a_scene_of_plain_shapes_gives_the_json_that_it_always_gave() {
    let sample = |name| fs::read_to_string(repository(&format!("tests/studies/{name}"))).unwrap();
    let folder = run(&sample("plain.md"));
    let expected = sample("plain.file.json").replace("\"plain\"", "\"s\"");
    assert_eq!(folder.read("reports/s/replay-1.json"), expected);
    let expected: Value = serde_json::from_str(&sample("plain.page.json")).unwrap();
    assert_eq!(players(&folder), [expected]);
    assert!(stored_meshes(&folder).is_empty());
}

/// The dumbbell is turned a quarter about z, and has its centre of mass at (1, 0.1, 0).
const MECHANISM: &str = r#"
gravity = [0, 0, 0]

[body.dumbbell]
pos = [1, 0, 0]
rotate = [0, 0, "pi / 2"]
parts = [{ sphere = 0.1, mass = 3 }, { sphere = 0.05, pos = [0.4, 0, 0], mass = 1 }]

[body.tip]
sphere = 0.05
pos = [1, 1, 0]

[joint.pivot]
kind = "ball"
bodies = ["dumbbell"]
point = [1, 0, 0]

[joint.wrist]
kind = "hinge"
bodies = ["dumbbell", "tip"]
point = [1, 0.6, 0]
axis = [1, 0, 0]

[[spring]]
bodies = ["dumbbell", "tip"]
points = [[0.4, 0, 0.05], [0, 0, 0.05]]
stiffness = 1
"#;

#[test]
fn parts_joints_and_spring_points_are_placed_from_the_centre_of_mass() {
    let folder = run(&cells(&[("scene", MECHANISM), ("run r", "duration = 'dt'"), ("replay", "")]));
    let saved = &file(&folder)["variants"][0];
    let (dumbbell, half) = (&saved["bodies"][0], 0.5f64.sqrt());
    assert_numbers(&dumbbell["poses"][0], &[1.0, 0.1, 0.0, half, 0.0, 0.0, half]);
    assert_eq!(dumbbell["parts"][1]["shape"], json!({ "kind": "sphere", "radius": 0.05 }));
    assert_numbers(&dumbbell["parts"][1]["pose"], &[0.3, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
    let joints = json!([
        { "name": "pivot", "kind": "ball", "parent": null, "child": "dumbbell",
          "point": [1.0, 0.0, 0.0], "axis": null },
        { "name": "wrist", "kind": "hinge", "parent": "dumbbell", "child": "tip",
          "point": [1.0, 0.6, 0.0], "axis": [1.0, 0.0, 0.0] },
    ]);
    assert_eq!(saved["joints"], joints);

    let drawn = &players(&folder)[0]["variants"][0];
    assert_eq!(drawn["bodies"][0]["parts"], dumbbell["parts"]);
    let (pivot, wrist) = (&drawn["joints"][0], &drawn["joints"][1]);
    assert_numbers(&pivot["ends"][0]["point"], &[1.0, 0.0, 0.0]);
    assert_numbers(&wrist["ends"][0]["at"], &[0.5, 0.0, 0.0]);
    assert_numbers(&wrist["ends"][1]["at"], &[0.0, -0.4, 0.0]);
    assert_numbers(&wrist["axis"], &[0.0, -1.0, 0.0]);
    assert_numbers(&drawn["tethers"][0][0]["at"], &[0.3, 0.0, 0.05]);
    assert_numbers(&drawn["tethers"][0][1]["at"], &[0.0, 0.0, 0.05]);
}
