//! Shares a load out among the contacts that two bodies have in one plane, as a stool's feet do. Such a
//! group is a *footing*.
//!
//! Rigid statics leaves those shares open, and sweeps would put all that they can on the first contact.
//! Friction would then act at the wrong places, and resist too little twist. So before the sweeps, a
//! footing takes the loads of equal springs under its area (Winkler's foundation), with the same sum and
//! moments. If friction can hold, it also takes the impulse that stops it, as a lone face does.

use super::super::algebra::{BlockFactor, Factor, Rows, Symmetric};
use super::super::body::Body;
use super::super::constraint::Contact;
use super::super::constraint::cone::demand;
use super::super::constraint::support::Pressure;
use super::Solver;
use crate::engine::cpu::lanes::{ByLane, Lanes, Mask, by_lane, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::Pyramid;
use crate::engine::rigid::tuning::{
    CONVERGED_FLOOR, CONVERGED_ULPS, IMPACT_SHARE, REDUNDANT_ULPS, SKIN_SHARE, SLIVER_SHARE, TINY,
    UPRIGHT_SINE,
};
use crate::scene::math;

/// One lane of a contact.
#[derive(Clone, Copy)]
struct Member {
    world: usize,
    bodies: [usize; 2],
    /// Its place in pair order, its register and its lane.
    rank: usize,
    contact: usize,
    lane: usize,
}

/// What a footing needs of a contact. Its first foot leads, and gives it its frame.
#[derive(Clone, Copy)]
struct Foot<L> {
    /// From a free body's centre, and the tangents.
    arm: V3<L>,
    tangents: [V3<L>; 2],
    corners: [[L; 2]; 4],
    /// The stiffness of the springs at its corners, as an area.
    weight: L,
    twist_radius: L,
    coefficient: L,
    length: L,
    impulse: Rows<L>,
    /// −K⁻¹·r, which would stop the two bodies against each other.
    stop: Rows<L>,
}

by_lane!(Foot: arm, tangents, corners, weight, twist_radius, coefficient, length, impulse, stop);

impl<L: Lanes> Solver<'_, L> {
    /// Contacts that are at rest to rounding keep their shares, and cost nothing more.
    #[inline(never)]
    pub(super) fn share_loads(&mut self) {
        kernel!(self.parameters.step, {
            let (mut residuals, mut unsettled) = (Vec::new(), Vec::new());
            for contact in self.contacts.iter() {
                let own = &contact.constraint;
                let lanes = lies_in_plane(contact);
                let residual = own.residual(self.bodies.read(&own.map, lanes, Body::solver));
                let noise = own.speed * (CONVERGED_ULPS * L::EPSILON).max(CONVERGED_FLOOR);
                unsettled.push(lanes & own.speed_of(&residual).gt(noise));
                residuals.push(residual);
            }
            let members = self.find_footings(&unsettled);
            if !members.is_empty() {
                self.share_among(&members, &residuals);
            }
        });
    }

    /// The footings of two or more of these lanes of the contacts, in the pair order of their leaders.
    #[inline(never)]
    fn find_footings(&self, lanes: &[L::Mask]) -> Vec<Vec<Member>> {
        let mut members = Vec::new();
        for (rank, term) in self.layout.terms(self.contacts.len()).enumerate() {
            let (contact, map) = (term.contact, &self.contacts[term.contact].constraint.map);
            for (lane, world, bodies) in map.members(term.lanes(lanes[contact])) {
                members.push(Member { world, bodies, rank, contact, lane });
            }
        }
        members.sort_unstable_by_key(|own| (own.world, own.bodies, own.rank));
        let mut footings: Vec<Vec<Member>> = Vec::new();
        let pairs = members.chunk_by(|one, two| (one.world, one.bodies) == (two.world, two.bodies));
        for pair in pairs.filter(|pair| pair.len() > 1) {
            let first = footings.len();
            for member in pair {
                match footings[first..].iter_mut().find(|own| self.is_coplanar(&own[0], member)) {
                    Some(footing) => footing.push(*member),
                    None => footings.push(vec![*member]),
                }
            }
        }
        footings.retain(|footing| footing.len() > 1);
        footings.sort_unstable_by_key(|footing| (footing[0].world, footing[0].rank));
        footings
    }

    fn is_coplanar(&self, leader: &Member, other: &Member) -> bool {
        let [[normal, x, arm], others] = [leader, other].map(|member| {
            let contact = &self.contacts[member.contact];
            let frame = &contact.constraint.frame;
            [&frame.normal, &frame.x, free_arm(contact)].map(|own| own.lane(member.lane))
        });
        let askew =
            math::length(math::sub(normal, others[0])) + math::length(math::sub(x, others[1]));
        let skin = self.contacts[leader.contact].thickness.lane(leader.lane) * SKIN_SHARE;
        askew < UPRIGHT_SINE && math::dot(normal, math::sub(arm, others[2])).abs() < skin
    }

    /// Each lane takes one footing. Only a body's first may stop it, or each would undo the same motion.
    #[inline(always)]
    fn share_among(&mut self, footings: &[Vec<Member>], residuals: &[Rows<L>]) {
        let no = self.parameters.step.mask(false);
        let mut all = Vec::with_capacity(residuals.len());
        for (contact, residual) in self.contacts.iter().zip(residuals) {
            all.push(Foot::of(contact, residual));
        }
        let (mut changed, mut stopped) = (vec![no; all.len()], vec![0_u32; self.bodies.len()]);
        let mut feet = Vec::new();
        for footings in footings.chunks(L::WIDTH) {
            feet.clear();
            feet.resize(footings.iter().map(Vec::len).max().unwrap_or(0), (all[0], no));
            let mut may_stop = 0;
            for (lane, footing) in footings.iter().enumerate() {
                for ((foot, lanes), member) in feet.iter_mut().zip(footing) {
                    foot.copy_lane(lane, &all[member.contact], member.lane);
                    *lanes = *lanes | no.with_bits(1 << lane);
                }
                let Member { world, bodies, .. } = footing[0];
                may_stop |= (!(stopped[bodies[0]] | stopped[bodies[1]]) >> world & 1) << lane;
                for body in bodies {
                    stopped[body] |= u32::from(self.bodies[body].free) << world;
                }
            }
            let shared =
                share(&mut feet, no.with_bits(may_stop), self.model.friction.pyramid.as_ref());
            for (lane, footing) in footings.iter().enumerate().filter(|own| shared.lane(own.0)) {
                for ((foot, _), member) in feet.iter().zip(footing) {
                    all[member.contact].impulse.copy_lane(member.lane, &foot.impulse, lane);
                    changed[member.contact] =
                        changed[member.contact] | no.with_bits(1 << member.lane);
                }
            }
        }
        for ((contact, foot), lanes) in self.contacts.iter_mut().zip(&all).zip(changed) {
            let own = &contact.constraint;
            self.bodies.update(
                &own.map,
                lanes,
                Body::solver,
                #[inline(always)]
                |ends| own.apply(ends, &(foot.impulse - own.impulse), lanes),
            );
            contact.constraint.impulse = foot.impulse;
        }
    }
}

/// The lanes in which all corners touch, and none strikes or leaves.
#[inline(always)]
fn lies_in_plane<L: Lanes>(contact: &Contact<L>) -> L::Mask {
    let (own, support) = (&contact.constraint, &contact.law.support);
    let (mut lanes, rise) = (own.active, own.start.normal - own.target.normal);
    for corner in 0..support.corners {
        lanes = lanes & rise.dot(support.row(corner)).abs().le(own.speed * IMPACT_SHARE);
    }
    lanes
}

#[inline(always)]
fn free_arm<L: Lanes>(contact: &Contact<L>) -> &V3<L> {
    let own = &contact.constraint;
    if own.map.free[1] { &own.frame.arm_b } else { &own.frame.arm_a }
}

impl<L: Lanes> Foot<L> {
    /// A point or a line has the springs of an area as wide as its collider is thick.
    #[inline(always)]
    fn of(contact: &Contact<L>, residual: &Rows<L>) -> Self {
        let (own, law, support) = (&contact.constraint, &contact.law, &contact.law.support);
        let share = own.speed.splat((REDUNDANT_ULPS * L::EPSILON).max(CONVERGED_FLOOR));
        let least = own.block.diagonal() * share + Rows::all(share.splat(TINY));
        Self {
            arm: *free_arm(contact),
            tangents: [own.frame.x, own.frame.y],
            corners: std::array::from_fn(|corner| [support.x[corner], support.y[corner]]),
            weight: (support.area.abs() * 0.5).max(contact.thickness * contact.thickness),
            twist_radius: (support.spread.sqrt() * support.twist_share).keep(support.is_face),
            coefficient: law.coefficient(law.kinetic),
            length: own.length,
            impulse: own.impulse,
            stop: -BlockFactor::new::<true>(&own.block, &least).solve(residual),
        }
    }

    /// Its origin in the leader's plane.
    #[inline(always)]
    fn place(&self, leader: &Self) -> [L; 2] {
        let ([x, y], offset) = (leader.tangents, self.arm - leader.arm);
        [x.dot(offset), y.dot(offset)]
    }

    /// Its load under an affine `pressure` over the leader's plane, and whether no corner pulls.
    #[inline(always)]
    fn load(&self, leader: &Self, pressure: V3<L>) -> (V3<L>, L::Mask) {
        let ([x, y], one) = (self.place(leader), self.weight.splat(1.0));
        let (mut load, mut presses) = (pressure.zero(), one.mask(true));
        for [own_x, own_y] in self.corners {
            let own = pressure.dot(v3(one, x + own_x, y + own_y)) * self.weight;
            (load, presses) = (load + v3(one, own_x, own_y) * own, presses & own.gt(0.0));
        }
        (load, presses)
    }

    /// The centre of this load, from its own origin and from the leader's.
    #[inline(always)]
    fn centres(&self, leader: &Self, load: V3<L>) -> [Pressure<L>; 2] {
        let ([x, y], radius) = (self.place(leader), self.twist_radius);
        let own = Pressure { x: load.y / load.x.max(TINY), y: load.z / load.x.max(TINY), radius };
        [own, Pressure { x: x + own.x, y: y + own.y, radius }]
    }
}

/// Gives each foot a new impulse in its lanes, and says in which it could.
///
/// With the rows r = (1, x, y) of all corners, the pressure p solves (Σ weight·r·rᵀ)·p = the whole load.
/// Friction that holds is spread likewise, by springs as stiff as each foot's limit. Otherwise each foot
/// keeps its friction, and the load that it gains or loses takes the mean friction along.
#[inline(always)]
fn share<L: Lanes>(
    feet: &mut [(Foot<L>, L::Mask)],
    may_stop: L::Mask,
    pyramid: Option<&Pyramid>,
) -> L::Mask {
    let (leader, one) = (feet[0].0, feet[0].0.weight.splat(1.0));
    let (mut total, mut springs) = (Rows::all(one.zero()), Symmetric::diagonal(leader.arm.zero()));
    for (foot, lanes) in feet.iter() {
        let ([x, y], Rows { normal, friction }) = (foot.place(&leader), foot.impulse);
        let normal = v3(normal.x, normal.y + x * normal.x, normal.z + y * normal.x);
        let friction = Pressure { x, y, radius: one }.rows(friction);
        total = total.replace(*lanes, total + Rows { normal, friction });
        for [own_x, own_y] in foot.corners {
            let row = v3(one, x + own_x, y + own_y);
            springs = springs.replace(*lanes, &springs.plus(&outer(row, foot.weight)));
        }
    }
    // Feet in a row bear no moment about it.
    let least = (springs.yy + springs.zz) * SLIVER_SHARE;
    let (factor, stopping) =
        (Factor::new::<true>(&springs, v3(one.zero(), least, least)), total + leader.stop);
    let (mut pressures, mut fits) = ([total.normal, stopping.normal], [feet[0].1, may_stop]);
    for (pressure, fits) in pressures.iter_mut().zip(&mut fits) {
        let load = std::mem::replace(pressure, factor.solve(*pressure));
        let missing = (springs.mul(*pressure) - load).abs();
        *fits = *fits & (missing.y + missing.z).lt(load.x * leader.length * SLIVER_SHARE);
        for (foot, lanes) in feet.iter() {
            *fits = *fits & (foot.load(&leader, *pressure).1 | !*lanes);
        }
    }

    let mut shear = Symmetric::diagonal(leader.arm.zero());
    for (foot, lanes) in feet.iter() {
        let load = foot.load(&leader, pressures[1]).0;
        let ([_, at], limit) = (foot.centres(&leader, load), foot.coefficient * load.x);
        for unit in [
            v3(one, one.zero(), one.zero()),
            v3(one.zero(), one, one.zero()),
            v3(one.zero(), one.zero(), one),
        ] {
            shear = shear.replace(*lanes, &shear.plus(&outer(at.rows(unit), limit)));
        }
    }
    let strain = Factor::new::<false>(&shear, V3::all(one.splat(TINY))).solve(stopping.friction);
    let mut holds = fits[1];
    for (foot, lanes) in feet.iter() {
        let [_, at] = foot.centres(&leader, foot.load(&leader, pressures[1]).0);
        holds = holds & (demand(at.slip(strain), pyramid).lt(1.0) | !*lanes);
    }

    let mean = total.friction * total.normal.x.max(TINY).recip();
    for (foot, _) in feet.iter_mut() {
        let normal = foot.load(&leader, pressures[0].replace(holds, pressures[1])).0;
        let ([own, at], gain) = (foot.centres(&leader, normal), normal - foot.impulse.normal);
        let carried = v3(mean.x * gain.x, mean.y * gain.x, mean.y * gain.y - mean.x * gain.z);
        let holding = own.rows(at.slip(strain) * (foot.coefficient * normal.x));
        foot.impulse =
            Rows { normal, friction: (foot.impulse.friction + carried).replace(holds, holding) };
    }
    fits[0] | holds
}

/// weight·row·rowᵀ
#[inline(always)]
fn outer<L: Lanes>(row: V3<L>, weight: L) -> Symmetric<L> {
    let scaled = row * weight;
    Symmetric::of_columns(scaled * row.x, scaled * row.y, scaled * row.z)
}
