//! Gives a little mass to the bodies of a robot's file that have none.
//!
//! Such a body marks a place, or carries one of several joints on one body. A solver in which each
//! body has its own six coordinates divides by its mass. With the share s of its neighbour's mass, the
//! motion is off by about s, and rounding by ε/s. Their sum is least at s = √ε.
//!
//! A link that can touch something needs more. A contact's solve sees that link alone, and not what its joints
//! add, so with friction the sweeps diverge on one that is nearly a point mass, at any precision.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::{Body, Scene, mass, math};

/// The least share s for a link with a collider, and the least of its mean moment over m·R². It is not derived:
/// it is near f32's √ε, with which falling robots hold. A real link has more unless its mass lies within R/70.
const TOUCHING_SHARE: f64 = 2e-4;

impl Scene {
    /// The scene for a solver whose numbers have the relative precision `epsilon`, with no free body
    /// whose mass or least moment of inertia is zero. Only the bodies of a `[model]` can be such.
    pub fn with_least_masses(&self, epsilon: f64) -> Cow<'_, Self> {
        let mut scene = Cow::Borrowed(self);
        for own in self.models.iter().flat_map(|model| &model.bodies) {
            let body = &self.bodies[own.body];
            let mut ends = self.joints.iter().flat_map(|joint| [Some(joint.child), joint.parent]);
            let touches = !own.geoms.is_empty() && ends.any(|end| end == Some(own.body));
            let missing =
                TOUCHING_SHARE * body.mass * body.bounding_radius().powi(2) - mean_moment(body);
            if touches && !body.fixed && missing > 0.0 {
                scene.to_mut().bodies[own.body].inertia = math::add(body.inertia, [missing; 3]);
            }
            let share = epsilon.sqrt().max(if touches { TOUCHING_SHARE } else { 0.0 });
            let body = &scene.bodies[own.body];
            let moments = mass::diagonalise(body.inertia, body.products).0;
            let is_flat = moments.iter().any(|&moment| moment <= f64::EPSILON * mean_moment(body));
            if body.fixed || (body.mass > 0.0 && !is_flat) {
                continue;
            }
            let Some([mass, moment]) = self.lightest_neighbour(own.body) else { continue };
            let body = &mut scene.to_mut().bodies[own.body];
            body.mass = if body.mass > 0.0 { body.mass } else { share * mass };
            body.inertia = math::add(body.inertia, [share * moment; 3]);
        }
        scene
    }

    /// The same for each scene of a batch.
    pub(crate) fn all_with_least_masses(scenes: &[Self], epsilon: f64) -> Cow<'_, [Self]> {
        if scenes.iter().all(|scene| scene.models.is_empty()) {
            return Cow::Borrowed(scenes);
        }
        scenes.iter().map(|scene| scene.with_least_masses(epsilon).into_owned()).collect()
    }

    /// The least mass and mean moment among the free bodies with mass that this one reaches through
    /// joints, couplings and massless bodies. If it has mass, that is the body itself.
    pub(crate) fn lightest_neighbour(&self, body: usize) -> Option<[f64; 2]> {
        let (mut seen, mut pending) = (vec![false; self.bodies.len()], VecDeque::from([body]));
        let mut least: Option<[f64; 2]> = None;
        while let Some(index) = pending.pop_front() {
            let own = &self.bodies[index];
            if std::mem::replace(&mut seen[index], true) || own.fixed {
                continue;
            }
            if own.mass > 0.0 {
                let radius = own.bounding_radius();
                let moment = Some(mean_moment(own)).filter(|&moment| moment > 0.0);
                let found = [own.mass, moment.unwrap_or(own.mass * radius * radius)];
                least = Some(least.map_or(found, |least| [0, 1].map(|n| least[n].min(found[n]))));
                continue;
            }
            for joint in
                self.joints.iter().filter(|own| own.child == index || own.parent == Some(index))
            {
                let leader = joint.follows.map(|coupling| self.joints[coupling.joint].child);
                pending.extend([joint.child].into_iter().chain(joint.parent).chain(leader));
            }
        }
        least
    }
}

fn mean_moment(body: &Body) -> f64 {
    body.inertia.iter().sum::<f64>() / 3.0
}
