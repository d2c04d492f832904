//! Vectors and rotations of one lane, with operators.

use std::ops::{Add, Mul, Neg, Sub};

use crate::scene::Vec3;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vector(pub Vec3);

impl Vector {
    pub const ZERO: Self = Self([0.0; 3]);

    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        a * x + b * y + c * z
    }
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }
    #[inline(always)]
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }
    #[inline(always)]
    pub fn unit(self) -> Option<Self> {
        let length = self.length();
        // Below this, its square has lost digits to underflow.
        if length > 1e-100 { Some(self * (1.0 / length)) } else { None }
    }
    /// Its part that is perpendicular to a unit axis.
    #[inline(always)]
    pub fn across(self, axis: Self) -> Self {
        self - axis * axis.dot(self)
    }
    /// Itself or its opposite, whichever leads along `direction`.
    #[inline(always)]
    pub fn toward(self, direction: Self) -> Self {
        if self.dot(direction) < 0.0 { -self } else { self }
    }
}

impl Add for Vector {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([a + x, b + y, c + z])
    }
}

impl Sub for Vector {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<f64> for Vector {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: f64) -> Self {
        let [x, y, z] = self.0;
        Self([x * scale, y * scale, z * scale])
    }
}

impl Neg for Vector {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        let [x, y, z] = self.0;
        Self([-x, -y, -z])
    }
}

/// A rotation, as the images of the x, y and z axes.
#[derive(Clone, Copy, Debug)]
pub struct Basis(pub [Vector; 3]);

impl Basis {
    pub const IDENTITY: Self =
        Self([Vector([1.0, 0.0, 0.0]), Vector([0.0, 1.0, 0.0]), Vector([0.0, 0.0, 1.0])]);

    /// Right-handed axes whose z is the unit `normal`.
    pub fn around(normal: Vector) -> Self {
        let guide = Self::IDENTITY.0[usize::from(normal.0[0].abs() > 0.8)];
        let x = guide.across(normal).unit().unwrap_or(guide);
        Self([x, normal.cross(x), normal])
    }
    /// From these axes to the outer ones.
    #[inline(always)]
    pub fn out(&self, Vector([x, y, z]): Vector) -> Vector {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }
    /// From the outer axes to these.
    #[inline(always)]
    pub fn local(&self, v: Vector) -> Vector {
        Vector([self.0[0].dot(v), self.0[1].dot(v), self.0[2].dot(v)])
    }
}
