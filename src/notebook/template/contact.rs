//! `[contact.NAME]`: watches where a body touches another, or all others.

use std::sync::Arc;

use serde::Serialize;

use super::World;
use super::names::{BodyRef, Names, Placed};
use crate::input::Result;
use crate::input::toml::{Table, Word};
use crate::scene::Object;

#[derive(Clone, Debug, Hash, Serialize)]
pub(crate) struct Contact {
    pub name: Arc<str>,
    /// Indices into the scene's bodies.
    pub body: usize,
    pub other: Option<usize>,
}

#[derive(Debug)]
pub(super) struct ContactTemplate {
    name: Arc<str>,
    bodies: Vec<BodyRef>,
}

impl ContactTemplate {
    pub fn read(name: &Word, table: &Table, names: &Names) -> Result<Self> {
        table.allow(&["bodies"])?;
        let span = &table.need("bodies", "[\"pad\", \"bottle\"]")?.span;
        let bodies =
            table.each("bodies", |item| names.rigid(item).and_then(|_| names.one_body(item)))?;
        match &bodies[..] {
            [a, b] if a.is(b) => {
                b.span.refuse("a body never touches itself", "name two different bodies")
            }
            [_] | [_, _] => Ok(Self { name: name.text.as_str().into(), bodies }),
            _ => span.refuse(
                "a contact has one body or two",
                "one alone stands for all of its contacts",
            ),
        }
    }

    /// Unless one of its bodies is not enabled.
    pub fn add(&self, placed: &Placed, world: &mut World) {
        let index = |body: &BodyRef| match placed.find(body).next()? {
            (_, Object::Body(index)) => Some(index),
            _ => None,
        };
        if let Some(bodies) = self.bodies.iter().map(index).collect::<Option<Vec<_>>>() {
            let (name, other) = (Arc::clone(&self.name), bodies.get(1).copied());
            world.contacts.push(Contact { name, body: bodies[0], other });
        }
    }
}
