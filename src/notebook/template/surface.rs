//! Surface keys, the combine rule, and `[[pair]]`.

use super::binder::{Binder, Sees};
use super::names::{BodyRef, Placed};
use super::number::{At, Number, describe, is_enabled, optional};
use super::{World, lints};
use crate::formula;
use crate::input::Result;
use crate::input::toml::{Item, Table};
use crate::notebook::Expr;
use crate::scene::{Combine, Pair, Surface};

pub(super) const SURFACE_KEYS: &[&str] =
    &["friction", "kinetic_friction", "restitution", "rolling_friction", "spin_friction"];

const RULES: &[(&str, Combine)] = &[
    ("geometric", Combine::Geometric),
    ("min", Combine::Min),
    ("max", Combine::Max),
    ("mean", Combine::Mean),
    ("product", Combine::Product),
];

/// The surface keys of one table.
#[derive(Debug)]
pub(super) struct SurfaceTemplate {
    friction: Option<Number>,
    kinetic_friction: Option<Number>,
    restitution: Option<Number>,
    rolling_friction: Option<Number>,
    spin_friction: Option<Number>,
}

impl SurfaceTemplate {
    pub fn read(table: &Table, binder: &mut Binder<'_>, sees: Sees) -> Result<Self> {
        Ok(Self {
            friction: binder.number(table, "friction", sees)?,
            kinetic_friction: binder.number(table, "kinetic_friction", sees)?,
            restitution: binder.number(table, "restitution", sees)?,
            rolling_friction: binder.number(table, "rolling_friction", sees)?,
            spin_friction: binder.number(table, "spin_friction", sees)?,
        })
    }

    /// The surface that these keys make of an inherited one.
    pub fn over(&self, mut surface: Surface, at: At<'_>) -> Result<Surface> {
        if let Some(friction) = &self.friction {
            surface.friction = friction.not_negative(at)?;
            surface.kinetic_friction = surface.friction;
        }
        if let Some(kinetic) = &self.kinetic_friction {
            surface.kinetic_friction = kinetic.not_negative(at)?;
            let frictions = [surface.kinetic_friction, surface.friction];
            at.warn(|| lints::kinetic_above_static(frictions, &kinetic.expr.span));
        }
        if let Some(restitution) = &self.restitution {
            surface.restitution =
                restitution.such_that(at, "from 0 to 1", |e| (0.0..=1.0).contains(&e))?;
        }
        let Surface { rolling_friction: rolling, spin_friction: spin, .. } = surface;
        surface.rolling_friction = optional(&self.rolling_friction, at)?.unwrap_or(rolling);
        surface.spin_friction = optional(&self.spin_friction, at)?.unwrap_or(spin);
        Ok(surface)
    }
}

/// A rule's name, or a formula whose text is one, so that a sweep can choose.
#[derive(Debug)]
pub(super) enum CombineTemplate {
    Named(Combine),
    Chosen(Number),
}

impl CombineTemplate {
    pub fn read(item: &Item, binder: &mut Binder<'_>) -> Result<Self> {
        item.choice("combine rule", RULES).map(Self::Named).or_else(|unknown| {
            let chosen =
                Expr::read(item).and_then(|expr| binder.bind(expr, "combine", Sees::PARAMETERS));
            match chosen {
                Ok(chosen) if binder.grid.yields_text(&chosen.expr, &[])? => {
                    Ok(Self::Chosen(chosen))
                }
                _ => Err(unknown),
            }
        })
    }

    pub fn get(&self, at: At<'_>) -> Result<Combine> {
        let chosen = match self {
            Self::Named(rule) => return Ok(*rule),
            Self::Chosen(chosen) => chosen,
        };
        let value = chosen.raw(at);
        let name = formula::as_text(value).unwrap_or_else(|| describe(value).into());
        chosen.expr.span.choose("combine rule", &name, RULES)
    }
}

#[derive(Debug)]
pub(super) struct PairTemplate {
    bodies: [BodyRef; 2],
    surface: SurfaceTemplate,
    collide: Option<Number>,
    enabled: Option<Number>,
}

impl PairTemplate {
    pub fn read(table: &Table, binder: &mut Binder<'_>) -> Result<Self> {
        table.allow(&[&["bodies", "collide", "enabled"], SURFACE_KEYS].concat())?;
        let form = "[\"crate\", \"ground\"]";
        let [a, b] = table.need("bodies", form)?.array(form)?;
        let [a, b] = [binder.names.bodies(a)?, binder.names.bodies(b)?];
        if a.copy.is_some() && a.is(&b) {
            return b.span.refuse("a body never touches itself", "name two different bodies");
        }
        if let Some(soft) =
            [&a, &b].into_iter().find(|own| table.has("collide") && binder.names.is_soft(own))
        {
            let hint = "a soft body touches every rigid one; remove `collide`";
            return soft.span.refuse("`collide` is for two rigid bodies", hint);
        }
        Ok(Self {
            bodies: [a, b],
            collide: binder.number(table, "collide", Sees::PARAMETERS)?,
            surface: SurfaceTemplate::read(table, binder, Sees::PARAMETERS)?,
            enabled: binder.number(table, "enabled", Sees::PARAMETERS)?,
        })
    }

    /// Keys that the pair leaves out come from the combine rule.
    pub fn add(&self, placed: &Placed, at: At<'_>, world: &mut World) -> Result<()> {
        if !is_enabled(self.enabled.as_ref(), at)? {
            return Ok(());
        }
        let ([first, second], scene) = (&self.bodies, &mut world.scene);
        let collide = is_enabled(self.collide.as_ref(), at)?;
        if collide && first.copy.is_some() && second.copy.is_some() {
            let ends = [first, second].map(|end| placed.find(end).next().map(|own| own.1));
            at.warn(|| lints::passes_through(ends, scene, &second.span));
        }
        for (_, a) in placed.find(first) {
            let is_new = |b| if first.is(second) { a < b } else { a != b };
            for (_, b) in placed.find(second).filter(|&(_, b)| is_new(b)) {
                let combined = scene.combine.surfaces(scene.surface_of(a), scene.surface_of(b));
                scene
                    .pairs
                    .push(Pair { collide, ..Pair::new(a, b, self.surface.over(combined, at)?) });
            }
        }
        Ok(())
    }
}
