//! Which things touch, and with what surface.

use std::collections::BTreeSet;

use super::{Joint, Object, Pair, Scene, Surface};

impl Scene {
    /// The surface of a contact between two objects: their pair's, or else by the combine rule.
    pub fn surface_between(&self, a: Object, b: Object) -> Surface {
        self.surface_of_sides([a, b], [self.surface_of(a), self.surface_of(b)])
    }

    /// The same for a part of each of two rigid bodies, given as a body's index and the part's surface.
    pub fn surface_between_parts(&self, a: (usize, &Surface), b: (usize, &Surface)) -> Surface {
        self.surface_of_sides([a.0, b.0].map(Object::Body), [a.1, b.1])
    }

    /// The same for a soft body, by its index, and one such part.
    pub(crate) fn surface_against_part(&self, soft: usize, part: (usize, &Surface)) -> Surface {
        let objects = [Object::Soft(soft), Object::Body(part.0)];
        self.surface_of_sides(objects, [&self.softs[soft].surface, part.1])
    }

    fn surface_of_sides(&self, [a, b]: [Object; 2], [one, other]: [&Surface; 2]) -> Surface {
        let is_theirs = |pair: &&Pair| pair.objects == [a, b] || pair.objects == [b, a];
        let of_bodies = self.pairs.iter().rfind(is_theirs).map(|pair| pair.surface);
        let of_geoms = || self.geom_pair(one, other).flatten();
        of_bodies.or_else(of_geoms).unwrap_or_else(|| self.combine.surfaces(one, other))
    }

    /// The surface that an explicit pair gives two geoms, or `None` if it keeps them apart.
    pub(crate) fn geom_pair(&self, one: &Surface, other: &Surface) -> Option<Option<Surface>> {
        let [a, b] = [one.geom?.number?, other.geom?.number?];
        let place = self.geom_pairs.binary_search_by_key(&[a.min(b), a.max(b)], |pair| pair.geoms);
        Some(self.geom_pairs[place.ok()?].surface)
    }

    /// Whether two parts with these surfaces touch, if their bodies do. Only the parts of a `[model]`
    /// may not.
    pub fn parts_touch(&self, one: &Surface, other: &Surface) -> bool {
        self.geom_pair(one, other).map_or_else(|| one.meets(other), |surface| surface.is_some())
    }

    /// The same for every part of one body with every part of another.
    pub(crate) fn which_parts_touch(&self, [a, b]: [usize; 2]) -> impl Iterator<Item = bool> {
        let of_b =
            move |one| self.bodies[b].surfaces().map(move |other| self.parts_touch(one, other));
        self.bodies[a].surfaces().flat_map(of_b)
    }

    /// The pairs of rigid bodies that pass through each other, by a pair, a joint or a model's file.
    /// The lower index is first.
    pub fn excluded_pairs(&self) -> BTreeSet<[usize; 2]> {
        let mut excluded = BTreeSet::new();
        for pair in &self.pairs {
            if let [Object::Body(a), Object::Body(b)] = pair.objects {
                let bodies = [a.min(b), a.max(b)];
                if pair.collide {
                    excluded.remove(&bodies)
                } else {
                    excluded.insert(bodies)
                };
            }
        }
        let jointed = self.joints.iter().filter(|joint| !joint.collide);
        excluded.extend(jointed.filter_map(|Joint { parent, child, .. }| {
            parent.map(|parent| [parent.min(*child), parent.max(*child)])
        }));
        // A model's bodies come after all others.
        for b in self.models.iter().flat_map(|model| &model.bodies).map(|own| own.body) {
            let apart = |pair: &[usize; 2]| !self.which_parts_touch(*pair).any(|touches| touches);
            excluded.extend((0..b).map(|a| [a, b]).filter(apart));
        }
        excluded
    }

    pub(crate) fn surface_of(&self, object: Object) -> &Surface {
        match object {
            Object::Body(index) => &self.bodies[index].surface,
            Object::Soft(index) => &self.softs[index].surface,
        }
    }
}
