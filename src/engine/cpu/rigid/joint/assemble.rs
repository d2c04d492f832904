//! A mechanism's matrix K = J·W·Jᵀ, where W is its free members' inverse mass.
//!
//! Each member adds to the block of any two of its joints, in quarters of three rows by three. A quarter's
//! rows are all linear or all angular, and so are its columns.

use super::super::algebra::{Symmetric, Twist, components};
use super::super::body::{Body, InverseMass};
use super::skyline::{Block, Pivots, Skyline};
use super::state::{Joint, Mechanism};
use super::system::where_free;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{Axes, V3};
use crate::engine::rigid::MechanismModel;
use crate::engine::rigid::tuning::{REST_SHARE, SINGULAR_SHARE, SINGULAR_ULPS, TINY};

impl<L: Lanes> Mechanism<L> {
    /// Once the joints are placed: finds the redundant rows, and builds K. A tree needs neither.
    ///
    /// Whether rows imply each other is a matter of geometry, so that search gives all bodies the same mass.
    /// Near a singular pose they nearly do. If the bodies may reach it within half a step, the rows at its
    /// middle say nothing of those at its end, and the mechanism coasts through.
    #[inline(never)]
    pub(super) fn build(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        kernel!(self.turn, {
            self.stale = 0;
            if model.articulated {
                return;
            }
            if model.has_loops() {
                self.assemble(model, bodies, true);
                let least = (SINGULAR_ULPS * L::EPSILON).max(SINGULAR_SHARE * REST_SHARE);
                let share = (self.turn * self.turn * 0.25).min(SINGULAR_SHARE).max(least);
                self.skyline.factor(model, &mut self.rows, (Pivots::Ranked(share), 0), None);
            }
            self.assemble(model, bodies, false);
            for (block, (rows, own)) in self.rows.iter_mut().zip(&model.blocks).enumerate() {
                let entries = &self.skyline.matrix[model.place(block, block)];
                for (row, diagonal) in rows.diagonal.iter_mut().enumerate() {
                    *diagonal = entries[row][row].max(TINY.sqrt());
                }
                rows.least_slope = rows.diagonal[own.rows - 1].recip() * L::EPSILON;
            }
        });
    }

    /// Of K, for a tree.
    #[inline(always)]
    pub(super) fn find_diagonal(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        for ((rows, Joint { frame, .. }), own) in
            self.rows.iter_mut().zip(&self.joints).zip(&model.joints)
        {
            for (row, diagonal) in rows.diagonal.iter_mut().enumerate() {
                let axis = [frame.axes.x, frame.axes.y, frame.axes.z][row % 3];
                *diagonal = axis.x.splat(TINY.sqrt());
                for (end, arm) in own.ends.into_iter().zip(frame.arms) {
                    let Some(member) = end else { continue };
                    let InverseMass { linear, angular } =
                        &bodies[model.members[member].body].dynamics.inverse_mass;
                    let moment = if own.is_linear(row) { arm.cross(axis) } else { axis };
                    *diagonal += moment.dot(angular.mul(moment))
                        + linear.x.keep(axis.x.mask(own.is_linear(row)));
                }
            }
        }
    }

    /// For the bodies' own masses, or for `equal` ones.
    #[inline(never)]
    fn assemble(&mut self, model: &MechanismModel, bodies: &[Body<L>], equal: bool) {
        kernel!(self.turn, {
            for (member, own) in model.members[..model.free].iter().enumerate() {
                let unit;
                let mut mass = &bodies[own.body].dynamics.inverse_mass;
                if equal {
                    unit = unit_mass(mass, self.members[member].length);
                    mass = &unit;
                }
                self.skyline.add_member(
                    (model, &self.joints),
                    member,
                    #[inline(always)]
                    |impulse| mass.response(impulse),
                );
            }
            self.skyline.add_sums(model, &self.weights);
        });
    }
}

/// Of 1 kg at this distance from the centre, with the same axes locked.
#[inline(always)]
fn unit_mass<L: Lanes>(own: &InverseMass<L>, length: L) -> InverseMass<L> {
    let turning = V3::all((length * length).recip());
    InverseMass {
        linear: where_free(V3::all(length.splat(1.0)), own.linear),
        angular: Symmetric::diagonal(where_free(turning, own.angular.diagonal_of())),
    }
}

impl<L: Lanes> Skyline<L> {
    /// Begins or continues a new K, for which the free members have to come in order. `response` gives W·p.
    #[inline(always)]
    pub fn add_member(
        &mut self,
        (model, joints): (&MechanismModel, &[Joint<L>]),
        member: usize,
        response: impl Fn(&Twist<L>) -> Twist<L>,
    ) {
        let links = &model.members[member].joints;
        for (at, &[joint, end]) in links.iter().enumerate() {
            let (own, frame) = (&model.joints[joint], &joints[joint].frame);
            let diagonal = model.place(own.block, own.block);
            let earlier = own.ends[1 - end].filter(|&other| other < member);
            for rows in [0, 3] {
                let (arm, axes) = (frame.arms[end], frame.axes);
                let (block, flags) = (&mut self.matrix[diagonal], [false, earlier.is_some()]);
                let answers;
                if own.is_linear(rows) {
                    answers = [
                        response(&Twist { linear: axes.x, angular: arm.cross(axes.x) }),
                        response(&Twist { linear: axes.y, angular: arm.cross(axes.y) }),
                        response(&Twist { linear: axes.z, angular: arm.cross(axes.z) }),
                    ];
                    add_quarter(block, [rows; 2], &axes, velocities(&answers, arm), flags, true);
                    if rows > 0 {
                        add_quarter(block, [rows, 0], &axes, spins(&answers), flags, false);
                    }
                } else {
                    answers = [
                        response(&Twist { linear: arm.zero(), angular: axes.x }),
                        response(&Twist { linear: arm.zero(), angular: axes.y }),
                        response(&Twist { linear: arm.zero(), angular: axes.z }),
                    ];
                    add_quarter(block, [rows; 2], &axes, spins(&answers), flags, true);
                    if rows > 0 {
                        let there = velocities(&answers, arm);
                        add_quarter(block, [rows, 0], &axes, there, flags, false);
                    }
                }
                for &[other, other_end] in &links[..at] {
                    let (theirs, frame) = (&model.joints[other], &joints[other].frame);
                    let block = &mut self.matrix[diagonal + theirs.block - own.block];
                    let begun = earlier.is_some() && earlier == theirs.ends[1 - other_end];
                    let flags = [end != other_end, begun];
                    let there = velocities(&answers, frame.arms[other_end]);
                    let (axes, linear) = (frame.axes, if theirs.is_linear(0) { 0 } else { 3 });
                    add_quarter(block, [rows, linear], &axes, there, flags, false);
                    add_quarter(block, [rows, 3 - linear], &axes, spins(&answers), flags, false);
                }
            }
        }
    }

    /// Ends it.
    #[inline(always)]
    pub fn add_sums(&mut self, model: &MechanismModel, weights: &[[L; 3]]) {
        for (sum, weights) in model.sums.iter().zip(weights) {
            let columns = sum
                .neighbours
                .iter()
                .flat_map(|&block| 6 * block..6 * block + model.blocks[block].rows);
            for column in columns.chain([6 * sum.block]) {
                let mut entry = weights[0].zero();
                for (&row, &weight) in sum.rows.iter().zip(weights) {
                    if model.blocks[row.max(column) / 6].first <= row.min(column) / 6 {
                        entry += *self.entry(model, row, column) * weight;
                    }
                }
                *self.entry(model, 6 * sum.block, column) = entry;
            }
        }
    }
}

#[inline(always)]
fn velocities<L: Lanes>([a, b, c]: &[Twist<L>; 3], arm: V3<L>) -> [V3<L>; 3] {
    [a.at(arm).linear, b.at(arm).linear, c.at(arm).linear]
}

#[inline(always)]
fn spins<L: Lanes>([a, b, c]: &[Twist<L>; 3]) -> [V3<L>; 3] {
    [a.angular, b.angular, c.angular]
}

/// Writes the parts of three motions along a joint's axes, from this row and column on, or just the `lower`
/// triangle. They are `opposed` between a parent and a child, and add to what an earlier member has `begun`.
#[inline(always)]
fn add_quarter<L: Lanes>(
    block: &mut Block<L>,
    [row, column]: [usize; 2],
    axes: &Axes<L>,
    motions: [V3<L>; 3],
    [opposed, begun]: [bool; 2],
    lower: bool,
) {
    for (at, (entries, motion)) in block[row..row + 3].iter_mut().zip(motions).enumerate() {
        let entries = &mut entries[column..][..if lower { at + 1 } else { 3 }];
        let mut rates = axes.local(motion);
        if opposed {
            rates = -rates;
        }
        let mut rates = components(rates);
        if begun {
            for (rate, &entry) in rates.iter_mut().zip(&*entries) {
                *rate += entry;
            }
        }
        for (entry, rate) in entries.iter_mut().zip(rates) {
            *entry = rate;
        }
    }
}
