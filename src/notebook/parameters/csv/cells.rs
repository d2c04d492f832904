//! What a CSV cell means: a number with a decimal point or comma, true or false, or text.

use crate::formula::{self, EMPTY, Formula};
use crate::input::csv::{self, Decimals, flag};
use crate::input::toml::Word;
use crate::input::{Diagnostic, Result, Span};
use crate::notebook::Kind;

pub(in crate::notebook) const AS_NUMBER: &str =
    "write it in SI units, with no unit or thousands separator, or leave it empty";

pub(super) fn number(cell: &str) -> Option<f64> {
    // Moving the exponent gives 70% the very bits of 0.7, which a division may not.
    if let Some(percent) =
        cell.strip_suffix('%').map(str::trim_end).filter(|own| !own.contains('%'))
    {
        let written = format!("{:e}", number(percent)?);
        let (digits, exponent) = written.split_once('e')?;
        return format!("{digits}e{}", exponent.parse::<i32>().ok()? - 2).parse().ok();
    }
    // `1/240` and `30 * deg` are numbers, but a date is not.
    let worked_out = || {
        let is_arithmetic = cell.contains(['*', '(', '^']) || cell.matches('/').count() == 1;
        let formula = Formula::parse(Some(cell).filter(|_| is_arithmetic)?).ok();
        Some(formula.filter(|f| f.first_draw().is_none())?.bind(|_| None).ok()?.eval(&[]))
    };
    csv::number(cell).or_else(worked_out).filter(|number| number.is_finite())
}

pub(super) fn value(cell: &str, kind: Kind) -> f64 {
    match kind {
        _ if cell.is_empty() => EMPTY,
        // A label that was pasted from a web page must equal the one that a `where` spells.
        Kind::Text => formula::text(&cell.replace('\u{a0}', " ")),
        Kind::Number | Kind::Flag => number(cell).or_else(|| flag(cell)).unwrap_or(EMPTY),
    }
}

/// A named column, and what it holds.
pub(super) struct Column {
    /// Its place in a record.
    pub field: usize,
    pub name: Word,
    pub contents: Contents,
}

#[derive(Default)]
pub(super) struct Contents {
    numbers: usize,
    flags: usize,
    words: usize,
    /// Those of the numbers that are percentages.
    percents: usize,
    /// Those of the words that are numbers with units.
    quantities: usize,
    pub first_word: Option<Span>,
    /// The first number above 1 that is no percentage.
    first_above_one: Option<Span>,
}

/// Whether a cell looks like `2 kg`, `5mm` or `30°`.
fn is_quantity(cell: &str) -> bool {
    const UNITS: &str =
        "m mm cm km µm um in ft g kg mg lb s ms N kN Nm Hz rad deg ° rpm Pa kPa MPa J";
    let unit = cell.trim_start_matches(|c: char| c.is_ascii_digit() || "+-−.,".contains(c));
    let symbol = unit.trim_start().split(['/', '*', '·', '^', ' ', '²', '³']).next();
    unit.len() < cell.len() && UNITS.split(' ').any(|known| Some(known) == symbol)
}

impl Contents {
    pub fn survey(&mut self, cell: &str, decimals: &mut Decimals, place: impl Fn() -> Span) {
        if let Some(number) = number(cell) {
            self.numbers += 1;
            self.percents += usize::from(cell.ends_with('%'));
            if !cell.ends_with('%') && number.abs() > 1.0 {
                self.first_above_one.get_or_insert_with(&place);
            }
            decimals.survey(cell.trim_end_matches('%').trim_end(), place);
        } else if flag(cell).is_some() {
            self.flags += 1;
        } else if !cell.is_empty() {
            self.words += 1;
            self.quantities += usize::from(is_quantity(cell));
            self.first_word.get_or_insert_with(place);
        }
    }

    /// A warning for a column of text that was probably meant as numbers.
    pub fn lint(&self, name: &str) -> Option<Diagnostic> {
        let word = self.first_word.as_ref().filter(|_| self.quantities == self.words)?;
        let warning = word.warning(format!("`{name}` is read as text, since its cells have units"));
        Some(warning.hint(AS_NUMBER))
    }

    pub fn kind(&self, name: &str) -> Result<Kind> {
        if let Some(cell) = self.first_above_one.as_ref().filter(|_| self.percents > 0) {
            let message =
                format!("`{0}` could mean {0} or {0}%, as others of `{name}` are", cell.text());
            return cell.refuse(message, "give every cell of the column a `%`, or none");
        }
        match &self.first_word {
            _ if name == "label" => Ok(Kind::Text),
            None if self.numbers == 0 && self.flags > 0 => Ok(Kind::Flag),
            None => Ok(Kind::Number),
            Some(_) if self.words > self.numbers + self.flags => Ok(Kind::Text),
            Some(word) => word.refuse(
                format!("`{}` is not a number, as other cells of `{name}` are", word.text()),
                AS_NUMBER,
            ),
        }
    }
}
