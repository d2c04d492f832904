//! Vectors, quaternions and rotations of lanes.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use super::lanes::{Lanes, by_lane};
use crate::scene::Vec3;

/// A vector must be longer to have a direction.
pub const SHORTEST: f64 = 1e-15;

#[derive(Clone, Copy)]
pub struct V3<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

by_lane!(V3: x, y, z);
by_lane!(Axes: x, y, z);
by_lane!(Compensated: high, low);

#[inline(always)]
pub fn v3<L>(x: L, y: L, z: L) -> V3<L> {
    V3 { x, y, z }
}

impl<L: Lanes> V3<L> {
    #[inline(always)]
    pub fn all(value: L) -> Self {
        v3(value, value, value)
    }
    /// Lanes from `value(lane)`.
    #[inline(always)]
    pub fn fill(like: L, mut value: impl FnMut(usize) -> Vec3) -> Self {
        let mut filled = Self::all(like);
        for lane in 0..L::WIDTH {
            let [x, y, z] = value(lane);
            filled.x.set_lane(lane, x);
            filled.y.set_lane(lane, y);
            filled.z.set_lane(lane, z);
        }
        filled
    }
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        [self.x.lane(lane), self.y.lane(lane), self.z.lane(lane)]
    }
    #[inline(always)]
    pub fn zero(self) -> Self {
        Self::all(self.x.zero())
    }
    #[inline(always)]
    pub fn dot(self, other: Self) -> L {
        self.x * other.x + self.y * other.y + self.z * other.z
    }
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        v3(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }
    /// The product of each component.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        v3(self.x * other.x, self.y * other.y, self.z * other.z)
    }
    #[inline(always)]
    pub fn abs(self) -> Self {
        v3(self.x.abs(), self.y.abs(), self.z.abs())
    }
    #[inline(always)]
    pub fn sign(self) -> Self {
        v3(self.x.sign(), self.y.sign(), self.z.sign())
    }
    /// The nearest point of the box with these half-extents.
    #[inline(always)]
    pub fn clamp(self, half: Self) -> Self {
        v3(
            self.x.min(half.x).max(-half.x),
            self.y.min(half.y).max(-half.y),
            self.z.min(half.z).max(-half.z),
        )
    }
    #[inline(always)]
    pub fn length(self) -> L {
        self.dot(self).sqrt()
    }
    /// Without the components that are within `least` of zero. Their products would be subnormal numbers,
    /// which many CPUs compute a hundred times more slowly.
    #[inline(always)]
    pub fn beyond(self, least: f64) -> Self {
        let V3 { x, y, z } = self;
        v3(x.keep(x.abs().gt(least)), y.keep(y.abs().gt(least)), z.keep(z.abs().gt(least)))
    }
    /// The unit vector, or `fallback` for one too short to have a direction.
    #[inline(always)]
    pub fn direction_or(self, fallback: Self) -> Self {
        let length = self.length();
        fallback.replace(length.gt(SHORTEST), self * length.recip())
    }
    /// `new` where the mask is set, else `self`.
    #[inline(always)]
    pub fn replace(self, mask: L::Mask, new: Self) -> Self {
        v3(self.x.replace(mask, new.x), self.y.replace(mask, new.y), self.z.replace(mask, new.z))
    }
    /// Zero where the mask is clear.
    #[inline(always)]
    pub fn keep(self, mask: L::Mask) -> Self {
        v3(self.x.keep(mask), self.y.keep(mask), self.z.keep(mask))
    }
}

impl<L: Lanes> Add for V3<L> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        v3(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<L: Lanes> Sub for V3<L> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        v3(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<L: Lanes> Mul<L> for V3<L> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: L) -> Self {
        v3(self.x * scale, self.y * scale, self.z * scale)
    }
}

impl<L: Lanes> Neg for V3<L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        v3(-self.x, -self.y, -self.z)
    }
}

impl<L: Lanes> AddAssign for V3<L> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<L: Lanes> SubAssign for V3<L> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A rotation, as the images of the x, y and z axes.
#[derive(Clone, Copy)]
pub struct Axes<L> {
    pub x: V3<L>,
    pub y: V3<L>,
    pub z: V3<L>,
}

impl<L: Lanes> Axes<L> {
    #[inline(always)]
    pub fn identity(like: L) -> Self {
        let (zero, one) = (like.zero(), like.splat(1.0));
        Self { x: v3(one, zero, zero), y: v3(zero, one, zero), z: v3(zero, zero, one) }
    }
    /// From these axes to the outer ones.
    #[inline(always)]
    pub fn out(&self, v: V3<L>) -> V3<L> {
        self.x * v.x + self.y * v.y + self.z * v.z
    }
    /// From the outer axes to these.
    #[inline(always)]
    pub fn local(&self, v: V3<L>) -> V3<L> {
        v3(self.x.dot(v), self.y.dot(v), self.z.dot(v))
    }
    #[inline(always)]
    pub fn replace(&self, mask: L::Mask, new: &Self) -> Self {
        Self {
            x: self.x.replace(mask, new.x),
            y: self.y.replace(mask, new.y),
            z: self.z.replace(mask, new.z),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Quaternion<L> {
    pub w: L,
    pub v: V3<L>,
}

impl<L: Lanes> Quaternion<L> {
    /// The rotation `other`, then `self`.
    #[inline(always)]
    pub fn compose(self, other: Self) -> Self {
        Self {
            w: self.w * other.w - self.v.dot(other.v),
            v: other.v * self.w + self.v * other.w + self.v.cross(other.v),
        }
    }
    #[inline(always)]
    pub fn axes(self) -> Axes<L> {
        let (w, V3 { x, y, z }) = (self.w, self.v);
        let (one, x2, y2, z2) = (w.splat(1.0), x + x, y + y, z + z);
        Axes {
            x: v3(one - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            y: v3(x * y2 - w * z2, one - (x * x2 + z * z2), y * z2 + w * x2),
            z: v3(x * z2 + w * y2, y * z2 - w * x2, one - (x * x2 + y * y2)),
        }
    }
}

/// Adds `step` to the unevaluated sum `high + low` (Knuth's two-sum), so that steps far below one
/// ulp of `high` still count.
#[inline(always)]
pub fn accumulate<L: Lanes>(high: &mut L, low: &mut L, step: L) {
    let step = step + *low;
    let sum = *high + step;
    let taken = sum - *high;
    *low = (*high - (sum - taken)) + (step - taken);
    *high = sum;
}

/// A vector to twice the lane's precision.
#[derive(Clone, Copy)]
pub struct Compensated<L> {
    pub high: V3<L>,
    pub low: V3<L>,
}

impl<L: Lanes> Compensated<L> {
    #[inline(always)]
    pub fn fill(like: L, value: impl Fn(usize) -> Vec3) -> Self {
        let high = V3::fill(like, &value);
        let low = V3::fill(like, |lane| crate::scene::math::sub(value(lane), high.lane(lane)));
        Self { high, low }
    }
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        crate::scene::math::add(self.high.lane(lane), self.low.lane(lane))
    }
    #[inline(always)]
    pub fn add(&mut self, step: V3<L>) {
        accumulate(&mut self.high.x, &mut self.low.x, step.x);
        accumulate(&mut self.high.y, &mut self.low.y, step.y);
        accumulate(&mut self.high.z, &mut self.low.z, step.z);
    }
    /// The same in these lanes alone.
    #[inline(always)]
    pub fn add_where(&mut self, step: V3<L>, lanes: L::Mask) {
        let mut new = *self;
        new.add(step);
        (self.high, self.low) =
            (self.high.replace(lanes, new.high), self.low.replace(lanes, new.low));
    }
    /// `self − other`, as precise as its own size allows.
    #[inline(always)]
    pub fn minus(&self, other: &Self) -> V3<L> {
        (self.high - other.high) + (self.low - other.low)
    }
}
