//! One of the shapes that a body is made of.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::math::{IDENTITY, Quat, Vec3};
use super::{Hull, Mesh, Shape, Surface};

/// A part's form, in its own axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Geometry {
    /// A shape about the origin. It is no plane.
    Primitive(Shape),
    /// A convex polyhedron.
    Hull(Arc<Hull>),
    /// Triangles, convex or not. Only a fixed body has them.
    Mesh(Arc<Mesh>),
}

/// A shape that a body carries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// Its form.
    pub geometry: Geometry,
    /// The origin of its axes, from the body's centre of mass and in the body's axes, m.
    pub position: Vec3,
    /// From its axes to the body's.
    pub orientation: Quat,
    /// Its material.
    pub surface: Surface,
}

impl Part {
    /// A part at the body's centre of mass, in the body's axes.
    pub fn new(geometry: Geometry, surface: Surface) -> Self {
        Self { geometry, position: [0.0; 3], orientation: IDENTITY, surface }
    }

    pub(super) fn hash_structure(&self, hasher: &mut impl Hasher) {
        discriminant(&self.geometry).hash(hasher);
        // Each world of a batch may have a hull or a mesh of its own.
        if let Geometry::Primitive(shape) = &self.geometry {
            discriminant(shape).hash(hasher);
        }
    }
}
