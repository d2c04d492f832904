//! A body's state, world-major. It is split into records by the stage that reads them through a
//! contact, because a contact-major contact gathers one whole record at a time.

use super::algebra::{Symmetric, Twist};
use super::rotation::Rotor;
use super::simd::Fill;
use crate::engine::cpu::lanes::{Lanes, by_lane};
use crate::engine::cpu::vector::{Axes, Compensated, Quaternion, V3};
use crate::engine::rigid::Model;
use crate::engine::rigid::tuning::REACH_SHARE;
use crate::scene::{Scene, math};

#[derive(Clone, Copy)]
pub struct Body<L: Lanes> {
    pub free: bool,
    pub pose: Pose<L>,
    pub dynamics: Dynamics<L>,
    pub deltas: Deltas<L>,
    pub orientation: Quaternion<L>,
    /// What rounding has cut from `orientation`.
    pub orientation_low: Quaternion<L>,
    /// Of a sphere that holds its colliders, m.
    pub radius: L,
    /// 1 along each world axis that is free, 0 along a locked one.
    pub unlocked: V3<L>,
    /// Principal moments.
    pub inertia: V3<L>,
    pub inverse_moments: V3<L>,
    /// As in [`Rotor`].
    pub coupling: V3<L>,
    /// The velocity with which one step makes up for the part of the pose's lead that an event undid.
    pub owed: Twist<L>,
    /// What the position correction has added to its `motion`. It is set only in a step that has one.
    pub correction: Twist<L>,
    /// The contacts' impulses in the current `dt`.
    pub normal_impulse: V3<L>,
    pub friction_impulse: V3<L>,
}

/// What collision reads: where a body or a collider is, and where it is heading.
#[derive(Clone, Copy)]
pub struct Pose<L: Lanes> {
    pub position: Compensated<L>,
    pub axes: Axes<L>,
    /// The velocity that is expected in this step, and the spin that it would end with if it touched
    /// nothing.
    pub velocity: V3<L>,
    pub spin: V3<L>,
    /// What a blow adds to that velocity, once a solve has shown that it outruns its reach.
    pub kick: V3<L>,
    /// How far from its surface it looks for contacts, m.
    pub reach: L,
    /// An event has acted on it in this step, so its contacts start afresh.
    pub disturbed: L::Mask,
    /// From its body's centre to its own. Only colliders have it, and all do if any body has parts.
    pub arm: Option<V3<L>>,
}

by_lane!(Pose: position, axes, velocity, spin, kick, reach, disturbed, arm);

/// What the preparation of a constraint reads.
#[derive(Clone, Copy)]
pub struct Dynamics<L> {
    pub velocity: Compensated<L>,
    pub spin: Compensated<L>,
    /// The velocity of its surface alone, as of a conveyor belt, and how that changes in this step.
    pub belt: V3<L>,
    pub belt_change: V3<L>,
    /// No point of it is faster, m/s.
    pub speed: L,
    pub inverse_mass: InverseMass<L>,
    /// 1/mass and the least 1/moment, as if no axis were locked: the scale of a constraint's pivots.
    pub pivot_scale: [L; 2],
}

by_lane!(Dynamics: velocity, spin, belt, belt_change, speed, inverse_mass, pivot_scale);

/// M⁻¹ in world axes. It is zero along locked axes, and for a fixed body.
#[derive(Clone, Copy)]
pub struct InverseMass<L> {
    pub linear: V3<L>,
    pub angular: Symmetric<L>,
}

by_lane!(InverseMass: linear, angular);

/// Changes of velocity within the step. The solver works on these and not on the velocity, so that
/// a small force on a fast body is not rounded away.
#[derive(Clone, Copy)]
pub struct Deltas<L> {
    /// From everything but contact.
    pub external: Twist<L>,
    /// The change with which the pose advances: the step's own, with the position correction.
    pub motion: Twist<L>,
    /// The change before bounces. It is set only in a step that has one.
    pub inelastic: Twist<L>,
    pub solver: SolverBody<L>,
}

by_lane!(Deltas: external, motion, inelastic, solver);

/// What a sweep reads and writes.
#[derive(Clone, Copy)]
pub struct SolverBody<L> {
    /// The step's whole change of velocity.
    pub change: Twist<L>,
    /// The number of the last sweep that has to visit the body's contacts, or zero.
    pub dirty: L,
}

by_lane!(SolverBody: change, dirty);

impl<L: Lanes> Dynamics<L> {
    #[inline(always)]
    pub fn twist(&self) -> Twist<L> {
        Twist { linear: self.velocity.high, angular: self.spin.high }
    }
}

impl<L: Lanes> InverseMass<L> {
    #[inline(always)]
    pub fn diagonal(linear: V3<L>) -> Self {
        Self { linear, angular: Symmetric::diagonal(linear.zero()) }
    }

    /// Δv = M⁻¹·p, for an impulse p about the centre of mass.
    #[inline(always)]
    pub fn response(&self, impulse: &Twist<L>) -> Twist<L> {
        Twist {
            linear: impulse.linear.times(self.linear),
            angular: self.angular.mul(impulse.angular),
        }
    }
}

impl<L: Lanes> Body<L> {
    /// The record that a sweep gathers.
    #[inline(always)]
    pub fn solver(&mut self) -> &mut SolverBody<L> {
        &mut self.deltas.solver
    }

    /// The root mean square of its points' speeds, at this velocity.
    #[inline(always)]
    pub fn mean_speed(&self, twist: &Twist<L>) -> L {
        let spin = self.pose.axes.local(twist.angular);
        let turning = spin.times(self.inertia).dot(spin) * self.dynamics.pivot_scale[0];
        (twist.linear.dot(twist.linear) + turning).sqrt()
    }

    #[inline(always)]
    pub fn rotor(&mut self) -> Rotor<'_, L> {
        let Self { orientation, orientation_low, pose, dynamics, coupling, .. } = self;
        let (axes, spin) = (&mut pose.axes, &mut dynamics.spin);
        Rotor { orientation, orientation_low, axes, spin, coupling: *coupling }
    }

    /// Its axes and inverse inertia are yet to be derived from its orientation.
    pub fn new(fill: &Fill<'_, L>, model: &Model, index: usize) -> Self {
        let (zero, kind) = (fill.zero, &model.bodies[index]);
        let quaternion = |scene: &Scene| math::normalized(scene.bodies[index].orientation);
        let w = fill.precise(&|scene, _| [quaternion(scene)[0]; 3]);
        let v = fill.precise(&|scene, _| {
            let [_, x, y, z] = quaternion(scene);
            [x, y, z]
        });
        let unlocked = [0, 1, 2].map(|axis| f64::from(!kind.locked[axis]));
        let radius = fill.number(&|_, start| start.bodies[index].radius);
        let (none, still) = (V3::all(zero), Twist::all(zero));
        Self {
            free: kind.free,
            pose: Pose {
                position: fill.precise(&|_, start| start.bodies[index].position),
                axes: Axes::identity(zero),
                velocity: none,
                spin: none,
                kick: none,
                reach: radius * REACH_SHARE,
                disturbed: zero.mask(false),
                arm: None,
            },
            dynamics: Dynamics {
                velocity: fill.precise(&|scene, _| scene.bodies[index].velocity),
                spin: fill.precise(&|scene, _| scene.bodies[index].spin),
                belt: fill.vector(&|scene, _| scene.bodies[index].surface_velocity),
                belt_change: none,
                speed: zero,
                inverse_mass: InverseMass::diagonal(
                    fill.vector(&|_, start| {
                        math::scale(unlocked, start.bodies[index].inverse_mass)
                    }),
                ),
                pivot_scale: [
                    fill.number(&|_, start| start.bodies[index].inverse_mass),
                    fill.number(&|_, start| {
                        start.bodies[index].inverse_moments.into_iter().fold(f64::MAX, f64::min)
                    }),
                ],
            },
            deltas: Deltas {
                external: still,
                motion: still,
                inelastic: still,
                solver: SolverBody { change: still, dirty: zero },
            },
            orientation: Quaternion { w: w.high.x, v: v.high },
            orientation_low: Quaternion { w: w.low.x, v: v.low },
            radius,
            unlocked: fill.vector(&|_, _| unlocked),
            inertia: fill.vector(&|scene, _| scene.bodies[index].inertia),
            inverse_moments: fill.vector(&|_, start| start.bodies[index].inverse_moments),
            coupling: fill.vector(&|_, start| start.bodies[index].coupling),
            owed: still,
            correction: still,
            normal_impulse: none,
            friction_impulse: none,
        }
    }
}
