//! A surface of triangles.

#[cfg(test)]
mod tests;
mod tree;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::geometry::{self, Digest, GeometryError};
use super::math::{self, Vec3};
use tree::Tree;

/// A triangle that is lower than this share of its longest side has no area.
const SLIVER_SHARE: f64 = 1e-9;

/// Triangles that share their corners. It is a surface with two sides, whatever their winding, and
/// has no inside.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Mesh {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    digest: Digest,
    #[serde(skip)]
    tree: Tree,
    /// The triangles at each vertex in turn, and where each vertex's begin.
    #[serde(skip)]
    fans: [Vec<u32>; 2],
}

/// What is read of a stored mesh. The rest is worked out again, so it cannot be unsound.
#[derive(Deserialize)]
struct Stored {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    #[serde(default, rename = "digest")]
    _digest: Digest,
}

impl TryFrom<Stored> for Mesh {
    type Error = GeometryError;

    fn try_from(stored: Stored) -> Result<Self, GeometryError> {
        Self::new(stored.vertices, stored.triangles)
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Mesh {
    /// The most triangles that a mesh may have.
    pub const MOST_TRIANGLES: usize = 1_000_000;

    /// A mesh of vertices, m, and triangles of indices into them. Equal vertices are welded, and
    /// triangles that have no area or that repeat another are dropped, as are unused vertices.
    pub fn new(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, GeometryError> {
        if triangles.len() > Self::MOST_TRIANGLES {
            return Err(GeometryError::TooManyTriangles(triangles.len()));
        }
        geometry::check_points(&vertices)?;
        let is_beyond = |corners: &[u32; 3]| corners.iter().any(|&n| n as usize >= vertices.len());
        if let Some(triangle) = triangles.iter().position(is_beyond) {
            return Err(GeometryError::NoSuchVertex { triangle, vertices: vertices.len() });
        }
        let (vertices, triangles) = welded(&vertices, &triangles);
        if triangles.is_empty() {
            return Err(GeometryError::NoTriangles);
        }
        let (digest, tree) =
            (geometry::digest(&vertices, &triangles), Tree::new(&vertices, &triangles));
        Ok(Self { fans: fans(vertices.len(), &triangles), vertices, triangles, digest, tree })
    }

    /// Its corners, m.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Indices into [`Self::vertices`].
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The corners of the triangle with this index, m.
    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        let [a, b, c] = self.triangles[triangle];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    /// The lowest and the highest corner of its bounding box, m.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.tree.bounds()
    }

    /// The ascending indices of the triangles whose bounding boxes meet the box from `low` to `high`.
    pub fn triangles_near(&self, low: Vec3, high: Vec3) -> Vec<usize> {
        let meets = |[from, to]: &[Vec3; 2]| (0..3).all(|n| from[n] <= high[n] && low[n] <= to[n]);
        let mut near = Vec::new();
        self.tree.visit(meets, |triangle| {
            let [a, b, c] = self.corners(triangle);
            let is_beside = |n: usize| {
                (a[n] < low[n] && b[n] < low[n] && c[n] < low[n])
                    || (a[n] > high[n] && b[n] > high[n] && c[n] > high[n])
            };
            if !(0..3).any(is_beside) {
                near.push(triangle);
            }
        });
        near.sort_unstable();
        near
    }

    /// The indices of the triangles that have this vertex.
    pub(crate) fn fan(&self, vertex: u32) -> &[u32] {
        let [triangles, starts] = &self.fans;
        &triangles[starts[vertex as usize] as usize..starts[vertex as usize + 1] as usize]
    }

    /// The SHA-256 of its numbers. Equal meshes have the same.
    pub fn digest(&self) -> [u8; 32] {
        self.digest
    }

    pub(super) fn abridged(&self) -> Self {
        let (vertices, triangles, tree, fans) = Default::default();
        Self { vertices, triangles, digest: self.digest, tree, fans }
    }
}

/// The triangles that count, over vertices in the order of their first use.
fn welded(vertices: &[Vec3], triangles: &[[u32; 3]]) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let (mut points, mut kept) = (Vec::new(), Vec::new());
    let (mut numbers, mut seen) = (HashMap::default(), HashSet::default());
    for triangle in triangles {
        // Adding zero makes one number of both zeros.
        let corners = triangle.map(|corner| vertices[corner as usize].map(|x| x + 0.0));
        if !has_area(corners) {
            continue;
        }
        let own = corners.map(|point| {
            *numbers.entry(point.map(f64::to_bits)).or_insert_with(|| {
                points.push(point);
                points.len() as u32 - 1
            })
        });
        let mut sorted = own;
        sorted.sort_unstable();
        if seen.insert(sorted) {
            kept.push(own);
        }
    }
    (points, kept)
}

/// A counting sort of the triangles by their corners.
fn fans(vertices: usize, triangles: &[[u32; 3]]) -> [Vec<u32>; 2] {
    let (mut sorted, mut starts) = (vec![0; 3 * triangles.len()], vec![0; vertices + 1]);
    triangles.as_flattened().iter().for_each(|&corner| starts[corner as usize] += 1);
    (1..=vertices).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
    for (index, &corner) in triangles.as_flattened().iter().enumerate() {
        starts[corner as usize] -= 1;
        sorted[starts[corner as usize] as usize] = index as u32 / 3;
    }
    [sorted, starts]
}

fn has_area([a, b, c]: [Vec3; 3]) -> bool {
    let sides = [math::sub(b, a), math::sub(c, b), math::sub(a, c)];
    let longest = sides.map(|side| math::dot(side, side)).into_iter().fold(0.0, f64::max);
    let normal = math::cross(sides[0], sides[1]);
    math::length(normal) > longest * SLIVER_SHARE && math::unit(normal).is_some()
}
