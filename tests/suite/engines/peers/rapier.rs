//! Rapier.

use super::*;

#[test]
fn rapier_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("rapier") else { return };
    conforms(&folder, "rapier", 3, 11);
    conforms(&folder, "rapier-accurate", 1, 11);
    moves(&folder, "rapier", [75e-6..100e-6, 2e-6..9e-6]);
    assert!(folder.read("reports/s/hold-rapier-0.rs").contains("cuboid(0.12, 0.08, 0.06)"));
    runs_the_library(&folder, "rapier", STUDIES);
}

#[test]
fn stacks_that_share_a_rapier_world_stand_as_they_do_alone() {
    let Some(folder) = folder_for("rapier") else { return };
    folder.study("bench --engine rapier --scene stack --worlds 64 --rounds 1").exits(0);
    let bench: serde_json::Value =
        serde_json::from_str(&folder.read("reports/bench.json")).unwrap();
    let [alone, packed] = [0, 1].map(|row| &bench["groups"][0]["measurements"][row]);
    assert_eq!(packed["worlds_timed"], 64);
    // Rapier solves contacts in another order there, so the two sag alike but not equally.
    assert_near(packed["error"].as_f64().unwrap() / alone["error"].as_f64().unwrap(), 1.0, 0.25);
}

#[test]
fn rapiers_own_names_reach_it() {
    let Some(folder) = folder_for("rapier") else { return };
    let stiff = sinking(&folder, "rapier", "'static_contact_softness.natural_frequency' = 120");
    assert_eq!(sinking(&folder, "rapier", "static_contact_frequency = 120"), stiff);
    // A spring of twice the frequency gives a quarter as far.
    assert_near(stiff / sinking(&folder, "rapier", ""), 0.25, 0.02);
}
