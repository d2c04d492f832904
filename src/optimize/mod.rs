//! Searches for the point of least cost in the unit cube, many at a time.
//!
//! The libraries call back for one value at a time, but a simulation pays only in batches. So a
//! search is a pure function of the answers so far. It runs until it needs one that its [`Oracle`]
//! lacks, and gives back its questions. [`in_rounds`] answers those of all searches together, and
//! runs each again from its start, which costs little beside the simulations.

mod evolution;
mod gram;
mod least_squares;

use nalgebra::DMatrix;
use rayon::prelude::*;

pub(crate) use gram::{Gram, inflation, inverse};

/// Each coordinate is from 0 to 1.
pub(crate) type Point = Vec<f64>;

/// Points are multiples of this. The libraries round differently from one machine to the next, and
/// this keeps the same trials on all.
const GRAIN: f64 = 1.0 / (1u64 << 30) as f64;
/// One base of Halton's sequence for each coordinate.
const PRIMES: [usize; 16] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Levenberg and Marquardt's, on a sum of squares.
    LeastSquares,
    /// CMA-ES, which only compares costs.
    Evolution,
}

#[derive(Clone, Debug)]
pub(crate) struct Search {
    pub method: Method,
    pub dimensions: usize,
    /// How many points a round may try for the price of a few.
    pub width: usize,
    /// A point near the answer. Without one, the search starts from the best of a scan of the cube.
    pub start: Option<Point>,
}

#[derive(Clone, Debug)]
pub(crate) struct Question {
    pub point: Point,
    /// Whether the answer needs a [`Gram`].
    pub with_slopes: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Answer {
    /// Infinite where the point has none.
    pub cost: f64,
    pub gram: Option<Gram>,
}

#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub point: Point,
    /// Infinite if no point that was tried has a cost.
    pub cost: f64,
    /// False if it ran out of rounds.
    pub settled: bool,
    /// From CMA-ES: the covariance of its last generation, which is long where the cost is flat.
    pub shape: Option<DMatrix<f64>>,
}

/// The answers that a search has had, in the order in which it asks for them.
struct Oracle<'a> {
    unread: &'a [Answer],
}

impl<'a> Oracle<'a> {
    /// The error holds the questions, if they are yet to be answered.
    fn ask(&mut self, points: &[Point], with_slopes: bool) -> Result<&'a [Answer], Vec<Question>> {
        let question = |point: &Point| Question { point: point.clone(), with_slopes };
        self.unread.split_off(..points.len()).ok_or_else(|| points.iter().map(question).collect())
    }
}

impl Search {
    fn run(&self, oracle: &mut Oracle<'_>) -> Result<Found, Vec<Question>> {
        let points = match &self.start {
            _ if self.dimensions == 0 => vec![Vec::new()],
            Some(start) => return self.refine(start.clone(), oracle),
            None => {
                (1..=self.width * self.dimensions).map(|n| halton(n, self.dimensions)).collect()
            }
        };
        let scanned = best(&points, oracle.ask(&points, false)?);
        if self.dimensions == 0 || scanned.cost == f64::INFINITY {
            return Ok(scanned);
        }
        let found = self.refine(scanned.point.clone(), oracle)?;
        Ok(if found.cost.is_finite() { found } else { Found { settled: false, ..scanned } })
    }

    fn refine(&self, start: Point, oracle: &mut Oracle<'_>) -> Result<Found, Vec<Question>> {
        match self.method {
            Method::LeastSquares => least_squares::descend(start, oracle),
            Method::Evolution => evolution::evolve(start, self.width, oracle),
        }
    }
}

/// The first of the points with the least cost.
fn best(points: &[Point], answers: &[Answer]) -> Found {
    let least = points.iter().zip(answers).min_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
    let (point, answer) = least.expect("a round has a point");
    Found { point: point.clone(), cost: answer.cost, settled: true, shape: None }
}

/// The nearest point of the cube that may be tried.
fn allowed(coordinates: impl IntoIterator<Item = f64>) -> Point {
    coordinates.into_iter().map(|x| (x.clamp(0.0, 1.0) / GRAIN).round() * GRAIN).collect()
}

/// The nth of a sequence that fills the cube evenly: n's digits in each base, mirrored at the point.
fn halton(n: usize, dimensions: usize) -> Point {
    allowed(PRIMES[..dimensions].iter().map(|&base| {
        let (mut rest, mut place, mut sum) = (n, 1.0, 0.0);
        while rest > 0 {
            place /= base as f64;
            (sum, rest) = (sum + place * (rest % base) as f64, rest / base);
        }
        sum
    }))
}

/// Runs searches side by side. `answer` gets the questions of a round, each with its search's index.
pub(crate) fn in_rounds<E>(
    searches: &[Search],
    mut answer: impl FnMut(&[(usize, Question)]) -> Result<Vec<Answer>, E>,
) -> Result<Vec<Found>, E> {
    let mut states: Vec<(Vec<Answer>, Option<Found>)> = vec![Default::default(); searches.len()];
    loop {
        let resume = |(index, (answers, found)): (usize, &mut (Vec<Answer>, Option<Found>))| {
            let next =
                found.is_none().then(|| searches[index].run(&mut Oracle { unread: answers }));
            let questions = next.and_then(|next| next.map(|end| *found = Some(end)).err());
            questions.into_iter().flatten().map(move |question| (index, question))
        };
        let questions: Vec<_> = states.par_iter_mut().enumerate().flat_map_iter(resume).collect();
        if questions.is_empty() {
            return Ok(states.into_iter().filter_map(|state| state.1).collect());
        }
        for ((index, _), answer) in questions.iter().zip(answer(&questions)?) {
            states[*index].0.push(answer);
        }
    }
}
