//! `<actuator>`. Each tag is a short way to set the numbers of `<general>`, in a class or in an element.

use super::Reader;
use super::schema::{ACTUATORS, OTHER_ACTUATORS};
use super::style::Styled;
use crate::input::Result;
use crate::input::xml::{Attribute, Element, Node};
use crate::robot::tree::{Passive, Source};
use crate::robot::{Actuator, Transmission, UNBOUNDED};

/// The numbers of `<general>`, of which only the first three count for the types that we translate.
struct General<'a> {
    gain: [f64; 10],
    bias: [f64; 10],
    /// `gaintype`, `biastype` and `dyntype`.
    types: [&'a str; 3],
}

impl<'a> General<'a> {
    fn overlay(mut self, layer: &'a Element) -> Result<Self> {
        let number = |name| layer.get(name).map(Attribute::number).transpose();
        match &*layer.tag {
            "motor" => (self.gain[0], self.types) = (1.0, ["fixed", "none", "none"]),
            "position" => {
                self.gain[0] = number("kp")?.unwrap_or(self.gain[0]);
                self.bias[1] = -self.gain[0];
                // A positive number here is a damping ratio.
                self.bias[2] =
                    number("dampratio")?.or(number("kv")?.map(|kv| -kv)).unwrap_or(self.bias[2]);
                let lags =
                    number("timeconst")?.map_or(self.types[2] == "filterexact", |time| time > 0.0);
                self.types = ["fixed", "affine", if lags { "filterexact" } else { "none" }];
            }
            "velocity" => {
                (self.gain[0], self.bias) = (number("kv")?.unwrap_or(self.gain[0]), [0.0; 10]);
                (self.bias[2], self.types) = (-self.gain[0], ["fixed", "affine", "none"]);
            }
            "damper" => {
                let kv = number("kv")?.unwrap_or(-self.gain[2]);
                (self.gain, self.types) = ([0.0; 10], ["affine", "none", "none"]);
                self.gain[2] = -kv;
            }
            tag if OTHER_ACTUATORS.contains(&tag) => self.types = [tag; 3],
            _ => {
                self.gain =
                    layer.get("gainprm").map_or(Ok(self.gain), |own| own.over(self.gain, 0))?;
                self.bias =
                    layer.get("biasprm").map_or(Ok(self.bias), |own| own.over(self.bias, 0))?;
                for (own, name) in self.types.iter_mut().zip(["gaintype", "biastype", "dyntype"]) {
                    *own = layer.text(name).unwrap_or(own);
                }
            }
        }
        Ok(self)
    }
}

impl<'a> Reader<'a> {
    pub(super) fn read_actuators(&mut self) -> Result<()> {
        let mut names = std::collections::HashMap::new();
        for element in self.section("actuator") {
            super::define(&mut names, element, ())?;
            let actuator = match ACTUATORS.contains(&&*element.tag) {
                true => self.read_actuator(element)?,
                // Without a control, adhesion has no force. The others have states or springs.
                false if &*element.tag == "adhesion" => {
                    let own = self.classes.style(element, None)?;
                    Actuator {
                        controls: own.range(["ctrllimited", "ctrlrange"])?.unwrap_or(UNBOUNDED),
                        ..Actuator::new(Source::of(&element), Err("a control".into()))
                    }
                }
                false => {
                    self.unknown(element);
                    Actuator::new(Source::of(&element), Err("a control".into()))
                }
            };
            self.robot.actuators.push(actuator);
        }
        Ok(())
    }

    fn read_actuator(&mut self, element: Node<'a>) -> Result<Actuator> {
        let own = self.classes.style(element, None)?;
        let mut start =
            General { gain: [0.0; 10], bias: [0.0; 10], types: ["fixed", "none", "none"] };
        start.gain[0] = 1.0;
        let General { gain, bias, types } =
            own.layers.iter().try_fold(start, |sum, layer| sum.overlay(layer))?;
        let mut actuator = Actuator::new(Source::of(&element), self.transmission(&own)?);
        if let Ok(transmission) = actuator.transmission {
            super::schema::audit(&own, &mut self.robot.findings);
            actuator.gear = own.numbers("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?[0];
            let (armature, damping) =
                (own.not_negative("armature", 0.0)?, self.linear(&own, "damping", "damper")?);
            let passive = self.passive_of(transmission);
            passive.armature += armature * actuator.gear * actuator.gear;
            passive.damping += damping * actuator.gear * actuator.gear;
            let share = own.number("inheritrange", 0.0)?;
            if let Some([least, most]) = passive.limits.filter(|_| share > 0.0) {
                actuator.controls =
                    [-share, share].map(|side| (least + most + side * (most - least)) / 2.0);
            }
        }
        actuator.controls = own.range(["ctrllimited", "ctrlrange"])?.unwrap_or(actuator.controls);
        actuator.forces = own.range(["forcelimited", "forcerange"])?.unwrap_or(UNBOUNDED);
        if !self.settings.has("clampctrl") {
            actuator.controls = UNBOUNDED;
        }
        actuator.gain =
            if types[0] == "fixed" { [gain[0], 0.0, 0.0] } else { [gain[0], gain[1], gain[2]] };
        actuator.bias = if types[1] == "none" { [0.0; 3] } else { [bias[0], bias[1], bias[2]] };
        if actuator.bias[2] > 0.0 && gain[0] == -bias[1] {
            actuator.damping_ratio = std::mem::take(&mut actuator.bias[2]);
        }
        match types {
            _ if !self.settings.has("actuation")
                || self.settings.idle_groups.contains(&own.number("group", 0.0)?) =>
            {
                actuator = Actuator {
                    gain: [0.0; 3],
                    ..Actuator::new(actuator.source, actuator.transmission)
                };
            }
            ["fixed" | "affine", "none" | "affine", "none"] => {}
            [.., "none"] => self
                .robot
                .findings
                .lacks(&actuator.source.place, "a gain or a bias that is not affine"),
            _ => self
                .robot
                .findings
                .lacks(&actuator.source.place, "dynamics of its own (`dyntype` or `timeconst`)"),
        }
        Ok(actuator)
    }

    fn transmission(&self, own: &Styled<'a>) -> Result<Result<Transmission, String>> {
        let (found, lack) = if let Some(name) = own.get("joint").or(own.get("jointinparent")) {
            let joint = self.find("joint", &self.joints, name)?.flatten();
            let joint = joint.filter(|&joint| self.robot.joints[joint].kind.has_axis());
            (joint.map(Transmission::Joint), "a ball or a free joint to drive")
        } else if let Some(name) = own.get("tendon") {
            (
                self.find("tendon", &self.tendons, name)?.flatten().map(Transmission::Tendon),
                "a spatial tendon to pull",
            )
        } else {
            (None, "a site, a body or a crank to push")
        };
        Ok(found.ok_or_else(|| lack.into()))
    }

    fn passive_of(&mut self, transmission: Transmission) -> &mut Passive {
        match transmission {
            Transmission::Joint(joint) => &mut self.robot.joints[joint].passive,
            Transmission::Tendon(tendon) => &mut self.robot.tendons[tendon].passive,
        }
    }
}
