//! The factors L·D·Lᵀ of a mechanism's matrix K + C, where C holds the rows' compliances.
//!
//! Each row is stored from its first entry that is not zero, since the factor has no others.

use super::super::reused::held;
use super::state::Row;
use crate::engine::cpu::lanes::{Lanes, Mask, kernel};
use crate::engine::rigid::tuning::{PIVOT_ULPS, TINY};
use crate::engine::rigid::{MechanismModel, RowModel};

pub struct Skyline<L> {
    /// K.
    pub matrix: Vec<L>,
    /// L, with the inverse of D on the diagonal. That is zero for a row which is left out.
    factors: Vec<L>,
    /// Each row's pivot without its compliance: its mobility, with all earlier rows at work.
    pub mobilities: Vec<L>,
    /// The first row that has changed since it was factored.
    pub stale: usize,
    /// One row of L·D.
    scaled: Vec<L>,
}

/// What becomes of a row whose pivot is small.
#[derive(Clone, Copy)]
pub enum Pivots<L> {
    /// It is raised to a few ulps of the row's diagonal, and only the `redundant` rows are left out.
    Raised,
    /// It is also left out below this share of the row's `diagonal`.
    Dropped(L),
    /// Only rows on loops count, and those with a pivot below this share are marked as `redundant`.
    Ranked(L),
}

impl<L: Lanes> Skyline<L> {
    pub fn new(zero: L, size: usize, rows: usize) -> Self {
        let (matrix, factors) = (vec![zero; size], vec![zero; size]);
        Self { matrix, factors, mobilities: vec![zero; rows], stale: 0, scaled: vec![zero; rows] }
    }

    pub fn bytes(&self) -> usize {
        2 * held(&self.matrix) + 2 * held(&self.scaled)
    }

    #[inline(always)]
    pub fn diagonal(&self, model: &MechanismModel, row: usize) -> L {
        self.matrix[model.rows[row].offset + row - model.rows[row].first]
    }

    /// Brings the factors up to date.
    #[inline(never)]
    pub fn factor(&mut self, model: &MechanismModel, rows: &mut [Row<L>], pivots: Pivots<L>) {
        kernel!(rows[0].impulse, {
            for (index, row) in rows.iter_mut().enumerate().skip(self.stale) {
                let RowModel { first, offset, on_loop, shared } = model.rows[index];
                let (width, zero) = (index - first, row.impulse.zero());
                let ranks = matches!(pivots, Pivots::Ranked(_));
                if ranks && !on_loop {
                    self.factors[offset..=offset + width].fill(zero);
                    continue;
                }
                self.scaled[..width].copy_from_slice(&self.matrix[offset..offset + width]);
                for back in 1..=shared {
                    self.scaled[width - back] += row.compliance[back];
                }
                let pivot = self.eliminate(model, index);
                let least = row.diagonal * (PIVOT_ULPS * L::EPSILON);
                let kept = match pivots {
                    Pivots::Raised => !row.redundant,
                    Pivots::Dropped(share) => {
                        !row.redundant & (pivot + row.compliance[0]).gt(row.diagonal * share)
                    }
                    Pivots::Ranked(share) => {
                        row.redundant = !pivot.gt(self.scale_of(model, index) * share + TINY);
                        !row.redundant
                    }
                };
                self.mobilities[index] = if ranks { pivot } else { pivot.max(least) };
                let whole = if ranks { pivot } else { (pivot + row.compliance[0]).max(least) };
                self.factors[offset + width] = whole.max(TINY).recip().keep(kept & whole.gt(TINY));
            }
            self.stale = rows.len();
        });
    }

    /// Turns `scaled` from a row of the matrix into one of L·D, stores that of L, and gives the pivot.
    #[inline(always)]
    fn eliminate(&mut self, model: &MechanismModel, index: usize) -> L {
        let RowModel { first, offset, .. } = model.rows[index];
        let (done, own) = self.factors.split_at_mut(offset);
        let mut pivot = self.matrix[offset + index - first];
        for (column, other) in (first..index).zip(&model.rows[first..index]) {
            let from = first.max(other.first);
            let theirs =
                &done[other.offset + from - other.first..=other.offset + column - other.first];
            let mut sum = self.scaled[column - first];
            for (scaled, factor) in self.scaled[from - first..column - first].iter().zip(theirs) {
                sum -= *scaled * *factor;
            }
            let factor = sum * theirs[column - from];
            (self.scaled[column - first], own[column - first]) = (sum, factor);
            pivot -= sum * factor;
        }
        pivot
    }

    /// The size of the sum of rows whose remainder is this row's pivot. It is large after an earlier row
    /// that was nearly redundant, and so is the pivot's rounding error.
    #[inline(always)]
    fn scale_of(&self, model: &MechanismModel, index: usize) -> L {
        let RowModel { first, offset, .. } = model.rows[index];
        let mut sum = self.diagonal(model, index);
        for (column, &factor) in (first..index).zip(&self.factors[offset..]) {
            sum += factor * factor * self.diagonal(model, column);
        }
        sum
    }

    /// Sets each row's `step` to the change of its impulse that removes the residuals. What is left of
    /// a residual once the earlier rows hold counts as none if it is a speed within `noise`. Otherwise rows
    /// that nearly imply each other would turn rounding errors into large forces.
    #[inline(never)]
    pub fn solve(&mut self, model: &MechanismModel, rows: &[Row<L>], noise: L, steps: &mut [L]) {
        kernel!(noise, {
            for (index, (row, own)) in rows.iter().zip(&model.rows).enumerate() {
                let mut sum = -row.residual;
                for (step, factor) in
                    steps[own.first..index].iter().zip(&self.factors[own.offset..])
                {
                    sum -= *step * *factor;
                }
                steps[index] = sum.keep((sum.abs() * row.scale).gt(noise));
            }
            for (index, (step, own)) in steps.iter_mut().zip(&model.rows).enumerate() {
                *step = *step * self.factors[own.offset + index - own.first];
            }
            for (index, own) in model.rows.iter().enumerate().rev() {
                let value = steps[index];
                for (step, factor) in
                    steps[own.first..index].iter_mut().zip(&self.factors[own.offset..])
                {
                    *step -= value * *factor;
                }
            }
        });
    }

    /// Gives a row new compliances.
    #[inline(always)]
    pub fn comply(&mut self, row: &mut Row<L>, index: usize, new: &[L]) {
        for (old, &new) in row.compliance.iter_mut().zip(new) {
            if (!old.eq(new)).any() {
                (*old, self.stale) = (new, self.stale.min(index));
            }
        }
    }
}
