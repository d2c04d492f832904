//! The `check` cell: the formula, a verdict for each engine, and the rows, failing ones first.

use std::cmp::Ordering;

use serde_json::json;

use super::statement;
use crate::engine::Capabilities;
use crate::notebook::{Check, Test};
use crate::report::grid::{Entry, Grid, Row, tally};
use crate::report::html::with_code;
use crate::report::page::Notebook;
use crate::report::rows;
use crate::report::{ReportError, glossary, template};
use crate::results::{CheckOutcome, EngineVerdict, Rerun, RowVerdict, Table, Verdict};
use crate::units::{Shown, counted};

const SHOWN_ROWS: usize = 60;
/// Enough digits to see where a measured value and its answer part.
const VALUE_DIGITS: usize = 6;
const NUMBER_TITLES: [&str; 4] = ["measured", "expected", "error", "tolerance"];

pub(crate) fn render(notebook: &Notebook<'_>, index: usize) -> Result<String, ReportError> {
    let (check, outcome) = (&notebook.study.checks[index], &notebook.outcome.checks[index]);
    // An engine that is not on this machine is named once, at the head of the page.
    let missing = &notebook.outcome.provenance.missing;
    let mut engines: Vec<_> = outcome.engines.iter().collect();
    if engines.iter().any(|own| !missing.contains_key(&own.engine)) {
        engines.retain(|own| !missing.contains_key(&own.engine));
    }
    let cell = Cell { notebook, check, outcome, engines, table: notebook.table(check.run) };
    let verdicts = cell.engines.iter().map(|engine| engine.verdict);
    let verdict = verdicts.max_by_key(|verdict| verdict.gravity()).unwrap_or(Verdict::Skipped);
    let total: usize = cell.engines.iter().map(|engine| engine.rows.len()).sum();
    let has_more = cell.engines.iter().any(|engine| engine.rows.len() > 1) || verdict.is_miss();
    let view = json!({
        "id": format!("check-{}", index + 1),
        "name": check.name,
        "verdict": verdict.as_str(),
        "meaning": glossary::verdict(verdict),
        "formula": statement::of(check),
        "definitions": statement::definitions(check, &notebook.study.runs[check.run]),
        "engines": cell.engines().render()?,
        "notes": cell.notes(),
        "rows": if has_more { cell.rows().render()? } else { String::new() },
        "rows_title": match total {
            ..=SHOWN_ROWS => format!("{}, the worst first", counted(total, "row")),
            _ => format!("the worst {SHOWN_ROWS} of {}", counted(total, "row")),
        },
    });
    template::render("check.html", &view)
}

struct Cell<'a> {
    notebook: &'a Notebook<'a>,
    check: &'a Check,
    outcome: &'a CheckOutcome,
    /// Those of the outcome's that are shown.
    engines: Vec<&'a EngineVerdict>,
    table: &'a Table,
}

impl Cell<'_> {
    /// Each engine's verdict, with its worst row.
    fn engines(&self) -> Grid {
        let row = |engine: &EngineVerdict| {
            let mut entries = vec![Entry::engine(&engine.engine), Entry::verdict(engine.verdict)];
            entries.extend(self.numbers(engine.worst.as_ref()));
            entries.push(Entry::text(tally(&engine.counts)));
            let reason = engine.reason.as_deref().filter(|_| engine.verdict != Verdict::Known);
            Row {
                failed: engine.verdict == Verdict::Fail,
                reason: reason.unwrap_or_default().into(),
                ..Row::new(entries)
            }
        };
        let titles = ["engine", "verdict"].iter().chain(self.number_titles()).chain(&["rows"]);
        let mut grid = Grid::new(titles.copied(), self.engines.iter().copied().map(row));
        if self.engines.iter().any(|engine| engine.rows.len() > 1) {
            grid.titles[2].insert_str(0, "worst row: ");
        }
        grid
    }

    fn rows(&self) -> Grid {
        let mut worst: Vec<&RowVerdict> = self.engines.iter().flat_map(|own| &own.rows).collect();
        if worst.len() > SHOWN_ROWS {
            worst.select_nth_unstable_by(SHOWN_ROWS, |a, b| worst_first(a, b));
            worst.truncate(SHOWN_ROWS);
        }
        worst.sort_by(|a, b| worst_first(a, b));
        let rerun = Rerun::of_check(self.notebook.study, self.notebook.outcome, self.check);
        let has_cases = !self.table.axes.is_empty();
        let row = |found: &RowVerdict| {
            let mut entries =
                vec![Entry::engine(self.table.engine(found.row)), Entry::verdict(found.verdict)];
            entries.extend(
                has_cases.then(|| Entry::text(rows::labels(self.table.axis_columns(), found.row))),
            );
            entries.extend(self.numbers(Some(found)));
            let failed = found.verdict == Verdict::Fail;
            let reason = found.reason.as_deref().filter(|_| failed).unwrap_or_default().into();
            let command =
                if found.verdict.is_miss() { rerun.command(found.row) } else { String::new() };
            Row { entries, failed, reason, command }
        };
        let titles = ["engine", "verdict"].iter().chain(has_cases.then_some(&"case"));
        Grid::new(titles.chain(self.number_titles()).copied(), worst.into_iter().map(row))
    }

    fn number_titles(&self) -> &'static [&'static str] {
        match self.check.test {
            Test::Bounds { .. } => &["measured", "bound", "past it by"],
            _ => &NUMBER_TITLES,
        }
    }

    fn numbers(&self, found: Option<&RowVerdict>) -> Vec<Entry> {
        let values = found
            .map_or([f64::NAN; 4], |row| [row.measured, row.expected, row.error, row.tolerance]);
        let digits = match self.check.test {
            Test::Bounds { .. } => [4, 4, 2, 2],
            _ => [VALUE_DIGITS, VALUE_DIGITS, 2, 2],
        };
        let Shown { unit, factor } = Shown::new(&self.outcome.unit, self.outcome.in_degrees);
        let entries = values
            .into_iter()
            .zip(digits)
            .map(|(x, digits)| Entry::quantity(x * factor, unit, digits));
        entries.take(self.number_titles().len()).collect()
    }

    fn notes(&self) -> Vec<serde_json::Value> {
        let note = |class: &str, label: &str, text: &str| json!({ "class": class, "label": label, "text": with_code(text) });
        let mut reasons: Vec<&str> = Vec::new();
        for row in self.outcome.rows() {
            let reason = row.reason.as_deref().filter(|_| row.verdict == Verdict::Known);
            reasons.extend(reason.filter(|reason| !reasons.contains(reason)));
        }
        let known = |reason| format!("Outside the tolerance, for a stated reason: {reason}");
        let known = reasons.iter().map(|reason| note("known", "known", &known(reason)));
        let stale = |reason| format!("No row fails any more for this stated reason: {reason}");
        let stale = self.outcome.stale.iter().map(|reason| note("known", "stale", &stale(reason)));
        let is_ours = |engine: &EngineVerdict| Capabilities::of_stored(&engine.engine).built_in;
        let ours = self.outcome.engines.iter().all(is_ours);
        let parity = (self.outcome.parity && ours).then(|| {
            note("", "", "This is parity: the built-in engines agree, which does not show that they are right.")
        });
        let software = self.notebook.software_note(self.outcome.timed);
        known.chain(stale).chain(parity).chain(software.map(|text| note("", "", &text))).collect()
    }
}

/// Failures, then known ones, then passes; within each, those that use most of their tolerance.
fn worst_first(a: &RowVerdict, b: &RowVerdict) -> Ordering {
    // Rows that did not run rank alike.
    let rank = |row: &RowVerdict| row.verdict.gravity().max(Verdict::Unsupported.gravity());
    rank(b).cmp(&rank(a)).then(b.badness().total_cmp(&a.badness())).then(a.row.cmp(&b.row))
}
