//! Bullet.

use super::*;

#[test]
fn bullet_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("bullet") else { return };
    conforms(&folder, "bullet", 3, 8);
    conforms(&folder, "bullet-accurate", 1, 8);
    moves(&folder, "bullet", [0.8e-3..2e-3, 0.9e-7..1.1e-7]);
    let program = "import sys; exec(open(sys.argv[1]).read()); print(p.getBasePositionAndOrientation(1)[0][0])";
    reproduces(&folder, "hold-bullet-0.py", program);
    runs_the_library(&folder, "bullet", STUDIES);
    assert!(folder.table("kicker", "shots").texts("status").iter().all(|status| *status == "ok"));
}

#[test]
fn pairs_that_bullets_product_cannot_give_are_unsupported() {
    let Some(folder) = folder_for("bullet") else { return };
    let third = "[body.ball]\nsphere = 0.1\npos = [0, 0, 2]\n[[pair]]\nbodies = ['ball', 'box']\nfriction = 0\n[body.box]";
    folder.write("studies/s.md", SLOPE.replace("[body.box]", third));
    folder.study("run --engine bullet").exits(0);
    assert_eq!(folder.table("s", "hold").texts("status"), ["unsupported"]);
}

#[test]
fn bullet_accurate_rolls_on_at_the_right_speed() {
    let Some(folder) = folder_for("bullet") else { return };
    passes(&folder, "bullet-accurate", "slide-to-roll", 6);
}

#[test]
fn bullets_own_names_reach_it() {
    let Some(folder) = folder_for("bullet") else { return };
    let converged = "solverResidualThreshold = 0";
    assert_near(sinking(&folder, "bullet", converged), 1e-5, 1e-7);
    assert_near(sinking(&folder, "bullet", &format!("{converged}, contactSlop = 0")), 0.0, 1e-7);
    run_with(&folder, "bullet", "iterations = 9", &["-P", "bullet.numSolverIterations=7"]).exits(0);
    assert!(folder.read("reports/s/hold-own-0.py").contains("numSolverIterations=7,"));
}

#[test]
fn bullets_contact_forces_do_not_shrink_with_substeps() {
    let Some(folder) = folder_for("bullet") else { return };
    let carried = "[measure]\ncarried = 'box.normal_force / (box.mass * g * cos(theta))'";
    folder.write("studies/s.md", SLOPE.replace("[measure]", carried));
    run_with(&folder, "bullet", "numSubSteps = 4, solverResidualThreshold = 0", &[]).exits(0);
    assert_near(folder.table("s", "hold").numbers("carried")[0], 1.0, 1e-3);
}
