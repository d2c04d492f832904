//! What running a study yields: tables, verdicts, and the motion that its report shows.

mod change;
pub(crate) mod fault;
mod fit;
mod motion;
pub(crate) mod noise;
mod rerun;
mod shard;
pub(crate) mod summary;
mod table;
mod trend;
mod verdict;

use std::collections::BTreeMap;

pub(crate) use change::{ChangeKind, ChangedValue, SnapshotChange};
pub(crate) use fit::{FitError, FitSummary, FittedValue};
pub(crate) use motion::{Dots, Recording, Replay, Trace, Traces};
pub(crate) use noise::Noise;
pub(crate) use rerun::Rerun;
pub(crate) use shard::{Shard, Tally};
pub(crate) use summary::{Provenance, Summary};
pub(crate) use table::{
    Cells, EngineSweep, Kind, Line, RawColumn, RawTable, Role, Selection, TraceTable, group_by,
    groups_along, rows_where,
};
pub use table::{Column, Status, Table};
pub use verdict::{CheckOutcome, EngineVerdict, Verdict};
pub(crate) use verdict::{Counts, RowVerdict};

/// The results of one study.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The selected engines, in order.
    pub(crate) engines: Vec<String>,
    /// In the order of the study's runs.
    pub(crate) runs: Vec<RunOutcome>,
    /// In the order of the study's checks.
    pub(crate) checks: Vec<CheckOutcome>,
    /// By the plot's index in the study.
    pub(crate) traces: BTreeMap<usize, Traces>,
    /// By the replay's index in the study.
    pub(crate) replays: BTreeMap<usize, Replay>,
    /// Likely slips in the study, each rendered with its line.
    pub(crate) warnings: Vec<String>,
    pub(crate) provenance: Provenance,
    pub(crate) tally: Tally,
}

/// The results of one run. Its table is saved beside the page, as `NAME.csv` and `NAME.parquet`.
#[derive(Clone, Debug)]
pub(crate) struct RunOutcome {
    pub name: String,
    pub table: Table,
    pub models: Vec<NativeModel>,
    pub fits: Vec<FitSummary>,
    /// It is saved as `NAME.trace.parquet`.
    pub trace: Option<TraceTable>,
}

impl RunOutcome {
    pub fn trace_file(run: &str) -> String {
        format!("{run}.trace.parquet")
    }
}

/// A row's scene in its engine's own format.
#[derive(Clone, Debug)]
pub(crate) struct NativeModel {
    pub row: usize,
    /// Where it is saved, relative to the study's page.
    pub file: String,
    pub text: String,
}

impl Outcome {
    /// The table of the run with this name.
    pub fn table(&self, run: &str) -> Option<&Table> {
        self.runs.iter().find(|outcome| outcome.name == run).map(|outcome| &outcome.table)
    }

    /// The time series that the run with this name asks for with `trace`, as the columns of its file.
    pub fn trace(&self, run: &str) -> Option<polars::frame::DataFrame> {
        Some(self.runs.iter().find(|outcome| outcome.name == run)?.trace.as_ref()?.frame())
    }

    /// Every check, in the order of the study.
    pub fn checks(&self) -> &[CheckOutcome] {
        &self.checks
    }
}
