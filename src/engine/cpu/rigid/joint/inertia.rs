//! Gives a jointed body more rotational inertia where it has too little for the step or the precision.
//!
//! A force F at the arm r pulls a body straight with a stiffness of up to |F|·|r|. A light link under a
//! heavy load would swing with that faster than the step can follow, and blow up. So no moment I may be
//! below h²·|F|·|r| (Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody
//! Dynamics", 2017, use damping instead). That slows only swings that take less than a few steps.
//! A ball's limit at the angle q is curved, and under the torque T has the stiffness T/q.
//!
//! And K holds 1/m + r²/I, in which a point mass would round its 1/m away, or that of a load on it.

use super::super::body::Body;
use super::super::integrate::invert_inertia;
use super::super::simd::Fill;
use super::rows::linear_three;
use super::skyline::least_pivot;
use super::state::Mechanism;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::{GYRATION_FACTOR, SINGULAR_SHARE, STIFFNESS_DECAY};
use crate::engine::rigid::{MechanismModel, Model};
use crate::scene::JointKind;

impl<L: Lanes> Mechanism<L> {
    /// Sets what each free member knows of its joints.
    pub(super) fn measure_members(&mut self, fill: &Fill<'_, L>, model: &MechanismModel) {
        for (joint, own) in self.joints.iter_mut().zip(&model.joints) {
            for (end, member) in own.ends.into_iter().enumerate() {
                let Some(index) = member else { continue };
                let levered = fill.vector(&|_, start| start.joints[own.index].levered[end]);
                let swung = fill.number(&|_, start| start.joints[own.index].swung[end]);
                let member = &mut self.members[index];
                kernel!(fill.zero, {
                    let point = joint.mounts.points[end].high;
                    let V3 { x, y, z } = point.times(point);
                    joint.across[end] = v3((y + z).sqrt(), (x + z).sqrt(), (x + y).sqrt());
                    let least = swung * (GYRATION_FACTOR * least_pivot::<L>());
                    member.length = member.length.max(point.length());
                    member.levered = greater(member.levered, levered);
                    member.least_inertia = greater(member.least_inertia, V3::all(least));
                });
            }
        }
    }

    /// Sets the free members' moments of inertia for this substep, from the last one's impulses.
    #[inline(never)]
    pub(super) fn stiffen(
        &mut self,
        own: &MechanismModel,
        bodies: &mut [Body<L>],
        model: &Model,
        step: L,
    ) {
        kernel!(step, {
            for member in &mut self.members {
                member.impulse.angular = V3::all(step.zero());
            }
            for (joint, kind) in self.joints.iter().zip(&own.joints) {
                let force = linear_three(&self.rows[kind.block].kept, kind).length() * step;
                let cone = match kind.axis_row.filter(|_| kind.cone.is_some()) {
                    Some(row) => {
                        self.rows[row / 6].kept[0].abs() * step / joint.position.max(SINGULAR_SHARE)
                    }
                    None => step.zero(),
                };
                // A slide's force acts on its parent where the child has got to.
                let travel = joint.position.abs().keep(step.mask(kind.kind == JointKind::Slide));
                for ((end, &across), travel) in
                    kind.ends.into_iter().zip(&joint.across).zip([travel, step.zero()])
                {
                    if let Some(end) = end {
                        self.members[end].impulse.angular +=
                            across * force + V3::all(travel * force + cone);
                    }
                }
            }
            for (member, own) in self.members.iter_mut().zip(&own.members[..own.free]) {
                let body = &mut bodies[own.body];
                let lingering = member.stiffness * step.splat(STIFFNESS_DECAY);
                member.stiffness = greater(lingering, member.impulse.angular);
                let new = greater(member.least_inertia, member.stiffness - member.levered);
                let same =
                    new.x.eq(body.inertia.x) & new.y.eq(body.inertia.y) & new.z.eq(body.inertia.z);
                if (self.active & !same).any() {
                    let spin = body.pose.axes.local(body.dynamics.spin.high);
                    self.debt -= (new - body.inertia).dot(spin.times(spin)) * 0.5;
                    set_inertia(
                        body,
                        new,
                        self.active & !same,
                        model.bodies[own.body].turns_freely(),
                    );
                    invert_inertia(body, &model.bodies[own.body]);
                }
            }
        });
    }
}

#[inline(always)]
fn set_inertia<L: Lanes>(body: &mut Body<L>, new: V3<L>, lanes: L::Mask, turns_freely: bool) {
    let inverse = v3(new.x.recip(), new.y.recip(), new.z.recip());
    body.inertia = body.inertia.replace(lanes, new);
    body.inverse_moments = body.inverse_moments.replace(lanes, inverse);
    if turns_freely {
        let coupling = v3(new.y - new.z, new.z - new.x, new.x - new.y).times(inverse);
        body.coupling = body.coupling.replace(lanes, coupling);
    }
}

#[inline(always)]
fn greater<L: Lanes>(one: V3<L>, other: V3<L>) -> V3<L> {
    v3(one.x.max(other.x), one.y.max(other.y), one.z.max(other.z))
}
