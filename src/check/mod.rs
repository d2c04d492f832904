//! Checks: from a run's table to verdicts.

mod compare;
mod known;
mod select;

use std::sync::Arc;

use crate::engine::Entry;
use crate::notebook::{Check, Study, Test};
use crate::results::{CheckOutcome, Counts, EngineVerdict, RowVerdict, Table, Verdict};
use crate::units::Shown;

pub(crate) use select::matches_nothing;

/// Why a check has no row.
const NO_ROWS: &str = "no row of this selection of engines and parameters is checked";

/// `selected` are the engines in use, with their known failures.
pub(crate) fn judge(
    study: &Study,
    check: &Check,
    table: &Table,
    selected: &[Entry],
) -> CheckOutcome {
    let mut rows = compare::rows(check, table, &select::rows(check.filter.as_deref(), table));
    let stale = known::excuse(&study.name, check, table, selected, &mut rows);

    let mut engines = Vec::new();
    for part in table.parts.iter().rev() {
        let first = rows.partition_point(|verdict| verdict.row < part.rows.start);
        let own = if first == 0 { std::mem::take(&mut rows) } else { rows.split_off(first) };
        if !own.is_empty() {
            engines.insert(0, conclude(check, &part.engine, own));
        }
    }
    if engines.is_empty() {
        let names = selected.iter().map(|entry| entry.engine.name());
        engines = names.map(|name| conclude(check, name, Vec::new())).collect();
    }

    let unit = unit(check, table);
    let across_engines = check.across() == Some("engine");
    CheckOutcome {
        name: check.name.clone(),
        run: study.runs[check.run].name.clone(),
        in_degrees: Shown::new(&unit, table.grid.degrees.cover(check)).converts(),
        unit,
        timed: check.formulas().any(|formula| table.is_timed(formula)),
        parity: across_engines || check.formulas().any(|formula| table.is_relative(formula)),
        engines,
        stale,
    }
}

/// That of the value, or else of the answer that it should equal.
fn unit(check: &Check, table: &Table) -> String {
    match (&check.test, table.unit_of(&check.value)) {
        (Test::Order { .. }, _) => String::new(),
        (Test::Expect { expect, .. }, unit) if unit.is_empty() => table.unit_of(expect),
        (_, unit) => unit,
    }
}

/// One engine's verdict, from those of its rows.
fn conclude(check: &Check, engine: &str, rows: Vec<RowVerdict>) -> EngineVerdict {
    let mut counts = Counts::default();
    rows.iter().for_each(|row| counts.add(row.verdict));
    let judged = counts.pass + counts.known + counts.fail;
    let enough = |passed: usize| passed as f64 / judged as f64 >= check.share;
    let verdict = match judged {
        0 if counts.unsupported > 0 => Verdict::Unsupported,
        0 => Verdict::Skipped,
        _ if enough(counts.pass) => Verdict::Pass,
        _ if enough(counts.pass + counts.known) => Verdict::Known,
        _ => Verdict::Fail,
    };

    let lone_below = matches!(check.test, Test::Bounds { above: None, .. });
    let error = |row: &RowVerdict| if lone_below { row.measured } else { row.error };
    let errors = rows.iter().filter(|row| !row.error.is_nan()).map(error);
    let worst = rows.iter().rev().max_by(|a, b| {
        a.verdict.gravity().cmp(&b.verdict.gravity()).then(a.badness().total_cmp(&b.badness()))
    });
    let tolerance = worst.map(|row| if lone_below { row.expected } else { row.tolerance });
    let reason = match worst {
        None => Some(Arc::from(NO_ROWS)),
        Some(row) => row.reason.clone().filter(|_| verdict != Verdict::Pass),
    };
    EngineVerdict {
        engine: engine.into(),
        verdict,
        counts,
        worst: worst.cloned(),
        worst_error: errors.reduce(f64::max),
        worst_row_error: worst.filter(|row| !row.error.is_nan()).map(error),
        tolerance: tolerance.filter(|tolerance| tolerance.is_finite()),
        reason,
        rows,
    }
}
