//! The hulls and meshes of a batch. Each world may have its own, and equal ones are prepared once.

use std::sync::Arc;

use foldhash::HashMap;

use super::convex::Polytope;
use crate::scene::{Geometry, Mesh, Scene};

#[derive(Default)]
pub struct Geometries {
    /// By their digests.
    polytopes: HashMap<[u8; 32], Arc<Polytope>>,
    /// For each collider of each world, or empty if all are primitives.
    details: Vec<Option<Detail>>,
    colliders: usize,
    /// How many colliders are meshes.
    pub meshes: usize,
}

/// What a collider's size does not say.
pub enum Detail {
    Hull(Arc<Polytope>),
    Mesh(Arc<Mesh>),
}

impl Geometries {
    pub fn new(scenes: &[Scene], colliders: usize) -> Self {
        let mut all = Self { colliders, ..Self::default() };
        if !scenes[0].has_hulls_or_meshes() {
            return all;
        }
        for body in scenes.iter().flat_map(|scene| &scene.bodies) {
            all.details.extend(body.colliders().iter().map(|part| match &part.geometry {
                Geometry::Primitive(_) => None,
                Geometry::Mesh(mesh) => Some(Detail::Mesh(mesh.clone())),
                Geometry::Hull(hull) => {
                    let entry = all.polytopes.entry(hull.digest());
                    Some(Detail::Hull(entry.or_insert_with(|| Polytope::new(hull).into()).clone()))
                }
            }));
        }
        let is_mesh = |own: &&Option<Detail>| matches!(own, Some(Detail::Mesh(_)));
        all.meshes = all.details[..colliders].iter().filter(is_mesh).count();
        all
    }

    /// Of a hull of one of the scenes.
    pub fn polytope(&self, digest: [u8; 32]) -> &Polytope {
        &self.polytopes[&digest]
    }

    /// Of a collider in the batch's `world`.
    pub fn get(&self, collider: usize, world: usize) -> Option<&Detail> {
        self.details.get(world * self.colliders + collider)?.as_ref()
    }
}
