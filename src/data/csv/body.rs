//! The rows below the header: which of them are samples, and their cells by column.

use std::io::Cursor;
use std::sync::Arc;

use polars::prelude::{CsvReadOptions, DataType, Field, PolarsResult, Schema, SerReader};

use super::layout::{Layout, is_word};
use super::row::{Row, Separator, inside_quotes};
use crate::data::sheet::Strings;
use crate::data::{MOST_WARNINGS, clock, values};
use crate::input::csv::is_total;
use crate::input::{Diagnostic, Result, SourceText, Span};

/// Polars fills up short rows without a word, and miscounts rows after a stray quote. So it is
/// given the samples alone, checked and in the strict form of CSV.
pub(super) struct Body {
    /// Where each sample starts in the file.
    pub starts: Vec<usize>,
    strict: String,
    columns: usize,
}

/// Which of a row's cells are read.
pub(super) struct Shape<'a> {
    /// The fields that have a name, in order. There is at least one.
    pub fields: &'a [usize],
    /// Without a column of times, leaving out an empty row would move all later samples.
    pub keeps_empty_rows: bool,
}

impl Shape<'_> {
    /// How many fields at a row's start have no name.
    fn index(&self) -> usize {
        self.fields[0]
    }

    fn width(&self) -> usize {
        self.fields[self.fields.len() - 1] + 1
    }
}

impl Body {
    pub fn read(
        source: &Arc<SourceText>,
        layout: &Layout<'_>,
        shape: &Shape<'_>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let mut body = Self { starts: vec![], strict: String::new(), columns: shape.fields.len() };
        let mut row = Row { end: layout.body, ..Row::default() };
        // Empty rows are samples only if another sample follows them.
        let mut empty_rows = Vec::new();
        let enough_warnings = warnings.len() + MOST_WARNINGS;
        let text = source.text.trim_end_matches('\n');
        while layout.separator.advance(text, &mut row) {
            let has_room = warnings.len() < enough_warnings;
            if row.is_empty() {
                let is_spacing = body.starts.is_empty() && row.cells == [""];
                if shape.keeps_empty_rows && row.cells.len() >= shape.width() && !is_spacing {
                    empty_rows.push(row.start);
                }
            } else if row.is_comment() || repeats_header(&row, layout) {
                continue;
            } else if let Some(field) = note_in(&row, shape) {
                warnings.extend(has_room.then(|| left_out(&row.place(source, field))));
            } else {
                check(source, &row, layout.separator, shape)?;
                let first_empty = empty_rows.first().filter(|_| has_room);
                warnings.extend(first_empty.map(|&start| kept(&source.span(start..start))));
                for start in empty_rows.drain(..) {
                    body.push(&Row { start, ..Row::default() }, shape);
                }
                body.push(&row, shape);
            }
        }
        Ok(body)
    }

    fn push(&mut self, row: &Row<'_>, shape: &Shape<'_>) {
        self.starts.push(row.start);
        // Each row gets an empty first cell, so that none is blank.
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

fn left_out(note: &Span) -> Diagnostic {
    let message = format!("the row `{}` is left out, as it is no sample", note.text());
    note.warning(message).hint("a `# ` before it says so")
}

fn kept(empty_row: &Span) -> Diagnostic {
    let hint = "with `rate`, each row takes up time; write NaN in it, or take it out";
    empty_row.warning("this empty row is read as a sample").hint(hint)
}

/// The first field of a heading or a footnote, which has nothing else, or of a row of totals.
fn note_in(row: &Row<'_>, shape: &Shape<'_>) -> Option<usize> {
    let mut filled = row.filled();
    let field = filled.next().filter(|&field| field <= shape.index() && shape.fields.len() > 1)?;
    let cell = row.cell(field);
    // An unclosed quote makes one cell of many rows, which is an error to report.
    let is_note = filled.next().is_none() && is_word(cell) && !cell.contains('\n');
    (is_note || is_total(cell)).then_some(field)
}

/// Refuses a row whose cells do not match the header's.
fn check(
    source: &Arc<SourceText>,
    row: &Row<'_>,
    separator: Separator,
    shape: &Shape<'_>,
) -> Result<()> {
    let place = |field| row.place(source, field);
    let holds_rows = |cell: &str| match (cell.split_once('\n'), separator) {
        (Some((_, below)), Separator::Byte(byte)) => below.contains(char::from(byte)),
        (lines, _) => lines.is_some(),
    };
    let is_open =
        |cell: &&str| cell.strip_prefix('"').is_some_and(|c| !c.contains('"') || holds_rows(c));
    if let Some(field) = row.cells.iter().position(is_open) {
        return place(field).refuse("this cell takes in the rows below it", "close its quote");
    }
    if row.cells.len() < shape.width() {
        let message = format!("this row has only {} of {} cells", row.cells.len(), shape.width());
        return place(0)
            .refuse(message, "give every cell, with NaN for a gap, or take the row out");
    }
    // pandas and R write the rows' numbers or names in front, under no name.
    let is_index =
        |cell| values::number(cell).is_none_or(|n| n.fract() == 0.0) && !clock::is_time(cell);
    let is_stray = |&field: &usize| match field < shape.index() {
        true => !is_index(row.cell(field)),
        false => shape.fields.binary_search(&field).is_err() && !row.cell(field).is_empty(),
    };
    (0..row.cells.len()).find(is_stray).map_or(Ok(()), |field| {
        let hint = "name it in the header; a comma inside a cell, as in \"0,5\", needs quotes";
        place(field).refuse("this cell's column has no name", hint)
    })
}
