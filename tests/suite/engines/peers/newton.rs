//! The solvers of the Newton engine. Newton takes seconds to import, so each test starts it seldom.

use super::*;

const BOXS_X: &str =
    "import sys; exec(open(sys.argv[1]).read()); print(float(now.body_q.numpy()[0][0]))";

/// A ball of 1 kg, 1 m from the origin.
const BALL: &str = "[body.ball]\nsphere = 0.1\nmass = 1\npos = [1, 0, 0]\n";

/// Runs each scene for a second with no gravity, in a run that measures its formula as `found`.
fn run_scenes(folder: &Folder, engine: &str, scenes: &[(&str, String, &str)]) -> Ran {
    let mut study = String::from("# Scenes\n");
    for (name, scene, formula) in scenes {
        study += &format!("```toml scene\ngravity = [0, 0, 0]\n{scene}\n```\n");
        study += &format!("```toml run {name}\nmeasure = {{ found = '{formula}' }}\n```\n");
    }
    folder.write("studies/s.md", study);
    folder.study(&format!("run --engine {engine} -j 1"))
}

fn found(folder: &Folder, run: &str) -> f64 {
    folder.table("s", run).numbers("found")[0]
}

fn ends_as(folder: &Folder, run: &str, status: &str, why: &str) {
    let table = folder.table("s", run);
    assert_eq!(table.texts("status"), [status]);
    assert!(table.texts("note")[0].contains(why), "{:?}", table.texts("note"));
}

/// The ball on a joint along or about z, with these further keys.
fn jointed(kind: &str, keys: &str) -> String {
    let joint = "bodies = ['ball']\npoint = [1, 0, 0]\naxis = [0, 0, 1]";
    format!("{BALL}[joint.j]\nkind = '{kind}'\n{joint}\n{keys}")
}

/// The native model, which is made of the calls that ran, has each of the lines.
fn options_reach(folder: &Folder, adapter: &str, options: &str, lines: &[&str]) {
    run_with(folder, adapter, options, &["-P", "duration=1"]).exits(0);
    let script = folder.read("reports/s/hold-own-0.py");
    for line in lines {
        assert!(script.contains(line), "no {line} in {script}");
    }
}

#[test]
fn steel_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("steel") else { return };
    conforms(&folder, "steel", 1, 14);
    moves(&folder, "steel", [0.4e-6..0.55e-6, 2e-6..4e-6]);
    reproduces(&folder, "hold-steel-0.py", BOXS_X);
    runs_the_library(&folder, "steel", "torque sideways-launch");
}

#[test]
fn xpbd_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("xpbd") else { return };
    conforms(&folder, "xpbd", 1, 13);
    moves(&folder, "xpbd", [0.05..0.07, 1e-6..1e-4]);
    reproduces(&folder, "hold-xpbd-0.py", BOXS_X);
    runs_the_library(&folder, "xpbd", "torque sideways-launch");
}

#[test]
fn kamino_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("kamino") else { return };
    conforms(&folder, "kamino", 1, 11);
    moves(&folder, "kamino", [0.0..1e-6, 0.0..1e-6]);
    reproduces(&folder, "hold-kamino-0.py", BOXS_X);
    runs_the_library(&folder, "kamino", "torque sideways-launch");
}

#[test]
fn xpbds_options_reach_it() {
    let Some(folder) = folder_for("xpbd") else { return };
    let options = "substeps = 2, rigid_gap = 0.03, iterations = 7, rigid_contact_relaxation = 0.5, \
                   rigid_contact_con_weighting = false, enable_restitution = true, \
                   rigid_contact_restitution_iterations = 3, joint_linear_relaxation = 0.3, \
                   joint_angular_relaxation = 0.2, joint_linear_compliance = 0.25, \
                   joint_angular_compliance = 0.75, contact_matching = 'sticky'";
    let lines = [
        "range(480)",
        "rigid_gap = 0.03",
        "'iterations': 7",
        "'rigid_contact_relaxation': 0.5",
        "'rigid_contact_con_weighting': False",
        "'enable_restitution': True",
        "'rigid_contact_restitution_iterations': 3",
        "'joint_linear_relaxation': 0.3",
        "'joint_angular_relaxation': 0.2",
        "'joint_linear_compliance': 0.25",
        "'joint_angular_compliance': 0.75",
        "'contact_matching': 'sticky'",
    ];
    options_reach(&folder, "xpbd", options, &lines);
}

#[test]
fn kaminos_options_reach_it_under_its_own_names() {
    let Some(folder) = folder_for("kamino") else { return };
    let fields = [
        "padmm.max_iterations = 50",
        "padmm.primal_tolerance = 0.001",
        "padmm.dual_tolerance = 0.002",
        "padmm.rho_0 = 0.5",
        "padmm.warmstart_scale = 0.25",
        "scc.max_alternating_iterations = 3",
        "scc.tolerance = 0.003",
        "lox.max_iterations = 4",
        "lox.velocity_tolerance = 0.004",
        "constraints.alpha = 0.1",
        "constraints.beta = 0.2",
        "constraints.gamma = 0.3",
        "constraints.delta = 0.005",
    ];
    let quoted = fields.map(|field| format!("'{}", field.replace(" = ", "' = ")));
    let options =
        format!("{}, max_contacts_per_world = 9, use_schur_complement = true", quoted.join(", "));
    let others = [
        "model.rigid_contact_max = 9",
        "scc.use_schur_complement = True",
        // With its default factorisation, SCC loses joints at random on the CPU.
        "scc.bilateral_solver_type = 'LLTB'",
    ];
    options_reach(&folder, "kamino", &options, &[&fields[..], &others[..]].concat());
}

#[test]
fn xpbds_drives_have_the_scenes_gains_and_its_hinges_do_not_wrap_unseen() {
    let Some(folder) = folder_for("xpbd") else { return };
    // XPBD alone would move the target to the limit. The slide rests at 0.5 − 45 / 100.
    let beyond = "limits = [-1, 0.1]\neffort = -45\n\
                  drive = { position = 0.5, stiffness = 100, damping = 20 }";
    let scenes = [
        ("beyond", jointed("slide", beyond), "j.q"),
        ("wraps", jointed("hinge", "limits = [-1, 5]\neffort = 0.04"), "j.q"),
    ];
    run_scenes(&folder, "xpbd", &scenes);
    assert_near(found(&folder, "beyond"), 0.05, 2e-3);
    ends_as(&folder, "wraps", "error", "wrap at ±π");
}

#[test]
fn kamino_locks_a_jointed_body_and_says_what_it_cannot_hold() {
    let Some(folder) = folder_for("kamino") else { return };
    let pushed = "[[load]]\nbody = 'ball'\nforce = [0, 0.2, 1]";
    let locked = format!(
        "{BALL}lock = ['z']\n[joint.j]\nkind = 'ball'\nbodies = ['ball']\npoint = [0, 0, 0]\n{pushed}"
    );
    let limited = "effort = 1\ndrive = { velocity = 1, damping = 1, limit = 2 }";
    let scenes = [
        ("locked", locked, "hypot(ball.z, ball.y - 0.1)"),
        ("limited", jointed("hinge", limited), "j.q"),
    ];
    run_scenes(&folder, "kamino", &scenes).exits(0);
    assert!(found(&folder, "locked") < 2e-3);
    ends_as(&folder, "limited", "unsupported", "one limit");
}

#[test]
fn a_millimetre_box_keeps_its_inertia() {
    let Some(folder) = folder_for("xpbd") else { return };
    let scene = "[body.b]\nbox = [5e-4, 5e-4, 5e-4]\nmass = 6e-6\n\
                 [[load]]\nbody = 'b'\ntorque = [0, 0, 1e-12]";
    run_scenes(&folder, "xpbd", &[("tiny", scene.to_string(), "b.wz")]).exits(0);
    assert_near(found(&folder, "tiny"), 1.0, 1e-3);
}

#[test]
fn contacts_that_kamino_drops_fail_the_row() {
    let Some(folder) = folder_for("kamino") else { return };
    run_with(&folder, "kamino", "max_contacts_per_world = 3", &["-P", "duration=1"]);
    ends_as(&folder, "hold", "error", "raise `max_contacts_per_world`");
}
