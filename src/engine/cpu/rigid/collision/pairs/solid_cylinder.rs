//! A box or a cylinder, A, against a cylinder, B.
//!
//! Along a unit direction n the gap is n·d less both extents along n, where d joins the centres. The
//! normal is the direction with the widest gap. No direction shows more than the true gap, so an
//! inexact one can only err toward contact.
//!
//! B comes nearest with a cap, its side or a rim. For a cap, n is B's axis. For the side, it is A's
//! normal as seen from the nearest point of B's axis, and for a rim, from that of the rim. The
//! contact is then the overlap of the two faces or lines that are turned to each other.

use super::super::super::algebra::components;
use super::super::clip::Largest;
use super::super::collider::{Collider, CollisionPair, Shape};
use super::super::distance::Curve;
use super::super::manifold::Manifold;
use super::super::segment::Segment;
use super::cylinder::{across, cap_centre, extent, lowest, stands};
use super::{box_cylinder, cylinder_cylinder};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Axes, V3, v3};
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::{FLAT_SLOPE, HUGE, TINY};

#[inline(never)]
pub fn collide<L: Lanes>(pair: &CollisionPair<'_, L>) -> Manifold<L> {
    kernel!(pair.noise, {
        let CollisionPair { a, b, between, .. } = *pair;
        let (axes, is_box) = (&a.pose.axes, a.shape.kind == ShapeType::Box);
        let extents = v3(extent(b, axes.x), extent(b, axes.y), extent(b, axes.z));
        let mut faces = axes.local(between).abs() - a.shape.size - extents;
        if !is_box {
            (faces.x, faces.y) = (faces.x.splat(-HUGE), faces.x.splat(-HUGE));
        }
        let face = Largest::of(faces);
        let normal = onward(pair, axes.out(face.unit(faces.z)));
        let mut best = Separation { normal, gap: face.last(faces).z, deepest: between };
        let cap = best.offer(pair, onward(pair, b.pose.axes.z), pair.near);
        let near = pair.near & best.gap.lt(pair.margin);
        if !near.any() {
            return Manifold::none(between);
        }
        best.search(pair, near);

        let Separation { normal, gap, deepest } = best;
        let flat = if is_box { stands(b, normal) } else { stands(b, normal) & stands(a, normal) };
        let mut manifold = Manifold::none(between);
        if (near & flat).any() {
            let patch = match is_box {
                true => box_cylinder::cap_on_face(pair, normal, deepest),
                false => cylinder_cylinder::cap_on_cap(pair, normal, deepest),
            };
            manifold.take(near & flat, &patch);
        }
        if (near & !flat).any() {
            manifold.take(near & !flat, &side_on_solid(pair, normal));
        }
        // The points are exact for shapes that touch. In an overlap they may miss its full depth.
        let (least, preference) = (manifold.least_gap(), pair.preference());
        let error = least - least.min(gap + preference).max(gap - preference);
        for gap in &mut manifold.gaps {
            *gap -= error;
        }
        let [x, y, z] = components(faces);
        for (direction, gap) in [(axes.x, x), (axes.y, y), (axes.z, z), (b.pose.axes.z, cap)] {
            let sliver = gap.ge(-pair.skin) & direction.dot(normal).abs().lt(FLAT_SLOPE);
            manifold.touching = manifold.touching & !sliver;
        }
        manifold
    })
}

/// A direction or its opposite, whichever leads from A to B.
#[inline(always)]
fn onward<L: Lanes>(pair: &CollisionPair<'_, L>, direction: V3<L>) -> V3<L> {
    direction * direction.dot(pair.between).sign()
}

/// The direction with the widest gap so far.
struct Separation<L> {
    normal: V3<L>,
    gap: L,
    /// The point of B's nearer cap that comes nearest to A, from B's centre.
    deepest: V3<L>,
}

impl<L: Lanes> Separation<L> {
    /// Takes a unit direction in those of the lanes where it is clearly better, and gives its gap.
    #[inline(always)]
    fn offer(&mut self, pair: &CollisionPair<'_, L>, normal: V3<L>, lanes: L::Mask) -> L {
        let (a, local) = (pair.a.shape, pair.a.pose.axes.local(normal));
        let gap =
            normal.dot(pair.between) - a.support(a.size, local).dot(local) - extent(pair.b, normal);
        let better = lanes & gap.gt(self.gap + pair.preference());
        self.normal = self.normal.replace(better, normal);
        self.gap = self.gap.replace(better, gap);
        gap
    }

    /// Tries B's side and rims, unless its lowest point is as near to A as the gap says.
    #[inline(always)]
    fn search(&mut self, pair: &CollisionPair<'_, L>, near: L::Mask) {
        let CollisionPair { a, b, between, .. } = *pair;
        let (axes, size, preference) = (&a.pose.axes, b.shape.size, pair.preference());
        self.deepest = cap_centre(b, self.normal) + lowest(b, self.normal, between) * size.x;
        let (distance, _) = a.shape.distance(axes.local(between + self.deepest));
        let mut open = near & distance.gt(self.gap + preference);
        if !open.any() {
            return;
        }
        let (centre, axis) = (axes.local(between), axes.local(b.pose.axes.z));
        let core = Segment { centre, along: axis, half_length: size.z, radius: size.x };
        let nearest = core.beside(a.shape).nearest(a.shape);
        self.offer(pair, axes.out(nearest.normal), open);
        let on_side = (nearest.normal.dot(axis).abs() * size.x).lt(preference)
            & (nearest.distance - size.x).lt(self.gap + preference)
            & self.gap.gt(-pair.skin)
            & !stands(b, self.normal);
        open = open & !on_side & self.gap.lt(pair.margin);

        let mut points = [centre; 2];
        for (point, end) in points.iter_mut().zip([-size.z, size.z]) {
            let (arc, hub) = rim_facing(a.shape, core.at(end), axis, size.x);
            let on_rim = open & arc.ends[1].gt(0.0);
            *point = hub;
            if on_rim.any() {
                let nearest = arc.nearest(a.shape);
                self.offer(pair, axes.out(nearest.normal), on_rim);
                *point = hub.replace(on_rim, arc.at(nearest.place).0);
            }
        }
        let point = points[0].replace(self.normal.dot(b.pose.axes.z).lt(0.0), points[1]);
        self.deepest = self.deepest.replace(open, axes.out(point - centre));

        // A curve that has passed the middle of a thin body sees only the way out on its far side.
        let deep = open & self.gap.lt(-pair.skin);
        if deep.any() {
            for edge in [axes.x, axes.y, axes.z] {
                let normal = edge.cross(b.pose.axes.z).direction_or(edge);
                self.offer(pair, onward(pair, normal), deep);
            }
        }
    }
}

/// The arc of a rim that holds its point nearest to a shape, and the hub: the point of the rim's
/// plane that is nearest to the shape, or deepest in it. The arc is empty if the hub is on the cap.
///
/// The distance is convex and least at the hub, so its contours are convex rings round the hub. They
/// first reach the rim on the arc that is in sight from there, and have no other minimum on it.
#[inline(always)]
fn rim_facing<L: Lanes>(
    shape: &Shape<L>,
    centre: V3<L>,
    axis: V3<L>,
    radius: L,
) -> (Curve<L>, V3<L>) {
    // Shrunk by the hub's depth on all sides, the shape just reaches the plane.
    let (height, shrinking) = (centre.dot(axis), shape.support(V3::all(radius.splat(1.0)), axis));
    let beyond = shrinking.times(shape.size).dot(axis) - height.abs();
    let depth = (beyond / shrinking.dot(axis)).max(0.0).min(shape.thickness);
    let top = shrinking.times(shape.size - V3::all(depth));
    let share = height / top.dot(axis).max(height.abs()).max(TINY);
    let offset = across(across(top * share - centre, axis), axis);
    let (distance, outward) = (offset.length(), offset.direction_or(axis));
    let half = ((distance - radius).max(0.0) / (distance + radius)).sqrt() * radius * 2.0;
    let arc = Curve {
        origin: centre + outward * radius,
        along: axis.cross(outward),
        bend: outward * -(radius * 2.0).recip(),
        ends: [-half, half],
    };
    (arc, centre + offset)
}

/// The line of B's side that is turned to A or, where B stands, that of A's side. It meets the other
/// shape as would a capsule of the same radius whose lowest line it is.
#[inline(always)]
fn side_on_solid<L: Lanes>(pair: &CollisionPair<'_, L>, normal: V3<L>) -> Manifold<L> {
    let CollisionPair { a, b, between, .. } = *pair;
    let swapped = stands(b, normal);
    let (own, other) = (Either::of(b, a, swapped), Either::of(a, b, swapped));
    let (axis, size, up) = (own.axes.z, own.shape.size, normal.replace(swapped, -normal));
    let shift = (across(-up, axis).direction_or(own.axes.x) + up) * size.x;
    let segment = Segment {
        centre: other.axes.local(between.replace(swapped, -between) + shift),
        along: other.axes.local(axis),
        half_length: size.z,
        radius: size.x,
    };
    let touch = segment.touch(&other.shape, pair.noise, pair.skin);
    // A face's normal is preferred a little way beyond its edge. Under a large radius, that would
    // put the line far from a small body.
    let exact = other.axes.out(touch.normal);
    let up = up.replace((exact - up).length().lt(FLAT_SLOPE), exact);
    let normal = up.replace(swapped, -up);
    let mut ends = [shift - up * size.x; 2];
    for (end, point) in ends.iter_mut().enumerate() {
        let own = *point + axis * touch.places[end];
        *point = own.replace(swapped, own + normal * touch.gaps[end] - between);
    }
    Manifold::line(normal, ends, touch.gaps)
}

/// One of two colliders in each lane. They must be of one kind wherever it is the second.
struct Either<L> {
    shape: Shape<L>,
    axes: Axes<L>,
}

impl<L: Lanes> Either<L> {
    #[inline(always)]
    fn of(first: Collider<'_, L>, second: Collider<'_, L>, is_second: L::Mask) -> Self {
        let shape = Shape {
            kind: first.shape.kind,
            size: first.shape.size.replace(is_second, second.shape.size),
            radius: first.shape.radius.replace(is_second, second.shape.radius),
            thickness: first.shape.thickness.replace(is_second, second.shape.thickness),
        };
        Self { shape, axes: first.pose.axes.replace(is_second, &second.pose.axes) }
    }
}
