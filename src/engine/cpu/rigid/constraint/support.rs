//! The normal load of a contact: where on its polygon it may act.
//!
//! Impulses λᵢ ≥ 0 at the corners (xᵢ, yᵢ) add up to the rows Σ λᵢ·(1, xᵢ, yᵢ): a load, with its
//! centre of pressure anywhere in the polygon.

use super::super::algebra::Symmetric;
use crate::engine::cpu::lanes::Lanes;
use crate::engine::cpu::vector::{V3, v3};
use crate::engine::rigid::tuning::{SUPPORT_SLACK, TINY, TWIST_LINE};

#[derive(Clone, Copy)]
pub struct Support<L: Lanes> {
    /// The corners that can differ: 1 for a sphere, 2 for a capsule, else 4.
    pub corners: usize,
    pub x: [L; 4],
    pub y: [L; 4],
    /// The polygon has an area.
    pub is_face: L::Mask,
    /// Twice that area; negative if the corners run clockwise.
    pub area: L,
    /// The corners' mean square distance from their mean, and the mean.
    pub spread: L,
    pub middle: [L; 2],
    /// As in `Manifold`.
    pub twist_share: L,
}

/// The part of the polygon that carries the load: the face, an edge, or else a corner.
#[derive(Clone, Copy)]
pub struct Bearing<L: Lanes> {
    pub on_face: L::Mask,
    pub on_edge: L::Mask,
    /// The edge's first corner, and the way to its second.
    pub from: [L; 2],
    pub along: [L; 2],
}

/// Where friction acts: at the centre of pressure, with a radius at which it resists twist.
#[derive(Clone, Copy)]
pub struct Pressure<L> {
    pub x: L,
    pub y: L,
    pub radius: L,
}

impl<L: Lanes> Pressure<L> {
    /// From the friction rows' velocities to the slip here, with the twist as a speed.
    #[inline(always)]
    pub fn slip(&self, rows: V3<L>) -> V3<L> {
        v3(rows.x - self.y * rows.z, rows.y + self.x * rows.z, self.radius * rows.z)
    }
    /// From a friction impulse here, with the torque as a force, to the friction rows.
    #[inline(always)]
    pub fn rows(&self, force: V3<L>) -> V3<L> {
        v3(force.x, force.y, self.x * force.y - self.y * force.x + self.radius * force.z)
    }
    /// The friction rows' inverse mass, as seen here.
    #[inline(always)]
    pub fn inverse_mass(&self, k: &Symmetric<L>) -> Symmetric<L> {
        let (twist_x, twist_y) = (k.xz - self.y * k.zz, k.yz + self.x * k.zz);
        Symmetric {
            xx: k.xx - self.y * (k.xz + twist_x),
            xy: k.xy - self.y * k.yz + self.x * twist_x,
            xz: self.radius * twist_x,
            yy: k.yy + self.x * (k.yz + twist_y),
            yz: self.radius * twist_y,
            zz: self.radius * self.radius * k.zz,
        }
    }
    /// The inverse of [`Self::rows`].
    #[inline(always)]
    pub fn force(&self, rows: V3<L>) -> V3<L> {
        let torque = rows.z - self.x * rows.y + self.y * rows.x;
        v3(rows.x, rows.y, (torque / self.radius.max(TINY)).keep(self.radius.gt(0.0)))
    }
}

impl<L: Lanes> Bearing<L> {
    #[inline(always)]
    pub fn face(on_face: L::Mask, zero: L) -> Self {
        Self { on_face, on_edge: zero.mask(false), from: [zero; 2], along: [zero; 2] }
    }

    #[inline(always)]
    pub fn take(&mut self, lanes: L::Mask, other: &Self) {
        self.on_face = (self.on_face & !lanes) | (other.on_face & lanes);
        self.on_edge = (self.on_edge & !lanes) | (other.on_edge & lanes);
        let Self { from, along, .. } = *self;
        for axis in 0..2 {
            self.from[axis] = from[axis].replace(lanes, other.from[axis]);
            self.along[axis] = along[axis].replace(lanes, other.along[axis]);
        }
    }

    /// The impulses at the edge's two ends, times its length squared.
    #[inline(always)]
    pub fn ends(&self, load: V3<L>) -> [L; 2] {
        let [x, y] = self.along;
        let second = (load.y - self.from[0] * load.x) * x + (load.z - self.from[1] * load.x) * y;
        [(x * x + y * y) * load.x - second, second]
    }
}

impl<L: Lanes> Support<L> {
    #[inline(always)]
    pub fn point(zero: L) -> Self {
        Self {
            corners: 1,
            x: [zero; 4],
            y: [zero; 4],
            is_face: zero.mask(false),
            area: zero,
            spread: zero,
            middle: [zero; 2],
            twist_share: zero,
        }
    }

    #[inline(always)]
    pub fn row(&self, corner: usize) -> V3<L> {
        v3(self.area.splat(1.0), self.x[corner], self.y[corner])
    }

    /// The side that starts at `corner`.
    #[inline(always)]
    pub fn side(&self, corner: usize) -> Bearing<L> {
        let (from, to) = (self.row(corner), self.row((corner + 1) % 4));
        Bearing {
            on_face: from.x.mask(false),
            on_edge: from.x.mask(true),
            from: [from.y, from.z],
            along: [to.y - from.y, to.z - from.z],
        }
    }

    /// Not negative while the centre of pressure is inside the side that starts at `corner`.
    #[inline(always)]
    pub fn margin(&self, load: V3<L>, corner: usize) -> L {
        let (x, y, next) = (self.x[corner], self.y[corner], (corner + 1) % 4);
        let turn =
            (self.x[next] - x) * (load.z - y * load.x) - (self.y[next] - y) * (load.y - x * load.x);
        turn * self.area.sign() + self.area.abs() * load.x * SUPPORT_SLACK
    }

    /// Whether the face can carry this load.
    #[inline(always)]
    pub fn carries(&self, load: V3<L>) -> L::Mask {
        let least = self
            .margin(load, 0)
            .min(self.margin(load, 1))
            .min(self.margin(load, 2).min(self.margin(load, 3)));
        self.is_face & load.x.gt(0.0) & least.ge(0.0)
    }

    /// The twist radius shrinks as the load moves toward a corner, as the corners' mean square
    /// distance from it does: spread − |centre − middle|², exactly so for corners on a circle.
    #[inline(always)]
    pub fn pressure(&self, load: V3<L>, bearing: &Bearing<L>) -> Pressure<L> {
        let zero = self.area.zero();
        if self.corners == 1 {
            return Pressure { x: zero, y: zero, radius: zero };
        }
        let inverse = load.x.max(TINY).recip().keep(load.x.gt(0.0));
        let (x, y) = (load.y * inverse, load.z * inverse);
        let (dx, dy) = (x - self.middle[0], y - self.middle[1]);
        let on_face = (self.spread - dx * dx - dy * dy) * self.twist_share * self.twist_share;
        let (dx, dy) = (x - bearing.from[0], y - bearing.from[1]);
        let on_edge = (dx * (bearing.along[0] - dx) + dy * (bearing.along[1] - dy))
            * (TWIST_LINE * TWIST_LINE);
        let square = on_edge.keep(bearing.on_edge).replace(bearing.on_face, on_face);
        Pressure { x, y, radius: square.max(0.0).sqrt() }
    }
}
