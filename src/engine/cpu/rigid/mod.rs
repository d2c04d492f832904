//! The rigid-body solver, one world to a SIMD lane. `step.rs` is its outline.
//!
//! The kernels' comments use these symbols, in SI units:
//!
//! - h is the substep, v a body's velocity and spin, and M its mass matrix.
//! - A contact joins body A to body B, and its normal points from A to B. Its six rows have the
//!   Jacobian J, so u = J·v is the velocity of B against A, and the impulse λ adds M⁻¹·Jᵀ·λ to v.
//! - K = J·M⁻¹·Jᵀ is the contact's inverse mass, and the *residual* is u less its target.
//! - N is the normal impulse, or *load*, and μ the friction coefficient.

mod algebra;
mod audit;
mod batch;
mod body;
mod collision;
mod constraint;
mod cores;
mod detect;
mod forces;
mod integrate;
mod joint;
mod materials;
mod parameters;
mod reused;
mod rotation;
mod sample;
mod scratch;
mod simd;
mod solver;
mod step;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod twins;
mod worlds;

pub use batch::StartBatch;
