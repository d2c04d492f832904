//! Structs that are made of lanes, and the two ways to move their numbers between lanes.

use super::Lanes;

/// Anything made of lanes, of which one can be copied to another place.
pub trait ByLane {
    fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize);
}

/// It can also be laid out as a list of numbers. Both methods go on from `at`, and advance it.
pub trait Record<L>: ByLane {
    fn write(&self, numbers: &mut [L], at: &mut usize);
    /// What is no number stays as it is, such as whether an option is there.
    fn read(&mut self, numbers: &[L], at: &mut usize);
}

impl<T: ByLane, const N: usize> ByLane for [T; N] {
    #[inline(always)]
    fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
        for (item, from) in self.iter_mut().zip(from) {
            item.copy_lane(lane, from, from_lane);
        }
    }
}

impl<L: Lanes, T: Record<L>, const N: usize> Record<L> for [T; N] {
    #[inline(always)]
    fn write(&self, numbers: &mut [L], at: &mut usize) {
        for item in self {
            item.write(numbers, at);
        }
    }
    #[inline(always)]
    fn read(&mut self, numbers: &[L], at: &mut usize) {
        for item in self {
            item.read(numbers, at);
        }
    }
}

/// Either all items of a list have it, or none.
impl<T: ByLane> ByLane for Option<T> {
    #[inline(always)]
    fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
        debug_assert_eq!(self.is_some(), from.is_some(), "lanes differ in what they hold");
        if let (Some(own), Some(from)) = (self, from) {
            own.copy_lane(lane, from, from_lane);
        }
    }
}

impl<L: Lanes, T: Record<L>> Record<L> for Option<T> {
    #[inline(always)]
    fn write(&self, numbers: &mut [L], at: &mut usize) {
        if let Some(own) = self {
            own.write(numbers, at);
        }
    }
    #[inline(always)]
    fn read(&mut self, numbers: &[L], at: &mut usize) {
        if let Some(own) = self {
            own.read(numbers, at);
        }
    }
}

impl<A: ByLane, B: ByLane> ByLane for (A, B) {
    #[inline(always)]
    fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
        self.0.copy_lane(lane, &from.0, from_lane);
        self.1.copy_lane(lane, &from.1, from_lane);
    }
}

impl<L: Lanes, A: Record<L>, B: Record<L>> Record<L> for (A, B) {
    #[inline(always)]
    fn write(&self, numbers: &mut [L], at: &mut usize) {
        self.0.write(numbers, at);
        self.1.write(numbers, at);
    }
    #[inline(always)]
    fn read(&mut self, numbers: &[L], at: &mut usize) {
        self.0.read(numbers, at);
        self.1.read(numbers, at);
    }
}

/// Implements [`ByLane`] and [`Record`] for a struct. It does not compile unless every field is listed.
macro_rules! by_lane {
    ($name:ident: $($field:ident),+) => {
        const _: () = {
            use crate::engine::cpu::lanes::{ByLane, Lanes, Record};

            impl<L: Lanes> ByLane for $name<L> {
                #[inline(always)]
                fn copy_lane(&mut self, lane: usize, from: &Self, from_lane: usize) {
                    let Self { $($field),+ } = self;
                    $($field.copy_lane(lane, &from.$field, from_lane);)+
                }
            }

            impl<L: Lanes> Record<L> for $name<L> {
                #[inline(always)]
                fn write(&self, numbers: &mut [L], at: &mut usize) {
                    $(self.$field.write(numbers, at);)+
                }
                #[inline(always)]
                fn read(&mut self, numbers: &[L], at: &mut usize) {
                    $(self.$field.read(numbers, at);)+
                }
            }
        };
    };
}
pub(crate) use by_lane;

/// Implements [`Record`] for a type of lanes, and for its mask, which is laid out as 0 and 1.
macro_rules! numbers {
    ([$($bounds:tt)*] $lanes:ty, $mask:ty) => {
        impl<$($bounds)*> crate::engine::cpu::lanes::Record<$lanes> for $lanes {
            #[inline(always)]
            fn write(&self, numbers: &mut [$lanes], at: &mut usize) {
                (numbers[*at], *at) = (*self, *at + 1);
            }
            #[inline(always)]
            fn read(&mut self, numbers: &[$lanes], at: &mut usize) {
                (*self, *at) = (numbers[*at], *at + 1);
            }
        }

        impl<$($bounds)*> crate::engine::cpu::lanes::Record<$lanes> for $mask {
            #[inline(always)]
            fn write(&self, numbers: &mut [$lanes], at: &mut usize) {
                (numbers[*at], *at) = (numbers[*at].splat(1.0).keep(*self), *at + 1);
            }
            #[inline(always)]
            fn read(&mut self, numbers: &[$lanes], at: &mut usize) {
                (*self, *at) = (numbers[*at].gt(0.0), *at + 1);
            }
        }
    };
}
pub(crate) use numbers;
