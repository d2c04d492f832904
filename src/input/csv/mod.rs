//! The conventions of CSV files, which the readers of cases and of measured data share.

mod decimals;

pub(crate) use decimals::Decimals;

/// The rows that are looked at to find the separator and the header.
pub(crate) const SAMPLE: usize = 200;
/// The most bytes that are looked at.
pub(crate) const SAMPLE_BYTES: usize = 1 << 20;
/// If two separators fit equally well, the later one wins.
pub(crate) const DELIMITERS: &[u8] = b",|\t;";

/// A number with a decimal point or comma. It need not be finite.
pub(crate) fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| cell.replace('−', "-").replace(',', ".").parse().ok())
}

pub(crate) fn flag(cell: &str) -> Option<f64> {
    ["false", "true"]
        .iter()
        .position(|word| cell.eq_ignore_ascii_case(word))
        .map(|flag| flag as f64)
}

/// Whether a header's cell is what pandas or R call a column of row numbers that they read back.
pub(crate) fn is_index(cell: &str) -> bool {
    let number = cell.strip_prefix("Unnamed: ").or(cell.strip_prefix("..."));
    number.is_some_and(|number| number.parse::<f64>().is_ok())
}

/// Whether a cell marks a row that sums up the others.
pub(crate) fn is_total(cell: &str) -> bool {
    ["total", "totals", "sum", "average"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Whether a row that starts with this cell is empty, or a comment. `#1` with values beside it is a
/// label.
pub(crate) fn is_blank_or_comment(first: &str, is_alone: impl Fn() -> bool) -> bool {
    first.starts_with("# ") || (first.is_empty() || first.starts_with('#')) && is_alone()
}
