//! The one shape of a body or a part.

use super::binder::{Binder, Sees};
use super::number::{At, Number};
use super::polyhedron::PolyhedronTemplate;
use crate::input::toml::Table;
use crate::input::{Result, Span};
use crate::notebook::reading::Reading;
use crate::scene::{Geometry, Shape, Vec3, math};

pub(super) const SHAPE_KEYS: &[&str] =
    &["plane", "box", "sphere", "capsule", "cylinder", "hull", "mesh", "terrain"];

#[derive(Debug)]
pub(super) enum ShapeTemplate {
    Plane([Number; 3], Span),
    Box([Number; 3]),
    Sphere(Number),
    Capsule([Number; 2]),
    Cylinder([Number; 2]),
    Polyhedron(PolyhedronTemplate),
}

impl ShapeTemplate {
    /// `None` if the table has no shape.
    pub fn read(
        table: &Table,
        binder: &mut Binder<'_>,
        reading: &mut Reading,
        sees: Sees,
    ) -> Result<Option<Self>> {
        if let Some(scale) = table.get("scale").filter(|_| !table.has("hull") && !table.has("mesh"))
        {
            let hint = "write any other shape's size itself, and a part's `scale` in that part";
            return scale.span.refuse("`scale` goes with `hull` or `mesh`", hint);
        }
        let Some((key, item)) = table.one_of(SHAPE_KEYS)? else { return Ok(None) };
        let round = "[radius, half_length]";
        Ok(Some(match key {
            "plane" => Self::Plane(
                binder.list(item, "plane", "its normal, such as [0, 0, 1]", sees)?,
                item.span.clone(),
            ),
            "box" => Self::Box(binder.list(item, "box", "its half-extents, [x, y, z]", sees)?),
            "sphere" => Self::Sphere(binder.item(item, "sphere", sees)?),
            "capsule" => Self::Capsule(binder.list(item, "capsule", round, sees)?),
            "cylinder" => Self::Cylinder(binder.list(item, "cylinder", round, sees)?),
            _ => Self::Polyhedron(PolyhedronTemplate::read(
                (key, item),
                table,
                binder,
                reading,
                sees,
            )?),
        }))
    }

    /// Whether it is a hull or a mesh that may differ between the rows of a run.
    pub fn varies(&self) -> bool {
        matches!(self, Self::Polyhedron(polyhedron) if polyhedron.varies)
    }

    pub fn get(&self, at: At<'_>) -> Result<Geometry> {
        Ok(Geometry::Primitive(match self {
            Self::Plane([x, y, z], span) => {
                let normal = [x.get(at)?, y.get(at)?, z.get(at)?];
                let length = math::length(normal);
                if !length.is_normal() {
                    let message = "a plane's normal cannot be zero";
                    return span.refuse(message, "level ground is [0, 0, 1]");
                }
                Shape::Plane { normal: normal.map(|x| x / length) }
            }
            Self::Polyhedron(polyhedron) => return polyhedron.get(at),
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
        }))
    }
}

pub(super) fn positive([x, y, z]: &[Number; 3], at: At<'_>) -> Result<Vec3> {
    Ok([x.positive(at)?, y.positive(at)?, z.positive(at)?])
}
