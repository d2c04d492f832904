//! The keys of a `data` cell.

use crate::input::Result;
use crate::input::toml::{Item, Table, Value, Word};

/// Slower than this, in Hz, the time of a sample could overflow.
const LEAST_RATE: f64 = 1e-100;

pub(super) struct Keys {
    pub file: Word,
    pub time: Option<Word>,
    /// Hz.
    pub rate: Option<f64>,
    pub trial: Option<Word>,
    pub credit: Option<String>,
}

impl Keys {
    pub fn read(cell: &Table) -> Result<Self> {
        cell.allow(&["file", "time", "rate", "trial", "credit"])?;
        cell.one_of(&["time", "rate"]).map_err(|error| {
            error.hint("`time` names the column of times, and `rate` is for a file without one")
        })?;
        let file = cell.need("file", "\"slides.csv\"")?;
        if matches!(file.value, Value::List(_)) {
            return Err(file.expected("one name; a `*` in it matches several files: \"run-*.csv\""));
        }
        let column =
            |item: &Item| item.word().map_err(|_| item.expected("a column's name in quotes"));
        Ok(Self {
            file: file.word()?,
            time: cell.read("time", column)?,
            rate: cell.read("rate", rate)?,
            trial: cell.read("trial", column)?,
            credit: cell.read("credit", Item::word)?.map(|credit| credit.text),
        })
    }
}

fn rate(item: &Item) -> Result<f64> {
    const FORM: &str = "the samples in a second, such as 148";
    match item.value {
        Value::Number(rate) if rate >= LEAST_RATE => Ok(rate),
        Value::Number(_) => item.span.refuse("`rate` must be above 0", format!("write {FORM}")),
        _ => Err(item.expected(FORM)),
    }
}
