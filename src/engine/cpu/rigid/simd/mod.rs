//! What the lanes of a contact stand for. This is the only code that moves numbers between lanes.
//!
//! Bodies are always *world-major*: lane i belongs to world i. Contacts have one of two layouts:
//!
//! - World-major: a contact is one pair of colliders, and its lane i is that pair in world i. It
//!   works on the bodies where they lie.
//! - *Contact-major*: each lane is any pair of any world. What a kernel reads of the two bodies is
//!   gathered lane by lane, and what it changes is scattered back.
//!
//! A kernel reaches a contact's bodies only through [`PerBody`], which hands it a whole record in
//! either layout. So it is written once, and cannot read a field that was not gathered.

mod drives;
mod fill;
mod islands;
mod lane_map;
mod layout;
mod neighbours;
mod per_body;
mod register;
mod schedule;
mod transposed;

pub use drives::{Drives, Knot};
pub use fill::Fill;
pub use islands::IslandFinder;
pub use lane_map::LaneMap;
pub use layout::{Layout, Pair, Term};
pub use neighbours::{Neighbours, Seeking};
pub use per_body::PerBody;
pub use register::Register;
pub use schedule::{Entry, Schedule};
pub use transposed::Transposed;

/// The positions of the bits that are set, from the lowest.
#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
