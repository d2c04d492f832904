//! A model among a study's parameters, bodies and joints.

use super::{G, assert_all_near, folder_with, measuring, mjcf, study, table_on, values};
use crate::common::cells;

const BALL: &str = "<body name='ball'><freejoint/><geom name='skin' size='0.1' mass='2'/></body>";
const CART: &str =
    "<body name='cart'><joint name='x' type='slide' axis='1 0 0'/><geom size='1' mass='2'/></body>";
const MOTOR: &str = "<actuator><motor name='push' joint='x'/></actuator>";

#[test]
fn the_files_step_and_gravity_hold_unless_the_study_sets_them() {
    let model = mjcf(BALL, "<option timestep='0.005' gravity='0 0 -3'/>");
    let folder = folder_with(&model, "", &measuring("", &["dt", "m.ball.vz"]));
    let found = |arguments: &str| {
        let table = table_on(&format!("cpu64 {arguments}"), &folder);
        ["v0", "v1"].map(|name| table.numbers(name)[0])
    };
    assert_all_near(found(""), [0.005, -3.0], 1e-9);
    assert_all_near(found("-P dt=0.01 -P g=2"), [0.01, -2.0], 1e-9);
    folder.write("studies/s.md", study("", &measuring("dt = 0.02", &["dt", "m.ball.vz"])));
    assert_all_near(found(""), [0.02, -3.0], 1e-9);
}

#[test]
fn a_model_is_placed_and_turned_as_a_whole() {
    let keys = "pos = [1, 2, 3]\nrotate = [0, 'pi / 2', 0]";
    let found = values(&mjcf(CART, ""), keys, 1.0, ["m.cart.x", "m.cart.z", "m.x.q"]);
    assert_all_near(found, [1.0, 3.0 - G / 2.0, G / 2.0], 1e-9);
}

pub fn starts_where_it_is_told(engine: &str) {
    let carts = CART.replace("size='1'", "size='1' contype='0'")
        + &CART
            .replace("'cart'", "'other'")
            .replace("'x'", "'y' ref='1'")
            .replace("size='1'", "size='1' contype='0'");
    let model =
        mjcf(&carts, "<equality><joint joint1='y' joint2='x' polycoef='0 -2 0 0 0'/></equality>");
    let found = super::values_on(
        engine,
        [&model, "start.x = '0.1 + 0.2'"],
        0.5,
        ["m.cart.x", "m.other.x", "m.y.q"],
    );
    assert_all_near(found, [0.3, -0.6, 0.4], 1e-9);
}

#[test]
fn a_joint_starts_where_it_is_told_and_takes_its_follower_along() {
    starts_where_it_is_told("cpu64");
}

#[test]
fn set_and_append_follow_a_sweep() {
    let keys = "control.push = 6\nset = { 'joint.x.frictionloss' = 'loss' }\nappend = 'lines'";
    let cases = "cases = [{ loss = 0, lines = \"''\" }, { loss = 2, lines = \"''\" }, \
        { loss = 2, lines = \"'<default><joint armature=\\\"2\\\"/></default>'\" }]";
    let table =
        table_on("cpu64", &folder_with(&mjcf(CART, MOTOR), keys, &measuring(cases, &["m.x.rate"])));
    assert_all_near(table.numbers("v0").try_into().unwrap(), [3.0, 2.0, 1.0], 1e-9);
}

#[test]
fn a_control_may_follow_time_and_signals() {
    let model = mjcf(CART, MOTOR);
    assert_all_near(values(&model, "control.push = '4 * t'", 1.0, ["m.x.rate"]), [1.0], 3e-3);
    let feedback = "control.push = '200 * (0.3 - m.x.q) - 40 * m.x.rate'";
    assert_all_near(values(&model, feedback, 2.0, ["m.x.q"]), [0.3], 1e-6);
}

#[test]
fn loads_pairs_and_joints_name_a_models_bodies() {
    let model = mjcf(BALL, "");
    let load = "[[load]]\nbody = 'm.ball'\nforce = [4, 0, 0]";
    assert_all_near(values(&model, load, 1.0, ["m.ball.vx"]), [2.0], 1e-9);
    let floor = "[body.floor]\nplane = [0, 0, 1]\npos = [0, 0, -0.1]\n[[pair]]\nbodies = ['floor', 'm.ball']\nfriction = 0";
    let found =
        values(&model, &format!("{load}\n{floor}"), 1.0, ["m.ball.vx", "m.ball.vz", "m.ball.spin"]);
    assert_all_near(found, [2.0, 0.0, 0.0], 1e-6);
    let towed = "[body.trailer]\nsphere = 0.1\nmass = 6\npos = [-1, 0, 0]\n\
        [joint.bar]\nkind = 'weld'\nbodies = ['m.ball', 'trailer']";
    assert_all_near(values(&model, &format!("{load}\n{towed}"), 1.0, ["trailer.vx"]), [0.5], 1e-9);
}

#[test]
fn one_file_can_be_two_models_that_touch() {
    let keys = "[model.n]\nfile = 'm.xml'\npos = [0.2, 0, 0]\n[[load]]\nbody = 'm.ball'\nforce = [4, 0, 0]";
    assert_all_near(
        values(&mjcf(BALL, ""), keys, 1.0, ["m.ball.vx", "n.ball.vx"]),
        [1.0, 1.0],
        1e-6,
    );
}

#[test]
fn odd_names_become_plain_ones_and_stay_text_in_the_report() {
    let model = mjcf(&BALL.replace("'ball'", "'&lt;script>a-1/b'"), "<option density='9'/>");
    let folder = folder_with(&model, "", &measuring("", &["m._script_a_1_b.mass"]));
    table_on("cpu64", &folder);
    assert!(!folder.read("reports/s/index.html").contains("<script>a-1"));
}

#[test]
fn the_cache_follows_includes_and_meshes() {
    let folder =
        folder_with("<mujoco><include file='a.xml'/></mujoco>", "", &measuring("", &["m.b.vz"]));
    let part = |mass: &str| {
        let body = format!(
            "<body name='b'><joint type='slide' damping='1e4'/><geom type='mesh' mesh='a' {mass}/></body>"
        );
        mjcf(&body, "<asset><mesh file='a.obj'/></asset>")
    };
    let corner = |z: f64| {
        format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 {z}\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    };
    for (density, height, mass) in
        [("density='600'", 1.0, 100.0), ("density='600'", 2.0, 200.0), ("mass='50'", 2.0, 50.0)]
    {
        folder.write("studies/a.xml", part(density));
        folder.write("studies/a.obj", corner(height));
        assert_all_near([table_on("cpu64", &folder).numbers("v0")[0]], [-mass * G / 1e4], 1e-6);
    }
}

#[test]
fn a_value_in_prose_can_name_a_run_below_it() {
    let runs = cells(&[
        ("scene", "[model.m]\nfile = 'm.xml'"),
        ("run first", "sweep.g = [2, 4]\nmeasure.v = 'm.ball.speed'"),
        ("run second", "g = 7\nmeasure.v = 'm.ball.speed'"),
    ]);
    let folder = folder_with(&mjcf(BALL, ""), "", "");
    let prose = "Sum `{= round(1000 * max(v / 1)) from first where g < 3}` and `{= round(100 * max(v)) from second}`.";
    folder.write("studies/s.md", runs.replace("Its summary.", prose));
    folder.study("run --engine cpu64").exits(0);
    let page = folder.read("reports/s/index.html");
    assert!(page.contains("2000") && page.contains("700"), "{page}");
    folder.write("studies/s.md", runs.replace("Its summary.", "`{= max(v) from frist}`"));
    folder.study("run --engine cpu64").exits(2).says("did you mean `first`");
}
