//! PhysX.

use super::*;
use crate::common::cells;

const FLOOR: &str = "[body.floor]\nplane = [0, 0, 1]\n";

/// The value of a formula after a second of a scene, in each row that the arguments make.
fn found(folder: &Folder, scene: &str, formula: &str, arguments: &str) -> Vec<f64> {
    run_scene(folder, scene, formula, arguments).exits(0);
    folder.table("s", "r").numbers("found")
}

fn run_scene(folder: &Folder, scene: &str, formula: &str, arguments: &str) -> Ran {
    let run = format!("measure = {{ found = '{formula}' }}");
    folder.write("studies/s.md", cells(&[("scene", scene), ("run r", &run)]));
    folder.study(&format!("run --engine physx -j 1 {arguments}"))
}

fn refuses(folder: &Folder, scene: &str, why: &str) {
    run_scene(folder, scene, "t", "").exits(0);
    let table = folder.table("s", "r");
    assert_eq!(table.texts("status"), ["unsupported"]);
    assert!(table.texts("note")[0].contains(why), "{:?}", table.texts("note"));
}

#[test]
fn physx_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("physx") else { return };
    folder.study("engines physx").says("PhysX 5.").says("not Isaac's GPU pipeline");
    conforms(&folder, "physx", 2, 7);
    conforms(&folder, "physx-accurate", 1, 7);
    // The preset's creep depends on rounding, and ranges from nanometres to 0.2 mm.
    moves(&folder, "physx", [0.4e-3..2e-3, 0.0..0.3e-3]);
    let program =
        "import sys; exec(open(sys.argv[1]).read()); print(float(body_2.entity_pose.p[0]))";
    reproduces(&folder, "hold-physx-0.py", program);
    runs_the_library(&folder, "physx", "torque sliding");
}

#[test]
fn physx_has_a_kinetic_coefficient_and_so_sticks_and_slips() {
    let Some(folder) = folder_for("physx") else { return };
    folder.study("run stick-slip --engine physx -P omega=3 -P V=0.2").exits(1);
    // The same as in docs/comparison/native/physx_stick_slip.py. With one coefficient it is 2.09.
    assert_near(folder.table("stick-slip", "cycle").numbers("period")[0], 2.6, 0.1);
}

#[test]
fn physxs_options_reach_it_under_isaac_labs_names() {
    let Some(folder) = folder_for("physx") else { return };
    let converged = "solver_type = 'PGS', solver_position_iteration_count = 100";
    assert_near(
        sinking(&folder, "physx", &format!("{converged}, rest_offset = -0.001")),
        2e-3,
        1e-5,
    );
    let others = "solver_velocity_iteration_count = 3, enable_friction_every_iteration = false, \
                  enable_pcm = false, enable_enhanced_determinism = true, contact_offset = 0.03, \
                  torsional_patch_radius = 0.25, substeps = 2";
    run_with(&folder, "physx", &format!("{converged}, {others}"), &[]).exits(0);
    let script = folder.read("reports/s/hold-own-0.py");
    for line in [
        "enable_tgs = False",
        "solver_position_iterations = 100",
        "solver_velocity_iterations = 3",
        "enable_friction_every_iteration = False",
        "enable_pcm = False",
        "enable_enhanced_determinism = True",
        "contact_offset = 0.03",
        "patch_radius = 0.25",
        "range(480)",
    ] {
        assert!(script.contains(line), "no {line} in {script}");
    }
    run_with(&folder, "physx", "rest_offset = 0.02", &[]).says("`contact_offset` above");
}

/// Each sweep runs in one process, whose configuration is global.
#[test]
fn physxs_options_act_and_do_not_leak_into_the_next_world() {
    let Some(folder) = folder_for("physx") else { return };
    let sweep = |body: &str, formula: &str, option: &str, expected: [f64; 2], tolerance: f64| {
        let scene = format!("restitution = 0.5\n{FLOOR}[body.b]\n{body}");
        let values = found(&folder, &scene, formula, &format!("-P physx.{option}"));
        assert_eq!(values.len(), 2);
        values.iter().zip(expected).for_each(|(&own, wanted)| assert_near(own, wanted, tolerance));
    };
    let dropped = "sphere = 0.1\npos = [0, 0, 0.101]\nvelocity = [0, 0, -1]";
    sweep(dropped, "b.z > 0.101", "bounce_threshold=0.1,2 -P g=0", [1.0, 0.0], 0.0);
    let sunk = "sphere = 0.1\npos = [0, 0, 0.05]";
    sweep(sunk, "b.dz", "max_depenetration_velocity=0.01,0.02 -P g=0", [0.01, 0.02], 1e-3);
    let top = "sphere = 0.1\npos = [0, 0, 0.1]\nspin = [0, 0, 5]";
    sweep(top, "b.wz", "min_torsional_patch_radius=0.05,0", [0.0, 5.0], 1e-3);
    // It lies on a face, and so at r cos(π / n).
    let prism = "cylinder = [0.1, 0.1]\npos = [0, 0, 0.1]\nrotate = ['pi / 2', 0, 0]";
    sweep(prism, "b.z", "cylinder_sides=10,30", [0.09511, 0.09945], 1e-5);
    // In a world of micrometres the box on the slope loses its friction anchors.
    folder.write("studies/s.md", SLOPE);
    folder.study("run --engine physx -j 1 -P physx.tolerance_length=1e-6,0.1").exits(0);
    let moved = folder.table("s", "hold").numbers("moved");
    assert!(moved[0] > 0.02 && moved[1] < 0.002, "{moved:?}");
}

#[test]
fn physx_gives_pairs_coefficients_that_are_no_means() {
    let Some(folder) = folder_for("physx") else { return };
    let boxes = "[body.b]\nrepeat = 4\nbox = [0.1, 0.1, 0.02]\npos = [0, 'i', 0.02]\n\
                 velocity = [6, 0, 0]\nfriction = '0.1 + 0.2 * i'";
    let error = "hypot(b0.vx - 6 + g * sqrt(0.05), b3.vx - 6 + g * sqrt(0.35))";
    assert_near(found(&folder, &format!("{FLOOR}{boxes}"), error, "")[0], 0.0, 1e-3);
}

#[test]
fn physxs_friction_is_inferred_for_each_contact_of_a_stack() {
    let Some(folder) = folder_for("physx") else { return };
    let stack = "[body.b]\nrepeat = 3\nbox = [0.2, 0.2, 0.05]\npos = [0, 0, '0.05 + 0.1 * i']\n\
                 mass = '3 - i'\n[contact.c]\nbodies = ['b0', 'b1']";
    let scene = format!("gravity = [2, 0, -10]\n{FLOOR}{stack}");
    let error = "hypot(c.share / 0.4 - 1, c.normal_force / 30 - 1, floor.friction_force / 12 - 1)";
    let converged = "-P physx.solver=PGS -P physx.position_iterations=100 -P physx.substeps=1,3";
    found(&folder, &scene, error, converged).iter().for_each(|&own| assert_near(own, 0.0, 5e-3));
}

/// A level arm of two links of 2 kg, whose centres are 0.5 and 1.5 m from its shoulder.
fn arm(shoulder: &str, elbow: &str) -> String {
    format!(
        "[body.b]\nrepeat = 2\nsphere = 0.1\nmass = 2\npos = ['0.5 + i', 0, 0]\n\
         [joint.shoulder]\nkind = 'hinge'\nbodies = ['b0']\npoint = [0, 0, 0]\n{shoulder}\n\
         [joint.elbow]\nkind = 'hinge'\nbodies = ['b0', 'b1']\npoint = [1, 0, 0]\n{elbow}"
    )
}

/// The elbow's brake is then a D6 joint, beside which PhysX's own report of a force is wrong.
#[test]
fn physxs_joints_hold_by_dry_friction_and_report_it() {
    let Some(folder) = folder_for("physx") else { return };
    let held = "axis = [0, 1, 0]\nfriction = 100";
    let scene = arm(held, &format!("{held}\nstiffness = 1"));
    let error = "hypot(shoulder.load / (4 * g) - 1, shoulder.friction / (4 * g) + 1, \
                 elbow.friction / g + 1, elbow.q)";
    assert_near(found(&folder, &scene, error, "-P physx.position_iterations=100")[0], 0.0, 0.02);
}

#[test]
fn physxs_inferred_forces_pass_through_light_links() {
    let Some(folder) = folder_for("physx") else { return };
    let chain = "[body.b]\nrepeat = 4\nsphere = 0.01\nmass = 'if(i == 3, 100, 1e-4)'\n\
                 pos = [0, 0, '-i']\n\
                 [joint.hook]\nkind = 'hinge'\nbodies = ['b0']\naxis = [0, 1, 0]\nfriction = 1\n\
                 [joint.j]\nrepeat = 3\nkind = 'weld'\nbodies = ['b{i}', 'b{i + 1}']";
    assert_near(found(&folder, chain, "hook.load / g", "")[0], 100.0, 0.01);
}

#[test]
fn physx_couples_the_joints_that_its_tendons_get_right() {
    let Some(folder) = folder_for("physx") else { return };
    let follows = "follows = { joint = 'shoulder', ratio = -1 }";
    // The forearm keeps its heading, so the inertia is 2 (0.5² + 1² + 0.004) kg·m².
    let scene = arm("axis = [0, 0, 1]\neffort = 1", &format!("axis = [0, 0, 1]\n{follows}"));
    assert_near(found(&folder, &scene, "b0.wz", "")[0], 1.0 / 2.508, 0.01);
    let skew = arm("axis = [0, 0, 1]", &format!("axis = [0, 1, 0]\n{follows}"));
    refuses(&folder, &skew, "tendon");
}

#[test]
fn physxs_ball_joints_are_damped_alike_at_any_velocity_iterations() {
    let Some(folder) = folder_for("physx") else { return };
    let scene = "[body.b]\nsphere = 0.5\nmass = 10\nspin = [1, 0, 0]\n\
                 [joint.j]\nkind = 'ball'\nbodies = ['b']\ndamping = 1";
    let spins = found(&folder, scene, "b.wx", "-P physx.velocity_iterations=0,4");
    spins.iter().for_each(|&spin| assert_near(spin, (-1.0f64).exp(), 0.005));
}

#[test]
fn physx_locks_one_axis_of_rotation_at_its_starting_spin() {
    let Some(folder) = folder_for("physx") else { return };
    let scene = "[body.b]\nsphere = 0.5\nmass = 10\nspin = [0, 2, 0]\nlock = ['ry']\n\
                 [[load]]\nbody = 'b'\ntorque = [0, 5, 0]\n\
                 [[event]]\ntime = 0.5\nbody = 'b'\nangular_impulse = [1, 1, 3]";
    assert_near(found(&folder, scene, "hypot(b.wx - 1, b.wy - 2, b.wz - 3)", "")[0], 0.0, 1e-3);
}

#[test]
fn physx_keeps_the_corners_of_a_hull_of_a_millimetre() {
    let Some(folder) = folder_for("physx") else { return };
    let hull = "[body.b]\nhull = [[1, 1, 0], [1, -1, 0], [-1, 1, 0], [-1, -1, 0], [0, 0, 1]]\n\
                scale = 0.0005\npos = [0, 0, 0.0001]";
    assert_near(found(&folder, &format!("{FLOOR}{hull}"), "b.z", "")[0], 0.000125, 5e-6);
}

#[test]
fn a_chain_that_would_crash_physx_is_unsupported() {
    let Some(folder) = folder_for("physx") else { return };
    let chain = "[body.b]\nrepeat = 256\nsphere = 0.01\npos = ['i', 0, 0]\n\
                 [joint.j]\nrepeat = 255\nkind = 'weld'\nbodies = ['b{i}', 'b{i + 1}']";
    refuses(&folder, chain, "at most 255 links");
}
