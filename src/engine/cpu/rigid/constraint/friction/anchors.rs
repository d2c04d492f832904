//! The two-anchor patch of real-time engines such as PhysX and Steel. Each corner has a normal row,
//! but only two have friction: the *anchors*. Each may take μ times half of the pooled load ΣN.
//!
//! A patch that should stick and has slipped by d aims at the slip −β·d/h, in the solve for
//! velocities. If the sweeps fall short of that by ε in each step, it rests at d = ε·h/β.

use super::super::contact::Contact;
use super::super::prepare::Inputs;
use super::super::state::ContactLaw;
use super::corners::{Corner, Grip};
use super::point;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::rigid::tuning::SLIVER_SHARE;

/// Chooses a prepared contact's anchors, and adds β·d/h to the slip that it begins with. The step's
/// residual slip then holds that share of d, so the contact carries only the rest.
#[inline(never)]
pub fn prepare<L: Lanes>(contact: &mut Contact<L>, inputs: &Inputs<'_, L>) {
    let Inputs { collision, cached, parameters, .. } = *inputs;
    kernel!(parameters.step, {
        let Contact { constraint: own, law, anchor, .. } = contact;
        law.anchors = farthest_pair(law, inputs);
        let (mut load, mut moved) = (own.length.zero(), cached.anchor.rows(&own.frame));
        for corner in 0..law.support.corners {
            load += cached.points[corner].x;
        }
        // An aim that friction could not reach within a step tears the anchors off. Wound up further,
        // they would throw the body back.
        let (rate, k) = (parameters.anchor_beta * parameters.rate, &own.block.friction);
        let aim =
            (moved.x.abs() + moved.y.abs() + moved.z.abs() * law.support.spread.sqrt()) * rate;
        let within = aim.le(law.material.static_friction * load * (k.xx + k.yy));
        moved = moved.keep(collision.persists & within);
        own.start.friction += moved * rate;
        *anchor = moved - moved * parameters.anchor_beta;
    });
}

/// Of the corners that touch, the two that are farthest apart. Among equals the first pair counts,
/// so that the choice does not flicker between a rectangle's diagonals.
#[inline(always)]
fn farthest_pair<L: Lanes>(law: &ContactLaw<L>, inputs: &Inputs<'_, L>) -> [L::Mask; 4] {
    let (support, gaps) = (&law.support, &inputs.manifold.gaps);
    let (least, no) = (inputs.manifold.least_gap(), support.area.mask(false));
    if support.corners == 1 {
        return [!no, no, no, no];
    }
    let mut touches = [no; 4];
    for corner in 0..support.corners {
        touches[corner] = (gaps[corner] - least).le(inputs.collision.skin);
    }
    let (mut chosen, mut most) = ([no; 4], least.splat(-1.0));
    for [one, two] in
        [[0, 0], [1, 1], [2, 2], [3, 3], [0, 2], [1, 3], [0, 1], [1, 2], [2, 3], [0, 3]]
    {
        let apart = support.row(one) - support.row(two);
        let better = touches[one] & touches[two] & apart.dot(apart).gt(most);
        most = most.replace(better, apart.dot(apart) * (1.0 + SLIVER_SHARE));
        for (corner, chosen) in chosen.iter_mut().enumerate() {
            *chosen =
                if corner == one || corner == two { *chosen | better } else { *chosen & !better };
        }
    }
    chosen
}

/// The part of the pooled load that limits this corner's friction.
#[inline(always)]
pub fn share<L: Lanes>(law: &ContactLaw<L>, index: usize) -> L {
    let (mut pooled, mut count) = (law.softness.zero(), law.softness.zero());
    for corner in 0..law.support.corners {
        pooled += law.points[corner].x;
        count += count.splat(1.0).keep(law.anchors[corner]);
    }
    (pooled / count.max(1.0)).keep(law.anchors[index])
}

/// A visit passes over the corners for their loads, then for friction, which needs the pooled load,
/// and for the loads again. So what it leaves unsolved is slip, which anchors take back, and not overlap.
pub const PASSES: usize = 3;

#[inline(always)]
pub fn solve<L: Lanes>(
    corner: &Corner<'_, L>,
    law: &ContactLaw<L>,
    index: usize,
    pass: usize,
) -> Grip<L> {
    if pass != 1 {
        return Grip {
            load: point::load(corner),
            force: corner.force,
            holds: corner.load.mask(true),
        };
    }
    let grip = point::on_disk(corner, share(law, index));
    Grip { holds: grip.holds | !law.anchors[index], ..grip }
}
