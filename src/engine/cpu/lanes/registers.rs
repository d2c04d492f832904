//! [`Lanes`] and [`Mask`] for the registers of each instruction set.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, Neg, Not, Sub, SubAssign};

use fearless_simd::Simd;
use fearless_simd::prelude::*;

use super::{ByLane, Lanes, Mask, Operand, numbers};

/// x86's minimum and maximum are a comparison and a choice, as [`Lanes::min`] asks. NEON's are not.
const NATIVE_EXTREMES: bool = cfg!(target_arch = "x86_64");

macro_rules! operators {
    ($lanes:ident: $($trait:ident $method:ident),+) => {$(
        impl<S: Simd, O: Operand<Self>> $trait<O> for $lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: O) -> Self {
                Self($trait::$method(self.0, other.like(self).0))
            }
        }
    )+};
}

macro_rules! lanes {
    ($lanes:ident, $mask:ident, $real:ident, $vector:ident, $bits:ident) => {
        #[derive(Clone, Copy)]
        pub struct $lanes<S: Simd>(pub(super) S::$vector);

        #[derive(Clone, Copy)]
        pub struct $mask<S: Simd>(S::$bits);

        operators!($lanes: Add add, Sub sub, Mul mul, Div div);
        numbers!([S: Simd] $lanes<S>, $mask<S>);

        impl<S: Simd> AddAssign for $lanes<S> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                self.0 += other.0;
            }
        }

        impl<S: Simd> SubAssign for $lanes<S> {
            #[inline(always)]
            fn sub_assign(&mut self, other: Self) {
                self.0 -= other.0;
            }
        }

        impl<S: Simd> Neg for $lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self(-self.0)
            }
        }

        impl<S: Simd> Operand<Self> for $lanes<S> {
            #[inline(always)]
            fn like(self, _: Self) -> Self {
                self
            }
        }

        impl<S: Simd> Lanes for $lanes<S> {
            type Mask = $mask<S>;
            type Real = $real;
            const WIDTH: usize = <S::$vector as SimdBase<S>>::LEN;
            const EPSILON: f64 = $real::EPSILON as f64;

            #[inline(always)]
            fn splat(self, value: f64) -> Self {
                Self(S::$vector::splat(self.0.token(), value as $real))
            }
            #[inline(always)]
            fn fill(mut self, mut value: impl FnMut(usize) -> f64) -> Self {
                for (lane, slot) in self.0.as_mut_slice().iter_mut().enumerate() {
                    *slot = value(lane) as $real;
                }
                self
            }
            #[inline(always)]
            fn load(self, values: &[$real]) -> Self {
                Self(S::$vector::from_slice(self.0.token(), &values[..Self::WIDTH]))
            }
            #[inline(always)]
            fn store(self, values: &mut [$real]) {
                self.0.store_slice(&mut values[..Self::WIDTH]);
            }
            #[inline(always)]
            fn lane(&self, lane: usize) -> f64 {
                self.0[lane].into()
            }
            #[inline(always)]
            fn set_lane(&mut self, lane: usize, value: f64) {
                self.0[lane] = value as $real;
            }
            #[inline(always)]
            fn raise_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
                let (old, new) = (&mut self.0[lane % Self::WIDTH], from.0[from_lane % Self::WIDTH]);
                *old = if *old < new { new } else { *old };
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                Self(self.0.sqrt())
            }
            #[inline(always)]
            fn abs(self) -> Self {
                Self(self.0.abs())
            }
            #[inline(always)]
            fn min(self, other: impl Operand<Self>) -> Self {
                let other = other.like(self);
                match NATIVE_EXTREMES {
                    true => Self(other.0.min(self.0)),
                    false => self.replace(other.lt(self), other),
                }
            }
            #[inline(always)]
            fn max(self, other: impl Operand<Self>) -> Self {
                let other = other.like(self);
                match NATIVE_EXTREMES {
                    true => Self(other.0.max(self.0)),
                    false => self.replace(self.lt(other), other),
                }
            }
            #[inline(always)]
            fn lt(self, other: impl Operand<Self>) -> Self::Mask {
                $mask(self.0.simd_lt(other.like(self).0))
            }
            #[inline(always)]
            fn le(self, other: impl Operand<Self>) -> Self::Mask {
                $mask(self.0.simd_le(other.like(self).0))
            }
            #[inline(always)]
            fn eq(self, other: impl Operand<Self>) -> Self::Mask {
                $mask(self.0.simd_eq(other.like(self).0))
            }
            #[inline(always)]
            fn replace(self, mask: Self::Mask, new: impl Operand<Self>) -> Self {
                let (simd, new) = (self.0.token(), new.like(self));
                #[cfg(target_arch = "x86_64")]
                if let fearless_simd::Level::Avx2(avx2) = simd.level() {
                    let (old, new) = (self.0.to_bytes(), new.0.to_bytes());
                    let mask = mask.0.to_vector().to_bytes();
                    let chosen =
                        super::blend::blend(avx2, old.as_slice(), new.as_slice(), mask.as_slice());
                    return Self(S::$vector::from_bytes(S::u8s::from_slice(simd, &chosen)));
                }
                Self(S::$vector::simd_from(simd, mask.0.select(new.0, self.0)))
            }
            #[inline(always)]
            fn keep(self, mask: Self::Mask) -> Self {
                // A mask that is as wide as the register has all the bits of its lanes set.
                match size_of::<Self::Mask>() == size_of::<Self>() {
                    true => Self(Bytes::from_bytes(self.0.to_bytes() & mask.0.to_vector().to_bytes())),
                    false => self.zero().replace(mask, self),
                }
            }
            #[inline(always)]
            fn interleave(self, other: Self) -> [Self; 2] {
                let (first, second) = self.0.interleave(other.0);
                [Self(first), Self(second)]
            }
            #[inline(always)]
            fn kernel<R>(self, body: impl FnOnce() -> R) -> R {
                self.0.token().vectorize(body)
            }
        }

        impl<S: Simd> Mask for $mask<S> {
            const WIDTH: usize = $lanes::<S>::WIDTH;

            #[inline(always)]
            fn any(self) -> bool {
                self.0.any_true()
            }
            #[inline(always)]
            fn bits(self) -> u32 {
                self.0.to_bitmask() as u32
            }
            #[inline(always)]
            fn with_bits(self, bits: u32) -> Self {
                Self(S::$bits::from_bitmask(self.0.token(), bits.into()))
            }
            #[inline(always)]
            fn kernel<R>(self, body: impl FnOnce() -> R) -> R {
                self.0.token().vectorize(body)
            }
        }

        // The remainders spare the checks of bounds.
        impl<S: Simd> ByLane for $lanes<S> {
            #[inline(always)]
            fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
                self.0[lane % Self::WIDTH] = from.0[from_lane % Self::WIDTH];
            }
        }

        impl<S: Simd> ByLane for $mask<S> {
            #[inline(always)]
            fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
                *self = self.with_bits(self.bits() & !(1 << lane) | (from.bits() >> from_lane & 1) << lane);
            }
        }

        impl<S: Simd> BitAnd for $mask<S> {
            type Output = Self;
            #[inline(always)]
            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl<S: Simd> BitOr for $mask<S> {
            type Output = Self;
            #[inline(always)]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl<S: Simd> Not for $mask<S> {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                Self(!self.0)
            }
        }
    };
}

lanes!(F32, Mask32, f32, f32s, mask32s);
lanes!(F64, Mask64, f64, f64s, mask64s);
