//! One scene inside a Rapier world.

use rapier3d::prelude::*;

use super::hooks::Tag;
use super::joints::{self, Held};
use super::multibody::velocities;
use super::translate::{self, plain, vector};
use crate::engine::WorldStatus;
use crate::engine::external::reply::{self, WorldReply};
use crate::engine::external::world::{Motion, World};
use crate::scene::{Object, Scene, Shape, Surface, Vec3, math};

pub(super) struct Place {
    pub world: World,
    /// Rapier's position of each body less the scene's: the place in the pack, and the rounding of
    /// the start to f32, which is no motion.
    pub offsets: Vec<Vec3>,
    pub handles: Vec<RigidBodyHandle>,
    pub joints: Vec<Held>,
    /// The excluded pairs that no joint between the two takes care of, in ascending order.
    pub filtered: Vec<[usize; 2]>,
    /// Each body's surface velocity in this step.
    pub belts: Vec<Vector>,
    /// A multibody takes no impulses, so these act on it as forces in the next step: a body, an
    /// impulse and an angular impulse.
    pub kicks: Vec<(usize, Vector, Vector)>,
    pub status: WorldStatus,
}

impl Place {
    /// Adds the scene to `physics`, beside the `others` and moved by `offset`.
    pub fn new(
        physics: &mut PhysicsWorld,
        others: &[Self],
        (scene, world): (&Scene, World),
        offset: Vec3,
        multibodies: bool,
    ) -> Self {
        let belts = world.bodies.iter().map(|b| vector(b.surface_velocity.unwrap_or_default()));
        let mut place = Self {
            belts: belts.collect(),
            filtered: filtered(&world),
            world,
            offsets: Vec::new(),
            handles: Vec::new(),
            joints: Vec::new(),
            kicks: Vec::new(),
            status: WorldStatus::Ok,
        };
        let mut built = place.add_bodies(physics, others, scene, offset);
        if built.is_ok() {
            let joints = joints::add(physics, &place.world, &place.handles, offset, multibodies);
            built = joints.map(|joints| place.joints = joints);
        }
        for (index, (body, &handle)) in place.world.bodies.iter().zip(&place.handles).enumerate() {
            let held = &physics.bodies[handle];
            place.offsets.push(math::sub(plain(held.translation()), body.position));
            // A link starts with only the velocities that its joints allow, and is kicked by the rest.
            let [velocity, spin] = velocities(physics, handle);
            let (slower, unspun) = (held.linvel() - velocity, held.angvel() - spin);
            if (slower, unspun) != (Vector::ZERO, Vector::ZERO) {
                let inertia = held.mass_properties().effective_angular_inertia();
                place.kicks.push((index, held.mass() * slower, inertia * unspun));
            }
        }
        let proof = || place.read_back(physics).proves(&place.world).map_err(WorldStatus::Failed);
        let status = built.map_err(WorldStatus::Unsupported).and_then(|()| proof());
        Self { status: status.err().unwrap_or(WorldStatus::Ok), ..place }
    }

    /// The materials with a contact to which a model's file gives other coefficients than the scene's rule.
    fn ruled_by_files(&self, scene: &Scene) -> Vec<usize> {
        let surfaces = self.world.surfaces.iter().filter(|_| !scene.models.is_empty());
        let ruled = surfaces.filter(|contact| {
            let [a, b] = contact.example.map(|(body, part)| Surface {
                geom: None,
                ..scene.bodies[body].colliders()[part].surface
            });
            let (plain, own) = (scene.combine.surfaces(&a, &b), contact.surface);
            (plain.friction, plain.restitution) != (own.friction, own.restitution)
        });
        ruled.flat_map(|contact| contact.materials).collect()
    }

    /// Every body is added, even if the error tells of a shape that Rapier refuses.
    fn add_bodies(
        &mut self,
        physics: &mut PhysicsWorld,
        others: &[Self],
        scene: &Scene,
        offset: Vec3,
    ) -> Result<(), String> {
        let (mut outcome, ruled) = (Ok(()), self.ruled_by_files(scene));
        for (index, body) in self.world.bodies.iter().enumerate() {
            let is_plane = matches!(body.shape, Shape::Plane { .. });
            if let Some(first) = others.first().filter(|_| is_plane) {
                self.handles.push(first.handles[index]);
                continue;
            }
            // Hooks switch off Rapier's reuse of contacts, so only the bodies that need one get it.
            let mut pairs = scene.pairs.iter().filter(|pair| pair.collide);
            let paired = pairs.any(|pair| pair.objects.contains(&Object::Body(index)));
            let is_filtered =
                body.motion == Motion::Free && self.filtered.as_flattened().contains(&index);
            let mut hooks = ActiveHooks::empty();
            hooks.set(
                ActiveHooks::MODIFY_SOLVER_CONTACTS,
                paired || body.surface_velocity.is_some(),
            );
            hooks.set(ActiveHooks::FILTER_CONTACT_PAIRS, is_filtered);
            let handle = physics
                .insert_body(translate::body(body, if is_plane { [0.0; 3] } else { offset }));
            for (number, part) in scene.bodies[index].colliders().iter().enumerate() {
                let material = body.parts.get(number).map_or(body.material, |own| own.material);
                let tag = Tag { place: others.len(), body: index, material };
                let mut hooks = hooks;
                if ruled.contains(&material) {
                    hooks |= ActiveHooks::MODIFY_SOLVER_CONTACTS;
                }
                match translate::collider(body, part, scene.combine) {
                    Some(own) => {
                        physics.insert_collider(
                            own.active_hooks(hooks).user_data(tag.packed()),
                            Some(handle),
                        );
                    }
                    None => outcome = Err(format!("Rapier refuses a shape of `{}`", body.name)),
                }
            }
            physics.bodies[handle].recompute_mass_properties_from_colliders(&physics.colliders);
            self.handles.push(handle);
        }
        outcome
    }

    fn read_back(&self, physics: &PhysicsWorld) -> WorldReply {
        let body = |&handle: &RigidBodyHandle| {
            let body = &physics.bodies[handle];
            let tensor = body.mass_properties().local_mprops.reconstruct_inertia_matrix();
            let (x, y, z) = (tensor.x_axis, tensor.y_axis, tensor.z_axis);
            let [inertia, products] =
                [[x.x, y.y, z.z], [x.y, x.z, y.z]].map(|own| own.map(|i| Some(i.into())));
            Some(reply::MassProperties {
                mass: Some(body.mass().into()),
                inertia,
                products,
                position: None,
            })
        };
        let friction = |pair: [(usize, usize); 2]| {
            let colliders = pair.map(|(body, part)| {
                &physics.colliders[physics.bodies[self.handles[body]].colliders()[part]]
            });
            if colliders
                .iter()
                .any(|own| own.active_hooks().contains(ActiveHooks::MODIFY_SOLVER_CONTACTS))
            {
                return self.surface(colliders.map(Tag::of)).map(|surface| surface.friction);
            }
            let [mu_a, mu_b] = colliders.map(Collider::friction);
            let [rule_a, rule_b] = colliders.map(Collider::friction_combine_rule);
            Some(CoefficientCombineRule::combine(mu_a, mu_b, rule_a, rule_b).into())
        };
        let joints = self.joints.iter().zip(&self.world.joints);
        WorldReply {
            bodies: Some(self.handles.iter().map(body).collect()),
            friction: Some(self.world.surfaces.iter().map(|c| friction(c.example)).collect()),
            joints: Some(joints.map(|(held, joint)| held.read_back(physics, joint.kind)).collect()),
            ..WorldReply::default()
        }
    }

    pub fn surface(&self, tags: [Tag; 2]) -> Option<Surface> {
        let mut materials = tags.map(|tag| tag.material);
        materials.sort_unstable();
        let found = self.world.surfaces.binary_search_by_key(&materials, |c| c.materials);
        Some(self.world.surfaces[found.ok()?].surface)
    }
}

/// Joints hang from a shapeless body in place of a static one, so only those between two bodies
/// that move keep them apart.
fn filtered(world: &World) -> Vec<[usize; 2]> {
    let is_left = |&[a, b]: &[usize; 2]| {
        let mut joints = world.joints.iter().filter(|joint| !joint.collide);
        [a, b].iter().any(|&body| world.bodies[body].motion == Motion::Static)
            || !joints.any(|own| [(Some(a), b), (Some(b), a)].contains(&(own.parent, own.child)))
    };
    world.excluded.iter().copied().filter(is_left).collect()
}
