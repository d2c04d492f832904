//! Joints in Newton's method. Each row that holds, and each term of a free row's law, is one bounded row:
//!
//!   λ = clamp(λ₀ + ((λ̄ − λ₀)/r − e − J·y) / (c + 1/r), low, high)
//!
//! where λ₀ and e are the impulse and the residual that the sweeps left, and c is the term's compliance.
//! Angular rows are scaled by a length, so that all are speeds and share the penalty r.

use arrayvec::ArrayVec;

use super::super::super::joint::{Joint, Mechanism};
use super::corner::Six;
use super::patch::{Block, add_scaled, dot};
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::rigid::MechanismModel;
use crate::engine::rigid::tuning::HUGE;
use crate::scene::{JointKind, math};

/// Its row of J for each free body that it acts on, in scaled velocities. A coupling has up to four.
type Ends = ArrayVec<(usize, Six), 4>;

#[derive(Clone, Copy)]
struct Term {
    impulse: f64,
    residual: f64,
    compliance: f64,
    bounds: [f64; 2],
}

pub struct JointRow {
    /// The mechanism and the row that it is a term of, and that row's scale.
    pub source: (usize, usize, f64),
    pub ends: Ends,
    term: Term,
    /// λ̄ and λ, and whether that is within its bounds.
    pub last: f64,
    pub now: f64,
    pub inside: bool,
    /// J·y, and how that changes along the line search.
    velocity: f64,
    pub along: f64,
}

impl JointRow {
    pub fn rate(&self, velocities: &[Six]) -> f64 {
        self.ends.iter().map(|(body, row)| dot(row, &velocities[*body])).sum()
    }

    /// λ at this J·y, and whether it is within its bounds.
    fn project(&self, velocity: f64, penalty: f64) -> (f64, bool) {
        let Term { impulse, residual, bounds: [low, high], .. } = self.term;
        let free = impulse
            + ((self.last - impulse) / penalty - residual - velocity) * self.stiffness(penalty);
        (free.min(high).max(low), free > low && free < high)
    }

    /// How λ falls as J·y rises, within its bounds.
    pub fn stiffness(&self, penalty: f64) -> f64 {
        penalty / (self.term.compliance * penalty + 1.0)
    }

    /// Gives whether it has reached or left a bound.
    pub fn move_to(&mut self, velocities: &[Six], penalty: f64) -> bool {
        let was = self.inside;
        self.velocity = self.rate(velocities);
        (self.now, self.inside) = self.project(self.velocity, penalty);
        was != self.inside
    }

    /// What it adds to the sweeps' impulse at present.
    pub fn added(&self) -> f64 {
        self.now - self.term.impulse
    }

    /// Its part of the cost.
    pub fn cost(&self, penalty: f64) -> f64 {
        let (added, change) = (self.added(), self.now - self.last);
        let work =
            added * (self.term.residual + self.velocity + self.term.compliance * added / 2.0);
        -work - change * change / (2.0 * penalty)
    }

    /// Its part of the cost's slope and curvature, `distance` along the line search.
    pub fn on_line(&self, distance: f64, penalty: f64) -> [f64; 2] {
        let (impulse, inside) = self.project(self.velocity + self.along * distance, penalty);
        let curvature =
            if inside { self.stiffness(penalty) * self.along * self.along } else { 0.0 };
        [(self.term.impulse - impulse) * self.along, curvature]
    }

    /// Its first body with each of the others.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let first = self.ends.iter().map(|end| end.0).min().unwrap_or(0);
        self.ends.iter().map(move |end| [first, end.0])
    }
}

/// Adds one world's rows of the mechanism with this `number`, whose rates have been measured. `end` gives
/// a free body's place in the island, and the root of its inverse mass.
pub fn gather<'a, L: Lanes>(
    rows: &mut Vec<JointRow>,
    (number, own, model): (usize, &Mechanism<L>, &MechanismModel),
    world: usize,
    end: impl Fn(usize) -> (usize, &'a Block),
) {
    let ends = jacobian(own, model, world, end);
    let mut add = |index: usize, term: Term| {
        let scale = own.rows[index].scale.lane(world);
        let term = Term {
            impulse: term.impulse / scale,
            residual: term.residual * scale,
            compliance: term.compliance * scale * scale,
            bounds: term.bounds.map(|bound| bound / scale),
        };
        let ends =
            ends[index].iter().map(|(place, row)| (*place, row.map(|part| part * scale))).collect();
        let (source, last) = ((number, index, scale), term.impulse);
        rows.push(JointRow {
            source,
            ends,
            term,
            last,
            now: last,
            inside: true,
            velocity: 0.0,
            along: 0.0,
        });
    };
    let state = |index: usize| {
        [&own.rows[index].impulse, &own.rows[index].rate].map(|part| part.lane(world))
    };
    for index in model.row_kinds().flat_map(|[held, _]| held) {
        if !own.rows[index].redundant.lane(world) {
            let [impulse, rate] = state(index);
            add(index, rigid(impulse, rate, [-HUGE, HUGE]));
        }
    }
    for (joint, kind) in own.joints.iter().zip(&model.joints) {
        if let Some(index) = kind.axis_row {
            axis_terms(joint, world, state(index))
                .into_iter()
                .flatten()
                .for_each(|term| add(index, term));
        }
        for part in (0..3).filter(|_| kind.kind == JointKind::Ball) {
            let index = kind.last_rows() + part;
            ball_terms(joint, world, part, state(index))
                .into_iter()
                .flatten()
                .for_each(|term| add(index, term));
        }
    }
}

/// Each row of J.
fn jacobian<'a, L: Lanes>(
    own: &Mechanism<L>,
    model: &MechanismModel,
    world: usize,
    end: impl Fn(usize) -> (usize, &'a Block),
) -> Vec<Ends> {
    let mut rows = vec![Ends::new(); own.rows.len()];
    for member in &model.members[..model.free] {
        let (place, root) = end(member.body);
        for &[joint, side] in &member.joints {
            let (frame, kind) = (&own.joints[joint].frame, &model.joints[joint]);
            let (arm, sign) = (frame.arms[side].lane(world), if side == 0 { -1.0 } else { 1.0 });
            for row in 6 * kind.block..6 * kind.block + 6 {
                let axis = [&frame.axes.x, &frame.axes.y, &frame.axes.z][row % 3].lane(world);
                let is_linear = row / 3 == kind.linear_rows() / 3;
                let parts =
                    if is_linear { [axis, math::cross(arm, axis)] } else { [[0.0; 3], axis] };
                let mut sum = [0.0; 6];
                parts
                    .as_flattened()
                    .iter()
                    .zip(root)
                    .for_each(|(weight, root)| add_scaled(&mut sum, root, weight * sign));
                rows[row].push((place, sum));
            }
        }
    }
    for (sum, weights) in model.sums.iter().zip(&own.weights) {
        let mut ends = Ends::new();
        for (&row, weight) in sum.rows.iter().zip(weights) {
            for (place, parts) in &rows[row] {
                let at = ends.iter().position(|end| end.0 == *place).unwrap_or(ends.len());
                ends.extend((at == ends.len()).then_some((*place, [0.0; 6])));
                add_scaled(&mut ends[at].1, parts, weight.lane(world));
            }
        }
        rows[6 * sum.block] = ends;
    }
    rows
}

fn rigid(impulse: f64, residual: f64, bounds: [f64; 2]) -> Term {
    Term { impulse, residual, compliance: 0.0, bounds }
}

/// A term that falls by `slope` for each unit of the rate, from `wanted` at the present one.
fn soft(wanted: f64, slope: f64, most: f64) -> Option<Term> {
    let impulse = wanted.min(most).max(-most);
    (slope > 0.0).then(|| Term {
        impulse,
        residual: (impulse - wanted) / slope,
        compliance: 1.0 / slope,
        bounds: [-most, most],
    })
}

/// The passive forces, the drive, friction and the two limits.
fn axis_terms<L: Lanes>(
    Joint { axis, .. }: &Joint<L>,
    world: usize,
    [impulse, rate]: [f64; 2],
) -> [Option<Term>; 5] {
    let pair = |pair: &[L; 2]| pair.each_ref().map(|part| part.lane(world));
    let ([a, b], [d, k], [low, high]) =
        (pair(&axis.passive), pair(&axis.drive), pair(&axis.bounds));
    let (most, held, side) =
        (axis.most.lane(world), axis.mode.held.lane(world), axis.mode.side.lane(world));
    let resistance = |side: f64| {
        let kinetic = side * axis.mode.heading.lane(world) > 0.0;
        axis.friction[usize::from(kinetic)].lane(world) + axis.loaded.lane(world)
    };
    let (bounds, driven) = ([-resistance(1.0), resistance(-1.0)], d - k * rate);
    let left = impulse - (a - b * rate) - driven.min(most).max(-most);
    let moves = !held || (side < 0.0 && low < 0.0) || (side > 0.0 && high > 0.0);
    let friction =
        if moves { -side * resistance(side) } else { left.min(bounds[1]).max(bounds[0]) };
    let stop = if held { left - friction } else { 0.0 };
    [
        soft(a - b * rate, b, HUGE),
        soft(driven, k, most),
        axis.rough.lane(world).then(|| rigid(friction, rate, bounds)),
        (low > -HUGE.sqrt()).then(|| rigid(stop.max(0.0), rate - low, [0.0, HUGE])),
        (high < HUGE.sqrt()).then(|| rigid(stop.min(0.0), rate - high, [-HUGE, 0.0])),
    ]
}

/// The passive forces about one axis, and friction while it sticks. While it slides, that keeps its impulse.
fn ball_terms<L: Lanes>(
    Joint { ball, .. }: &Joint<L>,
    world: usize,
    part: usize,
    [impulse, rate]: [f64; 2],
) -> [Option<Term>; 2] {
    let (slope, most) =
        (ball.slope.lane(world), ball.friction[0].lane(world) + ball.loaded.lane(world));
    let passive = ball.offset.lane(world)[part] - slope * rate;
    let friction = rigid((impulse - passive).min(most).max(-most), rate, [-most, most]);
    [soft(passive, slope, HUGE), ball.mode.held.lane(world).then_some(friction)]
}
