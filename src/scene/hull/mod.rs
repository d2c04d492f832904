//! A convex polyhedron.

mod quickhull;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use super::geometry::{self, Digest, GeometryError};
use super::math::{self, Vec3};

/// The convex hull of some points.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Hull {
    vertices: Vec<Vec3>,
    digest: Digest,
    #[serde(skip)]
    triangles: Vec<[u32; 3]>,
    #[serde(skip)]
    moments: Moments,
}

/// What is read of a stored hull. The rest is worked out again, so it cannot be unsound.
#[derive(Deserialize)]
struct Stored {
    vertices: Vec<Vec3>,
    #[serde(default, rename = "digest")]
    _digest: Digest,
}

impl TryFrom<Stored> for Hull {
    type Error = GeometryError;

    fn try_from(stored: Stored) -> Result<Self, GeometryError> {
        Self::new(&stored.vertices)
    }
}

impl PartialEq for Hull {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Hull {
    /// The most corners that a hull may have. Points inside it do not count.
    pub const MOST_VERTICES: usize = 10_000;

    /// The hull of some points, m. Its corners keep their order and their bits.
    pub fn new(points: &[Vec3]) -> Result<Self, GeometryError> {
        geometry::check_points(points)?;
        let (vertices, triangles) = quickhull::hull(points)?;
        let (digest, moments) =
            (geometry::digest(&vertices, &[]), Moments::of(&vertices, &triangles));
        Ok(Self { vertices, digest, triangles, moments })
    }

    /// Its corners, m.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Indices into [`Self::vertices`], anticlockwise as seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// m³
    pub fn volume(&self) -> f64 {
        self.moments.volume
    }

    /// The centre of its volume, m.
    pub fn centroid(&self) -> Vec3 {
        self.moments.centroid
    }

    /// The inertia tensor of a uniform solid of this mass, about the centroid, kg·m².
    pub fn inertia(&self, mass: f64) -> [[f64; 3]; 3] {
        let c = &self.moments.covariance;
        let others = |n: usize| c[(n + 1) % 3][(n + 1) % 3] + c[(n + 2) % 3][(n + 2) % 3];
        [0, 1, 2].map(|i| [0, 1, 2].map(|j| mass * if i == j { others(i) } else { 0.0 - c[i][j] }))
    }

    /// The SHA-256 of its numbers. Equal hulls have the same.
    pub fn digest(&self) -> [u8; 32] {
        self.digest
    }

    pub(super) fn abridged(&self) -> Self {
        Self { vertices: Vec::new(), triangles: Vec::new(), ..*self }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Moments {
    volume: f64,
    centroid: Vec3,
    /// The mean of r·rᵀ over the volume, with r from the centroid, m².
    covariance: [[f64; 3]; 3],
}

impl Moments {
    /// Sums tetrahedra with a common apex inside the hull. With corners a, b and c from the apex, and
    /// s = a + b + c, one has V = a·(b × c)/6, ∫r dV = V·s/4 and ∫r·rᵀ dV = V·(aaᵀ + bbᵀ + ccᵀ + ssᵀ)/20.
    fn of(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        let apex = math::mean(vertices);
        let (mut sixfold, mut first, mut second) = (0.0, [0.0; 3], [[0.0; 3]; 3]);
        for triangle in triangles {
            let [a, b, c] = triangle.map(|corner| math::sub(vertices[corner as usize], apex));
            let (own, sum) = (math::dot(a, math::cross(b, c)), math::add(math::add(a, b), c));
            sixfold += own;
            first = math::add(first, math::scale(sum, own));
            for point in [a, b, c, sum] {
                for (row, x) in second.iter_mut().zip(point) {
                    *row = math::add(*row, point.map(|y| x * y * own));
                }
            }
        }
        let mean = first.map(|x| x / (4.0 * sixfold));
        let covariance = [0, 1, 2]
            .map(|i| [0, 1, 2].map(|j| second[i][j] / (20.0 * sixfold) - mean[i] * mean[j]));
        Self { volume: sixfold / 6.0, centroid: math::add(apex, mean), covariance }
    }
}
