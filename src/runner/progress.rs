//! Telling a waiting user how far the work has come.

/// Hears of a run's progress, from any thread. Work is counted in world-steps.
pub trait Progress: Send + Sync {
    /// A stretch of work begins, and replaces the last.
    fn begin(&self, label: &str, work: u64);

    /// This much more of it is done.
    fn advance(&self, work: u64);

    /// A fit has come to another round. It may have many, each too short to show by itself.
    fn round(&self, _label: &str) {}
}

pub(super) struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &str, _: u64) {}

    fn advance(&self, _: u64) {}
}
