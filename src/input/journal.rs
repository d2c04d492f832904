//! The files that have been read or looked for, so that the preview can tell when one changes.
//!
//! Asking the file system again finds what a subscription to its events would miss: a file in a
//! folder that does not exist yet, a folder or a link that is replaced, and a change over a network.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sought {
    File(PathBuf),
    Matches(String),
}

#[derive(PartialEq)]
enum Seen {
    /// Its size and when it was written, if it is there.
    File(Option<(u64, Option<SystemTime>)>),
    Matches(Vec<PathBuf>),
}

/// `None` unless a preview has begun it.
static JOURNAL: Mutex<Option<BTreeMap<Sought, Seen>>> = Mutex::new(None);

fn journal() -> MutexGuard<'static, Option<BTreeMap<Sought, Seen>>> {
    JOURNAL.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sought {
    fn look(&self) -> Seen {
        match self {
            Self::File(path) => {
                Seen::File(path.metadata().ok().map(|file| (file.len(), file.modified().ok())))
            }
            Self::Matches(pattern) => {
                Seen::Matches(glob::glob(pattern).into_iter().flatten().flatten().collect())
            }
        }
    }
}

fn note(sought: impl FnOnce() -> Sought) {
    if let Some(journal) = &mut *journal() {
        journal.entry(sought()).or_insert_with_key(Sought::look);
    }
}

/// To be called before a file is read, so that a change during the reading counts.
pub(super) fn note_file(path: &Path) {
    note(|| Sought::File(path.into()));
}

/// The same for the files that match a pattern.
pub(crate) fn note_pattern(pattern: &str) {
    note(|| Sought::Matches(pattern.into()));
}

/// Starts an empty journal.
pub(crate) fn begin() {
    *journal() = Some(BTreeMap::new());
}

/// Whether anything in the journal has changed since it was noted, or since the last call.
pub(crate) fn has_changed() -> bool {
    let mut changed = false;
    for (sought, seen) in journal().iter_mut().flatten() {
        let now = sought.look();
        changed |= now != *seen;
        *seen = now;
    }
    changed
}
