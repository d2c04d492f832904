//! Splits rows into series, and names them.
//!
//! Series differ in *facets*: the engine, the `by` columns, and which `y` they show. One facet is the
//! *hue*, which colour tells. The others together make the *variant*, which marker and dashes tell.

use super::palette::Trait;
use crate::notebook::{Facet, LabelPart, Look, SeriesRule};
use crate::report::rows::{self, joined};
use crate::results::{Column, Table, group_by};
use crate::scene::Value;
use crate::units::{self, counted};

/// More series than this cannot be told apart.
const MOST_SERIES: usize = 48;
/// Numbers that agree to so many digits are one value, however a run came by them.
const SAME_DIGITS: usize = 12;

/// What a figure's rows are split by.
pub(super) struct Split<'a> {
    pub columns: Vec<&'a Column>,
    /// The column that names the series if there is only one.
    pub lone: Option<&'a Column>,
    /// Each curve's index among the plot's `y`, and its formula.
    pub ys: Vec<(usize, &'a str)>,
    /// The first of these in which the series differ is the hue. Else it is their first column.
    pub hue: Vec<Facet>,
}

/// The rows of one series, and what sets it apart.
pub(super) struct SeriesRows {
    pub rows: Vec<usize>,
    /// Which of the plot's `y` it shows.
    pub y: usize,
    pub hue: usize,
    pub variant: usize,
    pub look: Look,
    /// Its value in each facet, and the words for that.
    traits: Vec<Trait>,
    words: Vec<String>,
}

/// All the series of a figure.
pub(super) struct SeriesSet {
    pub all: Vec<SeriesRows>,
    pub hues: Vec<Trait>,
    pub variants: Vec<Trait>,
    /// The colours that the study gives to hues.
    pub given: Vec<(Trait, u32)>,
    pub notes: Vec<String>,
    /// So many of the facets, from the first, name the hue. The later ones follow from the first.
    hue_facets: usize,
}

fn facet_of(column: Option<&Column>) -> Facet {
    column.map_or(Facet::Y, |column| Facet::Column(column.name().into()))
}

/// The place of an item in a list, to which it is added if it is new.
pub(super) fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl<'a> Split<'a> {
    /// The facets, of which `None` is the `y`, and how many of them name the hue.
    fn facets(&self, table: &'a Table, rows: &[usize]) -> (Vec<Option<&'a Column>>, usize) {
        let mut facets: Vec<Option<&Column>> = Vec::new();
        for &column in self.columns.iter().filter(|column| column.varies(rows)) {
            if facets.iter().flatten().all(|known| known.name() != column.name()) {
                facets.push(Some(column));
            }
        }
        facets.sort_by_key(|&own| own.is_some_and(|column| column.name() != "engine"));
        if self.ys.len() > 1 {
            facets.insert(facets.len().min(1), None);
        }
        let place = |hue: &Facet| facets.iter().position(|&own| facet_of(own) == *hue);
        if let Some(hue) = self.hue.iter().find_map(place) {
            facets[..=hue].rotate_right(1);
        }
        let Some(&first) = facets.first() else {
            let named = self.lone.filter(|own| rows.first().is_some_and(|&row| !own.is_empty(row)));
            return (vec![named.or(Some(table.engines()).filter(|own| !own.varies(rows)))], 1);
        };
        let groups = first.map(|column| group_by(rows, [column])).unwrap_or_default();
        let follows = |own: &Option<&Column>| {
            first.and(*own).is_some_and(|column| groups.iter().all(|rows| !column.varies(rows)))
        };
        let (with_hue, others): (Vec<_>, Vec<_>) = facets[1..].iter().copied().partition(follows);
        ([&[first], &with_hue[..], &others[..]].concat(), 1 + with_hue.len())
    }
}

impl SeriesSet {
    /// One series for each `y` and each combination of the values of the columns in `rows`.
    pub fn new(table: &Table, rows: &[usize], split: &Split<'_>) -> Self {
        let (facets, hue_facets) = split.facets(table, rows);
        let mut combinations = group_by(rows, facets.iter().flatten().copied());
        let total = combinations.len() * split.ys.len();
        combinations.truncate((MOST_SERIES / split.ys.len()).max(1));
        let (mut hues, mut variants, mut all) = (Vec::new(), Vec::new(), Vec::new());
        for (rows, &(y, formula)) in
            combinations.iter().flat_map(|rows| split.ys.iter().map(move |y| (rows, y)))
        {
            let describe = |&column: &Option<&Column>| {
                let (value, words) = match column {
                    Some(column) => (spelt(column, rows[0]), rows::label(column, rows[0])),
                    None if split.ys.len() > 1 => (formula.into(), formula.into()),
                    None => (formula.into(), String::new()),
                };
                (Trait { facet: facet_of(column), value }, words)
            };
            let (traits, words): (Vec<Trait>, Vec<String>) = facets.iter().map(describe).unzip();
            let variant = traits[hue_facets..].iter().cloned().reduce(|first, next| Trait {
                value: format!("{}\n{}", first.value, next.value),
                ..first
            });
            let hue = place_in(&mut hues, traits[0].clone());
            let variant = variant.map_or(0, |variant| place_in(&mut variants, variant));
            let (rows, look) = (rows.clone(), Look::default());
            all.push(SeriesRows { rows, y, hue, variant, look, traits, words });
        }
        all.sort_by_key(|own| (own.hue, own.variant));
        let names_engine = facets.iter().flatten().any(|column| column.name() == "engine");
        let unnamed = rows.first().filter(|_| !names_engine && !table.engines().varies(rows));
        let mut notes =
            Vec::from_iter(unnamed.map(|&row| format!("Engine: {}.", table.engine(row))));
        if total > all.len() {
            let more = total - all.len();
            notes.push(format!("Not shown: {more} more series. Narrow the plot with `where`."));
        }
        Self { all, hues, variants, given: Vec::new(), notes, hue_facets }
    }

    /// Gives the series that a `[[series]]` picks its name and its style.
    pub fn apply(&mut self, rule: &SeriesRule, table: &Table) {
        let matches = table.matches(rule.filter.as_deref());
        let holds = |&row: &usize| matches.get(row) == Some(true);
        let all = self.all.iter_mut();
        let all = all.filter(|own| rule.curves.is_empty() || rule.curves.contains(&own.y));
        let (mut picked, others): (Vec<_>, Vec<_>) =
            all.partition(|own| own.rows.iter().all(holds));
        let split = others.iter().filter(|own| own.rows.iter().any(holds)).count();
        if let Some(filter) = rule.filter.as_ref().filter(|_| split > 0) {
            self.notes.push(format!(
                "Not styled: {} in which `{}` holds for only some rows. Add its column to `by`.",
                counted(split, "line"),
                filter.text()
            ));
        }
        for own in &mut picked {
            own.look = own.look.under(rule.look);
            let mut read = own.traits.iter().filter(|own| rule.reads(&own.facet));
            if let (Some(colour), Some(only), None) = (rule.look.colour, read.next(), read.next()) {
                self.given.retain(|known| known.0 != *only);
                self.given.push((only.clone(), colour));
            }
        }
        if let Some(label) = &rule.label {
            rename(&mut picked, rule, label, table);
        }
    }

    /// The words for a series' hue, and for its variant.
    pub fn labels(&self, own: &SeriesRows) -> [String; 2] {
        let (hue, variant) = own.words.split_at(self.hue_facets);
        [hue, variant].map(|words| joined(words.iter().cloned()))
    }
}

fn spelt(column: &Column, row: usize) -> String {
    match column.value(row) {
        Some(Value::Word(word)) => word.to_string(),
        Some(Value::Number(number)) => {
            format!("{} = {}", column.name(), units::number(number, SAME_DIGITS))
        }
        flag => format!("{} = {flag:?}", column.name()),
    }
}

/// A label takes the place of the words for what its table reads, and leaves those for other facets.
fn rename(picked: &mut [&mut SeriesRows], rule: &SeriesRule, label: &[LabelPart], table: &Table) {
    let mut labels = vec![String::new(); picked.len()];
    for part in label {
        let each = labels.iter_mut().zip(picked.iter());
        match part {
            LabelPart::Text(text) => each.for_each(|(label, _)| *label += text),
            LabelPart::Value(formula) => {
                let values = table.evaluate(formula);
                each.for_each(|(label, own)| *label += &rows::describe(&values, own.rows[0]));
            }
        }
    }
    let Some(first) = picked.first() else { return };
    let facets = 0..first.traits.len();
    let mut replaced: Vec<usize> =
        facets.clone().filter(|&facet| rule.reads(&first.traits[facet].facet)).collect();
    // It may read a parameter that follows from a facet, and then says as much as that does.
    let is_told = |&facet: &usize| {
        let named = || labels.iter().zip(picked.iter().map(|own| &own.traits[facet]));
        named().all(|a| named().all(|b| (a.0 == b.0) == (a.1 == b.1)))
    };
    if replaced.is_empty() {
        replaced.extend(facets.clone().find(is_told));
    }
    for (own, label) in picked.iter_mut().zip(labels) {
        replaced.iter().for_each(|&facet| own.words[facet].clear());
        let words = &mut own.words[replaced.first().copied().unwrap_or(0)];
        *words = joined([label, std::mem::take(words)]);
    }
}
