//! The settings of each engine that can cure a creep.

use crate::scene::model::Format;

/// One setting of an engine, with values that hold better, and mostly cost more, from the first on.
pub(super) struct Setting {
    /// The engine's option.
    pub option: &'static str,
    pub values: &'static [&'static str],
    /// How a user's own file or script sets it, with `{}` for the value.
    pub written: &'static str,
}

const MUJOCO: &[Setting] = &[
    Setting { option: "cone", values: &["elliptic", "pyramidal"], written: r#" cone="{}""# },
    Setting { option: "impratio", values: &["10", "100", "1000"], written: r#" impratio="{}""# },
    Setting {
        option: "noslip_iterations",
        values: &["1", "3", "10"],
        written: r#" noslip_iterations="{}""#,
    },
    Setting {
        option: "primalnoslip",
        values: &["enable"],
        written: r#"><flag primalnoslip="{}"/></option"#,
    },
];

const BULLET: &[Setting] = &[
    Setting {
        option: "friction_anchor",
        values: &["true"],
        written: "p.changeDynamics(body, link, frictionAnchor=1)",
    },
    Setting {
        option: "residual_threshold",
        values: &["0"],
        written: "p.setPhysicsEngineParameter(solverResidualThreshold={})",
    },
    Setting {
        option: "iterations",
        values: &["200"],
        written: "p.setPhysicsEngineParameter(numSolverIterations={})",
    },
    Setting {
        option: "substeps",
        values: &["4"],
        written: "p.setPhysicsEngineParameter(numSubSteps={})",
    },
];

const PHYSX: &[Setting] = &[
    Setting { option: "solver", values: &["PGS"], written: "scene_config.enable_tgs = False" },
    Setting {
        option: "position_iterations",
        values: &["32", "128"],
        written: "body_config.solver_position_iterations = {}",
    },
    Setting { option: "substeps", values: &["4"], written: "system.timestep = dt / {}" },
];

const DRAKE: &[Setting] = &[
    Setting {
        option: "stiction_tolerance",
        values: &["1e-5", "1e-6"],
        written: "plant_config.stiction_tolerance = {}",
    },
    Setting { option: "substeps", values: &["16"], written: "plant_config.time_step = dt / {}" },
];

const STEEL: &[Setting] = &[
    Setting { option: "contact_warmstart", values: &["true"], written: "contact_warmstart=True" },
    Setting {
        option: "contact_regularization",
        values: &["0.002"],
        written: "contact_regularization={}",
    },
    Setting { option: "iterations", values: &["48"], written: "iterations={}" },
];

const XPBD: &[Setting] = &[
    Setting {
        option: "rigid_contact_con_weighting",
        values: &["false"],
        written: "solver.rigid_contact_con_weighting = False",
    },
    Setting {
        option: "contact_matching",
        values: &["sticky"],
        written: "pipeline = CollisionPipeline(model, contact_matching='{}')",
    },
    Setting { option: "iterations", values: &["10", "50"], written: "solver.iterations = {}" },
];

const KAMINO: &[Setting] = &[
    Setting {
        option: "warmstart_scale",
        values: &["1"],
        written: "config.padmm.warmstart_scale = {}",
    },
    Setting {
        option: "max_iterations",
        values: &["1000"],
        written: "config.padmm.max_iterations = {}",
    },
    Setting {
        option: "dual_tolerance",
        values: &["1e-8"],
        written: "config.padmm.dual_tolerance = {}",
    },
];

/// Those of a family of engines, and where its user pastes a change.
pub(super) fn of(family: &str, format: Format) -> Option<(&'static [Setting], &'static str)> {
    Some(match (family, format) {
        ("mujoco", Format::Mjcf) => (MUJOCO, "into the file, just above </mujoco>"),
        ("bullet", _) => (BULLET, "into your script, with any changeDynamics once for each link"),
        ("physx", _) => (PHYSX, "into your script, where it configures SAPIEN"),
        ("drake", _) => (DRAKE, "into your script, where it fills in the MultibodyPlantConfig"),
        ("steel", _) => (STEEL, "into your script, as arguments of SolverSteel"),
        ("xpbd", _) => (XPBD, "into your script, after it makes the SolverXPBD"),
        ("kamino", _) => (KAMINO, "into your script, where it fills in the SolverKamino.Config"),
        _ => return None,
    })
}

/// Whether less of an option holds better.
pub(super) fn is_better_low(option: &str) -> bool {
    option.ends_with("_tolerance") || option.ends_with("_threshold")
}
