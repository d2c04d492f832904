//! What each axis stands for: its title and its unit.

use super::PlotInput;
use super::figure::Quantity;
use crate::formula::Formula;
use crate::report::rows;
use crate::results::Table;
use crate::units::{self, Shown};

/// How a title may end that says that its axis is in degrees.
const DEGREES: [&str; 3] = ["degrees", "deg", "°"];

impl PlotInput<'_> {
    /// The axis x, y or z, by its index, with the title and the unit that the cell gives it.
    pub(super) fn quantity(&self, axis: usize) -> Quantity {
        let plot = self.plot;
        let formulas = [std::slice::from_ref(&plot.x), &plot.y, plot.z.as_slice()][axis];
        let formulas: Vec<&Formula> = formulas.iter().map(|own| &**own).collect();
        let (label, given) = (plot.labels[axis].as_deref(), plot.units[axis].as_deref());
        let named = label.and_then(named_unit);
        let says = |names: &[&str]| named.is_some_and(|own| names.contains(&own.1));

        let mut quantity = inferred(self.table, &formulas);
        quantity.log = [plot.log_x, plot.log_y, false][axis];
        let holds_radians = quantity.factor != 1.0 || quantity.unit == "rad";
        let shown = match given {
            _ if holds_radians && (given == Some("deg") || says(&DEGREES)) => {
                Shown::new("rad", true)
            }
            Some(unit) => Shown::new(unit, false),
            None if holds_radians && says(&["rad", "radians"]) => Shown::new("rad", false),
            None => Shown { unit: &quantity.unit, factor: quantity.factor },
        };
        let (mut unit, factor) = (shown.unit.to_owned(), shown.factor);
        let title = match (label, named) {
            (_, Some((title, "degrees"))) if unit == "deg" => title.into(),
            // It names its own unit, which a prefix of ours would make wrong.
            (Some(label), Some((_, own))) if is_unit(own, &unit) => {
                unit.clear();
                label.into()
            }
            (Some(label), _) => label.into(),
            (None, _) => quantity.title.clone(),
        };
        Quantity { title, unit, factor, ..quantity }
    }
}

/// A label that ends in brackets, as what stands before them and what stands in them.
fn named_unit(label: &str) -> Option<(&str, &str)> {
    let bracketed = |(open, close)| label.trim_end().strip_suffix(close)?.rsplit_once(open);
    let (title, unit) = [('(', ')'), ('[', ']')].into_iter().find_map(bracketed)?;
    Some((title.trim_end(), unit.trim()))
}

/// Whether a label's words for a unit, which may be maths, mean this SI unit.
fn is_unit(words: &str, unit: &str) -> bool {
    let words = crate::label::plain(words).replace(['(', ')'], "").replace('−', "-");
    match unit {
        "deg" => DEGREES.contains(&&*words) || words == "^∘",
        "rad" => words == "rad" || words == "radians",
        _ => units::typeset(&words) == units::typeset(unit),
    }
}

/// An axis for some formulas. It has a unit if they all have the same.
pub(super) fn inferred(table: &Table, formulas: &[&Formula]) -> Quantity {
    let shown = |formula: &&Formula| table.grid.degrees.shown(formula, rows::unit(table, formula));
    let mut units: Vec<Shown<'_>> = formulas.iter().map(shown).collect();
    units.dedup();
    let Shown { unit, factor } = if let [all] = units[..] { all } else { Shown::new("", false) };
    let titles = formulas.iter().map(|formula| {
        let (text, in_degrees) = (formula.text(), unit == "deg");
        let bare = text.strip_suffix("deg").and_then(|rest| rest.trim_end().strip_suffix('/'));
        bare.filter(|_| in_degrees).unwrap_or(text).trim()
    });
    let title = titles.collect::<Vec<_>>().join(", ");
    Quantity { title, unit: unit.into(), factor, ..Quantity::default() }
}
