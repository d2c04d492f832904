//! Drake.
