//! A file's text, and places in it.

use std::fmt;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use super::digest::sha256;
use super::text::{decode, unreadable};
use super::{Choices, Diagnostic, Result};

/// A text that a user wrote.
pub(crate) struct SourceText {
    /// The file as messages name it.
    pub path: String,
    /// Decoded, with `\n` for every line end.
    pub text: String,
    /// The SHA-256 of the bytes on disk, in hexadecimal.
    pub sha256: String,
}

impl SourceText {
    /// A text that comes from no file, such as an argument.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        let text: String = text.into();
        Arc::new(Self { path: path.into(), sha256: sha256(text.as_bytes()), text })
    }

    /// Reads and decodes standard input, unless it has more than `limit` bytes.
    pub fn of_standard_input(limit: u64) -> Result<Arc<Self>> {
        let (path, mut bytes) = ("<stdin>", Vec::new());
        io::stdin().take(limit + 1).read_to_end(&mut bytes).map_err(|why| unreadable(path, why))?;
        if bytes.len() as u64 > limit {
            return Err(unreadable(
                path,
                format!("it is larger than the limit of {} MiB", limit >> 20),
            ));
        }
        Ok(Arc::new(Self {
            text: decode(&bytes, path)?,
            sha256: sha256(&bytes),
            path: path.into(),
        }))
    }

    /// The span of these bytes, clamped to the text and widened to whole characters.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.ceil_char_boundary(range.end.min(self.text.len())).max(start);
        Span { source: Arc::clone(self), range: start..end }
    }

    /// The place of a slice of the text.
    pub fn span_of(self: &Arc<Self>, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        self.span(start..start + slice.len())
    }
}

impl fmt::Debug for SourceText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A range of a source text, which a diagnostic can point at.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub source: Arc<SourceText>,
    pub range: Range<usize>,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// The number of its first line, from 1.
    pub fn line(&self) -> usize {
        1 + self.source.text[..self.range.start].bytes().filter(|&byte| byte == b'\n').count()
    }

    /// A part of it, counted from its start.
    pub fn part(&self, range: Range<usize>) -> Self {
        let within = |offset: usize| (self.range.start + offset).min(self.range.end);
        self.source.span(within(range.start)..within(range.end))
    }

    /// The same for a range of `text`, which stands here. If escapes make the two differ, it is the
    /// whole span.
    pub fn part_of(&self, text: &str, range: Range<usize>) -> Self {
        if self.range.len() == text.len() { self.part(range) } else { self.clone() }
    }

    /// Fails with an error here, and a hint on what to do about it.
    pub fn refuse<T>(&self, message: impl Into<String>, hint: impl Into<String>) -> Result<T> {
        Err(self.error(message).hint(hint))
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self)
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(message).at(self)
    }

    /// The error for a name that is none of the `known` ones, with the nearest of those.
    pub fn unknown(&self, kind: &str, name: &str, known: impl Choices) -> Diagnostic {
        super::unknown(kind, name, known).at(self)
    }

    /// What `name` means among these choices, or else the error that it is unknown.
    pub fn choose<T: Copy>(&self, kind: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
        let chosen = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
        chosen.ok_or_else(|| self.unknown(kind, name, choices.iter().map(|choice| choice.0)))
    }
}
