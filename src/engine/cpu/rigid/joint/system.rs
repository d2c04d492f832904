//! The products with a mechanism's Jacobian J.

use super::super::algebra::Twist;
use super::super::body::{Body, InverseMass};
use super::geometry::Geometry;
use super::skyline::{Pivots, Skyline};
use super::state::{Joint, Mechanism};
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{REST_SHARE, SINGULAR_SHARE, SINGULAR_ULPS, TINY};
use crate::engine::rigid::{JointModel, MechanismModel};

/// K = J·W·Jᵀ. `response` gives W·p for a free member.
#[inline(always)]
pub fn assemble<L: Lanes>(
    skyline: &mut Skyline<L>,
    model: &MechanismModel,
    (joints, weights): (&[Joint<L>], &[[L; 3]]),
    response: impl Fn(usize, &Twist<L>) -> Twist<L>,
) {
    skyline.matrix.as_flattened_mut().as_flattened_mut().fill(joints[0].length.zero());
    skyline.stale = 0;
    for (member, own) in model.members[..model.free].iter().enumerate() {
        for (at, &[joint, end]) in own.joints.iter().enumerate() {
            let JointModel { kind, block, .. } = model.joints[joint];
            for row in 0..6 {
                let answer = response(member, &joints[joint].frame.unit(kind, row, end));
                for &[other, other_end] in &own.joints[..=at] {
                    let (frame, kind) = (&joints[other].frame, &model.joints[other]);
                    let there = answer.at(frame.arms[other_end]);
                    let rates =
                        frame.rows(kind.kind, &if end == other_end { there } else { -there });
                    for (sum, rate) in
                        skyline.matrix[model.place(block, kind.block)][row].iter_mut().zip(rates)
                    {
                        *sum += rate;
                    }
                }
            }
        }
    }
    for (sum, weights) in model.sums.iter().zip(weights) {
        let columns = sum
            .neighbours
            .iter()
            .flat_map(|&block| 6 * block..6 * block + model.blocks[block].rows);
        for column in columns.chain([6 * sum.block]) {
            let mut entry = weights[0].zero();
            for (&row, &weight) in sum.rows.iter().zip(weights) {
                if model.blocks[row.max(column) / 6].first <= row.min(column) / 6 {
                    entry += *skyline.entry(model, row, column) * weight;
                }
            }
            *skyline.entry(model, 6 * sum.block, column) = entry;
        }
    }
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

    /// Once the joints are placed: finds the redundant rows, and builds K.
    #[inline(never)]
    pub(super) fn build(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        if model.has_loops() {
            self.find_redundant_rows(model, bodies);
        }
        kernel!(self.turn, {
            assemble(
                &mut self.skyline,
                model,
                (&self.joints, &self.weights),
                #[inline(always)]
                |member, impulse| {
                    bodies[model.members[member].body].dynamics.inverse_mass.response(impulse)
                },
            );
            for (block, rows) in self.rows.as_chunks_mut::<6>().0.iter_mut().enumerate() {
                let own = &self.skyline.matrix[model.place(block, block)];
                for (part, row) in rows.iter_mut().enumerate() {
                    row.diagonal = own[part][part].max(TINY.sqrt());
                }
            }
        });
    }

    /// Whether rows imply each other is a matter of geometry, so this gives all bodies the same mass.
    /// Near a singular pose they nearly do. If the bodies may reach it within half a step, the rows at its
    /// middle say nothing of those at its end, and the mechanism coasts through.
    #[inline(never)]
    fn find_redundant_rows(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        kernel!(self.turn, {
            let members = &self.members;
            assemble(
                &mut self.skyline,
                model,
                (&self.joints, &self.weights),
                #[inline(always)]
                |member, impulse| {
                    let InverseMass { linear, angular } =
                        &bodies[model.members[member].body].dynamics.inverse_mass;
                    let length = members[member].length;
                    Twist {
                        linear: where_free(impulse.linear, *linear),
                        angular: where_free(impulse.angular, angular.diagonal_of())
                            * (length * length).recip(),
                    }
                },
            );
            let least = (SINGULAR_ULPS * L::EPSILON).max(SINGULAR_SHARE * REST_SHARE);
            let share = (self.turn * self.turn * 0.25).min(SINGULAR_SHARE).max(least);
            self.skyline.factor(model, &mut self.rows, Pivots::Ranked(share));
        });
    }

    /// Sets `products` to J·v, where `twist` gives each member's part of v.
    #[inline(always)]
    pub(super) fn multiply(
        &mut self,
        model: &MechanismModel,
        twist: impl Fn(&Self, usize) -> Twist<L>,
    ) {
        for (index, own) in model.joints.iter().enumerate() {
            let frame = &self.joints[index].frame;
            let mut motion =
                twist(self, own.ends[1].expect("a joint's child is a body")).at(frame.arms[1]);
            if let Some(parent) = own.ends[0] {
                motion = motion - twist(self, parent).at(frame.arms[0]);
            }
            self.products[own.block] = frame.rows(own.kind, &motion);
        }
        let products = self.products.as_flattened_mut();
        for (sum, weights) in model.sums.iter().zip(&self.weights) {
            let [a, b, c] = sum.rows;
            products[6 * sum.block] =
                products[a] * weights[0] + products[b] * weights[1] + products[c] * weights[2];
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
            );
            for (row, &product) in self.rows.iter_mut().zip(self.products.as_flattened()) {
                row.rate = product;
            }
        });
    }

    /// Sets each member's `impulse` to Jᵀ·`steps`, and its `response`.
    #[inline(never)]
    pub(super) fn respond(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        kernel!(self.turn, {
            let mut steps = &self.steps;
            if !model.sums.is_empty() {
                self.products.copy_from_slice(steps);
                for (sum, weights) in model.sums.iter().zip(&self.weights) {
                    for (&row, &weight) in sum.rows.iter().zip(weights) {
                        self.products.as_flattened_mut()[row] += steps[sum.block][0] * weight;
                    }
                }
                steps = &self.products;
            }
            for (member, own) in self.members.iter_mut().zip(&model.members[..model.free]) {
                let mut sum = Twist::all(self.turn.zero());
                for &[joint, end] in &own.joints {
                    let (frame, kind) = (&self.joints[joint].frame, &model.joints[joint]);
                    let wrench =
                        frame.wrench(kind.kind, steps[kind.block]).acting_at(frame.arms[end]);
                    sum = if end == 0 { sum - wrench } else { sum + wrench };
                }
                (member.impulse, member.response) =
                    (sum, bodies[own.body].dynamics.inverse_mass.response(&sum));
            }
        });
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
        for (row, &step) in self.rows.iter_mut().zip(self.steps.as_flattened()) {
            row.impulse = row.impulse.replace(lanes, row.impulse + step * share);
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
