use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::math::{self, Vec3};

/// A body's geometry, centred on its centre of mass.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// A half-space through the body's position, with a unit outward normal in the body's frame.
    Plane { normal: Vec3 },
    /// A ball.
    Sphere { radius: f64 },
    /// All points within `radius` of a segment on the body's z axis.
    Capsule { radius: f64, half_length: f64 },
    /// A cylinder about the body's z axis.
    Cylinder { radius: f64, half_length: f64 },
    /// A box along the body's axes.
    Box { half_extents: Vec3 },
}

impl Shape {
    /// The shape's key in a study.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Plane { .. } => "plane",
            Self::Sphere { .. } => "sphere",
            Self::Capsule { .. } => "capsule",
            Self::Cylinder { .. } => "cylinder",
            Self::Box { .. } => "box",
        }
    }

    /// The volume, m³; zero for a plane.
    pub fn volume(&self) -> f64 {
        match *self {
            Self::Plane { .. } => 0.0,
            Self::Sphere { radius: r } => 4.0 / 3.0 * PI * r * r * r,
            Self::Capsule { radius: r, half_length } => {
                PI * r * r * (2.0 * half_length + 4.0 / 3.0 * r)
            }
            Self::Cylinder { radius: r, half_length } => PI * r * r * 2.0 * half_length,
            Self::Box { half_extents: [x, y, z] } => 8.0 * x * y * z,
        }
    }

    /// The principal moments of a uniform solid of this shape, kg·m².
    pub fn inertia(&self, mass: f64) -> Vec3 {
        let cylinder = |r: f64, l: f64| {
            let across = r * r / 4.0 + l * l / 3.0;
            [across, across, r * r / 2.0]
        };
        let per_kilogram = match *self {
            Self::Plane { .. } => [0.0; 3],
            Self::Sphere { radius: r } => [0.4 * r * r; 3],
            Self::Cylinder { radius, half_length } => cylinder(radius, half_length),
            Self::Capsule { radius: r, half_length: l } => {
                let caps_share = 2.0 * r / (3.0 * l + 2.0 * r);
                let across = 0.4 * r * r + l * l + 0.75 * l * r;
                math::add(
                    math::scale(cylinder(r, l), 1.0 - caps_share),
                    math::scale([across, across, 0.4 * r * r], caps_share),
                )
            }
            Self::Box { half_extents } => {
                let [x, y, z] = half_extents.map(|e| e * e / 3.0);
                [y + z, x + z, x + y]
            }
        };
        math::scale(per_kilogram, mass)
    }

    /// The radius of the smallest sphere about the centre that holds the shape.
    pub fn bounding_radius(&self) -> f64 {
        match *self {
            Self::Plane { .. } => f64::INFINITY,
            Self::Sphere { radius } => radius,
            Self::Capsule { radius, half_length } => radius + half_length,
            Self::Cylinder { radius, half_length } => math::length([radius, half_length, 0.0]),
            Self::Box { half_extents } => math::length(half_extents),
        }
    }

    /// The radius of the largest sphere inside the shape: its least half-extent.
    pub(crate) fn inner_radius(&self) -> f64 {
        match *self {
            Self::Plane { .. } => f64::INFINITY,
            Self::Sphere { radius } | Self::Capsule { radius, .. } => radius,
            Self::Cylinder { radius, half_length } => radius.min(half_length),
            Self::Box { half_extents: [x, y, z] } => x.min(y).min(z),
        }
    }

    /// The radius on which it rolls, if it can.
    pub(crate) fn rolling_radius(&self) -> Option<f64> {
        match *self {
            Self::Plane { .. } | Self::Box { .. } => None,
            Self::Sphere { radius }
            | Self::Capsule { radius, .. }
            | Self::Cylinder { radius, .. } => Some(radius),
        }
    }

    /// How far a point in the body's axes is outside each of up to three faces that meet at right
    /// angles, m; negative inside. For a face that the shape lacks it is minus infinity.
    pub(super) fn clearances(&self, point: Vec3) -> Vec3 {
        let ([x, y, z], none) = (point.map(f64::abs), f64::NEG_INFINITY);
        match *self {
            Self::Plane { normal } => [math::dot(normal, point), none, none],
            Self::Sphere { radius } => [math::length(point) - radius, none, none],
            Self::Capsule { radius, half_length } => {
                [math::length([x, y, (z - half_length).max(0.0)]) - radius, none, none]
            }
            Self::Cylinder { radius, half_length } => {
                [math::length([x, y, 0.0]) - radius, z - half_length, none]
            }
            Self::Box { half_extents } => math::sub([x, y, z], half_extents),
        }
    }
}
