//! The columns of a run's table.

use crate::notebook::{self, Measure, MeasureKind, Run, TRIAL, slot};
use crate::results::{Kind, RawColumn, Role};
use crate::runner::plan::RowPlan;
use crate::runner::plan::reads::{self, is_among, split_by_dependence};
use crate::scene::settings::{Domain, Setting};

/// The parameters, by slot, and then the measures in the order in which they are written.
pub(super) fn empty_columns(run: &Run) -> Vec<RawColumn> {
    let mut columns = Vec::new();
    for (slot, parameter) in run.grid.parameters.iter().enumerate() {
        let kind = match parameter.kind {
            _ if [slot::WORLD, slot::WORLDS].contains(&slot) => Kind::Whole,
            _ if whole_step(&parameter.name).is_some() => Kind::Whole,
            notebook::Kind::Number if *parameter.name == *TRIAL && has_whole_trials(run) => {
                Kind::Whole
            }
            notebook::Kind::Number => Kind::Number,
            notebook::Kind::Flag => Kind::Flag,
            notebook::Kind::Text => Kind::Text,
        };
        let role = match parameter.role {
            _ if slot == slot::WORLD => Role::Row,
            notebook::Role::Series => Role::Constant,
            _ => Role::Parameter,
        };
        columns.push(RawColumn::empty(&parameter.name, parameter.unit, role, kind));
    }

    let (timed, _) = split_by_dependence(&run.measures, |m| reads::names(m).any(reads::is_cost));
    let mut measures: Vec<&Measure> = run.measures.iter().collect();
    measures.sort_by_key(|measure| measure.span.range.start);
    for measure in measures {
        let role = match &*measure.name {
            name if name.starts_with('#') => Role::Constant,
            name if is_among(name, &timed) => Role::Cost,
            _ => Role::Measure,
        };
        columns.push(RawColumn::empty(&measure.name, &measure.unit, role, Kind::Number));
    }
    columns
}

/// Whether the study has data, all of whose trials are counted.
fn has_whole_trials(run: &Run) -> bool {
    let mut trials =
        run.grid.references.all_data().flat_map(|(_, data)| &data.set.trials).peekable();
    trials.peek().is_some() && trials.all(|trial| trial.id.fract() == 0.0 && trial.id.abs() < 1e15)
}

/// If a parameter is a setting that takes whole numbers: the gap between them.
pub(in crate::runner) fn whole_step(name: &str) -> Option<f64> {
    match Setting::named(name)?.domain {
        Domain::Whole { step, .. } => Some(step.into()),
        _ => None,
    }
}

/// The measures that compare engines, and so depend on which of them ran.
pub(super) fn relative_measures(run: &Run) -> Vec<String> {
    let (relative, _) = split_by_dependence(&run.measures, |m| m.across() == Some("engine"));
    relative.iter().map(|measure| measure.name.to_string()).collect()
}

/// The columns that do not follow from the parameters alone.
pub(super) fn simulated_columns(run: &Run) -> Vec<String> {
    let searched = run.grid.parameters.iter().filter(|own| own.varies.with_search());
    let mut names: Vec<&str> = searched.map(|own| &*own.name).chain(["status", "note"]).collect();
    let (measures, _) = split_by_dependence(&run.measures, |measure| {
        !matches!(measure.kind, MeasureKind::Derived)
            || measure.names().any(|name| reads::is_cost(name) || names.contains(&name))
    });
    names.extend(measures.iter().map(|measure| &*measure.name));
    names.into_iter().map(String::from).collect()
}

/// The columns that tell an engine's rows apart.
pub(super) fn axes(plan: &RowPlan<'_>) -> Vec<String> {
    let grid = &plan.run.grid;
    let several_worlds = plan.parts.iter().any(|part| part.sweep.len() > part.sweep.cases());
    let slots = grid.axes.iter().flat_map(|axis| axis.slots.iter().copied());
    let mut names: Vec<String> = Vec::new();
    for slot in slots.chain(several_worlds.then_some(slot::WORLD)) {
        let name = &*grid.parameters[slot].name;
        if !names.iter().any(|known| known == name) {
            names.push(name.into());
        }
    }
    names
}
