//! The friction laws, one to a file, so that they can be read side by side.
//!
//! | law | normal rows | friction |
//! |---|---|---|
//! | `patch` | one exact block | at the centre of pressure, together with the load |
//! | `anchors` | one for each corner | at two corners, which share the pooled load |
//! | `point` | one for each corner | at each corner, after its load |
//! | `coupled` | one for each corner | at each corner, together with its load |
//! | `convex` | one for each corner | the same, but slip lifts the corner |
//!
//! The last four keep an impulse for each corner, and share `corners`. `rolling` adds to any of them.

pub mod anchors;
mod convex;
pub mod corners;
mod coupled;
pub mod patch;
mod point;
pub mod rolling;
