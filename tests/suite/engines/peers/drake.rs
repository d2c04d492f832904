//! Drake. A step takes it a fifth of a millisecond or more, so these runs are short.

use super::*;
use crate::common::cells;

const BOX_ON_A_FLOOR: &str = "[body.floor]\nplane = [0, 0, 1]\n\
                              [body.box]\nbox = [0.1, 0.1, 0.05]\npos = [0, 0, 0.05]\n";

/// Runs one scene, with the run `r`.
fn run_scene(folder: &Folder, scene: &str, run: &str) -> Ran {
    folder.write("studies/s.md", cells(&[("scene", scene), ("run r", run)]));
    folder.study("run --engine drake")
}

#[test]
fn drake_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("drake") else { return };
    conforms(&folder, "drake", 1, 9);
    conforms(&folder, "drake-accurate", 1, 9);
    moves(&folder, "drake", [4.5e-3..5.5e-3, 1.5e-4..2e-4]);
    let program = "import sys; exec(open(sys.argv[1]).read()); \
                   print(rig.plant.GetPositions(rig.context)[4])";
    reproduces(&folder, "hold-drake-0.py", program);
    runs_the_library(&folder, "drake", "torque slide-to-roll");
}

#[test]
fn drakes_options_reach_it() {
    let Some(folder) = folder_for("drake") else { return };
    // A ball sinks by its weight over the stiffness, which for two shapes in series is half of each.
    let ball =
        "[body.floor]\nplane = [0, 0, 1]\n[body.ball]\nsphere = 0.1\nmass = 2\npos = [0, 0, 0.1]";
    let run = "duration = 0.25\nmeasure = { sinking = '-ball.dz' }\ncases = [
        { drake.contact_model = 'point' },
        { drake.compliance_type = 'undefined', drake.point_stiffness = 4e6 },
        { drake.point_spheres = true },
    ]";
    run_scene(&folder, ball, run).exits(0);
    let found = folder.table("s", "r").numbers("sinking");
    for (found, stiffness) in found.into_iter().zip([0.5e6, 2e6, 0.5e6]) {
        assert_near(found, 2.0 * 9.81 / stiffness, 1e-7);
    }
    // Each of the others changes where a thrown ball ends.
    let thrown = format!("{ball}\nvelocity = [1, 0, -0.5]");
    let run = "duration = 0.1\nmeasure = { end = 'ball.x + ball.z' }\ncases = [
        { drake.substeps = 4 },
        { drake.substeps = 2 },
        { drake.approximation = 'similar' },
        { drake.approximation = 'sap' },
        { drake.approximation = 'sap', drake.relaxation_time = 0.01 },
        { drake.approximation = 'sap', drake.near_rigid_threshold = 30 },
        { drake.stiction_tolerance = 0.01 },
        { drake.contact_surface_representation = 'triangle' },
        { drake.hydroelastic_modulus = 1e6 },
        { drake.resolution_hint = 0.5 },
        { drake.resolution_hint = 0.5, drake.bounded_resolution = false },
        { drake.margin = 1e-3 },
        { drake.dissipation = 1 },
    ]";
    run_scene(&folder, &thrown, run).exits(0);
    let mut ends = folder.table("s", "r").numbers("end");
    ends.sort_by(f64::total_cmp);
    assert!(ends.len() == 13 && ends.windows(2).all(|two| two[1] - two[0] > 1e-9), "{ends:?}");
}

#[test]
fn drake_takes_pairs_that_its_combine_rule_cannot_give() {
    let Some(folder) = folder_for("drake") else { return };
    // The box slides on the floor, and nothing drags the lid along.
    let scene = format!(
        "friction = 0.5\n{BOX_ON_A_FLOOR}mass = 1\nvelocity = [2, 0, 0]\n\
         [body.lid]\nbox = [1, 0.1, 0.01]\nmass = 0.1\npos = [0, 0, 0.11]\n\
         lock = ['rx', 'ry', 'rz']\n[[pair]]\nbodies = ['box', 'lid']\nfriction = 0"
    );
    let run = "duration = 0.2\nmeasure = { lost = '2 - box.vx', dragged = 'lid.vx' }";
    run_scene(&folder, &scene, run).exits(0);
    let table = folder.table("s", "r");
    assert_near(table.numbers("lost")[0], 0.5 * 1.1 * 9.81 * 0.2, 0.02);
    assert_near(table.numbers("dragged")[0], 0.0, 1e-3);
}

#[test]
fn a_ball_joint_on_drake_turns_through_the_pole_of_its_euler_angles() {
    let Some(folder) = folder_for("drake") else { return };
    let scene = "gravity = [0, 0, 0]\n[body.ball]\nsphere = 0.1\nspin = [0, 'pi', 0]\n\
                 [joint.socket]\nkind = 'ball'\nbodies = ['ball']\npoint = [0, 0, 0]";
    run_scene(&folder, scene, "duration = 0.75\nmeasure = { q = 'socket.q' }").exits(0);
    assert_near(folder.table("s", "r").numbers("q")[0], 0.75 * std::f64::consts::PI, 1e-9);
}

#[test]
fn a_fast_fixed_body_hides_no_force_from_drakes_solver() {
    let Some(folder) = folder_for("drake") else { return };
    let scene = "[body.cart]\nsphere = 0.1\nfixed = true\nvelocity = [20, 0, 0]\n\
                 [body.load]\nsphere = 0.1\nmass = 1\n\
                 [joint.rail]\nkind = 'slide'\nbodies = ['cart', 'load']\naxis = [0, 0, 1]\n\
                 drive = { velocity = 0, damping = 1e-6 }";
    run_scene(&folder, scene, "duration = 0.25\nmeasure = { vz = 'load.vz' }").exits(0);
    assert_near(folder.table("s", "r").numbers("vz")[0], -9.81 * 0.25, 1e-3);
}

#[test]
fn drake_refuses_what_it_would_ignore() {
    let Some(folder) = folder_for("drake") else { return };
    let scene = "[body.ground]\nterrain = { size = [1, 1], count = [3, 3], height = 'abs(x)' }\n\
                 fixed = true\n[body.ball]\nsphere = 0.1\npos = [0, 0, 0.5]\n\
                 [joint.rail]\nkind = 'slide'\nbodies = ['ball']\naxis = [0, 0, 1]\nfriction = 1";
    let run = "duration = 0.05\nmeasure = { z = 'ball.z' }\ncases = [
        { drake.substeps = 1 },
        { drake.contact_model = 'point' },
        { drake.approximation = 'tamsi' },
    ]";
    run_scene(&folder, scene, run).exits(0);
    let table = folder.table("s", "r");
    assert_eq!(table.texts("status"), ["ok", "unsupported", "unsupported"]);
    let notes = table.texts("note");
    assert!(notes[1].contains("convex hull") && notes[2].contains("tamsi"), "{notes:?}");
}

#[test]
fn a_world_that_diverges_on_drake_fails_alone() {
    let Some(folder) = folder_for("drake") else { return };
    let scene =
        "[body.box]\nbox = [0.1, 0.2, 0.3]\nspin = ['10^(5 - 5 * world)', '10^(5 - 5 * world)', 1]";
    run_scene(&folder, scene, "worlds = 2\nduration = 0.2\nmeasure = { w = 'box.wx' }")
        .exits(1)
        .says("Drake stopped");
    assert_eq!(folder.table("s", "r").texts("status"), ["error", "ok"]);
}

#[test]
fn a_joint_between_bodies_that_are_welded_to_the_world_is_left_out() {
    let Some(folder) = folder_for("drake") else { return };
    let scene = "[body.ball]\nsphere = 0.1\n[joint.weld]\nkind = 'weld'\nbodies = ['ball']\n\
                 [joint.socket]\nkind = 'ball'\nbodies = ['ball']\npoint = [1, 0, 0]";
    run_scene(&folder, scene, "duration = 0.05\nmeasure = { z = 'ball.z' }").exits(0);
    assert_eq!(folder.table("s", "r").numbers("z"), [0.0]);
}

/// Drake's wheel installs Mosek, which is not free. A module of its name that raises stands in.
#[test]
fn drake_runs_without_mosek() {
    let Some(folder) = folder_for("drake") else { return };
    folder.write("hidden/mosek.py", "raise RuntimeError('Mosek was imported')");
    let run = "duration = 0.1\nmeasure = { z = 'box.z' }";
    folder.write("studies/s.md", cells(&[("scene", BOX_ON_A_FLOOR), ("run r", run)]));
    let mut command = folder.command(&["run", "--engine", "drake"]);
    Ran::from(command.env("PYTHONPATH", folder.path("hidden")).output().unwrap()).exits(0);
    assert_near(folder.table("s", "r").numbers("z")[0], 0.05, 1e-4);
}
