//! A corner's three rows at once, on the exact Coulomb cone: either it parts with no impulse, or its
//! normal row is at its target and it sticks, or slides against the friction μ·N.
//!
//! While the normal row stays at its target, the load follows the friction: N = N₀ + c·f, with
//! c = −K_nt/K_nn. Friction then meets the Schur complement K_tt − K_tn·K_nt/K_nn, and a limit that
//! leans by μ·c. The solutions are those of `point`, but a lone corner reaches them in one visit.

use super::super::super::algebra::Symmetric;
use super::super::cone::Friction;
use super::corners::{Corner, Grip};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{PIVOT_ULPS, TINY};

#[inline(always)]
pub fn solve<L: Lanes>(corner: &Corner<'_, L>) -> Grip<L> {
    let (closed, follows) = closed(corner);
    let mu = closed.coefficient();
    let friction = Friction {
        inverse_mass: closed.tangential,
        free: closed.free_slip(),
        limit: mu * (closed.load - follows.dot(corner.force)),
        lean: follows * mu,
        pyramid: corner.pyramid,
    };
    let (force, holds) = friction.solve(corner.force, corner.lanes & corner.can_bear);
    let load = closed.load + follows.dot(force - corner.force);
    let bears = corner.can_bear & load.gt(0.0);
    Grip { load: load.keep(bears), force: force.keep(bears), holds: holds & bears }
}

/// The corner with its normal row held at its target, and c. Locked axes can leave nothing of the
/// Schur complement but rounding, so its diagonal is raised by that much.
#[inline(always)]
pub fn closed<'a, L: Lanes>(corner: &Corner<'a, L>) -> (Corner<'a, L>, V3<L>) {
    let (mut closed, a) = (corner.under(corner.closing_load()), corner.coupling);
    let (k, follows) = (&corner.tangential, a * -corner.normal.max(TINY).recip());
    closed.tangential = Symmetric {
        xx: k.xx * (1.0 + PIVOT_ULPS * L::EPSILON) + a.x * follows.x,
        xy: k.xy + a.x * follows.y,
        yy: k.yy * (1.0 + PIVOT_ULPS * L::EPSILON) + a.y * follows.y,
        ..*k
    };
    (closed, follows)
}
