//! A mechanism's Jacobian J, and the products with it.

use super::super::algebra::Twist;
use super::super::body::{Body, InverseMass};
use super::geometry::{Geometry, in_row_order};
use super::skyline::{Pivots, Skyline};
use super::state::{Joint, Mechanism, Row};
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{Axes, V3};
use crate::engine::rigid::tuning::{REST_SHARE, SINGULAR_SHARE, SINGULAR_ULPS, TINY};
use crate::engine::rigid::{AXIS_ROW, CONE_ROW, JointModel, MechanismModel, RowModel};

#[inline(always)]
pub fn dot<L: Lanes>(one: &Twist<L>, other: &Twist<L>) -> L {
    one.linear.dot(other.linear) + one.angular.dot(other.angular)
}

/// A joint's parent and child, and its geometry.
#[inline(always)]
pub fn placed<'a, L: Lanes>(
    (bodies, model): (&'a [Body<L>], &MechanismModel),
    joint: &Joint<L>,
    own: &JointModel,
) -> (Option<&'a Body<L>>, &'a Body<L>, Geometry<L>) {
    let [parent, child] = own.ends.map(|end| end.map(|end| &bodies[model.members[end].body]));
    let child = child.expect("a joint's child is a body");
    (parent, child, Geometry::of(own.kind, &joint.mounts, parent, child))
}

/// The axis about which a ball has turned, in its rows' axes.
#[inline(always)]
pub fn cone_axis<L: Lanes>(geometry: &Geometry<L>) -> V3<L> {
    geometry.relative.v.direction_or(Axes::identity(geometry.offset.x).z)
}

/// K = J·W·Jᵀ. `response` gives W·p for a free member.
#[inline(always)]
pub fn assemble<L: Lanes>(
    skyline: &mut Skyline<L>,
    model: &MechanismModel,
    entries: &[Twist<L>],
    response: impl Fn(usize, &Twist<L>) -> Twist<L>,
) {
    skyline.matrix.fill(entries[0].linear.x.zero());
    skyline.stale = 0;
    for (member, own) in model.members[..model.free].iter().enumerate() {
        let (entries, rows) = (&entries[own.entries.clone()], &model.entries[own.entries.clone()]);
        for (at, (entry, &row)) in entries.iter().zip(rows).enumerate() {
            let (answer, RowModel { first, offset, .. }) =
                (response(member, entry), &model.rows[row]);
            for (other, &column) in entries[..=at].iter().zip(rows) {
                skyline.matrix[offset + column - first] += dot(other, &answer);
            }
        }
    }
}

impl<L: Lanes> Mechanism<L> {
    /// Sets a joint's entries of J.
    #[inline(always)]
    pub(super) fn set_entries(entries: &mut [Twist<L>], own: &JointModel, geometry: &Geometry<L>) {
        for end in (0..2).filter(|&end| own.ends[end].is_some()) {
            let entries = &mut entries[own.entries[end]..][..own.rows.len()];
            entries[..6].copy_from_slice(&in_row_order(own.kind, geometry.jacobian(end)));
            if let Some(cone) = entries.get_mut(CONE_ROW) {
                let axis = geometry.axes.out(cone_axis(geometry));
                *cone = Twist { linear: axis.zero(), angular: if end == 0 { -axis } else { axis } };
            }
        }
    }

    /// Once the joints have their entries: sets the couplings', finds the redundant rows, and builds K.
    #[inline(never)]
    pub(super) fn build(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        let turn = self.turn;
        kernel!(turn, {
            for (gear, &ratio) in model.gears.iter().zip(&self.ratios) {
                for &entry in gear.entries.as_flattened().iter().flatten() {
                    self.entries[entry] = Twist::all(turn.zero());
                }
                for (side, weight) in [turn.splat(1.0), -ratio].into_iter().enumerate() {
                    for (entry, from) in
                        gear.entries[side].into_iter().zip(model.joints[gear.joints[side]].entries)
                    {
                        if let Some(entry) = entry {
                            let part = self.entries[from + AXIS_ROW] * weight;
                            self.entries[entry] += part;
                        }
                    }
                }
            }
            if model.has_loops() {
                self.find_redundant_rows(model, bodies, turn);
            }
            assemble(
                &mut self.skyline,
                model,
                &self.entries,
                #[inline(always)]
                |member, impulse| {
                    bodies[model.members[member].body].dynamics.inverse_mass.response(impulse)
                },
            );
            for (index, row) in self.rows.iter_mut().enumerate() {
                row.diagonal = self.skyline.diagonal(model, index).max(TINY.sqrt());
            }
        });
    }

    /// Whether rows imply each other is a matter of geometry, so this gives all bodies the same mass.
    /// Near a singular pose they nearly do. If the bodies may reach it within the step, the rows at its
    /// middle say nothing of those at its end, and the mechanism coasts through.
    #[inline(always)]
    fn find_redundant_rows(&mut self, model: &MechanismModel, bodies: &[Body<L>], turn: L) {
        let members = &self.members;
        assemble(
            &mut self.skyline,
            model,
            &self.entries,
            #[inline(always)]
            |member, impulse| {
                let InverseMass { linear, angular } =
                    &bodies[model.members[member].body].dynamics.inverse_mass;
                let (one, length) = (turn.splat(1.0), members[member].length);
                Twist {
                    linear: where_free(impulse.linear, *linear),
                    angular: where_free(impulse.angular, angular.diagonal_of())
                        * (one / (length * length)),
                }
            },
        );
        let share = (turn * turn * 0.25)
            .min(SINGULAR_SHARE)
            .max((SINGULAR_ULPS * L::EPSILON).max(SINGULAR_SHARE * REST_SHARE));
        self.skyline.factor(model, &mut self.rows, Pivots::Ranked(share));
    }

    /// Adds J·v to one number of each row, for the first `count` members.
    #[inline(always)]
    pub(super) fn add_rates(
        &mut self,
        model: &MechanismModel,
        count: usize,
        twist: impl Fn(usize) -> Twist<L>,
        field: impl Fn(&mut Row<L>) -> &mut L,
    ) {
        for own in &model.members[..count] {
            let twist = twist(own.body);
            for (entry, &row) in
                self.entries[own.entries.clone()].iter().zip(&model.entries[own.entries.clone()])
            {
                *field(&mut self.rows[row]) += dot(entry, &twist);
            }
        }
    }

    /// Sets each free member's `impulse` to Jᵀ·`steps`, and its `response`.
    #[inline(never)]
    pub(super) fn respond(&mut self, model: &MechanismModel, bodies: &[Body<L>]) {
        kernel!(self.last_error, {
            for (member, own) in self.members.iter_mut().zip(&model.members[..model.free]) {
                let mut sum = Twist::all(self.last_error.zero());
                for (entry, &row) in self.entries[own.entries.clone()]
                    .iter()
                    .zip(&model.entries[own.entries.clone()])
                {
                    sum += *entry * self.steps[row];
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
        for (row, &step) in self.rows.iter_mut().zip(&self.steps) {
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
