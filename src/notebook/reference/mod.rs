//! What a simulation is compared with, or driven by: `data` and `ode` cells.
//!
//! Each has *series*, such as `lab.x`. Where a formula sees `t`, a series is read at that time, from
//! the row's [`RowSeries`]. Elsewhere it is its first value, which the row holds like a parameter.

mod integrate;
mod ode;
mod row;

use std::collections::HashMap;
use std::sync::Arc;

use ode::Ode;
pub(crate) use row::RowSeries;
pub(super) use row::SeriesTemplate;

use super::Expr;
use super::markdown::{Fence, Kind};
use crate::data::{Dataset, Trial};
use crate::formula::{self, EMPTY, Formula, is_empty};
use crate::input::toml::Word;
use crate::input::{Diagnostic, Origin, Result, Span};
use crate::scene::settings::PREFIX;

/// The parameter that says which trial of the data a row reads.
pub(crate) const TRIAL: &str = "trial";
/// The name of a trial's length, and of the time at which an ODE stops.
const DURATION: &str = "duration";

/// All `data` and `ode` cells of a study. Any cell may read them, above or below.
#[derive(Debug, Default)]
pub(crate) struct References(Vec<Reference>);

#[derive(Debug)]
struct Reference {
    name: Word,
    source: Source,
}

#[derive(Debug)]
enum Source {
    Data(Arc<Data>),
    Ode(Ode),
}

/// A dataset whose trials can be looked up.
#[derive(Debug)]
pub(crate) struct Data {
    pub set: Dataset,
    /// By the bits of its id: a trial's index.
    index: HashMap<u64, usize>,
}

/// One column of a `data` cell, or one state of an `ode` cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Series {
    /// The cell's index among the references.
    pub reference: usize,
    /// `None` is its `duration`.
    pub column: Option<usize>,
    /// Whether it is a column of data, which has samples of its own.
    pub is_sampled: bool,
}

/// Where a row gets the first value of a series.
pub(super) enum FirstValue<'a> {
    Data(&'a Arc<Data>, Option<usize>),
    Formula(&'a Expr),
}

impl Data {
    /// The trial of a row whose `trial` has this value. A lone trial serves every row.
    pub fn trial(&self, id: f64) -> Option<&Arc<Trial>> {
        match &self.set.trials[..] {
            [only] => Some(only),
            trials => self.index.get(&key(id)).map(|&index| &trials[index]),
        }
    }

    /// The first value of a column in a trial, or with `None` the trial's duration.
    pub(super) fn first(trial: Option<&Arc<Trial>>, column: Option<usize>) -> f64 {
        let first = |trial: &Arc<Trial>| column.map_or(trial.duration(), |own| trial.first(own));
        trial.map_or(EMPTY, first)
    }
}

/// Adding zero takes the sign off a negative zero.
fn key(id: f64) -> u64 {
    if id.is_nan() { id.to_bits() } else { (id + 0.0).to_bits() }
}

impl References {
    pub(super) fn read<'a>(
        fences: impl Iterator<Item = &'a Fence>,
        origin: &Origin,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let mut all = Self::default();
        for fence in fences.filter(|fence| matches!(fence.kind, Kind::Data | Kind::Ode)) {
            let name = all.free_name(fence)?;
            let source = if fence.kind == Kind::Data {
                let set = Dataset::read(&fence.table, origin, warnings)?;
                let index = set.trials.iter().map(|trial| key(trial.id)).zip(0..).collect();
                Source::Data(Arc::new(Data { set, index }))
            } else {
                Source::Ode(Ode::read(&fence.table)?)
            };
            all.0.push(Reference { name, source });
        }
        Ok(all)
    }

    fn free_name(&self, fence: &Fence) -> Result<Word> {
        let span = &fence.table.span;
        let Some(name) = fence.name.clone() else {
            let hint = format!("write `{} NAME`; formulas then read `NAME.x`", fence.info.trim());
            return span.refuse("this cell has no name", hint);
        };
        if !formula::is_name(&name) || ["cost", PREFIX].contains(&&*name) {
            let hint = "use letters, digits and `_`; `cost` and `solver` are reserved";
            return span.refuse(format!("a formula cannot read a cell named `{name}`"), hint);
        }
        if let Some(earlier) = self.names().find(|earlier| earlier.text == name) {
            let message =
                format!("the cell of line {} is named `{name}` already", earlier.span.line());
            return span.refuse(message, "give each its own name");
        }
        Ok(Word { text: name, span: span.clone() })
    }

    pub fn names(&self) -> impl Iterator<Item = &Word> {
        self.0.iter().map(|reference| &reference.name)
    }

    /// The data of the cell with this index, unless that is an `ode` cell.
    pub fn data(&self, reference: usize) -> Option<&Arc<Data>> {
        match &self.0[reference].source {
            Source::Data(data) => Some(data),
            Source::Ode(_) => None,
        }
    }

    /// Each `data` cell's name and data.
    pub fn all_data(&self) -> impl Iterator<Item = (&str, &Arc<Data>)> {
        let named = self.names().enumerate();
        named.filter_map(|(reference, name)| Some((&*name.text, self.data(reference)?)))
    }

    /// The index of the cell whose name stands before the dot.
    pub(super) fn owner(&self, name: &str) -> Option<usize> {
        let (owner, _) = name.split_once('.')?;
        self.names().position(|own| own.text == owner)
    }

    /// The series of this name, if there is one.
    pub fn series(&self, name: &str) -> Option<Series> {
        let (reference, (_, field)) = (self.owner(name)?, name.split_once('.')?);
        let column = self.0[reference].columns().iter().position(|own| *own == field);
        let is_sampled = column.is_some() && self.data(reference).is_some();
        (column.is_some() || field == DURATION).then_some(Series { reference, column, is_sampled })
    }

    /// The series that a formula reads, as often as it does.
    pub fn read_by<'a>(&'a self, formula: &'a Formula) -> impl Iterator<Item = Series> + 'a {
        formula.names().filter_map(|name| self.series(name))
    }

    /// Whether a formula reads a column of data.
    pub fn is_sampled(&self, formula: &Formula) -> bool {
        self.read_by(formula).any(|series| series.is_sampled)
    }

    /// Whether a series has one value in each row, so that a table can show it.
    pub(super) fn is_constant(&self, series: Series) -> bool {
        let Some(data) = self.data(series.reference) else { return false };
        series.column.is_none_or(|column| {
            data.set.trials.iter().all(|trial| {
                let first = trial.first(column).to_bits();
                trial.columns[column].iter().all(|&own| own.to_bits() == first || is_empty(own))
            })
        })
    }

    /// `None` for the time at which an ODE stops, which is not known before it is solved.
    pub(super) fn first_value(&self, series: Series) -> Option<FirstValue<'_>> {
        match &self.0[series.reference].source {
            Source::Data(data) => Some(FirstValue::Data(data, series.column)),
            Source::Ode(ode) => Some(FirstValue::Formula(&ode.start[series.column?])),
        }
    }

    /// Empty for the state of an ODE.
    pub(crate) fn unit(&self, series: Series) -> &'static str {
        match (self.data(series.reference), series.column) {
            (_, None) => "s",
            (Some(data), Some(column)) => data.set.columns[column].unit,
            (None, _) => "",
        }
    }

    /// The error for a name that begins with a cell's, and that a formula cannot read here.
    pub(super) fn unreadable(&self, name: &str, span: &Span) -> Option<Diagnostic> {
        let index = self.owner(name)?;
        let (reference, (owner, field)) = (&self.0[index], name.split_once('.')?);
        Some(match (self.series(name), &reference.source) {
            (None, source) => {
                let kind = if matches!(source, Source::Data(_)) { "column" } else { "state" };
                let known = [reference.columns(), vec![DURATION]].concat();
                let place = span.part_of(name, owner.len() + 1..name.len());
                place.unknown(&format!("{kind} of `{owner}`"), field, known)
            }
            (Some(_), Source::Data(data)) => span
                .error(format!(
                    "`{owner}` has {} trials, and nothing picks one",
                    data.set.trials.len()
                ))
                .hint(format!("give the run `cases = \"{owner}\"`, or a parameter `{TRIAL}`")),
            (Some(_), Source::Ode(_)) => span
                .error(format!("`{name}` is not known before `{owner}` is solved"))
                .hint("read it in a measure or a plot over time"),
        })
    }

    /// Refuses a name in an `ode` cell that nothing in the study declares.
    pub(super) fn check_names(
        &self,
        is_declared: impl Fn(&str) -> bool,
        known: &[&str],
    ) -> Result<()> {
        self.0.iter().try_for_each(|reference| match &reference.source {
            Source::Ode(ode) => ode.check_names(self, &is_declared, known),
            Source::Data(_) => Ok(()),
        })
    }
}

impl Reference {
    fn columns(&self) -> Vec<&str> {
        match &self.source {
            Source::Data(data) => data.set.columns.iter().map(|column| &*column.name).collect(),
            Source::Ode(ode) => ode.states.iter().map(|state| &**state).collect(),
        }
    }
}
