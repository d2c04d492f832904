//! The broad phase: the pairs of colliders that may touch within the step.

use super::super::algebra::transposed;
use super::super::reused::held;
use super::super::simd::Pair;
use super::candidates::Candidates;
use super::collider::{Collider, Shape, margin};
use super::mount::Poses;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::GAP_ULPS;
use crate::engine::rigid::{Model, ShapeType};

/// With fewer colliders it is quicker to test all pairs. Both ways find the same.
const FEWEST_FOR_TREE: usize = 64;

pub struct BroadPhase<L> {
    bounds: Vec<Bounds<L>>,
    candidates: Candidates<L>,
    /// In pair order.
    pub near: Vec<Pair>,
}

/// A box along the world's axes that holds a collider and its reach.
#[derive(Clone, Copy)]
pub struct Bounds<L> {
    pub low: V3<L>,
    pub high: V3<L>,
}

impl<L: Lanes> Bounds<L> {
    #[inline(always)]
    pub fn of(Collider { shape, pose, .. }: Collider<'_, L>) -> Self {
        let (rows, size) = (transposed(&pose.axes), shape.size);
        let half = match shape.kind {
            ShapeType::Plane => V3::all(shape.radius.splat(f64::INFINITY)),
            ShapeType::Sphere => V3::all(shape.radius),
            ShapeType::Capsule => pose.axes.z.abs() * size.z + V3::all(size.x),
            ShapeType::Box | ShapeType::Cylinder | ShapeType::Hull | ShapeType::Mesh => {
                v3(rows.x.abs().dot(size), rows.y.abs().dot(size), rows.z.abs().dot(size))
            }
        };
        let centre = pose.position.high;
        let half =
            half + V3::all(pose.reach) + centre.abs() * pose.reach.splat(GAP_ULPS * L::EPSILON);
        Self { low: centre - half, high: centre + half }
    }

    #[inline(always)]
    pub fn holds(&self, other: &Self) -> L::Mask {
        (self.low.x.le(other.low.x) & other.high.x.le(self.high.x))
            & (self.low.y.le(other.low.y) & other.high.y.le(self.high.y))
            & (self.low.z.le(other.low.z) & other.high.z.le(self.high.z))
    }

    #[inline(always)]
    pub fn meets(&self, other: &Self) -> L::Mask {
        (self.low.x.le(other.high.x) & other.low.x.le(self.high.x))
            & (self.low.y.le(other.high.y) & other.low.y.le(self.high.y))
            & (self.low.z.le(other.high.z) & other.low.z.le(self.high.z))
    }
}

impl<L: Lanes> BroadPhase<L> {
    pub fn new() -> Self {
        Self { bounds: Vec::new(), candidates: Candidates::new(), near: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        held(&self.bounds) + self.candidates.bytes() + held(&self.near)
    }

    /// Finds the colliders whose bounds meet in these `worlds`.
    #[inline(always)]
    pub fn find_near(
        &mut self,
        poses: Poses<'_, L>,
        shapes: &[Shape<L>],
        model: &Model,
        step: L,
        worlds: L::Mask,
    ) {
        let Self { bounds, candidates, near } = self;
        let colliders = Colliders { poses, shapes, model, step, worlds: worlds.bits() };
        bounds.clear();
        near.clear();
        for index in 0..shapes.len() {
            bounds.push(Bounds::of(colliders.get(index)));
        }
        if bounds.len() >= FEWEST_FOR_TREE {
            return colliders.by_tree(candidates, bounds, near);
        }
        for (second, own) in bounds.iter().enumerate() {
            for (first, other) in bounds[..second].iter().enumerate() {
                colliders.consider((second, first), own.meets(other).bits(), near);
            }
        }
    }
}

/// All that the test of a pair reads, but for the bounds.
struct Colliders<'a, L: Lanes> {
    poses: Poses<'a, L>,
    shapes: &'a [Shape<L>],
    model: &'a Model,
    step: L,
    worlds: u32,
}

impl<L: Lanes> Colliders<'_, L> {
    #[inline(always)]
    fn get(&self, index: usize) -> Collider<'_, L> {
        Collider::new(&self.shapes[index], self.poses.get(index))
    }

    #[inline(never)]
    fn by_tree(&self, candidates: &mut Candidates<L>, bounds: &[Bounds<L>], near: &mut Vec<Pair>) {
        kernel!(self.step, {
            for (second, first) in candidates.pairs(bounds, self.worlds) {
                self.consider((second, first), bounds[second].meets(&bounds[first]).bits(), near);
            }
        });
    }

    /// Adds a pair whose bounds meet in these `worlds`, if it can touch. A plane's bounds meet all
    /// others, so it is tested by its distance from the other's bounding sphere.
    #[inline(always)]
    fn consider(&self, key: (usize, usize), worlds: u32, near: &mut Vec<Pair>) {
        let (mut worlds, model) = (worlds & self.worlds, self.model);
        if worlds == 0 {
            return;
        }
        let (one, two) = (&model.colliders[key.1], &model.colliders[key.0]);
        if !model.collides([key.1, key.0]) {
            return;
        }
        if one.shape == ShapeType::Plane || two.shape == ShapeType::Plane {
            let [plane, other] = model.ordered(key.1, key.0);
            let (plane, other) = (self.get(plane), self.get(other));
            let between = other.pose.position.minus(&plane.pose.position);
            let gap = plane.plane_normal().dot(between) - other.shape.radius;
            worlds &= gap.lt(margin(plane, other, between, self.step)).bits();
        }
        if worlds != 0 {
            near.push(Pair { key, number: 0, worlds });
        }
    }
}
