//! What checks found.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The outcome of a check, for one row or one engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// Within the tolerance.
    Pass,
    /// Outside it, or without a value.
    Fail,
    /// Outside it for a stated reason, and by no more than stated.
    Known,
    /// The engine lacks a feature that the run uses.
    Unsupported,
    /// The engine is not on this machine, or there is no row to check.
    Skipped,
}

impl Verdict {
    /// The word in reports and in summary.json.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Known => "known",
            Self::Unsupported => "unsupported",
            Self::Skipped => "skipped",
        }
    }

    /// Whether it is a failure, with or without a stated reason.
    pub(crate) fn is_miss(self) -> bool {
        matches!(self, Self::Fail | Self::Known)
    }

    /// Which of several speaks for all: a failure outranks the rest, and a pass what did not run.
    pub(crate) fn gravity(self) -> u8 {
        match self {
            Self::Skipped => 0,
            Self::Unsupported => 1,
            Self::Pass => 2,
            Self::Known => 3,
            Self::Fail => 4,
        }
    }
}

/// How many rows have each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub pass: usize,
    pub fail: usize,
    pub known: usize,
    pub unsupported: usize,
    pub skipped: usize,
}

impl Counts {
    pub fn add(&mut self, verdict: Verdict) {
        *match verdict {
            Verdict::Pass => &mut self.pass,
            Verdict::Fail => &mut self.fail,
            Verdict::Known => &mut self.known,
            Verdict::Unsupported => &mut self.unsupported,
            Verdict::Skipped => &mut self.skipped,
        } += 1;
    }

    pub fn total(&self) -> usize {
        self.pass + self.fail + self.known + self.unsupported + self.skipped
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            pass: a.pass + b.pass,
            fail: a.fail + b.fail,
            known: a.known + b.known,
            unsupported: a.unsupported + b.unsupported,
            skipped: a.skipped + b.skipped,
        })
    }
}

/// One row under one check. A number that does not apply is NaN.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RowVerdict {
    /// The row of the run's table.
    pub row: usize,
    pub verdict: Verdict,
    /// The check's value; under `order`, the order observed in the row's group.
    pub measured: f64,
    /// The answer, the nearer bound, the first row of the group, or the order.
    pub expected: f64,
    /// |measured − expected|; under `below` and `above`, the distance past the bound, or 0.
    pub error: f64,
    /// The largest error that passes; 0 under `below` and `above`.
    pub tolerance: f64,
    /// The `because` of a known failure, or why there is nothing to compare.
    pub reason: Option<Arc<str>>,
}

impl RowVerdict {
    /// Orders rows of one verdict, by how near they come to failing or how far they fail.
    pub fn badness(&self) -> f64 {
        match self.error {
            error if error.is_nan() => f64::INFINITY,
            error if self.tolerance > 0.0 => error / self.tolerance,
            0.0 => -(self.measured - self.expected).abs(),
            error => error,
        }
    }
}

/// One check on one engine.
#[derive(Clone, Debug, PartialEq)]
pub struct EngineVerdict {
    pub(crate) engine: String,
    pub(crate) verdict: Verdict,
    pub(crate) counts: Counts,
    /// In the order of the table.
    pub(crate) rows: Vec<RowVerdict>,
    /// The row to show first: the worst failure, else the nearest to one.
    pub(crate) worst: Option<RowVerdict>,
    /// In the value's own unit. Under `below` alone it is the largest value itself, which is an
    /// error against zero; under other bounds, the distance past them.
    pub(crate) worst_error: Option<f64>,
    /// The same of the row `worst`. Where tolerances differ, it need not be the largest.
    pub(crate) worst_row_error: Option<f64>,
    /// What that row was allowed: its tolerance, or the bound of a lone `below`.
    pub(crate) tolerance: Option<f64>,
    /// Why the verdict is not `pass`, where the numbers do not say.
    pub(crate) reason: Option<Arc<str>>,
}

impl EngineVerdict {
    /// The engine's name.
    pub fn engine(&self) -> &str {
        &self.engine
    }

    /// The verdict on all of its rows together.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The largest error of any row, in the value's own unit.
    pub fn worst_error(&self) -> Option<f64> {
        self.worst_error
    }
}

/// One check, on every engine.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckOutcome {
    pub(crate) name: String,
    /// The name of the run that it reads.
    pub(crate) run: String,
    /// The SI unit of its errors, if known.
    pub(crate) unit: String,
    /// People are shown them in degrees.
    pub(crate) in_degrees: bool,
    /// It reads a cost, so its verdicts depend on the machine.
    pub(crate) timed: bool,
    /// It compares engines with each other, which shows parity, not that any is right.
    pub(crate) parity: bool,
    /// Those with a row to check; if there is none, every engine, as `skipped`.
    pub(crate) engines: Vec<EngineVerdict>,
    /// The `because` of each `known` entry none of whose rows fail.
    pub(crate) stale: Vec<String>,
}

impl CheckOutcome {
    /// Its name in the study.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its verdict on each engine of the run.
    pub fn engines(&self) -> &[EngineVerdict] {
        &self.engines
    }

    /// The verdicts on its rows, in the order of the table.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &RowVerdict> {
        self.engines.iter().flat_map(|engine| &engine.rows)
    }
}
