//! Arrow's many types as the three that a sheet has: reals, whole numbers and text.

use num_traits::ToPrimitive;
use polars::polars_utils::float16::pf16;
use polars::prelude::{ArrowField, PolarsResult, polars_err};
use polars_arrow::array::{Array, BooleanArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType as Type, PhysicalType, PrimitiveType, TimeUnit};
use polars_arrow::types::NativeType;

use crate::data::sheet::{Cells, Strings};

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Null,
    Flag,
    Whole,
    /// A date, a time of day or a duration, with so many ticks to a second.
    Time(f64),
    /// Stored as so many times its value.
    Real(f64),
    Text,
}

impl Kind {
    /// `None` for lists, structs and bytes.
    pub fn of(stored: &Type) -> Option<Self> {
        Some(match stored {
            Type::Null => Self::Null,
            Type::Boolean => Self::Flag,
            Type::Int8 | Type::Int16 | Type::Int32 | Type::Int64 => Self::Whole,
            Type::UInt8 | Type::UInt16 | Type::UInt32 | Type::UInt64 => Self::Whole,
            Type::Float16 | Type::Float32 | Type::Float64 => Self::Real(1.0),
            Type::Decimal(_, places) => Self::Real(libm::exp10(*places as f64)),
            Type::Timestamp(unit, _) | Type::Duration(unit) | Type::Time64(unit) => {
                Self::Time(match unit {
                    TimeUnit::Second => 1.0,
                    TimeUnit::Millisecond => 1e3,
                    TimeUnit::Microsecond => 1e6,
                    TimeUnit::Nanosecond => 1e9,
                })
            }
            Type::Date32 => Self::Time(1.0 / 86_400.0),
            // Parquet has no times of day in seconds, whatever the type that was written.
            Type::Date64 | Type::Time32(_) => Self::Time(1e3),
            Type::Utf8View => Self::Text,
            Type::Dictionary(_, values, _) if **values == Type::Utf8View => Self::Text,
            _ => return None,
        })
    }

    pub fn ticks(self) -> Option<f64> {
        if let Self::Time(ticks) = self { Some(ticks) } else { None }
    }

    /// Categories are stored as any other text, and are read as that.
    pub fn field_to_read(self, stored: &ArrowField) -> ArrowField {
        let read = if matches!(self, Self::Text) { Type::Utf8View } else { stored.dtype.clone() };
        ArrowField::new(stored.name.clone(), read, stored.is_nullable)
    }

    pub fn cells(self, arrays: &[Box<dyn Array>]) -> PolarsResult<Cells> {
        let arrays = || arrays.iter().map(AsRef::as_ref);
        let real = |scale: f64| {
            let cells = joined(arrays().map(|array| numbers(array, |n| n.to_f64())))?;
            Some(Cells::Real(cells.into_iter().map(|cell| cell.map(|n| n / scale)).collect()))
        };
        let cells = match self {
            Self::Null => Some(Cells::Real(vec![None; arrays().map(Array::len).sum()])),
            Self::Flag => joined(arrays().map(flags)).map(Cells::Whole),
            // The largest of `u64` fit only a real.
            Self::Whole | Self::Time(_) => {
                let whole = joined(arrays().map(|array| numbers(array, |n| n.to_i64())));
                whole.map(Cells::Whole).or_else(|| real(1.0))
            }
            Self::Real(scale) => real(scale),
            Self::Text => {
                let chunks =
                    arrays().map(|array| array.as_any().downcast_ref::<Utf8ViewArray>().cloned());
                chunks.collect::<Option<_>>().map(|chunks| Cells::Text(Strings(chunks)))
            }
        };
        cells.ok_or_else(|| polars_err!(ComputeError: "a column is not of the type that it claims"))
    }
}

fn joined<T: Clone>(chunks: impl Iterator<Item = Option<Vec<T>>>) -> Option<Vec<T>> {
    Some(chunks.collect::<Option<Vec<_>>>()?.concat())
}

fn flags(array: &dyn Array) -> Option<Vec<Option<i64>>> {
    let flags = array.as_any().downcast_ref::<BooleanArray>()?;
    Some(flags.iter().map(|flag| flag.map(i64::from)).collect())
}

/// `None` if a value cannot be converted.
fn numbers<T>(
    array: &dyn Array,
    convert: impl Fn(&dyn ToPrimitive) -> Option<T>,
) -> Option<Vec<Option<T>>> {
    fn each<N: NativeType + ToPrimitive, T>(
        array: &dyn Array,
        convert: impl Fn(&dyn ToPrimitive) -> Option<T>,
    ) -> Option<Vec<Option<T>>> {
        let cells = array.as_any().downcast_ref::<PrimitiveArray<N>>()?.iter();
        cells.map(|cell| cell.map_or(Some(None), |number| convert(number).map(Some))).collect()
    }
    let PhysicalType::Primitive(stored) = array.dtype().to_physical_type() else { return None };
    match stored {
        PrimitiveType::Int8 => each::<i8, T>(array, convert),
        PrimitiveType::Int16 => each::<i16, T>(array, convert),
        PrimitiveType::Int32 => each::<i32, T>(array, convert),
        PrimitiveType::Int64 => each::<i64, T>(array, convert),
        PrimitiveType::Int128 => each::<i128, T>(array, convert),
        PrimitiveType::UInt8 => each::<u8, T>(array, convert),
        PrimitiveType::UInt16 => each::<u16, T>(array, convert),
        PrimitiveType::UInt32 => each::<u32, T>(array, convert),
        PrimitiveType::UInt64 => each::<u64, T>(array, convert),
        PrimitiveType::Float16 => each::<pf16, T>(array, convert),
        PrimitiveType::Float32 => each::<f32, T>(array, convert),
        PrimitiveType::Float64 => each::<f64, T>(array, convert),
        _ => None,
    }
}
