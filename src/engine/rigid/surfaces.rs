//! The materials of a batch's colliders, and the surface between any two of them in one world.

use foldhash::{HashMap, HashSet};

use super::Model;
use super::model::ColliderModel;
use crate::scene::{Object, Scene, Surface};

/// Sets each collider's material, and gives the first collider of each. Two share one if they have the same
/// surface in every scene, and no pair sets their bodies apart.
pub(super) fn number_materials(
    colliders: &mut [ColliderModel],
    scenes: &[Scene],
) -> Vec<ColliderModel> {
    let pairs = scenes.iter().flat_map(|scene| &scene.pairs);
    let paired: HashSet<_> = pairs.flat_map(|pair| pair.objects).collect();
    let (mut numbers, mut materials) = (HashMap::default(), Vec::new());
    for collider in colliders {
        let bits = |scene| {
            let own: &Surface = collider.surface(scene);
            let sliding = [own.friction, own.kinetic_friction, own.restitution];
            (sliding.map(f64::to_bits), [own.rolling_friction, own.spin_friction].map(f64::to_bits))
        };
        let body = paired.get(&Object::Body(collider.body));
        let key =
            (body, collider.surface(&scenes[0]).geom, Vec::from_iter(scenes.iter().map(bits)));
        collider.material = *numbers.entry(key).or_insert(materials.len());
        if collider.material == materials.len() {
            materials.push(*collider);
        }
    }
    materials
}

/// What one scene says of its surfaces, in memory that grows with its materials and not with their square.
pub struct Surfaces {
    /// Each material's first body, and its own surface.
    materials: Vec<(usize, Surface)>,
    /// By their bodies, the lower first.
    pairs: HashMap<[usize; 2], Surface>,
    rules: Scene,
}

impl Surfaces {
    pub fn new(model: &Model, scene: &Scene) -> Self {
        let pairs = scene.pairs.iter().filter_map(|pair| match pair.objects {
            [Object::Body(a), Object::Body(b)] => Some(([a.min(b), a.max(b)], pair.surface)),
            _ => None,
        });
        let (combine, geom_pairs) = (scene.combine, scene.geom_pairs.clone());
        Self {
            materials: model.materials.iter().map(|own| (own.body, *own.surface(scene))).collect(),
            pairs: pairs.collect(),
            rules: Scene { combine, geom_pairs, ..Scene::default() },
        }
    }

    /// For two materials, in either order.
    pub fn between(&self, [one, other]: [usize; 2]) -> Surface {
        let [(a, of_a), (b, of_b)] = [one.max(other), one.min(other)].map(|at| &self.materials[at]);
        let paired = self.pairs.get(&[*a.min(b), *a.max(b)]).copied();
        paired.unwrap_or_else(|| self.rules.surface_between_parts((*a, of_a), (*b, of_b)))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.materials[..])
            + self.pairs.capacity() * size_of::<([usize; 2], Surface)>()
    }
}
