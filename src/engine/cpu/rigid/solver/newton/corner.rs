//! The law of one corner, as a projection.
//!
//! A corner's vectors have four parts: the normal, two tangents, and a twist scaled by its radius. With
//! the penalty r, its impulse is λ = Π(λ̄ − r·(u + μ·s·n)), where λ̄ is the last round's impulse and Π
//! projects onto the friction cone. Without s, a sliding corner would also lift off at μ times its slip.
//! With s as the last round's slip, the rounds converge to Coulomb's law (de Saxcé and Feng, 1998).

pub type Four = [f64; 4];
pub type Six = [f64; 6];

#[derive(Clone, Copy)]
pub enum Limit {
    /// Friction is at most this coefficient times the load.
    Cone(f64),
    /// Friction is at most this impulse. Under this law no wedge can lock an overlap in.
    Fixed(f64),
}

#[derive(Clone, Copy, Default)]
pub struct Corner {
    /// Its index in the contact's polygon, and its place in the tangent plane.
    pub slot: usize,
    pub place: [f64; 2],
    /// Where its friction acts, and the twist radius.
    pub pressure: [f64; 3],
    /// λ̄ and s.
    pub impulse: Four,
    pub slip: f64,
    /// The last round's slip, and by how much that exceeded its s.
    pub last_slip: f64,
    pub last_lag: f64,
    /// At the present velocities.
    pub now: Projection,
}

/// λ, and its derivative by the point that was projected.
#[derive(Clone, Copy, Default)]
pub struct Projection {
    pub impulse: Four,
    pub touches: bool,
    pub sticks: bool,
    /// While it slides: the direction of friction, the share of the tangential part that is left, and
    /// how fast the limit grows with the load.
    direction: [f64; 3],
    shrink: f64,
    slope: f64,
}

pub fn tangential([_, x, y, twist]: Four) -> f64 {
    (x * x + y * y + twist * twist).sqrt()
}

impl Corner {
    /// Its velocity, from the contact's rows.
    pub fn velocity(&self, rows: &Six) -> Four {
        let ([x, y], [at_x, at_y, radius]) = (self.place, self.pressure);
        let normal = rows[0] + x * rows[1] + y * rows[2];
        [normal, rows[3] - at_y * rows[5], rows[4] + at_x * rows[5], radius * rows[5]]
    }

    /// Adds an impulse of its own to the contact's rows.
    pub fn add_rows(&self, [load, along, across, twist]: Four, rows: &mut Six) {
        let ([x, y], [at_x, at_y, radius]) = (self.place, self.pressure);
        let torque = at_x * across - at_y * along + radius * twist;
        for (row, part) in rows.iter_mut().zip([load, x * load, y * load, along, across, torque]) {
            *row += part;
        }
    }

    /// λ at this velocity.
    pub fn project(&self, velocity: Four, penalty: f64, limit: Limit) -> Projection {
        let mut trial: Four = std::array::from_fn(|i| self.impulse[i] - penalty * velocity[i]);
        let length = tangential(trial);
        let (load, most, slope) = match limit {
            Limit::Fixed(most) => (trial[0], most, 0.0),
            Limit::Cone(mu) => {
                trial[0] -= penalty * mu * self.slip;
                let load = trial[0].max((trial[0] + mu * length) / (1.0 + mu * mu));
                (load, mu * load.max(0.0), mu)
            }
        };
        let touches = load >= 0.0;
        let sticks = match limit {
            Limit::Fixed(most) => length < most,
            Limit::Cone(mu) => mu > 0.0 && length <= mu * trial[0],
        };
        let inverse = if length > 0.0 { 1.0 / length } else { 0.0 };
        let shrink = if sticks { 1.0 } else { most * inverse };
        let [_, x, y, twist] = trial;
        Projection {
            impulse: [load.max(0.0), x * shrink, y * shrink, twist * shrink],
            touches,
            sticks,
            direction: [x * inverse, y * inverse, twist * inverse],
            shrink,
            slope,
        }
    }
}

impl Projection {
    /// Whether λ depends on the velocity at all.
    pub fn acts(&self) -> bool {
        self.touches || self.shrink > 0.0
    }

    /// Π′·`change`.
    pub fn derivative(&self, change: Four) -> Four {
        let [normal, x, y, twist] = change;
        if self.sticks {
            return [if self.touches { normal } else { 0.0 }, x, y, twist];
        }
        let ([a, b, c], mu) = (self.direction, self.slope);
        let along = a * x + b * y + c * twist;
        let load = if self.touches { (normal + mu * along) / (1.0 + mu * mu) } else { 0.0 };
        let forward = mu * load - self.shrink * along;
        let part = |change: f64, direction: f64| self.shrink * change + forward * direction;
        [load, part(x, a), part(y, b), part(twist, c)]
    }
}
