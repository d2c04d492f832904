use super::{changed, open, warns, with_scene};

#[test]
fn an_angle_that_looks_like_degrees_gets_a_warning() {
    warns(&changed("\"40 * deg\"", "40"), "theta", "\"40 * deg\"");
    warns(&with_scene("rotate = [0, 0, 5]"), "5", "looks like degrees");
    warns(&changed("mu = 0.5", "mu = \"tan(30)\"\nnu = 1"), "30", "looks like degrees");
    assert!(open(&with_scene("rotate = [0, 0, \"400 * deg\"]")).unwrap().warnings().is_empty());
}

#[test]
fn bodies_that_start_overlapping_get_a_warning() {
    warns(
        &changed("pos = [0, 0, 0.05]", "pos = [0, 0, 0.03]"),
        "crate",
        "`crate` starts 20 mm inside `ramp`",
    );
    assert!(
        open(&with_scene("[body.post]\nsphere = 0.01\nfixed = true\npos = [0, 1, 0]"))
            .unwrap()
            .warnings()
            .is_empty()
    );
}

#[test]
fn kinetic_friction_above_static_gets_one_warning_for_all_rows() {
    let text = with_scene("kinetic_friction = 0.6");
    warns(&text, "0.6", "above static friction");
    assert_eq!(open(&text).unwrap().warnings().len(), 1);
}

#[test]
fn a_stiff_spring_gets_a_step_that_would_do() {
    let text =
        with_scene("mass = 1\n[[spring]]\nbodies = [\"crate\"]\nto = [0, 0, 1]\nstiffness = 1e6");
    warns(&text, "1e6", "`dt = \"1/2000\"` would do");
    assert!(
        open(&text.replace("duration = 0.05", "dt = \"1/2000\"")).unwrap().warnings().is_empty()
    );
}

#[test]
fn what_can_have_no_effect_gets_a_warning() {
    warns(&with_scene("[[load]]\nbody = \"ramp\"\nforce = [1, 0, 0]"), "ramp", "is fixed");
    warns(&changed("reduce = \"slope\"", "at = 3"), "3", "the run ends at 50 ms");
    warns(&changed("mu = [0.25, 0.5]", "thta = [0.25, 0.5]"), "thta", "did you mean `theta`?");
    warns(
        &changed("```toml scene", "```toml scene\n```\n```toml scene"),
        "```toml scene",
        "no run simulates",
    );
}

#[test]
fn a_fence_that_may_be_meant_as_a_cell_gets_a_warning() {
    for opening in ["```toml", "```", "```check", "```yaml check", "```toml verify"] {
        warns(&changed("```toml check", opening), opening, "not a cell");
    }
}
