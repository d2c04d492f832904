//! Small matrices, and the six-vectors of bodies and of contacts.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use crate::engine::cpu::lanes::{Lanes, by_lane};
use crate::engine::cpu::vector::{Axes, V3, v3};

/// A symmetric 3×3 matrix.
#[derive(Clone, Copy)]
pub struct Symmetric<L> {
    pub xx: L,
    pub xy: L,
    pub xz: L,
    pub yy: L,
    pub yz: L,
    pub zz: L,
}

by_lane!(Symmetric: xx, xy, xz, yy, yz, zz);

impl<L: Lanes> Symmetric<L> {
    #[inline(always)]
    pub fn diagonal(d: V3<L>) -> Self {
        let zero = d.x.zero();
        Self { xx: d.x, xy: zero, xz: zero, yy: d.y, yz: zero, zz: d.z }
    }
    /// From columns that are known to make one.
    #[inline(always)]
    pub fn of_columns(x: V3<L>, y: V3<L>, z: V3<L>) -> Self {
        Self { xx: x.x, xy: y.x, xz: z.x, yy: y.y, yz: z.y, zz: z.z }
    }
    /// AᵀB, where that is known to be symmetric.
    #[inline(always)]
    pub fn product(a: &Axes<L>, b: &Axes<L>) -> Self {
        Self {
            xx: a.x.dot(b.x),
            xy: a.x.dot(b.y),
            xz: a.x.dot(b.z),
            yy: a.y.dot(b.y),
            yz: a.y.dot(b.z),
            zz: a.z.dot(b.z),
        }
    }
    /// R·diag(d)·Rᵀ
    #[inline(always)]
    pub fn rotated(axes: &Axes<L>, d: V3<L>) -> Self {
        let rows = transposed(axes);
        Self::product(&rows, &Axes { x: rows.x.times(d), y: rows.y.times(d), z: rows.z.times(d) })
    }
    #[inline(always)]
    pub fn mul(&self, v: V3<L>) -> V3<L> {
        v3(
            self.xx * v.x + self.xy * v.y + self.xz * v.z,
            self.xy * v.x + self.yy * v.y + self.yz * v.z,
            self.xz * v.x + self.yz * v.y + self.zz * v.z,
        )
    }
    #[inline(always)]
    pub fn mul_columns(&self, m: &Axes<L>) -> Axes<L> {
        Axes { x: self.mul(m.x), y: self.mul(m.y), z: self.mul(m.z) }
    }
    #[inline(always)]
    pub fn plus(&self, o: &Self) -> Self {
        Self {
            xx: self.xx + o.xx,
            xy: self.xy + o.xy,
            xz: self.xz + o.xz,
            yy: self.yy + o.yy,
            yz: self.yz + o.yz,
            zz: self.zz + o.zz,
        }
    }
    /// With `d` added to its diagonal.
    #[inline(always)]
    pub fn raised(&self, d: V3<L>) -> Self {
        Self { xx: self.xx + d.x, yy: self.yy + d.y, zz: self.zz + d.z, ..*self }
    }
    #[inline(always)]
    pub fn replace(&self, mask: L::Mask, new: &Self) -> Self {
        Self {
            xx: self.xx.replace(mask, new.xx),
            xy: self.xy.replace(mask, new.xy),
            xz: self.xz.replace(mask, new.xz),
            yy: self.yy.replace(mask, new.yy),
            yz: self.yz.replace(mask, new.yz),
            zz: self.zz.replace(mask, new.zz),
        }
    }
    #[inline(always)]
    pub fn diagonal_of(&self) -> V3<L> {
        v3(self.xx, self.yy, self.zz)
    }
    /// No eigenvalue is larger (Gershgorin).
    #[inline(always)]
    pub fn bound(&self) -> L {
        let (xy, xz, yz) = (self.xy.abs(), self.xz.abs(), self.yz.abs());
        (self.xx + xy + xz).max(self.yy + xy + yz).max(self.zz + xz + yz)
    }
}

#[inline(always)]
pub fn transposed<L: Lanes>(m: &Axes<L>) -> Axes<L> {
    Axes { x: v3(m.x.x, m.y.x, m.z.x), y: v3(m.x.y, m.y.y, m.z.y), z: v3(m.x.z, m.y.z, m.z.z) }
}

#[inline(always)]
pub fn components<L: Lanes>(v: V3<L>) -> [L; 3] {
    [v.x, v.y, v.z]
}

/// The factors L·D·Lᵀ of a symmetric matrix.
#[derive(Clone, Copy)]
pub struct Factor<L> {
    yx: L,
    zx: L,
    zy: L,
    inverse: V3<L>,
}

/// A pivot below `least` is raised to it. With `DROP`, its row leaves the system instead, and its
/// unknown comes out as zero.
#[inline(always)]
fn inverse_pivot<L: Lanes, const DROP: bool>(pivot: L, least: L) -> L {
    let inverse = pivot.max(least).recip();
    if DROP { inverse.keep(pivot.gt(least)) } else { inverse }
}

impl<L: Lanes> Factor<L> {
    #[inline(always)]
    pub fn new<const DROP: bool>(m: &Symmetric<L>, least: V3<L>) -> Self {
        let x = inverse_pivot::<L, DROP>(m.xx, least.x);
        let (yx, zx) = (m.xy * x, m.xz * x);
        let y = inverse_pivot::<L, DROP>(m.yy - yx * m.xy, least.y);
        let yz = m.yz - yx * m.xz;
        let zy = yz * y;
        let z = inverse_pivot::<L, DROP>(m.zz - zx * m.xz - zy * yz, least.z);
        Self { yx, zx, zy, inverse: v3(x, y, z) }
    }
    #[inline(always)]
    pub fn solve(&self, r: V3<L>) -> V3<L> {
        let forward = r.y - self.yx * r.x;
        let z = (r.z - self.zx * r.x - self.zy * forward) * self.inverse.z;
        let y = forward * self.inverse.y - self.zy * z;
        v3(r.x * self.inverse.x - self.yx * y - self.zx * z, y, z)
    }
}

macro_rules! six_vector {
    ($(#[$doc:meta])+ $name:ident { $a:ident, $b:ident }) => {
        $(#[$doc])+
        #[derive(Clone, Copy)]
        pub struct $name<L> {
            pub $a: V3<L>,
            pub $b: V3<L>,
        }

        impl<L: Lanes> $name<L> {
            #[inline(always)]
            pub fn all(value: L) -> Self {
                Self { $a: V3::all(value), $b: V3::all(value) }
            }
            #[inline(always)]
            pub fn replace(&self, mask: L::Mask, new: Self) -> Self {
                Self { $a: self.$a.replace(mask, new.$a), $b: self.$b.replace(mask, new.$b) }
            }
            #[inline(always)]
            pub fn keep(&self, mask: L::Mask) -> Self {
                Self { $a: self.$a.keep(mask), $b: self.$b.keep(mask) }
            }
            #[inline(always)]
            pub fn array(&self) -> [L; 6] {
                [self.$a.x, self.$a.y, self.$a.z, self.$b.x, self.$b.y, self.$b.z]
            }
            #[inline(always)]
            pub fn of([a, b, c, d, e, f]: [L; 6]) -> Self {
                Self { $a: v3(a, b, c), $b: v3(d, e, f) }
            }
        }

        impl<L: Lanes> Add for $name<L> {
            type Output = Self;
            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self { $a: self.$a + other.$a, $b: self.$b + other.$b }
            }
        }

        impl<L: Lanes> AddAssign for $name<L> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<L: Lanes> Sub for $name<L> {
            type Output = Self;
            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self { $a: self.$a - other.$a, $b: self.$b - other.$b }
            }
        }

        impl<L: Lanes> Neg for $name<L> {
            type Output = Self;
            #[inline(always)]
            fn neg(self) -> Self {
                Self { $a: -self.$a, $b: -self.$b }
            }
        }

        impl<L: Lanes> Mul<L> for $name<L> {
            type Output = Self;
            #[inline(always)]
            fn mul(self, scale: L) -> Self {
                Self { $a: self.$a * scale, $b: self.$b * scale }
            }
        }
    };
}

six_vector! {
    /// A velocity and a spin, or an impulse and its moment, in world axes.
    Twist { linear, angular }
}

six_vector! {
    /// The six rows of a contact, in its frame.
    ///
    /// As a velocity of B against A, `normal` is the separation speed at the origin and its
    /// gradient along the tangents x and y, and `friction` is the slip along them and the twist.
    /// As an impulse on B, `normal` is the load N and its moments N·x and N·y, and `friction` is
    /// the two tangential impulses and the torque about the normal.
    Rows { normal, friction }
}

by_lane!(Rows: normal, friction);

impl<L: Lanes> Rows<L> {
    #[inline(always)]
    pub fn dot(&self, other: &Self) -> L {
        self.normal.dot(other.normal) + self.friction.dot(other.friction)
    }
}

by_lane!(Twist: linear, angular);

impl<L: Lanes> Twist<L> {
    /// The same motion, as seen at `arm` from the centre.
    #[inline(always)]
    pub fn at(&self, arm: V3<L>) -> Self {
        Self { linear: self.linear + self.angular.cross(arm), angular: self.angular }
    }
    /// This impulse, acting at `arm`, as seen from the centre.
    #[inline(always)]
    pub fn acting_at(&self, arm: V3<L>) -> Self {
        Self { linear: self.linear, angular: self.angular + arm.cross(self.linear) }
    }
}

/// A contact's inverse mass K: the change of its velocity rows for each unit of its impulse rows.
#[derive(Clone, Copy)]
pub struct Block<L> {
    pub normal: Symmetric<L>,
    /// Each column is the normal rows' answer to one friction row.
    pub coupling: Axes<L>,
    pub friction: Symmetric<L>,
}

impl<L: Lanes> Block<L> {
    #[inline(always)]
    pub fn zero(zero: L) -> Self {
        let none = V3::all(zero);
        let empty = Symmetric::diagonal(none);
        Self { normal: empty, coupling: Axes { x: none, y: none, z: none }, friction: empty }
    }
    #[inline(always)]
    pub fn of_normal(&self, impulse: V3<L>) -> Rows<L> {
        Rows { normal: self.normal.mul(impulse), friction: self.coupling.local(impulse) }
    }
    #[inline(always)]
    pub fn of_friction(&self, impulse: V3<L>) -> Rows<L> {
        Rows { normal: self.coupling.out(impulse), friction: self.friction.mul(impulse) }
    }
    #[inline(always)]
    pub fn diagonal(&self) -> Rows<L> {
        Rows { normal: self.normal.diagonal_of(), friction: self.friction.diagonal_of() }
    }
}

/// A block, factored with the normal rows first.
#[derive(Clone, Copy)]
pub struct BlockFactor<L> {
    pub normal: Factor<L>,
    /// Each column is the load that keeps the normal rows still against one friction row.
    pub coupling: Axes<L>,
    schur: Factor<L>,
}

impl<L: Lanes> BlockFactor<L> {
    pub fn zero(zero: L) -> Self {
        let empty = Factor { yx: zero, zx: zero, zy: zero, inverse: V3::all(zero) };
        Self { normal: empty, coupling: Block::zero(zero).coupling, schur: empty }
    }
    #[inline(always)]
    pub fn new<const DROP: bool>(block: &Block<L>, least: &Rows<L>) -> Self {
        let normal = Factor::new::<DROP>(&block.normal, least.normal);
        let c = &block.coupling;
        let coupling = Axes { x: -normal.solve(c.x), y: -normal.solve(c.y), z: -normal.solve(c.z) };
        let schur = block.friction.plus(&Symmetric::product(c, &coupling));
        Self { normal, coupling, schur: Factor::new::<DROP>(&schur, least.friction) }
    }
    #[inline(always)]
    pub fn solve(&self, r: &Rows<L>) -> Rows<L> {
        let friction = self.schur.solve(r.friction + self.coupling.local(r.normal));
        Rows { normal: self.normal.solve(r.normal) + self.coupling.out(friction), friction }
    }
}
