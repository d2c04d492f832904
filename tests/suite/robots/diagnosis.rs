//! `study diagnose`, as its user meets it.

use std::fs;

use super::mjcf;
use super::urdf::link;
use crate::common::{Folder, assert_near, repository};
use crate::engines::peers::folder_for;

const STUDY: &str = "gripper-diagnosis";

fn with_gripper(folder: Folder) -> Folder {
    folder.write("gripper.xml", fs::read(repository("examples/gripper.xml")).unwrap());
    folder
}

#[test]
fn the_creep_of_a_grip_is_found_and_the_pasted_cure_makes_its_study_pass() {
    let Some(folder) = folder_for("mujoco").map(with_gripper) else { return };
    let ran = folder.study("diagnose gripper.xml --control grip=3 --duration 1").exits(1);
    let ran = ran.says("The model creeps where Coulomb friction would hold it");
    let creep = folder.table(STUDY, "creep");
    let of = |engine: &str, column: &str| {
        creep.numbers(column)[creep.texts("engine").iter().position(|own| *own == engine).unwrap()]
    };
    assert!(of("mujoco", "left_on_block_speed") > 1e-3 && of("cpu64", "held") < 1e-8);
    assert_near(of("mujoco", "left_on_block_mu"), 0.6, 1e-9);
    let page = folder.read(&format!("reports/{STUDY}/index.html"));
    assert!(page.contains("left_pad") && page.contains("larger"), "the rule is missing");
    assert_eq!(folder.table(STUDY, "steps").numbers("dt"), [0.002, 0.001, 0.0005]);

    let cure = ran.text.lines().find(|line| line.starts_with("<option")).unwrap();
    folder.write(
        "gripper.xml",
        folder.read("gripper.xml").replace("</mujoco>", &format!("{cure}</mujoco>")),
    );
    folder.study(&format!("run {STUDY}.md --engine mujoco,cpu64 -P run=creep")).exits(0);
}

#[test]
fn a_grip_that_reports_a_speed_and_stands_still_does_not_creep() {
    let Some(folder) = folder_for("physx").map(with_gripper) else { return };
    let ran = folder.study("diagnose gripper.xml -c grip=3 --duration 1 --engine physx").exits(0);
    ran.says("Nothing creeps");
    assert!(folder.table(STUDY, "steps").numbers("slip_speed")[0] < 1e-5);
    let ran = folder.study("diagnose gripper.xml -c grip=0.4 --duration 1 --engine physx").exits(1);
    ran.says("too weak");
}

#[test]
fn drakes_creep_is_cured_by_its_stiction_tolerance() {
    let Some(folder) = folder_for("drake") else { return };
    let floor = "<geom type='plane' size='1 1 1' friction='0.5'/>";
    let block = "<geom type='box' size='0.1 0.1 0.05' friction='0.5'/>";
    let bodies = format!("{floor}<body name='b' pos='0 0 0.05'><freejoint/>{block}</body>");
    folder.write("slope.xml", mjcf(&bodies, "<option gravity='3 0 -9' timestep='0.004'/>"));
    let ran = folder.study("diagnose slope.xml --duration 0.4 --engine drake").exits(1);
    ran.says("To cure it").says("plant_config.stiction_tolerance = 1e-");
}

#[test]
fn an_engine_that_lacks_something_of_the_model_names_its_line() {
    let Some(folder) = folder_for("xpbd").map(with_gripper) else { return };
    let ran = folder.study("diagnose gripper.xml -c grip=3 --engine xpbd").exits(2);
    ran.says("no joint friction (<joint> at gripper.xml:13)").says("a copy of the file without");
}

#[test]
fn a_weak_grip_gets_no_setting() {
    let Some(folder) = folder_for("mujoco").map(with_gripper) else { return };
    let ran = folder.study("diagnose gripper.xml -c grip=0.4 --duration 1").exits(1);
    assert!(!ran.says("too weak, and no solver setting is the answer").text.contains("<option"));
}

#[test]
fn a_joint_that_creeps_from_a_keyframe_is_found_though_the_model_cannot_be_translated() {
    let Some(folder) = folder_for("mujoco") else { return };
    let arm = "<body><joint name='elbow' axis='0 1 0' frictionloss='2'/><geom size='0.02' pos='0 0 0.1' mass='1'/></body>";
    let rest = "<option viscosity='1e-5'/><keyframe><key name='out' qpos='1.5708'/></keyframe>";
    folder.write("arm.xml", mjcf(arm, rest));
    let ran = folder.study("diagnose arm.xml --keyframe out --duration 0.5").exits(1);
    ran.says("the slip of the joint elbow").says("at 49% of its friction limit");
    assert!(folder.read("reports/arm-diagnosis/index.html").contains("viscosity"));
}

#[test]
fn a_urdf_is_diagnosed_on_bullet() {
    let Some(folder) = folder_for("bullet") else { return };
    let shape = "<collision><geometry><box size='0.2 0.2 0.1'/></geometry></collision>";
    folder.write("crate.urdf", format!("<robot name='c'>{}</robot>", link("base", 1.0, shape)));
    folder.study("diagnose crate.urdf --duration 1").exits(0).says("Nothing creeps").says("bullet");
}

#[test]
fn a_pad_of_two_geoms_has_the_rule_of_each() {
    let folder = Folder::new();
    let hand = repository("tests/models/hand.xml");
    let arguments = [
        "diagnose",
        hand.to_str().unwrap(),
        "-c",
        "fingers=60",
        "--duration",
        "0.2",
        "--engine",
        "cpu64",
    ];
    assert!(crate::common::Ran::from(folder.command(&arguments).output().unwrap()).status < 2);
    let study = folder.read("hand-diagnosis.md").replace('\\', "");
    let row = study.lines().find(|line| line.starts_with("| block on left_pad")).unwrap();
    assert!(row.contains("0.7 of left_tip") && row.contains("0.6 of left_heel"), "{row}");
    assert!(row.contains("whose `priority` overrides 1.2 of block"), "{row}");
}

#[test]
fn a_study_that_was_edited_is_never_replaced() {
    let folder = with_gripper(Folder::new());
    let command = "diagnose gripper.xml -c grip=3 --duration 0.2 --engine cpu64";
    folder.study(command).exits(0).says("Nothing creeps");
    folder.study(command).exits(0);
    let edited = folder.read(&format!("{STUDY}.md")) + "\nA note.\n";
    folder.write(&format!("{STUDY}.md"), &edited);
    folder.study(command).exits(2).says("has been edited");
    assert_eq!(folder.read(&format!("{STUDY}.md")), edited);
}

#[test]
fn names_stay_text_in_the_study_and_its_report() {
    let folder = Folder::new();
    let name = "&lt;img src=x> `{= 1 / 0}` | &quot;&#10;```";
    let bodies = format!(
        "<geom name='{name}' type='plane' size='1 1 1'/>\
         <body name='{name}!' pos='0 0 1'><freejoint/><geom name='{name}?' type='box' size='1 1 1'/></body>"
    );
    folder.write("it's `odd`.xml", mjcf(&bodies, ""));
    let arguments =
        ["diagnose", "it's `odd`.xml", "--duration", "0.1", "--engine", "cpu64", "--study", "d.md"];
    crate::common::Ran::from(folder.command(&arguments).output().unwrap()).exits(0);
    let page = folder.read("reports/d/index.html");
    assert!(page.contains("&lt;img src=x&gt;") && !page.contains("<img src=x"));
}

#[test]
fn a_wrong_request_writes_nothing() {
    let folder = with_gripper(Folder::new());
    for (arguments, words) in [
        ("gone.xml", "gone.xml"),
        ("gripper.xml -c grap=3", "did you mean `grip`"),
        ("gripper.xml -c grip", "NAME=VALUE"),
        ("gripper.xml --start lft=0.1", "did you mean `left`"),
        ("gripper.xml --keyframe home", "home"),
        ("gripper.xml --duration 0", "above 0"),
    ] {
        folder.study(&format!("diagnose {arguments} --engine cpu64")).exits(2).says(words);
    }
    assert!(!folder.path(&format!("{STUDY}.md")).exists());
}
