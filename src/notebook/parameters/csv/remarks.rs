//! The rows of a CSV file that are no cases: blanks, comments, headings of sections, and notes.
//!
//! A row with only a label could also be a case that keeps every declared value. It is a heading
//! if the file is laid out in sections, and a note if it reads like one.

use csv::StringRecord;

use super::cells::{self, Column};
use super::layout::Layout;
use crate::input::csv::is_blank_or_comment;
use crate::input::{Diagnostic, Result};

/// The most rows of one file that get a warning.
const MOST_WARNINGS: usize = 10;
/// A label of this many words is a sentence.
const SENTENCE: usize = 4;

pub(super) struct Remarks {
    /// How many fields at the start may hold the row's number.
    index: usize,
    /// The last field in which a heading may stand; `None` if the file has only one column.
    first_field: Option<usize>,
    has_sections: bool,
}

impl Remarks {
    pub fn find(
        layout: &Layout<'_>,
        columns: &[Column],
        index: usize,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let first_field = columns.get(1).map(|_| columns[0].field);
        let mut remarks = Self { index, first_field, has_sections: false };
        let (mut lone, mut all_cite) = (Vec::new(), true);
        for (number, record) in layout.records().filter(|record| !is_blank(record)).enumerate() {
            let cites = record.get(columns[0].field).is_some_and(cites);
            all_cite &= cites;
            if remarks.lone_label(&record).is_some() {
                lone.extend((lone.len() < MOST_WARNINGS).then_some((number, record)));
            } else if cites && !all_cite {
                let message = "this row reads like a note, but fills cells as a case does";
                let hint = "put `# ` before a note, or give the case another label";
                return layout.place(&record, columns[0].field).refuse(message, hint);
            }
        }
        // Two cases with nothing but a label would be the same case twice. With one column of
        // values, they may as well be rows whose value is missing.
        let mut headings = lone.iter().filter(|(_, record)| !remarks.is_note(record));
        remarks.has_sections = match (headings.next(), headings.next()) {
            (Some((first, _)), Some((second, _))) => {
                *second > first + 1 && (*first == 0 || columns.len() > 2)
            }
            _ => false,
        };
        for (_, record) in &lone {
            let place = layout.place(record, remarks.lone_label(record).unwrap_or(0));
            warnings.push(match remarks.leaves_out(record) {
                true => place
                    .warning("this row is left out, as a heading or a note")
                    .hint("a `#` before it says so; to make it a case, give it a value"),
                false => place
                    .warning("this row has only a label, and is read as a case")
                    .hint("if it is a heading or a note, put `#` before it; else give it a value"),
            });
        }
        Ok(remarks)
    }

    pub fn leaves_out(&self, record: &StringRecord) -> bool {
        is_blank(record)
            || self.is_note(record)
            || (self.has_sections && self.lone_label(record).is_some())
    }

    /// The field of a row's only cell, if that is a word at the row's start.
    fn lone_label(&self, record: &StringRecord) -> Option<usize> {
        let counts = |&(field, cell): &(usize, &str)| {
            !cell.is_empty() && (field >= self.index || cells::number(cell).is_none())
        };
        let mut filled = record.iter().enumerate().filter(counts);
        let (field, cell) = filled.next().filter(|_| filled.next().is_none())?;
        // An unclosed quote makes one cell of many rows, which is an error to report.
        let is_word = cells::number(cell).is_none() && !cell.contains('\n');
        (field <= self.first_field? && is_word).then_some(field)
    }

    fn is_note(&self, record: &StringRecord) -> bool {
        self.lone_label(record).map(|field| &record[field]).is_some_and(|label| {
            cites(label) || label.ends_with(':') || label.split_whitespace().count() >= SENTENCE
        })
    }
}

fn cites(cell: &str) -> bool {
    let is_word = |word: &str| {
        ["source", "sources", "note", "notes"].iter().any(|own| word.eq_ignore_ascii_case(own))
    };
    cell.split_once(':').is_some_and(|(word, _)| is_word(word))
}

fn is_blank(record: &StringRecord) -> bool {
    is_blank_or_comment(&record[0], || record.iter().skip(1).all(str::is_empty))
}
