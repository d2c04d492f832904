//! A place on a fixed body, as that body follows its prescribed motion: an obstacle, or a tether's end.

use crate::scene::Body;
use crate::scene::math::{self, IDENTITY, Quat, Vec3};

#[derive(Clone, Copy)]
pub struct Rider {
    /// These five are the body's.
    position: Vec3,
    orientation: Quat,
    pub velocity: Vec3,
    pub spin: Vec3,
    pub belt: Vec3,
    /// From the body's centre, in its axes.
    offset: Vec3,
    /// From its own axes to the body's.
    turn: Quat,
}

impl Rider {
    /// A point, in the body's axes.
    pub fn at(body: &Body, offset: Vec3) -> Self {
        let Body { position, orientation, velocity, spin, surface_velocity: belt, .. } = *body;
        Self { position, orientation, velocity, spin, belt, offset, turn: IDENTITY }
    }

    /// One of the body's parts, or else its own shape.
    pub fn of_part(body: &Body, part: Option<usize>) -> Self {
        let Some(part) = part.map(|part| &body.parts[part]) else {
            return Self::at(body, [0.0; 3]);
        };
        Self { turn: math::normalized(part.orientation), ..Self::at(body, part.position) }
    }

    pub fn place(&self) -> Vec3 {
        math::add(self.position, math::rotate(self.orientation, self.offset))
    }

    /// A direction in its own axes, in the world's.
    pub fn direction(&self, own: Vec3) -> Vec3 {
        math::rotate(self.orientation, math::rotate(self.turn, own))
    }

    /// The mean velocity that the spin gives the end of an `arm` in a substep `h`. It is along the chord,
    /// not the tangent, or a particle on a turntable would spiral outwards.
    pub fn chord(&self, arm: Vec3, h: f64) -> Vec3 {
        math::scale(math::sub(math::rotate(self.rotation(h), arm), arm), 1.0 / h)
    }

    pub fn mean_velocity(&self, h: f64) -> Vec3 {
        math::add(self.velocity, self.chord(math::rotate(self.orientation, self.offset), h))
    }

    pub fn advance(&mut self, h: f64) {
        self.position = math::add(self.position, math::scale(self.velocity, h));
        if self.spin != [0.0; 3] {
            self.orientation = math::normalized(math::compose(self.rotation(h), self.orientation));
        }
    }

    fn rotation(&self, h: f64) -> Quat {
        math::from_rotation_vector(math::scale(self.spin, h))
    }
}
