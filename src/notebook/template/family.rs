//! The names of bodies, or of joints: one for each table, or with `repeat` one for each copy.

use std::collections::HashMap;
use std::sync::Arc;

use super::number::{At, Number};
use crate::input::toml::{Table, Value, Word};
use crate::input::{Diagnostic, Result, Span, limits};

/// What a family holds, and how many of those a world may have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Kind {
    pub one: &'static str,
    pub many: &'static str,
    pub limit: usize,
}

pub(super) const BODIES: Kind = Kind { one: "body", many: "bodies", limit: limits::BODIES };
pub(super) const JOINTS: Kind = Kind { one: "joint", many: "joints", limit: limits::JOINTS };
pub(super) const PARTS: Kind = Kind { one: "part", many: "parts", limit: limits::PARTS };

impl Kind {
    pub fn too_many(self, span: &Span) -> Diagnostic {
        let limit = crate::units::count(self.limit);
        span.error(format!("a world may have at most {limit} {}", self.many))
            .hint("use fewer, or spread them over `worlds`")
    }

    /// How many copies a `repeat` that may be absent asks for.
    pub fn copies(self, repeat: Option<&Number>, at: At<'_>) -> Result<usize> {
        let Some(repeat) = repeat else { return Ok(1) };
        let count =
            repeat.such_that(at, "a whole number from 0", |n| n >= 0.0 && n.fract() == 0.0)?;
        if count > self.limit as f64 {
            return Err(self.too_many(&repeat.expr.span));
        }
        Ok(count as usize)
    }

    pub fn stands_for_several(self, name: &str, span: &Span) -> Diagnostic {
        span.error(format!("`{name}` stands for several {}", self.many))
            .hint(format!("name one, such as `{name}0`"))
    }
}

/// The name of a table's copy in a world.
pub(super) fn copy_name(name: &Arc<str>, repeat: Option<&Number>, at: At<'_>) -> Arc<str> {
    repeat.map_or_else(|| Arc::clone(name), |_| format!("{name}{}", at.index).into())
}

#[derive(Debug)]
pub(super) struct Family {
    pub kind: Kind,
    /// By table: its name and, if it has a `repeat`, the most copies that there may be.
    members: Vec<(Arc<str>, Option<usize>)>,
    tables: HashMap<Arc<str>, usize>,
}

impl Family {
    pub fn read(kind: Kind, tables: &[(&Word, &Table)]) -> Result<Self> {
        let mut family = Self { kind, members: Vec::new(), tables: HashMap::new() };
        for (name, table) in tables {
            let copies = table.get("repeat").map(|item| match item.value {
                Value::Number(count) => (count as usize).min(kind.limit),
                _ => kind.limit,
            });
            family.add(name, copies)?;
        }
        for (name, _) in tables {
            check_form(name)?;
            if let Some((table, _)) = family.copy_named(&name.text) {
                let message = format!("`{}` is also a copy of `{}`", name.text, family.name(table));
                return name.span.refuse(message, "rename one of them");
            }
        }
        Ok(family)
    }

    /// Returns the new table's index.
    pub fn add(&mut self, name: &Word, copies: Option<usize>) -> Result<usize> {
        let table = self.members.len();
        if table == self.kind.limit {
            return Err(self.kind.too_many(&name.span));
        }
        self.tables.insert(name.text.as_str().into(), table);
        self.members.push((name.text.as_str().into(), copies));
        Ok(table)
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn name(&self, table: usize) -> &Arc<str> {
        &self.members[table].0
    }

    fn copy_named(&self, name: &str) -> Option<(usize, usize)> {
        let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
        (1..=digits.min(4)).find_map(|digits| {
            let (stem, number) = name.split_at(name.len() - digits);
            let (table, copy) = (*self.tables.get(stem)?, number.parse::<usize>().ok()?);
            let exists = self.members[table].1.is_some_and(|most| copy < most);
            (exists && copy.to_string() == number).then_some((table, copy))
        })
    }

    /// The table and the copy that a name stands for. A repeated table's own name has no copy.
    pub fn lookup(&self, name: &str) -> Option<(usize, Option<usize>)> {
        match self.tables.get(name) {
            Some(&table) => Some((table, self.members[table].1.is_none().then_some(0))),
            None => self.copy_named(name).map(|(table, copy)| (table, Some(copy))),
        }
    }

    /// The same, or the error that there is no such name.
    pub fn find(&self, name: &str, span: &Span) -> Result<(usize, Option<usize>)> {
        self.lookup(name).ok_or_else(|| span.unknown(self.kind.one, name, self.suggestions()))
    }

    /// Names to suggest: of many copies, the first and the last.
    pub fn suggestions(&self) -> Vec<String> {
        let names = self.members.iter().flat_map(|(name, copies)| match *copies {
            None => vec![name.to_string()],
            Some(count) if count < 2 || count == self.kind.limit => vec![format!("{name}0")],
            Some(count) => vec![format!("{name}{}", count - 1), format!("{name}0")],
        });
        names.collect()
    }
}

pub(super) fn check_form(name: &Word) -> Result<()> {
    if name.text.is_empty() || name.text.contains('.') || name.text == "cost" {
        let message = format!("`{}` cannot be a name in a scene", name.text);
        return name.span.refuse(message, "use letters, digits and `_`; `cost` is reserved");
    }
    Ok(())
}
