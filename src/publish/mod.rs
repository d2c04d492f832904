//! The report folder: each study's files, and the index and summary of them all.

mod junit;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

pub use junit::Junit;

use crate::notebook::Study;
use crate::output::{Output, OutputError};
use crate::report::{self, ReportError};
use crate::results::summary::{FORMAT, StudySummary};
use crate::results::{Outcome, RunOutcome, Summary};
use crate::snapshot::Changes;

const INDEX: &str = "index.html";
const SUMMARY: &str = "summary.json";
const SNAPSHOTS: &str = "snapshots.html";

/// The index grows with the folder, so writing it after each of many quick studies would take time
/// quadratic in their number. It waits this many times as long as it took.
const INDEX_PAUSE: u32 = 20;

/// Why a report was not written.
#[derive(Debug, thiserror::Error)]
pub enum PublishError {
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Report(#[from] ReportError),
}

/// A folder that is about to get the reports of some studies.
pub struct Reports {
    folder: PathBuf,
    /// The studies that it will then hold.
    names: Vec<String>,
    /// Whether a study has been written since the index was.
    index_is_behind: bool,
    /// When the index may next be written without waiting for the last study.
    index_due: Instant,
}

impl Reports {
    /// Makes sure that the reports can be written, before any time goes into computing them.
    pub fn prepare(folder: &Path, studies: &[Study]) -> Result<Self, OutputError> {
        let output = Output::open(folder)?;
        let mut names: BTreeSet<String> = saved_summaries(&output, folder).into_keys().collect();
        output.claim(INDEX)?;
        output.claim(SUMMARY)?;
        drop(output);
        for study in studies {
            let output = Output::open_below(folder, &study.name)?;
            let tables = study.runs.iter().flat_map(|run| table_files(&run.name));
            let traced = study.runs.iter().filter(|run| run.trace.is_some());
            let traces = traced.map(|run| RunOutcome::trace_file(&run.name));
            for file in tables.chain(traces).chain([INDEX.into(), SUMMARY.into()]) {
                output.claim(&format!("{}/{file}", study.name))?;
            }
            names.insert(study.name.clone());
        }
        let names = names.into_iter().collect();
        Ok(Self { folder: folder.into(), names, index_is_behind: false, index_due: Instant::now() })
    }

    /// The page of all studies, or of one.
    pub fn page(&self, study: Option<&str>) -> PathBuf {
        self.folder.join(study.unwrap_or_default()).join(INDEX)
    }

    /// Replaces one study's files, and now and then the index. [`Self::update_index`] must follow.
    pub fn publish(
        &mut self,
        study: &Study,
        outcome: &Outcome,
    ) -> Result<StudySummary, PublishError> {
        let page = report::study_page(study, outcome, &self.names)?;
        let own = StudySummary::new(study, outcome);
        let inside = |file: &str| format!("{}/{file}", study.name);

        let mut output = Output::open_below(&self.folder, &study.name)?;
        for run in &outcome.runs {
            let [csv, parquet] = table_files(&run.name);
            output.stage_with(&inside(&csv), |file| run.table.write_csv(file))?;
            output.stage_with(&inside(&parquet), |file| run.table.write_parquet(file))?;
            if let Some(trace) = &run.trace {
                let name = inside(&RunOutcome::trace_file(&run.name));
                output.stage_with(&name, |file| trace.write_parquet(file))?;
            }
            for model in &run.models {
                output.stage(&inside(&model.file), model.text.as_bytes())?;
            }
        }
        for replay in report::replay_files(study, outcome) {
            output.stage_with(&inside(&replay.name), |file| replay.write(file))?;
        }
        output.stage(&inside(INDEX), page.as_bytes())?;
        stage_json(&mut output, &inside(SUMMARY), &own)?;
        output.commit(|_| true)?;
        self.index_is_behind = true;
        if Instant::now() >= self.index_due {
            self.update_index()?;
        }
        Ok(own)
    }

    /// Brings the index and the summary of all studies up to date.
    pub fn update_index(&mut self) -> Result<(), PublishError> {
        if !self.index_is_behind {
            return Ok(());
        }
        let mut output = Output::open(&self.folder)?;
        let started = Instant::now();
        let studies = saved_summaries(&output, &self.folder).into_values().collect();
        let summary = Summary { format: FORMAT, studies };
        stage_json(&mut output, SUMMARY, &summary)?;
        output.stage(INDEX, report::index_page(&summary)?.as_bytes())?;
        output.commit(|_| false)?;
        self.index_is_behind = false;
        self.index_due = Instant::now() + INDEX_PAUSE * started.elapsed();
        Ok(())
    }

    /// Writes the page of changed snapshots, or removes it if there is none. Returns its path.
    pub fn publish_changes(&self, changes: &Changes) -> Result<Option<PathBuf>, PublishError> {
        let mut output = Output::open(&self.folder)?;
        if !changes.is_empty() {
            output.stage(SNAPSHOTS, report::snapshot_page(&changes.0)?.as_bytes())?;
        }
        output.commit(|file| file == SNAPSHOTS)?;
        Ok((!changes.is_empty()).then(|| self.folder.join(SNAPSHOTS)))
    }
}

fn table_files(run: &str) -> [String; 2] {
    [format!("{run}.csv"), format!("{run}.parquet")]
}

fn stage_json(
    output: &mut Output,
    name: &str,
    value: &impl serde::Serialize,
) -> Result<(), OutputError> {
    output.stage_with(name, |file| {
        serde_json::to_writer_pretty(&mut *file, value)?;
        std::io::Write::write_all(file, b"\n")
    })
}

/// The studies that earlier runs left in the folder. One that is damaged drops out of the index.
fn saved_summaries(output: &Output, folder: &Path) -> BTreeMap<String, StudySummary> {
    let read = |name: String| {
        folder.join(&name).join(INDEX).is_file().then_some(())?;
        let summary = serde_json::from_slice(&fs::read(folder.join(&name).join(SUMMARY)).ok()?);
        Some((name, summary.ok()?))
    };
    output.subfolders_with(SUMMARY).into_iter().filter_map(read).collect()
}
