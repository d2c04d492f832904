//! A surface of triangles.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::math::Vec3;

/// Triangles that share their corners.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mesh {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Its corners, m.
    pub fn vertices(&self) -> &[Vec3] {
        &self.vertices
    }

    /// Indices into [`Self::vertices`].
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// What the worlds of one batch must share of it.
    pub(super) fn hash_structure(&self, hasher: &mut impl Hasher) {
        self.triangles.hash(hasher);
    }
}
