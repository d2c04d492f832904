//! The factors L·D·Lᵀ of a mechanism's matrix K + C, where C holds the rows' compliances.
//!
//! Each row of 6×6 blocks is stored from its first block that is not zero, since the factor has no others.

use super::super::reused::held;
use super::geometry::Six;
use super::state::Row;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::tuning::{CONVERGED_FLOOR, REDUNDANT_ULPS, TINY};
use crate::engine::rigid::{BALL_ROW, BlockModel, MechanismModel};

pub type Block<L> = [Six<L>; 6];

pub struct Skyline<L> {
    /// K. Of a block on the diagonal only the lower triangle counts.
    pub matrix: Vec<Block<L>>,
    /// L, with the inverse of D on the diagonal. That is zero for a row whose pivot was too small: its column
    /// would hold only rounding errors, and spoil all later rows.
    factors: Vec<Block<L>>,
    /// The inverse of D, which is zero only for a row that is left out.
    inverses: Vec<Six<L>>,
    /// The first block that has changed since it was factored.
    pub stale: usize,
    /// One row of blocks of L·D.
    scaled: Vec<Block<L>>,
}

/// What becomes of a row whose pivot is small.
#[derive(Clone, Copy)]
pub enum Pivots<L> {
    /// It is raised above its rounding error, and only the `redundant` rows are left out. This also sets
    /// each row's `mobility`.
    Raised,
    /// It is left out too.
    Dropped,
    /// Only equalities on loops count, and those with a pivot below this share are marked as `redundant`.
    Ranked(L),
}

/// Below this share of its row's diagonal, a pivot may be only rounding.
#[inline(always)]
pub fn least_pivot<L: Lanes>() -> f64 {
    (REDUNDANT_ULPS * L::EPSILON).max(CONVERGED_FLOOR)
}

#[inline(always)]
fn dot<L: Lanes>(one: &Six<L>, other: &Six<L>) -> L {
    (one[0] * other[0] + one[1] * other[1] + one[2] * other[2])
        + (one[3] * other[3] + one[4] * other[4] + one[5] * other[5])
}

impl<L: Lanes> Skyline<L> {
    pub fn new(zero: L, model: &MechanismModel) -> Self {
        let widest = model.blocks.iter().enumerate().map(|(at, own)| at - own.first).max();
        let blocks = |count: usize| vec![[[zero; 6]; 6]; count];
        Self {
            matrix: blocks(model.size),
            factors: blocks(model.size),
            inverses: vec![[zero; 6]; model.blocks.len()],
            stale: 0,
            scaled: blocks(widest.unwrap_or(0)),
        }
    }

    pub fn bytes(&self) -> usize {
        2 * held(&self.matrix) + held(&self.inverses) + held(&self.scaled)
    }

    /// The entry of K for any two rows whose blocks act on one free body.
    #[inline(always)]
    pub fn entry(&mut self, model: &MechanismModel, row: usize, other: usize) -> &mut L {
        let (row, other) = (row.max(other), row.min(other));
        &mut self.matrix[model.place(row / 6, other / 6)][row % 6][other % 6]
    }

    /// Gives a row new compliances.
    #[inline(always)]
    pub fn comply(&mut self, row: &mut Row<L>, index: usize, new: &[L]) {
        for (old, &new) in row.compliance.iter_mut().zip(new) {
            if (!old.eq(new)).any() {
                (*old, self.stale) = (new, self.stale.min(index / 6));
            }
        }
    }

    /// Brings the factors up to date.
    #[inline(never)]
    pub fn factor(&mut self, model: &MechanismModel, rows: &mut [Row<L>], pivots: Pivots<L>) {
        kernel!(rows[0].impulse, {
            for (block, rows) in rows.as_chunks_mut::<6>().0.iter_mut().enumerate().skip(self.stale)
            {
                self.eliminate(model, block);
                self.pivot::<0>(model, block, &mut rows[0], pivots);
                if model.blocks[block].rows > 1 {
                    self.pivot::<1>(model, block, &mut rows[1], pivots);
                    self.pivot::<2>(model, block, &mut rows[2], pivots);
                    self.pivot::<3>(model, block, &mut rows[3], pivots);
                    self.pivot::<4>(model, block, &mut rows[4], pivots);
                    self.pivot::<5>(model, block, &mut rows[5], pivots);
                }
            }
            self.stale = model.blocks.len();
        });
    }

    /// Finds a row's blocks of L and of L·D, but for the one on the diagonal.
    #[inline(always)]
    fn eliminate(&mut self, model: &MechanismModel, block: usize) {
        let BlockModel { first, offset, rows, .. } = model.blocks[block];
        let (done, own) = self.factors.split_at_mut(offset);
        for (column, other) in (first..block).zip(&model.blocks[first..block]) {
            let from = first.max(other.first);
            let (diagonal, theirs) = done[model.place(column, from)..=model.place(column, column)]
                .split_last()
                .expect("a row ends with its diagonal");
            let (before, scaled) = self.scaled.split_at_mut(column - first);
            let (matrix, own) = (&self.matrix[offset + column - first], &mut own[column - first]);
            for row in 0..rows.min(6) {
                let mut sums = matrix[row];
                for (scaled, theirs) in before[from - first..].iter().zip(theirs) {
                    for (sum, theirs) in sums.iter_mut().zip(theirs) {
                        *sum -= dot(&scaled[row], theirs);
                    }
                }
                for part in 0..6 {
                    for later in part + 1..6 {
                        sums[later] -= sums[part] * diagonal[later][part];
                    }
                    (scaled[0][row][part], own[row][part]) =
                        (sums[part], sums[part] * diagonal[part][part]);
                }
            }
        }
    }

    /// Finds one row of a block on the diagonal.
    #[inline(always)]
    fn pivot<const ROW: usize>(
        &mut self,
        model: &MechanismModel,
        block: usize,
        row: &mut Row<L>,
        pivots: Pivots<L>,
    ) {
        let (kind, place) = (&model.blocks[block], model.place(block, block));
        let (own, earlier) = self.factors[kind.offset..=place]
            .split_last_mut()
            .expect("a row ends with its diagonal");
        let mut sums = self.matrix[place][ROW];
        for (scaled, factors) in self.scaled.iter().zip(earlier.iter()) {
            for part in 0..ROW + 1 {
                sums[part] -= dot(&scaled[ROW], &factors[part]);
            }
        }
        if ROW > BALL_ROW && kind.equalities == BALL_ROW {
            for back in 1..=ROW.saturating_sub(BALL_ROW) {
                sums[ROW - back] += row.compliance[back];
            }
        }
        for part in 0..ROW {
            own[ROW][part] = sums[part] * own[part][part];
            for later in part + 1..ROW + 1 {
                sums[later] -= sums[part] * own[later][part];
            }
        }
        let (mut pivot, mut sound) = (sums[ROW], sums[ROW].mask(true));
        let kept = match pivots {
            Pivots::Raised => {
                let least = row.diagonal * least_pivot::<L>();
                (row.mobility, sound) = (pivot.max(least), (pivot + row.compliance[0]).gt(least));
                pivot = (pivot + row.compliance[0]).max(least);
                !row.redundant
            }
            Pivots::Dropped => {
                pivot += row.compliance[0];
                !row.redundant & pivot.gt(row.diagonal * least_pivot::<L>())
            }
            Pivots::Ranked(share) if kind.on_loop && ROW < kind.equalities => {
                row.redundant = !pivot.gt(self.scale_of(model, block, ROW) * share + TINY);
                !row.redundant
            }
            Pivots::Ranked(_) => pivot.mask(false),
        };
        let inverse = pivot.max(TINY).recip().keep(kept);
        (self.inverses[block][ROW], self.factors[place][ROW][ROW]) = (inverse, inverse.keep(sound));
    }

    /// The size of the sum of rows whose remainder is this row's pivot. It is large after an earlier row
    /// that was nearly redundant, and so is the pivot's rounding error.
    #[inline(never)]
    fn scale_of(&self, model: &MechanismModel, block: usize, row: usize) -> L {
        let mut sum = self.matrix[model.place(block, block)][row][row];
        kernel!(sum, {
            for column in model.blocks[block].first..=block {
                let (factors, diagonal) = (
                    &self.factors[model.place(block, column)][row],
                    &self.matrix[model.place(column, column)],
                );
                for part in 0..if column == block { row } else { 6 } {
                    sum += factors[part] * factors[part] * diagonal[part][part];
                }
            }
            sum
        })
    }

    /// Sets `steps` to the changes of the impulses that remove the rows' residuals. What is left of a residual
    /// once the earlier rows hold counts as none if it is a speed within `noise`. Otherwise rows that nearly
    /// imply each other would turn rounding errors into large forces.
    #[inline(never)]
    pub fn solve(&self, model: &MechanismModel, rows: &[Row<L>], noise: L, steps: &mut [Six<L>]) {
        kernel!(noise, {
            for (block, (rows, kind)) in
                rows.as_chunks::<6>().0.iter().zip(&model.blocks).enumerate()
            {
                let mut sums = [noise; 6];
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = -row.residual;
                }
                for (steps, factors) in
                    steps[kind.first..block].iter().zip(&self.factors[kind.offset..])
                {
                    for (sum, factors) in sums.iter_mut().zip(factors) {
                        *sum -= dot(steps, factors);
                    }
                }
                let own = &self.factors[model.place(block, block)];
                for part in 0..6 {
                    sums[part] = sums[part].keep((sums[part].abs() * rows[part].scale).gt(noise));
                    for later in part + 1..6 {
                        sums[later] -= sums[part] * own[later][part];
                    }
                }
                steps[block] = sums;
            }
            for (step, &inverse) in
                steps.as_flattened_mut().iter_mut().zip(self.inverses.as_flattened())
            {
                *step = *step * inverse;
            }
            for (block, kind) in model.blocks.iter().enumerate().rev() {
                let (own, mut sums) = (&self.factors[model.place(block, block)], steps[block]);
                for part in (0..6).rev() {
                    for earlier in 0..part {
                        sums[earlier] -= sums[part] * own[part][earlier];
                    }
                }
                steps[block] = sums;
                for (steps, factors) in
                    steps[kind.first..block].iter_mut().zip(&self.factors[kind.offset..])
                {
                    let mut left = *steps;
                    for (&sum, factors) in sums.iter().zip(factors) {
                        for (left, &factor) in left.iter_mut().zip(factors) {
                            *left -= sum * factor;
                        }
                    }
                    *steps = left;
                }
            }
        });
    }
}
