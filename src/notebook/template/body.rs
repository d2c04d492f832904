//! `[body.NAME]`.

use std::sync::Arc;

use super::World;
use super::binder::{Binder, Sees};
use super::names::{Placed, too_many_bodies};
use super::number::{At, Number, Vector, is_enabled};
use super::place::{PLACE_KEYS, PlaceTemplate, Pose};
use super::surface::{SURFACE_KEYS, SurfaceTemplate};
use super::world::turned;
use crate::engine::Channel;
use crate::formula;
use crate::input::toml::{Table, Word};
use crate::input::{Result, Span, limits};
use crate::scene::math::{self, IDENTITY};
use crate::scene::{Body, Shape, Surface, Vec3};

const SHAPE_KEYS: &[&str] = &["plane", "box", "sphere", "capsule", "cylinder"];
const KEYS: &[&str] = &[
    "density",
    "mass",
    "inertia",
    "velocity",
    "spin",
    "lock",
    "fixed",
    "surface_velocity",
    "repeat",
    "enabled",
];
const LOCKS: &[(&str, usize)] = &[("x", 0), ("y", 1), ("z", 2), ("rx", 3), ("ry", 4), ("rz", 5)];
/// A flat body has one moment equal to the sum of the others; let rounded figures for one pass.
const FLAT_BODY_SLACK: f64 = 1e-3;

#[derive(Debug)]
pub(super) struct BodyTemplate {
    pub name: Arc<str>,
    pub span: Span,
    pub place: PlaceTemplate,
    shape: ShapeTemplate,
    surface: SurfaceTemplate,
    density: Option<Number>,
    mass: Option<Number>,
    inertia: Option<Vector>,
    velocity: Option<Vector>,
    spin: Option<Vector>,
    surface_velocity: Option<Vector>,
    locked: [bool; 6],
    fixed: Option<Number>,
    repeat: Option<Number>,
    enabled: Option<Number>,
}

#[derive(Debug)]
enum ShapeTemplate {
    Plane([Number; 3], Span),
    Box([Number; 3]),
    Sphere(Number),
    Capsule([Number; 2]),
    Cylinder([Number; 2]),
}

impl BodyTemplate {
    pub fn read(name: &Word, table: &Table, binder: &mut Binder<'_>) -> Result<Self> {
        table.allow(&[SHAPE_KEYS, PLACE_KEYS, KEYS, SURFACE_KEYS].concat()).map_err(|error| {
            match super::KEYS.iter().find(|key| table.has(key)) {
                Some(key) => error.hint(format!(
                    "the scene's own keys, such as `{key}`, stand above its first table"
                )),
                None => error,
            }
        })?;
        table.one_of(&["density", "mass"])?;
        let sees = Sees::index_if(table.has("repeat"));
        let axes = table.each("lock", |axis| axis.choice("axis", LOCKS))?;
        Ok(Self {
            name: name.text.as_str().into(),
            span: name.span.clone(),
            shape: ShapeTemplate::read(name, table, binder, sees)?,
            place: PlaceTemplate::read(table, binder, sees)?,
            surface: SurfaceTemplate::read(table, binder, sees)?,
            density: binder.number(table, "density", sees)?,
            mass: binder.number(table, "mass", sees)?,
            inertia: binder.vector(table, "inertia", sees)?,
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
        let Some(repeat) = &self.repeat else { return Ok(1) };
        let count =
            repeat.such_that(at, "a whole number from 0", |n| n >= 0.0 && n.fract() == 0.0)?;
        if count > limits::BODIES as f64 {
            return Err(too_many_bodies(&repeat.expr.span));
        }
        Ok(count as usize)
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
        for copy in 0..self.copies(at)? {
            if is_enabled(self.enabled.as_ref(), at.copy(copy))? {
                if placed.bodies.len() == limits::BODIES {
                    return Err(too_many_bodies(&self.span));
                }
                let body = self.body(surface, placed, at.copy(copy), world)?;
                world.scene.bodies.push(body);
                placed.bodies.push((table, copy));
            }
        }
        Ok(())
    }

    fn body(
        &self,
        surface: Surface,
        placed: &Placed,
        at: At<'_>,
        world: &mut World,
    ) -> Result<Body> {
        let name = match self.repeat {
            Some(_) => format!("{}{}", self.name, at.index).into(),
            None => Arc::clone(&self.name),
        };
        let mut body = Body::new(name, self.shape.get(at)?);
        let (pose, axes) = self.place.get(placed, at)?;
        (body.position, body.orientation) = (pose.position, pose.orientation);
        (body.surface, body.locked) = (self.surface.over(surface, at)?, self.locked);
        self.set_fixed(&mut body, at)?;
        self.set_mass(&mut body, at)?;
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
        Ok(body)
    }

    fn set_fixed(&self, body: &mut Body, at: At<'_>) -> Result<()> {
        if let Some(fixed) = &self.fixed {
            let is_plane = body.fixed;
            body.fixed = formula::is_true(fixed.get(at)?);
            if is_plane && !body.fixed {
                let message = "a plane is always fixed";
                return fixed.expr.span.refuse(message, "use a box for a slab that moves");
            }
        }
        match self.velocity.iter().chain(&self.spin).find(|motion| motion.reads_time()) {
            Some(motion) if !body.fixed => motion.span.refuse(
                "only a fixed body's motion can use `t`",
                "add `fixed = true`, or push the body with a `[[load]]`",
            ),
            _ => Ok(()),
        }
    }

    fn set_mass(&self, body: &mut Body, at: At<'_>) -> Result<()> {
        if let Some(mass) = &self.mass {
            body.set_mass(mass.positive(at)?);
        } else if let Some(density) = &self.density {
            body.set_mass(density.positive(at)? * body.shape.volume());
        }
        if let Some(inertia) = &self.inertia {
            let moments = positive(&inertia.axes, at)?;
            let (sum, largest) =
                (moments.iter().sum::<f64>(), moments.into_iter().fold(0.0, f64::max));
            if largest > (sum - largest) * (1.0 + FLAT_BODY_SLACK) {
                let hint = "each principal moment is at most the sum of the other two";
                return inertia.span.refuse("no body has this inertia", hint);
            }
            body.inertia = moments;
        }
        if !body.fixed && !body.inertia.iter().chain([&body.mass]).all(|value| value.is_normal()) {
            let message =
                format!("`{}` is too small or too large to have a mass and an inertia", body.name);
            return self.span.refuse(message, "sizes are in metres, and masses in kilograms");
        }
        Ok(())
    }
}

fn positive([x, y, z]: &[Number; 3], at: At<'_>) -> Result<Vec3> {
    Ok([x.positive(at)?, y.positive(at)?, z.positive(at)?])
}

impl ShapeTemplate {
    fn read(name: &Word, table: &Table, binder: &mut Binder<'_>, sees: Sees) -> Result<Self> {
        let round = "[radius, half_length]";
        Ok(match table.one_of(SHAPE_KEYS)? {
            Some(("plane", item)) => Self::Plane(
                binder.list(item, "plane", "its normal, such as [0, 0, 1]", sees)?,
                item.span.clone(),
            ),
            Some(("box", item)) => {
                Self::Box(binder.list(item, "box", "its half-extents, [x, y, z]", sees)?)
            }
            Some(("sphere", item)) => Self::Sphere(binder.item(item, "sphere", sees)?),
            Some(("capsule", item)) => Self::Capsule(binder.list(item, "capsule", round, sees)?),
            Some((_, item)) => Self::Cylinder(binder.list(item, "cylinder", round, sees)?),
            None => {
                let hint = format!("give it one of {}", SHAPE_KEYS.join(", "));
                return name.span.refuse(format!("`{}` has no shape", name.text), hint);
            }
        })
    }

    fn get(&self, at: At<'_>) -> Result<Shape> {
        Ok(match self {
            Self::Plane([x, y, z], span) => {
                let normal = [x.get(at)?, y.get(at)?, z.get(at)?];
                let length = math::length(normal);
                if !length.is_normal() {
                    let message = "a plane's normal cannot be zero";
                    return span.refuse(message, "level ground is [0, 0, 1]");
                }
                Shape::Plane { normal: normal.map(|x| x / length) }
            }
            Self::Box(half_extents) => Shape::Box { half_extents: positive(half_extents, at)? },
            Self::Sphere(radius) => Shape::Sphere { radius: radius.positive(at)? },
            Self::Capsule([radius, half_length]) => Shape::Capsule {
                radius: radius.positive(at)?,
                half_length: half_length.not_negative(at)?,
            },
            Self::Cylinder([radius, half_length]) => Shape::Cylinder {
                radius: radius.positive(at)?,
                half_length: half_length.positive(at)?,
            },
        })
    }
}
