//! The products with a mechanism's Jacobian J.

use super::super::algebra::Twist;
use super::super::body::Body;
use super::geometry::{Geometry, Six};
use super::rows::{JointRows, add_share, unrolled};
use super::state::{Joint, Mechanism, Member};
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::{MechanismModel, SumModel};

/// The factors with which a solve has begun. With the folded ones, each member's `impulse` is kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Begun {
    None,
    Plain,
    Folded,
}

impl<L: Lanes> Mechanism<L> {
    /// Sets a joint's part of J from where its bodies are.
    #[inline(always)]
    pub(super) fn place(
        &mut self,
        model: &MechanismModel,
        index: usize,
        bodies: &[Body<L>],
    ) -> Geometry<L> {
        let (joint, own) = (&mut self.joints[index], &model.joints[index]);
        let [parent, child] = own.ends.map(|end| end.map(|end| &bodies[model.members[end].body]));
        let geometry = Geometry::of(
            own.kind,
            &joint.mounts,
            parent,
            child.expect("a joint's child is a body"),
        );
        joint.frame = geometry.frame;
        if let Some(sum) = own.cone {
            let V3 { x, y, z } = geometry.turn_axis();
            self.weights[sum] = [x, y, z];
        }
        geometry
    }

    /// Has each block `take` its part of J·v, where `twist` gives each member's part of v.
    #[inline(always)]
    pub(super) fn multiply(
        &mut self,
        model: &MechanismModel,
        twist: impl Fn(&[Member<L>], usize) -> Twist<L>,
        mut take: impl FnMut(&mut JointRows<L>, Six<L>),
    ) {
        let (members, rows) = (&self.members[..], &mut self.rows[..]);
        for (Joint { frame, .. }, own) in self.joints.iter().zip(&model.joints) {
            let motion = frame.relative(
                own.ends,
                #[inline(always)]
                |member| twist(members, member),
            );
            let products = frame.rows(own.kind, &motion);
            if !model.sums.is_empty() {
                self.terms[own.block] = products;
            }
            take(&mut rows[own.block], products);
        }
        for (sum, weights) in model.sums.iter().zip(&self.weights) {
            let ([a, b, c], terms) = (sum.rows, self.terms.as_flattened());
            let mut products = [self.turn.zero(); 6];
            products[0] = terms[a] * weights[0] + terms[b] * weights[1] + terms[c] * weights[2];
            take(&mut rows[sum.block], products);
        }
    }

    /// Sets each row's `rate` to J·v, for the bodies' own velocities.
    #[inline(never)]
    pub(super) fn measure_motion(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        kernel!(self.turn, {
            self.multiply(
                model,
                #[inline(always)]
                |_, member| bodies[model.members[member].body].dynamics.twist(),
                #[inline(always)]
                |rows, products| rows.rate = products,
            );
        });
    }

    /// The largest `part` of a row that always holds and is not redundant, times its scale.
    #[inline(always)]
    pub(super) fn largest_held(
        &self,
        model: &MechanismModel,
        part: impl Fn(&JointRows<L>) -> &Six<L>,
    ) -> L {
        let mut largest = self.turn.zero();
        for (rows, own) in self.rows.iter().zip(&model.blocks) {
            largest = largest.max(rows.largest_held(own, part(rows)));
        }
        largest
    }

    /// Sets each member's `response` to the impulse Jᵀ·`step`. If a solve has `begun`, it ends that on the way, as
    /// either would leave the processor waiting for its own results. Gives the greatest speed of a response.
    #[inline(never)]
    pub(super) fn respond(
        &mut self,
        model: &MechanismModel,
        bodies: &[Body<L>],
        begun: Begun,
    ) -> L {
        kernel!(self.turn, {
            let Self { members, joints, rows, weights, wrenches, .. } = self;
            let (members, joints, rows, wrenches) =
                (&mut members[..], &joints[..], &mut rows[..], &mut wrenches[..]);
            let skyline = match begun {
                Begun::None => None,
                Begun::Plain => Some(&self.skyline),
                Begun::Folded => self.folded.as_ref(),
            };
            let (zero, mut joints_left) = (self.turn.zero(), joints.len());
            let mut speed = zero;
            for (block, own) in model.blocks.iter().enumerate().rev() {
                if let Some(skyline) = skyline {
                    skyline.substitute_back(block, own, rows);
                }
                if own.rows == 1 {
                    continue;
                }
                joints_left -= 1;
                let (own, mut steps) = (&model.joints[joints_left], rows[block].step);
                for &[sum, term] in &own.terms {
                    let SumModel { block, rows: terms, .. } = model.sums[sum];
                    let part = rows[block].step[0] * weights[sum][term];
                    unrolled!(for row in [3, 4, 5] {
                        if terms[term] % 6 == row {
                            steps[row] += part;
                        }
                    });
                }
                wrenches[joints_left] = joints[joints_left].frame.wrench(own.kind, steps);
                for &index in &own.opens {
                    let (member, own) = (&mut members[index], &model.members[index]);
                    let mut sum = Twist::all(zero);
                    for &[joint, end] in &own.joints {
                        let wrench = wrenches[joint].acting_at(joints[joint].frame.arms[end]);
                        sum = if end == 0 { sum - wrench } else { sum + wrench };
                    }
                    let response = bodies[own.body].dynamics.inverse_mass.response(&sum);
                    speed = speed.max(member.speed_of(&response));
                    member.twice =
                        sum.linear.dot(response.linear) + sum.angular.dot(response.angular);
                    member.response = response;
                    if begun == Begun::Folded {
                        member.impulse = sum;
                    }
                }
            }
            speed
        })
    }

    /// Adds this share of the latest solve to the impulses and the velocities, in these lanes.
    #[inline(always)]
    pub fn commit(
        &mut self,
        model: &MechanismModel,
        bodies: &mut [Body<L>],
        share: L,
        lanes: L::Mask,
    ) {
        for rows in &mut self.rows {
            add_share(&mut rows.impulse, rows.step, share, lanes);
        }
        for (member, own) in self.members.iter().zip(&model.members[..model.free]) {
            let change = &mut bodies[own.body].deltas.solver.change;
            *change = change.replace(lanes, *change + member.response * share);
        }
    }
}

/// The parts of a vector along which the inverse mass is not zero.
#[inline(always)]
pub fn where_free<L: Lanes>(vector: V3<L>, inverse: V3<L>) -> V3<L> {
    V3 {
        x: vector.x.keep(inverse.x.gt(0.0)),
        y: vector.y.keep(inverse.y.gt(0.0)),
        z: vector.z.keep(inverse.z.gt(0.0)),
    }
}
