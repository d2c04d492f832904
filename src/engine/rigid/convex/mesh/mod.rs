//! The contacts of a convex solid with a mesh.
//!
//! The room that the solid has is bounded by a few planes. Each has some triangles behind it, and gives one
//! contact for all of them. So triangles in one plane act as one floor, however they are cut, and the solid
//! never meets an edge between them. That holds whether or not the triangles share their corners.

mod outriggers;
mod planes;
mod sheet;
mod sweep;
mod triangle;

use super::feature::Window;
use super::patch::Patch;
use super::solid::Solid;
use super::vector::{Basis, Vector};
use super::{Tolerances, least};
use crate::scene::Mesh;

/// The most contacts of one collider with one mesh. Those that the step leaves the most room are dropped.
pub const MOST_PATCHES: usize = 32;

/// A solid near a mesh, in the mesh's axes and from the solid's centre.
pub struct Approach<'a> {
    pub mesh: &'a Mesh,
    /// Where that centre is among the mesh's vertices.
    pub origin: Vector,
    pub solid: Solid<'a>,
    /// How its centre is expected to move against the mesh in this step, and its rotation vector.
    pub travel: Vector,
    pub turn: Vector,
    /// What a blow adds to that travel, once a solve has shown it. The mesh itself may have dealt it.
    pub kick: Vector,
    /// A wider gap makes no contact.
    pub margin: f64,
    /// The solid's least half-extent.
    pub thickness: f64,
    pub tolerances: Tolerances,
}

/// A contact with some triangles.
#[derive(Clone)]
pub struct MeshPatch {
    pub patch: Patch,
    /// The triangles' corners, from the solid's centre.
    corners: Vec<Vector>,
    /// Its normal is that of a triangle.
    pub is_face: bool,
}

impl MeshPatch {
    /// The largest `direction`·p of its triangles' points p, from the solid's centre.
    pub fn extent(&self, direction: Vector) -> f64 {
        least(&self.corners, |own| -own.dot(direction)).map_or(0.0, |own| own.dot(direction))
    }

    /// From the mesh's axes to the outer ones.
    pub fn turn(&mut self, axes: &Basis) {
        let normal = axes.out(self.patch.normal());
        let [x, y, _] = self.patch.basis.0.map(|axis| axes.out(axis));
        self.patch.basis = Basis([x, y, normal.unit().unwrap_or(normal)]);
        self.corners.iter_mut().for_each(|corner| *corner = axes.out(*corner));
    }
}

/// The most pressing first.
pub fn patches(approach: &Approach<'_>) -> Vec<MeshPatch> {
    let Approach { solid, margin, tolerances, .. } = approach;
    let mut planes = planes::around(approach);
    planes.truncate(MOST_PATCHES);
    let (mut found, mut spare, mut spots) = (Vec::new(), approach.outriggers(&planes), Vec::new());
    for plane in planes {
        let (nearest, is_face) = (plane.meeting.nearest, plane.meeting.is_face);
        let mut window = Window::new(solid.feature(-nearest.normal), *tolerances);
        // The triangles are put under the solid as they will be when it meets them.
        let aside = plane.meeting.shift.across(nearest.normal);
        spots.clear();
        for triangle in &plane.triangles {
            window.clip(&triangle.map(|corner| corner - aside), &mut spots);
        }
        let (level, mut next) = sheet::split(&spots, *tolerances);
        next.retain(|spot| spot.gap < *margin);
        let corners = plane.triangles.into_flattened();
        let raised = (plane.overlap - nearest.gap).max(0.0);
        let patch = |spots| {
            let mut patch = nearest.patch(&window, spots, solid, *tolerances);
            // A plane that lies ahead may not invent an overlap.
            patch.widen((plane.overlap - patch.least_gap()).clamp(0.0, raised));
            MeshPatch { patch, corners: corners.clone(), is_face }
        };
        found.push(patch(level));
        spare.extend(next.into_iter().map(|spot| patch(vec![spot])));
    }
    spare.sort_by(|one, two| one.patch.least_gap().total_cmp(&two.patch.least_gap()));
    found.extend(spare);
    found.truncate(MOST_PATCHES);
    found
}
