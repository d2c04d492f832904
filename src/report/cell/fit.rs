//! A run's fits: the values with their errors, and how well they match in training and beyond.

use crate::report::grid::{Entry, Grid, Row};
use crate::report::html::{escape, with_code};
use crate::results::{FitSummary, FittedValue, Table};
use crate::units::{Shown, count};

const SHOWN_FITS: usize = 100;
const SHOWN_WARNINGS: usize = 12;

/// A row for each engine and combination of swept values, and what to say under the table.
pub(crate) fn table(fits: &[FitSummary], run: &Table) -> (Grid, Vec<String>) {
    let Some(first) = fits.first() else { return Default::default() };
    let mut names: Vec<&str> = Vec::new();
    for value in fits.iter().flat_map(|fit| &fit.values) {
        names.extend((!names.contains(&&*value.name)).then_some(&*value.name));
    }
    let has_cases = fits.iter().any(|fit| !fit.case.is_empty());
    let has_others = fits.iter().any(|fit| fit.other_rows > 0);
    let mut titles = vec!["engine".to_string()];
    titles.extend(has_cases.then(|| "swept".into()));
    titles.extend(names.iter().map(ToString::to_string));
    for error in &first.errors {
        let what = match (first.least_squares, first.errors.len()) {
            (true, 1) => "rms residual".into(),
            (true, _) => format!("rms of {}", error.formula),
            (false, _) => format!("mean {}", error.formula),
        };
        match has_others {
            true => titles.extend([format!("{what}, training"), "other rows".into()]),
            false => titles.push(what),
        }
    }
    titles.extend(["rows".into(), "simulations".into()]);

    let row = |fit: &FitSummary| {
        let mut entries = vec![Entry::engine(&fit.engine)];
        entries.extend(has_cases.then(|| Entry::text(fit.case.join(", "))));
        for name in &names {
            let value = fit.values.iter().find(|value| value.name == *name);
            entries.push(Entry::text(value.map_or("–".into(), |value| spelt(value, run))));
        }
        for error in &fit.errors {
            let shown = [error.training].into_iter().chain(has_others.then_some(error.others));
            entries
                .extend(shown.map(|own| Entry::quantity(own.unwrap_or(f64::NAN), &error.unit, 3)));
        }
        let others =
            if has_others { format!(" + {}", count(fit.other_rows)) } else { String::new() };
        entries.push(Entry::text(count(fit.training_rows) + &others));
        entries.push(Entry::text(count(fit.simulations)));
        Row::new(entries)
    };
    let grid = Grid { titles, rows: fits.iter().take(SHOWN_FITS).map(row).collect() };

    let mut notes = vec![match first.least_squares {
        true => "The fitted values by least squares, each ± its standard error.".to_string(),
        false => {
            "The fitted values, each ± its standard error from a bootstrap, which needs five training cases.".into()
        }
    }];
    notes.extend(has_others.then(|| "Only the training rows decided them.".into()));
    notes.extend(fits.iter().any(|fit| fit.from_scatter).then(|| {
        "Where the cases disagree by more than their noise explains, the errors come from their scatter.".into()
    }));
    notes.extend((fits.len() > SHOWN_FITS).then(|| "The CSV file has the other fits.".into()));
    (grid, notes)
}

/// A fitted value, in the unit in which its column is shown.
fn spelt(value: &FittedValue, run: &Table) -> String {
    let column = run.column(&value.name);
    let Shown { unit, factor } = column.map_or(Shown::new(&value.unit, false), |own| own.shown());
    let (name, sd) = (value.name.clone(), value.sd.map(|sd| sd * factor));
    FittedValue { name, unit: unit.into(), value: value.value * factor, sd }.spelt()
}

/// As HTML. Fits with the same warning share its line.
pub(crate) fn warnings(fits: &[FitSummary]) -> String {
    let line = |(subjects, words): (String, &str)| {
        format!(
            "<p class=\"callout known\"><b>{}</b>: {}.</p>",
            escape(&subjects),
            with_code(words)
        )
    };
    FitSummary::warnings(fits).into_iter().take(SHOWN_WARNINGS).map(line).collect()
}
