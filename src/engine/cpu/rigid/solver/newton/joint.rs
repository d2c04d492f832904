//! Joints in Newton's method. Each row that holds, and each term of a free row's law, has the impulse
//!
//!   λ = Π(λ₀ + ((λ̄ − λ₀)/r − e − J·y) / (c + 1/r))
//!
//! where λ₀ and e are the impulse and the residual that the sweeps left, and c is the term's compliance.
//! Π projects onto an interval, or for a ball's friction its three rows onto a ball. Angular rows are
//! scaled by a length, so that all are speeds and share the penalty r.

use arrayvec::ArrayVec;

use super::cholesky::Skyline;
use super::corner::Six;
use super::patch::{add_scaled, dot};
use crate::scene::math;

/// Its row of J for each free body that it acts on, in scaled velocities. A coupling has up to four.
pub type Ends = ArrayVec<(usize, Six), 4>;

#[derive(Clone, Copy)]
pub struct Term {
    pub impulse: f64,
    pub residual: f64,
    pub compliance: f64,
    pub bounds: [f64; 2],
}

pub struct JointRow {
    /// The mechanism and the row that it is a term of, and that row's scale.
    pub source: (usize, usize, f64),
    pub ends: Ends,
    term: Term,
    /// λ̄ and λ.
    pub last: f64,
    pub now: f64,
    /// J·y, and how that changes along the line search.
    velocity: f64,
    along: f64,
}

/// One row, or the three of a ball's friction. Their upper bound is then its radius.
pub struct JointTerm {
    pub rows: ArrayVec<JointRow, 3>,
    projection: Projection,
}

/// λ, and Π′ = share·(1 − n·nᵀ).
#[derive(Clone, Copy, Default)]
struct Projection {
    impulse: [f64; 3],
    share: f64,
    normal: [f64; 3],
}

impl JointRow {
    pub fn new(source: (usize, usize, f64), ends: Ends, term: Term) -> Self {
        Self {
            source,
            ends,
            term,
            last: term.impulse,
            now: term.impulse,
            velocity: 0.0,
            along: 0.0,
        }
    }

    fn rate(&self, velocities: &[Six]) -> f64 {
        self.ends.iter().map(|(body, row)| dot(row, &velocities[*body])).sum()
    }

    /// What it adds to the sweeps' impulse at present.
    pub fn added(&self) -> f64 {
        self.now - self.term.impulse
    }
}

impl JointTerm {
    pub fn new(rows: impl Iterator<Item = JointRow>) -> Self {
        Self { rows: rows.collect(), projection: Projection::default() }
    }

    /// How λ falls as J·y rises, within its bounds.
    fn stiffness(&self, penalty: f64) -> f64 {
        penalty / (self.rows[0].term.compliance * penalty + 1.0)
    }

    /// λ, at this `distance` along the line search.
    fn project(&self, distance: f64, penalty: f64) -> Projection {
        let (mut impulse, stiffness) = ([0.0; 3], self.stiffness(penalty));
        for (free, row) in impulse.iter_mut().zip(&self.rows) {
            let error = row.term.residual + row.velocity + row.along * distance;
            *free =
                row.term.impulse + ((row.last - row.term.impulse) / penalty - error) * stiffness;
        }
        let ([low, high], size) = (self.rows[0].term.bounds, math::length(impulse));
        if self.rows.len() == 1 {
            let share = f64::from(impulse[0] > low && impulse[0] < high);
            Projection {
                impulse: [impulse[0].min(high).max(low), 0.0, 0.0],
                share,
                normal: [0.0; 3],
            }
        } else if size <= high {
            Projection { impulse, share: 1.0, normal: [0.0; 3] }
        } else {
            let normal = math::scale(impulse, 1.0 / size);
            Projection { impulse: math::scale(normal, high), share: high / size, normal }
        }
    }

    /// Gives whether it has reached or left a bound.
    pub fn move_to(&mut self, velocities: &[Six], penalty: f64) -> bool {
        self.rows.iter_mut().for_each(|row| row.velocity = row.rate(velocities));
        let new = self.project(0.0, penalty);
        self.rows.iter_mut().zip(new.impulse).for_each(|(row, impulse)| row.now = impulse);
        (std::mem::replace(&mut self.projection, new).share < 1.0) != (new.share < 1.0)
    }

    pub fn aim(&mut self, direction: &[Six]) {
        self.rows.iter_mut().for_each(|row| row.along = row.rate(direction));
    }

    /// Its part of the cost.
    pub fn cost(&self, penalty: f64) -> f64 {
        let of_row = |row: &JointRow| {
            let (added, change) = (row.added(), row.now - row.last);
            let work =
                added * (row.term.residual + row.velocity + row.term.compliance * added / 2.0);
            -work - change * change / (2.0 * penalty)
        };
        self.rows.iter().map(of_row).sum()
    }

    /// Its part of the cost's slope and curvature, `distance` along the line search.
    pub fn on_line(&self, distance: f64, penalty: f64) -> [f64; 2] {
        let Projection { impulse, share, normal } = self.project(distance, penalty);
        let (mut slope, mut square, mut outward) = (0.0, 0.0, 0.0);
        for ((row, impulse), normal) in self.rows.iter().zip(impulse).zip(normal) {
            slope += (row.term.impulse - impulse) * row.along;
            (square, outward) = (square + row.along * row.along, outward + normal * row.along);
        }
        [slope, self.stiffness(penalty) * share * (square - outward * outward)]
    }

    /// Adds its part of Newton's matrix.
    pub fn add_to(&self, matrix: &mut Skyline, penalty: f64) {
        let Projection { share, normal, .. } = self.projection;
        for (one, two) in
            (0..self.rows.len()).flat_map(|one| (0..self.rows.len()).map(move |two| (one, two)))
        {
            let weight = self.stiffness(penalty)
                * share
                * (f64::from(one == two) - normal[one] * normal[two]);
            for (other, column) in self.rows[two].ends.iter().filter(|_| weight != 0.0) {
                for (body, own) in self.rows[one].ends.iter().filter(|end| end.0 >= *other) {
                    let mut block = [[0.0; 6]; 6];
                    block
                        .iter_mut()
                        .zip(own)
                        .for_each(|(row, part)| add_scaled(row, column, part * weight));
                    matrix.add(*body, *other, &block);
                }
            }
        }
    }

    /// Its first body with each of the others.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let ends = || self.rows[0].ends.iter().map(|end| end.0);
        let first = ends().min().unwrap_or(0);
        ends().map(move |end| [first, end])
    }
}
