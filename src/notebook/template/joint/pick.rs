//! The body or the joint that a joint names. Each copy of a repeated joint may name another.

use std::sync::Arc;

use super::super::binder::{Binder, Sees};
use super::super::family::Family;
use super::super::number::{At, Number, describe};
use crate::input::toml::{Item, Word};
use crate::input::{Result, Span};
use crate::notebook::Expr;

/// `arm` or `link3`; `link{i + 1}`, with a formula for the copy; or `link` for `link{i}`.
#[derive(Debug)]
pub(super) struct Pick {
    pub table: usize,
    pub span: Span,
    name: Arc<str>,
    copy: Copy,
}

#[derive(Debug)]
enum Copy {
    Given(usize),
    SameIndex,
    Formula(Number),
}

impl Pick {
    pub fn read(
        item: &Item,
        family: &Family,
        binder: &mut Binder<'_>,
        repeats: bool,
    ) -> Result<Self> {
        let Word { text, span } = item.word()?;
        let braces = text.strip_suffix('}').and_then(|open| open.split_once('{'));
        let braces = braces.filter(|_| family.lookup(&text).is_none());
        let stem = braces.map_or(&*text, |braces| braces.0);
        let (table, copy) = family.find(stem, &span.part_of(&text, 0..stem.len()))?;
        let copy = match (copy, braces) {
            (Some(copy), None) => Copy::Given(copy),
            (Some(_), Some(_)) => {
                let hint = format!("write `{stem}` alone, or give it a `repeat`");
                return span.refuse(format!("`{stem}` has no copies"), hint);
            }
            (None, Some((_, formula))) => {
                let place = span.part_of(&text, stem.len() + 1..text.len() - 1);
                let formula = Expr::parse(formula, place)?.without_draws()?;
                Copy::Formula(binder.bind(formula, "copy", Sees::index_if(repeats))?)
            }
            (None, None) if repeats => Copy::SameIndex,
            (None, None) => {
                let hint = format!("or give the joint a `repeat`, and write `{stem}{{i}}`");
                return Err(family.kind.stands_for_several(stem, &span).hint(hint));
            }
        };
        Ok(Self { table, span, name: Arc::clone(family.name(table)), copy })
    }

    /// The table and the copy, given how many copies each table has.
    pub fn get(&self, copies: &[usize], at: At<'_>) -> Result<(usize, usize)> {
        let copy = match &self.copy {
            Copy::Given(copy) => *copy as f64,
            Copy::SameIndex => at.index as f64,
            Copy::Formula(formula) => formula.raw(at),
        };
        let (name, count) = (&self.name, copies[self.table]);
        if copy.fract() == 0.0 && (0.0..count as f64).contains(&copy) {
            return Ok((self.table, copy as usize));
        }
        let hint = match count {
            0 => "its `repeat` is 0".into(),
            _ => format!("its copies are `{name}0` to `{name}{}`", count - 1),
        };
        self.span.refuse(format!("`{name}` has no copy {}", describe(copy)), hint)
    }
}
