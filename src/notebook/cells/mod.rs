//! The cells that run a scene, and that judge and show its results. `params` cells are in
//! `parameters`, and `scene` cells in `template`.

pub(super) mod check;
pub(super) mod fit;
pub(super) mod fit_views;
pub(super) mod measure;
pub(super) mod run;
pub(super) mod series;
pub(super) mod show;
