//! The search of a fit, on two levels: for any shared values that it tries, each case first gets its
//! own best. So the work grows with the number of cases, and not with its cube, and a case that
//! resists cannot hold the others back.

use nalgebra::DMatrix;

use super::probe::{Probe, Probed, Prober};
use super::problem::Problem;
use super::width;
use crate::input::Diagnostic;
use crate::optimize::{Answer, Found, Gram, Method, Point, Question, Search, in_rounds};

/// So many points for each coordinate tell a line from a cloud.
const BEST_POINTS: usize = 8;

pub(super) struct Solution {
    pub shared: Found,
    /// For each case: its own values. Empty if the shared ones were not found.
    pub own: Vec<Found>,
    /// The shared points that were tried, each with the cost of every training case.
    pub tried: Vec<(Point, Vec<f64>)>,
}

impl Solution {
    /// The greatest cost of the shared points that were tried.
    pub fn worst(&self) -> f64 {
        self.tried.iter().map(|own| own.1.iter().sum()).fold(self.shared.cost, f64::max)
    }

    /// The scatter matrix of the best of those points, if enough were tried.
    pub fn spread_of_best(&self) -> Option<DMatrix<f64>> {
        let dimensions = self.shared.point.len();
        let mut ranked: Vec<(f64, &Point)> =
            self.tried.iter().map(|own| (own.1.iter().sum(), &own.0)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let best = ranked.get(..BEST_POINTS * dimensions).filter(|best| !best.is_empty())?;
        let offsets = DMatrix::from_fn(best.len(), dimensions, |row, axis| {
            best[row].1[axis] - self.shared.point[axis]
        });
        Some(offsets.transpose() * offsets)
    }

    /// All coordinates of a case, if they were found.
    pub fn point_of(&self, case: usize) -> Option<Point> {
        let own = self.own.get(case).filter(|own| own.cost.is_finite())?;
        Some([&self.shared.point[..], &own.point].concat())
    }
}

/// A case at some shared values, whose own are to be found.
struct CaseSearch<'a> {
    problem: usize,
    case: usize,
    shared: &'a [f64],
    start: Option<Point>,
}

/// What a problem's search has come to.
#[derive(Clone, Default)]
struct History {
    tried: Vec<(Point, Vec<f64>)>,
    /// The least cost, and each training case's own point there, from which its next search starts.
    best: Option<(f64, Vec<Point>)>,
}

pub(super) fn solve(prober: &mut Prober<'_>, method: Method) -> Result<Vec<Solution>, Diagnostic> {
    let problems = prober.problems;
    let mut histories = vec![History::default(); problems.len()];
    let searches: Vec<_> =
        problems.iter().map(|own| search(method, own, own.shared, None)).collect();
    let shared =
        in_rounds(&searches, |questions| answer(prober, method, questions, &mut histories))?;
    // Every case starts afresh, so that its values do not depend on whether it trained.
    let cases = |problem: usize| {
        if shared[problem].cost.is_finite() { problems[problem].cases.len() } else { 0 }
    };
    let all = shared.iter().enumerate().flat_map(|(problem, found)| {
        (0..cases(problem)).map(move |case| CaseSearch {
            problem,
            case,
            shared: &found.point,
            start: None,
        })
    });
    let mut own = fit_cases(prober, method, &Vec::from_iter(all))?.into_iter();
    let solution = |(problem, History { tried, .. })| {
        let own = own.by_ref().take(cases(problem)).collect();
        Solution { shared: shared[problem].clone(), own, tried }
    };
    Ok(histories.into_iter().enumerate().map(solution).collect())
}

fn search(method: Method, problem: &Problem, dimensions: usize, start: Option<Point>) -> Search {
    Search { method, dimensions, width: width(problem.is_batched), start }
}

/// The costs of shared points, each with the best own values of every training case.
fn answer(
    prober: &mut Prober<'_>,
    method: Method,
    questions: &[(usize, Question)],
    histories: &mut [History],
) -> Result<Vec<Answer>, Diagnostic> {
    let problems = prober.problems;
    // Without shared values there is nothing for the training cases to decide.
    let training =
        |problem: usize| problems[problem].training().filter(move |_| problems[problem].shared > 0);
    let mut searches = Vec::new();
    for &(problem, ref question) in questions.iter().filter(|own| problems[own.0].own() > 0) {
        for (nth, case) in training(problem).enumerate() {
            let start = histories[problem].best.as_ref().map(|best| best.1[nth].clone());
            searches.push(CaseSearch { problem, case, shared: &question.point, start });
        }
    }
    let mut found = fit_cases(prober, method, &searches)?.into_iter();
    let mut probes = Vec::new();
    for &(problem, ref question) in questions {
        for case in training(problem) {
            let own = (problems[problem].own() > 0).then(|| found.next()).flatten();
            let point = [&question.point[..], own.as_ref().map_or(&[], |own| &own.point)].concat();
            probes.push(Probe {
                problem,
                case,
                point,
                slopes: question.with_slopes.then_some((0, 1.0)),
            });
        }
    }
    let mut probed = probes.iter().zip(prober.probe(&probes)?);

    let answer = |&(problem, ref question): &(usize, Question)| {
        let (shared, history) = (problems[problem].shared, &mut histories[problem]);
        let (mut sum, mut points, mut costs) = (Gram::zero(shared), Vec::new(), Vec::new());
        for (probe, probed) in probed.by_ref().take(training(problem).count()) {
            let own = &probe.point[shared..];
            let reduced = probed
                .as_ref()
                .and_then(|probed| Some(without_own(probed.gram.as_ref()?, shared, own)));
            reduced.iter().for_each(|reduced| sum.add(reduced));
            costs.push(
                probed.map_or(f64::INFINITY, |probed| {
                    reduced.map_or(probed.cost, |own| own.squares())
                }),
            );
            points.push(own.to_vec());
        }
        let cost = if costs.is_empty() && shared > 0 { f64::INFINITY } else { costs.iter().sum() };
        if cost < history.best.as_ref().map_or(f64::INFINITY, |best| best.0) {
            history.best = Some((cost, points));
            if problem == 0 {
                prober.leading.clone_from(&question.point);
            }
        }
        history.tried.extend(cost.is_finite().then(|| (question.point.clone(), costs)));
        Answer { cost, gram: (question.with_slopes && cost.is_finite()).then_some(sum) }
    };
    Ok(questions.iter().map(answer).collect())
}

fn fit_cases(
    prober: &mut Prober<'_>,
    method: Method,
    cases: &[CaseSearch<'_>],
) -> Result<Vec<Found>, Diagnostic> {
    let searches = cases.iter().map(|own| {
        let problem = &prober.problems[own.problem];
        search(method, problem, problem.own(), own.start.clone())
    });
    in_rounds(&Vec::from_iter(searches), |questions| {
        // A case without values of its own has nothing to try.
        if prober.problems.iter().all(|problem| problem.own() == 0) {
            return Ok(vec![Answer { cost: 0.0, gram: None }; questions.len()]);
        }
        let probes = questions.iter().map(|(index, question)| {
            let CaseSearch { problem, case, shared, .. } = cases[*index];
            let slopes = question.with_slopes.then_some((shared.len(), 1.0));
            Probe { problem, case, point: [shared, &question.point].concat(), slopes }
        });
        let answer = |probed: Option<Probed>| match probed {
            Some(Probed { cost, gram, .. }) => Answer { cost, gram },
            None => Answer { cost: f64::INFINITY, gram: None },
        };
        Ok(prober.probe(&Vec::from_iter(probes))?.into_iter().map(answer).collect())
    })
}

/// A case's problem in the shared coordinates, with its own at their best.
pub(super) fn without_own(gram: &Gram, shared: usize, own: &[f64]) -> Gram {
    gram.reduced(&Vec::from_iter(0..shared), &free_own(shared, own))
}

/// The indices of a case's own coordinates that lie on no bound.
pub(super) fn free_own(shared: usize, own: &[f64]) -> Vec<usize> {
    (shared..).zip(own).filter(|(_, x)| ![0.0, 1.0].contains(*x)).map(|free| free.0).collect()
}
