//! What a body is made of: its shape or its `parts`, and its mass, centre of mass and inertia.

use std::sync::Arc;

use nalgebra::Matrix3;

use super::binder::{Binder, Sees};
use super::number::{At, Number, Vector};
use super::part::PartTemplate;
use super::shape::{SHAPE_KEYS, ShapeTemplate, positive};
use super::store::Tally;
use crate::input::toml::{Item, Table, Value, Word};
use crate::input::{Result, Span};
use crate::notebook::reading::Reading;
use crate::scene::{Body, DEFAULT_DENSITY, Geometry, Part, Surface, Vec3, mass};

pub(super) const SOLID_KEYS: &[&str] = &["parts", "scale", "density", "mass", "com", "inertia"];
/// A flat body has one moment equal to the sum of the others; let rounded figures for one pass.
const FLAT_BODY_SLACK: f64 = 1e-3;
/// A principal moment below this share of the largest is zero, but for rounding.
const LEAST_MOMENT: f64 = 1e-14;

#[derive(Debug)]
pub(super) struct SolidTemplate {
    span: Span,
    /// It has either this, or parts.
    shape: Option<ShapeTemplate>,
    parts: Vec<PartTemplate>,
    density: Option<Number>,
    mass: Option<Number>,
    centre: Option<Vector>,
    inertia: Option<InertiaTemplate>,
}

impl SolidTemplate {
    pub fn read(
        name: &Word,
        table: &Table,
        binder: &mut Binder<'_>,
        reading: &mut Reading,
        sees: Sees,
    ) -> Result<Self> {
        table.one_of(&["density", "mass"])?;
        if table.one_of(&[SHAPE_KEYS, &["parts"]].concat())?.is_none() {
            let hint = format!("give it one of {}, or parts", SHAPE_KEYS.join(", "));
            return name.span.refuse(format!("`{}` has no shape", name.text), hint);
        }
        if let Some(centre) = table.get("com").filter(|_| table.has("plane")) {
            return centre.span.refuse("a plane has no centre of mass", "place it with `pos`");
        }
        Ok(Self {
            span: name.span.clone(),
            shape: ShapeTemplate::read(table, binder, reading, sees)?,
            parts: table.tables("parts", |part| PartTemplate::read(part, binder, reading, sees))?,
            density: binder.number(table, "density", sees)?,
            mass: binder.number(table, "mass", sees)?,
            centre: binder.vector(table, "com", sees)?,
            inertia: table.read("inertia", |item| InertiaTemplate::read(item, binder, sees))?,
        })
    }

    /// The body with its own axes on the world's, so that its position is its `com`.
    pub fn get(
        &self,
        name: Arc<str>,
        surface: Surface,
        at: At<'_>,
        tally: &mut Tally,
    ) -> Result<Body> {
        let density = self.density.as_ref().map_or(Ok(DEFAULT_DENSITY), |own| own.positive(at))?;
        let centre = self.centre.as_ref().map(|centre| centre.get(at)).transpose()?;
        let mut body = match self.shape.as_ref().map(|shape| shape.get(at)).transpose()? {
            Some(Geometry::Primitive(shape)) if centre.is_none_or(|centre| centre == [0.0; 3]) => {
                let mut body = Body::new(name, shape);
                body.set_mass(density * shape.volume());
                body
            }
            Some(geometry) => {
                tally.add(&geometry, self.shape.iter().any(ShapeTemplate::varies), &self.span)?;
                let mass = density * geometry.volume();
                Body::of_parts(name, vec![(Part::new(geometry, surface), mass)], centre)
            }
            None => {
                let mut parts = Vec::new();
                self.parts
                    .iter()
                    .try_for_each(|own| own.add((surface, density), at, tally, &mut parts))?;
                if parts.is_empty() {
                    let hint = "give it a part, or leave the whole body out with `enabled`";
                    return self.span.refuse(format!("`{name}` has no parts"), hint);
                }
                Body::of_parts(name, parts, centre)
            }
        };
        body.surface = surface;
        if let Some(mass) = &self.mass {
            body.set_mass(mass.positive(at)?);
        }
        if let Some(inertia) = &self.inertia {
            (body.inertia, body.products) = inertia.get(at)?;
        }
        Ok(body)
    }

    /// Where the study gives the body a mass or a density, if it does.
    pub fn weight(&self) -> Option<&Span> {
        self.mass.as_ref().or(self.density.as_ref()).map(|number| &number.expr.span)
    }

    /// Refuses a free body that no engine could move.
    pub fn check(&self, body: &Body) -> Result<()> {
        let Body { name, mass, inertia, position, .. } = body;
        let has_mass = inertia.iter().chain([mass]).all(|value| value.is_normal());
        let is_in_reach = body.parts.is_empty()
            || position.iter().chain([&body.shape.volume()]).all(|x| x.is_finite());
        if (body.fixed || has_mass) && is_in_reach {
            return Ok(());
        }
        let message = format!("`{name}` is too small or too large to have a mass and an inertia");
        let error = self.span.error(message).hint("sizes are in metres, and masses in kilograms");
        Err(if self.parts.is_empty() {
            error
        } else {
            error.hint("at least one part needs a mass")
        })
    }
}

/// The diagonal of a tensor, and perhaps its entries xy, xz and yz.
#[derive(Debug)]
struct InertiaTemplate {
    diagonal: [Number; 3],
    products: Option<[Number; 3]>,
    span: Span,
}

impl InertiaTemplate {
    fn read(item: &Item, binder: &mut Binder<'_>, sees: Sees) -> Result<Self> {
        let (form, span) = ("[xx, yy, zz], or [xx, yy, zz, xy, xz, yz]", item.span.clone());
        if matches!(&item.value, Value::List(items) if items.len() > 4) {
            let [xx, yy, zz, xy, xz, yz] = binder.list(item, "inertia", form, sees)?;
            return Ok(Self { diagonal: [xx, yy, zz], products: Some([xy, xz, yz]), span });
        }
        Ok(Self { diagonal: binder.list(item, "inertia", form, sees)?, products: None, span })
    }

    fn get(&self, at: At<'_>) -> Result<(Vec3, Vec3)> {
        let diagonal = positive(&self.diagonal, at)?;
        let products = match &self.products {
            Some([xy, xz, yz]) => [xy.get(at)?, xz.get(at)?, yz.get(at)?],
            None => [0.0; 3],
        };
        let mut moments = diagonal;
        if products != [0.0; 3] {
            // With entries of at most 1, the iteration for the eigenvalues cannot overflow.
            let tensor = Matrix3::from(mass::tensor(diagonal, products));
            moments = (tensor / tensor.amax()).symmetric_eigenvalues().into();
            if moments.iter().any(|&moment| moment <= LEAST_MOMENT) {
                let hint = "the order is xx, yy, zz, xy, xz, yz, and xy is −∫ x·y dm";
                return self.span.refuse("this inertia is not positive definite", hint);
            }
        }
        let (sum, largest) = (moments.iter().sum::<f64>(), moments.into_iter().fold(0.0, f64::max));
        if largest > (sum - largest) * (1.0 + FLAT_BODY_SLACK) {
            let hint = "each principal moment is at most the sum of the other two";
            return self.span.refuse("no body has this inertia", hint);
        }
        Ok((diagonal, products))
    }
}
