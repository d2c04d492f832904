//! Other people's engines: adapters that speak the protocol of docs/adapters.md, and Rapier.

mod adapter;
mod feature;
mod interpreter;
mod last_words;
mod launcher;
mod log;
mod materials;
mod native;
mod needs;
mod options;
mod parts;
mod pool;
mod process;
mod python;
#[cfg_attr(not(feature = "rapier"), path = "rapier/absent.rs")]
mod rapier;
// The stand-in is tested in a build with Rapier too, so that one build tests both.
#[cfg(all(test, feature = "rapier"))]
#[path = "rapier/absent.rs"]
mod rapier_absent;
mod reply;
mod request;
mod simulation;
mod tree;
mod world;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use serde::Deserialize;

use self::adapter::Adapter;
use self::launcher::Launcher;
pub(crate) use self::log::ProtocolLog;
use self::python::{BULLET, DRAKE, MUJOCO, NEWTON, PHYSX, Package};
use self::reply::Hello;
use super::{Engine, EngineError};
use crate::input::Span;
use crate::scene::Value;

const RAPIER: &str = "rapier";

/// What stands behind an external engine's name.
#[derive(Clone)]
pub(crate) enum Backend {
    /// One of the embedded adapters, and the interpreter that `engines.toml` gives it.
    Python {
        package: &'static Package,
        interpreter: Option<PathBuf>,
    },
    /// The user's own adapter, which runs in `folder`.
    Command {
        program: PathBuf,
        arguments: Vec<String>,
        folder: PathBuf,
    },
    Rapier,
}

/// An option's value, and its place if it comes from `engines.toml`.
#[derive(Clone)]
pub(crate) struct Choice {
    pub name: String,
    pub value: Value,
    pub span: Option<Span>,
}

/// An external engine, not yet started.
#[derive(Clone)]
pub(crate) struct Recipe {
    pub name: String,
    pub backend: Backend,
    /// Those of `engines.toml` count before a preset's.
    pub options: Vec<Choice>,
    /// How long one reply may take, in place of the backend's own limit.
    pub timeout: Option<Duration>,
    log: Option<Arc<ProtocolLog>>,
    /// The adapter's answer to `hello`. An engine shares it with its preset, since it takes seconds.
    hello: Arc<OnceLock<Result<Hello, EngineError>>>,
}

impl Recipe {
    fn new(name: String, backend: Backend) -> Self {
        Self { name, backend, options: Vec::new(), timeout: None, log: None, hello: Arc::default() }
    }

    /// Each adapter with its engine's defaults, and with the options that docs/comparison/search.py
    /// found best, if it has searched them.
    pub fn presets() -> Vec<Self> {
        #[derive(Deserialize)]
        struct Found {
            options: BTreeMap<String, Value>,
        }
        let found: BTreeMap<String, Found> =
            serde_json::from_str(include_str!("presets.json")).expect("presets.json is sound");
        let python = |package: &'static Package| {
            Self::new(package.name.into(), Backend::Python { package, interpreter: None })
        };
        let mut plain = vec![python(&MUJOCO), Self::new(RAPIER.into(), Backend::Rapier)];
        plain.extend([&BULLET, &PHYSX, &DRAKE].into_iter().chain(&NEWTON).map(python));
        let with_preset = |plain: Self| {
            let choice = |(name, value)| Choice { name, value, span: None };
            let accurate = found.get(&plain.name).map(|found| Self {
                name: format!("{}-accurate", plain.name),
                options: found.options.clone().into_iter().map(choice).collect(),
                ..plain.clone()
            });
            [plain].into_iter().chain(accurate)
        };
        plain.into_iter().flat_map(with_preset).collect()
    }

    pub fn command(program: PathBuf, arguments: Vec<String>, folder: PathBuf) -> Self {
        let name = program.display().to_string();
        Self::new(name, Backend::Command { program, arguments, folder })
    }

    /// The same with a log, which starts from its own `hello`.
    pub fn logged(self, log: Arc<ProtocolLog>) -> Self {
        Self { log: Some(log), hello: Arc::default(), ..self }
    }

    pub fn engine(self) -> Arc<dyn Engine> {
        let launcher = match &self.backend {
            Backend::Rapier => return Arc::new(rapier::Rapier(self)),
            Backend::Python { package, interpreter } => package.launcher(interpreter.as_deref()),
            Backend::Command { program, arguments, folder } => {
                Launcher::command(program, arguments, folder)
            }
        };
        Arc::new(Adapter::new(self, launcher))
    }
}
