//! The figures that every fit gets, as if its study had cells for them.
//!
//! A difference with signals on one side and a series on the other compares the two, wherever in the
//! objective it stands. That gives the data over the simulated lines, and for a position a ghost.

use super::fit::{Fit, Objective};
use super::show::{Ghost, Plot, PlotKind, Replay, Table};
use crate::notebook::scope::reads_signals;
use crate::notebook::{Expr, Field, Prose, Run, Signal, Study, TRIAL, needed_by};

/// The most comparisons, and the most residuals, that get a plot.
const MOST_PLOTS: usize = 3;
/// The most cases in the table, in a plot of data over lines, and in the replay.
const SHOWN_CASES: usize = 4;

pub(in crate::notebook) fn add(study: &mut Study) {
    for (index, run) in study.runs.iter_mut().enumerate() {
        let Some(fit) = &run.fit else { continue };
        let compared = comparisons(run, fit);
        let over_data = compared.iter().take(MOST_PLOTS).map(|sides| {
            let caption = "The fitted simulation, and what it was fitted to.";
            Plot { most_cases: Some(SHOWN_CASES), ..plot(index, "t", sides.to_vec(), caption) }
        });
        let first = study.plots.len();
        study.plots.extend(over_data.chain(residual_plots(index, run, fit)));
        let is_haunted = |own: &Replay| own.run == index && own.ghost.is_some();
        let ghost = ghost(run, &compared).filter(|_| !study.replays.iter().any(is_haunted));
        let replay = ghost.is_some().then_some(study.replays.len());
        study.replays.extend(ghost.map(|ghost| Replay {
            run: index,
            filter: None,
            by: Vec::new(),
            metric: None,
            magnify: 1.0,
            ghost: Some(ghost),
            most_cases: Some(SHOWN_CASES),
            caption: Some(Prose::plain("The fitted simulation, with the recording as a ghost.")),
        }));
        let plots = (first..study.plots.len()).collect();
        let table = (!fit.each.is_empty()).then_some(study.tables.len());
        study.tables.extend(table.map(|_| own_values(index, run, fit)));
        run.fit = run.fit.take().map(|fit| Fit { table, plots, replay, ..fit });
    }
}

fn own_values(index: usize, run: &Run, fit: &Fit) -> Table {
    let name = |slot: usize| run.grid.parameters[slot].name.to_string();
    let axes = run.grid.axes.iter().filter_map(|axis| axis.slots.first().copied()).map(name);
    let values = fit.each.iter().flat_map(|own| [name(own.slot), name(own.slot) + "_sd"]);
    let columns = ["engine".into()].into_iter().chain(axes).chain(values);
    Table {
        run: index,
        columns: columns.map(|name| Expr::of_name(&name, &fit.span)).collect(),
        filter: None,
        sort: Vec::new(),
        limit: Some(SHOWN_CASES),
        per: vec!["engine".into()],
        across: None,
        caption: Some(Prose::plain(
            "The values that each case has to itself. The CSV file has them all.",
        )),
    }
}

/// The simulated and the recorded side of each comparison.
fn comparisons(run: &Run, fit: &Fit) -> Vec<[Expr; 2]> {
    let names = fit.objective.formulas().flat_map(|formula| formula.names());
    let measures = needed_by(names, &run.measures).into_iter().map(|measure| &measure.value);
    let is_simulated = |side: &Expr| reads_signals(side, &run.grid);
    let is_recorded = |side: &Expr| side.names().any(|name| run.grid.is_timeline(name));
    let mut found: Vec<[Expr; 2]> = Vec::new();
    for formula in fit.objective.formulas().chain(measures) {
        for places in formula.differences() {
            let [Ok(a), Ok(b)] =
                places.map(|at| Expr::parse(&formula.text()[at.clone()], formula.part(at)))
            else {
                continue;
            };
            let [simulated, recorded] = if is_simulated(&a) { [a, b] } else { [b, a] };
            if is_simulated(&simulated)
                && !is_recorded(&simulated)
                && is_recorded(&recorded)
                && !is_simulated(&recorded)
                && found.iter().all(|known| known[0].text() != simulated.text())
            {
                found.push([simulated, recorded]);
            }
        }
    }
    found
}

/// Over time where they are functions of it, and else over the cases.
fn residual_plots(index: usize, run: &Run, fit: &Fit) -> Vec<Plot> {
    let grid = &run.grid;
    let first_axis = grid.axes.first().and_then(|axis| axis.slots.first());
    let case = grid.slot(TRIAL).or(first_axis.copied()).map(|slot| &*grid.parameters[slot].name);
    let draw = |value: &Expr, over_time: bool, caption| {
        let x = if over_time { "t" } else { case? };
        let plain = plot(index, x, vec![value.clone()], caption);
        let is_dots = !over_time || grid.references.is_sampled(value);
        let kind = if is_dots { PlotKind::Scatter } else { PlotKind::Line };
        Some(Plot { kind, by: vec!["engine".into()], ..plain })
    };
    match &fit.objective {
        Objective::Minimize(value) => {
            Vec::from_iter(draw(value, false, "What the fit leaves of each row's error."))
        }
        Objective::Residuals(all) => {
            let caption = "The residuals. A pattern in them is something that the model lacks.";
            all.iter()
                .take(MOST_PLOTS)
                .filter_map(|own| draw(&own.value, own.over_time, caption))
                .collect()
        }
    }
}

fn plot(run: usize, x: &str, y: Vec<Expr>, caption: &str) -> Plot {
    Plot {
        run,
        kind: PlotKind::Line,
        over_time: x == "t",
        x: Expr::of_name(x, &y[0].span),
        y,
        z: None,
        by: Vec::new(),
        expect: Vec::new(),
        filter: None,
        log_x: false,
        log_y: false,
        labels: Default::default(),
        units: Default::default(),
        colour_by: None,
        series: Vec::new(),
        most_cases: None,
        caption: Some(Prose::plain(caption)),
    }
}

/// The first body whose position is compared, moved along each such axis to where the data have it.
fn ghost(run: &Run, compared: &[[Expr; 2]]) -> Option<Ghost> {
    fn position(side: &Expr) -> Option<(&str, usize)> {
        match Signal::parse(side.as_name()?).filter(|signal| signal.particle.is_none())? {
            Signal { owner, field: Field::Position(axis) | Field::Offset(axis), .. } => {
                Some((owner, axis))
            }
            _ => None,
        }
    }
    let mut positions = compared.iter().filter_map(|[side, _]| Some((side, position(side)?.0)));
    let (first, body) = positions.find(|(_, body)| run.scene.names.is_rigid(body))?;
    let along = |axis: usize| {
        let own = format!("{body}.{}", ["x", "y", "z"][axis]);
        let text = match compared.iter().find(|[side, _]| position(side) == Some((body, axis))) {
            Some([simulated, recorded]) => {
                format!("{own} - {} + ({})", simulated.text(), recorded.text())
            }
            None => own,
        };
        Expr::parse(&text, first.span.clone()).ok()
    };
    Some(Ghost { body: body.into(), pos: Some([along(0)?, along(1)?, along(2)?]), quat: None })
}
