//! An entry of a body's `parts`.

use super::binder::{Binder, Sees};
use super::family::PARTS;
use super::number::{At, Number, is_enabled, optional};
use super::place::PlaceTemplate;
use super::shape::{SHAPE_KEYS, ShapeTemplate};
use super::store::Tally;
use super::surface::{SURFACE_KEYS, SurfaceTemplate};
use crate::input::toml::Table;
use crate::input::{Result, Span};
use crate::notebook::reading::Reading;
use crate::scene::{Part, Surface};

const KEYS: &[&str] = &["scale", "pos", "rotate", "quat", "density", "mass", "repeat", "enabled"];

#[derive(Debug)]
pub(super) struct PartTemplate {
    span: Span,
    shape: ShapeTemplate,
    place: PlaceTemplate,
    surface: SurfaceTemplate,
    density: Option<Number>,
    mass: Option<Number>,
    repeat: Option<Number>,
    enabled: Option<Number>,
}

impl PartTemplate {
    /// `of_body` is what its body's formulas see.
    pub fn read(
        table: &Table,
        binder: &mut Binder<'_>,
        reading: &mut Reading,
        of_body: Sees,
    ) -> Result<Self> {
        table.allow(&[SHAPE_KEYS, KEYS, SURFACE_KEYS].concat())?;
        table.one_of(&["density", "mass"])?;
        if let Some(plane) = table.get("plane") {
            return plane.span.refuse("a plane cannot be a part", "make it a body of its own");
        }
        let sees = if table.has("repeat") { Sees::index_if(true) } else { of_body };
        let Some(shape) = ShapeTemplate::read(table, binder, reading, sees)? else {
            let hint = format!("give it one of {}", SHAPE_KEYS[1..].join(", "));
            return table.span.refuse("this part has no shape", hint);
        };
        Ok(Self {
            span: table.span.clone(),
            shape,
            place: PlaceTemplate::read(table, binder, sees)?,
            surface: SurfaceTemplate::read(table, binder, sees)?,
            density: binder.number(table, "density", sees)?,
            mass: binder.number(table, "mass", sees)?,
            repeat: binder.number(table, "repeat", of_body)?,
            enabled: binder.number(table, "enabled", sees)?,
        })
    }

    /// Adds the copies that are enabled, each with its mass. `surface` and `density` are the body's.
    pub fn add(
        &self,
        (surface, density): (Surface, f64),
        at: At<'_>,
        tally: &mut Tally,
        parts: &mut Vec<(Part, f64)>,
    ) -> Result<()> {
        for copy in 0..PARTS.copies(self.repeat.as_ref(), at)? {
            let at = if self.repeat.is_some() { at.copy(copy) } else { at };
            if !is_enabled(self.enabled.as_ref(), at)? {
                continue;
            }
            let mut part = Part::new(self.shape.get(at)?, self.surface.over(surface, at)?);
            tally.add(&part.geometry, self.shape.varies(), &self.span)?;
            let pose = self.place.own(at)?;
            (part.position, part.orientation) = (pose.position, pose.orientation);
            let density = optional(&self.density, at)?.unwrap_or(density);
            let mass = optional(&self.mass, at)?.unwrap_or(density * part.geometry.volume());
            parts.push((part, mass));
        }
        Ok(())
    }
}
