//! The numbers of a URDF that `set` can change, and the elements that no engine here reads.

use crate::input::xml::Node;
use crate::input::{Result, Span};
use crate::robot::tree::Findings;

const OF_LINKS: &str = "inertial.mass.value inertial.origin.xyz inertial.origin.rpy inertial.inertia.ixx \
    inertial.inertia.iyy inertial.inertia.izz inertial.inertia.ixy inertial.inertia.ixz inertial.inertia.iyz \
    contact.lateral_friction.value contact.rolling_friction.value contact.spinning_friction.value \
    contact.restitution.value contact.inertia_scaling.value contact.stiffness.value contact.damping.value \
    collision.origin.xyz collision.origin.rpy collision.geometry.box.size collision.geometry.sphere.radius \
    collision.geometry.cylinder.radius collision.geometry.cylinder.length collision.geometry.capsule.radius \
    collision.geometry.capsule.length collision.geometry.mesh.scale";
const OF_JOINTS: &str = "origin.xyz origin.rpy axis.xyz limit.lower limit.upper limit.effort limit.velocity \
    dynamics.damping dynamics.friction mimic.multiplier mimic.offset";

pub(in crate::robot) fn named<'a>(
    root: Node<'a>,
    kind: &str,
    span: &Span,
) -> Result<Vec<(&'a str, Node<'a>)>> {
    span.choose("kind of element", kind, &[("link", ()), ("joint", ())])?;
    Ok(root.all(kind).filter_map(|own| Some((own.element().text("name")?, own))).collect())
}

/// Fills in the tags that a path leaves out, as `mass` does of `inertial.mass.value`. Gives its attribute.
pub(in crate::robot) fn complete(
    kind: &str,
    tags: &mut Vec<String>,
    last: String,
    span: &Span,
) -> Result<String> {
    let known = if kind == "link" { OF_LINKS } else { OF_JOINTS }.split_whitespace();
    tags.push(last);
    let fits = |path: &&str| {
        let mut steps = path.split('.');
        tags.iter().all(|tag| steps.any(|step| step == tag)) && steps.all(|step| step == "value")
    };
    match Vec::from_iter(known.clone().filter(fits))[..] {
        [path] => {
            *tags = path.split('.').map(String::from).collect();
            Ok(tags.pop().unwrap_or_default())
        }
        [] => {
            let short = known.filter_map(|path| path.trim_end_matches(".value").rsplit('.').next());
            Err(span.unknown(&format!("attribute of a {kind},"), &tags.join("."), short))
        }
        ref several => span.refuse(
            "this names several attributes",
            format!("write one of {}", several.join(", ")),
        ),
    }
}

pub(super) fn audit(root: Node<'_>, findings: &mut Findings) {
    let is_friction = |own: &Node<'_>| ["mu", "mu1", "mu2"].contains(&&*own.tag);
    if let Some(own) = root.all("gazebo").flat_map(|own| own.walk(|_| true)).find(is_friction) {
        let warning = own.span.warning("only Gazebo reads this coefficient of friction");
        findings
            .warnings
            .push(warning.hint("give the link <contact><lateral_friction value=\"…\"/></contact>"));
    }
    if let Some(own) =
        root.walk(|own| &*own.tag != "gazebo").find(|own| own.tag.starts_with("xacro:"))
    {
        findings.warnings.push(
            own.span.warning("this macro is skipped").hint("expand the file with xacro first"),
        );
    }
    for own in root.children().filter(|own| own.tag.ends_with("deformable")) {
        findings.lacks(&own.place(), "a soft body");
    }
}
