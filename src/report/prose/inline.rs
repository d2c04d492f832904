//! Values in prose and captions.

use crate::formula;
use crate::notebook::Inline;
use crate::report::rows::{digits, joined};
use crate::report::stand_ins;
use crate::results::{Outcome, rows_where};
use crate::{statistics, units};

/// "n/a" if no row has a value, as when the engine that it asks for did not run.
pub(crate) fn text(inline: &Inline, outcome: &Outcome) -> String {
    let table = inline.run.map(|run| &outcome.runs[run].table);
    let picked = table.map(|table| (table, table.select(inline.filter.as_deref())));
    let mut timed = false;
    let value = inline.evaluate(|aggregate| {
        let Some((table, selection)) = &picked else { return f64::NAN };
        timed |= table.is_timed(&aggregate.value);
        let column = table.evaluate(&aggregate.value);
        let rows = rows_where(&selection.mask);
        let numbers = rows.iter().filter_map(|&row| column.number(row));
        let reduced = statistics::reduce(aggregate.reduce, numbers.collect());
        let Some(gives) = &aggregate.gives else { return reduced };
        let first = rows.into_iter().find(|&row| column.number(row) == Some(reduced));
        first.map_or(f64::NAN, |row| table.evaluate(gives).operand(row))
    });
    let text = match formula::as_text(value) {
        Some(text) => text.to_string(),
        None if value.is_nan() => "n/a".into(),
        None => {
            let run = outcome.runs.get(inline.run.unwrap_or(0));
            let shown = run.map(|run| run.table.grid.degrees.of_inline(inline));
            let shown = shown.unwrap_or(units::Shown::new(&inline.unit, false));
            shown.quantity(value, digits(value * shown.factor, timed))
        }
    };
    // The sentence around it was written for other values, and must not be read as true of those.
    let instead = picked.and_then(|(table, selection)| stand_ins::values(table, &selection));
    match joined(instead.into_iter().chain(inline.first_of.iter().cloned())) {
        values if values.is_empty() => text,
        values => format!("{text} [here {values}]"),
    }
}
