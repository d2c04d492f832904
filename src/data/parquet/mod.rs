//! A Parquet file, as pandas, Arrow, polars and Stiction itself write it.
//!
//! Columns are read as polars' Arrow arrays. Its data frames would need a feature, and a longer
//! build, for each of dates, durations and short integers.

mod arrays;
mod guard;
mod labels;

use std::io::Cursor;

use polars::prelude::{ArrowField, PolarsResult, polars_ensure, polars_err};
use polars_arrow::array::Array;
use polars_parquet::read::{
    BasicDecompressor, FileMetadata, Filter, PageReader, column_iter_to_arrays, infer_schema,
    read_metadata,
};

use super::budget::{self, Budget};
use super::sheet::{Cells, Place, Places, Sheet, SheetColumn};
use super::unit::Unit;
use crate::input::{Diagnostic, Result, Span, limits, sha256, unreadable};
use arrays::Kind;
use guard::guarded;
use labels::Labels;

/// How every Parquet file starts.
pub(super) const MAGIC: &[u8] = b"PAR1";

/// `named_at` is where the study names the file.
pub(super) fn read(
    path: String,
    bytes: &[u8],
    named_at: &Span,
    budget: &mut Budget,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Sheet> {
    let (metadata, schema) = guarded(&path, || {
        guard::check_footer(bytes)?;
        let metadata = read_metadata(&mut Cursor::new(bytes))?;
        infer_schema(&metadata).map(|schema| (metadata, schema))
    })?;
    let rows = metadata.num_rows;
    budget.take_samples(&path, rows, schema.len())?;
    check_sizes(&path, &metadata)?;
    let place = Place { span: named_at.clone(), prefix: format!("{path}: ") };
    let labels = Labels::read(&metadata);
    let mut fields: Vec<&ArrowField> = schema.iter_values().collect();
    fields.sort_by_key(|field| !labels.is_index(field));
    let mut columns = Vec::new();
    for field in fields {
        let Some(kind) = Kind::of(&field.dtype) else {
            let message =
                format!("`{}` is left out, as it holds no plain numbers or text", field.name);
            warnings.push(place.warning(message).hint("give each part a column of its own"));
            continue;
        };
        let cells = guarded(&path, || kind.cells(&read_column(bytes, &metadata, field, kind)?))?;
        if labels::is_unnamed_index(field)
            && kind.ticks().is_none()
            && !matches!(cells, Cells::Real(_))
        {
            continue;
        }
        let mut header = labels.header(field, &place, warnings);
        // The type of a date or a duration settles its unit, whatever its name says.
        if let Some(ticks) = kind.ticks() {
            (header.unit, header.unit_fault) = (Unit::ticks(ticks), None);
        }
        columns.push(SheetColumn { header, field: columns.len(), cells });
    }
    if rows == 0 || columns.is_empty() {
        let hint = "it needs columns of numbers, with a row for each sample";
        return named_at.refuse(format!("{path} has no samples"), hint);
    }
    let places = Places::Rows { path: path.clone(), named_at: named_at.clone() };
    Ok(Sheet { path, sha256: sha256(bytes), columns, rows, places })
}

/// A small file may claim, or unpack to, any size.
fn check_sizes(path: &str, metadata: &FileMetadata) -> Result<()> {
    let groups = || metadata.row_groups.iter();
    let rows = groups().map(|group| group.num_rows()).fold(0, usize::saturating_add);
    if rows != metadata.num_rows {
        return Err(guard::damaged(path, "its counts of rows disagree"));
    }
    let chunks = groups().flat_map(|group| group.parquet_columns());
    let sizes = chunks.map(|chunk| chunk.uncompressed_size().unsigned_abs());
    if sizes.fold(0, u64::saturating_add) > limits::UNPACKED_BYTES {
        let why =
            format!("it unpacks to more than the limit of {} MiB", limits::UNPACKED_BYTES >> 20);
        return Err(unreadable(path, why).hint(budget::THIN_OUT));
    }
    Ok(())
}

fn read_column(
    bytes: &[u8],
    metadata: &FileMetadata,
    field: &ArrowField,
    kind: Kind,
) -> PolarsResult<Vec<Box<dyn Array>>> {
    let mut arrays = Vec::new();
    for group in metadata.row_groups.iter().filter(|group| group.num_rows() > 0) {
        let missing = || polars_err!(ComputeError: "a part of `{}` is missing", field.name);
        let chunk = group.columns_under_root_iter(&field.name).and_then(|mut own| own.next());
        let chunk = chunk.ok_or_else(missing)?;
        let range = chunk.byte_range();
        let stored = bytes.get(range.start as usize..range.end as usize).ok_or_else(missing)?;
        let pages =
            PageReader::new(Cursor::new(stored.to_vec().into()), chunk, vec![], bytes.len());
        let (read, _) = column_iter_to_arrays(
            vec![BasicDecompressor::new(pages, vec![])],
            vec![&chunk.descriptor().descriptor.primitive_type],
            kind.field_to_read(field),
            Some(Filter::new_limited(group.num_rows())),
        )?;
        let rows: usize = read.iter().map(|array| array.len()).sum();
        polars_ensure!(rows == group.num_rows(), ComputeError: "`{}` lacks rows", field.name);
        arrays.extend(read);
    }
    Ok(arrays)
}
