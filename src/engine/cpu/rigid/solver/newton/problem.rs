//! The contact problem of one island, as an augmented Lagrangian over its bodies' velocities.
//!
//! The unknown y is the change of the velocities since the sweeps, scaled so that the mass matrix is the
//! identity. A *round* holds each corner's λ̄ and s, and solves y = Jᵀ·(λ(y) − λ₀), where λ₀ is the sweeps'
//! impulse. That is the minimum of a convex cost, so Newton's method with a line search finds it from
//! anywhere. Its matrix, I + r·Jᵀ·Π′·J, is positive definite however redundant the contacts are. The next
//! round takes λ as λ̄, so the contacts end up rigid though the penalty r is finite.

use super::super::super::reused::held;
use super::cholesky::Skyline;
use super::corner::{Corner, Six, tangential};
use super::joint::{JointRow, JointTerm};
use super::patch::{Block, Patch, add_scaled, dot};
use super::resistance::Resistance;
use crate::engine::rigid::tuning::{NEWTON_STEPS, PENALTY, REST_SHARE};

/// What counts as far less than something: a round's leftover against its own change, and the error at
/// the end against the one that called for Newton's method.
pub const SMALL: f64 = 1e-2;

/// The parts of a patch that a round changes.
type Impulses = ([Corner; 4], Option<Resistance>);

#[derive(Default)]
pub struct Problem {
    pub patches: Vec<Patch>,
    /// All have one penalty. It is high, as most of them are equalities, which no penalty slows.
    pub joints: Vec<JointTerm>,
    joint_penalty: f64,
    /// y. It starts as a second guess beside zero.
    pub velocities: Vec<Six>,
    pub matrix: Skyline,
    gradient: Vec<Six>,
    direction: Vec<Six>,
    /// The velocities and the impulses after the round with the least error.
    best: (Vec<Six>, Vec<Impulses>, Vec<f64>),
}

/// The scales of an island.
pub struct Scales {
    /// The sum of its bodies' masses, kg, and its greatest speed, m/s.
    pub mass: f64,
    pub speed: f64,
    /// The most error that any motion makes harmless, and the error of rounding, m/s.
    pub most_error: f64,
    pub rounding: f64,
    /// No contact may end up faster, m/s.
    pub most_motion: f64,
}

impl Scales {
    /// A load far beyond the island's momentum only strains against others, and is no guess.
    pub fn is_strain(&self, load: f64) -> bool {
        load * SMALL.sqrt() > self.mass * self.speed
    }
}

impl Problem {
    /// Leaves the best round's solution in `velocities` and in the corners, and gives its error, m/s.
    pub fn solve(&mut self, scales: &Scales) -> f64 {
        if self.patches.iter().any(|patch| scales.is_strain(patch.load())) {
            self.patches.iter_mut().for_each(Patch::unload);
        }
        let mut boost = 1.0;
        self.joint_penalty = PENALTY * PENALTY * scales.mass;
        self.set_penalties(scales, boost);
        self.choose_start();
        let (mut stale, mut last_decrement, mut error) = (true, f64::MAX, f64::MAX);
        let (mut stalls, mut moved, mut least_error) = (0, false, f64::MAX);
        for _ in 0..NEWTON_STEPS {
            stale |= self.evaluate();
            if std::mem::take(&mut stale) {
                self.factor();
            }
            let decrement = self.find_direction();
            let rounding = scales.rounding * scales.rounding * SMALL * self.lightest();
            if !moved || decrement > SMALL * self.change() + rounding {
                stale = decrement * 10.0 > last_decrement;
                last_decrement = decrement;
                self.search(decrement);
                moved = true;
                continue;
            }
            let last_error = std::mem::replace(&mut error, self.error());
            let loaded = self.patches.iter().filter(|patch| patch.acts());
            let motion = loaded.map(Patch::motion).fold(0.0, f64::max);
            if motion > scales.most_motion {
                break;
            }
            let harmless = (motion * SMALL).min(scales.most_error).max(scales.speed * REST_SHARE);
            stalls = if error > 0.95 * last_error { stalls + 1 } else { 0 };
            if error < 0.95 * least_error {
                least_error = error;
                self.best.0.clone_from(&self.velocities);
                self.best.1.clear();
                self.best
                    .1
                    .extend(self.patches.iter().map(|patch| (patch.corners, patch.resistance)));
                self.best.2 = self.joint_rows().map(|row| row.now).collect();
            }
            // Rounds that gain much are cheap, and what they leave the sweeps would have to finish.
            let enough = error * 10.0 <= harmless && error * 10.0 > last_error;
            if enough || error <= scales.rounding || stalls > 3 {
                break;
            }
            let slips = self.patches.iter().map(Patch::slip_error).fold(0.0, f64::max);
            if error * 10.0 > last_error && slips * 10.0 < error {
                boost = (boost * PENALTY.sqrt()).min(PENALTY * PENALTY);
            }
            self.patches.iter_mut().for_each(Patch::accept);
            self.joints.iter_mut().flat_map(|own| &mut own.rows).for_each(|row| row.last = row.now);
            self.extrapolate_slips();
            stale = self.set_penalties(scales, boost);
            (last_decrement, moved) = (f64::MAX, false);
        }
        if least_error < f64::MAX {
            self.velocities.clone_from(&self.best.0);
            for (patch, best) in self.patches.iter_mut().zip(&self.best.1) {
                (patch.corners, patch.resistance) = *best;
            }
            self.joints
                .iter_mut()
                .flat_map(|own| &mut own.rows)
                .zip(&self.best.2)
                .for_each(|(row, best)| row.now = *best);
        }
        least_error
    }

    /// r follows the mass that a contact carries, as its load shows it: a light body between heavy ones
    /// needs a high r, and one on top of them a low one. Gives whether any r has changed.
    fn set_penalties(&mut self, scales: &Scales, boost: f64) -> bool {
        let wanted = |patch: &Patch| {
            PENALTY * boost * (patch.load() / scales.speed).min(scales.mass).max(patch.mass)
        };
        let outgrown =
            self.patches.iter().any(|patch| wanted(patch) * 2.0 > patch.penalty * PENALTY.sqrt());
        for patch in self.patches.iter_mut().filter(|_| outgrown) {
            patch.penalty = wanted(patch);
        }
        outgrown
    }

    /// Sets each s for the next round. Taken as the last round's slip, it would settle slowly where μ is
    /// high or a wedge is narrow, so it goes on along the secant of the last two rounds (Anderson mixing).
    fn extrapolate_slips(&mut self) {
        let (mut along, mut square, mut now, mut before) = (0.0, 0.0, 0.0, 0.0);
        for patch in &self.patches {
            for corner in patch.corners().iter().filter(|own| own.now.touches) {
                let lag = tangential(corner.velocity(&patch.now)) - corner.slip;
                let change = lag - corner.last_lag;
                (along, square) = (along + lag * change, square + change * change);
                (now, before) = (now + lag * lag, before + corner.last_lag * corner.last_lag);
            }
        }
        let reach = if now < before { (-along / square).min(1.0 / SMALL) } else { 0.0 };
        for patch in &mut self.patches {
            for corner in &mut patch.corners[..patch.count] {
                let slip = tangential(corner.velocity(&patch.now));
                corner.last_lag = slip - corner.slip;
                corner.slip = (slip + reach * (slip - corner.last_slip)).max(0.0);
                corner.last_slip = slip;
            }
        }
    }

    /// Takes the guess with the lower cost. In an island at rest that is the velocity of the step's
    /// start, at which every contact is on the right side of its law.
    fn choose_start(&mut self) {
        let guess = self.velocities.clone();
        let cost = self.start_from(&guess);
        if self.start_from(&vec![[0.0; 6]; guess.len()]) > cost {
            self.start_from(&guess);
        }
    }

    /// Gives the cost there: ½·|y|² + λ₀·J·y + Σ |λ|²/(2·r).
    fn start_from(&mut self, velocities: &[Six]) -> f64 {
        self.velocities.copy_from_slice(velocities);
        let mut cost = velocities.iter().map(|own| dot(own, own) / 2.0).sum();
        for patch in &mut self.patches {
            patch.move_to(velocities);
            patch.follow_slip();
            patch.project();
            let torques = patch.resistance.iter().flat_map(|own| own.now.impulse);
            let parts = patch.corners().iter().flat_map(|own| own.now.impulse).chain(torques);
            let squares = parts.map(|part| part * part);
            cost += dot(&patch.impulse, &patch.rows(velocities))
                + squares.sum::<f64>() / (2.0 * patch.penalty);
        }
        for term in &mut self.joints {
            term.move_to(velocities, self.joint_penalty);
            cost += term.cost(self.joint_penalty);
        }
        cost
    }

    /// Finds the impulses and the gradient, and gives whether any corner changed its state.
    fn evaluate(&mut self) -> bool {
        self.gradient.clone_from(&self.velocities);
        let mut changed = false;
        for patch in &mut self.patches {
            patch.move_to(&self.velocities);
            changed |= patch.project();
            let added = patch.added();
            for (body, jacobian) in patch.ends.iter().flatten() {
                for (row, impulse) in jacobian.iter().zip(added) {
                    add_scaled(&mut self.gradient[*body], row, -impulse);
                }
            }
        }
        for term in &mut self.joints {
            changed |= term.move_to(&self.velocities, self.joint_penalty);
            for row in &term.rows {
                for (body, jacobian) in &row.ends {
                    add_scaled(&mut self.gradient[*body], jacobian, -row.added());
                }
            }
        }
        changed
    }

    fn factor(&mut self) {
        let acting = || self.patches.iter().filter(|patch| patch.acts());
        let pairs =
            acting().filter_map(Patch::pair).chain(self.joints.iter().flat_map(JointTerm::pairs));
        self.matrix.reset(self.velocities.len(), pairs);
        for term in &self.joints {
            term.add_to(&mut self.matrix, self.joint_penalty);
        }
        for patch in acting() {
            let stiffness = patch.stiffness();
            for (other, columns) in patch.ends.iter().flatten() {
                // The stiffness is symmetric, so this is its product with J.
                let answers = transposed_product(&stiffness, columns);
                for (body, rows) in patch.ends.iter().flatten().filter(|end| end.0 >= *other) {
                    self.matrix.add(*body, *other, &transposed_product(rows, &answers));
                }
            }
        }
        self.matrix.factor();
    }

    /// Gives Newton's decrement: twice the fall of the cost that a whole step promises.
    fn find_direction(&mut self) -> f64 {
        self.direction.clear();
        self.direction.extend(self.gradient.iter().map(|own| own.map(|part| -part)));
        self.matrix.solve(&mut self.direction);
        -self.gradient.iter().zip(&self.direction).map(|(one, other)| dot(one, other)).sum::<f64>()
    }

    /// Moves to where the cost's slope along the direction has all but vanished. The slope only rises, so
    /// Newton's method on it is kept within a bracket.
    fn search(&mut self, decrement: f64) {
        for patch in &mut self.patches {
            patch.along = patch.rows(&self.direction);
        }
        self.joints.iter_mut().for_each(|term| term.aim(&self.direction));
        let pairs = || self.direction.iter().zip(&self.velocities);
        let start: f64 = pairs().map(|(along, at)| dot(along, at)).sum();
        let inertia: f64 = pairs().map(|(along, _)| dot(along, along)).sum();
        let (mut distance, mut low, mut high) = (1.0, 0.0, f64::INFINITY);
        for _ in 0..f32::MANTISSA_DIGITS {
            let (mut slope, mut curvature) = (start + inertia * distance, inertia);
            let joints = self.joints.iter().map(|own| own.on_line(distance, self.joint_penalty));
            for [own_slope, own_curvature] in
                self.patches.iter().map(|own| own.on_line(distance)).chain(joints)
            {
                (slope, curvature) = (slope + own_slope, curvature + own_curvature);
            }
            if slope.abs() <= SMALL * decrement || decrement <= 0.0 {
                break;
            }
            *(if slope < 0.0 { &mut low } else { &mut high }) = distance;
            let next = distance - slope / curvature;
            distance = if next > low && next < high {
                next
            } else {
                (low + high.min(4.0 * distance)) / 2.0
            };
        }
        for (velocity, along) in self.velocities.iter_mut().zip(&self.direction) {
            add_scaled(velocity, along, distance);
        }
    }

    /// Σ |λ − λ̄|²/r, which is to a round what the decrement is to an iteration.
    fn change(&self) -> f64 {
        let of_patch = |patch: &Patch| {
            let parts =
                patch.corners().iter().flat_map(|own| own.now.impulse.into_iter().zip(own.impulse));
            let torques = patch.resistance.as_ref().map_or(0.0, Resistance::change);
            (parts.map(|(now, last)| (now - last) * (now - last)).sum::<f64>() + torques)
                / patch.penalty
        };
        let of_row =
            |row: &JointRow| (row.now - row.last) * (row.now - row.last) / self.joint_penalty;
        self.patches.iter().map(of_patch).chain(self.joint_rows().map(of_row)).sum()
    }

    fn lightest(&self) -> f64 {
        let least = if self.patches.is_empty() { self.joint_penalty } else { f64::MAX };
        self.patches.iter().map(|patch| patch.penalty).fold(least, f64::min)
    }

    fn error(&self) -> f64 {
        let joints = self.joint_rows().map(|row| (row.now - row.last).abs() / self.joint_penalty);
        self.patches.iter().map(Patch::error).chain(joints).fold(0.0, f64::max)
    }

    pub fn joint_rows(&self) -> impl Iterator<Item = &JointRow> {
        self.joints.iter().flat_map(|own| &own.rows)
    }

    pub fn bytes(&self) -> usize {
        held(&self.patches) + held(&self.joints) + 3 * held(&self.velocities) + self.matrix.bytes()
    }
}

/// `left`ᵀ·`right`.
fn transposed_product(left: &Block, right: &Block) -> Block {
    let mut product = [[0.0; 6]; 6];
    for (left, right) in left.iter().zip(right) {
        for (row, weight) in product.iter_mut().zip(left) {
            add_scaled(row, right, *weight);
        }
    }
    product
}
