//! The names in a scene, and what each stands for in one row's world.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::family::{BODIES, Family, JOINTS, check_form};
use super::model::LoadedModel;
use super::place::Pose;
use super::store::Tally;
use super::{joint, named_tables};
use crate::formula;
use crate::input::toml::{Item, Table, Word};
use crate::input::{Result, Span, limits};
use crate::notebook::parameters::hint_at_setting;
use crate::notebook::signal::FIELDS;
use crate::notebook::{Field, References, Signal};
use crate::robot::Robot;
use crate::scene::settings::{PREFIX, SETTINGS};
use crate::scene::{JointKind, Object, Vec3};

/// The names of a scene's bodies, joints, springs and markers.
#[derive(Debug)]
pub(in crate::notebook) struct Names {
    /// One for each `[body.NAME]`, then for each `[soft.NAME]`, and then for each link of each model.
    pub(super) bodies: Family,
    /// By table, each soft body's number of particles, if no parameter changes it.
    softs: HashMap<usize, OnceLock<usize>>,
    pub(super) joints: Family,
    /// By table.
    pub(super) joint_kinds: Vec<JointKind>,
    springs: Vec<String>,
    markers: Vec<String>,
    contacts: Vec<String>,
    /// Each with the table of its first link, and that of its first joint.
    pub(super) models: Vec<(String, [usize; 2])>,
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
    /// For each of them: its centre of mass, in its own axes.
    pub centres: Vec<Vec3>,
    pub tally: Tally,
    /// By table, the number of copies, enabled or not.
    pub copies: Vec<usize>,
    /// The table of each of the scene's soft bodies.
    pub softs: Vec<usize>,
    /// By table, the pose of each copy, enabled or not, if another body uses that table as its
    /// `frame`.
    pub frames: Vec<Vec<Pose>>,
    /// By table and copy, the index of each of the scene's joints that has a name.
    pub joints: HashMap<(usize, usize), usize>,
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

    /// Where the scene counts an object's points from, in the axes that the study writes them in.
    pub fn centre(&self, object: Object) -> Vec3 {
        if let Object::Body(body) = object { self.centres[body] } else { [0.0; 3] }
    }
}

impl Names {
    pub(super) fn read(
        cell: &Table,
        references: &References,
        models: &[Arc<LoadedModel>],
    ) -> Result<Self> {
        let (bodies, joints) = (named_tables(cell, "body")?, named_tables(cell, "joint")?);
        let mut names = Self {
            bodies: Family::read(BODIES, &bodies)?,
            softs: HashMap::new(),
            joints: Family::read(JOINTS, &joints)?,
            joint_kinds: joints.iter().map(|own| joint::kind_of(own.1)).collect::<Result<_>>()?,
            springs: Vec::new(),
            markers: Vec::new(),
            contacts: Vec::new(),
            models: Vec::new(),
            references: Vec::new(),
        };
        // `solver.friction` is a setting, so no joint can have that name.
        let joints = joints
            .iter()
            .filter(|(own, _)| own.text == PREFIX || names.lookup(&own.text).is_some());
        let bodies = bodies.iter().filter(|(own, _)| names.joints.lookup(&own.text).is_some());
        if let Some((name, _)) = joints.chain(bodies).next() {
            return taken(name);
        }
        for (name, _) in named_tables(cell, "soft")? {
            names.check_free(name)?;
            names.softs.insert(names.bodies.add(name, None)?, OnceLock::new());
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
        for (name, _) in named_tables(cell, "contact")? {
            names.check_free(name)?;
            if names.contacts.len() == limits::CONTACTS {
                let message = format!("a scene may watch at most {} contacts", limits::CONTACTS);
                return name.span.refuse(message, "use fewer");
            }
            names.contacts.push(name.text.clone());
        }
        for ((name, _), model) in named_tables(cell, "model")?.into_iter().zip(models) {
            names.add_model(name, &model.robot)?;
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

    fn add_model(&mut self, name: &Word, robot: &Robot) -> Result<()> {
        self.check_free(name)?;
        if !formula::is_name(&name.text) || name.text == PREFIX {
            let hint = "use letters, digits and `_`, so that formulas can name its bodies";
            return name.span.refuse(format!("`{}` cannot be a model's name", name.text), hint);
        }
        self.models.push((name.text.clone(), [self.bodies.len(), self.joints.len()]));
        let word = |label: &str, span: &Span| Word {
            text: format!("{}.{label}", name.text),
            span: span.clone(),
        };
        for link in &robot.links {
            self.bodies.add(&word(&link.label, &link.source.span), None)?;
        }
        for joint in &robot.joints {
            self.joints.add(&word(&joint.label, &joint.source.span), None)?;
            self.joint_kinds.push(joint.kind);
        }
        Ok(())
    }

    /// Checks a name of the form `hand.bottle.z`. A body and a joint may have one name, but share no field.
    fn check_model_signal<'a>(&self, name: &'a str, span: &Span) -> Result<Signal<'a>> {
        let (owner, field) =
            name.rsplit_once('.').filter(|parts| parts.0.contains('.')).unwrap_or((name, ""));
        let (is_body, joint) = (self.lookup(owner).is_some(), self.joints.lookup(owner));
        if !is_body && joint.is_none() {
            let known = [&self.bodies, &self.joints].into_iter().flat_map(Family::suggestions);
            return Err(span.part(0..owner.len()).unknown("body or joint", owner, known));
        }
        let of_joint = |field: Field| match joint.map(|own| self.joint_kinds[own.0]) {
            Some(JointKind::Weld) => field.is_of_weld(),
            kind => kind.is_some() && field.is_of_joint(),
        };
        let has = |field: Field| is_body && field.is_of_body() || of_joint(field);
        let signal = Signal::parse(name)
            .map(Signal::of_model)
            .filter(|own| own.owner == owner && has(own.field));
        signal.ok_or_else(|| {
            span.part(name.len() - field.len()..name.len()).unknown("signal", field, fields(has))
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.lookup(name).or(self.joints.lookup(name)).is_some()
            || self.others().any(|own| own == name)
    }

    /// The names of what is neither a body nor a joint.
    fn others(&self) -> impl Iterator<Item = &String> {
        let models = self.models.iter().map(|own| &own.0);
        self.springs.iter().chain(&self.markers).chain(&self.contacts).chain(models)
    }

    /// Refuses a name that something else has.
    fn check_free(&self, name: &Word) -> Result<()> {
        check_form(name)?;
        if self.has(&name.text) { taken(name) } else { Ok(()) }
    }

    /// The table and the copy that a body's name stands for.
    pub(super) fn lookup(&self, name: &str) -> Option<(usize, Option<usize>)> {
        self.bodies.lookup(name)
    }

    /// One body, or all copies of a repeated one.
    pub(super) fn bodies(&self, item: &Item) -> Result<BodyRef> {
        let Word { text, span } = item.word()?;
        let (table, copy) = self.bodies.find(&text, &span)?;
        Ok(BodyRef { table, copy, span })
    }

    pub(super) fn one_body(&self, item: &Item) -> Result<BodyRef> {
        let body = self.bodies(item)?;
        body.copy
            .ok_or_else(|| BODIES.stands_for_several(self.bodies.name(body.table), &body.span))?;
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
        self.is_soft_table(body.table)
    }

    pub(super) fn is_soft_table(&self, table: usize) -> bool {
        self.softs.contains_key(&table)
    }

    pub(super) fn set_particle_count(&self, name: &str, count: Option<usize>) {
        if let Some((count, (table, _))) = count.zip(self.lookup(name)) {
            self.softs[&table].get_or_init(|| count);
        }
    }

    /// Checks a name of the form `jelly.p3.x`, given its owner's table.
    fn check_particle_signal<'a>(
        &self,
        table: usize,
        name: &'a str,
        span: &Span,
    ) -> Result<Signal<'a>> {
        let owner = self.bodies.name(table);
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
            Some((_, None)) => {
                return Err(BODIES.stands_for_several(owner, &span.part(0..owner.len())));
            }
            Some((table, _)) if self.softs.contains_key(&table) && rest.contains('.') => {
                return self.check_particle_signal(table, name, span);
            }
            Some(_) => Field::is_of_body,
            None if self.models.iter().any(|model| model.0 == owner) => {
                return self.check_model_signal(name, span);
            }
            None if self.contacts.iter().any(|contact| contact == owner) => Field::is_of_contact,
            None if let Some((table, copy)) = self.joints.lookup(owner) => {
                copy.ok_or_else(|| JOINTS.stands_for_several(owner, &span.part(0..owner.len())))?;
                let is_weld = self.joint_kinds[table] == JointKind::Weld;
                if is_weld { Field::is_of_weld } else { Field::is_of_joint }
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
                let others = self.others().chain(&self.references);
                let built_in = ["cost", PREFIX].map(String::from);
                let own = [&self.bodies, &self.joints].into_iter().flat_map(Family::suggestions);
                let known: Vec<String> = own.chain(others.cloned()).chain(built_in).collect();
                return Err(span.part(0..owner.len()).unknown("body", owner, known));
            }
        };
        let signal = Signal::parse(name)
            .filter(|own| has(own.field) && own.owner == owner && own.particle.is_none());
        let place = span.part(owner.len() + 1..name.len());
        signal.ok_or_else(|| place.unknown("signal", rest, fields(has)))
    }
}

fn fields(wanted: impl Fn(Field) -> bool) -> impl Iterator<Item = &'static str> {
    FIELDS.iter().filter(move |entry| wanted(entry.1)).map(|entry| entry.0)
}

fn taken<T>(name: &Word) -> Result<T> {
    name.span.refuse(format!("the name `{}` is taken", name.text), "choose another")
}
