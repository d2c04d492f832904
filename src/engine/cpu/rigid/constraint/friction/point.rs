//! Point friction with a fixed normal, the law of most real-time engines. A corner first takes the
//! load N ← max(0, N − r/k), with k its inverse mass. Its friction then lies on the disk of radius μ·N.
//!
//! The load does not know of the friction that follows it, so even a lone corner takes several sweeps.

use super::super::cone::{Friction, demand};
use super::corners::{Corner, Grip};
use crate::engine::cpu::lanes::{Lanes, Mask};

#[inline(always)]
pub fn solve<L: Lanes>(corner: &Corner<'_, L>) -> Grip<L> {
    let load = load(corner);
    on_disk(&corner.under(load), load)
}

/// The load under the present friction.
#[inline(always)]
pub fn load<L: Lanes>(corner: &Corner<'_, L>) -> L {
    corner.closing_load().max(0.0).keep(corner.can_bear)
}

/// The friction within μ times `budget`. The corner keeps its load.
#[inline(always)]
pub fn on_disk<L: Lanes>(corner: &Corner<'_, L>, budget: L) -> Grip<L> {
    let Corner { load, tangential: inverse_mass, pyramid, .. } = *corner;
    let (limit, (holding, sound)) = (corner.coefficient() * budget, corner.holding_force());
    let mut holds = sound & demand(holding, pyramid).lt(limit * limit);
    let (mut force, rest) = (holding.keep(holds), corner.lanes & !holds & limit.gt(0.0));
    if rest.any() {
        let (free, lean) = (corner.free_slip(), force.zero());
        let (found, stuck) =
            Friction { inverse_mass, free, limit, lean, pyramid }.solve(corner.force, rest);
        (force, holds) = (force.replace(rest, found), holds | stuck);
    }
    Grip { load, force, holds }
}
