//! From bodies to contacts: the broad phase, the narrow phase, and the preparation of constraints.
//! The kernels are the same in both layouts; only the way to their inputs differs.

use super::body::{Body, Pose};
use super::collision::{
    self, CachedContact, Collider, Collision, CollisionPair, Details, Hint, Manifold, Poses,
    Search, Shape, Shelter, Sources,
};
use super::constraint::{self, Inputs};
use super::reused::{Reused, held};
use super::scratch::Scratch;
use super::simd::{Entry, LaneMap, Layout, Neighbours, Pair, PerBody, Register, Seeking, set_bits};
use super::worlds::Worlds;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::{Model, Trouble};

/// Steps between two choices of the layout.
pub const REVIEW_STEPS: u32 = 8;

/// What the narrow phase finds. Each list has an item for each of its registers.
pub struct Collisions<L: Lanes> {
    found: Reused<(Manifold<L>, Collision<L>)>,
    /// Of a world-major one: its colliders A and B, and its place in the last step's cache.
    origins: Vec<([usize; 2], Option<usize>)>,
    /// These are filled only where some contact is in doubt.
    shelters: Vec<[Shelter<L>; 2]>,
    lanes: Vec<Seeking>,
    neighbours: Neighbours,
    /// The last step's contacts, if they were contact-major.
    last: Vec<Entry>,
}

/// Replaces the scratch's contacts with those of this step.
pub fn find_contacts<L: Lanes>(worlds: &mut Worlds<L>, scratch: &mut Scratch<L>, model: &Model) {
    let zero = worlds.zero;
    if worlds.steps_taken % REVIEW_STEPS == 1 {
        let (blank, schedule) = (|| CachedContact::blank(zero), &mut scratch.schedule);
        worlds.layout.review(&mut worlds.cache, blank, schedule, model, L::WIDTH);
    }
    worlds.marks.begin_step();
    detect(worlds, scratch, model);
}

/// If the solve has sent a body beyond its reach, undoes it, finds the contacts anew and says so.
/// Islands with no such body get the contacts that they had, and so the same bits.
pub fn look_further<L: Lanes>(
    worlds: &mut Worlds<L>,
    scratch: &mut Scratch<L>,
    model: &Model,
) -> bool {
    // Of two colliders, the one that is struck has nothing else to run into, unless the other is a mesh.
    if model.colliders.len() <= 2 && model.joints.is_empty() && model.geometries.meshes == 0 {
        return false;
    }
    kernel!(worlds.zero, {
        let (step, mut outran) = (worlds.parameters.step, worlds.zero.mask(false));
        for (collider, shape) in model.colliders.iter().zip(&worlds.shapes) {
            let body = &mut worlds.bodies[collider.body];
            if body.free {
                outran = outran
                    | collision::widen_reach(
                        body,
                        shape,
                        [collider.part.is_some(), model.bodies[collider.body].jointed],
                        step,
                    );
            }
        }
        if !outran.any() {
            return false;
        }
        for body in worlds.bodies.iter_mut() {
            body.deltas.solver.change = body.deltas.external;
        }
        match &mut worlds.layout {
            Layout::WorldMajor(pairs) => std::mem::swap(pairs, &mut scratch.broad_phase.near),
            Layout::ContactMajor(entries) => std::mem::swap(entries, &mut scratch.collisions.last),
        }
        detect(worlds, scratch, model);
        true
    })
}

/// Takes the layout from the last step's contacts to this step's. The old list stays in the scratch.
#[inline(never)]
fn detect<L: Lanes>(worlds: &mut Worlds<L>, scratch: &mut Scratch<L>, model: &Model) {
    kernel!(worlds.zero, {
        scratch.contacts.clear();
        scratch.collisions.clear();
        let step = horizon(worlds, model);
        let Worlds { layout, bodies, shapes, mounts, marks, first, .. } = worlds;
        scratch.placed.clear();
        if model.has_parts {
            collision::place(&mut scratch.placed, bodies, (mounts, shapes), model);
        }
        let poses = Poses { bodies, placed: &scratch.placed };
        scratch.broad_phase.find_near(poses, shapes, model, step, worlds.occupied);
        if model.geometries.meshes > 0 {
            let near = &mut scratch.broad_phase.near;
            scratch.meshes.find(near, marks, (shapes, poses), (model, *first), step);
        }
        // Taken out, so that it can be rewritten while the worlds are borrowed.
        let mut layout = std::mem::replace(layout, Layout::WorldMajor(Vec::new()));
        match &mut layout {
            Layout::WorldMajor(pairs) => world_major(worlds, scratch, model, pairs),
            Layout::ContactMajor(entries) => contact_major(worlds, scratch, model, entries),
        }
        worlds.layout = layout;
    });
}

/// The time for which the poses will move. The first step also gives them their lead.
#[inline(always)]
fn horizon<L: Lanes>(worlds: &Worlds<L>, model: &Model) -> L {
    worlds.parameters.step * if worlds.steps_taken == 0 { 1.0 + model.lead } else { 1.0 }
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
    let Scratch { placed, broad_phase, meshes, collisions, contacts, .. } = scratch;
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
        shelter_world_major(worlds, placed, collisions, sources, near);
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
        let map = &LaneMap::world_major(colliders, model);
        let inputs = Inputs {
            map,
            manifold,
            collision,
            bodies: worlds.bodies.read(map, manifold.touching, |body| &mut body.dynamics),
            cached,
            material: &worlds.materials[model.surface_index(colliders)],
            parameters: &worlds.parameters,
        };
        constraint::prepare(contacts, &inputs, &model.friction);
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
fn shelter_world_major<L: Lanes>(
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
        for pair in pairs {
            let colliders = model.ordered(pair.key.1, pair.key.0);
            let details = details_of(pair, colliders, sources);
            let pair = CollisionPair::new(ends_of(colliders, shapes, poses, &details), all, step);
            collisions.add_shelters(&pair, LaneMap::of_colliders(colliders, model), model);
        }
        collisions.neighbours.list(model.colliders.len(), &collisions.lanes);
        for (index, pair) in pairs.iter().enumerate() {
            if collisions.lanes[index].asking != [0; 2] {
                let colliders = model.ordered(pair.key.1, pair.key.0);
                let details = details_of(pair, colliders, sources);
                let ends = ends_of(colliders, shapes, poses, &details);
                collisions.shelter(index, &CollisionPair::new(ends, all, step), model);
            }
        }
    });
}

/// The poses of A and B in these lanes of a register. Those of parts are gathered into `room`.
#[inline(always)]
fn poses_of<'a, L: Lanes>(
    (register, map): (&Register<'_>, &LaneMap),
    lanes: L::Mask,
    (bodies, placed): (&'a mut PerBody<Body<L>>, &[Pose<L>]),
    room: &'a mut Option<[Pose<L>; 2]>,
) -> [&'a Pose<L>; 2] {
    if placed.is_empty() {
        bodies.read(map, lanes, |body| &mut body.pose)
    } else {
        room.insert(register.of_colliders(placed, lanes)).each_ref()
    }
}

/// `touching` goes from the last step's contacts to this step's.
#[inline(never)]
fn contact_major<L: Lanes>(
    worlds: &mut Worlds<L>,
    scratch: &mut Scratch<L>,
    model: &Model,
    touching: &mut Vec<Entry>,
) {
    let (zero, all, step) = (worlds.zero, worlds.occupied, horizon(worlds, model));
    kernel!(zero, {
        let Scratch { placed, broad_phase, meshes, schedule, collisions, contacts, .. } = scratch;
        let sources = Sources { model, first: worlds.first, contacts: meshes };
        let mut room = None;
        schedule.place_for_narrow_phase(&broad_phase.near, touching, model, L::WIDTH);
        for register in schedule.for_narrow_phase() {
            let (map, lanes) = (register.lane_map(), register.lanes(all));
            let shapes = register.of_colliders(&worlds.shapes, lanes);
            let poses = poses_of((&register, &map), lanes, (&mut worlds.bodies, placed), &mut room);
            let hint = &register.of_cache(&worlds.cache, |all| &all.hint, Hint::blank(zero));
            let gravity = map.of_worlds(worlds.forces.gravity);
            let step = map.number_of_worlds(step);
            let kinds = [shapes[0].kind, shapes[1].kind];
            let details = sources.details(kinds, &mut register.members(lanes.bits()));
            let ends = Collider::detailed(Collider::pair(shapes.each_ref(), poses), &details);
            let found = collisions.found.next(|| Collision::blank(zero));
            collision::collide(found, ends, lanes, hint, gravity, step);
            let map = if model.has_parts { register.collider_map() } else { map };
            collisions.add_shelters(&CollisionPair::new(ends, lanes, step), map, model);
        }
        if collisions.lanes.iter().any(|lanes| lanes.asking != [0; 2]) {
            collisions.neighbours.list(model.colliders.len(), &collisions.lanes);
        }
        for (index, register) in schedule.for_narrow_phase().enumerate() {
            let Seeking { map, asking: [a, b], .. } = &collisions.lanes[index];
            let lanes = all.with_bits(a | b);
            if lanes.any() {
                let shapes = register.of_colliders(&worlds.shapes, lanes);
                let poses =
                    poses_of((&register, map), lanes, (&mut worlds.bodies, placed), &mut room);
                let kinds = [shapes[0].kind, shapes[1].kind];
                let details = sources.details(kinds, &mut register.members(lanes.bits()));
                let ends = Collider::detailed(Collider::pair(shapes.each_ref(), poses), &details);
                let step = map.number_of_worlds(step);
                collisions.shelter(index, &CollisionPair::new(ends, lanes, step), model);
            }
        }

        std::mem::swap(touching, &mut collisions.last);
        let lanes = |register: usize| collisions.found[register].0.touching;
        let overflow = schedule.list_touching(touching, lanes, model);
        worlds.report(Trouble::Overflow, all.with_bits(overflow));

        for register in schedule.for_solver(touching, model, L::WIDTH) {
            let (map, lanes) = (&register.lane_map(), register.lanes(all));
            let (mut manifold, collision) = register.of_collisions(&collisions.found);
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

impl<L: Lanes> Collisions<L> {
    pub fn new() -> Self {
        let neighbours = Neighbours::default();
        Self {
            found: Reused::default(),
            origins: Vec::new(),
            shelters: Vec::new(),
            lanes: Vec::new(),
            neighbours,
            last: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.found.bytes()
            + held(&self.origins)
            + held(&self.shelters)
            + held(&self.lanes)
            + held(&self.last)
            + self.neighbours.bytes()
    }

    fn clear(&mut self) {
        self.found.clear();
        self.origins.clear();
        self.shelters.clear();
        self.lanes.clear();
    }

    /// For the next register, whose pair this is. Any contact with a part may have one with its sibling.
    #[inline(always)]
    fn add_shelters(&mut self, pair: &CollisionPair<'_, L>, map: LaneMap, model: &Model) {
        let found = &self.found[self.shelters.len()];
        let both = Shelter::both(pair, found, map.free);
        let floors = [both[0].is_floor.bits(), both[1].is_floor.bits()];
        let [a, b] = if model.has_parts { [u32::MAX; 2] } else { floors };
        let (doubtful, touching) = (found.1.doubtful.bits(), found.0.touching.bits());
        let (asking, offering) = ([a & doubtful, b & doubtful], [a & touching, b & touching]);
        self.lanes.push(Seeking { map, asking, offering });
        self.shelters.push(both);
    }

    /// Gives the doubtful contacts of a register the planes that shelter them, if any do.
    #[inline(never)]
    fn shelter(&mut self, index: usize, pair: &CollisionPair<'_, L>, model: &Model) {
        kernel!(pair.step, {
            let (Seeking { map, asking, .. }, found) = (&self.lanes[index], &mut self.found[index]);
            let mut search = Search::new(pair, found.0.normal);
            for end in (0..2).filter(|&end| asking[end] != 0) {
                let is_floor = self.shelters[index][end].is_floor;
                self.neighbours.visit(
                    map,
                    found.1.doubtful.with_bits(asking[end]),
                    end,
                    (&self.shelters, model),
                    #[inline(always)]
                    |other, lanes, siblings| {
                        let floors = lanes & is_floor & other.is_floor;
                        search.offer(end, other, floors | siblings, siblings);
                    },
                );
            }
            search.apply(found);
        });
    }
}
