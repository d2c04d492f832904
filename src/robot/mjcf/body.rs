//! `<worldbody>`: the tree of bodies, through any frames.

use super::style::{FLAGS, Styled};
use super::{Reader, define};
use crate::input::Result;
use crate::input::xml::{Attribute, Node};
use crate::robot::tree::{Link, Source};
use crate::scene::pose::Pose;

/// An element of a body, with what the frames around it give it.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub element: Node<'a>,
    /// In the body's axes.
    pub frame: Pose,
    pub class: Option<&'a Attribute>,
}

impl<'a> Reader<'a> {
    pub(super) fn read_bodies(&mut self) -> Result<()> {
        let items = self.items(self.section("worldbody"), None)?;
        let mut pending = self.fill(None, &items)?;
        while let Some((parent, Item { element, frame, class })) = pending.pop() {
            let own = self.styled(element, None)?;
            let pose = frame.carry(&own.pose(&self.settings)?);
            let gravcomp = own.number("gravcomp", 0.0)?;
            let link = self
                .robot
                .add_link(Link { gravcomp, ..Link::new(Source::of(&element), parent, pose) })?;
            define(&mut self.bodies, element, Some(link))?;
            self.mocaps.extend(own.choice("mocap", false, FLAGS)?.then_some(link));
            let items =
                self.items(element.children().collect(), own.get("childclass").or(class))?;
            pending.extend(self.fill(Some(link), &items)?);
        }
        Ok(())
    }

    /// These elements, with each `<frame>` replaced by what it holds.
    fn items(
        &mut self,
        elements: Vec<Node<'a>>,
        class: Option<&'a Attribute>,
    ) -> Result<Vec<Item<'a>>> {
        let item = |element| Item { element, frame: Pose::WORLD, class };
        let (mut pending, mut items) =
            (Vec::from_iter(elements.into_iter().rev().map(item)), Vec::new());
        while let Some(item) = pending.pop() {
            if &*item.element.tag != "frame" {
                items.push(item);
                continue;
            }
            let own = Styled::plain("frame", [item.element]);
            let frame = item.frame.carry(&own.pose(&self.settings)?);
            let class = own.get("childclass").or(own.get("class")).or(item.class);
            pending.extend(item.element.children().rev().map(|element| Item {
                element,
                frame,
                class,
            }));
        }
        Ok(items)
    }

    /// Reads all of a body but the bodies in it, which it gives from the last to the first.
    fn fill(
        &mut self,
        link: Option<usize>,
        items: &[Item<'a>],
    ) -> Result<Vec<(Option<usize>, Item<'a>)>> {
        let (mut solids, mut inertial, mut bodies) = (Vec::new(), None, Vec::new());
        let has_inertial = items.iter().any(|item| &*item.element.tag == "inertial");
        let from_geoms =
            link.is_some() && self.settings.inertia_from_geoms.unwrap_or(!has_inertial);
        for &item in items {
            match (&*item.element.tag, link) {
                ("body", _) => bodies.push((link, item)),
                ("geom", _) => solids.extend(self.read_geom(link, item, from_geoms)?),
                ("joint" | "freejoint", Some(link)) => self.read_joint(link, item)?,
                ("inertial", Some(_)) => inertial = Some(self.read_inertial(item)?),
                ("site", _) => {
                    let own = self.classes.style(item.element, item.class)?;
                    let pose = item.frame.carry(&self.placed(&own)?.0);
                    define(&mut self.sites, item.element, (link, pose))?;
                }
                ("camera" | "light", _) => {}
                _ => {
                    self.unknown(item.element);
                    self.is_partial = true;
                }
            }
        }
        link.into_iter().try_for_each(|link| self.weigh(link, inertial, &solids))?;
        bodies.reverse();
        Ok(bodies)
    }

    /// The link that holds the world's own geoms.
    pub(super) fn world_link(&mut self, element: Node<'a>) -> Result<usize> {
        let known =
            self.robot.links.iter().position(|own| own.label == "world" && own.parent.is_none());
        let source = || Source { name: "world".into(), ..Source::of(&element) };
        known.map_or_else(|| self.robot.add_link(Link::new(source(), None, Pose::WORLD)), Ok)
    }
}
