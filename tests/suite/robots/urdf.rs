//! What a URDF means on our solver, against closed forms.

use super::{G, assert_all_near, folder_with, measuring, table_on, values};

pub fn link(name: &str, mass: f64, more: &str) -> String {
    format!(
        "<link name='{name}'><inertial><mass value='{mass}'/>\
         <inertia ixx='0.1' iyy='0.1' izz='0.1' ixy='0' ixz='0' iyz='0'/></inertial>{more}</link>\n"
    )
}

/// A link of 2 kg on a slide along x from the base. `more` is inside the joint.
fn cart(name: &str, more: &str) -> String {
    link(name, 2.0, "")
        + &format!(
            "<joint name='{name}' type='prismatic'><parent link='base'/><child link='{name}'/>\
             <limit lower='-1' upper='3' effort='8' velocity='1'/>{more}</joint>\n"
        )
}

fn robot(rest: &str) -> String {
    format!("<robot name='r'>\n{}{rest}</robot>", link("base", 1.0, ""))
}

#[test]
fn the_base_is_free_unless_it_is_fixed() {
    assert_all_near(values(&robot(""), "", 1.0, ["m.base.vz"]), [-G], 1e-9);
    assert_all_near(values(&robot(""), "fixed = true", 1.0, ["m.base.vz"]), [0.0], 0.0);
}

#[test]
fn efforts_drives_limits_and_dynamics_act_on_a_joint() {
    for (inside, control, duration, signal, expected) in [
        ("", "4", 1.0, "rate", 2.0),
        ("", "100", 1.0, "rate", 4.0),
        ("", "4", 3.0, "q", 3.0),
        ("<dynamics friction='3'/>", "2.9", 1.0, "q", 0.0),
        ("<dynamics friction='3' damping='40'/>", "7", 1.0, "rate", 0.1),
        ("", "{ position = 0.1, stiffness = 50, damping = 20 }", 5.0, "q", 0.1),
        ("", "{ drive = { velocity = 0.2, damping = 40 } }", 1.0, "rate", 0.2),
    ] {
        let keys = format!("fixed = true\ncontrol.a = {control}");
        let found = values(&robot(&cart("a", inside)), &keys, duration, [&format!("m.a.{signal}")]);
        assert_all_near(found, [expected], 1e-6);
    }
}

#[test]
fn a_link_with_inertia_and_no_mass_only_adds_its_inertia() {
    let joints = "<joint name='j' type='continuous'><parent link='base'/><child link='a'/></joint>\
        <joint name='k' type='fixed'><parent link='a'/><child link='b'/><origin xyz='0 1 0'/></joint>";
    let model = robot(&(link("a", 1.0, "") + &link("b", 0.0, "") + joints));
    let found =
        values(&model, "fixed = true\ncontrol.j = 0.2", 1.0, ["m.j.rate", "m.a.displacement"]);
    assert_all_near(found, [1.0, 0.0], 1e-5);
}

#[test]
fn a_mimic_joint_follows_with_its_multiplier_and_offset() {
    let model =
        robot(&(cart("a", "") + &cart("b", "<mimic joint='a' multiplier='2' offset='0.5'/>")));
    let found = values(&model, "fixed = true\ncontrol.a = 5", 1.0, ["m.a.q", "m.b.q", "m.b.x"]);
    assert_all_near(found, [0.25, 1.0, 1.0], 1e-9);
}

#[test]
fn roll_pitch_and_yaw_turn_about_fixed_axes() {
    let joint = "<joint name='j' type='fixed'><parent link='base'/><child link='a'/>\
        <origin xyz='1 0 0' rpy='1.5707963267948966 0 1.5707963267948966'/></joint>";
    let tip = link("a", 1.0, "").replace("<mass", "<origin xyz='0 2 3'/><mass");
    let found = values(&robot(&(tip + joint)), "", 0.0, ["m.a.x", "m.a.y", "m.a.z"]);
    assert_all_near(found, [4.0, 0.0, 2.0], 1e-12);
}

#[test]
fn a_mesh_is_found_beside_the_file_and_in_its_package() {
    for (path, place) in [
        ("meshes/a.obj", "studies/meshes/a.obj"),
        ("package://hand/meshes/a.obj", "hand/meshes/a.obj"),
        ("package://renamed/meshes/a.obj", "meshes/a.obj"),
    ] {
        let mesh = format!(
            "<collision><geometry><mesh filename='{path}' scale='1 1 0.5'/></geometry></collision>"
        );
        let looks = "<visual><geometry><mesh filename='gone.dae'/></geometry></visual>";
        let model = format!("<robot>{}</robot>", link("base", 1.0, &(mesh + looks)));
        let keys = "pos = [0, 0, 0.6]\n[body.floor]\nplane = [0, 0, 1]";
        let folder = folder_with(&model, keys, &measuring("", &["m.base.z"]));
        folder.write(
            place,
            "v 1 1 -1\nv -1 1 -1\nv 0 -1 -1\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n",
        );
        assert_all_near([table_on("cpu64", &folder).numbers("v0")[0]], [0.5], 1e-6);
    }
}

#[test]
fn an_axis_that_bullet_would_not_normalise_gets_a_warning() {
    let folder = folder_with(&robot(&cart("a", "<axis xyz='0 1 1'/>")), "", "");
    folder.study("run --engine cpu64").exits(0).says("not of length 1").says("m.xml:4");
}

#[test]
fn a_planar_joint_is_unsupported_with_its_line() {
    let model = robot(&cart("a", "").replace("prismatic", "planar"));
    let table = table_on("cpu64", &folder_with(&model, "", &measuring("", &["m.a.z"])));
    assert_eq!(table.texts("status"), ["unsupported"]);
    assert!(table.texts("note")[0].contains("m.xml:4"), "{:?}", table.texts("note"));
}
