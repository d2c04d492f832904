//! Tries a run's rows without simulating them, so that bad values are refused before anything runs.

use std::sync::Arc;

use crate::formula;
use crate::input::toml::Table;
use crate::input::{Diagnostic, Result, Span};
use crate::notebook::expr::is_count;
use crate::notebook::template::triangles;
use crate::notebook::{Check, Expr, Grid, MeasureKind, Pairing, Role, Rows, Run, World, slot};
use crate::scene::Scene;
use crate::units;

/// The most rows that are tried. A bad value in any other is refused when its turn comes.
const MOST_ROWS: usize = 2000;
/// The most bodies, particles and springs that are made in all, since a world may be large.
const MOST_PARTS: usize = 200_000;

pub(super) fn try_rows(run: &Run, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let rows = run.grid.rows(true, "")?;
    let (mut values, mut parts) = (rows.first().to_vec(), 0);
    // One warning for the whole run, with a step that would do for all of its rows.
    let mut coarsest: Option<(f64, Diagnostic)> = None;
    for row in spread(rows.len()) {
        let mut found = Vec::new();
        let world = try_row(run, &rows, row, &mut values, &mut found)
            .map_err(|error| in_case(error, &rows, row))?;
        parts += count_parts(&world.scene);
        if let Some(step) = run.scene.coarse_step(&world)
            && coarsest.as_ref().is_none_or(|(rate, _)| step.rate > *rate)
        {
            coarsest = Some((step.rate, in_case(step.warning, &rows, row)));
        }
        for warning in found {
            if !warnings.iter().any(|known| known.same_place(&warning)) {
                warnings.push(in_case(warning, &rows, row));
            }
        }
        if parts > MOST_PARTS {
            break;
        }
    }
    let coarsest = coarsest.map(|(_, warning)| warning);
    warnings.extend(coarsest.filter(|own| !warnings.iter().any(|known| known.same_place(own))));
    Ok(())
}

/// The first row, the last, and then others in an order that soon visits every part of every axis.
fn spread(len: usize) -> impl Iterator<Item = usize> {
    /// A prime above the most rows in a run, so that its multiples reach each row once.
    const STRIDE: usize = 61_803_403;
    let others = (1..len).map(move |k| if len <= MOST_ROWS { k } else { k * STRIDE % len });
    [0, len - 1].into_iter().chain(others).take(MOST_ROWS + 1)
}

fn in_case(diagnostic: Diagnostic, rows: &Rows, row: usize) -> Diagnostic {
    match rows.arguments(row) {
        arguments if arguments.is_empty() => diagnostic,
        arguments => diagnostic.hint(format!("seen in the row with {}", arguments.join(", "))),
    }
}

fn try_row(
    run: &Run,
    rows: &Rows,
    row: usize,
    values: &mut [f64],
    warnings: &mut Vec<Diagnostic>,
) -> Result<World> {
    rows.fill(row, values);
    let world = run.scene.build_warily(values, warnings)?;
    check_times(run, values, warnings)?;
    if let Some(find) = &run.find {
        let ([lower, upper], grid) = (&find.between, &run.grid);
        let lower = grid.evaluate(lower, values, "a finite number", |_| true)?;
        let upper = grid.evaluate(upper, values, "other than the first bound", |x| x != lower)?;
        grid.evaluate(&find.within, values, "above 0", |within| within > 0.0)?;
        rows.fill_with(row, &[(find.slot, upper)], values);
        run.scene.build_warily(values, warnings)?;
    }
    if let Some(fit) = &run.fit {
        let bounds = fit.unknowns().map(|own| Ok((own.slot, own.bounds(&run.grid, values)?[1])));
        rows.fill_with(row, &bounds.collect::<Result<Vec<_>>>()?, values);
        run.scene.build_warily(values, warnings)?;
    }
    if let Some(every) = run.trace.as_ref().and_then(|trace| trace.every.as_ref()) {
        run.grid.evaluate(every, values, "above 0", |every| every > 0.0)?;
    }
    Ok(world)
}

/// How many bodies, joints, pairs, particles, springs and triangles it takes to build and lint a scene.
fn count_parts(scene: &Scene) -> usize {
    let soft_parts: usize =
        scene.softs.iter().map(|soft| soft.points.len() + soft.links.len()).sum();
    let solids: usize = scene.bodies.iter().map(|body| body.parts.len().max(1)).sum();
    let parts = scene.bodies.iter().flat_map(|body| &body.parts);
    let faces: usize = parts.map(|part| triangles(&part.geometry)).sum();
    faces / 4
        + solids.pow(2) / 8
        + solids
        + scene.joints.len()
        + scene.pairs.len()
        + scene.loads.len()
        + soft_parts
}

/// Checks the measures' `at`, `over` and `nth`, unless they wait for other measures.
fn check_times(run: &Run, values: &[f64], warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let (grid, duration) = (&run.grid, values[slot::DURATION]);
    let is_known = |expr: &&Expr| expr.names().all(|name| grid.slot(name).is_some());
    for measure in &run.measures {
        let start = match (&measure.kind, &measure.over) {
            (MeasureKind::At(time), _) | (_, Some([time, _])) => Some(time),
            _ => None,
        };
        if let Some(start) = start.filter(is_known) {
            let from = grid.evaluate(start, values, "a time from 0", |time| time >= 0.0)?;
            if let Some(end) = measure.over.as_ref().map(|over| &over[1]).filter(is_known) {
                grid.evaluate(end, values, "later than the window's start", |to| to > from)?;
            }
            if from > duration + values[slot::DT] / 2.0 {
                let message =
                    format!("the run ends at {}, before this time", units::quantity(duration, "s"));
                let hint = format!("`{}` will be empty; lengthen `duration`", measure.name);
                warnings.push(start.span.warning(message).hint(hint));
            }
        }
        if let MeasureKind::When { nth, .. } = &measure.kind
            && is_known(&nth)
        {
            grid.evaluate(nth, values, "a whole number from 1", is_count)?;
        }
    }
    Ok(())
}

/// Warns where the rows that a measure or a check compares are not those that its column suggests.
pub(super) fn odd_groups<'a>(
    run: &'a Run,
    checks: impl Iterator<Item = &'a Check>,
    grid: &Grid,
) -> Vec<Diagnostic> {
    let measures = run.measures.iter().filter_map(|m| Some((m.across()?, &m.span)));
    let checks = checks.filter_map(|check| Some((check.across()?, &check.value.span)));
    let warning = |(column, span): (&str, &Span)| match grid.pairing(column) {
        Pairing::Tied(other) => Some(
            span.warning(format!("no two cases differ only in `{column}`, so all make one group"))
                .hint(format!(
                    "`{other}` changes too; to compare all cases, label them and name `label` here"
                )),
        ),
        _ => grid.parameter(column).filter(|own| !own.varies.at_all()).map(|_| {
            span.warning(format!("`{column}` has one value, so each row stands alone"))
                .hint("sweep it, or name a column that is swept")
        }),
    };
    measures.chain(checks).filter_map(warning).collect()
}

/// Refuses a cell's `where` that can be seen to match no row, before anything is measured.
pub(super) fn check_filter(cell: &Table, grid: &Arc<Grid>) -> Result<()> {
    if let Some(filter) = cell.read("where", Expr::read)?
        && matches_nothing(&filter, grid)
    {
        let hint = "compare it with the run's cases and sweep; `==` on numbers is exact";
        return filter.span.refuse("no row of the run matches this", hint);
    }
    Ok(())
}

fn matches_nothing(filter: &Expr, grid: &Arc<Grid>) -> bool {
    let engine_slot = grid.parameters.len();
    let known = |slot: &usize| !grid.parameters[*slot].varies.with_search();
    let bound = filter.bind(|name| {
        if name == "engine" { Some(engine_slot) } else { grid.slot(name).filter(known) }
    });
    let Ok(program) = bound else { return false };
    let named = filter.compared_texts().filter(|compared| compared.0 == "engine");
    let engines: Vec<f64> =
        named.map(|(_, text, _)| formula::text(&text)).chain([formula::text("")]).collect();
    let mut kinds = vec![(true, ""), (false, "")];
    kinds.extend(grid.parameters.iter().filter_map(|parameter| match &parameter.role {
        Role::Option(family) => Some((false, &**family)),
        _ => None,
    }));
    kinds.dedup();
    let mut values = vec![0.0; engine_slot];
    kinds.into_iter().all(|(solver_settings, family)| {
        let Ok(rows) = grid.rows(solver_settings, family) else { return false };
        (0..rows.len()).all(|row| {
            rows.fill(row, &mut values);
            let cell = |slot: usize| if rows.shows(slot) { values[slot] } else { formula::EMPTY };
            let test = |engine: f64| {
                program.eval_with(|slot| if slot == engine_slot { engine } else { cell(slot) })
            };
            let might_match = |answer| formula::is_true(answer) || formula::is_undefined(answer);
            !engines.iter().any(|&engine| might_match(test(engine)))
        })
    })
}
