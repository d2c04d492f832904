//! From what a user types to studies: files, folders, and the names of the built-in library.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::engine::{Entry, Registry};
use crate::input::{self, Diagnostic, Origin, Result, SourceText, limits};
use crate::notebook::{Override, Study};

/// Where a project keeps its studies.
const FOLDER: &str = "studies";
/// Folders that hold other people's Markdown.
const NOT_SEARCHED: [&str; 2] = ["target", "node_modules"];

impl Study {
    /// Reads a study's file, and those that it names. Each override is as `-P` takes it: `mu=0.3`.
    pub fn open(path: impl AsRef<Path>, overrides: &[&str]) -> Result<Self> {
        load_one(Origin::File(path.as_ref().into()), overrides)
    }

    /// The same for a study of the built-in library, such as `rolling`.
    pub fn built_in(name: &str, overrides: &[&str]) -> Result<Self> {
        let stems = || Origin::library().map(|origin| origin.stem());
        let origin = Origin::library().find(|origin| origin.stem() == name);
        load_one(origin.ok_or_else(|| input::unknown_near("study", name, stems()))?, overrides)
    }

    /// Its file's stem.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its first heading.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The study as `study run` takes it: a path, or the name of a built-in one.
    pub(crate) fn argument(&self) -> String {
        match &self.origin {
            Origin::File(path) => path.display().to_string(),
            Origin::Library(_) => self.name.clone(),
        }
    }

    /// Warnings about input that is valid, but probably not what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}

fn load_one(origin: Origin, overrides: &[&str]) -> Result<Study> {
    Ok(Selection::of(vec![origin]).load(overrides)?.remove(0))
}

/// The studies that a command line names.
pub(crate) struct Selection {
    pub origins: Vec<Origin>,
    /// Those that were not named, but found in a folder.
    found: HashSet<Origin>,
    /// They are all the studies of their folders, so a snapshot of any other is an orphan.
    pub whole_folders: bool,
    /// The text of the only study, if that came from standard input.
    piped: Option<Arc<SourceText>>,
}

impl Selection {
    fn of(origins: Vec<Origin>) -> Self {
        Self { origins, found: HashSet::new(), whole_folders: false, piped: None }
    }

    /// No argument selects the folder `studies` if there is one, and else the built-in library.
    pub fn new(arguments: &[PathBuf]) -> Result<Self> {
        if arguments.is_empty() && !Path::new(FOLDER).is_dir() {
            return Ok(Self::of(Origin::library().collect()));
        }
        if arguments.iter().any(|argument| argument.as_os_str() == Origin::PIPE) {
            if arguments.len() > 1 {
                let error = Diagnostic::error("a study from standard input runs alone");
                return Err(error.hint("leave out `-` or the other studies"));
            }
            let piped = Some(SourceText::of_standard_input(limits::STUDY_BYTES)?);
            return Ok(Self { piped, ..Self::of(vec![Origin::File(Origin::PIPE.into())]) });
        }
        let default = [PathBuf::from(FOLDER)];
        let arguments = if arguments.is_empty() { &default } else { arguments };
        let (mut origins, mut found, own) = (Vec::new(), HashSet::new(), OnceCell::new());
        for argument in arguments {
            let resolved = resolve(argument, &own)?;
            found.extend(resolved.iter().filter(|_| argument.is_dir()).cloned());
            origins.extend(resolved);
        }
        let mut seen = HashSet::new();
        origins.retain(|origin| match origin {
            Origin::File(path) => {
                seen.insert(Origin::File(path.canonicalize().unwrap_or(path.clone())))
            }
            Origin::Library(_) => seen.insert(origin.clone()),
        });
        check_names(&origins)?;
        let whole_folders = arguments.iter().all(|argument| argument.is_dir());
        Ok(Self { origins, found, whole_folders, piped: None })
    }

    /// Keeps the studies whose front matter has `quick: true`. The others are not validated.
    pub fn only_quick(mut self) -> Result<Self> {
        for origin in std::mem::take(&mut self.origins) {
            if self.piped.is_none() && Study::is_quick(&origin)? {
                self.origins.push(origin);
            }
        }
        if self.origins.is_empty() {
            return Err(Diagnostic::error("--quick selects none of these studies")
                .hint("it takes the files whose front matter has `quick: true`"));
        }
        // The snapshots of the others are no orphans.
        Ok(Self { whole_folders: false, ..self })
    }

    /// Reads them all, or gives the first one's error.
    pub fn load(&self, overrides: &[impl AsRef<str>]) -> Result<Vec<Study>> {
        let overrides = Override::parse_all(overrides)?;
        let load = |origin| match &self.piped {
            Some(text) => Study::piped(text.clone(), &overrides),
            None => Study::load(origin, &overrides),
        };
        let studies: Vec<_> = self.origins.par_iter().map(load).collect();
        let studies: Vec<Study> = studies.into_iter().collect::<Result<_, _>>()?;
        let is_used = |given: &Override| studies.iter().any(|study| study.accepts(given.name()));
        match overrides.iter().find(|given| !is_used(given)) {
            Some(unused) => Err(unused.unknown(&studies)),
            None => Ok(studies),
        }
    }

    /// The same without the files that have no cell. Those are an error, unless they were only
    /// found in a folder: then each gets a warning. At least one study is left.
    pub fn load_studies(&self, overrides: &[String]) -> Result<(Vec<Study>, Vec<Diagnostic>)> {
        let (studies, others): (Vec<Study>, Vec<Study>) =
            self.load(overrides)?.into_iter().partition(Study::has_cells);
        // Notes may lie among studies. A file with a fence that is nearly a cell is no such note.
        let is_note = |file: &&Study| {
            !studies.is_empty() && self.found.contains(&file.origin) && file.near_cell().is_none()
        };
        if let Some(file) = others.iter().find(|file| !is_note(file)) {
            return Err(file.not_a_study());
        }
        let left_out = |file: &Study| {
            Diagnostic::warning(format!("{} has no cell, so it is left out", file.source.path))
        };
        Ok((studies, others.iter().map(left_out).collect()))
    }
}

/// Refuses a study that names an engine which the registry does not have.
pub(crate) fn check_engines(study: &Study, registry: &Registry) -> Result<()> {
    let engines = registry.entries().iter().map(|entry| &entry.engine);
    let (names, families): (Vec<_>, Vec<_>) = engines.map(|e| (e.name(), e.family())).unzip();
    study.check_engines(&names, &families)
}

/// Warns of each `known` entry of engines.toml that names a check which its study does not have.
pub(crate) fn misspelt_known(study: &Study, entries: &[Entry]) -> Vec<Diagnostic> {
    let checks = || study.checks.iter().map(|check| &*check.name);
    let known = entries.iter().flat_map(|entry| &entry.known);
    let named = known.filter(|known| known.study == study.name).filter_map(|k| k.check.as_deref());
    let warn = |name: &str| {
        let message = format!("engines.toml knows a check `{name}`, which {} lacks", study.name);
        let near = input::nearest(name, checks()).map(|near| format!("did you mean `{near}`?"));
        near.into_iter().fold(Diagnostic::warning(message), Diagnostic::hint)
    };
    named.filter(|name| checks().all(|check| check != *name)).map(warn).collect()
}

/// The studies that one argument names. `own` caches the search of the folder `studies` between
/// arguments.
fn resolve(argument: &Path, own: &OnceCell<Vec<Origin>>) -> Result<Vec<Origin>> {
    if argument.is_dir() {
        let found = search(argument)?;
        let none = || {
            let message = format!("there is no study in {}", argument.display());
            Diagnostic::error(message).hint("a study is a .md file; `study new NAME` writes one")
        };
        return if found.is_empty() { Err(none()) } else { Ok(found) };
    }
    let name = argument.to_string_lossy();
    if argument.exists() || is_markdown(argument) || argument.components().count() > 1 {
        return Ok(vec![Origin::File(argument.into())]);
    }
    let own = match own.get() {
        None if Path::new(FOLDER).is_dir() => {
            let found = search(Path::new(FOLDER))?;
            own.get_or_init(|| found)
        }
        _ => own.get_or_init(Vec::new),
    };
    let here = Some(PathBuf::from(format!("{name}.md"))).filter(|path| path.is_file());
    let others: Vec<Origin> = here.map(Origin::File).into_iter().chain(Origin::library()).collect();
    let known = || own.iter().chain(&others);
    match known().find(|origin| origin.stem() == name) {
        Some(origin) => Ok(vec![origin.clone()]),
        None => Err(input::unknown_near("study", &name, known().map(Origin::stem))
            .hint("give a file, a folder, or a name from `study list`")),
    }
}

fn is_markdown(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("md") || end.eq_ignore_ascii_case("markdown"))
}

/// The studies in a folder and below it, in the order of their paths. Links to folders are not
/// followed, since they may lead in a circle.
fn search(folder: &Path) -> Result<Vec<Origin>> {
    let unreadable =
        |error| Diagnostic::error(format!("cannot read {}: {error}", folder.display()));
    let mut entries: Vec<_> = folder.read_dir().and_then(Iterator::collect).map_err(unreadable)?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    let mut found = Vec::new();
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
        if name.starts_with('.') || name == "readme.md" || NOT_SEARCHED.contains(&&*name) {
            continue;
        } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.extend(search(&path)?);
        } else if is_markdown(&path) {
            found.push(Origin::File(path));
        }
    }
    Ok(found)
}

/// A study's name is that of its report's folder and of its snapshot.
fn check_names(origins: &[Origin]) -> Result<()> {
    let shown = |origin: &Origin| match origin {
        Origin::File(path) => path.display().to_string(),
        Origin::Library(name) => format!("the built-in {name}"),
    };
    let mut taken = HashMap::new();
    for origin in origins {
        let name = origin.stem();
        let message = match taken.insert(name.to_ascii_lowercase(), origin) {
            Some(other) => format!("{} and {} would share one report", shown(other), shown(origin)),
            None if name.starts_with('.') || name.contains(char::is_control) => {
                format!("the name of {} cannot be that of a report's folder", shown(origin))
            }
            None => continue,
        };
        return Err(Diagnostic::error(message).hint("rename the file"));
    }
    Ok(())
}
