//! The factors L·D·Lᵀ of a mechanism's matrix K + C, where C holds the rows' compliances.
//!
//! Each row of 6×6 blocks is stored from its first block that is not zero, since the factor has no others.

use super::super::reused::held;
use super::geometry::Six;
use super::rows::{JointRows, unrolled};
use super::strip::{Strip, dot};
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::rigid::tuning::{CONVERGED_FLOOR, REDUNDANT_ULPS};
use crate::engine::rigid::{BlockModel, MechanismModel};

pub type Block<L> = [Six<L>; 6];

pub struct Skyline<L> {
    /// K. Of a block on the diagonal only the lower triangle counts.
    pub matrix: Vec<Block<L>>,
    /// L, with the inverse of D on the diagonal. That is zero for a row whose pivot was too small: its column
    /// would hold only rounding errors, and spoil all later rows.
    factors: Vec<Block<L>>,
    /// The inverse of D, which is zero only for a row that is left out.
    inverses: Vec<Six<L>>,
    /// Three rows of L·D.
    scaled: Vec<[Six<L>; 3]>,
    /// For each block, what forward substitution has left of its residuals.
    remainders: Vec<Six<L>>,
}

/// What becomes of a row whose pivot is small.
#[derive(Clone, Copy)]
pub enum Pivots<L> {
    /// It is raised above its rounding error, and only the `redundant` rows are left out. This also sets
    /// each free row's `mobility`.
    Raised,
    /// It is left out too.
    Dropped,
    /// Only equalities on loops count, and those with a pivot below this share are marked as `redundant`.
    Ranked(L),
}

#[derive(Clone, Copy)]
pub struct Solve<L> {
    /// What is left of a residual once the earlier rows hold counts as none if it is a speed within this.
    /// Otherwise rows that nearly imply each other would turn rounding errors into large forces.
    pub noise: L,
    /// The blocks before this one have the residuals and the factors of the last solve.
    pub first: usize,
}

/// Below this share of its row's diagonal, a pivot may be only rounding.
#[inline(always)]
pub fn least_pivot<L: Lanes>() -> f64 {
    (REDUNDANT_ULPS * L::EPSILON).max(CONVERGED_FLOOR)
}

impl<L> Default for Skyline<L> {
    fn default() -> Self {
        Self {
            matrix: vec![],
            factors: vec![],
            inverses: vec![],
            scaled: vec![],
            remainders: vec![],
        }
    }
}

impl<L: Lanes> Skyline<L> {
    pub fn new(zero: L, model: &MechanismModel) -> Self {
        let widest = model.blocks.iter().enumerate().map(|(at, own)| at - own.first).max();
        let (blocks, rows) =
            (vec![[[zero; 6]; 6]; model.size], vec![[zero; 6]; model.blocks.len()]);
        Self {
            matrix: blocks.clone(),
            factors: blocks,
            inverses: rows.clone(),
            scaled: vec![[[zero; 6]; 3]; widest.unwrap_or(0)],
            remainders: rows,
        }
    }

    pub fn bytes(&self) -> usize {
        2 * (held(&self.matrix) + held(&self.inverses)) + held(&self.scaled)
    }

    /// The entry of K for any two rows whose blocks act on one free body.
    #[inline(always)]
    pub fn entry(&mut self, model: &MechanismModel, row: usize, other: usize) -> &mut L {
        let (row, other) = (row.max(other), row.min(other));
        &mut self.matrix[model.place(row / 6, other / 6)][row % 6][other % 6]
    }

    /// Brings the factors up to date from the `stale` row on.
    ///
    /// To `solve` it also takes the first half of the way to the changes of the impulses that remove the rows'
    /// residuals, while each row of blocks is still in the cache. [`Self::substitute_back`] then leaves
    /// those in `step`.
    #[inline(never)]
    pub fn factor(
        &mut self,
        model: &MechanismModel,
        rows: &mut [JointRows<L>],
        (pivots, stale): (Pivots<L>, usize),
        solve: Option<Solve<L>>,
    ) {
        kernel!(rows[0].scales[0], {
            for (block, (rows, own)) in rows.iter_mut().zip(&model.blocks).enumerate() {
                if 6 * block + 6 > stale {
                    let (done, factors) = self.factors.split_at_mut(own.offset);
                    let (factors, diagonal) = factors.split_at_mut(block - own.first);
                    let strip = Strip {
                        model,
                        own,
                        columns: &model.blocks[own.first..block],
                        matrix: &self.matrix,
                        done,
                        factors,
                        diagonal: &mut diagonal[0],
                        inverses: &mut self.inverses[block],
                        scaled: &mut self.scaled,
                    };
                    strip.factor(rows, stale.saturating_sub(6 * block), &pivots);
                }
                let Some(Solve { noise, first }) = solve else { continue };
                if block >= first {
                    self.substitute_forward(block, own, rows, noise);
                }
                let (remainders, inverses) = (self.remainders[block], self.inverses[block]);
                for row in 0..6 {
                    rows.step[row] = remainders[row] * inverses[row];
                }
            }
        });
    }

    #[inline(always)]
    fn substitute_forward(
        &mut self,
        block: usize,
        own: &BlockModel,
        rows: &JointRows<L>,
        noise: L,
    ) {
        let (sums, earlier) =
            self.remainders[own.first..=block].split_last_mut().expect("it is the last");
        let factors = &self.factors[own.offset..][..=earlier.len()];
        let mut left = [noise; 6];
        unrolled!(for row in [0, 1, 2, 3, 4, 5] {
            left[row] = -*if row < own.equalities { &rows.rate[row] } else { &rows.residual[row] };
        });
        if own.rows == 1 {
            for (earlier, factors) in earlier.iter().zip(factors) {
                left[0] -= dot(earlier, &factors[0]);
            }
            sums[0] = left[0].keep((left[0].abs() * rows.scales[0]).gt(noise));
            return;
        }
        for (earlier, factors) in earlier.iter().zip(factors) {
            unrolled!(for row in [0, 1, 2, 3, 4, 5] {
                left[row] -= dot(earlier, &factors[row]);
            });
        }
        let diagonal = &factors[earlier.len()];
        unrolled!(for row in [0, 1, 2, 3, 4, 5] {
            left[row] = left[row].keep((left[row].abs() * rows.scale(row)).gt(noise));
            for later in row + 1..6 {
                left[later] -= left[row] * diagonal[later][row];
            }
        });
        *sums = left;
    }

    /// Ends the solve for one block, which has to come after all later ones.
    #[inline(always)]
    pub fn substitute_back(&self, block: usize, own: &BlockModel, rows: &mut [JointRows<L>]) {
        let (rows, earlier) = rows[own.first..=block].split_last_mut().expect("it is the last");
        let (factors, mut steps) = (&self.factors[own.offset..][..=earlier.len()], rows.step);
        if own.rows > 1 {
            let diagonal = &factors[earlier.len()];
            unrolled!(for row in [5, 4, 3, 2, 1] {
                for before in 0..row {
                    steps[before] -= steps[row] * diagonal[row][before];
                }
            });
            rows.step = steps;
        }
        for (earlier, factors) in earlier.iter_mut().zip(factors) {
            let mut left = earlier.step;
            unrolled!(for row in [0, 1, 2, 3, 4, 5] {
                if row == 0 || own.rows > 1 {
                    for (left, &factor) in left.iter_mut().zip(&factors[row]) {
                        *left -= steps[row] * factor;
                    }
                }
            });
            earlier.step = left;
        }
    }
}
