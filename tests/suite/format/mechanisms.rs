//! Mechanisms from a study's text to its table, and the examples of their page.

use std::fs;

use super::scenes::measured;
use super::{quiet, rows_of_scene};
use crate::common::{Folder, assert_near, cells, repository, run_exactly};

/// Its weight of 20 N has a moment of 10 N·m about the pivot.
const ARM: &str = "[body.arm]\nmass = 2\nparts = [{ box = [0.5, 0.02, 0.02], pos = [0.5, 0, 0] }]\n\
    [joint.j]\nkind = 'hinge'\nbodies = ['arm']\npoint = [0, 0, 0]\naxis = [0, 1, 0]\n";
const CART: &str = "[body.cart]\nmass = 2\nbox = [0.1, 0.1, 0.1]\n\
    [joint.j]\nkind = 'slide'\nbodies = ['cart']\naxis = [1, 0, 0]\n";

#[test]
fn a_stuck_hinge_carries_the_weight_and_its_moment() {
    let [q, friction, load, gap] =
        measured(&format!("{ARM}friction = 11"), 0.05, ["j.q", "j.friction", "j.load", "j.gap"]);
    assert_near(friction, -10.0, 1e-6);
    assert_near(load, 20.0, 1e-6);
    assert!(q.abs() < 1e-9 && gap < 1e-9, "{q} {gap}");
}

#[test]
fn an_effort_of_time_moves_a_slide_as_a_load_moves_a_free_body() {
    let free = "[body.free]\nmass = 2\nsphere = 0.1\npos = [0, 1, 0]\n\
        [[load]]\nbody = 'free'\nforce = ['8 * t', 0, 0]";
    let scene = format!("{CART}effort = '8 * t'\n{free}");
    let [rate, q, vx, x] = measured(&scene, 0.25, ["j.rate", "j.q", "free.vx", "free.x"]);
    // The rate is 2·t², to second order in the step.
    assert_near(rate, 0.125, 1e-4);
    assert_near(rate, vx, 1e-12);
    assert_near(q, x, 1e-9);
}

#[test]
fn an_effort_that_reads_the_joints_own_rate_is_held_for_its_period() {
    let scene = CART.replace("mass", "velocity = [1, 0, 0]\nmass")
        + "effort = '-10 * j.rate'\nperiod = 0.1";
    assert_near(measured(&scene, 0.2, ["j.rate"])[0], 0.25, 1e-9);
}

#[test]
fn a_joints_energy_completes_that_of_its_bodies() {
    let scene = format!("{CART}stiffness = 50\nrest = 0.2\narmature = 3");
    let [kinetic, held] = measured(&scene, 0.25, ["cart.kinetic", "j.energy"]);
    assert!(kinetic > 0.1, "{kinetic}");
    assert_near(kinetic + held, 1.0, 1e-3);
}

#[test]
fn a_search_finds_a_hinges_least_friction_in_its_unit() {
    let run = "duration = 0.0125\ng = 10\n[measure]\nsag = 'j.q'\n\
        [find]\nparam = 'torque'\nbetween = [5, 20]\nuntil = 'sag < 1e-9'\nwithin = 0.01";
    let scene = format!("{ARM}friction = 'torque'");
    let outcome = run_exactly(&cells(&[("scene", &scene), ("run r", run)]), &[]);
    let torque = outcome.table("r").unwrap().column("torque").unwrap();
    assert_near(torque.number(0).unwrap(), 10.0, 0.01);
    assert_eq!(torque.unit(), "N*m");
}

#[test]
fn a_drive_that_lifts_an_arm_is_no_suspect_gain_of_energy() {
    let scene = format!(
        "{ARM}drive = {{ position = '-4 * t', velocity = -4, stiffness = 1e5, damping = 1e3 }}"
    );
    let table = rows_of_scene("", &scene, "duration = 0.25\n[measure]\nq = 'j.q'", "");
    assert_near(table.numbers("q")[0], -1.0, 0.02);
    assert_eq!(table.texts("note"), [""]);
}

#[test]
fn the_pages_examples_work() {
    let page = fs::read_to_string(repository("docs/mechanisms.md")).unwrap().replace('\r', "");
    let blocks = |opening: &'static str, fence: &'static str| {
        page.split(opening).skip(1).filter_map(move |rest| rest.split(fence).next())
    };
    let study = blocks("````markdown\n", "````").next().unwrap();
    Folder::with_study(study).study("run --engine cpu64 --strict -P duration=0.05").exits(0);
    let scenes = Vec::from_iter(blocks("```toml\n", "```"));
    assert_eq!(scenes.len(), 3);
    for scene in scenes {
        let scene = scene.replace("\"n\"", "3").replace("\"n - 1\"", "2");
        quiet(&scene.replace("mesh = \"bowl.stl\"\nscale = 0.001", "plane = [0, 0, 1]"));
    }
}
