//! The free rotation of a body, in compensated sums.

use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{Axes, Compensated, Quaternion, V3, accumulate, v3};
use crate::engine::rigid::tuning::{
    NEGLIGIBLE, ROTATION_ANGLE, ROTATION_PARTS, ROTATION_STEPS, TINY,
};

/// The parts of a body's state that rotation changes.
pub struct Rotor<'a, L> {
    pub orientation: &'a mut Quaternion<L>,
    /// What rounding has cut from `orientation`.
    pub orientation_low: &'a mut Quaternion<L>,
    pub axes: &'a mut Axes<L>,
    pub spin: &'a mut Compensated<L>,
    /// The coefficients of Euler's equations, (I₂ − I₃)/I₁ and so on. Zero for a body that is driven,
    /// or has a locked axis.
    pub coupling: V3<L>,
}

impl<L: Lanes> Rotor<'_, L> {
    /// Lets it turn for this `time`, which may be negative, and gives whether any lane did. A fast body
    /// does so in parts, as a long turn about the thin axis of a rod would hold up its other two.
    ///
    /// Contacts and joints leave a body at rest with a spin of rounding errors. A turn within ε² is lost even
    /// in a compensated sum, so it is none. Its squares would be subnormal numbers, and as each turn normalises
    /// the orientation anew, its last digit would flicker.
    #[inline(never)]
    pub fn drift(&mut self, time: L) -> bool {
        kernel!(time, {
            let angle = self.spin.high.beyond(NEGLIGIBLE).length() * time.abs();
            let mut turning = angle.gt(L::EPSILON * L::EPSILON);
            if !turning.any() {
                return false;
            }
            let (mut parts, mut part) = (time.splat(1.0), time);
            let mut fast = angle.gt(ROTATION_ANGLE);
            while fast.any() {
                (parts, part) = (parts.replace(fast, parts * 2.0), part.replace(fast, part * 0.5));
                fast = angle.gt(parts * ROTATION_ANGLE) & parts.lt(f64::from(ROTATION_PARTS));
            }
            while turning.any() {
                self.midpoint_step(part, turning);
                parts = parts - 1.0;
                turning = turning & parts.gt(0.0);
            }
            true
        })
    }

    /// The implicit midpoint rule on Euler's equations, I·ΔΩ = h·(I·Ω̄) × Ω̄ with Ω̄ = Ω + ΔΩ/2 in the
    /// body's axes, and a turn about Ω̄. It keeps the energy and the angular momentum vector exactly.
    #[inline(always)]
    fn midpoint_step(&mut self, time: L, lanes: L::Mask) {
        let (spin, before) = (self.spin.high, *self.axes);
        // Stretched so that the turn of 2·atan(|Ω̄|·half) is |Ω|·time: a Padé form of tan(x)/x.
        let x2 = (spin.dot(spin) * time * time * 0.25).min(2.25);
        let half = time * 0.5 * ((x2 - 105.0) * x2 + 945.0) / ((x2 * 15.0 - 420.0) * x2 + 945.0);
        let precesses = lanes & self.coupling.dot(self.coupling).gt(0.0);
        if !precesses.any() {
            return self.turn_by(spin * half, lanes);
        }
        let precession = half_precession(self.coupling, before.local(spin), half, precesses);
        let first = before.out(precession);
        self.turn_by(spin.replace(precesses, spin + first) * half, lanes);
        self.spin.add_where(first + self.axes.out(precession), precesses);
    }

    /// Applies the rotation (1, `turn`), normalised, as an increment, so that a turn far below one ulp
    /// still counts.
    #[inline(always)]
    pub fn turn_by(&mut self, turn: V3<L>, lanes: L::Mask) {
        let (mut q, mut low) = (*self.orientation, *self.orientation_low);
        let square = turn.dot(turn);
        let norm = (square + 1.0).sqrt();
        let inverse = (norm * (norm + 1.0)).recip();
        let drift = (q.w * q.w + q.v.dot(q.v) - 1.0) * 0.5;
        let increment =
            Quaternion { w: -square * inverse - drift, v: turn * ((norm + 1.0) * inverse) }
                .compose(q);
        accumulate(&mut q.w, &mut low.w, increment.w);
        accumulate(&mut q.v.x, &mut low.v.x, increment.v.x);
        accumulate(&mut q.v.y, &mut low.v.y, increment.v.y);
        accumulate(&mut q.v.z, &mut low.v.z, increment.v.z);
        for (place, new) in [(&mut *self.orientation, q), (&mut *self.orientation_low, low)] {
            let old = *place;
            *place = Quaternion { w: old.w.replace(lanes, new.w), v: old.v.replace(lanes, new.v) };
        }
        *self.axes = self.orientation.axes();
    }
}

/// ΔΩ/2. Beyond about a radian the iteration would diverge, so there the precession slows.
#[inline(always)]
fn half_precession<L: Lanes>(coupling: V3<L>, spin: V3<L>, half: L, lanes: L::Mask) -> V3<L> {
    let speed = spin.length();
    let most = speed.splat(0.4) / speed.max(TINY);
    let rates = coupling * half.min(most).max(-most);
    let settled = speed * (0.25 * L::EPSILON);
    let (mut change, mut unsettled) = (spin.zero(), lanes);
    for _ in 0..ROTATION_STEPS {
        let mid = spin + change;
        let next = rates.times(v3(mid.y * mid.z, mid.z * mid.x, mid.x * mid.y));
        let moved = (next - change).abs();
        change = change.replace(unsettled, next);
        unsettled = unsettled & (moved.x + moved.y + moved.z).gt(settled);
        if !unsettled.any() {
            break;
        }
    }
    change
}
