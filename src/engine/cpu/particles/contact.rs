//! Normal forces, restitution and friction on one particle. The twin of gpu/particles/contact.wgsl.
//!
//! Impulses are per unit mass, in m/s, and act on u, the velocity at the substep's end. With one
//! contact each rule is exact in one pass. With several, sweeps repeat in those lanes alone. The
//! normals settle first, so that friction in a corner acts along the corner and holds exactly.

use super::step::{Context, LaneGroup};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::V3;
use crate::engine::particles::inputs::MARGINS;
use crate::engine::particles::{COUPLING_ROUNDS, FRICTION_SWEEPS, NORMAL_SWEEPS, SLIP_SHARE, TINY};

pub struct Contact<L: Lanes> {
    /// The lanes that have this contact.
    pub near: L::Mask,
    pub force_slot: Option<usize>,
    /// Out of the body.
    pub normal: V3<L>,
    /// The approach speed that just closes the gap in this substep.
    room: L,
    surface_velocity: V3<L>,
    static_friction: L,
    kinetic_friction: L,
    restitution: L,
    /// It arrives faster than the forces of one substep could make it: an impact.
    struck: L::Mask,
    /// The separation speed if it lands, and the share of the substep that is then left.
    rebound: L,
    remainder: L,
    /// The friction impulse for each unit of normal impulse, under the threshold law.
    threshold_friction: V3<L>,
    /// The least separation speed allowed.
    bound: L,
    pub push: L,
    pub friction: V3<L>,
    slipping: L::Mask,
    /// Friction anchors the particle to the point of the surface under it.
    pub holds: L::Mask,
}

impl<L: Lanes> Contact<L> {
    #[inline(always)]
    pub fn new(
        near: L::Mask,
        normal: V3<L>,
        room: L,
        surface_velocity: V3<L>,
        surface: V3<L>,
    ) -> Self {
        let (zero, no) = (room.zero(), room.mask(false));
        Self {
            near,
            force_slot: None,
            normal,
            room,
            surface_velocity,
            static_friction: surface.x,
            kinetic_friction: surface.y,
            restitution: surface.z,
            struck: no,
            rebound: zero,
            remainder: zero,
            threshold_friction: normal.zero(),
            bound: -room,
            push: zero,
            friction: normal.zero(),
            slipping: no,
            holds: no,
        }
    }

    /// Works out the bounce, and the threshold law's friction at the stage's own velocity.
    ///
    /// The restitution e applies to the speed at the instant of impact, so the bounce keeps no
    /// error of first order: rebound = e·approach + (1 + e)·a·(the time from the impact to the
    /// instant that u stands for), which is the middle of a symplectic step and the end of any other.
    #[inline(always)]
    pub fn prepare(&mut self, group: &LaneGroup<L>, context: &Context<'_, L>, kick: &V3<L>) {
        let arrival = -self.normal.dot(group.now.velocity - self.surface_velocity);
        let (e, normal_kick) = (self.restitution, self.normal.dot(*kick));
        let approach = arrival - normal_kick;
        let before = (self.room / approach.max(TINY)).max(0.0).min(1.0);
        let since = -before + if context.model.symplectic { 0.5 } else { 1.0 };
        self.struck = arrival.gt(kick.length());
        self.slipping = self.struck;
        let rebound = e * approach + (e + 1.0) * normal_kick * since;
        self.rebound = rebound.max(0.0).keep(self.struck & e.gt(0.0));
        self.remainder = -before + 1.0;

        let (slip, settling_speed) = (self.slip(group.now.velocity), context.inputs[MARGINS].z);
        let settling = slip.dot(slip).lt(settling_speed * settling_speed) & !self.struck;
        self.kinetic_friction = self.kinetic_friction.replace(settling, self.static_friction);
        if context.model.threshold_friction {
            let (slip, threshold) = (self.slip(group.trial.velocity), context.inputs[MARGINS].y);
            let speed = slip.length();
            let coefficient =
                self.static_friction.replace(speed.gt(threshold), self.kinetic_friction);
            self.threshold_friction = -slip * (coefficient / speed.max(threshold).max(TINY));
        }
    }

    #[inline(always)]
    fn slip(&self, velocity: V3<L>) -> V3<L> {
        let relative = velocity - self.surface_velocity;
        relative - self.normal * self.normal.dot(relative)
    }
}

/// Turns the velocity without contacts into the one with them.
pub fn solve<L: Lanes>(
    contacts: &mut [Contact<L>],
    velocity: &mut V3<L>,
    context: &Context<'_, L>,
) {
    kernel!(velocity.x, {
        let (several, threshold) = (several(contacts), context.model.threshold_friction);
        let all = several | !several;
        press(contacts, velocity, all, several);
        let again = land(contacts) | several;
        if again.any() {
            press(contacts, velocity, again, several);
        }
        rub(contacts, velocity, all, several, threshold);
        if !several.any() {
            return;
        }
        for contact in contacts.iter_mut() {
            let limit = contact.static_friction * contact.push;
            let slips = contact.slip(*velocity).length().gt(limit * SLIP_SHARE);
            contact.slipping = contact.slipping | (several & slips);
        }
        for _ in 0..COUPLING_ROUNDS {
            press(contacts, velocity, several, several);
            rub(contacts, velocity, several, several, threshold);
        }
    });
}

#[inline(always)]
fn several<L: Lanes>(contacts: &[Contact<L>]) -> L::Mask {
    let (mut one, mut two) = (contacts[0].near, contacts[0].room.mask(false));
    for contact in &contacts[1..] {
        (one, two) = (one | contact.near, two | (one & contact.near));
    }
    two
}

/// The least impulse, never a pull, for which n·(u − surface velocity) ≥ bound.
fn press<L: Lanes>(
    contacts: &mut [Contact<L>],
    velocity: &mut V3<L>,
    first: L::Mask,
    several: L::Mask,
) {
    kernel!(velocity.x, {
        for sweep in 0..if several.any() { NORMAL_SWEEPS } else { 1 } {
            for contact in contacts.iter_mut() {
                let lanes = contact.near & if sweep == 0 { first } else { several };
                let separation = contact.normal.dot(*velocity - contact.surface_velocity);
                let change = (contact.bound - separation).max(-contact.push);
                *velocity = velocity.replace(lanes, *velocity + contact.normal * change);
                contact.push = contact.push.replace(lanes, contact.push + change);
            }
        }
    });
}

/// A contact that pushes is reached within the substep, so it ends with the rebound and not with
/// the speed that closed its gap. Returns the lanes in which that changed a bound.
#[inline(always)]
fn land<L: Lanes>(contacts: &mut [Contact<L>]) -> L::Mask {
    let mut changed = contacts[0].room.mask(false);
    for contact in contacts {
        let lands = contact.push.gt(0.0);
        changed = changed | (lands & !contact.bound.eq(contact.rebound));
        contact.bound = contact.bound.replace(lands, contact.rebound);
    }
    changed
}

/// Coulomb's law: the impulse that stops the slip if that is less than μs·push, else μk·push
/// against the slip. Impacts follow it, with μk, under the threshold law too, whose explicit force
/// would reverse the slip.
fn rub<L: Lanes>(
    contacts: &mut [Contact<L>],
    velocity: &mut V3<L>,
    first: L::Mask,
    several: L::Mask,
    threshold: bool,
) {
    kernel!(velocity.x, {
        for sweep in 0..if several.any() { FRICTION_SWEEPS } else { 1 } {
            for contact in contacts.iter_mut() {
                let lanes = contact.near & if sweep == 0 { first } else { several };
                let stop = contact.friction - contact.slip(*velocity);
                let (needed, push) = (stop.length(), contact.push);
                let alone_and_over = !several & needed.gt(contact.static_friction * push);
                let kinetic = contact.slipping | alone_and_over;
                let limit =
                    contact.static_friction.replace(kinetic, contact.kinetic_friction) * push;
                let mut holds = needed.lt(limit);
                let mut friction = (stop * (limit / needed.max(TINY))).replace(holds, stop);
                if threshold {
                    friction =
                        (contact.threshold_friction * push).replace(contact.struck, friction);
                    holds = holds & contact.struck;
                }
                let held = contact.surface_velocity + contact.normal * contact.bound;
                let after = (*velocity + (friction - contact.friction)).replace(holds, held);
                *velocity = velocity.replace(lanes, after);
                contact.friction = contact.friction.replace(lanes, friction);
                contact.holds = (lanes & holds) | (!lanes & contact.holds);
            }
        }
    });
}

/// Bends the mean velocity of the substep so that the particle ends on the surfaces that push it,
/// or as far off as it has bounced, and inside none. Notes the surfaces that it touches.
pub fn confine<L: Lanes>(contacts: &[Contact<L>], travel: &mut V3<L>, support: &mut V3<L>) {
    kernel!(travel.x, {
        let several = several(contacts);
        for sweep in 0..if several.any() { NORMAL_SWEEPS } else { 1 } {
            for contact in contacts {
                let lands = contact.push.gt(0.0);
                let least = (contact.rebound * contact.remainder).keep(lands) - contact.room;
                let change = least - contact.normal.dot(*travel - contact.surface_velocity);
                let inside = change.gt(0.0);
                let moves =
                    contact.near & if sweep == 0 { lands | inside } else { several & inside };
                *travel = travel.replace(moves, *travel + contact.normal * change);
            }
        }
        let (mut normals, mut any) = (support.zero(), support.x.mask(false));
        for contact in contacts {
            let touches = contact.near & (contact.push.gt(0.0) | contact.room.le(0.0));
            normals += contact.normal.keep(touches);
            any = any | touches;
        }
        *support = support.replace(any, normals);
    });
}
