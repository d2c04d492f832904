//! The narrow phase and the preparation of world-major contacts, which read the bodies where they lie.

use super::super::body::Pose;
use super::super::collision::{
    self, CachedContact, Collider, Collision, CollisionPair, Details, Hint, Poses, Shape, Sources,
};
use super::super::constraint::{self, Contact, Inputs};
use super::super::scratch::Scratch;
use super::super::simd::{LaneMap, Pair, set_bits};
use super::super::worlds::Worlds;
use super::{Collisions, horizon};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::{Model, Trouble};

/// `touching` goes from the last step's contacts to this step's.
#[inline(always)]
pub fn detect<L: Lanes>(
    worlds: &mut Worlds<L>,
    scratch: &mut Scratch<L>,
    model: &Model,
    touching: &mut Vec<Pair>,
) {
    debug_assert_eq!(touching.len(), worlds.cache.len(), "the cache has an item for each contact");
    let Scratch { placed, broad_phase, meshes, schedule, collisions, contacts, .. } = scratch;
    contacts.clear();
    schedule.clear();
    collisions.found.clear();
    collisions.origins.clear();
    let sources = Sources { model, first: worlds.first, contacts: meshes };
    let (zero, step, near) = (worlds.zero, horizon(worlds, model), &mut broad_phase.near);
    let (mut count, mut last, mut doubtful) = (zero, 0, zero.mask(false));
    for pair in near.iter_mut() {
        let Worlds { bodies, shapes, cache, forces, .. } = worlds;
        let cached = pair.find(touching, &mut last);
        let hint = cached.map_or(Hint::blank(zero), |at| cache[at].hint);
        let colliders = model.ordered(pair.key.1, pair.key.0);
        let lanes = worlds.occupied.with_bits(pair.worlds);
        let details = details_of(pair, colliders, sources);
        let ends = ends_of(colliders, shapes, Poses { bodies, placed }, &details);
        let found = collisions.found.next(|| Collision::blank(zero));
        collision::collide(found, ends, lanes, &hint, forces.gravity, step);
        let (manifold, collision) = found;

        count += zero.splat(1.0).keep(manifold.touching);
        let overflow = count.gt(model.capacity as f64);
        manifold.touching = manifold.touching & !overflow;
        pair.worlds = manifold.touching.bits();
        if pair.worlds != 0 {
            doubtful = doubtful | collision.doubtful;
            collisions.origins.push((colliders, cached));
        } else {
            collisions.found.pop();
        }
        worlds.report(Trouble::Overflow, overflow);
    }
    near.retain(|pair| pair.worlds != 0);
    if doubtful.any() {
        shelter(worlds, placed, collisions, sources, near);
    }

    for (&(colliders, cached), (manifold, collision)) in
        collisions.origins.iter().zip(collisions.found.iter())
    {
        let blank;
        let cached = match cached {
            Some(at) => &worlds.cache[at],
            None => {
                blank = CachedContact::blank(zero);
                &blank
            }
        };
        let gathered;
        let material = match worlds.materials.in_table(colliders, model) {
            Some(material) => material,
            None => {
                let lanes = set_bits(manifold.touching.bits()).map(|lane| (lane, lane, colliders));
                gathered = worlds.materials.gather(zero, lanes, model);
                &gathered
            }
        };
        let map = &LaneMap::world_major(colliders, model);
        let inputs = Inputs {
            map,
            manifold,
            collision,
            bodies: worlds.bodies.read(map, manifold.touching, |body| &mut body.dynamics),
            cached,
            material,
            parameters: &worlds.parameters,
        };
        constraint::prepare(contacts.next(|| Contact::blank(zero)), &inputs, &model.friction);
    }
    std::mem::swap(touching, near);
}

/// Colliders A and B in every world.
#[inline(always)]
fn ends_of<'a, L: Lanes>(
    [a, b]: [usize; 2],
    shapes: &'a [Shape<L>],
    poses: Poses<'a, L>,
    details: &'a Option<Details<'a>>,
) -> [Collider<'a, L>; 2] {
    let ends = Collider::pair([&shapes[a], &shapes[b]], [poses.get(a), poses.get(b)]);
    Collider::detailed(ends, details)
}

/// Of a world-major pair, if it has a hull or a mesh.
#[inline(always)]
fn details_of<'a>(pair: &Pair, ends: [usize; 2], sources: Sources<'a>) -> Option<Details<'a>> {
    let kinds = ends.map(|own| sources.model.colliders[own].shape);
    if !kinds[0].is_detailed() && !kinds[1].is_detailed() {
        return None;
    }
    let mut lanes = set_bits(pair.worlds).map(|world| (world, world, ends, pair.number));
    sources.details(kinds, &mut lanes)
}

#[inline(never)]
fn shelter<L: Lanes>(
    worlds: &Worlds<L>,
    placed: &[Pose<L>],
    collisions: &mut Collisions<L>,
    sources: Sources<'_>,
    pairs: &[Pair],
) {
    let model = sources.model;
    kernel!(worlds.zero, {
        let (shapes, poses) = (&worlds.shapes, Poses { bodies: &worlds.bodies, placed });
        let (all, step) = (worlds.occupied, horizon(worlds, model));
        let Collisions { found, shelters, .. } = collisions;
        let offers = shelters.reset(pairs.len(), step);
        for ((pair, found), offer) in pairs.iter().zip(found.iter()).zip(offers) {
            let colliders = model.ordered(pair.key.1, pair.key.0);
            let details = details_of(pair, colliders, sources);
            let pair = CollisionPair::new(ends_of(colliders, shapes, poses, &details), all, step);
            offer.set(&pair, found, LaneMap::of_colliders(colliders, model), model);
        }
        shelters.list(model, worlds.count);
        for (index, (pair, found)) in pairs.iter().zip(found.iter_mut()).enumerate() {
            if shelters.asking(index) != 0 {
                let colliders = model.ordered(pair.key.1, pair.key.0);
                let details = details_of(pair, colliders, sources);
                let ends = ends_of(colliders, shapes, poses, &details);
                shelters.apply(index, &CollisionPair::new(ends, all, step), found, model);
            }
        }
    });
}
