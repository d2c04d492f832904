//! The signed distance of a point, or of a curve, from a shape, in that shape's axes.

use super::clip::Largest;
use super::collider::Shape;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Axes, SHORTEST, V3, v3};
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::{BISECTIONS, GAP_ULPS, TINY};

impl<L: Lanes> Shape<L> {
    /// The signed distance of a point, and the outward normal at the nearest surface.
    #[inline(always)]
    pub fn distance(&self, point: V3<L>) -> (L, V3<L>) {
        let (size, zero) = (self.size, point.x.zero());
        let unit = Axes::identity(zero);
        match self.kind {
            ShapeType::Plane => (size.dot(point), size),
            ShapeType::Sphere | ShapeType::Capsule => {
                let away = v3(point.x, point.y, point.z - point.z.min(size.z).max(-size.z));
                (away.length() - size.x, away.direction_or(unit.x))
            }
            ShapeType::Hull | ShapeType::Mesh => unreachable!("they have searches of their own"),
            ShapeType::Box => {
                let (beyond, normal) = beyond_box(point.abs() - size);
                (beyond, normal.times(point.sign()))
            }
            ShapeType::Cylinder => {
                // In the plane of the axis and the point, it is a rectangle.
                let radial = v3(point.x, point.y, zero);
                let side = radial.length() - size.x;
                let (beyond, normal) =
                    beyond_box(v3(side, side.min(0.0) - size.x, point.z.abs() - size.z));
                (
                    beyond,
                    radial.direction_or(unit.x) * normal.x + unit.z * (normal.z * point.z.sign()),
                )
            }
        }
    }

    /// A vector along that normal, of any length. It spares a search the roots and the divisions.
    #[inline(always)]
    fn outward(&self, point: V3<L>) -> V3<L> {
        let (size, zero) = (self.size, point.x.zero());
        match self.kind {
            ShapeType::Box => out_of_box(point.abs() - size).times(point.sign()),
            ShapeType::Cylinder => {
                let radial = V3 { z: zero, ..point };
                let (length, on_axis) = (radial.length(), Axes::identity(zero).x);
                let side = length - size.x;
                let flat = out_of_box(v3(side, side.min(0.0) - size.x, point.z.abs() - size.z));
                let aside = length.gt(SHORTEST);
                let radial = on_axis.replace(aside, radial) * flat.x;
                V3 { z: flat.z * point.z.sign() * length.replace(!aside, 1.0), ..radial }
            }
            ShapeType::Plane => size,
            _ => {
                let away = v3(point.x, point.y, point.z - point.z.min(size.z).max(-size.z));
                Axes::identity(zero).x.replace(away.dot(away).gt(SHORTEST * SHORTEST), away)
            }
        }
    }

    /// The point of a box or a cylinder that lies furthest along `direction`, if it had this `size`.
    #[inline(always)]
    pub fn support(&self, size: V3<L>, direction: V3<L>) -> V3<L> {
        let corner = direction.sign();
        if self.kind == ShapeType::Box {
            return corner.times(size);
        }
        let radial = V3 { z: size.z.zero(), ..direction }.direction_or(size.zero());
        V3 { z: corner.z, ..radial }.times(size)
    }
}

/// The signed distance and the normal, for a point this far beyond each face of a box's corner.
#[inline(always)]
fn beyond_box<L: Lanes>(excess: V3<L>) -> (L, V3<L>) {
    let outside = v3(excess.x.max(0.0), excess.y.max(0.0), excess.z.max(0.0));
    let nearest = Largest::of(excess);
    let face = nearest.unit(excess.x);
    (outside.length() + nearest.last(excess).z.min(0.0), outside.direction_or(face))
}

/// A vector along that normal.
#[inline(always)]
fn out_of_box<L: Lanes>(excess: V3<L>) -> V3<L> {
    let outside = v3(excess.x.max(0.0), excess.y.max(0.0), excess.z.max(0.0));
    let is_outside = excess.x.max(excess.y).max(excess.z).gt(SHORTEST);
    Largest::of(excess).unit(excess.x).replace(is_outside, outside)
}

/// A straight line or an arc of a circle, in a shape's axes.
///
/// Its point at the place s is `origin` + (`along`·s + `bend`·s²) / (1 + |`bend`|²·s²). That needs
/// no sine, and keeps its digits on a short arc of a large circle.
#[derive(Clone, Copy)]
pub struct Curve<L> {
    pub origin: V3<L>,
    /// The unit tangent at the origin.
    pub along: V3<L>,
    /// Toward the circle's centre, and as long as one over its diameter. Zero for a line.
    pub bend: V3<L>,
    /// The first and the last place.
    pub ends: [L; 2],
}

/// A place on a curve, and the shape as seen from there.
#[derive(Clone, Copy)]
pub struct Sample<L> {
    pub place: L,
    pub distance: L,
    pub normal: V3<L>,
    /// The distance's rate of change along the curve.
    slope: L,
}

impl<L: Lanes> Curve<L> {
    /// The point at a place, and the unit tangent there.
    #[inline(always)]
    pub fn at(&self, place: L) -> (V3<L>, V3<L>) {
        let (bend, one) = (self.bend * place, place.splat(1.0));
        let scale = (one + bend.dot(bend)).recip();
        (
            self.origin + (self.along + bend) * (place * scale),
            (self.along * (one - bend.dot(bend)) + bend + bend) * scale,
        )
    }

    /// Where it comes nearest to the shape, or lies deepest in it. The distance must have just one
    /// minimum along it.
    ///
    /// It bisects for a slope of zero, and then interpolates between the last two samples. That
    /// makes the normal perpendicular to the curve even where it jumps, as at an edge of the shape.
    #[inline(never)]
    pub fn nearest(&self, shape: &Shape<L>) -> Sample<L> {
        let first = self.ends[0];
        kernel!(first, {
            let (mut places, bends) = (self.ends, self.bend.dot(self.bend).gt(0.0).any());
            for _ in 0..BISECTIONS {
                let place = (places[0] + places[1]) * 0.5;
                let (point, tangent) = if bends {
                    self.at(place)
                } else {
                    (self.origin + self.along * place, self.along)
                };
                let falls = shape.outward(point).dot(tangent).lt(0.0);
                places = [places[0].replace(falls, place), place.replace(falls, places[1])];
            }
            let unseen = Sample { place: first, distance: first, normal: self.along, slope: first };
            let mut bracket = [unseen; 2];
            for (end, place) in bracket.iter_mut().zip(places) {
                let (point, tangent) = self.at(place);
                let (distance, normal) = shape.distance(point);
                *end = Sample { place, distance, normal, slope: normal.dot(tangent) };
            }
            let [low, high] = bracket;
            // A slope within rounding is none, so that a rod on a face gets just that face's normal.
            let level = GAP_ULPS * L::EPSILON;
            let (below, above) = ((-low.slope - level).max(0.0), (high.slope - level).max(0.0));
            let share = below / (below + above).max(TINY);
            Sample {
                place: low.place + (high.place - low.place) * share,
                distance: low.distance + (high.distance - low.distance) * share,
                normal: (low.normal + (high.normal - low.normal) * share).direction_or(low.normal),
                slope: share.zero(),
            }
        })
    }
}
