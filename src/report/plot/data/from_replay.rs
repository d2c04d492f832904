//! A replay's variants as series, and the figure of its metric.

use super::figure::{Figure, Marks, Quantity, Series};
use super::from_traces::points;
use super::palette::Palette;
use super::series::{SeriesSet, Split};
use super::{axes, looks};
use crate::notebook::{Facet, Study};
use crate::results::{Column, Outcome, Recording, group_by};

fn recordings(outcome: &Outcome, index: usize) -> &[Recording] {
    outcome.replays.get(&index).map_or(&[], |replay| &replay.rows)
}

/// A series for each variant. `hues` are the facets that colour tells in the page's plots.
pub(super) fn series(study: &Study, outcome: &Outcome, index: usize, hues: &[Facet]) -> SeriesSet {
    let cell = &study.replays[index];
    let table = &outcome.runs[cell.run].table;
    let rows: Vec<usize> = recordings(outcome, index).iter().map(|own| own.row).collect();
    let named = cell.by.iter().filter(|&name| name != "engine");
    let mut columns: Vec<&Column> = named.filter_map(|name| table.column(name)).collect();
    let lone = columns.first().copied();
    columns.push(table.engines());
    if group_by(&rows, columns.iter().copied()).len() < rows.len() {
        columns.extend(table.axis_columns());
    }
    SeriesSet::new(table, &rows, &Split { columns, lone, ys: vec![(0, "")], hue: hues.into() })
}

pub(super) fn figure(
    study: &Study,
    outcome: &Outcome,
    index: usize,
    set: &SeriesSet,
    palette: &Palette,
) -> Figure {
    let cell = &study.replays[index];
    let (series, legend) = looks::dress(set, palette, |_, _| {});
    let of = |recording: &Recording| {
        let place = set.all.iter().position(|own| own.rows.contains(&recording.row));
        let strokes = vec![points(&recording.times, &recording.metric)];
        Series { strokes, ..series[place.expect("a replay has few variants")].clone() }
    };
    let metric = Vec::from_iter(cell.metric.as_deref());
    let mut figure = Figure {
        marks: Marks::Trace,
        x: Quantity { title: "t".into(), unit: "s".into(), ..Quantity::default() },
        y: axes::inferred(&outcome.runs[cell.run].table, &metric),
        series: recordings(outcome, index).iter().map(of).collect(),
        legend,
        compact: true,
        notes: set.notes.clone(),
        ..Figure::default()
    };
    figure.convert_units();
    figure
}
