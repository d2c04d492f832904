//! Reports: pages that open from disk and load nothing. This module writes no file itself.
//!
//! A `page` is put together from `prose`, and from the output of each `cell`. Templates, the style
//! sheet and the scripts are embedded.

mod cell;
mod glossary;
pub(crate) mod grid;
pub(crate) mod html;
mod page;
pub(crate) mod plot;
mod prose;
mod rows;
mod stand_ins;
pub(crate) mod template;

pub(crate) use cell::replay::file::replay_files;
pub use html::escape;
pub(crate) use page::{article, index_page, snapshot_page, study_page};
pub(crate) use plot::round_step;
pub(crate) use prose::inline::text as inline_text;

/// A page could not be rendered. That is a fault in our templates, never in a study.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot render the report: {0}")]
pub struct ReportError(String);

/// Any other page in the reports' style. The caller has escaped the text in `body`.
pub fn page(title: &str, body: &str) -> Result<String, ReportError> {
    let layout = template::Layout { title, modules: template::PAGE_SCRIPT, ..Default::default() };
    layout.around(&format!("<main>{body}</main>"))
}
