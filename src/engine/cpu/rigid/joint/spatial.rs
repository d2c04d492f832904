//! Spatial inertia: the symmetric 6×6 matrix that takes a motion to a momentum, both at one point and in
//! world axes.

use super::super::algebra::{Block, BlockFactor, Rows, Symmetric, Twist, transposed};
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{Axes, V3, v3};

#[derive(Clone, Copy)]
pub struct Inertia<L> {
    linear: Symmetric<L>,
    /// Each column is the linear momentum of a unit spin.
    mixed: Axes<L>,
    angular: Symmetric<L>,
}

impl<L: Lanes> Inertia<L> {
    /// Of a body with this tensor, at `arm` from its centre.
    #[inline(always)]
    pub fn rigid(mass: L, tensor: &Symmetric<L>, arm: V3<L>) -> Self {
        let (moment, zero) = (arm * mass, mass.zero());
        let (V3 { x, y, z }, squares) = (moment, moment.times(arm));
        Self {
            linear: Symmetric::diagonal(V3::all(mass)),
            mixed: Axes { x: v3(zero, z, -y), y: v3(-z, zero, x), z: v3(y, -x, zero) },
            angular: Symmetric {
                xx: tensor.xx + (squares.y + squares.z),
                yy: tensor.yy + (squares.x + squares.z),
                zz: tensor.zz + (squares.x + squares.y),
                xy: tensor.xy - x * arm.y,
                xz: tensor.xz - x * arm.z,
                yz: tensor.yz - y * arm.z,
            },
        }
    }

    #[inline(always)]
    pub fn momentum(&self, motion: &Twist<L>) -> Twist<L> {
        self.of_velocity(motion.linear) + self.of_spin(motion.angular)
    }

    #[inline(always)]
    pub fn of_velocity(&self, velocity: V3<L>) -> Twist<L> {
        Twist { linear: self.linear.mul(velocity), angular: self.mixed.local(velocity) }
    }

    #[inline(always)]
    pub fn of_spin(&self, spin: V3<L>) -> Twist<L> {
        Twist { linear: self.mixed.out(spin), angular: self.angular.mul(spin) }
    }

    #[inline(always)]
    pub fn plus(&self, other: &Self) -> Self {
        let (a, b) = (&self.mixed, &other.mixed);
        Self {
            linear: self.linear.plus(&other.linear),
            mixed: Axes { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z },
            angular: self.angular.plus(&other.angular),
        }
    }

    /// With this share of each block's trace added to its diagonal.
    #[inline(always)]
    pub fn padded(&self, share: f64) -> Self {
        let pad = |own: &Symmetric<L>| own.raised(V3::all((own.xx + own.yy + own.zz) * share));
        Self { linear: pad(&self.linear), mixed: self.mixed, angular: pad(&self.angular) }
    }

    /// With `weight`·u·uᵀ added.
    #[inline(always)]
    pub fn plus_outer(&self, u: &Twist<L>, weight: L) -> Self {
        let (Twist { linear, angular }, scaled) = (*u, *u * weight);
        let outer = |a: V3<L>, b: V3<L>| Axes { x: a * b.x, y: a * b.y, z: a * b.z };
        let (first, last) = (outer(scaled.linear, linear), outer(scaled.angular, angular));
        self.plus(&Self {
            linear: Symmetric::of_columns(first.x, first.y, first.z),
            mixed: outer(scaled.linear, angular),
            angular: Symmetric::of_columns(last.x, last.y, last.z),
        })
    }

    /// As seen from a point, from which its own is at `arm`.
    #[inline(always)]
    pub fn acting_at(&self, arm: V3<L>) -> Self {
        let Symmetric { xx, xy, xz, yy, yz, zz } = self.linear;
        let more = swung(&Axes { x: v3(xx, xy, xz), y: v3(xy, yy, yz), z: v3(xz, yz, zz) }, arm);
        let old = &self.mixed;
        let mixed = Axes { x: old.x + more.x, y: old.y + more.y, z: old.z + more.z };
        let turned = swung(&transposed(old), arm);
        let angular = Symmetric::of_columns(
            turned.x + arm.cross(mixed.x),
            turned.y + arm.cross(mixed.y),
            turned.z + arm.cross(mixed.z),
        );
        Self { linear: self.linear, mixed, angular: self.angular.plus(&angular) }
    }

    /// The motion that has this momentum.
    #[inline(always)]
    pub fn motion(&self, momentum: &Twist<L>) -> Twist<L> {
        let block = Block { normal: self.linear, coupling: self.mixed, friction: self.angular };
        let factor = BlockFactor::new::<false>(
            &block,
            &(block.diagonal() * self.linear.xx.splat(L::EPSILON)),
        );
        Twist::of(factor.solve(&Rows::of(momentum.array())).array())
    }
}

/// A matrix times the velocities that unit spins give at `arm`.
#[inline(always)]
fn swung<L: Lanes>(m: &Axes<L>, arm: V3<L>) -> Axes<L> {
    Axes {
        x: m.z * arm.y - m.y * arm.z,
        y: m.x * arm.z - m.z * arm.x,
        z: m.y * arm.x - m.x * arm.y,
    }
}
