//! Where the rows and cells of a CSV file stand. Polars keeps no places, and messages need them.

use std::sync::Arc;

use crate::input::csv::is_blank_or_comment;
use crate::input::{SourceText, Span, limits};

/// The most cells of a row that are kept: enough to show that a file has too many columns.
const WIDEST: usize = 2 * limits::COLUMNS;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::data) enum Separator {
    Byte(u8),
    /// Any run of spaces and tabs, as numpy writes.
    Spaces,
}

#[derive(Clone, Default)]
pub(super) struct Row<'a> {
    /// Its first byte, and that of the next row.
    pub start: usize,
    pub end: usize,
    /// At least one. They have no spaces around them, but keep their quotes.
    pub cells: Vec<&'a str>,
}

/// A cell without its quotes.
fn bare(cell: &str) -> &str {
    inside_quotes(cell).map_or(cell, str::trim)
}

pub(super) fn inside_quotes(cell: &str) -> Option<&str> {
    cell.strip_prefix('"')?.strip_suffix('"')
}

/// The length of the quoted stretch at the start of a text, or 0 if it has none or never ends.
fn quoted_len(text: &str) -> usize {
    let mut len = 0;
    // A doubled quote closes one stretch and opens the next.
    while let Some(close) = text[len..].strip_prefix('"').and_then(|inside| inside.find('"')) {
        len += close + 2;
    }
    len
}

impl<'a> Row<'a> {
    /// A cell without its quotes; empty beyond the row's end.
    pub fn cell(&self, field: usize) -> &'a str {
        self.cells.get(field).map_or("", |cell| bare(cell))
    }

    /// The fields that are not empty.
    pub fn filled(&self) -> impl Iterator<Item = usize> {
        (0..self.cells.len()).filter(|&field| !self.cell(field).is_empty())
    }

    /// Where a cell stands in the text that the row was read from, or else the row's start.
    pub fn place(&self, source: &Arc<SourceText>, field: usize) -> Span {
        let cell = self.cell(field);
        let start = cell.as_ptr().addr().wrapping_sub(source.text.as_ptr().addr());
        let start = if (self.start..=self.end).contains(&start) { start } else { self.start };
        source.span(start..start + cell.len())
    }

    pub fn is_empty(&self) -> bool {
        self.filled().next().is_none()
    }

    /// MATLAB starts a comment with `%`. `#N/A` is a spreadsheet's gap.
    pub fn is_comment(&self) -> bool {
        let first = self.cell(0);
        let is_alone = || self.filled().all(|field| field == 0) && first != "#N/A";
        first.starts_with('%') && is_alone()
            || first.starts_with("//")
            || !first.is_empty() && is_blank_or_comment(first, is_alone)
    }
}

impl Separator {
    /// Reads the row that follows `row` into it, unless the text has ended.
    pub(super) fn advance<'a>(self, text: &'a str, row: &mut Row<'a>) -> bool {
        row.start = row.end;
        row.cells.clear();
        let Some(mut rest) = text.get(row.start..).filter(|rest| !rest.is_empty()) else {
            return false;
        };
        loop {
            let is_padding = |c: char| c == ' ' || c == '\t' && self != Self::Byte(b'\t');
            rest = rest.trim_start_matches(is_padding);
            // A quote in a comment opens nothing.
            let is_comment = row.cells.is_empty() && self.starts_comment(rest);
            let len = match is_comment {
                true => rest.find('\n').unwrap_or(rest.len()),
                false => self.cell_len(rest),
            };
            let cell = rest[..len].trim();
            let is_padded_end = self == Self::Spaces && len == 0 && !row.cells.is_empty();
            if row.cells.len() < WIDEST && !is_padded_end {
                row.cells.push(cell);
            }
            let ending = rest.as_bytes().get(len);
            rest = rest.get(len + 1..).unwrap_or_default();
            if matches!(ending, None | Some(b'\n')) {
                row.end = text.len() - rest.len();
                return true;
            }
        }
    }

    fn starts_comment(self, line: &str) -> bool {
        ["# ", "% ", "//"].iter().any(|mark| line.starts_with(mark))
            || self == Self::Spaces && line.starts_with(['#', '%']) && !line.starts_with("#N/A")
    }

    fn cell_len(self, text: &str) -> usize {
        let until = |from: usize, ends: [u8; 3]| {
            let rest = &text.as_bytes()[from..];
            from + rest.iter().position(|byte| ends.contains(byte)).unwrap_or(rest.len())
        };
        let quoted = quoted_len(text);
        if let Self::Byte(separator) = self {
            return until(quoted, [separator, separator, b'\n']);
        }
        // The unit of `x (mm)` belongs to the name before it.
        let word = until(quoted, *b" \t\n");
        let after = text[word..].trim_start_matches(' ');
        if !after.starts_with(['(', '[']) || text[..word].ends_with([')', ']']) {
            return word;
        }
        until(until(text.len() - after.len(), *b")]\n"), *b" \t\n")
    }

    /// The row that starts at this byte.
    pub(super) fn row(self, text: &str, start: usize) -> Row<'_> {
        let mut row = Row { end: start, ..Row::default() };
        if !self.advance(text, &mut row) {
            row.cells.push("");
        }
        row
    }

    /// Where a cell of the row at `start` stands.
    pub fn place(self, source: &Arc<SourceText>, start: usize, field: usize) -> Span {
        self.row(&source.text, start).place(source, field)
    }
}
