//! The rows that a figure shows when `-P` has replaced a value that its `where` names.
//!
//! `where = "mu == 0.5 and v == 4"` matches nothing under `-P mu=0.6`. Each row that it picks in the
//! study as written then has *stand-ins*: the rows with the same place on every axis that `-P` left
//! alone. So it need not be known how a test depends on what was replaced.
//!
//! Only tests of parameters are read as written. A test of a result is a question about these
//! results, and "none" is a true answer to it.

use std::collections::{BTreeSet, HashMap};

use super::{Axis, Rows};
use crate::formula::{self, Formula, Program, is_true, is_undefined};

/// The value of a test that cannot be told. `and`, `or` and `not` carry it along.
const UNKNOWN: f64 = f64::NAN;

/// What is known of one engine's rows, with `-P`.
pub(crate) struct Found<'a> {
    pub engine: &'a str,
    /// A formula's value in each row.
    pub values: &'a dyn Fn(&Formula) -> Vec<f64>,
    /// Whether it takes a simulation to know a name's value.
    pub is_simulated: &'a dyn Fn(&str) -> bool,
}

pub(crate) struct StandIns {
    /// Never empty.
    pub rows: Vec<usize>,
    /// The parts of the `where` that they do not meet.
    pub unmet: Vec<Formula>,
}

fn may_hold(value: f64) -> bool {
    is_true(value) || is_undefined(value)
}

impl Rows {
    /// The rows to show for a `where`, if `-P` has left none whose parameters could meet it.
    pub fn stand_ins(&self, filter: &Formula, found: &Found<'_>) -> Option<StandIns> {
        let written = self.as_written()?;
        let (tests, join) = filter.tests();
        let of_result = Vec::from_iter(tests.iter().map(|own| own.names().any(found.is_simulated)));
        let now = Vec::from_iter(tests.iter().map(found.values));
        let could_match = |row: usize| {
            may_hold(join.eval_with(|test| if of_result[test] { UNKNOWN } else { now[test][row] }))
        };
        if (0..self.len()).any(could_match) {
            return None;
        }

        let kept = self.axes_shared_with(&written);
        let place = |rows: &Self, row: usize| {
            Vec::from_iter(kept.iter().map(|&axis| rows.axis_index(rows.locate(row).0, axis)))
        };
        // For each place: the ways in which the tests come out there, as written.
        let mut ways: HashMap<_, BTreeSet<Vec<u64>>> = HashMap::new();
        written.answer(found.engine, &tests, |row, answers| {
            if may_hold(join.eval(answers)) {
                let bits = answers.iter().map(|answer| answer.to_bits()).collect();
                ways.entry(place(&written, row)).or_default().insert(bits);
            }
        });
        let stands_in = |&row: &usize| {
            ways.get(&place(self, row)).into_iter().flatten().any(|way| {
                may_hold(join.eval_with(|test| match of_result[test] {
                    true => f64::from(is_true(now[test][row])),
                    false => f64::from_bits(way[test]),
                }))
            })
        };
        narrowed((0..self.len()).filter(stands_in).collect(), filter, found)
    }

    /// The axes that both have, with the same places on them.
    fn axes_shared_with(&self, written: &Self) -> Vec<usize> {
        let same = |a: &Axis, b: &Axis| {
            (a.len, &a.cases, &a.span.source.path) == (b.len, &b.cases, &b.span.source.path)
        };
        let axes = self.grid().axes.iter().zip(&written.grid().axes).enumerate();
        let shared = axes.filter(|&(axis, (a, b))| {
            same(a, b) && self.axis_index(0, axis).and(written.axis_index(0, axis)).is_some()
        });
        shared.map(|(axis, _)| axis).collect()
    }

    /// Tells each row's answers to some tests. One that reads more than `engine` and the parameters
    /// has no answer.
    fn answer(&self, engine: &str, tests: &[Formula], mut tell: impl FnMut(usize, &[f64])) {
        let (grid, mut values) = (self.grid(), self.first().to_vec());
        let (engine, engine_slot) = (formula::text(engine), values.len());
        let slot = |name: &str| match name {
            "engine" => Some(engine_slot),
            _ => grid.slot(name).filter(|&slot| !grid.parameters[slot].varies.with_search()),
        };
        let programs: Vec<Option<Program>> = tests.iter().map(|own| own.bind(slot).ok()).collect();
        let mut answers = vec![UNKNOWN; tests.len()];
        for row in 0..self.len() {
            self.fill(row, &mut values);
            let cell = |slot: usize| match values.get(slot) {
                Some(&value) if self.shows(slot) => value,
                Some(_) => formula::EMPTY,
                None => engine,
            };
            for (answer, program) in answers.iter_mut().zip(&programs) {
                *answer = program.as_ref().map_or(UNKNOWN, |program| program.eval_with(cell));
            }
            tell(row, &answers);
        }
    }
}

/// Of some rows, those that meet as many parts of the `where` as still can be met. With
/// `-P v=2,4` too, the rows above are those with `v == 4`.
fn narrowed(mut rows: Vec<usize>, filter: &Formula, found: &Found<'_>) -> Option<StandIns> {
    rows.first()?;
    let mut unmet = Vec::new();
    for part in filter.conjuncts() {
        let values = (found.values)(&part);
        match rows.iter().any(|&row| is_true(values[row])) {
            true => rows.retain(|&row| is_true(values[row])),
            false => unmet.push(part),
        }
    }
    Some(StandIns { rows, unmet })
}

#[cfg(test)]
impl Rows {
    /// The rows that a figure would show, by their parameters alone: any result is taken to pass.
    pub fn shown_by(&self, engine: &str, filter: &Formula) -> Vec<usize> {
        let values = |test: &Formula| {
            let (tests, join) = test.tests();
            let mut values = Vec::new();
            self.answer(engine, &tests, |_, answers| {
                values.push(f64::from(may_hold(join.eval(answers))));
            });
            values
        };
        let grid = self.grid();
        let is_simulated = |name: &str| {
            name != "engine" && grid.parameter(name).is_none_or(|own| own.varies.with_search())
        };
        let found = Found { engine, values: &values, is_simulated: &is_simulated };
        let matching = || values(filter).into_iter().zip(0..).filter(|own| own.0 > 0.0);
        self.stand_ins(filter, &found)
            .map_or_else(|| matching().map(|own| own.1).collect(), |own| own.rows)
    }
}
