//! From points of the cube to rows at trial values, and from their results to costs and slopes.

use std::collections::HashMap;

use super::problem::{Case, Problem};
use super::trials::{Score, Trials, Tried};
use crate::input::Diagnostic;
use crate::optimize::{Gram, Point};
use crate::results::Status;
use crate::runner::row_result::RowResult;
use crate::units;

/// The rows and residuals that are simulated together hold about this many numbers at most.
const NUMBERS_AT_ONCE: usize = 1 << 24;
/// What a row holds besides its residuals, in numbers.
const ROW_NUMBERS: usize = 128;

/// One case of one problem, at a point of all its coordinates.
pub(super) struct Probe {
    pub problem: usize,
    pub case: usize,
    pub point: Point,
    /// If it needs slopes: along the coordinates from this one on, with steps so many times the usual.
    pub slopes: Option<(usize, f64)>,
}

/// What the rows of a case make of a probe.
pub(super) struct Probed {
    /// Their sum of squares, or the sum of their values.
    pub cost: f64,
    /// For each row.
    pub scores: Vec<Vec<Score>>,
    pub gram: Option<Gram>,
}

impl Probe {
    /// The step along each coordinate that needs a slope.
    fn steps(&self, case: &Case) -> Vec<(usize, f64)> {
        let (first, times) = self.slopes.unwrap_or((self.point.len(), 1.0));
        let step = |index: usize| (index, case.coordinates[index].step(self.point[index], times));
        (first..self.point.len()).map(step).collect()
    }

    /// Its own point, and then one a step away for each slope.
    fn points(&self, case: &Case) -> Vec<Point> {
        let mut points = vec![self.point.clone()];
        for (index, step) in self.steps(case) {
            points.push(self.point.clone());
            points.last_mut().into_iter().for_each(|moved| moved[index] += step);
        }
        points
    }

    /// `tried` has the case's rows at each of those points.
    fn gather(&self, case: &Case, tried: Vec<Tried>) -> Result<Probed, RowResult> {
        let residuals =
            |rows: &[Tried]| Vec::from_iter(rows.iter().flat_map(|row| &row.residuals).copied());
        let (here, moved) = tried.split_at(case.rows.len());
        let (base, mut columns) = (residuals(here), Vec::new());
        for (rows, (_, step)) in moved.chunks(here.len()).zip(self.steps(case)) {
            let moved = residuals(rows);
            if moved.len() != base.len() {
                let why = "the number of residuals changes with the fitted values; use `minimize`";
                return Err(RowResult::trouble(Status::Error, why));
            }
            columns.push(moved.iter().zip(&base).map(|(to, from)| (to - from) / step).collect());
        }
        columns.push(base);
        Ok(Probed {
            cost: here.iter().flat_map(|row| &row.scores).map(|score| score.sum).sum(),
            scores: here.iter().map(|row| row.scores.clone()).collect(),
            gram: self.slopes.map(|_| Gram::of_columns(&columns)),
        })
    }
}

pub(super) struct Prober<'a> {
    pub trials: Trials<'a>,
    pub problems: &'a [Problem],
    /// By problem: how many rows it has tried, and the last thing that went wrong in one.
    pub simulations: Vec<usize>,
    pub failures: Vec<Option<RowResult>>,
    /// The best shared point of the first problem so far, which the progress bar shows.
    pub leading: Point,
    /// By row: about how many residuals it has.
    sizes: HashMap<usize, usize>,
    rounds: usize,
}

impl<'a> Prober<'a> {
    pub fn new(trials: Trials<'a>, problems: &'a [Problem]) -> Self {
        let (simulations, failures) = (vec![0; problems.len()], vec![None; problems.len()]);
        Self {
            trials,
            problems,
            simulations,
            failures,
            leading: Vec::new(),
            sizes: HashMap::new(),
            rounds: 0,
        }
    }

    /// Simulates probes, in as few batches as fit in memory. One with a row that fails gives `None`.
    pub fn probe(&mut self, probes: &[Probe]) -> Result<Vec<Option<Probed>>, Diagnostic> {
        let mut results: Vec<Option<Probed>> = probes.iter().map(|_| None).collect();
        self.rounds += usize::from(!probes.is_empty());
        let label = self.label();
        for with_slopes in [false, true] {
            let mut waiting = (0..probes.len())
                .filter(|&own| probes[own].slopes.is_some() == with_slopes)
                .peekable();
            while waiting.peek().is_some() {
                let (mut taken, mut trials, mut numbers) = (Vec::new(), Vec::new(), 0);
                while let Some(index) = waiting.next_if(|_| numbers < NUMBERS_AT_ONCE) {
                    let case = self.case(&probes[index]);
                    for point in probes[index].points(case) {
                        for &row in &case.rows {
                            let values = case.values(&point);
                            numbers += ROW_NUMBERS
                                + if with_slopes { self.size(row, &values)? } else { 0 };
                            trials.push((row, values));
                        }
                    }
                    taken.push((index, trials.len()));
                }
                let (mut tried, mut first) =
                    (self.trials.run(&trials, with_slopes, &label)?.into_iter(), 0);
                for (index, end) in taken {
                    let own = trials[first..end].iter().zip(tried.by_ref().take(end - first));
                    let own: Vec<_> = own
                        .map(|(trial, result)| result.map_err(|why| self.explain(trial, why)))
                        .collect();
                    let probe = &probes[index];
                    self.simulations[probe.problem] += end - first;
                    let own: Result<Vec<Tried>, RowResult> = own.into_iter().collect();
                    match own.and_then(|tried| probe.gather(self.case(probe), tried)) {
                        Ok(probed) => results[index] = Some(probed),
                        Err(failure) => self.failures[probe.problem] = Some(failure),
                    }
                    first = end;
                }
            }
        }
        Ok(results)
    }

    fn case(&self, probe: &Probe) -> &'a Case {
        &self.problems[probe.problem].cases[probe.case]
    }

    fn size(&mut self, row: usize, values: &[f64]) -> Result<usize, Diagnostic> {
        if let Some(&size) = self.sizes.get(&row) {
            return Ok(size);
        }
        Ok(*self.sizes.entry(row).or_insert(self.trials.size(row, values)?))
    }

    /// The round, and the values that lead.
    fn label(&self) -> String {
        let grid = &self.trials.plan.run.grid;
        let values = self
            .problems
            .iter()
            .take(1)
            .flat_map(|own| &own.cases[0].coordinates)
            .zip(&self.leading);
        let said = values.map(|(coordinate, &x)| {
            let name = &grid.parameters[grid.searched[coordinate.index]].name;
            format!(", {name} = {}", units::number(coordinate.value(x), 4))
        });
        let label = format!("(fit, round {}{})", self.rounds, String::from_iter(said));
        self.trials.job.round(&self.trials.plan.run.name, &label);
        label
    }

    /// A failure as all rows of the problem will show it, if no values are found.
    fn explain(&self, (row, _): &(usize, Vec<f64>), failure: RowResult) -> RowResult {
        let Some((Status::Error, why)) = failure.trouble.as_deref() else { return failure };
        let plan = self.trials.plan;
        let case = plan.sweep(*row).arguments(plan.in_sweep(*row)).join(", ");
        let place = if case.is_empty() { case } else { format!(" in the row with {case}") };
        RowResult::trouble(
            Status::Error,
            format!("the fit found no values that work{place}: {why}"),
        )
    }
}
