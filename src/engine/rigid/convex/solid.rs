//! A convex shape at its pose: how far it extends, and what it turns to a plane.

use std::f64::consts::FRAC_1_SQRT_2;

use super::super::tuning::UPRIGHT_SINE;
use super::feature::{Feature, Kind};
use super::least;
use super::polytope::Polytope;
use super::vector::{Basis, Vector};

/// A cap is clipped as a polygon with this many corners, which keeps 99.5% of its radius.
pub const RIM_CORNERS: usize = 32;
/// The cosine and the sine of the angle between two of them.
const RIM_STEP: [f64; 2] = [0.980_785_280_403_230_4, 0.195_090_322_016_128_25];
/// A face or a line that is turned from the plane by more than this cosine bears on its lowest part
/// alone. Its gap would be too steep a function of the place.
pub const STEEPEST: f64 = 0.1;

/// In its own axes.
#[derive(Clone, Copy)]
pub enum Form<'a> {
    Hull(&'a Polytope),
    Box {
        half_extents: Vector,
    },
    Cylinder {
        radius: f64,
        half_length: f64,
    },
    /// A sphere has no length.
    Capsule {
        radius: f64,
        half_length: f64,
    },
    Triangle([Vector; 3]),
}

#[derive(Clone, Copy)]
pub struct Solid<'a> {
    pub form: Form<'a>,
    pub centre: Vector,
    pub axes: Basis,
    /// Of a sphere about its centre that holds it.
    pub radius: f64,
}

impl Solid<'_> {
    pub fn shifted(&self, by: Vector) -> Self {
        debug_assert!(!matches!(self.form, Form::Triangle(_)), "a triangle's corners are absolute");
        Self { centre: self.centre + by, ..*self }
    }

    /// It is all points within this distance of its *core*.
    pub fn rounding(&self) -> f64 {
        if let Form::Capsule { radius, .. } = self.form { radius } else { 0.0 }
    }

    /// The point of its core that lies farthest along `direction`.
    #[inline]
    pub fn support(&self, direction: Vector) -> Vector {
        let local = self.axes.local(direction);
        let Vector([x, y, z]) = local;
        self.placed(match self.form {
            Form::Hull(hull) => hull.support(local),
            Form::Box { half_extents: Vector([a, b, c]) } => {
                Vector([a.copysign(x), b.copysign(y), c.copysign(z)])
            }
            Form::Cylinder { radius, half_length } => {
                let outward = Vector([x, y, 0.0]).unit().unwrap_or_default();
                outward * radius + Vector([0.0, 0.0, half_length.copysign(z)])
            }
            Form::Capsule { half_length, .. } => Vector([0.0, 0.0, half_length.copysign(z)]),
            Form::Triangle(corners) => {
                return least(corners, |corner| -corner.dot(direction)).unwrap_or_default();
            }
        })
    }

    /// The largest `direction`·p of its points p, for a unit direction.
    #[inline]
    pub fn extent(&self, direction: Vector) -> f64 {
        self.support(direction).dot(direction) + self.rounding()
    }

    /// The gap to another along a unit `normal`. No distance between them is less.
    #[inline]
    pub fn separation(&self, other: &Self, normal: Vector) -> f64 {
        -other.extent(-normal) - self.extent(normal)
    }

    /// The outward normal of the flat side that it turns to the unit `direction`, if it is one.
    pub fn face_normal(&self, direction: Vector) -> Option<Vector> {
        let local = self.axes.local(direction);
        match self.form {
            Form::Hull(hull) => self.axes.out(hull.facing(local).1.normal).unit(),
            Form::Box { .. } => self.axes.0[most_along(local)].toward(direction).unit(),
            Form::Cylinder { .. } if local.0[2].abs() > FRAC_1_SQRT_2 => {
                self.axes.0[2].toward(direction).unit()
            }
            Form::Triangle([a, b, c]) => (b - a).cross(c - a).toward(direction).unit(),
            _ => None,
        }
    }

    /// The face, cap, line or point that it turns to the unit `direction`.
    pub fn feature(&self, direction: Vector) -> Feature {
        let (local, [x, y, z]) = (self.axes.local(direction), Basis::IDENTITY.0);
        let (kind, mut corners) = match self.form {
            Form::Hull(hull) => match hull.facing(local) {
                (_, face) if face.normal.dot(local) > STEEPEST => (Kind::Face, face.corners(local)),
                (edge, _) => (Kind::Line { radius: 0.0 }, edge.to_vec()),
            },
            Form::Box { half_extents } => {
                let axis = most_along(local);
                let [middle, u, v] =
                    [0, 1, 2].map(|n| (axis + n) % 3).map(|n| [x, y, z][n] * half_extents.0[n]);
                let side = local.0[axis].signum();
                let (middle, v) = (middle * side, v * side);
                (Kind::Face, vec![middle + u + v, middle - u + v, middle - u - v, middle + u - v])
            }
            Form::Cylinder { radius, half_length } => {
                let (tilt, axis) = (local.across(z), z.toward(local));
                let lowest = tilt.unit().filter(|_| tilt.length() > UPRIGHT_SINE).unwrap_or(x);
                let (mut arm, end) = (lowest * radius, axis * half_length);
                if local.0[2].abs() > FRAC_1_SQRT_2 {
                    let next = |_| {
                        let corner = end + arm;
                        arm = arm * RIM_STEP[0] + axis.cross(arm) * RIM_STEP[1];
                        corner
                    };
                    (Kind::Cap, (0..RIM_CORNERS).map(next).collect())
                } else {
                    (Kind::Line { radius }, vec![arm + end, arm - end])
                }
            }
            Form::Capsule { radius, half_length } => {
                let (end, out) =
                    (self.axes.0[2].toward(direction) * half_length, direction * radius);
                let ends = vec![self.centre + out + end, self.centre + out - end];
                return Feature::new(Kind::Line { radius }, ends, direction);
            }
            Form::Triangle([a, b, c]) => {
                let is_turned = (b - a).cross(c - a).dot(direction) < 0.0;
                let corners = if is_turned { vec![a, c, b] } else { vec![a, b, c] };
                return Feature::new(Kind::Face, corners, direction);
            }
        };
        corners.iter_mut().for_each(|corner| *corner = self.placed(*corner));
        Feature::new(kind, corners, direction)
    }

    #[inline]
    fn placed(&self, point: Vector) -> Vector {
        self.centre + self.axes.out(point)
    }
}

fn most_along(direction: Vector) -> usize {
    least(0..3, |&axis| -direction.0[axis].abs()).unwrap_or(0)
}
