//! Models that were written elsewhere, from the installed packages gymnasium and pybullet.

use std::path::PathBuf;

use super::oracle::Trial;
use crate::common::{Folder, cells};
use crate::engines::peers::{folder_for, python};

/// Found without importing the package.
fn package(folder: &Folder, name: &str) -> Option<PathBuf> {
    let program = format!(
        "import importlib.util as u; print(u.find_spec('{name}').submodule_search_locations[0])"
    );
    let ran = python(folder, &["-c", &program]).unwrap();
    if ran.status != 0 {
        assert!(std::env::var_os("REQUIRE_ENGINES").is_none(), "{}", ran.text);
        crate::skip::skipped(format!("{name} is missing"));
        return None;
    }
    Some(ran.text.trim().into())
}

#[test]
fn gymnasiums_models_load_and_move_as_in_mujoco() {
    let Some(root) = folder_for("mujoco").and_then(|own| package(&own, "gymnasium")) else {
        return;
    };
    let files =
        std::fs::read_dir(root.join("envs/mujoco/assets")).unwrap().map(|own| own.unwrap().path());
    let files =
        Vec::from_iter(files.filter(|path| path.extension().is_some_and(|end| end == "xml")));
    assert_eq!(files.len(), 14);
    for file in files {
        // MuJoCo's limits are soft, as its contacts are.
        let trial =
            Trial { file, dt: 1e-4, steps: 1000, flags: &["contact", "limit"], ..Trial::default() };
        let found = trial.on("mujoco,cpu64");
        assert!(found.motion_error("mujoco") < 1e-12, "{trial:?}");
        if trial.file.ends_with("swimmer.xml") {
            assert!(found.table.texts("note").concat().contains("`density`"));
            continue;
        }
        let (loading, motion) = (found.loading_error("cpu64"), found.motion_error("cpu64"));
        println!("{:?}: {loading:.0e}, {motion:.0e} m in {:.0e}", trial.file, found.travel());
        // MuJoCo's steps are of first order, so it is off by about one step's share of the travel.
        assert!(loading < 1e-6 && motion < 3.0 * found.travel() / trial.steps as f64, "{trial:?}");
    }
}

#[test]
fn pybullets_models_load_as_in_bullet() {
    let Some(root) = folder_for("bullet").and_then(|own| package(&own, "pybullet_data")) else {
        return;
    };
    for name in [
        "r2d2.urdf",
        "cartpole.urdf",
        "duck_vhacd.urdf",
        "franka_panda/panda.urdf",
        "kuka_iiwa/model.urdf",
        "laikago/laikago_toes.urdf",
        "quadruped/minitaur.urdf",
        "racecar/racecar.urdf",
    ] {
        let found =
            Trial { file: root.join(name), dt: 1e-3, ..Trial::default() }.on("bullet,cpu64");
        for engine in ["bullet", "cpu64"] {
            assert!(
                found.loading_error(engine) < 1e-6,
                "{name} on {engine}: {}",
                found.loading_error(engine)
            );
        }
    }
}

#[test]
fn a_panda_falls_alike_on_every_engine() {
    let Some(folder) = folder_for("bullet").and(folder_for("mujoco")) else { return };
    let Some(root) = package(&folder, "pybullet_data") else { return };
    let scene = format!(
        "[model.m]\nfile = {:?}\nfixed = true\ncontrol.panda_joint4 = {{ position = -1.5, stiffness = 300, damping = 30 }}",
        root.join("franka_panda/panda.urdf")
    );
    let run = "dt = 2e-4\nduration = 0.2\nmeasure.x = 'm.panda_hand.x'";
    folder.write("studies/s.md", cells(&[("scene", &scene), ("run r", run)]));
    let x = super::table_on("bullet,cpu64,mujoco", &folder).numbers("x");
    assert!(x[0] > 0.15 && x.iter().all(|own| (own - x[0]).abs() < 1e-3), "{x:?}");
}

#[test]
fn a_quadruped_whose_thighs_have_no_inertia_falls_and_lies_on_the_floor() {
    let Some(folder) = folder_for("bullet") else { return };
    let Some(root) = package(&folder, "pybullet_data") else { return };
    let file = root.join("mini_cheetah/mini_cheetah.urdf");
    let scene = format!(
        "[body.floor]\nplane = [0, 0, 1]\n[model.m]\nfile = {file:?}\npos = [0, 0, 'height']"
    );
    let run = "duration = 1.5\nsweep.height = [0.45, 0.55, 0.7]\nmeasure.z = 'm.body.z'";
    folder.write("studies/s.md", cells(&[("scene", &scene), ("run r", run)]));
    let table = super::table_on("cpu64", &folder);
    assert_eq!(table.texts("note"), [""; 3]);
    assert!(
        table.numbers("z").iter().all(|z| (0.04..0.15).contains(z)),
        "{:?}",
        table.numbers("z")
    );
}

#[test]
fn an_arm_on_bullet_moves_as_in_its_owners_script() {
    let Some(root) = folder_for("bullet").and_then(|own| package(&own, "pybullet_data")) else {
        return;
    };
    let control = Some([("lbr_iiwa_joint_2", 6.0), ("lbr_iiwa_joint_4", -2.0)].into());
    let trial = Trial {
        file: root.join("kuka_iiwa/model.urdf"),
        dt: 1e-4,
        steps: 2000,
        control,
        ..Trial::default()
    };
    let found = trial.on("bullet,cpu64");
    assert!(
        found.travel() > 0.03 && found.motion_error("bullet") < 1e-12,
        "{}",
        found.motion_error("bullet")
    );
    assert!(
        found.motion_error("cpu64") < 3.0 * found.travel() / 2000.0,
        "{}",
        found.motion_error("cpu64")
    );
}
