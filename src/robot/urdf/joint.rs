//! `<joint>`.

use super::{not_negative, numbers};
use crate::input::Result;
use crate::input::xml::Node;
use crate::robot::tree::{Coupling, FreeStart, Passive, Source, TreeJoint};
use crate::robot::{Robot, UNBOUNDED};
use crate::scene::{JointKind, math};

const KINDS: &[(&str, Option<JointKind>)] = &[
    ("revolute", Some(JointKind::Hinge)),
    ("continuous", Some(JointKind::Hinge)),
    ("prismatic", Some(JointKind::Slide)),
    ("spherical", Some(JointKind::Ball)),
    ("fixed", Some(JointKind::Weld)),
    ("floating", None),
    ("planar", None),
];

/// How far from 1 the length of an axis is that has been written to three digits.
const AXIS_ROUNDING: f64 = 1e-3;

/// Adds the joint that carries this link.
pub(super) fn add(robot: &mut Robot, element: Node<'_>, link: usize) -> Result<()> {
    let (written, source) = (element.need("type")?, Source::of(&element));
    let Some(kind) = written.choice(KINDS)? else {
        robot.links[link].free = Some(FreeStart::default());
        if written.value.trim() == "planar" {
            robot.findings.lacks(&source.place, "the type `planar`");
        }
        return Ok(());
    };
    let mut joint = TreeJoint::new(source, link, kind);
    if kind != JointKind::Weld {
        let [friction, damping] =
            ["friction", "damping"].map(|name| not_negative(element, "dynamics", name));
        let (friction, damping) = (friction?.unwrap_or(0.0), damping?.unwrap_or(0.0));
        joint.passive = Passive { friction, damping, ..joint.passive };
    }
    if kind.has_axis() {
        let axis = numbers(element, "axis", "xyz")?.unwrap_or([1.0, 0.0, 0.0]);
        joint.axis = math::unit(axis).ok_or_else(|| {
            element
                .span
                .error("a joint's axis cannot be zero")
                .hint("it is a direction, such as 0 1 0")
        })?;
        if (math::length(axis) - 1.0).abs() > AXIS_ROUNDING {
            let warning = element.span.warning("this joint's axis is not of length 1");
            let hint =
                "Bullet scales the joint's coordinate and forces by it, and other engines do not";
            robot.findings.warnings.push(warning.hint(hint));
        }
        let bound = |name| numbers(element, "limit", name).map(|own| own.map(|[value]| value));
        // Reversed limits are Bullet's way to say that there are none.
        let limits = [bound("lower")?.unwrap_or(0.0), bound("upper")?.unwrap_or(-1.0)];
        joint.passive.limits = Some(limits)
            .filter(|[least, most]| least <= most && written.value.trim() != "continuous");
        joint.efforts =
            bound("effort")?.filter(|&most| most > 0.0).map_or(UNBOUNDED, |most| [-most, most]);
    }
    robot.add_joint(joint)
}

/// A joint that mimics another starts where that one's start puts it.
pub(super) fn add_mimics(robot: &mut Robot, root: Node<'_>) -> Result<()> {
    let axes = || robot.joints.iter().enumerate().filter(|own| own.1.kind.has_axis());
    let find = |name: &str| axes().find(|own| own.1.source.name == name).map(|own| own.0);
    let mut couplings = Vec::new();
    for joint in root.all("joint") {
        let Some((follower, mimic)) = find(&joint.need("name")?.value).zip(joint.child("mimic"))
        else {
            continue;
        };
        let name = mimic.need("joint")?;
        let unknown = || {
            name.span.unknown("hinge or slide", &name.value, axes().map(|own| &own.1.source.name))
        };
        let [ratio] = numbers(joint, "mimic", "multiplier")?.unwrap_or([1.0]);
        let [offset] = numbers(joint, "mimic", "offset")?.unwrap_or([0.0]);
        let leader = Some(find(&name.value).ok_or_else(unknown)?);
        couplings.push(Coupling { source: Source::of(&mimic), follower, leader, offset, ratio });
    }
    robot.couplings = couplings;
    robot.settle_followers(|_, _| true);
    Ok(())
}
