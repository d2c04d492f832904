//! The numbers of a block's six rows. They are stored by kind, as a pass over the rows reads only a few kinds.

use super::geometry::Six;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::{BALL_ROW, BlockModel, JointModel};

#[derive(Clone, Copy)]
pub struct JointRows<L: Lanes> {
    /// Turns a rate into a speed: 1, or a length. The first three rows share one, and so do the last three.
    pub scales: [L; 2],
    /// The rate as the last substep ended, of a free row.
    pub last: Six<L>,
    /// The rate at the substep's end if no velocity changed, and as last measured.
    pub start: Six<L>,
    pub rate: Six<L>,
    /// The changes of the impulse and of the rate that the latest solve asks for.
    pub step: Six<L>,
    pub change: Six<L>,
    /// λ so far, as the last solve for velocities left it, and before a bounce.
    pub impulse: Six<L>,
    pub kept: Six<L>,
    pub inelastic: Six<L>,
    /// How far it has come apart.
    pub gap: Six<L>,
    /// K's diagonal, and of a free row what is left of that with all earlier rows at work.
    pub diagonal: Six<L>,
    pub mobility: Six<L>,
    /// The least slope that the last row's law may have, so that its compliance is finite.
    pub least_slope: L,
    /// Of a free row. That of one which always holds is its rate.
    pub residual: Six<L>,
    /// C's diagonal, and for a ball its entries with the two rows before.
    pub compliance: [[L; 3]; 6],
    /// Other rows of its loop imply it, so it takes no impulse.
    pub redundant: [L::Mask; 6],
}

impl<L: Lanes> JointRows<L> {
    pub fn new(zero: L) -> Self {
        let none = [zero; 6];
        Self {
            scales: [zero; 2],
            last: none,
            start: none,
            rate: none,
            step: none,
            change: none,
            impulse: none,
            kept: none,
            inelastic: none,
            gap: none,
            diagonal: none,
            mobility: none,
            least_slope: zero,
            residual: none,
            compliance: [[zero; 3]; 6],
            redundant: [zero.mask(false); 6],
        }
    }

    #[inline(always)]
    pub fn scale(&self, row: usize) -> L {
        self.scales[usize::from(row >= 3)]
    }

    /// The lanes in which a row is not redundant.
    #[inline(always)]
    pub fn counts(&self, own: &BlockModel, row: usize) -> L::Mask {
        if own.on_loop { !self.redundant[row] } else { self.scales[0].mask(true) }
    }

    /// The largest of these numbers among the rows that always hold and that count, times its scale.
    #[inline(always)]
    pub fn largest_held(&self, own: &BlockModel, values: &Six<L>) -> L {
        let mut most = [values[0].zero(); 2];
        for (row, value) in values.iter().enumerate() {
            if row < own.equalities {
                most[row / 3] = most[row / 3].max(value.abs().keep(self.counts(own, row)));
            }
        }
        most[0].zero().max(most[0] * self.scales[0]).max(most[1] * self.scales[1])
    }

    /// The least inertia that a ball's three rows have.
    #[inline(always)]
    pub fn least_inertia(&self) -> L {
        let V3 { x, y, z } = last_three(&self.diagonal);
        x.max(y).max(z).recip()
    }
}

#[inline(always)]
pub fn vector<L: Lanes>(parts: &[L]) -> V3<L> {
    v3(parts[0], parts[1], parts[2])
}

/// They include the free rows.
#[inline(always)]
pub fn last_three<L: Lanes>(values: &Six<L>) -> V3<L> {
    vector(&values[BALL_ROW..])
}

#[inline(always)]
pub fn linear_three<L: Lanes>(values: &Six<L>, own: &JointModel) -> V3<L> {
    vector(if own.is_linear(0) { values } else { &values[3..] })
}

#[inline(always)]
pub fn plus<L: Lanes>(mut one: Six<L>, other: Six<L>) -> Six<L> {
    for (one, other) in one.iter_mut().zip(other) {
        *one += other;
    }
    one
}

/// Adds a share of the `changes`, in these lanes.
#[inline(always)]
pub fn add_share<L: Lanes>(values: &mut Six<L>, changes: Six<L>, share: L, lanes: L::Mask) {
    for (value, change) in values.iter_mut().zip(changes) {
        *value = value.replace(lanes, *value + change * share);
    }
}

/// Repeats a block of code for each of these rows. The compiler does not reliably unroll nested loops, and
/// then keeps their numbers in memory, which takes several times as long.
macro_rules! unrolled {
    (for $row:ident in [$($number:literal),+] $body:block) => {$({
        let $row: usize = $number;
        $body
    })+};
}
pub(super) use unrolled;
