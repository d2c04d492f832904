//! The geometry of hulls and meshes: where one pair of colliders touches, in f64.
//!
//! Which corners and triangles matter differs from one pair to the next, so these searches take one
//! lane at a time. Their contacts go back into the lanes. docs/collision.md describes the method.

mod epa;
mod feature;
mod gjk;
mod mesh;
mod outline;
mod pair;
mod patch;
mod polytope;
mod solid;
#[cfg(test)]
mod tests;
mod vector;

pub use mesh::{Approach, MOST_PATCHES, MeshPatch, patches};
pub use pair::{collide, on_plane};
pub use patch::Patch;
pub use polytope::Polytope;
pub use solid::{Form, Solid};
pub use vector::{Basis, Vector};

use super::tuning::PREFERENCE;

/// The lengths that count as nothing for one pair, m. They are those of `CollisionPair`.
#[derive(Clone, Copy)]
pub struct Tolerances {
    pub noise: f64,
    pub skin: f64,
}

/// The searches resolve this share of the skin, where the lanes' own rounding is finer.
const SLACK_SHARE: f64 = 1e-5;

impl Tolerances {
    fn preference(self) -> f64 {
        self.skin * PREFERENCE + self.noise
    }

    /// Points that are nearer than this are one.
    fn slack(self) -> f64 {
        self.noise.max(self.skin * SLACK_SHARE)
    }
}

/// The first item with the least score.
#[inline(always)]
fn least<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    let mut items = items.into_iter();
    let mut best = items.next()?;
    let mut lowest = score(&best);
    for item in items {
        let own = score(&item);
        if own < lowest {
            (best, lowest) = (item, own);
        }
    }
    Some(best)
}
