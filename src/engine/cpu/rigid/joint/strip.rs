//! Factors one row of blocks of a [`Skyline`](super::skyline::Skyline).
//!
//! Row i of L·D solves (L·D)ᵢ·Lᵀ = Kᵢ over the earlier rows, and its pivot is Dᵢ = Kᵢᵢ + Cᵢᵢ − (L·D)ᵢ·Lᵢᵀ.
//! Three rows go through the earlier blocks together. They fit in the registers, and each fills the time
//! in which another waits for a result.

use super::geometry::Six;
use super::rows::{JointRows, unrolled};
use super::skyline::{Block, Pivots, least_pivot};
use crate::engine::cpu::lanes::{Lanes, kernel};
use crate::engine::rigid::tuning::TINY;
use crate::engine::rigid::{BALL_ROW, BlockModel, MechanismModel};

pub struct Strip<'a, L> {
    pub model: &'a MechanismModel,
    pub own: &'a BlockModel,
    /// The earlier blocks that it reaches.
    pub columns: &'a [BlockModel],
    /// All of K, and the earlier rows of L.
    pub matrix: &'a [Block<L>],
    pub done: &'a [Block<L>],
    /// Its own blocks of L. The rest is as in the skyline.
    pub factors: &'a mut [Block<L>],
    pub diagonal: &'a mut Block<L>,
    pub inverses: &'a mut Six<L>,
    pub scaled: &'a mut [[Six<L>; 3]],
}

#[inline(always)]
pub fn dot<L: Lanes>(one: &Six<L>, other: &Six<L>) -> L {
    (one[0] * other[0] + one[1] * other[1] + one[2] * other[2])
        + (one[3] * other[3] + one[4] * other[4] + one[5] * other[5])
}

impl<L: Lanes> Strip<'_, L> {
    /// The rows before the `stale` one are up to date.
    #[inline(always)]
    pub fn factor(mut self, rows: &mut JointRows<L>, stale: usize, pivots: &Pivots<L>) {
        if self.own.rows == 1 {
            self.eliminate::<0, 1>();
            return self.pivot::<0>(rows, pivots);
        }
        if stale < 3 {
            self.eliminate::<0, 3>();
            self.pivot::<0>(rows, pivots);
            self.pivot::<1>(rows, pivots);
            self.pivot::<2>(rows, pivots);
        }
        self.eliminate::<3, 3>();
        self.pivot::<3>(rows, pivots);
        self.pivot::<4>(rows, pivots);
        self.pivot::<5>(rows, pivots);
    }

    /// Finds `COUNT` rows of L up to the block on the diagonal, and leaves in that what remains of K's rows.
    #[inline(always)]
    fn eliminate<const FIRST: usize, const COUNT: usize>(&mut self) {
        let (first, count) = (self.own.first, self.columns.len());
        let matrix = &self.matrix[self.own.offset..][..=count];
        for at in 0..count {
            let (other, factors) = (&self.columns[at], &mut self.factors[at]);
            let (diagonal, from) =
                (other.offset + first + at - other.first, other.first.saturating_sub(first));
            let mut entries = &matrix[at][FIRST..];
            if from < at {
                let (earlier, [scaled, ..]) = self.scaled.split_at_mut(at) else {
                    unreachable!("it has room")
                };
                let theirs = &self.done[diagonal + from - at..diagonal];
                scaled[..COUNT].copy_from_slice(&entries[..COUNT]);
                for (earlier, theirs) in earlier[from..].iter().zip(theirs) {
                    let earlier = *earlier;
                    for (part, &theirs) in theirs.iter().enumerate().take(other.rows) {
                        for row in 0..COUNT {
                            scaled[row][part] -= dot(&earlier[row], &theirs);
                        }
                    }
                }
                entries = scaled;
            }
            let (mut sums, diagonal) =
                (*entries.first_chunk::<COUNT>().expect("it has three"), &self.done[diagonal]);
            if other.rows == 1 {
                // A sum has one column, and is never the first.
                for row in 0..COUNT {
                    factors[FIRST + row][0] = sums[row][0] * diagonal[0][0];
                    for (left, factors) in
                        self.diagonal[FIRST + row].iter_mut().zip(&*factors).take(FIRST + row + 1)
                    {
                        *left -= sums[row][0] * factors[0];
                    }
                }
                self.scaled[at][..COUNT].copy_from_slice(&sums);
                continue;
            }
            unrolled!(for part in [0, 1, 2, 3, 4, 5] {
                for later in part + 1..6 {
                    for sums in &mut sums {
                        sums[later] -= sums[part] * diagonal[later][part];
                    }
                }
                let inverse = diagonal[part][part];
                for row in 0..COUNT {
                    factors[FIRST + row][part] = sums[row][part] * inverse;
                }
            });
            if at + 1 < count {
                self.scaled[at][..COUNT].copy_from_slice(&sums);
            }
            unrolled!(for part in [0, 1, 2, 3, 4, 5] {
                let factors = factors[part];
                for (row, sums) in sums.iter().enumerate().filter(|&(row, _)| FIRST + row >= part) {
                    let left =
                        if at == 0 { &matrix[count] } else { &*self.diagonal }[FIRST + row][part];
                    self.diagonal[FIRST + row][part] = left - dot(sums, &factors);
                }
            });
        }
    }

    /// Finds one row of the block on the diagonal, from what remains of it.
    #[inline(always)]
    fn pivot<const ROW: usize>(&mut self, rows: &mut JointRows<L>, pivots: &Pivots<L>) {
        let mut sums =
            if self.columns.is_empty() { &self.matrix[self.own.offset] } else { &*self.diagonal }
                [ROW];
        if ROW > BALL_ROW && self.own.equalities == BALL_ROW {
            for back in 1..=ROW.saturating_sub(BALL_ROW) {
                sums[ROW - back] += rows.compliance[ROW][back];
            }
        }
        let own = &mut *self.diagonal;
        unrolled!(for part in [0, 1, 2, 3, 4] {
            if part < ROW {
                own[ROW][part] = sums[part] * own[part][part];
                for later in part + 1..ROW + 1 {
                    sums[later] -= sums[part] * own[later][part];
                }
            }
        });
        let (mut pivot, is_free) = (sums[ROW], ROW >= self.own.equalities);
        let (least, all) = (rows.diagonal[ROW] * least_pivot::<L>(), pivot.mask(true));
        let (floor, kept, sound) = match *pivots {
            Pivots::Raised => {
                if is_free {
                    (rows.mobility[ROW], pivot) =
                        (pivot.max(least), pivot + rows.compliance[ROW][0]);
                }
                (least, rows.counts(self.own, ROW), pivot.gt(least))
            }
            Pivots::Dropped => {
                pivot += rows.compliance[ROW][0];
                (least, rows.counts(self.own, ROW) & pivot.gt(least), all)
            }
            Pivots::Ranked(share) if self.own.on_loop && !is_free => {
                rows.redundant[ROW] = !pivot.gt(self.scale_of(ROW) * share + TINY);
                (least.splat(TINY), !rows.redundant[ROW], all)
            }
            Pivots::Ranked(_) => (least.splat(TINY), !all, all),
        };
        let inverse = pivot.max(floor).recip().keep(kept);
        (self.inverses[ROW], self.diagonal[ROW][ROW]) = (inverse, inverse.keep(sound));
    }

    /// The size of the sum of rows whose remainder is this row's pivot. It is large after an earlier row
    /// that was nearly redundant, and so is the pivot's rounding error.
    #[inline(never)]
    fn scale_of(&self, row: usize) -> L {
        let (first, own) = (self.own.first, &self.matrix[self.own.offset + self.columns.len()]);
        let mut sum = own[row][row];
        kernel!(sum, {
            for (column, factors) in (first..).zip(&*self.factors) {
                let diagonal = &self.matrix[self.model.place(column, column)];
                for (part, &factor) in factors[row].iter().enumerate() {
                    sum += factor * factor * diagonal[part][part];
                }
            }
            for (part, &factor) in self.diagonal[row][..row].iter().enumerate() {
                sum += factor * factor * own[part][part];
            }
            sum
        })
    }
}
