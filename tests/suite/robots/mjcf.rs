//! What an MJCF file means on our solver, against closed forms.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use super::{G, assert_all_near, folder_with, measuring, mjcf, table_on, values, values_on};
use crate::common::assert_near;

/// A body of 2 kg on a slide along x.
fn cart(name: &str, joint: &str) -> String {
    format!(
        "<body name='{name}'><joint name='{name}' type='slide' axis='1 0 0' {joint}/>\
         <geom size='0.1' mass='2' contype='0' conaffinity='0'/></body>"
    )
}

#[test]
fn every_way_to_give_an_orientation_gives_the_same_one() {
    let radians = "<compiler angle='radian'/>";
    for (turn, rest) in [
        ("quat='2 0 2 0'", ""),
        ("euler='0 90 0'", ""),
        ("euler='90 0 0'", "<compiler eulerseq='YXZ'/>"),
        ("euler='0 1.5707963267948966 0'", radians),
        ("axisangle='0 3 0 90'", ""),
        ("xyaxes='0 0 -1 0 2 1'", ""),
        ("zaxis='5 0 0'", ""),
    ] {
        let model =
            mjcf(&format!("<body name='b' {turn}><geom size='1' pos='0 0 2'/></body>"), rest);
        let found = values(&model, "", 0.0, ["m.b.qw", "m.b.qy", "m.b.x", "m.b.z"]);
        assert_all_near(found, [FRAC_1_SQRT_2, FRAC_1_SQRT_2, 2.0, 0.0], 1e-12);
    }
}

#[test]
fn a_geom_takes_what_it_lacks_from_its_classes_and_gives_its_body_inertia() {
    let classes = "<default><geom density='500'/><default class='rod'><geom type='cylinder' size='0.1'/>\
        <default class='dense'><geom density='2000'/></default></default></default>";
    let rod = "fromto='0 0 0 0.6 0 0'";
    let bodies = format!(
        "<body name='a' childclass='rod'><freejoint/><geom {rod}/></body>\
         <body name='b' pos='0 1 0' childclass='rod'><freejoint/><geom class='dense' {rod}/></body>"
    );
    let found = values(
        &mjcf(&bodies, classes),
        "",
        0.0,
        ["m.a.mass", "m.b.mass", "m.a.x", "m.a.ixx", "m.a.izz"],
    );
    let mass = 500.0 * PI * 0.01 * 0.6;
    assert_all_near(
        found,
        [mass, 4.0 * mass, 0.3, mass * 0.005, mass * (0.03 + 0.36) / 12.0],
        1e-12,
    );
}

#[test]
fn a_scaled_mesh_in_an_included_file_gives_its_volume() {
    let model = "<mujoco><compiler meshdir='shapes'/><include file='parts/a.xml'/></mujoco>";
    let folder = folder_with(model, "", &measuring("duration = 0", &["m.b.mass", "m.b.z"]));
    let part = "<mujoco><asset><mesh file='corner.obj' scale='1 2 3'/></asset>\
        <worldbody><body name='b'><freejoint/><geom type='mesh' mesh='corner'/></body></worldbody></mujoco>";
    folder.write("studies/parts/a.xml", part);
    let corner = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
    folder.write("studies/shapes/corner.obj", corner);
    let table = table_on("cpu64", &folder);
    assert_all_near([table.numbers("v0")[0], table.numbers("v1")[0]], [1000.0, 0.75], 1e-9);
}

#[test]
fn several_joints_on_one_body_move_it_as_one_mass() {
    let body = "<body name='b' gravcomp='0.25'><joint name='x' type='slide' axis='1 0 0'/>\
        <joint name='z' type='slide' ref='2'/><joint name='turn' axis='0 1 0'/><geom size='0.5' mass='2'/></body>";
    let motors =
        "<actuator><motor name='x' joint='x'/><motor name='turn' joint='turn'/></actuator>";
    let found = values(
        &mjcf(body, motors),
        "control = { x = 6, turn = 0.2 }",
        1.0,
        ["m.b.x", "m.z.q", "m.turn.rate"],
    );
    assert_all_near(found, [1.5, 2.0 - 0.75 * G / 2.0, 1.0], 1e-6);
}

/// How fast a block slows on a floor, over g, with these attributes of each and these sections.
fn coefficient(engine: &str, floor: &str, block: &str, rest: &str) -> f64 {
    let bodies = format!(
        "<geom name='floor' type='plane' size='1 1 1' {floor}/><body name='b' pos='0 0 0.01'><freejoint/>\
         <geom name='block' type='box' size='0.1 0.1 0.01' {block}/></body>"
    );
    let rest = format!("{rest}<keyframe><key name='go' qvel='3 0 0 0 0 0'/></keyframe>");
    (3.0 - values_on(engine, [&mjcf(&bodies, &rest), "keyframe = 'go'"], 0.1, ["m.b.vx"])[0])
        / (0.1 * G)
}

#[test]
fn friction_between_geoms_follows_the_rule_of_mjcf() {
    has_the_rule_of_mjcf("cpu64", 1e-6);
}

pub fn has_the_rule_of_mjcf(engine: &str, tolerance: f64) {
    let pair = "<contact><pair geom1='floor' geom2='block' friction='0.15 0.15'/></contact>";
    for (floor, block, rest, expected) in [
        ("", "friction='0.3'", "", 1.0),
        ("friction='0.2'", "friction='0.3'", "", 0.3),
        ("friction='0.2' priority='1'", "friction='0.3'", "", 0.2),
        ("condim='1'", "friction='0.3'", "", 1.0),
        ("condim='1'", "condim='1'", "", 0.0),
        ("condim='1' priority='2'", "", "", 0.0),
        ("", "", pair, 0.15),
        ("contype='0' conaffinity='0'", "", pair, 0.15),
    ] {
        assert_near(coefficient(engine, floor, block, rest), expected, tolerance);
    }
}

#[test]
fn masks_excludes_and_parents_decide_what_touches() {
    let exclude = "<contact><exclude body1='table' body2='b'/></contact>";
    for (table, ball, rest, falls) in [
        ("", "", "", false),
        ("contype='2' conaffinity='2'", "", "", true),
        ("contype='2' conaffinity='0'", "conaffinity='6'", "", false),
        ("", "", exclude, true),
        ("", "", "<option><flag contact='disable'/></option>", true),
    ] {
        let bodies = format!(
            "<body name='table'><geom type='box' size='1 1 0.1' {table}/></body>\
             <body name='b' pos='0 0 0.2'><freejoint/><geom size='0.1' {ball}/></body>"
        );
        let expected = if falls { -G * 0.1 } else { 0.0 };
        assert_all_near(values(&mjcf(&bodies, rest), "", 0.1, ["m.b.vz"]), [expected], 1e-6);
    }
    let nested = "<body name='a' gravcomp='1'><joint/><geom type='box' size='1 1 0.1'/>\
        <body name='b' pos='0 0 0.2'><joint type='slide'/><geom size='0.1'/></body></body>";
    assert_all_near(values(&mjcf(nested, ""), "", 0.1, ["m.b.vz"]), [-G * 0.1], 1e-6);
}

#[test]
fn frictionloss_holds_exactly_up_to_its_limit() {
    let model =
        mjcf(&cart("a", "frictionloss='3'"), "<actuator><motor name='f' joint='a'/></actuator>");
    assert_all_near(values(&model, "control.f = 2.99", 1.0, ["m.a.q"]), [0.0], 1e-9);
    assert_all_near(values(&model, "control.f = 5", 1.0, ["m.a.rate"]), [1.0], 1e-9);
}

#[test]
fn each_kind_of_actuator_settles_where_its_law_says() {
    let spring = "stiffness='100' damping='30'";
    for (joint, actuator, [q, rate]) in [
        (spring, "motor gear='5'", [0.1, 0.0]),
        (spring, "motor gear='5' ctrlrange='-1 1'", [0.05, 0.0]),
        (spring, "motor gear='5' forcerange='-1 0.4'", [0.02, 0.0]),
        (spring, "position kp='300' kv='20'", [1.5, 0.0]),
        (spring, "general gainprm='10' biastype='affine' biasprm='5 -150 -5'", [0.1, 0.0]),
        ("damping='30'", "velocity kv='10'", [1.475, 0.5]),
    ] {
        let model = mjcf(
            &cart("a", joint),
            &format!("<actuator><{actuator} name='u' joint='a'/></actuator>"),
        );
        let found = values(&model, "control.u = 2", 3.0, ["m.a.q", "m.a.rate"]);
        assert_near(found[0], q, if rate == 0.0 { 1e-6 } else { 1e-3 });
        assert_near(found[1], rate, 1e-6);
    }
}

#[test]
fn a_fixed_tendon_shares_its_force_and_an_equality_ties_two_joints() {
    let carts = cart("a", "") + &cart("b", "");
    let tendon = "<tendon><fixed name='t'><joint joint='a' coef='1'/><joint joint='b' coef='-3'/></fixed></tendon>\
        <actuator><motor name='u' tendon='t'/></actuator>";
    let rates =
        |rest: &str| values(&mjcf(&carts, rest), "control.u = 2", 1.0, ["m.a.rate", "m.b.rate"]);
    assert_all_near(rates(tendon), [1.0, -3.0], 1e-9);
    let tied =
        format!("{tendon}<equality><joint joint1='a' joint2='b' polycoef='0 2 0 0 0'/></equality>");
    assert_all_near(rates(&tied), [-0.4, -0.2], 1e-9);
    let taut = "<tendon><fixed name='s'><joint joint='b' coef='4'/><joint joint='a' coef='-2'/></fixed></tendon>\
        <equality><tendon tendon1='s'/></equality>";
    assert_all_near(rates(&format!("{tendon}{taut}")), [-0.4, -0.2], 1e-9);
}

#[test]
fn connect_makes_a_pendulum_and_weld_holds_still() {
    let bob = "<body name='b' pos='1 0 0'><freejoint/><geom size='0.001'/></body>";
    let swung = mjcf(bob, "<equality><connect body1='b' anchor='-1 0 0'/></equality>");
    let [length, z, speed] = values(&swung, "", 0.5, ["hypot(m.b.x, m.b.z)", "m.b.z", "m.b.speed"]);
    assert!(z < -0.9);
    assert_all_near([length, speed], [1.0, (-2.0 * G * z).sqrt()], 1e-4);
    let held = mjcf(bob, "<equality><weld body1='b'/></equality>");
    assert_all_near(values(&held, "", 0.5, ["m.b.displacement"]), [0.0], 1e-9);
}

#[test]
fn a_keyframe_gives_positions_velocities_and_controls() {
    let rest = "<actuator><motor name='u' joint='a'/></actuator><keyframe><key qpos='3' qvel='1' ctrl='4'/></keyframe>";
    let model = mjcf(&cart("a", ""), rest);
    assert_all_near(values(&model, "keyframe = 'key0'", 1.0, ["m.a.q", "m.a.x"]), [5.0, 5.0], 1e-9);
    assert_all_near(
        values(&model, "keyframe = 'key0'\ncontrol.u = 0", 1.0, ["m.a.q"]),
        [4.0],
        1e-9,
    );
}

#[test]
fn what_cannot_be_translated_is_unsupported_with_its_element_and_line() {
    let sites = "<site name='s'/><body name='b'><joint name='j'/><geom size='1'/><site name='e' pos='1 0 0'/></body>";
    for (line, words) in [
        ("<option density='1000'/>", "`density`"),
        ("<option invented='3'/>", "`invented`"),
        (
            "<worldbody><body><freejoint/><geom type='ellipsoid' size='1 2 3'/></body></worldbody>",
            "<geom",
        ),
        (
            "<tendon><spatial stiffness='1'><site site='s'/><site site='e'/></spatial></tendon>",
            "<spatial",
        ),
        ("<actuator><general joint='j' dyntype='filter'/></actuator>", "dyntype"),
        ("<actuator><adhesion body='b' ctrlrange='0.5 1'/></actuator>", "<adhesion"),
        ("<default><intvelocity/></default><actuator><general joint='j'/></actuator>", "dyntype"),
        ("<equality><joint joint1='j' polycoef='1 0 0 0 0'/></equality>", "<joint"),
        ("<worldbody><replicate count='2'><geom size='1'/></replicate></worldbody>", "<replicate"),
    ] {
        let table =
            table_on("cpu64", &folder_with(&mjcf(sites, line), "", &measuring("", &["m.b.z"])));
        let note = table.texts("note")[0];
        assert_eq!(table.texts("status"), ["unsupported"], "{line}");
        assert!(note.contains(words) && note.contains("m.xml:5"), "{note}");
    }
}

#[test]
fn what_changes_no_motion_is_no_obstacle() {
    let bodies = "<light/><body name='b'><freejoint/><camera/><site name='s'/><geom size='1' solimp='0.9 0.99'/>\
        <geom type='ellipsoid' size='1 2 3' mass='0' contype='0' conaffinity='0'/></body>";
    let rest = "<option density='0' cone='elliptic'/><visual/><sensor><gyro site='s'/></sensor>";
    assert_all_near(values(&mjcf(bodies, rest), "", 1.0, ["m.b.vz"]), [-G], 1e-9);
}
