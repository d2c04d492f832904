//! What acts along a joint's coordinate: limits, friction, a spring, an effort and a drive.

use super::super::binder::{Binder, Key, Sees};
use super::super::number::{At, Number, Vector, optional};
use super::super::{World, lints};
use crate::engine::Channel;
use crate::input::toml::Table;
use crate::input::{Result, Span};
use crate::notebook::Expr;
use crate::scene::{Drive, Joint, JointKind};
use crate::units::number;

pub(in super::super) const DRIVE_KEYS: &[&str] =
    &["position", "velocity", "stiffness", "damping", "limit"];

#[derive(Debug)]
pub(super) struct ForcesTemplate {
    limits: Option<([Number; 2], Span)>,
    friction: Option<Number>,
    kinetic_friction: Option<Number>,
    load_friction: Option<Number>,
    damping: Option<Number>,
    stiffness: Option<Number>,
    rest: Option<Number>,
    armature: Option<Number>,
    /// The effort, and the drive's position and velocity.
    actuation: Vector,
    period: Option<Number>,
    drive: Option<DriveTemplate>,
}

#[derive(Debug)]
struct DriveTemplate {
    stiffness: Option<Number>,
    damping: Option<Number>,
    limit: Option<Number>,
    /// A target that it has no gain for, and the key of that gain.
    idle: Option<(Span, Key)>,
}

impl ForcesTemplate {
    pub fn read(
        table: &Table,
        kind: JointKind,
        binder: &mut Binder<'_>,
        sees: Sees,
    ) -> Result<Self> {
        let drive = table.read("drive", |item| item.table())?;
        drive.iter().try_for_each(|drive| drive.allow(DRIVE_KEYS))?;
        let mut input = |owner: Option<&Table>, key: Key| match owner.and_then(|own| own.get(key)) {
            Some(item) => binder.item(item, key, sees.and_time().and_signals()),
            None => binder.bind(Expr::constant(0.0, "0", &table.span), key, sees),
        };
        let inputs =
            [input(Some(table), "effort")?, input(drive, "position")?, input(drive, "velocity")?];
        let forces = Self {
            limits: table.read("limits", |item| {
                Ok((binder.list(item, "limits", "[least, greatest]", sees)?, item.span.clone()))
            })?,
            friction: binder.number(table, "friction", sees)?,
            kinetic_friction: binder.number(table, "kinetic_friction", sees)?,
            load_friction: binder.number(table, "load_friction", sees)?,
            damping: binder.number(table, "damping", sees)?,
            stiffness: binder.number(table, "stiffness", sees)?,
            rest: binder.number(table, "rest", sees)?,
            armature: binder.number(table, "armature", sees)?,
            period: binder.number(table, "period", sees)?,
            drive: drive.map(|drive| DriveTemplate::read(drive, binder, sees)).transpose()?,
            actuation: binder.vector_of(inputs, &table.span),
        };
        if kind != JointKind::Slide {
            let limits = forces.limits.iter().flat_map(|limits| &limits.0);
            let angles = limits.chain(&forces.rest).chain([&forces.actuation.axes[1]]);
            binder
                .angles
                .extend(angles.filter(|own| !own.changes() && !own.reads_constants).cloned());
        }
        Ok(forces)
    }

    /// Gives them to the joint that is next to be added to the world.
    pub fn set(&self, joint: &mut Joint, at: At<'_>, world: &mut World) -> Result<()> {
        let or_zero = |number: &Option<Number>| Ok(optional(number, at)?.unwrap_or(0.0));
        joint.limits = self.limits(joint.kind, at)?;
        joint.friction = or_zero(&self.friction)?;
        joint.kinetic_friction = joint.friction;
        if let Some(kinetic) = &self.kinetic_friction {
            joint.kinetic_friction = kinetic.not_negative(at)?;
            let frictions = [joint.kinetic_friction, joint.friction];
            at.warn(|| lints::kinetic_above_static(frictions, &kinetic.expr.span));
        }
        joint.load_friction = or_zero(&self.load_friction)?;
        (joint.damping, joint.stiffness) = (or_zero(&self.damping)?, or_zero(&self.stiffness)?);
        joint.rest = self.rest.as_ref().map_or(Ok(0.0), |rest| rest.get(at))?;
        joint.armature = or_zero(&self.armature)?;

        let (channel, period) = (Channel::Actuation(world.scene.joints.len()), &self.period);
        let period = world.steps_in(period.as_ref(), at)?;
        let [effort, position, velocity] = world.actuate(period, channel, &self.actuation, at)?;
        joint.effort = effort;
        if let Some(drive) = &self.drive {
            at.warn(|| {
                let (target, gain) = drive.idle.as_ref()?;
                let warning = target.warning(format!("without a `{gain}`, this has no effect"));
                Some(warning.hint(
                    "a drive's force is stiffness·(position − q) + damping·(velocity − rate)",
                ))
            });
            let (stiffness, damping) = (or_zero(&drive.stiffness)?, or_zero(&drive.damping)?);
            let limit = optional(&drive.limit, at)?;
            joint.drive = Some(Drive { position, velocity, stiffness, damping, limit });
        }
        Ok(())
    }

    fn limits(&self, kind: JointKind, at: At<'_>) -> Result<Option<[f64; 2]>> {
        let Some(([least, greatest], span)) = &self.limits else { return Ok(None) };
        let limits @ [least, greatest] = [least.get(at)?, greatest.get(at)?];
        let shown = || limits.map(|limit| number(limit, 6));
        if least > greatest {
            let [least, greatest] = shown();
            let hint = format!("the least comes first: [{greatest}, {least}]");
            return span.refuse("these limits are reversed", hint);
        }
        if kind == JointKind::Ball && least != 0.0 {
            let hint = "its q is the angle that it has turned by: write [0, greatest]";
            return span.refuse("a ball joint has only an upper limit", hint);
        }
        if least > 0.0 || greatest < 0.0 {
            let message = format!("the joint starts outside its limits, {}", shown().join(" to "));
            let hint = "q is 0 where the bodies are placed, so count the limits from that pose";
            return span.refuse(message, hint);
        }
        Ok(Some(limits))
    }
}

impl DriveTemplate {
    fn read(table: &Table, binder: &mut Binder<'_>, sees: Sees) -> Result<Self> {
        // `velocity = 0` beside a position says only that there is no other target.
        let idle = [("position", "stiffness"), ("velocity", "damping")].into_iter().find_map(
            |(target, gain)| {
                let target = table.get(target).filter(|own| own.span.text() != "0")?;
                (!table.has(gain)).then(|| (target.span.clone(), gain))
            },
        );
        Ok(Self {
            stiffness: binder.number(table, "stiffness", sees)?,
            damping: binder.number(table, "damping", sees)?,
            limit: binder.number(table, "limit", sees)?,
            idle,
        })
    }
}
