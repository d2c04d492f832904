//! Cases from a CSV file, as a spreadsheet or an editor saves it.

mod cells;
mod layout;
mod remarks;

use std::sync::Arc;

use csv::StringRecord;

use super::declare::{self, Cases, Declaration, Values};
use crate::input::csv::{Decimals, SAMPLE, is_index, is_total};
use crate::input::toml::Word;
use crate::input::{Diagnostic, Result, SourceText, Span, limits};
pub(super) use cells::AS_NUMBER;
use cells::{Column, Contents};
use layout::Layout;
use remarks::Remarks;

/// `named_at` is where the study names the file.
pub(super) fn read(
    source: &Arc<SourceText>,
    named_at: &Span,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Cases> {
    let layout = Layout::detect(source, named_at, warnings)?;
    let mut columns = read_header(&layout)?;
    let lines = source.text.bytes().filter(|&byte| byte == b'\n').count();
    if lines > limits::ROWS + SAMPLE {
        return Err(super::rows::too_many(named_at));
    }
    if lines.saturating_mul(columns.len()) > limits::DATA_CELLS {
        let most = crate::units::count(limits::DATA_CELLS);
        let message = format!("this file has more than {most} cells");
        return named_at.refuse(message, "split it into smaller files");
    }
    let index = read_index(&layout, &mut columns)?;
    let remarks = Remarks::find(&layout, &columns, index, warnings)?;
    let cases = || layout.records().filter(|record| !remarks.leaves_out(record));
    let width = columns.last().map_or(0, |last| last.field + 1);
    let (mut len, mut total, mut decimals) = (0, None, Decimals::default());
    for record in cases() {
        check_shape(&layout, &record, index, width)?;
        len += 1;
        total = record.iter().position(is_total).map(|field| layout.place(&record, field));
        for column in columns.iter_mut().filter(|column| column.name.text != "label") {
            let place = || layout.place(&record, column.field);
            column.contents.survey(&record[column.field], &mut decimals, place);
        }
    }
    if len == 0 {
        let header = &columns[0].name.span;
        return header.refuse("there are no cases below this header", "add a row for each");
    }
    warnings.extend(total.map(|total| {
        total.warning("this row is read as a case").hint("if it sums up the others, take it out")
    }));
    decimals.check(layout.delimiter == b';' && layout.header.len() > 1)?;
    let mut values = Vec::new();
    for Column { name, contents, .. } in &columns {
        values.push((Vec::with_capacity(len), contents.kind(&name.text)?));
        warnings.extend(contents.lint(&name.text));
    }
    for record in cases() {
        for (column, (values, kind)) in columns.iter().zip(&mut values) {
            values.push(cells::value(&record[column.field], *kind));
        }
    }
    let columns = columns.into_iter().zip(values).map(|(column, (values, kind))| {
        let Column { name, contents, .. } = column;
        // If the study takes a column of text for numbers, the fault lies in its first word.
        let span = contents.first_word.filter(|_| super::words_of(&name.text).is_none());
        let values = Values::Cells(values.into(), kind);
        Declaration { span: span.unwrap_or(name.span.clone()), name, values }
    });
    Ok(Cases { len, columns: columns.collect(), span: named_at.clone() })
}

fn read_header(layout: &Layout<'_>) -> Result<Vec<Column>> {
    let mut columns: Vec<Column> = Vec::new();
    let is_named = |(_, text): &(usize, &str)| !text.is_empty() && !is_index(text);
    for (field, text) in layout.header.iter().enumerate().filter(is_named) {
        let text = if text.eq_ignore_ascii_case("label") { "label" } else { text };
        let name = Word { text: text.into(), span: layout.place(&layout.header, field) };
        declare::check_parameter_name(&name).map_err(|error| match layout.header.len() {
            1 if text.contains(' ') => error.hint("put commas between the cells, not spaces"),
            _ => error,
        })?;
        if columns.len() == limits::COLUMNS {
            return Err(declare::too_many(&name.span));
        }
        if columns.iter().any(|earlier| earlier.name.text == text) {
            return name.span.refuse(format!("two columns are named `{text}`"), "rename one");
        }
        columns.push(Column { field, name, contents: Contents::default() });
    }
    if columns.is_empty() {
        let message = "this header names no parameter";
        return layout.place(&layout.header, 0).refuse(message, "name one in each column");
    }
    Ok(columns)
}

/// pandas and R write the rows' numbers or names in columns at the start, which have no header.
/// Returns how many those are. Names become the labels, if the file has none.
fn read_index(layout: &Layout<'_>, columns: &mut Vec<Column>) -> Result<usize> {
    let index = columns[0].field;
    let mut named = None;
    for record in layout.records().take(if index > 0 { usize::MAX } else { 0 }) {
        let is_case = record.iter().skip(index).any(|cell| !cell.is_empty());
        for (field, cell) in record.iter().take(index).enumerate().filter(|_| is_case) {
            match cells::number(cell) {
                Some(number) if number.fract() == 0.0 => {}
                None if cell.is_empty() => {}
                None if *named.get_or_insert(field) == field => {}
                _ => return Err(unnamed(layout.place(&record, field))),
            }
        }
    }
    if let Some(field) = named.filter(|_| columns.iter().all(|own| own.name.text != "label")) {
        let name = Word { text: "label".into(), span: layout.place(&layout.header, field) };
        columns.insert(0, Column { field, name, contents: Contents::default() });
    }
    Ok(index)
}

fn unnamed(cell: Span) -> Diagnostic {
    cell.error("this cell's column has no name")
        .hint("name it in the header; a comma inside a cell, as in \"0,5\", needs quotes")
}

/// Refuses a row whose cells do not match the header's. The first `index` need no name, and the
/// first `width` must be there.
fn check_shape(
    layout: &Layout<'_>,
    record: &StringRecord,
    index: usize,
    width: usize,
) -> Result<()> {
    let place = |field| layout.place(record, field);
    let holds_rows = |cell: &str| {
        cell.split_once('\n').is_some_and(|(_, below)| below.contains(char::from(layout.delimiter)))
    };
    if let Some(field) = record.iter().position(holds_rows) {
        let message = "this cell takes in the rows below it";
        return place(field).refuse(message, "close its quote");
    }
    if record.len() < width {
        let message = format!("this row has {} of the header's {width} cells", record.len());
        return place(0).refuse(message, "give every cell, or take the row out");
    }
    let is_stray = |&field: &usize| {
        !record[field].is_empty() && layout.header.get(field).is_none_or(str::is_empty)
    };
    if let Some(field) = (index..record.len()).find(is_stray) {
        return Err(unnamed(place(field)));
    }
    Ok(())
}
