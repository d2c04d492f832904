//! An [`Engine`] behind the adapter protocol.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use super::launcher::Launcher;
use super::native::Natives;
use super::options::Values;
use super::pool::Pool;
use super::reply::{self, Hello};
use super::request::Request;
use super::simulation::Remote;
use super::{Backend, Recipe, needs};
use crate::engine::plan::check_batch;
use crate::engine::{Capabilities, Engine, EngineError, EngineInfo, Plan, Simulation};
use crate::input::{Diagnostic, hash_file};
use crate::scene::{Scene, Value};

/// The most worlds in one batch, whatever an adapter asks for.
const LARGEST_BATCH: usize = 1 << 16;

pub(super) struct Adapter {
    recipe: Recipe,
    pool: Arc<Pool>,
    /// The first process's answer to `hello`, and the options in force.
    greeted: OnceLock<Result<(Hello, Values), EngineError>>,
}

impl Adapter {
    pub fn new(recipe: Recipe, mut launcher: Launcher) -> Self {
        launcher.timeout = recipe.timeout.unwrap_or(launcher.timeout);
        launcher.log = recipe.log.clone().map(|log| (log, recipe.name.clone()));
        Self { recipe, pool: Pool::new(launcher), greeted: OnceLock::new() }
    }

    fn greeted(&self) -> Result<&(Hello, Values), EngineError> {
        let greet = || {
            let mut hello = self.recipe.hello.get_or_init(|| Ok(self.pool.greet()?.1)).clone()?;
            let options = hello.options.configure(&self.recipe.options)?;
            hello.version = reply::quote(hello.version.as_bytes());
            if let Backend::Command { program, arguments, folder } = &self.recipe.backend {
                hello.version += &format!(" (command {})", digest(program, arguments, folder));
            }
            Ok((hello, options))
        };
        self.greeted.get_or_init(greet).as_ref().map_err(Clone::clone)
    }

    /// The options that a preset, `engines.toml` or the study sets. For the others a file's own values hold.
    fn chosen(&self, hello: &Hello, plan: &Plan) -> Vec<String> {
        hello
            .options
            .chosen(self.recipe.options.iter().map(|own| &own.name).chain(plan.options.keys()))
    }
}

impl Engine for Adapter {
    fn name(&self) -> &str {
        &self.recipe.name
    }

    fn info(&self) -> Result<EngineInfo, EngineError> {
        self.greeted().map(|(hello, options)| hello.info(options))
    }

    fn family(&self) -> &str {
        match self.recipe.backend {
            Backend::Python { package, .. } => package.name,
            _ => self.name(),
        }
    }

    fn check_option(&self, name: &str, value: &Value) -> Result<(), Diagnostic> {
        self.greeted().map_or(Ok(()), |(hello, _)| hello.options.accept(name, value).map(drop))
    }

    fn check_together(&self, options: &BTreeMap<String, Value>) -> Result<(), Diagnostic> {
        self.greeted().map_or(Ok(()), |(hello, _)| hello.options.check_together(options))
    }

    fn option_help(&self) -> BTreeMap<String, String> {
        self.greeted().map(|(hello, _)| hello.options.help()).unwrap_or_default()
    }

    fn unsupported(&self, scene: &Scene, plan: &Plan) -> Option<String> {
        let (hello, _) = self.greeted().ok()?;
        needs::lacking(hello, scene, plan)
    }

    fn runs_files(&self, scene: &Scene) -> bool {
        self.greeted().map_or(true, |(hello, _)| Natives::of(hello, scene).suffice())
    }

    fn capabilities(&self) -> Capabilities {
        let hello = self.greeted().ok().map(|(hello, _)| hello);
        // The protocol's `device` is "CPU", or else the name of a GPU.
        let on_cpu = hello.is_some_and(|hello| hello.device.starts_with("CPU"));
        // A cached row would leave nothing in the log.
        let uncacheable = hello.is_none_or(|hello| !hello.cache) || self.recipe.log.is_some();
        Capabilities { on_cpu, uncacheable, mechanisms: true, ..Capabilities::default() }
    }

    fn batch_size(&self, _: &Scene) -> usize {
        let Ok((hello, _)) = self.greeted() else { return 1 };
        let wanted = hello.batch.unwrap_or(1).min(hello.max_worlds.unwrap_or(usize::MAX));
        wanted.clamp(1, LARGEST_BATCH)
    }

    fn native_model(&self, scene: &Scene, plan: &Plan) -> Option<(String, String)> {
        let (hello, options) = self.greeted().ok()?;
        if self.unsupported(scene, plan).is_some() {
            return None;
        }
        let options = &hello.options.apply(options, &plan.options).ok()?;
        let (mut connection, mut worlds) =
            (self.pool.connect().ok()?, [Natives::of(hello, scene).world(plan)]);
        let meshes = &connection.meshes(&mut worlds);
        let chosen =
            &if worlds[0].models.is_empty() { Vec::new() } else { self.chosen(hello, plan) };
        let request = Request::Model { options, chosen, world: &worlds[0], meshes };
        let model: reply::Model = connection.ask(&request).ok()?;
        // The extension becomes part of a path.
        let plain = |word: &String| {
            (1..=8).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        model.extension.filter(plain).zip(model.text)
    }

    fn start(&self, scenes: &[Scene], plan: &Plan) -> Result<Box<dyn Simulation>, EngineError> {
        check_batch(scenes)?;
        let (hello, options) = self.greeted()?;
        if let Some(why) = scenes.iter().find_map(|scene| self.unsupported(scene, plan)) {
            return Err(EngineError::Unsupported(why));
        }
        if let Some(most) = hello.max_worlds.filter(|&most| scenes.len() > most) {
            let why = format!("the adapter holds at most {most} worlds at once");
            return Err(EngineError::Unsupported(why));
        }
        let options = hello.options.apply(options, &plan.options)?;
        let options = (&options, &self.chosen(hello, plan)[..]);
        Ok(Box::new(Remote::start(self.pool.connect()?, (hello, scenes), plan, options)?))
    }
}

/// Changes with the command and with the files that it names. It cannot see what those start or
/// import, which is why results are cached only if the adapter asks.
fn digest(program: &Path, arguments: &[String], folder: &Path) -> String {
    let mut hasher = Sha256::new();
    let on_path = std::env::var_os("PATH").filter(|_| program.components().count() == 1);
    let places = on_path.iter().flat_map(std::env::split_paths).map(|place| place.join(program));
    let program: Option<PathBuf> = places.chain([program.into()]).find(|path| path.is_file());
    let named =
        arguments.iter().map(|argument| folder.join(argument)).filter(|path| path.is_file());
    for path in program.into_iter().chain(named) {
        // A file that cannot be read has no say in what the adapter does.
        let _ = hash_file(&mut hasher, &path);
    }
    hasher.update(arguments.join("\0"));
    hex::encode(&hasher.finalize()[..4])
}
