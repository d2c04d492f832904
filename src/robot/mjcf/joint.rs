//! `<joint>` and `<freejoint>`.

use super::body::Item;
use super::style::{FLAGS, Styled};
use super::{Reader, define};
use crate::input::Result;
use crate::robot::UNBOUNDED;
use crate::robot::tree::{FreeStart, Passive, Source, TreeJoint};
use crate::scene::{JointKind, math};

const KINDS: &[(&str, Option<JointKind>)] = &[
    ("hinge", Some(JointKind::Hinge)),
    ("slide", Some(JointKind::Slide)),
    ("ball", Some(JointKind::Ball)),
    ("free", None),
];

impl<'a> Reader<'a> {
    pub(super) fn read_joint(&mut self, link: usize, item: Item<'a>) -> Result<()> {
        let (own, source) = (self.styled(item.element, item.class)?, Source::of(&item.element));
        let kind = own.choice("type", (own.kind == "joint").then_some(JointKind::Hinge), KINDS)?;
        let unit = if kind == Some(JointKind::Slide) { 1.0 } else { self.settings.angle };
        let rest = own.number("springref", 0.0)? * unit;
        let mut passive = Passive { rest, ..self.passive(&own, unit)? };
        let holder = &mut self.robot.links[link];
        let has_joint = self.robot.joints.last().is_some_and(|last| last.link == link);
        if holder.free.is_some() || kind.is_none() && (has_joint || holder.parent.is_some()) {
            let hint = "it must be the only joint of a body that stands in <worldbody> itself";
            return source.span.refuse("a free joint cannot stand here", hint);
        }
        let Some(kind) = kind else {
            holder.free = Some(FreeStart::default());
            if [passive.friction, passive.damping, passive.stiffness, passive.armature] != [0.0; 4]
            {
                self.robot.findings.lacks(
                    &source.place,
                    "friction, damping, a spring or armature on a free joint",
                );
            }
            self.settings.aligns |= own.get("align").is_some_and(|own| &*own.value == "true");
            return define(&mut self.joints, item.element, None);
        };
        let mut joint = TreeJoint::new(source, link, kind);
        joint.point = item.frame.place(own.exactly("pos")?.unwrap_or_default());
        if kind == JointKind::Ball {
            passive = Passive {
                limits: passive.limits.map(|[_, most]| [0.0, most]),
                rest: 0.0,
                ..passive
            };
            if passive.friction > 0.0 {
                self.robot
                    .findings
                    .lacks(&joint.source.place, "a ball's `frictionloss`, which acts axis by axis");
            }
        } else {
            joint.axis = item.frame.turn(own.get("axis").map_or(Ok(joint.axis), |axis| {
                let zero = || {
                    axis.span
                        .error("a joint's axis cannot be zero")
                        .hint("it is a direction, such as 0 1 0")
                };
                math::unit(axis.exactly()?).ok_or_else(zero)
            })?);
            joint.reference = own.number("ref", 0.0)? * unit;
        }
        let efforts = own.range(["actuatorfrclimited", "actuatorfrcrange"])?;
        if efforts.is_some() && own.choice("actuatorgravcomp", false, FLAGS)? {
            self.robot
                .findings
                .lacks(&joint.source.place, "`actuatorgravcomp` within a bound on its force");
        }
        define(&mut self.joints, item.element, Some(self.robot.joints.len()))?;
        self.robot.add_joint(TreeJoint {
            start: joint.reference,
            passive,
            efforts: efforts.unwrap_or(UNBOUNDED),
            ..joint
        })
    }

    /// Of a joint or a tendon, whose `range` is in this unit. A limit pushes from its `margin` on.
    pub(super) fn passive(&mut self, own: &Styled<'a>, unit: f64) -> Result<Passive> {
        let margin = own.number("margin", 0.0)?;
        let limits = own.range(["limited", "range"])?.filter(|_| self.settings.has("limit"));
        let limits = limits.map(|[least, most]| [least * unit + margin, most * unit - margin]);
        if limits.is_some_and(|[least, most]| least > most) {
            self.robot.findings.lacks(&own.element().place(), "a `margin` that leaves it no range");
        }
        let friction = own.not_negative("frictionloss", 0.0)?;
        Ok(Passive {
            limits,
            friction: if self.settings.has("frictionloss") { friction } else { 0.0 },
            damping: self.linear(own, "damping", "damper")?,
            stiffness: self.linear(own, "stiffness", "spring")?,
            rest: 0.0,
            armature: own.not_negative("armature", 0.0)?,
        })
    }

    /// The first coefficient of a force that may be a polynomial, unless its flag is off.
    pub(super) fn linear(&mut self, own: &Styled<'a>, name: &str, flag: &str) -> Result<f64> {
        let [first, rest @ ..] =
            own.numbers(name, [0.0; 3])?.map(|value| value * f64::from(self.settings.has(flag)));
        if first < 0.0 || rest != [0.0; 2] {
            self.robot.findings.lacks(
                &own.element().place(),
                format_args!("a `{name}` that is negative or not linear"),
            );
        }
        Ok(first)
    }
}
