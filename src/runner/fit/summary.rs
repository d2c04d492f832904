//! The account of one fit: its values, how well they match, and its warnings.

use std::collections::BTreeMap;

use super::errors::{Doubt, Estimate};
use super::probe::Prober;
use super::problem::Problem;
use super::search::Solution;
use crate::notebook::{Objective, Parameter};
use crate::results::{FitError, FitSummary, FittedValue};
use crate::units::{counted, quantity};

/// `None` if nothing was found. It adds to `notes` what each row must say.
pub(super) fn of(
    prober: &Prober<'_>,
    index: usize,
    solution: &Solution,
    estimate: &Estimate,
    notes: &mut Vec<(usize, String)>,
) -> Option<FitSummary> {
    let (plan, fit, problem) = (prober.trials.plan, prober.trials.fit, &prober.problems[index]);
    let (grid, first) = (&plan.run.grid, problem.cases[0].rows[0]);
    let (solved, point) =
        (0..problem.cases.len()).find_map(|case| Some((case, solution.point_of(case)?)))?;
    let coordinates = &problem.cases[solved].coordinates;
    let parameters: Vec<_> =
        coordinates.iter().map(|own| &grid.parameters[grid.searched[own.index]]).collect();

    let mut warnings = Vec::new();
    for (words, cases) in warnings_by_case(problem, solution, estimate, &parameters) {
        let rows = cases.iter().flat_map(|&case| &problem.cases[case].rows);
        notes.extend(rows.map(|&row| (row, words.clone())));
        warnings.push(match cases.len() {
            all if all == problem.cases.len() => words,
            some => format!("in {} of {}, {words}", some, counted(problem.cases.len(), "case")),
        });
    }
    if let failed @ 1.. = estimate.scores.iter().filter(|scores| scores.is_empty()).count() {
        let cases = counted(problem.cases.len(), "case");
        warnings.push(format!("the errors leave out {failed} of {cases}, for lack of a result"));
    }
    for (case, scores) in problem.cases.iter().zip(&estimate.scores) {
        for (&row, scores) in case.rows.iter().zip(scores) {
            let said = scores
                .iter()
                .zip(fit.objective.formulas())
                .flat_map(|(score, own)| score.left_out.notes(own.text()));
            notes.extend(said.map(|words| (row, words)));
        }
    }

    let is_squared = matches!(fit.objective, Objective::Residuals(_));
    let error = |formula: usize, trains: bool| {
        let cases = problem.cases.iter().zip(&estimate.scores).filter(|own| own.0.trains == trains);
        let scores = cases.flat_map(|own| own.1).map(|row| row[formula]);
        let (sum, samples) =
            scores.fold((0.0, 0), |(sum, samples), own| (sum + own.sum, samples + own.samples));
        (samples > 0)
            .then(|| sum / samples as f64)
            .map(|mean| if is_squared { mean.sqrt() } else { mean })
    };
    let rows = |trains: bool| {
        let cases = problem.cases.iter().zip(&estimate.scores).filter(|own| own.0.trains == trains);
        cases.map(|own| own.1.len()).sum()
    };
    let value = |place: usize| FittedValue {
        name: parameters[place].name.to_string(),
        unit: parameters[place].unit.into(),
        value: coordinates[place].value(point[place]),
        sd: Some(estimate.errors[solved][place]).filter(|error| error.is_finite()),
    };
    let errors = fit.objective.formulas().enumerate().map(|(formula, own)| FitError {
        formula: own.text().into(),
        unit: plan.run.unit(own).into(),
        training: error(formula, true),
        others: error(formula, false),
    });
    Some(FitSummary {
        engine: plan.engine(first).name().into(),
        case: plan.sweep(first).narrowing(plan.in_sweep(first), &grid.fitted_together()),
        values: (0..problem.shared).map(value).collect(),
        least_squares: is_squared,
        errors: errors.collect(),
        training_rows: rows(true),
        other_rows: rows(false),
        from_scatter: estimate.from_scatter,
        simulations: prober.simulations[index],
        warnings,
    })
}

/// Each warning, with the cases that it is about.
fn warnings_by_case(
    problem: &Problem,
    solution: &Solution,
    estimate: &Estimate,
    parameters: &[&Parameter],
) -> BTreeMap<String, Vec<usize>> {
    let name = |index: &usize| format!("`{}`", parameters[*index].name);
    let mut warnings = BTreeMap::<String, Vec<usize>>::new();
    for (place, case) in problem.cases.iter().enumerate() {
        let Some(point) = solution.point_of(place) else { continue };
        let doubts = estimate.doubts.iter().filter(|own| own.1.is_none_or(|about| about == place));
        let mut all: Vec<String> = doubts
            .map(|(doubt, _)| match doubt {
                Doubt::Confounded(indices) => {
                    let names = indices.iter().map(name).collect::<Vec<_>>().join(" and ");
                    format!("the data cannot tell {names} apart: fix one, or measure what separates them")
                }
                Doubt::Undetermined(index) => format!("the data do not determine {}", name(index)),
                Doubt::Rough(index) => format!(
                    "the data do not determine {}, or the residuals jump with it and need `minimize`",
                    name(index)
                ),
            })
            .collect();
        for (index, (coordinate, &x)) in case.coordinates.iter().zip(&point).enumerate() {
            let side = if x == 0.0 { "lower" } else { "upper" };
            let bound = (index < problem.shared)
                .then(|| format!(", {}", quantity(coordinate.value(x), parameters[index].unit)));
            let words =
                format!("{} is on its {side} bound{}", name(&index), bound.unwrap_or_default());
            all.extend([0.0, 1.0].contains(&x).then_some(words));
        }
        if !solution.shared.settled || !solution.own[place].settled {
            all.push("the fit ran out of rounds before it settled".into());
        }
        all.sort();
        all.dedup();
        all.into_iter().for_each(|words| warnings.entry(words).or_default().push(place));
    }
    warnings
}
