//! A contact is a *constraint*, which is a block of six rows between two bodies, and a *law*, which
//! says what impulses those rows may take.

mod anchor;
pub(super) mod cone;
mod contact;
mod curvature;
mod feasible;
mod frame;
pub(super) mod friction;
mod law;
mod prepare;
pub(super) mod rim;
pub(super) mod rows;
pub(super) mod state;
pub(super) mod support;

pub use contact::{Contact, Held};
pub use feasible::FeasibleStep;
pub use frame::ContactFrame;
pub use prepare::{Inputs, prepare};
pub use rows::Constraint;
pub use state::Material;
