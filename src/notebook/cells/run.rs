//! The `run` cell.

use std::sync::Arc;

use super::fit::Fit;
use super::measure::read_measures;
use super::show::flat_line;
use crate::formula::Formula;
use crate::input::toml::{Item, Table, Word};
use crate::input::{Result, Span, limits};
use crate::notebook::markdown::Fence;
use crate::notebook::parameters::{Context, Declarations};
use crate::notebook::reading::Reading;
use crate::notebook::scope::{self, Over, Scope};
use crate::notebook::{Expr, Grid, Measure, SceneTemplate};

/// Without `within`, a search narrows its range down to this share of it.
const DEFAULT_PRECISION: &str = "1e-6";

/// The most characters in a run's name, which is also a file's.
const LONGEST_NAME: usize = 60;

/// A scene simulated over a sweep.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub name: String,
    /// The cell's opening line.
    pub span: Span,
    pub grid: Arc<Grid>,
    pub scene: Arc<SceneTemplate>,
    /// Each comes after the measures that it reads, and otherwise in the order of the file.
    pub measures: Vec<Measure>,
    pub find: Option<Find>,
    pub fit: Option<Fit>,
    pub trace: Option<TraceFile>,
    /// Of the selected engines, only these.
    pub engines: Option<Vec<Word>>,
    /// The bodies' constants, such as `crate.mass`, that formulas over this run's table read.
    pub constants: Vec<String>,
    /// The engines that formulas compare `engine` with.
    pub(in crate::notebook) compared_engines: Vec<Word>,
}

/// A search for the value of a parameter at which a test turns true.
#[derive(Clone, Debug)]
pub(crate) struct Find {
    /// The parameter's slot in a row.
    pub slot: usize,
    /// These and `within` are formulas of the parameters that do not depend on the one searched.
    pub between: [Expr; 2],
    pub within: Expr,
    pub until: Expr,
}

/// What goes into `RUN.trace.parquet`.
#[derive(Clone, Debug)]
pub(crate) struct TraceFile {
    pub values: Vec<Expr>,
    /// A formula of the parameters, s. Without it, every step is written.
    pub every: Option<Expr>,
    pub span: Span,
}

impl Run {
    /// The name in a run cell's opening line, if a run can have it.
    pub(in crate::notebook) fn name<'a>(fence: &'a Fence, earlier: &[Self]) -> Result<&'a str> {
        let span = &fence.table.span;
        let Some(name) = &fence.name else {
            let message = "this run has no name";
            return span.refuse(message, "write `toml run NAME`; its table becomes NAME.csv");
        };
        let fits = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
            && !name.starts_with('.');
        if !fits || name.chars().count() > LONGEST_NAME {
            let message =
                format!("`{name}` cannot be the name of a run, which is also that of its files");
            return span
                .refuse(message, format!("use up to {LONGEST_NAME} letters, digits, `-` and `_`"));
        }
        let traced = |run: &&Self| {
            run.trace.is_some() && name.eq_ignore_ascii_case(&format!("{}.trace", run.name))
        };
        if let Some(run) = earlier.iter().find(traced) {
            let message = format!("the trace of the run `{}` has the file of this name", run.name);
            return span.refuse(message, "give this run another name");
        }
        // Some file systems do not tell capitals from small letters.
        if let Some(run) = earlier.iter().find(|run| run.name.to_lowercase() == name.to_lowercase())
        {
            let message =
                format!("the run of line {} is named `{}` already", run.span.line(), run.name);
            return span.refuse(message, "give each run its own name");
        }
        Ok(name)
    }

    pub(in crate::notebook) fn read(
        name: &str,
        cell: &Table,
        scene: &Table,
        declarations: &Declarations,
        context: Context<'_>,
        reading: &mut Reading,
    ) -> Result<Self> {
        let mut grid = Grid::new(context, declarations)?;
        Arc::make_mut(&mut grid).infer_units(scene, context.models);
        grid.formulas().try_for_each(scope::check_words)?;
        let scene = Arc::new(SceneTemplate::read(scene, context.models, &grid, reading)?);
        let newer = |key| Declarations::newer_key(cell, key, &context.declared.params);
        let fitted = declarations.searched.iter().filter(|_| newer("fit").is_some());
        let fitted: Vec<Word> = fitted.map(|declaration| declaration.name.clone()).collect();
        let no_measures = Table { entries: Vec::new(), span: cell.span.clone() };
        let table = cell.read("measure", Item::table)?.unwrap_or(&no_measures);
        let measures = read_measures(table, &fitted, &grid, &scene)?;
        let mut scope = Scope::new(&grid, &scene, &measures);
        let find = cell.read("find", |item| Find::read(item.table()?, &mut scope))?.flatten();
        let fit =
            newer("fit").map(|item| Fit::read(item.table()?, &measures, &mut scope)).transpose()?;
        let trace = |values| TraceFile::read(values, newer("trace_every"), &mut scope);
        let trace = newer("trace").map(trace).transpose()?;
        let traced = trace.iter().flat_map(|trace| &trace.values);
        reading
            .warnings
            .extend(traced.filter_map(|value| flat_line(value, "trace", &grid, &measures)));
        let Scope { constants, engines: compared_engines, .. } = scope;
        let engines = cell.read("engines", |item| match item.each() {
            [] => item.span.refuse("this list is empty", "name an engine, or take the key out"),
            names => names.iter().map(Item::word).collect(),
        })?;
        let (name, span) = (name.into(), cell.span.clone());
        Ok(Self {
            name,
            span,
            grid,
            scene,
            measures,
            find,
            fit,
            trace,
            engines,
            constants,
            compared_engines,
        })
    }

    /// Reads something over this run's table, and notes what its formulas need.
    pub(in crate::notebook) fn with_scope<T>(
        &mut self,
        read: impl FnOnce(&mut Scope<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut scope = Scope::new(&self.grid, &self.scene, &self.measures);
        scope.constants = std::mem::take(&mut self.constants);
        let result = read(&mut scope);
        self.constants = scope.constants;
        self.compared_engines.extend(scope.engines);
        result
    }

    /// The unit of a lone column or signal; otherwise empty.
    pub fn unit(&self, expr: &Formula) -> &str {
        let scope = Scope::new(&self.grid, &self.scene, &self.measures);
        expr.unit(|name| scope.unit_of_name(name))
    }
}

impl TraceFile {
    fn read(values: &Item, every: Option<&Item>, scope: &mut Scope<'_>) -> Result<Self> {
        if !(1..=limits::COLUMNS).contains(&values.each().len()) {
            let message = format!("a trace has from 1 to {} values", limits::COLUMNS);
            return values.span.refuse(message, "name signals, such as `[\"crate.x\"]`");
        }
        let read = values.each().iter().map(|item| scope.value(item, Over::Time));
        Ok(Self {
            values: read.collect::<Result<_>>()?,
            every: every.map(|item| scope.number(item, Over::Parameters)).transpose()?,
            span: values.span.clone(),
        })
    }
}

impl Find {
    /// There is nothing left to find if `-P` gives the parameter a value.
    fn read(table: &Table, scope: &mut Scope<'_>) -> Result<Option<Self>> {
        let [lower, upper] = table.need("between", "[0, 1]")?.array("[lowest, highest]")?;
        let between =
            [scope.number(lower, Over::Parameters)?, scope.number(upper, Over::Parameters)?];
        let until = scope.number(table.need("until", "\"slid > 1e-3\"")?, Over::Table)?;
        let within = match table.get("within") {
            Some(within) => scope.number(within, Over::Parameters)?,
            None => {
                let [lower, upper] = between.each_ref().map(|bound| bound.text());
                let formula = format!("{DEFAULT_PRECISION} * abs(({upper}) - ({lower}))");
                Expr::parse(&formula, table.span.clone())?
            }
        };
        for bound in between.iter().chain([&within]) {
            let searched =
                |name: &&str| scope.grid.parameter(name).is_some_and(|p| p.varies.with_search());
            if let Some(name) = bound.names().find(searched) {
                let hint = "give `between` and `within` in terms of other parameters";
                return bound.span.refuse(format!("`{name}` changes during the search"), hint);
            }
        }
        Ok(scope.grid.searched.first().map(|&slot| Self { slot, between, within, until }))
    }
}
