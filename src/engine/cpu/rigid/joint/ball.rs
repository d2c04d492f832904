//! The law of a ball joint's turn: its angular impulse P, as a function of its spin u at the step's end.
//!
//!   P = a − b·u − f·u/|u|
//!
//! While it slides along n at the speed s, friction is taken as −f·n − (f/s)·(u − n·(n·u)). That is
//! Newton's method, and each solve gives the next n and s. On a loop that can cycle, as the other joints
//! forbid most directions. Then n is set to zero, which makes friction a damper whose s follows |u|. That
//! converges slowly, but from anywhere, and never adds energy (iteratively reweighted least squares).

use super::super::algebra::Symmetric;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Axes, V3};
use crate::engine::rigid::tuning::{DISK_TOLERANCE, REST_SPEED, SPEED_ULPS, TINY};

#[derive(Clone, Copy)]
pub struct BallMode<L: Lanes> {
    pub held: L::Mask,
    /// n and s.
    pub direction: V3<L>,
    pub speed: L,
    /// The way in which it has broken away, and meets kinetic friction. Else zero.
    pub heading: V3<L>,
}

#[derive(Clone, Copy)]
pub struct Ball<L: Lanes> {
    /// a and b.
    pub offset: V3<L>,
    pub slope: L,
    /// As in `Axis`.
    pub friction: [L; 2],
    pub loaded: L,
    pub rough: L::Mask,
    pub mode: BallMode<L>,
}

impl<L: Lanes> BallMode<L> {
    /// As a run begins with this spin. `scale` turns that into a speed.
    #[inline(always)]
    pub fn first(spin: V3<L>, scale: L, rough: L::Mask) -> Self {
        let (speed, direction) = (spin.length(), spin.direction_or(Axes::identity(scale).z));
        let moves = (speed * scale).gt(REST_SPEED);
        Self { held: rough & !moves, direction, speed, heading: direction.keep(moves) }
    }
}

impl<L: Lanes> Ball<L> {
    #[inline(always)]
    pub fn free(zero: L) -> Self {
        let (no, none) = (zero.mask(false), V3::all(zero));
        let mode = BallMode::first(none, zero, no);
        Self { offset: none, slope: zero, friction: [zero; 2], loaded: zero, rough: no, mode }
    }

    /// f, against a turn this way.
    #[inline(always)]
    pub fn resistance(&self, direction: V3<L>) -> L {
        let heading = self.mode.heading;
        self.friction[0].replace(
            direction.dot(heading).ge(0.0) & heading.dot(heading).gt(0.0),
            self.friction[1],
        ) + self.loaded
    }

    /// As in `Axis`. With friction the compliances along n and across it differ, and the greater would
    /// round the other away. So there no slope is below a small share of the ball's `inertia`, which slows
    /// the solves and does not change their result.
    #[inline(always)]
    pub fn linearise(&self, impulse: V3<L>, spin: V3<L>, inertia: L) -> (V3<L>, Symmetric<L>) {
        let BallMode { held, direction: n, speed, .. } = self.mode;
        let least = inertia * inertia.splat(L::EPSILON).replace(self.rough, DISK_TOLERANCE);
        let (slope, friction) = (self.slope.max(least), self.resistance(n));
        let (along, inverse) = (slope.recip(), (speed * slope + friction).max(TINY).recip());
        let across = along.replace(friction.gt(0.0), speed * inverse);
        let (more, free) = (n * (along - across).keep(!held), across.keep(!held));
        let compliance = Symmetric::of_columns(more * n.x, more * n.y, more * n.z);
        let excess = impulse - self.offset + spin * self.slope + n * friction;
        let sideways = (spin - n * n.dot(spin)) * (friction * inverse);
        let residual = excess * across + n * (n.dot(excess) * (along - across)) + sideways;
        (residual.replace(held, spin), compliance.raised(V3::all(free)))
    }

    /// While it is held: how far this impulse is within friction's limit.
    #[inline(always)]
    pub fn margin(&self, impulse: V3<L>) -> L {
        self.resistance(self.offset - impulse) - (impulse - self.offset).length()
    }

    /// Given the solution in its mode, the next mode, and the lanes in which that is another. Once Newton's
    /// method has had its rounds, they are `late`.
    #[inline(always)]
    pub fn next_mode(
        &self,
        impulse: V3<L>,
        spin: V3<L>,
        [inertia, noise]: [L; 2],
        late: L::Mask,
    ) -> (BallMode<L>, L::Mask) {
        let (old, rate) = (self.mode, spin.length());
        let friction = impulse - self.offset + spin * self.slope;
        let (moves, limit) = (!old.held & rate.gt(noise), self.resistance(-friction));
        // At a solution the spin and the friction point the same way, and both are needed to get there.
        let aim = spin * (limit / rate.max(TINY)).keep(moves) - friction;
        let (direction, beyond) = (aim.direction_or(old.direction), friction.length() - limit);
        let slack = limit * (2.0 * SPEED_ULPS * L::EPSILON) + noise * inertia;
        let damps = !old.held & old.direction.dot(old.direction).eq(0.0);
        let breaks = old.held & beyond.gt(slack);
        let stops = !old.held
            & ((spin.dot(old.direction) + noise).lt(0.0)
                | (damps & (!moves | (beyond + limit * DISK_TOLERANCE).lt(0.0))));
        let veers = !old.held & (direction - old.direction).length().gt(DISK_TOLERANCE);
        let changes = breaks | stops | veers;
        let speed = rate.max(noise).replace(breaks, beyond.min(limit) / inertia);

        let falls_back = late & (changes | damps);
        let lags = (rate.max(noise) - old.speed).abs().gt(old.speed * DISK_TOLERANCE);
        let mode = BallMode {
            held: ((old.held & !breaks) | stops) & !falls_back,
            direction: direction.keep(!falls_back),
            speed: speed.replace(falls_back, rate.max(noise)),
            ..old
        };
        (mode, (changes & !falls_back) | (falls_back & (lags | !damps)))
    }

    /// Takes a new mode in these lanes.
    #[inline(always)]
    pub fn adopt(&mut self, new: BallMode<L>, lanes: L::Mask) {
        let own = &mut self.mode;
        own.held = (own.held & !lanes) | (new.held & lanes);
        (own.direction, own.speed) =
            (own.direction.replace(lanes, new.direction), own.speed.replace(lanes, new.speed));
    }
}
