//! What a plot shows: `from_table`, `from_traces` and `from_replay` turn a cell into a [`Figure`].

mod analytic;
mod axes;
mod from_replay;
mod from_samples;
mod from_table;
mod from_traces;
mod looks;
mod pareto;
mod series;

use series::{SeriesSet, Split};

use super::catalogue::{Listing, Source, catalogue};
use super::figure::{self, Figure};
use super::palette::{self, Palette};
use super::style;
use crate::notebook::{Facet, Plot, PlotKind, Study};
use crate::report::stand_ins;
use crate::results::{Column, Outcome, Table};

/// The plots and replays of one page. They are split into series together, so that a value has one
/// colour in all of them.
pub(crate) struct Plots<'a> {
    study: &'a Study,
    outcome: &'a Outcome,
    listings: Vec<Listing>,
    /// By the cell's index in the study.
    plots: Vec<SeriesSet>,
    replays: Vec<SeriesSet>,
    palette: Palette,
}

impl<'a> Plots<'a> {
    pub fn new(study: &'a Study, outcome: &'a Outcome) -> Self {
        let of_plot = |index| PlotInput::new(study, outcome, index).series();
        let plots: Vec<SeriesSet> = (0..study.plots.len()).map(of_plot).collect();
        let hues = plots.iter().filter_map(|set| Some(set.hues.first()?.facet.clone()));
        let hues: Vec<Facet> = [engine()].into_iter().chain(hues).collect();
        let of_replay = |index| from_replay::series(study, outcome, index, &hues);
        let replays: Vec<SeriesSet> = (0..study.replays.len()).map(of_replay).collect();
        let all = || plots.iter().chain(&replays);
        let legends: Vec<_> =
            all().flat_map(|set| [set.hues.clone(), set.variants.clone()]).collect();
        let given = all().flat_map(|set| &set.given);
        let palette = Palette::new(&legends, given.map(|own| (own.0.clone(), style::rgb(own.1))));
        Self { study, outcome, listings: catalogue(study), plots, replays, palette }
    }

    pub fn listing(&self, source: Source) -> &Listing {
        self.listings.iter().find(|own| own.source == source).expect("every cell is listed")
    }

    /// What the rows have in place of what the cell's `where` asks for, if `-P` left it none.
    pub fn stand_ins(&self, source: Source) -> Option<String> {
        let (run, filter) = match source {
            Source::Plot(index) => (self.study.plots[index].run, &self.study.plots[index].filter),
            Source::Replay(index) => {
                (self.study.replays[index].run, &self.study.replays[index].filter)
            }
        };
        let table = &self.outcome.runs[run].table;
        stand_ins::values(table, &table.select(filter.as_deref()))
    }

    /// For a replay, it has a series for each recording in turn, with points if there is a metric.
    pub fn figure(&self, source: Source) -> Figure {
        let Self { study, outcome, palette, .. } = self;
        let index = match source {
            Source::Plot(index) => index,
            Source::Replay(index) => {
                return from_replay::figure(study, outcome, index, &self.replays[index], palette);
            }
        };
        let (input, set) = (PlotInput::new(study, outcome, index), &self.plots[index]);
        let mut figure = match outcome.traces.get(&index) {
            Some(traces) => from_traces::figure(&input, traces, set, palette),
            None if input.plot.over_time => Figure::default(),
            None => from_table::figure(&input, set, palette),
        };
        figure.convert_units();
        figure.retain_series(|series| series.points().next().is_some());
        figure
    }
}

fn engine() -> Facet {
    Facet::Column("engine".into())
}

/// A `plot` cell, and all that its figure is made from.
struct PlotInput<'a> {
    study: &'a Study,
    outcome: &'a Outcome,
    index: usize,
    plot: &'a Plot,
    table: &'a Table,
}

impl<'a> PlotInput<'a> {
    fn new(study: &'a Study, outcome: &'a Outcome, index: usize) -> Self {
        let plot = &study.plots[index];
        Self { study, outcome, index, plot, table: &outcome.runs[plot.run].table }
    }

    fn series(&self) -> SeriesSet {
        let Self { plot, table, .. } = *self;
        let rows = match self.outcome.traces.get(&self.index) {
            Some(traces) => from_traces::shown_rows(traces),
            None if plot.over_time => Vec::new(),
            None => from_table::shown_rows(self).0,
        };
        let named = plot.by.iter().filter(|&name| name != "engine");
        let mut columns: Vec<&Column> = named.filter_map(|name| table.column(name)).collect();
        let lone = columns.first().copied();
        // Engines are never pooled, but a front is over all the settings of a family.
        let families = (plot.kind == PlotKind::Pareto).then(|| table.families());
        let on_axis = plot.y.iter().chain([&plot.x]).any(|axis| axis.as_name() == Some("engine"));
        columns.extend((!on_axis).then(|| families.as_ref().unwrap_or(table.engines())));
        if plot.over_time && plot.by.is_empty() {
            columns.extend(table.axis_columns().filter(|axis| axis.name() != "world"));
        }
        let ys = plot.y.iter().map(|y| y.text()).enumerate();
        let ys = ys.filter(|own| !plot.is_beside(own.0, &table.grid));
        // A histogram has no `y`, and one series, whose index is none of its `expect`s'.
        let ys = ys.chain(plot.y.is_empty().then_some((plot.expect.len(), ""))).collect();
        // Where the study colours series by a facet, the others must be told by their markers.
        let facets = columns.iter().map(|own| Facet::Column(own.name().into())).chain([Facet::Y]);
        let is_coloured = |facet: &Facet| {
            let rules = plot.series.iter().filter(|rule| rule.look.colour.is_some());
            let is_simulated =
                |&curve: &usize| curve < plot.y.len() && !plot.is_beside(curve, &table.grid);
            rules.filter(|rule| rule.curves.iter().all(is_simulated)).any(|rule| rule.reads(facet))
        };
        let mut hue: Vec<Facet> = facets.filter(is_coloured).collect();
        hue.sort_by_key(|facet| *facet != engine());
        hue.splice(..0, plot.colour_by.clone());
        let mut set = SeriesSet::new(table, &rows, &Split { columns, lone, ys, hue });
        plot.series.iter().for_each(|rule| set.apply(rule, table));
        set
    }
}
