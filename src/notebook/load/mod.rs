//! Reads a study's cells from top to bottom.

#[cfg(test)]
mod tests;
mod trial;
mod unread;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::cells::fit_views;
use super::markdown::{self, Document, Fence, Kind, Piece};
use super::parameters::{Context, Declaration};
use super::prose::Surroundings;
use super::reading::{Declared, Reading};
use super::{
    Block, Cell, CellKind, Check, Grid, Override, Plot, Prose, Replay, Run, SceneTemplate, Study,
    Table,
};
use crate::input::toml::{self, Item, Word};
use crate::input::{Diagnostic, Origin, Result, SourceText, Span};

struct Loader<'a> {
    study: Study,
    reading: Reading,
    declared: &'a Declared,
    overrides: &'a [Override],
    /// The runs that `-P run=…` keeps; empty if it keeps all.
    picked: Vec<&'a str>,
    /// Each run's rows before `-P`.
    as_written: Vec<Arc<Grid>>,
}

pub(super) fn load(
    origin: &Origin,
    source: Arc<SourceText>,
    overrides: &[Override],
) -> Result<Study> {
    let mut reading = Reading::new(origin);
    let document = markdown::split(&source, &mut reading.warnings)?;
    let declared = Declared::read(&document, &source.text, overrides, &mut reading)?;
    let introduced = declared.runs.iter().flat_map(|run| run.introduced());
    unread::check(&document, &declared.params, introduced, &mut reading.warnings)?;
    let study = empty_study(origin, source, &document);
    let picked = picked_runs(&document, &declared, overrides);
    let mut loader =
        Loader { study, reading, declared: &declared, overrides, picked, as_written: Vec::new() };
    // Runs come first, since a cell may name one that stands below it.
    loader.read_runs(&document)?;
    loader.read_blocks(&document)?;
    fit_views::add(&mut loader.study);
    loader.finish()
}

fn picked_runs<'a>(
    document: &'a Document,
    declared: &Declared,
    overrides: &[Override],
) -> Vec<&'a str> {
    let given = overrides.iter().rfind(|given| given.name() == "run");
    let Some(given) = given.filter(|_| !declared.names.contains("run")) else { return Vec::new() };
    let runs = document.cells().filter(|(_, fence)| fence.kind == Kind::Run);
    runs.filter_map(|(_, fence)| fence.name.as_deref()).filter(|name| given.lists(name)).collect()
}

fn empty_study(origin: &Origin, source: Arc<SourceText>, document: &Document) -> Study {
    let front = |key: &str| {
        let entry =
            document.front_matter.iter().find(|entry| entry.0 == key && !entry.1.is_empty());
        entry.map(|entry| entry.1.clone())
    };
    Study {
        name: origin.stem(),
        title: document.title.clone().or_else(|| front("title")).unwrap_or_else(|| origin.stem()),
        summary: document.summary.clone().unwrap_or_default(),
        topic: front("topic"),
        order: front("order").and_then(|order| order.parse().ok()),
        quick: markdown::is_quick(&source.text),
        origin: origin.clone(),
        overrides: Vec::new(),
        source,
        files: Vec::new(),
        references: Arc::default(),
        blocks: Vec::new(),
        runs: Vec::new(),
        checks: Vec::new(),
        plots: Vec::new(),
        tables: Vec::new(),
        replays: Vec::new(),
        warnings: Vec::new(),
        settable: BTreeSet::new(),
    }
}

impl<'a> Loader<'a> {
    /// The declarations and overrides that apply at a piece of the document.
    fn context(&self, piece: usize) -> Context<'a> {
        let declared = self.declared;
        let params = &declared.params[..declared.params_above[piece]];
        Context { params, overrides: self.overrides, models: &declared.models[piece], declared }
    }

    fn read_runs(&mut self, document: &Document) -> Result<()> {
        let mut scene = None;
        let mut unused = None;
        for (piece, fence) in document.cells() {
            if fence.kind == Kind::Scene {
                self.check_unused_scene(unused.replace((piece, &fence.table)))?;
                scene = Some(&fence.table);
            } else if fence.kind == Kind::Run {
                let Some(scene) = scene else {
                    let hint = "add a `toml scene` cell";
                    return fence.table.span.refuse("there is no scene above this run", hint);
                };
                self.read_run(fence, scene, self.context(piece))?;
                unused = None;
            }
        }
        self.check_unused_scene(unused)
    }

    fn check_unused_scene(&mut self, unused: Option<(usize, &toml::Table)>) -> Result<()> {
        let Some((piece, scene)) = unused else { return Ok(()) };
        let grid = self.context(piece).grid()?;
        SceneTemplate::read(scene, &self.declared.models[piece], &grid, &mut self.reading)?
            .build(grid.rows(true, "")?.first())?;
        let hint = "add a `toml run NAME` cell below it; a later scene replaces this one";
        self.reading.warnings.push(scene.span.warning("no run simulates this scene").hint(hint));
        Ok(())
    }

    fn read_run(&mut self, fence: &Fence, scene: &toml::Table, context: Context<'_>) -> Result<()> {
        let name = Run::name(fence, &self.study.runs)?;
        let declarations = &self.declared.runs[self.study.runs.len()];
        // Values that are meant for another run may be impossible in this one.
        let is_left_out = !self.picked.is_empty() && !self.picked.contains(&name);
        let context = if is_left_out { Context { overrides: &[], ..context } } else { context };
        let mut run =
            Run::read(name, &fence.table, scene, declarations, context, &mut self.reading)?;
        if is_left_out {
            run.engines = Some(Vec::new());
        }
        trial::try_rows(&run, &mut self.reading.warnings)?;
        self.as_written.push(Arc::clone(run.grid.as_written.as_ref().unwrap_or(&run.grid)));
        let (does, verb) =
            if run.fit.is_some() { ("fit it", "fit") } else { ("search for it", "search") };
        for Declaration { name, .. } in &declarations.searched {
            if !run.grid.slot(&name.text).is_some_and(|slot| run.grid.searched.contains(&slot)) {
                let message = format!("-P sets `{}`, so this run does not {does}", name.text);
                let hint = format!("leave it out of -P to {verb}");
                self.reading.warnings.push(name.span.warning(message).hint(hint));
            }
        }
        self.study.runs.push(run);
        Ok(())
    }

    fn read_blocks(&mut self, document: &Document) -> Result<()> {
        // The nearest run above the piece.
        let mut above: Option<usize> = None;
        let (mut line, mut counted, mut references) = (1, 0, 0);
        for (index, piece) in document.pieces.iter().enumerate() {
            let block = match piece {
                Piece::Prose(span) => {
                    let mut prose = self.prose(span.text(), span, index, above)?;
                    if prose.markdown.contains(']') {
                        prose.markdown += &document.links;
                    }
                    Block::Prose(prose)
                }
                Piece::Cell(fence) => {
                    let start = fence.table.span.range.start;
                    line += self.study.source.text[counted..start].matches('\n').count();
                    counted = start;
                    let kind = match fence.kind {
                        Kind::Params => CellKind::Params,
                        Kind::Scene => CellKind::Scene,
                        Kind::Data | Kind::Ode => {
                            references += 1;
                            CellKind::Reference(references - 1)
                        }
                        Kind::Run => CellKind::Run(*above.insert(above.map_or(0, |run| run + 1))),
                        Kind::Check => self.read_check(fence, self.run_of(&fence.table, above)?)?,
                        _ => self.read_view(fence, index, self.run_of(&fence.table, above)?)?,
                    };
                    let (info, text) = (fence.info.clone(), fence.text.clone());
                    Block::Cell(Cell { kind, info, text, line })
                }
            };
            self.study.blocks.push(block);
        }
        Ok(())
    }

    fn prose(
        &mut self,
        text: &str,
        span: &Span,
        piece: usize,
        run: Option<usize>,
    ) -> Result<Prose> {
        let (context, grid) = (self.context(piece), OnceCell::new());
        let params = || grid.get_or_init(|| context.grid()).clone();
        Prose::read(
            text,
            span,
            &mut Surroundings { params: &params, runs: &mut self.study.runs, run },
        )
    }

    /// The run that a cell names, or else the nearest above.
    fn run_of(&self, cell: &toml::Table, nearest: Option<usize>) -> Result<usize> {
        if let Some(name) = cell.get("run") {
            let runs: Vec<_> = self.study.runs.iter().map(|run| &*run.name).zip(0..).collect();
            return name.choice("run", &runs);
        }
        let hint = "move it below one, or name one: `run = \"NAME\"`";
        nearest.ok_or_else(|| cell.span.error("there is no run above this cell").hint(hint))
    }

    fn read_check(&mut self, fence: &Fence, run: usize) -> Result<CellKind> {
        let Study { runs, checks, .. } = &mut self.study;
        let mut check = runs[run]
            .with_scope(|scope| Check::read(&fence.table, fence.name.as_deref(), run, scope))?;
        trial::check_filter(&fence.table, &self.as_written[run])?;
        // Snapshots and reports tell a run's checks apart by name.
        let name = check.name.clone();
        let namesakes =
            checks.iter().filter(|other| other.run == run && other.name.starts_with(&name));
        let taken: HashSet<&String> = namesakes.map(|other| &other.name).collect();
        for number in 2.. {
            if !taken.contains(&check.name) {
                break;
            }
            check.name = format!("{name} ({number})");
        }
        Ok(CellKind::Check(push(checks, check)))
    }

    fn read_view(&mut self, fence: &Fence, piece: usize, run: usize) -> Result<CellKind> {
        let cell = &fence.table;
        let prose = |caption: Word| self.prose(&caption.text, &caption.span, piece, Some(run));
        let caption = cell.read("caption", Item::word)?.map(prose).transpose()?;
        let Study { runs, plots, tables, replays, .. } = &mut self.study;
        let kind = runs[run].with_scope(|scope| {
            Ok(match fence.kind {
                Kind::Plot => CellKind::Plot(push(plots, Plot::read(cell, run, caption, scope)?)),
                Kind::Table => {
                    CellKind::Table(push(tables, Table::read(cell, run, caption, scope)?))
                }
                _ => CellKind::Replay(push(replays, Replay::read(cell, run, caption, scope)?)),
            })
        })?;
        if let CellKind::Plot(plot) = kind {
            self.reading.warnings.extend(plots[plot].flat_lines(&runs[run]));
            self.reading.warnings.extend(Plot::label_warnings(cell));
            cell.tables("series", |own| trial::check_filter(own, &self.as_written[run]))?;
        }
        trial::check_filter(cell, &self.as_written[run])?;
        Ok(kind)
    }

    fn finish(self) -> Result<Study> {
        let Self { mut study, reading, declared, overrides, picked, as_written } = self;
        // This also checks the `params` cells that no run stands below.
        let context = Context {
            params: &declared.params,
            overrides,
            models: &declared.models[declared.models.len() - 1],
            declared,
        };
        let params = context.grid()?;
        if study.runs.is_empty() {
            params.rows(true, "")?;
        }
        let grids = study.runs.iter().map(|run| &run.grid).chain([&params]);
        let names = grids
            .flat_map(|grid| grid.names())
            .filter(|name| !declared.series.iter().any(|own| own == name));
        let case = declared.runs.iter().any(|run| run.cases.is_some()).then_some("case");
        let run = (!picked.is_empty()).then_some("run");
        study.settable = names.chain(case).chain(run).map(String::from).collect();
        let used = overrides.iter().filter(|given| study.accepts(given.name()));
        study.overrides = used.map(|given| given.text().into()).collect();
        super::degrees::mark(&mut study);
        study.summary = study.summary_with_values();
        study.files = reading.files();
        study.references = Arc::clone(&declared.references);
        study.warnings = reading.warnings;
        for (index, grid) in as_written.iter().enumerate() {
            let checks = study.checks.iter().filter(|check| check.run == index);
            study.warnings.extend(trial::odd_groups(&study.runs[index], checks, grid));
        }
        if study.checks.is_empty() {
            let message = format!("{} has no check, so nothing in it can fail", study.source.path);
            let hint = "add a `toml check` cell below a run";
            study.warnings.push(Diagnostic::warning(message).hint(hint));
        }
        Ok(study)
    }
}

fn push<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}
