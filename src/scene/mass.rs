//! The mass, the centre of mass and the inertia tensor of a body that is made of parts.

use std::array::from_fn;

use super::math::{self, Vec3, add, dot, scale, sub};
use super::{Geometry, Part};

/// A symmetric matrix, by rows.
pub(crate) type Tensor = [Vec3; 3];

/// A sum that is below this share of its terms is rounding. It is set to zero, so that a symmetric
/// body has its centre on its axis, and no products of inertia.
const ROUNDING: f64 = 1e-13;

/// In the axes that the parts are placed in.
pub(super) struct MassProperties {
    pub mass: f64,
    pub centre: Vec3,
    /// About the centre.
    pub inertia: Tensor,
}

impl MassProperties {
    /// Of uniform solids with these masses, by the parallel-axis theorem:
    /// I = Σ R·Iₖ·Rᵀ + mₖ·(|r|²·1 − r·rᵀ), with r from the centre of mass to the part's own.
    pub fn of(parts: &[(Part, f64)]) -> Self {
        let mass: f64 = parts.iter().map(|part| part.1).sum();
        if mass == 0.0 {
            return Self { mass, centre: [0.0; 3], inertia: [[0.0; 3]; 3] };
        }
        let centroid = |part: &Part| part.place(part.geometry.centroid());
        let moments = parts.iter().map(|(part, own)| scale(centroid(part), own / mass));
        let size = parts.iter().map(|(part, _)| part.reach()).fold(0.0, f64::max);
        let centre = moments.fold([0.0; 3], add).map(|x| cleaned(x, size));

        let mut inertia = [[0.0; 3]; 3];
        for (part, own) in parts {
            let r = sub(centroid(part), centre);
            let turned = turned(part.geometry.inertia(*own), part.orientation);
            for (row, column) in (0..9).map(|n| (n / 3, n % 3)) {
                let square = if row == column { dot(r, r) } else { 0.0 };
                inertia[row][column] += turned[row][column] + own * (square - r[row] * r[column]);
            }
        }
        let trace = inertia[0][0] + inertia[1][1] + inertia[2][2];
        let products = [inertia[0][1], inertia[0][2], inertia[1][2]].map(|x| cleaned(x, trace));
        Self { mass, centre, inertia: tensor(from_fn(|n| inertia[n][n]), products) }
    }
}

fn cleaned(sum: f64, size: f64) -> f64 {
    if sum.abs() <= ROUNDING * size { 0.0 } else { sum }
}

/// From its diagonal, and its entries xy, xz and yz.
pub(crate) fn tensor([xx, yy, zz]: Vec3, [xy, xz, yz]: Vec3) -> Tensor {
    [[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]]
}

/// R·I·Rᵀ
fn turned(inertia: Tensor, orientation: math::Quat) -> Tensor {
    let rows = inertia.map(|row| math::rotate(orientation, row));
    from_fn(|column| math::rotate(orientation, rows.map(|row| row[column])))
}

/// The x that solves I·x = b, by Cramer's rule.
pub(super) fn solve([a, b, c]: Tensor, right: Vec3) -> Vec3 {
    let adjugate = [math::cross(b, c), math::cross(c, a), math::cross(a, b)];
    adjugate.map(|row| dot(row, right) / dot(a, adjugate[0]))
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
