//! The bytes that an adapter is sent, and how the features of mechanisms extend them.
#![cfg(unix)]

use crate::common::{Folder, cells};

const BOX: &str = "[body.floor]\nplane = [0, 0, 1]\n[body.box]\nbox = [0.5, 0.5, 0.5]\nmass = 6\n\
                   pos = [0, 0, 1]\n";
const RUN: &str = "duration = 0\nmeasure = { z = 'box.z' }";

/// The engine `canned` has these features besides two shapes, logs its requests, and has `more` in
/// its answer to `start`.
fn folder(scene: &str, features: &str, more: &str) -> Folder {
    let folder = Folder::with_study(&cells(&[("scene", scene), ("run r", RUN)]));
    let script = format!(
        r#"while read -r line; do
  printf '%s\n' "$line" >> requests
  case $line in
    *'"hello"'*) echo '{{"protocol": 1, "version": "1", "features": ["box", "plane"{features}]}}';;
    *'"start"'*) echo '{{"worlds": [{{"bodies": [null, {{"mass": 6, "inertia": [1, 1, 1]}}], "friction": [0.5]{more}}}]}}';;
    *'"advance"'*) echo '{{"worlds": [{{"samples": [[0, 0, 1]]}}]}}';;
    *) echo '{{}}';;
  esac
done"#
    );
    folder.write("canned.sh", script);
    folder.write("engines.toml", "[engine.canned]\ncommand = ['sh', 'canned.sh']");
    folder
}

#[test]
fn a_scene_without_mechanisms_is_sent_in_the_released_bytes() {
    let spring = "[[spring]]\nbodies = ['box']\nto = [0, 0, 3]\nstiffness = 2";
    let folder = folder(&format!("{BOX}{spring}"), r#", "springs""#, "");
    folder.study("run --engine canned").exits(0);
    let rest = r#""orientation":[1.0,0.0,0.0,0.0],"velocity":[0.0,0.0,0.0],"spin":[0.0,0.0,0.0],"locked":[false,false,false,false,false,false],"surface_velocity":null"#;
    let start = format!(
        r#"{{"request":"start","options":{{}},"probes":[{{"what":"position","body":1}}],"worlds":[{{"dt":0.004166666666666667,"gravity":[0.0,0.0,-9.81],"bodies":[{{"name":"floor","shape":{{"kind":"plane","normal":[0.0,0.0,1.0]}},"material":0,"motion":"static","mass":0.0,"inertia":[0.0,0.0,0.0],"position":[0.0,0.0,0.0],{rest}}},{{"name":"box","shape":{{"kind":"box","half_extents":[0.5,0.5,0.5]}},"material":1,"motion":"free","mass":6.0,"inertia":[1.0,1.0,1.0],"position":[0.0,0.0,1.0],{rest}}}],"surfaces":[{{"materials":[0,1],"friction":0.5,"kinetic_friction":0.5,"restitution":0.0,"rolling_friction":0.0,"spin_friction":0.0}}],"loads":[],"springs":[{{"body":1,"point":[0.0,0.0,3.0],"stiffness":2.0,"damping":0.0,"length":2.0}}],"events":[],"driven":[]}}]}}"#
    );
    assert_eq!(folder.read("requests").lines().nth(1), Some(&*start));
}

const HINGE: &str = "[joint.pin]\nkind = 'hinge'\nbodies = ['box']\npoint = [0, 0, 1]\naxis = [0, 0, 1]\ndamping = 2";

#[test]
fn an_adapter_is_never_sent_a_feature_that_it_does_not_list() {
    let lacking = [
        (HINGE, "the adapter offers no hinges; the adapter offers no joint damping"),
        ("inertia = [1, 1, 1, 0.1, 0, 0]", "no inertia tensor"),
        ("[[pair]]\nbodies = ['box', 'floor']\ncollide = false", "pass through each other"),
        (
            "[body.twin]\nparts = [{ box = [1, 1, 1] }, { box = [2, 1, 1] }]\npos = [9, 0, 2]",
            "parts",
        ),
    ];
    for (more, words) in lacking {
        let folder = folder(&format!("{BOX}{more}"), "", "");
        folder.study("run --engine canned").exits(0);
        let table = folder.table("s", "r");
        assert_eq!(table.texts("status"), ["unsupported"]);
        assert!(table.texts("note")[0].contains(words), "{:?}", table.texts("note"));
        assert_eq!(folder.read("requests").lines().count(), 1);
    }
}

#[test]
fn joints_have_to_be_read_back_as_they_were_sent() {
    let run = |more| {
        let folder = folder(&format!("{BOX}{HINGE}"), r#", "hinge", "joint_damping""#, more);
        folder.study("run --engine canned")
    };
    run(r#", "joints": [{"damping": 2, "friction": 0}]"#).exits(0);
    run(r#", "joints": [{"damping": 2.1}]"#).exits(1).says("the damping of the joint `pin` is 2.1");
    run("").exits(1).says("needs `joints`");
}

#[test]
fn a_process_is_sent_a_mesh_only_when_it_changes() {
    let terrain = "terrain = { size = [1, 1], count = [3, 3], height = 'x * slope' }\nfixed = true";
    let scene = BOX.replace("plane = [0, 0, 1]", terrain);
    let folder = folder(&scene, r#", "parts", "mesh""#, "");
    let run = format!("{RUN}\nsweep = {{ slope = [0.1, 0.2], g = [1, 2, 3] }}");
    folder.write("studies/s.md", cells(&[("scene", &scene), ("run r", &run)]));
    folder.study("run --engine canned -j 1").exits(0);
    let requests = folder.read("requests");
    let starts: Vec<serde_json::Value> =
        (requests.lines().filter(|line| line.contains("\"start\"")))
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
    assert_eq!(starts.len(), 6);
    let mut held = String::new();
    for start in &starts {
        let name = start["worlds"][0]["bodies"][0]["parts"][0]["shape"]["mesh"].as_str().unwrap();
        let mesh = start["meshes"].get(name).unwrap();
        assert_eq!(mesh["triangles"].as_array().map(Vec::len), (name != held).then_some(8));
        held = name.into();
    }
    assert!(starts.iter().any(|start| start["meshes"].to_string().contains("null")));
}
