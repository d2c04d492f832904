//! Prose as HTML that runs no script, loads nothing and has no broken link.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use math_core::MathDisplay;
use pulldown_cmark::{CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde::Serialize;

use super::{equation, maths};
use crate::input::Origin;
use crate::report::html::{address, escape, unescape_address};

/// The raw HTML that passes. It has no attributes; anything else is shown as text.
const HARMLESS_TAGS: [&str; 4] = ["sub", "sup", "kbd", "br"];
const LARGEST_IMAGE: u64 = 1 << 20;
const IMAGE_TYPES: [(&str, &str); 6] = [
    ("png", "png"),
    ("jpg", "jpeg"),
    ("jpeg", "jpeg"),
    ("gif", "gif"),
    ("webp", "webp"),
    ("svg", "svg+xml"),
];

/// An entry of the contents.
#[derive(Serialize)]
pub(crate) struct Heading {
    pub level: u8,
    pub id: String,
    /// HTML.
    pub text: String,
}

/// Renders the stretches of one study's prose, and collects their headings.
pub(crate) struct Markdown<'a> {
    pub headings: Vec<Heading>,
    origin: &'a Origin,
    /// The studies that have a page beside this one.
    siblings: &'a [String],
    ids: HashSet<String>,
}

impl<'a> Markdown<'a> {
    /// `taken` are the ids that the page uses besides its headings'.
    pub fn new(origin: &'a Origin, siblings: &'a [String], taken: &[&str]) -> Self {
        let ids = taken.iter().map(|&id| id.into()).collect();
        Self { headings: Vec::new(), origin, siblings, ids }
    }

    /// `value` gives the text of a code span that is an inline value.
    pub fn render(&mut self, markdown: &str, value: impl Fn(&str) -> Option<String>) -> String {
        let options = Options::ENABLE_TABLES | Options::ENABLE_MATH | Options::ENABLE_STRIKETHROUGH;
        let mut events = Parser::new_ext(markdown, options);
        let mut safe = Vec::new();
        // What closes each open link.
        let mut closers = Vec::new();
        let mut heading_start = 0;
        while let Some(event) = events.next() {
            let event = match event {
                Event::Code(code) => match value(&code) {
                    Some(text) => {
                        // A number stays with its unit, but a sentence may wrap.
                        let class =
                            if text.split(' ').count() > 2 { "value words" } else { "value" };
                        raw(format!("<span class=\"{class}\">{}</span>", escape(&text)))
                    }
                    None => Event::Code(code),
                },
                Event::InlineMath(latex) => raw(maths::typeset(&latex, MathDisplay::Inline)),
                Event::DisplayMath(latex) => raw(equation::typeset(&latex)),
                Event::Start(Tag::HtmlBlock) => html_block(&mut events),
                Event::Html(html) | Event::InlineHtml(html) => inline_html(html),
                Event::Start(Tag::Image { dest_url, .. }) => self.image(&dest_url, &mut events),
                Event::Start(Tag::Link { dest_url, link_type, .. }) => {
                    let mail =
                        if link_type == pulldown_cmark::LinkType::Email { "mailto:" } else { "" };
                    let (open, close) = self.link(&format!("{mail}{dest_url}"));
                    closers.push(close);
                    raw(open)
                }
                Event::End(TagEnd::Link) => raw(closers.pop().unwrap_or_default().into()),
                Event::Start(Tag::Table(columns)) => {
                    safe.push(raw("<stiction-table class=\"scroll\">".into()));
                    Event::Start(Tag::Table(columns))
                }
                Event::End(TagEnd::Table) => {
                    safe.push(Event::End(TagEnd::Table));
                    raw("</stiction-table>".into())
                }
                Event::Start(Tag::Heading { .. }) => {
                    heading_start = safe.len();
                    continue;
                }
                Event::End(TagEnd::Heading(level)) => {
                    self.heading(level, safe.split_off(heading_start))
                }
                other => other,
            };
            safe.push(event);
        }
        to_html(safe)
    }

    fn heading(&mut self, level: HeadingLevel, content: Vec<Event<'_>>) -> Event<'static> {
        // As on GitHub, so that links within a study work in both places.
        let words = plain_text(content.iter().cloned()).to_lowercase();
        let slug: String = words.trim().replace(' ', "-");
        let slug = slug.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "");
        let slug = if slug.is_empty() { "section".into() } else { slug };
        let mut id = slug.clone();
        if self.ids.contains(&id) {
            id = format!("{slug}-{}", self.ids.len());
        }
        self.ids.insert(id.clone());
        let level = (level as u8).max(2);
        let is_link = |event: &Event<'_>| matches!(event, Event::InlineHtml(html) if html.starts_with("<a ") || &**html == "</a>");
        if level <= 3 {
            let text = to_html(content.iter().filter(|event| !is_link(event)).cloned().collect());
            self.headings.push(Heading { level, id: id.clone(), text });
        }
        raw(format!("<h{level} id=\"{id}\">{}</h{level}>\n", to_html(content)))
    }

    /// The tags around a link's text. A file that is not in the report is named, not linked.
    fn link(&self, target: &str) -> (String, &'static str) {
        let (path, _) = target.split_once('#').unwrap_or((target, ""));
        let study = path.trim_start_matches("./").strip_suffix(".md").map(unescape_address);
        let href = match study.filter(|name| self.siblings.contains(name)) {
            Some(name) => format!("../{}/index.html{}", address(&name), &target[path.len()..]),
            None if is_remote(target) || target.starts_with('#') => target.into(),
            None => return (format!("<span title=\"{}\">", escape(target)), "</span>"),
        };
        (format!("<a href=\"{}\" rel=\"noreferrer\">", escape(&href)), "</a>")
    }

    /// A picture beside the study goes into the page. One on the web becomes a link.
    fn image<'e>(
        &self,
        target: &str,
        events: &mut impl Iterator<Item = Event<'e>>,
    ) -> Event<'static> {
        let label =
            escape(&plain_text(events.take_while(|event| *event != Event::End(TagEnd::Image))));
        let path = unescape_address(target);
        let extension = path.rsplit('.').next().unwrap_or_default().to_lowercase();
        let inside = !path.contains("..") && !path.contains(':') && !path.starts_with(['/', '\\']);
        let kind = IMAGE_TYPES.iter().find(|kind| inside && kind.0 == extension);
        let picture = kind.and_then(|(_, kind)| {
            let bytes = self.origin.beside(&path).bytes(LARGEST_IMAGE).ok()?;
            Some(format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes)))
        });
        raw(match picture {
            Some(source) => format!("<img src=\"{source}\" alt=\"{label}\">"),
            None => {
                let (open, close) = self.link(target);
                format!("{open}[picture: {label}]{close}")
            }
        })
    }
}

fn is_remote(target: &str) -> bool {
    ["https://", "http://", "mailto:"].iter().any(|scheme| target.starts_with(scheme))
}

fn raw(html: String) -> Event<'static> {
    Event::InlineHtml(html.into())
}

fn to_html(events: Vec<Event<'_>>) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events.into_iter());
    html
}

fn plain_text<'e>(events: impl Iterator<Item = Event<'e>>) -> String {
    let text = |event| match event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) => Some(text.into_string()),
        _ => None,
    };
    events.filter_map(text).collect()
}

fn is_comment(html: &str) -> bool {
    html.trim()
        .strip_prefix("<!--")
        .and_then(|rest| rest.split_once("-->"))
        .is_some_and(|(_, after)| after.is_empty())
}

fn html_block<'e>(events: &mut impl Iterator<Item = Event<'e>>) -> Event<'static> {
    let html = plain_text(events.take_while(|event| *event != Event::End(TagEnd::HtmlBlock)));
    raw(if is_comment(&html) { String::new() } else { format!("<pre>{}</pre>", escape(&html)) })
}

fn inline_html(html: CowStr<'_>) -> Event<'_> {
    let name = html.trim_matches(['<', '>', '/', ' ']);
    match html {
        _ if is_comment(&html) => raw(String::new()),
        _ if HARMLESS_TAGS.contains(&name) => Event::InlineHtml(html),
        _ => Event::Text(html),
    }
}

/// Plain text whose `$…$` are typeset: a title.
pub(crate) fn text_with_maths(text: &str) -> String {
    let parts: Vec<&str> = text.split('$').collect();
    let is_maths = |index: usize| index % 2 == 1 && parts[index].trim() == parts[index];
    if parts.len().is_multiple_of(2) || !(1..parts.len()).step_by(2).all(is_maths) {
        return escape(text);
    }
    let part = |(index, part): (usize, &&str)| {
        if is_maths(index) { maths::typeset(part, MathDisplay::Inline) } else { escape(part) }
    };
    parts.iter().enumerate().map(part).collect()
}
