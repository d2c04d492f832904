//! What each kind of cell shows on a study's page. Plots have a module of their own.

pub(super) mod check;
pub(super) mod data;
pub(super) mod fit;
pub(super) mod parameters;
pub(super) mod replay;
pub(super) mod run;
pub(super) mod source;
mod statement;
pub(super) mod table;
