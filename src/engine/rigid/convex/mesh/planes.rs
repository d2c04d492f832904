//! Chooses the planes that bound a solid's room, from the nearest triangle outward.
//!
//! A triangle that is behind a plane already joins it. Any other gives a new plane if the solid touches it,
//! may come to, or hits it along its path, which the planes so far deflect. Those that it misses wait
//! until the path is final, as most are then behind a plane that it hits.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::super::super::tuning::{REACH_STEPS, STRAY_SKINS};
use super::super::solid::Form;
use super::super::vector::{Basis, Vector};
use super::Approach;
use super::sweep::Meeting;
use super::triangle::Triangle;

/// An overlap up to this share of the solid's thickness leaves its centre well on its own side. So a
/// triangle that it is not expected to meet needs no plane, unless it could go in deeper.
pub const SAFE_SHARE: f64 = 0.5;
/// Passes over the planes that deflect the path, for those that meet in a groove.
const DEFLECTIONS: usize = 3;

pub struct Plane {
    pub meeting: Meeting,
    /// Of the mesh along the normal.
    height: f64,
    /// The gap of its first triangle now, if that is negative, and else zero.
    pub overlap: f64,
    pub triangles: Vec<[Vector; 3]>,
}

impl Plane {
    /// Whether a triangle stands out of it by no more than this.
    #[inline]
    pub fn hides(&self, triangle: &Triangle, proud: f64) -> bool {
        triangle.is_below(self.meeting.nearest.normal, self.height + proud)
    }
}

/// A triangle, and where it is nearest to the solid now.
struct Candidate<'a> {
    triangle: &'a Triangle,
    meeting: Meeting,
    is_inner: bool,
}

struct Room<'a> {
    approach: &'a Approach<'a>,
    planes: Vec<Plane>,
    /// The travel that the planes allow, and the shift that takes the solid a skin clear of them.
    travel: Vector,
    lift: Vector,
}

/// The planes that the solid touches, and then the others by the room that they leave it.
pub fn around(approach: &Approach<'_>) -> Vec<Plane> {
    let (triangles, tolerances) = (within_margin(approach), approach.tolerances);
    let mut room =
        Room { approach, planes: Vec::new(), travel: approach.travel, lift: Vector::ZERO };
    // A triangle is met only once its bound is the least. It then waits again, under its true gap.
    let entry = |gap: f64, index: usize, met: Option<usize>| Reverse((ordered(gap), index, met));
    let bounds = triangles.iter().enumerate().map(|(index, own)| entry(own.0, index, None));
    let (mut queue, mut meetings, mut missed) =
        (BinaryHeap::from_iter(bounds), Vec::new(), Vec::new());
    while let Some(Reverse((_, index, met))) = queue.pop() {
        let triangle = &triangles[index].1;
        if room.joins(triangle) {
            continue;
        }
        let meeting = met.map_or_else(|| approach.meet(triangle, Vector::ZERO), |at| meetings[at]);
        let gap = meeting.nearest.gap;
        if gap >= approach.margin {
            continue;
        } else if queue.peek().is_some_and(|next| next.0.0 < ordered(gap - tolerances.slack())) {
            queue.push(entry(gap, index, Some(meetings.len())));
            meetings.push(meeting);
            continue;
        }
        let own = Candidate { triangle, meeting, is_inner: approach.is_inner(triangle, &meeting) };
        if let Some(clear) = room.offer(&own) {
            missed.push((own, clear, room.travel));
        }
    }

    room.travel = room.travel + approach.kick;
    room.deflect();
    let deep = approach.thickness * SAFE_SHARE;
    for (own, clear, travel) in missed {
        if room.joins(own.triangle) {
            continue;
        }
        let clear = if travel == room.travel { Some(clear) } else { room.offer(&own) };
        let gap = own.meeting.nearest.gap;
        let is_safe =
            || approach.margin - gap < deep || room.plane_before(own.triangle, deep).is_some();
        if let Some(clear) = clear.filter(|_| !(own.is_inner && is_safe())) {
            room.add(own.triangle, clear, gap);
        }
    }

    let Room { mut planes, travel, .. } = room;
    let rank = |Plane { meeting, .. }: &Plane| {
        let touches = meeting.nearest.gap < tolerances.skin * STRAY_SKINS;
        if touches { f64::MIN } else { meeting.gap_after(travel) }
    };
    planes.sort_by(|one, two| rank(one).total_cmp(&rank(two)));
    planes
}

/// An integer that sorts as the number does.
fn ordered(number: f64) -> i64 {
    let bits = number.to_bits().cast_signed();
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

/// The triangles that may be, each with a bound: its widest gap along a few directions.
fn within_margin(approach: &Approach<'_>) -> Vec<(f64, Triangle)> {
    let Approach { solid, margin, .. } = approach;
    let reach = |axes: Basis, sign: f64| Vector(axes.0.map(|axis| solid.extent(axis * sign)));
    let wider = Vector([*margin; 3]);
    let (low, high) = (-reach(Basis::IDENTITY, -1.0) - wider, reach(Basis::IDENTITY, 1.0) + wider);
    let [behind, ahead] = [reach(solid.axes, -1.0).0, reach(solid.axes, 1.0).0];
    let bound = |triangle: &Triangle| {
        let [a, b, c] = triangle.corners;
        if let Form::Capsule { half_length: 0.0, radius } = solid.form {
            return triangle.nearest(Vector::ZERO).length() - radius;
        }
        let away = triangle.normal.toward(a);
        let along = |n: usize| {
            let (p, q, r) =
                (solid.axes.0[n].dot(a), solid.axes.0[n].dot(b), solid.axes.0[n].dot(c));
            (p.min(q).min(r) - ahead[n]).max(-p.max(q).max(r) - behind[n])
        };
        (0..3).map(along).fold(away.dot(a) - solid.extent(away), f64::max)
    };
    let bounded = approach.triangles_within(low, high).map(|triangle| (bound(&triangle), triangle));
    bounded.filter(|(bound, _)| bound < margin).collect()
}

impl Room<'_> {
    fn plane_before(&self, triangle: &Triangle, proud: f64) -> Option<usize> {
        self.planes.iter().position(|plane| plane.hides(triangle, proud))
    }

    fn joins(&mut self, triangle: &Triangle) -> bool {
        let plane = self.plane_before(triangle, self.approach.tolerances.preference());
        plane.map(|plane| self.planes[plane].triangles.push(triangle.corners)).is_some()
    }

    /// How the solid's point of a meeting is expected to move.
    fn path(&self, meeting: &Meeting) -> Vector {
        self.travel + self.approach.turn.cross(meeting.nearest.on_b)
    }

    /// Adds a triangle's plane if it is needed for sure. Otherwise it gives one that would do no harm.
    fn offer(
        &mut self,
        &Candidate { triangle, meeting: now, is_inner }: &Candidate<'_>,
    ) -> Option<Meeting> {
        let (approach, path) = (self.approach, self.path(&now));
        let (meeting, is_needed) = if !is_inner {
            let (own, hits) = approach.sweep(triangle, now, path);
            (own, own.shift == Vector::ZERO || (hits && !approach.is_inner(triangle, &own)))
        } else if now.nearest.gap.min(now.gap_after(path * REACH_STEPS)) > self.lift.length() {
            (now, false)
        } else {
            // Lifted, the solid passes over the inner edge to the face beyond. A longer path then does no harm.
            let lifted = approach.meet(triangle, self.lift);
            if lifted.gap_after(self.lift) < 0.0 {
                let is_inner = approach.is_inner(triangle, &lifted);
                (if is_inner { approach.surfacing(triangle, lifted) } else { lifted }, true)
            } else {
                match approach.sweep(triangle, lifted, path * REACH_STEPS) {
                    (hit, true) if !approach.is_inner(triangle, &hit) => (hit, true),
                    _ => (approach.sweep(triangle, lifted, path).0, false),
                }
            }
        };
        if is_needed {
            self.add(triangle, meeting, now.nearest.gap);
        }
        (!is_needed).then_some(meeting)
    }

    /// The `gap` is the triangle's now.
    fn add(&mut self, triangle: &Triangle, meeting: Meeting, gap: f64) {
        if !self.approach.goes_by(triangle, &meeting, self.path(&meeting)) {
            let height = triangle.solid().extent(meeting.nearest.normal);
            let overlap =
                if meeting.shift == Vector::ZERO { meeting.nearest.gap } else { gap }.min(0.0);
            self.planes.push(Plane { meeting, height, overlap, triangles: vec![triangle.corners] });
            self.deflect();
        }
    }

    fn deflect(&mut self) {
        for Plane { meeting, overlap, .. } in (0..DEFLECTIONS).flat_map(|_| &self.planes) {
            let (normal, gap) = (meeting.nearest.normal, meeting.nearest.gap.max(*overlap));
            let excess = -gap.max(0.0) - normal.dot(self.path(meeting));
            self.travel = self.travel + normal * excess.max(0.0);
            let depth = self.approach.tolerances.skin - gap - normal.dot(self.lift);
            self.lift = self.lift + normal * depth.max(0.0);
        }
    }
}
