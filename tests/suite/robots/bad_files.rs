//! Files as people save them, and files that are wrong.

use super::urdf::link;
use super::{assert_all_near, folder_with, measuring, mjcf, table_on};

const BALL: &str = "<body name='b'><joint name='j'/><geom name='g' size='1' mass='2'/></body>";

#[track_caller]
fn refuses(model: &str, keys: &str, place: &str, words: &str) {
    let folder = folder_with(model, keys, "");
    folder.write("studies/loop.xml", "<mujoco>\n\n<include file='m.xml'/></mujoco>");
    folder.write("studies/broken.obj", "v 0 0 0\nv 1 zero 0\n");
    folder.study("run --engine cpu64").exits(2).says(place).says(words).says("hint:");
}

#[test]
fn a_wrong_mjcf_file_gets_its_file_and_line() {
    let mesh = |file: &str| {
        format!(
            "<asset><mesh name='a' file='{file}'/></asset><worldbody><geom type='mesh' mesh='a'/></worldbody>"
        )
    };
    for (line, place, words) in [
        ("<include file='gone.xml'/>", "m.xml:5", "gone.xml"),
        ("<include file='loop.xml'/>", "loop.xml:3", "cycle"),
        (&mesh("gone.stl"), "m.xml:5", "gone.stl"),
        (&mesh("broken.obj"), "broken.obj:2", "zero"),
        (&mesh("https://localhost/a.stl"), "m.xml:5", "only files of this machine"),
        ("<include file='//localhost/share/a.xml'/>", "m.xml:5", "only files of this machine"),
        ("<option></optoin>", "m.xml:5", "optoin"),
        ("<option timestep=0.1/>", "m.xml:5", "XML"),
        ("<option timestep='fast'/>", "m.xml:5", "fast"),
        ("<option gravity='0 0 nan'/>", "m.xml:5", "nan"),
        ("<worldbody><geom class='none' size='1'/></worldbody>", "m.xml:5", "none"),
        (
            "<worldbody><body><joint axis='0 0 0'/><geom size='1'/></body></worldbody>",
            "m.xml:5",
            "axis",
        ),
        ("<actuator><motor joint='k'/></actuator>", "m.xml:5", "`k`"),
        ("<keyframe><key name='k' qpos='1 2'/></keyframe>", "m.xml:5", "qpos"),
    ] {
        let keys = if line.contains("keyframe") { "keyframe = 'k'" } else { "" };
        refuses(&mjcf(BALL, line), keys, place, words);
    }
    refuses("<sdf/>", "", "m.xml:1", "<robot>");
    refuses("", "", "m.xml", "no XML element");
}

#[test]
fn a_wrong_urdf_gets_its_file_and_line() {
    let joint = |parent: &str, child: &str| {
        format!(
            "<joint name='{parent}{child}' type='fixed'><parent link='{parent}'/><child link='{child}'/></joint>"
        )
    };
    let shape =
        "<collision><geometry><mesh filename='package://p/gone.stl'/></geometry></collision>";
    for (line, words) in [
        (joint("a", "c"), "`c`"),
        (joint("a", "b") + &joint("b", "a"), "link"),
        (joint("a", "b").replace("fixed", "revolve"), "revolute"),
        (link("c", 1.0, shape), "ROS_PACKAGE_PATH"),
        (link("c", -1.0, "") + &joint("a", "b") + &joint("a", "c"), "mass"),
    ] {
        let model = format!(
            "<robot>{}{}</robot>",
            (link("a", 1.0, "") + &link("b", 1.0, "")).replace('\n', ""),
            line.replace('\n', "")
        );
        refuses(&format!("\n\n{model}"), "", "m.xml:3", words);
    }
}

#[test]
fn a_wrong_key_of_a_model_gets_the_studys_line() {
    for (keys, words) in [
        ("keyframe = 'home'", "home"),
        ("control.grip = 1", "grip"),
        ("set = { 'geom.h.friction' = 1 }", "`h`"),
        ("set = { 'geom.g.fricton' = 1 }", "did you mean `friction`"),
        ("set = { 'option.timestep' = 1 }", "`dt`"),
        ("set = { 'compiler.meshdir' = 1 }", "cannot change"),
        ("append = \"<include file='loop.xml'/>\"", "cannot name a file"),
        ("fixed = true", "for a URDF"),
    ] {
        refuses(&mjcf(BALL, ""), keys, "s.md:8", words);
    }
}

#[test]
fn a_model_past_a_limit_is_refused() {
    let free = "<body><freejoint/><geom size='1'/></body>";
    for (bodies, words) in [
        (free.repeat(1025), "1,024"),
        ("<site/>".repeat(100_000), "100,000"),
        ("<frame>".repeat(500) + &"</frame>".repeat(500), "400"),
        (format!("<body>{}</body>", "<geom size='1'/>".repeat(4097)), "4,096"),
        ("<geom size='1e60'/>".into(), "1e50"),
    ] {
        refuses(&mjcf(&bodies, ""), "", "m.xml:3", words);
    }
}

#[test]
fn entities_are_never_expanded() {
    let declared = "<!DOCTYPE mujoco [<!ENTITY a SYSTEM 'loop.xml'>]>\n";
    refuses(&(declared.to_owned() + &mjcf("<body name='&a;'/>", "")), "", "m.xml:4", "entity");
}

#[test]
fn every_way_to_save_a_file_gives_the_same_model() {
    let clean = mjcf(&BALL.replace("name='g'", "name='größe µ'"), "<!-- 20 °C -- dry -->");
    let declared = format!("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n{clean}");
    let wide = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{declared}").into_bytes(),
        declared.replace('\n', "\r\n").replace('\'', "\"").into_bytes(),
        clean.chars().map(|c| c as u8).collect(),
        wide,
    ] {
        let folder = folder_with(
            "",
            "set = { 'geom.größe µ.mass' = 3 }",
            &measuring("duration = 0", &["m.b.mass"]),
        );
        folder.write("studies/m.xml", bytes);
        assert_all_near([table_on("cpu64", &folder).numbers("v0")[0]], [3.0], 1e-12);
    }
}
