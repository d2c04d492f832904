//! Keeps a thin, fast solid from slapping through a mesh.
//!
//! A blow on one of its ends may bring another down within the step, and take its centre through the
//! surface. No path foresees that turn, and a contact shows only one face of a hull. So the points that
//! would come down get contacts of their own, with whichever triangles are under them.

use super::super::super::tuning::{FLAT_SLOPE, REACH_STEPS};
use super::super::least;
use super::super::patch::Patch;
use super::super::solid::Form;
use super::super::vector::{Basis, Vector};
use super::planes::{Plane, SAFE_SHARE};
use super::triangle::Triangle;
use super::{Approach, MeshPatch};

/// A point within this share of the solid's radius from a feature is part of it, as all of a rim is of
/// the polygon that stands for its cap.
const SHOWN_SHARE: f64 = 0.01;
/// The most pressing planes, whose blows are allowed for.
const MOST_BLOWS: usize = 2;

impl Approach<'_> {
    /// The lowest point after the largest turn toward each of four sides, unless a plane holds it already.
    pub(super) fn outriggers(&self, planes: &[Plane]) -> Vec<MeshPatch> {
        let (solid, mut seen, mut found) = (&self.solid, Vec::new(), Vec::new());
        let is_ball = matches!(solid.form, Form::Capsule { half_length: 0.0, .. });
        if is_ball || self.margin < self.thickness * SAFE_SHARE {
            return found;
        }
        let turn = (self.margin * REACH_STEPS / solid.radius).min(1.0);
        for plane in planes.iter().take(MOST_BLOWS) {
            let [x, y, up] = Basis::around(plane.meeting.nearest.normal).0;
            for core in [x, -x, y, -y].map(|side| solid.support(side * turn - up)) {
                if !seen.contains(&core) {
                    seen.push(core);
                    found.extend(self.outrigger(core, planes));
                }
            }
        }
        found
    }

    /// Of a point of the solid's core, if it is over the face of its nearest triangle.
    fn outrigger(&self, core: Vector, planes: &[Plane]) -> Option<MeshPatch> {
        let (solid, rounding) = (&self.solid, self.solid.rounding());
        let around = Vector([self.margin + rounding; 3]);
        let distance = |triangle: &Triangle| (core - triangle.nearest(core)).length();
        let triangle = least(self.triangles_within(core - around, core + around), distance)?;
        let (way, normal) =
            (core - triangle.nearest(core), triangle.normal.toward(-triangle.corners[0]));
        let (point, gap) = (core - normal * rounding, way.dot(normal) - rounding);
        let holds = |plane: &Plane| {
            let up = plane.meeting.nearest.normal;
            plane.hides(&triangle, self.tolerances.preference())
                && (solid.feature(-up).nearest(point) - point).length() < solid.radius * SHOWN_SHARE
        };
        let is_over = way.across(normal).length() <= FLAT_SLOPE * way.length();
        (is_over && gap > 0.0 && gap < self.margin && !planes.iter().any(holds)).then(|| {
            MeshPatch {
                patch: Patch::point(normal, point, gap),
                corners: triangle.corners.to_vec(),
                is_face: true,
            }
        })
    }
}
