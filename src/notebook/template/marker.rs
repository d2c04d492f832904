//! `[marker.NAME]`: a point of a body, such as the one that a tracker follows.

use std::sync::Arc;

use serde::Serialize;

use super::World;
use super::binder::{Binder, Sees};
use super::names::{BodyRef, Placed};
use super::number::{At, Vector};
use crate::input::Result;
use crate::input::toml::{Table, Word};
use crate::scene::{Object, Vec3, math};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Marker {
    pub name: Arc<str>,
    /// An index into the scene's bodies.
    pub body: usize,
    /// From the body's centre of mass, in its axes.
    pub point: Vec3,
}

#[derive(Debug)]
pub(super) struct MarkerTemplate {
    name: Arc<str>,
    body: BodyRef,
    point: Option<Vector>,
}

impl MarkerTemplate {
    pub fn read(name: &Word, table: &Table, binder: &mut Binder<'_>) -> Result<Self> {
        table.allow(&["body", "point"])?;
        let body = binder.names.one_body(table.need("body", "\"crate\"")?)?;
        if binder.names.is_soft(&body) {
            let hint = format!("follow one of its particles, as in `{}.p0.x`", body.span.text());
            return body.span.refuse("a marker needs a rigid body", hint);
        }
        let point = binder.vector(table, "point", Sees::PARAMETERS)?;
        Ok(Self { name: name.text.as_str().into(), body, point })
    }

    pub fn add(&self, placed: &Placed, at: At<'_>, world: &mut World) -> Result<()> {
        if let Some((_, Object::Body(body))) = placed.find(&self.body).next() {
            let point = math::sub(Vector::or_zero(self.point.as_ref(), at)?, placed.centres[body]);
            world.markers.push(Marker { name: Arc::clone(&self.name), body, point });
        }
        Ok(())
    }
}
