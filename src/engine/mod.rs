//! The boundary between studies and simulators.
//!
//! An [`Engine`] starts a [`Simulation`] of a batch of scenes. The caller advances it a [`Chunk`] at
//! a time, and computes every measure itself from the [`Samples`], so all engines are judged alike.

mod cancel;
mod capabilities;
mod cpu;
mod external;
mod gpu;
mod particles;
pub(crate) mod plan;
mod registry;
mod rigid;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use cancel::Cancel;
pub use capabilities::Capabilities;
pub use cpu::CpuEngine;
pub(crate) use external::ProtocolLog;
pub use gpu::GpuEngine;
pub use plan::{Channel, Chunk, Plan, Probe, Samples};
pub(crate) use registry::Benchmarked;
pub use registry::{Entry, Known, Registry, RegistryError, Tolerance};

use crate::input::Diagnostic;
use crate::scene::settings::SETTINGS;
use crate::scene::{Scene, Settings, Value};

/// Stiction's own engines, in the order of every listing.
pub(crate) fn built_in() -> [Arc<dyn Engine>; 3] {
    [Arc::new(CpuEngine::f32()), Arc::new(CpuEngine::f64()), Arc::new(GpuEngine::new())]
}

/// Why an engine cannot run a scene, if it cannot. One that was written before joints and parts
/// would not see them, and so cannot say so itself.
pub(crate) fn refusal(engine: &dyn Engine, scene: &Scene, plan: &Plan) -> Option<String> {
    if scene.has_mechanisms() && !engine.capabilities().mechanisms {
        return Some(
            "the engine does not read joints, parts, hulls, meshes, an inertia tensor, a spring's \
             `points` or a pair's `collide`"
                .into(),
        );
    }
    let untranslated = scene.untranslated().filter(|_| !engine.runs_files(scene));
    untranslated.or_else(|| engine.unsupported(scene, plan))
}

/// A simulator.
pub trait Engine: Send + Sync {
    /// The name in `--engine` and in the `engine` column.
    fn name(&self) -> &str;

    /// Its version and device, or [`EngineError::Missing`] if it is not on this machine.
    fn info(&self) -> Result<EngineInfo, EngineError>;

    /// Whether it reads `Scene::settings`: a short way to state two of its [`Self::capabilities`].
    fn uses_settings(&self) -> bool {
        false
    }

    /// How it is to be run and reported. By default it has `solver_settings` and is `batched` if
    /// it [uses the settings](Self::uses_settings). Like [`Self::info`], this may start the engine.
    fn capabilities(&self) -> Capabilities {
        let uses = self.uses_settings();
        Capabilities { solver_settings: uses, batched: uses, ..Capabilities::default() }
    }

    /// The prefix of its own options in a sweep: `mujoco` in `mujoco.impratio`.
    fn family(&self) -> &str {
        self.name()
    }

    /// Refuses a name or a value that a study gives one of its own options.
    fn check_option(&self, name: &str, _value: &Value) -> Result<(), Diagnostic> {
        let info = self.info().ok().filter(|_| !self.capabilities().solver_settings);
        match info.unwrap_or_default().settings {
            options if options.contains_key(name) => Ok(()),
            options => Err(crate::input::unknown("option", name, options.keys())),
        }
    }

    /// Refuses options that it takes each alone, but not together.
    fn check_together(&self, _options: &BTreeMap<String, Value>) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// What each of its own options does, and the values that it takes.
    fn option_help(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// Why it cannot run this scene, if it cannot.
    fn unsupported(&self, _scene: &Scene, _plan: &Plan) -> Option<String> {
        None
    }

    /// Whether it runs the files of the scene's `[model]` tables themselves, and so also those that
    /// cannot be translated to bodies and joints.
    fn runs_files(&self, _scene: &Scene) -> bool {
        false
    }

    /// How many worlds like this one make a good batch. Batches may run side by side.
    fn batch_size(&self, _scene: &Scene) -> usize {
        1
    }

    /// The scene in the engine's own format, as a file extension and text, for a report to link.
    fn native_model(&self, _scene: &Scene, _plan: &Plan) -> Option<(String, String)> {
        None
    }

    /// Sets up any number of worlds that share their [`Scene::structure`].
    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError>;
}

/// A batch of worlds under way.
pub trait Simulation: Send {
    /// Takes the chunk's steps, and returns when they are done. It calls [`Samples::reset`], then
    /// fills the samples.
    fn advance(&mut self, chunk: &Chunk<'_>, samples: &mut Samples) -> Result<(), EngineError>;

    /// What has gone wrong so far in each world. One world's trouble never reaches another.
    fn status(&mut self) -> Result<Vec<WorldStatus>, EngineError>;

    /// What the solver knows to be wrong with each world's motion so far. Empty if it cannot tell.
    fn faults(&mut self) -> Result<Vec<Faults>, EngineError> {
        Ok(Vec::new())
    }

    /// For each world, how the engine's own reading of a model's file differs from the scene.
    fn remarks(&self) -> Vec<Option<String>> {
        Vec::new()
    }

    /// The memory that the solver holds for the batch, if the engine can tell.
    fn solver_bytes(&self) -> Option<u64> {
        None
    }

    /// Running totals of other work, by name: a GPU's dispatches, waits and bytes read back.
    fn counters(&self) -> BTreeMap<&'static str, u64> {
        BTreeMap::new()
    }
}

/// Errors that leave a world running.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Faults {
    /// The most energy that contacts have added over any stretch of time, J.
    pub energy_gained: f64,
    /// The deepest overlap that lasted, as a share of the thinner body's least half-extent.
    pub lasting_overlap: f64,
}

/// The fate of one world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WorldStatus {
    /// Its samples are results.
    Ok,
    /// It reached a state that the engine cannot handle, for this reason.
    Unsupported(String),
    /// It diverged or lost contacts, for this reason.
    Failed(String),
}

impl WorldStatus {
    /// For a caller to whom one world's trouble spoils the whole batch.
    pub(crate) fn into_result(self) -> Result<(), EngineError> {
        match self {
            Self::Ok => Ok(()),
            Self::Unsupported(why) => Err(EngineError::Unsupported(why)),
            Self::Failed(why) => Err(EngineError::Failed(why)),
        }
    }
}

/// The provenance of an engine's results.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EngineInfo {
    /// Changes whenever results may: the engine's version, and its driver's.
    pub version: String,
    /// The instruction set or the adapter.
    pub device: String,
    /// The device is a GPU emulated in software, whose times say nothing of a real one.
    pub software_device: bool,
    /// Its settings or options, with the values that hold unless a study sets them.
    pub settings: BTreeMap<String, Value>,
}

impl EngineInfo {
    /// For one of our own engines on this device.
    fn built_in(device: String) -> Self {
        let defaults = Settings::default();
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            device,
            software_device: false,
            settings: SETTINGS
                .iter()
                .map(|setting| (setting.name.into(), setting.get(&defaults)))
                .collect(),
        }
    }
}

/// Why a whole batch has no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// The engine is not on this machine: what is missing, and how to get it.
    #[error("{0}")]
    Missing(String),
    /// The engine lacks a feature that the batch uses.
    #[error("{0}")]
    Unsupported(String),
    /// The engine crashed, hung, or did not finish its work.
    #[error("{0}")]
    Failed(String),
}
