//! A study's page: its prose, and each cell's output where the cell stands.

use std::cell;

use serde_json::json;

use super::{check_link, engines, provenance};
use crate::formula::Formula;
use crate::notebook::{Block, Cell, CellKind, Prose, Study};
use crate::report::cell::{check, data, fit, parameters, replay, run, source, table};
use crate::report::html::escape;
use crate::report::plot::{Plots, Source};
use crate::report::prose::inline;
use crate::report::prose::markdown::{Markdown, text_with_maths};
use crate::report::template::{self, Layout, STUDY_SCRIPT};
use crate::report::{ReportError, plot, stand_ins};
use crate::results::{Outcome, Table, Verdict};

/// A study's page. `siblings` are the studies whose pages it may link.
pub(crate) fn study_page(
    study: &Study,
    outcome: &Outcome,
    siblings: &[String],
) -> Result<String, ReportError> {
    let topic = study.topic.as_deref().unwrap_or_default();
    let layout = Layout {
        title: &study.title,
        home: "../index.html",
        topic,
        modules: STUDY_SCRIPT,
        ..Layout::default()
    };
    layout.around(&article(study, outcome, siblings)?)
}

/// The same without the layout around it.
pub(crate) fn article(
    study: &Study,
    outcome: &Outcome,
    siblings: &[String],
) -> Result<String, ReportError> {
    let notebook = Notebook { study, outcome, has_warned: false.into() };
    let markdown =
        Markdown::new(&study.origin, siblings, &["provenance", "controls", "problem", "status"]);
    let meshes = replay::PageMeshes::new(outcome.replays.values());
    let plots = Plots::new(study, outcome);
    let mut page = Page { notebook: &notebook, markdown, meshes, plots, tables: 0 };
    let blocks: Vec<String> =
        study.blocks.iter().map(|block| page.block(block)).collect::<Result<_, _>>()?;
    let overrides = outcome.provenance.overrides.iter().flat_map(|argument| ["-P", argument]);
    let failures = outcome.checks.iter().enumerate().filter_map(|(index, check)| {
        let fails = check.engines.iter().any(|engine| engine.verdict == Verdict::Fail);
        fails.then(|| json!({ "name": check.name, "href": check_link(index + 1) }))
    });
    let view = json!({
        "title": text_with_maths(&study.title),
        "engines": engines::view(outcome),
        "overrides": crate::shell::command(overrides),
        "failures": failures.collect::<Vec<_>>(),
        "warnings": outcome.warnings,
        "headings": page.markdown.headings,
        "blocks": blocks,
        "meshes": page.meshes.element(),
        "command": outcome.command(None, &[]),
        "facts": provenance::facts(study, outcome),
    });
    template::render("study.html", &view)
}

/// A study with its results.
pub(crate) struct Notebook<'a> {
    pub study: &'a Study,
    pub outcome: &'a Outcome,
    /// The page has given its warning of a software adapter.
    has_warned: cell::Cell<bool>,
}

impl Notebook<'_> {
    pub fn table(&self, run: usize) -> &Table {
        &self.outcome.runs[run].table
    }

    /// A warning for the first output of the page that is `timed`.
    pub fn software_note(&self, timed: bool) -> Option<String> {
        let (name, info) =
            self.outcome.provenance.engines.iter().find(|(_, info)| info.software_device)?;
        (timed && !self.has_warned.replace(true)).then(|| {
            format!(
                "{name} ran on a software adapter, {}: its times on this page say nothing of a real GPU.",
                info.device
            )
        })
    }
}

/// A page under way.
struct Page<'a> {
    notebook: &'a Notebook<'a>,
    markdown: Markdown<'a>,
    meshes: replay::PageMeshes<'a>,
    plots: Plots<'a>,
    tables: usize,
}

impl Page<'_> {
    fn block(&mut self, block: &Block) -> Result<String, ReportError> {
        Ok(match block {
            Block::Prose(prose) => self.prose(prose),
            Block::Cell(cell) => {
                let source = source::folded(cell);
                format!("<div class=\"cell\">{}{source}</div>", self.output(cell)?)
            }
        })
    }

    fn prose(&mut self, prose: &Prose) -> String {
        let notebook = self.notebook;
        self.markdown.render(&prose.markdown, |code| {
            Some(inline::text(prose.inline(code)?, notebook.outcome))
        })
    }

    fn output(&mut self, cell: &Cell) -> Result<String, ReportError> {
        match cell.kind {
            CellKind::Params => Ok(parameters::render(&cell.text, self.notebook.study)),
            CellKind::Scene => Ok(String::new()),
            CellKind::Reference(index) => {
                let references = &self.notebook.study.references;
                match references.data(index).zip(references.names().nth(index)) {
                    Some((data, name)) => data::render(&name.text, &data.set),
                    None => Ok(String::new()),
                }
            }
            CellKind::Run(index) => Ok(run::render(self.notebook, index)? + &self.fit(index)?),
            CellKind::Check(index) => check::render(self.notebook, index),
            CellKind::Plot(index) => self.plot(index),
            CellKind::Table(index) => self.table(index),
            CellKind::Replay(index) => self.replay(index),
        }
    }

    /// A run's fitted values, and the figures that show how well they match.
    fn fit(&mut self, run: usize) -> Result<String, ReportError> {
        let Notebook { study, outcome, .. } = *self.notebook;
        let fits = &outcome.runs[run].fits;
        let Some(cell) = study.runs[run].fit.as_ref().filter(|_| !fits.is_empty()) else {
            return Ok(String::new());
        };
        let (grid, notes) = fit::table(fits, self.notebook.table(run));
        self.tables += 1;
        let mut html = fit::warnings(fits);
        html += &self.figure(&format!("Table {}", self.tables), &grid.render()?, None, &notes, "");
        html += &cell.table.map(|table| self.table(table)).transpose()?.unwrap_or_default();
        for &plot in &cell.plots {
            html += &self.plot(plot)?;
        }
        Ok(html + &cell.replay.map(|replay| self.replay(replay)).transpose()?.unwrap_or_default())
    }

    fn plot(&mut self, index: usize) -> Result<String, ReportError> {
        let (study, source) = (self.notebook.study, Source::Plot(index));
        let (cell, figure) = (&study.plots[index], self.plots.figure(source));
        let listing = self.plots.listing(source);
        let html = plot::render(&figure, &listing.stem(study))?;
        let html = stand_ins::noted(html, self.notebook.table(cell.run), cell.filter.as_deref());
        let formulas = cell.y.iter().chain([&cell.x]).chain(&cell.z).map(|formula| &**formula);
        let notes = [figure.notes, self.timing_note(cell.run, formulas)].concat();
        let label = format!("Figure {}", listing.number);
        Ok(self.figure(&label, &html, cell.caption.as_ref(), &notes, ""))
    }

    fn table(&mut self, index: usize) -> Result<String, ReportError> {
        let cell = &self.notebook.study.tables[index];
        let (grid, notes) = table::build(cell, &self.notebook.outcome.runs[cell.run]);
        let html = if grid.rows.is_empty() { String::new() } else { grid.render()? };
        let html = stand_ins::noted(html, self.notebook.table(cell.run), cell.filter.as_deref());
        let notes =
            [notes, self.timing_note(cell.run, cell.columns.iter().map(|column| &**column))]
                .concat();
        self.tables += 1;
        Ok(self.figure(&format!("Table {}", self.tables), &html, cell.caption.as_ref(), &notes, ""))
    }

    fn replay(&mut self, index: usize) -> Result<String, ReportError> {
        let cell = &self.notebook.study.replays[index];
        let label = format!("Replay {}", self.plots.listing(Source::Replay(index)).number);
        let (html, notes) = replay::render(self.notebook, &self.meshes, &self.plots, index)?;
        let html = stand_ins::noted(html, self.notebook.table(cell.run), cell.filter.as_deref());
        let file = replay::file::name(index);
        let link = format!(" <a href=\"{file}\" download>Poses as JSON</a>");
        let link = if html.is_empty() { "" } else { &link };
        Ok(self.figure(&label, &html, cell.caption.as_ref(), &notes, link))
    }

    fn timing_note<'f>(
        &self,
        run: usize,
        mut formulas: impl Iterator<Item = &'f Formula>,
    ) -> Vec<String> {
        let timed = formulas.any(|formula| self.notebook.table(run).is_timed(formula));
        self.notebook.software_note(timed).into_iter().collect()
    }

    /// `content` and `link` are HTML; the notes are text.
    fn figure(
        &mut self,
        label: &str,
        content: &str,
        caption: Option<&Prose>,
        notes: &[String],
        link: &str,
    ) -> String {
        let nothing = "<p class=\"callout skipped\">Nothing to show: no row that it picks has a result in this run.</p>";
        let content = if content.is_empty() { nothing } else { content };
        let caption = caption.map(|caption| self.prose(caption)).unwrap_or_default();
        let caption = caption.replace("<p>", "").replace("</p>", " ");
        let notes = escape(&notes.join(" "));
        format!(
            "<figure>{content}<figcaption><b>{label}.</b> {caption}{notes}{link}</figcaption></figure>"
        )
    }
}
