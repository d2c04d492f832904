//! The list of engines: the built-in ones, the adapters, and those that `engines.toml` names.

mod file;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Engine;
use super::external::{ProtocolLog, Recipe};
use crate::input::{Diagnostic, nearest};

/// Every engine that `--engine` can name.
#[derive(Clone)]
pub struct Registry {
    entries: Vec<Entry>,
}

/// An engine, with what its user has said of it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Entry {
    /// The engine.
    pub engine: Arc<dyn Engine>,
    /// The checks that it is known to fail.
    pub known: Vec<Known>,
    /// Whether it runs when no engine is named.
    pub by_default: bool,
    /// If snapshots hold its numbers: how far those may move.
    pub snapshot: Option<Tolerance>,
    pub(crate) benchmarked: Benchmarked,
    /// What an external engine was made from.
    recipe: Option<Recipe>,
}

/// The engines that take milliseconds for a step of a few bodies.
const SLOW: [&str; 2] = ["drake", "kamino"];

/// An engine's place in `study bench`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Benchmarked {
    /// It is a preset that is tuned for accuracy, or among the [`SLOW`] engines.
    OnlyIfNamed,
    ByDefault,
    /// It is `cpu`, which is also timed on all cores and on each instruction set.
    WithScaling,
}

/// A number may differ from another by `abs` plus `rel` times that other's size.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tolerance {
    /// In the number's own unit.
    pub abs: f64,
    /// A share.
    pub rel: f64,
}

/// A check that an engine fails for a stated reason.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Known {
    /// The study's name.
    pub study: String,
    /// The check's name; `None` is every check of the study.
    pub check: Option<String>,
    /// The largest error that the reason explains; `None` is any finite error.
    pub up_to: Option<f64>,
    /// The reason.
    pub because: String,
}

/// What is wrong with `engines.toml`, or with an engine's name.
pub type RegistryError = Diagnostic;

impl Entry {
    /// An engine that runs only when named, and is expected to pass every check.
    pub fn new(engine: Arc<dyn Engine>) -> Self {
        let (benchmarked, recipe) = (Benchmarked::ByDefault, None);
        Self { engine, known: Vec::new(), by_default: false, snapshot: None, benchmarked, recipe }
    }

    fn external(recipe: Recipe) -> Self {
        Self { recipe: Some(recipe.clone()), ..Self::new(recipe.engine()) }
    }

    /// The same engine, whose adapter's traffic goes into the log, if there is one.
    pub(crate) fn logged(self, log: Option<&Arc<ProtocolLog>>) -> Self {
        match self.recipe.clone().zip(log.cloned()) {
            Some((recipe, log)) => Self { engine: recipe.logged(log).engine(), ..self },
            None => self,
        }
    }

    /// The adapter that a command starts, under the program's name.
    pub fn command(program: PathBuf, arguments: Vec<String>) -> Self {
        Self::external(Recipe::command(program, arguments, ".".into()))
    }
}

impl Registry {
    /// The engines that need no `engines.toml`. Nothing is started until an engine is used.
    pub fn built_in() -> Self {
        let ours = |engine| Entry { by_default: true, ..Entry::new(engine) };
        let [cpu, cpu64, gpu] = super::built_in().map(ours);
        let entries = [Entry { benchmarked: Benchmarked::WithScaling, ..cpu }, cpu64, gpu];
        let presets = Recipe::presets().into_iter().map(|recipe| match recipe.options[..] {
            [] if !SLOW.contains(&&*recipe.name) => Entry::external(recipe),
            _ => Entry { benchmarked: Benchmarked::OnlyIfNamed, ..Entry::external(recipe) },
        });
        Self { entries: entries.into_iter().chain(presets).collect() }
    }

    /// Those, and the ones of the `engines.toml` in `folder`, if it has one.
    pub fn load(folder: &Path) -> Result<Self, RegistryError> {
        let mut registry = Self::built_in();
        let path = folder.strip_prefix(".").unwrap_or(folder).join("engines.toml");
        if path.symlink_metadata().is_ok() {
            file::read(&path, &mut registry.entries)?;
        }
        Ok(registry)
    }

    /// All engines, in the order of their listing.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The engine of this name.
    pub fn get(&self, name: &str) -> Result<&Entry, RegistryError> {
        let names = || self.entries.iter().map(|entry| entry.engine.name());
        self.entries.iter().find(|entry| entry.engine.name() == name).ok_or_else(|| {
            let hint = match nearest(name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "an engines.toml in the working folder can add it".into(),
            };
            let all = format!("the engines are {}", names().collect::<Vec<_>>().join(", "));
            Diagnostic::error(format!("unknown engine `{name}`")).hint(hint).hint(all)
        })
    }

    /// The named engines, each once, in the order given. No name selects the default ones.
    pub fn select(&self, names: &[impl AsRef<str>]) -> Result<Vec<Entry>, RegistryError> {
        if names.is_empty() {
            return Ok(self.entries.iter().filter(|entry| entry.by_default).cloned().collect());
        }
        let mut selected: Vec<Entry> = Vec::new();
        for name in names {
            let entry = self.get(name.as_ref().trim())?;
            if !selected.iter().any(|other| Arc::ptr_eq(&other.engine, &entry.engine)) {
                selected.push(entry.clone());
            }
        }
        Ok(selected)
    }
}
