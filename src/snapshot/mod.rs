//! Snapshots: each study's verdicts and measures as text, in insta's file format.

mod record;
mod text;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::engine::{Capabilities, Entry};
use crate::notebook::Study;
use crate::output::{self, OutputError};
use crate::results::{ChangeKind, Outcome, SnapshotChange};
use text::{Snapshot, Tolerances};

/// insta's front matter. Its description is how we know a file of ours.
const HEADER: &str = "---\ndescription: Written by study verify, revision 2\n---\n";
const MARK: &str = "Written by study verify";
const CURRENT: &str = ".snap";
/// The end of the description in the first release, whose positions were of first order.
const FIRST_MARK: &str = "Written by study verify\n";
/// What `cargo insta review` looks for.
const PENDING: &str = ".snap.new";

/// The snapshots that do not match.
#[derive(Debug, Default)]
pub struct Changes(pub(crate) Vec<SnapshotChange>);

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each one's study, what is wrong with it in a word, and its diff.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.0.iter().map(|change| (&*change.study, change.kind.as_str(), &*change.diff))
    }
}

/// A folder of snapshots, being compared or rewritten.
pub struct Golden {
    folder: PathBuf,
    accept: bool,
    tolerances: Tolerances,
    /// Without `accept`, what does not match; with it, what was rewritten or removed.
    pub changes: Changes,
    /// With `accept`, the orphans that stay because they are not ours to remove.
    pub foreign: Vec<PathBuf>,
    /// Without `accept`, the studies whose snapshots match, but lack the digests of their cases.
    pub dated: Vec<String>,
    /// Without `accept`, the studies in which our solver differs from the first release's snapshot.
    pub first_order: Vec<String>,
}

impl Golden {
    pub fn new(folder: &Path, accept: bool, engines: &[Entry]) -> Self {
        let tolerance = |entry: &Entry| Some((entry.engine.name().into(), entry.snapshot?));
        let tolerances = engines.iter().filter_map(tolerance).collect();
        let (changes, foreign, dated, first_order) = Default::default();
        Self { folder: folder.into(), accept, tolerances, changes, foreign, dated, first_order }
    }

    /// Compares a study's results with its snapshot, and saves them if they differ: in its place
    /// if they are accepted, else beside it for review.
    pub fn compare(&mut self, study: &Study, outcome: &Outcome) -> Result<(), OutputError> {
        let [current, pending] = [CURRENT, PENDING].map(|end| self.path(&study.name, end));
        let saved = read(&current)?;
        let old = Snapshot::parse(saved.as_deref().unwrap_or_default());
        let fresh = record::snapshot(study, outcome, &self.tolerances).with_absent_engines(&old);
        let mut new = fresh.clone().within(&self.tolerances, &old);
        let whole = new.to_string();
        if !self.accept {
            new = new.dated_like(&old);
        }
        let text = new.to_string();
        if saved.as_deref().map(str::trim_end) == Some(text.trim_end()) {
            self.dated.extend((text != whole).then(|| study.name.clone()));
            return remove_if_ours(&pending).map(drop);
        }
        let differences = new.differences(&old);
        let is_ours_to_explain =
            differences.iter().any(|own| Capabilities::of_stored(own.place.engine).built_in);
        if !self.accept && is_ours_to_explain && is_of_first_release(&current) {
            self.first_order.push(study.name.clone());
        }
        self.changes.0.push(SnapshotChange {
            study: study.name.clone(),
            kind: if saved.is_some() { ChangeKind::Changed } else { ChangeKind::Missing },
            diff: diff(saved.as_deref().unwrap_or_default(), &text),
            values: record::explain(differences, study, outcome),
        });
        // Results under `-P` are not those of the study, so they are not offered for review.
        if !study.overrides.is_empty() {
            return Ok(());
        }
        let path = if self.accept { &current } else { &pending };
        output::check_replaceable(path, is_ours)?;
        output::replace(path, format!("{HEADER}{fresh}").as_bytes())?;
        if self.accept {
            remove_if_ours(&pending)?;
        }
        Ok(())
    }

    /// Looks for snapshots of other studies than these, which must be all that there are.
    pub fn find_orphans(&mut self, studies: &[Study]) -> Result<(), OutputError> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let files = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<String> =
            files.filter_map(|file| file.strip_suffix(CURRENT).map(String::from)).collect();
        names.retain(|name| studies.iter().all(|study| study.name != *name));
        names.sort();
        for study in names {
            let path = self.path(&study, CURRENT);
            let saved = read(&path)?.unwrap_or_default();
            // The first release wrote one for a file without cells, which is no study.
            if Snapshot::parse(&saved).is_blank() && !self.accept {
                continue;
            }
            let diff = diff(&saved, "");
            if self.accept && !remove_if_ours(&path)? {
                self.foreign.push(path);
                continue;
            }
            let (kind, values) = (ChangeKind::Orphaned, Vec::new());
            self.changes.0.push(SnapshotChange { study, kind, diff, values });
        }
        Ok(())
    }

    fn path(&self, study: &str, ending: &str) -> PathBuf {
        self.folder.join(format!("{study}{ending}"))
    }
}

fn is_of_first_release(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| text.replace('\r', "").contains(FIRST_MARK))
}

fn is_ours(head: &str) -> bool {
    head.is_empty() || head.contains(MARK)
}

/// Whether the file is gone.
fn remove_if_ours(path: &Path) -> Result<bool, OutputError> {
    match output::check_replaceable(path, is_ours) {
        Err(OutputError::Foreign(_)) => Ok(false),
        Err(error) => Err(error),
        Ok(()) => match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound && path.exists() => {
                Err(output::failed(path)(error))
            }
            _ => Ok(true),
        },
    }
}

/// A snapshot's text, as insta reads it. A file that insta cannot read differs from any result.
fn read(path: &Path) -> Result<Option<String>, OutputError> {
    let raw = match fs::read(path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(output::failed(path)(error)),
    };
    let snapshot = raw.starts_with("---").then(|| insta::Snapshot::from_file(path).ok()).flatten();
    let text = snapshot.and_then(|snapshot| Some(format!("{}\n", snapshot.as_text()?)));
    Ok(Some(text.unwrap_or(raw)))
}

fn diff(old: &str, new: &str) -> String {
    similar::TextDiff::from_lines(old, new).unified_diff().context_radius(2).to_string()
}
