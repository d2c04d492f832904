//! The line along which a capsule, or the side of a cylinder, meets a shape.

use std::f64::consts::FRAC_1_SQRT_2;

use super::clip::Largest;
use super::collider::Shape;
use super::distance::{Curve, Sample};
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::ShapeType;
use crate::engine::rigid::tuning::{FLAT_SLOPE, TINY};

/// All points within `radius` of a segment, in a shape's axes.
#[derive(Clone, Copy)]
pub struct Segment<L> {
    pub centre: V3<L>,
    pub along: V3<L>,
    pub half_length: L,
    pub radius: L,
}

/// Where a segment meets a shape.
#[derive(Clone, Copy)]
pub struct SegmentContact<L> {
    /// Out of the shape.
    pub normal: V3<L>,
    /// The ends of the contact, as distances along the segment from its centre.
    pub places: [L; 2],
    pub gaps: [L; 2],
}

/// The first and the last t for which `point` + t·`along` is within `radius` of the origin. If it
/// never is, both are the t that comes nearest.
#[inline(always)]
pub fn chord<L: Lanes>(point: V3<L>, along: V3<L>, radius: L) -> [L; 2] {
    let inverse = along.length().max(L::EPSILON).recip();
    let middle = -point.dot(along) * inverse * inverse;
    let nearest = (point + along * middle).length();
    let half = ((radius - nearest).max(0.0) * (radius + nearest)).sqrt() * inverse;
    [middle - half, middle + half]
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    pub fn at(&self, place: L) -> V3<L> {
        self.centre + self.along * place
    }

    #[inline(always)]
    fn clamp(&self, place: L) -> L {
        place.min(self.half_length).max(-self.half_length)
    }

    /// The part of it that can be nearest to the shape, so that a long rod finds a small body as
    /// precisely as a short one. The distance to a convex shape is convex along it.
    #[inline(always)]
    pub fn beside(&self, shape: &Shape<L>) -> Curve<L> {
        let middle = -self.centre.dot(self.along);
        let ends = [self.clamp(middle - shape.radius), self.clamp(middle + shape.radius)];
        Curve { origin: self.centre, along: self.along, bend: self.along.zero(), ends }
    }

    /// The normal is that of the nearest point. The contact runs along all of the segment that lies
    /// over the shape, so that a falling rod finds its second end in time. Where the gap is least
    /// between those ends, as for crossed rods, the nearest point takes the place of one.
    #[inline(never)]
    pub fn touch(&self, shape: &Shape<L>, noise: L, skin: L) -> SegmentContact<L> {
        kernel!(noise, {
            let nearest = self.beside(shape).nearest(shape);
            // A gap within the skin then lies beside the thinner body by only a small share of it.
            let skin = skin * (shape.thickness / self.radius).min(1.0);
            let [from, to] = self.over(shape, &nearest, noise, skin);
            let mut places =
                [self.clamp(from).min(nearest.place), self.clamp(to).max(nearest.place)];
            let mut rises = places;
            for rise in &mut rises {
                *rise = (shape.distance(self.at(*rise)).0 - nearest.distance).max(0.0);
            }
            let runs = [nearest.place - places[0], places[1] - nearest.place];
            let sags = rises[0].min(rises[1]).gt(noise);
            let shallow = rises[0].lt(runs[0] * FLAT_SLOPE) & rises[1].lt(runs[1] * FLAT_SLOPE);
            let first = runs[0].lt(runs[1]);
            for (end, nearer) in [first, !first].into_iter().enumerate() {
                // Nearly parallel rods bear as far as their gap, a parabola, stays within the skin.
                let kept = rises[end].replace(sags & shallow, rises[end].min(skin));
                let kept = kept.keep(shallow | !(sags & nearer));
                let share = (kept / rises[end].max(TINY)).sqrt();
                let place = nearest.place + (places[end] - nearest.place) * share;
                (places[end], rises[end]) = (places[end].replace(sags, place), kept);
            }
            let base = nearest.distance - self.radius - rises[0].min(rises[1]);
            let gaps = [base + rises[0], base + rises[1]];
            SegmentContact { normal: nearest.normal, places, gaps }
        })
    }

    /// The places between which its line lies over the face or the side that is turned to it.
    #[inline(always)]
    fn over(&self, shape: &Shape<L>, nearest: &Sample<L>, noise: L, skin: L) -> [L; 2] {
        let (normal, size) = (nearest.normal, shape.size);
        if shape.kind == ShapeType::Box {
            let face = Largest::of(normal.abs());
            let (normal, size) = (face.last(normal), face.last(size));
            let (point, along) =
                shadow(face.last(self.centre), face.last(self.along), normal, size.z);
            let mut ends = [-self.half_length, self.half_length];
            for (at, rate, half, lean) in
                [(point.x, along.x, size.x, normal.x), (point.y, along.y, size.y, normal.y)]
            {
                // A rod that leans on an edge, along it, bears on it where it strays a little too.
                let stray = (self.radius * skin * 2.0).sqrt().min(self.radius * lean.abs()) + noise;
                let half = half + stray.keep(rate.abs().lt(FLAT_SLOPE));
                let (at, inverse) =
                    (at * rate.sign(), rate.abs().max(L::EPSILON * L::EPSILON).recip());
                ends = [ends[0].max((-half - at) * inverse), ends[1].min((half - at) * inverse)];
            }
            return ends;
        }
        let (middle, half) = (-self.centre.dot(self.along), size.z * self.along.z.abs());
        let side = [middle - half, middle + half];
        if shape.kind != ShapeType::Cylinder {
            return side;
        }
        let (point, along) = shadow(self.centre, self.along, normal, size.z);
        let (cap, on_cap) = (chord(point, along, size.x), normal.z.abs().gt(FRAC_1_SQRT_2));
        [side[0].replace(on_cap, cap[0]), side[1].replace(on_cap, cap[1])]
    }
}

/// A line's point and direction, projected along `normal` onto the face at z = ±`height`.
#[inline(always)]
fn shadow<L: Lanes>(point: V3<L>, along: V3<L>, normal: V3<L>, height: L) -> (V3<L>, V3<L>) {
    let (zero, side) = (height.zero(), normal.z.sign());
    let lean = v3(normal.x, normal.y, zero) * (side / normal.z.abs().max(0.5));
    (
        V3 { z: zero, ..point } - lean * (point.z - height * side),
        V3 { z: zero, ..along } - lean * along.z,
    )
}
