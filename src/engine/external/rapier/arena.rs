//! One Rapier world. It holds one scene or, under the option `pack`, several side by side, which is
//! how Rapier fills its SIMD lanes.

use rapier3d::dynamics::FrictionModel;
use rapier3d::prelude::*;

use super::hooks::Hooks;
use super::inputs::{self, Drives};
use super::multibody::velocities;
use super::options::parameters;
use super::place::Place;
use super::translate::{plain, vector};
use crate::engine::external::options::Values;
use crate::engine::external::world::World;
use crate::engine::{EngineError, Plan, Probe, Samples, WorldStatus};
use crate::scene::{Object, Scene, Shape, Value, math};

/// Packed scenes stand this many of their own radii apart. More would cost precision in f32.
const SPACING: f64 = 3.0;

pub(super) struct Arena {
    pub physics: PhysicsWorld,
    pub places: Vec<Place>,
    steps_taken: u32,
}

impl Arena {
    pub fn new(scenes: &[Scene], plan: &Plan, options: &Values) -> Result<Self, EngineError> {
        let scenes = &*Scene::all_with_least_masses(scenes, f32::EPSILON.into());
        if scenes.len() > 1 && !can_share(scenes, plan) {
            let why =
                "`pack` needs one step, one constant gravity and one level floor for all worlds";
            return Err(EngineError::Unsupported(why.into()));
        }
        let mut physics = PhysicsWorld {
            gravity: vector(scenes[0].gravity),
            integration_parameters: parameters(options, scenes[0].dt),
            ..PhysicsWorld::default()
        };
        let multibodies = options.0["joints"] == Value::Word("multibody".into());
        let mut places = Vec::new();
        let (side, spacing) = ((scenes.len() - 1).isqrt() + 1, SPACING * reach(scenes));
        for (index, scene) in scenes.iter().enumerate() {
            let along = |count: usize| (count as f64 - (side - 1) as f64 / 2.0) * spacing;
            let offset = [along(index % side), along(index / side), 0.0];
            let given = (scene, World::new(scene, plan));
            places.push(Place::new(&mut physics, &places, given, offset, multibodies));
        }
        Ok(Self { physics, places, steps_taken: 0 })
    }

    /// Takes one step. The drives are those of the arena's first scene.
    pub fn step(&mut self, drives: Drives<'_>) {
        for (world, place) in (drives.world..).zip(&mut self.places) {
            inputs::apply_events(&mut self.physics, place, self.steps_taken);
            inputs::apply_drives(&mut self.physics, place, &Drives { world, ..drives });
        }
        self.physics.step_with_events(&Hooks(&self.places), &());
        for Place { world, joints, status, .. } in &mut self.places {
            for (held, joint) in joints.iter_mut().zip(&world.joints) {
                if let Err(why) = held.follow(&self.physics, joint) {
                    *status = WorldStatus::Unsupported(why);
                }
            }
        }
        self.steps_taken += 1;
    }

    /// Rapier puts a body whose state is not finite back, and disables it.
    pub fn statuses(&self) -> impl Iterator<Item = WorldStatus> {
        self.places.iter().map(|place| {
            match place.handles.iter().all(|&handle| self.physics.bodies[handle].is_enabled()) {
                true => place.status.clone(),
                false => WorldStatus::Failed("Rapier disabled a body that had diverged".into()),
            }
        })
    }

    /// Writes one sample of each scene, the first at `first` in each column.
    pub fn sample(&self, probes: &[Probe], samples: &mut Samples, first: usize) {
        for (index, place) in self.places.iter().enumerate() {
            let values = probes
                .iter()
                .flat_map(|probe| self.read(place, probe).into_iter().take(probe.components()));
            for (component, value) in values.enumerate() {
                samples.column_mut(component)[first + index] = value;
            }
        }
    }

    fn read(&self, place: &Place, probe: &Probe) -> [f64; 4] {
        let body = |index: usize| &self.physics.bodies[place.handles[index]];
        let [x, y, z] = match *probe {
            Probe::Position(index) => {
                math::sub(plain(body(index).translation()), place.offsets[index])
            }
            Probe::Orientation(index) => {
                let q = body(index).rotation();
                return [q.w, q.x, q.y, q.z].map(f64::from);
            }
            Probe::Velocity(index) => plain(velocities(&self.physics, place.handles[index])[0]),
            Probe::Spin(index) => plain(velocities(&self.physics, place.handles[index])[1]),
            Probe::NormalForce(Object::Body(index)) => plain(self.contact_forces(place, index).0),
            Probe::FrictionForce(Object::Body(index)) => plain(self.contact_forces(place, index).1),
            Probe::JointPosition(index) => {
                let (held, kind) = (place.joints.get(index), place.world.joints[index].kind);
                [held.map_or(f64::NAN, |held| held.position(&self.physics, kind)); 3]
            }
            _ => [f64::NAN; 3],
        };
        [x, y, z, 0.0]
    }

    /// The normal force is the step's mean. Of friction, Rapier keeps only the last substep's
    /// impulse, and under its simplified model every point of a manifold holds the whole of it.
    fn contact_forces(&self, place: &Place, body: usize) -> (Vector, Vector) {
        let PhysicsWorld {
            integration_parameters: parameters,
            bodies,
            colliders,
            narrow_phase,
            ..
        } = &self.physics;
        let counted =
            if parameters.friction_model == FrictionModel::Coulomb { usize::MAX } else { 1 };
        let (mut normal, mut friction) = (Vector::ZERO, Vector::ZERO);
        let parts = bodies[place.handles[body]].colliders().iter();
        for (own, pair) in
            parts.flat_map(|&own| narrow_phase.contact_pairs_with(own).map(move |pair| (own, pair)))
        {
            let other = if pair.collider1 == own { pair.collider2 } else { pair.collider1 };
            if self.places.len() > 1
                && place.handles.iter().all(|&handle| Some(handle) != colliders[other].parent())
            {
                continue;
            }
            let sign = if pair.collider1 == own { 1.0 } else { -1.0 };
            for manifold in pair.solver_manifolds() {
                let points = manifold.data.solver_contacts.iter();
                let points = points.map(|c| &manifold.points[c.contact_indices()[0] as usize].data);
                let pressing: f32 = points.clone().map(|point| point.impulse).sum();
                let dragging: Vector =
                    points.take(counted).map(|p| p.warmstart_tangent_world).sum();
                normal -= sign * pressing * manifold.data.normal;
                friction += sign * dragging;
            }
        }
        let substeps = parameters.num_solver_iterations as f32;
        (normal * parameters.inv_dt(), friction * substeps * parameters.inv_dt())
    }
}

/// A plane has no edge, so packed scenes must share theirs.
fn can_share(scenes: &[Scene], plan: &Plan) -> bool {
    let first = &scenes[0];
    let shareable = |(body, firsts): (&crate::scene::Body, _)| match body.shape {
        Shape::Plane { normal } => {
            let up = math::rotate(body.orientation, normal);
            body == firsts && up[..2] == [0.0; 2] && [body.velocity, body.spin] == [[0.0; 3]; 2]
        }
        _ => true,
    };
    let alike = |scene: &Scene| {
        (scene.dt, scene.gravity, scene.combine) == (first.dt, first.gravity, first.combine)
            && scene.bodies.iter().zip(&first.bodies).all(shareable)
    };
    plan.channels.is_empty() && scenes.iter().all(alike)
}

/// The radius about the origin that holds every body but the planes, at the start.
fn reach(scenes: &[Scene]) -> f64 {
    let bodies = scenes.iter().flat_map(|scene| &scene.bodies);
    let radii = bodies.map(|body| math::length(body.position) + body.shape.bounding_radius());
    radii.filter(|radius| radius.is_finite()).fold(0.0, f64::max)
}
