//! PhysX.
