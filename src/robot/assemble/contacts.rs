//! Which of a robot's geoms pass through each other whatever their masks say, and its explicit pairs.

use std::collections::{BTreeMap, BTreeSet};

use super::Assembler;
use crate::scene::geom::GeomPair;
use crate::scene::model::Format;
use crate::scene::{JointKind, Object, Pair, Surface};

impl Assembler<'_> {
    pub(super) fn add_contact_rules(&mut self) {
        let sorted = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
        let mut explicit = BTreeMap::<[usize; 2], Vec<_>>::new();
        for pair in self.robot.pairs.iter().filter(|pair| pair.geoms[0].0 != pair.geoms[1].0) {
            explicit.entry(sorted(pair.geoms.map(|geom| geom.0))).or_default().push(pair);
        }
        let (mut filtered, mut pairs) = (self.relatives(), BTreeMap::new());
        filtered
            .extend(self.robot.excludes.iter().filter(|own| own[0] != own[1]).copied().map(sorted));
        for links in filtered {
            let [a, b] = links.map(|link| self.first + link);
            if explicit.contains_key(&links) {
                // Only the geoms of an explicit pair touch, and those pairs come later.
                let [of_a, of_b] = [a, b].map(|body| self.scene.bodies[body].surfaces().count());
                for (i, j) in (0..of_a).flat_map(|i| (0..of_b).map(move |j| (i, j))) {
                    pairs.insert(self.numbers([(a, i), (b, j)]), None);
                }
            } else if !(self.scene.bodies[a].fixed && self.scene.bodies[b].fixed)
                && self.scene.which_parts_touch([a, b]).any(|own| own)
            {
                let pair = Pair::new(Object::Body(a), Object::Body(b), Surface::default());
                self.scene.pairs.push(Pair { collide: false, ..pair });
            }
        }
        for pair in explicit.into_values().flatten() {
            let part = |(link, geom)| {
                (self.first + link, (0..geom).filter(|&own| self.collides((link, own))).count())
            };
            pairs.insert(self.numbers(pair.geoms.map(part)), Some(pair.surface));
        }
        self.scene
            .geom_pairs
            .extend(pairs.into_iter().map(|(geoms, surface)| GeomPair { geoms, surface }));
    }

    /// The pairs of links that move as one, and those of which one's group hangs from the other's.
    /// The lower index is first.
    fn relatives(&self) -> BTreeSet<[usize; 2]> {
        let robot = self.robot;
        let mut moves = Vec::from_iter(robot.links.iter().map(|link| link.free.is_some()));
        robot.joints.iter().for_each(|joint| moves[joint.link] |= joint.kind != JointKind::Weld);
        // Each link's group is named by its first link. That of the world is `None`.
        let mut groups: Vec<Option<usize>> = Vec::new();
        for (index, link) in robot.links.iter().enumerate() {
            groups.push(if moves[index] {
                Some(index)
            } else {
                link.parent.and_then(|parent| groups[parent])
            });
        }
        let above = |group: Option<usize>| groups[robot.links[group?].parent?];
        let is_urdf = self.model.format == Format::Urdf;
        let are_related = |&[a, b]: &[usize; 2]| {
            let hangs = |upper: usize, lower: usize| match groups[upper] {
                Some(_) => {
                    (robot.filters_parents || is_urdf) && above(groups[lower]) == groups[upper]
                }
                None => is_urdf && robot.links[lower].parent == Some(upper),
            };
            groups[a] == groups[b] || hangs(a, b) || hangs(b, a)
        };
        (0..groups.len()).flat_map(|b| (0..b).map(move |a| [a, b])).filter(are_related).collect()
    }

    /// Numbers two geoms, each a body and a place among its colliders. Gives the lower number first.
    fn numbers(&mut self, geoms: [(usize, usize); 2]) -> [u32; 2] {
        let [a, b] = geoms.map(|(body, part)| {
            let before: usize =
                self.scene.bodies[..body].iter().map(|own| own.surfaces().count()).sum();
            let body = &mut self.scene.bodies[body];
            let own = body.parts.get_mut(part).map_or(&mut body.surface, |part| &mut part.surface);
            own.geom.iter_mut().for_each(|rules| rules.number = Some((before + part) as u32));
            (before + part) as u32
        });
        [a.min(b), a.max(b)]
    }
}
