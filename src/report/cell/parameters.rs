//! The `params` cell: its values, which are short enough to show unfolded.

use crate::input::SourceText;
use crate::input::toml::{self, Table, Value};
use crate::notebook::Study;
use crate::report::html::escape;
use crate::units::count;

const SHOWN_PARAMETERS: usize = 60;

/// A chip for each parameter. If `-P` has replaced its value, the chip shows the new one, and strikes
/// out the old.
pub(crate) fn render(cell: &str, study: &Study) -> String {
    let source = SourceText::new("", cell);
    // The cell was parsed once already, when the study was loaded.
    let table = toml::parse(cell, &source.span(0..0), &|range| source.span(range));
    let all = table.map(|table| assignments(&table, "")).unwrap_or_default();
    let chip = |(name, written): &(String, String)| {
        let value = match study.override_of(name) {
            Some(given) => format!("<ins>{}</ins> <del>{}</del>", escape(given), escape(written)),
            None => escape(written),
        };
        format!("<li><b>{}</b> = {value}</li>", escape(name))
    };
    let more = all.len().saturating_sub(SHOWN_PARAMETERS);
    let rest = (more > 0).then(|| format!("<li>and {} more</li>", count(more)));
    let chips: String = all.iter().take(SHOWN_PARAMETERS).map(chip).chain(rest).collect();
    format!("<ul class=\"parameters\">{chips}</ul>")
}

/// Each dotted name, and its value on one line.
fn assignments(table: &Table, prefix: &str) -> Vec<(String, String)> {
    let of_entry = |(key, item): &(toml::Word, toml::Item)| {
        let name = format!("{prefix}{}", key.text);
        let text = match &item.value {
            Value::Table(inner) => return assignments(inner, &format!("{name}.")),
            Value::Text(text) => text.as_str(),
            _ => item.span.text(),
        };
        vec![(name, text.split_whitespace().collect::<Vec<_>>().join(" "))]
    };
    table.entries.iter().flat_map(of_entry).collect()
}
