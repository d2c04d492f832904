//! The law of a joint's free axis: the impulse P along it, as a function of its rate u at the step's end.
//!
//!   P = a − b·u + clamp(d − k·u, ±D) − f·sign(u), with lo ≤ u ≤ hi
//!
//! The first two terms are the effort, spring, damper and armature, the third is the drive, and the last
//! dry friction. The bounds stop it at its limits. P only falls as u rises, along straight pieces. It is
//! either *held*, at a bound or at rest, and takes whatever impulse that needs, or it slides on one piece.

use super::super::simd::Fill;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::cpu::vector::V3;
use crate::engine::rigid::tuning::{HUGE, REST_SPEED, SPEED_ULPS};
use crate::scene::{Drive, Joint};

/// A joint's coefficients, as in `scene::Joint`.
#[derive(Clone, Copy)]
pub struct Coefficients<L> {
    pub static_friction: L,
    pub kinetic_friction: L,
    pub load_friction: L,
    pub damping: L,
    pub stiffness: L,
    pub rest: L,
    pub armature: L,
    pub drive_stiffness: L,
    pub drive_damping: L,
    pub drive_limit: L,
    pub limits: [L; 2],
}

/// Which piece of the law an axis is on.
#[derive(Clone, Copy)]
pub struct Mode<L: Lanes> {
    pub held: L::Mask,
    /// −1 or 1: the way that it slides, or the bound that holds it. 0 if friction holds it.
    pub side: L,
    /// −1 or 1 while the drive is at its limit, else 0.
    pub saturation: L,
    /// −1 or 1: the way in which it has broken away, and meets kinetic friction. Else 0.
    pub heading: L,
}

/// The law in one step.
#[derive(Clone, Copy)]
pub struct Axis<L: Lanes> {
    /// a and b, d and k, D, and lo and hi.
    pub passive: [L; 2],
    pub drive: [L; 2],
    pub most: L,
    pub bounds: [L; 2],
    /// The static and the kinetic impulse of friction, and what the load adds to both.
    pub friction: [L; 2],
    pub loaded: L,
    /// The lanes that have any friction, and those whose drive has a limit.
    pub rough: L::Mask,
    pub saturates: L::Mask,
    pub mode: Mode<L>,
}

/// What a step's forces depend on.
pub struct Moment<L> {
    /// h, and q at the middle of the step.
    pub step: L,
    pub position: L,
    /// The rate as the step begins.
    pub rate: L,
    /// The change of that rate for a unit impulse, at most.
    pub mobility: L,
}

impl<L: Lanes> Coefficients<L> {
    pub fn new(fill: &Fill<'_, L>, index: usize) -> Self {
        let of = |part: fn(&Joint) -> f64| fill.number(&|scene, _| part(&scene.joints[index]));
        let of_drive = |part: fn(Drive) -> f64| {
            fill.number(&|scene, _| part(scene.joints[index].drive.unwrap_or_default()))
        };
        Self {
            static_friction: of(|joint| joint.friction),
            kinetic_friction: of(|joint| joint.kinetic_friction),
            load_friction: of(|joint| joint.load_friction),
            damping: of(|joint| joint.damping),
            stiffness: of(|joint| joint.stiffness),
            rest: of(|joint| joint.rest),
            armature: of(|joint| joint.armature),
            drive_stiffness: of_drive(|drive| drive.stiffness),
            drive_damping: of_drive(|drive| drive.damping),
            drive_limit: fill.number(&|_, start| start.joints[index].drive_limit),
            limits: [0, 1].map(|side| fill.number(&|_, start| start.joints[index].limits[side])),
        }
    }

    #[inline(always)]
    pub fn rough(&self) -> L::Mask {
        (self.static_friction + self.load_friction).gt(0.0)
    }

    /// Its law depends on the mobility.
    #[inline(always)]
    pub fn is_implicit(&self) -> L::Mask {
        (self.damping + self.drive_stiffness + self.drive_damping).gt(0.0)
    }

    /// Its law depends on q.
    #[inline(always)]
    pub fn feels_position(&self) -> L::Mask {
        let [low, high] = self.limits;
        low.gt(-HUGE) | high.lt(HUGE) | (self.stiffness + self.drive_stiffness).gt(0.0)
    }

    /// θ, the weight of the new rate in a damper's force, and the mobility with the armature. With z for
    /// the step over the damper's time, θ = (1 + z)/(2 + z) lets a rate fall by 1/(1 + z + z²/2). That is
    /// e^−z to second order, and never changes its sign.
    #[inline(always)]
    pub fn implicitness(&self, step: L, mobility: L) -> (L, L) {
        let mobility = mobility / (mobility * self.armature + 1.0);
        let z = (self.damping + self.drive_damping) * step * mobility;
        ((z + 1.0) / (z + 2.0), mobility)
    }

    /// The impulse of the damper, the armature and the spring's change within the step is
    /// first·(old rate) − second·(new rate). The spring follows the trapezoid rule, which keeps its energy.
    #[inline(always)]
    pub fn passive_weights(&self, step: L, theta: L) -> [L; 2] {
        let (inertia, drag) =
            (self.armature + self.stiffness * step * step * 0.25, self.damping * step);
        [inertia - drag * (-theta + 1.0), inertia + drag * theta]
    }
}

impl<L: Lanes> Mode<L> {
    /// As a run begins at this rate. `scale` turns that into a speed.
    #[inline(always)]
    pub fn first(rate: L, scale: L, rough: L::Mask) -> Self {
        let moves = (rate.abs() * scale).gt(REST_SPEED);
        let (held, side) = (rough & !moves, rate.sign());
        Self { held, side: side.keep(!held), saturation: rate.zero(), heading: side.keep(moves) }
    }
}

impl<L: Lanes> Axis<L> {
    /// No force acts along it.
    #[inline(always)]
    pub fn free(zero: L) -> Self {
        let (no, huge) = (zero.mask(false), zero.splat(HUGE));
        Self {
            passive: [zero; 2],
            drive: [zero; 2],
            most: huge,
            bounds: [-huge, huge],
            friction: [zero; 2],
            loaded: zero,
            rough: no,
            saturates: no,
            mode: Mode::first(zero, zero, no),
        }
    }

    /// Sets the forces of a step. `inputs` are the effort and the drive's two aims at its start, and
    /// `slopes` their changes over it. `lead` is as in `Model`.
    ///
    /// A drive that is too stiff for the step, with s = (ω·h)² beyond 1, would ring under the trapezoid
    /// rule. So it aims α = s²/(1 + s²) of a step further, and in the end reaches its target at once.
    #[inline(always)]
    pub fn set_forces(
        &mut self,
        own: &Coefficients<L>,
        now: &Moment<L>,
        [inputs, slopes]: [V3<L>; 2],
        lead: f64,
    ) {
        let Moment { step, position, rate, mut mobility } = *now;
        let (drives, mut theta) =
            ((own.drive_stiffness + own.drive_damping).gt(0.0), step.splat(0.5));
        self.drive = [step.zero(); 2];
        if own.is_implicit().any() {
            (theta, mobility) = own.implicitness(step, mobility);
            let s = (own.drive_stiffness * step * step * mobility).min(HUGE.sqrt());
            let alpha = s * s / (s * s + 1.0);
            let beta = (-alpha + 1.0) * 0.25;
            let lag = inputs.y - position + slopes.y * (alpha + lead) + beta * step * rate;
            let slowness = inputs.z + slopes.z * theta - (-theta + 1.0) * rate;
            self.drive = [
                ((own.drive_stiffness * lag + own.drive_damping * slowness) * step).keep(drives),
                (own.drive_stiffness * step * (alpha + beta) + own.drive_damping * theta) * step,
            ];
        }
        let [old, new] = own.passive_weights(step, theta);
        let force = inputs.x + slopes.x * lead - own.stiffness * (position - own.rest);
        self.passive = [force * step + old * rate, new];
        self.most = own.drive_limit * step;
        self.friction = [own.static_friction * step, own.kinetic_friction * step];
        (self.rough, self.saturates) = (own.rough(), own.drive_limit.lt(HUGE));
    }

    /// Like a contact, a limit allows just the rate that closes the way to it. A way within `noise` is none.
    #[inline(always)]
    pub fn set_bounds(&mut self, [low, high]: [L; 2], position: L, noise: L, rate: L) {
        let (below, above) = (position - low, high - position);
        self.bounds = [-below.keep(below.gt(noise)) * rate, above.keep(above.gt(noise)) * rate];
    }

    /// f, against a motion to this side.
    #[inline(always)]
    pub fn resistance(&self, side: L) -> L {
        self.friction[0].replace((side * self.mode.heading).gt(0.0), self.friction[1]) + self.loaded
    }

    /// The rate at which it is held.
    #[inline(always)]
    pub fn target(&self) -> L {
        let side = self.mode.side;
        self.bounds[0].keep(side.lt(0.0)).replace(side.gt(0.0), self.bounds[1])
    }

    /// Friction keeps it at rest.
    #[inline(always)]
    pub fn sticks(&self) -> L::Mask {
        self.mode.held & self.rough & self.target().eq(0.0)
    }

    /// The drive's impulse at this rate.
    #[inline(always)]
    pub fn driven(&self, rate: L) -> L {
        (self.drive[0] - self.drive[1] * rate).min(self.most).max(-self.most)
    }

    /// The residual and the compliance of its row: the impulse is to change by Δ so that the rate changes
    /// by −residual − compliance·Δ. `least` keeps the slope of a piece above zero.
    #[inline(always)]
    pub fn linearise(&self, impulse: L, rate: L, least: L) -> (L, L) {
        let Mode { held, side, saturation, .. } = self.mode;
        let linear = saturation.eq(0.0);
        let driven = (saturation * self.most).replace(linear, self.drive[0] - self.drive[1] * rate);
        let wanted =
            self.passive[0] - self.passive[1] * rate + driven - side * self.resistance(side);
        let compliance = (self.passive[1] + self.drive[1].keep(linear)).max(least).recip();
        (
            ((impulse - wanted) * compliance).replace(held, rate - self.target()),
            compliance.keep(!held),
        )
    }

    /// While it is held: by how much this impulse may fall before the rate rises, and rise before the rate falls.
    #[inline(always)]
    pub fn margins(&self, impulse: L) -> [L; 2] {
        let (at, [low, high], one) = (self.target(), self.bounds, impulse.splat(1.0));
        let (forward, backward) = (self.resistance(one), self.resistance(-one));
        let needed = impulse - (self.passive[0] - self.passive[1] * at) - self.driven(at);
        [
            (needed - backward.replace(at.ge(0.0), -forward)).replace(at.ge(high), HUGE),
            ((-forward).replace(at.le(0.0), backward) - needed).replace(at.le(low), HUGE),
        ]
    }

    /// For the solution on its piece: whether a rate that is held rises or falls, and whether one that slides
    /// is under or over the piece. Also the rounding error of the impulse, and the ends of the piece.
    #[inline(always)]
    fn exits(&self, impulse: L, rate: L, noise: L) -> ([L::Mask; 4], L, [L; 2]) {
        let (old, [low, high], [above, below]) = (self.mode, self.bounds, self.margins(impulse));
        let slack = (impulse.abs() + self.resistance(rate.splat(1.0))) * (SPEED_ULPS * L::EPSILON);
        let (rises, falls) = (old.held & above.lt(-slack), old.held & below.lt(-slack));
        let least = low.keep(!(self.rough & old.side.gt(0.0)));
        let most = high.keep(!(self.rough & old.side.lt(0.0)));
        ([rises, falls, (rate + noise).lt(least), (rate - noise).gt(most)], slack, [least, most])
    }

    /// In all other lanes [`Self::next_mode`] gives the present one.
    #[inline(always)]
    pub fn may_change(&self, impulse: L, rate: L, noise: L) -> L::Mask {
        let [rises, falls, under, over] = self.exits(impulse, rate, noise).0;
        rises | falls | (!self.mode.held & (under | over)) | self.saturates
    }

    /// Given the solution on its piece, the next piece, and the lanes that have left theirs. It goes one
    /// piece at a time, as a jump across one could be undone by the next for ever. `noise` is that of the rate.
    #[inline(always)]
    pub fn next_mode(&self, impulse: L, rate: L, noise: L) -> (Mode<L>, L::Mask) {
        let (old, at, one) = (self.mode, self.target(), rate.splat(1.0));
        let ([rises, falls, under, over], slack, [least, most]) = self.exits(impulse, rate, noise);
        let leaves = one.replace((rises & at.lt(0.0)) | (falls & at.le(0.0)), -1.0);

        let reached = rate.min(most).max(least).replace(old.held, at);
        // A stiff drive's force is known better from the impulse than from the rate.
        let taken = impulse - (self.passive[0] - self.passive[1] * rate)
            + old.side * self.resistance(old.side);
        let direct = !old.held & !under & !over & old.saturation.eq(0.0);
        let asked = (self.drive[0] - self.drive[1] * reached).replace(direct, taken);
        let margin = slack.replace(!old.saturation.eq(0.0), -slack - self.drive[1] * noise);
        let saturation = asked.sign().keep(self.saturates & asked.abs().gt(self.most + margin));
        let saturation = saturation.keep(old.held | !(saturation * old.saturation).lt(0.0));
        let switches = !old.held & !saturation.eq(old.saturation);

        let stops = !old.held & !switches & (under | over);
        let bound = one.replace(under, -1.0);
        let stop = bound.keep(!self.rough | (bound * old.side).gt(0.0));
        let side = old.side.replace(rises | falls, leaves).replace(stops, stop);
        let held = (old.held & !rises & !falls) | stops;
        (Mode { held, side, saturation, ..old }, rises | falls | switches | stops)
    }

    /// Takes a new mode in these lanes.
    #[inline(always)]
    pub fn adopt(&mut self, new: Mode<L>, lanes: L::Mask) {
        let own = &mut self.mode;
        own.held = (own.held & !lanes) | (new.held & lanes);
        (own.side, own.saturation) =
            (own.side.replace(lanes, new.side), own.saturation.replace(lanes, new.saturation));
    }

    /// The way in which it moves, or 0.
    #[inline(always)]
    pub fn direction(&self) -> L {
        self.mode.side.keep(!self.mode.held | !self.target().eq(0.0))
    }

    /// Friction's part of this impulse.
    #[inline(always)]
    pub fn friction_of(&self, impulse: L) -> L {
        let (direction, one) = (self.direction(), impulse.splat(1.0));
        let needed = impulse - self.passive[0] - self.driven(one.zero());
        let at_rest = needed.min(self.resistance(-one)).max(-self.resistance(one));
        (-direction * self.resistance(direction)).replace(direction.eq(0.0), at_rest)
    }
}
