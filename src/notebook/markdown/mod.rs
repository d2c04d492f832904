//! A study's text, cut into front matter, title, prose and cells.

mod fence;

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

pub(super) use self::fence::Kind;
use crate::input::toml::{self, Table};
use crate::input::{Diagnostic, Result, SourceText, Span, limits};
use crate::units;

pub(super) const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_MATH);

#[derive(Default)]
pub(super) struct Document {
    pub front_matter: Vec<(String, String)>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub pieces: Vec<Piece>,
    /// The definitions of reference links, which any piece of prose may use.
    pub links: String,
}

impl Document {
    /// Each cell, with its index among the pieces.
    pub fn cells(&self) -> impl Iterator<Item = (usize, &Fence)> {
        self.pieces.iter().enumerate().filter_map(|(index, piece)| match piece {
            Piece::Cell(fence) => Some((index, fence)),
            Piece::Prose(_) => None,
        })
    }
}

pub(super) enum Piece {
    Prose(Span),
    Cell(Fence),
}

pub(super) struct Fence {
    pub kind: Kind,
    pub name: Option<String>,
    pub info: String,
    pub text: String,
    /// Its span is the opening line.
    pub table: Table,
}

/// How much the cells so far hold.
#[derive(Default)]
struct Size {
    cells: usize,
    values: usize,
}

impl Size {
    /// Counts a cell before it is parsed, and refuses one that goes past a limit.
    fn add(&mut self, text: &str, opening: &Span) -> Result<()> {
        self.cells += 1;
        self.values += text.bytes().filter(|byte| b",=[".contains(byte)).count();
        let (limit, what, hint) = match (self.cells > limits::CELLS, self.values > limits::VALUES) {
            (false, false) => return Ok(()),
            (true, _) => (limits::CELLS, "cells", "split it into several"),
            (_, true) => {
                (limits::VALUES, "values", "sweep a range, or put the cases in a CSV file")
            }
        };
        let message = format!("a study may have at most {} {what}", units::count(limit));
        opening.refuse(message, hint)
    }
}

type Events<'a> = dyn Iterator<Item = (Event<'a>, Range<usize>)> + 'a;

pub(super) fn split(source: &Arc<SourceText>, warnings: &mut Vec<Diagnostic>) -> Result<Document> {
    let (front_matter, start) = front_matter(&source.text);
    let body = source.span(start..source.text.len());
    let parser = Parser::new_ext(body.text(), OPTIONS);
    let mut links: Vec<_> =
        parser.reference_definitions().iter().map(|(_, link)| link.span.clone()).collect();
    links.sort_by_key(|link| link.start);
    let links = links.into_iter().map(|link| format!("\n\n{}", body.part(link).text())).collect();
    let mut document = Document { front_matter, links, ..Document::default() };
    let mut events = parser.into_offset_iter();
    // Ranges that `check_lost_cells` skips, as their fences are accounted for.
    let mut settled = Vec::new();
    let (mut prose_from, mut size) = (0, Size::default());
    while let Some((event, range)) = events.next() {
        let whole = body.part(range.clone());
        let cell = match event {
            Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })
                if document.title.is_none() =>
            {
                document.title = Some(plain_text(&mut events, TagEnd::Heading(HeadingLevel::H1)));
                None
            }
            Event::Start(Tag::Paragraph) if document.summary.is_none() => {
                let text = plain_text(&mut events, TagEnd::Paragraph);
                document.summary = Some(text).filter(|text| !text.is_empty());
                continue;
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let cell = read_fence(&info, &whole, &body, &mut events, &mut size, warnings)?;
                settled.push(whole.range.clone());
                if cell.is_none() {
                    continue;
                }
                cell
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)
                if whole.text().trim_start().starts_with("<!--") =>
            {
                settled.push(whole.range);
                continue;
            }
            _ => continue,
        };
        document.push_prose(body.part(prose_from..range.start));
        document.pieces.extend(cell.map(Piece::Cell));
        prose_from = range.end;
    }
    document.push_prose(body.part(prose_from..body.range.len()));
    fence::check_lost_cells(&body, &settled)?;
    Ok(document)
}

impl Document {
    fn push_prose(&mut self, span: Span) {
        // Above a cell in a list or a quote, the prose ends with the fence's indent or `>`.
        let text = span.text().trim_end_matches([' ', '\t', '\n', '>']);
        let text = if text.contains('<') { span.text().trim_end() } else { text };
        if !text.is_empty() {
            self.pieces.push(Piece::Prose(span.part(0..text.len())));
        }
    }
}

/// Whether a study's front matter has `quick: true`.
pub(super) fn is_quick(text: &str) -> bool {
    let is_true = |value: &str| ["true", "yes"].contains(&&*value.to_lowercase());
    front_matter(text).0.iter().any(|(key, value)| key == "quick" && is_true(value))
}

/// The `key: value` or `key = value` lines between `---` or `+++` at the top, and where they end.
fn front_matter(text: &str) -> (Vec<(String, String)>, usize) {
    let mut lines = text.split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let (mark, mut end, mut keys) = (first.trim_end(), first.len(), Vec::new());
    if mark == "---" || mark == "+++" {
        for line in lines.take_while(|line| !line.starts_with("```") && !line.starts_with("~~~")) {
            end += line.len();
            if line.trim_end() == mark || line.trim_end() == "..." {
                return (keys, end);
            }
            if let Some((key, value)) = line.split_once([':', '=']) {
                let value = value.trim().trim_matches(['"', '\'']);
                keys.push((key.trim_end().to_lowercase(), value.into()));
            }
        }
    }
    (Vec::new(), 0)
}

/// The words up to the end of a heading or a paragraph, without those of images.
fn plain_text(events: &mut Events<'_>, end: TagEnd) -> String {
    let (mut text, mut images) = (String::new(), 0);
    for (event, _) in events.take_while(|(event, _)| *event != Event::End(end)) {
        match event {
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            _ if images > 0 => {}
            Event::Text(words) | Event::Code(words) => text += &words,
            Event::InlineHtml(tag) if !tag.starts_with("<!--") => text += &tag,
            Event::InlineMath(latex) | Event::DisplayMath(latex) => text += &format!("${latex}$"),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    text.trim().into()
}

/// Reads a fenced block, which is a cell or else prose.
fn read_fence(
    info: &str,
    whole: &Span,
    body: &Span,
    events: &mut Events<'_>,
    size: &mut Size,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Fence>> {
    // An indented block comes a line at a time: note where each stretch stands in the file.
    let (mut text, mut stretches) = (String::new(), Vec::new());
    while let Some((Event::Text(stretch), range)) = events.next() {
        stretches.push((text.len(), range.start));
        text += &stretch;
    }
    let opening = whole.part(0..whole.text().find('\n').unwrap_or(whole.range.len()));
    fence::check_closed(whole, &opening)?;
    let Some((kind, name)) = fence::classify(info, &text, &opening, warnings)? else {
        return Ok(None);
    };
    size.add(&text, &opening)?;
    let place = |range: Range<usize>| {
        let in_file = |offset: usize| {
            let stretch = stretches.partition_point(|stretch| stretch.0 <= offset).checked_sub(1);
            stretch.map_or(0, |stretch| stretches[stretch].1 + offset - stretches[stretch].0)
        };
        let end = if range.is_empty() { in_file(range.start) } else { in_file(range.end - 1) + 1 };
        body.part(in_file(range.start)..end)
    };
    let table = toml::parse(&text, &opening, &place)?;
    Ok(Some(Fence { kind, name, info: info.into(), text, table }))
}
