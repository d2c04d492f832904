//! What a plot shows: `from_table` and `from_traces` turn a cell into a [`Figure`].

mod analytic;
mod from_samples;
mod from_table;
mod from_traces;
mod series;

pub(crate) use from_traces::of_metric;
pub(crate) use series::SeriesSet;

use super::figure::{self, Figure, Quantity};
use super::style;
use crate::formula::Formula;
use crate::notebook::{Plot, Study};
use crate::report::rows;
use crate::results::{Column, Outcome, Table};

/// A `plot` cell, and all that its figure is made from.
struct PlotInput<'a> {
    study: &'a Study,
    outcome: &'a Outcome,
    plot: &'a Plot,
    table: &'a Table,
}

impl<'a> PlotInput<'a> {
    /// The plot's `by`, and the engine unless it is on an axis: engines are never pooled.
    fn series_columns(&self) -> Vec<&'a Column> {
        let plot = self.plot;
        let on_axis = plot.y.iter().chain([&plot.x]).any(|axis| axis.as_name() == Some("engine"));
        let names = plot.by.iter().map(String::as_str).filter(|&name| name != "engine");
        names
            .chain((!on_axis).then_some("engine"))
            .filter_map(|name| self.table.column(name))
            .collect()
    }

    /// A histogram has no `y`, and one series.
    fn y_names(&self) -> Vec<&'a str> {
        let names = self.plot.y.iter().map(|y| y.text());
        names.chain(self.plot.y.is_empty().then_some("")).collect()
    }

    fn x_quantity(&self) -> Quantity {
        self.as_asked(0, quantity_of(self.table, &[&self.plot.x], self.plot.log_x))
    }

    fn y_quantity(&self) -> Quantity {
        let ys: Vec<&Formula> = self.plot.y.iter().map(|y| &**y).collect();
        self.as_asked(1, quantity_of(self.table, &ys, self.plot.log_y))
    }

    /// With the title and the unit that the cell gives the axis, if it does.
    fn as_asked(&self, axis: usize, quantity: Quantity) -> Quantity {
        let unit = self.plot.units[axis].clone().unwrap_or(quantity.unit);
        let (title, unit) = match &self.plot.labels[axis] {
            None => (quantity.title, unit),
            Some(label) if unit == "deg" => (label.trim_end_matches(" (degrees)").into(), unit),
            // It names its own unit, which a prefix of ours would make wrong.
            Some(label) if label.ends_with(&format!("({unit})")) => (label.clone(), String::new()),
            Some(label) => (label.clone(), unit),
        };
        Quantity { title, unit, ..quantity }
    }
}

/// An axis for some formulas. It has a unit if they all have the same.
fn quantity_of(table: &Table, formulas: &[&Formula], log: bool) -> Quantity {
    let mut units: Vec<String> =
        formulas.iter().map(|formula| rows::unit(table, formula).into()).collect();
    units.dedup();
    let unit = if units.len() == 1 { units.remove(0) } else { String::new() };
    let titles = formulas.iter().map(|formula| {
        let (text, in_degrees) = (formula.text(), unit == "deg");
        let bare = text.strip_suffix("deg").and_then(|rest| rest.trim_end().strip_suffix('/'));
        bare.filter(|_| in_degrees).unwrap_or(text).trim()
    });
    Quantity { title: titles.collect::<Vec<_>>().join(", "), unit, log, categories: Vec::new() }
}

/// The figure of the study's plot with this index.
pub(crate) fn of_cell(study: &Study, outcome: &Outcome, index: usize) -> Figure {
    let plot = &study.plots[index];
    let input = PlotInput { study, outcome, plot, table: &outcome.runs[plot.run].table };
    match outcome.traces.get(&index) {
        Some(traces) => from_traces::figure(&input, traces),
        None if plot.over_time => Figure::default(),
        None => from_table::figure(&input),
    }
}
