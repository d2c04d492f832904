//! Resolves a scene's combine rule and pairs into one table of surfaces.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::scene::{Object, Scene, Surface};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Contact {
    /// The smaller first.
    pub materials: [usize; 2],
    #[serde(flatten)]
    pub surface: Surface,
    /// Two colliders that have these materials: each a body, and one of its parts or 0.
    #[serde(skip)]
    pub example: [(usize, usize); 2],
}

/// The material of each collider of each body. Those with equal surfaces share one, unless a pair
/// names one of their bodies. Fixed and free ones do not, which leaves an engine with one combine
/// rule more coefficients to choose.
pub(super) fn materials(scene: &Scene) -> Vec<Vec<usize>> {
    let mut kinds = Vec::new();
    let mut materials = Vec::new();
    for (index, body) in scene.bodies.iter().enumerate() {
        let mut pairs = scene.pairs.iter().filter(|pair| pair.collide);
        let named = pairs.any(|pair| pair.objects.contains(&Object::Body(index)));
        let mut material = |surface: Surface| {
            let kind = (surface, body.fixed, named.then_some(index));
            kinds.iter().position(|known| *known == kind).unwrap_or_else(|| {
                kinds.push(kind);
                kinds.len() - 1
            })
        };
        materials.push(body.colliders().iter().map(|part| material(part.surface)).collect());
    }
    materials
}

/// One for every two materials that can meet, in ascending order.
pub(super) fn surfaces(
    scene: &Scene,
    materials: &[Vec<usize>],
    excluded: &BTreeSet<[usize; 2]>,
) -> Vec<Contact> {
    let first_parts = |own: &Vec<usize>| own.iter().copied().zip(0..own.len()).rev().collect();
    let distinct: Vec<BTreeMap<usize, usize>> = materials.iter().map(first_parts).collect();
    let can_touch = |a: usize, b: usize| {
        !(scene.bodies[a].fixed && scene.bodies[b].fixed || excluded.contains(&[a, b]))
    };
    let surface = |(body, part): (usize, usize)| {
        let body = &scene.bodies[body];
        body.parts.get(part).map_or(&body.surface, |part| &part.surface)
    };
    let mut examples = BTreeMap::new();
    for b in 0..materials.len() {
        for a in (0..b).filter(|&a| can_touch(a, b)) {
            for (&first, &of_a) in &distinct[a] {
                for (&second, &of_b) in &distinct[b] {
                    let pair = [first.min(second), first.max(second)];
                    if scene.parts_touch(surface((a, of_a)), surface((b, of_b))) {
                        examples.entry(pair).or_insert([(a, of_a), (b, of_b)]);
                    }
                }
            }
        }
    }
    let contact = |(materials, example): (_, [(usize, usize); 2])| {
        let [a, b] = example.map(|own| (own.0, surface(own)));
        Contact { materials, surface: scene.surface_between_parts(a, b), example }
    };
    examples.into_iter().map(contact).collect()
}
