//! A convex polyhedron.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::math::Vec3;

/// The convex hull of some points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hull {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Hull {
    /// Its corners, m.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Indices into [`Self::vertices`], anticlockwise as seen from outside.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// What the worlds of one batch must share of it.
    pub(super) fn hash_structure(&self, hasher: &mut impl Hasher) {
        self.triangles.hash(hasher);
    }
}
