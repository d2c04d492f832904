//! A model's `append` and `set`: what a row changes in its file.

use super::super::binder::{Binder, Sees};
use super::super::number::{At, Number};
use crate::formula;
use crate::input::toml::{Item, Table, Value, Word};
use crate::input::{Result, Span};
use crate::notebook::Expr;
use crate::robot::{Edit, ModelFile};

#[derive(Debug)]
pub(super) struct SetTemplate {
    edits: Vec<(Edit, Vec<Term>)>,
    appended: Option<(Term, Span)>,
    /// Whether it may differ between the rows of a run.
    pub varies: bool,
}

/// One word of an attribute's value.
#[derive(Debug)]
enum Term {
    /// As the file would have it, such as `elliptic` or `0.8 0.005`.
    Literal(String),
    Formula(Number),
}

impl SetTemplate {
    pub fn read(model: &Table, file: &ModelFile, binder: &mut Binder<'_>) -> Result<Self> {
        let mut edits = Vec::new();
        for (path, item) in model.read("set", Item::table)?.map(leaves).unwrap_or_default() {
            let terms = item.each().iter().map(|item| Term::read(item, binder));
            edits.push((Edit::new(file, &path, &item.span)?, terms.collect::<Result<Vec<_>>>()?));
        }
        let numbers = edits.iter().flat_map(|edit| &edit.1).filter_map(|term| match term {
            Term::Formula(number) => Some(number),
            Term::Literal(_) => None,
        });
        let slots = numbers.flat_map(|own| own.program.slots());
        let varies = slots
            .filter_map(|slot| binder.grid.parameters.get(slot))
            .any(|own| own.varies.at_all());
        let appended =
            model.read("append", |item| Ok((Term::read(item, binder)?, item.word()?.span)))?;
        Ok(Self { edits, appended, varies })
    }

    pub fn appended(&self, at: At<'_>) -> Result<Option<Word>> {
        let Some((term, span)) = &self.appended else { return Ok(None) };
        match term.word(at)? {
            Some(text) if !text.trim().is_empty() && !text.trim().starts_with('<') => span.refuse(
                format!("`append` needs XML, and this is `{text}`"),
                "write elements, such as <option impratio='10'/>",
            ),
            text => Ok(text.map(|text| Word { text, span: span.clone() })),
        }
    }

    /// An attribute whose formula is empty in this row keeps the file's value.
    pub fn values(&self, at: At<'_>) -> Result<Vec<(&Edit, String)>> {
        let mut values = Vec::new();
        for (edit, terms) in &self.edits {
            let words =
                terms.iter().map(|term| term.word(at)).collect::<Result<Option<Vec<_>>>>()?;
            values.extend(words.map(|words| (edit, words.join(" "))));
        }
        Ok(values)
    }
}

/// Every value at any depth, with its keys joined by dots. So a path need not stand in quotes.
fn leaves(table: &Table) -> Vec<(Word, &Item)> {
    let mut found = Vec::new();
    for (key, item) in &table.entries {
        let Value::Table(inner) = &item.value else {
            found.push((key.clone(), item));
            continue;
        };
        let longer = |path: Word| Word { text: format!("{}.{}", key.text, path.text), ..path };
        found.extend(leaves(inner).into_iter().map(|(path, item)| (longer(path), item)));
    }
    found
}

impl Term {
    fn read(item: &Item, binder: &mut Binder<'_>) -> Result<Self> {
        match &item.value {
            Value::Flag(flag) => Ok(Self::Literal(flag.to_string())),
            Value::Text(text) if is_literal(text, binder) => Ok(Self::Literal(text.clone())),
            _ => Ok(Self::Formula(binder.bind(Expr::read(item)?, "set", Sees::PARAMETERS)?)),
        }
    }

    fn word(&self, at: At<'_>) -> Result<Option<String>> {
        Ok(match self {
            Self::Literal(text) => Some(text.clone()),
            Self::Formula(number) if formula::is_empty(number.raw(at)) => None,
            Self::Formula(number) => Some(match formula::as_text(number.raw(at)) {
                Some(text) => text.to_string(),
                None => number.get(at)?.to_string(),
            }),
        })
    }
}

/// XML and several numbers are no formula, and nor is one of the file's own words unless a parameter has that name.
fn is_literal(text: &str, binder: &Binder<'_>) -> bool {
    const WORDS: &str = "true false auto enable disable pyramidal elliptic Euler RK4 implicit implicitfast discrete \
        PGS CG Newton dense sparse degree radian max min geometric none fixed affine filter filterexact integrator \
        convex exact legacy shell";
    let words = || text.split_whitespace();
    let are_numbers = words().count() > 1 && words().all(|word| word.parse::<f64>().is_ok());
    are_numbers
        || text.trim_start().starts_with('<')
        || WORDS.split_whitespace().any(|word| word == text) && binder.grid.slot(text).is_none()
}
