//! An f32 in a single lane, whose rounding errors can be made random (Monte Carlo arithmetic).

use std::cell::Cell;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use crate::engine::cpu::lanes::{ByLane, Lanes, Mask, Operand, numbers};

#[derive(Clone, Copy, Debug)]
pub struct Real(pub f32);

pub const ZERO: Real = Real(0.0);

thread_local! {
    /// A generator's state, and the largest relative error that it adds to a result.
    static NOISE: Cell<(u64, f64)> = const { Cell::new((0, 0.0)) };
    /// How many results so far were too small for a normal f32, and not zero.
    pub static UNDERFLOWS: Cell<usize> = const { Cell::new(0) };
}

/// While `work` runs, each inexact result is off by up to this many ulps, besides its own rounding.
/// At other times `Real` gives the bits of the engine `cpu`.
pub fn with_noise<T>(seed: u64, ulps: f64, work: impl FnOnce() -> T) -> T {
    NOISE.set((crate::random::mix(seed, 0), ulps * Real::EPSILON / 2.0));
    let result = work();
    NOISE.set((0, 0.0));
    result
}

/// By way of f64, the four operations and the root round as they do in f32.
#[inline(never)]
fn round(exact: f64) -> Real {
    if exact != 0.0 && exact.abs() < f32::MIN_POSITIVE.into() {
        UNDERFLOWS.set(UNDERFLOWS.get() + 1);
    }
    let (state, size) = NOISE.get();
    if size == 0.0 || f64::from(exact as f32) == exact {
        return Real(exact as f32);
    }
    // Knuth's linear congruential generator.
    let state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
    NOISE.set((state, size));
    Real((exact * (1.0 + size * state as i64 as f64 / i64::MAX as f64)) as f32)
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl<T: Operand<Self>> $trait<T> for Real {
            type Output = Self;
            fn $method(self, other: T) -> Self {
                round(f64::from(self.0).$method(f64::from(other.like(self).0)))
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl AddAssign for Real {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Real {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Real {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Operand<Self> for Real {
    fn like(self, _: Self) -> Self {
        self
    }
}

numbers!([] Real, bool);

impl ByLane for Real {
    fn copy_lane(&mut self, _: usize, from: &Self, _: usize) {
        *self = *from;
    }
}

impl ByLane for bool {
    fn copy_lane(&mut self, _: usize, from: &Self, _: usize) {
        *self = *from;
    }
}

impl Mask for bool {
    const WIDTH: usize = 1;

    fn any(self) -> bool {
        self
    }
    fn bits(self) -> u32 {
        self.into()
    }
    fn with_bits(self, bits: u32) -> Self {
        bits & 1 == 1
    }
    fn kernel<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
}

impl Lanes for Real {
    type Mask = bool;
    type Real = f32;
    const WIDTH: usize = 1;
    const EPSILON: f64 = f32::EPSILON as f64;

    fn splat(self, value: f64) -> Self {
        Self(value as f32)
    }
    fn fill(self, mut value: impl FnMut(usize) -> f64) -> Self {
        self.splat(value(0))
    }
    fn load(self, values: &[f32]) -> Self {
        Self(values[0])
    }
    fn store(self, values: &mut [f32]) {
        values[0] = self.0;
    }
    fn lane(&self, _: usize) -> f64 {
        self.0.into()
    }
    fn set_lane(&mut self, _: usize, value: f64) {
        *self = self.splat(value);
    }
    fn raise_lane(&mut self, _: usize, from: &Self, _: usize) {
        *self = self.max(*from);
    }
    fn sqrt(self) -> Self {
        round(f64::from(self.0).sqrt())
    }
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    fn min(self, other: impl Operand<Self>) -> Self {
        let other = other.like(self);
        self.replace(other.lt(self), other)
    }
    fn max(self, other: impl Operand<Self>) -> Self {
        let other = other.like(self);
        self.replace(self.lt(other), other)
    }
    fn lt(self, other: impl Operand<Self>) -> bool {
        self.0 < other.like(self).0
    }
    fn le(self, other: impl Operand<Self>) -> bool {
        self.0 <= other.like(self).0
    }
    fn eq(self, other: impl Operand<Self>) -> bool {
        self.0 == other.like(self).0
    }
    fn replace(self, mask: bool, new: impl Operand<Self>) -> Self {
        if mask { new.like(self) } else { self }
    }
    fn interleave(self, other: Self) -> [Self; 2] {
        [self, other]
    }
    fn kernel<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
}
