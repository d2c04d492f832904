//! Rolling and spin friction: torques against the relative spin, each limited by a length times the
//! load. |T| ≤ `rolling_friction`·N about the tangents, and |T| ≤ `spin_friction`·N about the normal.
//! Spin friction acts only where the load rests on one point, as an edge or a face has a twist radius.

use super::super::super::algebra::{Rows, Symmetric};
use super::super::cone::Friction;
use super::super::rows::Constraint;
use super::super::state::ContactLaw;
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::TINY;

/// Updates the torques in these lanes, after the impulse `step` that followed `residual`, and gives
/// the change.
#[inline(never)]
pub fn solve<L: Lanes>(
    own: &Constraint<L>,
    law: &mut ContactLaw<L>,
    residual: &Rows<L>,
    step: &Rows<L>,
    lanes: L::Mask,
) -> Rows<L> {
    kernel!(residual.normal.x, {
        let (k, old, load) = (&own.block, law.resistance, own.impulse.normal.x);
        let zero = load.zero();
        let spin = *residual + own.target + k.of_normal(step.normal) + k.of_friction(step.friction);
        let n = &k.normal;
        let inverse_mass = Symmetric { xx: n.yy, xy: n.yz, xz: zero, yy: n.zz, yz: zero, zz: zero };
        let free = v3(spin.normal.y, spin.normal.z, zero) - inverse_mass.mul(old);
        let rolling = Friction {
            inverse_mass,
            free,
            limit: law.material.rolling_friction * load,
            lean: V3::all(zero),
            pyramid: None,
        };
        let (torque, _) = rolling.solve(old, lanes);

        let at_one_point = !law.bearing.on_face & !law.bearing.on_edge & k.friction.zz.gt(0.0);
        let limit = (law.material.spin_friction * load).keep(at_one_point);
        let twist = (old.z - spin.friction.z / k.friction.zz.max(TINY)).min(limit).max(-limit);

        let new = old.replace(lanes, v3(torque.x, torque.y, twist));
        law.resistance = new;
        rows(new - old)
    })
}

/// The three torques, as a contact's rows.
#[inline(always)]
pub fn rows<L: Lanes>(torques: V3<L>) -> Rows<L> {
    let zero = torques.x.zero();
    Rows { normal: v3(zero, torques.x, torques.y), friction: v3(zero, zero, torques.z) }
}
