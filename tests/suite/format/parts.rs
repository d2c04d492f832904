//! Bodies of parts: their mass properties, and the points that are written in their axes.

use std::f64::consts::PI;

use super::scenes::{assert_all_near, measured};
use super::{quiet, refuses, scene, warns};

const INERTIA: [&str; 7] = ["b.mass", "b.x", "b.y", "b.z", "b.ixx", "b.iyy", "b.izz"];

#[test]
fn a_box_cut_into_turned_parts_has_the_mass_properties_of_the_whole() {
    let cut = r#"[body.b]
        pos = [1, 2, 3]
        density = 500
        parts = [
          { box = [0.1, 0.2, 0.5], pos = [-0.2, 0, 0] },
          { box = [0.5, 0.2, 0.2], pos = [0.1, 0, 0], rotate = [0, "pi / 2", 0] },
        ]"#;
    let whole = "[body.b]\npos = [1, 2, 3]\ndensity = 500\nbox = [0.3, 0.2, 0.5]";
    assert_all_near(measured(cut, 0.0, INERTIA), measured(whole, 0.0, INERTIA));
}

#[test]
fn a_bodys_mass_scales_its_parts_and_its_centre_turns_with_it() {
    let dumbbell = r#"[body.b]
        mass = 8
        rotate = [0, 0, "pi / 2"]
        parts = [
          { sphere = 0.1, mass = 3 },
          { sphere = 0.1, mass = 1, pos = [1, 0, 0] },
          { capsule = [0.01, 0.5], density = 0, pos = [0.5, 0, 0], rotate = [0, "pi / 2", 0] },
          { sphere = 5, enabled = false },
        ]"#;
    let (own, apart) = (0.4 * 8.0 * 0.01, 6.0 * 0.0625 + 2.0 * 0.5625);
    let expected = [8.0, 0.0, 0.25, 0.0, own, own + apart, own + apart];
    assert_all_near(measured(dumbbell, 0.0, INERTIA), expected);
}

#[test]
fn a_ring_of_repeated_parts_has_its_centre_exactly_on_its_axis() {
    let ring = r#"[body.b]
        parts = [{ repeat = 7, sphere = 0.1, pos = ["cos(2 * pi * i / 7)", "sin(2 * pi * i / 7)", 0] }]
        spin = [0, 0, 1]"#;
    let mass = 7.0 * 1000.0 * 4.0 / 3.0 * PI * 1e-3;
    assert_all_near(measured(ring, 0.0, ["b.mass", "b.izz"]), [mass, mass * 1.004]);
    assert_eq!(measured(ring, 0.0, ["b.x", "b.y", "b.lx", "b.ly"]), [0.0; 4]);
}

#[test]
fn a_turned_part_and_six_numbers_give_the_momentum_of_a_turned_body() {
    let read = ["b.lx", "b.ly", "b.lz", "b.rotational"];
    let (shape, spin) =
        ("box = [0.1, 0.2, 0.3], mass = 3, rotate = [0.3, -0.5, 0.7]", "spin = [1, 2, 3]");
    let turned = format!("body.b = {{ {shape}, {spin} }}");
    let part = format!("body.b = {{ parts = [{{ {shape} }}], {spin} }}");
    assert_all_near(measured(&part, 0.0, read), measured(&turned, 0.0, read));
    let tensor = format!("[body.b]\nsphere = 1\ninertia = [2, 2.5, 3, 0.1, 0.2, -0.3]\n{spin}");
    assert_all_near(measured(&tensor, 0.0, read), [2.8, 4.2, 8.6, 18.5]);
}

#[test]
fn com_moves_the_centre_of_mass_but_not_the_axes_of_frames_and_markers() {
    let scene = r#"
        [body.b]
        sphere = 0.5
        mass = 10
        pos = [1, 0, 0]
        rotate = ["pi / 2", 0, 0]
        com = [0, 0.2, 0]
        spin = [1, 0, 0]
        [body.other]
        sphere = 0.1
        frame = "b"
        pos = [0, 1, 0]
        [marker.origin]
        body = "b"
        [marker.top]
        body = "b"
        point = [0, 0.5, 0]"#;
    let read = ["b.z", "b.ixx", "other.z", "origin.z", "origin.vy", "top.z"];
    assert_all_near(measured(scene, 0.0, read), [0.2, 1.0, 1.0, 0.0, 0.2, 0.5]);
}

#[test]
fn a_springs_points_set_its_length_and_its_rate() {
    let scene = r#"
        [body.a]
        sphere = 0.1
        com = [0.05, 0, 0]
        [body.b]
        sphere = 0.1
        pos = [0, 3, 0]
        spin = [0, 0, 2]
        [[spring]]
        name = "s"
        bodies = ["a", "b"]
        points = [[1, 0, 0], [1, 0, 0]]
        stiffness = 10
        damping = 0.5
        length = 1
        [[spring]]
        name = "slack"
        bodies = ["a"]
        points = [0, 0, 1]
        to = [0, 0, 5]
        stiffness = 10"#;
    assert_all_near(
        measured(scene, 0.0, ["s.force", "s.energy", "slack.force"]),
        [21.0, 20.0, 0.0],
    );
}

#[test]
fn loads_and_impulses_act_at_points_of_the_bodys_axes_or_else_at_its_centre_of_mass() {
    let spin = |action: &str| {
        let body = "[body.b]\nsphere = 1\nmass = 2.5\ncom = [0.25, 0, 0]";
        measured(&format!("gravity = [0, 0, 0]\n{body}\n{action}\nbody = 'b'"), 0.0125, ["b.wz"])[0]
    };
    let (load, event) =
        ("[[load]]\nforce = [0, 0.08, 0]", "[[event]]\ntime = 0\nimpulse = [0, 1e-3, 0]");
    for action in [load, event] {
        assert_eq!(spin(action), 0.0);
        assert_all_near([spin(&format!("{action}\npoint = [1, 0, 0]"))], [0.75e-3]);
    }
    for moving in ["0 * t", "0 * b.x"] {
        assert_all_near([spin(&format!("{load}\npoint = ['{moving}', 0, 0]"))], [-0.25e-3]);
    }
}

const STOOL: &str = "[body.floor]\nplane = [0, 0, 1]\n[body.stool]\nparts = [\n\
    { box = [0.5, 0.5, 0.1], pos = [0, 0, 1] },\n\
    { repeat = 2, sphere = 0.1, pos = ['0.8 * i - 0.4', 0, 0.1] }]\n";

#[test]
fn only_parts_overlap_and_not_the_room_between_them() {
    let ball = "[body.ball]\nsphere = 0.2\npos = [0, 0, 0.5]\n";
    quiet(&format!("{STOOL}{ball}"));
    let read = ["stool.penetration", "ball.penetration"];
    let sunk = format!("{STOOL}pos = [0, 0, -0.01]\n{ball}");
    assert_all_near(measured(&sunk, 0.0, read), [0.01, 0.0]);
    warns(&scene(&sunk), "stool", "`stool` starts 10 mm inside `floor`");
    let raised = format!("{STOOL}{}", ball.replace("0.5]", "0.73]"));
    assert_all_near(measured(&raised, 0.0, read), [0.03, 0.03]);
}

#[test]
fn bodies_that_do_not_collide_may_overlap() {
    let both = "[body.b]\nrepeat = 2\nsphere = 0.1\n";
    for apart in [
        "[[pair]]\nbodies = ['b', 'b']\ncollide = false",
        "[joint.j]\nkind = 'ball'\nbodies = ['b0', 'b1']",
    ] {
        quiet(&format!("{both}{apart}"));
        assert_eq!(measured(&format!("{both}{apart}"), 0.0, ["b0.penetration"]), [0.0]);
    }
    let touching = format!("{both}[joint.j]\nkind = 'ball'\nbodies = ['b0', 'b1']\ncollide = true");
    assert_all_near(measured(&touching, 0.0, ["b0.penetration"]), [0.2]);
}

#[test]
fn impossible_parts_and_inertias_are_refused() {
    for (keys, marked, words) in [
        ("parts = []", "b", "has no parts"),
        ("parts = [{ pos = [0, 0, 1] }]", "{ pos = [0, 0, 1] }", "this part has no shape"),
        ("parts = [{ plane = [0, 0, 1] }]", "[0, 0, 1]", "a plane cannot be a part"),
        ("parts = [{ sphere = 1, mass = -1 }]", "-1", "must be 0 or more"),
        ("parts = [{ sphere = 1, mass = 0 }]\nmass = 1", "b", "at least one part needs a mass"),
        ("parts = [{ sphere = 1, mass = 1, density = 1 }]", "density", "cannot both be given"),
        ("parts = [{ sphere = 1, postion = [0, 0, 0] }]", "postion", "unknown key"),
        ("parts = [{ sphere = 1, pos = [1e300, 0, 0] }, { sphere = 1 }]", "b", "too large"),
        ("parts = [{ sphere = 1, repeat = 5000 }]", "5000", "at most 4,096 parts"),
        (
            "repeat = 5\nparts = [{ sphere = 1, repeat = 1000 }]",
            "{ sphere = 1, repeat = 1000 }",
            "at most 4,096 parts",
        ),
        ("sphere = 1\nparts = [{ sphere = 1 }]", "parts", "cannot both be given"),
        ("plane = [0, 0, 1]\ncom = [0, 0, 2]", "[0, 0, 2]", "no centre of mass"),
        ("sphere = 1\ninertia = [1, 1, 1, 0, 0]", "[1, 1, 1, 0, 0]", "needs 6 values"),
        ("sphere = 1\ninertia = [1, 1, 1, 2, 0, 0]", "[1, 1, 1, 2, 0, 0]", "not positive definite"),
        ("sphere = 1\ninertia = [1, 1, 1, 0.6, 0, 0]", "[1, 1, 1, 0.6, 0, 0]", "no body has this"),
    ] {
        refuses(&scene(&format!("[body.b]\n{keys}")), marked, words);
    }
}

#[test]
fn points_and_collide_are_for_rigid_bodies() {
    let both = "[body.b]\nsphere = 1\n[soft.rope]\npoints = [[0, 0, 5], [0, 0, 6]]\n";
    let spring = "[[spring]]\nbodies = ['b', 'rope']\nstiffness = 1\n";
    for (keys, marked, words) in [
        (format!("{spring}points = [[0, 0, 1]]"), "[[0, 0, 1]]", "one point for each"),
        (format!("{spring}points = [[0, 0, 1], [0, 0, 2]]"), "[0, 0, 2]", "soft body has no axes"),
        ("[[pair]]\nbodies = ['b', 'rope']\ncollide = false".into(), "rope", "two rigid bodies"),
    ] {
        refuses(&scene(&format!("{both}{keys}")), marked, words);
    }
}
