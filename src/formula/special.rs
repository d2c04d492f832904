//! Functions that `libm` lacks: the complete elliptic integrals, and the angle between orientations.

use std::f64::consts::FRAC_PI_2;

use super::operation::settle;
use super::value::is_empty;

/// The means agree to rounding after 13 rounds for any m that a float can hold.
const ROUNDS: usize = 16;

/// K(m) = ∫ dθ / √(1 − m sin²θ) over a quarter turn. m is the parameter, the square of the modulus.
pub(super) fn ellipk(m: f64) -> f64 {
    if m == 1.0 { f64::INFINITY } else { elliptic(m).0 }
}

/// E(m) = ∫ √(1 − m sin²θ) dθ over a quarter turn.
pub(super) fn ellipe(m: f64) -> f64 {
    if m == 1.0 { 1.0 } else { elliptic(m).1 }
}

/// K and E by the arithmetic-geometric mean of 1 and √(1 − m): K = π / 2a, and
/// E = K · (1 − Σ 2ⁿ⁻¹ cₙ²), where c₀² = m and each later c is half the gap between the means.
fn elliptic(m: f64) -> (f64, f64) {
    let (mut a, mut b, mut weight, mut sum) = (1.0, (1.0 - m).sqrt(), 0.5, m / 2.0);
    for _ in 0..ROUNDS {
        let c = (a - b) / 2.0;
        (a, b, weight) = (a - c, (a * b).sqrt(), 2.0 * weight);
        sum += weight * c * c;
    }
    (FRAC_PI_2 / a, FRAC_PI_2 / a * (1.0 - sum))
}

/// The rotation, from 0 to π, between two quaternions of any length but zero: the angle of p* q.
pub(super) fn angle(both: [f64; 8]) -> f64 {
    let [pw, px, py, pz, qw, qx, qy, qz] = both;
    let cosine = pw * qw + px * qx + py * qy + pz * qz;
    let x = (pw * qx - px * qw) - (py * qz - pz * qy);
    let y = (pw * qy - py * qw) - (pz * qx - px * qz);
    let z = (pw * qz - pz * qw) - (px * qy - py * qx);
    let sine = (x * x + y * y + z * z).sqrt();
    let is_rotation = sine != 0.0 || cosine != 0.0;
    let angle = if is_rotation { 2.0 * libm::atan2(sine, cosine.abs()) } else { f64::NAN };
    settle(angle, both.into_iter().any(is_empty))
}
