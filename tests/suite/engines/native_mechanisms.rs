//! Each engine's native model of a mechanism runs without us, and moves as it did with us.

use super::peers::{folder_for, python};
use crate::common::{Folder, assert_near, cells};

/// An arm of two parts, with a hand on a slide, swings over terrain and strikes a hull. It passes
/// through a post.
const SCENE: &str = r#"
[body.rock]
hull = [[0.1, 0.1, 0], [-0.1, 0.1, 0], [0.1, -0.1, 0], [-0.1, -0.1, 0], [0.02, 0, 0.3]]
density = 200
pos = [0.6, 0.25, 0.02]
[body.ground]
terrain = { size = [2, 2], count = [5, 5], height = "0.02 * abs(y)" }
fixed = true
[body.post]
cylinder = [0.05, 0.2]
fixed = true
pos = [0.3, 0.1, 0.2]
[body.arm]
pos = [0.2, 0, 0.12]
parts = [{ box = [0.2, 0.02, 0.02] }, { sphere = 0.04, pos = [0.1, 0.03, 0.02] }]
[body.hand]
sphere = 0.05
pos = [0.6, 0, 0.12]
[body.wheel]
sphere = 0.1
pos = [-1, 0, 1]
[joint.shoulder]
kind = "hinge"
bodies = ["arm"]
point = [0, 0, 0.12]
axis = [0, 0, 1]
limits = [-0.1, 0.9]
drive = { position = 1, stiffness = 3, damping = 0.5, limit = 2 }
[joint.wrist]
kind = "slide"
bodies = ["arm", "hand"]
point = [0.6, 0, 0.12]
axis = [1, 0, 0]
stiffness = 50
damping = 2
effort = 1
[joint.axle]
kind = "hinge"
bodies = ["wheel"]
point = [-1, 0, 1]
axis = [0, 1, 0]
follows = { joint = "shoulder", ratio = 2 }
[[pair]]
bodies = ["arm", "post"]
collide = false
"#;

/// The folder after a run, and the rock's y at its end.
fn ran(engine: &str) -> Option<(Folder, f64)> {
    let folder = folder_for(engine)?;
    let run = "measure = { y = 'rock.y', q = 'shoulder.q', wheel = 'axle.q' }";
    // At Drake's default step the arm moves the rock a fifth as far as other engines do.
    let run = if engine == "drake" { format!("drake.substeps = 8\n{run}") } else { run.into() };
    // XPBD has no limit on a drive, and Kamino no coupling.
    let scene = match engine {
        "xpbd-accurate" => SCENE.replace(", limit = 2", ""),
        "kamino" => SCENE.replace("follows = { joint = \"shoulder\", ratio = 2 }", ""),
        _ => SCENE.to_string(),
    };
    folder.write("studies/s.md", cells(&[("scene", &scene), ("run swing", &run)]));
    folder.study(&format!("run --engine {engine}")).exits(0);
    let [y, q, wheel] = ["y", "q", "wheel"].map(|name| folder.table("s", "swing").numbers(name)[0]);
    assert!(y > 0.27 && q > 0.2, "the rock is at {y}, and the arm at {q}");
    assert_near(wheel, if scene.contains("follows") { 2.0 * q } else { 0.0 }, 0.02);
    Some((folder, y))
}

fn reproduces(engine: &str, extension: &str, program: &str) {
    let Some((folder, y)) = ran(engine) else { return };
    let program = format!("import sys; {program}; print('y is', float(y))");
    let model = format!("reports/s/swing-{engine}-0.{extension}");
    let text = python(&folder, &["-c", &program, &model]).unwrap().exits(0).text;
    let found = text.lines().find_map(|line| line.strip_prefix("y is ")).unwrap();
    assert_near(found.parse().unwrap(), y, 1e-6);
}

#[test]
fn mjcf_holds_the_whole_mechanism() {
    let program = "import mujoco; m = mujoco.MjModel.from_xml_path(sys.argv[1]); \
                   d = mujoco.MjData(m); mujoco.mj_resetDataKeyframe(m, d, 0); \
                   mujoco.mj_step(m, d, 240); y = d.qpos[1]";
    reproduces("mujoco", "xml", program);
}

#[test]
fn bullets_script_holds_the_whole_mechanism() {
    let program = "exec(open(sys.argv[1]).read()); y = p.getBasePositionAndOrientation(0)[0][1]";
    reproduces("bullet", "py", program);
}

#[test]
fn drakes_script_holds_the_whole_mechanism() {
    let program = "exec(open(sys.argv[1]).read()); \
                   y = rig.bodies['body0'].EvalPoseInWorld(rig.context).translation()[1]";
    reproduces("drake", "py", program);
}

#[test]
fn physxs_script_holds_the_whole_mechanism() {
    reproduces("physx", "py", "exec(open(sys.argv[1]).read()); y = body_1.entity_pose.p[1]");
}

#[test]
fn newtons_scripts_hold_the_whole_mechanism() {
    for engine in ["steel", "xpbd-accurate", "kamino"] {
        reproduces(engine, "py", "exec(open(sys.argv[1]).read()); y = now.body_q.numpy()[0][1]");
    }
}

/// Building the program would take as long as building Rapier, so this only reads it.
#[test]
fn rapiers_program_holds_the_whole_mechanism() {
    let Some((folder, _)) = ran("rapier") else { return };
    let program = folder.read("reports/s/swing-rapier-0.rs");
    assert_eq!(program.matches("insert_multibody_joint").count(), 3);
    let calls = "convex_mesh( trimesh_with_flags( limits( set_motor( set_spring( add_dof_coupling( \
                 add_effort(&mut Excluded(&[[body2,";
    for call in calls.split(' ') {
        assert!(program.contains(call), "no {call} in {program}");
    }
}
