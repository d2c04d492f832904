//! Markers, and the functions and reductions that go with measurements.

use std::f64::consts::PI;

use crate::common::{FLIGHT, Folder, assert_near, cells, column, run_exactly};

#[test]
fn elliptic_integrals_and_angles_have_their_known_values() {
    let half = 1.854_074_677_301_372;
    let formulas = [
        ("ellipk(0)", PI / 2.0),
        ("ellipk(0.5)", half),
        // Legendre's relation, and the transformation to a negative parameter.
        ("ellipe(0.5)", (PI / 2.0 / half + half) / 2.0),
        ("ellipk(-1)", half / 2f64.sqrt()),
        ("ellipe(1)", 1.0),
        ("ellipk(1 - 2^-50)", 27.0 * 2f64.ln()),
        ("angle(1, 0, 0, 0, -2, 0, 0, -2)", PI / 2.0),
        ("angle(0.5, 0.5, 0.5, 0.5, 0, 1, 0, 0)", 2.0 * PI / 3.0),
        ("1e9 * angle(1, 0, 0, 0, 1, 0, 1e-9, 0)", 2.0),
    ];
    let measures = formulas.iter().enumerate().map(|(n, own)| format!("m{n} = '{}'\n", own.0));
    let undefined = "a = 'ellipk(2)'\nb = 'angle(0, 0, 0, 0, 1, 0, 0, 0)'";
    let run = format!("[measure]\n{}{undefined}", String::from_iter(measures));
    let outcome = run_exactly(&cells(&[("scene", FLIGHT), ("run r", &run)]), &[]);
    for (n, (_, expected)) in formulas.into_iter().enumerate() {
        assert_near(column(&outcome, &format!("m{n}"))[0], expected, 1e-13);
    }
    assert!(column(&outcome, "a")[0].is_nan() && column(&outcome, "b")[0].is_nan());
}

#[test]
fn a_marker_on_a_spinning_body_draws_a_cycloid() {
    let scene = format!(
        "gravity = [0, 0, 0]\n{FLIGHT}\nspin = [0, 20, 0]\nenabled = 'r > 0'\n[marker.dot]\nbody = 'ball'\npoint = [0, 0, '-r']"
    );
    let run = "[sweep]\nr = [0.1, 0.05, 0]\n[measure]\nx = 'dot.x'\nz = 'dot.z'\nvx = 'dot.vx'\nspeed = 'dot.speed'";
    let outcome = run_exactly(&cells(&[("scene", &scene), ("run r", run)]), &[]);
    let (sin, cos) = 20f64.sin_cos();
    for (row, r) in [0.1, 0.05].into_iter().enumerate() {
        let (vx, vz) = (2.0 - 20.0 * r * cos, 20.0 * r * sin);
        for (name, expected) in
            [("x", 2.0 - r * sin), ("z", -r * cos), ("vx", vx), ("speed", vx.hypot(vz))]
        {
            assert_near(column(&outcome, name)[row], expected, 1e-9);
        }
    }
    assert!(super::note(&outcome, 2).contains("`dot` is not enabled"));
    let misread =
        cells(&[("params", "r = 1"), ("scene", &scene), ("run r", "[measure]\nw = 'dot.wx'")]);
    assert!(super::refused(&Folder::with_study(&misread)).contains("unknown signal `wx`"));
}

#[test]
fn std_goes_over_time_and_across_rows_and_argmin_names_a_row() {
    let run = "cases = [{ label = 'a', k = 1 }, { label = 'b', k = 2 }, { label = 'c', k = 6 }]\n[measure]\n\
        wave = { value = '1e6 + k * sin(2 * pi * t)', reduce = 'std' }\n\
        spread = { value = 'k', across = 'label', reduce = 'std' }\nmiss = 'abs(k - 2.5)'";
    let prose = "[`{= argmin(label, miss)}` `{= argmax(k, miss) where k < 6}` `{= argmax(miss, label)}` `{= std(k)^2}`]";
    let folder = Folder::with_study(&(cells(&[("scene", FLIGHT), ("run r", run)]) + prose));
    folder.study("run --engine cpu64").exits(0);
    let table = folder.table("s", "r");
    assert_near(table.numbers("wave")[1], 2f64.sqrt(), 1e-9);
    assert_near(table.numbers("spread")[0], 7f64.sqrt(), 1e-14);
    let page = folder.read("reports/s/index.html");
    let line = page.split_once("<p>[").unwrap().1.split_once("]</p>").unwrap().0;
    assert_eq!(String::from_iter(line.split(['<', '>']).step_by(2)), "b 1 c 7");
}
