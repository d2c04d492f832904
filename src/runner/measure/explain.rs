//! Why a row that was simulated has no number for a measure.

use crate::formula::{is_empty, is_text, is_undefined};
use crate::notebook::{Measure, MeasureKind, Signal};
use crate::runner::plan::RowPlan;
use crate::runner::plan::reads::{changes_in, is_cost, is_residual, names, watches};
use crate::runner::signal;
use crate::runner::store::RunStore;

/// Notes the reason for each of a measure's `values` that is no number. One that comes from a NaN
/// is made a NaN, and not left empty, so that a `where` or an `across` cannot pass it over.
pub(super) fn missing_numbers(store: &mut RunStore<'_>, measure: &Measure, values: &mut [f64]) {
    let inputs = names(measure).filter(|name| !changes_in(measure, name));
    let inputs: Vec<usize> = inputs.filter_map(|name| store.index_of(name)).collect();
    let name = measure.name.trim_start_matches('#');
    let no_number = match measure.kind {
        MeasureKind::Across { .. } => format!("`{name}` takes in a row whose value is NaN"),
        MeasureKind::When { .. } => format!("the value or the test of `{name}` is not a number"),
        _ => format!("`{name}` is not a number"),
    };
    let no_value = match measure.kind {
        MeasureKind::At(_) | MeasureKind::End if !measure.series.is_empty() => {
            format!("the run or `{}` has no value at the time of `{name}`", measure.series[0])
        }
        MeasureKind::At(_) => format!("the time of `{name}` is outside the run"),
        MeasureKind::When { .. } => format!("the `when` of `{name}` never happened"),
        _ => format!("the window of `{name}` holds too little of the run"),
    };
    let reads_residual = names(measure).any(is_residual);
    for (row, value) in values.iter_mut().enumerate() {
        if !value.is_nan() || is_text(*value) || !store.is_live(row) {
            continue;
        }
        // An input without a number has a note of its own, or is a setting of another engine.
        let any_input =
            |test: fn(f64) -> bool| inputs.iter().any(|&input| test(store.cells(input).get(row)));
        if any_input(is_undefined) && (watches(measure) || is_undefined(*value)) {
            *value = f64::NAN;
        } else if is_undefined(*value) {
            store.add_note(row, &no_number);
        } else if reads_residual && !store.plan.engine(row).engine.capabilities().built_in {
            store.add_note(row, "only the built-in engines report `solver.residual`");
        } else if !any_input(is_empty) {
            match absent_owner(store.plan, row, measure) {
                Some(owner) => store.add_note(row, &format!("`{owner}` is not enabled")),
                None if watches(measure) => store.add_note(row, &no_value),
                None => {}
            }
        }
    }
}

/// A body, joint, spring or marker that a measure reads, and that `enabled` has taken out of a row's scene.
fn absent_owner<'a>(plan: &RowPlan<'_>, row: usize, measure: &'a Measure) -> Option<&'a str> {
    let signals = names(measure)
        .filter(|name| !is_cost(name) && !is_residual(name))
        .filter(|name| measure.parameters.iter().all(|parameter| parameter != name))
        .filter_map(Signal::parse);
    let mut signals = signals.peekable();
    signals.peek()?;
    let (world, _) = plan.world(row).ok()?;
    let mut owners = signals.map(|signal| signal.in_scene(&world.scene).owner);
    let is_spring = |owner| world.spring_names.iter().any(|name| name.as_deref() == Some(owner));
    let is_marker = |owner| world.markers.iter().any(|marker| &*marker.name == owner);
    let is_joint = |owner| signal::joint(&world.scene, owner).is_some();
    owners.find(|&own| {
        signal::owner(&world.scene, own).is_none()
            && !is_joint(own)
            && !is_spring(own)
            && !is_marker(own)
            && world.contacts.iter().all(|contact| &*contact.name != own)
    })
}
