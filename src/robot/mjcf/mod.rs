//! Reads MJCF as MuJoCo's compiler does.

mod actuator;
mod body;
mod constraint;
mod geom;
mod include;
mod inertia;
mod joint;
mod keyframe;
mod mesh;
mod schema;
mod settings;
mod style;

use std::collections::{HashMap, HashSet};

pub(super) use include::prepare;
pub(super) use schema::{attributes, named};
use settings::Settings;
use style::{Classes, Styled};

use super::Robot;
use super::assets::Assets;
use crate::input::Result;
use crate::input::toml::Word;
use crate::input::xml::{Attribute, Document, Node};
use crate::scene::pose::Pose;

struct Reader<'a> {
    root: Node<'a>,
    assets: &'a Assets,
    settings: Settings,
    classes: Classes<'a>,
    meshes: HashMap<&'a str, Node<'a>>,
    /// The geoms that a `<pair>` names.
    paired: HashSet<&'a str>,
    robot: Robot,
    /// By name. A body of `None` is the world.
    bodies: HashMap<&'a str, Option<usize>>,
    sites: HashMap<&'a str, (Option<usize>, Pose)>,
    /// `None` for one that has no translation.
    joints: HashMap<&'a str, Option<usize>>,
    geoms: HashMap<&'a str, Option<(usize, usize)>>,
    tendons: HashMap<&'a str, Option<usize>>,
    /// By name, the margin of each geom that has grown by it.
    margins: HashMap<&'a str, f64>,
    mocaps: Vec<usize>,
    /// Some element makes bodies, joints or names that we do not know.
    is_partial: bool,
}

pub(super) fn read(document: &Document, assets: &Assets, keyframe: Option<&Word>) -> Result<Robot> {
    let (root, mut robot) = (document.root(), Robot::default());
    let settings = Settings::read(root, &mut robot)?;
    let meshes = root.all("asset").flat_map(|assets| assets.all("mesh"));
    let pairs = schema::of_kind(root, "pair").into_iter().filter(|_| settings.has("contact"));
    let (sites, joints, geoms, tendons, margins, mocaps) = Default::default();
    let mut reader = Reader {
        root,
        assets,
        classes: Classes::read(root)?,
        meshes: meshes.filter_map(|mesh| Some((mesh.element().text("name")?, mesh))).collect(),
        paired: pairs
            .flat_map(|pair| ["geom1", "geom2"].map(|key| pair.element().text(key)))
            .flatten()
            .collect(),
        settings,
        robot,
        bodies: HashMap::from([("world", None)]),
        sites,
        joints,
        geoms,
        tendons,
        margins,
        mocaps,
        is_partial: false,
    };
    reader.check_sections();
    reader.read_bodies()?;
    reader.scale_masses();
    reader.read_contacts()?;
    reader.read_tendons()?;
    reader.read_equalities()?;
    reader.read_actuators()?;
    keyframe.into_iter().try_for_each(|name| reader.start_at(name))?;
    Ok(Robot { text: document.write(|_| false).into(), ..reader.robot })
}

impl<'a> Reader<'a> {
    /// The children of all sections with this tag.
    fn section(&self, tag: &'a str) -> Vec<Node<'a>> {
        self.root.all(tag).flat_map(Node::children).collect()
    }

    fn check_sections(&mut self) {
        let flexes = self.section("deformable").into_iter().filter(|own| &*own.tag != "skin");
        for element in
            self.root.children().filter(|own| !schema::is_section(&own.tag)).chain(flexes)
        {
            self.unknown(element);
        }
    }

    /// An element that has no translation at all.
    fn unknown(&mut self, element: Node<'a>) {
        self.robot.findings.lacks(&element.place(), "no counterpart in a scene");
    }

    /// An element with its class's defaults, of which any that is not translated is noted.
    fn styled(&mut self, element: Node<'a>, class: Option<&'a Attribute>) -> Result<Styled<'a>> {
        let styled = self.classes.style(element, class)?;
        schema::audit(&styled, &mut self.robot.findings);
        Ok(styled)
    }

    /// What a name stands for. It is `None` if an element that we do not know may have defined it.
    fn find<T: Copy>(
        &self,
        kind: &str,
        known: &HashMap<&str, T>,
        name: &Attribute,
    ) -> Result<Option<T>> {
        match known.get(&*name.value) {
            None if !self.is_partial => {
                let mut names = Vec::from_iter(known.keys());
                names.sort_unstable();
                Err(name.span.unknown(kind, &name.value, names))
            }
            found => Ok(found.copied()),
        }
    }
}

/// Gives an element's name a meaning, unless it has one.
fn define<'a, T>(known: &mut HashMap<&'a str, T>, element: Node<'a>, value: T) -> Result<()> {
    match element.element().get("name") {
        Some(name) if known.insert(&name.value, value).is_some() => name
            .span
            .refuse(format!("another <{}> has this name", element.tag), "rename one of them"),
        _ => Ok(()),
    }
}
