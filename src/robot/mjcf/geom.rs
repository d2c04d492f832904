//! `<geom>`: its shape, its surface and its mass.

use std::f64::consts::PI;

use super::body::Item;
use super::style::{Styled, z_onto};
use super::{Reader, define};
use crate::input::Result;
use crate::robot::tree::{Geom, Link, Source, label};
use crate::scene::geom::{GeomRules, Mixing};
use crate::scene::mass::{self, MassProperties};
use crate::scene::math::{self, Vec3};
use crate::scene::pose::Pose;
use crate::scene::{Geometry, Hull, Shape, Surface};

/// Each type, and how many numbers of its `size` must be above 0.
const TYPES: &[(&str, usize)] = &[
    ("plane", 0),
    ("hfield", 0),
    ("sphere", 1),
    ("capsule", 2),
    ("ellipsoid", 3),
    ("cylinder", 2),
    ("box", 3),
    ("mesh", 0),
    ("sdf", 0),
];
pub(super) const DIMENSIONS: &[(&str, u8)] = &[("1", 1), ("3", 3), ("4", 4), ("6", 6)];

/// A contact's spring with less than this share of critical damping gives back over 5% of an impact's speed.
const LEAST_DAMPING_RATIO: f64 = 0.69;

/// What a geom's type and size give.
pub(super) struct Form {
    pub geometry: Option<Geometry>,
    /// At a density of 1, in the geom's axes.
    pub solid: Option<MassProperties>,
    /// Why `geometry` only stands in for its shape, or is missing.
    pub lack: Option<String>,
}

impl<'a> Reader<'a> {
    /// Adds it to the link, or to the world. Gives its mass, if its body `weighs` by its geoms.
    pub(super) fn read_geom(
        &mut self,
        link: Option<usize>,
        item: Item<'a>,
        weighs: bool,
    ) -> Result<Option<MassProperties>> {
        let (own, source) = (self.styled(item.element, item.class)?, Source::of(&item.element));
        let (pose, size) = self.placed(&own)?;
        let (mut pose, surface) = (item.frame.carry(&pose), self.surface(&own)?);
        let touches = surface.geom.is_some_and(|rules| rules.masks != [0; 2])
            || self.paired.contains(&*source.name);
        let (mass, density) = (
            own.get("mass").map(|_| own.not_negative("mass", 0.0)).transpose()?,
            own.not_negative("density", 1000.0)?,
        );
        let [first, last] = self.settings.inertia_groups;
        let weighs = weighs
            && mass.unwrap_or(density) > 0.0
            && (first..=last).contains(&own.number("group", 0.0)?);
        let Form { geometry, solid, lack } = self.form(&own, size, [touches, weighs])?;
        if let Some(lack) = lack.filter(|_| touches || weighs && solid.is_none()) {
            self.robot.findings.lacks(&source.place, lack);
        }
        let solid = solid.filter(|own| weighs && own.mass > 0.0);
        let solid =
            solid.map(|own| own.scaled(mass.map_or(density, |mass| mass / own.mass)).placed(&pose));
        let Some(mut geometry) = geometry else {
            define(&mut self.geoms, item.element, None)?;
            return Ok(solid);
        };
        if touches {
            self.check_softness(&own)?;
            self.grow(&own, &mut geometry, &mut pose)?;
        }
        let link = match geometry {
            Geometry::Primitive(Shape::Plane { .. }) => {
                let name = link.map_or("world", |link| &self.robot.links[link].source.name).into();
                let holder = Link::new(
                    Source { name, ..source.clone() },
                    link,
                    std::mem::replace(&mut pose, Pose::WORLD),
                );
                self.robot.add_link(Link { label: label(&source.name), ..holder })?
            }
            _ => link.map_or_else(|| self.world_link(item.element), Ok)?,
        };
        let geom = self
            .robot
            .add_geom(link, Geom { source, geometry, pose, surface, inherits_friction: false })?;
        define(&mut self.geoms, item.element, Some((link, geom)))?;
        Ok(solid)
    }

    /// The pose and the size of a geom or a site, which `fromto` may give.
    pub(super) fn placed(&self, own: &Styled<'a>) -> Result<(Pose, Vec3)> {
        let (pose, [radius, second, third]) =
            (own.pose(&self.settings)?, own.numbers("size", [0.0; 3])?);
        let Some(given) = own.get("fromto") else { return Ok((pose, [radius, second, third])) };
        let [a, b, c, d, e, f] = given.exactly()?;
        let along = math::sub([a, b, c], [d, e, f]);
        let direction = math::unit(along)
            .ok_or_else(|| given.span.error("these two points are one").hint("move them apart"))?;
        let (half, position) = (math::length(along) / 2.0, math::mean(&[[a, b, c], [d, e, f]]));
        let is_round =
            matches!(own.get("type").map(|own| &*own.value), Some("capsule" | "cylinder"));
        Ok((
            Pose { position, orientation: z_onto(direction) },
            [radius, if is_round { half } else { radius }, half],
        ))
    }

    /// `needs` says whether its geometry is needed, and its mass.
    fn form(&mut self, own: &Styled<'a>, size: Vec3, needs: [bool; 2]) -> Result<Form> {
        let (kind, needed) = (
            own.get("type").map_or("sphere", |own| own.value.trim()),
            own.choice("type", 1, TYPES)?,
        );
        let lacking =
            |what: &str| Ok(Form { geometry: None, solid: None, lack: Some(what.into()) });
        match kind {
            "mesh" => return self.mesh(own, needs),
            "hfield" => return lacking("a height field"),
            "sdf" => return lacking("a signed distance field"),
            _ if own.get("mesh").is_some() => return lacking("a shape that is fitted to a mesh"),
            _ if size[..needed].iter().any(|&length| length <= 0.0) => {
                let span = own.get("size").map_or(&own.element().span, |own| &own.span);
                return span.refuse(
                    format!("a {kind} needs a `size` of {needed} above 0"),
                    "give half-extents, or a radius and a half-length",
                );
            }
            _ => {}
        }
        let [radius, half_length, _] = size;
        let shape = match kind {
            "plane" => Shape::Plane { normal: [0.0, 0.0, 1.0] },
            "sphere" => Shape::Sphere { radius },
            "capsule" => Shape::Capsule { radius, half_length },
            "cylinder" => Shape::Cylinder { radius, half_length },
            "box" => Shape::Box { half_extents: size },
            _ => return Ok(ellipsoid(size)),
        };
        let (mass, inertia) =
            (shape.volume(), mass::tensor(shape.inertia(shape.volume()), [0.0; 3]));
        let solid = Some(MassProperties { mass, centre: [0.0; 3], inertia });
        Ok(Form { geometry: Some(Geometry::Primitive(shape)), solid, lack: None })
    }

    fn surface(&self, own: &Styled<'a>) -> Result<Surface> {
        let [slide, spin, roll] =
            own.numbers("friction", [1.0, 0.005, 0.0001])?.map(|value| value.max(0.0));
        let mask = |name| {
            Ok(own.number(name, 1.0)? as i64 as u32 * u32::from(self.settings.has("contact")))
        };
        let (rule, priority) = (self.settings.mixing, own.number("priority", 0.0)? as i32);
        let mixing = Mixing::Mjcf { rule, priority, condim: own.choice("condim", 3, DIMENSIONS)? };
        let masks: [Result<u32>; 2] = ["contype", "conaffinity"].map(mask);
        let [contype, conaffinity] = masks;
        let geom =
            Some(GeomRules { mixing, masks: [contype?, conaffinity?], family: None, number: None });
        Ok(Surface {
            spin_friction: spin,
            rolling_friction: roll,
            geom,
            ..Surface::with_friction(slide)
        })
    }

    /// How soft a contact is belongs to MuJoCo's solver, but one that bounces is the model's physics.
    pub(super) fn check_softness(&mut self, own: &Styled<'a>) -> Result<()> {
        let [first, second] = own.numbers("solref", [0.02, 1.0])?;
        let ratio = if first > 0.0 { second } else { -second / (2.0 * (-first).sqrt()) };
        if ratio < LEAST_DAMPING_RATIO {
            self.robot
                .findings
                .lacks(&own.element().place(), "a `solref` that makes its contacts bounce");
        }
        Ok(())
    }

    /// Geoms push each other from the sum of their margins on, so each is that much larger.
    fn grow(&mut self, own: &Styled<'a>, geometry: &mut Geometry, pose: &mut Pose) -> Result<()> {
        let (margin, element) = (own.number("margin", 0.0)?, own.element());
        if margin == 0.0 {
            return Ok(());
        }
        self.margins.insert(element.text("name").unwrap_or_default(), margin);
        match geometry {
            _ if margin < 0.0 => self.robot.findings.lacks(&element.place(), "a negative `margin`"),
            Geometry::Primitive(Shape::Plane { .. }) => {
                pose.position = pose.place([0.0, 0.0, margin])
            }
            Geometry::Primitive(Shape::Sphere { radius } | Shape::Capsule { radius, .. }) => {
                *radius += margin
            }
            Geometry::Primitive(shape) => {
                match shape {
                    Shape::Cylinder { radius, half_length } => {
                        (*radius, *half_length) = (*radius + margin, *half_length + margin)
                    }
                    Shape::Box { half_extents } => {
                        *half_extents = math::add(*half_extents, [margin; 3])
                    }
                    _ => {}
                }
                let warning =
                    element.span.warning("this geom's `margin` rounds its edges only on MuJoCo");
                self.robot.findings.warnings.push(
                    warning.hint("on other engines it is that much larger, with sharp edges"),
                );
            }
            _ => self.robot.findings.lacks(&element.place(), "a `margin` around a mesh"),
        }
        Ok(())
    }
}

/// Its mass is exact. Its geometry is a hull of some of its points, which is good enough to draw.
fn ellipsoid(size: Vec3) -> Form {
    let point = |n: u8| {
        let (polar, around) = (f64::from(n / 16) * PI / 8.0, f64::from(n % 16) * PI / 8.0);
        let ring = libm::sin(polar);
        [
            size[0] * ring * libm::cos(around),
            size[1] * ring * libm::sin(around),
            size[2] * libm::cos(polar),
        ]
    };
    let hull = Hull::new(&Vec::from_iter((15..129).map(point))).ok();
    let (mass, [x, y, z]) =
        (4.0 / 3.0 * PI * size.iter().product::<f64>(), size.map(|half| half * half / 5.0));
    let inertia = mass::tensor(math::scale([y + z, x + z, x + y], mass), [0.0; 3]);
    let solid = Some(MassProperties { mass, centre: [0.0; 3], inertia });
    Form {
        geometry: hull.map(|hull| Geometry::Hull(hull.into())),
        solid,
        lack: Some("the shape of an ellipsoid".into()),
    }
}
