//! Which character separates a file's cells, and which rows are its header and its units.
//!
//! A logger's preamble may look like anything, so the search starts from the samples: it finds the
//! columns that hold numbers, and then the nearest row above that has words in them.

use super::row::{Row, Separator};
use crate::data::header::{self, is_time_name};
use crate::data::unit::Unit;
use crate::data::{clock, values};
use crate::input::csv::{DELIMITERS, SAMPLE, SAMPLE_BYTES};

/// The rows that are looked at: a long preamble, and samples below it.
const ROWS: usize = 2 * SAMPLE;

pub(super) struct Layout<'a> {
    pub separator: Separator,
    pub header: Option<Row<'a>>,
    pub units: Option<Row<'a>>,
    /// A row above the header that could as well have been the header, or a sample.
    pub passed_over: Option<Row<'a>>,
    /// The first row of samples.
    pub first: Row<'a>,
    /// The byte from which on rows are samples.
    pub body: usize,
    /// The fields that hold numbers or times.
    numeric: Vec<usize>,
}

fn is_value(cell: &str) -> bool {
    values::number(cell).is_some() || clock::is_time(cell)
}

pub(super) fn is_word(cell: &str) -> bool {
    !values::is_gap(cell) && !is_value(cell)
}

/// A cell of a row of units, without its brackets.
pub(super) fn unit_in(cell: &str) -> &str {
    let inside = |open, close| cell.strip_prefix(open)?.strip_suffix(close);
    inside('(', ')').or_else(|| inside('[', ']')).unwrap_or(cell).trim()
}

/// Half of the cells suffice, so that an unknown unit among them gets its error.
fn holds_units(row: &Row<'_>) -> bool {
    let cells = || row.filled().map(|field| row.cell(field));
    let is_unit = |cell: &&str| unit_in(cell) != *cell || Unit::known(cell).is_some();
    2 * cells().filter(is_unit).count() >= cells().count()
        && !cells().any(|cell| cell != "T" && is_time_name(cell))
}

/// The fields in which values are no fewer than words.
fn numeric_fields(rows: &[Row<'_>]) -> Vec<usize> {
    let has_values = |row: &&Row<'_>| row.filled().any(|field| is_value(row.cell(field)));
    let rows: Vec<_> = rows.iter().filter(has_values).collect();
    // The earlier half may be a preamble, so it only counts where the later has nothing but gaps.
    let (earlier, later) = rows.split_at(rows.len() / 2);
    let vote = |rows: &[&Row<'_>], field: usize| {
        let cells = rows.iter().map(|row| row.cell(field)).filter(|cell| !values::is_gap(cell));
        cells.map(|cell| if is_value(cell) { 1 } else { -1 }).reduce(|sum: i32, vote| sum + vote)
    };
    let is_numeric = |&field: &usize| {
        vote(later, field).or_else(|| vote(earlier, field)).is_some_and(|lead| lead >= 0)
    };
    (0..later.iter().map(|row| row.cells.len()).max().unwrap_or(0)).filter(is_numeric).collect()
}

impl<'a> Layout<'a> {
    /// `None` if the file's start has no numbers.
    pub fn detect(text: &'a str) -> Option<Self> {
        let text = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        // All separators that do not occur give the same one column, so the last stands for them.
        let occurs = |byte: &&u8| text.as_bytes().contains(byte) || DELIMITERS.last() == Some(byte);
        let separators = DELIMITERS.iter().filter(occurs).map(|&byte| Separator::Byte(byte));
        let best = separators.filter_map(|by| Self::with(text, by)).max_by_key(Self::fit);
        // Spaces also stand inside names and labels, so they are the last resort.
        let splits =
            |layout: &Self| layout.header.as_ref().unwrap_or(&layout.first).cells.len() > 1;
        if best.as_ref().is_some_and(|best| splits(best) && best.fit().0 > 0) {
            return best;
        }
        Self::with(text, Separator::Spaces).into_iter().chain(best).max_by_key(Self::fit)
    }

    /// How many columns of numbers have a name, and how many there are.
    fn fit(&self) -> (usize, usize) {
        // Else `t,x` above `0,1` would pass for one column with decimal commas.
        let is_unsplit = |header: &&Row<'_>| match header.cells[..] {
            [cell] => !cell.starts_with('"') && cell.contains(','),
            _ => false,
        };
        let header = self.header.as_ref().filter(|header| !is_unsplit(header));
        let named = header.map_or(0, |header| self.count(header, is_word));
        (named, self.numeric.len())
    }

    /// How many of a row's cells in the columns of numbers pass a test.
    fn count(&self, row: &Row<'_>, test: fn(&str) -> bool) -> usize {
        self.numeric.iter().filter(|&&field| test(row.cell(field))).count()
    }

    fn with(text: &'a str, separator: Separator) -> Option<Self> {
        let (mut row, mut rows, mut comments) = (Row::default(), Vec::new(), Vec::new());
        while rows.len() < ROWS && separator.advance(text, &mut row) {
            if row.is_comment() {
                comments.push(row.start);
            } else if !row.is_empty() && !row.cell(0).starts_with("sep=") {
                rows.push(row.clone());
            }
        }
        let (numeric, first) = (numeric_fields(&rows), Row::default());
        let mut layout = Self {
            separator,
            header: None,
            units: None,
            passed_over: None,
            first,
            body: 0,
            numeric,
        };
        let first = layout.first_sample(&rows)?;
        layout.first = rows[first].clone();
        layout.find_header(&rows[..first]);
        if layout.header.is_none() {
            // numpy writes the header as a comment.
            comments.retain(|&start| start < layout.first.start);
            let last = &comments[comments.len().saturating_sub(SAMPLE)..];
            let mut comments: Vec<_> =
                last.iter().map(|&start| uncommented(text, separator, start)).collect();
            comments.retain(|comment| comment.cells.len() == layout.first.cells.len());
            layout.find_header(&comments);
        }
        if layout.header.is_none() {
            layout.pass_over_numbers(&rows, first);
        }
        // Without a header, a first sample with a slip in it must not pass for a title.
        let is_sample = |row: &&Row<'_>| {
            row.cells.len() == layout.first.cells.len() && layout.count(row, is_value) > 0
        };
        let top = rows[..=first].iter().rev().take_while(is_sample).last()?;
        layout.body = layout.units.as_ref().or(layout.header.as_ref()).map_or(top.start, |r| r.end);
        Some(layout)
    }

    /// Looks for the header below a preamble that has a row of numbers, such as a calibration.
    fn pass_over_numbers(&mut self, rows: &[Row<'a>], numbers: usize) {
        let is_header = |row: &Row<'_>| self.count(row, is_word) == self.numeric.len().max(2);
        let found = (numbers..rows.len()).find(|&row| is_header(&rows[row])).and_then(|header| {
            let first = header + self.first_sample(&rows[header..])?;
            (rows.len() - first > header - numbers).then_some((header, first))
        });
        if let Some((header, first)) = found {
            self.first = rows[first].clone();
            self.find_header(&rows[header..first]);
            self.passed_over = Some(rows[numbers].clone());
        }
    }

    fn first_sample(&self, rows: &[Row<'_>]) -> Option<usize> {
        let has_values = |row: &Row<'_>| self.count(row, is_value) > 0;
        let is_full = |row: &Row<'_>| {
            2 * self.count(row, is_value) > self.numeric.len() && self.count(row, is_word) == 0
        };
        rows.iter().position(is_full).or_else(|| rows.iter().rposition(has_values))
    }

    fn holds_names(&self, row: &Row<'_>) -> bool {
        let words = self.count(row, is_word);
        // An index has no name.
        let index = usize::from(row.cell(0).is_empty() && self.numeric.first() == Some(&0));
        // A logger may number its channels: `time,1,2,3`.
        let numbers_channels = is_time_name(header::split(row.cell(0)).0)
            && row.cells.len() > 1
            && row.cells.len() == self.first.cells.len()
            && (1..row.cells.len()).all(|field| row.cell(field).parse::<u8>().is_ok());
        numbers_channels
            || 2 * words + index > self.numeric.len() && words > self.count(row, is_value)
    }

    /// Looks for the header and the units among the rows above the samples.
    fn find_header(&mut self, rows: &[Row<'a>]) {
        let names = |row: &Row<'_>| self.holds_names(row);
        let covers = |above: &Row<'_>, below: &Row<'_>| {
            names(above) && below.filled().all(|field| !above.cell(field).is_empty())
        };
        let Some(mut header) = rows.iter().rposition(names) else { return };
        if header > 0 && holds_units(&rows[header]) && covers(&rows[header - 1], &rows[header]) {
            header -= 1;
        }
        let is_units = |row: &&Row<'_>| {
            let is_number = |cell: &str| cell != "1" && is_value(cell);
            self.count(row, is_word) > 0 && self.count(row, is_number) == 0 && holds_units(row)
        };
        let is_rival = |above: &&Row<'_>| {
            let below = &rows[header];
            above.end == below.start && below.cells.len() > 1 && covers(above, below)
        };
        (self.units, self.passed_over) = (
            rows.get(header + 1).filter(is_units).cloned(),
            rows[..header].last().filter(is_rival).cloned(),
        );
        self.header = Some(rows[header].clone());
    }
}

fn uncommented(text: &str, separator: Separator, start: usize) -> Row<'_> {
    let rest = text[start..].trim_start_matches([' ', '#', '%', '/']);
    let start = text.len() - rest.len();
    let end = start + rest.find('\n').map_or(rest.len(), |len| len + 1);
    separator.row(&text[..end], start)
}
