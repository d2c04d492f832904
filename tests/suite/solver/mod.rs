//! The rigid solver against closed forms, through the public API, on every built-in engine.

mod assembly;
mod contact;
mod cylinders;
mod determinism;
mod energy;
mod feet;
mod friction;
mod ghosts;
mod hulls;
mod impact;
mod jointed;
mod joints;
mod large;
mod leapfrog;
mod linkages;
mod loops;
mod mechanisms;
mod meshes;
mod models;
mod parts;
mod piles;
mod polyhedra;
pub mod rig;
mod rotation;
mod tensor;
mod traffic;
mod trees;
