//! Rapier has no model format, so its native model is a program, written from what Rapier holds.

use rapier3d::prelude::*;

use super::arena::Arena;
use super::program_joints;
use crate::engine::external::world::World;

pub(super) fn write(arena: &Arena) -> String {
    let (physics, place) = (&arena.physics, &arena.places[0]);
    let p = &physics.integration_parameters;
    let mut lines = notes(&place.world);
    lines.push(format!(
        "// Needs only `rapier3d = \"{version}\"`.
use rapier3d::prelude::*;

fn main() {{
    let mut world = PhysicsWorld::new();
    world.gravity = {gravity};
    let p = &mut world.integration_parameters;",
        version = rapier3d::VERSION,
        gravity = vector(physics.gravity),
    ));
    macro_rules! fields {
        ($($($field:ident).+),+) => {
            $(lines.push(format!("    p.{} = {:?};", [$(stringify!($field)),+].join("."), p.$($field).+));)+
        };
    }
    fields!(dt, num_solver_iterations, num_internal_pgs_iterations, warmstart_coefficient);
    fields!(num_internal_stabilization_iterations, friction_in_bias_pass, contact_recycling);
    fields!(warmstart_joints);
    fields!(contact_softness.natural_frequency, static_contact_softness.natural_frequency);
    fields!(contact_softness.damping_ratio, static_contact_softness.damping_ratio);
    lines.push("    p.normalized_max_linear_velocity = f32::MAX;".into());
    lines.push(format!("    p.friction_model = FrictionModel::{:?};", p.friction_model));
    // After the scene's bodies come the shapeless ones that joints hang from.
    for (index, (handle, body)) in physics.bodies.iter().enumerate() {
        let colliders = || body.colliders().iter().map(|&own| &physics.colliders[own]);
        if let Some(given) = place.world.bodies.get(index) {
            lines.push(format!("    // {:?}", given.name));
            if colliders()
                .any(|own| own.active_hooks().contains(ActiveHooks::MODIFY_SOLVER_CONTACTS))
            {
                let belt = given.surface_velocity;
                lines.push(format!(
                    "    // A contact hook sets its surfaces, and its belt: {belt:?}"
                ));
            }
        }
        let own = name(handle);
        lines.push(format!("    let {own} = world.insert_body(\n{},\n    );", of_body(body)));
        for collider in colliders().map(of_collider) {
            lines.push(format!(
                "    world.insert_collider(\n{collider},\n        Some({own}),\n    );"
            ));
        }
        lines.push(format!(
            "    world.bodies[{own}].recompute_mass_properties_from_colliders(&world.colliders);"
        ));
    }
    lines.extend(program_joints::set_up(physics));
    let (efforts, effort_items) = program_joints::efforts(place);
    let (hooks, hook_items) = program_joints::hooks(place);
    lines.push(format!("    for _ in 0..{} {{", p.inv_dt().round()));
    lines.extend(efforts);
    lines.push(format!(
        "        world.step_with_events(&{hooks}, &());
    }}
    for (_, body) in world.bodies.iter() {{
        println!(\"{{:?}}\", body.position());
    }}
}}
"
    ));
    lines.extend(
        [effort_items, hook_items].into_iter().filter(|own| !own.is_empty()).map(String::from),
    );
    lines.join("\n")
}

fn notes(world: &World) -> Vec<String> {
    let World { surfaces, loads, springs, events, driven, .. } = world;
    let lists = serde_json::json!({
        "surfaces": surfaces, "loads": loads, "springs": springs, "events": events, "driven": driven
    });
    let lists = lists.as_object().into_iter().flatten();
    let given = lists.filter(|(_, list)| list.get(0).is_some());
    let title =
        "// Loads, springs, events and surfaces act between steps, and are not in this file.";
    [title.into()]
        .into_iter()
        .chain(given.map(|(name, list)| format!("// {name}: {list}")))
        .collect()
}

fn vector(v: Vector) -> String {
    format!("Vector::new({:?}, {:?}, {:?})", v.x, v.y, v.z)
}

/// The variable that holds a body's handle.
pub(super) fn name(body: RigidBodyHandle) -> String {
    format!("body{}", body.into_raw_parts().0)
}

fn points(points: &[Vector]) -> String {
    let numbers: Vec<_> = points.iter().map(Vector::to_array).collect();
    format!("vec!{numbers:?}.into_iter().map(Vector::from_array).collect()")
}

pub(super) fn pose(pose: &Pose) -> String {
    let rotation = pose.rotation.to_array();
    format!("Pose::from_parts({}, Rotation::from_array({rotation:?}))", vector(pose.translation))
}

pub(super) fn chain(calls: &[String]) -> String {
    format!("        {}", calls.join("\n            ."))
}

fn of_body(body: &RigidBody) -> String {
    let held = body.mass_properties().local_mprops;
    let (moments, axes) =
        (vector(held.principal_inertia()), held.principal_inertia_local_frame.to_array());
    let mass =
        format!("Vector::ZERO, {:?}, {moments}, Rotation::from_array({axes:?})", held.mass());
    chain(&[
        format!("RigidBodyBuilder::new(RigidBodyType::{:?})", body.body_type()),
        format!("pose({})", pose(body.position())),
        format!("linvel({})", vector(body.linvel())),
        format!("angvel({})", vector(body.angvel())),
        format!("additional_mass_properties(MassProperties::with_principal_inertia_frame({mass}))"),
        format!("locked_axes(LockedAxes::from_bits_retain({}))", body.locked_axes().bits()),
        "can_sleep(false)".into(),
        "allow_fast_rotation(true)".into(),
    ])
}

/// The call of `ColliderBuilder` that makes it.
fn of_shape(shape: TypedShape<'_>) -> String {
    match shape {
        TypedShape::HalfSpace(plane) => {
            format!("new(SharedShape::halfspace({}))", vector(plane.normal))
        }
        TypedShape::Ball(ball) => format!("ball({:?})", ball.radius),
        TypedShape::Cuboid(cuboid) => {
            let half = cuboid.half_extents;
            format!("cuboid({:?}, {:?}, {:?})", half.x, half.y, half.z)
        }
        TypedShape::Capsule(c) => format!("capsule_z({:?}, {:?})", c.half_height(), c.radius),
        TypedShape::Cylinder(c) => format!("cylinder({:?}, {:?})", c.half_height, c.radius),
        TypedShape::ConvexPolyhedron(hull) => {
            let (corners, triangles) = hull.to_trimesh();
            format!("convex_mesh({}, &{triangles:?}).unwrap()", points(&corners))
        }
        TypedShape::TriMesh(mesh) => {
            let (corners, triangles) = (points(mesh.vertices()), mesh.indices());
            let flags = format!("TriMeshFlags::from_bits_retain({})", mesh.flags().bits());
            format!("trimesh_with_flags({corners}, vec!{triangles:?}, {flags}).unwrap()")
        }
        TypedShape::Compound(compound) => {
            let part = |(place, own): &(Pose, SharedShape)| {
                format!(
                    "({}, ColliderBuilder::{}.shape)",
                    pose(place),
                    of_shape(own.as_typed_shape())
                )
            };
            let parts: Vec<_> = compound.shapes().iter().map(part).collect();
            format!("compound(vec![{}])", parts.join(", "))
        }
        other => format!("new({other:?})"),
    }
}

fn of_collider(collider: &Collider) -> String {
    let shape = of_shape(collider.shape().as_typed_shape());
    let filter = collider.active_hooks() & ActiveHooks::FILTER_CONTACT_PAIRS;
    let rule = collider.friction_combine_rule();
    chain(&[
        format!("ColliderBuilder::{shape}"),
        format!("position({})", pose(collider.position_wrt_parent().unwrap_or(&Pose::IDENTITY))),
        "mass_properties(MassProperties::default())".into(),
        format!("active_hooks(ActiveHooks::from_bits_retain({}))", filter.bits()),
        format!("friction({:?})", collider.friction()),
        format!("friction_combine_rule(CoefficientCombineRule::{rule:?})"),
        format!("restitution({:?})", collider.restitution()),
        "restitution_combine_rule(CoefficientCombineRule::Max)".into(),
    ])
}
