//! Hulls and terrain that a study describes itself: mass properties, overlaps and errors.

use super::coasting::{coast, coast_in};
use super::scenes::assert_all_near;
use super::{quiet, refuses, scene, warns};
use crate::common::{Folder, assert_near};

const CUBE: &str = "hull = [[-1, -1, -1], [1, -1, -1], [-1, 1, -1], [1, 1, -1], [0, 0, 0], \
    [-1, -1, 1], [1, -1, 1], [-1, 1, 1], [1, 1, 1]]";
const FLAT: &str = "[body.ground]\nterrain = { size = [9, 9], count = [13, 7], height = 0 }\n";

#[test]
fn a_hull_has_the_mass_properties_of_its_solid() {
    let read = ["b.mass", "b.x", "b.y", "b.z", "b.ixx", "b.lx", "b.ly", "b.lz"];
    let rest = "pos = [1, 2, 3]\nrotate = [0.1, 0.2, 0.3]\nspin = [1, 0, 2]";
    let [hull, primitive] = [&format!("{CUBE}\nscale = [0.1, 0.2, 0.3]"), "box = [0.1, 0.2, 0.3]"]
        .map(|shape| coast(&format!("[body.b]\n{shape}\n{rest}"), 0.0, read));
    assert_all_near(hull, primitive);

    // A cube's corner has the moments 3·m·a²/40 about its centroid, and the products m·a²/80.
    let corner = "[body.b]\nhull = [[0, 0, 0], [2, 0, 0], [0, 2, 0], [0, 0, 2]]\n\
        density = 6\nspin = [1, 0, 0]";
    assert_all_near(coast(corner, 0.0, read), [8.0, 0.5, 0.5, 0.5, 2.4, 2.4, 0.4, 0.4]);
}

#[test]
fn each_row_and_each_copy_gets_the_hull_of_its_own_numbers() {
    let scene =
        format!("[body.b]\nrepeat = 2\n{CUBE}\nscale = 's * (i + 1)'\npos = ['9 * i', 0, 0]");
    let run = "duration = 0\n[sweep]\ns = [0.5, 1]";
    let masses = &coast_in(&Folder::new(), &scene, run, &["b0.mass + b1.mass"])[0];
    assert_all_near([masses[0], masses[1]], [9000.0, 72000.0]);
}

#[test]
fn a_cube_as_a_hull_overlaps_every_shape_as_deeply_as_a_box() {
    let others = [
        "plane = [0, 0, -1]",
        "sphere = 0.5",
        "sphere = 0.01\nframe = 'b'",
        "box = [0.3, 0.5, 0.4]",
        "capsule = [0.2, 0.5]",
        "cylinder = [0.4, 0.3]",
    ];
    let pose = "rotate = [0.4, 0.1, 0.2]\npos = [0.5, 0.9, 0.98]";
    let bodies = others
        .iter()
        .enumerate()
        .map(|(n, own)| format!("[body.o{n}]\n{own}\nfixed = true\n{pose}\n"));
    let others: String = bodies.collect();
    let read = ["o0", "o1", "o2", "o3", "o4", "o5"].map(|name| format!("{name}.penetration"));
    let [hull, primitive] = [CUBE, "box = [1, 1, 1]"].map(|shape| {
        let scene = format!("[body.b]\n{shape}\nrotate = [0.1, -0.2, 0.05]\n{others}");
        coast(&scene, 0.0, read.each_ref())
    });
    assert!(primitive.iter().all(|&depth| depth > 0.01), "{primitive:?}");
    assert_all_near(hull, primitive);
}

#[test]
fn two_hulls_overlap_by_the_shortest_move_that_parts_them() {
    let crossed = |height: f64| {
        let below = format!("[body.a]\n{CUBE}\nrotate = ['pi / 4', 0, 0]\n");
        format!(
            "{below}[body.b]\n{CUBE}\nrotate = [0, 'pi / 4', 0]\npos = [0, 0, '2 * sqrt(2) + {height}']"
        )
    };
    assert_all_near(coast(&crossed(-0.1), 0.0, ["a.penetration"]), [0.1]);
    assert_eq!(coast(&crossed(1e-6), 0.0, ["a.penetration"]), [0.0]);
    warns(&scene(&crossed(-0.1)), "b", "`b` starts 0.1 m inside `a`");
}

#[test]
fn every_shape_sinks_into_a_flat_mesh_as_into_a_plane() {
    let shapes =
        [CUBE, "box = [1, 1, 1]", "sphere = 1", "capsule = [0.5, 0.5]", "cylinder = [1, 1]"];
    let bodies = shapes.iter().enumerate().map(|(n, shape)| {
        format!(
            "[body.b{n}]\n{shape}\nrotate = [0.02, 0.01, 1]\npos = ['3.3 * {n} - 6.6', 0.4, 0.99]\n"
        )
    });
    let bodies: String = bodies.collect();
    let read = ["b0", "b1", "b2", "b3", "b4"].map(|name| format!("{name}.penetration"));
    let [mesh, plane] = [FLAT, "[body.ground]\nplane = [0, 0, 1]\n"]
        .map(|ground| coast(&format!("{ground}{bodies}"), 0.0, read.each_ref()));
    assert!(plane.iter().all(|&depth| depth > 0.009), "{plane:?}");
    assert_all_near(mesh, plane);
    quiet(&format!("{FLAT}[body.b]\n{CUBE}\npos = [0, 0, 1]\nvelocity = [5, 0, 0]"));
}

#[test]
fn a_terrain_follows_its_formula_whatever_a_parameter_x_is() {
    let scene = "[body.ground]\npos = [0, 0, 1]\n\
        terrain = { size = [2, 4], count = [3, 5], height = 'slope * x + 0 * y' }\n\
        [body.ball]\nsphere = 0.5\npos = [1, 3.5, '1 + slope + 0.25']";
    let run = "duration = 0\n[sweep]\nx = [100]\nslope = [0, 0.75]";
    let depths = &coast_in(&Folder::new(), scene, run, &["ball.penetration"])[0];
    assert_near(depths[0], 0.25, 1e-9);
    assert_near(depths[1], 0.5 - 0.25 * 0.8, 1e-9);
}

#[test]
fn shapes_that_cannot_be_are_refused() {
    let square = "[[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]]";
    let grid = |keys: &str| format!("terrain = {{ size = [1, 1], {keys} }}");
    for (keys, marked, words) in [
        (format!("hull = {square}"), square, "the hull is flat"),
        ("hull = []".into(), "[]", "the hull has no points"),
        ("hull = [[0, 0]]".into(), "[0, 0]", "needs 3 values"),
        ("hull = 7".into(), "7", "or a file"),
        ("mesh = [[0, 0, 0]]".into(), "[[0, 0, 0]]", "an OBJ or STL file"),
        ("mesh = 'bowl.step'".into(), "bowl.step", "not an OBJ or STL file"),
        ("mesh = 'bowl.stl'".into(), "bowl.stl", "there is no such file"),
        (format!("scale = -2\n{CUBE}"), "-2", "must be above 0"),
        ("sphere = 1\nscale = 2".into(), "2", "goes with `hull` or `mesh`"),
        (grid("count = [1.0, 5], height = 0"), "1.0", "a whole number from 2"),
        (grid("count = [9e9, 9e9], height = 0"), "[9e9, 9e9]", "the limit of 1,000,000"),
        (grid("count = [3, 3], height = 'ln(x)'"), "ln(x)", "here `x` is -1"),
        (grid("count = [3, 3], height = 'z'"), "z", "unknown name"),
        (grid("count = [3, 3], height = 0") + "\nfixed = false", "false", "is always fixed"),
    ] {
        refuses(&scene(&format!("[body.b]\n{keys}")), marked, words);
    }
    warns(&scene(&format!("{FLAT}mass = 3.5")), "3.5", "is fixed, so this has no effect");
}
