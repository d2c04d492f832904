//! Solves a tree of hinges, slides and welds without its matrix K, by the articulated-body algorithm
//! (Featherstone, "Rigid Body Dynamics Algorithms", 2008). The equations are those of the skyline.
//!
//! Take a joint with all that hangs on it, and see every motion at the joint. If its inner body's velocity
//! changes by a in the solve, the outer one's changes by a + b + S·x. Here b stops the rows that hold, S is the
//! free axis, and x = −r − c·Δλ follows from that row's law. The joint then has to add the impulse
//!
//!   f = I·(a + b + S·x) + p, of which Δλ = S·f,
//!
//! where I and p sum the outer body and the joints on it. With U = I·S, D = S·U and h = 1/(1 + c·D),
//!
//!   x = x₀ − c·h·U·a, with x₀ = −h·(r + c·S·(I·b + p)).
//!
//! So the inner body feels the inertia I − c·h·U·Uᵀ, and the impulse I·b + p + U·x₀. One pass from the tips
//! finds those, and one from the root the motions.
//!
//! The motions are whole changes, from the rows' `start`, and p takes away the momentum of the changes so far.
//! An impulse that is yet to be answered makes a light link very fast, and I times that would be all rounding.

use super::super::algebra::{Symmetric, Twist};
use super::super::body::Body;
use super::branch::Branch;
use super::rows::JointRows;
use super::state::{Joint, Mechanism, Member};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::{AXIS_ROW, JointModel, MechanismModel};
use crate::scene::JointKind;

/// S·`twist`.
#[inline(always)]
fn along_axis<L: Lanes>(joint: &Joint<L>, own: &JointModel, twist: &Twist<L>) -> L {
    joint.frame.axes.z.dot(if own.kind == JointKind::Slide { twist.linear } else { twist.angular })
}

/// From the child's side to the outer body's, or back.
#[inline(always)]
fn outward<T: std::ops::Neg<Output = T>>(own: &JointModel, value: T) -> T {
    if own.outer == 1 { value } else { -value }
}

impl<L: Lanes> Mechanism<L> {
    /// Sets a tree's inertia tensors from where its members are.
    #[inline(always)]
    pub(super) fn turn_tensors(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        if model.articulated {
            for (member, own) in self.members.iter_mut().zip(&model.members[..model.free]) {
                let Body { pose, inertia, .. } = &bodies[own.body];
                member.tensor = Symmetric::rotated(&pose.axes, *inertia);
            }
        }
    }

    /// Brings each branch's inertia up to date, from the `stale` row on.
    #[inline(never)]
    pub(super) fn factor_tree(&mut self, model: &MechanismModel, stale: usize) {
        kernel!(self.turn, {
            for (index, own) in model.joints.iter().enumerate().skip(stale / 6) {
                if 6 * index >= stale {
                    let inertia = self.fork(model, own.outer_member(), index).inertia();
                    let (joint, branch, rows) =
                        (&self.joints[index], &mut self.branches[index], &mut self.rows[index]);
                    branch.inertia = inertia;
                    branch.along = match own.kind {
                        JointKind::Slide => inertia.of_velocity(joint.frame.axes.z),
                        _ => inertia.of_spin(joint.frame.axes.z),
                    };
                    branch.pivot = along_axis(joint, own, &branch.along).max(rows.least_slope);
                }
                let (branch, compliance) =
                    (&mut self.branches[index], self.rows[index].compliance[AXIS_ROW][0]);
                branch.firmness = (compliance * branch.pivot + 1.0).recip();
                branch.give = compliance * branch.firmness;
            }
        });
    }

    /// Sets each member's `response` to its whole change of velocity, and the same `change` and the `step` of each
    /// last row. Gives the greatest speed of a response. `noise` and `first` are as for the skyline.
    #[inline(never)]
    pub(super) fn solve_tree(
        &mut self,
        model: &MechanismModel,
        bodies: &[Body<L>],
        noise: L,
        first: usize,
    ) -> L {
        kernel!(noise, {
            let change = |member: usize| &bodies[model.members[member].body].deltas.solver.change;
            let (still, drift) = (Twist::all(noise.zero()), self.drift(model, bodies));
            for (index, own) in model.joints.iter().enumerate().skip(first) {
                let (joint, mut errors) =
                    (&self.joints[index], errors_of(&self.rows[index], own, noise));
                let wanted = -outward(own, std::mem::replace(&mut errors[AXIS_ROW], noise.zero()));
                let shift = -outward(own, joint.frame.wrench(own.kind, errors));
                let momentum = self
                    .fork(model, own.outer_member(), index)
                    .momentum(change(own.outer_member()), drift);
                let branch = &mut self.branches[index];
                (branch.shift, branch.bias) = (shift, branch.inertia.momentum(&shift) - momentum);
                let needed = along_axis(joint, own, &branch.bias);
                branch.slip = branch.firmness * wanted - branch.give * needed;
                branch.step = branch.firmness * (needed + branch.pivot * wanted);
            }

            let mut speed = noise.zero();
            for fixed in model.free..model.members.len() {
                self.members[fixed].response = *change(fixed);
            }
            if let Some(root) = model.floating_root {
                let fork = self.fork(model, root, model.joints.len());
                let response = fork.inertia().motion(&fork.momentum(change(root), drift));
                (self.members[root].response, speed) = (response, fork.member.speed_of(&response));
            }
            let (members, all) = (&mut self.members[..], self.joints.iter().zip(&self.branches));
            for ((own, rows), (Joint { frame, .. }, branch)) in
                model.joints.iter().zip(&mut self.rows).zip(all).rev()
            {
                let carried = match own.ends[1 - own.outer] {
                    Some(inner) => members[inner].response.at(frame.arms[1 - own.outer]),
                    None => still,
                };
                let pull = branch.along.linear.dot(carried.linear)
                    + branch.along.angular.dot(carried.angular);
                let (slip, mut motion) = (branch.slip - branch.give * pull, carried + branch.shift);
                match own.kind {
                    JointKind::Slide => motion.linear += frame.axes.z * slip,
                    _ => motion.angular += frame.axes.z * slip,
                }
                motion.linear -= motion.angular.cross(frame.arms[own.outer]);
                let member = &mut members[own.outer_member()];
                (member.response, speed) = (motion, speed.max(member.speed_of(&motion)));
                rows.change[AXIS_ROW] = outward(own, slip);
                rows.step[AXIS_ROW] = outward(own, branch.step + branch.firmness * pull);
            }
            speed
        })
    }

    /// The change of velocity of a floating tree's centre of mass, which its responses leave out. Otherwise the
    /// padding of its inertia would bend it in free fall.
    #[inline(always)]
    fn drift(&self, model: &MechanismModel, bodies: &[Body<L>]) -> V3<L> {
        let (mut sum, mut mass) = (V3::all(self.turn.zero()), self.turn.zero());
        if model.floating_root.is_none() {
            return sum;
        }
        for (member, own) in self.members.iter().zip(&model.members) {
            sum += bodies[own.body].deltas.solver.change.linear * member.mass;
            mass += member.mass;
        }
        sum * mass.recip()
    }

    /// Takes the latest solve as final in these lanes.
    #[inline(never)]
    pub(super) fn accept_tree(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        noise: L,
        lanes: L::Mask,
    ) {
        kernel!(noise, {
            let (members, drift) = (&self.members[..], self.drift(model, bodies));
            let all = self.joints.iter().zip(&self.branches);
            for ((own, rows), (Joint { frame, .. }, branch)) in
                model.joints.iter().zip(&mut self.rows).zip(all)
            {
                let mut impulse = branch.bias + branch.along * outward(own, rows.change[AXIS_ROW]);
                if let Some(inner) = own.ends[1 - own.outer] {
                    impulse += branch
                        .inertia
                        .momentum(&members[inner].response.at(frame.arms[1 - own.outer]));
                }
                let (mut steps, mut rates) =
                    (frame.rows(own.kind, &outward(own, impulse)), rows.start);
                for (row, rate) in rates[..AXIS_ROW].iter_mut().enumerate() {
                    *rate = rate.keep((rate.abs() * rows.scale(row)).le(noise));
                }
                steps[AXIS_ROW] = rows.step[AXIS_ROW];
                rates[AXIS_ROW] += rows.change[AXIS_ROW];
                for row in 0..6 {
                    rows.impulse[row] =
                        rows.impulse[row].replace(lanes, rows.impulse[row] + steps[row]);
                    rows.rate[row] = rows.rate[row].replace(lanes, rates[row]);
                }
            }
            for (Member { response, .. }, own) in members.iter().zip(&model.members[..model.free]) {
                let change = &mut bodies[own.body].deltas.solver.change;
                *change =
                    change.replace(lanes, Twist { linear: response.linear + drift, ..*response });
            }
        });
    }

    /// 1/D, which leaves out that the inner body gives way.
    #[inline(always)]
    pub(super) fn least_mobility(&self, joint: usize) -> L {
        self.branches[joint].pivot.recip()
    }

    /// Sets `found_mobility` where a damper or a drive needs it, to the pivot that the skyline would have. There
    /// the inner body is free, and carries only its earlier joints. With its inertia E that is
    /// 1/(S·E·(I + E)⁻¹·U).
    #[inline(never)]
    pub(super) fn measure_mobilities(&mut self, model: &MechanismModel) {
        kernel!(self.turn, {
            let mut factored = false;
            for (index, own) in model.joints.iter().enumerate() {
                let lanes = self.joints[index].coefficients.is_implicit();
                if !lanes.any() {
                    continue;
                }
                if !std::mem::replace(&mut factored, true) {
                    self.linearise(model, 0);
                    self.factor(model, None);
                }
                let Branch { inertia, along, mut pivot, .. } = self.branches[index];
                if let Some(inner) = own.ends[1 - own.outer].filter(|&inner| inner < model.free) {
                    let other = self.fork(model, inner, index).inertia();
                    let shared = other.momentum(&inertia.plus(&other).motion(&along));
                    pivot = pivot.min(along_axis(&self.joints[index], own, &shared));
                }
                self.joints[index].found_mobility =
                    pivot.max(self.rows[index].least_slope).recip().keep(lanes);
            }
        });
    }
}

/// The rows' residuals if no velocity changed. A speed within `noise` is none.
#[inline(always)]
fn errors_of<L: Lanes>(rows: &JointRows<L>, own: &JointModel, noise: L) -> [L; 6] {
    let mut errors = rows.start;
    if own.kind != JointKind::Weld {
        errors[AXIS_ROW] += rows.residual[AXIS_ROW] - rows.rate[AXIS_ROW];
    }
    for (row, error) in errors.iter_mut().enumerate() {
        *error = error.keep((error.abs() * rows.scale(row)).gt(noise));
    }
    errors
}
