//! An error or a warning about input: file, line, caret and hint.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::Span;

/// The most characters of a message, a hint or a marked stretch; users' text in them may be huge.
const LONGEST: usize = 600;

/// What is wrong with a user's input, or likely to be.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    is_error: bool,
    message: String,
    span: Option<Span>,
    hints: Vec<String>,
}

/// Cuts a text short, and keeps control characters away from the terminal.
fn printable(text: &str) -> String {
    let shown = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}

impl Diagnostic {
    pub(crate) fn error(message: impl Into<String>) -> Self {
        let message = printable(&message.into());
        Self(Box::new(Details { is_error: true, message, span: None, hints: Vec::new() }))
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        let mut warning = Self::error(message);
        warning.0.is_error = false;
        warning
    }

    /// Adds a line on what to do about it.
    pub(crate) fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(printable(&hint.into()));
        self
    }

    /// Gives it a place, unless it has one.
    pub(crate) fn at(mut self, span: &Span) -> Self {
        self.0.span.get_or_insert_with(|| span.clone());
        self
    }

    /// Whether two point at the same place, as one mistake does that shows in several rows.
    pub(crate) fn same_place(&self, other: &Self) -> bool {
        let places = self.0.span.as_ref().zip(other.0.span.as_ref());
        places.is_some_and(|(a, b)| a.range == b.range && a.source.path == b.source.path)
    }

    /// Whether it stops the study, unlike a warning.
    pub fn is_error(&self) -> bool {
        self.0.is_error
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What to do about it, a line each.
    pub fn hints(&self) -> &[String] {
        &self.0.hints
    }

    /// The file and the line, counted from 1.
    pub fn place(&self) -> Option<(&str, usize)> {
        self.0.span.as_ref().map(|span| (&*span.source.path, span.line()))
    }

    /// The message with the line, a caret and the hints, for a terminal.
    pub fn render(&self, colour: bool) -> String {
        let Details { is_error, message, span, hints } = &*self.0;
        let level = if *is_error { Level::ERROR } else { Level::WARNING };
        let group = Group::with_title(level.primary_title(message.as_str()))
            .elements(span.as_ref().map(snippet))
            .elements(
                hints.iter().map(|hint| Level::HELP.with_name("hint").message(hint.as_str())),
            );
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }
}

/// The span's first line, of which a very long one keeps only the part around the caret.
fn snippet(span: &Span) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
    let (text, start) = (&span.source.text, span.range.start);
    let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
    let line_end = text[start..].find('\n').map_or(text.len(), |len| start + len);
    let from = text.floor_char_boundary(start.saturating_sub(LONGEST)).max(line_start);
    let to = text.floor_char_boundary(start + LONGEST).min(line_end);
    Snippet::source(&text[from..to])
        .line_start(span.line())
        .path(span.source.path.as_str())
        .annotation(AnnotationKind::Primary.span(start - from..span.range.end.min(to) - from))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}
