//! A linear least-squares problem in a size that does not grow with its samples.

use nalgebra::{DMatrix, DVector};

/// Added to a matrix with a unit diagonal, so that a singular one has a huge inverse, and not none.
const RIDGE: f64 = 1e-12;

/// AᵀA for A = [J r], where r are the residuals at a point, and J their slopes along each coordinate.
#[derive(Clone, Debug)]
pub(crate) struct Gram {
    matrix: DMatrix<f64>,
    /// The rows of A.
    pub samples: usize,
}

impl Gram {
    pub fn zero(coordinates: usize) -> Self {
        Self { matrix: DMatrix::zeros(coordinates + 1, coordinates + 1), samples: 0 }
    }

    /// From the columns of J, and then r.
    pub fn of_columns(columns: &[Vec<f64>]) -> Self {
        let dot = |i: usize, j: usize| columns[i].iter().zip(&columns[j]).map(|(a, b)| a * b).sum();
        let matrix = DMatrix::from_fn(columns.len(), columns.len(), dot);
        Self { matrix, samples: columns[0].len() }
    }

    pub fn add(&mut self, other: &Self) {
        self.matrix += &other.matrix;
        self.samples += other.samples;
    }

    pub fn coordinates(&self) -> usize {
        self.matrix.nrows() - 1
    }

    /// rᵀr.
    pub fn squares(&self) -> f64 {
        self.matrix[(self.coordinates(), self.coordinates())].max(0.0)
    }

    /// Jᵀr, which is half the gradient of that.
    pub fn gradient(&self) -> DVector<f64> {
        self.matrix.column(self.coordinates()).rows(0, self.coordinates()).into()
    }

    /// JᵀJ between some coordinates and others.
    pub fn block(&self, rows: &[usize], columns: &[usize]) -> DMatrix<f64> {
        self.matrix.select_rows(rows).select_columns(columns)
    }

    /// The squared length of a column of J.
    pub fn sensitivity(&self, coordinate: usize) -> f64 {
        self.matrix[(coordinate, coordinate)]
    }

    /// The problem in the `kept` coordinates, when the `free` ones always take their best values:
    /// the Schur complement, as in Kaufman's variable projection.
    pub fn reduced(&self, kept: &[usize], free: &[usize]) -> Self {
        let kept = [kept, &[self.coordinates()]].concat();
        let coupling = self.block(free, &kept);
        let taken = coupling.transpose() * inverse(&self.block(free, free)) * &coupling;
        Self { matrix: self.block(&kept, &kept) - taken, samples: self.samples }
    }

    /// A square [J r] with the same products, which a solver cannot tell from the tall one.
    pub(super) fn root(&self) -> DMatrix<f64> {
        let (scales, scaled) = with_unit_diagonal(&self.matrix);
        let eigen = scaled.symmetric_eigen();
        DMatrix::from_fn(scales.len(), scales.len(), |row, column| {
            eigen.eigenvalues[row].max(0.0).sqrt()
                * eigen.eigenvectors[(column, row)]
                * scales[column]
        })
    }
}

/// The roots of a symmetric matrix's diagonal, and the matrix divided by them on both sides.
fn with_unit_diagonal(matrix: &DMatrix<f64>) -> (DVector<f64>, DMatrix<f64>) {
    let scales = matrix.diagonal().map(|entry| entry.max(0.0).sqrt());
    let scaled = matrix.map_with_location(|i, j, entry| divided(entry, scales[i] * scales[j]));
    (scales, scaled)
}

fn divided(value: f64, by: f64) -> f64 {
    if by > 0.0 { value / by } else { 0.0 }
}

/// The inverse of a positive semi-definite matrix. A row of zeros stays one.
pub(crate) fn inverse(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    if matrix.is_empty() {
        return matrix.clone();
    }
    let (scales, scaled) = with_unit_diagonal(matrix);
    let mut eigen = scaled.symmetric_eigen();
    eigen.eigenvalues.apply(|value| *value = 1.0 / (value.max(0.0) + RIDGE));
    eigen.recompose().map_with_location(|i, j, entry| divided(entry, scales[i] * scales[j]))
}

/// For each coordinate of JᵀJ or of a covariance, its variance inflation factor 1 / (1 − R²): how
/// much wider its variance is for the others' being unknown.
pub(crate) fn inflation(matrix: &DMatrix<f64>) -> DVector<f64> {
    inverse(matrix).diagonal().component_mul(&matrix.diagonal())
}
