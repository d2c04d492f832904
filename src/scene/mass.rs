//! The mass, the centre of mass and the inertia tensor of a body that is made of parts.

use std::array::from_fn;

use super::math::{self, IDENTITY, Quat, Vec3, add, dot, scale, sub};
use super::pose::Pose;
use super::{Geometry, Part};

/// A symmetric matrix, by rows.
pub(crate) type Tensor = [Vec3; 3];

/// A sum that is below this share of its terms is rounding. It is set to zero, so that a symmetric
/// body has its centre on its axis, and no products of inertia.
const ROUNDING: f64 = 1e-13;

/// Jacobi's method converges quadratically, and is at rounding after five sweeps of a 3×3 matrix.
const JACOBI_SWEEPS: usize = 8;

/// In the axes that the parts are placed in.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct MassProperties {
    pub mass: f64,
    pub centre: Vec3,
    /// About the centre.
    pub inertia: Tensor,
}

impl MassProperties {
    /// Of uniform solids with these masses.
    pub(super) fn of(parts: &[(Part, f64)]) -> Self {
        let placed = |(part, mass): &(Part, f64)| Self {
            mass: *mass,
            centre: part.place(part.geometry.centroid()),
            inertia: turned(part.geometry.inertia(*mass), part.orientation),
        };
        let size = parts.iter().map(|(part, _)| part.reach()).fold(0.0, f64::max);
        Self::sum(&Vec::from_iter(parts.iter().map(placed)), size)
    }

    /// Of several solids within `size` of the origin, by the parallel-axis theorem:
    /// I = Σ Iₖ + mₖ·(|r|²·1 − r·rᵀ), with r from the centre of mass to the solid's own.
    pub fn sum(solids: &[Self], size: f64) -> Self {
        let mass: f64 = solids.iter().map(|own| own.mass).sum();
        if mass == 0.0 {
            return Self::default();
        }
        let moments = solids.iter().map(|own| scale(own.centre, own.mass / mass));
        let centre = moments.fold([0.0; 3], add).map(|x| cleaned(x, size));

        let mut inertia = [[0.0; 3]; 3];
        for own in solids {
            let r = sub(own.centre, centre);
            for (row, column) in (0..9).map(|n| (n / 3, n % 3)) {
                let square = if row == column { dot(r, r) } else { 0.0 };
                inertia[row][column] +=
                    own.inertia[row][column] + own.mass * (square - r[row] * r[column]);
            }
        }
        let [moments, products] = entries(inertia);
        let trace = moments[0] + moments[1] + moments[2];
        Self { mass, centre, inertia: tensor(moments, products.map(|x| cleaned(x, trace))) }
    }

    /// In the axes in which its own have this pose.
    pub fn placed(self, pose: &Pose) -> Self {
        Self {
            centre: pose.place(self.centre),
            inertia: turned(self.inertia, pose.orientation),
            ..self
        }
    }

    /// Of the same solid with its density times `factor`.
    pub fn scaled(self, factor: f64) -> Self {
        Self {
            mass: self.mass * factor,
            inertia: self.inertia.map(|row| scale(row, factor)),
            ..self
        }
    }
}

fn cleaned(sum: f64, size: f64) -> f64 {
    if sum.abs() <= ROUNDING * size { 0.0 } else { sum }
}

/// From its diagonal, and its entries xy, xz and yz.
pub(crate) fn tensor([xx, yy, zz]: Vec3, [xy, xz, yz]: Vec3) -> Tensor {
    [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]
}

/// The reverse of [`tensor`].
pub(crate) fn entries(tensor: Tensor) -> [Vec3; 2] {
    [from_fn(|n| tensor[n][n]), [tensor[0][1], tensor[0][2], tensor[1][2]]]
}

/// R·I·Rᵀ
pub(crate) fn turned(inertia: Tensor, orientation: Quat) -> Tensor {
    let rows = inertia.map(|row| math::rotate(orientation, row));
    from_fn(|column| math::rotate(orientation, rows.map(|row| row[column])))
}

/// The x that solves I·x = b, by Cramer's rule.
pub(super) fn solve([a, b, c]: Tensor, right: Vec3) -> Vec3 {
    let adjugate = [math::cross(b, c), math::cross(c, a), math::cross(a, b)];
    adjugate.map(|row| dot(row, right) / dot(a, adjugate[0]))
}

/// The principal moments, and the rotation from the principal axes to the tensor's.
///
/// Jacobi's method turns about each axis by the angle that cancels the product of the other two,
/// tan 2θ = 2·I_pq / (I_pp − I_qq). It takes only square roots, so its bits are the same on every
/// machine, and it keeps the digits of a thin rod's least moment.
pub(crate) fn diagonalise(mut moments: Vec3, [xy, xz, yz]: Vec3) -> (Vec3, Quat) {
    // Each product is listed under the axis that it does not name.
    let (mut products, mut turn) = ([yz, xz, xy], IDENTITY);
    for axis in (0..3).cycle().take(3 * JACOBI_SWEEPS) {
        let (p, q) = ((axis + 1) % 3, (axis + 2) % 3);
        if products[axis] == 0.0 {
            continue;
        }
        let cotangent = (moments[p] - moments[q]) / (2.0 * products[axis]);
        let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
        let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
        let sine = tangent * cosine;
        moments[p] += tangent * products[axis];
        moments[q] -= tangent * products[axis];
        (products[axis], products[p], products[q]) = (
            0.0,
            cosine * products[p] - sine * products[q],
            cosine * products[q] + sine * products[p],
        );
        let mut step = [1.0 + cosine, 0.0, 0.0, 0.0];
        step[1 + axis] = sine;
        turn = math::normalized(math::compose(turn, step));
    }
    (moments, turn)
}

impl Geometry {
    /// The volume, m³; zero for a mesh, which is only a surface.
    pub fn volume(&self) -> f64 {
        match self {
            Self::Primitive(shape) => shape.volume(),
            Self::Hull(hull) => hull.volume(),
            Self::Mesh(_) => 0.0,
        }
    }

    pub(super) fn centroid(&self) -> Vec3 {
        if let Self::Hull(hull) = self { hull.centroid() } else { [0.0; 3] }
    }

    /// Of a uniform solid, about its centroid.
    fn inertia(&self, mass: f64) -> Tensor {
        match self {
            Self::Primitive(shape) => tensor(shape.inertia(mass), [0.0; 3]),
            Self::Hull(hull) => hull.inertia(mass),
            Self::Mesh(_) => [[0.0; 3]; 3],
        }
    }
}
