//! Coulomb's law, as maximum dissipation: of all impulses f that the cone allows, friction is the
//! one that minimises ½·fᵀKf + f·`free`, where `free` is the slip without friction. If that lies on
//! the cone, it opposes the slip that remains.
//!
//! The third component is a torque, scaled to a force, so that the cone is a ball: sliding and
//! twisting share one limit.
//!
//! Friction may change the load that limits it, as on the tip of a leaning rod. The limit is then
//! μ·N = `limit` + `lean`·f, and f is found together with it. Taking the two in turn would multiply
//! the error by |`lean`| each time, which can be above 1 (Painlevé's paradox).

use super::super::algebra::{Factor, Symmetric};
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::Pyramid;
use crate::engine::rigid::tuning::{DISK_STEPS, DISK_TOLERANCE, PIVOT_ULPS, PYRAMID_STEPS, TINY};

pub struct Friction<'a, L: Lanes> {
    pub inverse_mass: Symmetric<L>,
    pub free: V3<L>,
    /// μ·N without friction. It is negative if only friction would load the contact.
    pub limit: L,
    /// What a unit of friction adds to μ·N.
    pub lean: V3<L>,
    pub pyramid: Option<&'a Pyramid>,
}

/// The least μ·N that allows this impulse, squared.
#[inline(always)]
pub fn demand<L: Lanes>(force: V3<L>, pyramid: Option<&Pyramid>) -> L {
    let Some(pyramid) = pyramid else {
        return force.dot(force);
    };
    let height = nearest_face(force, pyramid).0 * (1.0 / pyramid.apothem);
    height * height + force.z * force.z
}

/// The height of an impulse along the normal of the face that it points at, and that normal.
#[inline(always)]
fn nearest_face<L: Lanes>(force: V3<L>, pyramid: &Pyramid) -> (L, [L; 2]) {
    let zero = force.x.zero();
    let (mut height, mut normal) = (zero, [zero.splat(1.0), zero]);
    for &[x, y] in &pyramid.normals {
        let own = force.x * x + force.y * y;
        let better = own.abs().gt(height);
        height = height.max(own.abs());
        normal =
            [normal[0].replace(better, own.sign() * x), normal[1].replace(better, own.sign() * y)];
    }
    (height, normal)
}

impl<L: Lanes> Friction<'_, L> {
    /// The impulse, and whether it sticks. `guess` is the last one. The result never has more energy
    /// than f = 0. A contact that only friction would load either sticks or lets go.
    #[inline(never)]
    pub fn solve(&self, guess: V3<L>, lanes: L::Mask) -> (V3<L>, L::Mask) {
        kernel!(self.limit, {
            let (bound, now) = (self.inverse_mass.bound(), self.limit + self.lean.dot(guess));
            let lanes = lanes & self.limit.max(now).gt(0.0) & bound.gt(0.0);
            let (force, stuck) = match self.pyramid {
                None => self.on_ball(guess, self.limit.abs().max(now), bound, lanes),
                Some(pyramid) => self.on_pyramid(pyramid, guess, bound),
            };
            // The solve rounds in units of the guess's load, which may be far above the limit.
            debug_assert!(
                !(lanes
                    & (self.need(force) - force.length() * DISK_TOLERANCE)
                        .gt(self.limit.max(0.0) + now.max(0.0) * (4.0 * L::EPSILON) + TINY.sqrt()))
                .any(),
                "friction is outside its cone"
            );
            (force.keep(lanes), stuck & lanes)
        })
    }

    /// The least `limit` that allows this impulse. It grows in proportion to the impulse.
    #[inline(always)]
    fn need(&self, force: V3<L>) -> L {
        demand(force, self.pyramid).sqrt() - self.lean.dot(force)
    }

    #[inline(always)]
    fn factor(&self, shift: L, bound: L) -> Factor<L> {
        let k = &self.inverse_mass;
        let shifted = Symmetric { xx: k.xx + shift, yy: k.yy + shift, zz: k.zz + shift, ..*k };
        Factor::new::<false>(&shifted, V3::all(bound * (PIVOT_ULPS * L::EPSILON)))
    }

    /// f = −(K + γ)⁻¹·free, with γ = 0 if that is inside, else such that its need is the limit.
    /// Without a lean this is the trust-region subproblem, and it is solved as usual by Newton's
    /// method on 1/need, which is nearly linear in γ. With one, a root still exists, as f goes to zero
    /// for a large γ, and bisection stands in where Newton's step leaves the bracket.
    ///
    /// It starts from the γ that fits the guess, which is exact once the sweeps have converged. Forces
    /// are in a `unit` of about μ·N, so that no square leaves the range of f32. `bound` is at least
    /// K's largest eigenvalue.
    #[inline(always)]
    fn on_ball(&self, guess: V3<L>, unit: L, bound: L, lanes: L::Mask) -> (V3<L>, L::Mask) {
        let (lean, speed) = (self.lean, self.free.length());
        // Once K is lost in γ's rounding, a faster slip changes nothing.
        let scale = bound / (unit * bound).max(speed * L::EPSILON).max(TINY);
        let (free, limit) = (self.free * scale, self.limit / unit.max(TINY));
        let (presses, inverse) = (limit.gt(0.0), limit.max(L::EPSILON).recip());
        let (reach, tilt) = (speed * scale * inverse, lean.x.abs() + lean.y.abs() + lean.z.abs());
        let least = (reach - reach * tilt - bound).max(0.0);
        let along = guess.direction_or(guess.zero());
        let opposed = along.dot(free) * inverse * (lean.dot(along) - 1.0);
        let fitting = opposed - along.dot(self.inverse_mass.mul(along));
        let mut shift = least.max(fitting).keep(presses);
        let (mut low, mut high, mut bracketed) = (least, reach + reach * tilt, speed.mask(false));
        let (mut force, mut need, mut unsettled, mut stuck) = (free, speed, lanes, bracketed);
        for _ in 0..DISK_STEPS {
            let factor = self.factor(shift, bound);
            force = force.replace(unsettled, -factor.solve(free));
            let length = force.length();
            need = length - lean.dot(force);
            let inside = need.le(limit + 4.0 * L::EPSILON);
            stuck = stuck | (unsettled & inside & shift.le(0.0));
            let near = shift.gt(0.0) & (need - limit).abs().le(limit * DISK_TOLERANCE);
            unsettled = unsettled & presses & !near & !(inside & shift.le(least));
            if !unsettled.any() {
                break;
            }
            (low, high) = (shift.replace(inside, low), high.replace(inside, shift));
            bracketed = bracketed | !inside;
            let fall = (force - lean * length).dot(factor.solve(force));
            let next = shift + (need * inverse - 1.0) * need * length / fall;
            let sound = need.gt(0.0) & next.ge(low) & next.le(high);
            let next = low.replace(bracketed, (low + high) * 0.5).replace(sound, next);
            shift = shift.replace(unsettled, next);
        }
        (force * unit.replace(!stuck, unit * onto_cone(limit, need)), stuck)
    }

    /// Projected gradient steps, f ← Π(f − (K·f + free) / `bound`), with Π onto the pyramid of the
    /// load that f would have on it.
    #[inline(always)]
    fn on_pyramid(&self, pyramid: &Pyramid, guess: V3<L>, bound: L) -> (V3<L>, L::Mask) {
        let holding = -self.factor(bound.zero(), bound).solve(self.free);
        let stuck = self.need(holding).le(self.limit);
        let (mut force, step) = (guess, bound.max(TINY).recip());
        let (base, mut need) = (self.limit.max(0.0), self.need(guess));
        for _ in 0..PYRAMID_STEPS {
            let limit = (base + self.lean.dot(force) * onto_cone(base, need)).max(0.0);
            let trial = force - (self.free + self.inverse_mass.mul(force)) * step;
            let (height, [x, y]) = nearest_face(trial, pyramid);
            let needed = (height * height * (1.0 / (pyramid.apothem * pyramid.apothem))
                + trial.z * trial.z)
                .sqrt();
            let twist = trial.z * (limit / needed.max(TINY)).min(1.0);
            let left = (limit * limit - twist * twist).max(0.0).sqrt();
            let (height, half_side) =
                (height.min(left * pyramid.apothem), left * pyramid.half_side);
            let aside = (trial.y * x - trial.x * y).min(half_side).max(-half_side);
            force = v3(height * x - aside * y, height * y + aside * x, twist);
            need = needed.min(limit) - self.lean.dot(force);
        }
        // The energy along f is back at zero at this multiple of it.
        let level = self.free.dot(force) * -2.0 / force.dot(self.inverse_mass.mul(force)).max(TINY);
        let share = onto_cone(base, need).min(level.max(0.0)).min(1.0);
        ((force * share).replace(stuck, holding), stuck)
    }
}

/// The factor that takes an impulse with this `need` onto the cone. It is at most 2: an impulse that
/// opposes the slip that it leaves can be doubled before it adds energy.
#[inline(always)]
fn onto_cone<L: Lanes>(limit: L, need: L) -> L {
    limit.max(0.0) / need.max(limit * 0.5).max(TINY)
}
