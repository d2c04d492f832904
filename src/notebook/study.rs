//! A study, as it stands after loading: every name is known, and every cell makes sense.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::load::load;
use super::markdown;
use super::parameters::hint_at_setting;
use super::{Check, Override, Plot, Prose, References, Replay, Role, Run, Table};
use crate::input::{Diagnostic, Origin, Result, SourceText, limits, unknown_near};
use crate::scene::settings::{PREFIX, SETTINGS};
use crate::units;

/// A Markdown notebook of scenes, runs and checks.
#[derive(Clone, Debug)]
pub struct Study {
    /// The file's stem.
    pub(crate) name: String,
    /// The first `# heading`, as plain text. It is not among the blocks.
    pub(crate) title: String,
    /// The first paragraph, as plain text with `$…$` maths. It is also in the first prose block.
    pub(crate) summary: String,
    /// The `topic` of the front matter, for grouping.
    pub(crate) topic: Option<String>,
    /// The `order` of the front matter: its place within the topic.
    pub(crate) order: Option<i64>,
    /// Whether the front matter has `quick: true`.
    pub(crate) quick: bool,
    pub(crate) origin: Origin,
    /// The `-P` values that it was loaded with and has a use for, as written.
    pub(crate) overrides: Vec<String>,
    pub(crate) source: Arc<SourceText>,
    /// The CSV, OBJ and STL files that it names, and all that its models read.
    pub(crate) files: Vec<Arc<SourceText>>,
    pub(crate) references: Arc<References>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) runs: Vec<Run>,
    pub(crate) checks: Vec<Check>,
    pub(crate) plots: Vec<Plot>,
    pub(crate) tables: Vec<Table>,
    pub(crate) replays: Vec<Replay>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// The names that `-P` may set, besides external engines' options.
    pub(crate) settable: BTreeSet<String>,
}

/// A stretch of the file.
#[derive(Clone, Debug)]
pub(crate) enum Block {
    Prose(Prose),
    Cell(Cell),
}

/// A fence that does something.
#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub kind: CellKind,
    /// Such as `toml run creep`.
    pub info: String,
    /// The TOML between the fences.
    pub text: String,
    /// The line of the opening fence, from 1.
    pub line: usize,
}

/// What a cell is, with its index in the study's list of that kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CellKind {
    Params,
    Scene,
    /// A `data` or `ode` cell.
    Reference(usize),
    Run(usize),
    Check(usize),
    Plot(usize),
    Table(usize),
    Replay(usize),
}

impl Study {
    /// Reads a study and the files that it names. Overrides of parameters that it lacks are ignored.
    pub(crate) fn load(origin: &Origin, overrides: &[Override]) -> Result<Self> {
        load(origin, origin.read(limits::STUDY_BYTES)?, overrides)
    }

    /// Whether the study at `origin` is one of those that `--quick` selects. It is not validated.
    pub(crate) fn is_quick(origin: &Origin) -> Result<bool> {
        Ok(markdown::is_quick(&origin.read(limits::STUDY_BYTES)?.text))
    }

    /// A study from standard input. It names files from the working folder, and has no file to be
    /// named after, so its name comes from its title.
    pub(crate) fn piped(source: Arc<SourceText>, overrides: &[Override]) -> Result<Self> {
        const UNTITLED: &str = "untitled";
        /// In characters: a file's name may have 255 bytes.
        const LONGEST_NAME: usize = 60;
        let study = load(&Origin::File(UNTITLED.into()), source, overrides)?;
        let title: String = study.title.to_lowercase().chars().take(LONGEST_NAME).collect();
        let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = Some(Vec::from_iter(words).join("-")).filter(|name| !name.is_empty());
        let origin = Origin::File(Origin::PIPE.into());
        Ok(Self { name: name.unwrap_or(UNTITLED.into()), origin, ..study })
    }

    /// The value that `-P` gives a parameter, as it was written.
    pub(crate) fn override_of(&self, name: &str) -> Option<&str> {
        let mut given = self.overrides.iter().filter_map(|own| own.split_once('='));
        given.rfind(|own| own.0.trim_end_matches(':').trim() == name).map(|own| own.1.trim())
    }

    /// A study that is not saved, but names files as if it stood at `origin`.
    pub(crate) fn from_text(origin: &Origin, text: &str) -> Result<Self> {
        load(origin, SourceText::new(origin.name(), text), &[])
    }

    /// A study whose text is compiled into the program, but is not in the library. `name` is such
    /// as `stack.md`, and the overrides are as `-P` takes them.
    pub(crate) fn embedded(name: &str, text: &str, overrides: &[String]) -> Result<Self> {
        let overrides = Override::parse_all(overrides)?;
        load(&Origin::Library(name.into()), SourceText::new(name, text), &overrides)
    }

    /// Without a cell, a file is prose, or not Markdown at all.
    pub(crate) fn has_cells(&self) -> bool {
        self.blocks.iter().any(|block| matches!(block, Block::Cell(_)))
    }

    /// In a file without cells: the line of a fence that is nearly a cell.
    pub(crate) fn near_cell(&self) -> Option<usize> {
        self.warnings.iter().find_map(Diagnostic::place).map(|(_, line)| line)
    }

    /// The error for a file without a cell.
    pub(crate) fn not_a_study(&self) -> Diagnostic {
        let error =
            Diagnostic::error(format!("{} has no cell, so it is no study", self.source.path));
        let hints = self.near_cell().into_iter().map(|line| {
            format!("the fence of line {line} does not open with `toml` and the kind of a cell")
        });
        hints.fold(error, Diagnostic::hint).hint(
            "a study is Markdown with `toml scene` and `toml run NAME` fences; `study new NAME` writes one",
        )
    }

    /// Whether `-P run=…` picks among its runs, as it does unless a parameter has that name.
    pub(crate) fn can_pick_runs(&self) -> bool {
        self.runs.iter().all(|run| run.grid.slot("run").is_none())
    }

    /// Refuses the name of an engine, or of a family of options, that is not among these.
    pub(crate) fn check_engines(&self, names: &[&str], families: &[&str]) -> Result<()> {
        for run in &self.runs {
            let mut named = run.engines.iter().flatten().chain(&run.compared_engines);
            if let Some(engine) = named.find(|engine| !names.contains(&&*engine.text)) {
                return Err(unknown_near("engine", &engine.text, names).at(&engine.span));
            }
            for parameter in &run.grid.parameters {
                if let Role::Option(family) = &parameter.role
                    && !families.contains(&&**family)
                {
                    let span = parameter.span.as_ref().unwrap_or(&run.span);
                    let name = &parameter.name;
                    if &**family == PREFIX {
                        let settings = SETTINGS.iter().map(|setting| setting.name);
                        return Err(hint_at_setting(span.unknown("setting", name, settings), name));
                    }
                    let hint =
                        format!("a name with a dot, as `{name}` has, is an engine's own option");
                    return Err(unknown_near("engine", family, families).at(span).hint(hint));
                }
            }
        }
        Ok(())
    }

    /// The summary is shown without the results, so only values of parameters can stand in it.
    pub(super) fn summary_with_values(&self) -> String {
        let inlines = self.blocks.iter().flat_map(|block| match block {
            Block::Prose(prose) => &prose.inlines[..],
            Block::Cell(_) => &[],
        });
        inlines.fold(self.summary.clone(), |summary, inline| {
            if !summary.contains(&inline.code) {
                return summary;
            }
            let value = inline.evaluate(|_| f64::NAN);
            let shown =
                if value.is_finite() { units::quantity(value, &inline.unit) } else { "…".into() };
            summary.replace(&inline.code, &shown)
        })
    }

    /// Whether `-P name=…` changes anything in this study.
    pub(crate) fn accepts(&self, name: &str) -> bool {
        name.contains('.') || self.settable.contains(name)
    }
}
