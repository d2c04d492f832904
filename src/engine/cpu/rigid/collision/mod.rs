//! Which colliders touch, and where: the broad phase, the narrow phase and the contact cache.

pub(super) mod broad;
mod cache;
mod clip;
mod collider;
mod distance;
mod manifold;
mod narrow;
mod pairs;
mod segment;

pub use broad::BroadPhase;
pub use cache::{Anchor, CachedContact, Hint};
pub use collider::{Collider, Shape};
pub use manifold::Manifold;
pub use narrow::{Collision, collide};
