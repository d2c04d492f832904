use super::rows_of_scene;
use crate::common::assert_near;

/// The values of these formulas at the end of a run of one row.
#[track_caller]
pub(super) fn measured<const N: usize>(
    scene: &str,
    duration: f64,
    formulas: [&str; N],
) -> [f64; N] {
    let measures: String =
        formulas.iter().enumerate().map(|(n, f)| format!("m{n} = \"{f}\"\n")).collect();
    let table = rows_of_scene(
        "g = 10",
        scene,
        &format!("duration = {duration}\n[measure]\n{measures}"),
        "",
    );
    std::array::from_fn(|n| table.numbers(&format!("m{n}"))[0])
}

#[track_caller]
pub(super) fn assert_all_near<const N: usize>(values: [f64; N], expected: [f64; N]) {
    values
        .into_iter()
        .zip(expected)
        .for_each(|(value, expected)| assert_near(value, expected, 1e-9));
}

#[test]
fn a_frame_gives_its_place_and_axes_even_from_below_or_when_disabled() {
    let scene = r#"
        [body.inner]
        sphere = 0.1
        frame = "outer"
        pos = [1, 0, 0]
        rotate = [0, 0, "pi / 2"]
        velocity = [2, 0, 0]
        spin = [0, 3, 0]
        [body.outer]
        sphere = 0.1
        enabled = false
        pos = [0, 0, 5]
        quat = [2, 0, 0, 2]"#;
    let values =
        measured(scene, 0.0, ["inner.x", "inner.y", "inner.z", "inner.qz", "inner.vy", "inner.wx"]);
    assert_all_near(values, [0.0, 1.0, 5.0, 1.0, 2.0, -3.0]);
}

#[test]
fn a_load_on_a_repeated_body_acts_on_each_enabled_copy() {
    let scene = r#"
        gravity = [0, 0, 0]
        [body.ball]
        repeat = 4
        enabled = "i != 1"
        sphere = 0.1
        density = "500 * (i + 1)"
        pos = [0, "i", 0]
        [[load]]
        body = "ball"
        force = ["i * ball0.mass", 0, 0]
        [[event]]
        body = "ball1"
        time = 0
        impulse = [9, 9, 9]"#;
    let values = measured(scene, 1.0, ["ball0.speed", "ball2.vx", "ball3.vx", "ball3.y"]);
    assert_all_near(values, [0.0, 2.0 / 3.0, 0.75, 3.0]);
}

#[test]
fn a_body_or_pair_that_sets_friction_does_not_inherit_the_kinetic_one() {
    let boxes: String = ["", "friction = 0.9", "kinetic_friction = 0.1", ""]
        .iter()
        .enumerate()
        .map(|(n, keys)| {
            format!("[body.b{n}]\nbox = [0.3, 0.3, 0.1]\npos = [0, {n}, 0.1]\nvelocity = [5, 0, 0]\n{keys}\n")
        })
        .collect();
    let scene = format!(
        "friction = 0.6\nkinetic_friction = 0.4\n[body.floor]\nplane = [0, 0, 2]\n{boxes}\
         [[pair]]\nbodies = [\"floor\", \"b3\"]\nfriction = 0.3"
    );
    let lost = measured(&scene, 0.1, ["5 - b0.vx", "5 - b1.vx", "5 - b2.vx", "5 - b3.vx"]);
    assert_all_near(lost, [0.4, 0.6, 0.2, 0.3]);
}

#[test]
fn a_fixed_body_follows_a_motion_in_time_in_its_frame() {
    let scene = r#"
        [body.base]
        sphere = 0.1
        fixed = true
        rotate = [0, 0, "pi / 2"]
        [body.ram]
        sphere = 0.1
        fixed = true
        frame = "base"
        pos = [1, 0, 0]
        velocity = ["2 * t", 0, 0]"#;
    assert_all_near(measured(scene, 1.0, ["ram.vx", "ram.vy"]), [0.0, 2.0]);
}

#[test]
fn a_load_that_reads_signals_holds_its_value_for_a_period() {
    let scene = r#"
        gravity = [0, 0, 0]
        [body.ball]
        sphere = 0.1
        mass = 1
        velocity = [1, 0, 0]
        [[load]]
        body = "ball"
        force = ["-ball.vx", 0, 0]
        period = 0.5"#;
    assert_all_near(measured(scene, 1.0, ["ball.vx"]), [0.25]);
}
