//! The rows that are fitted together, and the unit cube in which their parameters are searched.

use std::collections::BTreeMap;

use crate::formula::{is_true, is_undefined};
use crate::input::{Diagnostic, limits};
use crate::notebook::{Fit, Unknown};
use crate::runner::plan::RowPlan;
use crate::units;

/// Bounds with at least this ratio are searched by ratio, as a stiffness needs.
const WIDE: f64 = 100.0;
/// A slope is taken over this share of the range, and over at least this share of the value. Both
/// stand far above the rounding of an f32 engine, and are too short to see any curvature.
const SLOPE_STEP: f64 = 1e-3;
const LEAST_RELATIVE_STEP: f64 = 1e-4;
/// The longest such step, which must fit into the range twenty times.
const LONGEST_STEP: f64 = 0.05;

/// One engine's rows with one combination of swept values.
pub(super) struct Problem {
    pub cases: Vec<Case>,
    /// How many of each case's coordinates are shared by all. Its own follow.
    pub shared: usize,
    pub is_batched: bool,
}

/// The rows that share their values of `each`: one entry of `cases`. Without `each`, a single row.
pub(super) struct Case {
    pub rows: Vec<usize>,
    pub trains: bool,
    pub coordinates: Vec<Coordinate>,
    /// A value for every searched parameter. Those that the engine lacks keep it.
    lowest: Vec<f64>,
}

/// A fitted parameter, as it runs from 0 to 1.
#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    /// Its place among the run's searched parameters.
    pub index: usize,
    pub bounds: [f64; 2],
}

impl Coordinate {
    /// The logarithm of the bounds' ratio, if it is searched by ratio.
    fn decades(self) -> Option<f64> {
        let [low, high] = self.bounds;
        (low > 0.0 && high >= WIDE * low).then(|| libm::log(high) - libm::log(low))
    }

    pub fn value(self, x: f64) -> f64 {
        let [low, high] = self.bounds;
        match self.decades() {
            _ if x == 1.0 => high,
            Some(decades) => low * libm::exp(decades * x),
            None => low + (high - low) * x,
        }
    }

    /// The derivative of that.
    pub fn scale(self, x: f64) -> f64 {
        self.decades().map_or(self.bounds[1] - self.bounds[0], |decades| decades * self.value(x))
    }

    /// The step over which a slope is taken, so many `times` as long. It stays inside the cube.
    pub fn step(self, x: f64, times: f64) -> f64 {
        let relative = LEAST_RELATIVE_STEP * self.value(x).abs() / self.scale(x);
        let step = times * relative.clamp(SLOPE_STEP, LONGEST_STEP);
        if x + step <= 1.0 { step } else { -step }
    }
}

impl Case {
    /// The searched parameters at a point of all its coordinates.
    pub fn values(&self, point: &[f64]) -> Vec<f64> {
        let mut values = self.lowest.clone();
        for (coordinate, &x) in self.coordinates.iter().zip(point) {
            values[coordinate.index] = coordinate.value(x);
        }
        values
    }

    fn new(plan: &RowPlan<'_>, fit: &Fit, rows: Vec<usize>) -> Result<Self, Diagnostic> {
        let (grid, sweep, values) = (&plan.run.grid, plan.sweep(rows[0]), plan.values(rows[0]));
        let (mut coordinates, mut lowest) = (Vec::new(), Vec::new());
        for (index, unknown) in fit.unknowns().enumerate() {
            let bounds = unknown.bounds(grid, &values)?;
            coordinates.extend(sweep.shows(unknown.slot).then_some(Coordinate { index, bounds }));
            lowest.push(bounds[0]);
        }
        let mut trains = true;
        if let Some(test) = &fit.train {
            let answer = grid.bind(test)?.eval(&values);
            if is_undefined(answer) {
                return test
                    .span
                    .refuse("this is not a number in some rows", "it must be true or false");
            }
            trains = is_true(answer);
        }
        Ok(Self { rows, trains, coordinates, lowest })
    }
}

impl Problem {
    /// Those of the engines that are here.
    pub fn all(plan: &RowPlan<'_>, fit: &Fit) -> Result<Vec<Self>, Diagnostic> {
        let mut groups = BTreeMap::<(usize, usize), Vec<usize>>::new();
        for row in (0..plan.len()).filter(|&row| plan.engine(row).info.is_ok()) {
            let first = plan.sweep(row).first_of_fit(plan.in_sweep(row));
            groups.entry((plan.part_of(row), first)).or_default().push(row);
        }
        groups.into_values().map(|rows| Self::new(plan, fit, &rows)).collect()
    }

    fn new(plan: &RowPlan<'_>, fit: &Fit, rows: &[usize]) -> Result<Self, Diagnostic> {
        if rows.len() > limits::FIT_ROWS {
            let message = format!("a fit may have at most {} rows", units::count(limits::FIT_ROWS));
            return fit.span.refuse(message, "its rows are cases × worlds; use fewer");
        }
        let sweep = plan.sweep(rows[0]);
        let case_of = |row: usize| sweep.locate(plan.in_sweep(row)).0;
        let cases = rows.chunk_by(|&a, &b| !fit.each.is_empty() && case_of(a) == case_of(b));
        let is_shown = |unknown: &&Unknown| sweep.shows(unknown.slot);
        Ok(Self {
            cases: cases.map(|rows| Case::new(plan, fit, rows.into())).collect::<Result<_, _>>()?,
            shared: fit.params.iter().filter(is_shown).count(),
            is_batched: plan.engine(rows[0]).is_batched(),
        })
    }

    /// How many coordinates each case has to itself.
    pub fn own(&self) -> usize {
        self.cases[0].coordinates.len() - self.shared
    }

    /// The places of the cases that decide the shared values.
    pub fn training(&self) -> impl Iterator<Item = usize> {
        (0..self.cases.len()).filter(|&place| self.cases[place].trains)
    }
}
