//! Columns as Parquet.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use polars::prelude::*;
use polars_arrow::io::ipc::write::{StreamWriter, WriteOptions};

use super::{Column, Table};

/// The rows that are encoded together. Only for these are constant columns spelt out in memory.
const ROW_GROUP: usize = 1 << 16;

impl Table {
    pub(crate) fn write_parquet(&self, file: impl Write) -> io::Result<()> {
        write(&Vec::from_iter(self.columns()), file)
    }
}

pub(super) fn write(columns: &[&Column], file: impl Write) -> io::Result<()> {
    // For readers that do not show a field's metadata.
    let units = columns.iter().map(|column| (column.name(), column.unit()));
    let units: BTreeMap<_, _> = units.filter(|(_, unit)| !unit.is_empty()).collect();
    let metadata = vec![
        ("ARROW:schema".into(), arrow_schema(columns)?),
        ("units".into(), serde_json::to_string(&units)?),
    ];
    let schema: Schema = columns.iter().map(|column| column.data.field().into_owned()).collect();
    let mut writer = ParquetWriter::new(file)
        .with_compression(ParquetCompression::Snappy)
        .with_key_value_metadata(Some(KeyValueMetadata::from_static(metadata)))
        .set_parallel(rayon::current_num_threads() > 1)
        .batched(&schema)?;
    let height = columns[0].rows();
    for first in (0..height).step_by(ROW_GROUP) {
        let rows = first..height.min(first + ROW_GROUP);
        let stored = columns.iter().map(|column| column.stored(rows.clone())).collect();
        writer.write_batch(&DataFrame::new(rows.len(), stored)?)?;
    }
    Ok(writer.finish().map(drop)?)
}

/// The types that Arrow's readers give the columns, encoded as they expect it. Polars' own has no
/// units, and declares text as `string_view`, which pyarrow can neither filter nor sort.
fn arrow_schema(columns: &[&Column]) -> PolarsResult<String> {
    let field = |column: &&Column| {
        let mut field = column.data.field().to_arrow(CompatLevel::oldest());
        let unit = [("unit".into(), column.unit().into())].into();
        field.metadata = (!column.unit.is_empty()).then(|| Arc::new(unit));
        field
    };
    let mut stream = StreamWriter::new(Vec::new(), WriteOptions::default());
    stream.start(&columns.iter().map(field).collect(), None)?;
    Ok(BASE64_STANDARD.encode(stream.into_inner()))
}
