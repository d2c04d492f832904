//! `[[event]]`.

use super::binder::{Binder, Sees};
use super::names::{BodyRef, Placed};
use super::number::{At, Number, Vector, is_enabled};
use super::soft::ParticlesTemplate;
use super::{World, lints};
use crate::input::Result;
use crate::input::toml::Table;
use crate::scene::{Action, Event};

#[derive(Debug)]
pub(super) struct EventTemplate {
    body: BodyRef,
    particles: ParticlesTemplate,
    time: Number,
    impulse: Option<Vector>,
    point: Option<Vector>,
    angular_impulse: Option<Vector>,
    teleport: Option<Vector>,
    enabled: Option<Number>,
}

impl EventTemplate {
    pub fn read(table: &Table, binder: &mut Binder<'_>) -> Result<Self> {
        table.allow(&[
            "time",
            "body",
            "particles",
            "impulse",
            "point",
            "angular_impulse",
            "teleport",
            "enabled",
        ])?;
        for key in ["impulse", "point", "angular_impulse"] {
            table.one_of(&[key, "teleport"])?;
        }
        if table.one_of(&["angular_impulse", "teleport"])?.is_none() || table.has("point") {
            table.need("impulse", "[0, 1, 0]")?;
        }
        let body = binder.names.bodies(table.need("body", "\"crate\"")?)?;
        let sees = Sees::index_if(body.copy.is_none());
        Ok(Self {
            particles: ParticlesTemplate::of_table(table, &body, binder)?,
            body,
            time: binder.item(table.need("time", "1")?, "time", sees)?,
            impulse: binder.vector(table, "impulse", sees)?,
            point: binder.vector(table, "point", sees)?,
            angular_impulse: binder.vector(table, "angular_impulse", sees)?,
            teleport: binder.vector(table, "teleport", sees)?,
            enabled: binder.number(table, "enabled", sees)?,
        })
    }

    pub fn add(&self, placed: &Placed, at: At<'_>, world: &mut World) -> Result<()> {
        for (copy, body) in placed.find(&self.body) {
            let at = at.copy(copy);
            if !is_enabled(self.enabled.as_ref(), at)? {
                continue;
            }
            let step = (self.time.not_negative(at)? / world.scene.dt).round() as u32;
            at.warn(|| lints::never_happens(step, world, &self.time.expr.span));
            let action = match &self.teleport {
                Some(place) => Action::Teleport(place.get(at)?),
                None => {
                    at.warn(|| lints::on_fixed_body(body, &world.scene, &self.body.span));
                    Action::Impulse {
                        linear: Vector::or_zero(self.impulse.as_ref(), at)?,
                        point: Vector::from_centre(self.point.as_ref(), placed.centre(body), at)?,
                        angular: Vector::or_zero(self.angular_impulse.as_ref(), at)?,
                    }
                }
            };
            let target = self.particles.target(body, &world.scene, at)?;
            world.scene.events.push(Event::new(step, target, action));
        }
        Ok(())
    }
}
