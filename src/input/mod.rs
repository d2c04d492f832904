//! What every reader of users' files shares: finding and decoding them, limits, and diagnostics.

pub(crate) mod csv;
mod diagnostic;
mod digest;
pub(crate) mod journal;
pub(crate) mod limits;
pub(crate) mod model;
pub(crate) mod obj;
mod origin;
mod source;
mod stl;
mod suggest;
mod text;
pub(crate) mod toml;
pub(crate) mod xml;

pub use diagnostic::Diagnostic;
pub(crate) use digest::{hash_file, sha256};
pub(crate) use origin::Origin;
pub(crate) use source::{SourceText, Span};
pub(crate) use suggest::{Choices, meant, nearest, unknown, unknown_near};
pub(crate) use text::unreadable;

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;
