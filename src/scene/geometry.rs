//! What hulls and meshes share: their errors, and the digest that stands for their numbers.

use std::borrow::Cow;
use std::sync::Arc;

use sha2::{Digest as _, Sha256};

use super::{Geometry, Hull, Mesh, Scene, Vec3};

/// The largest coordinate, m. Far beyond any scene, and far below where a volume overflows.
const FARTHEST: f64 = 1e9;

/// Why some points or triangles make no hull or mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GeometryError {
    /// A hull of no points.
    #[error("the hull has no points")]
    NoPoints,
    /// A hull without volume.
    #[error("the hull is flat: its points lie in one plane, so it has no volume")]
    Flat,
    /// The point with this index, from 0, is not finite or is absurdly far out.
    #[error("point {} has a coordinate that is not a finite number within ±{FARTHEST:e} m", .0 + 1)]
    NotFinite(usize),
    /// More than [`Hull::MOST_VERTICES`].
    #[error("the hull has more than {} corners", Hull::MOST_VERTICES)]
    TooManyVertices,
    /// A mesh of which nothing is left.
    #[error("the mesh has no triangle with an area")]
    NoTriangles,
    /// This many, which is more than [`Mesh::MOST_TRIANGLES`].
    #[error("the mesh has {} triangles, and may have {}", .0, Mesh::MOST_TRIANGLES)]
    TooManyTriangles(usize),
    /// A triangle names a vertex that is not there.
    #[error("triangle {} names a vertex beyond the {vertices} that there are", .triangle + 1)]
    NoSuchVertex {
        /// Its index, from 0.
        triangle: usize,
        /// How many vertices there are.
        vertices: usize,
    },
}

pub(super) fn check_points(points: &[Vec3]) -> Result<(), GeometryError> {
    let unsound = points.iter().position(|point| !point.iter().all(|x| x.abs() <= FARTHEST));
    unsound.map_or(Ok(()), |index| Err(GeometryError::NotFinite(index)))
}

/// The lowest and the highest corner of the box round some points.
pub(crate) fn bounds(points: impl IntoIterator<Item = Vec3>) -> [Vec3; 2] {
    points.into_iter().fold([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]], |[low, high], point| {
        [[0, 1, 2].map(|n| low[n].min(point[n])), [0, 1, 2].map(|n| high[n].max(point[n]))]
    })
}

pub(super) type Digest = [u8; 32];

pub(super) fn digest(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Digest {
    let mut hasher = Sha256::new();
    hasher.update((vertices.len() as u64).to_le_bytes());
    hasher.update(bytemuck::cast_slice(vertices));
    hasher.update(bytemuck::cast_slice(triangles));
    hasher.finalize().into()
}

impl Scene {
    /// The scene with only the digest of each hull and mesh: short to encode as a key, and not to be run.
    pub(crate) fn abridged(&self) -> Cow<'_, Self> {
        if !self.has_hulls_or_meshes() {
            return Cow::Borrowed(self);
        }
        let mut scene = self.clone();
        for part in scene.bodies.iter_mut().flat_map(|body| &mut body.parts) {
            match &mut part.geometry {
                Geometry::Primitive(_) => {}
                Geometry::Hull(hull) => *hull = Arc::new(hull.abridged()),
                Geometry::Mesh(mesh) => *mesh = Arc::new(mesh.abridged()),
            }
        }
        Cow::Owned(scene)
    }

    pub(crate) fn has_hulls_or_meshes(&self) -> bool {
        let mut parts = self.bodies.iter().flat_map(|body| &body.parts);
        parts.any(|part| !matches!(part.geometry, Geometry::Primitive(_)))
    }
}
