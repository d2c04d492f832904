//! A file on its own engine, and our translation beside that.

use super::oracle::Trial;
use super::{G, assert_all_near, contacts, folder_with, measuring, mjcf, table_on, values_on};
use crate::common::{Folder, cells, repository};
use crate::engines::peers::{folder_for, python};

fn trial(name: &str, keyframe: Option<&'static str>, control: &[(&'static str, f64)]) -> Trial {
    let (file, control) =
        (repository(&format!("tests/models/{name}")), Some(control.iter().copied().collect()));
    Trial { file, dt: 5e-5, steps: 3000, keyframe, control, flags: &["contact"] }
}

#[test]
fn every_translated_element_moves_as_in_mujoco() {
    let Some(_) = folder_for("mujoco") else { return };
    let control = [
        ("motor", 0.6),
        ("velocity", 2.0),
        ("affine", 0.3),
        ("bounded", 1.0),
        ("push", 0.5),
        ("pull", 0.1),
        ("grip", 10.0),
        ("differential", 0.5),
    ];
    for trial in [
        trial("shapes.xml", None, &[]),
        trial("shapes.xml", Some("thrown"), &[]),
        trial("actuators.xml", Some("home"), &control),
        trial("loops.xml", None, &[]),
        trial("hand.xml", None, &[("fingers", 30.0)]),
    ] {
        let found = trial.on("mujoco,cpu64");
        let (loading, motion) = (found.loading_error("cpu64"), found.motion_error("cpu64"));
        assert!(found.travel() > 0.05 && found.motion_error("mujoco") < 1e-12, "{trial:?}");
        assert!(loading < 1e-6 && motion < 1e-4, "{trial:?}: {loading}, {motion}");
    }
}

#[test]
fn a_grip_on_mujoco_has_the_numbers_of_its_owners_script() {
    let Some(_) = folder_for("mujoco") else { return };
    let grip = Trial {
        dt: 0.002,
        steps: 500,
        flags: &[],
        ..trial("hand.xml", None, &[("fingers", 60.0)])
    };
    let found = grip.on("mujoco,cpu64");
    assert!(found.motion_error("mujoco") < 1e-12);
    assert!(
        found.travel() < 0.02 && found.motion_error("cpu64") < 0.005,
        "{}",
        found.motion_error("cpu64")
    );
}

#[test]
fn what_we_cannot_translate_still_acts_on_mujoco() {
    let Some(folder) = folder_for("mujoco") else { return };
    let bodies =
        "<body name='b'><freejoint/><geom type='ellipsoid' size='0.1 0.2 0.3' density='1'/></body>";
    folder.write("m.xml", mjcf(bodies, "<option density='50' wind='1 0 0'/>"));
    let found = Trial { file: folder.path("m.xml"), dt: 0.002, steps: 500, ..Trial::default() }
        .on("mujoco");
    assert!(found.travel() < G / 4.0 && found.motion_error("mujoco") < 1e-12);
}

#[test]
fn a_plug_in_that_a_file_names_is_not_loaded() {
    let Some(_) = folder_for("mujoco") else { return };
    let model = mjcf(
        "<body name='b'><freejoint/><geom size='1'/></body>",
        "<extension><plugin plugin='./own.so'/></extension>",
    );
    let table = table_on("mujoco", &folder_with(&model, "", &measuring("", &["m.b.z"])));
    assert!(table.texts("note")[0].contains("not found"), "{:?}", table.texts("note"));
}

#[test]
fn only_an_option_that_was_chosen_replaces_the_files_own() {
    let Some(_) = folder_for("mujoco") else { return };
    let bodies = "<geom type='plane' size='1 1 1'/><body name='b' pos='0 0 0.02'><freejoint/><geom type='box' size='0.1 0.1 0.02'/></body>";
    let model = mjcf(bodies, "<option gravity='3 0 -9' cone='elliptic' impratio='10'/>");
    let folder = folder_with(&model, "", &measuring("", &["m.b.vx"]));
    let creep =
        |arguments: &str| table_on(&format!("mujoco {arguments}"), &folder).numbers("v0")[0];
    let as_it_is = creep("");
    assert_all_near(
        [creep("-P mujoco.impratio=10") / as_it_is, creep("-P mujoco.impratio=1") / as_it_is],
        [1.0, 10.0],
        0.1,
    );
}

#[test]
fn the_studys_bodies_joints_and_changes_reach_a_file_on_mujoco() {
    let Some(_) = folder_for("mujoco") else { return };
    super::in_studies::starts_where_it_is_told("mujoco");
    let cart = "<body name='cart'><joint name='x' type='slide' axis='1 0 0'/><geom name='g' size='0.1'/></body>";
    let model = mjcf(
        cart,
        "<default><joint armature='1'/></default><actuator><motor name='u' joint='x'/></actuator>",
    );
    let keys = "control.u = '4 + 0 * t'\nset = { 'geom.g.mass' = 2 }\n[[load]]\nbody = 'm.cart'\nforce = [4, 0, 0]
        [body.trailer]\nsphere = 0.1\nmass = 5\npos = [-1, 0, 0]\n[joint.bar]\nkind = 'weld'\nbodies = ['m.cart', 'trailer']
        [model.n]\nfile = 'm.xml'\npos = [0, 1, 0]\ncontrol.u = 6\nset = { 'geom.g.mass' = 1 }";
    for engine in ["mujoco", "cpu64"] {
        assert_all_near(
            values_on(engine, [&model, keys], 1.0, ["trailer.vx", "n.x.rate"]),
            [1.0, 3.0],
            1e-6,
        );
    }
}

#[test]
fn a_urdf_moves_alike_on_bullet_and_in_our_translation_and_its_download_runs() {
    let Some(folder) = folder_for("bullet") else { return };
    let scene = format!(
        "[model.m]\nfile = {:?}\nfixed = true\ncontrol.elbow = 0.2\nstart.elbow = 0.4",
        repository("tests/models/arm.urdf")
    );
    let run = measuring(
        "dt = 1e-4\nduration = 0.2",
        &["m.shoulder.q", "m.elbow.q", "m.wrist.q", "m.slide.q"],
    );
    folder.write("studies/s.md", cells(&[("scene", &scene), ("run r", &run)]));
    let table = table_on("bullet,cpu64", &folder);
    let of_row = |row: usize| [0, 1, 2, 3].map(|n| table.numbers(&format!("v{n}"))[row]);
    assert!(of_row(0)[0] > 0.1);
    assert_all_near(of_row(0), of_row(1), 2e-3);
    python(&Folder::new(), &[folder.path("reports/s/r-bullet-0.py").to_str().unwrap()])
        .unwrap()
        .exits(0);
}

#[test]
fn mujoco_and_bullet_read_a_contact() {
    for engine in
        ["mujoco-accurate", "bullet-accurate"].into_iter().filter(|own| folder_for(own).is_some())
    {
        contacts::are_read_by(engine, 0.02);
    }
}

#[test]
fn other_engines_are_given_the_rule_of_mjcf() {
    for engine in ["rapier", "bullet-accurate"].into_iter().filter(|own| folder_for(own).is_some())
    {
        mjcf::has_the_rule_of_mjcf(engine, 0.02);
    }
}
