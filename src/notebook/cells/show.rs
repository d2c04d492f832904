//! The `plot`, `table` and `replay` cells.

use super::series::{Facet, SeriesRule};
use crate::input::toml::{self, Item};
use crate::input::{Diagnostic, Result};
use crate::label;
use crate::notebook::expr::is_count;
use crate::notebook::scope::{Over, Scope, reads_signals, reads_time};
use crate::notebook::{Expr, Grid, Measure, Prose, Run, needed_by, slot};

const PLOT_KEYS: &[&str] = &[
    "run",
    "kind",
    "x",
    "y",
    "z",
    "by",
    "expect",
    "where",
    "log",
    "caption",
    "xlabel",
    "ylabel",
    "zlabel",
    "xunit",
    "yunit",
    "zunit",
    "colour_by",
    "series",
];
const PLOT_KINDS: &[(&str, PlotKind)] = &[
    ("line", PlotKind::Line),
    ("scatter", PlotKind::Scatter),
    ("pareto", PlotKind::Pareto),
    ("bar", PlotKind::Bar),
    ("histogram", PlotKind::Histogram),
    ("polar", PlotKind::Polar),
    ("heatmap", PlotKind::Heatmap),
    ("path", PlotKind::Path),
];
const LOG_AXES: &[(&str, (bool, bool))] =
    &[("x", (true, false)), ("y", (false, true)), ("xy", (true, true))];

#[derive(Clone, Debug)]
pub(crate) struct Plot {
    /// An index into the study's runs.
    pub run: usize,
    pub kind: PlotKind,
    /// It is drawn from signals over time (`x = "t"`, or a path), not from the table.
    pub over_time: bool,
    /// For a histogram, the value that is counted.
    pub x: Expr,
    /// Empty for a histogram only.
    pub y: Vec<Expr>,
    /// For a heatmap.
    pub z: Option<Expr>,
    /// Columns of the table.
    pub by: Vec<String>,
    /// The analytic curves: none, one, or one for each `y`. Over time they may read `t`.
    pub expect: Vec<Expr>,
    pub filter: Option<Expr>,
    pub log_x: bool,
    pub log_y: bool,
    /// The titles of x, y and z, and their SI units, where the study gives them.
    pub labels: [Option<String>; 3],
    pub units: [Option<String>; 3],
    /// What colour tells apart, where the study says.
    pub colour_by: Option<Facet>,
    pub series: Vec<SeriesRule>,
    /// Over time: show only so many of each engine's rows.
    pub most_cases: Option<usize>,
    pub caption: Option<Prose>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PlotKind {
    Line,
    Scatter,
    /// Only the rows that no other beats in both x and y.
    Pareto,
    Bar,
    Histogram,
    Polar,
    Heatmap,
    Path,
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// An index into the study's runs.
    pub run: usize,
    /// Names or formulas. By default: `engine`, the axes, the parameter found, and the measures.
    pub columns: Vec<Expr>,
    pub filter: Option<Expr>,
    /// Ascending; `-creep` sorts by `creep`, descending.
    pub sort: Vec<Expr>,
    pub limit: Option<usize>,
    /// Columns; `limit` counts within each group of rows that agree on them.
    pub per: Vec<String>,
    /// The column to pivot on.
    pub across: Option<String>,
    pub caption: Option<Prose>,
}

#[derive(Clone, Debug)]
pub(crate) struct Replay {
    /// An index into the study's runs.
    pub run: usize,
    pub filter: Option<Expr>,
    /// Columns of the table.
    pub by: Vec<String>,
    /// A formula of signals.
    pub metric: Option<Expr>,
    pub magnify: f64,
    pub ghost: Option<Ghost>,
    /// Show only so many variants.
    pub most_cases: Option<usize>,
    pub caption: Option<Prose>,
}

/// A body's shape at a recorded pose. What the recording lacks is taken from the simulated body.
#[derive(Clone, Debug)]
pub(crate) struct Ghost {
    pub body: String,
    pub pos: Option<[Expr; 3]>,
    pub quat: Option<[Expr; 4]>,
}

/// A warning for a formula that is to follow time, but reads a measure where it needs a signal.
pub(super) fn flat_line(
    value: &Expr,
    key: &str,
    grid: &Grid,
    measures: &[Measure],
) -> Option<Diagnostic> {
    let is_read = |measure: &&Measure| value.names().any(|name| name == &*measure.name);
    let measure = measures.iter().find(is_read).filter(|_| !reads_time(value, grid))?;
    let sources = needed_by([&*measure.name].into_iter(), measures);
    let source = sources
        .iter()
        .rev()
        .map(|own| &own.value)
        .find(|own| reads_time(own, grid) && own.text() != "t");
    let message = format!(
        "`{}` is a measure, with one value for the whole run, so this stays flat",
        measure.name
    );
    let signal = source.map_or("BODY.x", |source| source.text());
    let warning = value.span.warning(message);
    Some(warning.hint(format!("to follow it over time, name its signal: `{key} = \"{signal}\"`")))
}

/// What a histogram counts: `y`, unless that is absent or just `count`, and else `x`.
fn counted<'a>(cell: &'a toml::Table, scope: &mut Scope<'_>) -> Result<&'a Item> {
    let y = cell.get("y").filter(|y| !y.word().is_ok_and(|y| y.text == "count"));
    if y.is_some() {
        cell.read("x", |x| scope.value(x, Over::Table))?;
    }
    y.map_or_else(|| cell.need("x", "\"creep\""), Ok)
}

impl Plot {
    pub(in crate::notebook) fn read(
        cell: &toml::Table,
        run: usize,
        caption: Option<Prose>,
        scope: &mut Scope<'_>,
    ) -> Result<Self> {
        cell.allow(PLOT_KEYS)?;
        let kind = cell.read("kind", |item| item.choice("kind of plot", PLOT_KINDS))?;
        let kind = kind.unwrap_or(PlotKind::Line);
        let x = match kind {
            PlotKind::Histogram => counted(cell, scope)?,
            _ => cell.need("x", "\"mu\"")?,
        };
        let over_time = kind == PlotKind::Path
            || Expr::read(x).is_ok_and(|x| x.names().any(|name| name == "t"));
        let over = if over_time { Over::Time } else { Over::Table };
        let y = match kind {
            PlotKind::Histogram => Vec::new(),
            PlotKind::Heatmap => vec![scope.value(cell.need("y", "\"mu\"")?, over)?],
            _ => cell
                .need("y", "\"creep\"")
                .and_then(|_| cell.each("y", |item| scope.number(item, over)))?,
        };
        let (log_x, log_y) =
            cell.read("log", |item| item.choice("axis", LOG_AXES))?.unwrap_or_default();
        let text = |key| cell.read(key, |item| Ok(item.word()?.text));
        let mut plot = Self {
            run,
            kind,
            over_time,
            x: scope.value(x, over)?,
            y,
            z: cell.read("z", |item| scope.number(item, over))?,
            by: cell.each("by", |item| scope.column(item))?,
            expect: cell.each("expect", |item| scope.number(item, over))?,
            filter: scope.optional(cell, "where")?,
            log_x,
            log_y,
            labels: [text("xlabel")?, text("ylabel")?, text("zlabel")?],
            units: [text("xunit")?, text("yunit")?, text("zunit")?],
            colour_by: None,
            series: Vec::new(),
            most_cases: None,
            caption,
        };
        // What a histogram counts runs along x, even if the cell calls it `y`.
        if kind == PlotKind::Histogram && cell.get("y").is_some_and(|y| std::ptr::eq(x, y)) {
            for [x, y, _] in [&mut plot.labels, &mut plot.units] {
                *x = x.take().or_else(|| y.take());
            }
        }
        plot.check_keys(cell)?;
        plot.colour_by = cell.read("colour_by", |item| Facet::read(item, &plot))?;
        plot.series = cell.tables("series", |table| SeriesRule::read(table, &plot, scope))?;
        Ok(plot)
    }

    /// A warning for each label of a plot's cell whose maths cannot be typeset.
    pub(in crate::notebook) fn label_warnings(cell: &toml::Table) -> Vec<Diagnostic> {
        let series = cell.get("series").map_or(&[][..], Item::each).iter();
        let of_series = series.filter_map(|own| own.table().ok()?.get("label"));
        let of_axes = ["xlabel", "ylabel", "zlabel"].into_iter().filter_map(|key| cell.get(key));
        of_axes.chain(of_series).filter_map(|item| label::warning(&item.word().ok()?)).collect()
    }

    /// A warning for each `y` of a plot over time that cannot change with time.
    pub(in crate::notebook) fn flat_lines(&self, run: &Run) -> Vec<Diagnostic> {
        let over_time = self.y.iter().filter(|_| self.over_time);
        let warnings = over_time.filter_map(|y| flat_line(y, "y", &run.grid, &run.measures));
        warnings
            .map(|own| {
                own.hint("to compare rows, put a swept parameter in `x`; a level goes in `expect`")
            })
            .collect()
    }

    /// Whether a curve over time reads data, and so is drawn at their samples.
    pub fn is_sampled(&self, curve: &Expr, grid: &Grid) -> bool {
        grid.references.is_sampled(curve) || grid.references.is_sampled(&self.x)
    }

    /// Whether the curve with this index among `y` and then `expect` is data beside a simulation.
    pub fn is_beside(&self, curve: usize, grid: &Grid) -> bool {
        let is_data = |y| self.is_data(y, grid);
        self.over_time
            && match self.y.get(curve) {
                Some(y) => is_data(y) && !self.y.iter().all(is_data),
                None => self.is_sampled(&self.expect[curve - self.y.len()], grid),
            }
    }

    /// Whether it reads data and nothing of the simulation, and so is the same on every engine.
    fn is_data(&self, curve: &Expr, grid: &Grid) -> bool {
        self.is_sampled(curve, grid) && !reads_signals(curve, grid) && !reads_signals(&self.x, grid)
    }

    fn check_keys(&self, cell: &toml::Table) -> Result<()> {
        use PlotKind::{Bar, Heatmap, Histogram, Pareto};
        let (key, message, hint) = match self.kind {
            Heatmap if self.z.is_none() => return cell.need("z", "\"creep\"").map(drop),
            Heatmap | Histogram | Bar | Pareto if self.over_time => {
                ("x", "this kind of plot is drawn from the table, not over time", "take out `kind`")
            }
            Heatmap => return Ok(()),
            _ if let Some(key) = ["z", "zlabel", "zunit"].into_iter().find(|key| cell.has(key)) => {
                (key, "only a heatmap has a `z`", "add `kind = \"heatmap\"`")
            }
            Histogram => return Ok(()),
            _ if self.y.is_empty() => ("y", "this list is empty", "name what to plot"),
            _ if self.expect.len() > 1 && self.expect.len() != self.y.len() => (
                "expect",
                "`expect` and `y` differ in length",
                "give one curve, or one for each `y`",
            ),
            _ => return Ok(()),
        };
        cell.get(key).map_or(&cell.span, |item| &item.span).refuse(message, hint)
    }
}

impl Table {
    pub(in crate::notebook) fn read(
        cell: &toml::Table,
        run: usize,
        caption: Option<Prose>,
        scope: &mut Scope<'_>,
    ) -> Result<Self> {
        cell.allow(&["run", "columns", "where", "sort", "limit", "per", "across", "caption"])?;
        let mut shown = cell.each("columns", |item| scope.value(item, Over::Table))?;
        if shown.is_empty() {
            shown.extend(default_columns(scope).iter().map(|name| Expr::of_name(name, &cell.span)));
        }
        let limit =
            cell.read("limit", |item| scope.constant(item, "a whole number from 1", is_count))?;
        Ok(Self {
            run,
            columns: shown,
            filter: scope.optional(cell, "where")?,
            sort: cell.each("sort", |item| scope.value(item, Over::Table))?,
            limit: limit.map(|limit| limit as usize),
            per: cell.each("per", |item| scope.column(item))?,
            across: cell.read("across", |item| scope.column(item))?,
            caption,
        })
    }
}

fn default_columns<'a>(scope: &Scope<'a>) -> Vec<&'a str> {
    let grid = scope.grid;
    let mut slots: Vec<usize> = grid
        .axes
        .iter()
        .flat_map(|axis| axis.slots.clone())
        .chain(grid.searched.iter().copied())
        .collect();
    if grid.parameters[slot::WORLDS].span.is_some() {
        slots.push(slot::WORLD);
    }
    let mut names = vec!["engine"];
    for name in slots.into_iter().map(|slot| &*grid.parameters[slot].name) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.extend(scope.measures.iter().map(|measure| measure.0));
    names
}

impl Replay {
    pub(in crate::notebook) fn read(
        cell: &toml::Table,
        run: usize,
        caption: Option<Prose>,
        scope: &mut Scope<'_>,
    ) -> Result<Self> {
        cell.allow(&["run", "where", "by", "metric", "magnify", "ghost", "caption"])?;
        Ok(Self {
            run,
            filter: scope.optional(cell, "where")?,
            by: cell.each("by", |item| scope.column(item))?,
            metric: cell.read("metric", |item| scope.number(item, Over::Time))?,
            magnify: cell
                .read("magnify", |item| scope.constant(item, "above 0", |x| x > 0.0))?
                .unwrap_or(1.0),
            ghost: cell.read("ghost", |item| Ghost::read(item.table()?, scope))?,
            most_cases: None,
            caption,
        })
    }
}

impl Ghost {
    fn read(table: &toml::Table, scope: &mut Scope<'_>) -> Result<Self> {
        fn list<const N: usize>(
            item: &Item,
            form: &str,
            scope: &mut Scope<'_>,
        ) -> Result<[Expr; N]> {
            let parts = item.array::<N>(form)?.iter().map(|part| scope.number(part, Over::Time));
            parts.collect::<Result<Vec<_>>>()?.try_into().map_err(|_| item.expected(form))
        }
        table.allow(&["body", "pos", "quat"])?;
        if !table.has("quat") {
            table.need("pos", "[\"lab.x\", \"lab.y\", \"lab.z\"]")?;
        }
        Ok(Self {
            body: scope.scene.names.rigid(table.need("body", "\"crate\"")?)?,
            pos: table.read("pos", |item| list(item, "[x, y, z]", scope))?,
            quat: table.read("quat", |item| list(item, "[w, x, y, z]", scope))?,
        })
    }
}
