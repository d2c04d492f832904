//! Checks of a study before any time goes into it.

pub(super) mod memory;
pub(super) mod trace;
pub(super) mod workload;
