//! MuJoCo.

use super::*;
use crate::common::cells;
use crate::measured;

#[test]
fn mujoco_gets_the_scenes_as_written() {
    let Some(folder) = folder_for("mujoco") else { return };
    conforms(&folder, "mujoco", 3, 5);
    conforms(&folder, "mujoco-accurate", 1, 5);
    moves(&folder, "mujoco", [50e-3..60e-3, 10e-9..50e-9]);
    let program = "import mujoco, sys; m = mujoco.MjModel.from_xml_path(sys.argv[1]); \
                   d = mujoco.MjData(m); mujoco.mj_step(m, d, 240); print(d.qpos[0])";
    reproduces(&folder, "hold-mujoco-0.xml", program);
    runs_the_library(&folder, "mujoco", STUDIES);
}

#[test]
fn mujoco_resetting_itself_fails_the_row() {
    let Some(folder) = folder_for("mujoco") else { return };
    folder.study("run --engine mujoco -P g=9.81,1e12").exits(1).says("MuJoCo warns");
    assert_eq!(folder.table("s", "hold").texts("status"), ["ok", "error"]);
    assert!(!folder.path("MUJOCO_LOG.TXT").exists());
}

#[test]
fn options_in_engines_toml_reach_mujoco_and_wrong_ones_get_their_line() {
    let Some(folder) = folder_for("mujoco") else { return };
    let table = "[engine.tight]\nadapter = 'mujoco'\noptions = { cone = 'elliptic' }";
    folder.write("engines.toml", table);
    folder.study("run --engine tight").exits(0);
    assert_near(folder.table("s", "hold").numbers("moved")[0], 14e-3, 1e-3);
    folder.write("engines.toml", table.replace("elliptic", "oval"));
    folder.study("run --engine tight").exits(2).says("engines.toml:3").says("\"elliptic\"");
}

#[test]
fn mujoco_accurate_keeps_angular_momentum() {
    let Some(folder) = folder_for("mujoco") else { return };
    passes(&folder, "mujoco-accurate", "angular-momentum", 5);
}

#[test]
fn the_grasp_sets_no_trap_for_soft_contacts() {
    let Some(folder) = folder_for("mujoco") else { return };
    folder.study("run grasp --engine mujoco-accurate -P a=0 -P m=2 -P mu=0.5");
    let least = folder.table("grasp", "least");
    assert_near(least.numbers("N")[0] / least.numbers("needed")[0], 1.0, 0.01);
}

#[test]
fn solref_solimp_and_condim_reach_mujoco() {
    let Some(folder) = folder_for("mujoco") else { return };
    // An elliptic cone keeps friction out of the depth.
    let depth = |options| sinking(&folder, "mujoco", &format!("cone = 'elliptic', {options}"));
    let by_parts = depth("timeconst = 0.01, dampratio = 2, dmin = 0.99, dmax = 0.99");
    assert_eq!(depth("solref = '0.01 2', solimp = '0.99 0.99'"), by_parts);
    assert!(by_parts < 0.2 * depth("solref = '0.02 1'"));

    let options = "solref = '0.03 2', solimp = '0.8 0.9 0.002', condim = 4";
    run_with(&folder, "mujoco", options, &["-P", "mujoco.timeconst=0.01"]).exits(0);
    let model = folder.read("reports/s/hold-own-0.xml");
    for attribute in [r#"solref="0.01 2""#, r#"solimp="0.8 0.9 0.002 0.5 2""#, r#"condim="4""#] {
        assert!(model.contains(attribute), "{model}");
    }
}

#[test]
fn a_negative_solref_bounces_a_ball_in_mujoco() {
    let Some(folder) = folder_for("mujoco") else { return };
    let scene = "gravity = [0, 0, 0]\nfriction = 0\n[body.floor]\nplane = [0, 0, 1]\n\
                 [body.ball]\nsphere = 0.1\npos = [0, 0, 0.11]\nvelocity = [0, 0, -1]";
    let run = "dt = 1e-4\nduration = 0.2\n[measure]\nv = 'ball.vz'";
    folder.write("studies/s.md", cells(&[("scene", scene), ("run drop", run)]));
    run_with(&folder, "mujoco", "", &["-P", "mujoco.solref=-10000 -20"]).exits(0);
    // A damped spring gives back exp(−π ζ / √(1 − ζ²)) of the speed. Here ζ = 20 / (2 √10000).
    assert_near(folder.table("s", "drop").numbers("v")[0], 0.73, 0.03);
}

#[test]
fn options_that_mujoco_would_misread_are_refused() {
    let Some(folder) = folder_for("mujoco") else { return };
    let run = |options| run_with(&folder, "mujoco", options, &[]);
    run("solref = '0.01'").exits(2).says("2 numbers");
    run("solimp = 'hard'").exits(2).says("2 to 5 numbers");
    run("condim = 5").exits(2).says("one of 0, 1, 3, 4, 6");
    run("solref = '0.01 1', timeconst = 0.03").exits(2).says("set the same thing");
    folder.write("engines.toml", "");
    let both = ["run", "--engine", "mujoco", "-P", "mujoco.solref=1 1", "-P", "mujoco.timeconst=1"];
    let ran = crate::common::Ran::from(folder.command(&both).output().unwrap());
    ran.exits(2).says("set the same thing");
    run("solref = '-1000 1'").exits(1).says("must have one sign");
    run("condim = 1").exits(0);
    assert_eq!(folder.table("s", "hold").texts("status"), ["unsupported"]);
}

#[test]
fn an_older_mujoco_is_offered_only_what_it_has() {
    let Some(folder) = folder_for("mujoco") else { return };
    let Some(path) = std::env::var_os("OLD_MUJOCO") else {
        assert!(std::env::var_os("REQUIRE_ENGINES").is_none(), "OLD_MUJOCO is not set");
        return crate::skip::skipped("OLD_MUJOCO names no folder with MuJoCo 3.2.7");
    };
    let old = |arguments: &str| {
        let arguments: Vec<&str> = arguments.split(' ').collect();
        Ran::from(folder.command(&arguments).env("PYTHONPATH", &path).output().unwrap())
    };
    let listed = old("engines mujoco").says("MuJoCo 3.2.7").says("mujoco.solref").text;
    for recent in ["diagexact", "primalnoslip", "speculative", "discrete"] {
        folder.study("engines mujoco").says(recent);
        assert!(!listed.contains(recent), "{listed}");
    }
    old("run --engine mujoco -P mujoco.diagexact=true").exits(2).says("unknown option");
    old("run --engine mujoco -P mujoco.integrator=discrete").exits(2).says("must be one of");
    old("run --engine mujoco-accurate").exits(0);
    assert_eq!(folder.table("s", "hold").texts("status"), ["ok"]);
}

#[test]
fn mujoco_gives_back_a_known_coefficient_and_one_of_its_own_options() {
    let Some(folder) = folder_for("mujoco") else { return };
    folder.write("studies/lab.csv", measured::fit::noisy(3, 1));
    folder.write("studies/s.md", measured::slide_study(measured::fit::WITH_SPEEDS));
    folder.study("run --engine mujoco-accurate").exits(0);
    let table = folder.table("s", "r");
    assert_near(table.numbers("mu")[0], measured::MU, 3.0 * table.numbers("mu_sd")[0]);
    assert!(table.numbers("mu_sd")[0] < 0.01 * measured::MU);

    // A ball's fall into a soft floor is traced, and the softness is found again from the trace.
    let scene = (
        "scene",
        "[body.floor]\nplane = [0, 0, 1]\n[body.ball]\nsphere = 0.1\npos = [0, 0, 0.099]\nvelocity = [0, 0, -1]",
    );
    folder.write(
        "studies/s.md",
        cells(&[scene, ("run r", "duration = 0.3\nmujoco.timeconst = 0.035\ntrace = 'ball.z'")]),
    );
    folder.study("run --engine mujoco --out traced").exits(0);
    let data = ("data lab", "file = '../traced/s/r.trace.parquet'\ntime = 't'");
    let fit = "duration = 0.3\n[fit]\nparams = { mujoco.timeconst = [0.01, 0.1] }\nresidual = 'ball.z - lab.ball_z'";
    folder.write("studies/s.md", cells(&[data, scene, ("run r", fit)]));
    folder.study("run --engine cpu64,mujoco").exits(0);
    let found = folder.table("s", "r").numbers("mujoco.timeconst");
    assert!(found[0].is_nan());
    assert_near(found[1], 0.035, 1e-6);
}
