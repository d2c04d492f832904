//! The convex relaxation of Coulomb's law: a corner's impulse λ = (N, f) is the one in the cone that
//! leaves the least kinetic energy, ½·λᵀKλ + λ·q, where q is the residual without it.
//!
//! That is Coulomb's law while the corner sticks. But more load buys more friction, so a corner that
//! slips at the speed v takes load until its normal residual is μ·v. As the residual counts a gap g as
//! g/h, a sliding body glides at the height μ·v·h, and one that is launched on the surface hops.

use super::super::cone::demand;
use super::corners::{Corner, Grip};
use super::{coupled, point};
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::rigid::tuning::TINY;

/// Sticking is exact. Otherwise it lowers the energy twice: over the friction under the present load,
/// and then along the ray through that impulse. Where neither helps any more, it is least.
#[inline(always)]
pub fn solve<L: Lanes>(corner: &Corner<'_, L>) -> Grip<L> {
    let (closed, follows) = coupled::closed(corner);
    let (force, sound) = closed.holding_force();
    let load = closed.load + follows.dot(force - corner.force);
    let limit = closed.coefficient() * load;
    let holds =
        corner.can_bear & sound & load.gt(0.0) & demand(force, corner.pyramid).lt(limit * limit);
    let mut rest = corner.under(first_load(corner));
    rest.lanes = corner.lanes & !holds;
    if !rest.lanes.any() {
        return Grip { load, force, holds };
    }
    let slides = along_ray(corner, &point::on_disk(&rest, rest.load));
    Grip {
        load: slides.load.replace(holds, load),
        force: slides.force.replace(holds, force),
        holds: holds | slides.holds,
    }
}

/// The present load, or for a corner without one, about what it will take.
#[inline(always)]
fn first_load<L: Lanes>(corner: &Corner<'_, L>) -> L {
    let widest = corner.pyramid.map_or(1.0, |own| own.apothem + own.half_side);
    let mu = corner.coefficient() * widest;
    let closing = mu * corner.slip.length() - corner.parting;
    let estimate = closing / (corner.normal + mu * mu * corner.tangential.bound()).max(TINY);
    estimate.max(0.0).replace(corner.load.gt(0.0), corner.load).keep(corner.can_bear)
}

/// The multiple of this impulse that has the least energy.
#[inline(always)]
fn along_ray<L: Lanes>(corner: &Corner<'_, L>, ray: &Grip<L>) -> Grip<L> {
    let (unloaded, per_load) =
        (corner.under(ray.load.zero()), ray.force * ray.load.max(TINY).recip());
    let parting = unloaded.parting - corner.coupling.dot(corner.force);
    let slope = parting + unloaded.free_slip().dot(per_load);
    let bend = corner.normal
        + (corner.coupling + corner.coupling + corner.tangential.mul(per_load)).dot(per_load);
    let load = (-slope / bend.max(TINY)).max(0.0).keep(ray.load.gt(0.0) & bend.gt(0.0));
    Grip { load, force: per_load * load, holds: ray.holds & load.gt(0.0) }
}
