//! A CSV file as loggers, trackers and spreadsheets write it.

mod body;
mod layout;
mod row;

use std::sync::Arc;

use super::budget::Budget;
use super::header::Header;
use super::keys::Keys;
use super::sheet::{Cells, Places, Sheet, SheetColumn};
use crate::input::csv::is_index;
use crate::input::{Diagnostic, Result, SourceText, unreadable};
use body::{Body, Shape};
use layout::Layout;
use row::Row;
pub(super) use row::Separator;

pub(super) fn read(
    source: &Arc<SourceText>,
    keys: &Keys,
    budget: &mut Budget,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Sheet> {
    let path = &source.path;
    let mut layout = Layout::detect(&source.text).ok_or_else(|| no_samples(source))?;
    allow_for_row_names(&mut layout);
    let (fields, headers): (Vec<_>, Vec<_>) =
        headers(source, &layout, warnings).into_iter().unzip();
    if fields.is_empty() {
        return Err(no_samples(source));
    }
    let keeps_empty_rows = keys.rate.is_some() && keys.trial.is_none();
    let lines = source.text[layout.body..].trim_end_matches('\n').lines();
    let most_rows = lines.filter(|line| keeps_empty_rows || !line.is_empty()).count();
    budget.take_samples(path, most_rows, fields.len())?;
    let body = Body::read(source, &layout, &Shape { fields: &fields, keeps_empty_rows }, warnings)?;
    if body.starts.is_empty() {
        return Err(no_samples(source));
    }
    let cells = body.columns().map_err(|error| unreadable(path, error))?;
    let columns = headers.into_iter().zip(fields).zip(cells).map(|((header, field), cells)| {
        SheetColumn { header, field, cells: Cells::Written(cells) }
    });
    let Body { starts, .. } = body;
    Ok(Sheet {
        path: path.clone(),
        sha256: source.sha256.clone(),
        columns: columns.collect(),
        rows: starts.len(),
        places: Places::Lines { source: source.clone(), separator: layout.separator, starts },
    })
}

fn no_samples(source: &Arc<SourceText>) -> Diagnostic {
    let hint = "it needs a header that names the columns, and a row of numbers for each sample";
    match source.text.trim().is_empty() {
        true => Diagnostic::error(format!("{} is empty", source.path)).hint(hint),
        false => source.span(0..0).error(format!("{} has no samples", source.path)).hint(hint),
    }
}

/// R's `write.table` puts a quoted name before each row, and no cell above those.
fn allow_for_row_names(layout: &mut Layout<'_>) {
    let Layout { header: Some(header), first, .. } = layout else { return };
    let is_wider = first.filled().last() == Some(header.cells.len());
    if is_wider && first.cells[0].starts_with('"') && !first.cells[0].contains(',') {
        header.cells.insert(0, "");
    }
}

/// The fields that have a name, each with its header.
fn headers(
    source: &Arc<SourceText>,
    layout: &Layout<'_>,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<(usize, Header)> {
    let Some(row) = &layout.header else {
        let start = layout.first.place(source, 0);
        let message = "this file has no header, so its columns are column1, column2 and so on";
        warnings.push(start.warning(message).hint("name them in a row above: time (s), x (mm)"));
        let header =
            |field| Header::without_unit(&format!("column{}", field + 1), start.clone().into());
        let width = layout.first.filled().last().map_or(0, |last| last + 1);
        return (0..width).map(|field| (field, header(field))).collect();
    };
    warnings.extend(layout.passed_over.as_ref().map(|above| {
        let hint = format!(
            "line {} is taken for the header; a `# ` before this row says so",
            row.place(source, 0).line()
        );
        above.place(source, 0).warning("this row is left out").hint(hint)
    }));
    let named = row.filled().filter(|&field| !is_index(row.cell(field)));
    named.map(|field| (field, header(source, row, layout.units.as_ref(), field))).collect()
}

fn header(
    source: &Arc<SourceText>,
    names: &Row<'_>,
    units: Option<&Row<'_>>,
    field: usize,
) -> Header {
    let written = names.cell(field);
    // As in `#time,x`.
    let uncommented =
        written.strip_prefix(['#', '%']).filter(|rest| field == 0 && !rest.is_empty());
    let written = uncommented.unwrap_or(written).replace("\"\"", "\"");
    let mut header = Header::read(&written, names.place(source, field).into());
    if let Some(units) = units {
        header.add_unit(layout::unit_in(units.cell(field)), &units.place(source, field).into());
    }
    header
}
