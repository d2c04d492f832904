//! The adapters that are written in Python, embedded so that an installed `study` needs no files.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::pool::Launcher;

/// A module's name and source.
type Module = (&'static str, &'static str);

macro_rules! modules {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("adapters/", $name, ".py")))),+]
    };
}

/// Each module follows those that it imports.
const SHARED: &[Module] = modules![
    "vectors",
    "model",
    "native",
    "linkage",
    "coefficients",
    "gauges",
    "stepping",
    "installed",
    "serve"
];
const LAUNCH: &str = include_str!("adapters/launch.py");

/// `-j` counts processes, so each keeps to one thread; and MuJoCo need not look for a display.
const ENVIRONMENT: &[(&str, &str)] =
    &[("OMP_NUM_THREADS", "1"), ("OPENBLAS_NUM_THREADS", "1"), ("MUJOCO_GL", "disable")];

/// An engine from PyPI, and its adapter.
pub(crate) struct Package {
    pub name: &'static str,
    on_pypi: &'static str,
    modules: &'static [Module],
    timeout: Duration,
}

pub(super) static MUJOCO: Package = Package {
    name: "mujoco",
    on_pypi: "mujoco",
    modules: modules![
        "mjcf_shapes",
        "mjcf_bodies",
        "mjcf",
        "mjcf_files",
        "mujoco_contacts",
        "mujoco_files",
        "mujoco_joints",
        "mujoco_links",
        "mujoco_options",
        "mujoco_model"
    ],
    timeout: Duration::from_secs(120),
};

pub(super) static BULLET: Package = Package {
    name: "bullet",
    on_pypi: "pybullet",
    modules: modules![
        "bullet_materials",
        "bullet_options",
        "bullet_servo",
        "bullet_shapes",
        "bullet_urdf",
        "bullet_build",
        "bullet_joints",
        "bullet_model"
    ],
    timeout: Duration::from_secs(120),
};

/// Warp compiles Steel's kernels the first time that they run, which takes minutes.
pub(super) static STEEL: Package = Package {
    name: "steel",
    on_pypi: "newton",
    modules: modules!["steel_shapes", "steel_build", "steel_options", "steel_model"],
    timeout: Duration::from_secs(1800),
};

impl Package {
    pub(super) fn launcher(&self, interpreter: Option<&Path>) -> Launcher {
        let program = interpreter.map_or_else(users_python, PathBuf::from);
        Launcher {
            remedy: format!("get it with `{} -m pip install {}`", program.display(), self.on_pypi),
            program,
            arguments: vec!["-c".into(), LAUNCH.into()],
            folder: None,
            environment: ENVIRONMENT,
            preamble: Some(serde_json::json!([SHARED, self.modules]).to_string().into_bytes()),
            timeout: self.timeout,
        }
    }
}

/// `STUDY_PYTHON`, else the active virtual environment's, else the one on the path.
fn users_python() -> PathBuf {
    let set = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let (inside, on_path) =
        if cfg!(windows) { ("Scripts/python.exe", "python") } else { ("bin/python", "python3") };
    let active = || set("VIRTUAL_ENV").map(|folder| folder.join(inside));
    set("STUDY_PYTHON").or_else(active).unwrap_or_else(|| on_path.into())
}
