//! The bodies as the sweeps and the trees reach them.

use super::super::body::{Body, SolverBody};
use super::super::simd::{LaneMap, PerBody, Transposed};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};

pub enum Velocities<'a, L: Lanes> {
    InPlace(&'a mut PerBody<Body<L>>),
    /// For contact-major contacts without joints. The bodies' own `SolverBody` is stale meanwhile.
    Copied(&'a [Body<L>], &'a mut Copies<L>),
}

/// Each body's `SolverBody`, laid out for the many gathers of a solve.
pub struct Copies<L> {
    pub all: Transposed<L, 7>,
    /// Of the contact at hand.
    ends: [SolverBody<L>; 2],
}

impl<L: Lanes> Velocities<'_, L> {
    /// For all but their `SolverBody`.
    #[inline(always)]
    pub fn bodies(&self) -> &[Body<L>] {
        match self {
            Self::InPlace(bodies) => bodies,
            Self::Copied(bodies, _) => bodies,
        }
    }

    /// For mechanisms, which work on the bodies where they lie.
    #[inline(always)]
    pub fn in_place(&mut self) -> &mut [Body<L>] {
        match self {
            Self::InPlace(bodies) => bodies,
            Self::Copied(..) => unreachable!("bodies are not copied where there are joints"),
        }
    }

    /// A and B, in these lanes. A change counts once it is put back.
    #[inline(always)]
    pub fn ends(&mut self, map: &LaneMap, lanes: L::Mask) -> [&mut SolverBody<L>; 2] {
        match self {
            Self::InPlace(bodies) => {
                let [a, b] = bodies.ends(map, lanes, &Body::solver);
                [a.solver(), b.solver()]
            }
            Self::Copied(_, copies) => {
                copies.gather(map);
                copies.ends.each_mut()
            }
        }
    }

    /// Keeps what was changed of the latest ends, which was in these lanes alone.
    #[inline(always)]
    pub fn put_back(&mut self, map: &LaneMap, lanes: L::Mask) {
        match self {
            Self::InPlace(bodies) => bodies.put_back(map, lanes, &Body::solver),
            Self::Copied(_, copies) if lanes.any() => copies.scatter(map),
            Self::Copied(..) => {}
        }
    }
}

impl<L: Lanes> Copies<L> {
    pub fn new(like: &Body<L>) -> Self {
        Self { all: Transposed::new(), ends: [like.deltas.solver; 2] }
    }

    #[inline(never)]
    pub fn read(&mut self, bodies: &[Body<L>], worlds: usize) {
        kernel!(self.ends[0].dirty, {
            self.all.reset(bodies.len(), worlds, self.ends[0].dirty);
            for (index, body) in bodies.iter().enumerate() {
                self.all.set(index, &body.deltas.solver);
            }
        });
    }

    /// Lanes without a world get another's numbers, as they do from the start.
    #[inline(never)]
    pub fn write(&self, bodies: &mut [Body<L>]) {
        kernel!(self.ends[0].dirty, {
            for (index, body) in bodies.iter_mut().enumerate().filter(|(_, body)| body.free) {
                self.all.get(index, body.solver());
            }
        });
    }

    #[inline(never)]
    fn gather(&mut self, map: &LaneMap) {
        kernel!(self.ends[0].dirty, {
            for (end, own) in self.ends.iter_mut().enumerate() {
                self.all.gather(map, end, own);
            }
        });
    }

    #[inline(never)]
    fn scatter(&mut self, map: &LaneMap) {
        kernel!(self.ends[0].dirty, {
            for (end, own) in self.ends.iter().enumerate().filter(|(end, _)| map.free[*end]) {
                self.all.scatter(map, end, own);
            }
        });
    }
}
