//! Standard error as lines of JSON, for programs that run `study`. docs/cli.md lists the keys.

use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::Diagnostic;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

static FORMAT: OnceLock<Format> = OnceLock::new();

pub fn choose(format: Format) {
    FORMAT.get_or_init(|| format);
}

pub fn are_json() -> bool {
    FORMAT.get() == Some(&Format::Json)
}

pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let (file, line) = diagnostic.place().unzip();
    json!({
        "kind": if diagnostic.is_error() { "error" } else { "warning" },
        "message": diagnostic.message(),
        "file": file,
        "line": line,
        "hints": diagnostic.hints(),
        "rendered": diagnostic.render(false),
    })
}

/// An error or a note that has no place and no hint.
pub fn plain(kind: &str, message: &str) -> Value {
    let rendered = format!("{kind}: {message}");
    json!({ "kind": kind, "message": message, "file": null, "line": null, "hints": [], "rendered": rendered })
}
