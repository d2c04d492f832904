//! What the pages' own words mean: the engines' names, and the verdicts.

use super::rows::joined;
use crate::engine::EngineInfo;
use crate::results::Verdict;

/// The engines that have an adapter of ours, by the names that select them.
const PEERS: &[(&str, &str)] = &[
    ("mujoco", "the MuJoCo engine"),
    ("rapier", "the Rapier engine"),
    ("bullet", "the Bullet engine, through PyBullet"),
    ("physx", "the PhysX engine on the CPU, through SAPIEN; not Isaac's GPU pipeline"),
    ("drake", "Drake's multibody plant"),
    ("steel", "the Steel solver of the Newton engine"),
    ("xpbd", "the XPBD solver of the Newton engine"),
    ("kamino", "the Kamino solver of the Newton engine"),
];

/// What an engine's name stands for; `None` for one that `engines.toml` or a command adds.
pub(super) fn engine(name: &str) -> Option<String> {
    let peer = |name: &str| PEERS.iter().find(|peer| peer.0 == name).map(|peer| peer.1);
    let ours = |place: &str| Some(format!("Stiction's own solver, on the {place} precision"));
    match name {
        "cpu" => ours("processor in single"),
        "cpu64" => ours("processor in double"),
        "gpu" => ours("graphics card in single"),
        _ => match name.strip_suffix("-accurate") {
            Some(plain) => Some(format!("{}, with a preset of options for accuracy", peer(plain)?)),
            None => peer(name).map(String::from),
        },
    }
}

/// The same for any engine. An added one is described by the version that it reports.
pub(super) fn any_engine(name: &str, info: Option<&EngineInfo>) -> String {
    let version = info.map(|info| info.version.clone()).unwrap_or_default();
    engine(name).unwrap_or_else(|| joined(["an engine added for this report".into(), version]))
}

pub(super) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "within the tolerance",
        Verdict::Fail => "outside the tolerance, or without a value",
        Verdict::Known => "outside the tolerance for a stated reason, so not counted as a failure",
        Verdict::Unsupported => "the engine or its adapter lacks a feature that the run needs",
        Verdict::Skipped => {
            "the engine is not on this machine, or the check picks none of its rows"
        }
    }
}
