//! What a Parquet file's metadata say about its columns: their units, and which are an index.

use std::collections::BTreeMap;

use polars::prelude::ArrowField;
use polars_parquet::read::FileMetadata;
use serde_json::Value;

use crate::data::header::{self, Header};
use crate::data::sheet::Place;
use crate::data::unit::Unit;
use crate::input::Diagnostic;
use crate::input::csv::is_index;

pub(super) struct Labels {
    /// By column, in a file that Stiction wrote.
    units: Option<BTreeMap<String, String>>,
    /// The columns of a pandas index. It shows them first, but stores them last.
    index: Vec<Value>,
}

/// Whether it is an index that was never given a name.
pub(super) fn is_unnamed_index(field: &ArrowField) -> bool {
    field.name.is_empty() || field.name.starts_with("__index_level_") || is_index(&field.name)
}

impl Labels {
    pub fn read(metadata: &FileMetadata) -> Self {
        let entry = |key: &str| {
            let mut entries = metadata.key_value_metadata().iter().flatten();
            entries.find(|entry| entry.key == key)?.value.as_deref()
        };
        let pandas = entry("pandas").and_then(|json| serde_json::from_str::<Value>(json).ok());
        let index = pandas.and_then(|pandas| pandas.get("index_columns")?.as_array().cloned());
        let units = entry("units").and_then(|json| serde_json::from_str(json).ok());
        Self { units, index: index.unwrap_or_default() }
    }

    pub fn is_index(&self, field: &ArrowField) -> bool {
        self.index.iter().any(|name| name == field.name.as_str())
    }

    pub fn header(
        &self,
        field: &ArrowField,
        place: &Place,
        warnings: &mut Vec<Diagnostic>,
    ) -> Header {
        let written = field.name.as_str();
        let of_field = field.metadata.as_ref().and_then(|own| own.get("unit")).map(|u| u.as_str());
        let stated = of_field.or_else(|| Some(self.units.as_ref()?.get(written)?.as_str()));
        // Where units have a place of their own, `max(h)` is a formula, and is not in hours.
        let is_formula = (stated.is_some() || self.units.is_some())
            && !written[header::split(written).0.len()..].starts_with(' ');
        let mut header = match is_formula {
            true => Header::without_unit(written, place.clone()),
            false => Header::read(written, place.clone()),
        };
        let Some(stated) = stated else { return header };
        // A study may give its measures any text for a unit.
        match Unit::parse(stated, &header.name) {
            Ok(unit) => (header.unit, header.unit_fault) = (unit, None),
            Err(fault) => warnings.push(place.warning(fault.message).hint("it is read as it is")),
        }
        header
    }
}
