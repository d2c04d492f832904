//! One file as columns of cells, whatever its format, and the place of each cell.

use std::sync::Arc;

use polars_arrow::array::Utf8ViewArray;

use super::csv::Separator;
use super::header::Header;
use crate::input::{Diagnostic, SourceText, Span};

pub(super) struct Sheet {
    pub path: String,
    pub sha256: String,
    /// At least one.
    pub columns: Vec<SheetColumn>,
    /// At least one.
    pub rows: usize,
    pub places: Places,
}

pub(super) struct SheetColumn {
    pub header: Header,
    /// Its position in a row of the file.
    pub field: usize,
    pub cells: Cells,
}

pub(super) enum Cells {
    /// Of a CSV file, where text may spell a number.
    Written(Strings),
    Text(Strings),
    Real(Vec<Option<f64>>),
    /// Apart from reals, since nanoseconds since 1970 have more digits than those hold.
    Whole(Vec<Option<i64>>),
}

/// A column of strings, in the chunks that polars gives.
pub(super) struct Strings(pub Vec<Utf8ViewArray>);

impl Strings {
    /// Without the spaces around them. A null is empty.
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(Utf8ViewArray::iter).map(|cell| cell.unwrap_or_default().trim())
    }
}

pub(super) enum Places {
    /// A CSV file, and the byte at which each of its samples starts.
    Lines { source: Arc<SourceText>, separator: Separator, starts: Vec<usize> },
    /// A Parquet file, and where the study names it.
    Rows { path: String, named_at: Span },
}

impl Places {
    pub fn cell(&self, row: usize, field: usize) -> Place {
        match self {
            Self::Lines { source, separator, starts } => {
                Place::from(separator.place(source, starts[row], field))
            }
            Self::Rows { path, named_at } => {
                Place { span: named_at.clone(), prefix: format!("{path}, row {}: ", row + 1) }
            }
        }
    }
}

/// Where a cell or a header stands.
#[derive(Clone)]
pub(super) struct Place {
    pub span: Span,
    /// A binary file has no line to show, so its messages start with the place in words.
    pub prefix: String,
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { span, prefix: String::new() }
    }
}

impl Place {
    pub fn error(&self, message: impl AsRef<str>) -> Diagnostic {
        self.span.error(format!("{}{}", self.prefix, message.as_ref()))
    }

    pub fn warning(&self, message: impl AsRef<str>) -> Diagnostic {
        self.span.warning(format!("{}{}", self.prefix, message.as_ref()))
    }
}
