//! The rows below the header: which of them are samples, and their cells by column.

use std::io::Cursor;
use std::sync::Arc;

use polars::prelude::{CsvReadOptions, DataType, Field, PolarsResult, Schema, SerReader};

use super::layout::Layout;
use super::row::{Row, Separator, inside_quotes};
use crate::data::sheet::Strings;
use crate::data::{MOST_WARNINGS, clock, values};
use crate::input::csv::is_total;
use crate::input::{Diagnostic, Result, SourceText};

/// Polars passes over empty rows and takes a quote anywhere for the start of a quoted cell. So it
/// is given the samples alone, in the strict form of CSV.
pub(super) struct Body {
    /// Where each sample starts in the file.
    pub starts: Vec<usize>,
    strict: String,
    columns: usize,
}

/// Which of a row's cells are read.
pub(super) struct Shape<'a> {
    /// The fields that have a name, in order.
    pub fields: &'a [usize],
    /// Without a column of times, leaving out an empty row would move all later samples.
    pub keeps_empty_rows: bool,
}

impl Body {
    pub fn read(
        source: &Arc<SourceText>,
        layout: &Layout<'_>,
        shape: &Shape<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let mut body = Self { starts: vec![], strict: String::new(), columns: shape.fields.len() };
        let (mut row, mut empty_rows) = (Row { end: layout.body, ..Row::default() }, Vec::new());
        let place = |start, field| layout.separator.place(source, start, field);
        let enough_warnings = warnings.len() + MOST_WARNINGS;
        while layout.separator.advance(&source.text, &mut row) {
            let has_room = warnings.len() < enough_warnings;
            if row.is_empty() {
                let is_full = row.cells.len() > shape.fields[shape.fields.len() - 1];
                let is_spacing = body.starts.is_empty() && row.cells == [""];
                empty_rows.extend(
                    (shape.keeps_empty_rows && is_full && !is_spacing).then_some(row.start),
                );
            } else if row.is_comment() || repeats_header(&row, layout) {
                // Neither holds a sample.
            } else if is_note(&row, shape) {
                let warning = || {
                    place(row.start, 0).warning(format!(
                        "the row `{}` is left out, as it is no sample",
                        row.cell(row.filled().next().unwrap_or(0))
                    ))
                };
                warnings.extend(has_room.then(|| warning().hint("a `# ` before it says so")));
            } else {
                check(&row, layout, shape)
                    .map_err(|(field, error)| error.at(&place(row.start, field)))?;
                warnings.extend(empty_rows.first().filter(|_| has_room).map(|&start| {
                    let warning = place(start, 0).warning("this empty row is read as a sample");
                    warning.hint(
                        "with `rate`, each row takes up time; write NaN in it, or take it out",
                    )
                }));
                empty_rows
                    .drain(..)
                    .for_each(|start| body.push(&Row { start, ..Row::default() }, shape));
                body.push(&row, shape);
            }
        }
        Ok(body)
    }

    fn push(&mut self, row: &Row<'_>, shape: &Shape<'_>) {
        self.starts.push(row.start);
        // An empty first cell keeps a row from being blank, or a file from starting as gzip does.
        for &field in shape.fields {
            let cell = row.cells.get(field).copied().unwrap_or_default();
            self.strict.push(',');
            if cell.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n')) {
                let text = inside_quotes(cell).unwrap_or(cell);
                self.strict.push('"');
                match text.contains('"') {
                    true => self.strict.push_str(&text.replace("\"\"", "\"").replace('"', "\"\"")),
                    false => self.strict.push_str(text),
                }
                self.strict.push('"');
            } else {
                self.strict.push_str(cell);
            }
        }
        self.strict.push('\n');
    }

    /// The cells of each named field. They stay text, since it takes a whole column to tell what a
    /// cell means, and a whole file to tell its decimal mark.
    pub fn columns(&self) -> PolarsResult<Vec<Strings>> {
        let field = |number: usize| Field::new(number.to_string().into(), DataType::String);
        let frame = CsvReadOptions::default()
            .with_has_header(false)
            .with_infer_schema_length(Some(0))
            .with_schema(Some(Arc::new((0..=self.columns).map(field).collect::<Schema>())))
            .with_projection(Some(Arc::new((1..=self.columns).collect())))
            .into_reader_with_file_handle(Cursor::new(self.strict.as_bytes()))
            .finish()?;
        let columns = frame.columns().iter();
        columns
            .map(|column| Ok(Strings(column.str()?.downcast_iter().cloned().collect())))
            .collect()
    }
}

/// Files that were joined end to end have their header more than once.
fn repeats_header(row: &Row<'_>, layout: &Layout<'_>) -> bool {
    let same =
        |above: &Row<'_>| (0..row.cells.len()).all(|field| row.cell(field) == above.cell(field));
    layout.header.iter().chain(&layout.units).any(same)
}

/// Whether a row is a heading or a footnote, which has only words at its start, or sums up others.
fn is_note(row: &Row<'_>, shape: &Shape<'_>) -> bool {
    let mut filled = row.filled();
    let Some(field) = filled.next() else { return false };
    let cell = row.cell(field);
    let is_word =
        || values::number(cell).is_none() && !values::is_gap(cell) && !clock::is_time(cell);
    let is_alone = shape.fields.len() > 1 && filled.next().is_none();
    field <= shape.fields[0]
        && (is_alone && is_word() && !cell.contains('\n')
            || field == 0 && is_total(cell) && shape.fields.len() > 1)
}

/// Refuses a row whose cells do not match the header's, and says which is at fault.
fn check(row: &Row<'_>, layout: &Layout<'_>, shape: &Shape<'_>) -> Result<(), (usize, Diagnostic)> {
    let refuse = |field, message: &str, hint| Err((field, Diagnostic::error(message).hint(hint)));
    let separator = match layout.separator {
        Separator::Byte(byte) => char::from(byte),
        Separator::Spaces => '\n',
    };
    let is_open = |cell: &&str| {
        let holds_rows =
            || cell.split_once('\n').is_some_and(|(_, below)| below.contains(separator));
        cell.starts_with('"') && (cell.matches('"').count() == 1 || holds_rows())
    };
    if let Some(field) = row.cells.iter().position(is_open) {
        return refuse(field, "this cell takes in the rows below it", "close its quote");
    }
    let (index, width) = (shape.fields[0], shape.fields[shape.fields.len() - 1] + 1);
    if row.cells.len() < width {
        let message = format!("this row has only {} of {width} cells", row.cells.len());
        return refuse(0, &message, "give every cell, with NaN for a gap, or take the row out");
    }
    if row.cells.len() == shape.fields.len() {
        return Ok(());
    }
    // pandas and R write the rows' numbers or names in front, under no name.
    let is_index = |field: usize| {
        let cell = row.cell(field);
        field < index
            && values::number(cell).is_none_or(|n| n.fract() == 0.0)
            && !clock::is_time(cell)
    };
    match row
        .filled()
        .find(|&field| shape.fields.binary_search(&field).is_err() && !is_index(field))
    {
        Some(field) => refuse(
            field,
            "this cell's column has no name",
            "name it in the header; a comma inside a cell, as in \"0,5\", needs quotes",
        ),
        None => Ok(()),
    }
}
