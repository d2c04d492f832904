//! Which names a formula outside the scene may read.

use std::ops::Range;
use std::sync::Arc;

use super::parameters::words_of;
use super::{Expr, Field, Grid, Measure, SceneTemplate, Signal};
use crate::formula::Formula;
use crate::input::Result;
use crate::input::toml::{Item, Table, Word};

/// The columns of every table besides parameters and measures. All hold text.
const TEXT_COLUMNS: &[&str] = &["engine", "status", "note"];
const STATUSES: &[&str] = &["ok", "unsupported", "skipped", "error"];

/// What a formula is evaluated on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Over {
    /// Parameters alone.
    Parameters,
    /// Parameters, measures and bodies' constants: when a measure is taken.
    Results,
    /// Parameters, measures, `t`, signals and costs: a measure.
    Simulation,
    /// Every column, and bodies' constants.
    Table,
    /// Those, `t` and signals.
    Time,
}

/// The names that one run offers.
pub(super) struct Scope<'a> {
    pub grid: &'a Arc<Grid>,
    pub scene: &'a SceneTemplate,
    /// Each measure's name and unit.
    pub measures: Vec<(&'a str, &'a str)>,
    /// The bodies' constants that formulas over the table have read so far.
    pub constants: Vec<String>,
    /// The engines that formulas have named so far.
    pub engines: Vec<Word>,
}

impl<'a> Scope<'a> {
    pub fn new(grid: &'a Arc<Grid>, scene: &'a SceneTemplate, measures: &'a [Measure]) -> Self {
        let shown = measures.iter().filter(|measure| !measure.name.starts_with('#'));
        let measures = shown.map(|measure| (&*measure.name, &*measure.unit)).collect();
        Self { grid, scene, measures, constants: Vec::new(), engines: Vec::new() }
    }

    /// Reads a formula whose value is a number.
    pub fn number(&mut self, item: &Item, over: Over) -> Result<Expr> {
        let expr = Expr::read(item)?;
        self.check_number(&expr, over)?;
        Ok(expr)
    }

    /// The same over the table, under a key that may be absent.
    pub fn optional(&mut self, cell: &Table, key: &str) -> Result<Option<Expr>> {
        cell.read(key, |item| self.number(item, Over::Table))
    }

    /// Reads a formula whose value is a number or text.
    pub fn value(&mut self, item: &Item, over: Over) -> Result<Expr> {
        let expr = match item.word() {
            // An option's name may hold a hyphen, which a formula would take for a minus.
            Ok(word) if self.grid.slot(&word.text).is_some() => {
                Expr::of_name(&word.text, &word.span)
            }
            _ => Expr::read(item)?,
        };
        self.check(&expr, over)?;
        Ok(expr)
    }

    /// Reads a number that must be the same in all rows. `wanted` describes the allowed values.
    pub fn constant(&mut self, item: &Item, wanted: &str, allowed: fn(f64) -> bool) -> Result<f64> {
        let expr = self.number(item, Over::Parameters)?;
        self.grid.evaluate(&expr, self.grid.rows(true, "")?.first(), wanted, allowed)
    }

    /// Reads the name of a column of the table.
    pub fn column(&self, item: &Item) -> Result<String> {
        let word = item.word()?;
        let measures = self.measures.iter().map(|measure| measure.0);
        let columns: Vec<_> =
            measures.chain(TEXT_COLUMNS.iter().copied()).chain(self.grid.names()).collect();
        if columns.contains(&&*word.text) {
            return Ok(word.text);
        }
        Err(word.span.unknown("column", &word.text, columns))
    }

    /// Reads the name of a column that tells rows apart before anything is measured.
    pub fn axis(&self, item: &Item) -> Result<String> {
        let word = item.word()?;
        if word.text == "engine" || self.grid.slot(&word.text).is_some() {
            return Ok(word.text);
        }
        let varying = self.grid.parameters.iter().filter(|parameter| parameter.varies.at_all());
        let known = varying.map(|parameter| &*parameter.name).chain(["engine"]);
        Err(word.span.unknown("swept column", &word.text, known))
    }

    pub fn unit_of_name(&self, name: &str) -> &'a str {
        let measure = self.measures.iter().find(|measure| measure.0 == name);
        let parameter = || self.grid.parameter(name).map(|parameter| parameter.unit);
        let signal = || self.grid.unit_of_signal(name);
        let series = || self.grid.series(name).map(|series| self.grid.references.unit(series));
        let unit =
            measure.map(|measure| measure.1).or_else(parameter).or_else(series).or_else(signal);
        unit.unwrap_or(if name == "t" { "s" } else { "" })
    }

    pub fn check_number(&mut self, expr: &Expr, over: Over) -> Result<()> {
        if self.check(expr, over)? {
            let error = expr.span.error("this needs a number, and is text");
            return Err(self.grid.blame_cell(expr, error.hint("compare text with `==` or `!=`")));
        }
        Ok(())
    }

    /// Refuses names that the formula cannot see, and says whether its value is text.
    pub fn check(&mut self, expr: &Expr, over: Over) -> Result<bool> {
        let of_table = matches!(over, Over::Table | Over::Time);
        let of_time = matches!(over, Over::Simulation | Over::Time);
        let measures = self.measures.iter().map(|m| m.0).filter(|_| over != Over::Parameters);
        let others = measures.chain(TEXT_COLUMNS.iter().copied().filter(|_| of_table));
        for (name, at) in expr.placed_names() {
            if self.grid.references.owner(name).is_some() {
                self.check_series(expr, at, over)?;
                continue;
            }
            let is_column = self.grid.slot(name).is_some() || others.clone().any(|own| own == name);
            if is_column || (name == "t" && of_time) {
                continue;
            }
            if over == Over::Parameters || !name.contains('.') {
                return Err(self.grid.unknown(expr, at, &others.collect::<Vec<_>>()));
            }
            let span = expr.part(at);
            let field = self.scene.names.check_signal(name, &span)?.field;
            if !sees(over, field) {
                let hint = format!(
                    "give it a name under `[measure]`, such as `result = \"{name}\"`, and use that"
                );
                return span.refuse(format!("`{name}` is not a column of the table"), hint);
            }
            if field.is_constant() && of_table && !self.constants.iter().any(|known| known == name)
            {
                self.constants.push(name.into());
            }
        }
        check_words(expr)?;
        let engines = expr.compared_texts().filter(|compared| compared.0 == "engine");
        self.engines.extend(
            engines.map(|(_, text, at)| Word { text: text.to_string(), span: expr.part(at) }),
        );
        self.grid.yields_text(expr, TEXT_COLUMNS)
    }

    /// A table holds a series' first value, which a check must not take for its last.
    fn check_series(&self, expr: &Expr, at: Range<usize>, over: Over) -> Result<()> {
        let (name, grid) = (&expr.text()[at.clone()], self.grid);
        match (grid.series(name), over) {
            (Some(series), Over::Simulation | Over::Time) => self.scene.series.check(series),
            (Some(_), Over::Parameters) if grid.slot(name).is_some() => Ok(()),
            (Some(series), Over::Results | Over::Table) if grid.references.is_constant(series) => {
                Ok(())
            }
            (Some(_), Over::Results | Over::Table) => {
                let hint = format!(
                    "a measure `last = \"{name}\"` is its value at the end, and a parameter \
                    `first = \"{name}\"` that at the start"
                );
                expr.part(at).refuse(format!("`{name}` is not a column of the table"), hint)
            }
            _ => Err(grid.unknown(expr, at, &[])),
        }
    }
}

fn sees(over: Over, field: Field) -> bool {
    match over {
        Over::Parameters => false,
        Over::Simulation => true,
        Over::Results | Over::Table => field.is_constant(),
        Over::Time => !field.is_cost(),
    }
}

/// Whether a formula that sees time changes with it.
pub(super) fn reads_time(formula: &Formula, grid: &Grid) -> bool {
    reads_signals(formula, grid)
        || formula.names().any(|name| name == "t" || grid.is_timeline(name))
}

/// Whether a formula reads the motion of the simulation.
pub(super) fn reads_signals(formula: &Formula, grid: &Grid) -> bool {
    let changes = |signal: Signal<'_>| !signal.field.is_constant() && !signal.field.is_cost();
    formula
        .names()
        .filter(|name| grid.slot(name).is_none() && grid.series(name).is_none())
        .any(|name| Signal::parse(name).is_some_and(changes))
}

/// Refuses a comparison of `status` or a setting with a word that it never holds.
pub(super) fn check_words(expr: &Expr) -> Result<()> {
    for (name, text, at) in expr.compared_texts() {
        let words = if name == "status" { Some(STATUSES) } else { words_of(name) };
        if let Some(words) = words.filter(|words| !words.contains(&&*text)) {
            return Err(expr.part(at).unknown(name, &text, words));
        }
    }
    Ok(())
}
