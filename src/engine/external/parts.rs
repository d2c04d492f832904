//! A body's parts and its inertia tensor, as external engines get them.

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use serde::Serialize;

use super::world::World;
use crate::scene::{self, Geometry, Quat, Shape, Vec3};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Part {
    /// A hull or a mesh has none until [`Meshes::gather`] names it.
    shape: Option<Form>,
    pub position: Vec3,
    pub orientation: Quat,
    pub material: usize,
    #[serde(skip)]
    pub geometry: Geometry,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum Form {
    Primitive(Shape),
    Triangles { kind: &'static str, mesh: String },
}

impl Part {
    pub fn new(part: &scene::Part, material: usize) -> Self {
        let scene::Part { position, orientation, .. } = *part;
        let shape = match part.geometry {
            Geometry::Primitive(shape) => Some(Form::Primitive(shape)),
            _ => None,
        };
        Self { shape, position, orientation, material, geometry: part.geometry.clone() }
    }
}

#[derive(Serialize)]
struct Triangles {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

/// The hulls and meshes of one request, by a hash of their contents. Those that the adapter already
/// holds are `None`.
#[derive(Default, Serialize)]
pub(super) struct Meshes(BTreeMap<String, Option<Triangles>>);

impl Meshes {
    /// Names the hulls and meshes in the worlds' parts. `held` has the names of the last request
    /// that had any, and is brought up to date.
    pub fn gather(worlds: &mut [World], held: &mut BTreeSet<String>) -> Self {
        let mut meshes = BTreeMap::new();
        let bodies = worlds.iter_mut().flat_map(|world| &mut world.bodies);
        for part in bodies.flat_map(|body| &mut body.parts) {
            let (kind, digest, vertices, triangles) = match &part.geometry {
                Geometry::Primitive(_) => continue,
                Geometry::Hull(hull) => ("hull", hull.digest(), hull.vertices(), hull.triangles()),
                Geometry::Mesh(mesh) => ("mesh", mesh.digest(), mesh.vertices(), mesh.triangles()),
            };
            let name = hex::encode(&digest[..8]);
            let whole = || Triangles { vertices: vertices.into(), triangles: triangles.into() };
            meshes.entry(name.clone()).or_insert_with(|| (!held.contains(&name)).then(whole));
            part.shape = Some(Form::Triangles { kind, mesh: name });
        }
        if !meshes.is_empty() {
            *held = meshes.keys().cloned().collect();
        }
        Self(meshes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// An inertia tensor that is not diagonal in its body's axes, in both forms that engines take.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Tensor {
    pub products: Vec3,
    pub principal_inertia: Vec3,
    /// From the principal axes to the body's.
    pub principal_axes: Quat,
}

impl Tensor {
    pub fn of(body: &scene::Body) -> Option<Self> {
        if body.fixed || body.products == [0.0; 3] {
            return None;
        }
        let ([xx, yy, zz], [xy, xz, yz]) = (body.inertia, body.products);
        let eigen = Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz).symmetric_eigen();
        let right_handed = eigen.eigenvectors * eigen.eigenvectors.determinant().signum();
        let q = UnitQuaternion::from(Rotation3::from_matrix_unchecked(right_handed));
        Some(Self {
            products: body.products,
            principal_inertia: eigen.eigenvalues.into(),
            principal_axes: [q.w, q.i, q.j, q.k],
        })
    }
}
