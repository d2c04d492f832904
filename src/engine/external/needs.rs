//! What a scene needs of an external engine, and why an engine cannot run it.

use std::collections::BTreeMap;

use super::feature::Feature;
use super::native::Natives;
use super::reply::{Hello, quote};
use super::tree;
use super::world::{Happening, Motion, World};
use crate::engine::{Channel, Plan, Probe};
use crate::scene::Scene;

/// Each feature, with the first element of a model's file that needs it, if any does.
#[derive(Default)]
struct Needs<'a>(BTreeMap<Feature, Option<&'a str>>);

/// Why an adapter cannot run the scene, if it cannot. Only the adapter knows whether the engine
/// is to blame, so unless it gives a reason in `lacks` we do not say so.
pub(super) fn lacking(hello: &Hello, scene: &Scene, plan: &Plan) -> Option<String> {
    if !scene.softs.is_empty() {
        return Some(
            "no adapter takes soft bodies, so they run on the built-in engines only".into(),
        );
    }
    let natives = Natives::of(hello, scene);
    let (world, mut needs) = (natives.world(plan), Needs::default());
    needs.of_bodies(scene, &world, &natives);
    needs.of_joints(scene, &world, &natives, plan);
    needs.of_inputs_and_probes(&world, plan);
    let why = |(feature, place): (Feature, Option<&str>)| {
        let reason = hello.lacks.get(&feature).map(|reason| quote(reason.as_bytes()));
        let reason =
            reason.unwrap_or_else(|| format!("the adapter offers no {}", feature.phrase()));
        reason + &place.map(|place| format!(" ({place})")).unwrap_or_default()
    };
    let lacking = needs.0.into_iter().filter(|own| !hello.features.contains(&own.0)).map(why);
    let lacking = Vec::from_iter(lacking.chain(partly_touching(scene, &natives)));
    (!lacking.is_empty()).then(|| lacking.join("; "))
}

/// The protocol says which bodies pass through each other, but not which of their parts.
fn partly_touching(scene: &Scene, natives: &Natives<'_>) -> Option<String> {
    let excluded = scene.excluded_pairs();
    let mut translated = scene
        .models
        .iter()
        .flat_map(|model| &model.bodies)
        .filter(|own| !natives.has_body(own.body));
    translated.find_map(|own| {
        let may_touch = |&other: &usize| {
            let are_fixed = scene.bodies[other].fixed && scene.bodies[own.body].fixed;
            !are_fixed && !natives.has_body(other) && !excluded.contains(&[other, own.body])
        };
        let other = (0..own.body)
            .filter(may_touch)
            .find(|&other| !scene.which_parts_touch([other, own.body]).all(|own| own))?;
        let (place, name) = (&own.place, &scene.bodies[other].name);
        Some(format!(
            "only some geoms of {place} touch those of `{name}`, which no adapter can be told"
        ))
    })
}

impl<'a> Needs<'a> {
    fn note(&mut self, feature: Feature, is_used: bool, place: Option<&'a str>) {
        if is_used {
            let known = self.0.entry(feature).or_default();
            *known = known.or(place);
        }
    }

    fn of_bodies(&mut self, scene: &'a Scene, world: &World, natives: &Natives<'_>) {
        let place = |body: usize| scene.model_body(body).map(|own| &*own.place);
        for (index, body) in world.bodies.iter().enumerate().filter(|own| !natives.has_body(own.0))
        {
            let mut note = |feature, is_used| self.note(feature, is_used, place(index));
            for part in scene.bodies[index].colliders().iter() {
                note(Feature::of_geometry(&part.geometry), true);
            }
            note(Feature::LockedAxes, body.locked.contains(&true));
            note(Feature::PrescribedMotion, body.motion == Motion::Prescribed);
            note(Feature::Belts, body.surface_velocity.is_some());
            note(Feature::Parts, !body.parts.is_empty());
            note(
                Feature::PartSurfaces,
                body.parts.iter().any(|part| part.material != body.material),
            );
            note(Feature::InertiaTensor, body.tensor.is_some());
        }
        for contact in &world.surfaces {
            let (surface, [a, b]) = (contact.surface, contact.example.map(|own| own.0));
            let mut note = |feature, is_used| self.note(feature, is_used, place(b).or(place(a)));
            note(Feature::KineticFriction, surface.kinetic_friction != surface.friction);
            note(Feature::Restitution, surface.restitution > 0.0);
            note(Feature::RollingFriction, surface.rolling_friction > 0.0);
            note(Feature::SpinFriction, surface.spin_friction > 0.0);
        }
    }

    fn of_joints(&mut self, scene: &'a Scene, world: &World, natives: &Natives<'_>, plan: &Plan) {
        for (index, joint) in
            world.joints.iter().enumerate().filter(|own| !natives.has_joint(own.0))
        {
            let place = scene.model_joint(index).map(|own| &*own.place);
            let mut note = |feature, is_used| self.note(feature, is_used, place);
            note(Feature::of_joint(joint.kind), true);
            note(
                Feature::Loops,
                tree::moves(scene, joint) && world.tree.iter().all(|own| own.joint != index),
            );
            note(Feature::JointLimits, joint.limits.is_some());
            note(Feature::JointFriction, joint.friction > 0.0);
            note(Feature::JointKineticFriction, joint.kinetic_friction != joint.friction);
            note(Feature::JointLoadFriction, joint.load_friction > 0.0);
            note(Feature::JointDamping, joint.damping != 0.0);
            note(Feature::JointSprings, joint.stiffness != 0.0);
            note(Feature::Armature, joint.armature != 0.0);
            let is_driven = plan.channels.contains(&Channel::Actuation(index));
            note(Feature::Efforts, joint.effort != 0.0 || is_driven);
            note(Feature::JointDrives, joint.drive.is_some());
            note(Feature::JointDriveLimits, joint.drive.is_some_and(|drive| drive.limit.is_some()));
            note(Feature::Coupling, joint.follows.is_some());
        }
    }

    fn of_inputs_and_probes(&mut self, world: &World, plan: &Plan) {
        let mut note = |feature, is_used| self.note(feature, is_used, None);
        for event in &world.events {
            note(Feature::Impulses, matches!(event.what, Happening::Impulse { .. }));
            note(Feature::Teleports, matches!(event.what, Happening::Teleport { .. }));
        }
        note(Feature::Loads, !world.loads.is_empty());
        note(Feature::Springs, !world.springs.is_empty());
        note(Feature::VaryingGravity, plan.channels.contains(&Channel::Gravity));
        note(Feature::SpringPoints, world.springs.iter().any(|spring| spring.points.is_some()));
        note(Feature::ExcludedPairs, !world.excluded.is_empty());
        for probe in &plan.probes {
            match probe {
                Probe::NormalForce(_) | Probe::FrictionForce(_) => {
                    note(Feature::ContactForces, true)
                }
                Probe::Contact { .. } => note(Feature::ContactSums, true),
                Probe::JointPosition(_) => note(Feature::JointPositions, true),
                Probe::JointFriction(_) => note(Feature::JointFrictionForces, true),
                Probe::JointForce(_) => note(Feature::JointForces, true),
                _ => {}
            }
        }
    }
}
