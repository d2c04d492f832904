//! What a solid turns to a plane, and the part of another's that lies under it.

use super::super::tuning::FLAT_SLOPE;
use super::Tolerances;
use super::outline::{Spot, nearest_on, sides};
use super::solid::STEEPEST;
use super::vector::{Basis, Vector};

/// The normal of a round side is found to within this angle, and so is the line that it touches on.
const ROUND_ANGLE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Face,
    /// Of a cylinder.
    Cap,
    /// An edge, or the lowest line of a round side.
    Line {
        radius: f64,
    },
    Point,
}

pub struct Feature {
    pub kind: Kind,
    /// Anticlockwise about the normal. A line begins at its foremost end.
    pub corners: Vec<Vector>,
    /// Outward. Of a line or a point, that of the most level plane through it.
    normal: Vector,
    /// What it is turned to.
    direction: Vector,
}

/// A plane along a contact's normal. What has `outward`·p beyond the `limit` is outside.
#[derive(Clone, Copy)]
pub struct Side {
    pub outward: Vector,
    pub limit: f64,
}

impl Feature {
    pub fn new(mut kind: Kind, mut corners: Vec<Vector>, direction: Vector) -> Self {
        let first = corners[0];
        let normal = if corners.len() > 2 {
            let area = |sum, [b, c]: [Vector; 2]| sum + (b - first).cross(c - first);
            sides(&corners).fold(Vector::ZERO, area).unit()
        } else {
            let along = corners.get(1).and_then(|&second| (second - first).unit());
            let level = along.map(|along| direction.across(along));
            let normal = level.filter(|own| own.length() > STEEPEST).and_then(Vector::unit);
            if normal.is_none() {
                (kind, corners) = (Kind::Point, vec![first]);
            } else if !matches!(kind, Kind::Line { .. }) {
                kind = Kind::Line { radius: 0.0 };
            }
            normal
        };
        Self { kind, corners, normal: normal.unwrap_or(direction), direction }
    }

    /// The planes that bound it, as seen along its direction. A line's last two run along it.
    pub fn sides(&self) -> impl Iterator<Item = Side> + '_ {
        let is_line = matches!(self.kind, Kind::Line { .. });
        let ends = sides(&self.corners)
            .take(if is_line { 2 } else { 0 })
            .map(|[from, to]| (to, (to - from).across(self.direction)));
        let along = sides(&self.corners).map(|[from, to]| (to, (to - from).cross(self.direction)));
        ends.chain(along).filter_map(|(point, outward)| {
            outward.unit().map(|outward| Side { outward, limit: outward.dot(point) })
        })
    }

    /// Its point that is nearest to `point`.
    pub fn nearest(&self, point: Vector) -> Vector {
        nearest_on(&self.corners, self.normal, point)
    }
}

/// B's feature, through which A is seen along the contact's normal.
pub struct Window {
    pub feature: Feature,
    /// Its z is the normal, from A to B.
    pub basis: Basis,
    sides: Vec<Side>,
    tolerances: Tolerances,
    /// Room for the polygon that is being clipped.
    rings: [Vec<Vector>; 2],
}

impl Window {
    pub fn new(feature: Feature, tolerances: Tolerances) -> Self {
        let (basis, sides) = (Basis::around(-feature.direction), feature.sides().collect());
        Self { feature, basis, sides, tolerances, rings: Default::default() }
    }

    /// The spot of B that is above a point of A. For B's plane through c with the normal m, the gap along
    /// n is m·(c − p)/(m·n).
    pub fn above(&self, point: Vector) -> Spot {
        let (Feature { kind, corners, normal, .. }, up) = (&self.feature, self.basis.0[2]);
        let gap = normal.dot(corners[0] - point) / normal.dot(up);
        let on_b = point + up * gap;
        let on_b = if let Kind::Line { .. } = kind { self.feature.nearest(on_b) } else { on_b };
        Spot::new(self.basis.local(on_b), gap)
    }

    /// Adds the spots above what it shows of a polygon or a line, by Sutherland and Hodgman's clipping.
    pub fn clip(&mut self, polygon: &[Vector], spots: &mut Vec<Spot>) {
        if self.sides.is_empty() {
            return;
        }
        let (slack, width) = (self.tolerances.slack(), self.half_width(polygon));
        let [mut ring, mut next] = std::mem::take(&mut self.rings);
        ring.clear();
        ring.extend(polygon);
        for (index, Side { outward, limit }) in self.sides.iter().enumerate() {
            let limit = limit + if index < 2 { slack } else { width };
            if ring.iter().all(|corner| outward.dot(*corner) <= limit) {
                continue;
            }
            next.clear();
            for [from, to] in sides(&ring) {
                let [before, after] = [outward.dot(from) - limit, outward.dot(to) - limit];
                if before <= 0.0 {
                    next.push(from);
                }
                if (before <= 0.0) != (after <= 0.0) {
                    next.push(from + (to - from) * (before / (before - after)));
                }
            }
            std::mem::swap(&mut ring, &mut next);
            if ring.is_empty() {
                break;
            }
        }
        spots.extend(ring.iter().map(|&corner| self.above(corner)));
        self.rings = [ring, next];
    }

    /// How far beside its line a round side bears. Along an edge of the polygon, that is for as long as
    /// its gap, a parabola, stays within the skin: the point where they cross would race from end to end.
    fn half_width(&self, polygon: &[Vector]) -> f64 {
        let (Feature { kind, corners, .. }, slack) = (&self.feature, self.tolerances.slack());
        let Kind::Line { radius } = *kind else { return slack };
        let (along, up) = (corners[1] - corners[0], self.basis.0[2]);
        let top = polygon.iter().map(|corner| up.dot(*corner)).fold(f64::MIN, f64::max);
        let runs_along = |[from, to]: [Vector; 2]| {
            let (edge, beside) =
                (to - from, |own: Vector| up.dot(own) < top - self.tolerances.skin);
            edge.cross(along).length() < FLAT_SLOPE * edge.length() * along.length()
                && !(beside(from) || beside(to))
        };
        let stray = (2.0 * radius * self.tolerances.skin).sqrt();
        let is_face = |&corner: &Vector| up.dot(corner) > top - self.tolerances.preference();
        let leans =
            sides(polygon).any(runs_along) && !(polygon.len() > 2 && polygon.iter().all(is_face));
        slack + if leans { stray } else { radius * ROUND_ANGLE }
    }
}
