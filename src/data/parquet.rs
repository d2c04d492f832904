use super::{budget::Budget, sheet::Sheet};
use crate::input::{Diagnostic, Result, Span, unreadable};
pub(super) const MAGIC: &[u8] = b"PAR1";
pub(super) fn read(
    path: String,
    _: Vec<u8>,
    _: &Span,
    _: &mut Budget,
    _: &mut Vec<Diagnostic>,
) -> Result<Sheet> {
    Err(unreadable(&path, "Parquet is not read yet"))
}
