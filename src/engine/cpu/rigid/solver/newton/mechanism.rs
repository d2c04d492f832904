//! Copies one world of a mechanism out of the lanes, as terms for Newton's method.

use super::super::super::joint::{Joint, Mechanism};
use super::joint::{Ends, JointRow, JointTerm, Term};
use super::patch::{Block, add_scaled};
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::rigid::MechanismModel;
use crate::engine::rigid::tuning::HUGE;
use crate::scene::{JointKind, math};

/// Adds one world's terms of the mechanism with this `number`, whose rates have been measured. `end` gives
/// a free body's place in the island, and the root of its inverse mass.
pub fn gather<'a, L: Lanes>(
    terms: &mut Vec<JointTerm>,
    (number, own, model): (usize, &Mechanism<L>, &MechanismModel),
    world: usize,
    end: impl Fn(usize) -> (usize, &'a Block),
) {
    let ends = jacobian(own, model, world, end);
    let row = |index: usize, term: Term| {
        let scale = own.rows[index / 6].scales[index % 6 / 3].lane(world);
        let term = Term {
            impulse: term.impulse / scale,
            residual: term.residual * scale,
            compliance: term.compliance * scale * scale,
            bounds: term.bounds.map(|bound| bound / scale),
        };
        let ends =
            ends[index].iter().map(|(place, row)| (*place, row.map(|part| part * scale))).collect();
        JointRow::new((number, index, scale), ends, term)
    };
    let mut add = |first: usize, parts: &[Term]| {
        terms.push(JointTerm::new((first..).zip(parts).map(|(index, &term)| row(index, term))));
    };
    let state = |index: usize| {
        let rows = &own.rows[index / 6];
        [&rows.impulse, &rows.rate].map(|part| part[index % 6].lane(world))
    };
    for index in model.equalities() {
        if !own.rows[index / 6].redundant[index % 6].lane(world) {
            let [impulse, rate] = state(index);
            add(index, &[rigid(impulse, rate, [-HUGE, HUGE])]);
        }
    }
    for (joint, kind) in own.joints.iter().zip(&model.joints) {
        if let Some(index) = kind.axis_row {
            axis_terms(joint, world, state(index))
                .into_iter()
                .flatten()
                .for_each(|term| add(index, &[term]));
        }
        if kind.kind == JointKind::Ball {
            let parts = [0, 1, 2]
                .map(|part| ball_terms(joint, world, part, state(kind.last_rows() + part)));
            for (index, (passive, _)) in (kind.last_rows()..).zip(parts) {
                passive.into_iter().for_each(|term| add(index, &[term]));
            }
            if joint.ball.rough.lane(world) {
                add(kind.last_rows(), &parts.map(|(_, friction)| friction));
            }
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
    let mut rows = vec![Ends::new(); 6 * own.rows.len()];
    for member in &model.members[..model.free] {
        let (place, root) = end(member.body);
        for &[joint, side] in &member.joints {
            let (frame, kind) = (&own.joints[joint].frame, &model.joints[joint]);
            let (arm, sign) = (frame.arms[side].lane(world), if side == 0 { -1.0 } else { 1.0 });
            for row in 6 * kind.block..6 * kind.block + 6 {
                let axis = [&frame.axes.x, &frame.axes.y, &frame.axes.z][row % 3].lane(world);
                let is_linear = kind.is_linear(row % 6);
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

/// The passive forces about one axis, and friction.
fn ball_terms<L: Lanes>(
    Joint { ball, .. }: &Joint<L>,
    world: usize,
    part: usize,
    [impulse, rate]: [f64; 2],
) -> (Option<Term>, Term) {
    let kinetic = !ball.mode.held.lane(world) && ball.mode.heading.lane(world) != [0.0; 3];
    let most = ball.friction[usize::from(kinetic)].lane(world) + ball.loaded.lane(world);
    let slope = ball.slope.lane(world);
    let passive = ball.offset.lane(world)[part] - slope * rate;
    (soft(passive, slope, HUGE), rigid(impulse - passive, rate, [-most, most]))
}
