//! The hulls and meshes that a page's replays share, within its budget of triangles.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::parts::{MeshList, Triangles};
use super::simplify::{Focus, simplified};
use crate::report::html::json_for_script;
use crate::results::{Recording, Replay};
use crate::scene::{Vec3, math};

/// The most triangles that are drawn of one mesh. Their corners can be counted in 16 bits.
const MESH_TRIANGLES: usize = 20_000;
/// The most that a page stores, and that a replay draws in a frame, over all its views.
const PAGE_TRIANGLES: usize = 80_000;
const FRAME_TRIANGLES: usize = 120_000;
/// However many meshes there are, each may keep this many, so that it keeps a shape.
const FEWEST_TRIANGLES: usize = 48;

pub(crate) struct PageMeshes<'a> {
    pub(super) list: MeshList<'a>,
    /// The most triangles that each may keep.
    limit: usize,
    recordings: Vec<&'a Recording>,
}

impl<'a> PageMeshes<'a> {
    pub fn new(replays: impl Iterator<Item = &'a Replay> + Clone) -> Self {
        let recordings: Vec<_> = replays.clone().flat_map(|replay| &replay.rows).collect();
        let list = MeshList::of(recordings.iter().flat_map(|own| &own.scene.bodies));
        let stored = list.meshes.iter().map(|mesh| mesh.triangles.len()).collect();
        let drawn = replays.map(|replay| counts(&list, &replay.rows));
        let limit = drawn
            .map(|counts| fair_share(counts, FRAME_TRIANGLES))
            .fold(fair_share(stored, PAGE_TRIANGLES), usize::min)
            .clamp(FEWEST_TRIANGLES, MESH_TRIANGLES);
        Self { list, limit, recordings }
    }

    /// What to say under the replay of these rows, if it does not draw every triangle.
    pub(super) fn note(&self, rows: &[Recording]) -> Option<String> {
        let largest = counts(&self.list, rows).into_iter().max()?;
        (largest > self.limit).then(|| {
            format!(
                "Hulls and meshes are drawn with at most {} triangles each; the largest was \
                 simulated with {largest}.",
                self.limit
            )
        })
    }

    /// The element that holds them for the player, or nothing if there are none.
    pub fn element(&self) -> String {
        if self.list.meshes.is_empty() {
            return String::new();
        }
        let meshes = self.list.meshes.iter().enumerate().map(|(place, &mesh)| {
            if mesh.triangles.len() <= self.limit {
                return packed(mesh);
            }
            let (vertices, triangles) = simplified(mesh, self.focus(place), self.limit);
            packed(Triangles { vertices: &vertices, triangles: &triangles })
        });
        let data = json_for_script(&meshes.collect());
        format!("<script type=\"application/json\" class=\"meshes\">{data}</script>")
    }

    /// Where things move about on a mesh of a fixed body, in the mesh's own axes.
    fn focus(&self, place: usize) -> Option<Focus> {
        let mut focus = None;
        for recording in &self.recordings {
            let bodies = recording.scene.bodies.iter().zip(&recording.poses);
            for (body, poses) in bodies.filter(|(body, _)| body.fixed) {
                for part in body.parts.iter().filter(|part| self.list.place(part) == Some(place)) {
                    for (frame, pose) in poses.iter().enumerate() {
                        for (point, radius) in movers(recording, frame) {
                            let offset = math::sub(in_axes_of(pose, point), part.position);
                            let own = math::rotate(math::inverse(part.orientation), offset);
                            focus = Some(Focus::holding(focus, own, radius));
                        }
                    }
                }
            }
        }
        focus
    }
}

/// How many triangles each hull and mesh of these rows has, as often as it appears.
fn counts(list: &MeshList<'_>, rows: &[Recording]) -> Vec<usize> {
    let parts = rows.iter().flat_map(|row| &row.scene.bodies).flat_map(|body| &body.parts);
    parts.filter_map(|part| Some(list.meshes[list.place(part)?].triangles.len())).collect()
}

/// The highest cap on each count under which their sum stays within the budget.
fn fair_share(mut counts: Vec<usize>, mut budget: usize) -> usize {
    counts.sort_unstable();
    for (index, &count) in counts.iter().enumerate() {
        let share = budget / (counts.len() - index);
        if count > share {
            return share;
        }
        budget -= count;
    }
    usize::MAX
}

/// The centre and the radius of each free body and particle in a frame.
fn movers(recording: &Recording, frame: usize) -> impl Iterator<Item = (Vec3, f64)> {
    let bodies = recording.scene.bodies.iter().zip(&recording.poses);
    let bodies = bodies.filter(|(body, _)| !body.fixed).map(move |(body, poses)| {
        let [x, y, z, ..] = poses[frame];
        ([x, y, z], body.shape.bounding_radius())
    });
    let particles = recording.scene.softs.iter().zip(&recording.particles);
    let particles = particles
        .flat_map(move |(soft, all)| &all[frame * soft.points.len()..][..soft.points.len()]);
    bodies.chain(particles.map(|&point| (point, 0.0)))
}

fn in_axes_of(&[x, y, z, qw, qx, qy, qz]: &[f64; 7], point: Vec3) -> Vec3 {
    math::rotate(math::inverse([qw, qx, qy, qz]), math::sub(point, [x, y, z]))
}

/// Coordinates as 32-bit floats, and corners as 16-bit integers.
fn packed(mesh: Triangles<'_>) -> serde_json::Value {
    let vertices = mesh.vertices.iter().flatten().flat_map(|&x| (x as f32).to_le_bytes());
    let corners = mesh.triangles.iter().flatten().flat_map(|&n| (n as u16).to_le_bytes());
    json!({
        "vertices": BASE64_STANDARD.encode(vertices.collect::<Vec<_>>()),
        "triangles": BASE64_STANDARD.encode(corners.collect::<Vec<_>>()),
    })
}

#[cfg(test)]
mod tests {
    use super::fair_share;

    #[test]
    fn small_meshes_leave_their_share_to_large_ones() {
        assert_eq!(fair_share(vec![900, 10, 500, 90], 700), 300);
        assert_eq!(fair_share(vec![10, 690], 700), usize::MAX);
    }
}
