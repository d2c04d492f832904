//! The narrow phase and the preparation of contact-major contacts, which gather all that they read.
//! No register depends on another, so a large world's are shared among cores.

use super::super::body::{Dynamics, Pose};
use super::super::collision::{
    self, CachedContact, Collider, Collision, CollisionPair, Hint, Poses, Shape, Sources,
};
use super::super::constraint::{self, Contact, Inputs};
use super::super::cores::{in_parallel, part_size};
use super::super::scratch::Scratch;
use super::super::simd::{Entry, Register, Transposed};
use super::super::worlds::Worlds;
use super::shelters::{Offer, Shelters};
use super::{Collisions, Found, horizon};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::{Model, Trouble};

/// What is gathered of each collider, its `Shape` and `Pose`, and of each body, its `Dynamics`.
pub struct Copies<L> {
    colliders: Transposed<L, 34>,
    dynamics: Transposed<L, 30>,
}

impl<L: Lanes> Copies<L> {
    pub fn new() -> Self {
        Self { colliders: Transposed::new(), dynamics: Transposed::new() }
    }

    pub fn bytes(&self) -> usize {
        self.colliders.bytes() + self.dynamics.bytes()
    }

    #[inline(never)]
    fn read(&mut self, worlds: &Worlds<L>, poses: Poses<'_, L>) {
        kernel!(worlds.zero, {
            self.colliders.reset(worlds.shapes.len(), worlds.count, worlds.zero);
            for (index, shape) in worlds.shapes.iter().enumerate() {
                self.colliders.set(index, &(*shape, *poses.get(index)));
            }
            self.dynamics.reset(worlds.bodies.len(), worlds.count, worlds.zero);
            for (index, body) in worlds.bodies.iter().enumerate() {
                self.dynamics.set(index, &body.dynamics);
            }
        });
    }
}

/// The shapes and poses of A and B.
type Ends<L> = [(Shape<L>, Pose<L>); 2];

/// All that a register reads.
struct Given<'a, L: Lanes> {
    worlds: &'a Worlds<L>,
    poses: Poses<'a, L>,
    copies: &'a Copies<L>,
    sources: Sources<'a>,
    model: &'a Model,
    horizon: L,
}

/// `touching` goes from the last step's contacts to this step's.
#[inline(never)]
pub fn detect<L: Lanes>(
    worlds: &mut Worlds<L>,
    scratch: &mut Scratch<L>,
    model: &Model,
    touching: &mut Vec<Entry>,
) {
    let Scratch { cores, placed, broad_phase, meshes, schedule, collisions, contacts, .. } =
        scratch;
    let Collisions { found, shelters, copies, last, .. } = collisions;
    let (zero, poses) = (worlds.zero, Poses { bodies: &worlds.bodies, placed });
    copies.read(worlds, poses);
    let sources = Sources { model, first: worlds.first, contacts: meshes };
    let horizon = kernel!(zero, horizon(worlds, model));
    let given = Given { worlds, poses, copies, sources, model, horizon };

    schedule.place_for_narrow_phase(&broad_phase.near, touching, model, L::WIDTH);
    let size = part_size(schedule.len(), *cores);
    found.resize(schedule.len(), || Collision::blank(zero));
    let offers = shelters.reset(schedule.len(), zero).chunks_mut(size);
    in_parallel(found.chunks_mut(size).zip(offers).enumerate(), &|(part, (found, offers))| {
        let mut ends = given.blank_ends();
        for ((index, found), offer) in (part * size..).zip(found).zip(offers) {
            let register = &schedule.for_narrow_phase(index);
            given.collide(register, given.gather(register, &mut ends), found, offer);
        }
    });
    if shelters.list(model, worlds.count) {
        in_parallel(found.chunks_mut(size).enumerate(), &|(part, found)| {
            let mut ends = given.blank_ends();
            for (index, found) in (part * size..).zip(found) {
                if shelters.asking(index) != 0 {
                    let register = &schedule.for_narrow_phase(index);
                    given.shelter(
                        register,
                        given.gather(register, &mut ends),
                        found,
                        (shelters, index),
                    );
                }
            }
        });
    }

    std::mem::swap(touching, last);
    let overflow = kernel!(zero, {
        schedule.list_touching(
            touching,
            #[inline(always)]
            |register| found[register].0.touching,
            model,
        )
    });
    schedule.place_for_solver(touching, model, L::WIDTH, *cores);
    let size = part_size(schedule.len(), *cores);
    contacts.resize(schedule.len(), || Contact::blank(zero));
    in_parallel(contacts.chunks_mut(size).enumerate(), &|(part, contacts)| {
        let mut gathered = (found[0], [worlds.bodies[0].dynamics; 2]);
        for (index, contact) in (part * size..).zip(contacts) {
            given.prepare(&schedule.register(index, touching), found, &mut gathered, contact);
        }
    });
    kernel!(zero, worlds.report(Trouble::Overflow, worlds.occupied.with_bits(overflow)));
}

impl<L: Lanes> Given<'_, L> {
    fn blank_ends(&self) -> Ends<L> {
        [(self.worlds.shapes[0], *self.poses.get(0)); 2]
    }

    #[inline(never)]
    fn gather<'e>(&self, register: &Register<'_>, ends: &'e mut Ends<L>) -> &'e Ends<L> {
        kernel!(self.horizon, {
            let (map, first) = (register.collider_map(), register.first_colliders());
            for (end, own) in ends.iter_mut().enumerate() {
                own.0.kind = self.model.colliders[first[end]].shape;
                self.copies.colliders.gather(&map, end, own);
            }
        });
        ends
    }

    #[inline(never)]
    fn collide(
        &self,
        register: &Register<'_>,
        ends: &Ends<L>,
        found: &mut Found<L>,
        offer: &mut Offer<L>,
    ) {
        let (worlds, [(shape_a, pose_a), (shape_b, pose_b)]) = (self.worlds, ends);
        kernel!(self.horizon, {
            let (map, lanes) = (register.collider_map(), register.lanes(worlds.occupied));
            let hint = &mut Hint::blank(worlds.zero);
            register.recall(&worlds.cache, |all| &all.hint, hint);
            let (gravity, step) =
                (map.of_worlds(worlds.forces.gravity), map.number_of_worlds(self.horizon));
            let details =
                self.sources.details([shape_a.kind, shape_b.kind], &mut register.members());
            let ends =
                Collider::detailed(Collider::pair([shape_a, shape_b], [pose_a, pose_b]), &details);
            collision::collide(found, ends, lanes, hint, gravity, step);
            offer.set(&CollisionPair::new(ends, lanes, step), found, map, self.model);
        });
    }

    #[inline(never)]
    fn shelter(
        &self,
        register: &Register<'_>,
        ends: &Ends<L>,
        found: &mut Found<L>,
        (shelters, index): (&Shelters<L>, usize),
    ) {
        let [(shape_a, pose_a), (shape_b, pose_b)] = ends;
        kernel!(self.horizon, {
            let lanes = self.worlds.occupied.with_bits(shelters.asking(index));
            let details =
                self.sources.details([shape_a.kind, shape_b.kind], &mut register.members());
            let ends =
                Collider::detailed(Collider::pair([shape_a, shape_b], [pose_a, pose_b]), &details);
            let step = register.lane_map().number_of_worlds(self.horizon);
            shelters.apply(index, &CollisionPair::new(ends, lanes, step), found, self.model);
        });
    }

    #[inline(never)]
    fn prepare(
        &self,
        register: &Register<'_>,
        found: &[Found<L>],
        (own, ends): &mut (Found<L>, [Dynamics<L>; 2]),
        contact: &mut Contact<L>,
    ) {
        let Worlds { zero, occupied, cache, materials, parameters, .. } = self.worlds;
        kernel!(self.horizon, {
            let map = &register.lane_map();
            register.take_collisions(found, own);
            let (manifold, collision) = own;
            manifold.touching = register.lanes(*occupied);
            for (end, own) in ends.iter_mut().enumerate() {
                self.copies.dynamics.gather(map, end, own);
            }
            let lanes = register.members().map(|(lane, world, ends, _)| (lane, world, ends));
            let cached = &mut CachedContact::blank(*zero);
            register.recall(cache, |all| all, cached);
            let inputs = Inputs {
                map,
                manifold,
                collision,
                bodies: ends.each_ref(),
                cached,
                material: &materials.gather(*zero, lanes, self.model),
                parameters: &map.of_worlds(*parameters),
            };
            constraint::prepare(contact, &inputs, &self.model.friction);
        });
    }
}
