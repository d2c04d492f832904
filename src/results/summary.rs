//! summary.json: verdicts and provenance, for programs and for the index page.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    CheckOutcome, Counts, EngineSweep, EngineVerdict, FitSummary, Noise, Outcome, Rerun, Role,
    RunOutcome, Status, Table, Verdict, fault,
};
use crate::engine::EngineInfo;
use crate::notebook::{Check, Run, Study, Test};
use crate::scene::Value;
use crate::units::{Shown, count, counted};

/// The version of summary.json's layout.
pub(crate) const FORMAT: u32 = 1;

/// Every study in a report folder, by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub studies: Vec<StudySummary>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StudySummary {
    /// Its page is `NAME/index.html`.
    pub name: String,
    pub title: String,
    /// Its first paragraph, as Markdown.
    pub summary: String,
    pub topic: Option<String>,
    /// Its place within the topic.
    pub order: Option<i64>,
    /// Whether `--quick` selects it.
    #[serde(default)]
    pub quick: bool,
    pub runs: Vec<RunSummary>,
    /// One for each check and engine.
    pub checks: Vec<CheckSummary>,
    /// The reasons of `known` entries none of whose rows fail.
    pub stale: Vec<String>,
    pub provenance: Provenance,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunSummary {
    pub name: String,
    pub rows: usize,
    /// How many rows have the status `error`.
    pub errors: usize,
    /// The engine and the note of the first of them.
    pub first_error: Option<String>,
    /// The same for each engine.
    #[serde(default)]
    pub engines: Vec<EngineRows>,
    /// The columns that tell an engine's rows apart.
    pub axes: Vec<String>,
    /// The measures that depend on `cost.*`.
    pub costs: Vec<String>,
    /// Those of them that fall as costs grow.
    pub rates: Vec<String>,
    /// Those that stay as they are when all costs grow alike.
    pub ratios: Vec<String>,
    /// For each of `costs` that reads the step's time: the first row of each case, and its noise.
    #[serde(default)]
    pub noise: BTreeMap<String, Vec<(usize, Noise)>>,
    /// One for each engine and combination of swept values, if the run has a `fit`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fits: Vec<FitSummary>,
}

/// One engine's rows of a run, whether or not a check looks at them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EngineRows {
    pub engine: String,
    pub rows: usize,
    pub errors: usize,
    pub unsupported: usize,
    /// The note of the first row in error, or else of the first that is unsupported.
    pub note: Option<String>,
    /// How many rows have a result in which the solver gained energy or left a lasting overlap.
    #[serde(default)]
    pub suspect: usize,
    /// The note of the first of them.
    #[serde(default)]
    pub first_suspect: Option<String>,
}

impl EngineRows {
    /// `errors` and `unsupported` are the table's rows with those statuses.
    fn new(table: &Table, part: &EngineSweep, errors: &[usize], unsupported: &[usize]) -> Self {
        let [errors, unsupported] =
            [errors, unsupported].map(|rows| rows.iter().filter(|row| part.rows.contains(row)));
        let first = errors.clone().chain(unsupported.clone()).next();
        let is_suspect = |&row: &usize| table.notes().str(row).is_some_and(fault::is_noted);
        let suspects = part.rows.clone().filter(is_suspect);
        Self {
            suspect: suspects.clone().count(),
            first_suspect: suspects.take(1).map(|row| table.note(row).to_string()).next(),
            engine: part.engine.clone(),
            rows: part.rows.len(),
            errors: errors.count(),
            unsupported: unsupported.count(),
            note: first.map(|&row| table.note(row).to_string()),
        }
    }

    /// "2 rows in error, 1 row unsupported"; `None` if all of these rows have results.
    pub fn without_results<'a>(all: impl IntoIterator<Item = &'a Self>) -> Option<String> {
        let add = |sums: [usize; 2], own: &Self| [sums[0] + own.errors, sums[1] + own.unsupported];
        let counts = all.into_iter().fold([0; 2], add).into_iter().zip(["in error", "unsupported"]);
        let said = counts
            .filter(|(rows, _)| *rows > 0)
            .map(|(rows, state)| format!("{} {state}", counted(rows, "row")));
        said.reduce(|errors, unsupported| format!("{errors}, {unsupported}"))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckSummary {
    pub name: String,
    /// Its place among the study's checks, from 1; 0 in a summary that does not say.
    #[serde(default)]
    pub number: usize,
    pub run: String,
    pub engine: String,
    pub verdict: Verdict,
    pub rows: usize,
    pub worst_error: Option<f64>,
    /// The SI unit of the errors and the tolerance.
    pub unit: String,
    /// The study states the check in degrees, and pages show it so. The numbers here are radians.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_degrees: bool,
    /// The error of the worst row: the one that uses most of its tolerance.
    pub worst_row_error: Option<f64>,
    /// What that row was allowed: its tolerance, or the bound of a lone `below`.
    pub tolerance: Option<f64>,
    pub counts: Counts,
    /// It reads a cost, so its verdict depends on the machine.
    pub timed: bool,
    /// It compares engines with each other, which shows parity, not that any is right.
    pub parity: bool,
    pub reason: Option<String>,
    /// What the worst row measured and should have, in words.
    pub worst_row: Option<String>,
    /// The `-P` values that run that row's case alone.
    pub worst_case: Vec<String>,
    /// If that row fails or is known to: the command that shows it again.
    #[serde(default)]
    pub rerun: Option<String>,
}

/// What made a study's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// Of the study file's bytes.
    pub sha256: String,
    /// Stiction's.
    pub version: String,
    /// Absent if the build was not made from git.
    pub commit: Option<String>,
    pub cpu: String,
    /// The adapter, if the `gpu` engine ran.
    pub gpu: Option<String>,
    /// The engines that are on this machine.
    pub engines: BTreeMap<String, EngineInfo>,
    /// By engine: the settings and options that the study or `-P` sets, in place of those above.
    #[serde(default)]
    pub swept: BTreeMap<String, BTreeMap<String, Swept>>,
    /// The others, and how to get each.
    pub missing: BTreeMap<String, String>,
    /// The `-P` arguments.
    pub overrides: Vec<String>,
    /// The study as `study run` takes it: a path, or the name of a built-in one.
    pub source: String,
}

/// The values that a setting or an option takes in a study's rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Swept {
    /// Each once, in the order of the rows.
    pub values: Vec<Value>,
    /// There are more than those.
    pub more: bool,
}

impl StudySummary {
    pub fn new(study: &Study, outcome: &Outcome) -> Self {
        let checks = study.checks.iter().zip(&outcome.checks).zip(1..).flat_map(
            |((check, found), number)| {
                let (table, rerun) =
                    (&outcome.runs[check.run].table, Rerun::of_check(study, outcome, check));
                found
                    .engines
                    .iter()
                    .map(move |own| CheckSummary::new(number, check, found, own, table, &rerun))
            },
        );
        let stale = outcome.checks.iter().flat_map(|check| {
            check.stale.iter().map(|because| format!("{}: {because}", check.name))
        });
        Self {
            name: study.name.clone(),
            title: study.title.clone(),
            summary: study.summary.clone(),
            topic: study.topic.clone(),
            order: study.order,
            quick: study.quick,
            runs: outcome.runs.iter().zip(&study.runs).map(RunSummary::new).collect(),
            checks: checks.collect(),
            stale: stale.collect(),
            provenance: outcome.provenance.clone(),
        }
    }

    /// Each engine's rows of each run.
    pub fn rows(&self) -> impl Iterator<Item = &EngineRows> {
        self.runs.iter().flat_map(|run| &run.engines)
    }

    /// What stands beside a check's pass: the rows that fail within its `share`, and the rows of its
    /// run and engine that have no result.
    pub fn beside(&self, check: &CheckSummary) -> Option<String> {
        let run = self.runs.iter().filter(|run| run.name == check.run);
        let own = run.flat_map(|run| &run.engines).filter(|own| own.engine == check.engine);
        let Counts { fail, known, .. } = check.counts;
        let failing = (check.verdict == Verdict::Pass && fail + known > 0)
            .then(|| format!("{} of {} rows miss", count(fail + known), count(check.rows)));
        [failing, EngineRows::without_results(own)]
            .into_iter()
            .flatten()
            .reduce(|a, b| a + ", " + &b)
    }

    /// The runs with rows in error that count as a failure. Checks choose which rows matter, so
    /// unless `strict`, these are only the runs that have no check.
    pub fn broken_runs(&self, strict: bool) -> impl Iterator<Item = &RunSummary> {
        let checked = |run: &RunSummary| self.checks.iter().any(|check| check.run == run.name);
        self.runs.iter().filter(move |run| run.errors > 0 && (strict || !checked(run)))
    }

    /// Whether all is well. Under `strict`, nothing may be unsupported, skipped or stale either.
    pub fn passes(&self, strict: bool) -> bool {
        self.checks.iter().all(|check| check.passes(strict))
            && self.broken_runs(strict).next().is_none()
            && (!strict || self.stale.is_empty())
    }
}

impl RunSummary {
    fn new((run, cell): (&RunOutcome, &Run)) -> Self {
        let table = &run.table;
        let [errors, unsupported] =
            [Status::Error, Status::Unsupported].map(|s| table.rows_with(s));
        let costs = table.columns().filter(|column| column.role == Role::Cost);
        let costs: Vec<String> = costs.map(|column| column.name.clone()).collect();
        let moving =
            |way| costs.iter().filter(move |name| super::trend::with_cost(cell, name) == way);
        let describe = |&row: &usize| format!("{}: {}", table.engine(row), table.note(row));
        let engine_rows = |part| EngineRows::new(table, part, &errors, &unsupported);
        Self {
            name: run.name.clone(),
            rows: table.rows(),
            errors: errors.len(),
            first_error: errors.first().map(describe),
            engines: table.parts.iter().map(engine_rows).collect(),
            noise: table.noise.clone(),
            fits: run.fits.clone(),
            axes: table.axes.clone(),
            rates: moving(Ordering::Less).cloned().collect(),
            ratios: moving(Ordering::Equal).cloned().collect(),
            costs,
        }
    }
}

impl CheckSummary {
    fn new(
        number: usize,
        check: &Check,
        found: &CheckOutcome,
        engine: &EngineVerdict,
        table: &Table,
        rerun: &Rerun<'_>,
    ) -> Self {
        let worst = engine.worst.as_ref();
        let (unit, shown) = (&found.unit, Shown::new(&found.unit, found.in_degrees));
        let worst_row = worst.filter(|row| !row.error.is_nan()).map(|row| {
            // Enough digits to show where the two differ.
            let gap = (row.measured - row.expected).abs() / row.expected.abs();
            let digits = if gap > 0.0 { (2.0 - gap.log10()).clamp(3.0, 12.0) as usize } else { 3 };
            let [measured, expected] =
                [row.measured, row.expected].map(|x| shown.quantity(x, digits));
            let nearer_upper = (row.measured > row.expected) == (row.error > 0.0);
            let wanted = match &check.test {
                Test::Bounds { above: None, .. } => format!("below {expected}"),
                Test::Bounds { below: Some(_), .. } if nearer_upper => format!("below {expected}"),
                Test::Bounds { .. } => format!("above {expected}"),
                _ => format!("{expected} ± {}", shown.quantity(row.tolerance, 3)),
            };
            format!("measured {measured}, expected {wanted}")
        });
        Self {
            name: found.name.clone(),
            number,
            run: found.run.clone(),
            engine: engine.engine.clone(),
            verdict: engine.verdict,
            rows: engine.counts.total(),
            worst_error: engine.worst_error,
            unit: unit.clone(),
            in_degrees: found.in_degrees,
            worst_row_error: engine.worst_row_error,
            tolerance: engine.tolerance,
            counts: engine.counts,
            timed: found.timed,
            parity: found.parity,
            reason: engine.reason.as_deref().map(String::from),
            worst_row,
            worst_case: worst.map(|row| table.arguments(row.row, &[])).unwrap_or_default(),
            rerun: worst.filter(|_| engine.verdict.is_miss()).map(|row| rerun.command(row.row)),
        }
    }

    pub fn passes(&self, strict: bool) -> bool {
        let untried = self.rows == 0 || self.counts.unsupported + self.counts.skipped > 0;
        self.verdict != Verdict::Fail && !(strict && untried)
    }

    /// Why it does not simply pass, in one line.
    pub fn explanation(&self) -> String {
        let Counts { fail, known, unsupported, skipped, .. } = self.counts;
        let (count, state) = match self.verdict {
            Verdict::Fail => (fail, "fail"),
            Verdict::Known => (known, "fail for a known reason"),
            _ if unsupported > 0 => (unsupported, "are unsupported"),
            _ => (skipped, "are skipped"),
        };
        let rows = (self.rows > 1).then(|| format!("{count} of {} rows {state}", self.rows));
        let judged = self.verdict.is_miss();
        let parts = [rows, self.worst_row.clone().filter(|_| judged), self.reason.clone()];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}
