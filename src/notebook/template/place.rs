//! Where a body starts: `frame`, `pos`, and `rotate` or `quat`.

use super::binder::{Binder, Sees};
use super::lints;
use super::names::{BodyRef, Placed};
use super::number::{At, Number, Vector};
use crate::input::toml::Table;
use crate::input::{Diagnostic, Result, Span};
use crate::scene::Quat;
use crate::scene::math::{self, IDENTITY};
pub(super) use crate::scene::pose::Pose;

pub(super) const PLACE_KEYS: &[&str] = &["frame", "pos", "rotate", "quat"];

#[derive(Debug)]
pub(super) struct PlaceTemplate {
    frame: Option<BodyRef>,
    position: Option<Vector>,
    rotation: Option<Vector>,
    quaternion: Option<([Number; 4], Span)>,
}

impl PlaceTemplate {
    pub fn read(table: &Table, binder: &mut Binder<'_>, sees: Sees) -> Result<Self> {
        table.one_of(&["rotate", "quat"])?;
        Ok(Self {
            frame: table.read("frame", |item| binder.names.frame(item))?,
            position: binder.vector(table, "pos", sees)?,
            rotation: binder.vector(table, "rotate", sees)?,
            quaternion: table.read("quat", |item| {
                Ok((binder.list(item, "quat", "[w, x, y, z]", sees)?, item.span.clone()))
            })?,
        })
    }

    pub fn frame_table(&self) -> Option<usize> {
        self.frame.as_ref().map(|frame| frame.table)
    }

    /// The pose as it is written.
    pub fn own(&self, at: At<'_>) -> Result<Pose> {
        let position = Vector::or_zero(self.position.as_ref(), at)?;
        Ok(Pose { position, orientation: self.orientation(at)? })
    }

    /// The pose in the world, and the axes in which velocities are given.
    pub fn get(&self, placed: &Placed, at: At<'_>) -> Result<(Pose, Quat)> {
        let own = self.own(at)?;
        let Some(frame) = &self.frame else { return Ok((own, IDENTITY)) };
        let Some(frame) = placed.frames[frame.table].get(frame.copy.unwrap_or(0)) else {
            let message = format!("there is no `{}` in this case", frame.span.text());
            return frame.span.refuse(message, "its `repeat` is too small");
        };
        Ok((frame.carry(&own), frame.orientation))
    }

    fn orientation(&self, at: At<'_>) -> Result<Quat> {
        if let Some(rotation) = &self.rotation {
            let vector = rotation.get(at)?;
            at.warn(|| lints::rotation(rotation, vector));
            let quaternion = math::from_rotation_vector(vector);
            return if quaternion[0].is_finite() {
                Ok(quaternion)
            } else {
                Err(no_rotation(&rotation.span))
            };
        }
        let Some(([w, x, y, z], span)) = &self.quaternion else { return Ok(IDENTITY) };
        let unit = math::normalized([w.get(at)?, x.get(at)?, y.get(at)?, z.get(at)?]);
        let is_unit = unit.iter().all(|x| x.is_finite()) && unit != [0.0; 4];
        if is_unit { Ok(unit) } else { Err(no_rotation(span)) }
    }
}

fn no_rotation(span: &Span) -> Diagnostic {
    span.error("this is no rotation")
        .hint("no turn at all is `rotate = [0, 0, 0]`, or `quat = [1, 0, 0, 0]`")
}
