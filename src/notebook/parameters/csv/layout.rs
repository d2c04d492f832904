//! Which character separates a CSV file's cells, and which row is its header.

use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::formula;
use crate::input::csv::{DELIMITERS, SAMPLE, SAMPLE_BYTES, is_index};
use crate::input::{Diagnostic, Result, SourceText, Span};

pub(super) struct Layout<'a> {
    source: &'a Arc<SourceText>,
    pub delimiter: u8,
    pub header: StringRecord,
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    // Reading valid text from memory, with rows of any length, cannot fail.
    reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok).map(unquoted)
}

/// The reader keeps the quotes of a cell if a space stands before them: `"a", "b"`.
fn unquoted(record: StringRecord) -> StringRecord {
    fn inside(cell: &str) -> Option<&str> {
        cell.strip_prefix('"')?.strip_suffix('"')
    }
    if !record.iter().any(|cell| inside(cell).is_some()) {
        return record;
    }
    let mut bare: StringRecord = record.iter().map(|cell| inside(cell).unwrap_or(cell)).collect();
    bare.set_position(record.position().cloned());
    bare
}

fn start(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|cell| !cell.is_empty()).count()
}

fn is_header(record: &StringRecord) -> bool {
    let is_name = |cell: &str| cell.split('.').all(formula::is_name);
    record.iter().all(|cell| cell.is_empty() || is_index(cell) || is_name(cell))
}

/// numpy writes the header as a comment: the last of those above the first row of numbers.
fn uncomment_header(rows: &mut [StringRecord]) {
    let comments = rows.iter().take_while(|row| row[0].starts_with('#')).count();
    let Some(last) = comments.checked_sub(1) else { return };
    if rows.get(comments).is_some_and(|below| !is_header(below) && below.len() == rows[last].len())
    {
        let first = rows[last][0].trim_start_matches('#').trim_start();
        let mut bare: StringRecord = [first].into_iter().chain(rows[last].iter().skip(1)).collect();
        bare.set_position(rows[last].position().cloned());
        rows[last] = bare;
    }
}

/// The rows that fill as many cells as most rows do, or more. A title above them fills fewer.
fn full_rows(text: &str, delimiter: u8) -> Vec<StringRecord> {
    let text = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let rows =
        records(text, delimiter).filter(|row| filled(row) > 0 && !row[0].starts_with("sep="));
    let mut rows: Vec<StringRecord> = rows.take(SAMPLE).collect();
    uncomment_header(&mut rows);
    let counts: Vec<usize> = rows.iter().map(filled).collect();
    let frequency = |count: &usize| counts.iter().filter(|other| *other == count).count();
    let usual = counts.iter().max_by_key(|count| (frequency(count), **count)).copied().unwrap_or(0);
    let widest_header = rows.iter().filter(|row| is_header(row)).map(filled).max().unwrap_or(0);
    // Rows with more cells than the header are an error to report, not a reason to pass it over.
    let mut least = if widest_header > 1 { widest_header } else { usual };
    // One named column behind an index fills no more of its header than a title does.
    let has_index = |row: &StringRecord| is_header(row) && row.len() == 2 && row[0].is_empty();
    if let Some(header) = rows.iter().position(has_index).filter(|_| widest_header == 1) {
        rows.drain(..header);
        least = 1;
    }
    rows.retain(|row| filled(row) >= least);
    rows
}

impl<'a> Layout<'a> {
    pub fn detect(
        source: &'a Arc<SourceText>,
        named_at: &Span,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let candidates = DELIMITERS.iter().filter_map(|&delimiter| {
            let mut rows = full_rows(&source.text, delimiter);
            let named = rows.iter().position(is_header);
            rows.truncate(named.unwrap_or(0) + 1);
            let header = rows.pop()?;
            Some((named.is_some(), rows.pop(), Self { source, delimiter, header }))
        });
        let best = candidates.max_by_key(|(named, _, Self { header, .. })| {
            (*named, filled(header), header[0].is_empty())
        });
        let Some((_, passed_over, layout)) = best else {
            let hint = "it needs a header that names parameters, and a row for each case";
            return named_at.refuse(format!("{} is empty", source.path), hint);
        };
        warnings.extend(passed_over.filter(|row| filled(row) > 1).map(|row| {
            let hint =
                format!("line {} is taken for the header", layout.place(&layout.header, 0).line());
            layout.place(&row, 0).warning("this row is left out").hint(hint)
        }));
        Ok(layout)
    }

    /// The rows below the header.
    pub fn records(&self) -> impl Iterator<Item = StringRecord> {
        let header = start(&self.header);
        records(&self.source.text, self.delimiter).skip_while(move |record| start(record) <= header)
    }

    /// Where a cell stands in the file.
    pub fn place(&self, record: &StringRecord, field: usize) -> Span {
        let mut from = start(record);
        let mut range = from..from;
        for cell in record.iter().take(field + 1) {
            // A quote is doubled in the file, so look for what stands before it.
            let cell = cell.split('"').next().unwrap_or(cell);
            let found = self.source.text.get(from..).and_then(|rest| rest.find(cell));
            from += found.unwrap_or(0);
            range = from..from + cell.len();
            from = range.end;
        }
        self.source.span(range)
    }
}
