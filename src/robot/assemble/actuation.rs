//! Turns actuators into the efforts and drives of joints.
//!
//! An affine actuator's force is a feed, which follows its control, less a spring and a damper on its
//! length. One without those two is a motor, and adds to an effort. The others are servos, and add to a drive.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use super::Assembler;
use super::reflected::MassMatrix;
use crate::robot::tree::Passive;
use crate::robot::{Actuator, Transmission, UNBOUNDED};
use crate::scene::Drive;
use crate::scene::math::{Vec3, add, scale};

/// An actuator and its control.
pub(crate) struct Command {
    pub actuator: Actuator,
    /// At the start.
    pub value: f64,
    pub is_given: bool,
    pub varies: bool,
}

/// A joint's effort, and its drive's position and velocity, as a function of the controls.
#[derive(Clone, Debug)]
pub(crate) struct Actuation {
    /// An index into the scene's joints.
    pub joint: usize,
    constant: Vec3,
    /// Each with what a unit of its feed adds.
    feeds: Vec<(Feed, Vec3)>,
    efforts: [f64; 2],
}

/// One actuator on one joint.
#[derive(Clone, Copy, Debug)]
struct Feed {
    /// An index into the commands.
    command: usize,
    controls: [f64; 2],
    gain: f64,
    bias: f64,
    forces: [f64; 2],
    /// Along its own length, of which `gear` is the change for each unit of the joint's q.
    stiffness: f64,
    damping: f64,
    gear: f64,
}

fn clamp(value: f64, [least, most]: [f64; 2]) -> f64 {
    if value.is_nan() { value } else { value.max(least).min(most) }
}

impl Actuation {
    /// One whose first number is a command's control itself.
    pub fn of_control(command: usize) -> Self {
        let (controls, forces) = (UNBOUNDED, UNBOUNDED);
        let feed = Feed {
            command,
            controls,
            gain: 1.0,
            bias: 0.0,
            forces,
            stiffness: 0.0,
            damping: 0.0,
            gear: 1.0,
        };
        Self {
            joint: 0,
            constant: [0.0; 3],
            feeds: vec![(feed, [1.0, 0.0, 0.0])],
            efforts: UNBOUNDED,
        }
    }

    /// The commands that it reads.
    pub fn commands(&self) -> impl Iterator<Item = usize> {
        self.feeds.iter().map(|own| own.0.command)
    }

    pub fn value(&self, control: impl Fn(usize) -> f64) -> Vec3 {
        let mut sum = self.feeds.iter().fold(self.constant, |sum, (own, weights)| {
            add(
                sum,
                scale(
                    *weights,
                    clamp(
                        own.gain * clamp(control(own.command), own.controls) + own.bias,
                        own.forces,
                    ),
                ),
            )
        });
        sum[0] = clamp(sum[0], self.efforts);
        sum
    }
}

impl Feed {
    fn is_servo(&self) -> bool {
        self.stiffness != 0.0 || self.damping != 0.0
    }
}

impl Assembler<'_> {
    pub(super) fn add_actuators(&mut self) -> Vec<Actuation> {
        let (robot, commands) = (self.robot, self.placement.commands);
        let mut differentials =
            Vec::from_iter(robot.tendons.iter().map(|own| {
                (own.passive != Passive::default()).then(|| self.add_differential(own))
            }));
        let (mut feeds, matrix) = (BTreeMap::<usize, Vec<Feed>>::new(), OnceCell::new());
        for (index, Command { actuator, value, varies, .. }) in commands.iter().enumerate() {
            let is_idle =
                !varies && clamp(*value, actuator.controls) == 0.0 || actuator.gain == [0.0; 3];
            if is_idle && actuator.bias == [0.0; 3] && clamp(0.0, actuator.forces) == 0.0
                || actuator.gear == 0.0
            {
                continue;
            }
            let feed = actuator
                .transmission
                .clone()
                .and_then(|own| Ok((own, self.feed(index, own, &matrix)?)));
            let (transmission, feed) = match feed {
                Ok(found) => found,
                Err(lack) => {
                    self.findings.lacks(&actuator.source.place, lack);
                    continue;
                }
            };
            let (length, terms) = match transmission {
                Transmission::Joint(joint) => (
                    robot.joints[joint].start,
                    Vec::from_iter(self.joints[joint].map(|own| (own, 1.0))),
                ),
                Transmission::Tendon(tendon) => {
                    let (own, (length, terms)) =
                        (&robot.tendons[tendon], self.terms(&robot.tendons[tendon]));
                    if own.terms.iter().any(|term| robot.joints[term.0].efforts != UNBOUNDED)
                        && feed.is_servo()
                    {
                        self.findings.lacks(
                            &actuator.source.place,
                            "a tendon whose joints have `actuatorfrcrange`",
                        );
                    }
                    let terms = match self.as_one_joint(&terms) {
                        _ if !feed.is_servo() => terms,
                        Some(one) => vec![one],
                        None => vec![(
                            *differentials[tendon]
                                .get_or_insert_with(|| self.add_differential(own)),
                            1.0,
                        )],
                    };
                    (length, terms)
                }
            };
            let bias = feed.bias - feed.stiffness * actuator.gear * length;
            for (joint, weight) in terms.into_iter().filter(|term| term.1 != 0.0) {
                feeds.entry(joint).or_default().push(Feed {
                    bias,
                    gear: actuator.gear * weight,
                    ..feed
                });
            }
        }
        feeds.into_iter().map(|(joint, feeds)| self.actuate(joint, feeds)).collect()
    }

    /// A command's feed where its length is 0, or else what it has that cannot be one.
    fn feed(
        &self,
        command: usize,
        transmission: Transmission,
        matrix: &OnceCell<Option<MassMatrix>>,
    ) -> Result<Feed, String> {
        let Command { actuator, value, varies, .. } = &self.placement.commands[command];
        let Actuator {
            gain: [gain, of_length, of_rate],
            bias: [bias, spring, damper],
            controls,
            forces,
            gear,
            ..
        } = *actuator;
        if *varies && [of_length, of_rate] != [0.0; 2] {
            return Err("a gain that follows its motion, under a control that varies".into());
        }
        let control = clamp(*value, controls);
        let (stiffness, mut damping) = (-spring - of_length * control, -damper - of_rate * control);
        if actuator.damping_ratio > 0.0 {
            let matrix = matrix.get_or_init(|| MassMatrix::new(self.robot)).as_ref();
            let mass = matrix
                .ok_or("a `dampratio` in a model that is too large, or has no mass")?
                .reflected(&match transmission {
                    Transmission::Joint(joint) => vec![(joint, 1.0)],
                    Transmission::Tendon(tendon) => self.robot.tendons[tendon].terms.clone(),
                });
            damping += 2.0 * actuator.damping_ratio * (gain * mass).sqrt() / gear.abs();
        }
        match stiffness >= 0.0 && damping >= 0.0 {
            true => Ok(Feed { command, controls, gain, bias, forces, stiffness, damping, gear }),
            false => Err("a negative stiffness or damping".into()),
        }
    }

    /// A sum of joints that all follow one, as a multiple of that one.
    fn as_one_joint(&self, terms: &[(usize, f64)]) -> Option<(usize, f64)> {
        let root = self.root_of(terms.first()?.0).0;
        let weight = |&(joint, weight): &(usize, f64)| {
            Some(self.root_of(joint)).filter(|own| own.0 == root).map(|own| own.1 * weight)
        };
        Some((root, terms.iter().map(weight).sum::<Option<f64>>()?))
    }

    /// A drive has one bound, which is symmetric. So the middle of a range becomes an effort.
    fn actuate(&mut self, joint: usize, feeds: Vec<Feed>) -> Actuation {
        let of_file = self.joints.iter().position(|own| *own == Some(joint));
        let total = of_file.map_or(UNBOUNDED, |own| self.robot.joints[own].efforts);
        let servos = Vec::from_iter(feeds.iter().filter(|own| own.is_servo()));
        let sum = |part: fn(&Feed) -> f64| {
            servos.iter().map(|own| part(own) * own.gear * own.gear).sum::<f64>()
        };
        let (stiffness, damping) = (sum(|own| own.stiffness), sum(|own| own.damping));
        let mut range = total;
        if let Some(bounded) = servos.iter().find(|own| own.forces != UNBOUNDED) {
            let [a, b] = bounded.forces.map(|force| force * bounded.gear);
            range = [a.min(b), a.max(b)].map(|force| clamp(force, total));
            if servos.len() > 1 || total != UNBOUNDED && feeds.len() > 1 {
                let place = &self.placement.commands[bounded.command].actuator.source.place;
                self.findings.lacks(
                    place,
                    "a `forcerange`, and shares its joint with other servos or bounds",
                );
            }
        }
        let (effort, mut actuation) = (
            [1.0, 0.0, 0.0],
            Actuation { joint, constant: [0.0; 3], feeds: Vec::new(), efforts: total },
        );
        let mut target = effort;
        if !servos.is_empty() {
            target = if stiffness > 0.0 {
                [0.0, 1.0 / stiffness, 0.0]
            } else {
                [0.0, 0.0, 1.0 / damping]
            };
            let (middle, limit) = if range == UNBOUNDED {
                (0.0, None)
            } else {
                ((range[0] + range[1]) / 2.0, Some((range[1] - range[0]) / 2.0))
            };
            (actuation.constant, actuation.efforts) =
                (add(scale(effort, middle), scale(target, -middle)), UNBOUNDED);
            self.scene.joints[joint].drive =
                Some(Drive { stiffness, damping, limit, ..Drive::default() });
        }
        actuation.feeds = Vec::from_iter(feeds.into_iter().map(|own| match own.is_servo() {
            true => (Feed { forces: UNBOUNDED, ..own }, scale(target, own.gear)),
            false => (own, scale(if total == UNBOUNDED { effort } else { target }, own.gear)),
        }));
        let [effort, position, velocity] =
            actuation.value(|command| self.placement.commands[command].value);
        let own = &mut self.scene.joints[joint];
        (own.effort, own.drive) =
            (effort, own.drive.map(|drive| Drive { position, velocity, ..drive }));
        actuation
    }
}
