//! One number for each of several worlds, in one SIMD register.
//!
//! Only operations that IEEE 754 defines exactly are offered, with no fused multiply-add, so a
//! kernel gives the same bits at every lane width and on every CPU.
//!
//! A kernel is `#[inline(always)]` down to [`kernel!`], which turns the instruction set on.

#[cfg(target_arch = "x86_64")]
mod blend;
mod dispatch;
mod record;
mod registers;

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

pub use dispatch::{InstructionSet, Precision, WithLanes};
pub use record::{ByLane, Record};
pub(crate) use record::{by_lane, numbers};

/// The widest register's lanes.
pub const WIDEST: usize = 16;

/// Compiles an expression as one function, for the instruction set of the lanes or the mask `like`.
macro_rules! kernel {
    ($like:expr, $body:expr) => {
        $like.kernel(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use kernel;

/// A truth value for each lane.
pub trait Mask:
    ByLane + Copy + Send + Sync + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    const WIDTH: usize;

    fn any(self) -> bool;
    /// Lane 0 is the lowest bit.
    fn bits(self) -> u32;
    fn with_bits(self, bits: u32) -> Self;
    /// See [`kernel!`].
    fn kernel<R>(self, body: impl FnOnce() -> R) -> R;

    #[inline(always)]
    fn lane(self, lane: usize) -> bool {
        self.bits() >> lane & 1 == 1
    }
}

/// Lanes, or a constant for all of them.
pub trait Operand<L> {
    fn like(self, lanes: L) -> L;
}

impl<L: Lanes> Operand<L> for f64 {
    #[inline(always)]
    fn like(self, lanes: L) -> L {
        lanes.splat(self)
    }
}

/// Every value carries the proof that its instruction set is present, so new ones are made from one
/// at hand: `x.splat(1.0)`.
pub trait Lanes:
    Record<Self>
    + Copy
    + Send
    + Sync
    + 'static
    + Operand<Self>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + AddAssign
    + SubAssign
{
    type Mask: Mask + Record<Self>;
    /// The number in one lane.
    type Real: Copy + Default + Send + Sync + Into<f64>;
    const WIDTH: usize;
    const EPSILON: f64;

    fn splat(self, value: f64) -> Self;
    /// Lanes from `value(lane)`, rounded to the lane's precision.
    fn fill(self, value: impl FnMut(usize) -> f64) -> Self;
    /// Lanes from the start of a slice.
    fn load(self, values: &[Self::Real]) -> Self;
    fn store(self, values: &mut [Self::Real]);
    fn lane(&self, lane: usize) -> f64;
    fn set_lane(&mut self, lane: usize, value: f64);
    /// Like [`ByLane::copy_lane`], but only if the new value is larger.
    fn raise_lane(&mut self, lane: usize, from: &Self, from_lane: usize);
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// `self`, unless `other` compares as less. So zeros and NaN come out alike on every CPU.
    fn min(self, other: impl Operand<Self>) -> Self;
    fn max(self, other: impl Operand<Self>) -> Self;
    fn lt(self, other: impl Operand<Self>) -> Self::Mask;
    fn le(self, other: impl Operand<Self>) -> Self::Mask;
    fn eq(self, other: impl Operand<Self>) -> Self::Mask;
    /// `new` where the mask is set, else `self`.
    fn replace(self, mask: Self::Mask, new: impl Operand<Self>) -> Self;
    /// The lanes of both in turn: those of their first halves, and those of their second.
    fn interleave(self, other: Self) -> [Self; 2];
    /// See [`kernel!`].
    fn kernel<R>(self, body: impl FnOnce() -> R) -> R;

    #[inline(always)]
    fn zero(self) -> Self {
        self.splat(0.0)
    }
    #[inline(always)]
    fn gt(self, other: impl Operand<Self>) -> Self::Mask {
        other.like(self).lt(self)
    }
    #[inline(always)]
    fn ge(self, other: impl Operand<Self>) -> Self::Mask {
        other.like(self).le(self)
    }
    #[inline(always)]
    fn recip(self) -> Self {
        self.splat(1.0) / self
    }
    /// Zero where the mask is clear.
    #[inline(always)]
    fn keep(self, mask: Self::Mask) -> Self {
        self.zero().replace(mask, self)
    }
    /// −1 below zero, else 1.
    #[inline(always)]
    fn sign(self) -> Self {
        self.splat(1.0).replace(self.lt(0.0), -1.0)
    }
    /// The same truth value in every lane.
    #[inline(always)]
    fn mask(self, value: bool) -> Self::Mask {
        self.zero().lt(f64::from(value))
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    struct Extremes(f64, f64);

    impl WithLanes for Extremes {
        type Output = String;

        fn run<L: Lanes>(self, zero: L) -> String {
            let (one, other) = black_box((zero.splat(self.0), zero.splat(self.1)));
            format!("{:?}", [one.min(other).lane(0), one.max(other).lane(0)])
        }
    }

    #[test]
    fn min_and_max_keep_the_first_of_two_zeros_or_of_a_number_and_nan() {
        for set in [fearless_simd::Level::new(), fearless_simd::Level::baseline()] {
            let run = |precision, work| fearless_simd::dispatch!(set, simd => dispatch::run(simd, precision, work));
            for precision in [Precision::Single, Precision::Double] {
                for (one, other) in [(0.0, -0.0), (-0.0, 0.0), (1.0, f64::NAN), (f64::NAN, 1.0)] {
                    let found = run(precision, Extremes(one, other));
                    assert_eq!(found, format!("{:?}", [one, one]), "{set:?}");
                }
                assert_eq!(run(precision, Extremes(2.0, -1.0)), "[-1.0, 2.0]");
            }
        }
    }
}
