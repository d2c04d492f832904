//! The elements and attributes of MJCF that the reader accounts for. It translates them, or they change
//! no motion, or they tune MuJoCo's own solver. Any other makes the translation incomplete.

use super::style::Styled;
use crate::input::xml::{Element, Node};
use crate::input::{Result, Span};
use crate::robot::tree::Findings;

const SECTIONS: &str = "compiler option size statistic visual default extension asset worldbody \
    deformable contact tendon equality actuator sensor custom keyframe";
const EVERYWHERE: &str = "name class group user rgba material";
const POSE: &str = "pos quat axisangle euler xyaxes zaxis";
const PASSIVE: &str = "limited range margin frictionloss damping stiffness armature solreflimit \
    solimplimit solreffriction solimpfriction";
pub(super) const ACTUATORS: &[&str] = &["general", "motor", "position", "velocity", "damper"];
/// They are not translated, and in a class they change the others too.
pub(super) const OTHER_ACTUATORS: &[&str] = &["adhesion", "intvelocity", "cylinder", "muscle"];

/// The kinds of element that `set` can name.
const KINDS: &[&str] = &[
    "body", "joint", "geom", "site", "mesh", "pair", "tendon", "equality", "actuator", "key",
    "default",
];

fn accounted(tag: &str) -> [&'static str; 2] {
    match tag {
        "compiler" => [
            "alignfree angle assetdir autolimits balanceinertia boundinertia boundmass conflict \
            coordinate discardvisual eulerseq fitaabb fusestatic inertiafromgeom inertiagrouprange meshdir \
            passthrough savecanonical savecompiled saveinertial settotalmass texturedir usethread",
            "",
        ],
        "option" => [
            "timestep gravity fricmix actuatorgroupdisable wind magnetic apirate cone impratio integrator \
            solver iterations tolerance jacobian ls_iterations ls_tolerance noslip_iterations noslip_tolerance \
            ccd_iterations ccd_tolerance mpr_iterations mpr_tolerance sdf_initpoints sdf_iterations \
            sleep_tolerance solmix o_friction o_margin o_solimp o_solref",
            "",
        ],
        "flag" => [
            "actuation clampctrl constraint contact damper equality filterparent frictionloss gravity limit \
            passive spring autoreset diagexact energy eulerdamp fwdinv invdiscrete island midphase multiccd \
            nativeccd primalnoslip refsafe sensor speculative warmstart",
            "",
        ],
        "body" => ["childclass gravcomp mocap fuse simple sleep", POSE],
        "frame" => ["childclass", POSE],
        "inertial" => ["mass diaginertia fullinertia", POSE],
        "joint" => [
            "type pos axis ref springref actuatorfrclimited actuatorfrcrange actuatorgravcomp",
            PASSIVE,
        ],
        "freejoint" => ["align", ""],
        "geom" => [
            "type size fromto mesh hfield mass density friction condim priority contype conaffinity \
            margin gap solref solimp solmix fluidshape fluidcoef fitscale castshadow",
            POSE,
        ],
        "mesh" => [
            "file content_type scale refpos refquat inertia maxhullvert vertex face normal texcoord \
            facetexcoord smoothnormal",
            "",
        ],
        "pair" => ["geom1 geom2 condim friction margin gap solref solimp solreffriction", ""],
        "exclude" => ["body1 body2", ""],
        "tendon" | "fixed" | "spatial" => ["springlength width", PASSIVE],
        "equality" | "connect" | "weld" => [
            "active solref solimp body1 body2 site1 site2 anchor relpose \
            torquescale joint1 joint2 tendon1 tendon2 polycoef",
            "",
        ],
        "actuator" | "general" | "motor" | "position" | "velocity" | "damper" => [
            "joint jointinparent tendon gear \
            ctrllimited ctrlrange forcelimited forcerange gaintype gainprm biastype biasprm dyntype dynprm \
            kp kv dampratio timeconst inheritrange armature damping lengthrange actlimited actrange actearly",
            "",
        ],
        "key" => ["time qpos qvel act ctrl mpos mquat", ""],
        _ => ["", ""],
    }
}

pub(in crate::robot) fn attributes(tag: &str) -> Vec<&'static str> {
    accounted(tag).into_iter().chain([EVERYWHERE]).flat_map(str::split_whitespace).collect()
}

pub(super) fn is_section(tag: &str) -> bool {
    SECTIONS.split_whitespace().any(|own| own == tag)
}

/// Notes each attribute in force that is not accounted for, and not switched off.
pub(super) fn audit(styled: &Styled<'_>, findings: &mut Findings) {
    let known = attributes(styled.kind);
    let is_off = |word: &str| {
        ["false", "disable", "none", "auto"].contains(&word) || word.parse() == Ok(0.0)
    };
    for element in &styled.layers {
        for own in element.attributes.iter().filter(|own| !known.contains(&&*own.name)) {
            let holds = styled.get(&own.name).is_some_and(|last| std::ptr::eq(last, own));
            if holds
                && !own.value.split_whitespace().all(is_off)
                && !own.name.contains(':')
                && &*own.name != "xmlns"
            {
                findings.lacks(&element.place(), format_args!("`{}`", own.name));
            }
        }
    }
}

/// The elements of one of [`KINDS`], in the order of the file.
pub(super) fn of_kind<'a>(root: Node<'a>, kind: &str) -> Vec<Node<'a>> {
    let holds_bodies = |own: &Element| ["worldbody", "body", "frame"].contains(&&*own.tag);
    let in_world = root.all("worldbody").flat_map(|world| world.walk(holds_bodies));
    let below = |section| root.all(section).flat_map(Node::children);
    let is_it = |own: &Node<'_>| &*own.tag == kind || (kind, &*own.tag) == ("joint", "freejoint");
    match kind {
        "tendon" | "equality" | "actuator" => below(kind).collect(),
        "mesh" => below("asset").filter(is_it).collect(),
        "pair" => below("contact").filter(is_it).collect(),
        "key" => below("keyframe").filter(is_it).collect(),
        "default" => root.all(kind).flat_map(|main| main.walk(|_| true)).filter(is_it).collect(),
        _ => in_world.filter(is_it).collect(),
    }
}

/// The same with their names, for a kind that a study has written at `span`. An actuator, a tendon or
/// an equality may also go by its own tag.
pub(in crate::robot) fn named<'a>(
    root: Node<'a>,
    kind: &str,
    span: &Span,
) -> Result<Vec<(&'a str, Node<'a>)>> {
    let kind = match kind {
        "connect" | "weld" => "equality",
        "fixed" | "spatial" => "tendon",
        _ if ACTUATORS.contains(&kind) => "actuator",
        _ if KINDS.contains(&kind) => kind,
        _ => {
            return Err(span.unknown(
                "kind of element",
                kind,
                KINDS.iter().chain(&["option", "compiler"]),
            ));
        }
    };
    let name = |own: Node<'a>| match kind {
        "default" => own.element().text("class").unwrap_or("main"),
        _ => own.element().text("name").unwrap_or_default(),
    };
    Ok(of_kind(root, kind).into_iter().map(|own| (name(own), own)).collect())
}
