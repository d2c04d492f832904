//! A position and an orientation together.

use super::math::{self, IDENTITY, Quat, Vec3};

/// A frame's origin and axes, in those of another.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pose {
    pub position: Vec3,
    pub orientation: Quat,
}

impl Pose {
    pub const WORLD: Self = Self { position: [0.0; 3], orientation: IDENTITY };

    /// Where a point is that is given in these axes.
    pub fn place(&self, point: Vec3) -> Vec3 {
        math::add(self.position, self.turn(point))
    }

    /// The same for a direction.
    pub fn turn(&self, vector: Vec3) -> Vec3 {
        turned(self.orientation, vector)
    }

    /// The pose of a frame that is given in these axes.
    pub fn carry(&self, own: &Self) -> Self {
        let orientation = math::compose(self.orientation, own.orientation);
        Self { position: self.place(own.position), orientation }
    }

    pub fn inverse(&self) -> Self {
        let orientation = math::inverse(self.orientation);
        Self { position: turned(orientation, math::scale(self.position, -1.0)), orientation }
    }
}

/// Rotates a vector. The identity returns it bit for bit.
pub(crate) fn turned(axes: Quat, vector: Vec3) -> Vec3 {
    if axes == IDENTITY { vector } else { math::rotate(axes, vector) }
}
