//! The solvers of the Newton engine.

use super::*;

#[test]
fn steel_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("steel") else { return };
    conforms(&folder, "steel", 1, 15);
    moves(&folder, "steel", [0.4e-6..0.55e-6, 2e-6..4e-6]);
    let program =
        "import sys; exec(open(sys.argv[1]).read()); print(float(now.body_q.numpy()[0][0]))";
    reproduces(&folder, "hold-steel-0.py", program);
    runs_the_library(&folder, "steel", "torque sideways-launch");
}
