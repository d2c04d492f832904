//! Joints. All those of one mechanism are solved at once, by a direct method, so to the sweeps a
//! mechanism is a single constraint. Mechanisms are always world-major.
//!
//! A joint's rows are the velocity of the child against the parent, in the axes of the joint's frame.
//! They are solved twice in a substep. At its middle, with the contacts, each row that holds turns back the
//! velocity which half a substep of turning has given it, so its impulse does no work. At its end, where the
//! samples are taken, poses and velocities are projected onto the joints.

mod articulated;
mod assemble;
pub(super) mod axis;
pub(super) mod ball;
mod branch;
mod energy;
mod folded;
pub(super) mod geometry;
mod inertia;
mod modes;
mod prepare;
mod project;
mod rows;
pub(super) mod skyline;
mod solve;
mod spatial;
mod state;
mod strip;
mod system;

pub use state::{Joint, Mechanism};
