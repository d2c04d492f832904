//! The `[measure]` table of a run.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::input::toml::{Item, Table, Value, Word};
use crate::input::{Result, Span, limits};
use crate::notebook::order::{cycle_error, dependencies_first};
use crate::notebook::parameters::check_name;
use crate::notebook::scope::{Over, Scope, reads_time};
use crate::notebook::{Expr, Grid, SceneTemplate};

const KEYS: &[&str] =
    &["value", "unit", "at", "when", "nth", "interpolate", "reduce", "over", "unwrap", "across"];
const OVER_TIME: &[(&str, OverTime)] = &[
    ("slope", OverTime::Slope),
    ("mean", OverTime::Mean),
    ("min", OverTime::Min),
    ("max", OverTime::Max),
    ("rms", OverTime::Rms),
    ("std", OverTime::Std),
    ("integral", OverTime::Integral),
];
pub(in crate::notebook) const OVER_ROWS: &[(&str, OverRows)] = &[
    ("first", OverRows::First),
    ("min", OverRows::Min),
    ("max", OverRows::Max),
    ("mean", OverRows::Mean),
    ("median", OverRows::Median),
    ("std", OverRows::Std),
];

/// A column that is computed from a simulation.
#[derive(Clone, Debug)]
pub(crate) struct Measure {
    pub name: Arc<str>,
    pub span: Span,
    pub value: Expr,
    pub kind: MeasureKind,
    /// As given, or else as inferred; empty if it has none.
    pub unit: String,
    /// The window of a reduction or a `when`, s.
    pub over: Option<[Expr; 2]>,
    /// The value is an angle, whose jumps of a whole turn are taken out first.
    pub unwrap: bool,
    /// The names in its formulas that are series, such as `lab.x`, and only look like signals.
    pub series: Vec<String>,
    /// The same for parameters, such as `solver.friction`.
    pub parameters: Vec<String>,
}

/// How a measure turns its formula into one number. Times and counts may read other measures.
#[derive(Clone, Debug)]
pub(crate) enum MeasureKind {
    /// It reads neither `t` nor a signal that changes: only parameters, measures, bodies'
    /// constants and costs.
    Derived,
    /// At the end of the run.
    End,
    At(Expr),
    When {
        test: Expr,
        nth: Expr,
        interpolate: bool,
    },
    Reduce(OverTime),
    /// Reduces over the rows that differ only in this column. Its value reads no signal and no `t`.
    /// If the study's formula does, a hidden measure, whose name starts with `#`, takes it first.
    Across {
        column: String,
        reduce: OverRows,
    },
    /// `NAME_sd`: that of the fitted parameter which its value names.
    StandardError,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OverTime {
    Slope,
    Mean,
    Min,
    Max,
    Rms,
    Std,
    Integral,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OverRows {
    First,
    Min,
    Max,
    Mean,
    Median,
    Std,
}

/// Reads a run's measures, and puts each after those that it reads. Each of the `fitted` parameters
/// adds one, for its standard error.
pub(super) fn read_measures(
    table: &Table,
    fitted: &[Word],
    grid: &Arc<Grid>,
    scene: &SceneTemplate,
) -> Result<Vec<Measure>> {
    if let Some((name, _)) = table.entries.get(limits::COLUMNS) {
        let message = format!("a run may have at most {} measures", limits::COLUMNS);
        return name.span.refuse(message, "split the run");
    }
    let mut scope = Scope::new(grid, scene, &[]);
    let errors: Vec<Measure> = fitted.iter().map(Measure::standard_error).collect();
    for error in &errors {
        if grid.slot(&error.name).is_some() || table.has(&error.name) {
            let message =
                format!("its standard error needs the name `{}`, which is taken", error.name);
            return error.span.refuse(message, "rename the parameter or measure that has it");
        }
        scope.measures.push((&error.name, ""));
    }
    for (name, _) in &table.entries {
        check_name(name, "measure")?;
        if grid.slot(&name.text).is_some() {
            let hint = "rename the measure; to set a parameter for this run, write it above the \
                first `[table]`";
            return name.span.refuse(format!("`{}` is already a parameter", name.text), hint);
        }
        scope.measures.push((&name.text, ""));
    }
    let mut measures = errors.clone();
    for (name, item) in &table.entries {
        let mut measure = Measure::read(name, item, &mut scope)?;
        measures.extend(measure.split_off_simulated(grid));
        measures.push(measure);
    }
    let mut measures = in_order(measures)?;
    for index in 0..measures.len() {
        if measures[index].unit.is_empty() {
            measures[index].unit = inherited_unit(&measures[index], &measures[..index], &scope);
        }
    }
    Ok(measures)
}

/// The measures among these names, and all that those read, in their order.
pub(crate) fn needed_by<'a: 'n, 'n>(
    names: impl Iterator<Item = &'n str>,
    measures: &'a [Measure],
) -> Vec<&'a Measure> {
    let (mut wanted, mut needed) = (names.collect::<HashSet<_>>(), Vec::new());
    for measure in measures.iter().rev() {
        if wanted.contains(&*measure.name) {
            wanted.extend(measure.names());
            needed.push(measure);
        }
    }
    needed.reverse();
    needed
}

impl Measure {
    fn read(name: &Word, item: &Item, scope: &mut Scope<'_>) -> Result<Self> {
        let no_keys = Table { entries: Vec::new(), span: item.span.clone() };
        let (table, value) = match &item.value {
            Value::Table(table) => {
                table.allow(KEYS)?;
                (table, table.need("value", "\"crate.x\"")?)
            }
            _ => (&no_keys, item),
        };
        let value = scope.number(value, Over::Simulation)?;
        let window = |item: &Item| {
            let [from, to] = item.array("[from, to], in seconds")?;
            Ok([scope.number(from, Over::Results)?, scope.number(to, Over::Results)?])
        };
        let mut measure = Self {
            series: Vec::new(),
            parameters: Vec::new(),
            name: name.text.as_str().into(),
            span: name.span.clone(),
            over: table.read("over", window)?,
            kind: read_kind(table, &value, scope)?,
            value,
            unit: table.read("unit", Item::word)?.map(|unit| unit.text).unwrap_or_default(),
            unwrap: table.read("unwrap", Item::flag)?.unwrap_or(false),
        };
        let series = measure.names().filter(|name| scope.grid.series(name).is_some());
        measure.series = series.map(String::from).collect();
        let is_parameter = |name: &&str| name.contains('.') && scope.grid.slot(name).is_some();
        measure.parameters = measure.names().filter(is_parameter).map(String::from).collect();
        measure.check_keys(table)?;
        Ok(measure)
    }

    fn standard_error(parameter: &Word) -> Self {
        Self {
            name: format!("{}_sd", parameter.text).into(),
            span: parameter.span.clone(),
            value: Expr::of_name(&parameter.text, &parameter.span),
            kind: MeasureKind::StandardError,
            unit: String::new(),
            over: None,
            unwrap: false,
            series: Vec::new(),
            parameters: Vec::new(),
        }
    }

    /// Refuses keys that this kind of measure would ignore.
    fn check_keys(&self, table: &Table) -> Result<()> {
        let is_when = matches!(self.kind, MeasureKind::When { .. });
        let over_time = is_when || matches!(self.kind, MeasureKind::Reduce(_));
        let needs = [
            ("nth", is_when, "`when`"),
            ("interpolate", is_when, "`when`"),
            ("over", over_time, "`when`, or `reduce` over time"),
        ];
        for (key, _, needed) in needs.into_iter().filter(|need| !need.1) {
            if let Some(item) = table.get(key) {
                let message = format!("`{key}` has no effect here");
                return item.span.refuse(message, format!("it goes with {needed}"));
            }
        }
        let cost = self.names().any(|name| name.starts_with("cost."));
        if cost && !matches!(self.kind, MeasureKind::Derived | MeasureKind::Across { .. }) {
            let message = "a cost is one number for the whole case, not a signal in time";
            let hint = "measure it on its own, and combine the two measures in a third";
            return self.value.span.refuse(message, hint);
        }
        Ok(())
    }

    /// The column along which it reduces rows, if it does.
    pub fn across(&self) -> Option<&str> {
        match &self.kind {
            MeasureKind::Across { column, .. } => Some(column),
            _ => None,
        }
    }

    /// Every formula in it.
    pub fn formulas(&self) -> impl Iterator<Item = &Expr> {
        let of_kind = match &self.kind {
            MeasureKind::At(time) => [Some(time), None],
            MeasureKind::When { test, nth, .. } => [Some(test), Some(nth)],
            _ => [None, None],
        };
        [Some(&self.value)].into_iter().chain(of_kind).flatten().chain(self.over.iter().flatten())
    }

    /// The names that those read.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.formulas().flat_map(|expr| expr.names())
    }

    /// For `across` of a signal, the measure that takes the signal at the end of each row.
    fn split_off_simulated(&mut self, grid: &Grid) -> Option<Self> {
        if !reads_time(&self.value, grid) || !matches!(self.kind, MeasureKind::Across { .. }) {
            return None;
        }
        let inner =
            Self { name: format!("#{}", self.name).into(), kind: MeasureKind::End, ..self.clone() };
        (self.value, self.unwrap) = (Expr::of_name(&inner.name, &self.value.span), false);
        Some(inner)
    }
}

fn read_kind(table: &Table, value: &Expr, scope: &mut Scope<'_>) -> Result<MeasureKind> {
    table.one_of(&["at", "when", "across"])?;
    Ok(match (table.get("across"), table.one_of(&["at", "when", "reduce"])?) {
        (Some(column), _) => MeasureKind::Across {
            column: scope.axis(column)?,
            reduce: table
                .need("reduce", "\"first\"")?
                .choice("reduction across rows", OVER_ROWS)?,
        },
        (_, Some(("at", time))) => MeasureKind::At(scope.number(time, Over::Results)?),
        (_, Some(("when", test))) => MeasureKind::When {
            test: scope.number(test, Over::Simulation)?,
            nth: match table.get("nth") {
                Some(nth) => scope.number(nth, Over::Results)?,
                None => Expr::constant(1.0, "1", &test.span),
            },
            interpolate: table.read("interpolate", Item::flag)?.unwrap_or(true),
        },
        (_, Some((_, reduce))) => {
            MeasureKind::Reduce(reduce.choice("reduction over time", OVER_TIME)?)
        }
        (_, None) if reads_time(value, scope.grid) => MeasureKind::End,
        (_, None) => MeasureKind::Derived,
    })
}

fn in_order(measures: Vec<Measure>) -> Result<Vec<Measure>> {
    let index: HashMap<&str, usize> =
        measures.iter().map(|measure| &*measure.name).zip(0..).collect();
    let needs =
        |measure: &Measure| measure.names().filter_map(|name| index.get(name)).copied().collect();
    let needs: Vec<Vec<usize>> = measures.iter().map(needs).collect();
    let order = dependencies_first(&needs, 0..measures.len()).map_err(|cycle| {
        cycle_error(cycle.iter().map(|&index| &*measures[index].name), &measures[cycle[0]].span)
    })?;
    Ok(order.into_iter().map(|index| measures[index].clone()).collect())
}

/// The unit of a measure, where those of the signals and the measures that it reads settle it.
fn inherited_unit(measure: &Measure, earlier: &[Measure], scope: &Scope<'_>) -> String {
    let unit = measure.value.unit(|name| match earlier.iter().find(|other| &*other.name == name) {
        Some(source) => &source.unit,
        None => scope.unit_of_name(name),
    });
    match (&measure.kind, unit) {
        (MeasureKind::Reduce(OverTime::Slope), "m" | "rad" | "N") => format!("{unit}/s"),
        (MeasureKind::Reduce(OverTime::Slope), "m/s" | "rad/s") => format!("{unit}^2"),
        (MeasureKind::Reduce(OverTime::Integral), "m/s" | "rad/s") => unit.replace("/s", ""),
        (MeasureKind::Reduce(OverTime::Slope | OverTime::Integral), _) => String::new(),
        _ => unit.into(),
    }
}
