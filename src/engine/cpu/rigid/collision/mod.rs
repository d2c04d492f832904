//! Which colliders touch, and where: the broad phase, the narrow phase and the contact cache.

mod ahead;
pub(super) mod broad;
mod cache;
mod candidates;
mod clip;
mod collider;
mod detail;
mod distance;
mod extent;
mod manifold;
mod mesh;
mod mount;
mod narrow;
mod pairs;
mod path;
mod reach;
mod segment;
mod shelter;
mod tree;

pub use broad::BroadPhase;
pub use cache::{Anchor, CachedContact, Hint};
pub use collider::{Collider, CollisionPair, Shape};
pub use detail::Details;
pub use manifold::Manifold;
pub use mesh::{Marks, MeshContacts, Sources};
pub use mount::{Mount, Poses, place};
pub use narrow::{Collision, collide};
pub use path::expected_velocity;
pub use reach::widen_reach;
pub use shelter::{Search, Shelter};
