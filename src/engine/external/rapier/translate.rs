//! Bodies and shapes in Rapier's terms.

use rapier3d::prelude::*;

use crate::engine::external::world::{Body, Motion};
use crate::scene::{Combine, Geometry, Part, Quat, Shape, Vec3, math};

pub(super) fn vector(v: Vec3) -> Vector {
    Vector::from_array(v.map(|x| x as f32))
}

pub(super) fn plain(v: Vector) -> Vec3 {
    v.to_array().map(f64::from)
}

pub(super) fn rotation(q: Quat) -> Rotation {
    let [w, x, y, z] = q.map(|part| part as f32);
    Rotation::from_xyzw(x, y, z, w)
}

/// The body, moved by `offset`. It never sleeps, and its spin is not capped.
pub(super) fn body(body: &Body, offset: Vec3) -> RigidBodyBuilder {
    let builder = match body.motion {
        Motion::Free => RigidBodyBuilder::dynamic(),
        Motion::Static => RigidBodyBuilder::fixed(),
        Motion::Prescribed => RigidBodyBuilder::kinematic_velocity_based(),
    };
    let place = vector(math::add(body.position, offset));
    let open = body.locked.map(|locked| !locked);
    let builder = builder
        .pose(Pose::from_parts(place, rotation(body.orientation)))
        .linvel(vector(body.velocity))
        .angvel(vector(body.spin))
        .enabled_translations(open[0], open[1], open[2])
        .enabled_rotations(open[3], open[4], open[5])
        .can_sleep(false)
        .allow_fast_rotation(true);
    if body.motion != Motion::Free {
        return builder;
    }
    let principal = body.tensor.map(|own| (own.principal_inertia, own.principal_axes));
    let (moments, axes) = principal.unwrap_or((body.inertia, math::IDENTITY));
    builder.additional_mass_properties(MassProperties::with_principal_inertia_frame(
        Vector::ZERO,
        body.mass as f32,
        vector(moments),
        rotation(axes),
    ))
}

fn primitive(shape: Shape) -> ColliderBuilder {
    match shape {
        Shape::Plane { normal } => ColliderBuilder::new(SharedShape::halfspace(vector(normal))),
        Shape::Sphere { radius } => ColliderBuilder::ball(radius as f32),
        Shape::Box { half_extents: [x, y, z] } => {
            ColliderBuilder::cuboid(x as f32, y as f32, z as f32)
        }
        Shape::Capsule { radius, half_length } => {
            ColliderBuilder::capsule_z(half_length as f32, radius as f32)
        }
        // Rapier's cylinder stands along y.
        Shape::Cylinder { radius, half_length } => {
            ColliderBuilder::cylinder(half_length as f32, radius as f32)
                .rotation(Vector::X * std::f32::consts::FRAC_PI_2)
        }
    }
}

/// A massless collider: the body holds the mass. `None` if Rapier refuses the shape.
pub(super) fn collider(body: &Body, part: &Part, combine: Combine) -> Option<ColliderBuilder> {
    let points = |vertices: &[Vec3]| vertices.iter().copied().map(vector).collect::<Vec<_>>();
    let builder = match &part.geometry {
        Geometry::Primitive(shape) => primitive(*shape),
        Geometry::Hull(hull) => ColliderBuilder::convex_hull(&points(hull.vertices()))?,
        Geometry::Mesh(mesh) => {
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
            ColliderBuilder::trimesh_with_flags(
                points(mesh.vertices()),
                mesh.triangles().into(),
                flags,
            )
            .ok()?
        }
    };
    let pose =
        Pose::from_parts(vector(part.position), rotation(part.orientation)) * builder.position;
    // Rapier adds even a massless collider to a body's inertia if it has a pose of its own, and
    // finds the principal axes anew, at times wrongly. So the pose goes inside a compound shape.
    let builder =
        match body.motion == Motion::Free && (!body.parts.is_empty() || body.tensor.is_some()) {
            true => ColliderBuilder::compound(vec![(pose, builder.shape)])
                .mass_properties(MassProperties::default()),
            false => builder.position(pose).density(0.0),
        };
    let rule = match combine {
        Combine::Geometric => CoefficientCombineRule::GeometricMean,
        Combine::Min => CoefficientCombineRule::Min,
        Combine::Max => CoefficientCombineRule::Max,
        Combine::Mean => CoefficientCombineRule::Average,
        Combine::Product => CoefficientCombineRule::Multiply,
    };
    let builder = builder
        .friction(part.surface.friction as f32)
        .friction_combine_rule(rule)
        .restitution(part.surface.restitution as f32)
        .restitution_combine_rule(CoefficientCombineRule::Max);
    Some(builder)
}
