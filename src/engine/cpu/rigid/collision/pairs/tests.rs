//! The manifolds of round shapes, against poses whose gap is known by construction.
//!
//! Each case draws a direction n, and places B so that its lowest point along n lies a gap g above
//! A's highest. If g is positive it is their distance, and else their overlap is no more than −g.
//! The reference needs only each shape's support point and signed distance, in f64.

use std::f64::consts::FRAC_PI_2;

use super::super::super::body::Pose;
use super::super::super::twins::Draw;
use super::super::collider::{Collider, CollisionPair, Shape};
use crate::engine::cpu::lanes::{InstructionSet, Lanes, Mask, Precision, WithLanes};
use crate::engine::cpu::vector::{Axes, Compensated, V3};
use crate::engine::rigid::ShapeType::{self, Box, Capsule, Cylinder, Plane};
use crate::scene::math::{self, add, cross, dot, length, scale, sub};
use crate::scene::{Quat, Vec3};

const UNITS: [Vec3; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

fn unit(v: Vec3) -> Vec3 {
    scale(v, 1.0 / length(v))
}

#[derive(Clone, Copy, Debug)]
struct Solid {
    kind: ShapeType,
    size: Vec3,
    orientation: Quat,
}

impl Solid {
    /// From 1 mm to 10 m long, and up to 500 times as long as thick.
    fn new(draw: &mut Draw, kind: ShapeType, longest: f64, orientation: Quat) -> Self {
        let slender = draw.pick(&[0.5, 1.5, 2.7]);
        let [one, two] = [(); 2].map(|()| longest * draw.size(-slender, 0.0));
        let size = match kind {
            Plane => UNITS[2],
            Box => draw.pick(&[[longest, one, two], [one, longest, two], [longest, longest, one]]),
            Cylinder => draw.pick(&[[longest, longest, one], [one, one, longest]]),
            _ => [one, one, longest],
        };
        Self { kind, size, orientation }
    }

    fn axis(&self, index: usize) -> Vec3 {
        math::rotate(self.orientation, UNITS[index])
    }

    fn thickness(&self) -> f64 {
        if self.kind == Plane { f64::MAX } else { self.size.into_iter().fold(f64::MAX, f64::min) }
    }

    fn radius(&self) -> f64 {
        let [x, _, z] = self.size;
        match self.kind {
            Plane => 0.0,
            Box => length(self.size),
            Cylinder => x.hypot(z),
            _ => x + z,
        }
    }

    /// Its furthest point along a unit direction. On a flat part, `free` says which.
    fn support(&self, direction: Vec3, free: Vec3) -> Vec3 {
        let n = math::rotate(math::inverse(self.orientation), direction);
        let end =
            |k: usize| self.size[k] * if n[k].abs() < 1e-13 { free[k] } else { n[k].signum() };
        let (radius, across) = (self.size[0], n[0].hypot(n[1]));
        let point = match self.kind {
            Plane => [0.0; 3],
            Box => [0, 1, 2].map(end),
            Capsule => add(scale(n, radius), [0.0, 0.0, end(2)]),
            _ if across < 1e-13 => {
                let share = radius / free[0].hypot(free[1]).max(1.0);
                [free[0] * share, free[1] * share, end(2)]
            }
            _ => [n[0] / across * radius, n[1] / across * radius, end(2)],
        };
        math::rotate(self.orientation, point)
    }

    fn extent(&self, direction: Vec3) -> f64 {
        dot(self.support(direction, [0.0; 3]), direction)
    }

    fn distance(&self, point: Vec3) -> f64 {
        let p = math::rotate(math::inverse(self.orientation), point);
        let beyond = [0, 1, 2].map(|k| p[k].abs() - self.size[k]);
        let beyond = match self.kind {
            Plane => return p[2],
            Capsule => return length([p[0], p[1], beyond[2].max(0.0)]) - self.size[0],
            Cylinder => [p[0].hypot(p[1]) - self.size[0], f64::MIN, beyond[2]],
            _ => beyond,
        };
        length(beyond.map(|own| own.max(0.0)))
            + beyond.into_iter().fold(f64::MIN, f64::max).min(0.0)
    }
}

#[derive(Debug)]
struct Case {
    a: Solid,
    b: Solid,
    between: Vec3,
    gap: f64,
}

impl Case {
    /// Most poses and directions are square, or nearly so, since that is where the features change.
    fn new(draw: &mut Draw, [a, b]: [ShapeType; 2]) -> Self {
        let nudge = |draw: &mut Draw| {
            let size = draw.size(-7.0, 0.0) * draw.pick(&[0.0, 1.0, 1.0]);
            draw.triple(size)
        };
        let longest = draw.size(-3.3, 0.7);
        let other = (longest * draw.size(-2.0, 2.0)).clamp(5e-4, 5.0);
        let other = draw.pick(&[other, other, longest]);
        let first = math::from_rotation_vector(draw.triple(3.0));
        let yaw = [0.0, 0.0, draw.maybe(3.0)];
        let lying = [draw.pick(&[0.0, FRAC_PI_2]), 0.0, 0.0];
        let turns =
            if draw.chance(0.3) { vec![draw.triple(3.0)] } else { vec![nudge(draw), yaw, lying] };
        let second = turns.into_iter().map(math::from_rotation_vector).fold(first, math::compose);
        let (a, b) = (Solid::new(draw, a, longest, first), Solid::new(draw, b, other, second));

        let (edge, axis, any) = (a.axis(draw.pick(&[0, 1, 2, 2])), b.axis(2), draw.triple(1.0));
        let ways = [any, edge, axis, cross(edge, any), cross(axis, any), cross(edge, axis)];
        let way = Some(draw.pick(&ways)).filter(|&way| length(way) > 1e-9).unwrap_or(any);
        let way = if draw.chance(0.5) { way } else { add(unit(way), nudge(draw)) };
        let normal = match a.kind {
            Plane => a.axis(2),
            _ => scale(unit(way), draw.pick(&[-1.0, 1.0])),
        };
        let depth = draw.pick(&[0.0, -0.1, -0.1, 1.0, 100.0]) * draw.size(-3.0, 0.0);
        let gap = a.thickness().min(b.thickness()) * depth;
        let highest = a.support(normal, draw.triple(1.0));
        let lowest = b.support(scale(normal, -1.0), draw.triple(1.0));
        Self { a, b, between: add(sub(highest, lowest), scale(normal, gap)), gap }
    }

    fn check<L: Lanes>(&self, zero: L) -> Result<(), String> {
        let Self { a, b, between, gap } = *self;
        let vector = |v: Vec3| V3::fill(zero, |_| v);
        let shapes = [a, b].map(|own| Shape {
            kind: own.kind,
            size: vector(own.size),
            radius: zero.splat(own.radius()),
            thickness: zero.splat(own.thickness().min(1e18)),
        });
        let poses = [(a, [0.0; 3]), (b, between)].map(|(own, position)| Pose {
            position: Compensated::fill(zero, |_| position),
            axes: Axes { x: vector(own.axis(0)), y: vector(own.axis(1)), z: vector(own.axis(2)) },
            velocity: V3::all(zero),
            spin: V3::all(zero),
            kick: V3::all(zero),
            reach: zero.splat(1e4),
            disturbed: zero.mask(false),
            arm: None,
        });
        let colliders = Collider::pair(shapes.each_ref(), poses.each_ref());
        let manifold = super::manifold(&CollisionPair::new(colliders, zero.mask(true), zero));
        let (normal, least) = (unit(manifold.normal.lane(0)), manifold.least_gap().lane(0));

        let thickness = a.thickness().min(b.thickness());
        let rounding = 32.0 * L::EPSILON * (a.radius() + b.radius() + gap.abs());
        let (tolerance, overlap) = (1e-3 * thickness + rounding, (-gap).max(0.0));
        let below = |what: &str, value: f64, bound: f64| match value <= bound {
            true => Ok(()),
            false => Err(format!("{what}: {value:e} is above {bound:e}, along {normal:?}")),
        };
        let gap_along = |n: Vec3| dot(n, between).abs() - a.extent(n) - b.extent(n);
        if !manifold.touching.lane(0) {
            // They may only pass each other, side by side.
            let sideways = [a.axis(0), a.axis(1), a.axis(2), b.axis(2)].map(gap_along);
            below("untouched", -sideways.into_iter().fold(f64::MIN, f64::max), 2.0 * tolerance)?;
        }
        let along = dot(normal, between) - a.extent(normal) - b.extent(normal);
        below("too wide", least - along, tolerance)?;
        below("too narrow", gap - least, tolerance + 0.5 * overlap)?;
        for (point, height) in manifold.points.iter().zip(manifold.gaps) {
            let (point, height) = (point.lane(0), height.lane(0));
            let on_a = sub(add(between, point), scale(normal, height));
            below("not finite", length(on_a), f64::MAX)?;
            if height <= least + 1e-3 * thickness && gap < thickness {
                // A curved side stays within a given height of its tangent this far.
                let curve = [a, b].map(|own| if own.kind == Box { 0.0 } else { own.size[0] });
                let foot = (2.0 * (curve[0] + curve[1]) * tolerance).sqrt();
                let bound = tolerance + 2.0 * foot + 2.0 * overlap;
                below("off B", b.distance(point).abs(), bound)?;
                below("off A", a.distance(on_a).abs(), bound)?;
            }
        }
        Ok(())
    }
}

struct Checks<'a>(&'a [Case]);

impl WithLanes for Checks<'_> {
    type Output = Vec<String>;

    fn run<L: Lanes>(self, zero: L) -> Vec<String> {
        let fault = |case: &Case| case.check(zero).err().map(|why| format!("{why}, in {case:?}"));
        self.0.iter().filter_map(fault).collect()
    }
}

#[test]
fn round_shapes_of_any_proportions_find_their_gap_and_where_they_touch() {
    let mut draw = Draw(1);
    let pairs = [Plane, Box, Cylinder].map(|a| [[a, Cylinder], [a, Capsule]]).concat();
    for pair in pairs.into_iter().chain([[Capsule, Capsule]]) {
        let cases = Vec::from_iter((0..4000).map(|_| Case::new(&mut draw, pair)));
        for precision in [Precision::Double, Precision::Single] {
            let faults = InstructionSet::available()[0].dispatch(precision, Checks(&cases));
            assert!(faults.is_empty(), "{} in {precision:?}, as {}", faults.len(), faults[0]);
        }
    }
}
