//! Rolling and spin friction, as a projection.
//!
//! Its three parts are the torques about the two tangents and the normal. They are divided by a radius,
//! and the spins multiplied by it, so that they share the penalty r of the corners. Then
//! λ = Π(λ̄ − r·u), where Π projects the first two onto a disk and the third onto an interval. Their sizes
//! follow the last round's load.

use super::corner::Six;

pub type Three = [f64; 3];

#[derive(Clone, Copy)]
pub struct Resistance {
    /// m
    pub radius: f64,
    /// The most rolling and spin friction for each unit of load, and that load.
    pub coefficients: [f64; 2],
    pub load: f64,
    /// λ̄.
    pub impulse: Three,
    /// At the present velocities.
    pub now: Torques,
}

/// λ, and its derivative by the point that was projected.
#[derive(Clone, Copy, Default)]
pub struct Torques {
    pub impulse: Three,
    /// Against rolling, and against spin.
    pub sticks: [bool; 2],
    /// While it rolls: the direction of the torque, and the share of it that is left.
    direction: [f64; 2],
    shrink: f64,
}

impl Resistance {
    /// Its velocity, from the contact's rows.
    pub fn velocity(&self, rows: &Six) -> Three {
        [rows[1], rows[2], rows[5]].map(|spin| spin * self.radius)
    }

    /// An impulse of its own, as the contact's rows.
    pub fn rows(&self, impulse: Three) -> Six {
        let [x, y, twist] = impulse.map(|part| part * self.radius);
        [0.0, x, y, 0.0, 0.0, twist]
    }

    /// λ at this velocity.
    pub fn project(&self, velocity: Three, penalty: f64) -> Torques {
        let [x, y, twist] = std::array::from_fn(|i| self.impulse[i] - penalty * velocity[i]);
        let [rolling, spin] = self.coefficients.map(|share| share * self.load.max(0.0));
        let length = (x * x + y * y).sqrt();
        let sticks = [length < rolling, twist.abs() < spin];
        let inverse = if length > 0.0 && !sticks[0] { 1.0 / length } else { 0.0 };
        let shrink = if sticks[0] { 1.0 } else { rolling * inverse };
        Torques {
            impulse: [x * shrink, y * shrink, twist.min(spin).max(-spin)],
            sticks,
            direction: [x * inverse, y * inverse],
            shrink,
        }
    }

    /// |λ − λ̄|².
    pub fn change(&self) -> f64 {
        let parts = self.now.impulse.into_iter().zip(self.impulse);
        parts.map(|(now, last)| (now - last) * (now - last)).sum()
    }
}

impl Torques {
    /// Whether λ depends on the velocity at all.
    pub fn acts(&self) -> bool {
        self.shrink > 0.0 || self.sticks[1]
    }

    /// Π′·`change`.
    pub fn derivative(&self, [x, y, twist]: Three) -> Three {
        let [a, b] = self.direction;
        let along = a * x + b * y;
        let twist = if self.sticks[1] { twist } else { 0.0 };
        [self.shrink * (x - along * a), self.shrink * (y - along * b), twist]
    }
}
