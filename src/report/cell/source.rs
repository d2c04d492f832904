//! A cell's source, folded and lightly coloured.

use crate::notebook::{Cell, Study};
use crate::report::html::escape;

/// A longer cell, such as a pasted list of cases, is cut short.
const LONGEST: usize = 20_000;
const SHOWN_PARAMETERS: usize = 60;

pub(crate) fn folded(Cell { info, text: toml, line, .. }: &Cell) -> String {
    let shown = &toml[..toml.floor_char_boundary(LONGEST)];
    let lines: Vec<String> = shown.lines().map(coloured).collect();
    format!(
        "<details class=\"source\"><summary>{}, line {line}</summary><pre><code>{}{}</code></pre></details>",
        escape(info.split_once(char::is_whitespace).map_or(info, |(_, kind)| kind)),
        lines.join("\n"),
        if shown.len() < toml.len() { "\n…" } else { "" },
    )
}

fn coloured(line: &str) -> String {
    let span = |class: &str, text: &str| format!("<span class=\"{class}\">{}</span>", escape(text));
    if line.starts_with('[') {
        return span("table", line);
    }
    let (mut html, mut rest) = (String::new(), line);
    if let Some((key, _)) = line.split_once('=').filter(|(key, _)| !key.contains(['"', '#', '{'])) {
        html += &span("key", key);
        rest = &line[key.len()..];
    }
    while let Some(at) = rest.find(['"', '\'', '#']) {
        html += &escape(&rest[..at]);
        let (mark, tail) = rest[at..].split_at(1);
        let end = tail.find(mark).filter(|_| mark != "#").map_or(rest.len(), |end| at + end + 2);
        html += &span(if mark == "#" { "comment" } else { "text" }, &rest[at..end]);
        rest = &rest[end..];
    }
    html + &escape(rest)
}

/// A `params` cell's assignments, which are short enough to show unfolded.
pub(crate) fn parameters(toml: &str, study: &Study) -> String {
    let assignments = toml.lines().filter_map(|line| line.split('#').next()?.split_once('='));
    let item =
        |(name, value): (&str, &str)| chip(name.trim(), value.trim().trim_matches('"'), study);
    format!(
        "<ul class=\"parameters\">{}</ul>",
        assignments.take(SHOWN_PARAMETERS).map(item).collect::<String>()
    )
}

/// One assignment. If `-P` has replaced its value, the chip shows the new one, and strikes out the old.
fn chip(name: &str, written: &str, study: &Study) -> String {
    let value = match study.override_of(name) {
        Some(given) => format!("<ins>{}</ins> <del>{}</del>", escape(given), escape(written)),
        None => escape(written),
    };
    format!("<li><b>{}</b> = {value}</li>", escape(name))
}
