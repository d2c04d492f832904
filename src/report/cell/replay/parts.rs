//! A body's parts as JSON. They name their hulls and meshes by a place in a list that holds each once.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::scene::{Body, Geometry, Part, Vec3};

/// The triangles of a hull or a mesh.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Triangles<'a> {
    pub triangles: &'a [[u32; 3]],
    pub vertices: &'a [Vec3],
}

impl<'a> Triangles<'a> {
    fn of(part: &'a Part) -> Option<Self> {
        match &part.geometry {
            Geometry::Primitive(_) => None,
            Geometry::Hull(own) => {
                Some(Self { triangles: own.triangles(), vertices: own.vertices() })
            }
            Geometry::Mesh(own) => {
                Some(Self { triangles: own.triangles(), vertices: own.vertices() })
            }
        }
    }
}

/// The distinct hulls and meshes of some bodies.
#[derive(Default)]
pub(super) struct MeshList<'a> {
    pub meshes: Vec<Triangles<'a>>,
    /// By address, so that a mesh that many parts point to is hashed once.
    places: HashMap<*const Vec3, usize>,
}

impl<'a> MeshList<'a> {
    pub fn of(bodies: impl Iterator<Item = &'a Body>) -> Self {
        let mut list = Self::default();
        let mut by_content = foldhash::HashMap::default();
        for mesh in bodies.flat_map(|body| &body.parts).filter_map(Triangles::of) {
            list.places.entry(mesh.vertices.as_ptr()).or_insert_with(|| {
                let bits: &[u64] = bytemuck::cast_slice(mesh.vertices);
                *by_content.entry((bits, mesh.triangles)).or_insert_with(|| {
                    list.meshes.push(mesh);
                    list.meshes.len() - 1
                })
            });
        }
        list
    }

    /// Where the triangles of a part of one of those bodies are, if it has any.
    pub fn place(&self, part: &Part) -> Option<usize> {
        Triangles::of(part).map(|mesh| self.places[&mesh.vertices.as_ptr()])
    }

    pub fn parts(&self, body: &Body) -> Vec<Value> {
        let described = |part: &Part| {
            let shape = match part.geometry {
                Geometry::Primitive(shape) => json!(shape),
                Geometry::Hull(_) => json!({ "kind": "hull", "mesh": self.place(part) }),
                Geometry::Mesh(_) => json!({ "kind": "mesh", "mesh": self.place(part) }),
            };
            let pose = [&part.position[..], &part.orientation[..]].concat();
            json!({ "shape": shape, "pose": pose })
        };
        body.parts.iter().map(described).collect()
    }
}
