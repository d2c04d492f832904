//! A model's `control`: for MJCF by actuator, and for a URDF by joint.

use std::borrow::Cow;
use std::sync::Arc;

use super::super::World;
use super::super::binder::{Binder, Key, Sees};
use super::super::joint::DRIVE_KEYS;
use super::super::number::{At, Number, optional};
use super::LoadedModel;
use crate::engine::Channel;
use crate::input::Result;
use crate::input::toml::{Item, Table, Value, Word};
use crate::robot::{Actuation, Actuator, Command, Robot, Transmission, label};
use crate::scene::model::Format;

#[derive(Debug)]
pub(super) struct ControlTemplate {
    /// By command, its formula if the study gives one. A URDF's joint has three: see [`JointControl`].
    inputs: Arc<[Option<Number>]>,
    joints: Vec<JointControl>,
    period: Option<Number>,
}

/// Its inputs are the effort, and the drive's position and velocity.
#[derive(Debug)]
struct JointControl {
    joint: usize,
    stiffness: Option<Number>,
    damping: Option<Number>,
    limit: Option<Number>,
}

impl ControlTemplate {
    pub fn read(
        model: &Table,
        LoadedModel { file, robot, .. }: &LoadedModel,
        binder: &mut Binder<'_>,
    ) -> Result<Self> {
        let (mut inputs, mut joints) = (vec![None; robot.actuators.len()], Vec::new());
        let sees = Sees::PARAMETERS.and_time().and_signals();
        for (name, item) in model.read("control", Item::table)?.iter().flat_map(|own| &own.entries)
        {
            if file.format == Format::Mjcf {
                let names = robot.actuators.iter().map(|own| &*own.source.name).enumerate();
                inputs[pick("actuator", name, names)?] = Some(binder.item(item, "control", sees)?);
                continue;
            }
            let joint = pick_joint(robot, name)?;
            let (effort, drive) = effort_and_drive(item)?;
            inputs.push(effort.map(|item| binder.item(item, "effort", sees)).transpose()?);
            let mut number =
                |key: Key, sees| drive.map_or(Ok(None), |drive| binder.number(drive, key, sees));
            inputs.extend([number("position", sees)?, number("velocity", sees)?]);
            let [stiffness, damping, limit] =
                ["stiffness", "damping", "limit"].map(|key| number(key, Sees::PARAMETERS));
            joints.push(JointControl {
                joint,
                stiffness: stiffness?,
                damping: damping?,
                limit: limit?,
            });
        }
        Ok(Self {
            inputs: inputs.into(),
            joints,
            period: binder.number(model, "period", Sees::PARAMETERS)?,
        })
    }

    /// A URDF's drive is a servo for its position and a motor for its velocity, within the joint's bound.
    pub fn commands(&self, robot: &mut Cow<'_, Robot>, at: At<'_>) -> Result<Vec<Command>> {
        let mut actuators = robot.actuators.clone();
        for own in &self.joints {
            let [stiffness, damping] = [optional(&own.stiffness, at)?, optional(&own.damping, at)?]
                .map(|own| own.unwrap_or(0.0));
            let motor = Actuator::new(
                robot.joints[own.joint].source.clone(),
                Ok(Transmission::Joint(own.joint)),
            );
            let servo = Actuator {
                gain: [stiffness, 0.0, 0.0],
                bias: [0.0, -stiffness, -damping],
                ..motor.clone()
            };
            actuators.extend([
                motor.clone(),
                servo,
                Actuator { gain: [damping, 0.0, 0.0], ..motor },
            ]);
            if let Some(limit) = optional(&own.limit, at)? {
                robot.to_mut().joints[own.joint].efforts = [-limit, limit];
            }
        }
        let command = |(actuator, input): (Actuator, &Option<Number>)| {
            let value = match input {
                Some(input) if input.reads_signals => 0.0,
                _ => input.as_ref().map_or(Ok(actuator.control), |input| input.get(at))?,
            };
            Ok(Command {
                actuator,
                value,
                is_given: input.is_some(),
                varies: input.as_ref().is_some_and(Number::changes),
            })
        };
        actuators.into_iter().zip(&*self.inputs).map(command).collect()
    }

    /// Gives a drive to each control that changes, and to each joint that one of those acts on.
    pub fn drive(
        &self,
        commands: &[Command],
        actuations: Vec<Actuation>,
        at: At<'_>,
        world: &mut World,
    ) -> Result<()> {
        let period = world.steps_in(self.period.as_ref(), at)?;
        let controls = world
            .scene
            .models
            .last()
            .iter()
            .flat_map(|model| &model.controls)
            .map(|own| own.index)
            .collect::<Vec<_>>();
        let alone = controls
            .into_iter()
            .enumerate()
            .map(|(command, index)| (Channel::Control(index), Actuation::of_control(command)));
        for (channel, actuation) in
            alone.chain(actuations.into_iter().map(|own| (Channel::Actuation(own.joint), own)))
        {
            if actuation.commands().any(|own| commands[own].varies) {
                let constants = commands.iter().map(|own| own.value).collect();
                world.drive_by_controls(
                    channel,
                    period,
                    Controls { inputs: Arc::clone(&self.inputs), constants, actuation },
                    at,
                );
            }
        }
        Ok(())
    }
}

/// A vector that follows from a model's controls.
#[derive(Clone, Debug)]
pub(in super::super) struct Controls {
    inputs: Arc<[Option<Number>]>,
    /// By command, the value of one without a formula.
    constants: Vec<f64>,
    pub actuation: Actuation,
}

impl Controls {
    /// The formulas that it reads.
    pub fn numbers(&self) -> impl Iterator<Item = &Number> {
        self.actuation.commands().filter_map(|command| self.inputs[command].as_ref())
    }

    pub fn value(&self, of_formula: impl Fn(&Number) -> f64) -> [f64; 3] {
        self.actuation.value(|command| {
            self.inputs[command].as_ref().map_or(self.constants[command], &of_formula)
        })
    }
}

pub(super) fn pick_joint(robot: &Robot, name: &Word) -> Result<usize> {
    let axes = robot.joints.iter().enumerate().filter(|own| own.1.kind.has_axis());
    pick("hinge or slide", name, axes.map(|(index, own)| (index, &*own.source.name)))
}

/// By the file's own name, or by that name as a formula would spell it.
fn pick<'a>(
    kind: &str,
    name: &Word,
    known: impl Iterator<Item = (usize, &'a str)> + Clone,
) -> Result<usize> {
    let exact = known.clone().find(|own| own.1 == name.text);
    let found = exact.or_else(|| known.clone().find(|own| label(own.1) == name.text));
    found
        .map(|own| own.0)
        .ok_or_else(|| name.span.unknown(kind, &name.text, known.map(|own| own.1)))
}

/// A number is an effort. A table has `effort` and `drive`, as a `[joint]` does, or the drive's own keys.
fn effort_and_drive(item: &Item) -> Result<(Option<&Item>, Option<&Table>)> {
    let Value::Table(table) = &item.value else { return Ok((Some(item), None)) };
    let Some(drive) = table.read("drive", Item::table)? else {
        table.allow(&[&["effort", "drive"], DRIVE_KEYS].concat())?;
        return check_gains(table).map(|()| (table.get("effort"), Some(table)));
    };
    table.allow(&["effort", "drive"])?;
    drive.allow(DRIVE_KEYS)?;
    check_gains(drive).map(|()| (table.get("effort"), Some(drive)))
}

fn check_gains(drive: &Table) -> Result<()> {
    for (target, gain) in [("position", "stiffness"), ("velocity", "damping")] {
        if let Some(idle) =
            drive.get(target).filter(|own| own.span.text() != "0" && !drive.has(gain))
        {
            let hint = "a drive's force is stiffness·(position − q) + damping·(velocity − rate)";
            return idle.span.refuse(format!("without a `{gain}`, this has no effect"), hint);
        }
    }
    Ok(())
}
