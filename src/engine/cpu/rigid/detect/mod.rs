//! From bodies to contacts: the broad phase, the narrow phase, and the preparation of constraints.
//! The kernels are the same in both layouts; only the way to their inputs differs.

mod contact_major;
mod shelters;
mod world_major;

use super::collision::{self, CachedContact, Collision, Manifold, Poses};
use super::reused::{Reused, held};
use super::scratch::Scratch;
use super::simd::{Entry, Layout};
use super::worlds::Worlds;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::Model;

/// Steps between two choices of the layout.
pub const REVIEW_STEPS: u32 = 8;

type Found<L> = (Manifold<L>, Collision<L>);

/// What the narrow phase finds. Each list has an item for each of its registers.
pub struct Collisions<L: Lanes> {
    found: Reused<Found<L>>,
    /// Of a world-major one: its colliders A and B, and its place in the last step's cache.
    origins: Vec<([usize; 2], Option<usize>)>,
    shelters: shelters::Shelters<L>,
    copies: contact_major::Copies<L>,
    /// The last step's contacts, if they were contact-major.
    last: Vec<Entry>,
}

impl<L: Lanes> Collisions<L> {
    pub fn new() -> Self {
        Self {
            found: Reused::default(),
            origins: Vec::new(),
            shelters: shelters::Shelters::new(),
            copies: contact_major::Copies::new(),
            last: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = self.found.bytes() + held(&self.origins) + held(&self.last);
        lists + self.shelters.bytes() + self.copies.bytes()
    }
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
            Layout::WorldMajor(pairs) => world_major::detect(worlds, scratch, model, pairs),
            Layout::ContactMajor(entries) => contact_major::detect(worlds, scratch, model, entries),
        }
        worlds.layout = layout;
    });
}

/// The time for which the poses will move. The first step also gives them their lead.
#[inline(always)]
fn horizon<L: Lanes>(worlds: &Worlds<L>, model: &Model) -> L {
    worlds.parameters.step * if worlds.steps_taken == 0 { 1.0 + model.lead } else { 1.0 }
}
