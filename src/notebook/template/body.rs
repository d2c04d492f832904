//! `[body.NAME]`.

use std::sync::Arc;

use super::World;
use super::binder::{Binder, Sees};
use super::family::{BODIES, copy_name};
use super::names::Placed;
use super::number::{At, Number, Vector, is_enabled};
use super::place::{PLACE_KEYS, PlaceTemplate, Pose};
use super::shape::SHAPE_KEYS;
use super::solid::{SOLID_KEYS, SolidTemplate};
use super::surface::{SURFACE_KEYS, SurfaceTemplate};
use super::world::turned;
use crate::engine::Channel;
use crate::formula;
use crate::input::toml::{Table, Word};
use crate::input::{Result, Span};
use crate::notebook::reading::Reading;
use crate::scene::math::IDENTITY;
use crate::scene::{Body, Surface, Vec3};

const KEYS: &[&str] =
    &["velocity", "spin", "lock", "fixed", "surface_velocity", "repeat", "enabled"];
const LOCKS: &[(&str, usize)] = &[("x", 0), ("y", 1), ("z", 2), ("rx", 3), ("ry", 4), ("rz", 5)];

#[derive(Debug)]
pub(super) struct BodyTemplate {
    pub name: Arc<str>,
    pub span: Span,
    pub place: PlaceTemplate,
    solid: SolidTemplate,
    surface: SurfaceTemplate,
    velocity: Option<Vector>,
    spin: Option<Vector>,
    surface_velocity: Option<Vector>,
    locked: [bool; 6],
    fixed: Option<Number>,
    repeat: Option<Number>,
    enabled: Option<Number>,
}

impl BodyTemplate {
    pub fn read(
        name: &Word,
        table: &Table,
        binder: &mut Binder<'_>,
        reading: &mut Reading,
    ) -> Result<Self> {
        table.allow(&[SHAPE_KEYS, PLACE_KEYS, SOLID_KEYS, KEYS, SURFACE_KEYS].concat()).map_err(
            |error| match super::KEYS.iter().find(|key| table.has(key)) {
                Some(key) => error.hint(format!(
                    "the scene's own keys, such as `{key}`, stand above its first table"
                )),
                None => error,
            },
        )?;
        let sees = Sees::index_if(table.has("repeat"));
        let axes = table.each("lock", |axis| axis.choice("axis", LOCKS))?;
        Ok(Self {
            name: name.text.as_str().into(),
            span: name.span.clone(),
            solid: SolidTemplate::read(name, table, binder, reading, sees)?,
            place: PlaceTemplate::read(table, binder, sees)?,
            surface: SurfaceTemplate::read(table, binder, sees)?,
            velocity: binder.vector(table, "velocity", sees.and_time())?,
            spin: binder.vector(table, "spin", sees.and_time())?,
            surface_velocity: binder.vector(table, "surface_velocity", sees.and_time())?,
            locked: std::array::from_fn(|axis| axes.contains(&axis)),
            fixed: binder.number(table, "fixed", sees)?,
            repeat: binder.number(table, "repeat", Sees::PARAMETERS)?,
            enabled: binder.number(table, "enabled", sees)?,
        })
    }

    fn copies(&self, at: At<'_>) -> Result<usize> {
        BODIES.copies(self.repeat.as_ref(), at)
    }

    /// The pose of each copy, for those that use one as their frame.
    pub fn poses(&self, placed: &Placed, at: At<'_>) -> Result<Vec<Pose>> {
        (0..self.copies(at)?).map(|copy| Ok(self.place.get(placed, at.copy(copy))?.0)).collect()
    }

    /// Adds the copies that are enabled. `table` is its index, and `surface` the scene's.
    pub fn add(
        &self,
        table: usize,
        surface: Surface,
        placed: &mut Placed,
        at: At<'_>,
        world: &mut World,
    ) -> Result<()> {
        placed.copies.push(self.copies(at)?);
        for copy in 0..placed.copies[table] {
            if is_enabled(self.enabled.as_ref(), at.copy(copy))? {
                if placed.bodies.len() == BODIES.limit {
                    return Err(BODIES.too_many(&self.span));
                }
                let (body, centre) = self.body(surface, placed, at.copy(copy), world)?;
                world.scene.bodies.push(body);
                placed.bodies.push((table, copy));
                placed.centres.push(centre);
            }
        }
        Ok(())
    }

    /// One copy, and its centre of mass in its own axes.
    fn body(
        &self,
        surface: Surface,
        placed: &mut Placed,
        at: At<'_>,
        world: &mut World,
    ) -> Result<(Body, Vec3)> {
        let name = copy_name(&self.name, self.repeat.as_ref(), at);
        let mut body =
            self.solid.get(name, self.surface.over(surface, at)?, at, &mut placed.tally)?;
        let ((pose, axes), centre) = (self.place.get(placed, at)?, body.position);
        body.position = if centre == [0.0; 3] { pose.position } else { pose.place(centre) };
        (body.orientation, body.locked) = (pose.orientation, self.locked);
        self.set_fixed(&mut body, at)?;
        self.solid.check(&body)?;
        let index = world.scene.bodies.len();
        // A fixed body follows a series, and a free one starts from its first value.
        let mut motion = |channel, vector: &Option<Vector>| match vector {
            Some(vector) if !body.fixed => Ok(turned(axes, vector.get(at)?)),
            _ => world.drive_in(axes, 1, channel, vector.as_ref(), at),
        };
        let velocity = motion(Channel::Velocity(index), &self.velocity)?;
        (body.velocity, body.spin) = (velocity, motion(Channel::Spin(index), &self.spin)?);
        let belt = self.surface_velocity.as_ref();
        body.surface_velocity =
            world.drive_in(IDENTITY, 1, Channel::SurfaceVelocity(index), belt, at)?;
        Ok((body, centre))
    }

    fn set_fixed(&self, body: &mut Body, at: At<'_>) -> Result<()> {
        // Only a plane, or a body with a mesh, is fixed so far.
        let (must_be_fixed, has_parts) = (body.fixed, !body.parts.is_empty());
        let convex = "a moving body can be a `hull`, or several as `parts`";
        if let Some(fixed) = &self.fixed {
            body.fixed = formula::is_true(fixed.get(at)?);
            if must_be_fixed && !body.fixed {
                let (message, hint) = match has_parts {
                    true => ("a body with a mesh or a terrain is always fixed", convex),
                    false => ("a plane is always fixed", "use a box for a slab that moves"),
                };
                return fixed.expr.span.refuse(message, hint);
            }
        } else if let Some(weight) = self.solid.weight().filter(|_| must_be_fixed && has_parts) {
            let message = "a body with a mesh or a terrain is fixed, so this has no effect";
            at.warn(|| Some(weight.warning(message).hint(convex)));
        }
        match self.velocity.iter().chain(&self.spin).find(|motion| motion.reads_time()) {
            Some(motion) if !body.fixed => motion.span.refuse(
                "only a fixed body's motion can use `t`",
                "add `fixed = true`, or push the body with a `[[load]]`",
            ),
            _ => Ok(()),
        }
    }
}
