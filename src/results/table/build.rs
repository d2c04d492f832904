//! From the runner's plain vectors to a finished [`Table`] with typed columns.

use std::collections::BTreeMap;
use std::sync::Arc;

use polars::prelude::*;

use super::column::nan_as_null;
use super::{Column, EngineSweep, Noise, Role, Status, Table};
use crate::formula::{self, EMPTY, Formula};
use crate::notebook::Grid;

/// What a column's values stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Number,
    /// A count.
    Whole,
    /// 0 or 1.
    Flag,
    Text,
}

/// A column's values, as formulas hold them. Most parameters are constant, and cost no memory in a
/// large sweep.
#[derive(Clone, Debug)]
pub(crate) enum Cells {
    Same(f64),
    Each(Vec<f64>),
}

impl Cells {
    pub fn get(&self, row: usize) -> f64 {
        match self {
            Self::Same(value) => *value,
            Self::Each(values) => values[row],
        }
    }

    /// Sets one of `rows` cells.
    pub fn set(&mut self, row: usize, value: f64, rows: usize) {
        match self {
            Self::Same(same) if same.to_bits() == value.to_bits() => {}
            Self::Same(same) => {
                *self = Self::Each(vec![*same; rows]);
                self.set(row, value, rows);
            }
            Self::Each(values) => values[row] = value,
        }
    }
}

/// A column before it has a type.
pub(crate) struct RawColumn {
    pub name: String,
    pub unit: String,
    pub role: Role,
    pub kind: Kind,
    pub cells: Cells,
}

impl RawColumn {
    pub fn empty(name: &str, unit: &str, role: Role, kind: Kind) -> Self {
        Self { name: name.into(), unit: unit.into(), role, kind, cells: Cells::Same(EMPTY) }
    }

    pub(super) fn typed(self, rows: usize) -> Column {
        let values = match self.cells {
            Cells::Same(value) => vec![value],
            Cells::Each(values) => one_if_constant(values, |value| value.to_bits()),
        };
        // A formula may yield text where the study declares nothing.
        let has_text = self.kind == Kind::Text || values.iter().copied().any(formula::is_text);
        let texts = if has_text { spelt(&values) } else { nothing() };
        let is_number = |&value: &f64| !formula::is_empty(value) && !formula::is_text(value);
        let numbers = match values.iter().filter(|value| is_number(value)).count() {
            0 => nothing(),
            all if all == values.len() => Float64Chunked::from_vec(PlSmallStr::EMPTY, values),
            _ => values.into_iter().map(|value| Some(value).filter(is_number)).collect(),
        };
        let cast = |to| nan_as_null(&numbers).cast(to).expect("floats cast to integers and flags");
        let cells = match self.kind {
            _ if has_text => texts.clone().into_series(),
            Kind::Whole => cast(&DataType::Int64),
            Kind::Flag => cast(&DataType::Boolean),
            Kind::Number | Kind::Text => numbers.clone().into_series(),
        };
        let data = broadcast(cells, &self.name, rows);
        let Self { name, unit, role, .. } = self;
        Column { name, unit, in_degrees: false, role, data, numbers, texts }
    }
}

impl Column {
    /// A column without a name, from a number for each row.
    pub(crate) fn of_numbers(numbers: Vec<f64>) -> Self {
        let (rows, unnamed) = (numbers.len(), RawColumn::empty("", "", Role::Row, Kind::Number));
        RawColumn { cells: Cells::Each(numbers), ..unnamed }.typed(rows)
    }
}

impl Table {
    /// The column `engine`, with each engine's family in its place.
    pub(crate) fn families(&self) -> Column {
        let of_part = |part: &EngineSweep| vec![formula::text(&part.family); part.rows.len()];
        let cells = Cells::Each(self.parts.iter().flat_map(of_part).collect());
        RawColumn { cells, ..RawColumn::empty("engine", "", Role::Row, Kind::Text) }
            .typed(self.rows())
    }
}

fn one_if_constant<T: Copy, K: PartialEq>(cells: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    match cells.split_first() {
        Some((first, rest)) if rest.iter().all(|cell| key(cell) == key(first)) => vec![*first],
        _ => cells,
    }
}

/// One empty cell, which stands for all rows.
fn nothing<T: PolarsDataType>() -> ChunkedArray<T>
where
    ChunkedArray<T>: ChunkFullNull,
{
    ChunkedArray::full_null(PlSmallStr::EMPTY, 1)
}

/// A column of so many rows, from as many cells or from one for all.
fn broadcast(cells: Series, name: &str, rows: usize) -> polars::prelude::Column {
    let column = cells.with_name(name.into()).into_column();
    if column.len() == 1 { column.new_from_index(0, rows) } else { column }
}

/// Each row's text, by its index in a list. Rows with the same text share its bytes.
fn gathered(texts: &[Option<impl AsRef<str>>], indices: Vec<IdxSize>) -> StringChunked {
    let indices = IdxCa::from_vec(PlSmallStr::EMPTY, one_if_constant(indices, |index| *index));
    let texts = StringChunked::from_slice_options(PlSmallStr::EMPTY, texts);
    texts.take(&indices).expect("every index has its text")
}

/// Formulas' values as strings.
fn spelt(values: &[f64]) -> StringChunked {
    let (mut texts, mut indices) = (Vec::new(), foldhash::HashMap::default());
    let index = |&value: &f64| {
        *indices.entry(value.to_bits()).or_insert_with(|| {
            let number = (!value.is_nan()).then(|| value.to_string().into());
            texts.push(formula::as_text(value).or(number));
            texts.len() as IdxSize - 1
        })
    };
    let indices = values.iter().map(index).collect();
    gathered(&texts, indices)
}

/// A run's results as the runner hands them over. Fields without a comment are those of [`Table`].
pub(crate) struct RawTable {
    pub grid: Arc<Grid>,
    pub parts: Vec<EngineSweep>,
    /// By row.
    pub statuses: Vec<Status>,
    /// By row: an index into `note_texts`, whose first is empty and stands for no note.
    pub notes: Vec<u32>,
    pub note_texts: Vec<Arc<str>>,
    /// `world`, then parameters, measures and bodies' constants.
    pub columns: Vec<RawColumn>,
    pub axes: Vec<String>,
    pub noise: BTreeMap<String, Vec<(usize, Noise)>>,
    pub relative: Vec<String>,
    pub simulated: Vec<String>,
}

impl From<RawTable> for Table {
    fn from(raw: RawTable) -> Self {
        let RawTable {
            grid,
            parts,
            statuses,
            notes,
            note_texts,
            columns,
            axes,
            noise,
            relative,
            simulated,
        } = raw;
        let rows = statuses.len();
        let text = |name: &str, texts: Vec<Option<&str>>, indices| {
            let texts = gathered(&texts, indices);
            let data = broadcast(texts.clone().into_series(), name, rows);
            let (name, unit) = (name.into(), String::new());
            Column {
                name,
                unit,
                in_degrees: false,
                role: Role::Row,
                data,
                numbers: nothing(),
                texts,
            }
        };
        let mut columns: Vec<Column> = columns.into_iter().map(|raw| raw.typed(rows)).collect();
        for column in &mut columns {
            let shown = grid.degrees.shown(&Formula::name(&column.name), &column.unit);
            column.in_degrees = shown.converts();
        }

        let names = parts.iter().map(|part| Some(&*part.engine)).collect();
        let engines = (0..rows).map(|row| EngineSweep::find(&parts, row) as IdxSize).collect();
        columns.insert(Self::ENGINE, text("engine", names, engines));
        let words = Status::ALL.map(|status| Some(status.as_str())).into();
        let statuses = statuses.into_iter().map(|status| status as IdxSize).collect();
        columns.insert(Self::STATUS, text("status", words, statuses));
        let texts = note_texts.iter().map(|text| Some(&**text).filter(|text| !text.is_empty()));
        columns.insert(Self::NOTE, text("note", texts.collect(), notes));

        let shown = columns.iter().filter(|column| column.role != Role::Constant);
        let frame = DataFrame::new(rows, shown.map(|column| column.data.clone()).collect())
            .expect("a study that gives two columns one name does not load");
        Self { frame, grid, parts, columns, axes, noise, relative, simulated }
    }
}
