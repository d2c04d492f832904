//! What a replay's file and its page hold. What they look like is tested in tests/browser.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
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

/// A ball high over a terrain with so many points along a side, in these rows and in two replays.
fn over_terrain(count: usize, sweep: &str) -> Folder {
    let scene = format!(
        "[body.land]\nterrain = {{ size = [1, 1], count = [{count}, {count}], height = 'a * x * y' }}\n\
         [body.ball]\nsphere = 0.1\npos = [0, 0, 'z']"
    );
    let keys = format!("duration = 'dt'\n[sweep]\n{sweep}");
    let params = ("params", "a = 0.1\nz = 1");
    run(&cells(&[params, ("scene", &scene), ("run r", &keys), ("replay", ""), ("replay", "")]))
}

#[test]
fn a_mesh_that_rows_and_replays_share_is_stored_once() {
    let folder = over_terrain(5, "a = [0.1, 0.2]\nz = [1, 2, 3]");
    let places = |replay: &Value| -> Vec<u64> {
        let place = |own: &Value| own["bodies"][0]["parts"][0]["shape"]["mesh"].as_u64().unwrap();
        replay["variants"].as_array().unwrap().iter().map(place).collect()
    };
    let (file, players, stored) = (file(&folder), players(&folder), stored_meshes(&folder));
    for replay in [&file, &players[0], &players[1]] {
        assert_eq!(places(replay), [0, 0, 0, 1, 1, 1]);
    }
    assert_eq!(file["meshes"].as_array().unwrap().len(), 2);
    assert_eq!((stored.len(), stored[0].as_array().unwrap().len()), (1, 2));
    assert!(!folder.read("reports/s/index.html").contains("triangles each"));
}

#[test]
fn a_large_mesh_is_simplified_on_the_page_which_says_so_and_whole_in_the_file() {
    let folder = over_terrain(151, "z = [1]");
    let whole = file(&folder)["meshes"][0]["triangles"].as_array().unwrap().len();
    assert_eq!(whole, 2 * 150 * 150);
    let stored = stored_meshes(&folder);
    let drawn = BASE64_STANDARD.decode(stored[0][0]["triangles"].as_str().unwrap()).unwrap();
    assert!((15_000..=20_000).contains(&(drawn.len() / 6)), "{} triangles", drawn.len() / 6);
    let note = "at most 20000 triangles each; the largest was simulated with 45000.";
    assert!(folder.read("reports/s/index.html").contains(note));
}
