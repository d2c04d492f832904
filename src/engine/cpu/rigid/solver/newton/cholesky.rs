//! A symmetric matrix with a 6×6 block for each pair of bodies, and its Cholesky factor.
//!
//! Each row is stored from its first block that is not zero (a skyline), since the factor has no others.

use super::super::super::reused::held;
use super::corner::Six;
use super::patch::Block;

#[derive(Default)]
pub struct Skyline {
    /// For each body, the first that it is joined to.
    first: Vec<usize>,
    /// Where each row starts in `values`.
    starts: Vec<usize>,
    /// A factor's diagonal holds inverses.
    values: Vec<f64>,
}

impl Skyline {
    /// Becomes the identity, with room for the blocks of these pairs.
    pub fn reset(&mut self, bodies: usize, pairs: impl Iterator<Item = [usize; 2]>) {
        self.outline(bodies, pairs);
        self.starts.clear();
        self.values.clear();
        for row in 0..6 * bodies {
            self.starts.push(self.values.len());
            self.values.resize(self.values.len() + row - 6 * self.first[row / 6], 0.0);
            self.values.push(1.0);
        }
    }

    /// About how many products of two blocks a factor with these pairs takes.
    pub fn cost(&mut self, bodies: usize, pairs: impl Iterator<Item = [usize; 2]>) -> f64 {
        self.outline(bodies, pairs);
        let width = |(body, first): (usize, &usize)| (body - first + 1) as f64;
        self.first.iter().enumerate().map(width).map(|width| width * width / 2.0).sum()
    }

    fn outline(&mut self, bodies: usize, pairs: impl Iterator<Item = [usize; 2]>) {
        self.first.clear();
        self.first.extend(0..bodies);
        for [a, b] in pairs {
            self.first[a.max(b)] = self.first[a.max(b)].min(a.min(b));
        }
    }

    /// Adds a block on or below the diagonal.
    pub fn add(&mut self, body: usize, other: usize, block: &Block) {
        let column = 6 * (other - self.first[body]);
        for (row, numbers) in block.iter().enumerate() {
            let count = if body == other { row + 1 } else { 6 };
            let places = &mut self.values[self.starts[6 * body + row] + column..][..count];
            places.iter_mut().zip(numbers).for_each(|(place, number)| *place += number);
        }
    }

    /// The matrix is the identity plus one without negative eigenvalues, so no true pivot is below 1.
    pub fn factor(&mut self) {
        for row in 0..self.starts.len() {
            let first = 6 * self.first[row / 6];
            let (done, own) = self.values.split_at_mut(self.starts[row]);
            for column in first..row {
                let other_first = 6 * self.first[column / 6];
                let from = first.max(other_first);
                let other = &done[self.starts[column]..][from - other_first..=column - other_first];
                let sum = dot(&own[from - first..column - first], other);
                own[column - first] = (own[column - first] - sum) * other[column - from];
            }
            let pivot = own[row - first] - dot(&own[..row - first], own);
            own[row - first] = 1.0 / pivot.max(1.0 + own[row - first] * f64::EPSILON).sqrt();
        }
    }

    /// Replaces a right-hand side with the solution, once it is factored.
    pub fn solve(&self, vector: &mut [Six]) {
        let vector = vector.as_flattened_mut();
        let row_of = |row: usize| {
            let first = 6 * self.first[row / 6];
            (first, &self.values[self.starts[row]..][..=row - first])
        };
        for row in 0..vector.len() {
            let (first, own) = row_of(row);
            vector[row] = (vector[row] - dot(&vector[first..row], own)) * own[row - first];
        }
        for row in (0..vector.len()).rev() {
            let (first, own) = row_of(row);
            let value = vector[row] * own[row - first];
            vector[row] = value;
            vector[first..row].iter_mut().zip(own).for_each(|(place, own)| *place -= own * value);
        }
    }

    pub fn bytes(&self) -> usize {
        held(&self.first) + held(&self.starts) + held(&self.values)
    }
}

/// Over the length of the first. Six sums run side by side, in an order that no machine changes.
#[inline(always)]
fn dot(one: &[f64], other: &[f64]) -> f64 {
    let ((blocks, rest), (others, other_rest)) =
        (one.as_chunks::<6>(), other[..one.len()].as_chunks::<6>());
    let mut sums = [0.0; 6];
    for (one, other) in blocks.iter().zip(others) {
        sums = std::array::from_fn(|part| sums[part] + one[part] * other[part]);
    }
    let whole = (sums[0] + sums[2] + sums[4]) + (sums[1] + sums[3] + sums[5]);
    rest.iter().zip(other_rest).fold(whole, |sum, (one, other)| sum + one * other)
}

/// Each body's place in an order that keeps the skyline low: breadth first from a far end of the
/// island, and then reversed (Cuthill and McKee, 1969).
pub fn narrow_order(bodies: usize, pairs: impl Iterator<Item = [usize; 2]>) -> Vec<usize> {
    let mut edges: Vec<_> = pairs.flat_map(|[a, b]| [[a, b], [b, a]]).collect();
    edges.sort_unstable();
    let (mut order, mut places) = (vec![0], vec![0; bodies]);
    // The first search finds the far end.
    for _ in 0..2 {
        let mut seen = vec![false; bodies];
        order.drain(..order.len() - 1);
        seen[order[0]] = true;
        for next in 0..bodies {
            if next == order.len() {
                // Only a coupling joins the rest to these.
                order.extend(seen.iter().position(|seen| !seen));
                seen[order[next]] = true;
            }
            let from = edges.partition_point(|edge| edge[0] < order[next]);
            let body = order[next];
            for &[_, other] in edges[from..].iter().take_while(|edge| edge[0] == body) {
                if !std::mem::replace(&mut seen[other], true) {
                    order.push(other);
                }
            }
        }
    }
    for (place, body) in order.into_iter().rev().enumerate() {
        places[body] = place;
    }
    places
}
