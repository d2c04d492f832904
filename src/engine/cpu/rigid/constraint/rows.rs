//! A block of six rows between two bodies. It knows nothing of friction.

use super::super::algebra::{Block, BlockFactor, Rows, Symmetric};
use super::super::body::{Dynamics, InverseMass, SolverBody};
use super::super::simd::LaneMap;
use super::frame::ContactFrame;
use crate::engine::cpu::lanes::{Lanes, Mask};
use crate::engine::cpu::vector::{Axes, V3, v3};
use crate::engine::rigid::tuning::{NEGLIGIBLE, PIVOT_ULPS};

#[derive(Clone)]
pub struct Constraint<L: Lanes> {
    pub map: LaneMap,
    /// The lanes in which it exists. The others hold arbitrary numbers.
    pub active: L::Mask,
    pub frame: ContactFrame<L>,
    /// Of A and B. A fixed body's is not set.
    inverse_masses: [InverseMass<L>; 2],
    /// K.
    pub block: Block<L>,
    /// K's factors. Only patch friction on a face reads them, and only there are they set.
    pub factor: BlockFactor<L>,
    /// The relative velocity as the step begins.
    pub start: Rows<L>,
    /// The relative velocity aimed at. For the normal rows it is the least allowed.
    pub target: Rows<L>,
    /// What the position correction adds to the target.
    pub correction: Rows<L>,
    /// λ, so far.
    pub impulse: Rows<L>,
    /// A length that turns a spin into a speed, m.
    pub length: L,
    /// The sum of the bodies' speeds, which sets the rounding error of the relative velocity.
    pub speed: L,
}

impl<L: Lanes> Constraint<L> {
    pub fn blank(zero: L) -> Self {
        let (none, rows) = (V3::all(zero), Rows::all(zero));
        Self {
            map: LaneMap::blank(),
            active: zero.mask(false),
            frame: ContactFrame { normal: none, x: none, y: none, arm_a: none, arm_b: none },
            inverse_masses: [InverseMass::diagonal(none); 2],
            block: Block::zero(zero),
            factor: BlockFactor::zero(zero),
            start: rows,
            target: rows,
            correction: rows,
            impulse: rows,
            length: zero,
            speed: zero,
        }
    }

    /// Builds K = J·M⁻¹·Jᵀ for its frame.
    #[inline(always)]
    pub fn set_masses(&mut self, [a, b]: [&Dynamics<L>; 2]) {
        let ContactFrame { normal: n, x, y, arm_a, arm_b } = self.frame;
        let zero = n.x.zero();
        let mut block = Block::zero(zero);
        let mut linear = n.zero();
        for (end, (body, arm)) in [(a, arm_a), (b, arm_b)].into_iter().enumerate() {
            if self.map.free[end] {
                // In two parts, each of which is short enough to be copied in registers.
                self.inverse_masses[end].linear = body.inverse_mass.linear;
                self.inverse_masses[end].angular = body.inverse_mass.angular;
                add_rotation(&mut block, &Axes { x, y, z: n }, arm, &body.inverse_mass.angular);
                linear += body.inverse_mass.linear;
            }
        }
        let (moved_x, moved_y) = (x.times(linear), y.times(linear));
        block.normal.xx += n.times(linear).dot(n);
        block.coupling.x.x += moved_x.dot(n);
        block.coupling.y.x += moved_y.dot(n);
        block.friction.xx += moved_x.dot(x);
        block.friction.xy += moved_x.dot(y);
        block.friction.yy += moved_y.dot(y);
        self.block = block;
    }

    /// Factors K. Pivots are kept above a few ulps of the size that they would have if no axis were
    /// locked. A locked axis can make K singular, and a pivot that is only rounding would amplify the
    /// rounding of the residual in every sweep, so there the diagonal is raised by that much.
    #[inline(always)]
    pub fn set_factor(&mut self, [a, b]: [&Dynamics<L>; 2]) {
        let linear = a.pivot_scale[0] + b.pivot_scale[0];
        let angular = a.pivot_scale[1] + b.pivot_scale[1];
        let unlocked =
            Rows { normal: v3(linear, angular, angular), friction: v3(linear, linear, angular) };
        let least = (self.block.diagonal() + unlocked) * linear.splat(PIVOT_ULPS * L::EPSILON);
        let (mut block, locked) = (self.block, has_lock(a) | has_lock(b));
        if locked.any() {
            let Rows { normal, friction } = least;
            block.normal = block.normal.replace(locked, &block.normal.raised(normal));
            block.friction = block.friction.replace(locked, &block.friction.raised(friction));
        }
        self.factor = BlockFactor::new::<false>(&block, &least);
    }

    /// The relative velocity now, less the target.
    #[inline(always)]
    pub fn residual(&self, [a, b]: [&SolverBody<L>; 2]) -> Rows<L> {
        let change = self.frame.relative(&a.change, &b.change);
        let Rows { normal, friction } = self.start - self.target + change;
        Rows { normal: normal.beyond(NEGLIGIBLE), friction: friction.beyond(NEGLIGIBLE) }
    }

    /// Adds M⁻¹·Jᵀ·`impulse` to the velocities of its free bodies.
    #[inline(always)]
    pub fn apply(&self, [a, b]: [&mut SolverBody<L>; 2], impulse: &Rows<L>, lanes: L::Mask) {
        let (wrench, [of_a, of_b]) = (self.frame.wrench(impulse), &self.inverse_masses);
        if self.map.free[0] {
            a.change += of_a.response(&-wrench.acting_at(self.frame.arm_a)).keep(lanes);
        }
        if self.map.free[1] {
            b.change += of_b.response(&wrench.acting_at(self.frame.arm_b)).keep(lanes);
        }
    }

    /// Sets its free bodies' `SolverBody::dirty`.
    #[inline(always)]
    pub fn mark_dirty(&self, dirty: [&mut L; 2], sweep: f64, lanes: L::Mask) {
        for (dirty, free) in dirty.into_iter().zip(self.map.free) {
            if free {
                *dirty = dirty.replace(lanes, sweep);
            }
        }
    }

    /// The largest of these velocity rows, as a speed.
    #[inline(always)]
    pub fn speed_of(&self, rows: &Rows<L>) -> L {
        let (normal, friction) = (rows.normal.abs(), rows.friction.abs());
        let turning = normal.y.max(normal.z).max(friction.z) * self.length;
        normal.x.max(friction.x).max(friction.y).max(turning)
    }

    /// About how much an impulse changes the relative velocity, by K's diagonal.
    #[inline(always)]
    pub fn effect_of(&self, impulse: &Rows<L>) -> L {
        let k = self.block.diagonal();
        self.speed_of(&Rows {
            normal: impulse.normal.times(k.normal),
            friction: impulse.friction.times(k.friction),
        })
    }
}

/// Whether a body is free, but not along every axis.
#[inline(always)]
pub fn has_lock<L: Lanes>(body: &Dynamics<L>) -> L::Mask {
    let (linear, angular) = (body.inverse_mass.linear, body.inverse_mass.angular.diagonal_of());
    let least = linear.x.min(linear.y).min(linear.z).min(angular.x.min(angular.y).min(angular.z));
    body.pivot_scale[0].gt(0.0) & least.le(0.0)
}

/// Adds one body's rotation to K. In the contact's `axes`, each row's moment arm is a unit vector or
/// has a zero, which spares most of the products.
#[inline(always)]
fn add_rotation<L: Lanes>(k: &mut Block<L>, axes: &Axes<L>, arm: V3<L>, inverse: &Symmetric<L>) {
    let i = Symmetric::product(axes, &inverse.mul_columns(axes));
    let r = axes.local(arm);
    let (ix, iy, iz) = (v3(i.xx, i.xy, i.xz), v3(i.xy, i.yy, i.yz), v3(i.xz, i.yz, i.zz));
    // The spins that a unit load and the two unit frictions give.
    let (load, along, across) = (ix * r.y - iy * r.x, iy * r.z - iz * r.y, iz * r.x - ix * r.z);
    k.normal = k.normal.plus(&Symmetric {
        xx: rows_at(r, load).normal.x,
        xy: -load.y,
        xz: load.x,
        yy: i.yy,
        yz: -i.xy,
        zz: i.xx,
    });
    k.coupling.x += rows_at(r, along).normal;
    k.coupling.y += rows_at(r, across).normal;
    k.coupling.z += v3(load.z, -i.yz, i.xz);
    k.friction = k.friction.plus(&Symmetric::of_columns(
        rows_at(r, along).friction,
        rows_at(r, across).friction,
        v3(along.z, across.z, i.zz),
    ));
}

/// The rows' velocities at the end of `arm` under a `spin`, both in the contact's axes.
#[inline(always)]
fn rows_at<L: Lanes>(arm: V3<L>, spin: V3<L>) -> Rows<L> {
    let velocity = spin.cross(arm);
    Rows { normal: v3(velocity.z, -spin.y, spin.x), friction: V3 { z: spin.z, ..velocity } }
}
