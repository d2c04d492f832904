//! The names in a scene, and what each stands for in one row's world.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::named_tables;
use super::place::Pose;
use crate::input::toml::{Item, Table, Value, Word};
use crate::input::{Diagnostic, Result, Span, limits};
use crate::notebook::parameters::hint_at_setting;
use crate::notebook::signal::FIELDS;
use crate::notebook::{Field, References, Signal};
use crate::scene::Object;
use crate::scene::settings::{PREFIX, SETTINGS};

/// The names of a scene's bodies, springs and markers.
#[derive(Debug, Default)]
pub(in crate::notebook) struct Names {
    /// One for each `[body.NAME]`, and then for each `[soft.NAME]`. If it has a `repeat`, with
    /// the most copies that there may be.
    bodies: Vec<(Arc<str>, Option<usize>)>,
    /// By table, each soft body's number of particles, if no parameter changes it.
    softs: HashMap<usize, OnceLock<usize>>,
    tables: HashMap<Arc<str>, usize>,
    springs: Vec<String>,
    markers: Vec<String>,
    /// The study's `data` and `ode` cells, whose names also stand before a dot.
    references: Vec<String>,
}

/// A body that a key names: one copy of a `[body.NAME]`, or else all of them.
#[derive(Clone, Debug)]
pub(super) struct BodyRef {
    pub table: usize,
    pub copy: Option<usize>,
    pub span: Span,
}

impl BodyRef {
    pub fn is(&self, other: &Self) -> bool {
        (self.table, self.copy) == (other.table, other.copy)
    }
}

/// Where the bodies of one row's world came from.
#[derive(Default)]
pub(super) struct Placed {
    /// The table and the copy of each of the scene's bodies, ascending.
    pub bodies: Vec<(usize, usize)>,
    /// The table of each of the scene's soft bodies.
    pub softs: Vec<usize>,
    /// By table, the pose of each copy, enabled or not, if another body uses that table as its
    /// `frame`.
    pub frames: Vec<Vec<Pose>>,
}

impl Placed {
    /// The copy number and the index of each body that `body` names. A body that is not enabled is
    /// left out, and so are the loads, springs and events on it.
    pub fn find(&self, body: &BodyRef) -> impl Iterator<Item = (usize, Object)> {
        let (first, last) = body.copy.map_or((0, usize::MAX), |copy| (copy, copy));
        let from = self.bodies.partition_point(|&placed| placed < (body.table, first));
        let to = self.bodies.partition_point(|&placed| placed <= (body.table, last));
        let soft = self.softs.iter().position(|&table| table == body.table);
        let rigid = (from..to).map(|index| (self.bodies[index].1, Object::Body(index)));
        rigid.chain(soft.map(|index| (0, Object::Soft(index))))
    }
}

pub(super) fn too_many_bodies(span: &Span) -> Diagnostic {
    span.error(format!("a world may have at most {} bodies", crate::units::count(limits::BODIES)))
        .hint("use fewer, or spread them over `worlds`")
}

impl Names {
    pub(super) fn read(cell: &Table, references: &References) -> Result<Self> {
        let mut names = Self::default();
        let tables = named_tables(cell, "body")?;
        if let Some((name, _)) = tables.get(limits::BODIES) {
            return Err(too_many_bodies(&name.span));
        }
        for (name, table) in &tables {
            let copies = table.get("repeat").map(|item| match item.value {
                Value::Number(count) => (count as usize).min(limits::BODIES),
                _ => limits::BODIES,
            });
            names.add_table(name, copies);
        }
        for (name, _) in tables {
            check_form(name)?;
            if let Some((table, _)) = names.copy_named(&name.text) {
                let message =
                    format!("`{}` is also a copy of `{}`", name.text, names.bodies[table].0);
                return name.span.refuse(message, "rename one of them");
            }
        }
        for (name, _) in named_tables(cell, "soft")? {
            names.check_free(name)?;
            if names.bodies.len() == limits::BODIES {
                return Err(too_many_bodies(&name.span));
            }
            names.softs.insert(names.bodies.len(), OnceLock::new());
            names.add_table(name, None);
        }
        let springs = cell.tables("spring", |spring| spring.read("name", Item::word))?;
        for name in springs.iter().flatten() {
            names.check_free(name)?;
            names.springs.push(name.text.clone());
        }
        for (name, _) in named_tables(cell, "marker")? {
            names.check_free(name)?;
            if names.markers.len() == limits::BODIES {
                let message = format!("a scene may have at most {} markers", limits::BODIES);
                return name.span.refuse(message, "use fewer");
            }
            names.markers.push(name.text.clone());
        }
        for name in references.names() {
            if names.has(&name.text) {
                let message =
                    format!("the scene of line {} has a `{}` too", cell.span.line(), name.text);
                return name.span.refuse(message, "rename one of them");
            }
            names.references.push(name.text.clone());
        }
        Ok(names)
    }

    fn add_table(&mut self, name: &Word, copies: Option<usize>) {
        self.tables.insert(name.text.as_str().into(), self.bodies.len());
        self.bodies.push((name.text.as_str().into(), copies));
    }

    pub fn has(&self, name: &str) -> bool {
        self.lookup(name).is_some()
            || self.springs.iter().chain(&self.markers).any(|own| own == name)
    }

    /// Refuses a name that something else has.
    fn check_free(&self, name: &Word) -> Result<()> {
        check_form(name)?;
        if self.has(&name.text) {
            let message = format!("the name `{}` is taken", name.text);
            return name.span.refuse(message, "choose another");
        }
        Ok(())
    }

    fn copy_named(&self, name: &str) -> Option<(usize, usize)> {
        let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
        (1..=digits.min(4)).find_map(|digits| {
            let (stem, number) = name.split_at(name.len() - digits);
            let (table, copy) = (*self.tables.get(stem)?, number.parse::<usize>().ok()?);
            let exists = self.bodies[table].1.is_some_and(|most| copy < most);
            (exists && copy.to_string() == number).then_some((table, copy))
        })
    }

    /// The table and the copy that a name stands for.
    pub(super) fn lookup(&self, name: &str) -> Option<(usize, Option<usize>)> {
        match self.tables.get(name) {
            Some(&table) => Some((table, self.bodies[table].1.is_none().then_some(0))),
            None => self.copy_named(name).map(|(table, copy)| (table, Some(copy))),
        }
    }

    /// Names to suggest: of many copies, the first and the last.
    fn body_names(&self) -> Vec<String> {
        let names = self.bodies.iter().flat_map(|(name, copies)| match *copies {
            None => vec![name.to_string()],
            Some(0 | 1 | limits::BODIES) => vec![format!("{name}0")],
            Some(count) => vec![format!("{name}{}", count - 1), format!("{name}0")],
        });
        names.collect()
    }

    /// One body, or all copies of a repeated one.
    pub(super) fn bodies(&self, item: &Item) -> Result<BodyRef> {
        let Word { text, span } = item.word()?;
        let unknown = || span.unknown("body", &text, self.body_names());
        let (table, copy) = self.lookup(&text).ok_or_else(unknown)?;
        Ok(BodyRef { table, copy, span })
    }

    pub(super) fn one_body(&self, item: &Item) -> Result<BodyRef> {
        let body = self.bodies(item)?;
        body.copy.ok_or_else(|| stands_for_several(&self.bodies[body.table].0, &body.span))?;
        Ok(body)
    }

    /// A body in whose frame another may be placed.
    pub(super) fn frame(&self, item: &Item) -> Result<BodyRef> {
        let body = self.one_body(item)?;
        if self.is_soft(&body) {
            return body.span.refuse("a soft body has no frame", "name a rigid one");
        }
        Ok(body)
    }

    /// Whether a name is that of one rigid body.
    pub fn is_rigid(&self, name: &str) -> bool {
        self.lookup(name)
            .is_some_and(|(table, copy)| copy.is_some() && !self.softs.contains_key(&table))
    }

    /// The name of one rigid body.
    pub fn rigid(&self, item: &Item) -> Result<String> {
        let body = self.one_body(item)?;
        if self.is_soft(&body) {
            return body.span.refuse("a soft body has no pose", "name a rigid one");
        }
        Ok(item.word()?.text)
    }

    pub(super) fn is_soft(&self, body: &BodyRef) -> bool {
        self.softs.contains_key(&body.table)
    }

    pub(super) fn set_particle_count(&self, name: &str, count: Option<usize>) {
        if let Some(count) = count {
            self.softs[&self.tables[name]].get_or_init(|| count);
        }
    }

    /// Checks a name of the form `jelly.p3.x`, given its owner's table.
    fn check_particle_signal<'a>(
        &self,
        table: usize,
        name: &'a str,
        span: &Span,
    ) -> Result<Signal<'a>> {
        let owner = &self.bodies[table].0;
        let (particle, field) = name[owner.len() + 1..].split_once('.').unwrap_or_default();
        let place = span.part(owner.len() + 1..name.len() - field.len() - 1);
        let count = self.softs[&table].get().copied().unwrap_or(limits::PARTICLES);
        let index = particle.strip_prefix('p').and_then(|digits| digits.parse::<usize>().ok());
        if index.is_none_or(|index| index >= count) {
            let hint = format!("they count from `p0`, to `p{}` at most", count - 1);
            return place.refuse(format!("`{owner}` has no particle `{particle}`"), hint);
        }
        let signal = Signal::parse(name).filter(|signal| signal.field.is_of_particle());
        let place = span.part(name.len() - field.len()..name.len());
        signal.ok_or_else(|| {
            place.unknown("signal of a particle", field, fields(Field::is_of_particle))
        })
    }

    /// Refuses a name that is not a signal of this scene.
    pub fn check_signal<'a>(&self, name: &'a str, span: &Span) -> Result<Signal<'a>> {
        let (owner, rest) = name.split_once('.').unwrap_or((name, ""));
        let is_spring = self.springs.iter().any(|spring| spring == owner);
        let has: fn(Field) -> bool = match self.lookup(owner) {
            // A body or a spring may have the solver's name, and keeps its own signals.
            _ if (owner, rest) == (PREFIX, "residual") => |field| field == Field::Residual,
            Some((_, None)) => return Err(stands_for_several(owner, &span.part(0..owner.len()))),
            Some((table, _)) if self.softs.contains_key(&table) && rest.contains('.') => {
                return self.check_particle_signal(table, name, span);
            }
            Some(_) => {
                |field| !field.is_cost() && !field.is_of_spring() && field != Field::Residual
            }
            None if owner == "cost" => Field::is_cost,
            None if is_spring => Field::is_of_spring,
            None if self.markers.iter().any(|marker| marker == owner) => Field::is_of_marker,
            None if owner == PREFIX => {
                let settings = SETTINGS.iter().map(|setting| setting.name);
                let known = settings.filter(|own| own.contains('.')).chain(["solver.residual"]);
                return Err(hint_at_setting(span.unknown("name", name, known), name));
            }
            None => {
                let others = [&self.springs, &self.markers, &self.references].into_iter().flatten();
                let built_in = ["cost", PREFIX].map(String::from);
                let known: Vec<String> =
                    self.body_names().into_iter().chain(others.cloned()).chain(built_in).collect();
                return Err(span.part(0..owner.len()).unknown("body", owner, known));
            }
        };
        let signal = Signal::parse(name).filter(|own| has(own.field) && own.particle.is_none());
        let place = span.part(owner.len() + 1..name.len());
        signal.ok_or_else(|| place.unknown("signal", rest, fields(has)))
    }
}

fn fields(wanted: fn(Field) -> bool) -> impl Iterator<Item = &'static str> {
    FIELDS.iter().filter(move |entry| wanted(entry.1)).map(|entry| entry.0)
}

fn stands_for_several(name: &str, span: &Span) -> Diagnostic {
    span.error(format!("`{name}` stands for several bodies"))
        .hint(format!("name one, such as `{name}0`"))
}

fn check_form(name: &Word) -> Result<()> {
    if name.text.is_empty() || name.text.contains('.') || name.text == "cost" {
        let message = format!("`{}` cannot be a name in a scene", name.text);
        return name.span.refuse(message, "use letters, digits and `_`; `cost` is reserved");
    }
    Ok(())
}
