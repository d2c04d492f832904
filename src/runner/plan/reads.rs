//! What a measure reads, which decides when it can be computed.

use crate::notebook::{Field, Measure, MeasureKind, Signal};

/// The names in a measure's formulas, but for series, which wait for nothing.
pub(in crate::runner) fn names(measure: &Measure) -> impl Iterator<Item = &str> {
    measure.names().filter(|name| measure.series.iter().all(|series| series != name))
}

pub(in crate::runner) fn is_cost(name: &str) -> bool {
    Signal::parse(name).is_some_and(|signal| signal.field.is_cost())
}

pub(in crate::runner) fn is_step_time(name: &str) -> bool {
    Signal::parse(name).is_some_and(|signal| signal.field == Field::StepTime)
}

pub(in crate::runner) fn is_residual(name: &str) -> bool {
    Signal::parse(name).is_some_and(|signal| signal.field == Field::Residual)
}

/// Whether a name is a body's constant, such as `crate.mass`.
pub(super) fn is_constant(name: &str) -> bool {
    Signal::parse(name).is_some_and(|signal| signal.field.is_constant())
}

/// Whether a name has a value at each instant.
pub(in crate::runner) fn changes(name: &str) -> bool {
    name == "t" || Signal::parse(name).is_some() && !is_constant(name) && !is_cost(name)
}

/// The same for a name in a measure, where a parameter may have the form of a signal.
pub(in crate::runner) fn changes_in(measure: &Measure, name: &str) -> bool {
    changes(name) && measure.parameters.iter().all(|parameter| parameter != name)
}

/// Whether a measure needs samples from along the simulation, and not only its last state.
pub(in crate::runner) fn watches(measure: &Measure) -> bool {
    match measure.kind {
        MeasureKind::At(_) | MeasureKind::When { .. } | MeasureKind::Reduce(_) => true,
        MeasureKind::End => measure.unwrap || !measure.series.is_empty(),
        MeasureKind::Derived | MeasureKind::Across { .. } | MeasureKind::StandardError => false,
    }
}

/// Whether a measure itself reads other rows, or a timing.
pub(in crate::runner) fn needs_more_than_its_row(measure: &Measure) -> bool {
    matches!(measure.kind, MeasureKind::Across { .. }) || names(measure).any(is_cost)
}

/// Splits measures into those that are a `source` or read one through any others, and the rest.
pub(in crate::runner) fn split_by_dependence<'a>(
    measures: impl IntoIterator<Item = &'a Measure>,
    source: impl Fn(&Measure) -> bool,
) -> (Vec<&'a Measure>, Vec<&'a Measure>) {
    let (mut dependent, mut rest) = (Vec::<&Measure>::new(), Vec::new());
    for measure in measures {
        let depends = source(measure) || names(measure).any(|name| is_among(name, &dependent));
        if depends { &mut dependent } else { &mut rest }.push(measure);
    }
    (dependent, rest)
}

pub(in crate::runner) fn is_among(name: &str, measures: &[&Measure]) -> bool {
    measures.iter().any(|measure| &*measure.name == name)
}

/// The signals whose last values these measures read, and `t` if they read that.
pub(in crate::runner) fn finals<'a>(measures: &[&'a Measure]) -> Vec<&'a str> {
    let at_end = measures.iter().filter(|m| matches!(m.kind, MeasureKind::End) && !watches(m));
    distinct(at_end.flat_map(|&measure| names(measure).filter(|name| changes_in(measure, name))))
}

/// The items in ascending order, each once.
pub(in crate::runner) fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.dedup();
    items
}
