//! What a column's cells mean: numbers in SI units, text, or gaps.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::sheet::{Cells, Places, SheetColumn, Strings};
use super::unit::Unit;
use crate::formula::{self, EMPTY};
use crate::input::csv::{self, Decimals};
use crate::input::{Diagnostic, Result};

/// What programs write for a missing value, in any case.
const GAPS: &[&str] =
    &["", "nan", "-nan", "+nan", "na", "n/a", "#n/a", "#nv", "<na>", "nat", "null", "\\n"];
/// These are gaps among numbers, but words among words.
const DASHES: &[&str] = &["-", "--", "---", "–", "—", "?", ".", "none", "missing", "n.a."];
/// From here on, an `f64` cannot tell whole numbers apart.
const EXACT: f64 = (1u64 << 53) as f64;
const AS_NUMBER: &str =
    "write a plain number, with no unit or thousands separator, or leave it empty";

pub(super) struct Values {
    pub values: Vec<f64>,
    pub unit: &'static str,
    pub is_text: bool,
}

fn is_among(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub(super) fn is_gap(cell: &str) -> bool {
    is_among(cell, GAPS) || is_among(cell, DASHES)
}

/// A finite number, without its `%` if it has one, or true or false.
pub(super) fn number(cell: &str) -> Option<f64> {
    let number = csv::number(cell.strip_suffix('%').map_or(cell, str::trim_end));
    number.filter(|number| number.is_finite()).or_else(|| csv::flag(cell))
}

/// Reads the columns of one file.
pub(super) struct Reader<'a> {
    pub places: &'a Places,
    pub decimals: Decimals,
    pub warnings: &'a mut Vec<Diagnostic>,
}

impl Reader<'_> {
    /// A column that `names_trials` is text unless numbers tell all its cells apart.
    pub fn read(&mut self, column: &SheetColumn, names_trials: bool) -> Result<Values> {
        match &column.cells {
            Cells::Written(cells) => self.written(column, cells, names_trials),
            Cells::Text(cells) => Ok(text(cells.iter())),
            Cells::Real(cells) => self.in_si(column, column.header.unit, cells.iter().copied()),
            Cells::Whole(cells) => {
                let numbers = cells.iter().map(|cell| cell.map(|whole| whole as f64));
                if names_trials && numbers.clone().flatten().any(|number| number.abs() >= EXACT) {
                    let spell = |cell: &Option<i64>| cell.map_or(String::new(), |n| n.to_string());
                    let words: Vec<String> = cells.iter().map(spell).collect();
                    return Ok(text(words.iter().map(String::as_str)));
                }
                self.in_si(column, column.header.unit, numbers)
            }
        }
    }

    fn in_si(
        &self,
        column: &SheetColumn,
        unit: Unit,
        numbers: impl Iterator<Item = Option<f64>>,
    ) -> Result<Values> {
        let convert =
            |cell: Option<f64>| cell.filter(|n| !n.is_nan()).map_or(EMPTY, |n| unit.to_si(n));
        let values: Vec<f64> = numbers.map(convert).collect();
        if let Some(fault) = &column.header.unit_fault
            && !values.iter().all(|&value| formula::is_empty(value))
        {
            return Err(fault.clone());
        }
        if let Some(row) = values.iter().position(|value| value.is_infinite()) {
            let message = format!("`{}` is not finite here", column.header.name);
            return Err(self.places.cell(row, column.field).error(message).hint("leave it empty"));
        }
        Ok(Values { values, unit: unit.si, is_text: false })
    }

    fn written(
        &mut self,
        column: &SheetColumn,
        cells: &Strings,
        names_trials: bool,
    ) -> Result<Values> {
        let numbers: Vec<Option<f64>> = cells.iter().map(number).collect();
        let read = || cells.iter().zip(&numbers).enumerate();
        let (name, places) = (&column.header.name, self.places);
        let place = |row| places.cell(row, column.field);
        let count = numbers.iter().flatten().count();
        let mut words = read().filter(|(_, (cell, number))| number.is_none() && !is_gap(cell));
        if let Some((row, (word, _))) = (count < numbers.len()).then(|| words.next()).flatten() {
            // A unit says that numbers were meant.
            let is_text = words.count() >= count && column.header.unit == Unit::NONE;
            if !is_text && !names_trials {
                let message = format!("`{word}` is not a number, as the cells of `{name}` must be");
                return Err(place(row).error(message).hint(AS_NUMBER));
            }
            if !names_trials && looks_numeric(word) {
                let message =
                    format!("`{name}` is read as text, since `{word}` is no plain number");
                self.warnings.push(place(row).warning(message).hint(AS_NUMBER));
            }
            return Ok(text(cells.iter()));
        }
        if names_trials && numbers.iter().flatten().any(|number| number.abs() >= EXACT) {
            return Ok(text(cells.iter()));
        }
        let (mut percents, mut first_percent) = (0, None);
        for (row, (cell, _)) in read().filter(|(_, (_, number))| number.is_some()) {
            let digits = cell.strip_suffix('%').map(str::trim_end);
            percents += usize::from(digits.is_some());
            first_percent = first_percent.or(digits.map(|_| row));
            self.decimals.survey(digits.unwrap_or(cell), || place(row).span);
        }
        let unit = match (first_percent, column.header.unit) {
            (None, unit) | (_, unit @ Unit::PERCENT) => unit,
            (_, Unit::NONE) if percents == count => Unit::PERCENT,
            (Some(row), _) => {
                let error = place(row).error(format!("only some of `{name}` is in percent"));
                return Err(error.hint("give every cell of the column a `%`, or none"));
            }
        };
        self.in_si(column, unit, numbers.into_iter())
    }
}

/// Whether a word is a number with thousands separators, or with a unit.
fn looks_numeric(word: &str) -> bool {
    let is_part = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'’".contains(c);
    let digits = word.trim_start_matches(['+', '-', '−']);
    digits.starts_with(|c: char| c.is_ascii_digit())
        && Unit::known(digits.trim_start_matches(is_part)).is_some()
}

fn text<'a>(cells: impl Iterator<Item = &'a str>) -> Values {
    let mut known: HashMap<&str, f64, RandomState> = HashMap::default();
    let values = cells.map(|cell| {
        *known.entry(cell).or_insert_with(|| match is_among(cell, GAPS) {
            true => EMPTY,
            // A label that was pasted from a web page must equal the one that a formula spells.
            false => formula::text(&cell.replace('\u{a0}', " ")),
        })
    });
    Values { values: values.collect(), unit: "", is_text: true }
}
