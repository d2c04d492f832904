//! Reads URDF, with Bullet's extensions. Where the format is silent it does as Bullet's loader does.

mod joint;
mod link;
mod paths;
mod schema;
mod typos;

use std::collections::HashMap;

pub(super) use schema::{complete, named};

use super::Robot;
use super::assets::Assets;
use super::tree::FreeStart;
use crate::input::xml::{Document, Node};
use crate::input::{Diagnostic, Origin, Result};
use crate::scene::math::{self, UNIT_AXES};
use crate::scene::pose::Pose;

/// Gives the warnings about what it has mended.
pub(super) fn prepare(
    document: &mut Document,
    file: &Origin,
    assets: &mut Assets,
) -> Result<Vec<Diagnostic>> {
    paths::resolve(document, file, assets)?;
    Ok(typos::mend(document))
}

pub(super) fn read(document: &Document, assets: &Assets) -> Result<Robot> {
    let (root, mut robot) = (document.root(), Robot::default());
    let links = by_name(root, "link")?;
    by_name(root, "joint")?;
    // For each link, the joint that carries it and those that it carries.
    let (mut carrier, mut carried) = (HashMap::new(), HashMap::<usize, Vec<_>>::new());
    for joint in root.all("joint") {
        let end = |tag: &str| {
            let missing = || {
                joint
                    .span
                    .error(format!("this joint has no <{tag}>"))
                    .hint(format!("add <{tag} link=\"…\"/>"))
            };
            let name = joint.child(tag).ok_or_else(missing)?.element().need("link")?;
            let known = || root.all("link").filter_map(|own| own.element().text("name"));
            links
                .get(&*name.value)
                .copied()
                .ok_or_else(|| name.span.unknown("link", &name.value, known()))
        };
        let (parent, child) = (end("parent")?, end("child")?);
        if carrier.insert(child.index, joint).is_some() {
            return joint.span.refuse(
                "another joint has this child",
                "URDF has no loops; close one in the study's scene",
            );
        }
        carried.entry(parent.index).or_default().push((child, joint));
    }
    let mut bases = root.all("link").filter(|link| !carrier.contains_key(&link.index));
    let Some(base) = bases.next() else {
        return root.span.refuse(
            "this robot has no base: a link that no joint leads to",
            "a URDF is a tree of links",
        );
    };
    if let Some(second) = bases.next() {
        return second
            .span
            .refuse("no joint leads to this link, and it is not the first", "a URDF has one base");
    }
    let (mut pending, mut reached) = (vec![(base, None)], vec![false; document.elements.len()]);
    while let Some((element, held)) = pending.pop() {
        let pose = held.map_or(Ok(Pose::WORLD), |(_, joint)| origin(joint))?;
        let link = link::add(&mut robot, element, held.map(|held| held.0), pose, assets)?;
        match held {
            Some((_, joint)) => joint::add(&mut robot, joint, link)?,
            // A base without mass is fixed.
            None => {
                robot.links[link].free =
                    (robot.links[link].mass.mass > 0.0).then(FreeStart::default)
            }
        }
        reached[element.index] = true;
        let children = carried.get(&element.index).into_iter().flatten().rev();
        pending.extend(children.map(|&(child, joint)| (child, Some((link, joint)))));
    }
    if let Some(lost) = root.all("link").find(|link| !reached[link.index]) {
        return lost
            .span
            .refuse("the joints of this link go round in a circle", "a URDF is a tree of links");
    }
    joint::add_mimics(&mut robot, root)?;
    schema::audit(root, &mut robot.findings);
    Ok(Robot { text: document.write(|own| &*own.tag == "visual").into(), ..robot })
}

fn by_name<'a>(root: Node<'a>, tag: &str) -> Result<HashMap<&'a str, Node<'a>>> {
    let mut all = HashMap::new();
    for element in root.all(tag) {
        let name = element.element().need("name")?;
        if all.insert(&*name.value, element).is_some() {
            return name
                .span
                .refuse(format!("another <{tag}> has this name"), "rename one of them");
        }
    }
    Ok(all)
}

/// The numbers of an attribute of a child, if both are there.
fn numbers<const N: usize>(parent: Node<'_>, tag: &str, name: &str) -> Result<Option<[f64; N]>> {
    parent
        .child(tag)
        .and_then(|child| child.element().get(name))
        .map(|own| own.exactly())
        .transpose()
}

fn not_negative(parent: Node<'_>, tag: &str, name: &str) -> Result<Option<f64>> {
    match numbers(parent, tag, name)?.zip(parent.child(tag)) {
        Some(([value], child)) if value < 0.0 => {
            child.span.refuse(format!("its `{name}` is negative"), "it must be 0 or more")
        }
        found => Ok(found.map(|([value], _)| value)),
    }
}

/// An element's `<origin>`. Its angles are about the fixed x, y and z axes, in that order.
fn origin(element: Node<'_>) -> Result<Pose> {
    let angles = numbers(element, "origin", "rpy")?.unwrap_or([0.0; 3]);
    let turn = |axis: usize| math::from_rotation_vector(math::scale(UNIT_AXES[axis], angles[axis]));
    let mut orientation = math::compose(turn(2), math::compose(turn(1), turn(0)));
    if let Some([x, y, z, w]) = numbers(element, "origin", "quat_xyzw")?
        .filter(|own| math::unit([own[0].hypot(own[3]), own[1], own[2]]).is_some())
    {
        orientation = math::normalized([w, x, y, z]);
    }
    Ok(Pose { position: numbers(element, "origin", "xyz")?.unwrap_or_default(), orientation })
}
