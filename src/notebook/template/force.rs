//! `[[load]]` and `[[spring]]`.

use std::sync::Arc;

use super::binder::{Binder, Sees};
use super::names::{BodyRef, Placed};
use super::number::{At, Number, Vector, is_enabled, optional};
use super::soft::ParticlesTemplate;
use super::{World, lints};
use crate::engine::Channel;
use crate::input::Result;
use crate::input::toml::{Item, Table, Value};
use crate::scene::math::IDENTITY;
use crate::scene::{Load, Object, Spring, SpringEnd};

#[derive(Debug)]
pub(super) struct LoadTemplate {
    body: BodyRef,
    particles: ParticlesTemplate,
    force: Option<Vector>,
    torque: Option<Vector>,
    point: Option<Vector>,
    period: Option<Number>,
    enabled: Option<Number>,
}

impl LoadTemplate {
    pub fn read(table: &Table, binder: &mut Binder<'_>) -> Result<Self> {
        table.allow(&["body", "particles", "force", "torque", "point", "period", "enabled"])?;
        let body = binder.names.bodies(table.need("body", "\"crate\"")?)?;
        if !table.has("torque") {
            table.need("force", "[1, 0, 0]")?;
        }
        let sees = Sees::index_if(body.copy.is_none());
        let everything = sees.and_time().and_signals();
        Ok(Self {
            particles: ParticlesTemplate::of_table(table, &body, binder)?,
            body,
            force: binder.vector(table, "force", everything)?,
            torque: binder.vector(table, "torque", everything)?,
            point: binder.vector(table, "point", everything)?,
            period: binder.number(table, "period", sees)?,
            enabled: binder.number(table, "enabled", sees)?,
        })
    }

    pub fn add(&self, placed: &Placed, at: At<'_>, world: &mut World) -> Result<()> {
        for (copy, body) in placed.find(&self.body) {
            let at = at.copy(copy);
            if !is_enabled(self.enabled.as_ref(), at)? {
                continue;
            }
            at.warn(|| lints::on_fixed_body(body, &world.scene, &self.body.span));
            let period = world.steps_in(self.period.as_ref(), at)?;
            let index = world.scene.loads.len();
            let target = self.particles.target(body, &world.scene, at)?;
            let mut drive = |channel, vector: &Option<Vector>| {
                world.drive_in(IDENTITY, period, channel, vector.as_ref(), at)
            };
            let force = drive(Channel::Force(index), &self.force)?;
            let torque = drive(Channel::Torque(index), &self.torque)?;
            let (centre, point) = (placed.centre(body), self.point.as_ref());
            let point = world.drive_point(centre, period, Channel::LoadPoint(index), point, at)?;
            world.scene.loads.push(Load { target, force, torque, point });
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(super) struct SpringTemplate {
    name: Option<Arc<str>>,
    body: BodyRef,
    particles: ParticlesTemplate,
    to: FarEnd,
    /// At the near end, and at the far one.
    points: [Option<Vector>; 2],
    stiffness: Number,
    damping: Option<Number>,
    length: Option<Number>,
    enabled: Option<Number>,
}

#[derive(Debug)]
enum FarEnd {
    Body(BodyRef),
    Point(Vector),
}

impl SpringTemplate {
    pub fn read(table: &Table, binder: &mut Binder<'_>) -> Result<Self> {
        table.allow(&[
            "name",
            "bodies",
            "particles",
            "to",
            "points",
            "stiffness",
            "damping",
            "length",
            "enabled",
        ])?;
        let sees = Sees::PARAMETERS;
        let bodies = table.need("bodies", "[\"crate\"]")?;
        let mut points = read_points(table, bodies.each(), binder)?;
        let (body, to) = match (bodies.each(), binder.vector(table, "to", sees.and_time())?) {
            ([body], Some(point)) => (binder.names.one_body(body)?, FarEnd::Point(point)),
            ([body, other], None) => {
                // Particles are always at the near end.
                let mut ends = [binder.names.one_body(body)?, binder.names.one_body(other)?];
                if binder.names.is_soft(&ends[1]) && !binder.names.is_soft(&ends[0]) {
                    ends.reverse();
                    points.reverse();
                }
                let [body, other] = ends;
                if binder.names.is_soft(&other) {
                    let hint = "join one body's particles with its own `springs`";
                    return other.span.refuse("only one end of a `[[spring]]` can be soft", hint);
                }
                if other.is(&body) {
                    let hint = "name two different bodies";
                    return other.span.refuse("both ends are on one body", hint);
                }
                (body, FarEnd::Body(other))
            }
            _ => {
                let hint = "name two bodies, or one body and a point `to = [x, y, z]`";
                return bodies.span.refuse("a spring has two ends", hint);
            }
        };
        Ok(Self {
            name: table.read("name", Item::word)?.map(|name| name.text.into()),
            particles: ParticlesTemplate::of_table(table, &body, binder)?,
            body,
            to,
            points,
            stiffness: binder.item(table.need("stiffness", "100")?, "stiffness", sees)?,
            damping: binder.number(table, "damping", sees)?,
            length: binder.number(table, "length", sees)?,
            enabled: binder.number(table, "enabled", sees)?,
        })
    }

    pub fn add(&self, placed: &Placed, at: At<'_>, world: &mut World) -> Result<()> {
        let Some((_, body)) = placed.find(&self.body).next() else { return Ok(()) };
        if !is_enabled(self.enabled.as_ref(), at)? {
            return Ok(());
        }
        let channel = Channel::SpringPoint(world.scene.springs.len());
        let to = match &self.to {
            FarEnd::Point(point) => SpringEnd::Point(world.drive(channel, point, at)?),
            FarEnd::Body(other) => match placed.find(other).next() {
                Some((_, Object::Body(other))) => SpringEnd::Body(other),
                _ => return Ok(()),
            },
        };
        let far_centre = if let SpringEnd::Body(far) = to { placed.centres[far] } else { [0.0; 3] };
        let points = [
            Vector::from_centre(self.points[0].as_ref(), placed.centre(body), at)?,
            Vector::from_centre(self.points[1].as_ref(), far_centre, at)?,
        ];
        if let (Object::Soft(_), Some(point)) = (body, &self.points[0])
            && points[0] != [0.0; 3]
        {
            let hint = "write [0, 0, 0] for it, and choose its particles with `particles`";
            return point.span.refuse("a soft body has no axes to give a point in", hint);
        }
        let spring = Spring {
            target: self.particles.target(body, &world.scene, at)?,
            to,
            points,
            stiffness: self.stiffness.not_negative(at)?,
            damping: optional(&self.damping, at)?.unwrap_or(0.0),
            length: optional(&self.length, at)?,
        };
        world.scene.springs.push(spring);
        world.spring_names.push(self.name.clone());
        world.spring_places.extend(at.warnings.map(|_| self.stiffness.expr.span.clone()));
        Ok(())
    }
}

/// A spring's `points`, in the order of its bodies.
fn read_points(
    table: &Table,
    bodies: &[Item],
    binder: &mut Binder<'_>,
) -> Result<[Option<Vector>; 2]> {
    let mut points = [None, None];
    let Some(item) = table.get("points") else { return Ok(points) };
    let is_one = !item.each().iter().any(|own| matches!(own.value, Value::List(_)));
    let items = if is_one { std::slice::from_ref(item) } else { item.each() };
    if items.len() != bodies.len() {
        let hint = "write [[x, y, z], [x, y, z]] for two bodies, each in that body's axes";
        return item.span.refuse("a spring takes one point for each of its bodies", hint);
    }
    for (point, item) in points.iter_mut().zip(items) {
        let axes = binder.list(item, "points", "[x, y, z]", Sees::PARAMETERS)?;
        *point = Some(binder.vector_of(axes, &item.span));
    }
    Ok(points)
}
