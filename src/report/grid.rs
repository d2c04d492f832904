//! A sortable table on a page.

use serde::Serialize;

use super::html::{address, with_code};
use super::plot::engine_hex;
use super::{ReportError, glossary, template};
use crate::results::Verdict;
use crate::statistics::extent;
use crate::units;

/// A text this long may wrap.
const LONG_TEXT: usize = 28;
/// A column whose values stay within this ratio has one prefix.
const ONE_PREFIX: f64 = 200.0;

#[derive(Default, Serialize)]
pub(crate) struct Grid {
    pub titles: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Row {
    pub entries: Vec<Entry>,
    pub failed: bool,
    /// Shown under the row: why it has its verdict, and the command that reruns it.
    pub reason: String,
    pub command: String,
}

#[derive(Clone, Default, Serialize)]
pub(crate) struct Entry {
    text: String,
    class: &'static str,
    /// The number to sort by.
    sort: String,
    /// The value, unit and digits of a quantity, whose text waits for its column's prefix.
    #[serde(skip)]
    quantity: Option<(f64, String, usize)>,
    badge: bool,
    colour: String,
    href: String,
    /// What its word means, for a reader who points at it.
    meaning: String,
}

impl Entry {
    pub fn text(text: impl Into<String>) -> Self {
        let text = text.into();
        let class = if text.chars().count() > LONG_TEXT { "long" } else { "word" };
        Self { text, class, ..Self::default() }
    }

    /// Empty if the value is NaN.
    pub fn quantity(value: f64, unit: &str, digits: usize) -> Self {
        if value.is_nan() {
            return Self { text: "–".into(), class: "number", ..Self::default() };
        }
        let sort = format!("{:?}", value.clamp(f64::MIN, f64::MAX));
        let quantity = Some((value, unit.into(), digits));
        Self { quantity, class: "number", sort, ..Self::default() }
    }

    pub fn verdict(verdict: Verdict) -> Self {
        let (class, meaning) = (verdict.as_str(), glossary::verdict(verdict).into());
        Self { class, meaning, badge: true, ..Self::text(class) }
    }

    pub fn engine(name: &str) -> Self {
        let meaning = glossary::engine(name).unwrap_or_default();
        Self { colour: engine_hex(name), meaning, ..Self::text(name) }
    }

    /// A link to a file beside the page.
    pub fn link(text: &str, file: &str) -> Self {
        Self { href: address(file), ..Self::text(text) }
    }

    /// The same, with more words at its end.
    pub fn followed_by(self, words: &str) -> Self {
        Self { text: self.text + words, ..self }
    }
}

impl Row {
    pub fn new(entries: Vec<Entry>) -> Self {
        Self { entries, ..Self::default() }
    }
}

impl Grid {
    pub fn new<'a>(
        titles: impl IntoIterator<Item = &'a str>,
        rows: impl Iterator<Item = Row>,
    ) -> Self {
        Self { titles: titles.into_iter().map(String::from).collect(), rows: rows.collect() }
    }

    /// Adds a column, with an entry for each row, before the one at `place` or at the end.
    pub fn insert_column(&mut self, place: usize, title: &str, all: impl Iterator<Item = Entry>) {
        let place = place.min(self.titles.len());
        self.titles.insert(place, title.into());
        self.rows.iter_mut().zip(all).for_each(|(row, entry)| row.entries.insert(place, entry));
    }

    /// The rows with their quantities written out. A column has one prefix if they are of a size.
    fn spelt(&self) -> Vec<Row> {
        let mut rows = self.rows.clone();
        for column in 0..self.titles.len() {
            let quantities =
                self.rows.iter().filter_map(|row| row.entries.get(column)?.quantity.as_ref());
            let (least, most) = extent(quantities.map(|q| q.0.abs()).filter(|&size| size > 0.0));
            for entry in rows.iter_mut().filter_map(|row| row.entries.get_mut(column)) {
                if let Some((value, unit, digits)) = entry.quantity.take() {
                    let size =
                        if most < ONE_PREFIX * least { (least * most).sqrt() } else { value };
                    entry.text.insert_str(0, &units::quantity_beside(value, size, &unit, digits));
                }
            }
        }
        rows
    }

    /// For a terminal: a line for each row, in aligned columns.
    pub fn plain(&self) -> String {
        let (titles, rows) = (self.titles.iter().map(Entry::text).collect(), self.spelt());
        let lines: Vec<&Vec<Entry>> =
            [&titles].into_iter().chain(rows.iter().map(|row| &row.entries)).collect();
        let column = |index: usize| lines.iter().filter_map(move |line| line.get(index));
        let layout: Vec<(usize, bool)> = (0..self.titles.len())
            .map(|index| {
                let width = column(index).map(|entry| entry.text.chars().count()).max();
                (width.unwrap_or(0), column(index).any(|entry| entry.class == "number"))
            })
            .collect();
        let cell = |(entry, &(width, numbers)): (&Entry, &(usize, bool))| {
            let text = entry.text.replace(char::is_control, " ");
            if numbers { format!("  {text:>width$}") } else { format!("  {text:width$}") }
        };
        let line = |line: &&Vec<Entry>| line.iter().zip(&layout).map(cell).collect::<String>();
        lines.iter().map(|entries| line(entries).trim_end().to_string() + "\n").collect()
    }

    pub fn render(&self) -> Result<String, ReportError> {
        let head = |(index, title): (usize, &String)| {
            let is_number = |row: &Row| row.entries.get(index).is_some_and(|e| e.class == "number");
            serde_json::json!({ "title": title, "number": self.rows.iter().any(is_number) })
        };
        let heads: Vec<_> = self.titles.iter().enumerate().map(head).collect();
        let rows =
            self.spelt().into_iter().map(|row| Row { reason: with_code(&row.reason), ..row });
        let rows: Vec<Row> = rows.collect();
        template::render("grid.html", &serde_json::json!({ "heads": heads, "rows": rows }))
    }
}

/// "48 pass · 2 known", leaving out what no row has.
pub(super) fn tally(counts: &crate::results::Counts) -> String {
    let parts = [
        (counts.fail, Verdict::Fail),
        (counts.pass, Verdict::Pass),
        (counts.known, Verdict::Known),
        (counts.unsupported, Verdict::Unsupported),
        (counts.skipped, Verdict::Skipped),
    ];
    let said = parts.iter().filter(|part| part.0 > 0);
    said.map(|(n, verdict)| format!("{} {}", units::count(*n), verdict.as_str()))
        .collect::<Vec<_>>()
        .join(" · ")
}
