//! A mechanism as the root of trees of contacts, in the direct solve.

use super::super::body::Body;
use super::super::joint::Mechanism;
use super::tree::Node;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::MechanismModel;

/// Once the leaves are eliminated: solves the joints, and gives the lanes in which any contact has been
/// folded into their bodies.
#[inline(never)]
pub fn solve<L: Lanes>(
    nodes: &[Node<L>],
    own: &mut Mechanism<L>,
    model: &MechanismModel,
    bodies: &[Body<L>],
) -> L::Mask {
    kernel!(own.last_error, {
        let mut lanes = own.last_error.mask(false);
        for member in &model.members[..model.free] {
            lanes = lanes
                | nodes[member.body]
                    .subtree
                    .mobility
                    .is_stiffer(&bodies[member.body].dynamics.inverse_mass);
        }
        if lanes.any() {
            own.solve_folded(
                model,
                bodies,
                #[inline(always)]
                |body, impulse| nodes[body].subtree.mobility.response(impulse),
                #[inline(always)]
                |body| nodes[body].subtree.carried,
            );
        }
        lanes
    })
}

/// Starts the back substitution with the joints' impulses.
#[inline(always)]
pub fn pass_down<L: Lanes>(
    nodes: &mut [Node<L>],
    own: &Mechanism<L>,
    model: &MechanismModel,
    lanes: L::Mask,
) {
    for (member, kind) in own.members.iter().zip(&model.members[..model.free]) {
        nodes[kind.body].subtree.carried = member.impulse.keep(lanes);
    }
}

/// Applies the least share that it or any of its trees can take, and gives that to all of them.
#[inline(never)]
pub fn correct<L: Lanes>(
    nodes: &mut [Node<L>],
    own: &mut Mechanism<L>,
    model: &MechanismModel,
    bodies: &mut [Body<L>],
    (lanes, next_sweep): (L::Mask, f64),
) {
    kernel!(own.last_error, {
        let (free, mut share) = (&model.members[..model.free], own.feasible_step(model));
        for member in free {
            share = share.min(nodes[member.body].share);
        }
        for member in free {
            let (node, dirty) =
                (&mut nodes[member.body], &mut bodies[member.body].deltas.solver.dirty);
            (node.share, *dirty) =
                (node.share.replace(lanes, share), dirty.replace(lanes, next_sweep));
        }
        own.commit(model, bodies, share, lanes);
        own.unchecked = own.unchecked | lanes;
    });
}
