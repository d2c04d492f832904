//! Robots' files, in MJCF and URDF.
//!
//! ```text
//! file ─ load ─▶ ModelFile ─ edits, mjcf or urdf ─▶ Robot ─ assemble ─▶ bodies and joints of a Scene
//! ```
//!
//! Only XML is parsed by a library. The crates that parse these formats keep no lines, and skip what
//! they do not know, but here whatever is not translated must be named.

mod assemble;
mod assets;
mod edit;
mod file;
mod mjcf;
mod start;
mod tree;
mod urdf;

pub(crate) use assemble::{Actuation, Command, Placement, assemble, link_poses};
pub(crate) use edit::Edit;
pub(crate) use file::ModelFile;
pub(crate) use tree::{Actuator, Robot, Transmission, UNBOUNDED, label};
