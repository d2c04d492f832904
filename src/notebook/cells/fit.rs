//! The `[fit]` table of a run.

use crate::input::toml::{Item, Table, Word};
use crate::input::{Result, Span, limits};
use crate::notebook::parameters::{Declaration, flatten};
use crate::notebook::scope::{Over, Scope, reads_time};
use crate::notebook::{Expr, Grid, Measure, MeasureKind, Signal, needed_by};
use crate::scene::settings::{Domain, Setting};

pub(in crate::notebook) const KEYS: &[&str] = &["params", "each", "residual", "minimize", "train"];

/// A search for the parameters with which a run best matches its data.
#[derive(Clone, Debug)]
pub(crate) struct Fit {
    /// One value for all cases. These two leave out what `-P` sets.
    pub params: Vec<Unknown>,
    /// One value for each case.
    pub each: Vec<Unknown>,
    pub objective: Objective,
    /// A test of the parameters: whether a row has a say in `params`.
    pub train: Option<Expr>,
    pub span: Span,
    /// The study's table of the values of `each`, and its plots and replay that show how well it fits.
    pub table: Option<usize>,
    pub plots: Vec<usize>,
    pub replay: Option<usize>,
}

/// A parameter to fit.
#[derive(Clone, Debug)]
pub(crate) struct Unknown {
    pub slot: usize,
    between: [Expr; 2],
}

#[derive(Clone, Debug)]
pub(crate) enum Objective {
    /// The sum of the squares of these, over all of their samples.
    Residuals(Vec<Residual>),
    /// The mean of this over the rows.
    Minimize(Expr),
}

#[derive(Clone, Debug)]
pub(crate) struct Residual {
    pub value: Expr,
    /// Whether it has a value at each instant, and not one for the whole row.
    pub over_time: bool,
}

/// The names under `params` or `each`, with their bounds.
fn entries<'a>(fit: &'a Table, key: &str) -> Result<Vec<(Word, &'a [Item; 2])>> {
    let Some(item) = fit.get(key) else { return Ok(Vec::new()) };
    let table =
        item.table().map_err(|_| item.expected("names with bounds, `{ mu = [0.05, 1] }`"))?;
    let bounded = |(name, item): (Word, &'a Item)| Ok((name, item.array("[lowest, highest]")?));
    flatten(&table.entries)?.into_iter().map(bounded).collect()
}

/// The parameters to fit, each at its lower bound.
pub(in crate::notebook) fn declarations(fit: &Table) -> Result<Vec<Declaration>> {
    fit.allow(KEYS)?;
    let mut all: Vec<Declaration> = Vec::new();
    for (name, [lower, _]) in entries(fit, "params")?.into_iter().chain(entries(fit, "each")?) {
        let (text, span) = (&name.text, &name.span);
        let domain = Setting::named(text).map(|setting| setting.domain);
        if all.iter().any(|earlier| earlier.name.text == *text) {
            return span
                .refuse(format!("`{text}` is under `params` already"), "keep one of the two");
        } else if all.len() == limits::FITTED {
            let message = format!("a run may fit at most {} parameters", limits::FITTED);
            return span.refuse(message, "fix those that you know");
        } else if matches!(domain, Some(Domain::Whole { .. } | Domain::Flag | Domain::Words(_)))
            || ["worlds", "seed", "label", crate::notebook::TRIAL].contains(&&**text)
        {
            return span.refuse(
                format!("`{text}` does not vary smoothly, so it cannot be fitted"),
                "sweep it",
            );
        }
        all.push(Declaration::one(name, Expr::read(lower)?));
    }
    match all.is_empty() {
        true => fit.span.refuse("there is nothing to fit", "add `params = { mu = [0.05, 1] }`"),
        false => Ok(all),
    }
}

impl Fit {
    pub(super) fn read(table: &Table, measures: &[Measure], scope: &mut Scope<'_>) -> Result<Self> {
        let objective = match table.one_of(&["residual", "minimize"])? {
            Some(("minimize", item)) => Objective::Minimize(scope.number(item, Over::Table)?),
            Some((_, item)) if item.each().is_empty() => {
                return item
                    .span
                    .refuse("this list is empty", "name a difference, such as `crate.x - lab.x`");
            }
            _ => {
                let need = table.need("residual", "\"crate.x - lab.x\"");
                need.map_err(|error| error.hint("or name a measure under `minimize`"))?;
                Objective::Residuals(table.each("residual", |item| {
                    let value = scope.number(item, Over::Time)?;
                    Ok(Residual { over_time: reads_time(&value, scope.grid), value })
                })?)
            }
        };
        objective.formulas().try_for_each(|formula| check_reads(formula, measures))?;
        Ok(Self {
            params: Unknown::read_all(table, "params", scope)?,
            each: Unknown::read_all(table, "each", scope)?,
            objective,
            train: table.read("train", |item| settled(item, "`train`", scope))?,
            span: table.span.clone(),
            table: None,
            plots: Vec::new(),
            replay: None,
        })
    }

    /// In the order of [`Grid::searched`].
    pub fn unknowns(&self) -> impl Iterator<Item = &Unknown> {
        self.params.iter().chain(&self.each)
    }
}

impl Objective {
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let (residuals, mean) = match self {
            Self::Residuals(residuals) => (&residuals[..], None),
            Self::Minimize(mean) => (&[][..], Some(mean)),
        };
        residuals.iter().map(|residual| &residual.value).chain(mean)
    }
}

/// Refuses an objective that a single trial of a single row cannot answer.
fn check_reads(formula: &Expr, measures: &[Measure]) -> Result<()> {
    let is_cost = |name: &str| Signal::parse(name).is_some_and(|signal| signal.field.is_cost());
    let needs_more = |measure: &&Measure| {
        matches!(measure.kind, MeasureKind::Across { .. } | MeasureKind::StandardError)
            || measure.names().any(is_cost)
    };
    let measure = needed_by(formula.names(), measures).into_iter().find(needs_more);
    let text = formula.names().find(|name| ["engine", "status", "note"].contains(name));
    match measure.map(|measure| &*measure.name).or(text) {
        None => Ok(()),
        Some(name) => formula.span.refuse(
            format!("a fit cannot read `{name}`, which is not known while one row is tried"),
            "compare each row's own motion with its data; the fit sums over the rows itself",
        ),
    }
}

/// Reads a formula of the parameters that no fitted value changes.
fn settled(item: &Item, what: &str, scope: &mut Scope<'_>) -> Result<Expr> {
    let expr = scope.number(item, Over::Parameters)?;
    let is_fitted =
        |name: &&str| scope.grid.parameter(name).is_some_and(|p| p.varies.with_search());
    if let Some(name) = expr.names().find(is_fitted) {
        let hint = format!("give {what} in terms of other parameters");
        return expr.span.refuse(format!("`{name}` changes during the fit"), hint);
    }
    Ok(expr)
}

impl Unknown {
    fn read_all(fit: &Table, key: &str, scope: &mut Scope<'_>) -> Result<Vec<Self>> {
        let (grid, mut all) = (scope.grid, Vec::new());
        for (name, [lower, upper]) in entries(fit, key)? {
            let between =
                [settled(lower, "the bounds", scope)?, settled(upper, "the bounds", scope)?];
            let differs =
                |name: &str| grid.parameter(name).is_some_and(|p| p.varies.with_cases(&grid.axes));
            if let Some(bound) =
                between.iter().find(|own| key == "params" && own.names().any(differs))
            {
                let hint = format!("to give each its own `{}`, move that to `each`", name.text);
                return bound
                    .span
                    .refuse("this bound differs between the rows that share the value", hint);
            }
            let slot = grid.slot(&name.text).filter(|slot| grid.searched.contains(slot));
            all.extend(slot.map(|slot| Self { slot, between }));
        }
        Ok(all)
    }

    /// Its lowest and its highest value in a row.
    pub fn bounds(&self, grid: &Grid, row: &[f64]) -> Result<[f64; 2]> {
        let lower = grid.evaluate(&self.between[0], row, "a finite number", |_| true)?;
        let is_above = |upper: f64| upper > lower && (upper - lower).is_finite();
        Ok([lower, grid.evaluate(&self.between[1], row, "above the lower bound", is_above)?])
    }
}
