//! The adapters that are written in Python, embedded so that an installed `study` needs no files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::interpreter::users_python;
use super::launcher::Launcher;
use crate::shell;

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
    on_pypi: &'static [&'static str],
    /// What to do where pip cannot install it, as the end of a sentence.
    otherwise: &'static str,
    modules: &'static [Module],
    timeout: Duration,
}

pub(super) static MUJOCO: Package = Package {
    name: "mujoco",
    on_pypi: &["mujoco"],
    otherwise: "",
    modules: modules![
        "solids",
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
    // Its wheels import NumPy, but do not declare that.
    on_pypi: &["pybullet", "numpy"],
    otherwise: ", or where that does not build, as on a Mac, with \
                `conda install -c conda-forge pybullet` in a conda environment",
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

pub(super) static PHYSX: Package = Package {
    name: "physx",
    on_pypi: &["sapien"],
    otherwise: "",
    modules: modules![
        "physx_script",
        "physx_options",
        "physx_surfaces",
        "physx_shapes",
        "physx_build",
        "physx_ties",
        "physx_tendons",
        "physx_joints",
        "physx_guides",
        "physx_balance",
        "physx_contacts",
        "physx_forces",
        "physx_model"
    ],
    timeout: Duration::from_secs(120),
};

pub(super) static DRAKE: Package = Package {
    name: "drake",
    on_pypi: &["drake"],
    otherwise: "",
    modules: modules![
        "solids",
        "drake_options",
        "drake_rig",
        "drake_shapes",
        "drake_build",
        "drake_contacts",
        "drake_model"
    ],
    timeout: Duration::from_secs(120),
};

/// A solver of the Newton engine, whose own modules follow those that build Newton's models. Warp
/// compiles its kernels the first time that they run, which takes minutes.
macro_rules! newton {
    ($name:literal, $($own:literal),+) => {
        Package {
            name: $name,
            on_pypi: &["newton"],
            otherwise: "",
            modules: modules![
                "newton_import",
                "newton_shapes",
                "newton_build",
                "newton_arrays",
                "newton_contacts",
                "newton_model",
                $($own),+
            ],
            timeout: Duration::from_secs(1800),
        }
    };
}

pub(super) static NEWTON: [Package; 3] = [
    newton!("steel", "steel_options", "steel_model"),
    newton!("xpbd", "newton_maximal", "xpbd_joints", "xpbd_options", "xpbd_model"),
    newton!("kamino", "newton_maximal", "kamino_options", "kamino_model"),
];

impl Package {
    pub(super) fn launcher(&self, interpreter: Option<&Path>) -> Launcher {
        let program = interpreter.map_or_else(users_python, PathBuf::from);
        let python = program.to_string_lossy();
        let install = shell::command([&[&*python, "-m", "pip", "install"], self.on_pypi].concat());
        let sources = serde_json::json!([SHARED, self.modules]).to_string().into_bytes();
        Launcher {
            remedy: format!("get it with `{install}`{}", self.otherwise),
            program,
            arguments: Vec::new(),
            script: Some((LAUNCH, sources)),
            folder: None,
            environment: ENVIRONMENT,
            timeout: self.timeout,
            log: None,
        }
    }
}
