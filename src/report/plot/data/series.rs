//! Splits rows into series. Engines take the colours; without several, the first `by` column does.

use super::figure::{Key, Point, Series};
use super::style::Palette;
use crate::report::rows::{self, joined};
use crate::results::{Column, Table, group_by};

/// More series than this cannot be told apart.
const MOST_SERIES: usize = 48;

/// The rows of one series, and what sets its looks apart.
pub(crate) struct SeriesRows {
    pub rows: Vec<usize>,
    /// Which of the plot's `y` it shows.
    pub y: usize,
    label: String,
    hue: usize,
    variant: usize,
}

/// All the series of a figure.
pub(crate) struct SeriesSet {
    pub all: Vec<SeriesRows>,
    omitted: usize,
    /// The engine of all the rows, if no label names it.
    unnamed: Option<String>,
    palette: Palette,
}

/// The number of the group that holds a row.
fn number_in(groups: &[Vec<usize>], row: usize) -> usize {
    groups.iter().position(|group| group.contains(&row)).unwrap_or(0)
}

impl SeriesSet {
    /// One series for each of `ys` and each combination of the values of `columns` in `rows`.
    pub fn new(table: &Table, rows: &[usize], columns: &[&Column], ys: &[&str]) -> Self {
        let mut columns: Vec<&Column> =
            columns.iter().copied().filter(|column| column.varies(rows)).collect();
        columns.sort_by_key(|column| column.name() != "engine");
        let (hue_columns, variant_columns) = columns.split_at(columns.len().min(1));
        let by_engine = hue_columns.first().is_some_and(|column| column.name() == "engine");
        let y_is_hue = columns.is_empty() && ys.len() > 1;
        let alone = columns.is_empty() && !y_is_hue && !table.engines().varies(rows);
        let mut combinations = group_by(rows, columns.iter().copied());
        let total = combinations.len() * ys.len();
        combinations.truncate((MOST_SERIES / ys.len()).max(1));
        let firsts: Vec<usize> = combinations.iter().map(|rows| rows[0]).collect();
        let [same_hue, same_variant] = [hue_columns, variant_columns]
            .map(|columns| group_by(&firsts, columns.iter().copied()));
        let (mut hues, mut variants, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for rows in combinations {
            let row = rows[0];
            for (y, name) in ys.iter().enumerate() {
                let name = if ys.len() > 1 { name.to_string() } else { String::new() };
                let hue_label = match () {
                    () if alone => table.engine(row).to_string(),
                    () if y_is_hue => name.clone(),
                    () => rows::labels(hue_columns.iter().copied(), row),
                };
                let own = if y_is_hue { String::new() } else { name };
                let variant_label =
                    joined([own, rows::labels(variant_columns.iter().copied(), row)]);
                let label = joined([hue_label.clone(), variant_label.clone()]);
                let (hue, variant) = match y_is_hue {
                    true => (y, 0),
                    false => {
                        (number_in(&same_hue, row), number_in(&same_variant, row) * ys.len() + y)
                    }
                };
                // Each hue and variant comes up for the first time in the order of their numbers.
                hues.extend((hue == hues.len()).then_some(hue_label));
                variants.extend((variant == variants.len()).then_some(variant_label));
                all.push(SeriesRows { rows: rows.clone(), y, label, hue, variant });
            }
        }
        all.sort_by_key(|group| (group.hue, group.variant));
        let palette = Palette::new(hues, by_engine || alone, variants);
        let unnamed = sole_engine(table, rows).filter(|_| !alone);
        Self { omitted: total - all.len(), unnamed, all, palette }
    }

    /// A series for each of the rows, which are in ascending order: the variants of a replay.
    pub fn one_each(table: &Table, rows: &[usize], by: &[String]) -> Self {
        let engine = table.engines();
        let named =
            by.iter().filter(|name| *name != "engine").filter_map(|name| table.column(name));
        let mut columns: Vec<&Column> = named.collect();
        if group_by(rows, columns.iter().copied().chain([engine])).len() < rows.len() {
            columns = table.axis_columns().filter(|axis| axis.varies(rows)).collect();
        }
        if engine.varies(rows) || rows.len() == 1 {
            let mut groups = Self::new(table, rows, &[&[engine], &columns[..]].concat(), &[""]);
            groups.all.sort_by_key(|group| group.rows[0]);
            if groups.all.len() == rows.len() {
                return groups;
            }
        }
        let label = |row: usize| rows::labels(columns.iter().copied(), row);
        let group = |(hue, &row): (usize, &usize)| SeriesRows {
            rows: vec![row],
            y: 0,
            label: label(row),
            hue,
            variant: 0,
        };
        let palette = Palette::new(rows.iter().copied().map(label).collect(), false, Vec::new());
        let unnamed = sole_engine(table, rows);
        Self { all: rows.iter().enumerate().map(group).collect(), omitted: 0, unnamed, palette }
    }

    /// The label and the colour of one series.
    pub fn looks(&self, index: usize) -> (String, String) {
        let group = &self.all[index];
        (group.label.clone(), self.palette.style(group.hue, group.variant).hex())
    }

    pub fn series(&self, group: &SeriesRows, strokes: Vec<Vec<Point>>) -> Series {
        Series {
            label: group.label.clone(),
            style: self.palette.style(group.hue, group.variant),
            keys: self.palette.keys(group.hue, group.variant),
            strokes,
            residuals: Vec::new(),
            is_dots: false,
        }
    }

    pub fn legend(&self) -> Vec<Key> {
        self.palette.legend()
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let omitted = (self.omitted > 0).then(|| {
            format!("Not shown: {} more series. Narrow the plot with `where`.", self.omitted)
        });
        self.unnamed.iter().map(|engine| format!("Engine: {engine}.")).chain(omitted)
    }
}

fn sole_engine(table: &Table, rows: &[usize]) -> Option<String> {
    let first = rows.first().filter(|_| !table.engines().varies(rows))?;
    Some(table.engine(*first).into())
}
