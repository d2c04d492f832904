//! Where a solid meets one triangle: now, or on its way through the step.

use super::super::super::tuning::{DEEP_SHARE, LOOKS};
use super::super::gjk::{self, Nearest};
use super::super::pair::passes;
use super::super::solid::Form;
use super::super::vector::Vector;
use super::Approach;
use super::triangle::Triangle;

/// A neighbour that rises from a plane at less than this slope lies in it. A rim's normal is no more exact.
const LEVEL_SLOPE: f64 = 1e-4;

/// A plane that has the triangle behind it.
#[derive(Clone, Copy)]
pub struct Meeting {
    /// Its gap and its point of the solid are those of now.
    pub nearest: Nearest,
    /// How far the solid will have moved when the two come that near.
    pub shift: Vector,
    /// Its normal is the triangle's.
    pub is_face: bool,
}

impl Meeting {
    /// The gap once the solid has moved this far.
    #[inline]
    pub fn gap_after(&self, shift: Vector) -> f64 {
        self.nearest.gap + self.nearest.normal.dot(shift)
    }
}

impl Approach<'_> {
    /// The nearest points once the solid has moved by `shift`. The triangle's own normal is preferred.
    pub(super) fn meet(&self, triangle: &Triangle, shift: Vector) -> Meeting {
        let (flat, solid) = (triangle.solid(), self.solid.shifted(shift));
        let (pair, preference) = ([&flat, &solid], self.tolerances.preference());
        let face = triangle.normal.toward(shift - triangle.corners[0]);
        let found = if let Form::Capsule { radius, half_length: 0.0 } = solid.form {
            let on_a = triangle.nearest(shift);
            let normal = (shift - on_a).unit().unwrap_or(face);
            Nearest { normal, gap: (shift - on_a).length() - radius, on_a, on_b: shift }
        } else {
            gjk::nearest(&flat, &solid, f64::MAX)
        };
        let flush = preference + if solid.rounding() > 0.0 { 0.0 } else { self.tolerances.skin };
        let face = found.preferring(pair, face, flush);
        let own = || found.preferring(pair, -solid.face_normal(-found.normal)?, preference);
        let mut nearest = face.or_else(own).unwrap_or(found);
        nearest.gap -= nearest.normal.dot(shift);
        nearest.on_b = nearest.on_b - shift;
        Meeting { nearest, shift, is_face: face.is_some() }
    }

    /// Moves the solid from a first `meeting` along `path` until the gap closes, and looks again: conservative
    /// advancement. Gives the plane of the impact and true, or else one that the path does not cross. If it
    /// passes the triangle between two looks, a plane between theirs runs along the path.
    pub(super) fn sweep(
        &self,
        triangle: &Triangle,
        mut meeting: Meeting,
        path: Vector,
    ) -> (Meeting, bool) {
        let (start, slack) = (meeting.shift, self.tolerances.slack());
        for look in 0..LOOKS {
            let closing = -meeting.nearest.normal.dot(path);
            if closing <= slack || meeting.gap_after(start + path) >= -slack {
                return (meeting, false);
            }
            let arrived = if look == 0 { self.tolerances.preference() } else { slack };
            if meeting.gap_after(meeting.shift) <= arrived {
                break;
            }
            let next = self.meet(triangle, start + path * (meeting.gap_after(start) / closing));
            let parting = next.nearest.normal.dot(path);
            if parting > slack {
                let between = meeting.nearest.normal * parting + next.nearest.normal * closing;
                let normal = between.unit().unwrap_or(next.nearest.normal);
                let gap = triangle.solid().separation(&self.solid, normal);
                let nearest = Nearest { normal, gap, ..next.nearest };
                return (Meeting { nearest, is_face: false, ..next }, false);
            }
            meeting = next;
        }
        (meeting, true)
    }

    /// Whether the solid would have to go through another triangle to meet this one so. That is if one that
    /// holds the nearest point rises in front of the plane, as it does across any edge but a ridge.
    pub(super) fn is_inner(&self, triangle: &Triangle, meeting: &Meeting) -> bool {
        let (Nearest { normal, on_a, .. }, near) = (meeting.nearest, self.tolerances.preference());
        let rises = |&corner: &Vector| {
            let height = normal.dot(corner - on_a) - 2.0 * near;
            height > 0.0 && height > LEVEL_SLOPE * (corner - on_a).length()
        };
        let hides = |other: Triangle| {
            other.corners.iter().any(rises) && (other.nearest(on_a) - on_a).length() <= near
        };
        let around = Vector([near; 3]);
        !meeting.is_face
            && (self.fan(triangle, normal).any(hides)
                || self.triangles_within(on_a - around, on_a + around).any(hides))
    }

    /// The way out of an overlap that is shortest for one triangle may lead into the next. This takes
    /// the triangle's normal instead, unless its plane runs deep through the solid.
    pub(super) fn surfacing(&self, triangle: &Triangle, meeting: Meeting) -> Meeting {
        let face = triangle.normal.toward(-triangle.corners[0]);
        let deep = (self.solid.extent(face) + self.solid.extent(-face)) * DEEP_SHARE;
        let nearest = meeting.nearest.preferring([&triangle.solid(), &self.solid], face, deep);
        nearest.map_or(meeting, |nearest| Meeting { nearest, is_face: true, ..meeting })
    }

    /// Whether the solid goes by the triangle's side, to the end of its `path`.
    pub(super) fn goes_by(&self, triangle: &Triangle, meeting: &Meeting, path: Vector) -> bool {
        let (solid, normal) = (self.solid.shifted(meeting.shift), meeting.nearest.normal);
        solid.rounding() == 0.0 && {
            let flat = triangle.solid();
            let features = [&flat.feature(normal), &solid.feature(-normal)];
            passes([&flat, &solid], features, path - meeting.shift, self.tolerances.skin)
        }
    }
}
