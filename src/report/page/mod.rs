//! Whole pages: a study's, the index of all studies, and that of the snapshots that differ.

mod engines;
mod index;
mod provenance;
mod snapshots;
mod study;

pub(crate) use index::index_page;
pub(crate) use snapshots::snapshot_page;
pub(super) use study::Notebook;
pub(crate) use study::{article, study_page};

/// The address, within a study's page, of the check with this number, from 1.
fn check_link(number: usize) -> String {
    format!("#check-{number}")
}
