//! The warning that a step does not resolve a scene.

use super::open;
use crate::common::cells;

const FLOOR: &str = "[body.floor]\nplane = [0, 0, 1]\n";
const CUBE: &str = "[body.cube]\nbox = [0.025, 0.025, 0.025]\n";

fn warnings(scene: &str, run: &str) -> Vec<String> {
    let study = open(&cells(&[("scene", scene), ("run r", run)])).unwrap();
    let all = study.warnings().iter().map(ToString::to_string);
    all.filter(|text| text.contains("would do")).collect()
}

/// There is one warning, which says these words, and its step gets none. Returns that step's rate.
#[track_caller]
fn warns(scene: &str, dt: &str, sweep: &str, words: &str) -> f64 {
    let found = warnings(scene, &format!("dt = '{dt}'\n{sweep}"));
    assert!(found.len() == 1 && found[0].contains(words), "{found:?}");
    let rate = found[0].split("`dt = \"1/").nth(1).unwrap().split('"').next().unwrap();
    assert_eq!(warnings(scene, &format!("dt = '1/{rate}'\n{sweep}")), [""; 0]);
    rate.parse().unwrap()
}

#[test]
fn a_fall_is_resolved_while_a_step_carries_a_body_less_than_its_stride() {
    let scene = format!("{FLOOR}{CUBE}pos = [0, 0, 1.025]");
    // √(2·g·h) / √(R·t) is 134.6 steps in a second.
    assert!(warnings(&scene, "dt = '1/135'").is_empty());
    assert_eq!(warns(&scene, "1/134", "", "`cube`: it may meet `floor` at 4.43 m/s"), 270.0);
    assert!(warnings(&scene, "dt = '1/60'\nsubsteps = 3").is_empty());
    assert!(warnings(&scene, "dt = '1/60'\nduration = 0.1").is_empty());
}

#[test]
fn a_run_gets_one_warning_whose_step_suits_all_its_rows() {
    let wall = "[body.wall]\nbox = [0.1, 1, 1]\nfixed = true\npos = [1, 0, 0]\n";
    let scene = format!(
        "gravity = [0, 0, 0]\n{wall}{CUBE}repeat = 2\npos = [0, 'i / 9', 0]\nvelocity = ['v', 0, 0]"
    );
    warns(&scene, "1/240", "[sweep]\nv = [1, 20, 90, 40]", "v=90");
}

#[test]
fn an_impulse_counts_as_the_speed_that_it_gives() {
    let kick = "[[event]]\ntime = 0.1\nbody = 'cube'\nimpulse = [0, 0, -50]";
    let scene = format!("gravity = [0, 0, 0]\n{FLOOR}{CUBE}mass = 1\npos = [0, 0, 1]\n{kick}");
    warns(&scene, "1/240", "", "at 50 m/s");
}

#[test]
fn fast_turning_gets_a_warning_unless_the_shape_turns_into_itself() {
    warns(&format!("{CUBE}spin = [0, 0, 480]"), "1/240", "", "it turns by 2 rad in each");
    warns(&format!("{CUBE}spin = [0, 0, 480]\nfixed = true"), "1/240", "", "it turns by");
    let wheel = "[body.wheel]\ncylinder = [0.1, 0.02]\nrotate = ['pi / 2', 0, 0]\n";
    warns(&format!("{wheel}spin = [0, 0, 480]"), "1/240", "", "`wheel`");
    assert!(warnings(&format!("{wheel}spin = [0, 480, 0]"), "").is_empty());
}

#[test]
fn what_rests_slides_or_flies_freely_gets_none() {
    let sheet = "[body.sheet]\nbox = [0.15, 0.1, 5e-5]\npos = [0, 0, 5e-5]\n";
    let tower =
        "[body.b]\nrepeat = 100\nbox = [0.005, 0.005, 0.005]\npos = [0, 0, '0.005 + 0.01001 * i']";
    let tiles = "[body.t]\nrepeat = 3\nbox = [1, 1, 1]\nfixed = true\npos = ['2 * i', 0, -1]\n";
    for scene in [
        format!("{FLOOR}{sheet}{CUBE}pos = [0, 0, 0.0251]\nvelocity = [0.6, 0, 0]"),
        format!("{FLOOR}{tower}"),
        format!("{FLOOR}{CUBE}pos = [0, 0, 0.025]\nvelocity = [30, 0, 0]"),
        format!("{tiles}{CUBE}pos = [0, 0, 0.025]\nvelocity = [30, 0, 0]"),
        format!("{CUBE}velocity = [300, 0, 0]"),
        format!("{FLOOR}[body.ball]\nsphere = 0.001\npos = [0, 0, 2]"),
    ] {
        assert_eq!(warnings(&scene, "dt = '1/60'"), [""; 0]);
    }
}
