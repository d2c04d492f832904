//! `[joint.NAME]`.

mod forces;
pub(super) mod lints;
mod pick;

use std::sync::Arc;

pub(super) use forces::DRIVE_KEYS;
use forces::ForcesTemplate;
use pick::Pick;

use super::World;
use super::binder::{Binder, Sees};
use super::family::{JOINTS, copy_name};
use super::names::Placed;
use super::number::{At, Number, Vector, is_enabled};
use super::place::Pose;
use super::world::turned;
use crate::input::toml::{Item, Table, Word};
use crate::input::{Result, Span};
use crate::notebook::order::{cycle_error, dependencies_first};
use crate::scene::{Coupling, Joint, JointKind, math};

const KINDS: &[(&str, JointKind)] = &[
    ("hinge", JointKind::Hinge),
    ("slide", JointKind::Slide),
    ("ball", JointKind::Ball),
    ("weld", JointKind::Weld),
];
/// The keys of every joint, of all but a weld, and of only a hinge or a slide.
const KEYS: [&[&str]; 3] = [
    &["kind", "bodies", "point", "frame", "collide", "repeat", "enabled"],
    &[
        "limits",
        "friction",
        "kinetic_friction",
        "load_friction",
        "damping",
        "stiffness",
        "armature",
    ],
    &["axis", "rest", "effort", "drive", "period", "follows"],
];

#[derive(Debug)]
pub(super) struct JointTemplate {
    name: Arc<str>,
    pub span: Span,
    kind: JointKind,
    parent: Option<Pick>,
    child: Pick,
    frame: Option<Pick>,
    point: Option<Vector>,
    axis: Option<Vector>,
    forces: ForcesTemplate,
    /// The other joint, and the ratio.
    follows: Option<(Pick, Option<Number>)>,
    collide: Option<Number>,
    repeat: Option<Number>,
    enabled: Option<Number>,
}

pub(super) fn kind_of(table: &Table) -> Result<JointKind> {
    table.allow(&KEYS.concat())?;
    table.need("kind", "\"hinge\"")?.choice("kind of joint", KINDS)
}

impl JointTemplate {
    pub fn read(name: &Word, table: &Table, binder: &mut Binder<'_>) -> Result<Self> {
        let (kind, names, repeats) = (kind_of(table)?, binder.names, table.has("repeat"));
        check_keys(table, kind)?;
        let sees = Sees::index_if(repeats);
        let mut rigid = |item: &Item| {
            let body = Pick::read(item, &names.bodies, binder, repeats)?;
            if names.is_soft_table(body.table) {
                let hint = "hold its particles with `pin`, or with a `[[spring]]`";
                return body.span.refuse("a joint needs rigid bodies", hint);
            }
            Ok(body)
        };
        let bodies = table.need("bodies", "[\"arm\"]")?;
        let (parent, child) = match bodies.each() {
            [child] => (None, rigid(child)?),
            [parent, child] => (Some(rigid(parent)?), rigid(child)?),
            _ => {
                let hint = "write [\"parent\", \"child\"], or one body to join it to the world";
                return bodies.span.refuse("a joint has one body or two", hint);
            }
        };
        Ok(Self {
            name: name.text.as_str().into(),
            span: name.span.clone(),
            frame: table.read("frame", rigid)?,
            point: binder.vector(table, "point", sees)?,
            axis: binder.vector(table, "axis", sees)?,
            forces: ForcesTemplate::read(table, kind, binder, sees)?,
            follows: table.read("follows", |item| read_follows(item.table()?, binder, repeats))?,
            collide: binder.number(table, "collide", sees)?,
            repeat: binder.number(table, "repeat", Sees::PARAMETERS)?,
            enabled: binder.number(table, "enabled", sees)?,
            kind,
            parent,
            child,
        })
    }

    pub fn frame_table(&self) -> Option<usize> {
        self.frame.as_ref().map(|frame| frame.table)
    }

    /// One copy, unless it or one of its bodies is not enabled.
    fn joint(&self, placed: &Placed, at: At<'_>, world: &mut World) -> Result<Option<Joint>> {
        if !is_enabled(self.enabled.as_ref(), at)? {
            return Ok(None);
        }
        let index =
            |body: &Pick| Ok(placed.bodies.binary_search(&body.get(&placed.copies, at)?).ok());
        let (parent, child) =
            match (self.parent.as_ref().map(index).transpose()?, index(&self.child)?) {
                (Some(None), _) | (_, None) => return Ok(None),
                (parent, Some(child)) => (parent.flatten(), child),
            };
        let bodies = &world.scene.bodies;
        if parent == Some(child) {
            let hint = "name two different bodies, or one alone to join it to the world";
            return self.child.span.refuse("both ends are on one body", hint);
        }
        if bodies[child].fixed && parent.is_none_or(|parent| bodies[parent].fixed) {
            let message =
                format!("`{}` is fixed, and so is what it is joined to", bodies[child].name);
            return self.child.span.refuse(message, "a joint needs a body that is free to move");
        }
        let frame = self.frame.as_ref().map(|frame| frame.get(&placed.copies, at)).transpose()?;
        let frame = frame.map_or(Pose::WORLD, |(table, copy)| placed.frames[table][copy]);
        let point = self.point.as_ref().map(|point| point.get(at)).transpose()?;
        let point = point.map_or(bodies[child].position, |point| frame.place(point));
        let axis = match &self.axis {
            Some(axis) => {
                math::unit(axis.get(at)?).filter(|unit| *unit != [0.0; 3]).ok_or_else(|| {
                    let error = axis.span.error("a joint's axis cannot be zero");
                    error.hint("it is a direction, such as [0, 1, 0]")
                })?
            }
            None => [0.0, 0.0, 1.0],
        };
        let name = copy_name(&self.name, self.repeat.as_ref(), at);
        let mut joint =
            Joint::new(name, self.kind, parent, child, point, turned(frame.orientation, axis));
        joint.collide = self.collide.is_some() && is_enabled(self.collide.as_ref(), at)?;
        self.forces.set(&mut joint, at, world)?;
        Ok(Some(joint))
    }
}

fn check_keys(table: &Table, kind: JointKind) -> Result<()> {
    let (lacking, hint) = match kind {
        JointKind::Weld => (KEYS[1..].concat(), "it leaves no motion free; remove the key"),
        JointKind::Ball => (KEYS[2].to_vec(), "it has no one axis; remove the key, or use hinges"),
        _ => return table.need("axis", "[0, 1, 0]").map(drop),
    };
    match table.entries.iter().find(|(key, _)| lacking.contains(&&*key.text)) {
        Some((key, _)) => {
            key.span.refuse(format!("a {} joint has no `{}`", kind.name(), key.text), hint)
        }
        None => Ok(()),
    }
}

fn read_follows(
    table: &Table,
    binder: &mut Binder<'_>,
    repeats: bool,
) -> Result<(Pick, Option<Number>)> {
    table.allow(&["joint", "ratio"])?;
    let names = binder.names;
    let leader = Pick::read(table.need("joint", "\"other\"")?, &names.joints, binder, repeats)?;
    let kind = names.joint_kinds[leader.table];
    if !kind.has_axis() {
        let message = format!("a {} joint cannot be followed", kind.name());
        return leader.span.refuse(message, "name a hinge or a slide");
    }
    Ok((leader, binder.number(table, "ratio", Sees::index_if(repeats))?))
}

/// Adds the joints that are enabled. One whose leader is not enabled follows nothing. There are so
/// many `tables` of joints, with those of the models, which the world has already.
pub(super) fn add_all(
    templates: &[JointTemplate],
    tables: usize,
    placed: &mut Placed,
    at: At<'_>,
    world: &mut World,
) -> Result<()> {
    // Each table's number of copies, and each new joint's template and copy.
    let (mut copies, mut sources, first) = (vec![1; tables], Vec::new(), world.scene.joints.len());
    for (table, template) in templates.iter().enumerate() {
        copies[table] = JOINTS.copies(template.repeat.as_ref(), at)?;
        for copy in 0..copies[table] {
            let Some(joint) = template.joint(placed, at.copy(copy), world)? else { continue };
            if world.scene.joints.len() == JOINTS.limit {
                return Err(JOINTS.too_many(&template.span));
            }
            placed.joints.insert((table, copy), world.scene.joints.len());
            world.scene.joints.push(joint);
            sources.push((table, copy));
        }
    }
    let joints = &mut world.scene.joints;
    for (joint, &(table, copy)) in joints[first..].iter_mut().zip(&sources) {
        let Some((leader, ratio)) = &templates[table].follows else { continue };
        let ratio = ratio.as_ref().map_or(Ok(1.0), |ratio| ratio.get(at.copy(copy)))?;
        let leader = placed.joints.get(&leader.get(&copies, at.copy(copy))?);
        joint.follows = leader.map(|&leader| Coupling::new(leader, ratio));
    }
    let leaders = joints.iter().map(|joint| Vec::from_iter(joint.follows.map(|own| own.joint)));
    dependencies_first(&Vec::from_iter(leaders), first..joints.len()).map(drop).map_err(|cycle| {
        let template = &templates[sources[cycle[0] - first].0];
        let span = template.follows.as_ref().map_or(&template.span, |follows| &follows.0.span);
        match cycle[..] {
            [_] => span.error("a joint cannot follow itself").hint("name another joint"),
            _ => cycle_error(cycle.iter().map(|&joint| &*joints[joint].name), span)
                .hint("each follows the next; remove one `follows`"),
        }
    })
}
