//! From bodies to contacts: the broad phase, the narrow phase, and the preparation of constraints.
//! The kernels are the same in both layouts; only the way to their inputs differs.

use super::collision::{self, CachedContact, Collider, Hint};
use super::constraint::{self, Inputs};
use super::scratch::Scratch;
use super::simd::{Entry, LaneMap, Layout, Pair};
use super::worlds::Worlds;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::{Model, Trouble};

/// Steps between two choices of the layout.
pub const REVIEW_STEPS: u32 = 8;

/// Replaces the scratch's contacts with those of this step.
pub fn find_contacts<L: Lanes>(worlds: &mut Worlds<L>, scratch: &mut Scratch<L>, model: &Model) {
    let zero = worlds.zero;
    kernel!(zero, {
        let Worlds { layout, cache, bodies, shapes, .. } = worlds;
        if worlds.steps_taken % REVIEW_STEPS == 1 {
            let blank = || CachedContact::blank(zero);
            layout.review(cache, blank, &mut scratch.schedule, model, L::WIDTH);
        }
        scratch.contacts.clear();
        let step = worlds.parameters.step;
        scratch.broad_phase.find_near(bodies, shapes, model, step, worlds.occupied);
        // Taken out, so that it can be rewritten while the worlds are borrowed.
        let mut layout = std::mem::replace(layout, Layout::WorldMajor(Vec::new()));
        match &mut layout {
            Layout::WorldMajor(pairs) => world_major(worlds, scratch, model, pairs),
            Layout::ContactMajor(entries) => contact_major(worlds, scratch, model, entries),
        }
        worlds.layout = layout;
    });
}

/// `touching` goes from the last step's contacts to this step's.
#[inline(always)]
fn world_major<L: Lanes>(
    worlds: &mut Worlds<L>,
    scratch: &mut Scratch<L>,
    model: &Model,
    touching: &mut Vec<Pair>,
) {
    debug_assert_eq!(touching.len(), worlds.cache.len(), "the cache has an item for each contact");
    let (zero, near) = (worlds.zero, &mut scratch.broad_phase.near);
    let (mut count, mut last) = (zero, 0);
    for pair in near.iter_mut() {
        let Worlds { bodies, shapes, parameters, .. } = worlds;
        last += touching[last..].iter().take_while(|old| old.key < pair.key).count();
        let blank;
        let cached = if touching.get(last).is_some_and(|old| old.key == pair.key) {
            &worlds.cache[last]
        } else {
            blank = CachedContact::blank(zero);
            &blank
        };
        let colliders = model.ordered(pair.key.1, pair.key.0);
        let map = &LaneMap::world_major(colliders, model);
        let lanes = worlds.occupied.with_bits(pair.worlds);
        let poses = bodies.read(map, lanes, |body| &mut body.pose);
        let ends = Collider::pair([&shapes[colliders[0]], &shapes[colliders[1]]], poses);
        let (mut manifold, collision) =
            collision::collide(ends, lanes, &cached.hint, worlds.forces.gravity, parameters.step);

        count += zero.splat(1.0).keep(manifold.touching);
        let overflow = count.gt(model.capacity as f64);
        let lanes = manifold.touching & !overflow;
        (manifold.touching, pair.worlds) = (lanes, lanes.bits());
        if lanes.any() {
            let inputs = Inputs {
                map,
                manifold: &manifold,
                collision: &collision,
                bodies: bodies.read(map, lanes, |body| &mut body.dynamics),
                cached,
                material: &worlds.materials[model.surface_index(colliders)],
                parameters,
            };
            constraint::prepare(&mut scratch.contacts, &inputs, &model.friction);
        }
        worlds.report(Trouble::Overflow, overflow);
    }
    near.retain(|pair| pair.worlds != 0);
    std::mem::swap(touching, near);
}

/// `touching` goes from the last step's contacts to this step's.
#[inline(never)]
fn contact_major<L: Lanes>(
    worlds: &mut Worlds<L>,
    scratch: &mut Scratch<L>,
    model: &Model,
    touching: &mut Vec<Entry>,
) {
    let (zero, all) = (worlds.zero, worlds.occupied);
    kernel!(zero, {
        let Scratch { broad_phase, schedule, collisions, contacts, .. } = scratch;
        collisions.clear();
        for register in schedule.for_narrow_phase(&broad_phase.near, touching, model, L::WIDTH) {
            let (map, lanes) = (&register.lane_map(), register.lanes(all));
            let shapes = register.of_colliders(&worlds.shapes);
            let poses = worlds.bodies.read(map, lanes, |body| &mut body.pose);
            let hint = &register.of_cache(&worlds.cache, |all| &all.hint, Hint::blank(zero));
            let gravity = map.of_worlds(worlds.forces.gravity);
            let step = map.number_of_worlds(worlds.parameters.step);
            let ends = Collider::pair(shapes.each_ref(), poses);
            collisions.push(collision::collide(ends, lanes, hint, gravity, step));
        }

        let lanes = |register: usize| collisions[register].0.touching;
        let overflow = schedule.list_touching(touching, lanes, model);
        worlds.report(Trouble::Overflow, all.with_bits(overflow));

        for register in schedule.for_solver(touching, model, L::WIDTH) {
            let (map, lanes) = (&register.lane_map(), register.lanes(all));
            let (mut manifold, collision) = register.of_collisions(collisions);
            manifold.touching = lanes;
            let inputs = Inputs {
                map,
                manifold: &manifold,
                collision: &collision,
                bodies: worlds.bodies.read(map, lanes, |body| &mut body.dynamics),
                cached: &register.of_cache(&worlds.cache, |all| all, CachedContact::blank(zero)),
                material: &register.of_surfaces(&worlds.materials, model),
                parameters: &map.of_worlds(worlds.parameters),
            };
            constraint::prepare(contacts, &inputs, &model.friction);
        }
    });
}
