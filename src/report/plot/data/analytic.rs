//! What a plot should show: its analytic curves, and what the checks of its values allow.

use super::PlotInput;
use super::figure::{Curve, Figure, Limit, Point, is_drawable};
use super::looks::answer_key;
use crate::formula::Formula;
use crate::notebook::{Check, MeasureKind, Test};
use crate::results::{CheckOutcome, Column, Role, group_by};
use crate::statistics::extent;

/// The points of a smooth curve.
const SAMPLES: usize = 240;
/// More analytic curves than this would hide the results.
pub(super) const MOST_CURVES: usize = 24;
/// On a linear axis, a limit this many times the data would flatten them, and is left out.
const FAR_LIMIT: f64 = 8.0;

fn same_text(a: &Formula, b: &Formula) -> bool {
    let [a, b] = [a, b].map(|formula| formula.text().chars().filter(|c| !c.is_whitespace()));
    a.eq(b)
}

fn agree(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs())
}

/// The checks on a plot's run whose value is `y`, or a measure that is `y` at the end.
fn checks_of<'a>(
    input: &PlotInput<'a>,
    y: &'a Formula,
) -> impl Iterator<Item = (&'a Check, &'a CheckOutcome)> {
    let (study, run) = (input.study, input.plot.run);
    let ends_as_y = move |name: &str| {
        let measure = study.runs[run].measures.iter().find(|measure| &*measure.name == name);
        measure.is_some_and(|m| matches!(m.kind, MeasureKind::End) && same_text(&m.value, y))
    };
    study.checks.iter().zip(&input.outcome.checks).filter(move |(check, _)| {
        check.run == run
            && (same_text(&check.value, y) || check.value.as_name().is_some_and(ends_as_y))
    })
}

/// The constant bounds that checks set on some of these rows, which are in ascending order.
pub(super) fn limits(
    input: &PlotInput<'_>,
    rows: &[usize],
    shown: impl Iterator<Item = f64>,
) -> Vec<Limit> {
    let [y] = &input.plot.y[..] else { return Vec::new() };
    let largest = shown.map(f64::abs).fold(0.0, f64::max);
    let mut limits: Vec<Limit> = Vec::new();
    for (check, outcome) in checks_of(input, y) {
        let Test::Bounds { above, below } = &check.test else { continue };
        let checked = outcome.rows().map(|found| found.row);
        let checked: Vec<usize> = checked.filter(|row| rows.binary_search(row).is_ok()).collect();
        for (bound, is_upper) in [(above, false), (below, true)] {
            let Some(values) = bound.as_ref().map(|bound| input.table.evaluate(bound)) else {
                continue;
            };
            let (low, value) = extent(checked.iter().map(|&row| values.number_or_nan(row)));
            let fits =
                if input.plot.log_y { value > 0.0 } else { value.abs() <= FAR_LIMIT * largest };
            let filter = check.filter.as_ref().filter(|_| checked.len() < rows.len());
            let limit = Limit { value, is_upper, filter: filter.map(|f| f.text().into()) };
            let is_new = limits.iter().all(|other| other.value != value);
            if !checked.is_empty() && low == value && is_drawable(value) && fits && is_new {
                limits.push(limit);
            }
        }
    }
    limits
}

/// The answer for one `y` of a plot from the table.
pub(super) struct Analytic<'a> {
    input: &'a PlotInput<'a>,
    /// The `expect`, and its index among the plot's.
    formula: &'a Formula,
    index: usize,
    xs: &'a Column,
    expected: Column,
    /// Of the check that expects the same of this row; NaN without one.
    tolerances: Vec<f64>,
}

impl<'a> Analytic<'a> {
    pub fn new(input: &'a PlotInput<'a>, y: usize, xs: &'a Column, ys: &Column) -> Option<Self> {
        let index = y.min(input.plot.expect.len().checked_sub(1)?);
        let formula = &input.plot.expect[index];
        let expected = input.table.evaluate(formula);
        let mut tolerances = vec![f64::NAN; expected.rows()];
        let checks = input.study.checks.iter().zip(&input.outcome.checks).filter(|(check, _)| {
            check.run == input.plot.run && matches!(check.test, Test::Expect { .. })
        });
        // A check counts if it compares the same numbers, however they are spelt, in radians or degrees.
        for found in checks.flat_map(|(_, outcome)| outcome.rows()) {
            let same = |k: &f64| {
                agree(k * found.measured, ys.number_or_nan(found.row))
                    && agree(k * found.expected, expected.number_or_nan(found.row))
            };
            if let Some(k) =
                [1.0, 1f64.to_degrees()].into_iter().find(same).filter(|_| found.tolerance > 0.0)
            {
                tolerances[found.row] = tolerances[found.row].min(k * found.tolerance);
            }
        }
        Some(Self { input, formula, index, xs, expected, tolerances })
    }

    fn x(&self, row: usize) -> f64 {
        self.xs.number_or_nan(row)
    }

    fn answer(&self, row: usize) -> f64 {
        self.expected.number_or_nan(row)
    }

    fn point(&self, row: usize) -> Point {
        Point::new(self.x(row), self.answer(row))
    }

    /// Each checked row's error over its tolerance, with the error itself as z.
    pub fn residuals(&self, rows: &[usize], ys: &Column) -> Vec<Point> {
        let residual = |&row: &usize| {
            let error = ys.number_or_nan(row) - self.answer(row);
            Point { x: self.x(row), y: error / self.tolerances[row], z: error }
        };
        rows.iter().map(residual).filter(Point::is_drawable).collect()
    }

    /// Adds the curves through the rows of the figure's next series, unless they are there already.
    pub fn add_curves(&self, figure: &mut Figure, rows: &[usize], smooth: bool) {
        let key = answer_key(self.input, self.index, &mut figure.legend);
        let (curves, owner) = (&mut figure.curves, figure.series.len());
        let drawable = |&row: &usize| self.point(row).is_drawable();
        let rows: Vec<usize> = rows.iter().copied().filter(drawable).collect();
        let smooth = if smooth { self.smooth_curves(&rows) } else { None };
        for curve in smooth.unwrap_or_else(|| vec![self.through(&rows)]) {
            match curves.iter().position(|own| own.key == key && own.points == curve.points) {
                Some(same) => {
                    curves[same].owners.push(owner);
                    if curves[same].tolerances.is_empty() {
                        curves[same].tolerances = curve.tolerances;
                    }
                }
                None if curves.len() < MOST_CURVES && !curve.points.is_empty() => {
                    curves.push(Curve { key, owners: vec![owner], ..curve });
                }
                None => {}
            }
        }
    }

    /// Straight lines through the rows' own answers.
    fn through(&self, rows: &[usize]) -> Curve {
        let mut rows = rows.to_vec();
        rows.sort_by(|&a, &b| self.x(a).total_cmp(&self.x(b)));
        rows.dedup_by_key(|row| (self.x(*row).to_bits(), self.answer(*row).to_bits()));
        let points = rows.iter().map(|&row| self.point(row));
        banded(points.collect(), rows.iter().map(|&row| self.tolerances[row]).collect())
    }

    /// One curve along the parameter that moves x, for each setting of the other axes.
    fn smooth_curves(&self, rows: &[usize]) -> Option<Vec<Curve>> {
        let table = self.input.table;
        let named = self.input.plot.x.as_name().and_then(|name| table.column(name));
        let candidates = table
            .axis_columns()
            .chain(named)
            .filter(|c| c.role == Role::Parameter && c.varies(rows));
        candidates.into_iter().find_map(|parameter| {
            let others = table
                .axis_columns()
                .filter(|axis| axis.name() != parameter.name() && axis.name() != "world");
            let sweeps = group_by(rows, others);
            let each =
                sweeps.into_iter().take(2 * MOST_CURVES).map(|rows| self.along(parameter, rows));
            // Paired cases differ in other columns too, yet may lie on one curve.
            each.collect::<Option<_>>()
                .or_else(|| Some(vec![self.along(parameter, rows.to_vec())?]))
        })
    }

    /// The formula between the rows too. `None` unless it passes through them, as it will not if it
    /// reads a measure, or a parameter that varies with this one.
    fn along(&self, parameter: &Column, mut rows: Vec<usize>) -> Option<Curve> {
        let setting = |row: usize| parameter.number_or_nan(row);
        rows.sort_by(|&a, &b| setting(a).total_cmp(&setting(b)));
        rows.dedup_by_key(|row| setting(*row).to_bits());
        let (&first, &last) = (rows.first()?, rows.last()?);
        let (low, high) = (setting(first), setting(last));
        let at = |settings: &[f64]| {
            let curve =
                |formula| self.input.table.curve(formula, first, parameter.name(), settings);
            let (xs, ys) = (curve(&self.input.plot.x)?, curve(self.formula)?);
            Some(xs.into_iter().zip(ys).map(|(x, y)| Point::new(x, y)))
        };
        let probes: Vec<usize> =
            rows.iter().copied().step_by(rows.len() / 16 + 1).chain([last]).collect();
        let passes = |(point, &row): (Point, &usize)| {
            agree(point.x, self.x(row)) && agree(point.y, self.answer(row))
        };
        let moves_x = probes.iter().any(|&row| self.x(row) != self.x(first));
        let probed: Vec<f64> = probes.iter().map(|&row| setting(row)).collect();
        if !moves_x || !at(&probed)?.zip(&probes).all(passes) {
            return None;
        }
        let by_ratio = self.input.plot.log_x && low > 0.0;
        let between = |share: f64| {
            if by_ratio { low * libm::pow(high / low, share) } else { low + (high - low) * share }
        };
        let settings: Vec<f64> =
            (0..=SAMPLES).map(|i| between(i as f64 / SAMPLES as f64)).collect();
        let tolerance = |value: f64| {
            let after = rows.partition_point(|&row| setting(row) < value).clamp(1, rows.len() - 1);
            let (a, b) = (rows[after - 1], rows[after]);
            let share = (value - setting(a)) / (setting(b) - setting(a));
            self.tolerances[a] + (self.tolerances[b] - self.tolerances[a]) * share
        };
        // A pole between two rows must not stretch the axis.
        let (least, most) = extent(rows.iter().map(|&row| self.answer(row)));
        let room = 2.0 * (most - least).max(most.abs()).max(least.abs());
        let samples = at(&settings)?.zip(settings.iter().map(|&value| tolerance(value)));
        let shown =
            |(p, _): &(Point, f64)| is_drawable(p.x) && (least - room..=most + room).contains(&p.y);
        let (points, tolerances) = samples.filter(shown).unzip();
        Some(banded(points, tolerances))
    }
}

fn banded(points: Vec<Point>, tolerances: Vec<f64>) -> Curve {
    let known = tolerances.iter().any(|tolerance| tolerance.is_finite());
    let widths =
        tolerances.iter().map(|&tolerance| if tolerance.is_finite() { tolerance } else { 0.0 });
    Curve { points, tolerances: widths.filter(|_| known).collect(), ..Curve::default() }
}
