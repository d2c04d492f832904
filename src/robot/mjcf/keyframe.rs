//! `<keyframe>`: a state to start from.

use super::style::unit_quaternion;
use super::{Reader, schema};
use crate::input::Result;
use crate::input::toml::Word;
use crate::input::xml::{Attribute, Element};
use crate::scene::JointKind;
use crate::scene::math::Quat;
use crate::scene::pose::Pose;

/// The numbers of one attribute, which are handed out in turn.
struct Numbers<'a> {
    given: Option<&'a Attribute>,
    values: Vec<f64>,
    taken: usize,
}

impl<'a> Numbers<'a> {
    fn of(key: &'a Element, name: &str) -> Result<Self> {
        let given = key.get(name);
        let values = given.map_or(Ok(Vec::new()), Attribute::numbers)?;
        match given
            .filter(|_| values.iter().any(|value| value.abs() > crate::input::limits::XML_NUMBER))
        {
            Some(given) => {
                given.span.refuse(format!("`{name}` has a number that is too large"), "correct it")
            }
            None => Ok(Self { given, values, taken: 0 }),
        }
    }

    /// `None` beyond the last, where the model's own state holds.
    fn take<const N: usize>(&mut self) -> Option<[f64; N]> {
        self.taken += N;
        self.values.get(self.taken - N..self.taken)?.try_into().ok()
    }

    fn take_rotation(&mut self) -> Result<Option<Quat>> {
        self.take()
            .zip(self.given)
            .map(|(numbers, given)| unit_quaternion(numbers, given))
            .transpose()
    }

    fn finish(self) -> Result<()> {
        match self.given.filter(|_| self.values.len() > self.taken) {
            Some(Attribute { name, span, .. }) => {
                let message = format!(
                    "`{name}` has {} numbers, and the model takes {}",
                    self.values.len(),
                    self.taken
                );
                span.refuse(message, "remove those of joints or actuators that it no longer has")
            }
            None => Ok(()),
        }
    }
}

impl Reader<'_> {
    pub(super) fn start_at(&mut self, name: &Word) -> Result<()> {
        let keys = schema::named(self.root, "key", &name.span)?;
        let Some((_, key)) = keys.iter().find(|key| key.0 == name.text) else {
            return Err(name.span.unknown("keyframe", &name.text, keys.iter().map(|key| key.0)));
        };
        if self.is_partial {
            // Its numbers count joints that we do not know.
            return Ok(());
        }
        if self.settings.aligns {
            self.robot.findings.lacks(&key.place(), "poses of bodies that `align` has moved");
        }
        let [positions, rates, controls, places, turns] =
            ["qpos", "qvel", "ctrl", "mpos", "mquat"].map(|name| Numbers::of(key, name));
        let [mut positions, mut rates, mut controls, mut places, mut turns] =
            [positions?, rates?, controls?, places?, turns?];
        let mut joints = self.robot.joints.iter_mut().peekable();
        for (index, link) in self.robot.links.iter_mut().enumerate() {
            if let Some(free) = &mut link.free {
                let pose = positions.take().zip(positions.take_rotation()?);
                free.pose = pose.map(|(position, orientation)| Pose { position, orientation });
                (free.velocity, free.spin) =
                    (rates.take().unwrap_or_default(), rates.take().unwrap_or_default());
            }
            while let Some(joint) = joints.next_if(|joint| joint.link == index) {
                if joint.kind == JointKind::Ball {
                    joint.turn = positions.take_rotation()?.unwrap_or(joint.turn);
                    joint.rates = rates.take().unwrap_or_default();
                } else {
                    [joint.start] = positions.take().unwrap_or([joint.reference]);
                    [joint.rates[0]] = rates.take().unwrap_or_default();
                }
            }
        }
        if self
            .section("actuator")
            .iter()
            .any(|own| ["orientation", "pid", "dcmotor"].contains(&&*own.tag))
        {
            // Such an actuator has several controls, and no translation.
            controls.values.clear();
        }
        for actuator in &mut self.robot.actuators {
            [actuator.control] = controls.take().unwrap_or_default();
        }
        for &link in &self.mocaps {
            let pose = &mut self.robot.links[link].pose;
            pose.position = places.take().unwrap_or(pose.position);
            pose.orientation = turns.take_rotation()?.unwrap_or(pose.orientation);
        }
        [positions, rates, controls, places, turns].into_iter().try_for_each(Numbers::finish)
    }
}
